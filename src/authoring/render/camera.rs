//! A camera fitted to a rectangle of pixels: its viewport, its matrices, and what it can see.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

use super::gl::PixelRect;
use crate::engine::lens::CameraState;
use crate::engine::math::{Bounds, Frustum};

/// The part of a view's rectangle that lies on its render target.
#[derive(Debug, Clone, Copy)]
pub struct Viewport {
    pub rect: PixelRect,
    /// The corners of `rect` as the view's screen points. They are 0 and 1, unless the view runs off its target.
    pub screen_min: DVec2,
    pub screen_max: DVec2,
    /// The size of the view's whole rectangle, in pixels.
    pub view_size: DVec2,
}

impl Viewport {
    /// `view_rect` is a corner and a size, in shares of the target. None if no pixel of it is on the target.
    pub fn new(view_rect: [f64; 4], target_size: UVec2) -> Option<Viewport> {
        let [x, y, width, height] = view_rect;
        let target_size = target_size.as_dvec2();
        // The edges are rounded, not the size, so views that meet leave no gap.
        let view_min = (DVec2::new(x, y) * target_size).round();
        let view_max = (DVec2::new(x + width, y + height) * target_size).round();
        let view_size = view_max - view_min;
        let min = view_min.max(DVec2::ZERO);
        let max = view_max.min(target_size);
        if !max.cmpgt(min).all() || !view_size.is_finite() {
            return None;
        }
        Some(Viewport {
            rect: PixelRect { min: min.as_ivec2(), size: (max - min).as_uvec2() },
            screen_min: (min - view_min) / view_size,
            screen_max: (max - view_min) / view_size,
            view_size,
        })
    }

    /// The view's screen point for a point that runs from 0 to 1 across the viewport.
    pub fn screen_point(&self, uv: DVec2) -> DVec2 {
        self.screen_min + (self.screen_max - self.screen_min) * uv
    }
}

pub struct ViewCamera<'a> {
    pub state: &'a CameraState,
    pub viewport: Viewport,
    /// From camera space to the viewport's clip space.
    pub projection: DMat4,
    /// To that clip space, from points that are relative to the camera along the world's axes.
    pub view_projection: DMat4,
    pub frustum: Frustum,
}

impl<'a> ViewCamera<'a> {
    pub fn new(state: &'a CameraState, viewport: Viewport) -> ViewCamera<'a> {
        let Viewport { screen_min, screen_max, .. } = viewport;
        let crop = DMat4::from_scale((1.0 / (screen_max - screen_min)).extend(1.0))
            * DMat4::from_translation((1.0 - screen_min - screen_max).extend(0.0));
        let projection = crop * state.optics.matrix();
        let view_projection = projection * DMat4::from_quat(state.rotation.inverse());
        let frustum = Frustum::new(&view_projection, state.position);
        ViewCamera { state, viewport, projection, view_projection, frustum }
    }

    /// An ordinary projection has a negative determinant, since it turns a right-handed space into a left-handed one.
    pub fn is_mirrored(&self) -> bool {
        self.projection.determinant() > 0.0
    }

    /// Where the rays meet, relative to the camera, in homogeneous coordinates: W is 0 if they are parallel.
    /// In both cases the direction to the viewer from `point` is `xyz - point * w`.
    pub fn viewer(&self) -> DVec4 {
        let (origin, direction) = self.state.ray(DVec2::splat(0.5));
        let rays_converge = self.projection.row(3).truncate().length() > 1e-6;
        if rays_converge { (origin - self.state.position).extend(1.0) } else { (-direction).extend(0.0) }
    }

    /// How far ahead of the camera a world point is.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        self.state.forward().dot(point - self.state.position)
    }

    /// The depth of a box's farthest corner.
    pub fn farthest_depth(&self, bounds: &Bounds) -> f64 {
        let extent = self.state.forward().abs().dot(bounds.size());
        self.depth_of(bounds.centre()) + extent / 2.0
    }

    /// The metres from the bottom of the view to its top, at a depth.
    pub fn height_at(&self, depth: f64) -> f64 {
        let bottom = self.state.optics.unproject(DVec2::new(0.5, 0.0), depth);
        let top = self.state.optics.unproject(DVec2::new(0.5, 1.0), depth);
        bottom.distance(top)
    }
}

/// The ends of the part of a line in clip space that is in view. None if no part is.
pub fn clip_line(a: DVec4, b: DVec4) -> Option<[DVec4; 2]> {
    // Shares of the way from `a` to `b`.
    let mut from = 0.0_f64;
    let mut to = 1.0_f64;
    for axis in 0..3 {
        for side in [1.0, -1.0] {
            // How far each end is inside this face of the view volume.
            let a_inside = a.w + a[axis] * side;
            let b_inside = b.w + b[axis] * side;
            match (a_inside >= 0.0, b_inside >= 0.0) {
                (false, false) => return None,
                (false, true) => from = from.max(a_inside / (a_inside - b_inside)),
                (true, false) => to = to.min(a_inside / (a_inside - b_inside)),
                (true, true) => {}
            }
        }
    }
    let start = a.lerp(b, from);
    let end = a.lerp(b, to);
    let is_visible = from <= to && start.w > 0.0 && end.w > 0.0 && (start + end).is_finite();
    is_visible.then_some([start, end])
}
