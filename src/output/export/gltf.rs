//! A glTF file with one camera and one animation.

use base64::Engine;
use glam::DQuat;
use serde_json::{Value as Json, json};

use super::Key;
use crate::error::{Result, invalid};
use crate::math::Rate;

const POINTER: &str = "KHR_animation_pointer";
/// Seconds before a cut at which the outgoing picture is keyed once more, so that nothing glides across the cut.
const CUT_EDGE: f64 = 0.0005;

/// A number in a glTF camera, and its value in a frame.
type LensProperty<'a> = (&'a str, &'a dyn Fn(&Key) -> f64);

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    views: Vec<Json>,
    accessors: Vec<Json>,
    samplers: Vec<Json>,
    channels: Vec<Json>,
}

impl Writer {
    fn accessor(&mut self, kind: &str, count: usize, numbers: impl Iterator<Item = f64>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(numbers.flat_map(|number| (number as f32).to_le_bytes()));
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }));
        self.accessors
            .push(json!({ "bufferView": self.views.len() - 1, "componentType": 5126, "count": count, "type": kind }));
        self.accessors.len() - 1
    }

    /// The times are the first accessor.
    fn channel<const N: usize>(&mut self, target: Json, values: Vec<[f64; N]>) {
        let output =
            self.accessor(["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1], values.len(), values.into_iter().flatten());
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": target }));
        self.samplers.push(json!({ "input": 0, "output": output, "interpolation": "LINEAR" }));
    }
}

pub fn write(frames: &[Key], rate: Rate, binary: bool) -> Result<Vec<u8>> {
    let mut keys: Vec<(f64, &Key)> = Vec::new();
    for (frame, key) in (0..).zip(frames) {
        let time = rate.seconds_at(frame);
        // Late in a long film, single precision cannot tell the two times apart.
        let edge = f64::from(((time - CUT_EDGE) as f32).min((time as f32).next_down()));
        let held = keys.last().filter(|last| key.cut && (last.0 as f32) < edge as f32).map(|last| (edge, last.1));
        keys.extend(held.into_iter().chain([(time, key)]));
    }
    let (first, last_time) = keys
        .first()
        .zip(keys.last())
        .map(|(first, last)| (first.1, last.0))
        .ok_or_else(|| invalid!("there are no frames"))?;

    let mut out = Writer::default();
    out.accessor("SCALAR", keys.len(), keys.iter().map(|key| key.0));
    (out.accessors[0]["min"], out.accessors[0]["max"]) = (json!([0.0]), json!([f64::from(last_time as f32)]));
    out.channel(
        json!({ "node": 0, "path": "translation" }),
        keys.iter().map(|key| key.1.state.position.to_array()).collect(),
    );
    let rotations = keys.iter().scan(first.state.rotation, |last: &mut DQuat, (_, key)| {
        *last = key.state.rotation.normalize() * key.state.rotation.dot(*last).signum();
        Some(last.to_array())
    });
    out.channel(json!({ "node": 0, "path": "rotation" }), rotations.collect());

    let (aspect, flat) = (first.state.optics.aspect, first.state.optics.slope == 0.0);
    let kind = if flat { "orthographic" } else { "perspective" };
    let mut lens = json!({
        "znear": frames.iter().map(|key| key.state.optics.near).fold(f64::MAX, f64::min),
        "zfar": frames.iter().map(|key| key.state.optics.far).fold(0.0, f64::max),
    });
    let zooms: &[LensProperty] = if flat {
        &[("ymag", &Key::half_height), ("xmag", &|key| key.half_height() * aspect)]
    } else {
        &[("yfov", &Key::fov), ("aspectRatio", &|_| aspect)]
    };
    for (name, value) in zooms {
        lens[name] = json!(value(first));
        if frames.iter().any(|key| value(key) as f32 != value(first) as f32) {
            let target = json!({ "path": "pointer", "extensions": { POINTER: { "pointer": format!("/cameras/0/{kind}/{name}") } } });
            out.channel(target, keys.iter().map(|key| [value(key.1)]).collect());
        }
    }

    let mut root = json!({
        "asset": { "version": "2.0", "generator": concat!("shotcaller ", env!("CARGO_PKG_VERSION")) },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "camera", "camera": 0, "translation": first.state.position, "rotation": first.state.rotation.normalize() }],
        "cameras": [{ "name": "camera", "type": kind, kind: lens }],
        "animations": [{ "name": "camera", "samplers": out.samplers, "channels": out.channels }],
        "accessors": out.accessors,
        "bufferViews": out.views,
        "buffers": [{ "byteLength": out.bytes.len() }],
    });
    if out.channels.len() > 2 {
        root["extensionsUsed"] = json!([POINTER]);
    }
    if !binary {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&out.bytes);
        root["buffers"][0]["uri"] = json!(format!("data:application/octet-stream;base64,{encoded}"));
        return Ok(format!("{root:#}\n").into_bytes());
    }
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: root.to_string().into_bytes().into(), bin: Some(out.bytes.into()) };
    glb.to_vec().map_err(|cause| invalid!("cannot make the GLB: {cause}"))
}
