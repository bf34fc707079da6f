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
    /// Doublings of the light under `hdr`.
    pub stops: f64,
    /// The width of the lens's opening in metres, which is what blurs; 0 without depth of field.
    pub opening: f64,
    /// The depth that is sharp.
    pub focus: f64,
    pub layers: u32,
    /// The point that the shot is of.
    pub subject: Option<DVec3>,
}

impl CameraState {
    /// A default camera at the origin.
    pub fn plain(aspect: f64) -> CameraState {
        CameraState {
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            optics: Lens::default().optics(aspect),
            stops: 0.0,
            opening: 0.0,
            focus: 10.0,
            layers: u32::MAX,
            subject: None,
        }
    }

    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// A world point in the camera's own space.
    pub fn see(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }

    /// A world point as a screen point and a depth.
    pub fn to_screen(&self, point: DVec3) -> DVec3 {
        self.optics.to_screen(self.see(point))
    }

    /// The world point that shows at `screen` and lies `depth` ahead.
    pub fn point_at(&self, screen: DVec2, depth: f64) -> DVec3 {
        self.position + self.rotation * self.optics.unproject(screen, depth)
    }

    /// The origin and direction of what shows at `screen`.
    pub fn ray(&self, screen: DVec2) -> (DVec3, DVec3) {
        let origin = self.point_at(screen, 0.0);
        (origin, (self.point_at(screen, 1.0) - origin).normalize_or(self.forward()))
    }

    /// Everything in a straight line.
    pub fn lerp(&self, other: &CameraState, u: f64) -> CameraState {
        let nearer = if u < 0.5 { self } else { other };
        CameraState {
            position: self.position.lerp(other.position, u),
            rotation: rotation::slerp(self.rotation, other.rotation, u),
            optics: self.optics.lerp(&other.optics, u.clamp(0.0, 1.0)),
            stops: lerp(self.stops, other.stops, u),
            opening: lerp(self.opening, other.opening, u).max(0.0),
            focus: match (self.opening > 0.0, other.opening > 0.0) {
                (true, false) => self.focus,
                (false, true) => other.focus,
                _ => lerp(self.focus, other.focus, u.clamp(0.0, 1.0)),
            },
            layers: nearer.layers,
            subject: self.subject.zip(other.subject).map(|(a, b)| a.lerp(b, u)),
        }
    }
}

/// An offset to what a camera shows, held beside its pose and never fed back into it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    /// In the world's axes.
    pub position: DVec3,
    /// About the camera's own axes.
    pub rotation: DQuat,
    /// Degrees.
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
