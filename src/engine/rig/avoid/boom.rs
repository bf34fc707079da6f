//! The line on which a camera moves in and out, and what it must give up to be clear of things.

use glam::DVec3;

use super::sphere::Ball;
use crate::engine::math::{portable, smoothstep};

/// The most that a camera ducks, in radians.
const DUCK: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub struct Boom {
    pub pivot: DVec3,
    /// From the pivot toward the camera, of length 1.
    pub back: DVec3,
    pub length: f64,
    /// The camera's offset to one side, at the full length.
    pub shoulder: DVec3,
}

/// What a boom gives up, in the order in which it does so.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Give {
    /// A share of its shoulder.
    pub shoulder: f64,
    /// Radians of its pitch.
    pub duck: f64,
    /// Metres of its length. Where it only grazes a wall this is less than it takes, and the camera slides along.
    pub length: f64,
}

/// What a boom must do about something in its way.
#[derive(Debug, Clone, Copy)]
pub struct Fit {
    pub give: Give,
    /// The length that is then free, with no sliding.
    pub free: f64,
    /// Whether what ends that is upright.
    pub is_wall: bool,
}

impl Give {
    pub fn with(self, other: Give, pick: fn(f64, f64) -> f64) -> Give {
        Give {
            shoulder: pick(self.shoulder, other.shoulder),
            duck: pick(self.duck, other.duck),
            length: pick(self.length, other.length),
        }
    }
}

impl Boom {
    pub fn at(&self, length: f64) -> DVec3 {
        self.pivot + (self.back + self.shoulder / self.length) * length
    }

    /// Radians above the level.
    pub fn pitch(&self) -> f64 {
        portable::asin(self.back.y.clamp(-1.0, 1.0))
    }

    pub fn pitched(&self, pitch: f64) -> Boom {
        let level = self.back.with_y(0.0).try_normalize();
        Boom {
            back: level.map_or(self.back, |level| level * portable::cos(pitch) + DVec3::Y * portable::sin(pitch)),
            ..*self
        }
    }

    /// The share of it that is free, and the normal of what ends that.
    fn meets(&self, ball: &Ball) -> Option<(f64, DVec3)> {
        let end = self.at(self.length);
        ball.sweep(self.pivot, end).map(|hit| (hit.distance / end.distance(self.pivot), hit.normal))
    }

    /// None if nothing is in its way.
    pub fn fit(&self, ball: &Ball) -> Option<Fit> {
        let mut met = self.meets(ball)?;
        let mut give = Give::default();
        let whole = |give| Some(Fit { give, free: self.length, is_wall: false });
        let behind = Boom { shoulder: DVec3::ZERO, ..*self };
        if let Some(side) = self.shoulder.try_normalize() {
            let Some(next) = behind.meets(ball) else {
                // Beside a wall it keeps as much as fits.
                return whole(Give { shoulder: 1.0 - met.0 * met.1.dot(side).min(0.0).powi(2), ..give });
            };
            met = next;
            give.shoulder = 1.0;
        }
        let pitch = self.pitch();
        let duck = self.pitch().min(DUCK);
        if duck > 0.01 {
            match behind.pitched(pitch - duck).meets(ball) {
                // Under a ceiling it keeps as much height as fits.
                None => {
                    return whole(Give { duck: duck.min(pitch * (1.0 - met.0 * met.1.y.min(0.0).powi(2))), ..give });
                }
                Some(low) if (low.0 - met.0) * self.length > 0.5 => (met, give.duck) = (low, duck),
                Some(_) => {}
            }
        }
        let (share, normal) = met;
        let degrees =
            portable::asin((-behind.pitched(pitch - give.duck).back.dot(normal)).clamp(-1.0, 1.0)).to_degrees();
        // Sliding along a floor would keep a player from looking up.
        let grazing = smoothstep((50.0 - degrees) / 30.0) * smoothstep((0.7 - normal.y) / 0.4);
        give.length = self.length * (1.0 - share) * (1.0 - grazing);
        Some(Fit { give, free: self.length * share, is_wall: normal.y.abs() < 0.7 })
    }
}
