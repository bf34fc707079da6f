//! Tells an object's own action from the others that Blender tries on it.
//!
//! By default Blender writes a take named `OBJECT|ACTION` for every action that each animated object could play. The file
//! does not say which of them the object has in the scene.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::curves::sample_times;
use crate::engine::assets::{Channel, Clip, ModelNode, Track};

/// Metres, or the like share of a quaternion. Blender thins its keys, so a take only comes near the pose at rest.
const NEAR: f64 = 0.02;

/// The signs that an action is the object's own, the surest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Signs {
    /// Blender names a new action for its object, as in `CameraAction`.
    is_named_for_it: bool,
    /// The object's pose at rest is that of the scene's present frame.
    moves_through_rest: bool,
    moves: bool,
}

fn comes_to_rest(channel: &Channel, node: &ModelNode) -> bool {
    let mut value = Vec::new();
    sample_times(&[channel]).into_iter().any(|time| {
        channel.sample(time, &mut value);
        match channel.track {
            Track::Position => DVec3::from_slice(&value).distance(node.pose.position) < NEAR,
            Track::Rotation => DQuat::from_slice(&value).dot(node.pose.rotation).abs() > 1.0 - NEAR * NEAR,
            _ => true,
        }
    })
}

/// The object that a take is of, and the signs that it is its own. None for a take with any other name.
fn signs(clip: &Clip, nodes: &[ModelNode], places: &BTreeMap<&str, usize>) -> Option<(usize, Signs)> {
    let (object, action) = clip.name.split_once('|')?;
    let place = *places.get(object)?;
    let is_pose = |it: &&Channel| it.node == place && matches!(it.track, Track::Position | Track::Rotation);
    let channels: Vec<&Channel> = clip.channels.iter().filter(is_pose).collect();
    let moves = channels.iter().any(|it| it.values.chunks(it.width).any(|key| key != &it.values[..it.width]));
    let signs = Signs {
        is_named_for_it: action.strip_prefix(object).is_some_and(|rest| rest.starts_with("Action")),
        moves_through_rest: moves && channels.iter().all(|channel| comes_to_rest(channel, &nodes[place])),
        moves,
    };
    Some((place, signs))
}

/// Marks each take for which its object has a likelier one, and leaves each such object to its own takes.
pub fn mark_alternatives(clips: &mut [Clip], nodes: &[ModelNode]) {
    let places: BTreeMap<&str, usize> = nodes.iter().map(|node| &*node.name).zip(0..).collect();
    let all: Vec<_> = clips.iter().map(|clip| signs(clip, nodes, &places)).collect();
    let mut best = BTreeMap::<usize, Signs>::new();
    for (object, signs) in all.iter().flatten() {
        let known = best.entry(*object).or_default();
        *known = (*known).max(*signs);
    }
    for (clip, found) in clips.iter_mut().zip(all) {
        let Some((object, signs)) = found else { continue };
        clip.is_alternative = signs < best[&object];
        // Each take also has every camera's zoom, cut to the length of its own action.
        clip.channels.retain(|channel| channel.node == object || !best.contains_key(&channel.node));
    }
}
