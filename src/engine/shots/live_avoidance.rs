//! Keeps a live shot in the room when its actors lead it into the set. The camera moves in toward an actor, and
//! shortens its lens to keep the size.

use glam::{DVec2, DVec3};

use super::options::{Framing, ShotStage};
use super::{MIN_NEAR, WIDEST_SLOPE, zoom_correction};
use crate::engine::lens::Correction;
use crate::engine::math::rotation;
use crate::engine::rig::StageContext;
use crate::engine::rig::avoid::{ShotAvoid, ShotRequest};
use crate::engine::scene::{ActorMeasure, Filter};
use crate::engine::value::NodeId;

/// The camera looks for solids along this many seconds of its present motion, with a sphere this many times its own.
const LOOK_AHEAD_SECONDS: f64 = 0.8;
const LOOK_AHEAD_RADIUS_FACTOR: f64 = 1.5;
/// How often it looks, for as long as it keeps to the motion that it last looked along.
const LOOKS_PER_SECOND: f64 = 30.0;
/// It looks at once if it has left that motion by this share of its radius.
const OFF_COURSE_SHARE: f64 = 0.1;
/// A camera that moves by less than this many metres in a tick stands still.
const STILL: f64 = 1e-9;
/// One that stands still feels for moving solids this share of its radius further out than that radius.
const TOUCH_REACH_SHARE: f64 = 0.25;
/// The metres that the camera keeps from surfaces, and the largest share of its distance that this may be.
const RADIUS: f64 = 0.2;
const MAX_RADIUS_SHARE: f64 = 0.1;
/// The camera may be nearer to a surface than its radius when avoidance engages. So it begins with this share of its
/// radius, and takes these seconds to reach the whole.
const FIRST_RADIUS_SHARE: f64 = 0.15;
const RADIUS_GROWTH_SECONDS: f64 = 0.5;
/// The nearest that it comes to an actor, in heights of that actor.
const MIN_DISTANCE_IN_HEIGHTS: f64 = 0.45;
/// The eyes that it moves toward stay within this share of the picture.
const EYES_LIMIT: f64 = 0.7;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LiveAvoidance {
    /// Where the solver put the camera in the last tick.
    last_position: Option<DVec3>,
    /// Present from when the set comes in the camera's way until the camera is back at its framing.
    engaged: Option<Engaged>,
    last_look: Look,
    avoid: ShotAvoid,
}

/// When and where the camera looked for solids, and how it was moving.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Look {
    seconds: f64,
    position: DVec3,
    /// Zero if it stood still, or had only now come on screen.
    velocity: DVec3,
}

impl Look {
    fn new(context: &StageContext, last_position: Option<DVec3>) -> Look {
        let position = context.position();
        let moved = last_position.map_or(DVec3::ZERO, |last| position - last);
        let velocity = if moved.length() < STILL { DVec3::ZERO } else { moved / context.dt.max(1e-9) };
        Look { seconds: context.seconds, position, velocity }
    }

    /// Whether the camera has left the motion that it had then, by more than `tolerance` metres or by setting off.
    fn is_outdated(&self, now: &Look, tolerance: f64) -> bool {
        let expected = self.position + self.velocity * (now.seconds - self.seconds);
        let has_set_off = self.velocity == DVec3::ZERO && now.velocity != DVec3::ZERO;
        has_set_off || expected.distance_squared(now.position) > tolerance * tolerance
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Engaged {
    /// The index of the actor whose eyes the camera moves toward.
    actor: usize,
    /// The share of its radius that it keeps from surfaces so far.
    radius_share: f64,
}

impl LiveAvoidance {
    /// Runs after the solver. `centre` is the point that the shot is of.
    pub fn run(&mut self, shot: &ShotStage, context: &mut StageContext, centre: DVec3) {
        if context.snap {
            *self = LiveAvoidance::default();
        }
        let position = context.position();
        let last_position = self.last_position.replace(position);
        let look = Look::new(context, last_position);
        let full_radius = RADIUS.min(MAX_RADIUS_SHARE * position.distance(centre));
        let is_look_due = last_position.is_none()
            || context.is_sample_due(LOOKS_PER_SECOND)
            || self.last_look.is_outdated(&look, OFF_COURSE_SHARE * full_radius);
        let seconds_since_look = look.seconds - self.last_look.seconds;
        if is_look_due {
            self.last_look = look;
        } else if self.engaged.is_none() {
            return;
        }

        let ignored = ignored_nodes(shot, context);
        let solids = Filter { layers: context.camera_body().layers, ignore: &ignored };
        let is_threatened = |context: &StageContext| match last_position {
            // A camera that stands still is left alone, whatever passes before it, unless that runs into it.
            Some(_) if look.velocity == DVec3::ZERO => is_touched_by_moving_solid(context, full_radius, solids),
            Some(last) if will_meet_solid(context, last, look.velocity, full_radius, solids) => true,
            _ => are_all_eyes_hidden(shot, context, solids),
        };
        let was_engaged = self.engaged.is_some();
        if let Some(engaged) = &mut self.engaged {
            engaged.radius_share = (engaged.radius_share + context.dt / RADIUS_GROWTH_SECONDS).min(1.0);
        } else {
            self.avoid.track(centre, position, seconds_since_look);
            if is_threatened(context) {
                self.avoid.engage(last_position);
                let radius_share = if last_position.is_some() { FIRST_RADIUS_SHARE } else { 1.0 };
                self.engaged = Some(Engaged { actor: actor_with_most_room(shot, context, solids), radius_share });
            }
        }
        let Some(engaged) = self.engaged else { return };

        let actor = shot.actors[engaged.actor.min(shot.shown_count() - 1)];
        let measure = context.measure();
        let request = ShotRequest {
            pivot: pivot_of(shot, measure, centre, actor),
            solids,
            min_distance: (MIN_DISTANCE_IN_HEIGHTS * measure.height(actor)).max(measure.prop_distance(actor)),
            radius: full_radius * engaged.radius_share,
            // While its radius grows, it has only now engaged and has yet to learn its surroundings.
            may_skip_look: !is_look_due && engaged.radius_share == 1.0,
        };
        let has_moved = self.keep_clear(context, &request, centre);
        if was_engaged && is_look_due && !has_moved && !is_threatened(context) {
            self.engaged = None;
            self.avoid.disengage();
        }
    }

    /// Moves the camera in as far as the solids demand. Returns whether it had to move.
    fn keep_clear(&mut self, context: &mut StageContext, request: &ShotRequest, centre: DVec3) -> bool {
        let camera = context.camera_body_mut();
        if camera.picks_near {
            camera.lens.near = camera.lens.near.min(request.radius / 2.0).max(MIN_NEAR);
        }
        let shift = self.avoid.shift(context, request);
        let must_move = shift != DVec3::ZERO;
        if must_move {
            move_keeping_framing(context, shift, centre, request.pivot);
        }
        must_move
    }
}

/// The point that the camera moves in toward. The way to the eyes is clear of the furniture that the way to a body's
/// middle meets.
fn pivot_of(shot: &ShotStage, measure: ActorMeasure, centre: DVec3, actor: NodeId) -> DVec3 {
    match shot.framing {
        Framing::Single if shot.size.centring() > 0.0 => centre.with_y(measure.eye_point(actor).y),
        Framing::Single | Framing::OverShoulder => centre,
        Framing::Two | Framing::Group => measure.eye_point(actor),
    }
}

/// What a shot's camera passes through: its own actors, and whoever holds one of them.
fn ignored_nodes(shot: &ShotStage, context: &StageContext) -> Vec<NodeId> {
    let scene = &*context.scene;
    let actors = shot.actors.iter().map(|actor| scene.actor_of(*actor));
    let holders = shot.actors.iter().filter_map(|actor| scene.holder_of(*actor));
    actors.chain(holders).chain([context.camera]).collect()
}

/// The index of the actor whose eyes have the longest free line toward the camera. A tie goes to the first.
fn actor_with_most_room(shot: &ShotStage, context: &StageContext, filter: Filter) -> usize {
    let position = context.position();
    let room = |index: usize| {
        let eyes = context.measure().eye_point(shot.actors[index]);
        let hit = context.casts.cast(context.scene, eyes, position, 0.0, filter);
        hit.map_or(f64::MAX, |hit| hit.distance)
    };
    (0..shot.shown_count()).rev().max_by(|a, b| room(*a).total_cmp(&room(*b))).unwrap_or_default()
}

/// Whether a solid lies on the camera's way from its `last` position, if it goes on at this velocity.
fn will_meet_solid(context: &StageContext, last: DVec3, velocity: DVec3, radius: f64, filter: Filter) -> bool {
    let ahead = context.position() + velocity * LOOK_AHEAD_SECONDS;
    context.casts.is_blocked(context.scene, last, ahead, LOOK_AHEAD_RADIUS_FACTOR * radius, filter)
}

fn are_all_eyes_hidden(shot: &ShotStage, context: &StageContext, filter: Filter) -> bool {
    let scene = &*context.scene;
    shot.actors[..shot.shown_count()].iter().all(|actor| {
        let hit = context.casts.cast(scene, context.position(), context.measure().eye_point(*actor), 0.0, filter);
        hit.is_some_and(|hit| !hit.node.is_some_and(|node| scene[node].is_see_through()))
    })
}

fn is_touched_by_moving_solid(context: &StageContext, radius: f64, filter: Filter) -> bool {
    let scene = &*context.scene;
    let position = context.position();
    let reach = TOUCH_REACH_SHARE * radius;
    if context.casts.is_surely_clear(scene, position, position, radius + reach, filter) {
        return false;
    }
    let solid_toward = |direction: DVec3| scene.cast(position, position + direction * reach, radius, filter)?.node;
    let is_moving = |id: NodeId| !scene.world_matrix_between(id, 0.0).abs_diff_eq(scene.world_matrix(id), 1e-9);
    [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].into_iter().filter_map(solid_toward).any(is_moving)
}

/// Moves the camera by `shift`. What is at `centre` keeps its place on screen, and its size as far as the widest lens
/// allows. Where that would lose `pivot`, the camera turns to keep `pivot` in the picture.
fn move_keeping_framing(context: &mut StageContext, shift: DVec3, centre: DVec3, pivot: DVec3) {
    let position = context.position();
    let facing = context.rotation();

    // The lens as earlier corrections have left it, and the one that keeps the size from the new position.
    let slope = context.correction().zoomed(context.optics()).slope;
    let slope_for_same_size = slope * position.distance(centre) / (position + shift).distance(centre).max(1e-9);
    let widest_slope = (WIDEST_SLOPE / context.aspect.max(1.0)).max(slope);
    let new_slope = slope_for_same_size.min(widest_slope);

    let centre_seen = (facing.inverse() * (centre - position)) * DVec2::splat(new_slope / slope).extend(1.0);
    let Some(centre_seen) = centre_seen.try_normalize() else { return };
    let Some(to_centre) = (centre - position - shift).try_normalize() else { return };
    let mut new_facing = rotation::level_onto(to_centre, centre_seen, facing);

    // These screen points run from -1 to 1 across what the letterbox leaves.
    let half_picture = DVec2::new(context.aspect, 1.0) * context.safe;
    let screen_point = |seen: DVec3, slope: f64| seen.truncate() / (-seen.z).max(1e-3) / (half_picture * slope);
    let to_pivot = pivot - position - shift;
    let old_point = screen_point(facing.inverse() * (pivot - position), slope);
    let new_point = screen_point(new_facing.inverse() * to_pivot, new_slope);
    let limit = old_point.abs().max(DVec2::splat(EYES_LIMIT));
    if new_point.abs().cmpgt(limit).any()
        && let Some(to_pivot) = to_pivot.try_normalize()
    {
        let pivot_seen = (new_point.clamp(-limit, limit) * half_picture * new_slope).extend(-1.0);
        new_facing = rotation::level_onto(to_pivot, pivot_seen.normalize(), facing);
    }

    let roll = context.roll();
    context.correct(Correction {
        position: shift,
        rotation: ((facing * roll).inverse() * new_facing * roll).normalize(),
        ..zoom_correction(slope, new_slope)
    });
}
