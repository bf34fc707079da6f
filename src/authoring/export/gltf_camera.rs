//! Writes an animated camera as glTF.

use glam::DQuat;
use gltf::json::{Accessor, Index};
use serde_json::json;

use super::camera_key::CameraKey;
use super::document::{Document, Encoding, Node, NodeIndex};
use crate::engine::error::Result;
use crate::engine::math::Rate;

/// Seconds before a cut at which the outgoing picture is keyed once more, so that nothing glides across the cut.
const KEY_BEFORE_CUT: f64 = 0.0005;
/// The extension that lets a channel animate a lens.
const POINTER_EXTENSION: &str = "KHR_animation_pointer";

/// A file with the camera alone.
pub fn write(frames: &[CameraKey], rate: Rate, encoding: Encoding) -> Result<Vec<u8>> {
    let mut document = Document::default();
    let node = add_camera(&mut document, "camera", frames, rate, 0);
    document.add_scene(None, vec![node]);
    document.finish("camera", encoding)
}

/// Adds a camera, its node and their channels. There must be at least one frame, and the first lies `start` frames
/// into the animation.
pub fn add_camera(document: &mut Document, name: &str, frames: &[CameraKey], rate: Rate, start: u64) -> NodeIndex {
    let channel_keys = ChannelKeys::add(document, frames, rate, start);
    let first = &frames[0].state;
    let node = document.add_node(Node {
        name: name.to_owned(),
        camera: Some(document.cameras.len()),
        translation: first.position.to_array().into(),
        rotation: first.rotation.normalize().to_array().into(),
        ..Node::default()
    });

    let positions: Vec<_> = channel_keys.keys.iter().map(|key| key.state.position.as_vec3().to_array()).collect();
    document.add_channel(json!({ "node": node, "path": "translation" }), channel_keys.times, &positions);
    let rotations = continuous_rotations(first.rotation.normalize(), &channel_keys.keys);
    document.add_channel(json!({ "node": node, "path": "rotation" }), channel_keys.times, &rotations);

    add_lens(document, name, frames, &channel_keys);
    node
}

/// The keys that all of a camera's channels share: one for each frame, and one more just before each cut.
struct ChannelKeys<'a> {
    times: Index<Accessor>,
    keys: Vec<&'a CameraKey>,
}

impl<'a> ChannelKeys<'a> {
    fn add(document: &mut Document, frames: &'a [CameraKey], rate: Rate, start: u64) -> ChannelKeys<'a> {
        let mut times: Vec<[f32; 1]> = Vec::new();
        let mut keys: Vec<&CameraKey> = Vec::new();
        for (frame, key) in (start..).zip(frames) {
            let time = rate.seconds_at(frame);
            // Late in a long film, single precision cannot tell the two times apart, so the next lower number is taken.
            let before_cut = ((time - KEY_BEFORE_CUT) as f32).min((time as f32).next_down());
            if key.follows_cut
                && times.last().is_some_and(|[last_time]| *last_time < before_cut)
                && let Some(outgoing) = keys.last().copied()
            {
                times.push([before_cut]);
                keys.push(outgoing);
            }
            times.push([time as f32]);
            keys.push(key);
        }
        ChannelKeys { times: document.add_bounded_floats(&times, None), keys }
    }
}

/// Each quaternion has the sign that is nearer to the one before, so that a reader interpolates the short way round.
fn continuous_rotations(mut last: DQuat, keys: &[&CameraKey]) -> Vec<[f32; 4]> {
    let mut rotations = Vec::with_capacity(keys.len());
    for key in keys {
        last = key.state.rotation.normalize() * key.state.rotation.dot(last).signum();
        rotations.push(last.as_quat().to_array());
    }
    rotations
}

/// Adds the glTF camera itself, with a channel for each of its numbers that changes.
fn add_lens(document: &mut Document, name: &str, frames: &[CameraKey], channel_keys: &ChannelKeys) {
    // A glTF camera cannot change its kind, so it is orthographic only if every frame is.
    let rest = frames.iter().find(|key| !key.is_orthographic()).unwrap_or(&frames[0]);
    let kind = if rest.is_orthographic() { "orthographic" } else { "perspective" };
    let aspect = rest.state.optics.aspect;
    let camera = document.cameras.len();

    let mut lens = json!({
        "znear": frames.iter().map(|key| key.state.optics.near).fold(f64::MAX, f64::min),
        "zfar": frames.iter().map(|key| key.state.optics.far).fold(0.0, f64::max),
    });
    let mut set = |property: &str, value: &dyn Fn(&CameraKey) -> f64| {
        lens[property] = json!(value(rest));
        if frames.iter().any(|key| value(key) as f32 != value(rest) as f32) {
            let pointer = format!("/cameras/{camera}/{kind}/{property}");
            let target = json!({ "path": "pointer", "extensions": { POINTER_EXTENSION: { "pointer": pointer } } });
            let values: Vec<_> = channel_keys.keys.iter().map(|key| [value(key) as f32]).collect();
            document.use_extension(POINTER_EXTENSION);
            document.add_channel(target, channel_keys.times, &values);
        }
    };
    if rest.is_orthographic() {
        set("ymag", &CameraKey::half_height);
        set("xmag", &|key| key.half_height() * aspect);
    } else {
        set("yfov", &CameraKey::fov);
        set("aspectRatio", &|_| aspect);
    }
    document.cameras.push(json!({ "name": name, "type": kind, kind: lens }));
}
