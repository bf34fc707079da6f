//! Framings in film terms: a single, a two-shot, over the shoulder, and a group.
//!
//! In each tick a shot applies its reframing, has its solver place the camera, and then keeps out of the set.

mod clip_samples;
mod live_avoidance;
mod options;
mod size;
mod solvers;
mod steady;
mod two_shot;

use glam::{DQuat, DVec3};

use crate::engine::error::Result;
use crate::engine::lens::{Correction, Lens, Optics};
use crate::engine::math::damping::{Spring, remaining};
use crate::engine::math::{portable, rotation};
use crate::engine::rig::{FramedPoints, Native, Setting, StageContext, StageInfo};
use crate::engine::scene::Reframing;
use crate::engine::value::Target;
use live_avoidance::LiveAvoidance;
use options::Side;
pub use options::{Framing, ShotStage};
pub use size::ShotSize;
use solvers::{Setup, SolverMemory};

/// The tangent of half the widest angle of view that a shot takes, along the picture's longer side: a lens of 18 mm.
pub const WIDEST_SLOPE: f64 = 1.0;
/// The damping with which a shot that is on screen moves to a clearer framing.
const REFRAMING_DAMPING: f64 = 3.0;
/// The damping with which it follows a change of its actors' size.
const RESIZING_DAMPING: f64 = 1.5;
/// The most degrees that a reframing takes the camera up or down.
const MAX_ELEVATION: f64 = 89.0;
/// A shot puts its near plane at this share of the distance to its nearest actor, within these limits in metres.
const NEAR_SHARE: f64 = 0.2;
const MIN_NEAR: f64 = 1e-4;
const MAX_NEAR: f64 = 0.3;
/// It puts its far plane at no less than this many times the distance to its subject.
const FAR_FACTOR: f64 = 4.0;

/// A camera's position and rotation in the world.
#[derive(Clone, Copy)]
struct CameraPose {
    position: DVec3,
    rotation: DQuat,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Memory {
    solver: SolverMemory,
    reframing: EasedReframing,
    resizing: Resizing,
    /// Present only while it is shown, and avoids.
    avoidance: Option<LiveAvoidance>,
}

impl Native for ShotStage {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        self.framing.name()
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        options::settings_of(self.framing)
    }

    fn info(&self) -> StageInfo<'_> {
        let left_to_right = match (self.framing, self.side, &self.actors[..]) {
            (Framing::Two, _, &[left, right]) => Some([left, right]),
            (Framing::OverShoulder, Some(Side::Left), &[on, from]) => Some([on, from]),
            (Framing::OverShoulder, _, &[on, from]) => Some([from, on]),
            _ => None,
        };
        StageInfo {
            target: self.actors.first().copied().map(Target::Node),
            actors: &self.actors,
            shown_count: self.shown_count(),
            is_close: self.framing != Framing::Group && self.size.centring() == 0.0,
            avoids: self.avoid,
            left_to_right,
            may_swap: self.framing == Framing::OverShoulder && self.side.is_none(),
            ..StageInfo::default()
        }
    }

    fn can_sleep(&self) -> bool {
        true
    }

    fn framed(&self, memory: &Memory) -> Option<FramedPoints> {
        let left = (self.framing == Framing::Two).then_some(memory.solver.other_eyes);
        Some(FramedPoints { centre: memory.solver.centre, left })
    }

    fn run(&self, context: &mut StageContext, memory: &mut Memory) -> Result<()> {
        if self.actors.is_empty() || self.actors.iter().any(|actor| context.scene.get(*actor).is_none()) {
            return Ok(());
        }
        // Only a shot that begins afresh can be found impossible, so that one is placed all the same.
        if context.is_unfilmed && !context.snap {
            return self.check_actor_and_lens(context);
        }
        let goal = if self.avoid { context.camera_body().reframing } else { Reframing::default() };
        let reframing = memory.reframing.follow(goal, context);
        self.check_actor_and_lens(context)?;
        let optics = context.optics();
        let has_perspective = optics.slope > 0.0;
        self.place_camera(context, &mut memory.solver, reframing, optics)?;
        memory.resizing.run(self, context);
        if self.avoid && context.is_shown && !context.is_unfilmed && has_perspective {
            memory.avoidance.get_or_insert_default().run(self, context, memory.solver.centre);
        } else {
            memory.avoidance = None;
        }
        Ok(())
    }
}

impl ShotStage {
    /// Puts the camera where the options and a reframing say, and chooses its clip planes.
    ///
    /// The script's options and its lens, which is `own_optics`, read back as before. A change of lens is shown through
    /// a correction.
    fn place_camera(
        &self,
        context: &mut StageContext,
        memory: &mut SolverMemory,
        reframing: Reframing,
        own_optics: Optics,
    ) -> Result<()> {
        let own_slope = own_optics.slope;
        let elevation = if reframing.is_own_framing() {
            self.elevation
        } else {
            (self.elevation + reframing.elevation).clamp(-MAX_ELEVATION, MAX_ELEVATION)
        };
        let mut setup = Setup {
            azimuth: self.azimuth + reframing.azimuth,
            elevation,
            tightening: reframing.tightening,
            optics: Optics { slope: own_slope * reframing.widening, ..own_optics },
        };
        let pose = match self.solve(context, &mut setup, memory)? {
            Some(pose) => self.with_offset(pose, memory.centre),
            // A solver that has no answer for the moment leaves the camera where it is, with the offset that it has.
            None => CameraPose { position: context.position(), rotation: context.rotation() },
        };
        context.set_pose(pose.position, pose.rotation);
        if setup.optics.slope != own_slope {
            context.correct(zoom_correction(own_slope, setup.optics.slope));
        }

        let subject_distance = pose.position.distance(memory.centre);
        let camera = context.camera_body_mut();
        if camera.picks_near {
            let nearest = subject_distance.min(pose.position.distance(memory.other_eyes));
            // A shorter lens has a wider near plane, which would cut the walls that the camera has moved in to escape.
            camera.lens.near = (NEAR_SHARE * nearest).clamp(MIN_NEAR, MAX_NEAR) / reframing.widening;
        }
        if camera.picks_far {
            camera.lens.far = Lens::default().far.max(FAR_FACTOR * subject_distance);
        }
        Ok(())
    }

    /// Moves a pose by the option `offset`, and turns it so that `centre` keeps its place on screen.
    fn with_offset(&self, pose: CameraPose, centre: DVec3) -> CameraPose {
        if self.offset == DVec3::ZERO {
            return pose;
        }
        let seen = (pose.rotation.inverse() * (centre - pose.position)).normalize_or(DVec3::NEG_Z);
        let position = pose.position + pose.rotation * self.offset;
        let rotation = match (centre - position).try_normalize() {
            Some(direction) => rotation::level_onto(direction, seen, pose.rotation),
            None => pose.rotation,
        };
        CameraPose { position, rotation }
    }
}

/// The correction that takes a lens from one slope to another.
fn zoom_correction(from_slope: f64, to_slope: f64) -> Correction {
    // This is the difference of their two arc tangents.
    let half_angle = portable::atan((to_slope - from_slope) / (1.0 + to_slope * from_slope));
    let fov = 2.0 * half_angle.to_degrees();
    Correction { fov, ..Correction::NONE }
}

/// Whether the audience would see a sudden move of the camera in this tick.
fn would_show_a_jump(context: &StageContext) -> bool {
    context.is_shown && context.was_shown && !context.snap
}

/// A shot's reframing, on its way to the one that its camera has been given.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct EasedReframing {
    /// One over the widening. The camera's distance goes as this, and it is the distance that should change evenly.
    distance_factor: Spring,
    tightening: Spring,
    azimuth: Spring,
    elevation: Spring,
}

impl EasedReframing {
    /// A shot that is on screen moves to its goal gradually, and any other is there at once.
    fn follow(&mut self, goal: Reframing, context: &StageContext) -> Reframing {
        let damping = if would_show_a_jump(context) { REFRAMING_DAMPING } else { 0.0 };
        let dt = context.dt;
        Reframing {
            widening: 1.0 / self.distance_factor.follow(1.0 / goal.widening, damping, dt),
            tightening: self.tightening.follow(goal.tightening, damping, dt),
            azimuth: self.azimuth.follow(goal.azimuth, damping, dt),
            elevation: self.elevation.follow(goal.elevation, damping, dt),
            is_left: goal.is_left,
        }
    }
}

/// Showing or hiding a part changes an actor's size at once. This lets a shot that is on screen follow gradually.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Resizing {
    /// None unless the shot was shown in the last tick.
    last: Option<LastShown>,
    /// How far the camera still is from where the new size puts it.
    lag: DVec3,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct LastShown {
    /// How many surfaces of the shot's actors were drawn.
    surface_count: usize,
    position: DVec3,
}

impl Resizing {
    fn run(&mut self, shot: &ShotStage, context: &mut StageContext) {
        if !context.is_shown {
            self.last = None;
            return;
        }
        let surface_count = shot.actors.iter().map(|actor| context.measure().drawn_surfaces(*actor)).sum();
        let wanted = context.position();
        let last = if would_show_a_jump(context) { self.last } else { None };
        self.lag = match last {
            Some(last) if last.surface_count != surface_count => last.position - wanted,
            Some(_) if self.lag.length() > 1e-6 => self.lag * remaining(RESIZING_DAMPING, context.dt),
            _ => DVec3::ZERO,
        };
        self.last = Some(LastShown { surface_count, position: wanted + self.lag });
        if self.lag != DVec3::ZERO {
            context.correct(Correction { position: self.lag, ..Correction::NONE });
        }
    }
}
