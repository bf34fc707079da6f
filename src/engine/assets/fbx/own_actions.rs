//! Tells an object's own Blender action from the other actions that Blender exports for it.
//!
//! By default Blender writes a take named `OBJECT|ACTION` for every action that each animated object could play. The
//! file does not say which of them the object has in the scene.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::curves::{changes, sample_times};
use crate::engine::assets::{Channel, Clip, ModelNode, Track};

/// Metres, or the like share of a quaternion. Blender thins its keys, so a take only comes near the pose at rest.
const NEAR_REST: f64 = 0.02;

/// The signs that an action is the object's own. The surest comes first, so the greater value is the likelier action.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    /// Blender names a new action for its object, as in `CameraAction`.
    is_named_for_object: bool,
    /// The object's pose at rest is that of the scene's present frame.
    moves_through_rest: bool,
    moves: bool,
}

/// A take that is named `OBJECT|ACTION`.
struct ObjectTake {
    clip: usize,
    node: usize,
    evidence: Evidence,
}

/// Marks each take for which its object has a likelier one, and leaves each such object to its own takes.
pub fn mark_alternatives(clips: &mut [Clip], nodes: &[ModelNode]) {
    let nodes_by_name: BTreeMap<&str, usize> =
        nodes.iter().enumerate().map(|(index, node)| (&*node.name, index)).collect();
    let mut takes = Vec::new();
    let mut best_by_node = BTreeMap::<usize, Evidence>::new();
    for (index, clip) in clips.iter().enumerate() {
        let Some((object, action)) = clip.name.split_once('|') else { continue };
        let Some(&node) = nodes_by_name.get(object) else { continue };
        let evidence = evidence_for(clip, action, node, &nodes[node]);
        takes.push(ObjectTake { clip: index, node, evidence });
        let best = best_by_node.entry(node).or_default();
        *best = evidence.max(*best);
    }
    for take in takes {
        let clip = &mut clips[take.clip];
        clip.is_alternative = take.evidence < best_by_node[&take.node];
        // Each take also has every camera's zoom, cut to the length of its own action.
        clip.channels.retain(|channel| channel.node == take.node || !best_by_node.contains_key(&channel.node));
    }
}

fn evidence_for(clip: &Clip, action: &str, index: usize, node: &ModelNode) -> Evidence {
    let is_of_pose =
        |channel: &&Channel| channel.node == index && matches!(channel.track, Track::Position | Track::Rotation);
    let channels: Vec<&Channel> = clip.channels.iter().filter(is_of_pose).collect();
    let moves = channels.iter().any(|channel| changes(channel));
    Evidence {
        is_named_for_object: action.strip_prefix(&*node.name).is_some_and(|rest| rest.starts_with("Action")),
        moves_through_rest: moves && channels.iter().all(|channel| passes_through_rest(channel, node)),
        moves,
    }
}

fn passes_through_rest(channel: &Channel, node: &ModelNode) -> bool {
    let mut value = Vec::new();
    sample_times(&[channel]).into_iter().any(|time| {
        channel.sample(time, &mut value);
        if channel.track == Track::Position {
            DVec3::from_slice(&value).distance(node.pose.position) < NEAR_REST
        } else {
            DQuat::from_slice(&value).dot(node.pose.rotation).abs() > 1.0 - NEAR_REST * NEAR_REST
        }
    })
}
