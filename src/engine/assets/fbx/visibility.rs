//! Hides what an FBX hides, at rest and in its takes.
//!
//! A hidden node of ours hides all that is below it. In the file, a child may show under a hidden parent. Such a parent
//! is left showing here, and its mesh and its light move to a new child that is hidden alone.

use std::collections::{BTreeMap, BTreeSet};

use super::curves::{key_times, number_at, property_curve};
use super::load::is_from_blender;
use super::values::{file_nodes, model_index, number_property};
use crate::engine::assets::{Channel, Clip, Interpolation, ModelNode, Track};
use crate::engine::error::Result;

/// A change of visibility that takes more seconds than this is a fade, which shows throughout. A shorter one is a
/// switch.
const FADE_SECONDS: f32 = 0.1;

/// The channels from [`own_channel`] in one clip, by their nodes.
type OwnChannels = BTreeMap<usize, Channel>;

/// The keys of a node's own `Visibility`, with no regard to its parents. [`apply`] takes account of those.
pub fn own_channel(take: &ufbx::BakedAnim, source: &ufbx::Node, node: usize) -> Result<Option<Channel>> {
    let Some(curve) = property_curve(take, &source.element, "Visibility")? else { return Ok(None) };
    let shows_from = |key: usize| {
        let is_fade = curve.times.get(key + 1).is_some_and(|next| next - curve.times[key] > FADE_SECONDS);
        curve.values[key] > 0.0 || (is_fade && curve.values[key + 1] > 0.0)
    };
    let values = (0..curve.times.len()).map(|key| f32::from(shows_from(key))).collect();
    Ok(Some(visibility_channel(node, curve.times, values)))
}

fn visibility_channel(node: usize, times: Vec<f32>, values: Vec<f32>) -> Channel {
    Channel { node, track: Track::Visible, interpolation: Interpolation::Step, times, values, width: 1 }
}

/// Hides the nodes that the file hides at rest. In the clips, it replaces the channels from [`own_channel`] with ones
/// that show and hide the same things by our rule.
pub fn apply(scene: &ufbx::Scene, nodes: &mut Vec<ModelNode>, clips: &mut [Clip]) {
    let hidden = hidden_at_rest(scene);
    let disabled = disabled_shapes(scene);
    let inheritance = Inheritance::of(scene, nodes);
    let own_channels: Vec<OwnChannels> = clips.iter_mut().map(take_own_channels).collect();

    for (node, source) in file_nodes(scene).enumerate() {
        if disabled[node] {
            let to_hide = if source.children.is_empty() { Some(node) } else { split_off_shape(nodes, clips, node) };
            if let Some(to_hide) = to_hide {
                nodes[to_hide].is_hidden = true;
            }
            continue;
        }

        let controllers = inheritance.controllers(node);
        let is_hidden = controllers.iter().any(|controller| hidden[*controller]);
        let channels: Vec<Option<Channel>> =
            own_channels.iter().map(|own| combined_channel(&controllers, own, &hidden)).collect();
        if !is_hidden && channels.iter().all(Option::is_none) {
            continue;
        }
        let to_hide = if inheritance.hides_all_below[node] { Some(node) } else { split_off_shape(nodes, clips, node) };
        let Some(to_hide) = to_hide else { continue };
        nodes[to_hide].is_hidden = is_hidden;
        for (clip, channel) in clips.iter_mut().zip(channels) {
            if let Some(channel) = channel {
                clip.channels.push(Channel { node: to_hide, ..channel });
            }
        }
    }
}

fn take_own_channels(clip: &mut Clip) -> OwnChannels {
    let taken = clip.channels.extract_if(.., |channel| channel.track == Track::Visible);
    taken.map(|channel| (channel.node, channel)).collect()
}

/// Which nodes the file hides along with their parents. Each list has an entry for each of the file's nodes.
struct Inheritance {
    parents: Vec<Option<usize>>,
    is_hidden_with_parent: Vec<bool>,
    /// Whether the file's rule for the node is ours: hiding it hides all that is below it.
    hides_all_below: Vec<bool>,
}

impl Inheritance {
    fn of(scene: &ufbx::Scene, nodes: &[ModelNode]) -> Inheritance {
        let inherits = |node: &ufbx::Node| {
            let is_stated = number_property(&node.element, "Visibility Inheritance") != Some(0.0);
            // Blender hides no child with its parent, though its files say that it does.
            is_helper(node) || (is_stated && !is_from_blender(scene))
        };
        let is_hidden_with_parent: Vec<bool> = file_nodes(scene).map(inherits).collect();
        let parents: Vec<Option<usize>> = nodes.iter().map(|node| node.parent).collect();
        let mut hides_all_below = vec![true; parents.len()];
        for (node, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                hides_all_below[*parent] &= is_hidden_with_parent[node] && hides_all_below[node];
            }
        }
        Inheritance { parents, is_hidden_with_parent, hides_all_below }
    }

    /// The nodes that must all show for this one to: itself, and the ancestors that it inherits from. An ancestor that
    /// hides all below it does so by our own rule, and so is not among them.
    fn controllers(&self, node: usize) -> Vec<usize> {
        let mut controllers = vec![node];
        let mut child = node;
        while let Some(parent) = self.parents[child]
            && self.is_hidden_with_parent[child]
            && !self.hides_all_below[parent]
        {
            controllers.push(parent);
            child = parent;
        }
        controllers
    }
}

/// Whether ufbx added the node, to hold a part of its parent's transform.
fn is_helper(node: &ufbx::Node) -> bool {
    node.is_geometry_transform_helper || node.is_scale_helper
}

/// Whether each node is hidden at rest by its own doing. Of a group's levels of detail, only the finest shows.
fn hidden_at_rest(scene: &ufbx::Scene) -> Vec<bool> {
    let is_hidden = |node: &ufbx::Node| number_property(&node.element, "Visibility").is_some_and(|value| value <= 0.0);
    let mut hidden: Vec<bool> = file_nodes(scene).map(is_hidden).collect();
    for group in &scene.lod_groups {
        let finest = group.lod_levels.iter().position(|level| level.display != ufbx::LodDisplay::Hide).unwrap_or(0);
        for holder in &group.element.instances {
            for (level, child) in holder.children.iter().filter(|child| !is_helper(child)).enumerate() {
                if level != finest
                    && let Some(node) = model_index(child)
                {
                    hidden[node] = true;
                }
            }
        }
    }
    hidden
}

/// Whether each node has a mesh or a light that is switched off for good: by `Show`, or by being on a hidden layer.
fn disabled_shapes(scene: &ufbx::Scene) -> Vec<bool> {
    let hidden_layers = scene.display_layers.iter().filter(|layer| !layer.visible);
    let mut on_hidden_layer: BTreeSet<usize> =
        hidden_layers.flat_map(|layer| &layer.nodes).filter_map(model_index).collect();
    // In Maya alone, a layer holds all that is below its nodes.
    let is_from_maya = &*scene.metadata.original_application.name == "Maya";

    let mut disabled = Vec::new();
    for (index, node) in file_nodes(scene).enumerate() {
        let parent = node.parent.as_deref();
        let has_layer_of_parent = is_from_maya || is_helper(node);
        if has_layer_of_parent && parent.and_then(model_index).is_some_and(|parent| on_hidden_layer.contains(&parent)) {
            on_hidden_layer.insert(index);
        }
        // Such a helper holds what is really its parent's mesh.
        let owner = if node.is_geometry_transform_helper { parent.unwrap_or(node) } else { node };
        let is_off = on_hidden_layer.contains(&index) || number_property(&owner.element, "Show") == Some(0.0);
        disabled.push(is_off && (node.mesh.is_some() || node.light.is_some()));
    }
    disabled
}

/// Moves a node's mesh and its light to a new child, which can be hidden alone. Returns that, if the node has either.
fn split_off_shape(nodes: &mut Vec<ModelNode>, clips: &mut [Clip], node: usize) -> Option<usize> {
    if nodes[node].mesh.is_empty() && nodes[node].lamp.is_none() {
        return None;
    }
    let mut shape = std::mem::take(&mut nodes[node]);
    let holder = &mut nodes[node];
    holder.name = shape.name.clone();
    holder.parent = shape.parent.replace(node);
    holder.pose = std::mem::take(&mut shape.pose);
    holder.lens = shape.lens.take();
    shape.name = format!("{}_shape", holder.name).into();

    let shape_index = nodes.len();
    nodes.push(shape);
    for channel in clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        if channel.node == node && channel.track == Track::Weights {
            channel.node = shape_index;
        }
    }
    Some(shape_index)
}

/// The keys of a node that shows while all its controllers do. None if that is always as at rest.
fn combined_channel(controllers: &[usize], own: &OwnChannels, hidden: &[bool]) -> Option<Channel> {
    let shows_at =
        |node: usize, time: f64| own.get(&node).map_or(!hidden[node], |channel| number_at(channel, time) > 0.0);
    let times = key_times(controllers.iter().filter_map(|node| own.get(node)));
    let shows: Vec<bool> = times.iter().map(|time| controllers.iter().all(|node| shows_at(*node, *time))).collect();
    let shows_at_rest = controllers.iter().all(|node| !hidden[*node]);
    if !shows.contains(&!shows_at_rest) {
        return None;
    }
    let times = times.into_iter().map(|time| time as f32).collect();
    Some(visibility_channel(controllers[0], times, shows.into_iter().map(f32::from).collect()))
}
