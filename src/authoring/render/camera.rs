//! A camera fitted to its pixels: its matrices, and what it can see.

use glam::{DMat4, DVec2, DVec4, UVec2};

use super::gl::Area;
use crate::engine::lens::CameraState;
use crate::engine::math::{Bounds, Frustum};

/// The part of a view's rectangle that lies on its target.
#[derive(Debug, Clone, Copy)]
pub struct Pane {
    pub area: Area,
    /// The corners of the area, as the view's screen points.
    pub corners: [DVec2; 2],
    /// The whole rectangle, in pixels.
    pub size: DVec2,
}

impl Pane {
    /// None if no pixel is left. Edges are rounded, so views that meet leave no gap.
    pub fn new([x, y, width, height]: [f64; 4], target: UVec2) -> Option<Pane> {
        let target = target.as_dvec2();
        let [low, high] = [DVec2::new(x, y), DVec2::new(x + width, y + height)].map(|at| (at * target).round());
        let min = low.max(DVec2::ZERO);
        let max = high.min(target);
        let area = Area { min: min.as_ivec2(), size: (max - min).as_uvec2() };
        let corners = [min, max].map(|corner| (corner - low) / (high - low));
        (max.cmpgt(min).all() && (high - low).is_finite()).then_some(Pane { area, corners, size: high - low })
    }

    /// The view's screen point at a share of the area.
    pub fn screen(&self, share: DVec2) -> DVec2 {
        self.corners[0] + (self.corners[1] - self.corners[0]) * share
    }
}

pub struct Eye<'a> {
    pub state: &'a CameraState,
    pub pane: Pane,
    /// From the camera's own space to the clip space of the pane's area.
    pub projection: DMat4,
    /// The matrix to that clip space from points that are relative to the camera, along the world's axes.
    pub clip: DMat4,
    pub frustum: Frustum,
}

impl<'a> Eye<'a> {
    pub fn new(state: &'a CameraState, pane: Pane) -> Eye<'a> {
        let [low, high] = pane.corners;
        let crop = DMat4::from_scale((1.0 / (high - low)).extend(1.0))
            * DMat4::from_translation((1.0 - low - high).extend(0.0));
        let projection = crop * state.optics.matrix();
        let clip = projection * DMat4::from_quat(state.rotation.inverse());
        Eye { state, pane, projection, clip, frustum: Frustum::new(&clip, state.position) }
    }

    /// An ordinary projection has a negative determinant, since it turns a right-handed space into a left-handed one.
    pub fn is_mirrored(&self) -> bool {
        self.projection.determinant() > 0.0
    }

    /// The way to the viewer from `point` is `xyz - point * w`, which serves parallel rays too.
    pub fn viewer(&self) -> DVec4 {
        let (origin, direction) = self.state.ray(DVec2::splat(0.5));
        let converges = self.projection.row(3).truncate().length() > 1e-6;
        if converges { (origin - self.state.position).extend(1.0) } else { (-direction).extend(0.0) }
    }

    /// The least and the greatest depth within a box.
    pub fn depths(&self, bounds: &Bounds) -> (f64, f64) {
        let forward = self.state.forward();
        let centre = forward.dot(bounds.centre() - self.state.position);
        let reach = forward.abs().dot(bounds.size());
        (centre - reach / 2.0, centre + reach / 2.0)
    }
}

/// The part of a line, given in clip space, that is in view.
pub fn clip_line(a: DVec4, b: DVec4) -> Option<(DVec4, DVec4)> {
    let mut from = 0.0_f64;
    let mut to = 1.0_f64;
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let inside_a = a.w + a[axis] * sign;
        let inside_b = b.w + b[axis] * sign;
        match (inside_a >= 0.0, inside_b >= 0.0) {
            (false, false) => return None,
            (false, true) => from = from.max(inside_a / (inside_a - inside_b)),
            (true, false) => to = to.min(inside_a / (inside_a - inside_b)),
            (true, true) => {}
        }
    }
    let (a, b) = (a.lerp(b, from), a.lerp(b, to));
    (from <= to && a.w > 0.0 && b.w > 0.0 && (a + b).is_finite()).then_some((a, b))
}
