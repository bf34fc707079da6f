//! EXT_mesh_gpu_instancing, by which one node shows its mesh many times. Each instance becomes a child of that node.

use glam::{DQuat, DVec3};
use gltf::json::Root;
use serde_json::Value as Json;

use super::file::File;
use super::lookup::to_index;
use crate::engine::assets::ModelNode;
use crate::engine::assets::model::unit_quaternion;
use crate::engine::error::Result;
use crate::engine::math::Pose;

/// The accessors of a node's instances, by the names of their attributes.
fn attributes(json: &Json, node: usize) -> &Json {
    &json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
}

/// How many instances a node claims. None if it does not use the extension.
pub fn count(root: &Root, json: &Json, node: usize) -> Option<u64> {
    let indices = attributes(json, node).as_object()?.values().filter_map(Json::as_u64);
    indices.filter_map(|index| root.accessors.get(index as usize)).map(|accessor| accessor.count.0).max()
}

/// Moves a node's mesh to a new child for each of its instances, and returns those. Most nodes have none.
pub fn split_into_instances(
    file: &File,
    file_index: usize,
    node: &mut ModelNode,
    model_index: usize,
) -> Result<Vec<ModelNode>> {
    let Some(count) = count(file.root, file.json, file_index) else { return Ok(Vec::new()) };
    if node.mesh.is_empty() {
        return Ok(Vec::new());
    }
    let attributes = attributes(file.json, file_index);
    let positions = read_attribute::<3>(file, &attributes["TRANSLATION"])?;
    let scales = read_attribute::<3>(file, &attributes["SCALE"])?;
    let rotations = read_attribute::<4>(file, &attributes["ROTATION"])?;

    let mut instances = Vec::new();
    for index in 0..count as usize {
        instances.push(ModelNode {
            name: format!("{}_{}", node.name, index + 1).into(),
            parent: Some(model_index),
            pose: Pose {
                position: positions.get(index).copied().map_or(DVec3::ZERO, DVec3::from),
                rotation: rotations.get(index).copied().map_or(DQuat::IDENTITY, unit_quaternion),
                scale: scales.get(index).copied().map_or(DVec3::ONE, DVec3::from),
            },
            lens: None,
            lamp: None,
            is_hidden: false,
            ..node.clone()
        });
    }
    node.mesh = Default::default();
    Ok(instances)
}

/// Empty if the instances lack this attribute.
fn read_attribute<const N: usize>(file: &File, accessor: &Json) -> Result<Vec<[f64; N]>> {
    let Some(accessor) = accessor.as_u64() else { return Ok(Vec::new()) };
    let elements = file.floats::<N>(to_index(accessor))?;
    Ok(elements.into_iter().map(|element| element.map(f64::from)).collect())
}
