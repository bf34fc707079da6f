//! What happens when in a run: its shots, lines, subtitles, markers and sounds, gathered step by step.

mod soundtrack;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::engine::actions::BegunLine;
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{Text, ViewId};
use crate::engine::views::Entrance;
use crate::engine::world::World;
pub use soundtrack::{SoundSegment, Soundtrack};

/// Only this many of the latest lines are checked for having been cut short, so that a step's cost stays flat.
const LINES_THAT_MAY_OVERLAP: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Timeline {
    pub shots: Vec<TimelineShot>,
    /// The lines of dialogue.
    pub lines: Vec<BegunLine>,
    /// In order of their starts. The subtitles of lines may overlap.
    pub subtitles: Vec<TimelineSubtitle>,
    /// The time and the name of each marker.
    pub markers: Vec<(Time, Text)>,
    pub soundtrack: Soundtrack,
    /// The indices in `subtitles` of those that the last step showed.
    showing: Vec<usize>,
}

/// A span of time for which one camera is live on the main view.
#[derive(Debug, Clone)]
pub struct TimelineShot {
    pub from: Time,
    pub to: Time,
    /// None where the view frames the scene by itself.
    pub camera: Option<Text>,
    /// How the view came to this shot.
    pub entrance: Entrance,
    /// Its id, if it is in a sequence.
    pub id: Option<Text>,
    /// The entry of an edit that cut to it.
    pub entry: Option<FiredCut>,
}

#[derive(Debug, Clone)]
pub struct TimelineSubtitle {
    pub span: Range<Time>,
    pub text: Text,
    /// Who says it, if it is a line of dialogue.
    pub speaker: Option<Text>,
    /// The line of the script that showed it.
    pub source: SourceLine,
}

/// A line of dialogue or a marker, which an edit can cut at.
struct NamedCue<'a> {
    name: &'a Text,
    start: Time,
    /// A marker has none.
    end: Option<Time>,
}

impl Timeline {
    /// Adds the step that lasts for `span`. Returns whether a shot begins with it.
    pub fn observe(&mut self, world: &World, span: Range<Time>) -> bool {
        let time = span.start;
        let begins_shot = self.observe_shot(world, &span);
        self.observe_subtitles(world, &span);
        self.observe_lines(world, time);
        for name in &world.actions.sequence.markers {
            self.markers.push((time, name.clone()));
        }
        self.soundtrack.observe(world, time);
        begins_shot
    }

    fn observe_shot(&mut self, world: &World, span: &Range<Time>) -> bool {
        let view = &world.views[ViewId::MAIN];
        let is_new = self.shots.last().is_none_or(|shot| shot.entrance.serial != view.entrance.serial);
        if is_new {
            self.shots.push(TimelineShot {
                from: span.start,
                to: span.end,
                camera: world.live_camera(ViewId::MAIN).map(|id| world.scene[id].name().clone()),
                entrance: view.entrance.clone(),
                id: None,
                entry: world.edits.fired().cloned(),
            });
        }
        if let Some(shot) = self.shots.last_mut() {
            shot.to = span.end;
            if shot.id.is_none() {
                shot.id = view.shot_id().cloned();
            }
            shot.entrance.allowed.clone_from(&view.entrance.allowed);
        }
        is_new
    }

    fn observe_subtitles(&mut self, world: &World, span: &Range<Time>) {
        let mut shown_before = std::mem::take(&mut self.showing);
        for shown in world.subtitles() {
            let is_same = |index: &usize| {
                let earlier = &self.subtitles[*index];
                earlier.text == shown.text && earlier.speaker == shown.speaker
            };
            if let Some(position) = shown_before.iter().position(is_same) {
                let index = shown_before.remove(position);
                self.subtitles[index].span.end = span.end;
                self.showing.push(index);
            } else {
                let source = world.source_of_subtitle(&shown);
                self.showing.push(self.subtitles.len());
                self.subtitles.push(TimelineSubtitle {
                    span: span.clone(),
                    text: shown.text,
                    speaker: shown.speaker,
                    source,
                });
            }
        }
    }

    fn observe_lines(&mut self, world: &World, time: Time) {
        for line in self.lines.iter_mut().rev().take(LINES_THAT_MAY_OVERLAP) {
            if line.span.end > time && world.actions.is_done(line.action) {
                line.span.end = time;
            }
        }
        // After a skip, the world's clock is ahead of the steps' times.
        let shift = time - world.clock.now();
        for line in &world.actions.sequence.begun_lines {
            self.lines.push(BegunLine { span: line.span.start + shift..line.span.end + shift, ..line.clone() });
        }
    }

    /// Every moment that an edit can key a cut to, with its key, in order of time. The sequence began at `start`.
    ///
    /// A name that comes more than once means its first time.
    pub fn cues(&self, start: Time) -> Vec<(Time, CutKey)> {
        let mut named = Vec::new();
        for line in &self.lines {
            named.push(NamedCue { name: &line.id, start: line.span.start, end: Some(line.span.end) });
        }
        for (time, name) in &self.markers {
            named.push(NamedCue { name, start: *time, end: None });
        }
        named.sort_by_key(|cue| cue.start);

        let mut names_seen = BTreeSet::new();
        let mut cues = vec![(start, CutKey::default())];
        for cue in named {
            if cue.start < start || !names_seen.insert(cue.name) {
                continue;
            }
            let key = |is_from_end| CutKey { cue: Some(cue.name.clone()), is_from_end, offset: Time::ZERO };
            cues.push((cue.start, key(false)));
            if let Some(end) = cue.end {
                cues.push((end, key(true)));
            }
        }
        cues.sort_by_key(|(time, _)| *time);
        cues
    }
}

impl TimelineSubtitle {
    /// Subtitles as the picture has them: each span in which the same ones show, with their texts on separate rows.
    ///
    /// They must be in order of their starts.
    pub fn stacked(subtitles: &[TimelineSubtitle]) -> Vec<(Range<Time>, String)> {
        let changes: BTreeSet<Time> =
            subtitles.iter().flat_map(|subtitle| [subtitle.span.start, subtitle.span.end]).collect();
        let mut coming = subtitles.iter().peekable();
        let mut showing = Vec::new();
        let mut stacks = Vec::new();
        for (&from, &to) in changes.iter().zip(changes.iter().skip(1)) {
            while let Some(subtitle) = coming.next_if(|subtitle| subtitle.span.start <= from) {
                showing.push(subtitle);
            }
            showing.retain(|subtitle| subtitle.span.end > from);
            if !showing.is_empty() {
                let rows: Vec<&str> = showing.iter().map(|subtitle| &*subtitle.text).collect();
                stacks.push((from..to, rows.join("\n")));
            }
        }
        stacks
    }
}

/// The key for a cut at a moment, given the [`Timeline::cues`].
///
/// It counts from the last cue. But in the second half of a line, it counts back from that line's end.
pub fn cut_key_at(cues: &[(Time, CutKey)], time: Time) -> CutKey {
    let passed = cues.partition_point(|(cue_time, _)| *cue_time <= time);
    let Some((last_time, last_key)) = cues.get(passed.saturating_sub(1)) else { return CutKey::default() };
    if let Some((end, end_key)) = cues.get(passed)
        && end_key.is_from_end
        && end_key.cue == last_key.cue
        && *end - time < time - *last_time
    {
        return CutKey { offset: time - *end, ..end_key.clone() };
    }
    CutKey { offset: time - *last_time, ..last_key.clone() }
}
