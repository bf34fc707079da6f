//! Who is in a scene's cast: the actors who speak, and those who only listen.

use std::collections::BTreeSet;

use super::recorder::RecordedScene;
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Target};

/// A character who comes within this many of a speaker's heights is part of the scene.
const BYSTANDER_HEIGHTS: f64 = 2.0;

/// Whether an actor has a body to frame, and a name by which the module can find it after the top level.
pub fn can_be_filmed(top_level: &Scene, actor: NodeId) -> bool {
    let Some(node) = top_level.get(actor) else { return false };
    top_level.find(node.name()) == Some(actor) && top_level.height(actor) > 0.0
}

/// The speakers who can be filmed, in the order of their first lines.
pub fn speakers(recording: &RecordedScene) -> Vec<NodeId> {
    let mut speakers = Vec::new();
    for line in &recording.timeline.lines {
        if can_be_filmed(&recording.top_level, line.actor) && !speakers.contains(&line.actor) {
            speakers.push(line.actor);
        }
    }
    speakers
}

/// Those who only listen, in order of creation: the ends of the line of action, and characters near a speaker.
pub fn listeners(recording: &RecordedScene, speakers: &[NodeId]) -> Vec<NodeId> {
    let top_level = &recording.top_level;
    let mut listeners = BTreeSet::new();
    for (id, _) in top_level.iter() {
        if top_level.head(id).is_some() && speakers.iter().any(|speaker| comes_near(recording, id, *speaker)) {
            listeners.insert(id);
        }
    }
    for staging in &recording.stagings {
        if let Some(ends) = staging.world.cameras.line {
            listeners.extend(ends.into_iter().filter_map(Target::node));
        }
    }
    listeners.into_iter().filter(|id| can_be_filmed(top_level, *id) && !speakers.contains(id)).collect()
}

fn comes_near(recording: &RecordedScene, character: NodeId, speaker: NodeId) -> bool {
    let reach = BYSTANDER_HEIGHTS * recording.top_level.height(speaker);
    recording.stagings.iter().any(|staging| {
        let scene = &staging.world.scene;
        let are_both_there = scene.get(character).is_some() && scene.get(speaker).is_some();
        are_both_there && scene.position(character).distance(scene.position(speaker)) < reach
    })
}
