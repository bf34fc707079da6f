//! What a render takes from a run: its sound, and each frame as the mean of the moments for which its shutter is open.

use std::collections::VecDeque;

use glam::DVec4;
use image::RgbImage;

use crate::engine::error::Result;
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, linear_from_srgb, srgb_from_linear};
use crate::engine::playback::{Playback, Soundtrack};
use crate::engine::screen::Frame;
use crate::engine::script::Fault;
use crate::engine::value::{Color, NodeId, Text, ViewId};
use crate::engine::world::World;

/// Seconds. A slower shutter blurs no more than this.
const LONGEST: f64 = 1.0;
/// Pictures for each second that the shutter is open, and the fewest and the most in a frame.
const DENSITY: f64 = 720.0;
const PICTURES: [f64; 2] = [8.0, 32.0];

/// Copies of the world at the steps round a frame. A shutter opens before its frame's time and closes after it, and
/// a run only goes forward.
#[derive(Default)]
pub struct Reel {
    held: VecDeque<Held>,
    pub score: Soundtrack,
    pub angle: Angle,
}

/// What is made of the main view.
#[derive(Default)]
pub struct Angle {
    /// For one shot by itself, its id. Dissolves, fades and text are then left out, for an editor to add.
    pub shot: Option<Text>,
    /// In a handle: the shot's camera, and the picture's state for as long as that does not exist.
    pub handle: Option<(Option<NodeId>, CameraState)>,
}

struct Held {
    step: u64,
    time: Time,
    world: World,
}

impl Angle {
    fn through(&self, world: &World) -> Option<NodeId> {
        self.handle.as_ref().map_or_else(|| world.sole_camera(), |(camera, _)| *camera)
    }

    /// The main view's shutter, if its camera blurs motion.
    fn shutter(&self, world: &World) -> Option<Time> {
        let camera = self.through(world).or(world.live_camera(ViewId::MAIN))?;
        let camera = world.scene.camera(camera).filter(|camera| camera.motion_blur)?;
        Some(Time::from_seconds(camera.exposure.shutter.min(LONGEST)))
    }

    fn frame<'a>(&self, world: &'a World, early: Time) -> Frame<'a> {
        let mut frame = world.frame_through(early, self.through(world));
        if let Some(main) = frame.views.iter_mut().find(|it| it.id == ViewId::MAIN).filter(|_| self.shot.is_some()) {
            main.dissolve = None;
            main.shot = self.shot.clone();
            let absent =
                self.handle.as_ref().filter(|(camera, _)| camera.is_none_or(|id| world.scene.get(id).is_none()));
            absent.into_iter().for_each(|(_, state)| main.state = state.clone());
        }
        if self.shot.is_some() {
            (frame.overlays.fade, frame.overlays.subtitle, frame.overlays.title) = (Color(DVec4::ZERO), None, None);
        }
        frame
    }
}

impl Reel {
    /// Plays on to the frame at `time`, and past it for as long as its shutter is open.
    ///
    /// Nothing else may have advanced the playback, and times must not go back.
    pub fn wind(&mut self, playback: &mut Playback, time: Time) -> Result<(), Fault> {
        let own = playback.run().step_at(time);
        let earliest = time - Time::from_seconds(LONGEST / 2.0) - Time::TICK;
        self.held.retain(|held| held.time >= earliest);
        while playback.run().next() <= own {
            self.take(playback, |held, blurs| held >= time || (held >= earliest && blurs))?;
        }
        let open = self.at(own).and_then(|held| self.angle.shutter(&held.world)).unwrap_or_default();
        let last = playback.run().step_at(time + open.scaled(0.5));
        // A fault after the frame's own time only cuts its blur short. A later frame will report it.
        while playback.run().next() <= last && self.take(playback, |_, _| true).is_ok() {}
        Ok(())
    }

    fn take(&mut self, playback: &mut Playback, is_wanted: impl Fn(Time, bool) -> bool) -> Result<(), Fault> {
        playback.advance(playback.run().next())?;
        let run = playback.run();
        let world = playback.world();
        self.score.observe(&world, run.time());
        if is_wanted(run.time(), self.angle.shutter(&world).is_some()) {
            self.held.push_back(Held { step: run.present(), time: run.time(), world: world.clone() });
        }
        Ok(())
    }

    fn at(&self, step: u64) -> Option<&Held> {
        self.held.binary_search_by_key(&step, |held| held.step).ok().map(|index| &self.held[index])
    }

    /// The first step at or after a moment. The reel must have been wound to that.
    fn after(&self, time: Time) -> &Held {
        &self.held[self.held.partition_point(|held| held.time < time)]
    }

    /// The world that shows the frame at `time`.
    pub fn world(&self, time: Time) -> &World {
        &self.after(time).world
    }

    pub fn frame(&self, time: Time) -> Frame<'_> {
        self.angle.frame(self.world(time), self.after(time).time - time)
    }

    /// The moments that make up the frame at `time`. They never lie across a cut or a jump.
    fn moments(&self, time: Time) -> Vec<Time> {
        // A sequence's last frame may lie in the step that ends it, and still belongs to the step before.
        let own = self.at(self.after(time).step.saturating_sub(u64::from(self.frame(time).share == 0.0)));
        let Some((own, open)) = own.and_then(|own| Some((own, self.angle.shutter(&own.world)?))) else {
            return vec![time];
        };
        let follows = |held: &Held| !held.world.views.picture_has_jumped(ViewId::MAIN, self.angle.through(&held.world));
        let blurring = |step: Option<u64>| self.at(step?).filter(|held| self.angle.shutter(&held.world).is_some());
        let first =
            std::iter::successors(Some(own), |held| blurring(held.step.checked_sub(1)).filter(|_| follows(held)));
        let last = std::iter::successors(Some(own), |held| blurring(Some(held.step + 1)).filter(|next| follows(next)));
        let [first, last] = [first.last(), last.last()].map(|held| held.unwrap_or(own).time);
        let [from, to] = [time - open.scaled(0.5), time + open.scaled(0.5)].map(|end| end.clamp(first, last));
        let count = (open.seconds() * DENSITY).clamp(PICTURES[0], PICTURES[1]) as u64;
        if from == to {
            vec![time]
        } else {
            (0..count).map(|at| from + (to - from).part(2 * at + 1, 2 * count)).collect()
        }
    }

    /// The pictures whose mean is the frame at `time`, which it has been wound to. What lies over the views stays sharp.
    pub fn frames(&self, time: Time, blurs: bool) -> Vec<Frame<'_>> {
        let own = self.frame(time);
        let moments = if blurs { self.moments(time) } else { vec![time] };
        let sharp = |moment: Time| Frame { overlays: own.overlays.clone(), widgets: own.widgets, ..self.frame(moment) };
        moments.into_iter().map(sharp).collect()
    }

    pub fn expose(
        &self,
        time: Time,
        blurs: bool,
        mut draw: impl FnMut(&Frame) -> Result<RgbImage>,
    ) -> Result<RgbImage> {
        let moments = self.frames(time, blurs);
        if let [only] = &moments[..] {
            return draw(only);
        }
        let light: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0) as f32);
        let mut sums = Vec::new();
        let mut picture = RgbImage::default();
        for moment in &moments {
            picture = draw(moment)?;
            sums.resize(picture.len(), 0.0);
            sums.iter_mut().zip(picture.iter()).for_each(|(sum, byte)| *sum += light[usize::from(*byte)]);
        }
        for (byte, sum) in picture.iter_mut().zip(sums) {
            *byte = (srgb_from_linear(f64::from(sum) / moments.len() as f64) * 255.0).round() as u8;
        }
        Ok(picture)
    }
}
