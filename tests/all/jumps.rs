//! A jump belongs to its node and to what depends on it: no frame lies within it, and nothing else is disturbed.

use serde_json::{Value as Json, json};

use crate::harness::{Project, near, numbers, view};

/// The x of one pose in each line of a trace.
fn xs(lines: &[Json], pose_in: impl Fn(&Json) -> &Json) -> Vec<f64> {
    lines.iter().map(|line| numbers(&pose_in(line)["position"])[0]).collect()
}

/// A glTF file with a camera under a node `arm`, whose clip takes it from x = 0 to 10 in `seconds`.
fn keyed(interpolation: &str, seconds: f32) -> String {
    let times = [0.0, seconds];
    let translations = [0.0, 0.0, 0.0, 10.0, 0.0, 0.0];
    let data: Vec<u8> = times.into_iter().chain(translations).flat_map(f32::to_le_bytes).collect();
    let uri: String = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, data);
    let gltf = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "arm", "children": [1] }, { "camera": 0 }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.7, "znear": 0.1 } }],
        "animations": [{
            "samplers": [{ "input": 0, "output": 1, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [seconds] },
            { "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 32 }],
        "buffers": [{ "byteLength": 32, "uri": format!("data:application/octet-stream;base64,{uri}") }],
    });
    gltf.to_string()
}

#[test]
fn a_teleport_or_another_views_cut_leaves_the_main_view_and_other_nodes_smooth() {
    for elsewhere in ["spark:teleport { math.random(100), 50, 0 }", "map:cut(others[math.random(2)])"] {
        let project = Project::new(&format!(
            "local camera, hero, spark = scene.camera {{}}, scene.empty {{ name = 'hero' }}, scene.empty {{}}
            local map, others = director.view {{}}, {{ scene.camera {{}}, scene.camera {{}} }}
            director.on('update', function()
              camera.position, hero.position = {{ 60 * time.now, 0, 5 }}, {{ 6 * time.now, 0, 0 }} {elsewhere}
            end)"
        ));
        for (frame, line) in (1..).zip(project.trace("--from 0.02 --to 1 --fps 50 --node hero")) {
            near(&view(&line)["position"], &[1.2 * f64::from(frame), 0.0, 5.0], 1e-9);
            near(&line["nodes"]["hero"]["position"], &[0.12 * f64::from(frame), 0.0, 0.0], 1e-9);
        }
    }
}

#[test]
fn whatever_goes_along_with_a_teleport_is_never_seen_on_its_way() {
    let riders = [
        "camera.parent = hero",
        "camera.rig = { rigs.follow { target = hero, damping = 1 } }",
        "camera.rig = { rigs.mix { cameras = { scene.camera { parent = hero } } } }",
        "camera.rig = { function() camera.position = hero.position end }",
    ];
    for rider in riders {
        let project = Project::new(&format!(
            "local rigs, hero, camera = require('rigs'), scene.empty {{}}, scene.camera {{ name = 'camera' }} {rider}
            director.spawn(function() wait(0.1) hero:teleport {{ 30, 0, 0 }} end)"
        ));
        let lines = project.trace("--to 0.2 --fps 500 --node camera");
        for mut xs in [xs(&lines, view), xs(&lines, |line| &line["nodes"]["camera"])] {
            xs.dedup();
            assert_eq!(xs, [0.0, 30.0], "{rider}");
        }
    }
}

#[test]
fn step_keys_above_a_camera_are_sharp_and_no_pop() {
    let project =
        Project::new("local model = scene.model { file = 'a.gltf' } model:play() director.cut(model.cameras[1])");
    project.write("a.gltf", keyed("STEP", 0.52));
    let mut xs = xs(&project.trace("--to 1 --fps 500"), view);
    xs.dedup();
    assert_eq!(xs, [0.0, 10.0]);
    project.succeeds("check main.lua --to 1");
}

#[test]
fn no_frame_lies_on_the_way_back_from_the_end_of_a_looping_clip() {
    let project = Project::new("scene.model { file = 'a.gltf' }:play { loop = true } scene.camera {}");
    project.write("a.gltf", keyed("LINEAR", 1.003));
    let lines = project.trace("--to 2.5 --fps 500 --node arm");
    for (frame, x) in (0..).zip(xs(&lines, |line| &line["nodes"]["arm"])) {
        // The arm goes 1 m in 50.15 frames, and starts again after 10 m.
        let error = (x - f64::from(frame) / 50.15 + 5.0).rem_euclid(10.0) - 5.0;
        assert!(error.abs() < 0.1, "frame {frame} is at {x}");
    }
}

#[test]
fn a_cut_in_a_chan_file_is_sharp_at_any_rate_and_a_fast_move_is_no_cut() {
    for (fps, speed) in [(24, 0.02), (25, 0.02), (50, 0.02), (25, 3.0)] {
        // The slow moves have a cut of 30 m at frame 13.
        let x = |frame: u32| f64::from(frame) * speed + if frame < 13 || speed > 1.0 { 0.0 } else { 30.0 };
        let project = Project::new(&format!("scene.camera {{ file = 'a.chan', rotation_order = 'zxy', fps = {fps} }}"));
        project.write("a.chan", (0..60).map(|frame| format!("{frame} {} 1 5 0 0 0\n", x(frame))).collect::<String>());
        for (frame, found) in (0..).zip(xs(&project.trace(&format!("--to 1 --fps {fps}")), view)) {
            let tolerance = if frame == 13 { 0.01 } else { 1e-6 };
            assert!((found - x(frame)).abs() < tolerance, "frame {frame} at {fps}: {found}");
        }
        project.succeeds("check main.lua --to 1");
    }
}

#[test]
fn a_cut_between_two_ticks_shows_each_actor_and_the_new_camera_at_the_frames_own_time() {
    let cameras = [
        "scene.camera { parent = cart, enabled = false }",
        "scene.camera { rig = { require('rigs').follow { target = cart } }, enabled = false }",
        "scene.camera { rig = { require('rigs').follow { target = cart } }, priority = -1 }",
    ];
    for camera in cameras {
        let project = Project::new(&format!(
            "local function actor(name) return scene.empty {{ name = name }} end
             local cart, put, starts, stops = actor('cart'), actor('put'), actor('starts'), actor('stops')
             scene.camera {{}} local other = {camera}
             director.on('update', function() cart.position = {{ 10 * time.now, 0, 0 }} end)
             director.sequence('s', function()
               wait(director.tween(stops, {{ position = {{ 1.2, 0, 0 }} }}, 0.12, 'linear'))
               director.cut(other)
               put.position, starts.position = {{ 0.3, 0, 0 }}, {{ 5, 0, 0 }}
               wait(director.tween(starts, {{ position = {{ 15, 0, 0 }} }}, 1, 'linear'))
             end) director.play('s')"
        ));
        let lines = project.trace("--fps 25 --to 0.2 --node cart --node put --node starts --node stops");
        let at_the_cut = ["cart", "put", "starts", "stops"].map(|name| xs(&lines, |line| &line["nodes"][name])[3]);
        near(&json!(at_the_cut), &[1.2, 0.3, 5.0, 1.2], 1e-6);
        near(&json!(xs(&lines, view)), &[0.0, 0.0, 0.0, 1.2, 1.6], 1e-6);
    }
}
