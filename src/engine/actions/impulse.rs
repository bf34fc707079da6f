//! An impulse shakes every camera. It fades with time, and with distance if it has a position.

use glam::DVec3;

#[derive(Debug, Clone, PartialEq)]
pub struct Impulse {
    pub position: Option<DVec3>,
    pub strength: f64,
    /// Metres at which it is half as strong.
    pub radius: f64,
}

/// An impulse, and how far it has come.
pub struct RunningImpulse {
    pub impulse: Impulse,
    /// Since it began.
    pub seconds: f64,
    /// The share of its length that has passed.
    pub share: f64,
}
