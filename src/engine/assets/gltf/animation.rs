//! glTF animations, with lenses and visibility animated through KHR_animation_pointer.

use gltf::json::animation::{Interpolation as Given, Property};
use gltf::json::{self};

use super::{File, get, valid};
use crate::engine::assets::{Channel, Clip, Interpolation, Track};
use crate::engine::error::{Result, ensure};

/// A channel that names its target by a JSON pointer.
pub struct Pointer {
    animation: usize,
    sampler: usize,
    path: String,
}

/// Removes the channels that have no node, and returns those of them that have a pointer.
pub fn take_pointers(json: &mut serde_json::Value) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for (animation, given) in super::extensions::items_mut(json, "animations").enumerate() {
        let Some(channels) = given.get_mut("channels").and_then(|list| list.as_array_mut()) else { continue };
        channels.retain(|channel| {
            let path = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
            if let Some((path, sampler)) = path.zip(channel["sampler"].as_u64()) {
                pointers.push(Pointer { animation, sampler: sampler as usize, path: path.to_owned() });
            }
            path.is_none() && !channel["target"]["node"].is_null()
        });
    }
    pointers
}

/// The nodes and the track that a pointer names. Materials and the like name none.
fn pointed(root: &json::Root, path: &str) -> Option<(Vec<usize>, Track)> {
    let parts: Vec<&str> = path.splitn(4, '/').collect();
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
    Some((if list == "nodes" { vec![index] } else { (0..root.nodes.len()).filter(holds_camera).collect() }, track))
}

/// A note on what the pointers animate that is not played, if there is any.
pub fn unplayed(root: &json::Root, pointers: &[Pointer]) -> Option<String> {
    // The picture's width follows from its height and its shape.
    let is_width = |path: &str| path.ends_with("/orthographic/xmag") || path.ends_with("/perspective/aspectRatio");
    let paths = pointers.iter().map(|pointer| &pointer.path);
    let mut paths = paths.filter(|path| pointed(root, path).is_none() && !is_width(path));
    let first = paths.next()?;
    let more = paths.count();
    Some(format!(
        "its animation of {first}{} is not played",
        if more > 0 { format!(" and {more} more") } else { "".into() }
    ))
}

pub fn read_all(file: &File, slots: &[Option<usize>], pointers: &[Pointer]) -> Result<Vec<Clip>> {
    let each = (0..file.root.animations.len())
        .map(|index| clip(file, index, slots, pointers).map_err(|e| e.within(format_args!("animation {index}"))));
    each.collect()
}

fn clip(file: &File, index: usize, slots: &[Option<usize>], pointers: &[Pointer]) -> Result<Clip> {
    let given = &file.root.animations[index];
    let mut targets = Vec::new();
    for channel in &given.channels {
        let track = match valid(&channel.target.path, "animated property")? {
            Property::Translation => Track::Position,
            Property::Rotation => Track::Rotation,
            Property::Scale => Track::Scale,
            Property::MorphTargetWeights => Track::Weights,
        };
        targets.push((channel.target.node.value(), track, channel.sampler.value()));
    }
    for pointer in pointers.iter().filter(|pointer| pointer.animation == index) {
        if let Some((nodes, track)) = pointed(file.root, &pointer.path) {
            targets.extend(nodes.into_iter().map(|node| (node, track, pointer.sampler)));
        }
    }
    let mut channels = Vec::new();
    for (node, track, sampler) in targets {
        if let Some(slot) = *get(slots, node, "node")? {
            channels.push(channel(file, slot, track, get(&given.samplers, sampler, "sampler")?)?);
        }
    }
    let name = given.name.clone().unwrap_or_else(|| format!("clip{}", index + 1));
    Ok(Clip::new(name.into(), channels))
}

fn channel(file: &File, node: usize, track: Track, sampler: &json::animation::Sampler) -> Result<Channel> {
    let times = file.floats::<1>(sampler.input)?.concat();
    let values: Vec<f32> = file.numbers(sampler.output)?.0.into_iter().map(|number| number as f32).collect();
    ensure!(!times.is_empty() && times.is_sorted(), "its key times are missing or out of order");
    let (interpolation, entries) = match valid(&sampler.interpolation, "interpolation")? {
        Given::Step => (Interpolation::Step, times.len()),
        Given::Linear => (Interpolation::Linear, times.len()),
        Given::CubicSpline => (Interpolation::Cubic, 3 * times.len()),
    };
    let width = match track {
        Track::Position | Track::Scale => 3,
        Track::Rotation => 4,
        Track::Weights => values.len() / entries,
        _ => 1,
    };
    ensure!(values.len() == width * entries, "it has {} numbers for {} keys", values.len(), times.len());
    Ok(Channel { node, track, interpolation, times, values, width })
}
