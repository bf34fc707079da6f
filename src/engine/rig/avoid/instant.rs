//! Avoidance that moves in at once, so that the target is never hidden, and moves back out smoothly.

use glam::{DQuat, DVec2, DVec3};

use super::options::Avoid;
use super::request::{AvoidRequest, Outcome, near_plane_radius};
use crate::engine::lens::{Correction, Optics};
use crate::engine::math::damping::remaining;
use crate::engine::math::portable;
use crate::engine::rig::StageContext;
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;

/// The share of its target's height that the near plane keeps from the pivot, which takes it clear of the body.
const BODY_RADIUS: f64 = 0.27;
/// The least length of the arm from the pivot to the camera, in metres.
const MIN_LENGTH: f64 = 1e-3;
/// The shortest arm that keeps the pivot beyond the near plane, in depths of that plane.
const MIN_LENGTH_IN_NEARS: f64 = 1.05;
/// The near plane is taken to be this much larger, so that rounding never lets it touch.
const NEAR_PLANE_MARGIN: f64 = 1.02;
/// The test for open space uses a sphere that is this much larger than the near plane needs.
const OPEN_SPACE_MARGIN: f64 = 1.1;
/// Damping twice in a row takes about this many times as long as damping once.
const DOUBLE_DAMPING_FACTOR: f64 = 1.45;

/// A camera with no room tries swings about the pivot in steps of this many radians, up to this many steps.
const SWING_STEP: f64 = 0.15;
const SWING_STEPS: u32 = 20;
/// The directions in which it tries to swing, in order. The last two are for a ceiling too low for the near plane.
const SWING_DIRECTIONS: [SwingDirection; 9] = [
    SwingDirection { pan: 0.0, tilt: 1.0 },
    SwingDirection { pan: 0.7, tilt: 0.7 },
    SwingDirection { pan: -0.7, tilt: 0.7 },
    SwingDirection { pan: 1.0, tilt: 0.2 },
    SwingDirection { pan: -1.0, tilt: 0.2 },
    SwingDirection { pan: 1.0, tilt: 0.0 },
    SwingDirection { pan: -1.0, tilt: 0.0 },
    SwingDirection { pan: 1.0, tilt: -0.4 },
    SwingDirection { pan: -1.0, tilt: -0.4 },
];
/// The highest that it swings, in radians. That is a little past the top, away from a wall at the target's back.
const MAX_PITCH: f64 = 2.0;
/// The factors by which it tries a longer arm, if no direction has room for the shortest.
const LENGTH_FACTORS: [f64; 4] = [1.0, 1.5, 2.2, 3.3];
/// Each one halves the gap between a place that has room and one that has none.
const BISECTIONS: usize = 14;

/// The radians about Y, and upward, for each radian of a swing.
struct SwingDirection {
    pan: f64,
    tilt: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Instant {
    /// The metres by which the camera is pulled in.
    shortening: f64,
    /// What `shortening` eases toward. It eases in turn toward what is needed, so that the move out starts gently.
    shortening_goal: f64,
    /// Seconds for which the way has been clear.
    clear_for: f64,
}

/// A place for the camera, as a turn about the pivot from where it is wanted, and a distance from the pivot.
#[derive(Clone, Copy)]
struct ArmPose {
    swing: DQuat,
    length: f64,
}

impl Instant {
    /// Advances by one tick. `actor` is the target's body, which `filter` passes through.
    pub fn run(
        &mut self,
        options: &Avoid,
        context: &StageContext,
        request: &AvoidRequest,
        filter: Filter,
        actor: Option<NodeId>,
    ) -> Outcome {
        let (back, full_length) = (request.wanted - request.pivot).normalize_and_length();
        let optics = context.optics();
        let near = if optics.slope > 0.0 { optics.near } else { 0.0 };
        let space = Surroundings { context, request, filter, optics: &optics, radius: options.radius, back };

        // In the open, one cheap test with a wide sphere spares all the exact ones.
        let wide_radius = options.radius.max(OPEN_SPACE_MARGIN * (near_plane_radius(&optics, context.aspect) + near));
        let is_in_the_open =
            context.casts.is_surely_clear(context.scene, request.pivot, request.wanted, wide_radius, filter);
        let free_length = if is_in_the_open { full_length } else { space.free_length_toward(request.wanted) };
        self.ease_out(options, context, full_length - free_length);
        let mut length = free_length.min(full_length - self.shortening).max(full_length.min(MIN_LENGTH));

        // The near plane can be wider than the sphere, so it must be in the clear too.
        let is_clear = |length: f64| {
            is_in_the_open || space.is_near_plane_clear(ArmPose { swing: DQuat::IDENTITY, length }, filter)
        };
        let closest = near * MIN_LENGTH_IN_NEARS;
        let mut is_stuck = !is_clear(length);
        if is_stuck && length > closest && is_clear(closest) {
            length = bisect(closest, length, is_clear);
            is_stuck = false;
        }
        let mut has_jumped = full_length - length > self.shortening + 1e-12;
        if has_jumped {
            self.shortening = full_length - length;
            self.shortening_goal = self.shortening;
        }

        // Where moving in would not help, or would put the camera in its own target, it swings round the pivot instead.
        let mut pose = ArmPose { swing: DQuat::IDENTITY, length };
        if is_stuck || length < full_length {
            let height = actor.map_or(0.0, |actor| context.measure().height(actor));
            let outside_body = if height > 0.0 { (BODY_RADIUS * height + near).min(full_length) } else { 0.0 };
            let others: Vec<NodeId> = filter.ignore.iter().copied().filter(|id| Some(*id) != actor).collect();
            // The body counts as a solid, unless the camera is meant to be inside it.
            let with_body = if outside_body < full_length { Filter { ignore: &others, ..filter } } else { filter };
            let is_in_body = length < outside_body || (length < height && !space.is_near_plane_clear(pose, with_body));
            if (is_stuck || is_in_body)
                && let Some(swung) = space.find_swing(length.max(outside_body).max(closest), with_body)
            {
                pose = swung;
                has_jumped = true;
            }
        }

        let correction = if pose.swing == DQuat::IDENTITY {
            Correction { position: back * (pose.length - full_length), ..Correction::NONE }
        } else {
            request.correction(pose.swing * back * pose.length - back * full_length, pose.swing)
        };
        Outcome { correction, has_jumped, is_waiting: false }
    }

    /// Lets the shortening die away to what is `needed`, once the way has been clear for `hold` seconds.
    fn ease_out(&mut self, options: &Avoid, context: &StageContext, needed: f64) {
        self.clear_for = if needed >= self.shortening { 0.0 } else { self.clear_for + context.dt };
        if context.snap {
            self.shortening = 0.0;
            self.shortening_goal = 0.0;
        } else if self.clear_for > options.hold {
            let kept = remaining(options.damping.z / DOUBLE_DAMPING_FACTOR, context.dt);
            self.shortening_goal = needed + (self.shortening_goal - needed) * kept;
            self.shortening = self.shortening_goal + (self.shortening - self.shortening_goal) * kept;
        }
    }
}

/// Tests the places round the pivot that the camera could take.
struct Surroundings<'a> {
    context: &'a StageContext<'a>,
    request: &'a AvoidRequest,
    /// What can hide the pivot.
    filter: Filter<'a>,
    optics: &'a Optics,
    /// The metres that the camera keeps from surfaces.
    radius: f64,
    /// From the pivot toward where the camera is wanted, of length 1.
    back: DVec3,
}

impl Surroundings<'_> {
    fn position_of(&self, pose: ArmPose) -> DVec3 {
        self.request.pivot + pose.swing * self.back * pose.length
    }

    /// How far the camera can go from the pivot toward a point.
    fn free_length_toward(&self, point: DVec3) -> f64 {
        let pivot = self.request.pivot;
        let cast = |radius| self.context.casts.cast(self.context.scene, pivot, point, radius, self.filter);
        let whole = pivot.distance(point);
        match cast(self.radius) {
            None => whole,
            // The pivot is itself nearer to something than the radius, so only the line of sight can count.
            Some(hit) if hit.distance < 1e-6 => match cast(0.0) {
                Some(hit) => (hit.distance - self.radius).max(hit.distance / 2.0),
                None => whole,
            },
            Some(hit) => hit.distance,
        }
    }

    /// Whether the eye and the near plane are clear of solids. With an orthographic lens they always count as clear.
    fn is_near_plane_clear(&self, pose: ArmPose, filter: Filter) -> bool {
        if self.optics.slope <= 0.0 {
            return true;
        }
        let scene = &*self.context.scene;
        let eye = self.position_of(pose);
        let facing = pose.swing * self.request.facing;
        let in_world =
            |corner: DVec2| eye + facing * self.optics.unproject(corner, self.optics.near) * NEAR_PLANE_MARGIN;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(in_world);
        // A game's solids are known only by casts.
        let is_blocked = |corner: &DVec3| self.context.casts.is_blocked(scene, eye, *corner, 0.0, filter);
        scene.solid_cut_by(corners, filter).is_none()
            && scene.solid_containing(eye, filter).is_none()
            && !corners.iter().any(is_blocked)
    }

    /// The least swing, upward if that will do, that has room for an arm of at least `min_length`.
    fn find_swing(&self, min_length: f64, near_plane_filter: Filter) -> Option<ArmPose> {
        let right = DVec3::Y.cross(self.back).try_normalize().unwrap_or(self.request.facing * DVec3::X);
        let max_tilt = (MAX_PITCH - portable::asin(self.back.y.clamp(-1.0, 1.0))).max(0.0);
        for factor in LENGTH_FACTORS {
            let length = min_length * factor;
            for direction in SWING_DIRECTIONS {
                let pose_at = |angle: f64| {
                    let pan = DQuat::from_rotation_y(direction.pan * angle);
                    let tilt = DQuat::from_axis_angle(right, -(direction.tilt * angle).min(max_tilt));
                    ArmPose { swing: pan * tilt, length }
                };
                let has_room = |angle: f64| {
                    let pose = pose_at(angle);
                    self.free_length_toward(self.position_of(pose)) > length - 1e-9
                        && self.is_near_plane_clear(pose, near_plane_filter)
                };
                let mut angles = (0..=SWING_STEPS).map(|step| f64::from(step) * SWING_STEP);
                if let Some(angle) = angles.find(|angle| has_room(*angle)) {
                    let step_before = (angle - SWING_STEP).max(0.0);
                    return Some(pose_at(bisect(angle, step_before, has_room)));
                }
            }
        }
        None
    }
}

/// Narrows down the boundary between a value that `is_good` and one that is not, and returns its good side.
fn bisect(mut good: f64, mut bad: f64, is_good: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = good.midpoint(bad);
        if is_good(middle) {
            good = middle;
        } else {
            bad = middle;
        }
    }
    good
}
