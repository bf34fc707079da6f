//! The set, the lights and the actors as they perform, as glTF; and the script that sets Blender up round them.
//!
//! What a script makes is a root, placed in the world, so that a change of parent needs no key of its own. A model's
//! parts keep the tree of their file, which their skins need.

mod blender;
mod surfaces;
mod track;

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DVec3};
use serde_json::{Value as Json, json};

use super::document::{Document, Use};
use super::{Bake, gltf};
use crate::authoring::shot_list::ShotList;
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::error::Result;
use crate::engine::math::Pose;
use crate::engine::scene::{Body, Environment, Node, Scene};
use crate::engine::screen::{Clear, Frame};
use crate::engine::value::{Color, NodeId};
pub use blender::is_script;
use track::Track;

/// One node through the film.
struct Thing {
    /// As it was when it first showed, or else when it was first met.
    node: Node,
    parent: Option<NodeId>,
    has_shown: bool,
    poses: [Track; 3],
    weights: Track,
    /// A light's linear colour and its intensity.
    glow: Track,
    /// For a skinned mesh, which takes no size from its node: 1 while it is hidden in a model that shows.
    hidden: Track,
}

#[derive(Default)]
pub struct Stage {
    things: BTreeMap<NodeId, Thing>,
    frames: u32,
    /// As the first frame has them. The colour is that of a main view which shows no sky.
    environment: Option<(Environment, Option<Color>)>,
    has_light: bool,
}

/// The part or the model that a part hangs from in its file.
fn parent_of(scene: &Scene, node: &Node) -> Option<NodeId> {
    let part = node.part.as_ref()?;
    let own = part.source().parent.and_then(|index| scene.part(part.model, index));
    own.or(Some(part.model)).filter(|id| scene.get(*id).is_some())
}

/// Whether a node can be hidden by its size: it is no skinned mesh, and holds no bone of one that shows.
fn can_shrink(scene: &Scene, id: NodeId, shows: &dyn Fn(NodeId) -> bool) -> bool {
    let Some(part) = &scene[id].part else { return true };
    let is_skinned = |id: NodeId| scene[id].part.as_ref().is_some_and(surfaces::is_skinned);
    let is_bone = |id: NodeId| scene[id].part.as_ref().is_some_and(|it| it.asset.anatomy().is_bone[it.index]);
    let shows_skin = || scene.subtree(part.model).any(|it| is_skinned(it) && shows(it));
    !(is_skinned(id) || (scene.subtree(id).any(is_bone) && shows_skin()))
}

/// glTF has no switch for what shows, so a hidden thing has no size. This is the node that is shrunk to hide it.
fn shrunk_for(scene: &Scene, id: NodeId, shows: &dyn Fn(NodeId) -> bool) -> Option<NodeId> {
    let above = parent_of(scene, &scene[id]).filter(|parent| !scene.is_visible(*parent));
    above.and_then(|parent| shrunk_for(scene, parent, shows)).or_else(|| can_shrink(scene, id, shows).then_some(id))
}

/// The nearest pose to a place, and whether that has left a shear out.
fn pose_of(place: DAffine3) -> (Pose, bool) {
    let (scale, rotation, position) = place.to_scale_rotation_translation();
    let rotation = Some(rotation.normalize()).filter(|it| it.is_finite()).unwrap_or_default();
    let pose = Pose { position, rotation, scale };
    match position.is_finite() && scale.is_finite() {
        true => (pose, !pose.affine().abs_diff_eq(place, 1e-3 * scale.abs().max_element())),
        false => (Pose { scale: DVec3::ZERO, ..Pose::default() }, false),
    }
}

impl Stage {
    /// Takes in a frame that `bake` has just been given.
    pub fn add(&mut self, frame: &Frame, seconds: f64, bake: &mut Bake) {
        let scene = frame.scene;
        let share = frame.share;
        let main = frame.main();
        let layers = main.map_or(u32::MAX, |main| main.state.layers);
        let shows =
            |id: NodeId| scene.is_visible(id) && (!scene[id].has_surface() || layers & 1 << scene.layer(id) != 0);
        let backdrop = main.filter(|it| it.canvas.clear == Clear::Color).map(|it| it.canvas.color);
        let (first, _) = self.environment.get_or_insert_with(|| (scene.environment.clone(), backdrop));
        let losses = [
            (scene.environment.fog.is_some(), "fog"),
            (
                !matches!(scene.environment.sky, crate::engine::scene::Sky::Gradient { .. }),
                "a picture as its sky; Blender gets three of its colours",
            ),
            (
                first.sky.value() != scene.environment.sky.value() || first.ambient != scene.environment.ambient,
                "a change of sky or of ambient light",
            ),
            (frame.views.len() > 1, "any view but the main one"),
        ];
        bake.lost.add(seconds, losses);
        for (id, node) in scene.iter() {
            self.has_light |= node.light().is_some();
            let is_own = !matches!(node.body, Body::Camera(_) | Body::Path(_)) && !node.stands_for_eyes;
            if node.part.is_none() && (!is_own || scene.is_waypoint(id)) {
                continue;
            }
            let new = || Thing::new(node, parent_of(scene, node));
            let thing = self.things.entry(id).or_insert_with(new);
            let is_shown = shows(id);
            if is_shown && !std::mem::replace(&mut thing.has_shown, true) {
                thing.node = node.clone();
            }
            let (mut pose, is_sheared) = match thing.parent {
                parent if parent == node.parent() => (scene.local_between(node, share), false),
                None if node.light().is_some() => {
                    let (place, rotation) = scene.placed_between(id, share);
                    (Pose { position: place.translation, rotation, scale: DVec3::ONE }, false)
                }
                parent => {
                    let above = parent.map_or(DAffine3::IDENTITY, |it| scene.place_between(it, share));
                    pose_of(above.inverse() * scene.place_between(id, share))
                }
            };
            if let Some(shape) = node.shape() {
                pose.scale *= DVec3::select(shape.kind.unit().cmpeq(DVec3::ZERO), DVec3::ONE, shape.size);
            }
            if !is_shown && shrunk_for(scene, id, &shows) == Some(id) {
                pose.scale = DVec3::ZERO;
            }
            if let Some(part) = node.part.as_ref().filter(|part| surfaces::is_skinned(part)) {
                thing.hidden.add(self.frames, [f64::from(!is_shown && scene.is_visible(part.model))]);
            }
            let look =
                |node: &Node| node.shape().map(|it| (it.color(), it.opacity, it.texture.as_ref().map(|it| it.value())));
            let losses = [
                (is_sheared && is_shown, "a shear, from a parent that is stretched"),
                (is_shown && look(node) != look(&thing.node), "a change of colour, opacity or texture"),
                (
                    thing.has_shown && thing.is_ever_hidden(),
                    "the hiding of a skinned mesh; only Blender's script has that",
                ),
                (is_shown && node.shape().is_some_and(|it| it.stencil.is_some()), "a stencil"),
                (
                    is_shown && node.shape().and_then(|it| it.texture.as_ref()?.drawn()).is_some(),
                    "a texture that a view draws",
                ),
            ];
            bake.lost.add(seconds, losses);
            thing.add(self.frames, pose, node, is_shown);
        }
        for (_, thing) in self.things.iter_mut().filter(|(id, _)| scene.get(**id).is_none()) {
            thing.poses[2].add(self.frames, [0.0; 3]);
            thing.node.light().into_iter().for_each(|_| thing.glow.add(self.frames, [0.0; 4]));
        }
        self.frames += 1;
    }

    /// The .glb, and Blender's script for it. `file` is the name of the first, beside the second.
    pub fn write(&self, bake: &Bake, list: &ShotList, size: glam::UVec2, file: &str) -> Result<(Vec<u8>, String)> {
        let mut out = Document::default();
        let mut surfaces = surfaces::Surfaces::default();
        let is_kept = |thing: &Thing| {
            thing.node.part.as_ref().and_then(|it| self.things.get(&it.model)).unwrap_or(thing).has_shown
        };
        let kept: Vec<(&NodeId, &Thing)> = self.things.iter().filter(|(_, thing)| is_kept(thing)).collect();
        let places: BTreeMap<NodeId, usize> = kept.iter().map(|(id, _)| **id).zip(0..).collect();
        let (mut roots, mut children, mut lights) = (Vec::new(), BTreeMap::<usize, Vec<usize>>::new(), Vec::new());
        let mut hidings = Vec::new();
        for (place, (_, thing)) in kept.iter().enumerate() {
            let mut node = json!({ "name": &**thing.node.name() });
            if let Some(mesh) = thing.has_shown.then(|| surfaces.mesh(&mut out, &thing.node)).transpose()?.flatten() {
                node["mesh"] = json!(mesh);
                if thing.is_ever_hidden() {
                    // The mark is on a mesh of its own, since Blender's importer may move that to a node of its making.
                    let mut marked = out.root["meshes"][mesh].clone();
                    marked["extras"]["hiding"] = json!(hidings.len());
                    node["mesh"] = json!(out.add("meshes", marked));
                    hidings.push(blender::hiding(&thing.hidden));
                }
                self.skin(&mut out, &thing.node, &places).into_iter().for_each(|skin| node["skin"] = json!(skin));
                thing.weights.write(&mut out, &mut node, (place, "weights"), bake.rate);
            }
            for (track, path) in thing.poses.iter().zip(["translation", "rotation", "scale"]) {
                track.write(&mut out, &mut node, (place, path), bake.rate);
            }
            if let Some(lamp) = thing.node.light().filter(|_| thing.has_shown) {
                add_light(&mut out, &mut node, lamp, lights.len());
                lights.push(blender::light(lamp, &thing.glow));
            }
            out.add("nodes", node);
            thing
                .parent
                .and_then(|it| places.get(&it))
                .map_or(&mut roots, |it| children.entry(*it).or_default())
                .push(place);
        }
        children.into_iter().for_each(|(parent, children)| out.root["nodes"][parent]["children"] = json!(children));
        if !self.has_light {
            let (lamp, way) = Lamp::daylight();
            let mut node = json!({ "name": "daylight", "rotation": glam::DQuat::from_rotation_arc(DVec3::NEG_Z, way.normalize()) });
            add_light(&mut out, &mut node, &lamp, lights.len());
            lights.push(blender::light(&lamp, &Track::default()));
            roots.push(out.add("nodes", node));
        }
        let mut cameras = Vec::new();
        for shot in &list.shots {
            let [from, to] = [shot.frames.start, shot.frames.end].map(|frame| frame - list.frames.start);
            let keys = &bake.keys[from as usize..to as usize];
            let name = format!("{} {}", shot.id, shot.camera);
            let node = gltf::add_camera(&mut out, &name, keys, (bake.rate, from));
            out.root["nodes"][node]["extras"] = json!({ "shot": shot.id });
            roots.push(node);
            cameras.push(blender::camera(&shot.id, from, keys));
        }
        out.add("scenes", json!({ "name": &*list.title, "nodes": roots }));
        let keys = blender::Keys { cameras, lights, hidings };
        let script = blender::script(list, size, file, self.environment.as_ref(), keys);
        Ok((out.finish(&list.title, true)?, script))
    }

    fn skin(&self, out: &mut Document, node: &Node, places: &BTreeMap<NodeId, usize>) -> Option<usize> {
        let part = node.part.as_ref().filter(|part| surfaces::is_skinned(part))?;
        let parts = &self.things.get(&part.model)?.node.model()?.parts;
        let skin = &part.asset.skins[part.source().skin?];
        let joints: Vec<usize> =
            skin.joints.iter().map(|(at, _)| places.get(&parts[*at]).copied()).collect::<Option<_>>()?;
        let binds: Vec<_> = skin.joints.iter().map(|(_, bind)| DMat4::from(*bind).as_mat4().to_cols_array()).collect();
        let binds = out.floats(&binds, Use::Other);
        Some(out.add(
            "skins",
            json!({ "name": &**self.things[&part.model].node.name(), "joints": joints, "inverseBindMatrices": binds }),
        ))
    }
}

impl Thing {
    fn new(node: &Node, parent: Option<NodeId>) -> Thing {
        let (has_shown, poses, weights, glow, hidden) = Default::default();
        Thing { node: node.clone(), parent, has_shown, poses, weights, glow, hidden }
    }

    fn is_ever_hidden(&self) -> bool {
        self.hidden.keys().any(|(_, numbers)| numbers[0] == 1.0)
    }

    fn add(&mut self, frame: u32, pose: Pose, node: &Node, is_shown: bool) {
        let glow =
            node.light().map(|it| it.color.linear().with_w(if is_shown { it.intensity } else { 0.0 }).to_array());
        // One that comes later was not there before.
        if frame > 0 && self.poses[2].is_empty() {
            self.poses[2].add(0, [0.0; 3]);
            glow.into_iter().for_each(|_| self.glow.add(0, [0.0; 4]));
        }
        let last = self.poses[1].last().map(glam::Quat::from_slice).unwrap_or_default();
        let rotation = pose.rotation.normalize() * pose.rotation.dot(last.as_dquat()).signum();
        self.poses[0].add(frame, pose.position.to_array());
        self.poses[1].add(frame, rotation.to_array());
        self.poses[2].add(frame, pose.scale.to_array());
        node.part
            .iter()
            .filter(|it| !it.weights.is_empty())
            .for_each(|it| self.weights.add(frame, it.weights.iter().copied()));
        glow.into_iter().for_each(|glow| self.glow.add(frame, glow));
    }
}

/// In the units that a glTF file's lights are read in. `number` is how Blender's script finds it.
fn add_light(out: &mut Document, node: &mut Json, lamp: &Lamp, number: usize) {
    let (kind, reach) = match lamp.kind {
        LightKind::Sun => ("directional", 1.0),
        kind => (kind.name(), Lamp::REACH),
    };
    let mut light = json!({ "name": node["name"], "type": kind, "color": lamp.color.linear().truncate(), "intensity": lamp.intensity * PI * reach });
    if lamp.kind == LightKind::Spot {
        let outer = (lamp.angle.to_radians() / 2.0).min(PI / 2.0);
        light["spot"] = json!({ "outerConeAngle": outer, "innerConeAngle": outer * (1.0 - lamp.softness).min(0.999) });
    }
    lamp.range.filter(|_| lamp.kind != LightKind::Sun).into_iter().for_each(|range| light["range"] = json!(range));
    let extension = out.uses("KHR_lights_punctual");
    let lights = &mut out.root["extensions"][extension]["lights"];
    *lights = Json::Array(lights.as_array_mut().map(std::mem::take).into_iter().flatten().chain([light]).collect());
    (node["extensions"], node["extras"]) = (json!({ extension: { "light": number } }), json!({ "lamp": number }));
}
