//! Keeps a live shot in the room when its actors lead it into the set. The camera moves in toward an actor, and
//! shortens its lens to keep the size.

use glam::{DVec2, DVec3};

use super::options::{Framing, ShotStage};
use super::{MIN_NEAR, WIDEST_SLOPE};
use crate::engine::lens::Correction;
use crate::engine::math::{portable, rotation};
use crate::engine::rig::StageContext;
use crate::engine::rig::avoid::{self, Avoid, ShotRequest};
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;

/// The camera looks for solids along this many seconds of its present motion, with a sphere this many times its own.
const LOOK_AHEAD_SECONDS: f64 = 0.8;
const LOOK_AHEAD_RADIUS_FACTOR: f64 = 1.5;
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
    avoid: avoid::Memory,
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
        let ignored = ignored_nodes(shot, context);
        let filter = Filter { layers: context.camera_body().layers, ignore: &ignored };
        let shown_actors = &shot.actors[..shot.shown_count()];
        let eyes: Vec<DVec3> = shown_actors.iter().map(|actor| context.measure().eye_point(*actor)).collect();
        let full_radius = RADIUS.min(MAX_RADIUS_SHARE * position.distance(centre));

        let last_position = self.last_position.replace(position);
        let is_threatened = is_threatened(context, last_position, &eyes, full_radius, filter);
        if let Some(engaged) = &mut self.engaged {
            engaged.radius_share = (engaged.radius_share + context.dt / RADIUS_GROWTH_SECONDS).min(1.0);
        } else if is_threatened {
            self.engaged = Some(Engaged {
                actor: actor_with_most_room(context, &eyes, filter),
                radius_share: if last_position.is_some() { FIRST_RADIUS_SHARE } else { 1.0 },
            });
        }
        let radius = full_radius * self.engaged.map_or(1.0, |engaged| engaged.radius_share);
        if self.engaged.is_some() && context.camera_body().picks_near {
            let lens = &mut context.camera_body_mut().lens;
            lens.near = lens.near.min(radius / 2.0).max(MIN_NEAR);
        }

        // The way to the eyes is clear of the furniture that the way to a body's middle meets.
        let index = self.engaged.map_or(0, |engaged| engaged.actor).min(eyes.len() - 1);
        let pivot = match shot.framing {
            Framing::Single if shot.size.centring() > 0.0 => centre.with_y(eyes[0].y),
            Framing::Single | Framing::OverShoulder => centre,
            Framing::Two | Framing::Group => eyes[index],
        };
        let actor = shot.actors[index];
        let measure = context.measure();
        let min_distance = (MIN_DISTANCE_IN_HEIGHTS * measure.height(actor)).max(measure.prop_distance(actor));
        let solids = self.engaged.is_some().then_some(filter);
        let shift =
            Avoid::shift_for_shot(context, &mut self.avoid, &ShotRequest { pivot, solids, min_distance, radius });
        if shift != DVec3::ZERO {
            move_keeping_framing(context, shift, centre, pivot);
        } else if !is_threatened {
            self.engaged = None;
        }
    }
}

/// What a shot's camera passes through: its own actors, and whoever holds one of them.
fn ignored_nodes(shot: &ShotStage, context: &StageContext) -> Vec<NodeId> {
    let scene = &*context.scene;
    let actors = shot.actors.iter().map(|actor| scene.actor_of(*actor));
    let holders = shot.actors.iter().filter_map(|actor| scene.holder_of(*actor));
    actors.chain(holders).chain([context.camera]).collect()
}

/// The index of the eyes that have the longest free line toward the camera. A tie goes to the first.
fn actor_with_most_room(context: &StageContext, eyes: &[DVec3], filter: Filter) -> usize {
    let position = context.position();
    let room = |index: usize| {
        let hit = context.casts.cast(context.scene, eyes[index], position, 0.0, filter);
        hit.map_or(f64::MAX, |hit| hit.distance)
    };
    (0..eyes.len()).rev().max_by(|a, b| room(*a).total_cmp(&room(*b))).unwrap_or_default()
}

/// Whether the camera is about to meet a solid, or has lost sight of all these eyes.
fn is_threatened(
    context: &StageContext,
    last_position: Option<DVec3>,
    eyes: &[DVec3],
    radius: f64,
    filter: Filter,
) -> bool {
    let scene = &*context.scene;
    let position = context.position();
    if let Some(last) = last_position {
        // A camera that stands still is left alone, whatever passes before it, unless that runs into it.
        if last.distance(position) < 1e-9 {
            return is_touched_by_moving_solid(context, radius, filter);
        }
        let ahead = position + (position - last) * LOOK_AHEAD_SECONDS / context.dt.max(1e-9);
        if context.casts.cast(scene, last, ahead, LOOK_AHEAD_RADIUS_FACTOR * radius, filter).is_some() {
            return true;
        }
    }
    eyes.iter().all(|eyes| {
        let hit = context.casts.cast(scene, position, *eyes, 0.0, filter);
        hit.is_some_and(|hit| !hit.node.is_some_and(|node| scene[node].is_see_through()))
    })
}

fn is_touched_by_moving_solid(context: &StageContext, radius: f64, filter: Filter) -> bool {
    let scene = &*context.scene;
    let position = context.position();
    let solid_toward =
        |direction: DVec3| scene.cast(position, position + direction * radius / 4.0, radius, filter)?.node;
    let is_moving = |id: NodeId| !scene.world_matrix_between(id, 0.0).abs_diff_eq(scene.world_matrix(id), 1e-9);
    [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].into_iter().filter_map(solid_toward).any(is_moving)
}

/// Moves the camera by `shift`. What is at `centre` keeps its place on screen, and its size as far as the widest lens
/// allows. Where that would lose `pivot`, the camera turns to keep `pivot` in the picture.
fn move_keeping_framing(context: &mut StageContext, shift: DVec3, centre: DVec3, pivot: DVec3) {
    let position = context.position();
    let facing = context.rotation();

    // The lens as earlier corrections have left it, and the one that keeps the size from the new position.
    let half_angle = portable::atan(context.optics().slope) + context.correction().fov.to_radians() / 2.0;
    let slope = portable::tan(half_angle);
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
        fov: 2.0 * (portable::atan(new_slope) - half_angle).to_degrees(),
    });
}
