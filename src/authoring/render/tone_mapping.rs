//! Chooses how `tone_mapping.glsl` turns linear light into the picture's colours.

use crate::engine::math::portable;
use crate::engine::scene::{Environment, ToneMap};

/// Exposure is held within this many stops, so that the shaders' single precision does not overflow.
const MAX_STOPS: f64 = 40.0;

/// The values of the shader option `TONE_MAPPING`.
#[derive(Debug, Clone, Copy)]
pub enum ToneCurve {
    /// The light is taken as it is, with no exposure.
    None = 0,
    Exposure = 1,
    ExposureThenAces = 2,
}

#[derive(Debug, Clone, Copy)]
pub struct ToneMapping {
    pub curve: ToneCurve,
    /// What the light is multiplied by.
    pub exposure: f64,
}

impl ToneMapping {
    pub fn new(environment: &Environment, stops: f64) -> ToneMapping {
        if !environment.hdr {
            return ToneMapping { curve: ToneCurve::None, exposure: 1.0 };
        }
        let curve =
            if environment.tone_map == ToneMap::Aces { ToneCurve::ExposureThenAces } else { ToneCurve::Exposure };
        ToneMapping { curve, exposure: portable::exp2(stops.clamp(-MAX_STOPS, MAX_STOPS)) }
    }
}
