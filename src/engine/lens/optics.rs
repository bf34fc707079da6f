//! A camera's projection, once the picture's aspect ratio is known: from camera space to the screen and back.

use std::rc::Rc;

use glam::{DMat4, DVec2, DVec3, DVec4};

use crate::engine::math::{lerp, portable};

/// A projection in which half the height that is shown at a depth is `base + slope × depth`.
///
/// A perspective lens has no base, and an orthographic one has no slope. Every mix of the two is a valid projection
/// too, which is what lets a blend go from one to the other.
#[derive(Debug, Clone, PartialEq)]
pub struct Optics {
    /// Half the height that is shown at depth 0, in metres.
    pub base: f64,
    /// For a perspective lens, the tangent of half the vertical angle of view.
    pub slope: f64,
    /// The picture's width over its height.
    pub aspect: f64,
    /// Where the picture's centre lies off the view axis, in half-widths and half-heights.
    pub shift: DVec2,
    pub near: f64,
    pub far: f64,
    /// A projection matrix that overrides all of the above.
    pub custom: Option<Rc<DMat4>>,
}

impl Optics {
    pub fn half_height(&self, depth: f64) -> f64 {
        self.base + self.slope * depth
    }

    /// The matrix from camera space to OpenGL's clip space.
    pub fn matrix(&self) -> DMat4 {
        if let Some(custom) = &self.custom {
            return **custom;
        }
        // Dividing by this gives the textbook matrix for both a perspective and an orthographic lens.
        let scale = self.base + self.slope;
        let w_near = self.half_height(self.near) / scale;
        let w_far = self.half_height(self.far) / scale;
        let depth_scale = (w_near + w_far) / (self.far - self.near);

        let w_row = DVec4::new(0.0, 0.0, -self.slope, self.base) / scale;
        let x_row = DVec4::X / (scale * self.aspect) - w_row * self.shift.x;
        let y_row = DVec4::Y / scale - w_row * self.shift.y;
        let z_row = DVec4::new(0.0, 0.0, -depth_scale, -w_near - depth_scale * self.near);
        // Adding zero turns -0 into 0.
        DMat4::from_cols(x_row + 0.0, y_row + 0.0, z_row + 0.0, w_row + 0.0).transpose()
    }

    /// The vertical angle of view in degrees. It is 0 for an orthographic lens.
    pub fn fov(&self) -> f64 {
        let slope = match &self.custom {
            Some(matrix) if matrix.y_axis.y != 0.0 => (matrix.z_axis.w / matrix.y_axis.y).abs(),
            _ => self.slope,
        };
        // Rounding to 11 places gives back the number that was set, despite the error of the tangent and its inverse.
        (2.0 * portable::atan(slope).to_degrees() * 1e11).round() / 1e11
    }

    /// Projects a point in camera space. The result's X and Y are a screen point, and its Z is the depth.
    pub fn to_screen(&self, point: DVec3) -> DVec3 {
        let depth = -point.z;
        let (clip, w) = match &self.custom {
            Some(matrix) => {
                let clip = **matrix * point.extend(1.0);
                (DVec2::new(clip.x, clip.y), clip.w)
            }
            None => {
                let half_height = self.half_height(depth);
                (DVec2::new(point.x / self.aspect, point.y) - self.shift * half_height, half_height)
            }
        };
        // A point in the camera's own plane has no projection, and is put at the centre.
        let from_centre = if w.abs() > 1e-12 { clip / w } else { DVec2::ZERO };
        (from_centre / 2.0 + 0.5).extend(depth)
    }

    /// The point in camera space that shows at `screen` and lies at `depth`.
    pub fn unproject(&self, screen: DVec2, depth: f64) -> DVec3 {
        let from_centre = screen * 2.0 - 1.0;
        let across = match &self.custom {
            Some(matrix) => unproject_through(matrix, from_centre, depth),
            None => (from_centre + self.shift) * DVec2::new(self.aspect, 1.0) * self.half_height(depth),
        };
        across.extend(-depth)
    }

    /// The direction, in camera space, of the point that shows at `screen` and is `distance` from the camera.
    pub fn direction_at(&self, screen: DVec2, distance: f64) -> DVec3 {
        if self.base == 0.0 && self.custom.is_none() {
            return self.unproject(screen, distance).normalize_or(DVec3::NEG_Z);
        }
        // The ray does not start at the camera, so this finds where it leaves the sphere of that radius.
        let origin = self.unproject(screen, 0.0);
        let direction = (self.unproject(screen, 1.0) - origin).normalize_or(DVec3::NEG_Z);
        let closest_to_camera = origin.reject_from_normalized(direction);
        let on_to_sphere = (distance * distance - closest_to_camera.length_squared()).max(0.0).sqrt();
        (closest_to_camera + direction * on_to_sphere).normalize_or(DVec3::NEG_Z)
    }

    /// The projection at `weight` of the way to another. The angle of view changes evenly, not the slope.
    pub fn lerp(&self, other: &Optics, weight: f64) -> Optics {
        let slope = if self.slope == other.slope {
            self.slope
        } else {
            portable::tan(lerp(portable::atan(self.slope), portable::atan(other.slope), weight))
        };
        let is_custom = self.custom.is_some() || other.custom.is_some();
        Optics {
            base: lerp(self.base, other.base, weight),
            slope,
            aspect: other.aspect,
            shift: self.shift.lerp(other.shift, weight),
            near: lerp(self.near, other.near, weight),
            far: lerp(self.far, other.far, weight),
            custom: is_custom.then(|| Rc::new(self.matrix() * (1.0 - weight) + other.matrix() * weight)),
        }
    }
}

/// The X and Y of the point at `depth` that a matrix projects to `from_centre`, which runs from -1 to 1.
/// They are zero if there is no single such point.
fn unproject_through(matrix: &DMat4, from_centre: DVec2, depth: f64) -> DVec2 {
    // Two linear equations, `a.x × x + a.y × y = a_sum` and the same for `b`, are solved by Cramer's rule.
    let a = matrix.row(0) - matrix.row(3) * from_centre.x;
    let b = matrix.row(1) - matrix.row(3) * from_centre.y;
    let a_sum = a.z * depth - a.w;
    let b_sum = b.z * depth - b.w;
    let determinant = a.x * b.y - a.y * b.x;
    let solution = DVec2::new(a_sum * b.y - b_sum * a.y, a.x * b_sum - b.x * a_sum) / determinant;
    if solution.is_finite() { solution } else { DVec2::ZERO }
}

#[cfg(test)]
mod tests {
    use glam::dcamera::rh::proj::opengl;

    use super::*;
    use crate::engine::lens::Lens;
    use crate::engine::math::Random;

    #[test]
    fn the_two_extremes_are_the_textbook_matrices() {
        let perspective = Lens::default().optics(1.5).matrix();
        assert!(perspective.abs_diff_eq(opengl::perspective(60f64.to_radians(), 1.5, 0.3, 1000.0), 1e-12));
        let flat = Lens { orthographic: true, ..Lens::default() }.optics(1.5).matrix();
        assert!(flat.abs_diff_eq(opengl::orthographic(-7.5, 7.5, -5.0, 5.0, 0.3, 1000.0), 1e-12));
    }

    #[test]
    fn screen_points_agree_with_the_matrix_and_lead_back_to_their_point() {
        let mut random = Random::new(4);
        for _ in 0..1000 {
            let mut any = |low, high| random.between(low, high);
            let shift = DVec2::new(any(-1.0, 1.0), any(-1.0, 1.0));
            let plain =
                Optics { base: any(0.0, 3.0), slope: any(0.01, 2.0), shift, ..Lens::default().optics(any(0.4, 3.0)) };
            let custom = Optics { custom: Some(Rc::new(plain.matrix())), ..plain.clone() };
            let point = DVec3::new(any(-9.0, 9.0), any(-9.0, 9.0), any(-50.0, -1.0));
            let screen = plain.to_screen(point);
            assert!(custom.to_screen(point).abs_diff_eq(screen, 1e-9));
            for optics in [plain, custom] {
                assert!(optics.unproject(screen.truncate(), screen.z).abs_diff_eq(point, 1e-8));
            }
        }
    }
}
