//! One play of the performance: who says what when, and the world at each change of its staging.

use std::collections::BTreeSet;

use glam::DAffine3;

use crate::engine::actions::Said;
use crate::engine::coverage::Talk;
use crate::engine::edit::CutKey;
use crate::engine::error::{Error, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Timeline};
use crate::engine::scene::Scene;
use crate::engine::script::{Fault, Launch};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Target, Text, ViewId};
use crate::engine::world::World;

/// Seconds between two looks for a change of staging, and into a line by which the heads have turned.
const STRIDE: f64 = 0.5;
const SETTLED: f64 = 0.8;

/// The world as it stands from some moment on.
pub struct Staging {
    pub from: Time,
    pub world: World,
}

/// An entry of the old edit that stays.
pub struct Lock {
    pub time: Time,
    /// Its place among those.
    pub index: usize,
    pub camera: NodeId,
}

pub struct Performance {
    pub end: Time,
    /// Those of the cast, in order.
    pub lines: Vec<Said>,
    pub cast: Vec<NodeId>,
    pub cues: Vec<(Time, CutKey)>,
    pub locks: Vec<Lock>,
    /// As the top level leaves it, which is where the module finds its actors.
    pub top: Scene,
    pub notes: Vec<String>,
    timeline: Timeline,
}

/// What may have moved: all that can be seen, but for the bones of models.
fn staging_of(world: &World) -> Vec<(NodeId, DAffine3)> {
    let scene = &world.scene;
    let things = scene.iter().filter(|(_, node)| node.part.is_none() && (node.has_surface() || node.model().is_some()));
    things.filter(|(id, _)| scene.is_visible(*id)).map(|(id, _)| (id, scene.body_place(id))).collect()
}

impl Performance {
    pub fn of(launch: Launch, file: &str) -> Result<(Performance, Vec<Staging>), Fault> {
        let main = launch.main.clone();
        let mut playback = Playback::start(launch, Vec::new())?;
        let top = playback.world().scene.clone();
        let mut timeline = Timeline::default();
        let mut locks = Vec::new();
        let mut stagings = Vec::<Staging>::new();
        let mut last = (Vec::new(), None, glam::DVec2::ZERO);
        let mut settling = None::<(Time, Time)>;
        let end = loop {
            playback.advance(playback.run().next())?;
            let run = playback.run();
            let world = playback.world();
            let time = run.time();
            if world.actions.playing().is_none() || run.checkpoint().is_some_and(|it| it.step > 0) {
                break run.sequence_end().unwrap_or(time);
            } else if time.seconds() > limits::SEARCH_SECONDS as f64 {
                return Err(run.endless());
            }
            timeline.observe(&world, run.span());
            let locked = world.edits.fired().filter(|it| it.is_locked && *it.source.file == *file);
            let locked = locked.zip(world.live_camera(ViewId::MAIN));
            locks.extend(locked.map(|(entry, camera)| Lock { time, index: entry.index, camera }));
            if let Some(line) = world.actions.sequence.said.last() {
                settling =
                    Some((time, time + Time::from_seconds(SETTLED).min((line.span.end - line.span.start).scaled(0.5))));
            }
            let mut from = settling.take_if(|(_, due)| *due <= time).map(|(from, _)| from);
            if run.present().is_multiple_of(Time::from_seconds(STRIDE).tick()) {
                let now = (staging_of(&world), world.cameras.line, world.screen.safe());
                let is_still =
                    |(a, b): (&(NodeId, DAffine3), &(NodeId, DAffine3))| a.0 == b.0 && a.1.abs_diff_eq(b.1, 0.04);
                if (now.0.len(), now.1, now.2) != (last.0.len(), last.1, last.2)
                    || !now.0.iter().zip(&last.0).all(is_still)
                {
                    last = now;
                    from = from.or(Some(time - Time::from_seconds(STRIDE / 2.0)));
                }
            }
            let earliest = stagings.last().map_or(Time::ZERO, |it| it.from + Time::TICK);
            stagings.extend(from.map(|from| Staging { from: from.max(earliest), world: world.clone() }));
        };

        let mut cast = Vec::new();
        let mut strangers = BTreeSet::new();
        let is_known =
            |id: NodeId| top.get(id).is_some_and(|it| top.find(it.name()) == Some(id) && top.height(id) > 0.0);
        for line in &timeline.lines {
            match is_known(line.actor) {
                true => cast.extend((!cast.contains(&line.actor)).then_some(line.actor)),
                false => drop(strangers.insert((line.actor, source_at(&timeline, line.span.start)))),
            }
        }
        let mut strangers: Vec<_> = strangers.into_iter().collect();
        strangers.dedup_by_key(|(actor, _)| *actor);
        let told = |(_, source): &(NodeId, SourceLine)| {
            format!(
                "{source}: this speaker cannot be filmed; it needs a body, and a name of its own from the top level"
            )
        };
        let missed = playback.world().edits.missed.clone();
        let notes: Vec<String> = strangers.iter().map(told).chain(missed.iter().map(ToString::to_string)).collect();
        if cast.is_empty() {
            let silent =
                || Error::file(main, "the sequence has no lines to cut by; give its actors some with director.say");
            return Err(notes.first().map_or_else(silent, |note| invalid!("{note}")).into());
        }
        ensure!(cast.len() <= limits::CAST, "over the limit of {} speakers in a scene that is covered", limits::CAST);
        // Those who only listen: the ends of the line of action, and other characters who stand by.
        let ends = stagings.iter().flat_map(|it| it.world.cameras.line).flatten().filter_map(Target::node);
        let stands_by = |id: &NodeId| {
            let is_near = |scene: &Scene, other: &NodeId| {
                scene.get(*id).and(scene.get(*other)).is_some()
                    && scene.position(*id).distance(scene.position(*other)) < 2.0 * top.height(*other)
            };
            top.head(*id).is_some()
                && stagings.iter().any(|it| cast.iter().any(|other| is_near(&it.world.scene, other)))
        };
        let silent: BTreeSet<NodeId> = top.iter().map(|(id, _)| id).filter(stands_by).chain(ends).collect();
        let silent: Vec<NodeId> = silent.into_iter().filter(|id| is_known(*id) && !cast.contains(id)).collect();
        let lines = timeline.lines.iter().filter(|it| cast.contains(&it.actor)).cloned().collect();
        cast.extend(silent.into_iter().take(limits::CAST - cast.len()));
        let cues = timeline.cues(Time::ZERO);
        Ok((Performance { end, lines, cast, cues, locks, top, notes, timeline }, stagings))
    }

    /// The line that is being said, or else the one that is nearest in time.
    pub fn line_at(&self, time: Time) -> usize {
        let next = self.lines.partition_point(|line| line.span.start <= time);
        let Some(last) = next.checked_sub(1) else { return 0 };
        let is_next = self.lines.get(next).is_some_and(|it| it.span.start - time < time - self.lines[last].span.end);
        if is_next { next } else { last }
    }

    pub fn speaker_of(&self, line: usize) -> usize {
        self.cast.iter().position(|actor| *actor == self.lines[line].actor).unwrap_or_default()
    }

    /// A line is said to whoever spoke before it, or else to whoever answers.
    pub fn talk(&self, scene: &Scene, line: usize) -> Talk {
        let speaker = self.speaker_of(line);
        let around = (line.saturating_sub(4)..line).rev().chain(line + 1..self.lines.len().min(line + 5));
        Talk::new(scene, &self.cast, speaker, around.map(|it| self.speaker_of(it)).find(|who| *who != speaker))
    }

    /// Who speaks at about a moment, and the `file:line` of that.
    pub fn speaker_at(&self, time: Time) -> (Text, SourceLine) {
        let line = &self.lines[self.line_at(time)];
        (self.top[line.actor].name().clone(), source_at(&self.timeline, line.span.start))
    }
}

fn source_at(timeline: &Timeline, time: Time) -> SourceLine {
    let shown = timeline.subtitles.iter().find(|it| it.span.end > time + Time::TICK).or(timeline.subtitles.last());
    shown.map(|it| it.source.clone()).unwrap_or_default()
}
