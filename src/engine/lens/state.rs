//! What a camera shows at one moment. This value is what gets blended, drawn and exported.

use glam::{DQuat, DVec2, DVec3};

use super::{Lens, Optics};
use crate::engine::math::{lerp, portable, rotation};
use crate::engine::value::Range;

#[derive(Debug, Clone, PartialEq)]
pub struct CameraState {
    pub position: DVec3,
    pub rotation: DQuat,
    pub optics: Optics,
    /// The exposure, in stops over the default. It has an effect only with `hdr`.
    pub stops: f64,
    /// The diameter of the aperture in metres, which sets the amount of blur. It is 0 without depth of field.
    pub aperture_diameter: f64,
    /// The depth that is sharp.
    pub focus: f64,
    /// A bit for each of the scene's layers that the camera sees.
    pub layers: u32,
    /// The world position of the shot's subject, which a blend keeps in frame.
    pub subject: Option<DVec3>,
}

impl CameraState {
    /// A default camera at the origin.
    pub fn at_origin(aspect: f64) -> CameraState {
        CameraState {
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            optics: Lens::default().optics(aspect),
            stops: 0.0,
            aperture_diameter: 0.0,
            focus: 10.0,
            layers: u32::MAX,
            subject: None,
        }
    }

    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// Converts a world point to camera space.
    pub fn to_camera_space(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }

    /// Projects a world point. The result's X and Y are a screen point, and its Z is the depth.
    pub fn to_screen(&self, point: DVec3) -> DVec3 {
        self.optics.to_screen(self.to_camera_space(point))
    }

    /// The world point that shows at `screen` and lies `depth` ahead.
    pub fn point_at(&self, screen: DVec2, depth: f64) -> DVec3 {
        self.position + self.rotation * self.optics.unproject(screen, depth)
    }

    /// The corners of the near plane in the world, in order round it.
    pub fn near_corners(&self) -> [DVec3; 4] {
        [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| self.point_at(corner, self.optics.near))
    }

    /// The origin and the unit direction of the ray through a screen point, in the world.
    pub fn ray(&self, screen: DVec2) -> (DVec3, DVec3) {
        let origin = self.point_at(screen, 0.0);
        (origin, (self.point_at(screen, 1.0) - origin).normalize_or(self.forward()))
    }

    /// Interpolates each value by itself, with no regard for the subject. An ease that overshoots gives a `weight`
    /// outside 0 to 1; the lens and the focus do not overshoot with it.
    pub fn lerp(&self, other: &CameraState, weight: f64) -> CameraState {
        self.lerp_with_rotation(other, weight, rotation::slerp(self.rotation, other.rotation, weight))
    }

    /// The same for every value but the rotation, which is given.
    pub(super) fn lerp_with_rotation(&self, other: &CameraState, weight: f64, rotation: DQuat) -> CameraState {
        let clamped = weight.clamp(0.0, 1.0);
        // The focus of a camera that has no depth of field means nothing, so the other's is used throughout.
        let focus = match (self.aperture_diameter > 0.0, other.aperture_diameter > 0.0) {
            (true, false) => self.focus,
            (false, true) => other.focus,
            _ => lerp(self.focus, other.focus, clamped),
        };
        CameraState {
            position: self.position.lerp(other.position, weight),
            rotation,
            optics: self.optics.lerp(&other.optics, clamped),
            stops: lerp(self.stops, other.stops, weight),
            aperture_diameter: lerp(self.aperture_diameter, other.aperture_diameter, weight).max(0.0),
            focus,
            layers: if weight < 0.5 { self.layers } else { other.layers },
            subject: self.subject.zip(other.subject).map(|(own, others)| own.lerp(others, weight)),
        }
    }
}

/// An offset to what a camera shows, such as a shake. It is kept apart from the camera's pose, and never changes that.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    /// In the world's axes.
    pub position: DVec3,
    /// About the camera's own axes.
    pub rotation: DQuat,
    /// Degrees that are added to the vertical angle of view.
    pub fov: f64,
}

impl Correction {
    pub const NONE: Correction = Correction { position: DVec3::ZERO, rotation: DQuat::IDENTITY, fov: 0.0 };

    /// A lens with this correction's `fov` added.
    pub fn zoomed(&self, mut optics: Optics) -> Optics {
        if self.fov != 0.0 && optics.slope > 0.0 {
            let fov = Range::FOV.clamp(2.0 * portable::atan(optics.slope).to_degrees() + self.fov);
            optics.slope = portable::tan(fov.to_radians() / 2.0);
        }
        optics
    }

    pub fn add(&mut self, other: Correction) {
        self.position += other.position;
        self.rotation *= other.rotation;
        self.fov += other.fov;
    }
}
