//! Pulls a camera in front of whatever would hide its target.

use glam::{DVec2, DVec3};

use super::{Memory, Rig};
use crate::camera::Correction;
use crate::math::damping::remaining;
use crate::scene::Filter;
use crate::value::Target;

#[derive(Debug, Clone)]
pub struct Avoid {
    /// From the target, in its own axes.
    pub offset: DVec3,
    pub radius: f64,
    pub layers: u32,
    /// Seconds to stay in once the way is clear.
    pub hold: f64,
    pub damping: DVec3,
}

impl Default for Avoid {
    fn default() -> Avoid {
        Avoid { offset: DVec3::ZERO, radius: 0.2, layers: u32::MAX, hold: 0.0, damping: DVec3::splat(0.6) }
    }
}

impl Avoid {
    pub(super) fn run(&self, rig: &mut Rig, target: Option<Target>, memory: &mut Memory) {
        let Some((target, offset)) = target.map(|own| (own, DVec3::ZERO)).or(rig.subject) else { return };
        let (scene, camera) = (&*rig.scene, rig.body());
        let pivot = scene.locate_offset(target, offset + self.offset);
        let moved = if camera.correction.0 == scene.epoch() { camera.correction.1.position } else { DVec3::ZERO };
        let wanted = rig.position() + moved;
        let Some(back) = (wanted - pivot).try_normalize() else { return };
        let arm = wanted.distance(pivot);

        let actor = target.node().map(|id| scene.actor_of(id));
        let ignore = [actor.unwrap_or(rig.camera), rig.camera];
        let filter = Filter { layers: self.layers, ignore: &ignore };
        let optics = rig.optics();
        let corner = DVec2::new(rig.aspect, 1.0).length() * optics.half_height(optics.near);
        // In the open, one broad look spares all the exact ones.
        let in_the_open = !scene.has_any_near(pivot, wanted, self.radius.max(1.1 * (corner + optics.near)), filter);
        let reach = |to: DVec3, radius: f64| if in_the_open { None } else { scene.cast(pivot, to, radius, filter) };
        let mut clear = match reach(wanted, self.radius) {
            // The target is itself nearer to something than the radius, so only the line of sight can count.
            Some(hit) if hit.distance < 1e-6 => {
                reach(wanted, 0.0).map_or(arm, |hit| (hit.distance - self.radius).max(hit.distance / 2.0))
            }
            hit => hit.map_or(arm, |hit| hit.distance),
        };

        // How far in it is dies away, smoothed twice so that the recovery starts gently.
        let (inward, eased) = (&mut memory.amount, &mut memory.drift.x);
        memory.timer = if arm - clear >= *inward { 0.0 } else { memory.timer + rig.dt };
        if rig.snap {
            (*inward, *eased) = (0.0, 0.0);
        } else if memory.timer > self.hold {
            let left = remaining(self.damping.z / 1.45, rig.dt);
            *eased = (arm - clear) + (*eased - (arm - clear)) * left;
            *inward = *eased + (*inward - *eased) * left;
        }
        clear = clear.min(arm - *inward).max(arm.min(1e-3));

        // The near plane can be wider than the sphere, so its corners must be in the clear too.
        if !in_the_open && optics.slope > 0.0 && corner > self.radius {
            let facing = match scene.living(scene[rig.camera].aim.target()) {
                Some(aim) => crate::math::rotation::look(scene.locate(aim) - wanted, DVec3::Y, rig.rotation()),
                None => rig.rotation(),
            };
            let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
                .map(|corner| facing * optics.unproject(corner.into(), optics.near) * 1.02);
            let cuts = |at: f64| scene.cut_by(corners.map(|corner| pivot + back * at + corner), filter).is_some();
            // Where even the closest place is cut, as for a target that lies on the floor, moving in would not help.
            let closest = optics.near * 1.05;
            if clear > closest && cuts(clear) && !cuts(closest) {
                let halve = |(low, high): (f64, f64), _| {
                    if cuts((low + high) / 2.0) { (low, (low + high) / 2.0) } else { ((low + high) / 2.0, high) }
                };
                clear = (0..14).fold((closest, clear), halve).0;
            }
        }
        if arm - clear > *inward + 1e-12 {
            (*inward, *eased) = (arm - clear, arm - clear);
            rig.body_mut().dodged = rig.scene.epoch();
        }
        if clear < arm {
            rig.correct(Correction { position: back * (clear - arm), ..Correction::NONE });
        }
    }
}
