//! Keeps a live shot in the room when its actors lead it into the set: it moves in, and shortens its lens to match.

use glam::{DVec2, DVec3};

use super::{Framing, ShotStage, WIDEST};
use crate::engine::lens::Correction;
use crate::engine::math::{portable, rotation};
use crate::engine::rig::StageContext;
use crate::engine::rig::avoid::{self, Avoid, ShotStance};
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;

/// The seconds of its present motion for which the camera looks ahead.
const FORESIGHT: f64 = 0.8;
/// The metres that the camera keeps from surfaces, and the share of its distance that this may be at most.
const RADIUS: f64 = 0.2;
const RADIUS_SHARE: f64 = 0.1;
/// It may be nearer to a surface than that when it first heeds the set, so it begins with this share of its radius,
/// and takes these seconds to reach the whole.
const FIRST_SHARE: f64 = 0.15;
const GROWING: f64 = 0.5;
/// The nearest that it comes, in heights of its first actor.
const NEAREST: f64 = 0.45;
/// The share of the picture within which the eyes that it moves toward stay.
const LIMIT: f64 = 0.7;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Guard {
    /// Where the framing put the camera in the last tick.
    last: Option<DVec3>,
    /// Set from when the set comes in the camera's way until it has got back to its framing.
    engaged: Option<Engaged>,
    avoid: avoid::Memory,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Engaged {
    /// The index of the actor whose eyes the camera moves toward.
    actor: usize,
    /// The share of its radius that it keeps from surfaces so far.
    share: f64,
}

impl Guard {
    /// Runs after the framing, which is about `centre`.
    pub(super) fn run(&mut self, shot: &ShotStage, rig: &mut StageContext, centre: DVec3) {
        if rig.snap {
            *self = Guard::default();
        }
        let wanted = rig.position();
        let ignore = passable(shot, rig);
        let filter = Filter { layers: rig.body().layers, ignore: &ignore };
        let eyes: Vec<DVec3> = shot.actors[..shot.shown()].iter().map(|it| rig.measure().eye_point(*it)).collect();
        let radius = RADIUS.min(RADIUS_SHARE * wanted.distance(centre));

        let last = self.last.replace(wanted);
        let is_threatened = rig.is_threatened(last, &eyes, radius, filter);
        if let Some(engaged) = &mut self.engaged {
            engaged.share = (engaged.share + rig.dt / GROWING).min(1.0);
        } else if is_threatened {
            let room = |index: usize| {
                rig.casts.cast(rig.scene, eyes[index], wanted, 0.0, filter).map_or(f64::MAX, |hit| hit.distance)
            };
            let actor = (0..eyes.len()).rev().max_by(|a, b| room(*a).total_cmp(&room(*b))).unwrap_or_default();
            self.engaged = Some(Engaged { actor, share: if last.is_some() { FIRST_SHARE } else { 1.0 } });
        }
        let radius = radius * self.engaged.map_or(1.0, |engaged| engaged.share);
        if self.engaged.is_some() && rig.body().picks_near {
            rig.body_mut().lens.near = rig.body().lens.near.min(radius / 2.0).max(1e-4);
        }

        // The way to the eyes is clear of the furniture that the way to a body's middle meets.
        let index = self.engaged.map_or(0, |engaged| engaged.actor).min(eyes.len() - 1);
        let pivot = match shot.framing {
            Framing::Single if shot.size.centring() > 0.0 => centre.with_y(eyes[0].y),
            Framing::Single | Framing::OverShoulder => centre,
            Framing::Two | Framing::Group => eyes[index],
        };
        let actor = shot.actors[index];
        let nearest = (NEAREST * rig.measure().height(actor)).max(rig.measure().prop_distance(actor));
        let stance = ShotStance { pivot, filter, nearest, radius };
        let moved = Avoid::move_shot(rig, &mut self.avoid, &stance, self.engaged.is_some());
        if moved != DVec3::ZERO {
            reframe(rig, moved, centre, pivot);
        } else if !is_threatened {
            self.engaged = None;
        }
    }
}

/// What a shot's camera passes through: its own actors, and whoever holds one of them.
fn passable(shot: &ShotStage, rig: &StageContext) -> Vec<NodeId> {
    let scene = &*rig.scene;
    let holders = shot.actors.iter().filter_map(|actor| scene.bearer(*actor));
    shot.actors.iter().map(|actor| scene.actor_of(*actor)).chain(holders).chain([rig.camera]).collect()
}

impl StageContext<'_> {
    /// Whether the camera, which was at `last`, is about to meet a solid or has lost sight of all these eyes.
    fn is_threatened(&self, last: Option<DVec3>, eyes: &[DVec3], radius: f64, filter: Filter) -> bool {
        let scene = &*self.scene;
        let wanted = self.position();
        // A camera that stands still is left alone, whatever passes before it, unless that runs into it.
        if last.is_some_and(|last| last.distance(wanted) < 1e-9) {
            let touched = |way: DVec3| scene.cast(wanted, wanted + way * radius / 4.0, radius, filter)?.node;
            let is_moving = |id: NodeId| !scene.place_between(id, 0.0).abs_diff_eq(scene.place(id), 1e-9);
            return [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].into_iter().filter_map(touched).any(is_moving);
        }
        let meets = |last: DVec3| {
            let ahead = wanted + (wanted - last) * FORESIGHT / self.dt.max(1e-9);
            self.casts.cast(scene, last, ahead, 1.5 * radius, filter).is_some()
        };
        let is_hidden = |point: &DVec3| {
            let hit = self.casts.cast(scene, wanted, *point, 0.0, filter);
            hit.is_some_and(|hit| !hit.node.is_some_and(|node| scene[node].is_see_through()))
        };
        last.is_some_and(meets) || eyes.iter().all(is_hidden)
    }
}

/// Moves the camera, and keeps the size and the place on screen of what is at `centre`, as far as a lens allows.
/// Where that would lose `pivot`, it turns to keep that in the picture.
fn reframe(rig: &mut StageContext, moved: DVec3, centre: DVec3, pivot: DVec3) {
    let wanted = rig.position();
    let facing = rig.rotation();
    let epoch = rig.scene.epoch();
    let zoomed = Some(rig.body().correction).filter(|it| it.0 == epoch).map_or(0.0, |it| it.1.fov);
    let half_angle = portable::atan(rig.optics().slope) + zoomed.to_radians() / 2.0;
    let slope = portable::tan(half_angle);
    let needed = slope * wanted.distance(centre) / (wanted + moved).distance(centre).max(1e-9);
    let wider = needed.min((WIDEST / rig.aspect.max(1.0)).max(slope));

    let seen = (facing.inverse() * (centre - wanted)) * DVec2::splat(wider / slope).extend(1.0);
    let Some((way, seen)) = (centre - wanted - moved).try_normalize().zip(seen.try_normalize()) else { return };
    let mut turned = rotation::level_onto(way, seen, facing);
    let half = DVec2::new(rig.aspect, 1.0) * rig.safe;
    let spot_of = |seen: DVec3, slope: f64| seen.truncate() / (-seen.z).max(1e-3) / (half * slope);
    let limit = spot_of(facing.inverse() * (pivot - wanted), slope).abs().max(DVec2::splat(LIMIT));
    let spot = spot_of(turned.inverse() * (pivot - wanted - moved), wider);
    if spot.abs().cmpgt(limit).any()
        && let Some(way) = (pivot - wanted - moved).try_normalize()
    {
        let seen = (spot.clamp(-limit, limit) * half * wider).extend(-1.0);
        turned = rotation::level_onto(way, seen.normalize(), facing);
    }
    let tilt = rig.tilt();
    rig.correct(Correction {
        position: moved,
        rotation: ((facing * tilt).inverse() * turned * tilt).normalize(),
        fov: 2.0 * (portable::atan(wider) - half_angle).to_degrees(),
    });
}
