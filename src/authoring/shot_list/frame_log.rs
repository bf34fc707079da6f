//! Plays a run frame by frame, and notes which shot each frame shows.

use std::ops::Range;

use super::{EdgeFrame, Effect};
use crate::authoring::timeline::Timeline;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{Run, RunAhead};
use crate::engine::screen::Frame;
use crate::engine::script::Fault;
use crate::engine::value::{Text, ViewId};
use crate::engine::world::World;

/// A frame has at most a fade and a title.
const MAX_EFFECTS_AT_ONCE: usize = 2;

#[derive(Default)]
pub struct FrameLog {
    pub timeline: Timeline,
    /// Each shot that a frame has shown since time 0. A shot that falls between two frames is left out.
    pub shown: Vec<ShownShot>,
    /// The frames of each shot within the range. These shots are the last of `shown`.
    pub in_range: Vec<ShotFrames>,
    pub effects: Vec<Effect>,
    /// The first sequence that plays within the range.
    pub sequence: Option<Text>,
}

pub struct ShownShot {
    /// An index into the timeline's shots.
    pub shot: usize,
    pub first_frame: u64,
}

pub struct ShotFrames {
    /// An index into the timeline's shots.
    pub shot: usize,
    pub frames: Range<u64>,
    pub first: EdgeFrame,
    pub last: EdgeFrame,
    /// The focal length in each frame.
    pub lenses: Vec<Option<f64>>,
}

impl FrameLog {
    /// Plays a run that has not begun, up to the last of the frames in `range`.
    pub fn of(run: &mut Run, rate: Rate, range: &Range<u64>) -> Result<FrameLog, Fault> {
        let mut log = FrameLog::default();
        for number in 0..range.end {
            let time = rate.time_at(number);
            log.play_to(run, time, number + 1 == range.end)?;
            let world = run.world();
            let frame = world.frame(run.time() - time);
            let shot = log.shot_in(&frame, run.time());
            if log.shown.last().is_none_or(|last| last.shot != shot) {
                log.shown.push(ShownShot { shot, first_frame: number });
            }
            if number >= range.start {
                log.add_to_shot(shot, number, &frame, &world);
                log.add_effects(number, &frame);
                log.sequence = log.sequence.or(frame.sequence);
            }
        }
        Ok(log)
    }

    fn play_to(&mut self, run: &mut Run, time: Time, is_last_frame: bool) -> Result<(), Fault> {
        run.observe_before(run.step_at(time) + 1, |run| {
            // A frame just before a sequence's end lies in the step that ends it. It still belongs to the sequence's
            // last shot, so only the sound of that step counts.
            let is_before_end = run.sequence_end().is_some_and(|end| time < end);
            if is_last_frame && is_before_end && run.present() > 0 {
                self.timeline.soundtrack.observe(&run.world(), run.time());
            } else {
                self.timeline.observe(&run.world(), run.span());
            }
        })
    }

    /// The index in the timeline of the shot that a frame shows. The frame may fall just before a cut at `step_time`.
    fn shot_in(&self, frame: &Frame, step_time: Time) -> usize {
        let shots = &self.timeline.shots;
        let latest = shots.len().saturating_sub(1);
        let is_before_cut = frame.share == 0.0 && shots.last().is_some_and(|shot| shot.from == step_time);
        if is_before_cut { latest.saturating_sub(1) } else { latest }
    }

    fn add_to_shot(&mut self, shot: usize, number: u64, frame: &Frame, world: &World) {
        let edge = edge_frame(frame, world);
        let lens = frame.main().and_then(|main| main.focal_length());
        match self.in_range.last_mut() {
            Some(current) if current.shot == shot => {
                current.frames.end += 1;
                current.last = edge;
                current.lenses.push(lens);
            }
            _ => {
                let frames = number..number + 1;
                self.in_range.push(ShotFrames { shot, frames, first: edge.clone(), last: edge, lenses: vec![lens] });
            }
        }
    }

    fn add_effects(&mut self, number: u64, frame: &Frame) {
        if frame.overlays.fade.0.w > 0.0 {
            self.add_effect(number, "Fade".into());
        }
        if let Some(title) = &frame.overlays.title {
            self.add_effect(number, format!("Title: {}", title.text));
        }
    }

    /// Lengthens the effect if the frame before had it too.
    fn add_effect(&mut self, number: u64, name: String) {
        let mut latest = self.effects.iter_mut().rev().take(MAX_EFFECTS_AT_ONCE);
        match latest.find(|effect| effect.frames.end == number && effect.name == name) {
            Some(effect) => effect.frames.end += 1,
            None => self.effects.push(Effect { frames: number..number + 1, name }),
        }
    }
}

fn edge_frame(frame: &Frame, world: &World) -> EdgeFrame {
    let id = world.sole_camera().or(world.live_camera(ViewId::MAIN));
    let reframing = id.and_then(|id| world.scene.camera(id)).map(|camera| camera.reframing);
    let state = match frame.main() {
        Some(main) => main.state.clone(),
        None => world.shown(ViewId::MAIN),
    };
    EdgeFrame { camera: reframing.and(id), reframing: reframing.unwrap_or_default(), state, time: world.clock.now() }
}
