//! The drift and tremor of a camera in someone's hands.

use glam::DVec3;

use super::{Native, Setting, StageContext, setting};
use crate::engine::error::Result;
use crate::engine::lens::Correction;
use crate::engine::math::{noise, portable, rotation};
use crate::engine::value::{Kind, Range, choice};

choice!(Preset { Normal = "normal", Calm = "calm", Walk = "walk", Run = "run" });

#[derive(Debug, Clone, PartialEq)]
pub struct Handheld {
    amount: f64,
    seed: i64,
    preset: Preset,
}

impl Default for Handheld {
    fn default() -> Handheld {
        Handheld { amount: 1.0, seed: 0, preset: Preset::Normal }
    }
}

impl Native for Handheld {
    type Memory = ();

    fn name(&self) -> &'static str {
        "handheld"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                setting!(amount, Kind::NOT_NEGATIVE),
                setting!(seed, Kind::Integer(Range::ANY)),
                setting!(preset, Kind::Choice(Preset::NAMES)),
            ]
        }
    }

    fn run(&self, rig: &mut StageContext, (): &mut ()) -> Result<()> {
        // Degrees of sway, how fast, and footfalls a second with the metres that each dips.
        let (sway, pace, steps, dip) = match self.preset {
            Preset::Calm => (0.45, 0.7, 0.0, 0.0),
            Preset::Normal => (1.1, 1.0, 0.0, 0.0),
            Preset::Walk => (1.4, 1.3, 1.8, 0.018),
            Preset::Run => (2.4, 2.0, 2.8, 0.045),
        };
        let seconds = rig.seconds;
        let wave = |channel: u64, rate: f64| {
            noise(seconds * pace * rate, (self.seed as u64).wrapping_mul(16).wrapping_add(channel))
        };
        // A body sways slowly, arms correct about once a second, and hands tremble a little.
        let axis = |n: u64| wave(n, 0.31) + 0.4 * wave(n + 3, 1.13) + 0.06 * wave(n + 6, 4.7);
        let mut angles = DVec3::new(axis(0), 1.15 * axis(1), 0.45 * axis(2)) * sway;
        let mut shift = DVec3::new(wave(9, 0.37), wave(10, 0.43), 0.0) * 0.008 * sway;
        if steps > 0.0 {
            let stride = std::f64::consts::PI * (seconds * steps + 0.2 * wave(11, 0.4));
            shift += DVec3::new(0.6 * portable::sin(stride), portable::cos(2.0 * stride), 0.0) * dip;
            angles += DVec3::new(portable::sin(2.0 * stride), 0.0, 0.8 * portable::sin(stride)) * dip * 10.0;
        }
        // An operator braces a long lens, so the picture moves about as much at any focal length.
        let slope = rig.body().lens.slope(rig.aspect);
        let amount = self.amount * (slope / 0.577).min(1.0);
        let position = rig.rotation() * shift * self.amount * (slope / 0.577).sqrt().min(1.0);
        rig.correct(Correction { position, rotation: rotation::from_euler(angles * amount), fov: 0.0 });
        Ok(())
    }
}
