//! A glTF file while it is being put together.

use std::collections::BTreeSet;

use base64::Engine;
use serde_json::{Value as Json, json};

use crate::engine::error::{Result, ensure, invalid};

pub const POINTER: &str = "KHR_animation_pointer";

#[derive(Default)]
pub struct Document {
    pub root: Json,
    bytes: Vec<u8>,
    extensions: BTreeSet<&'static str>,
    samplers: Vec<Json>,
    channels: Vec<Json>,
}

/// What an accessor's numbers are for. The values are glTF's own.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Other = 0,
    Vertices = 34962,
    Indices = 34963,
}

impl Document {
    /// Adds to one of the root's lists, and returns the place.
    pub fn add(&mut self, list: &str, item: Json) -> usize {
        let mut items = self.root[list].take().as_array_mut().map(std::mem::take).unwrap_or_default();
        items.push(item);
        let place = items.len() - 1;
        self.root[list] = Json::Array(items);
        place
    }

    /// Returns the extension's name.
    pub fn uses(&mut self, extension: &'static str) -> &'static str {
        self.extensions.insert(extension);
        extension
    }

    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>, used: Use) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start });
        if used != Use::Other {
            view["target"] = json!(used as u32);
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// `component` is glTF's number for the kind of the bytes.
    pub fn accessor(
        &mut self,
        (kind, component): (&str, u32),
        count: usize,
        bytes: impl IntoIterator<Item = u8>,
        used: Use,
    ) -> usize {
        let view = self.view(bytes, used);
        self.add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]], used: Use) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).copied().unwrap_or("MAT4");
        self.accessor((kind, 5126), values.len(), values.iter().flatten().flat_map(|it| it.to_le_bytes()), used)
    }

    /// The same with its bounds, which times and positions must have.
    pub fn bounded<const N: usize>(&mut self, values: &[[f32; N]], used: Use) -> usize {
        let accessor = self.floats(values, used);
        for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis: usize| values.iter().map(|it| it[axis]).reduce(pick).map(f64::from);
            self.root["accessors"][accessor][name] = json!((0..N).map(bound).collect::<Vec<_>>());
        }
        accessor
    }

    /// Adds to the one animation. `times` is an accessor.
    pub fn channel<const N: usize>(&mut self, target: Json, times: usize, values: &[[f32; N]]) {
        let output = self.floats(values, Use::Other);
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": target }));
        self.samplers.push(json!({ "input": times, "output": output, "interpolation": "LINEAR" }));
    }

    /// `animation` is the name of that.
    pub fn finish(mut self, animation: &str, binary: bool) -> Result<Vec<u8>> {
        ensure!(self.bytes.len() < 3 << 30, "the scene is over 3 GiB, which is near all that a .glb can hold");
        let root = &mut self.root;
        root["asset"] = json!({ "version": "2.0", "generator": concat!("shotcaller ", env!("CARGO_PKG_VERSION")) });
        (root["scene"], root["buffers"]) = (json!(0), json!([{ "byteLength": self.bytes.len() }]));
        if !self.channels.is_empty() {
            root["animations"] = json!([{ "name": animation, "samplers": self.samplers, "channels": self.channels }]);
        }
        if !self.extensions.is_empty() {
            root["extensionsUsed"] = json!(self.extensions);
        }
        if !binary {
            let encoded = base64::engine::general_purpose::STANDARD.encode(&self.bytes);
            root["buffers"][0]["uri"] = json!(format!("data:application/octet-stream;base64,{encoded}"));
            return Ok(format!("{root:#}\n").into_bytes());
        }
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: root.to_string().into_bytes().into(), bin: Some(self.bytes.into()) };
        glb.to_vec().map_err(|cause| invalid!("cannot make the GLB: {cause}"))
    }
}
