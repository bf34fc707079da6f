//! Plays a run frame by frame, and gives the moments that each frame shows. It records the soundtrack on the way.
//!
//! With motion blur, a frame is the mean of several sub-frames, spread over the time for which the shutter is open.

use std::collections::VecDeque;

use glam::DVec4;
use image::RgbImage;

use crate::authoring::timeline::Soundtrack;
use crate::engine::error::Result;
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, linear_from_srgb, srgb_from_linear};
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::screen::Frame;
use crate::engine::script::Fault;
use crate::engine::value::{Color, NodeId, Text, ViewId};
use crate::engine::world::World;

/// Seconds. A slower shutter blurs no more than this.
const LONGEST_SHUTTER: f64 = 1.0;
/// Sub-frames for each second that the shutter is open, and the fewest and the most in one frame.
const SUB_FRAMES_PER_SECOND: f64 = 720.0;
const MIN_SUB_FRAMES: f64 = 8.0;
const MAX_SUB_FRAMES: f64 = 32.0;

/// Keeps copies of the world at the steps round the present frame, because a shutter opens before its frame's time
/// and closes after it, and a run only goes forward.
#[derive(Default)]
pub struct FrameSampler {
    /// In order of time.
    steps: VecDeque<KeptStep>,
    pub soundtrack: Soundtrack,
    /// None for the finished film.
    pub(super) isolated: Option<IsolatedShot>,
}

struct KeptStep {
    number: u64,
    time: Time,
    world: World,
}

/// One shot by itself. Dissolves, fades and text are left out, for an editor to add.
pub struct IsolatedShot {
    pub id: Text,
    /// Set for the frames before the shot's first and after its last.
    pub handle: Option<HandleCamera>,
}

/// What films a shot's handle, in place of the live camera.
pub struct HandleCamera {
    pub camera: Option<NodeId>,
    /// What is shown while that camera does not exist.
    pub fallback: CameraState,
}

impl FrameSampler {
    /// Plays on to the frame at `time`, and past it for as long as its shutter is open.
    ///
    /// Nothing else may have advanced the playback, and `time` must not go back.
    pub fn advance_to(&mut self, playback: &mut Playback, time: Time) -> Result<(), Fault> {
        let frame_step = playback.run().step_at(time);
        let earliest_opening = time - Time::from_seconds(LONGEST_SHUTTER / 2.0) - Time::TICK;
        self.steps.retain(|step| step.time >= earliest_opening);

        playback.observe_before(frame_step + 1, |playback| {
            let now = playback.run().time();
            self.soundtrack.observe(&playback.world(), now);
            if now >= time || (now >= earliest_opening && self.shutter(&playback.world()).is_some()) {
                self.keep_present_step(playback);
            }
        })?;

        let shutter = self.step(frame_step).and_then(|step| self.shutter(&step.world)).unwrap_or_default();
        let closing_step = playback.run().step_at(time + shutter.scaled(0.5));
        // A fault after the frame's own time only cuts its blur short. A later frame will report it.
        let _ = playback.observe_before(closing_step + 1, |playback| {
            self.soundtrack.observe(&playback.world(), playback.run().time());
            self.keep_present_step(playback);
        });
        Ok(())
    }

    fn keep_present_step(&mut self, playback: &Playback) {
        let run = playback.run();
        self.steps.push_back(KeptStep { number: run.present(), time: run.time(), world: playback.world().clone() });
    }

    fn step(&self, number: u64) -> Option<&KeptStep> {
        let index = self.steps.binary_search_by_key(&number, |step| step.number).ok()?;
        Some(&self.steps[index])
    }

    /// The first step at or after a moment. The sampler must have advanced to that moment.
    fn step_showing(&self, time: Time) -> &KeptStep {
        &self.steps[self.steps.partition_point(|step| step.time < time)]
    }

    /// The world that shows the frame at `time`.
    pub fn world(&self, time: Time) -> &World {
        &self.step_showing(time).world
    }

    /// The camera that films in place of the main view's live one, if there is one.
    fn forced_camera(&self, world: &World) -> Option<NodeId> {
        match &self.isolated {
            Some(IsolatedShot { handle: Some(handle), .. }) => handle.camera,
            _ => world.sole_camera(),
        }
    }

    /// How long the main view's shutter is open. None if its camera has no motion blur.
    fn shutter(&self, world: &World) -> Option<Time> {
        let id = self.forced_camera(world).or(world.live_camera(ViewId::MAIN))?;
        let camera = world.scene.camera(id)?;
        camera.motion_blur.then(|| Time::from_seconds(camera.exposure.shutter.min(LONGEST_SHUTTER)))
    }

    /// The frame at exactly `time`, with no blur.
    pub fn frame(&self, time: Time) -> Frame<'_> {
        let step = self.step_showing(time);
        let mut frame = step.world.frame_through(step.time - time, self.forced_camera(&step.world));
        if let Some(shot) = &self.isolated {
            shot.isolate(&mut frame);
        }
        frame
    }

    /// The sub-frames whose mean is the frame at `time`. Overlays and widgets are the same in all, so they stay sharp.
    pub fn sub_frames(&self, time: Time, motion_blur: bool) -> Vec<Frame<'_>> {
        let sharp = self.frame(time);
        let times = if motion_blur { self.sub_frame_times(time) } else { vec![time] };
        let sub_frame = |time| Frame { overlays: sharp.overlays.clone(), widgets: sharp.widgets, ..self.frame(time) };
        times.into_iter().map(sub_frame).collect()
    }

    /// The times never lie on both sides of a cut or a jump.
    fn sub_frame_times(&self, time: Time) -> Vec<Time> {
        let mut number = self.step_showing(time).number;
        // A sequence's last frame may lie in the step that ends it, and still belongs to the step before.
        if self.frame(time).share == 0.0 {
            number = number.saturating_sub(1);
        }
        let Some(step) = self.step(number) else { return vec![time] };
        let Some(shutter) = self.shutter(&step.world) else { return vec![time] };

        let earliest = self.first_blurred_with(step).time;
        let latest = self.last_blurred_with(step).time;
        let opens = (time - shutter.scaled(0.5)).clamp(earliest, latest);
        let closes = (time + shutter.scaled(0.5)).clamp(earliest, latest);
        if opens == closes {
            return vec![time];
        }
        // Each time is the middle of one of `count` equal parts.
        let count = (shutter.seconds() * SUB_FRAMES_PER_SECOND).clamp(MIN_SUB_FRAMES, MAX_SUB_FRAMES) as u64;
        (0..count).map(|index| opens + (closes - opens).part(2 * index + 1, 2 * count)).collect()
    }

    /// The earliest step from which motion blur goes on unbroken to this one.
    fn first_blurred_with<'a>(&'a self, mut step: &'a KeptStep) -> &'a KeptStep {
        while !self.has_jumped(step)
            && let Some(earlier) = step.number.checked_sub(1).and_then(|number| self.blurred_step(number))
        {
            step = earlier;
        }
        step
    }

    /// The latest step to which motion blur goes on unbroken from this one.
    fn last_blurred_with<'a>(&'a self, mut step: &'a KeptStep) -> &'a KeptStep {
        while let Some(later) = self.blurred_step(step.number + 1)
            && !self.has_jumped(later)
        {
            step = later;
        }
        step
    }

    fn blurred_step(&self, number: u64) -> Option<&KeptStep> {
        self.step(number).filter(|step| self.shutter(&step.world).is_some())
    }

    fn has_jumped(&self, step: &KeptStep) -> bool {
        step.world.views.picture_has_jumped(ViewId::MAIN, self.forced_camera(&step.world))
    }

    /// Has `draw` draw each sub-frame of the frame at `time`, and averages the pictures in linear light.
    pub fn picture(
        &self,
        time: Time,
        motion_blur: bool,
        mut draw: impl FnMut(&Frame) -> Result<RgbImage>,
    ) -> Result<RgbImage> {
        let sub_frames = self.sub_frames(time, motion_blur);
        if let [only] = &sub_frames[..] {
            return draw(only);
        }
        let linear_of_byte: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0) as f32);
        let mut sums = Vec::new();
        let mut picture = RgbImage::default();
        for sub_frame in &sub_frames {
            picture = draw(sub_frame)?;
            sums.resize(picture.len(), 0.0);
            for (sum, byte) in sums.iter_mut().zip(picture.iter()) {
                *sum += linear_of_byte[usize::from(*byte)];
            }
        }
        for (byte, sum) in picture.iter_mut().zip(sums) {
            let mean = f64::from(sum) / sub_frames.len() as f64;
            *byte = (srgb_from_linear(mean) * 255.0).round() as u8;
        }
        Ok(picture)
    }
}

impl IsolatedShot {
    fn isolate(&self, frame: &mut Frame) {
        frame.overlays.fade = Color(DVec4::ZERO);
        frame.overlays.subtitle = None;
        frame.overlays.title = None;

        let Some(main) = frame.views.iter_mut().find(|view| view.id == ViewId::MAIN) else { return };
        main.dissolve = None;
        main.shot = Some(self.id.clone());
        if let Some(handle) = &self.handle
            && handle.camera.is_none_or(|id| frame.scene.get(id).is_none())
        {
            main.state = handle.fallback.clone();
        }
    }
}
