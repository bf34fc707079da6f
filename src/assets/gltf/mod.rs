//! glTF 2.0 and GLB.
//!
//! Only the gltf crate's JSON types are used. Its higher layer panics on damaged files, so every index is checked here.

mod animation;
mod data;
mod material;
mod mesh;

use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::Type as Punctual;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::{Assets, Lamp, LightKind, Model, ModelNode, Skin, clip, decode_text};
use crate::camera::{Lens, Zoom};
use crate::error::{Error, Result, ensure, invalid};
use crate::limits;
use crate::math::Pose;
use crate::value::{Color, Range, finite};
use data::File;

/// The extensions that a file may require.
const EXTENSIONS: [&str; 6] = [
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let named = |error| match error {
        Error::File { ref file, .. } if file == name => error,
        other => Error::file(name, other),
    };
    let (text, binary) = split(bytes).map_err(named)?;
    let json = serde_json::from_str(decode_text(name, &text)?).map_err(|error| Error::json(name, 1, &error))?;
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
    for required in json["extensionsRequired"].as_array().into_iter().flatten().filter_map(|name| name.as_str()) {
        ensure!(EXTENSIONS.contains(&required), "it requires the extension {required}; export it without that");
    }
    // The crate's types insist on two things that the format leaves optional.
    let pointers = animation::take_pointers(&mut json);
    for scene in json["scenes"].as_array_mut().into_iter().flatten().filter_map(|scene| scene.as_object_mut()) {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    let root: json::Root = serde_json::from_value(json).map_err(|error| invalid!("this is not valid glTF: {error}"))?;
    let file = File::open(assets, name, &root, binary)?;

    let order = hierarchy(&root)?;
    let mut slots = vec![None; root.nodes.len()];
    order.iter().enumerate().for_each(|(slot, (index, _))| slots[*index] = Some(slot));
    let meshes = mesh::read_all(&file)?;
    let mut nodes = Vec::new();
    for (index, parent) in order {
        let mut node = node(&root, index).map_err(|error| error.within(format_args!("node {index}")))?;
        node.parent = parent;
        if let Some(mesh) = root.nodes[index].mesh {
            node.mesh = get(&meshes, mesh.value(), "mesh")?.clone();
            let weights = root.nodes[index].weights.as_ref().or(root.meshes[mesh.value()].weights.as_ref());
            node.weights =
                weights.into_iter().flatten().map(|weight| finite(f64::from(*weight))).collect::<Result<_>>()?;
            node.weights.resize(node.mesh.iter().map(|primitive| primitive.morphs.len()).max().unwrap_or(0), 0.0);
        }
        nodes.push(node);
    }
    let skins = root.skins.iter().map(|skin| self::skin(&file, skin, &slots)).collect::<Result<_>>()?;
    let clips = animation::read_all(&file, &slots, &pointers)?;
    Ok(Model::new(nodes, skins, clips))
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
    let (mut order, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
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

fn node(root: &json::Root, index: usize) -> Result<ModelNode> {
    let node = &root.nodes[index];
    let light = node.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
    Ok(ModelNode {
        name: node.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node{index}")).into(),
        pose: pose(node)?,
        skin: node.skin.map(|skin| get(&root.skins, skin.value(), "skin").map(|_| skin.value())).transpose()?,
        lens: node.camera.map(|camera| lens(get(&root.cameras, camera.value(), "camera")?)).transpose()?,
        lamp: light.map(|light| lamp(root, light.light.value())).transpose()?,
        ..ModelNode::default()
    })
}

fn pose(node: &json::Node) -> Result<Pose> {
    let (scale, rotation, position) = match node.matrix {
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
    // Blender writes lux and candela at 683 to the watt, while most other tools write watts. Only size tells which.
    let per_watt = if lights.iter().any(|light| light.intensity > 100.0) { 683.0 } else { 1.0 };
    let reach = if kind == LightKind::Sun { 1.0 } else { Lamp::REACH };
    let srgb =
        |linear: f64| if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    let mut lamp = Lamp {
        kind,
        color: Color(Vec3::from(light.color).as_dvec3().map(|linear| srgb(linear).clamp(0.0, 1.0)).extend(1.0)),
        intensity: Range::NOT_NEGATIVE.clamp(f64::from(light.intensity) / (per_watt * PI * reach)),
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
