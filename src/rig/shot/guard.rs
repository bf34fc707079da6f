//! Keeps a live shot in the room when its actors lead it into the set: it moves in, and shortens its lens to match.

use glam::{DVec2, DVec3};

use super::{Framing, Shot, WIDEST};
use crate::camera::Correction;
use crate::math::{Portable, rotation};
use crate::rig::Rig;
use crate::rig::avoid::{self, Avoid, ShotStance};
use crate::scene::Filter;
use crate::value::NodeId;

/// The seconds of its present motion for which the camera looks ahead.
const FORESIGHT: f64 = 0.8;
/// The metres that the camera keeps from surfaces, and the share of its distance that this may be at most.
const RADIUS: f64 = 0.2;
const RADIUS_SHARE: f64 = 0.1;
/// The nearest that it comes, in heights of its first actor.
const NEAREST: f64 = 0.45;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Guard {
    /// Where the framing put the camera in the last tick.
    last: Option<DVec3>,
    /// Whether the set has come in the camera's way, and it has not yet got back to its framing.
    is_engaged: bool,
    avoid: avoid::Memory,
}

impl Guard {
    /// Runs after the framing, which is about `centre`.
    pub(super) fn run(&mut self, shot: &Shot, rig: &mut Rig, centre: DVec3) {
        if rig.snap {
            *self = Guard::default();
        }
        let wanted = rig.position();
        // A prop's shot passes through whoever holds it, as any shot does through its own actors.
        let holders = shot
            .actors
            .iter()
            .filter_map(|actor| Some(rig.scene.get(rig.scene[*actor].parent()?)?.part.as_ref()?.model));
        let holders = holders.filter(|model| rig.scene.get(*model).is_some() && rig.scene.head(*model).is_some());
        let bodies = shot.actors.iter().map(|actor| rig.scene.actor_of(*actor));
        let ignore: Vec<NodeId> = bodies.chain(holders).chain([rig.camera]).collect();
        let filter = Filter { layers: rig.body().layers, ignore: &ignore };
        let shown = &shot.actors[..shot.shown()];
        let eyes: Vec<DVec3> = shown.iter().map(|actor| rig.measure().eye_point(*actor)).collect();
        let radius = RADIUS.min(RADIUS_SHARE * wanted.distance(centre));

        // A camera that stands still is left alone, whatever passes before it.
        let last = self.last.replace(wanted);
        let has_moved = last.is_none_or(|last| last.distance(wanted) > 1e-9);
        let is_threatened = (has_moved || self.is_engaged) && {
            let is_hidden = |point: &DVec3| rig.is_walled_off(wanted, *point, filter);
            let ahead = last.map(|last| (last, wanted + (wanted - last) * FORESIGHT / rig.dt.max(1e-9)));
            let meets = |(from, to)| rig.casts.cast(rig.scene, from, to, 1.5 * radius, filter).is_some();
            ahead.filter(|_| has_moved).is_some_and(meets) || eyes.iter().all(is_hidden)
        };
        self.is_engaged |= is_threatened;
        if self.is_engaged && rig.body().picks_near {
            rig.body_mut().lens.near = rig.body().lens.near.min(radius / 2.0);
        }

        // The way to the eyes is clear of the furniture that the way to a body's middle meets.
        let pivot = match shot.framing {
            Framing::Single | Framing::Group => {
                centre.with_y(eyes.iter().map(|it| it.y).sum::<f64>() / eyes.len() as f64)
            }
            Framing::Two | Framing::OverShoulder => centre,
        };
        let nearest = NEAREST * rig.measure().height(shot.actors[0]);
        let moved =
            Avoid::move_shot(rig, &mut self.avoid, &ShotStance { pivot, filter, nearest, radius }, self.is_engaged);
        if moved == DVec3::ZERO {
            self.is_engaged = is_threatened;
        } else {
            reframe(rig, moved, centre);
        }
    }
}

impl Rig<'_> {
    /// Whether something that cannot be seen through stands between two points.
    fn is_walled_off(&self, from: DVec3, to: DVec3, filter: Filter) -> bool {
        let hit = self.casts.cast(self.scene, from, to, 0.0, filter);
        hit.is_some_and(|hit| !hit.node.is_some_and(|node| self.scene[node].is_see_through()))
    }
}

/// Moves the camera, and keeps the size and the place on screen of what is at `centre`, as far as a lens allows.
fn reframe(rig: &mut Rig, moved: DVec3, centre: DVec3) {
    let wanted = rig.position();
    let facing = rig.rotation();
    let epoch = rig.scene.epoch();
    let zoomed = Some(rig.body().correction).filter(|it| it.0 == epoch).map_or(0.0, |it| it.1.fov);
    let half_angle = rig.optics().slope.arctangent() + zoomed.to_radians() / 2.0;
    let slope = half_angle.tangent();
    let needed = slope * wanted.distance(centre) / (wanted + moved).distance(centre).max(1e-9);
    let wider = needed.min((WIDEST / rig.aspect.max(1.0)).max(slope));

    let seen = (facing.inverse() * (centre - wanted)) * DVec2::splat(wider / slope).extend(1.0);
    let Some((way, seen)) = (centre - wanted - moved).try_normalize().zip(seen.try_normalize()) else { return };
    let turned = rotation::level_onto(way, seen, facing);
    let tilt = rig.tilt();
    rig.correct(Correction {
        position: moved,
        rotation: ((facing * tilt).inverse() * turned * tilt).normalize(),
        fov: 2.0 * (wider.arctangent() - half_angle).to_degrees(),
    });
}
