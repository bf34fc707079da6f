//! Keeps a paused playhead at its place in its shot, across a save that retimes the shots before.

use std::time::{Duration, Instant};

use super::{Ending, Player};
use crate::engine::math::Time;
use crate::engine::value::Text;

/// How long the old picture stays while the shot is looked for.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct Bookmark {
    camera: Option<Text>,
    /// How many shots of that camera came before, and how many there were in all.
    earlier: usize,
    count: usize,
    within: Time,
    /// Where the clock stood. If it has been moved since, that counts.
    time: Time,
    since: Instant,
}

impl Player {
    pub(super) fn set_bookmark(&mut self) {
        let is_kept = self.bookmark.as_ref().is_some_and(|it| it.time == self.time);
        let Some(outline) = self.outline().filter(|it| self.is_paused() && self.time < it.end && !is_kept) else {
            return;
        };
        let shots = &outline.timeline.shots;
        self.bookmark = shots.iter().rposition(|shot| shot.from <= self.time).map(|index| {
            let camera = shots[index].camera.clone();
            let within = self.time - shots[index].from;
            let [earlier, count] =
                [&shots[..index], &shots[..]].map(|part| part.iter().filter(|it| it.camera == camera).count());
            Bookmark { camera, earlier, count, within, time: self.time, since: Instant::now() }
        });
    }

    /// Goes to it, once the new version's shots are known.
    pub(super) fn follow_bookmark(&mut self) {
        let is_known = self.survey.is_sure() && !self.is_busy();
        let Some(mark) = self.bookmark.take_if(|_| is_known).filter(|it| it.time == self.time && self.is_paused())
        else {
            return;
        };
        let Some(outline) = self.outline().filter(|it| !matches!(it.ending, Ending::Fails(_))) else { return };
        let shots: Vec<_> = outline.timeline.shots.iter().filter(|it| it.camera == mark.camera).collect();
        // If the camera has gained or lost a shot, there is no telling which this was.
        if let Some(shot) = shots.get(mark.earlier).filter(|_| shots.len() == mark.count) {
            self.seek((shot.from + mark.within).min(shot.to - Time::TICK).max(shot.from));
        }
    }

    /// Whether the world is on its way to the moment that should be shown.
    pub fn is_between(&self) -> bool {
        self.is_busy() || self.bookmark.as_ref().is_some_and(|it| it.time == self.time && it.since.elapsed() < PATIENCE)
    }
}
