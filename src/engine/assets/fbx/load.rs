//! The calls by which ufbx parses a file and bakes a take, with their options and their errors.

use crate::engine::error::{Error, Result, invalid};
use crate::engine::limits;

/// The bytes that ufbx may take, for its work and again for its result. Compressed arrays cannot go past this.
const MAX_BYTES: usize = 2 << 30;
/// The most straight lines for a curve between two keys. ufbx's own 32 would show in a camera's slow move.
const LINES_BETWEEN_KEYS: usize = 1024;

pub fn is_from_blender(scene: &ufbx::Scene) -> bool {
    scene.metadata.exporter == ufbx::Exporter::BlenderBinary
}

pub fn load_scene(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    // A first pass, which skips the contents, tells what wrote the file.
    let header_only = ufbx::LoadOpts { ignore_all_content: true, ..load_options() };
    let is_blenders = is_from_blender(&*ufbx::load_memory(bytes, header_only).map_err(explain)?);

    // Blender writes metres and scales its top nodes by 100. Others write centimetres. Either way, scales end up at 1.
    let space_conversion =
        if is_blenders { ufbx::SpaceConversion::AdjustTransforms } else { ufbx::SpaceConversion::ModifyGeometry };
    ufbx::load_memory(bytes, ufbx::LoadOpts { space_conversion, ..load_options() }).map_err(explain)
}

/// A take as straight lines between keys, from time 0. Its own curves turn through Euler angles and pivots.
pub fn bake_take(scene: &ufbx::Scene, take: &ufbx::AnimStack) -> Result<ufbx::BakedAnimRoot> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        trim_start_time: true,
        max_keyframe_segments: LINES_BETWEEN_KEYS,
        ..Default::default()
    };
    ufbx::bake_anim(scene, &take.anim, options).map_err(explain)
}

fn load_options() -> ufbx::LoadOpts<'static> {
    let axes = ufbx::axes_right_handed_y_up();
    ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        // Two levels are left for nodes that we add above and below the file's.
        node_depth_limit: limits::NODE_DEPTH as u32 - 2,
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    }
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_BYTES, ..Default::default() }
}

fn explain(error: ufbx::Error) -> Error {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => invalid!("it unpacks to over the limit of {} GiB", MAX_BYTES >> 30),
        ufbx::ErrorType::NodeDepthLimit => invalid!("its nodes are nested more than {} deep", limits::NODE_DEPTH),
        _ => invalid!("this is not an FBX file, or it is damaged ({})", error.description.to_lowercase()),
    }
}
