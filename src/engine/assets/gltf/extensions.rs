//! What becomes of each extension that a file uses, and the JSON that the gltf crate's types would not take.

use serde_json::Value as Json;

use crate::engine::error::{Result, ensure};

/// Those that are read, and those that hold nothing that could show.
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

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub fn items_mut<'a>(json: &'a mut Json, list: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    json.get_mut(list).and_then(Json::as_array_mut).into_iter().flatten()
}

/// Refuses a file that requires what might change its geometry. Returns a note on all else that is not as it was made.
pub fn check(json: &Json) -> Result<Option<String>> {
    let unknown = |list: &str| items(&json[list]).filter_map(Json::as_str).filter(|name| !KNOWN.contains(name));
    let is_shading = |name: &&str| ["_materials_", "_texture_", "_lights_"].iter().any(|kind| name.contains(kind));
    for required in unknown("extensionsRequired") {
        ensure!(is_shading(&required), "it requires the extension {required}; export it without that");
    }
    let used: std::collections::BTreeSet<&str> =
        unknown("extensionsUsed").chain(unknown("extensionsRequired")).collect();
    let (shading, others): (Vec<&str>, Vec<&str>) = used.into_iter().partition(is_shading);
    let parts =
        [(shading, "is drawn only approximately"), (others, "is left out")].into_iter().filter(|it| !it.0.is_empty());
    let parts: Vec<String> = parts.map(|(names, fate)| format!("what it has of {} {fate}", names.join(", "))).collect();
    Ok((!parts.is_empty()).then(|| parts.join("; ")))
}

/// Takes out nulls and `extras`, which may be anything, and writes a whole number such as `6.0` as `6`.
pub fn tidy(json: &mut Json) {
    match json {
        Json::Object(fields) => {
            fields.retain(|name, value| name != "extras" && !value.is_null());
            fields.values_mut().for_each(tidy);
        }
        Json::Array(items) => items.iter_mut().for_each(tidy),
        Json::Number(number) => {
            if let Some(whole) =
                number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0 && (0.0..1e15).contains(it))
            {
                *json = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// The index of the node that a VRM avatar, of either version, says is its head.
pub fn declared_head(json: &Json) -> Option<usize> {
    let listed = items(&json["extensions"]["VRM"]["humanoid"]["humanBones"]).find(|bone| bone["bone"] == "head");
    Some(listed.unwrap_or(&json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]["head"])["node"].as_u64()? as usize)
}

/// Blender's exporter writes 683 lux to the watt from its version 3.4 on. Most other tools write watts.
pub fn light_scale(json: &Json) -> Option<f64> {
    let version = json["asset"]["generator"].as_str()?.strip_prefix("Khronos glTF Blender I/O v")?;
    let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
    ((numbers.next()??, numbers.next()??) >= (3, 4)).then_some(1.0 / 683.0)
}
