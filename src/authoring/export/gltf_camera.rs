//! A camera and its keys, as glTF.

use glam::DQuat;
use serde_json::json;

use super::Key;
use super::document::{Document, POINTER, Use};
use crate::engine::error::Result;
use crate::engine::math::Rate;

/// Seconds before a cut at which the outgoing picture is keyed once more, so that nothing glides across the cut.
const CUT_EDGE: f64 = 0.0005;

/// A number in a glTF camera, and its value in a frame.
type LensProperty<'a> = (&'a str, &'a dyn Fn(&Key) -> f64);

pub fn write(frames: &[Key], rate: Rate, binary: bool) -> Result<Vec<u8>> {
    let mut out = Document::default();
    let node = add_camera(&mut out, "camera", frames, (rate, 0));
    out.add("scenes", json!({ "nodes": [node] }));
    out.finish("camera", binary)
}

/// Returns its node. There must be some frames, the first of which comes `start` frames into the animation.
pub fn add_camera(out: &mut Document, name: &str, frames: &[Key], (rate, start): (Rate, u64)) -> usize {
    let mut keys = Vec::<([f32; 1], &Key)>::new();
    let first = &frames[0];
    for (frame, key) in (start..).zip(frames) {
        let time = rate.seconds_at(frame);
        // Late in a long film, single precision cannot tell the two times apart.
        let edge = ((time - CUT_EDGE) as f32).min((time as f32).next_down());
        let held = keys.last().filter(|last| key.cut && last.0[0] < edge).map(|last| ([edge], last.1));
        keys.extend(held.into_iter().chain([([time as f32], key)]));
    }
    let (times, keys): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
    let times = out.bounded(&times, Use::Other);
    let camera = out.add("cameras", json!({ "name": name }));
    let position = first.state.position;
    let rotation = first.state.rotation.normalize();
    let node =
        out.add("nodes", json!({ "name": name, "camera": camera, "translation": position, "rotation": rotation }));
    let positions: Vec<_> = keys.iter().map(|key| key.state.position.as_vec3().to_array()).collect();
    out.channel(json!({ "node": node, "path": "translation" }), times, &positions);
    let rotations = keys.iter().scan(rotation, |last: &mut DQuat, key| {
        *last = key.state.rotation.normalize() * key.state.rotation.dot(*last).signum();
        Some(last.as_quat().to_array())
    });
    out.channel(json!({ "node": node, "path": "rotation" }), times, &rotations.collect::<Vec<_>>());

    // A camera cannot change its kind. It is orthographic only if every frame is, and rests at its first true lens.
    let resting = frames.iter().find(|key| !key.is_flat()).unwrap_or(first);
    let aspect = resting.state.optics.aspect;
    let kind = if resting.is_flat() { "orthographic" } else { "perspective" };
    let mut lens = json!({
        "znear": frames.iter().map(|key| key.state.optics.near).fold(f64::MAX, f64::min),
        "zfar": frames.iter().map(|key| key.state.optics.far).fold(0.0, f64::max),
    });
    let zooms: &[LensProperty] = if resting.is_flat() {
        &[("ymag", &Key::half_height), ("xmag", &|key| key.half_height() * aspect)]
    } else {
        &[("yfov", &Key::fov), ("aspectRatio", &|_| aspect)]
    };
    for (name, value) in zooms {
        lens[name] = json!(value(resting));
        if frames.iter().any(|key| value(key) as f32 != value(resting) as f32) {
            let pointer = json!({ out.uses(POINTER): { "pointer": format!("/cameras/{camera}/{kind}/{name}") } });
            let values: Vec<_> = keys.iter().map(|key| [value(key) as f32]).collect();
            out.channel(json!({ "path": "pointer", "extensions": pointer }), times, &values);
        }
    }
    out.root["cameras"][camera] = json!({ "name": name, "type": kind, kind: lens });
    node
}
