//! A speaker's mouth, which opens with the loudness of the voice.

use glam::{DQuat, DVec3};

use crate::engine::math::{damping, lerp, noise, portable, rotation, smoothstep};
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// Degrees that a jaw drops at the loudest moment.
const GAPE: f64 = 22.0;
/// Seconds over which a voice takes the mouth from the clip and gives it back, and the damping of the opening.
const TAKING_HOLD: f64 = 0.1;
const DAMPING: f64 = 0.1;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Mouth {
    hold: f64,
    opening: f64,
}

impl Mouth {
    pub fn is_moving(&self) -> bool {
        self.hold > 0.0
    }
}

impl World {
    /// How far the newest of an actor's lines would open its mouth, from 0 to 1.
    fn loudness(&self, actor: NodeId) -> Option<f64> {
        let (line, elapsed, is_paused) = self.lines().rfind(|(line, ..)| line.actor == Some(actor))?;
        Some(match &line.voice {
            _ if is_paused => 0.0,
            Some(voice) => smoothstep((voice.sound.levels().at(elapsed) - 0.03) / 0.7).sqrt(),
            // With no voice it makes up syllables, about four a second.
            None => {
                let seconds = elapsed.seconds();
                let stress = noise(3.0 * elapsed.seconds(), 7);
                portable::sin(seconds * 13.0 + stress).powi(2) * (0.65 + 0.35 * stress)
            }
        })
    }

    pub fn lay_mouth(&mut self, id: NodeId, mouth: &mut Mouth) {
        let Some(asset) = self.scene[id].model().map(|body| body.asset.clone()) else { return };
        let anatomy = asset.anatomy();
        let dt = self.clock.dt();
        let loudness = (anatomy.mouth.is_some() || anatomy.jaw.is_some()).then(|| self.loudness(id)).flatten();
        mouth.hold = (mouth.hold + if loudness.is_some() { dt } else { -dt } / TAKING_HOLD).clamp(0.0, 1.0);
        mouth.opening = lerp(loudness.unwrap_or(0.0), mouth.opening, damping::remaining(DAMPING, dt));
        if !mouth.is_moving() {
            return *mouth = Mouth::default();
        }
        if let Some(name) = &anatomy.mouth {
            for morph in self.scene.morphs_named(id, name) {
                self.acting.note(&self.scene, morph.0);
                self.scene.set_morph(morph, lerp(self.scene.morph(morph), mouth.opening, mouth.hold));
            }
        } else if let Some((index, jaw)) = anatomy.jaw.and_then(|index| Some((index, self.scene.part(id, index)?))) {
            let right = anatomy.rest[index].inverse() * self.scene[id].facing().unwrap_or_default() * DVec3::X;
            let open =
                asset.nodes[index].pose.rotation * DQuat::from_axis_angle(right, -(GAPE * mouth.opening).to_radians());
            self.acting.note(&self.scene, jaw);
            let pose = self.scene.pose_mut(jaw);
            pose.rotation = rotation::slerp(pose.rotation, open, mouth.hold);
        }
    }
}
