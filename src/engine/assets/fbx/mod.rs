//! Reads FBX, binary or text, through ufbx, which converts it to metres and +Y up.
//!
//! A take is FBX's word for a clip.

mod aim;
mod animation;
mod curves;
mod lens;
mod light;
mod load;
mod material;
mod mesh;
mod own_actions;
mod unplayed;
mod values;
mod visibility;

use super::{Assets, Model, ModelNode};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::Pose;
use lens::Camera;
use mesh::MeshReader;
use values::{file_nodes, model_index, quaternion, vector};

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let scene = load::load_scene(bytes)?;
    check_size(&scene)?;

    let mut meshes = MeshReader::new(assets, name);
    let mut nodes = Vec::new();
    for (index, source) in file_nodes(&scene).enumerate() {
        let mut node = read_node(&scene, source, index)?;
        meshes.attach_mesh(&mut node, source).map_err(|error| error.within(&node.name))?;
        nodes.push(node);
    }
    let aims = aim::aim_all(&scene, &mut nodes)?;

    let mut takes = animation::read_all(&scene, &nodes, &aims)?;
    own_actions::mark_alternatives(&mut takes.clips, &nodes);
    visibility::apply(&scene, &mut nodes, &mut takes.clips);

    let mut model = Model::new(nodes, meshes.skins, takes.clips);
    model.notes = meshes.materials.textures.notes;
    model.notes.extend(unplayed::notes(&scene, takes.unplayed));
    Ok(model)
}

fn check_size(scene: &ufbx::Scene) -> Result<()> {
    ensure!(file_nodes(scene).next().is_some(), "there is nothing in it");
    ensure!(scene.nodes.len() <= limits::NODES, "over the limit of {} nodes", limits::NODES);
    let mut vertices = 0usize;
    for mesh in scene.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
        vertices = vertices.saturating_add(mesh.num_vertices.max(mesh.num_triangles));
    }
    ensure!(vertices <= limits::VERTICES, "over the limit of {} vertices", limits::VERTICES);
    Ok(())
}

/// The model's node `index`, without its mesh.
fn read_node(scene: &ufbx::Scene, source: &ufbx::Node, index: usize) -> Result<ModelNode> {
    let name = if source.element.name.is_empty() { format!("node{index}") } else { source.element.name.to_string() };
    let ufbx::Transform { translation, rotation, scale } = source.local_transform;
    let pose = Pose { position: vector(translation)?, rotation: quaternion(rotation), scale: vector(scale)? };
    let lamp = match &source.light {
        Some(light) if light.cast_light => Some(light::read_lamp(scene, light)?),
        _ => None,
    };
    Ok(ModelNode {
        name: name.into(),
        parent: source.parent.as_deref().and_then(model_index).filter(|parent| *parent < index),
        pose,
        lens: Camera::of(scene, source).map(|camera| camera.lens()),
        lamp,
        ..ModelNode::default()
    })
}
