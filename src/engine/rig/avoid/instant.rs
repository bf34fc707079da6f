//! Avoidance that moves in at once, so that the target is never hidden, and recovers smoothly.

use glam::{DQuat, DVec2, DVec3};

use super::{Avoid, Moved, Stance};
use crate::engine::lens::{Correction, Optics};
use crate::engine::math::damping::remaining;
use crate::engine::math::portable;
use crate::engine::rig::StageContext;
use crate::engine::scene::Filter;

/// The share of its target's height that the near plane keeps from the pivot, which takes it clear of the body.
const BODY: f64 = 0.27;
/// Radians between the directions that a camera with no room tries, and how many it tries to each side.
const STEP: f64 = 0.15;
const STEPS: u32 = 20;
/// The ways that it tries to swing, in order, each as a pan and a tilt; and the highest that it goes, in radians.
/// The last two are for a ceiling that is too low for the near plane.
const WAYS: [[f64; 2]; 9] =
    [[0.0, 1.0], [0.7, 0.7], [-0.7, 0.7], [1.0, 0.2], [-1.0, 0.2], [1.0, 0.0], [-1.0, 0.0], [1.0, -0.4], [-1.0, -0.4]];
const STEEPEST: f64 = 2.0;
/// The factors by which it tries a longer arm, if no direction has room for the shortest.
const LENGTHS: [f64; 4] = [1.0, 1.5, 2.2, 3.3];
/// The near plane is taken to be this much larger, so that rounding never lets it touch.
const SPARE: f64 = 1.02;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Instant {
    /// Metres by which the camera is pulled in, and the value that this eases toward.
    inward: f64,
    eased: f64,
    /// Seconds for which the way has been clear.
    clear_for: f64,
}

/// The places round a pivot that a camera could take.
struct Room<'a> {
    rig: &'a StageContext<'a>,
    stance: &'a Stance<'a>,
    optics: Optics,
    radius: f64,
    /// From the pivot toward where the camera is wanted, of length 1.
    back: DVec3,
}

/// Narrows down the edge between a value that `is_good` and one that is not, and returns its good side.
fn edge(mut good: f64, mut bad: f64, is_good: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..14 {
        let middle = good.midpoint(bad);
        *(if is_good(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

impl Room<'_> {
    /// How far the camera can go from the pivot toward a point.
    fn reach(&self, to: DVec3) -> f64 {
        let Stance { pivot, filter, .. } = *self.stance;
        let cast = |radius| self.rig.casts.cast(self.rig.scene, pivot, to, radius, filter);
        let whole = pivot.distance(to);
        match cast(self.radius) {
            // The target is itself nearer to something than the radius, so only the line of sight can count.
            Some(hit) if hit.distance < 1e-6 => {
                cast(0.0).map_or(whole, |hit| (hit.distance - self.radius).max(hit.distance / 2.0))
            }
            hit => hit.map_or(whole, |hit| hit.distance),
        }
    }

    /// Whether the near plane is clear of solids, with the camera swung about the pivot and at a distance from it.
    fn is_clear(&self, swing: DQuat, distance: f64, filter: Filter) -> bool {
        if self.optics.slope <= 0.0 {
            return true;
        }
        let scene = &*self.rig.scene;
        let eye = self.stance.pivot + swing * self.back * distance;
        let facing = swing * self.stance.facing;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
            .map(|corner| eye + facing * self.optics.unproject(corner, self.optics.near) * SPARE);
        // A game's solids are known only by casts.
        let is_met = |corner: &DVec3| self.rig.casts.cast(scene, eye, *corner, 0.0, filter).is_some();
        scene.cut_by(corners, filter).is_none() && scene.holding(eye, filter).is_none() && !corners.iter().any(is_met)
    }

    /// The least swing, upward if that will do, that has room for an arm at least `shortest` long; and that arm.
    fn way_out(&self, shortest: f64, filter: Filter) -> Option<(DQuat, f64)> {
        let right = DVec3::Y.cross(self.back).try_normalize().unwrap_or(self.stance.facing * DVec3::X);
        // It may go a little past the top, which takes it away from a wall at the target's back.
        let most_tilt = (STEEPEST - portable::asin(self.back.y.clamp(-1.0, 1.0))).max(0.0);
        LENGTHS.into_iter().map(|factor| shortest * factor).find_map(|length| {
            WAYS.into_iter().find_map(|[pan, tilt]| {
                let swing = |angle: f64| {
                    DQuat::from_rotation_y(pan * angle) * DQuat::from_axis_angle(right, -(tilt * angle).min(most_tilt))
                };
                let has_room = |angle: f64| {
                    let end = self.stance.pivot + swing(angle) * self.back * length;
                    self.reach(end) > length - 1e-9 && self.is_clear(swing(angle), length, filter)
                };
                let first = (0..=STEPS).map(|step| f64::from(step) * STEP).find(|angle| has_room(*angle))?;
                Some((swing(edge(first, (first - STEP).max(0.0), has_room)), length))
            })
        })
    }
}

impl Instant {
    pub(super) fn step(&mut self, avoid: &Avoid, rig: &StageContext, stance: &Stance) -> Moved {
        let Stance { pivot, wanted, facing, filter, actor, .. } = *stance;
        let (back, arm) = (wanted - pivot).normalize_and_length();
        let optics = rig.optics();
        let near = if optics.slope > 0.0 { optics.near } else { 0.0 };
        let corner = DVec2::new(rig.aspect, 1.0).length() * optics.half_height(optics.near);
        let room = Room { rig, stance, optics, radius: avoid.radius, back };
        // In the open, one broad look spares all the exact ones.
        let broad = avoid.radius.max(1.1 * (corner + near));
        let in_the_open = rig.casts.is_surely_clear(rig.scene, pivot, wanted, broad, filter);
        let free = if in_the_open { arm } else { room.reach(wanted) };
        self.recover(avoid, rig, arm - free);
        let mut length = free.min(arm - self.inward).max(arm.min(1e-3));

        // The near plane can be wider than the sphere, so it must be in the clear too.
        let is_clear = |length: f64| in_the_open || room.is_clear(DQuat::IDENTITY, length, filter);
        let closest = near * 1.05;
        let mut is_stuck = !is_clear(length);
        if is_stuck && length > closest && is_clear(closest) {
            length = edge(closest, length, is_clear);
            is_stuck = false;
        }
        let mut has_jumped = arm - length > self.inward + 1e-12;
        if has_jumped {
            self.inward = arm - length;
            self.eased = self.inward;
        }

        // Where moving in would put it in its own target, or would not help, it swings round the pivot instead.
        let mut swing = DQuat::IDENTITY;
        if is_stuck || length < arm {
            let height = actor.map_or(0.0, |actor| rig.measure().height(actor));
            let shortest = if height > 0.0 { (BODY * height + near).min(arm) } else { 0.0 };
            let others: Vec<_> = filter.ignore.iter().copied().filter(|id| Some(*id) != actor).collect();
            // A camera that is meant to be within its target's body may be so.
            let with_target = Filter { ignore: if shortest < arm { &others } else { filter.ignore }, ..filter };
            let is_in_target = length < shortest || (length < height && !room.is_clear(swing, length, with_target));
            if (is_stuck || is_in_target)
                && let Some(way) = room.way_out(length.max(shortest).max(closest), with_target)
            {
                (swing, length) = way;
                has_jumped = true;
            }
        }
        let correction = match swing == DQuat::IDENTITY {
            true => Correction { position: back * (length - arm), ..Correction::NONE },
            false => Correction {
                position: swing * back * length - back * arm,
                rotation: (facing.inverse() * swing * facing).normalize(),
                fov: 0.0,
            },
        };
        Moved { correction, has_jumped }
    }

    /// How far in it is dies away to what is `needed`, smoothed twice so that the recovery starts gently.
    fn recover(&mut self, avoid: &Avoid, rig: &StageContext, needed: f64) {
        self.clear_for = if needed >= self.inward { 0.0 } else { self.clear_for + rig.dt };
        if rig.snap {
            self.inward = 0.0;
            self.eased = 0.0;
        } else if self.clear_for > avoid.hold {
            let left = remaining(avoid.damping.z / 1.45, rig.dt);
            self.eased = needed + (self.eased - needed) * left;
            self.inward = self.eased + (self.inward - self.eased) * left;
        }
    }
}
