//! The camera as a ball that solids stop and push. It knows them only by casts, so a game's physics serves as well.

use glam::DVec3;

use crate::engine::scene::Hit;

/// The most surfaces that it deals with at once: those of a corner.
const SURFACES: usize = 3;
/// Metres that it stops short of a surface, so that the next cast does not begin in touch.
const SKIN: f64 = 2e-4;

pub struct Ball<'a> {
    /// Takes a start, an end and a radius.
    pub cast: &'a dyn Fn(DVec3, DVec3, f64) -> Option<Hit>,
    pub radius: f64,
}

impl Ball<'_> {
    pub fn sweep(&self, from: DVec3, to: DVec3) -> Option<Hit> {
        (from.distance_squared(to) > 1e-12).then(|| (self.cast)(from, to, self.radius))?
    }

    /// Where it ends when it rolls along whatever it meets, and whether it met anything.
    pub fn slide(&self, mut from: DVec3, mut to: DVec3) -> (DVec3, bool) {
        let mut last = None;
        for _ in 0..SURFACES {
            let Some(hit) = self.sweep(from, to) else { return (to, last.is_some()) };
            from = from.move_towards(to, (hit.distance - SKIN).max(0.0));
            let mut rest = (to - from).reject_from_normalized(hit.normal);
            // Between two surfaces it can only follow their crease.
            if let Some(first) = last.replace(hit.normal).filter(|first: &DVec3| rest.dot(*first) < -SKIN) {
                rest = rest.project_onto_normalized(first.cross(hit.normal).normalize_or_zero());
            }
            to = from + rest + hit.normal * SKIN;
        }
        (from, true)
    }

    /// Moves it out of what has come to overlap it. A cast tells of that only when it leads further in, so it tries
    /// both ways `along` a line.
    pub fn pushed_out(&self, mut at: DVec3, along: DVec3) -> DVec3 {
        for _ in 0..SURFACES {
            let touch = [along, -along].into_iter().find_map(|way| self.sweep(at, at + way * SKIN / 2.0));
            let Some(touch) = touch else { break };
            let (free, _) = self.slide(at, at + touch.normal * self.radius);
            at = self.sweep(free, at).map_or(at, |hit| free.move_towards(at, (hit.distance - SKIN).max(0.0)));
        }
        at
    }
}
