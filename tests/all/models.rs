//! Models as people have them: FBX with separate clips, compressed and extended glTF, untidy OBJ, and their faces.

use base64::Engine;
use serde_json::{Value as Json, json};

use crate::harness::{Project, near};

/// Lua's `show(...)` prints each number, and the three parts of each vector.
const SHOW: &str = "local function show(...) for _, it in ipairs { ... } do
    if type(it) == 'number' then print(it) else print(it.x, it.y, it.z) end end end";

/// The numbers that a script shows within so many seconds. The script has the first of the files as `model`.
pub fn measured(files: &[(&str, &[u8])], script: &str, seconds: f64) -> Json {
    let (model_file, _) = files[0];
    let project = Project::new(&format!("{SHOW}\nlocal model = scene.model {{ file = '{model_file}' }}\n{script}"));
    for (name, bytes) in files {
        project.write(name, bytes);
    }
    let mut numbers = Vec::new();
    for line in project.printed(seconds) {
        if !line.starts_with("note:") {
            numbers.extend(line.split('\t').map(|word| word.parse::<f64>().unwrap()));
        }
    }
    json!(numbers)
}

/// A glTF with one mesh for each box, which is given by two corners.
fn boxes(nodes: Json, corners: &[[[f32; 3]; 2]]) -> Json {
    // Bit 0 of each of these chooses the corner that x comes from, bit 1 that of y, and bit 2 that of z.
    const FACES: [usize; 36] =
        [0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5];
    let numbers = corners.iter().flat_map(|ends| FACES.map(|at| [0, 1, 2].map(|axis| ends[at >> axis & 1][axis])));
    let bytes: Vec<u8> = numbers.flatten().flat_map(f32::to_le_bytes).collect();
    let each = |make: &dyn Fn(usize) -> Json| (0..corners.len()).map(make).collect::<Vec<_>>();
    json!({
        "asset": { "version": "2.0" },
        "nodes": nodes,
        "meshes": each(&|at| json!({ "primitives": [{ "attributes": { "POSITION": at } }] })),
        "accessors": each(&|at| json!({ "bufferView": 0, "byteOffset": 432 * at, "componentType": 5126, "count": 36, "type": "VEC3" })),
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len(), "uri": data_uri(&bytes) }],
    })
}

/// Gives a glTF an accessor with a buffer of its own, and returns its index. `component` is glTF's number for the type.
pub fn add_accessor(file: &mut Json, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
    let mut add = |list: &str, item: Json| {
        let mut items = file[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        file[list] = json!(items);
        items.len() - 1
    };
    let buffer = add("buffers", json!({ "byteLength": bytes.len(), "uri": data_uri(bytes) }));
    let view = add("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
}

pub fn add_floats(file: &mut Json, kind: &str, numbers: &[f64]) -> usize {
    let width = match kind {
        "SCALAR" => 1,
        "VEC3" => 3,
        "VEC4" => 4,
        _ => 16,
    };
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| (*number as f32).to_le_bytes()).collect();
    add_accessor(file, kind, 5126, numbers.len() / width, &bytes)
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

#[test]
fn the_eyes_are_in_the_skull_and_not_in_the_hat_on_it() {
    let nodes = json!([
        { "name": "body", "mesh": 0, "children": [1] },
        { "name": "mixamorig:Head", "mesh": 1, "translation": [0, 1, 0], "children": [2] },
        { "name": "wizard_hat", "mesh": 2 },
    ]);
    let parts = [
        [[-0.2, 0.0, -0.1], [0.2, 1.0, 0.1]],
        [[-0.3, 0.0, -0.3], [0.3, 0.6, 0.3]],
        [[-0.5, 0.6, -0.5], [0.5, 1.6, 0.5]],
    ];
    let script = "local shot = require('shots').single { on = model, size = 'close_up' }
        show(model.eyes.world_position.y, model.height, shot.size * model.height > 0.6 and 1 or 0)";
    near(&measured(&[("a.gltf", boxes(nodes, &parts).to_string().as_bytes())], script, 0.0), &[1.29, 2.6, 1.0], 0.02);
}

#[test]
fn an_extension_of_shading_is_a_note_and_one_of_geometry_a_refusal() {
    let project = Project::new("scene.model { file = 'a.gltf' } scene.model { file = 'a.gltf' }");
    let mut file = boxes(json!([{ "mesh": 0, "extras": "anything" }]), &[[[0.0; 3], [1.0; 3]]]);
    file["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    project.write("a.gltf", file.to_string());
    assert_eq!(project.printed(0.0), ["note: a.gltf: what it has of KHR_materials_sheen is drawn only approximately"]);
    file["extensionsRequired"] = json!(["ACME_mesh_folding"]);
    project.write("a.gltf", file.to_string());
    assert!(project.fails("trace main.lua --at 0").contains("a.gltf: it requires the extension ACME_mesh_folding"));
}

#[test]
fn each_instance_is_placed_and_a_far_node_keeps_its_millimetres() {
    let instanced = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } });
    let nodes = json!([{ "mesh": 0, "translation": [1_000_000.001, 0, 0], "extensions": instanced }]);
    let file = boxes(nodes, &[[[0.0; 3], [1.0; 3]], [[0.0; 3], [5.0; 3]]]).to_string();
    let bounds = measured(&[("a.gltf", file.as_bytes())], "show(model:bounds())", 0.0);
    near(&bounds, &[1_000_000.001, 0.0, 0.0, 1_000_006.001, 6.0, 6.0], 1e-6);
}

#[test]
fn a_concave_face_keeps_its_notch_in_an_untidy_obj() {
    let obj = b"\xef\xbb\xbf# caf\xe9\r\nmtllib gone.mtl\r\no my #1 part\r\nv 4 0 0\r\nv 4 1 0\r\nv 1 1 0\r\nv 1 4 0\r\nv 0 4 0\r\nv 0 0 0\r\nf 1 2 3 \\\r\n 4 5 6\r\n";
    let script = "local function hit(x, y) return scene.raycast({ x, y, 1 }, { x, y, -1 }) and 1 or 0 end
        show(hit(3, 0.5), hit(0.5, 3), hit(2, 1.5), model:find('my #1 part') and 1 or 0)";
    near(&measured(&[("a.obj", obj)], script, 0.0), &[1.0, 1.0, 0.0, 1.0], 0.0);
}

#[test]
fn a_pointer_hides_and_shows_a_node_and_its_instances() {
    let hidden = json!({
        "KHR_node_visibility": { "visible": false },
        "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } },
    });
    let mut file = boxes(json!([{ "mesh": 0, "extensions": hidden }]), &[[[0.0; 3], [1.0; 3]], [[0.0; 3]; 2]]);
    let times = add_floats(&mut file, "SCALAR", &[0.0, 1.0, 2.0]);
    let shows = add_accessor(&mut file, "SCALAR", 5121, 3, &[0, 1, 0]);
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/nodes/0/extensions/KHR_node_visibility/visible" } });
    file["animations"] = json!([{
        "samplers": [{ "input": times, "output": shows, "interpolation": "STEP" }],
        "channels": [{ "sampler": 0, "target": { "path": "pointer", "extensions": pointer } }],
    }]);
    let script = "model:play() director.spawn(function() wait(0.9) for _ = 1, 3 do
        show(scene.raycast({ 0.5, 0.4, 5 }, { 0.5, 0.4, -5 }) and 1 or 0) wait(0.6) end end)";
    near(&measured(&[("a.gltf", file.to_string().as_bytes())], script, 3.0), &[0.0, 1.0, 0.0], 0.0);
}

#[cfg(feature = "decoders")]
mod decoded {
    use super::*;

    const WALKER: &str = include_str!("../samples/walker.fbx");

    #[test]
    fn an_fbx_comes_in_metres_and_takes_root_motion_from_a_file_with_another_prefix() {
        let body = WALKER.replace("AnimationStack", "Unused");
        let clip = WALKER.replace("Model::", "Model::mixamorig:");
        let script = "show(model:bounds()) model:play(nil, { file = 'walk.fbx', loop = true, root_motion = true })
            director.spawn(function() wait(2.5) show(model.position, model:find('Hips').position) end)";
        let numbers = measured(&[("body.fbx", body.as_bytes()), ("walk.fbx", clip.as_bytes())], script, 3.0);
        near(&numbers, &[0.0, 1.0, 0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 5.0, 0.0, 1.0, 0.0], 0.03);
    }

    #[test]
    fn draco_and_meshopt_give_the_points_that_were_packed() {
        let files = [include_str!("../samples/draco.gltf"), include_str!("../samples/meshopt.gltf")];
        let packed: [&[u8]; 2] = [include_bytes!("../samples/draco.bin"), include_bytes!("../samples/meshopt.bin")];
        for (file, bytes) in files.into_iter().zip(packed) {
            let bounds = measured(&[("a.gltf", file.as_bytes()), ("a.bin", bytes)], "show(model:bounds())", 0.0);
            near(&bounds, &[0.0, 0.0, 0.0, 2.0, 1.0, 0.0], 0.01);
        }
    }

    #[test]
    fn packed_data_that_claims_too_much_is_refused_by_name() {
        let project = Project::new("scene.model { file = 'a.gltf' }");
        project
            .write("a.gltf", include_str!("../samples/meshopt.gltf").replace("\"count\": 3", "\"count\": 4000000000"));
        project.write("a.bin", include_bytes!("../samples/meshopt.bin"));
        let said = project.fails("trace main.lua --at 0");
        assert!(said.contains("a.gltf") && said.contains("limit"), "{said}");
    }
}
