//! Reads glTF 2.0 and GLB.
//!
//! Only the gltf crate's JSON types are used. Its higher layer panics on damaged files, so every index is checked here.

mod animation;
#[cfg(feature = "decoders")]
mod draco;
mod elements;
mod extensions;
mod file;
mod hierarchy;
mod instancing;
mod long_lists;
mod lookup;
mod material;
mod mesh;
#[cfg(feature = "decoders")]
mod meshopt;
#[cfg(feature = "decoders")]
mod meshopt_filters;
#[cfg(not(feature = "decoders"))]
mod no_decoders;
mod node;

use std::borrow::Cow;

use gltf::json::Root;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Assets, Model, ModelNode, decode_file};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use file::File;
use hierarchy::Hierarchy;
use long_lists::LongLists;
use lookup::{items, items_mut};
#[cfg(not(feature = "decoders"))]
use no_decoders::{self as draco, self as meshopt};

/// A GLB's own header, and that of its first chunk.
const GLB_HEADER_BYTES: usize = 20;
/// Below this, every whole number is exact in double precision.
const LARGEST_WHOLE_NUMBER: f64 = 1e15;

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let name_the_file = |error| match error {
        Error::File { ref file, .. } if file == name => error,
        other => Error::file(name, other),
    };
    let chunks = Chunks::of(bytes).map_err(name_the_file)?;
    let text = decode_file(name, &chunks.json)?;
    let (lists, json) = LongLists::split_from(&text).map_err(|error| Error::json(name, 1, &error))?;
    read_model(assets, name, lists, json, chunks.binary).map_err(name_the_file)
}

struct Chunks<'a> {
    json: Cow<'a, [u8]>,
    /// Only a GLB has one.
    binary: Option<Cow<'a, [u8]>>,
}

impl Chunks<'_> {
    fn of(bytes: &[u8]) -> Result<Chunks<'_>> {
        ensure!(!bytes.is_empty(), "the file is empty");
        if !bytes.starts_with(b"glTF") {
            return Ok(Chunks { json: bytes.into(), binary: None });
        }
        let length_field = bytes.get(8..).and_then(|rest| rest.first_chunk());
        let length = length_field.map_or(0, |field| u32::from_le_bytes(*field)) as usize;
        ensure!((GLB_HEADER_BYTES..=bytes.len()).contains(&length), "the file is cut short");
        let glb = gltf::Glb::from_slice(&bytes[..length]).map_err(|error| invalid!("the GLB is damaged: {error}"))?;
        Ok(Chunks { json: glb.json, binary: glb.bin })
    }
}

fn read_model(
    assets: &Assets,
    name: &str,
    lists: LongLists,
    mut json: Json,
    binary: Option<Cow<[u8]>>,
) -> Result<Model> {
    let version = json["asset"]["version"].as_str().ok_or_else(|| invalid!("this is not a glTF file"))?;
    ensure!(version.starts_with("2."), "glTF {version} is not supported; export it as glTF 2.0");
    let extensions_note = extensions::check(&json)?;
    // The format has no names for morphs. By custom they are in `extras`, which `normalize` removes.
    let morph_names: Vec<Json> = items(&json["meshes"]).map(|mesh| mesh["extras"]["targetNames"].clone()).collect();

    normalize(&mut json);
    // The crate's types insist on two things that the format leaves optional: a channel's node, and a scene's nodes.
    let pointers = animation::take_pointers(&mut json);
    for scene in items_mut(&mut json, "scenes").filter_map(Json::as_object_mut) {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    let mut root = Root::deserialize(&json).map_err(|error| invalid!("this is not valid glTF: {error}"))?;
    lists.add_to(&mut root);

    let hierarchy = Hierarchy::of(&root)?;
    check_size(&root, &json, &hierarchy)?;
    let file = File::open(assets, name, &root, &json, binary)?;
    let nodes = read_nodes(&file, &hierarchy, &morph_names)?;
    let skins = root.skins.iter().map(|skin| node::read_skin(&file, skin, &hierarchy)).collect::<Result<_>>()?;
    let clips = animation::read_all(&file, &hierarchy, &pointers)?;

    let mut model = Model::new(nodes, skins, clips);
    model.notes.extend(extensions_note);
    model.notes.extend(animation::note_on_unplayed(&root, &pointers));
    model.light_scale = extensions::light_scale(&json);
    model.declared_head = extensions::declared_head(&json).and_then(|node| hierarchy.model_index(node).ok()?);
    model.faces_back = json["extensions"]["VRM"].is_object();
    Ok(model)
}

/// Makes the JSON fit the crate's types. It takes out nulls and `extras`, which may be anything, and writes a whole
/// number such as `6.0` as `6`.
fn normalize(json: &mut Json) {
    match json {
        Json::Object(fields) => {
            fields.retain(|name, value| name != "extras" && !value.is_null());
            for value in fields.values_mut() {
                normalize(value);
            }
        }
        Json::Array(items) => {
            for item in items {
                normalize(item);
            }
        }
        Json::Number(number) if number.is_f64() => {
            if let Some(float) = number.as_f64()
                && float.fract() == 0.0
                && (0.0..LARGEST_WHOLE_NUMBER).contains(&float)
            {
                *json = Json::from(float as u64);
            }
        }
        _ => {}
    }
}

/// Refuses a model with too many meshes or vertices by the counts that it claims, before any buffer is read.
fn check_size(root: &Root, json: &Json, hierarchy: &Hierarchy) -> Result<()> {
    let mut total_copies = 0u64;
    let mut copies_of_each_mesh = vec![0u64; root.meshes.len()];
    for node in &hierarchy.nodes {
        let Some(mesh) = root.nodes[node.file_index].mesh else { continue };
        let copies = instancing::count(root, json, node.file_index).unwrap_or(1);
        total_copies = total_copies.saturating_add(copies);
        if let Some(count) = copies_of_each_mesh.get_mut(mesh.value()) {
            *count = count.saturating_add(copies);
        }
    }
    ensure!(
        total_copies <= limits::NODES as u64,
        "its meshes and their instances are over the limit of {} nodes",
        limits::NODES
    );

    let mut vertices = 0u64;
    for (mesh, copies) in root.meshes.iter().zip(copies_of_each_mesh) {
        for primitive in &mesh.primitives {
            // A mesh that no node shows counts once, since it is read.
            vertices = vertices.saturating_add(mesh::claimed_size(root, primitive).saturating_mul(copies.max(1)));
        }
    }
    ensure!(vertices <= limits::VERTICES as u64, "over the limit of {} vertices", limits::VERTICES);
    Ok(())
}

/// The nodes of the hierarchy, and after them a node for each GPU instance.
fn read_nodes(file: &File, hierarchy: &Hierarchy, morph_names: &[Json]) -> Result<Vec<ModelNode>> {
    let meshes = mesh::read_all(file)?;
    let mut nodes = Vec::new();
    let mut instances = Vec::new();
    for entry in &hierarchy.nodes {
        let index = entry.file_index;
        let mut node = node::read(file, index).map_err(|error| error.within(format_args!("node {index}")))?;
        node.parent = entry.parent;
        node::attach_mesh(&mut node, file, index, &meshes, morph_names)?;
        instances.extend(instancing::split_into_instances(file, index, &mut node, nodes.len())?);
        nodes.push(node);
    }
    nodes.extend(instances);
    Ok(nodes)
}
