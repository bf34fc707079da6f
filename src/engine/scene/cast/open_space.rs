//! One cheap test that a whole box is open space, which spares every cast within that box.

use glam::DVec3;

use super::Filter;
use super::entries::Entry;
use super::solid::STOP;
use super::sweep::Sweep;
use crate::engine::math::Bounds;
use crate::engine::scene::Scene;

impl Scene {
    /// Whether the box meets that of no solid. It goes by a model's whole box, and so poses nothing.
    pub(super) fn is_open_space(&self, bounds: &Bounds, filter: Filter) -> bool {
        if bounds.is_empty() {
            return false;
        }
        let half_size = bounds.size() / 2.0;
        let sweep = Sweep::new(bounds.centre(), DVec3::X, half_size, half_size.length());
        let mut index = self.updated_index();
        self.work.charge_budget(index.entries.begin_search());
        let mut is_open = true;
        index.entries.search(&sweep, 0.0, |entry, limit| {
            let (id, is_hittable) = match entry {
                Entry::Solid(solid) => (solid.id, filter.layers & solid.layers != 0),
                Entry::Animated(model) => (model.id, model.is_hittable),
            };
            if is_hittable && !self.is_within_any(id, filter.ignore) {
                is_open = false;
                *limit = STOP;
            }
        });
        is_open
    }
}
