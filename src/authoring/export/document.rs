//! A glTF file while it is being put together: its JSON, its one buffer and its one animation.
//!
//! The JSON is held in `gltf::json`'s types, except where those would lose something that is written here:
//!
//! - Nodes, cameras and lights hold `f32` there, and ours are written in double precision.
//! - Nodes and meshes need `extras`. The crate has those only with a feature that also changes how models are read.
//! - A channel must have a node there, and the channels of `KHR_animation_pointer` have none.

use std::collections::BTreeSet;

use base64::Engine;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::animation::{Interpolation, Sampler};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self as schema, Accessor, Index};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::engine::error::{Result, ensure, invalid};

/// A .glb gives its length in 32 bits. This leaves a quarter of that for the JSON.
const MAX_BUFFER_BYTES: usize = 3 << 30;
pub const LIGHTS_EXTENSION: &str = "KHR_lights_punctual";

pub type NodeIndex = Index<schema::Node>;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// A .gltf, with its buffer in base64.
    Text,
    /// A .glb.
    Binary,
}

/// Each list of numbers is left out of the file if it is empty.
#[derive(Default, Serialize)]
pub struct Node {
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<NodeIndex>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub translation: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rotation: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scale: Vec<f64>,
    /// The weights of its mesh's morph targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Index<Mesh>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin: Option<Index<schema::Skin>>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub extensions: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub extras: Json,
}

#[derive(Clone, Serialize)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<schema::mesh::Primitive>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub extras: Json,
}

#[derive(Default)]
pub struct Document {
    /// Everything but the lists below.
    pub root: schema::Root,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub cameras: Vec<Json>,
    pub lights: Vec<Json>,
    channels: Vec<Json>,
    samplers: Vec<Sampler>,
    extensions_used: BTreeSet<&'static str>,
    buffer: Vec<u8>,
}

impl Document {
    pub fn use_extension(&mut self, name: &'static str) {
        self.extensions_used.insert(name);
    }

    pub fn add_node(&mut self, node: Node) -> NodeIndex {
        self.nodes.push(node);
        Index::new(self.nodes.len() as u32 - 1)
    }

    pub fn add_scene(&mut self, name: Option<String>, nodes: Vec<NodeIndex>) {
        let scene = self.root.push(schema::Scene { name, nodes, extensions: None, extras: Default::default() });
        self.root.scene = Some(scene);
    }

    /// Appends bytes to the buffer. `target` is given for vertices and for indices.
    pub fn add_view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<Target>) -> Index<View> {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let length = self.buffer.len() - start;
        // The next view must be aligned for its numbers.
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: length.into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    pub fn add_accessor(
        &mut self,
        view: Index<View>,
        shape: Type,
        component: ComponentType,
        count: usize,
    ) -> Index<Accessor> {
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            type_: Valid(shape),
            component_type: Valid(GenericComponentType(component)),
            count: count.into(),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    /// `N` is from 1 to 4, or 16 for matrices.
    pub fn add_floats<const N: usize>(&mut self, values: &[[f32; N]], target: Option<Target>) -> Index<Accessor> {
        let shape = match N {
            1 => Type::Scalar,
            2 => Type::Vec2,
            3 => Type::Vec3,
            4 => Type::Vec4,
            _ => Type::Mat4,
        };
        let view = self.add_view(values.as_flattened().iter().flat_map(|number| number.to_le_bytes()), target);
        self.add_accessor(view, shape, ComponentType::F32, values.len())
    }

    /// Like [`Document::add_floats`], with the minimum and maximum that glTF requires of times and positions.
    pub fn add_bounded_floats<const N: usize>(
        &mut self,
        values: &[[f32; N]],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let bound = |pick: fn(f32, f32) -> f32| -> Json {
            (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect()
        };
        let index = self.add_floats(values, target);
        let accessor = &mut self.root.accessors[index.value()];
        accessor.min = Some(bound(f32::min));
        accessor.max = Some(bound(f32::max));
        index
    }

    /// Adds a linearly interpolated channel to the animation. `target` is the JSON that says what it animates.
    pub fn add_channel<const N: usize>(&mut self, target: Json, times: Index<Accessor>, values: &[[f32; N]]) {
        let sampler = Sampler {
            input: times,
            output: self.add_floats(values, None),
            interpolation: Valid(Interpolation::Linear),
            extensions: None,
            extras: Default::default(),
        };
        let sampler = Index::push(&mut self.samplers, sampler);
        self.channels.push(json!({ "sampler": sampler, "target": target }));
    }

    /// The bytes of the file.
    pub fn finish(mut self, animation_name: &str, encoding: Encoding) -> Result<Vec<u8>> {
        ensure!(
            self.buffer.len() < MAX_BUFFER_BYTES,
            "the scene is over 3 GiB, which is near all that a .glb can hold"
        );
        self.root.asset.generator = Some(concat!("shotcaller ", env!("CARGO_PKG_VERSION")).into());
        self.root.extensions_used = self.extensions_used.iter().map(|name| name.to_string()).collect();
        self.root.push(schema::Buffer {
            byte_length: self.buffer.len().into(),
            uri: (encoding == Encoding::Text).then(|| data_uri(&self.buffer)),
            name: None,
            extensions: None,
            extras: Default::default(),
        });

        let json = self.to_json(animation_name);
        if encoding == Encoding::Text {
            return Ok(format!("{json:#}\n").into_bytes());
        }
        // `Glb::to_vec` works out the length itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(self.buffer.into()) };
        glb.to_vec().map_err(|cause| invalid!("cannot make the GLB: {cause}"))
    }

    /// glTF allows no empty list.
    fn to_json(&self, animation_name: &str) -> Json {
        let mut json = json!(self.root);
        if !self.nodes.is_empty() {
            json["nodes"] = json!(self.nodes);
        }
        if !self.meshes.is_empty() {
            json["meshes"] = json!(self.meshes);
        }
        if !self.cameras.is_empty() {
            json["cameras"] = json!(self.cameras);
        }
        if !self.lights.is_empty() {
            json["extensions"] = json!({ LIGHTS_EXTENSION: { "lights": self.lights } });
        }
        if !self.channels.is_empty() {
            json["animations"] =
                json!([{ "name": animation_name, "samplers": self.samplers, "channels": self.channels }]);
        }
        json
    }
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}
