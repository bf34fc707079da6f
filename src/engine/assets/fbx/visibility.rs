//! What an FBX hides, at rest and in its takes.
//!
//! A hidden node of ours hides all that is below it. In the file, a child may show under a hidden parent.

use std::collections::{BTreeMap, BTreeSet};

use super::curves::{curve, key_times, number_at};
use super::{is_blenders, number, slot};
use crate::engine::assets::{Channel, Clip, Interpolation, ModelNode, Track};
use crate::engine::error::Result;

/// A change of visibility that takes more seconds than this is a fade, which shows throughout. A shorter one is a switch.
const FADE: f32 = 0.1;

/// The keys of a node's own `Visibility`, with no regard to its parents. [`hide`] takes account of those.
pub fn own_channel(take: &ufbx::BakedAnim, given: &ufbx::Node, node: usize) -> Result<Option<Channel>> {
    let Some(keys) = curve(take, &given.element, "Visibility")? else { return Ok(None) };
    let shows = |key: usize| {
        let is_fade = keys.times.get(key + 1).is_some_and(|next| next - keys.times[key] > FADE);
        keys.values[key] > 0.0 || (is_fade && keys.values[key + 1] > 0.0)
    };
    let values = (0..keys.times.len()).map(|key| f32::from(shows(key))).collect();
    Ok(Some(Channel { node, track: Track::Visible, interpolation: Interpolation::Step, values, ..keys }))
}

fn is_helper(node: &ufbx::Node) -> bool {
    node.is_geometry_transform_helper || node.is_scale_helper
}

/// Whether each node is hidden by its own doing at rest. Of a group's levels of detail, only the finest shows.
fn hidden_at_rest(scene: &ufbx::Scene) -> Vec<bool> {
    let is_hidden = |node: &ufbx::Node| number(&node.element, "Visibility").is_some_and(|it| it <= 0.0);
    let mut hidden: Vec<bool> = scene.nodes.iter().skip(1).map(|node| is_hidden(node)).collect();
    for group in &scene.lod_groups {
        let finest = group.lod_levels.iter().position(|level| level.display != ufbx::LodDisplay::Hide).unwrap_or(0);
        for holder in &group.element.instances {
            let levels = holder.children.iter().filter(|child| !is_helper(child)).enumerate();
            let coarser = levels.filter(|(level, _)| *level != finest).filter_map(|(_, child)| slot(child));
            coarser.for_each(|node| hidden[node] = true);
        }
    }
    hidden
}

/// Whether each node's mesh or light is switched off for good: by `Show`, or by being on a hidden layer.
fn switched_off(scene: &ufbx::Scene) -> Vec<bool> {
    let hidden_layers = scene.display_layers.iter().filter(|layer| !layer.visible);
    let mut on_hidden_layer: BTreeSet<usize> = hidden_layers.flat_map(|layer| &layer.nodes).filter_map(slot).collect();
    // In Maya alone, a layer holds all that is below its nodes.
    let is_mayas = &*scene.metadata.original_application.name == "Maya";
    let mut off = Vec::new();
    for (node, given) in scene.nodes.iter().skip(1).enumerate() {
        let parent = given.parent.as_deref();
        if (is_mayas || is_helper(given)) && parent.and_then(slot).is_some_and(|it| on_hidden_layer.contains(&it)) {
            on_hidden_layer.insert(node);
        }
        let owner = parent.filter(|_| given.is_geometry_transform_helper).unwrap_or(given);
        let is_off = on_hidden_layer.contains(&node) || number(&owner.element, "Show") == Some(0.0);
        off.push(is_off && (given.mesh.is_some() || given.light.is_some()));
    }
    off
}

/// Moves a node's mesh and its light to a new child, which can be hidden alone. Returns that, if it has either.
fn split_off(nodes: &mut Vec<ModelNode>, clips: &mut [Clip], node: usize) -> Option<usize> {
    let added = nodes.len();
    let whole = nodes[node].clone();
    if whole.mesh.is_empty() && whole.lamp.is_none() {
        return None;
    }
    let ModelNode { name, parent, pose, lens, .. } = whole.clone();
    nodes[node] = ModelNode { name: name.clone(), parent, pose, lens, ..ModelNode::default() };
    let name = format!("{name}_shape").into();
    nodes.push(ModelNode { name, parent: Some(node), pose: Default::default(), lens: None, ..whole });
    let channels = clips.iter_mut().flat_map(|clip| &mut clip.channels);
    channels.filter(|it| it.node == node && it.track == Track::Weights).for_each(|it| it.node = added);
    Some(added)
}

/// The keys of a node that shows while all of `deciders` do. None if that is always as at rest.
fn combined(node: usize, deciders: &[usize], own: &BTreeMap<usize, Channel>, hidden: &[bool]) -> Option<Channel> {
    let times = key_times(deciders.iter().filter_map(|it| own.get(it)));
    let shows =
        |time: f64| deciders.iter().all(|it| own.get(it).map_or(!hidden[*it], |keys| number_at(keys, time) > 0.0));
    let values: Vec<f32> = times.iter().map(|time| f32::from(shows(*time))).collect();
    let at_rest = f32::from(deciders.iter().all(|it| !hidden[*it]));
    let times = times.into_iter().map(|time| time as f32).collect();
    let changes = values.iter().any(|value| *value != at_rest);
    changes.then_some(Channel {
        node,
        track: Track::Visible,
        interpolation: Interpolation::Step,
        times,
        values,
        width: 1,
    })
}

/// Hides what the file hides, and puts channels that do the same in the place of those from [`own_channel`].
pub fn hide(scene: &ufbx::Scene, nodes: &mut Vec<ModelNode>, clips: &mut [Clip]) {
    let given: Vec<&ufbx::Node> = scene.nodes.iter().skip(1).map(|node| &**node).collect();
    let hidden = hidden_at_rest(scene);
    let take_own = |clip: &mut Clip| -> BTreeMap<usize, Channel> {
        clip.channels.extract_if(.., |it| it.track == Track::Visible).map(|it| (it.node, it)).collect()
    };
    let own_channels: Vec<_> = clips.iter_mut().map(take_own).collect();

    // Blender hides no child with its parent, though its files say that it does.
    let inherits = |node: usize| {
        let is_stated = number(&given[node].element, "Visibility Inheritance") != Some(0.0);
        is_helper(given[node]) || (is_stated && !is_blenders(scene))
    };
    let parents: Vec<Option<usize>> = nodes.iter().map(|node| node.parent).collect();
    let mut hides_all_below = vec![true; given.len()];
    for (node, parent) in parents.iter().enumerate().rev() {
        let follows = inherits(node) && hides_all_below[node];
        parent.iter().for_each(|parent| hides_all_below[*parent] &= follows);
    }

    for (node, is_off) in switched_off(scene).into_iter().enumerate() {
        // A parent that hides all below it needs no help from this node.
        let above = |at: &usize| parents[*at].filter(|parent| inherits(*at) && !hides_all_below[*parent]);
        let deciders: Vec<usize> = std::iter::successors(Some(node), above).collect();
        let is_hidden = is_off || deciders.iter().any(|it| hidden[*it]);
        let keys_in = |own| combined(node, &deciders, own, &hidden).filter(|_| !is_off);
        let channels: Vec<Option<Channel>> = own_channels.iter().map(keys_in).collect();
        if !is_hidden && channels.iter().all(Option::is_none) {
            continue;
        }
        let is_hidden_whole = if is_off { given[node].children.is_empty() } else { hides_all_below[node] };
        let Some(switch) = (if is_hidden_whole { Some(node) } else { split_off(nodes, clips, node) }) else { continue };
        nodes[switch].is_hidden = is_hidden;
        for (clip, keys) in clips.iter_mut().zip(channels) {
            clip.channels.extend(keys.map(|keys| Channel { node: switch, ..keys }));
        }
    }
}
