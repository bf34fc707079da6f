//! Writes baked nodes, their lights and the shots' cameras as one glTF scene.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::{DMat4, DQuat, DVec3};
use gltf::json::{Index, Skin};
use serde_json::{Value as Json, json};

use super::baked_node::BakedNode;
use super::blender::BlenderTracks;
use super::meshes::{Meshes, is_skinned};
use super::track::Track;
use crate::authoring::export::camera_key::CameraKey;
use crate::authoring::export::document::{Document, Encoding, LIGHTS_EXTENSION, Mesh, Node, NodeIndex};
use crate::authoring::export::gltf_camera;
use crate::authoring::shot_list::ShotList;
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::error::Result;
use crate::engine::math::Rate;
use crate::engine::value::NodeId;

/// glTF requires a spot's inner cone to be narrower than its outer one.
const MAX_INNER_CONE_SHARE: f64 = 0.999;

pub struct SceneWriter<'a> {
    baked: &'a BTreeMap<NodeId, BakedNode>,
    /// The place in the file of each baked node that is written.
    indices: BTreeMap<NodeId, NodeIndex>,
    rate: Rate,
    document: Document,
    meshes: Meshes,
    roots: Vec<NodeIndex>,
    /// What glTF cannot hold of the things that have been added.
    pub for_blender: BlenderTracks,
}

impl<'a> SceneWriter<'a> {
    pub fn new(baked: &'a BTreeMap<NodeId, BakedNode>, rate: Rate) -> SceneWriter<'a> {
        let mut indices = BTreeMap::new();
        for (id, node) in baked {
            // What never shows is left out. A model that shows keeps all its parts, which its skins may need.
            let model = node.node.part.as_ref().and_then(|part| baked.get(&part.model));
            if model.unwrap_or(node).has_shown {
                indices.insert(*id, Index::new(indices.len() as u32));
            }
        }
        SceneWriter {
            baked,
            indices,
            rate,
            document: Document::default(),
            meshes: Meshes::default(),
            roots: Vec::new(),
            for_blender: BlenderTracks::default(),
        }
    }

    /// This must come before any other node is added, since [`SceneWriter::new`] has numbered these from 0.
    pub fn add_nodes(&mut self) -> Result<()> {
        for (id, baked) in self.baked {
            if let Some(index) = self.indices.get(id).copied() {
                let node = self.node(baked, index)?;
                self.document.add_node(node);
            }
        }
        for (id, index) in &self.indices {
            match self.baked[id].parent.and_then(|parent| self.indices.get(&parent)) {
                Some(parent) => self.document.nodes[parent.value()].children.push(*index),
                None => self.roots.push(*index),
            }
        }
        Ok(())
    }

    fn node(&mut self, baked: &BakedNode, index: NodeIndex) -> Result<Node> {
        let mut node = Node { name: baked.node.name().to_string(), ..Node::default() };
        if baked.has_shown
            && let Some(mesh) = self.meshes.add(&mut self.document, &baked.node)?
        {
            node.mesh = Some(if baked.is_skin_ever_hidden() { self.add_hideable_copy(mesh, baked) } else { mesh });
            node.skin = self.add_skin(baked);
            node.weights = first_value(&baked.morph_weights);
            self.animate::<1>(index, "weights", &baked.morph_weights);
        }

        node.translation = first_value(&baked.translation);
        node.rotation = first_value(&baked.rotation);
        node.scale = rest_scale(&baked.scale);
        self.animate::<3>(index, "translation", &baked.translation);
        self.animate::<4>(index, "rotation", &baked.rotation);
        self.animate::<3>(index, "scale", &baked.scale);

        if baked.has_shown
            && let Some(lamp) = baked.node.light()
        {
            self.attach_light(&mut node, lamp, &baked.light);
        }
        Ok(node)
    }

    /// Adds a channel for a node's property, if that changes. `N` is the count of numbers in one glTF value.
    fn animate<const N: usize>(&mut self, node: NodeIndex, property: &str, track: &Track) {
        if !track.is_animated() {
            return;
        }
        let times: Vec<_> = track.keys().map(|key| [self.rate.seconds_at(key.frame.into()) as f32]).collect();
        let times = self.document.add_bounded_floats(&times, None);
        self.document.add_channel(json!({ "node": node, "path": property }), times, track.grouped::<N>());
    }

    /// A copy of a skinned mesh, marked for Blender's script to hide. The mark is on the mesh, not on the node, since
    /// Blender's importer may move the mesh to a node of its own making.
    fn add_hideable_copy(&mut self, mesh: Index<Mesh>, baked: &BakedNode) -> Index<Mesh> {
        let mut copy = self.document.meshes[mesh.value()].clone();
        copy.extras["hiding"] = json!(self.for_blender.add_hiding(&baked.skin_hidden));
        Index::push(&mut self.document.meshes, copy)
    }

    /// None if the node is no skinned mesh, or if one of its joints is not in the file.
    fn add_skin(&mut self, baked: &BakedNode) -> Option<Index<Skin>> {
        let part = baked.node.part.as_ref().filter(|part| is_skinned(part))?;
        let model = &self.baked.get(&part.model)?.node;
        let part_ids = &model.model()?.parts;

        let mut joints = Vec::new();
        let mut inverse_binds = Vec::new();
        for joint in &part.asset.skins[part.source().skin?].joints {
            joints.push(*self.indices.get(&part_ids[joint.node])?);
            inverse_binds.push(DMat4::from(joint.inverse_bind).as_mat4().to_cols_array());
        }
        let skin = Skin {
            name: Some(model.name().to_string()),
            joints,
            inverse_bind_matrices: Some(self.document.add_floats(&inverse_binds, None)),
            skeleton: None,
            extensions: None,
            extras: Default::default(),
        };
        Some(self.document.root.push(skin))
    }

    /// `track` has the light's colour and intensity through the frames, or is empty if those are the lamp's own.
    fn attach_light(&mut self, node: &mut Node, lamp: &Lamp, track: &Track) {
        let number = self.document.lights.len();
        self.document.use_extension(LIGHTS_EXTENSION);
        self.document.lights.push(punctual_light(&node.name, lamp));
        self.for_blender.add_light(lamp, track);
        node.extensions = json!({ LIGHTS_EXTENSION: { "light": number } });
        // Blender's script finds the light by this mark.
        node.extras = json!({ "lamp": number });
    }

    /// Adds the sun that the renderer gives a scene with no light.
    pub fn add_daylight(&mut self) {
        let (lamp, direction) = Lamp::daylight();
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, direction.normalize());
        let mut node = Node { name: "daylight".into(), rotation: rotation.to_array().into(), ..Node::default() };
        self.attach_light(&mut node, &lamp, &Track::default());
        self.roots.push(self.document.add_node(node));
    }

    /// Adds a camera for each shot. `keys` has the main view in each of the list's frames.
    pub fn add_cameras(&mut self, list: &ShotList, keys: &[CameraKey]) {
        for shot in &list.shots {
            let start = shot.frames.start - list.frames.start;
            let end = shot.frames.end - list.frames.start;
            let keys = &keys[start as usize..end as usize];
            let name = format!("{} {}", shot.id, shot.camera);
            let node = gltf_camera::add_camera(&mut self.document, &name, keys, self.rate, start);
            // Blender's script finds the camera by this mark.
            self.document.nodes[node.value()].extras = json!({ "shot": shot.id });
            self.roots.push(node);
            self.for_blender.add_camera(&shot.id, start, keys);
        }
    }

    /// The bytes of the .glb.
    pub fn finish(mut self, title: &str) -> Result<Vec<u8>> {
        self.document.add_scene(Some(title.to_owned()), self.roots);
        self.document.finish(title, Encoding::Binary)
    }
}

fn widened(value: Option<&[f32]>) -> Vec<f64> {
    value.unwrap_or_default().iter().copied().map(f64::from).collect()
}

fn first_value(track: &Track) -> Vec<f64> {
    widened(track.keys().next().map(|key| key.value))
}

/// The first scale that is not zero. Blender takes a node's own pose for its rest pose, which must have a size.
fn rest_scale(track: &Track) -> Vec<f64> {
    let has_size = |scale: &&[f32]| scale.iter().all(|factor| *factor != 0.0);
    widened(track.keys().map(|key| key.value).find(has_size).or(track.last_value()))
}

/// A lamp in the units in which the lights of a glTF file are read.
fn punctual_light(name: &str, lamp: &Lamp) -> Json {
    let is_sun = lamp.kind == LightKind::Sun;
    let reach = if is_sun { 1.0 } else { Lamp::FALLOFF_SCALE };
    let mut light = json!({
        "name": name,
        "type": if is_sun { "directional" } else { lamp.kind.name() },
        "color": lamp.color.linear().truncate(),
        "intensity": lamp.intensity * PI * reach,
    });
    if lamp.kind == LightKind::Spot {
        let outer = (lamp.angle.to_radians() / 2.0).min(PI / 2.0);
        let inner = outer * (1.0 - lamp.softness).min(MAX_INNER_CONE_SHARE);
        light["spot"] = json!({ "outerConeAngle": outer, "innerConeAngle": inner });
    }
    if !is_sun && let Some(range) = lamp.range {
        light["range"] = json!(range);
    }
    light
}
