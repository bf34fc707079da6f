//! Opens a speaker's mouth with the loudness of the voice. It moves a morph, or else the jaw.

use glam::{DQuat, DVec3};

use crate::engine::actions::Actions;
use crate::engine::assets::Model;
use crate::engine::clock::Clock;
use crate::engine::math::{damping, lerp, noise, portable, rotation, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// How far the jaw drops at the loudest moment.
const WIDEST_JAW_DEGREES: f64 = 22.0;
/// How long a voice takes to take the mouth from the clip, and to give it back.
const FADE_SECONDS: f64 = 0.1;
const DAMPING_SECONDS: f64 = 0.1;
/// The mouth is shut at this level of the voice, and opens fully over this range above it.
const SHUT_LEVEL: f64 = 0.03;
const OPENING_RANGE: f64 = 0.7;

/// Made-up syllables are the half waves of a sine, which at this rate come about four to a second.
const SYLLABLE_RADIANS_PER_SECOND: f64 = 13.0;
/// Noise varies their timing and their size. These are its speed, in its units a second, and its channel.
const STRESS_SPEED: f64 = 3.0;
const STRESS_CHANNEL: u64 = 7;
/// The opening of an average syllable, and how much the noise adds to that or takes from it.
const AVERAGE_SYLLABLE: f64 = 0.65;
const SYLLABLE_VARIATION: f64 = 0.35;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Mouth {
    /// How much of the mouth's pose is the voice's and not the clip's, from 0 to 1.
    weight: f64,
    /// From 0 for shut to 1 for wide open.
    opening: f64,
}

impl Mouth {
    pub fn is_moving(&self) -> bool {
        self.weight > 0.0
    }

    /// One tick of speaking, or of falling silent.
    pub fn apply(&mut self, scene: &mut Scene, actions: &Actions, clock: &Clock, model: NodeId) {
        let Some(asset) = scene[model].model().map(|body| &body.asset) else { return };
        let has_mouth = asset.anatomy().mouth.is_some() || asset.anatomy().jaw.is_some();
        let wanted = if has_mouth { wanted_opening(actions, model) } else { None };
        if wanted.is_none() && !self.is_moving() {
            return;
        }
        let asset = asset.clone();
        let anatomy = asset.anatomy();
        let dt = clock.dt();
        let change = if wanted.is_some() { dt } else { -dt };
        self.weight = (self.weight + change / FADE_SECONDS).clamp(0.0, 1.0);
        self.opening = lerp(wanted.unwrap_or(0.0), self.opening, damping::remaining(DAMPING_SECONDS, dt));
        if !self.is_moving() {
            *self = Mouth::default();
        } else if let Some(name) = &anatomy.mouth {
            self.open_morph(scene, model, name);
        } else if let Some(index) = anatomy.jaw {
            self.open_jaw(scene, model, &asset, index);
        }
    }

    fn open_morph(&self, scene: &mut Scene, model: NodeId, name: &str) {
        for morph in scene.find_morphs(model, name) {
            scene.note_bend(morph.mesh);
            scene.set_morph_weight(morph, lerp(scene.morph_weight(morph), self.opening, self.weight));
        }
    }

    /// `index` is the jaw's among the model's parts.
    fn open_jaw(&self, scene: &mut Scene, model: NodeId, asset: &Model, index: usize) {
        let Some(jaw) = scene.part(model, index) else { return };
        // The jaw turns about the model's own right, in the axes of the bone.
        let hinge =
            asset.anatomy().rest_rotations[index].inverse() * scene[model].facing().unwrap_or_default() * DVec3::X;
        let drop = DQuat::from_axis_angle(hinge, -(WIDEST_JAW_DEGREES * self.opening).to_radians());
        let open = asset.nodes[index].pose.rotation * drop;
        scene.note_bend(jaw);
        let pose = scene.pose_mut(jaw);
        pose.rotation = rotation::slerp(pose.rotation, open, self.weight);
    }
}

/// How far an actor's newest line would open its mouth, from 0 to 1. None if it says nothing.
fn wanted_opening(actions: &Actions, actor: NodeId) -> Option<f64> {
    let saying = actions.line_of(actor)?;
    if saying.action.paused {
        return Some(0.0);
    }
    let elapsed = saying.action.elapsed;
    Some(match &saying.line.voice {
        Some(voice) => smoothstep((voice.sound.levels().at(elapsed) - SHUT_LEVEL) / OPENING_RANGE).sqrt(),
        None => made_up_opening(elapsed.seconds()),
    })
}

/// Syllables for a line that has no voice.
fn made_up_opening(seconds: f64) -> f64 {
    let stress = noise(STRESS_SPEED * seconds, STRESS_CHANNEL);
    let wave = portable::sin(seconds * SYLLABLE_RADIANS_PER_SECOND + stress).powi(2);
    wave * (AVERAGE_SYLLABLE + SYLLABLE_VARIATION * stress)
}
