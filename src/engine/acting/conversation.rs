//! Who looks at whom in a conversation.

use glam::DVec3;

use crate::engine::actions::Actions;
use crate::engine::clock::Clock;
use crate::engine::counterparts::Counterparts;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// How near an actor must be to turn to a speaker, in heights of the taller of the two.
const LISTENING_DISTANCE: f64 = 4.0;
/// How long a look outlasts a line, so that it holds through a pause in the talk.
const LINGER_SECONDS: f64 = 1.5;

/// Whom an actor looks at in a conversation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Partner {
    pub node: NodeId,
    /// For how much longer, once neither of the two speaks.
    time_left: Time,
}

impl Partner {
    pub fn new(node: NodeId) -> Partner {
        Partner { node, time_left: Time::from_seconds(LINGER_SECONDS) }
    }

    /// The same partner of `actor` one tick later. None once the look is over.
    pub fn after_tick(self, scene: &Scene, actions: &Actions, clock: &Clock, actor: NodeId) -> Option<Partner> {
        scene.get(self.node)?;
        if actions.is_speaking(actor) || actions.is_speaking(self.node) {
            return Some(Partner::new(self.node));
        }
        let time_left = self.time_left - (clock.now() - clock.before());
        if time_left > Time::ZERO { Some(Partner { time_left, ..self }) } else { None }
    }

    /// The same after a save.
    pub fn carried(self, counterparts: &Counterparts) -> Option<Partner> {
        Some(Partner { node: counterparts.id(self.node)?, ..self })
    }
}

/// The visible models that have a head and are near a speaker.
pub(super) fn listeners(scene: &Scene, speaker: NodeId) -> Vec<NodeId> {
    let position = scene.position(speaker);
    let height = scene.height(speaker);
    scene.work.charge_budget(scene.models().len());
    let is_listener = |id: NodeId| {
        scene.head(id).is_some()
            && !scene.is_within(speaker, id)
            && scene.is_visible(id)
            && scene.position(id).distance(position) < LISTENING_DISTANCE * scene.height(id).max(height)
    };
    scene.models().iter().copied().filter(|id| is_listener(*id)).collect()
}

pub(super) fn nearest_in_front(scene: &Scene, speaker: NodeId, listeners: &[NodeId]) -> Option<NodeId> {
    let position = scene.position(speaker);
    let ahead = scene.heading(speaker) * DVec3::NEG_Z;
    let distance_to = |id: NodeId| position.distance(scene.position(id));
    let in_front = listeners.iter().copied().filter(|id| (scene.position(*id) - position).dot(ahead) > 0.0);
    in_front.min_by(|a, b| distance_to(*a).total_cmp(&distance_to(*b)))
}
