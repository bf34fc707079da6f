//! Aperture, shutter and ISO.

use crate::engine::math::portable;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Exposure {
    /// The f-number.
    pub aperture: f64,
    /// Seconds.
    pub shutter: f64,
    pub iso: f64,
    /// Whether brightness ignores the three settings, so that the aperture can be used just for depth of field.
    pub locked: bool,
}

impl Default for Exposure {
    fn default() -> Exposure {
        Exposure { aperture: 16.0, shutter: 1.0 / 125.0, iso: 100.0, locked: false }
    }
}

impl Exposure {
    /// The exposure value. Each step up halves the light.
    pub fn ev(&self) -> f64 {
        portable::log2(self.aperture * self.aperture / self.shutter * 100.0 / self.iso)
    }

    /// How many stops brighter than the default settings these are. Each stop doubles the light.
    pub fn stops(&self) -> f64 {
        if self.locked || *self == Exposure::default() { 0.0 } else { Exposure::default().ev() - self.ev() }
    }
}
