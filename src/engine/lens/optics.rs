//! A lens once the picture's shape is known: from the camera's own space to the screen and back.

use std::rc::Rc;

use glam::{DMat4, DVec2, DVec3, DVec4};

use crate::engine::math::{lerp, portable};

/// Half the height shown at a depth is `base + slope × depth`.
///
/// A perspective lens has no base and an orthographic one no slope, so there is a lens at every step between them.
#[derive(Debug, Clone, PartialEq)]
pub struct Optics {
    pub base: f64,
    pub slope: f64,
    pub aspect: f64,
    /// Where the picture's centre lies off the view axis, in half-widths and half-heights.
    pub shift: DVec2,
    pub near: f64,
    pub far: f64,
    /// A matrix that overrides all of the above.
    pub custom: Option<Rc<DMat4>>,
}

impl Optics {
    pub fn half_height(&self, depth: f64) -> f64 {
        self.base + self.slope * depth
    }

    /// To OpenGL's clip space.
    pub fn matrix(&self) -> DMat4 {
        if let Some(custom) = &self.custom {
            return **custom;
        }
        // Dividing by this gives the textbook matrix at either extreme.
        let unit = self.base + self.slope;
        let w = DVec4::new(0.0, 0.0, -self.slope, self.base) / unit;
        let w_near = self.half_height(self.near) / unit;
        let w_far = self.half_height(self.far) / unit;
        let stretch = (w_near + w_far) / (self.far - self.near);
        let rows = [
            DVec4::X / (unit * self.aspect) - w * self.shift.x,
            DVec4::Y / unit - w * self.shift.y,
            DVec4::new(0.0, 0.0, -stretch, -w_near - stretch * self.near),
            w,
        ];
        DMat4::from_cols_array_2d(&rows.map(|row| (row + 0.0).to_array())).transpose()
    }

    /// The vertical angle of view in degrees; 0 when orthographic.
    pub fn fov(&self) -> f64 {
        let slope = match &self.custom {
            Some(matrix) if matrix.y_axis.y != 0.0 => (matrix.z_axis.w / matrix.y_axis.y).abs(),
            _ => self.slope,
        };
        // Rounded, so that the way through the tangent gives back the number that was set.
        (2.0 * portable::atan(slope).to_degrees() * 1e11).round() / 1e11
    }

    /// A point in the camera's space, as a screen point and a depth.
    pub fn to_screen(&self, point: DVec3) -> DVec3 {
        let (flat, w) = match &self.custom {
            Some(matrix) => {
                let clip = **matrix * point.extend(1.0);
                (DVec2::new(clip.x, clip.y), clip.w)
            }
            None => {
                let half = self.half_height(-point.z);
                (DVec2::new(point.x / self.aspect, point.y) - self.shift * half, half)
            }
        };
        let clip = if w.abs() > 1e-12 { flat / w } else { DVec2::ZERO };
        (clip / 2.0 + 0.5).extend(-point.z)
    }

    /// The point in the camera's space that shows at `screen` and lies `depth` ahead.
    pub fn unproject(&self, screen: DVec2, depth: f64) -> DVec3 {
        let clip = screen * 2.0 - 1.0;
        let Some(matrix) = &self.custom else {
            return ((clip + self.shift) * DVec2::new(self.aspect, 1.0) * self.half_height(depth)).extend(-depth);
        };
        // Two linear equations in x and y.
        let a = matrix.row(0) - matrix.row(3) * clip.x;
        let b = matrix.row(1) - matrix.row(3) * clip.y;
        let known_a = a.z * depth - a.w;
        let known_b = b.z * depth - b.w;
        let flat = DVec2::new(known_a * b.y - known_b * a.y, a.x * known_b - b.x * known_a) / (a.x * b.y - a.y * b.x);
        if flat.is_finite() { flat } else { DVec2::ZERO }.extend(-depth)
    }

    /// The direction, in the camera's space, of what shows at `screen` and is `distance` away.
    pub fn sight_line(&self, screen: DVec2, distance: f64) -> DVec3 {
        if self.base == 0.0 && self.custom.is_none() {
            return self.unproject(screen, distance).normalize_or(DVec3::NEG_Z);
        }
        // The ray does not start at the camera, so this finds where it leaves the sphere of that radius.
        let origin = self.unproject(screen, 0.0);
        let way = (self.unproject(screen, 1.0) - origin).normalize_or(DVec3::NEG_Z);
        let nearest = origin.reject_from_normalized(way);
        (nearest + way * (distance * distance - nearest.length_squared()).max(0.0).sqrt()).normalize_or(DVec3::NEG_Z)
    }

    pub fn lerp(&self, other: &Optics, u: f64) -> Optics {
        let custom = (self.custom.is_some() || other.custom.is_some())
            .then(|| Rc::new(self.matrix() * (1.0 - u) + other.matrix() * u));
        Optics {
            base: lerp(self.base, other.base, u),
            slope: if self.slope == other.slope {
                self.slope
            } else {
                portable::tan(lerp(portable::atan(self.slope), portable::atan(other.slope), u))
            },
            aspect: other.aspect,
            shift: self.shift.lerp(other.shift, u),
            near: lerp(self.near, other.near, u),
            far: lerp(self.far, other.far, u),
            custom,
        }
    }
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
