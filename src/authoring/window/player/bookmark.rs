//! Keeps a paused playhead at its place in its shot, across a save that retimes the shots before it.

use std::time::{Duration, Instant};

use super::outline::{Ending, Outline};
use crate::authoring::timeline::TimelineShot;
use crate::engine::math::Time;
use crate::engine::playback::Run;
use crate::engine::value::{Text, ViewId};

/// How long the old picture stays while the shot is looked for in the new version.
const PICTURE_HOLD: Duration = Duration::from_millis(700);

/// A moment, given as "so far into the nth shot of this camera".
pub struct Bookmark {
    camera: Option<Text>,
    /// Which of that camera's shots it is, from 0.
    shot_index: usize,
    /// How many shots that camera had.
    shot_count: usize,
    time_into_shot: Time,
    /// Where the clock stood.
    clock_time: Time,
    created: Instant,
}

fn shots_of<'a>(shots: &'a [TimelineShot], camera: &Option<Text>) -> Vec<&'a TimelineShot> {
    shots.iter().filter(|shot| shot.camera == *camera).collect()
}

impl Bookmark {
    /// Returns None if no shot has begun by `time`.
    pub fn new(outline: &Outline, time: Time) -> Option<Bookmark> {
        let shots = &outline.timeline.shots;
        let index = shots.iter().rposition(|shot| shot.from <= time)?;
        let shot = &shots[index];
        Some(Bookmark {
            camera: shot.camera.clone(),
            shot_index: shots_of(&shots[..index], &shot.camera).len(),
            shot_count: shots_of(shots, &shot.camera).len(),
            time_into_shot: time - shot.from,
            clock_time: time,
            created: Instant::now(),
        })
    }

    pub fn was_set_at(&self, clock_time: Time) -> bool {
        self.clock_time == clock_time
    }

    /// Whether the window should keep its old picture, since the clock may be about to move.
    pub fn holds_picture(&self, clock_time: Time) -> bool {
        self.was_set_at(clock_time) && self.created.elapsed() < PICTURE_HOLD
    }

    /// Whether a new version's run shows a shot of the same camera that began at the same time. The playhead can then
    /// stay, with no wait for the outline.
    pub fn is_unmoved_in(&self, run: &Run) -> bool {
        let world = run.world();
        let shot_ids = &world.views[ViewId::MAIN].shot_ids;
        let camera = world.live_camera(ViewId::MAIN).map(|id| world.scene[id].name());
        // After a skip, the world's clock is ahead of the steps' times.
        let shot_start = run.time() - (world.clock.now() - shot_ids.present_since);
        shot_ids.present.is_some()
            && camera == self.camera.as_ref()
            && shot_start + self.time_into_shot == self.clock_time
    }

    /// The same place in the same shot of a new outline.
    pub fn time_in(&self, outline: &Outline) -> Option<Time> {
        if matches!(outline.ending, Ending::Fails(_)) {
            return None;
        }
        let shots = shots_of(&outline.timeline.shots, &self.camera);
        // If the camera has gained or lost a shot, there is no telling which one this was.
        if shots.len() != self.shot_count {
            return None;
        }
        let shot = shots.get(self.shot_index)?;
        Some((shot.from + self.time_into_shot).min(shot.to - Time::TICK).max(shot.from))
    }
}
