//! [`Performance`]: the scene that is to be cut, as who says what to whom, and when.

use std::collections::BTreeMap;

use super::cast;
use super::recorder::{LockedCut, RecordedScene};
use crate::authoring::timeline::TimelineSubtitle;
use crate::engine::actions::BegunLine;
use crate::engine::coverage::Talk;
use crate::engine::edit::CutKey;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Text};

/// How many lines before and after a line are searched for the actor whom it is said to.
const CONTEXT_LINES: usize = 4;

pub struct Performance {
    pub end: Time,
    /// The speakers, and then those who only listen.
    pub cast: Vec<NodeId>,
    /// The cast's lines, in order. There is at least one.
    pub lines: Vec<BegunLine>,
    /// All that a cut can be keyed to, in order of time.
    pub cues: Vec<(Time, CutKey)>,
    pub locked_cuts: Vec<LockedCut>,
    /// The scene as the top level leaves it.
    pub top_level: Scene,
    pub notes: Vec<String>,
    subtitles: Vec<TimelineSubtitle>,
}

impl Performance {
    /// `main` is the script's name, for an error.
    pub fn of(recording: &RecordedScene, main: &str) -> Result<Performance> {
        let mut notes = unfilmable_speakers(recording);
        notes.extend(recording.missed_cues.iter().map(ToString::to_string));

        let mut cast = cast::speakers(recording);
        if cast.is_empty() {
            return Err(match notes.first() {
                Some(note) => invalid!("{note}"),
                None => {
                    Error::file(main, "the sequence has no lines to cut by; give its actors some with director.say")
                }
            });
        }
        ensure!(cast.len() <= limits::CAST, "over the limit of {} speakers in a scene that is covered", limits::CAST);
        let timeline = &recording.timeline;
        let lines = timeline.lines.iter().filter(|line| cast.contains(&line.actor)).cloned().collect();
        cast.extend(cast::listeners(recording, &cast));
        cast.truncate(limits::CAST);

        Ok(Performance {
            end: recording.end,
            cast,
            lines,
            cues: timeline.cues(Time::ZERO),
            locked_cuts: recording.locked_cuts.clone(),
            top_level: recording.top_level.clone(),
            notes,
            subtitles: timeline.subtitles.clone(),
        })
    }

    /// The index of the line that is being said, or else of the one that is nearest in time.
    pub fn line_at(&self, time: Time) -> usize {
        let next = self.lines.partition_point(|line| line.span.start <= time);
        let Some(last) = next.checked_sub(1) else { return 0 };
        let since_last = time - self.lines[last].span.end;
        let is_next_nearer = self.lines.get(next).is_some_and(|line| line.span.start - time < since_last);
        if is_next_nearer { next } else { last }
    }

    /// The index in the cast of the actor who says a line.
    pub fn speaker_of(&self, line: usize) -> usize {
        self.cast.iter().position(|actor| *actor == self.lines[line].actor).unwrap_or_default()
    }

    /// Who says a line to whom. It is said to whoever spoke before it, or else to whoever answers.
    pub fn talk(&self, scene: &Scene, line: usize) -> Talk {
        let speaker = self.speaker_of(line);
        let earlier = (0..line).rev().take(CONTEXT_LINES);
        let later = (line + 1..self.lines.len()).take(CONTEXT_LINES);
        let listener = earlier.chain(later).map(|other| self.speaker_of(other)).find(|actor| *actor != speaker);
        Talk::new(scene, &self.cast, speaker, listener)
    }

    pub fn name_of(&self, actor: NodeId) -> &Text {
        self.top_level[actor].name()
    }

    /// Where in the script a line is said.
    pub fn source_of(&self, line: &BegunLine) -> SourceLine {
        source_of(line, &self.subtitles)
    }
}

/// A line does not know its place in the source, but its subtitle does.
fn source_of(line: &BegunLine, subtitles: &[TimelineSubtitle]) -> SourceLine {
    let showing = subtitles.iter().find(|subtitle| subtitle.span.end > line.span.start + Time::TICK);
    showing.or(subtitles.last()).map(|subtitle| subtitle.source.clone()).unwrap_or_default()
}

/// A note for each speaker who cannot be filmed, at the line of theirs that comes first in the source.
fn unfilmable_speakers(recording: &RecordedScene) -> Vec<String> {
    let mut first_lines = BTreeMap::<NodeId, SourceLine>::new();
    for line in &recording.timeline.lines {
        if cast::can_be_filmed(&recording.top_level, line.actor) {
            continue;
        }
        let source = source_of(line, &recording.timeline.subtitles);
        if first_lines.get(&line.actor).is_none_or(|first| source < *first) {
            first_lines.insert(line.actor, source);
        }
    }
    let cause = "this speaker cannot be filmed; it needs a body, and a name of its own from the top level";
    first_lines.values().map(|source| format!("{source}: {cause}")).collect()
}
