//! Which of a glTF's extensions are supported, and what a VRM avatar and Blender's exporter say of their files.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::lookup::items;
use crate::engine::error::{Result, ensure};

/// Blender's exporter multiplies its watts by this, from its version 3.4 on. Most other tools write watts.
const BLENDER_LUX_PER_WATT: f64 = 683.0;

/// The extensions that are read, and those that hold nothing that could show.
const KNOWN: [&str; 21] = [
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "VRM",
    "VRMC_vrm",
];

/// Refuses a file that requires an unknown extension which might change its geometry. Returns a note on the other
/// unknown ones, if there are any.
pub fn check(json: &Json) -> Result<Option<String>> {
    let unknown_in = |list: &str| items(&json[list]).filter_map(Json::as_str).filter(|name| !KNOWN.contains(name));
    for required in unknown_in("extensionsRequired") {
        ensure!(is_only_shading(required), "it requires the extension {required}; export it without that");
    }

    let unknown: BTreeSet<&str> = unknown_in("extensionsUsed").chain(unknown_in("extensionsRequired")).collect();
    let (shading, others): (Vec<&str>, Vec<&str>) = unknown.into_iter().partition(|name| is_only_shading(name));
    let mut clauses = Vec::new();
    if !shading.is_empty() {
        clauses.push(format!("what it has of {} is drawn only approximately", shading.join(", ")));
    }
    if !others.is_empty() {
        clauses.push(format!("what it has of {} is left out", others.join(", ")));
    }
    Ok(if clauses.is_empty() { None } else { Some(clauses.join("; ")) })
}

fn is_only_shading(extension: &str) -> bool {
    ["_materials_", "_texture_", "_lights_"].iter().any(|kind| extension.contains(kind))
}

/// The file's index of the node that a VRM avatar says is its head.
pub fn declared_head(json: &Json) -> Option<usize> {
    let extensions = &json["extensions"];
    let in_version_0 = items(&extensions["VRM"]["humanoid"]["humanBones"]).find(|bone| bone["bone"] == "head");
    let in_version_1 = &extensions["VRMC_vrm"]["humanoid"]["humanBones"]["head"];
    let node = in_version_0.unwrap_or(in_version_1)["node"].as_u64()?;
    Some(node as usize)
}

/// What the file's lights must be multiplied by, if not 1.
pub fn light_scale(json: &Json) -> Option<f64> {
    let version = json["asset"]["generator"].as_str()?.strip_prefix("Khronos glTF Blender I/O v")?;
    let mut parts = version.split('.');
    let major: u32 = parts.next()?.parse().ok()?;
    let minor: u32 = parts.next()?.parse().ok()?;
    ((major, minor) >= (3, 4)).then_some(1.0 / BLENDER_LUX_PER_WATT)
}
