//! Reads a glTF node, and what it may hold: a mesh, a skin, a camera and a light.

use std::f64::consts::PI;
use std::rc::Rc;

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use gltf::json;
use gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use serde_json::Value as Json;

use super::file::File;
use super::hierarchy::Hierarchy;
use super::lookup::{get, valid};
use crate::engine::assets::model::unit_quaternion;
use crate::engine::assets::{Joint, Lamp, LightKind, ModelNode, Primitive, Skin};
use crate::engine::error::{Result, invalid};
use crate::engine::lens::{Lens, Zoom};
use crate::engine::math::Pose;
use crate::engine::value::{Color, Range, Text, finite};

/// The crate keeps seven digits of a position. Past this many metres from its parent that is not enough, and the
/// position is taken from the JSON.
const FAR_POSITION: f64 = 100.0;
/// Metres. It stands in for the infinite `far` of a camera that gives none.
const DEFAULT_FAR: f64 = 1e6;

/// A node without its parent or its mesh.
pub fn read(file: &File, index: usize) -> Result<ModelNode> {
    let root = file.root;
    let source = &root.nodes[index];
    let json = &file.json["nodes"][index];
    let name = match &source.name {
        Some(name) if !name.is_empty() => name.clone(),
        _ => format!("node{index}"),
    };
    let mut node = ModelNode {
        name: name.into(),
        pose: read_pose(source, json)?,
        is_hidden: json["extensions"]["KHR_node_visibility"]["visible"] == false,
        ..ModelNode::default()
    };
    if let Some(skin) = source.skin {
        get(&root.skins, skin.value(), "skin")?;
        node.skin = Some(skin.value());
    }
    if let Some(camera) = source.camera {
        node.lens = Some(read_lens(get(&root.cameras, camera.value(), "camera")?)?);
    }
    if let Some(extension) = source.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref()) {
        node.lamp = Some(read_lamp(root, extension.light.value())?);
    }
    Ok(node)
}

/// Gives a node its mesh, if it has one, with the names and the weights of its morphs.
///
/// `meshes` and `morph_names` have an entry for each of the file's meshes.
pub fn attach_mesh(
    node: &mut ModelNode,
    file: &File,
    index: usize,
    meshes: &[Rc<[Rc<Primitive>]>],
    morph_names: &[Json],
) -> Result<()> {
    let source = &file.root.nodes[index];
    let Some(mesh) = source.mesh.map(|mesh| mesh.value()) else { return Ok(()) };
    node.mesh = get(meshes, mesh, "mesh")?.clone();

    let weights = source.weights.as_ref().or(file.root.meshes[mesh].weights.as_ref());
    node.weights = weights.into_iter().flatten().map(|weight| finite(f64::from(*weight))).collect::<Result<_>>()?;
    let morph_count = node.mesh.iter().map(|primitive| primitive.morphs.len()).max().unwrap_or(0);
    node.weights.resize(morph_count, 0.0);

    // A morph with no name is known by its number.
    let name_of = |morph: usize| match morph_names[mesh][morph].as_str() {
        Some(name) => Text::from(name),
        None => Text::from((morph + 1).to_string()),
    };
    node.morphs = (0..morph_count).map(name_of).collect();
    Ok(())
}

fn read_pose(node: &json::Node, json: &Json) -> Result<Pose> {
    let mut pose = match node.matrix {
        Some(matrix) => {
            let (scale, rotation, position) = Mat4::from_cols_array(&matrix).as_dmat4().to_scale_rotation_translation();
            // A flattened matrix has no rotation to find.
            let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
            Pose { position, rotation, scale }
        }
        None => Pose {
            position: node.translation.map_or(DVec3::ZERO, |position| Vec3::from(position).as_dvec3()),
            rotation: node.rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation.0.map(f64::from))),
            scale: node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()),
        },
    };
    if pose.position.abs().max_element() > FAR_POSITION {
        for axis in 0..3 {
            // A matrix's fourth column is its translation.
            let exact = if node.matrix.is_some() { &json["matrix"][12 + axis] } else { &json["translation"][axis] };
            pose.position[axis] = exact.as_f64().unwrap_or(pose.position[axis]);
        }
    }
    finite((pose.scale.abs() + pose.position.abs()).element_sum())?;
    pose.rotation = unit_quaternion(pose.rotation.to_array());
    Ok(pose)
}

fn read_lens(camera: &json::Camera) -> Result<Lens> {
    let positive = |number: f32| Range::POSITIVE.clamp(f64::from(number));
    if let Some(lens) = &camera.perspective {
        Ok(Lens {
            zoom: Zoom::Fov(Range::FOV.clamp(f64::from(lens.yfov).to_degrees())),
            near: positive(lens.znear),
            far: lens.zfar.map_or(DEFAULT_FAR, positive),
            ..Lens::default()
        })
    } else if let Some(lens) = &camera.orthographic {
        Ok(Lens {
            orthographic: true,
            ortho_size: positive(lens.ymag.abs()),
            near: positive(lens.znear),
            far: positive(lens.zfar),
            ..Lens::default()
        })
    } else {
        Err(invalid!("its camera has no lens"))
    }
}

fn read_lamp(root: &json::Root, index: usize) -> Result<Lamp> {
    let extension = root.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
    let lights = extension.map(|extension| extension.lights.as_slice()).unwrap_or_default();
    let light = get(lights, index, "light")?;
    let kind = match valid(&light.type_, "kind of light")? {
        LightType::Directional => LightKind::Sun,
        LightType::Point => LightKind::Point,
        LightType::Spot => LightKind::Spot,
    };
    let is_sun = kind == LightKind::Sun;
    // The file gives lux for a sun and candelas for a lamp. A white surface looks white under π lux.
    let intensity_of_white = if is_sun { PI } else { PI * Lamp::FALLOFF_SCALE };
    let mut lamp = Lamp {
        kind,
        color: Color::from_linear(Vec3::from(light.color).as_dvec3()),
        intensity: Range::NOT_NEGATIVE.clamp(f64::from(light.intensity) / intensity_of_white),
        range: if is_sun { None } else { light.range.map(|range| Range::POSITIVE.clamp(range.into())) },
        shadows: is_sun,
        ..Lamp::default()
    };
    if let Some(spot) = &light.spot {
        // The file's angles are from the cone's axis.
        lamp.angle = Range::FOV.clamp(2.0 * f64::from(spot.outer_cone_angle).to_degrees());
        lamp.softness = Range::SHARE.clamp(1.0 - 2.0 * f64::from(spot.inner_cone_angle).to_degrees() / lamp.angle);
    }
    Ok(lamp)
}

pub fn read_skin(file: &File, skin: &json::Skin, hierarchy: &Hierarchy) -> Result<Skin> {
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => file.floats::<16>(accessor)?,
        None => Vec::new(),
    };
    let mut joints = Vec::new();
    for (index, joint) in skin.joints.iter().enumerate() {
        // A skin that belongs to another scene moves nothing here.
        let Some(node) = hierarchy.model_index(joint.value())? else { return Ok(Skin { joints: Vec::new() }) };
        let matrix = matrices.get(index).map_or(DMat4::IDENTITY, |matrix| Mat4::from_cols_array(matrix).as_dmat4());
        joints.push(Joint { node, inverse_bind: DAffine3::from_mat4(matrix) });
    }
    Ok(Skin { joints })
}
