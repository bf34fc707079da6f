//! FBX takes, baked to straight lines between keys, since their curves turn through Euler angles and pivots.

use super::aim::Aim;
use super::curves::{channel, curve, key_times, number_at};
use super::lens::Camera;
use super::{allocator, explain, mesh, quat, unplayed, vector, visibility};
use crate::engine::assets::{Channel, Clip, Interpolation, ModelNode, Track};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;

/// The most straight lines for a curve between two keys. ufbx's own 32 would show in a camera's slow move.
const LINES_BETWEEN_KEYS: usize = 1024;

#[derive(Default)]
pub struct Takes {
    pub clips: Vec<Clip>,
    /// The keyed properties that no clip plays.
    pub unplayed: Vec<String>,
}

/// Takes with nothing in them, such as the one that Mixamo puts in every file, are left out.
pub fn read_all(scene: &ufbx::Scene, nodes: &[ModelNode], aims: &[Aim]) -> Result<Takes> {
    let mut takes = Takes::default();
    let mut numbers = 0;
    for take in scene.anim_stacks.iter() {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            max_keyframe_segments: LINES_BETWEEN_KEYS,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(explain)?;
        let channels = channels(scene, &baked, nodes, aims).map_err(|error| error.within(&*take.element.name))?;
        numbers += channels.iter().map(|channel| channel.values.len()).sum::<usize>();
        ensure!(numbers <= 12 * limits::VERTICES, "its takes are over the limit of {} numbers", 12 * limits::VERTICES);
        takes.clips.extend((!channels.is_empty()).then(|| Clip::new((*take.element.name).into(), channels)));
        takes.unplayed.extend(unplayed::keyed_properties(scene, &baked));
    }
    Ok(takes)
}

fn channels(scene: &ufbx::Scene, take: &ufbx::BakedAnim, nodes: &[ModelNode], aims: &[Aim]) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for keys in take.nodes.iter() {
        let Some(node) = (keys.typed_id as usize).checked_sub(1) else { continue };
        for (track, keys) in [(Track::Position, &keys.translation_keys), (Track::Scale, &keys.scale_keys)] {
            let keys = keys.iter().map(|key| (key.time, vector(key.value).map(|it| it.to_array())));
            channels.push(channel(node, track, keys)?);
        }
        let rotations = keys.rotation_keys.iter().map(|key| (key.time, Ok(quat(key.value).to_array())));
        channels.push(channel(node, Track::Rotation, rotations)?);
    }
    for (node, given) in scene.nodes.iter().skip(1).enumerate() {
        if let Some(camera) = Camera::of(scene, given) {
            channels.extend(camera.channels(take, node)?);
        }
        channels.extend(visibility::own_channel(take, given, node)?);
        let mut percents = Vec::new();
        if let Some(mesh) = &given.mesh {
            for morph in mesh::channels(mesh) {
                // In older files, a morph's keys are on its mesh.
                let on_mesh = curve(take, &mesh.element, mesh::morph_name(morph))?;
                percents.push(curve(take, &morph.element, "DeformPercent")?.or(on_mesh));
            }
        }
        percents.truncate(nodes[node].weights.len());
        channels.push(all_weights(node, &percents, &nodes[node].weights)?);
    }
    channels.retain(|channel| !channel.times.is_empty());
    for aim in aims {
        aim.bake(take, nodes, &mut channels)?;
    }
    Ok(channels)
}

/// The file has a curve for each morph that is keyed, and a channel of ours holds all of a mesh's morphs.
fn all_weights(node: usize, percents: &[Option<Channel>], at_rest: &[f64]) -> Result<Channel> {
    let times = key_times(percents.iter().flatten());
    let width = percents.len();
    ensure!(times.len() * width <= limits::VERTICES, "its morphs are over the limit of {} keys", limits::VERTICES);
    let mut values = Vec::new();
    for time in &times {
        for (keys, at_rest) in percents.iter().zip(at_rest) {
            values.push(keys.as_ref().map_or(*at_rest, |keys| number_at(keys, *time) / 100.0) as f32);
        }
    }
    let times = times.into_iter().map(|time| time as f32).collect();
    Ok(Channel { node, track: Track::Weights, interpolation: Interpolation::Linear, times, values, width })
}
