//! The box that one shadow map of a sun covers.
//!
//! A box has one of a few fixed sizes, and its centre moves in steps of many texels. So the edges of shadows do not
//! crawl as the camera moves, and a map lasts for many frames.

use glam::{DMat3, DMat4, DVec3};

use super::map_array::LightView;
use crate::engine::math::{Bounds, portable};

/// A box's centre moves in steps of its size over this.
const STEPS_PER_SIDE: f64 = 16.0;
/// A box that is fitted round casters has one of this many sizes for each doubling.
const SIZES_PER_DOUBLING: f64 = 4.0;
/// Such a box is at least this many times as large as the casters, to allow for the step of its centre.
const FIT_MARGIN: f64 = 1.1;

/// The rotation from the world's axes to *light space*, in which +Z points at a light that shines along `direction`.
pub fn light_space(direction: DVec3) -> DMat3 {
    let across = direction.cross(DVec3::Y).normalize_or(DVec3::X);
    DMat3::from_cols(across, across.cross(direction), -direction).transpose()
}

/// A box in light space, which is square across the light. Lengths are in metres.
#[derive(Debug, Clone, Copy)]
pub struct Cascade {
    pub centre: DVec3,
    pub width: f64,
    depth: f64,
}

impl Cascade {
    fn snapped(centre: DVec3, width: f64, depth: f64) -> Cascade {
        let step = DVec3::new(width, width, depth) / STEPS_PER_SIDE;
        Cascade { centre: (centre / step).round() * step, width, depth }
    }

    pub fn near(centre: DVec3, width: f64) -> Cascade {
        Cascade::snapped(centre, width, 2.0 * width)
    }

    /// A cascade that holds a whole box of casters, which is given in light space.
    pub fn around(casters: &Bounds, min_width: f64) -> Cascade {
        let size = casters.size();
        let width = next_fixed_size(size.truncate().max_element()).max(min_width);
        let depth = 2.0 * next_fixed_size(size.z).max(width);
        Cascade::snapped(casters.centre(), width, depth)
    }

    /// The scale from light space to the map's clip space.
    pub fn clip_scale(&self) -> DVec3 {
        2.0 / DVec3::new(self.width, self.width, -self.depth)
    }

    pub fn light_view(&self, light_space: DMat3) -> LightView {
        LightView {
            origin: light_space.transpose() * self.centre,
            view_projection: DMat4::from_scale(self.clip_scale()) * DMat4::from_mat3(light_space),
        }
    }
}

fn next_fixed_size(length: f64) -> f64 {
    let doublings = portable::log2(length * FIT_MARGIN);
    portable::exp2((doublings * SIZES_PER_DOUBLING).ceil() / SIZES_PER_DOUBLING)
}
