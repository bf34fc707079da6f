//! Reads glTF animations as clips. Lenses and visibility are animated through KHR_animation_pointer.

use gltf::json::Root;
use gltf::json::animation::{self, Property, Sampler};
use serde_json::Value as Json;

use super::file::File;
use super::hierarchy::Hierarchy;
use super::lookup::{get, items_mut, valid};
use crate::engine::assets::{Channel, Clip, Interpolation, Track};
use crate::engine::error::{Result, ensure};

/// A channel that names its target by a JSON pointer.
pub struct Pointer {
    animation: usize,
    sampler: usize,
    /// Such as `/cameras/0/perspective/yfov`.
    path: String,
}

/// What one of the file's channels animates.
struct Target {
    /// The file's indices of them. Several nodes may hold one camera.
    nodes: Vec<usize>,
    track: Track,
}

/// Removes the channels that have a pointer or have no node, and returns the pointers.
pub fn take_pointers(json: &mut Json) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for (index, animation) in items_mut(json, "animations").enumerate() {
        let Some(channels) = animation.get_mut("channels").and_then(Json::as_array_mut) else { continue };
        channels.retain(|channel| {
            let target = &channel["target"];
            let Some(path) = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str() else {
                return !target["node"].is_null();
            };
            if let Some(sampler) = channel["sampler"].as_u64() {
                pointers.push(Pointer { animation: index, sampler: sampler as usize, path: path.to_owned() });
            }
            false
        });
    }
    pointers
}

impl Pointer {
    /// None for a property that is not played, such as a material's.
    fn target(&self, root: &Root) -> Option<Target> {
        let parts: Vec<&str> = self.path.splitn(4, '/').collect();
        let ["", list, index, property] = parts[..] else { return None };
        let index: usize = index.parse().ok()?;
        let track = match (list, property) {
            ("nodes", "translation") => Track::Position,
            ("nodes", "rotation") => Track::Rotation,
            ("nodes", "scale") => Track::Scale,
            ("nodes", "weights") => Track::Weights,
            ("nodes", "extensions/KHR_node_visibility/visible") => Track::Visible,
            ("cameras", "perspective/yfov") => Track::Fov,
            ("cameras", "orthographic/ymag") => Track::OrthoSize,
            ("cameras", "perspective/znear" | "orthographic/znear") => Track::Near,
            ("cameras", "perspective/zfar" | "orthographic/zfar") => Track::Far,
            _ => return None,
        };
        let holds_camera = |node: &usize| root.nodes[*node].camera.is_some_and(|camera| camera.value() == index);
        let nodes = if list == "nodes" { vec![index] } else { (0..root.nodes.len()).filter(holds_camera).collect() };
        Some(Target { nodes, track })
    }

    /// A picture's width follows from its height and its shape, so nothing is lost by not playing it.
    fn is_of_picture_width(&self) -> bool {
        self.path.ends_with("/orthographic/xmag") || self.path.ends_with("/perspective/aspectRatio")
    }
}

/// A note on what the pointers animate that is not played, if there is any.
pub fn note_on_unplayed(root: &Root, pointers: &[Pointer]) -> Option<String> {
    let mut unplayed =
        pointers.iter().filter(|pointer| pointer.target(root).is_none() && !pointer.is_of_picture_width());
    let first = &unplayed.next()?.path;
    Some(match unplayed.count() {
        0 => format!("its animation of {first} is not played"),
        more => format!("its animation of {first} and {more} more is not played"),
    })
}

pub fn read_all(file: &File, hierarchy: &Hierarchy, pointers: &[Pointer]) -> Result<Vec<Clip>> {
    let mut clips = Vec::new();
    for index in 0..file.root.animations.len() {
        let clip = read_clip(file, index, hierarchy, pointers);
        clips.push(clip.map_err(|error| error.within(format_args!("animation {index}")))?);
    }
    Ok(clips)
}

fn read_clip(file: &File, index: usize, hierarchy: &Hierarchy, pointers: &[Pointer]) -> Result<Clip> {
    let animation = &file.root.animations[index];
    let mut targets_and_samplers = Vec::new();
    for channel in &animation.channels {
        let track = match valid(&channel.target.path, "animated property")? {
            Property::Translation => Track::Position,
            Property::Rotation => Track::Rotation,
            Property::Scale => Track::Scale,
            Property::MorphTargetWeights => Track::Weights,
        };
        let target = Target { nodes: vec![channel.target.node.value()], track };
        targets_and_samplers.push((target, channel.sampler.value()));
    }
    for pointer in pointers.iter().filter(|pointer| pointer.animation == index) {
        if let Some(target) = pointer.target(file.root) {
            targets_and_samplers.push((target, pointer.sampler));
        }
    }

    let mut channels = Vec::new();
    for (target, sampler) in targets_and_samplers {
        for file_index in target.nodes {
            let Some(node) = hierarchy.model_index(file_index)? else { continue };
            channels.push(read_channel(file, node, target.track, get(&animation.samplers, sampler, "sampler")?)?);
        }
    }
    let name = animation.name.clone().unwrap_or_else(|| format!("clip{}", index + 1));
    Ok(Clip::new(name.into(), channels))
}

fn read_channel(file: &File, node: usize, track: Track, sampler: &Sampler) -> Result<Channel> {
    let times = file.floats::<1>(sampler.input)?.into_flattened();
    let values: Vec<f32> = file.elements(sampler.output)?.numbers.iter().map(|number| *number as f32).collect();
    ensure!(!times.is_empty() && times.is_sorted(), "its key times are missing or out of order");
    let interpolation = match valid(&sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    };
    let entries = if interpolation == Interpolation::Cubic { 3 * times.len() } else { times.len() };
    let width = match track {
        Track::Position | Track::Scale => 3,
        Track::Rotation => 4,
        Track::Weights => values.len() / entries,
        _ => 1,
    };
    ensure!(values.len() == width * entries, "it has {} numbers for {} keys", values.len(), times.len());
    Ok(Channel { node, track, interpolation, times, values, width })
}
