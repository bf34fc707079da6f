//! glTF 2.0 and GLB.
//!
//! Only the gltf crate's JSON types are used. Its higher layer panics on damaged files, so every index is checked here.

mod animation;
mod data;
mod extensions;
mod material;
mod mesh;
#[cfg_attr(not(feature = "decoders"), path = "unpacked.rs")]
mod packed;

use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::Type as Punctual;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Assets, Lamp, LightKind, Model, ModelNode, Skin, clip, decode_file};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::lens::{Lens, Zoom};
use crate::engine::limits;
use crate::engine::math::Pose;
use crate::engine::value::{Color, Range, Text, finite};
use data::File;
use extensions::items;

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let named = |error| match error {
        Error::File { ref file, .. } if file == name => error,
        other => Error::file(name, other),
    };
    let (text, binary) = split(bytes).map_err(named)?;
    let json = serde_json::from_str(&decode_file(name, &text)?).map_err(|error| Error::json(name, 1, &error))?;
    model(assets, name, json, binary).map_err(named)
}

/// A file's JSON, and a GLB's binary chunk.
fn split(bytes: &[u8]) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    ensure!(!bytes.is_empty(), "the file is empty");
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.to_vec(), None));
    }
    let claimed = bytes.get(8..12).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
    let whole = claimed.and_then(|length| bytes.get(..length as usize)).filter(|whole| whole.len() >= 20);
    let glb = gltf::Glb::from_slice(whole.ok_or_else(|| invalid!("the file is cut short"))?);
    let glb = glb.map_err(|error| invalid!("the GLB is damaged: {error}"))?;
    Ok((glb.json.into_owned(), glb.bin.map(|bin| bin.into_owned())))
}

fn model(assets: &Assets, name: &str, mut json: serde_json::Value, binary: Option<Vec<u8>>) -> Result<Model> {
    let version = json["asset"]["version"].as_str().ok_or_else(|| invalid!("this is not a glTF file"))?;
    ensure!(version.starts_with("2."), "glTF {version} is not supported; export it as glTF 2.0");
    let note = extensions::check(&json)?;
    let morph_names: Vec<Json> = items(&json["meshes"]).map(|mesh| mesh["extras"]["targetNames"].clone()).collect();
    extensions::tidy(&mut json);
    // The crate's types insist on two things that the format leaves optional.
    let pointers = animation::take_pointers(&mut json);
    for scene in extensions::items_mut(&mut json, "scenes").filter_map(|scene| scene.as_object_mut()) {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    let root = json::Root::deserialize(&json).map_err(|error| invalid!("this is not valid glTF: {error}"))?;
    let order = hierarchy(&root)?;
    let instancing = |node: usize| &json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let copies = |node: usize| {
        let accessors =
            instancing(node).as_object()?.values().filter_map(|it| root.accessors.get(it.as_u64()? as usize));
        accessors.map(|accessor| accessor.count.0).max()
    };
    let shown =
        || order.iter().filter_map(|(node, _)| Some((root.nodes[*node].mesh?.value(), copies(*node).unwrap_or(1))));
    let count = shown().fold(0u64, |sum, (_, copies)| sum.saturating_add(copies));
    ensure!(
        count <= limits::NODES as u64,
        "its meshes and their instances are over the limit of {} nodes",
        limits::NODES
    );
    mesh::check_vertices(&root, shown())?;
    let file = File::open(assets, name, (&root, &json), binary)?;

    let mut slots = vec![None; root.nodes.len()];
    order.iter().enumerate().for_each(|(slot, (index, _))| slots[*index] = Some(slot));
    let meshes = mesh::read_all(&file)?;
    let mut nodes = Vec::new();
    let mut instances = Vec::new();
    for (index, parent) in order.iter().copied() {
        let mut node = node(&file, index).map_err(|error| error.within(format_args!("node {index}")))?;
        node.parent = parent;
        if let Some(mesh) = root.nodes[index].mesh {
            node.mesh = get(&meshes, mesh.value(), "mesh")?.clone();
            let weights = root.nodes[index].weights.as_ref().or(root.meshes[mesh.value()].weights.as_ref());
            node.weights =
                weights.into_iter().flatten().map(|weight| finite(f64::from(*weight))).collect::<Result<_>>()?;
            node.weights.resize(node.mesh.iter().map(|primitive| primitive.morphs.len()).max().unwrap_or(0), 0.0);
            // The format has no names for morphs, and this place for them is only a custom. One with none has its number.
            let name =
                |at: usize| morph_names[mesh.value()][at].as_str().map_or((at + 1).to_string().into(), Text::from);
            node.morphs = (0..node.weights.len()).map(name).collect();
        }
        if let Some(count) = copies(index).filter(|_| !node.mesh.is_empty()) {
            let poses = instance_poses(&file, instancing(index), count as usize)?;
            let copy =
                ModelNode { parent: Some(nodes.len()), lens: None, lamp: None, is_hidden: false, ..node.clone() };
            let name = |number: usize| format!("{}_{number}", node.name).into();
            instances.extend((1..).zip(poses).map(|(number, pose)| ModelNode {
                name: name(number),
                pose,
                ..copy.clone()
            }));
            node.mesh = Default::default();
        }
        nodes.push(node);
    }
    let skins = root.skins.iter().map(|skin| self::skin(&file, skin, &slots)).collect::<Result<_>>()?;
    let clips = animation::read_all(&file, &slots, &pointers)?;
    nodes.extend(instances);
    let mut model = Model::new(nodes, skins, clips);
    model.notes = note.into_iter().chain(animation::unplayed(&root, &pointers)).collect();
    model.light_scale = extensions::light_scale(&json);
    model.declared_head = extensions::declared_head(&json).and_then(|node| *slots.get(node)?);
    model.faces_back = json["extensions"]["VRM"].is_object();
    Ok(model)
}

fn instance_poses(file: &File, attributes: &Json, count: usize) -> Result<Vec<Pose>> {
    let accessor = |name: &str| attributes[name].as_u64().map(|index| Index::new(index.try_into().unwrap_or(u32::MAX)));
    let vectors = |name: &str| accessor(name).map_or(Ok(Vec::new()), |it| file.floats::<3>(it));
    let positions = vectors("TRANSLATION")?;
    let scales = vectors("SCALE")?;
    let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |it| file.floats::<4>(it))?;
    let pose = |at: usize| Pose {
        position: positions.get(at).map_or(DVec3::ZERO, |it| it.map(f64::from).into()),
        rotation: rotations.get(at).map_or(DQuat::IDENTITY, |it| clip::unit(it.map(f64::from))),
        scale: scales.get(at).map_or(DVec3::ONE, |it| it.map(f64::from).into()),
    };
    Ok((0..count).map(pose).collect())
}

fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| invalid!("it refers to {what} {index}, which does not exist"))
}

fn valid<T: Copy>(checked: &Checked<T>, what: &str) -> Result<T> {
    match checked {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid!("it has an unknown {what}")),
    }
}

/// The default scene's nodes, parents first: each one's index in the file, and its parent's place in this list.
fn hierarchy(root: &json::Root) -> Result<Vec<(usize, Option<usize>)>> {
    let children = |node: usize| root.nodes[node].children.iter().flatten().map(Index::value);
    let mut is_child = vec![false; root.nodes.len()];
    for child in (0..root.nodes.len()).flat_map(children) {
        ensure!(!*get(&is_child, child, "node")?, "node {child} has two parents");
        is_child[child] = true;
    }
    let tops: Vec<usize> = match root.scene {
        None if root.scenes.is_empty() => (0..root.nodes.len()).filter(|node| !is_child[*node]).collect(),
        scene => get(&root.scenes, scene.map_or(0, |s| s.value()), "scene")?.nodes.iter().map(Index::value).collect(),
    };
    ensure!(root.nodes.is_empty() || is_child.contains(&false), "its nodes form a circle");
    let mut order = Vec::new();
    let mut seen = vec![false; root.nodes.len()];
    let mut stack: Vec<_> = tops.into_iter().rev().map(|node| (node, None, 1)).collect();
    while let Some((node, parent, depth)) = stack.pop() {
        ensure!(!*get(&seen, node, "node")?, "node {node} is reached twice: its nodes form a circle");
        ensure!(depth < limits::NODE_DEPTH, "its nodes are nested more than {} deep", limits::NODE_DEPTH);
        seen[node] = true;
        stack.extend(children(node).rev().map(|child| (child, Some(order.len()), depth + 1)));
        order.push((node, parent));
    }
    Ok(order)
}

fn node(File { root, json, .. }: &File, index: usize) -> Result<ModelNode> {
    let node = &root.nodes[index];
    let json = &json["nodes"][index];
    let light = node.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
    Ok(ModelNode {
        name: node.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node{index}")).into(),
        pose: pose(node, json)?,
        is_hidden: json["extensions"]["KHR_node_visibility"]["visible"] == false,
        skin: node.skin.map(|skin| get(&root.skins, skin.value(), "skin").map(|_| skin.value())).transpose()?,
        lens: node.camera.map(|camera| lens(get(&root.cameras, camera.value(), "camera")?)).transpose()?,
        lamp: light.map(|light| lamp(root, light.light.value())).transpose()?,
        ..ModelNode::default()
    })
}

fn pose(node: &json::Node, json: &Json) -> Result<Pose> {
    let (scale, rotation, near) = match node.matrix {
        Some(matrix) => {
            let matrix = Mat4::from_cols_array(&matrix).as_dmat4();
            let (scale, rotation, position) = matrix.to_scale_rotation_translation();
            // A flattened matrix has no rotation to find.
            (scale, if rotation.is_finite() { rotation } else { DQuat::IDENTITY }, position)
        }
        None => (
            node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()),
            node.rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation.0.map(f64::from))),
            node.translation.map_or(DVec3::ZERO, |position| Vec3::from(position).as_dvec3()),
        ),
    };
    // The crate keeps seven digits, which far from the origin is not enough.
    let (list, first) = if node.matrix.is_some() { (&json["matrix"], 12) } else { (&json["translation"], 0) };
    let exact = DVec3::from([0, 1, 2].map(|axis| list[first + axis].as_f64().unwrap_or(near[axis])));
    let position = if near.abs().max_element() > 100.0 { exact } else { near };
    finite((scale.abs() + position.abs()).element_sum())?;
    Ok(Pose { position, rotation: clip::unit(rotation.to_array()), scale })
}

fn lens(camera: &json::Camera) -> Result<Lens> {
    let positive = |number: f32| Range::POSITIVE.clamp(f64::from(number));
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => Ok(Lens {
            zoom: Zoom::Fov(Range::FOV.clamp(f64::from(lens.yfov).to_degrees())),
            near: positive(lens.znear),
            far: lens.zfar.map_or(1e6, positive),
            ..Lens::default()
        }),
        (_, Some(lens)) => Ok(Lens {
            orthographic: true,
            ortho_size: positive(lens.ymag.abs()),
            near: positive(lens.znear),
            far: positive(lens.zfar),
            ..Lens::default()
        }),
        _ => Err(invalid!("its camera has no lens")),
    }
}

fn lamp(root: &json::Root, index: usize) -> Result<Lamp> {
    let lights = root.extensions.as_ref().and_then(|e| e.khr_lights_punctual.as_ref()).map_or(&[][..], |e| &e.lights);
    let light = get(lights, index, "light")?;
    let kind = match valid(&light.type_, "kind of light")? {
        Punctual::Directional => LightKind::Sun,
        Punctual::Point => LightKind::Point,
        Punctual::Spot => LightKind::Spot,
    };
    let reach = if kind == LightKind::Sun { 1.0 } else { Lamp::REACH };
    let mut lamp = Lamp {
        kind,
        color: Color::from_linear(Vec3::from(light.color).as_dvec3()),
        intensity: Range::NOT_NEGATIVE.clamp(f64::from(light.intensity) / (PI * reach)),
        range: light.range.map(|range| Range::POSITIVE.clamp(range.into())).filter(|_| kind != LightKind::Sun),
        shadows: kind == LightKind::Sun,
        ..Lamp::default()
    };
    if let Some(spot) = &light.spot {
        lamp.angle = Range::FOV.clamp(2.0 * f64::from(spot.outer_cone_angle).to_degrees());
        lamp.softness = Range::SHARE.clamp(1.0 - 2.0 * f64::from(spot.inner_cone_angle).to_degrees() / lamp.angle);
    }
    Ok(lamp)
}

fn skin(file: &File, skin: &json::Skin, slots: &[Option<usize>]) -> Result<Skin> {
    let binds = skin.inverse_bind_matrices.map(|accessor| file.floats::<16>(accessor)).transpose()?.unwrap_or_default();
    let mut joints = Vec::new();
    for (n, joint) in skin.joints.iter().enumerate() {
        // A skin that belongs to another scene moves nothing here.
        let Some(slot) = *get(slots, joint.value(), "node")? else { return Ok(Skin { joints: Vec::new() }) };
        let bind = binds.get(n).map_or(DMat4::IDENTITY, |matrix| Mat4::from_cols_array(matrix).as_dmat4());
        joints.push((slot, DAffine3::from_mat4(bind)));
    }
    Ok(Skin { joints })
}
