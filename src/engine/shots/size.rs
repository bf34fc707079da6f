//! A shot's size, from an extreme wide shot to an extreme close-up.

use crate::engine::error::{Error, Result};
use crate::engine::math::{lerp, smoothstep};
use crate::engine::scene::Proportions;
use crate::engine::value::{Kind, Plain, Value};

const FULL: f64 = 1.2;
const MEDIUM: f64 = 0.55;
const CLOSE_UP: f64 = 0.25;
const NAMED_SIZES: [(&str, f64); 6] = [
    ("extreme_wide", 8.0),
    ("wide", 3.0),
    ("full", FULL),
    ("medium", MEDIUM),
    ("close_up", CLOSE_UP),
    ("extreme_close_up", 0.12),
];

/// A shot of this size or less gets the portrait lens by default, and any other gets the normal one.
const MAX_PORTRAIT_SIZE: f64 = 0.3;
/// In millimetres.
const PORTRAIT_LENS: f64 = 85.0;
const NORMAL_LENS: f64 = 50.0;
/// A close-up shows at least this many heights of the skull.
const SKULLS_IN_CLOSE_UP: f64 = 1.9;
/// Over this range of sizes, 0.8 to 1.2, the shot's aim moves from the eyes to the body's centre.
const CENTRING_START: f64 = 0.8;
const CENTRING_SPAN: f64 = 0.4;

/// The height that the picture shows at the actor, in heights of that actor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShotSize(pub f64);

impl ShotSize {
    pub const MEDIUM: ShotSize = ShotSize(MEDIUM);

    /// The default lens for a shot of this size, in millimetres.
    pub fn focal_length(self) -> f64 {
        if self.0 <= MAX_PORTRAIT_SIZE { PORTRAIT_LENS } else { NORMAL_LENS }
    }

    /// What a named size comes to for an actor of these proportions.
    ///
    /// The names were chosen for a head of an eighth of the height. A larger one needs more room, and a hat or a staff
    /// needs none. A full shot, and any wider one, is left as it is and shows the hat too.
    pub fn suited_to(self, proportions: Proportions) -> ShotSize {
        let ShotSize(size) = self;
        let full = FULL * proportions.body;
        let close_up = (SKULLS_IN_CLOSE_UP * proportions.skull).clamp(CLOSE_UP * proportions.body, full);
        if size <= CLOSE_UP {
            ShotSize(close_up * size / CLOSE_UP)
        } else if size < FULL {
            ShotSize(lerp(close_up, full, (size - CLOSE_UP) / (FULL - CLOSE_UP)))
        } else {
            self
        }
    }

    /// 1 for a size that centres the body, and 0 for one that puts the eyes on the upper third. Between the two it
    /// changes smoothly, for a tween of the size.
    pub(super) fn centring(self) -> f64 {
        smoothstep((self.0 - CENTRING_START) / CENTRING_SPAN)
    }
}

impl Plain for ShotSize {
    fn value(&self) -> Value {
        self.0.value()
    }

    fn parse(value: &Value) -> Result<ShotSize> {
        let Value::Text(name) = value else { return Kind::POSITIVE.coerce(value)?.to().map(ShotSize) };
        match NAMED_SIZES.iter().find(|(known, _)| *known == &**name) {
            Some((_, size)) => Ok(ShotSize(*size)),
            None => Err(Error::unknown("size", name, NAMED_SIZES.map(|(known, _)| known))),
        }
    }
}
