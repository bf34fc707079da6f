//! What happens when in a run: its shots, lines, subtitles, markers and sounds, gathered step by step.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Soundtrack;
use crate::engine::actions::Said;
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{Text, ViewId};
use crate::engine::views::Entrance;
use crate::engine::world::World;

#[derive(Debug, Clone, Default)]
pub struct Timeline {
    pub shots: Vec<TimelineShot>,
    pub lines: Vec<Said>,
    /// In order of their starts. Those of lines may overlap.
    pub subtitles: Vec<Subtitle>,
    pub markers: Vec<(Time, Text)>,
    pub score: Soundtrack,
    /// The places in `subtitles` of those that the last step showed.
    showing: Vec<usize>,
}

/// A stretch for which one camera is live on the main view.
#[derive(Debug, Clone)]
pub struct TimelineShot {
    pub from: Time,
    pub to: Time,
    /// None where the view frames the scene by itself.
    pub camera: Option<Text>,
    pub entrance: Entrance,
    /// In a sequence, its id; and in an edit, its entry.
    pub id: Option<Text>,
    pub entry: Option<FiredCut>,
}

#[derive(Debug, Clone)]
pub struct Subtitle {
    pub span: Range<Time>,
    pub text: Text,
    /// Who says it, if it is a line.
    pub speaker: Option<Text>,
    /// The `file:line` that showed it.
    pub source: SourceLine,
}

impl Timeline {
    /// Takes in the step that lasts for `span`. Returns whether a shot begins with it.
    pub fn observe(&mut self, world: &World, span: Range<Time>) -> bool {
        let entrance = &world.views[ViewId::MAIN].entrance;
        let Range { start: time, end: to } = span;
        let is_new = self.shots.last().is_none_or(|shot| shot.entrance.serial != entrance.serial);
        if is_new {
            let camera = world.live_camera(ViewId::MAIN).map(|id| world.scene[id].name().clone());
            let entry = world.edits.fired().cloned();
            self.shots.push(TimelineShot { from: time, to, camera, entrance: entrance.clone(), id: None, entry });
        }
        if let Some(shot) = self.shots.last_mut() {
            shot.to = to;
            shot.id = shot.id.take().or_else(|| world.views[ViewId::MAIN].shot_id().cloned());
            shot.entrance.allowed.clone_from(&entrance.allowed);
        }
        self.observe_subtitles(world, time..to);
        for line in self.lines.iter_mut().rev().take(8).filter(|it| it.span.end > time) {
            line.span.end = if world.actions.is_done(line.action) { time } else { line.span.end };
        }
        let shifted = |span: &Range<Time>| span.start - world.clock.now() + time..span.end - world.clock.now() + time;
        self.lines.extend(world.actions.sequence.said.iter().map(|it| Said { span: shifted(&it.span), ..it.clone() }));
        self.markers.extend(world.actions.sequence.markers.iter().map(|name| (time, name.clone())));
        self.score.observe(world, time);
        is_new
    }

    fn observe_subtitles(&mut self, world: &World, span: Range<Time>) {
        let mut earlier = std::mem::take(&mut self.showing);
        for shown in world.subtitles() {
            let is_same =
                |at: &usize| self.subtitles[*at].text == shown.text && self.subtitles[*at].speaker == shown.speaker;
            let at = match earlier.iter().position(is_same) {
                Some(place) => earlier.remove(place),
                None => {
                    let source = world.source_of_subtitle(&shown);
                    self.subtitles.push(Subtitle {
                        span: span.clone(),
                        text: shown.text,
                        speaker: shown.speaker,
                        source,
                    });
                    self.subtitles.len() - 1
                }
            };
            self.subtitles[at].span.end = span.end;
            self.showing.push(at);
        }
    }

    /// All that an edit can key a cut to, in order of time, for a sequence that began at `start`.
    pub fn cues(&self, start: Time) -> Vec<(Time, CutKey)> {
        let lines = self.lines.iter().map(|it| (it.span.start, &it.id, Some(it.span.end)));
        let mut named: Vec<_> = lines.chain(self.markers.iter().map(|(time, name)| (*time, name, None))).collect();
        named.sort_by_key(|(time, ..)| *time);
        let mut known = BTreeSet::new();
        let mut cues = vec![(start, CutKey::default())];
        for (time, name, end) in named.into_iter().filter(|(time, name, _)| *time >= start && known.insert(*name)) {
            let key = |is_from_end| CutKey { cue: Some(name.clone()), is_from_end, offset: Time::ZERO };
            cues.extend([(time, key(false))].into_iter().chain(end.map(|end| (end, key(true)))));
        }
        cues.sort_by_key(|(time, _)| *time);
        cues
    }
}

impl Subtitle {
    /// Subtitles as the picture has them: each stretch in which the same ones show, with their texts on separate rows.
    ///
    /// They must be in order of their starts.
    pub fn stacked(subtitles: &[Subtitle]) -> Vec<(Range<Time>, String)> {
        let changes: BTreeSet<Time> = subtitles.iter().flat_map(|it| [it.span.start, it.span.end]).collect();
        let mut coming = subtitles.iter().peekable();
        let mut showing = Vec::new();
        let mut stretches = Vec::new();
        for (from, to) in changes.iter().zip(changes.iter().skip(1)) {
            showing.extend(std::iter::from_fn(|| coming.next_if(|it| it.span.start <= *from)));
            showing.retain(|it| it.span.end > *from);
            if !showing.is_empty() {
                let rows: Vec<&str> = showing.iter().map(|it| &*it.text).collect();
                stretches.push((*from..*to, rows.join("\n")));
            }
        }
        stretches
    }
}

/// The key for a cut at a moment: from the end of a line if that is about to come, and else from the last cue.
pub fn key_for(cues: &[(Time, CutKey)], time: Time) -> CutKey {
    let next = cues.partition_point(|(cue, _)| *cue <= time);
    let Some(last) = cues.get(next.saturating_sub(1)) else { return CutKey::default() };
    let is_nearer =
        |(end, key): &&(Time, CutKey)| key.is_from_end && key.cue == last.1.cue && *end - time < time - last.0;
    let (cue, key) = cues.get(next).filter(is_nearer).unwrap_or(last);
    CutKey { offset: time - *cue, ..key.clone() }
}
