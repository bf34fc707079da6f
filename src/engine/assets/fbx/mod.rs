//! FBX, binary or text, through ufbx, which brings it to metres and +Y up.

mod aim;
mod animation;
mod curves;
mod lens;
mod material;
mod mesh;
mod own_actions;
mod unplayed;
mod visibility;

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3};

use super::{Assets, Lamp, LightKind, Model, ModelNode, clip};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Pose;
use crate::engine::value::{Color, Range, finite};

/// The bytes that the reader may take, for its work and again for its result. Compressed arrays cannot go past this.
const MEMORY: usize = 2 << 30;

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MEMORY, ..Default::default() }
}

fn explain(error: ufbx::Error) -> Error {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => invalid!("it unpacks to over the limit of {} GiB", MEMORY >> 30),
        ufbx::ErrorType::NodeDepthLimit => invalid!("its nodes are nested more than {} deep", limits::NODE_DEPTH),
        _ => invalid!("this is not an FBX file, or it is damaged ({})", error.description.to_lowercase()),
    }
}

fn load(bytes: &[u8], space_conversion: ufbx::SpaceConversion, ignore_all_content: bool) -> Result<ufbx::SceneRoot> {
    let axes = ufbx::axes_right_handed_y_up();
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: limits::NODE_DEPTH as u32 - 2,
        ignore_all_content,
        space_conversion,
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(explain)
}

fn is_blenders(scene: &ufbx::Scene) -> bool {
    scene.metadata.exporter == ufbx::Exporter::BlenderBinary
}

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    // Blender writes metres and scales its top nodes by 100. Others write centimetres. Either way, scales end up at 1.
    let is_blenders = is_blenders(&*load(bytes, Default::default(), true)?);
    let conversion =
        if is_blenders { ufbx::SpaceConversion::AdjustTransforms } else { ufbx::SpaceConversion::ModifyGeometry };
    let scene = load(bytes, conversion, false)?;
    ensure!(scene.nodes.len() > 1, "there is nothing in it");
    ensure!(scene.nodes.len() <= limits::NODES, "over the limit of {} nodes", limits::NODES);
    let meshes = scene.nodes.iter().filter_map(|node| node.mesh.as_ref());
    let vertices = meshes.fold(0usize, |sum, mesh| sum.saturating_add(mesh.num_vertices.max(mesh.num_triangles)));
    ensure!(vertices <= limits::VERTICES, "over the limit of {} vertices", limits::VERTICES);

    let mut reader = mesh::Reader::new(assets, name);
    let mut nodes = Vec::new();
    for given in scene.nodes.iter().skip(1) {
        let name = Some(given.element.name.to_string()).filter(|name| !name.is_empty());
        let ufbx::Transform { translation, rotation, scale } = given.local_transform;
        let number = nodes.len();
        let mut node = ModelNode {
            name: name.unwrap_or_else(|| format!("node{number}")).into(),
            parent: given.parent.as_ref().and_then(|parent| slot(parent)).filter(|parent| *parent < number),
            pose: Pose { position: vector(translation)?, rotation: quat(rotation), scale: vector(scale)? },
            lens: lens::Camera::of(&scene, given).map(|camera| camera.lens()),
            lamp: given.light.as_ref().filter(|it| it.cast_light).map(|light| lamp(light, is_blenders)).transpose()?,
            ..ModelNode::default()
        };
        reader.dress(&mut node, given).map_err(|error| error.within(&node.name))?;
        nodes.push(node);
    }
    let aims = aim::aim_all(&scene, &mut nodes)?;
    let mut takes = animation::read_all(&scene, &nodes, &aims)?;
    own_actions::mark_alternatives(&mut takes.clips, &nodes);
    visibility::hide(&scene, &mut nodes, &mut takes.clips);
    let mut model = Model::new(nodes, reader.skins, takes.clips);
    model.notes = reader.materials.textures.notes;
    model.notes.extend(unplayed::notes(&scene, takes.unplayed));
    Ok(model)
}

/// A node's place among the model's. ufbx lists parents first, starting with a root of its own.
fn slot(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

/// A property that is one number, as it is at rest.
fn number(element: &ufbx::Element, property: &str) -> Option<f64> {
    // For a property that has keys and no value, ufbx makes up a 0.
    let is_made_up = |it: &&ufbx::Prop| it.flags.has_any(ufbx::PropFlags::SYNTHETIC) && it.value_vec4.x == 0.0;
    element.props.find_prop(property).filter(|it| !is_made_up(it)).map(|it| it.value_vec4.x)
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Result<DVec3> {
    Ok(DVec3::new(finite(x)?, finite(y)?, finite(z)?))
}

fn quat(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> DQuat {
    clip::unit([x, y, z, w])
}

fn affine(m: &ufbx::Matrix) -> Result<DAffine3> {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    columns.into_iter().try_for_each(|entry| finite(entry).map(drop)).map(|()| DAffine3::from_cols_array(&columns))
}

/// A number within a range, or else the usual one.
fn or_usual(number: f64, range: Range, usual: f64) -> f64 {
    range.check(number).unwrap_or(usual)
}

fn lamp(light: &ufbx::Light, is_blenders: bool) -> Result<Lamp> {
    let kind = match light.type_ {
        ufbx::LightType::Directional => LightKind::Sun,
        ufbx::LightType::Spot => LightKind::Spot,
        _ => LightKind::Point,
    };
    // From Blender, ufbx gives watts, which are made to light as they do through its glTF. From others, 1 is white.
    let unit = match (is_blenders, kind) {
        (false, _) => 1.0,
        (true, LightKind::Sun) => 1.0 / PI,
        (true, _) => 1.0 / (4.0 * PI) / (PI * Lamp::REACH),
    };
    let angle = Range::FOV.clamp(or_usual(light.outer_angle, Range::POSITIVE, 45.0));
    Ok(Lamp {
        kind,
        color: Color::from_linear(vector(light.color)?),
        intensity: or_usual(light.intensity * unit, Range::NOT_NEGATIVE, 0.0),
        shadows: kind == LightKind::Sun,
        angle,
        softness: or_usual(1.0 - light.inner_angle / angle, Range::SHARE, 0.25),
        range: None,
    })
}
