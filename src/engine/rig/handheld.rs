//! The drift and tremor of a camera in someone's hands.

use glam::DVec3;

use super::{Native, Setting, StageContext, setting};
use crate::engine::error::Result;
use crate::engine::lens::Correction;
use crate::engine::math::{noise, portable, rotation};
use crate::engine::value::{Kind, Range, choice};

/// Each seed has this many channels of noise to itself. Each of the following waves takes one channel for each axis.
const CHANNELS_PER_SEED: u64 = 16;
/// A body sways slowly, arms correct about once a second, and hands tremble a little.
const BODY_SWAY: Wave = Wave { channel: 0, rate: 0.31, strength: 1.0 };
const ARM_CORRECTION: Wave = Wave { channel: 3, rate: 1.13, strength: 0.4 };
const HAND_TREMOR: Wave = Wave { channel: 6, rate: 4.7, strength: 0.06 };
/// The camera also drifts across and up.
const DRIFT_ACROSS: Wave = Wave { channel: 9, rate: 0.37, strength: 1.0 };
const DRIFT_UP: Wave = Wave { channel: 10, rate: 0.43, strength: 1.0 };
/// Footfalls come early or late by up to this share of a step.
const STEP_TIMING: Wave = Wave { channel: 11, rate: 0.4, strength: 0.2 };

/// How much the camera pitches, yaws and rolls, relative to each other.
const SWAY_BY_AXIS: DVec3 = DVec3::new(1.0, 1.15, 0.45);
const DRIFT_METRES_PER_DEGREE: f64 = 0.008;
/// A step moves the camera sideways by this share of its dip, and rolls it by this share of its nod.
const STEP_SIDEWAYS: f64 = 0.6;
const STEP_ROLL: f64 = 0.8;
const NOD_DEGREES_PER_METRE: f64 = 10.0;
/// The tangent of 30 degrees. A lens that is longer than this half angle of view is shaken less.
const NORMAL_LENS_SLOPE: f64 = 0.577;

/// One stream of smooth noise.
struct Wave {
    channel: u64,
    /// Swings a second, at a pace of 1.
    rate: f64,
    strength: f64,
}

/// How the operator moves.
struct Gait {
    sway_degrees: f64,
    /// The factor on the rate of every wave.
    pace: f64,
    steps_per_second: f64,
    /// How far each step dips the camera.
    dip_metres: f64,
}

choice!(Preset { Normal = "normal", Calm = "calm", Walk = "walk", Run = "run" });

impl Preset {
    fn gait(self) -> Gait {
        match self {
            Preset::Calm => Gait { sway_degrees: 0.45, pace: 0.7, steps_per_second: 0.0, dip_metres: 0.0 },
            Preset::Normal => Gait { sway_degrees: 1.1, pace: 1.0, steps_per_second: 0.0, dip_metres: 0.0 },
            Preset::Walk => Gait { sway_degrees: 1.4, pace: 1.3, steps_per_second: 1.8, dip_metres: 0.018 },
            Preset::Run => Gait { sway_degrees: 2.4, pace: 2.0, steps_per_second: 2.8, dip_metres: 0.045 },
        }
    }
}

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

    fn can_sleep(&self) -> bool {
        true
    }

    fn run(&self, context: &mut StageContext, (): &mut ()) -> Result<()> {
        if !context.is_picture_used {
            return Ok(());
        }
        let gait = self.preset.gait();
        let seconds = context.seconds;
        let first_channel = (self.seed as u64).wrapping_mul(CHANNELS_PER_SEED);
        let sample = |wave: Wave, axis: u64| {
            wave.strength * noise(seconds * gait.pace * wave.rate, first_channel.wrapping_add(wave.channel + axis))
        };
        let sway = |axis: u64| sample(BODY_SWAY, axis) + sample(ARM_CORRECTION, axis) + sample(HAND_TREMOR, axis);
        let mut angles = SWAY_BY_AXIS * DVec3::new(sway(0), sway(1), sway(2)) * gait.sway_degrees;
        let drift = DVec3::new(sample(DRIFT_ACROSS, 0), sample(DRIFT_UP, 0), 0.0);
        let mut shift = drift * DRIFT_METRES_PER_DEGREE * gait.sway_degrees;

        if gait.steps_per_second > 0.0 {
            // The phase goes round once for each two steps: the camera dips with every step, and leans to each side in
            // turn.
            let phase = std::f64::consts::PI * (seconds * gait.steps_per_second + sample(STEP_TIMING, 0));
            let lean = portable::sin(phase);
            let bounce = DVec3::new(STEP_SIDEWAYS * lean, portable::cos(2.0 * phase), 0.0);
            let nod = DVec3::new(portable::sin(2.0 * phase), 0.0, STEP_ROLL * lean);
            shift += bounce * gait.dip_metres;
            angles += nod * gait.dip_metres * NOD_DEGREES_PER_METRE;
        }

        // An operator braces a long lens, so the picture moves about as much at any focal length.
        let lens_width = context.camera_body().lens.slope(context.aspect) / NORMAL_LENS_SLOPE;
        let position = context.rotation() * shift * self.amount * lens_width.sqrt().min(1.0);
        let rotation = rotation::from_euler(angles * (self.amount * lens_width.min(1.0)));
        context.correct(Correction { position, rotation, fov: 0.0 });
        Ok(())
    }
}
