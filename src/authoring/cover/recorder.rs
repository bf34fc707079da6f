//! Plays the sequence once, and keeps its timeline and a copy of the world at each change of its staging.

use std::ops::ControlFlow;

use glam::{DAffine3, DVec2};

use crate::authoring::timeline::Timeline;
use crate::engine::edit::MissedCue;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Run, RunAhead};
use crate::engine::scene::Scene;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{NodeId, Target, ViewId};
use crate::engine::world::World;

/// How often the scene is compared with the last staging.
const SAMPLE_SECONDS: f64 = 0.5;
/// By this far into a line, or halfway through a shorter one, the heads have turned to the speaker.
const HEAD_TURN_SECONDS: f64 = 0.8;
/// A thing has not moved while no entry of its transform has changed by more: 4 cm, or about 2 degrees.
const STILL_TOLERANCE: f64 = 0.04;

/// The world as it stands from some moment until the next staging.
pub struct Staging {
    pub from: Time,
    pub world: World,
}

/// A locked entry of the old edit, which has taken effect.
#[derive(Clone)]
pub struct LockedCut {
    pub time: Time,
    /// Its index among the old edit's locked entries.
    pub index: usize,
    pub camera: NodeId,
}

pub struct RecordedScene {
    /// The scene as the top level leaves it, which is where the module will find its actors.
    pub top_level: Scene,
    pub timeline: Timeline,
    pub stagings: Vec<Staging>,
    pub locked_cuts: Vec<LockedCut>,
    pub missed_cues: Vec<MissedCue>,
    pub end: Time,
}

/// Plays the launch's sequence to its end. `file` is the module whose locked entries count.
pub fn record(launch: Launch, file: &str) -> Result<RecordedScene, Fault> {
    let mut playback = Playback::start(launch, Vec::new())?;
    let top_level = playback.world().scene.clone();
    let mut recorder = Recorder::default();
    let end = playback.run_ahead(|playback| {
        let run = playback.run();
        let has_begun_another = run.checkpoint().is_some_and(|checkpoint| checkpoint.step > 0);
        if run.world().actions.playing().is_none() || has_begun_another {
            return ControlFlow::Break(Ok(run.sequence_end().unwrap_or(run.time())));
        }
        if run.time().seconds() > limits::SEARCH_SECONDS as f64 {
            return ControlFlow::Break(Err(run.endless_sequence_fault()));
        }
        recorder.observe(run, file);
        ControlFlow::Continue(())
    })??;
    let missed_cues = playback.world().edits.missed.clone();
    let Recorder { timeline, stagings, locked_cuts, .. } = recorder;
    Ok(RecordedScene { top_level, timeline, stagings, locked_cuts, missed_cues, end })
}

#[derive(Default)]
struct Recorder {
    timeline: Timeline,
    stagings: Vec<Staging>,
    locked_cuts: Vec<LockedCut>,
    /// As it was when it last changed.
    arrangement: Arrangement,
    new_line: Option<NewLine>,
}

/// A line whose staging has yet to be kept, because the heads are still turning.
struct NewLine {
    start: Time,
    settled: Time,
}

impl Recorder {
    fn observe(&mut self, run: &Run, file: &str) {
        let world = &*run.world();
        let time = run.time();
        self.timeline.observe(world, run.span());
        if let Some(entry) = world.edits.fired()
            && entry.is_locked
            && *entry.source.file == *file
            && let Some(camera) = world.live_camera(ViewId::MAIN)
        {
            self.locked_cuts.push(LockedCut { time, index: entry.index, camera });
        }

        let line_start = self.settled_line(world, time);
        let is_sampled = run.present().is_multiple_of(Time::from_seconds(SAMPLE_SECONDS).tick());
        let move_start = if is_sampled { self.detect_move(world, time) } else { None };
        if let Some(from) = line_start.or(move_start) {
            let earliest = self.stagings.last().map_or(Time::ZERO, |last| last.from + Time::TICK);
            self.stagings.push(Staging { from: from.max(earliest), world: world.clone() });
        }
    }

    /// The start of the latest line, in the one step in which the heads have finished turning for it.
    fn settled_line(&mut self, world: &World, time: Time) -> Option<Time> {
        if let Some(line) = world.actions.sequence.begun_lines.last() {
            let half_line = (line.span.end - line.span.start).scaled(0.5);
            let settled = time + Time::from_seconds(HEAD_TURN_SECONDS).min(half_line);
            self.new_line = Some(NewLine { start: time, settled });
        }
        let line = self.new_line.take_if(|line| line.settled <= time)?;
        Some(line.start)
    }

    /// If the arrangement has changed, the moment of that, which is taken to be midway between two samples.
    fn detect_move(&mut self, world: &World, time: Time) -> Option<Time> {
        let arrangement = Arrangement::of(world);
        if arrangement.is_close_to(&self.arrangement) {
            return None;
        }
        self.arrangement = arrangement;
        Some(time - Time::from_seconds(SAMPLE_SECONDS / 2.0))
    }
}

/// All that a change of staging is detected by.
#[derive(Default)]
struct Arrangement {
    /// Every visible thing with its transform, but for the bones of models.
    things: Vec<(NodeId, DAffine3)>,
    line_of_action: Option<[Target; 2]>,
    safe_area: DVec2,
}

impl Arrangement {
    fn of(world: &World) -> Arrangement {
        let scene = &world.scene;
        let mut things = Vec::new();
        for (id, node) in scene.iter() {
            let is_thing = node.part.is_none() && (node.has_surface() || node.model().is_some());
            if is_thing && scene.is_visible(id) {
                things.push((id, scene.body_matrix(id)));
            }
        }
        Arrangement { things, line_of_action: world.cameras.line, safe_area: world.screen.safe() }
    }

    fn is_close_to(&self, other: &Arrangement) -> bool {
        let mut pairs = self.things.iter().zip(&other.things);
        self.line_of_action == other.line_of_action
            && self.safe_area == other.safe_area
            && self.things.len() == other.things.len()
            && pairs.all(|((id, transform), (other_id, other_transform))| {
                id == other_id && transform.abs_diff_eq(*other_transform, STILL_TOLERANCE)
            })
    }
}
