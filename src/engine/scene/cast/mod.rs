//! Ray casts, sphere casts and overlap tests against whatever is solid and visible.

mod animated;
mod entries;
mod index;
mod open_space;
mod overlap;
mod probe;
mod skin;
mod solid;
mod sweep;
#[cfg(test)]
mod tests;

use glam::DVec3;

use super::Scene;
use super::convex::Contact;
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;
use entries::Entry;
pub(super) use index::CastIndex;
use probe::Probe;
use solid::{STOP, Solid};
use sweep::Sweep;

/// What testing one node costs the script's budget, in Lua instructions.
const NODE_COST: usize = 100;

/// Which nodes a cast can hit.
#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    /// The mask of the layers that count.
    pub layers: u32,
    /// The cast passes through these nodes and all below them.
    pub ignore: &'a [NodeId],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// None for something that only the game knows.
    pub node: Option<NodeId>,
    /// The contact, on the node's surface.
    pub position: DVec3,
    pub normal: DVec3,
    /// How far the ray, or the sphere's centre, travelled.
    pub distance: f64,
}

/// The interface through which a script and its rigs ask what is in the way.
pub trait Casts {
    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit>;

    /// Whether [`Casts::cast`] would hit anything, which can be quicker to tell.
    fn is_blocked(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        self.cast(scene, from, to, radius, filter).is_some()
    }

    /// A cheap test that can spare several casts. It may say no when the way is clear, but never yes when it is not.
    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool;

    /// The same for all the casts that stay within a box.
    fn is_box_surely_clear(&self, scene: &Scene, bounds: &Bounds, filter: Filter) -> bool;
}

/// Answers from the script's own scene.
pub struct OwnScene;

impl Casts for OwnScene {
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        scene.cast(from, to, radius, filter)
    }

    fn is_blocked(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        scene.is_blocked(from, to, radius, filter)
    }

    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        let probe = Probe::new(from, to, radius);
        !scene.is_any_solid(&probe.sweep(), probe.reach, filter, |_| true)
    }

    fn is_box_surely_clear(&self, scene: &Scene, bounds: &Bounds, filter: Filter) -> bool {
        scene.is_open_space(bounds, filter)
    }
}

impl Scene {
    /// The first thing met on the way from `from` to `to` by a sphere, or by a ray if `radius` is 0.
    ///
    /// Of two that are met at one distance, it is the one that was made first.
    pub fn cast(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        let probe = Probe::new(from, to, radius);
        let sweep = probe.sweep();
        let mut nearest: Option<(Contact, NodeId)> = None;
        self.visit_solids(&sweep, probe.reach, filter, |solid, limit| {
            let would_win =
                |distance: f64| nearest.is_none_or(|(contact, id)| (distance, solid.id) < (contact.distance, id));
            if would_win(0.0)
                && let Some(contact) = solid.first_contact(self, &probe, &sweep, *limit)
                && would_win(contact.distance)
            {
                *limit = contact.distance;
                nearest = Some((contact, solid.id));
            }
        });
        let (Contact { distance, normal }, id) = nearest?;
        Some(Hit { node: Some(id), position: from + probe.direction * distance - normal * radius, normal, distance })
    }

    /// Whether [`Scene::cast`] would hit anything. It stops at the first contact that it finds.
    pub fn is_blocked(&self, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        let probe = Probe::new(from, to, radius);
        let sweep = probe.sweep();
        self.is_any_solid(&sweep, probe.reach, filter, |solid| match solid.shape_near(self, &sweep, probe.reach) {
            Some(shape) => probe.against_shape(&shape).is_some(),
            None => solid.is_any_triangle(self, &sweep.only_ahead(), probe.reach, |face| {
                probe.against_triangle(face, probe.reach).is_some()
            }),
        })
    }

    /// Whether any of the solids that the sweep may meet within `reach` metres passes a test.
    fn is_any_solid(&self, sweep: &Sweep, reach: f64, filter: Filter, passes: impl Fn(&Solid) -> bool) -> bool {
        let mut is_found = false;
        self.visit_solids(sweep, reach, filter, |solid, limit| {
            if passes(solid) {
                is_found = true;
                *limit = STOP;
            }
        });
        is_found
    }

    /// Visits the solids that the sweep may meet within `limit` metres, in no fixed order. `visit` may lower the limit.
    #[inline]
    fn visit_solids(&self, sweep: &Sweep, limit: f64, filter: Filter, mut visit: impl FnMut(&Solid, &mut f64)) {
        if !(sweep.is_finite() && limit.is_finite()) {
            return;
        }
        let mut index = self.updated_index();
        self.work.charge_budget(index.entries.begin_search());

        let is_wanted = |id: NodeId, layers: u32| {
            filter.layers & layers != 0 && !self.is_within_any(id, filter.ignore) && !self.is_waypoint(id)
        };
        let mut charge_and_visit = |solid: &Solid, limit: &mut f64| {
            self.work.charge_budget(NODE_COST);
            visit(solid, limit);
        };
        index.entries.search(sweep, limit, |entry, limit| match entry {
            Entry::Solid(solid) => {
                if is_wanted(solid.id, solid.layers) {
                    charge_and_visit(solid, limit);
                }
            }
            Entry::Animated(model) => {
                if model.is_hittable && !self.is_within_any(model.id, filter.ignore) {
                    model.visit_parts(self, sweep, limit, is_wanted, &mut charge_and_visit);
                }
            }
        });
    }

    /// Whether a node is one of some others, or lies below one.
    #[inline]
    fn is_within_any(&self, id: NodeId, ancestors: &[NodeId]) -> bool {
        let mut node_and_parents = std::iter::successors(Some(id), |id| self[*id].parent());
        !ancestors.is_empty() && node_and_parents.any(|id| ancestors.contains(&id))
    }
}
