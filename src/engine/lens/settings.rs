//! A lens as a script sets it, before the picture's aspect ratio is known.

use std::cell::Cell;
use std::rc::Rc;

use glam::{DMat4, DVec2};

use super::Optics;
use crate::engine::math::portable;
use crate::engine::value::{Range, choice};

choice!(
    /// The side of the picture that an angle of view is measured along.
    FovAxis { Vertical = "vertical", Horizontal = "horizontal" }
);
choice!(
    /// The side of the picture that the sensor spans exactly. `Auto` fits the sensor's width to the longer side.
    SensorFit { Auto = "auto", Horizontal = "horizontal", Vertical = "vertical" }
);

/// The angle of view, in whichever of the two forms the script set last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Zoom {
    /// Degrees along the lens's `fov_axis`.
    Fov(f64),
    /// Millimetres.
    FocalLength(f64),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Lens {
    pub zoom: Zoom,
    pub fov_axis: FovAxis,
    /// The width and the height, in millimetres.
    pub sensor: DVec2,
    pub sensor_fit: SensorFit,
    /// The lens shift. On both axes, the unit is the side of the picture that the sensor is fitted to.
    pub shift: DVec2,
    pub near: f64,
    pub far: f64,
    pub orthographic: bool,
    /// Half the height that an orthographic lens shows, in metres.
    pub ortho_size: f64,
    /// A projection matrix that overrides all of the above.
    pub projection: Option<DMat4>,
    pub last_tangent: LastTangent,
}

/// The degrees of view that were last asked for, and the tangent of half of them. It is no part of a lens's state.
#[derive(Clone, Default)]
pub struct LastTangent(Cell<(f64, f64)>);

impl LastTangent {
    #[inline]
    fn of_half(&self, degrees: f64) -> f64 {
        if self.0.get().0 != degrees {
            self.0.set((degrees, portable::tan(degrees.to_radians() / 2.0)));
        }
        self.0.get().1
    }
}

impl PartialEq for LastTangent {
    fn eq(&self, _: &LastTangent) -> bool {
        true
    }
}

impl std::fmt::Debug for LastTangent {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("LastTangent")
    }
}

impl Default for Lens {
    fn default() -> Lens {
        Lens {
            zoom: Zoom::Fov(60.0),
            fov_axis: FovAxis::Vertical,
            sensor: DVec2::new(36.0, 24.0),
            sensor_fit: SensorFit::Auto,
            shift: DVec2::ZERO,
            near: 0.3,
            far: 1000.0,
            orthographic: false,
            ortho_size: 5.0,
            projection: None,
            last_tangent: LastTangent::default(),
        }
    }
}

impl Lens {
    /// The length of the side that the sensor is fitted to, in picture heights.
    fn fitted_side(&self, aspect: f64) -> f64 {
        match self.sensor_fit {
            SensorFit::Auto => aspect.max(1.0),
            SensorFit::Horizontal => aspect,
            SensorFit::Vertical => 1.0,
        }
    }

    /// The millimetres of sensor that the picture's height covers.
    pub fn sensor_height(&self, aspect: f64) -> f64 {
        let sensor_side = if self.sensor_fit == SensorFit::Vertical { self.sensor.y } else { self.sensor.x };
        sensor_side / self.fitted_side(aspect)
    }

    /// The length of the side along `fov_axis`, in picture heights.
    fn fov_side(&self, aspect: f64) -> f64 {
        if self.fov_axis == FovAxis::Horizontal { aspect } else { 1.0 }
    }

    /// The tangent of half the vertical angle of view.
    pub fn slope(&self, aspect: f64) -> f64 {
        match self.zoom {
            Zoom::Fov(degrees) => self.last_tangent.of_half(degrees) / self.fov_side(aspect),
            Zoom::FocalLength(length) => self.sensor_height(aspect) / (2.0 * length),
        }
    }

    /// Sets the angle of view, within its limits, from a value such as [`Lens::slope`] returns.
    pub fn set_slope(&mut self, slope: f64, aspect: f64) {
        self.zoom = Zoom::Fov(Range::FOV.clamp(self.fov_for_slope(slope, aspect)));
    }

    fn fov_for_slope(&self, slope: f64, aspect: f64) -> f64 {
        2.0 * portable::atan(slope * self.fov_side(aspect)).to_degrees()
    }

    /// Degrees along `fov_axis`.
    pub fn fov(&self, aspect: f64) -> f64 {
        match self.zoom {
            Zoom::Fov(degrees) => degrees,
            Zoom::FocalLength(_) => self.fov_for_slope(self.slope(aspect), aspect),
        }
    }

    /// Millimetres.
    pub fn focal_length(&self, aspect: f64) -> f64 {
        match self.zoom {
            Zoom::Fov(_) => self.sensor_height(aspect) / (2.0 * self.slope(aspect)),
            Zoom::FocalLength(length) => length,
        }
    }

    #[inline]
    pub fn optics(&self, aspect: f64) -> Optics {
        let is_shifted = self.shift != DVec2::ZERO;
        Optics {
            base: if self.orthographic { self.ortho_size } else { 0.0 },
            slope: if self.orthographic { 0.0 } else { self.slope(aspect) },
            aspect,
            shift: if is_shifted {
                2.0 * self.shift * self.fitted_side(aspect) / DVec2::new(aspect, 1.0)
            } else {
                self.shift
            },
            near: self.near,
            // Two tweens may move the clipping planes past each other, so the far one is kept just beyond the near one.
            far: self.far.max(self.near * (1.0 + 1e-6)),
            custom: self.projection.map(Rc::new),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_follows_each_change_of_the_angle_and_asking_for_it_changes_nothing() {
        let mut lens = Lens::default();
        for degrees in [60.0, 60.0, 35.0, 60.0] {
            lens.zoom = Zoom::Fov(degrees);
            assert_eq!(lens.slope(1.5), portable::tan(degrees.to_radians() / 2.0));
        }
        assert_eq!(lens, Lens::default());
    }
}
