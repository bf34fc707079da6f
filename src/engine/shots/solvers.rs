//! Where the camera stands for each kind of shot.

use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::clip_samples::RootMotion;
use super::options::{Framing, ShotStage, Side};
use super::steady::{SteadyEyes, SteadyHeading};
use super::{CameraPose, two_shot};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::lens::Optics;
use crate::engine::math::rotation::LastEuler;
use crate::engine::math::{Bounds, lerp, portable, rotation};
use crate::engine::rig::StageContext;
use crate::engine::rig::fit::PointFit;
use crate::engine::value::NodeId;

/// How far up the picture the eyes go by default.
const UPPER_THIRD: f64 = 2.0 / 3.0;
/// An orthographic camera stands this many of its actor's heights away.
const ORTHOGRAPHIC_DEPTH: f64 = 3.0;

/// The numbers of a single.
mod single {
    /// The furthest that the eyes get from the framed point, as a share of half the picture's width.
    pub const MAX_EYES_OFF_CENTRE: f64 = 0.4;
}

/// The numbers of a two-shot that has no `screen` points.
mod two {
    /// Degrees from square on.
    pub const MAX_AZIMUTH: f64 = 75.0;
    /// The share of the picture's width between the two actors' eyes, in a portrait and in a landscape picture.
    pub const PORTRAIT_SPREAD: f64 = 0.5;
    pub const LANDSCAPE_SPREAD: f64 = 0.4;
    /// The picture shows at least this share of the taller actor, plus this many times the difference in eye height.
    pub const MIN_BODY_SHOWN: f64 = 0.7;
    pub const HEIGHT_GAP_FACTOR: f64 = 1.5;
    /// The most that the higher eyes lie above the picture's centre, as a share of the taller actor's height.
    pub const MAX_EYE_LIFT: f64 = 0.45;
}

/// The numbers of an over-the-shoulder shot.
mod shoulder {
    /// The most that the near actor's longest side counts for, in its heights.
    pub const MAX_BULK: f64 = 1.5;
    /// The least distance behind the near actor's eyes, as a share of that actor's size.
    pub const MIN_BEHIND: f64 = 0.7;
    /// The near head is this share of the picture's width to one side, and at least this share of that actor's size.
    pub const ASIDE_IN_WIDTHS: f64 = 0.48;
    pub const MIN_ASIDE: f64 = 0.13;
    /// The sine of the widest swing off the line between the two, which is about 45 degrees.
    pub const MAX_SWING_SINE: f64 = 0.7;
    /// The share of the eyeline's slope that the camera takes, when it looks up and when it looks down.
    pub const SLOPE_FROM_BELOW: f64 = 0.55;
    pub const SLOPE_FROM_ABOVE: f64 = 0.75;
    /// Degrees.
    pub const MAX_ELEVATION: f64 = 80.0;
    /// How far the far eyes are to one side of the picture's centre, as a share of its width.
    pub const EYES_OFF_CENTRE: f64 = 0.14;
    /// How far up the picture they are in a wide size.
    pub const EYE_HEIGHT_WHEN_WIDE: f64 = 0.6;
}

/// The numbers of a group shot.
mod group {
    /// The metres that the camera keeps from the nearest actor. In a small group it is a quarter of the group's size.
    pub const CLEARANCE: f64 = 0.5;
    /// An orthographic camera stands where a lens of this slope would.
    pub const ORTHOGRAPHIC_SLOPE: f64 = 0.3;
}

/// What a reframing can change of a shot, with the reframing applied.
pub struct Setup {
    /// Degrees.
    pub azimuth: f64,
    pub elevation: f64,
    /// The factor by which the shot shows less.
    pub tightening: f64,
    /// The lens that is shown. A solver may change it further.
    pub optics: Optics,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SolverMemory {
    /// The point that the shot is of.
    pub centre: DVec3,
    /// The eyes of a two-shot's left actor, or of the actor whose shoulder is looked over. Otherwise the centre.
    pub other_eyes: DVec3,
    /// For each of the first two actors.
    eyes: [SteadyEyes; 2],
    /// For each actor whose whole body is framed.
    bodies: Vec<RootMotion>,
    angles: LastEuler,
    /// For the actor of a single.
    heading: SteadyHeading,
    two_shot_azimuth: f64,
}

impl ShotStage {
    /// Refuses what its solver cannot work with, wherever the actors stand.
    pub(super) fn check_actor_and_lens(&self, context: &StageContext) -> Result<()> {
        match self.framing {
            Framing::Single | Framing::OverShoulder => {
                let actor = self.actors[0];
                let has_height = context.measure().height(actor) > 1e-9;
                let name = context.scene[actor].name();
                ensure!(has_height, "'{name}' has no height to size a shot by; give it a shape or a model");
            }
            Framing::Two => {
                ensure!(context.optics().slope > 0.0, "a two-shot needs a perspective lens");
            }
            Framing::Group => {}
        }
        Ok(())
    }

    /// None if the shot cannot be had for the moment, as when two actors pass through each other. On a tick with no
    /// earlier pose to stay at, that is an error.
    pub(super) fn solve(
        &self,
        context: &mut StageContext,
        setup: &mut Setup,
        memory: &mut SolverMemory,
    ) -> Result<Option<CameraPose>> {
        match self.framing {
            Framing::Single => self.single(context, setup, memory).map(Some),
            Framing::Two => self.two(context, setup, memory),
            Framing::OverShoulder => self.over_shoulder(context, setup, memory),
            Framing::Group => Ok(Some(self.group(context, setup, memory))),
        }
    }

    fn steady_eyes(&self, context: &StageContext, memory: &mut SolverMemory, actor_index: usize) -> DVec3 {
        memory.eyes[actor_index].follow(context, self.actors[actor_index])
    }

    /// The box round an actor at rest, and the matrix that puts it in the world. A clip's swinging limbs move neither.
    fn rest_box(&self, context: &StageContext, memory: &mut SolverMemory, actor_index: usize) -> (Bounds, DAffine3) {
        let actor = self.actors[actor_index];
        memory.bodies.resize_with(self.actors.len(), RootMotion::default);
        let mut matrix = context.scene.world_matrix(actor);
        matrix.translation += memory.bodies[actor_index].follow(context, actor);
        let bounds = context.measure().rest_bounds(actor);
        (if bounds.is_empty() { Bounds::centred(DVec3::ZERO) } else { bounds }, matrix)
    }

    /// The depth at which the first actor has this shot's size. An orthographic lens is zoomed to that size instead.
    fn depth_for_size(&self, context: &mut StageContext, setup: &mut Setup) -> Result<f64> {
        let actor = self.actors[0];
        let height = context.measure().height(actor);
        let half_height = self.size_for(context.measure()).0 / setup.tightening * height / 2.0 / context.safe.y;
        let slope = setup.optics.slope;
        if slope > 0.0 {
            return Ok(half_height / slope);
        }
        context.zoom_to_show(half_height, 1.0);
        setup.optics = context.optics();
        Ok(ORTHOGRAPHIC_DEPTH * height)
    }

    /// The script's `screen` point or else a default one, as a point of the whole picture.
    fn screen_point(&self, context: &StageContext, default: DVec2) -> DVec2 {
        context.in_safe_area(self.screen.first().copied().unwrap_or(default))
    }

    fn single(&self, context: &mut StageContext, setup: &mut Setup, memory: &mut SolverMemory) -> Result<CameraPose> {
        let actor = self.actors[0];
        let depth = self.depth_for_size(context, setup)?;
        let optics = &setup.optics;
        let centring = self.size.centring();
        let eyes = self.steady_eyes(context, memory, 0);
        // At azimuth 0 the camera faces the actor's front.
        let angles = memory.angles.rotation(DVec3::new(-setup.elevation, 180.0 + setup.azimuth, 0.0));
        let toward_actor = memory.heading.follow(context, actor) * angles;
        let body = if centring > 0.0 {
            let (bounds, matrix) = self.rest_box(context, memory, 0);
            eyes.lerp(matrix.transform_point3(bounds.centre()), centring)
        } else {
            eyes
        };

        // A picture that is too narrow for a long body loses the tail, and not the face.
        let right = toward_actor * DVec3::X;
        let max_eyes_aside = single::MAX_EYES_OFF_CENTRE * optics.half_height(depth) * context.aspect * context.safe.x;
        let eyes_aside = (eyes - body).dot(right);
        let centre = body + right * eyes_aside.signum() * (eyes_aside.abs() - max_eyes_aside).max(0.0);
        memory.centre = centre;
        memory.other_eyes = centre;

        // The angles place the camera. It then tilts and pans to put the point where it belongs on screen.
        let default_point = DVec2::new(0.5, lerp(UPPER_THIRD, 0.5, centring));
        let seen = context.roll() * optics.unproject(self.screen_point(context, default_point), depth);
        let rotation = if optics.slope > 0.0 {
            rotation::level_onto(toward_actor * DVec3::NEG_Z, seen.normalize(), toward_actor)
        } else {
            toward_actor
        };
        Ok(CameraPose { position: centre - rotation * seen, rotation })
    }

    fn two(&self, context: &StageContext, setup: &Setup, memory: &mut SolverMemory) -> Result<Option<CameraPose>> {
        let left = self.steady_eyes(context, memory, 0);
        let right = self.steady_eyes(context, memory, 1);
        let optics = &setup.optics;
        memory.centre = (left + right) / 2.0;
        memory.other_eyes = left;

        let pose = if let [left_point, right_point] = self.screen[..] {
            let sight_line = |point: DVec2| context.roll() * optics.unproject(context.in_safe_area(point), 1.0);
            let sight_lines = [sight_line(left_point), sight_line(right_point)];
            let last_azimuth = if context.snap { None } else { Some(memory.two_shot_azimuth) };
            let solution = two_shot::solve(left, right, sight_lines, setup.azimuth, last_azimuth);
            if let Some(solution) = &solution {
                memory.two_shot_azimuth = solution.azimuth;
            }
            solution.map(|solution| solution.pose)
        } else {
            self.two_at_eye_level(context, setup, left, right)
        };
        if pose.is_none() && context.snap {
            return Err(self.impossible_two_shot(context, left, right));
        }
        Ok(pose)
    }

    fn impossible_two_shot(&self, context: &StageContext, left: DVec3, right: DVec3) -> Error {
        let reason = if (left - right).with_y(0.0).length() < 1e-6 {
            "they stand in the same place"
        } else if self.screen.first() == self.screen.last() {
            "the two points are the same"
        } else {
            "their heights differ too much for that; move the points up or down to match"
        };
        let left_name = context.scene[self.actors[0]].name();
        let right_name = context.scene[self.actors[1]].name();
        invalid!("no level camera sees the eyes of '{left_name}' and '{right_name}' at those screen points: {reason}")
    }

    /// A camera at eye level that sees the two near the thirds, or closer together if that would crop their bodies.
    fn two_at_eye_level(&self, context: &StageContext, setup: &Setup, left: DVec3, right: DVec3) -> Option<CameraPose> {
        let span = right - left;
        let safe_aspect = context.aspect * context.safe.x / context.safe.y;
        let tallest = context.measure().height(self.actors[0]).max(context.measure().height(self.actors[1]));
        let azimuth = setup.azimuth.clamp(-two::MAX_AZIMUTH, two::MAX_AZIMUTH).to_radians();
        let (across, level_distance) = span.with_y(0.0).normalize_and_length();
        if level_distance < 1e-6 {
            return None;
        }

        // The metres that the picture shows from bottom to top.
        let spread = setup.tightening * if safe_aspect < 1.0 { two::PORTRAIT_SPREAD } else { two::LANDSCAPE_SPREAD };
        let height_for_spread = level_distance * portable::cos(azimuth) / (spread * safe_aspect);
        let height_for_bodies = two::MIN_BODY_SHOWN * tallest + two::HEIGHT_GAP_FACTOR * span.y.abs();
        let shown_height = height_for_spread.max(height_for_bodies);
        let depth = (shown_height / 2.0 / context.safe.y / setup.optics.slope).max(level_distance);

        // The higher eyes go a quarter of the way down, or lower in a shot that is wide enough to hold whole bodies.
        let midpoint_lift = (shown_height / 4.0).min(tallest * two::MAX_EYE_LIFT) - span.y.abs() / 2.0;
        let pan = square_on_to(across) * DQuat::from_rotation_y(azimuth);
        let tilt = DQuat::from_rotation_x(-portable::atan(midpoint_lift / depth));
        Some(CameraPose { position: left.midpoint(right) + pan * DVec3::Z * depth, rotation: pan * tilt })
    }

    fn over_shoulder(
        &self,
        context: &mut StageContext,
        setup: &mut Setup,
        memory: &mut SolverMemory,
    ) -> Result<Option<CameraPose>> {
        let far_eyes = self.steady_eyes(context, memory, 0);
        let near_eyes = self.steady_eyes(context, memory, 1);
        let Some(ahead) = (far_eyes - near_eyes).with_y(0.0).try_normalize() else {
            ensure!(!context.snap, "an over-the-shoulder shot needs its two actors to stand apart");
            return Ok(None);
        };
        let side = self.shoulder_sign(context, ahead);
        let near_height = context.measure().height(self.actors[1]);
        let bulk = bulk_of(context, self.actors[1]);
        let near_size = near_height * bulk;
        let gap = far_eyes.distance(near_eyes);

        // The camera stands far enough back to clear the near actor, and its lens then lengthens to keep the size.
        let depth_for_size = self.depth_for_size(context, setup)?;
        let depth = depth_for_size.max(gap + shoulder::MIN_BEHIND * near_size * bulk);
        let optics = &mut setup.optics;
        if depth > depth_for_size && optics.slope > 0.0 {
            optics.slope = optics.half_height(depth_for_size) / depth;
        }

        // The near head sits well to one side, and never so close to the sight line that it hides the far face.
        let width_at_near_actor = 2.0 * optics.half_height(depth - gap) * context.aspect * context.safe.x;
        let aside = (shoulder::ASIDE_IN_WIDTHS * width_at_near_actor).max(shoulder::MIN_ASIDE * near_size);
        let swing = portable::asin((aside / gap).min(shoulder::MAX_SWING_SINE));
        // Only a reframing gives this shot an azimuth, which swings it further out.
        let swing = DQuat::from_rotation_y(side * (swing + setup.azimuth.max(0.0).to_radians()));
        let back = elevated(swing * flattened_eyeline(near_eyes - far_eyes), setup.elevation);

        let default_height = lerp(UPPER_THIRD, shoulder::EYE_HEIGHT_WHEN_WIDE, self.size.centring());
        let default_point = DVec2::new(0.5 + side * shoulder::EYES_OFF_CENTRE, default_height);
        let seen = context.roll() * optics.unproject(self.screen_point(context, default_point), depth);
        let rotation = rotation::level_onto(-back, seen.normalize(), context.rotation());
        memory.centre = far_eyes;
        memory.other_eyes = near_eyes;
        Ok(Some(CameraPose { position: far_eyes - rotation * seen, rotation }))
    }

    /// 1 to look over the right shoulder, and -1 for the left. `ahead` leads from the near actor to the far one.
    fn shoulder_sign(&self, context: &StageContext, ahead: DVec3) -> f64 {
        match (self.side, context.line) {
            (Some(Side::Left), _) => -1.0,
            (Some(Side::Right), _) => 1.0,
            (None, Some([first, second])) => {
                // Seen from the cameras' side of the line, its first end is on the left.
                let cameras_side = (context.scene.locate(second) - context.scene.locate(first)).cross(DVec3::Y);
                cameras_side.dot(ahead.cross(DVec3::Y)).signum()
            }
            (None, None) if context.camera_body().reframing.is_left => -1.0,
            (None, None) => 1.0,
        }
    }

    fn group(&self, context: &mut StageContext, setup: &Setup, memory: &mut SolverMemory) -> CameraPose {
        let mut corners = Vec::with_capacity(8 * self.actors.len());
        for index in 0..self.actors.len() {
            let (bounds, matrix) = self.rest_box(context, memory, index);
            corners.extend(bounds.corners().map(|corner| matrix.transform_point3(corner)));
        }
        let bounds = Bounds::around(corners.iter().copied());
        let centre = bounds.centre();
        memory.centre = centre;
        memory.other_eyes = centre;

        let diagonal = bounds.size().length();
        let clearance = if diagonal > 0.0 { (diagonal / 4.0).min(group::CLEARANCE) } else { group::CLEARANCE };
        let camera = context.camera_body();
        let fixed_near = if camera.picks_near { 0.0 } else { camera.lens.near };
        let clearance = clearance.max(fixed_near);

        // Azimuth 0 is the cameras' side of the line of action, or else the +Z side.
        let scene = &*context.scene;
        let along_line = context
            .line
            .and_then(|[first, second]| (scene.locate(second) - scene.locate(first)).with_y(0.0).try_normalize());
        let base = along_line.map_or(DQuat::IDENTITY, square_on_to);
        let rotation = base * memory.angles.rotation(DVec3::new(-setup.elevation, setup.azimuth, 0.0));

        let fit =
            PointFit::new(&corners, centre, rotation, context.aspect, context.safe * self.fill * setup.tightening);
        let slope = setup.optics.slope;
        if slope == 0.0 {
            context.zoom_to_show(fit.half_height(), 1.0);
        }
        let distance = fit.distance(if slope > 0.0 { slope } else { group::ORTHOGRAPHIC_SLOPE }, clearance);
        CameraPose { position: centre + rotation * DVec3::Z * distance, rotation }
    }
}

/// The level rotation that sees a level direction, of length 1, run from left to right.
fn square_on_to(direction: DVec3) -> DQuat {
    rotation::level_along(DVec3::Y.cross(direction))
}

/// An actor's longest side over its height. A crouching animal takes up more room than its height says.
fn bulk_of(context: &StageContext, actor: NodeId) -> f64 {
    let bounds = context.measure().rest_bounds(actor);
    if bounds.is_empty() {
        return 1.0;
    }
    let size = bounds.size();
    (size.max_element() / size.dot(context.scene[actor].up())).min(shoulder::MAX_BULK)
}

/// The direction from the far eyes to the near ones, made more level, as a camera on an operator's shoulder would be.
fn flattened_eyeline(to_near_eyes: DVec3) -> DVec3 {
    let rise = to_near_eyes.y;
    let share = if rise < 0.0 { shoulder::SLOPE_FROM_BELOW } else { shoulder::SLOPE_FROM_ABOVE };
    to_near_eyes.with_y(rise * share).normalize()
}

/// Raises the direction from the far actor to the camera by some degrees.
fn elevated(back: DVec3, elevation: f64) -> DVec3 {
    if elevation == 0.0 {
        return back;
    }
    let angle = elevation.clamp(-shoulder::MAX_ELEVATION, shoulder::MAX_ELEVATION).to_radians();
    DQuat::from_axis_angle(back.cross(DVec3::Y).normalize(), angle) * back
}
