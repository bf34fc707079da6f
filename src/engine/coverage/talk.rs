//! Who speaks to whom, and who else is in the scene with them.

use glam::DVec3;

use crate::engine::scene::{Filter, Scene};
use crate::engine::value::NodeId;

/// How near to the speaker or the listener an actor is still part of the scene, in its own heights.
const COMPANY_DISTANCE: f64 = 6.0;
/// Two actors see each other if any of three lines between them is clear, so that a pillar parts nobody. The lines lie
/// this far apart, in actor heights.
const SIGHT_LINE_SPACING: f64 = 0.3;

/// A speaker and a listener, by their indices in the cast.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Talk {
    pub speaker: usize,
    pub listener: Option<usize>,
}

impl Talk {
    /// With no listener who is present, the listener is the nearest of those whom the speaker faces.
    pub fn new(scene: &Scene, cast: &[NodeId], speaker: usize, listener: Option<usize>) -> Talk {
        let can_listen = |who: &usize| *who != speaker && is_present(scene, cast[*who]);
        let mut listener = listener.filter(can_listen);
        if listener.is_none() && scene.get(cast[speaker]).is_some() {
            // Someone straight ahead counts as a third as far off as someone straight behind.
            let distance = |who: &usize| {
                let offset = scene.position(cast[*who]) - scene.position(cast[speaker]);
                2.0 * offset.length() - offset.dot(face_direction(scene, cast[speaker]))
            };
            listener = (0..cast.len()).filter(can_listen).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        Talk { speaker, listener }
    }

    /// Those who are in the scene: these two, and whoever they can see near them.
    pub fn company(&self, scene: &Scene, cast: &[NodeId]) -> Vec<usize> {
        let is_present = |who: &usize| is_present(scene, cast[*who]);
        let talking: Vec<usize> = [self.speaker].into_iter().chain(self.listener).filter(is_present).collect();
        let belongs = |who: &usize| {
            talking.contains(who) || talking.iter().any(|other| is_near_and_seen(scene, cast, cast[*who], cast[*other]))
        };
        (0..cast.len()).filter(is_present).filter(belongs).collect()
    }
}

/// The level direction that an actor's face points in.
pub(super) fn face_direction(scene: &Scene, actor: NodeId) -> DVec3 {
    let head = scene.head(actor).unwrap_or(actor);
    (scene.bearing(head) * DVec3::NEG_Z).with_y(0.0).normalize_or(DVec3::NEG_Z)
}

fn is_present(scene: &Scene, actor: NodeId) -> bool {
    scene.get(actor).is_some() && scene.is_visible(actor)
}

fn is_near_and_seen(scene: &Scene, cast: &[NodeId], actor: NodeId, other: NodeId) -> bool {
    let height = scene.height(actor);
    let is_near = scene.position(other).distance(scene.position(actor)) <= COMPANY_DISTANCE * height;
    if !is_near {
        return false;
    }
    let from = scene.eye_point(actor);
    let to = scene.eye_point(other);
    let aside = (to - from).cross(DVec3::Y).normalize_or_zero() * SIGHT_LINE_SPACING * height;
    let filter = Filter { layers: u32::MAX, ignore: cast };
    [0.0, 1.0, -1.0].into_iter().any(|side| !scene.is_blocked(from + aside * side, to + aside * side, 0.0, filter))
}
