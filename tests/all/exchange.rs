//! `export`, and reading back what it writes.

use serde_json::json;

use crate::harness::{Project, near, numbers, view};
use crate::models::{add_accessor, add_floats, measured};

const FILM: &str = "local a = scene.camera { position = { 0, 2, 9 }, aim = { 0, 0, 0 }, fov = 30, rig = { require('rigs').handheld {} } }
    local b = scene.camera { position = { -70, 4, -3 } }
    director.sequence('s', function()
      wait(director.tween(a, { position = { 6, 5, -4 }, fov = 50 }, 1)) director.cut(b)
      for _ = 1, 6 do wait(director.tween(b, { rotation = b.rotation * quat.euler(0, 120, 0) }, 0.25, 'linear')) end
    end) director.play('s')";

#[test]
fn each_format_plays_back_as_it_was_traced() {
    let model = |file: &str| {
        format!("local model = scene.model {{ file = '{file}' }} model:play() director.cut(model.cameras[1])")
    };
    let chan = |order: &str| format!("scene.camera {{ file = 'out.chan', rotation_order = '{order}' }}");
    let cases = [
        ("out.glb", model("out.glb")),
        ("out.gltf", model("out.gltf")),
        ("out.chan", chan("zxy")),
        ("out.chan --rotation-order xyz", chan("xyz")),
    ];
    for (output, reader) in cases {
        let project = Project::new(FILM);
        let traced = project.trace("");
        let notes = project.succeeds(&format!("export main.lua -o {output}")).stderr;
        assert_eq!(notes.lines().count(), usize::from(output.contains(".gl")), "{notes}");
        assert!(notes.lines().all(|note| note.contains("Blender before 4.2, ignore a change of lens")), "{notes}");
        project.write("main.lua", reader);
        let played = project.trace("--to 2.5");
        for (original, played) in traced.iter().map(view).zip(played.iter().map(view)) {
            near(&played["position"], &numbers(&original["position"]), 1e-3);
            near(&played["fov"], &numbers(&original["fov"]), 1e-3);
            let components = numbers(&original["rotation"]).into_iter().zip(numbers(&played["rotation"]));
            let dot_product: f64 = components.map(|(a, b)| a * b).sum();
            assert!(dot_product.abs() > 1.0 - 1e-8, "{output}");
        }
        if output.contains(".gl") {
            // Between the frames too, the camera is never on its way from one shot's place to the other's.
            for line in project.trace("--fps 144 --to 2") {
                let x = numbers(&view(&line)["position"])[0];
                assert!(!(-69.9..-1.0).contains(&x), "the cut is smeared");
            }
        }
    }
}

#[test]
fn chan_frames_count_from_one_and_angles_stay_continuous() {
    let project = Project::new(FILM);
    project.succeeds("export main.lua -o out.chan --from 1");
    let chan = project.read("out.chan");
    assert_eq!(chan.lines().count(), 36);
    for (index, line) in chan.lines().enumerate() {
        let columns: Vec<f64> = line.split('\t').map(|column| column.parse().unwrap()).collect();
        assert_eq!(columns[0], index as f64 + 1.0);
        // The camera pans by 20 degrees a frame, for two whole turns.
        assert!((columns[5] - 20.0 * index as f64).abs() < 1e-4, "{line}");
    }
}

#[test]
fn what_a_format_cannot_hold_is_said() {
    let project = Project::new(
        "scene.camera { projection = mat4.identity() } director.dissolve(scene.camera { orthographic = true }, 1)",
    );
    let said = project.succeeds("export main.lua -o out.chan --to 1").stderr;
    assert!(said.contains("dissolve") && said.contains("orthographic"), "{said}");
    project.write("main.lua", "scene.camera { projection = mat4.identity() }");
    assert!(project.succeeds("export main.lua -o out.glb --to 1").stderr.contains("custom projection"));
}

#[test]
fn an_orthographic_zoom_comes_back_with_no_note() {
    let project =
        Project::new("director.tween(scene.camera { orthographic = true, ortho_size = 2 }, { ortho_size = 4 }, 1)");
    project.succeeds("export main.lua -o out.glb --to 1.5");
    let script = "local model = scene.model { file = 'out.glb' } model:play()
        director.spawn(function() wait(1.25) print(model.cameras[1].ortho_size == 4) end)";
    project.write("main.lua", script);
    assert_eq!(project.printed(2.0), ["true"]);
}

#[test]
fn the_scene_script_of_the_first_release_is_replaced() {
    let project = Project::new(FILM);
    let template = include_str!("../samples/first_scene_script.txt");
    project.write("scene.py", template.replace(r#""{}""#, r#""{\"a\": 1}""#));
    project.write("scene.glb", "");
    project.succeeds("export main.lua --scene -o scene.glb --to 0.1");
    assert!(project.read("scene.py").contains("animation_data_clear"));
}

#[test]
fn a_scene_hides_a_skinned_mesh_in_blender_and_keeps_the_size_of_its_bones() {
    let project = Project::new(
        "local hero = scene.model { file = 'hero.glb' } scene.camera {}
        director.spawn(function()
          wait(0.5) hero:find('hips').visible = false
          wait(0.5) hero:find('skin').visible = false
        end)",
    );
    let mut hero = json!({
        "asset": { "version": "2.0" },
        "nodes": [
            { "name": "skin", "mesh": 0, "skin": 0 },
            { "name": "hips", "children": [2] },
            { "name": "sword", "mesh": 1 },
        ],
        "skins": [{ "joints": [1] }],
    });
    let corners = add_floats(&mut hero, "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    let weights = add_floats(&mut hero, "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
    let joints = add_accessor(&mut hero, "VEC4", 5121, 3, &[0; 12]);
    hero["meshes"] = json!([
        { "primitives": [{ "attributes": { "POSITION": corners, "JOINTS_0": joints, "WEIGHTS_0": weights } }] },
        { "primitives": [{ "attributes": { "POSITION": corners } }] },
    ]);
    project.write("hero.glb", hero.to_string());
    let said = project.succeeds("export main.lua --scene -o scene.glb --to 1.5").stderr;
    assert!(said.contains("at 1.00 s: the scene cannot hold the hiding of a skinned mesh"), "{said}");
    assert!(project.read("scene.py").contains(r#"hide_render\":[[0,[0.0]],[23,[0.0]],[24,[1.0]]]"#));

    let script = "model:play() director.spawn(function() wait(0.25) for _ = 1, 2 do
        show(model:find('hips').scale.x, model:find('sword').scale.x) wait(0.5) end end)";
    let scene = std::fs::read(project.path("scene.glb")).unwrap();
    near(&measured(&[("scene.glb", &scene)], script, 1.0), &[1.0, 1.0, 1.0, 0.0], 0.0);
}

#[test]
fn a_scene_keeps_the_transform_of_every_kind_of_map() {
    let project = Project::new("scene.model { file = 'sign.gltf' } scene.camera {}");
    let transform = json!({ "offset": [0.25, 0.5], "rotation": 0.0, "scale": [2.0, 4.0] });
    let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    let mut sign = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_texture_transform"],
        "nodes": [{ "mesh": 0 }],
        "images": [{ "uri": "map.png" }],
        "textures": [{ "source": 0 }],
        "materials": [{ "emissiveTexture": map, "normalTexture": map, "occlusionTexture": map }],
    });
    let corners = add_floats(&mut sign, "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    sign["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": corners }, "material": 0 }] }]);
    project.write("sign.gltf", sign.to_string());
    image::RgbImage::new(2, 2).save(project.path("map.png")).unwrap();

    project.succeeds("export main.lua --scene -o scene.glb --to 0.1");
    let bytes = std::fs::read(project.path("scene.glb")).unwrap();
    let scene: serde_json::Value = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    for name in ["emissiveTexture", "normalTexture", "occlusionTexture"] {
        assert_eq!(scene["materials"][0][name]["extensions"]["KHR_texture_transform"], transform, "{name}");
    }
    assert_eq!(scene["textures"].as_array().unwrap().len(), 1, "the three maps share their texture");
}
