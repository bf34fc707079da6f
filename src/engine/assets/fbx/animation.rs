//! Reads FBX takes as clips.

use super::aim::Aim;
use super::curves::{ChannelBuilder, key_times, number_at, property_curve};
use super::lens::Camera;
use super::load::bake_take;
use super::values::{file_nodes, quaternion, vector};
use super::{mesh, unplayed, visibility};
use crate::engine::assets::{Channel, Clip, Interpolation, ModelNode, Track};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;

/// In all of a file's clips. It is as many as a glTF may hold.
const MAX_NUMBERS: usize = 12 * limits::VERTICES;

#[derive(Default)]
pub struct Takes {
    pub clips: Vec<Clip>,
    /// The names of the keyed properties that no clip plays.
    pub unplayed: Vec<String>,
}

/// Takes with nothing in them, such as the one that Mixamo puts in every file, are left out.
pub fn read_all(scene: &ufbx::Scene, nodes: &[ModelNode], aims: &[Aim]) -> Result<Takes> {
    let mut takes = Takes::default();
    let mut numbers = 0;
    for take in &scene.anim_stacks {
        let name = &*take.element.name;
        let baked = bake_take(scene, take)?;
        let channels = read_channels(scene, &baked, nodes, aims).map_err(|error| error.within(name))?;
        numbers += channels.iter().map(|channel| channel.values.len()).sum::<usize>();
        ensure!(numbers <= MAX_NUMBERS, "its takes are over the limit of {MAX_NUMBERS} numbers");
        if !channels.is_empty() {
            takes.clips.push(Clip::new(name.into(), channels));
        }
        takes.unplayed.extend(unplayed::keyed_properties(scene, &baked));
    }
    Ok(takes)
}

fn read_channels(
    scene: &ufbx::Scene,
    take: &ufbx::BakedAnim,
    nodes: &[ModelNode],
    aims: &[Aim],
) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for baked in &take.nodes {
        // The first is ufbx's own root.
        let Some(node) = (baked.typed_id as usize).checked_sub(1) else { continue };
        channels.push(vector_channel(node, Track::Position, &baked.translation_keys)?);
        channels.push(vector_channel(node, Track::Scale, &baked.scale_keys)?);
        channels.push(rotation_channel(node, &baked.rotation_keys)?);
    }
    for (node, source) in file_nodes(scene).enumerate() {
        if let Some(camera) = Camera::of(scene, source) {
            channels.extend(camera.channels(take, node)?);
        }
        channels.extend(visibility::own_channel(take, source, node)?);
        if let Some(mesh) = &source.mesh {
            channels.push(weights_channel(take, mesh, node, &nodes[node].weights)?);
        }
    }
    channels.retain(|channel| !channel.times.is_empty());
    for aim in aims {
        aim.bake(take, nodes, &mut channels)?;
    }
    Ok(channels)
}

fn vector_channel(node: usize, track: Track, keys: &[ufbx::BakedVec3]) -> Result<Channel> {
    let mut channel = ChannelBuilder::new(node, track);
    for key in keys {
        channel.add_key(key.time, vector(key.value)?.to_array())?;
    }
    channel.finish()
}

fn rotation_channel(node: usize, keys: &[ufbx::BakedQuat]) -> Result<Channel> {
    let mut channel = ChannelBuilder::new(node, Track::Rotation);
    for key in keys {
        channel.add_key(key.time, quaternion(key.value).to_array())?;
    }
    channel.finish()
}

/// The file has a curve, in percent, for each morph that is keyed. A channel of ours holds all of a mesh's morphs.
fn weights_channel(take: &ufbx::BakedAnim, mesh: &ufbx::Mesh, node: usize, rest_weights: &[f64]) -> Result<Channel> {
    let mut curves = Vec::new();
    for morph in mesh::morphs(mesh) {
        // In older files, a morph's keys are on its mesh.
        let on_mesh = property_curve(take, &mesh.element, mesh::morph_name(morph))?;
        let on_morph = property_curve(take, &morph.element, "DeformPercent")?;
        curves.push(on_morph.or(on_mesh));
    }
    // A mesh with no positions was not read, and so has no weights.
    curves.truncate(rest_weights.len());

    let times = key_times(curves.iter().flatten());
    let width = curves.len();
    ensure!(times.len() * width <= limits::VERTICES, "its morphs are over the limit of {} keys", limits::VERTICES);
    let mut values = Vec::new();
    for time in &times {
        for (curve, rest_weight) in curves.iter().zip(rest_weights) {
            let weight = curve.as_ref().map_or(*rest_weight, |curve| number_at(curve, *time) / 100.0);
            values.push(weight as f32);
        }
    }
    let times = times.into_iter().map(|time| time as f32).collect();
    Ok(Channel { node, track: Track::Weights, interpolation: Interpolation::Linear, times, values, width })
}
