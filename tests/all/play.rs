//! Cameras for play: avoidance, sticks, framing, lock-on, zones and blends.

use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::harness::{Project, near, numbers, press, view};

const HERO: &str = "local rigs, switch, hero = require('rigs'), require('switch'), scene.empty { name = 'hero' }
local function at(t, act) director.spawn(function() wait(t) act() end) end
local function go(from, speed) director.on('update', function() hero.position = from + speed * time.now end) end
";

fn project(script: &str) -> Project {
    Project::new(&format!("{HERO}{script}"))
}

fn eye(line: &Json) -> DVec3 {
    DVec3::from_slice(&numbers(&view(line)["position"]))
}

fn track(script: &str, seconds: f64) -> Vec<DVec3> {
    project(script).trace(&format!("--to {seconds} --fps 120")).iter().map(eye).collect()
}

fn largest_step(track: &[DVec3]) -> f64 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max)
}

fn smooth(options: &str) -> String {
    format!("scene.camera {{ rig = {{ rigs.third_person {{ target = hero, distance = 4, {options} }} }} }}\n")
}

#[test]
fn a_smooth_camera_ducks_under_a_lintel_and_keeps_its_distance() {
    let lintel = "scene.box { position = { 0, 4, 0 }, size = { 20, 3.6, 0.3 } } go(vec3(0, 0, 3), vec3(0, 0, -2))";
    let track = track(&(smooth("elevation = 15, damping = 0") + lintel), 6.0);
    assert!(track.iter().all(|at| at.z.abs() > 0.3 || at.y < 2.0) && largest_step(&track) < 0.05);
    assert!((0..).zip(&track).all(|(tick, at)| at.z - (3.0 - f64::from(tick) / 60.0) > 3.5));
}

#[test]
fn backed_against_a_wall_it_rises_and_looks_down() {
    let wall = "scene.box { position = { 0, 0, 0.8 }, size = { 9, 9, 1 } }";
    let line = project(&(smooth("") + wall)).at("1 --node hero");
    assert!(eye(&line).y > 2.4 && eye(&line).z < 0.3, "{line}");
    assert!((numbers(&line["nodes"]["hero"]["screen"])[1] - 0.5).abs() < 0.15, "{line}");
}

#[test]
fn options_beside_a_preset_win_and_a_table_outlasts_what_it_ignores() {
    let script = "local stage, crate = rigs.avoid { min_time = 2, preset = 'smooth' }, scene.box { position = { 0, 1.4, 1.5 } }
        print(stage.min_time, stage.min_distance)
        local behind = rigs.third_person { target = hero, distance = 4, avoid = { preset = 'smooth', ignore = { crate } } }
        scene.camera { rig = { behind } }
        at(0.5, function() print(director.main.position.z) crate:destroy() behind.distance = 3 end)
        at(1, function() print(behind.avoid.preset) end)";
    assert_eq!(project(script).printed(1.5), ["2.0\t1.2", "4.0", "smooth"]);
    assert!(
        project("rigs.third_person { target = hero, avoid = { min_tim = 1 } }")
            .fails("trace main.lua --at 0")
            .contains("min_time")
    );
}

#[test]
fn a_blend_that_avoids_leaves_a_room_by_its_door_and_passes_check() {
    let script = "for _, z in ipairs { -10, 10 } do scene.box { position = { 0, 0, z }, size = { 0.3, 60, 18 } } end
        hero.position = { 0, 1, 0 }
        director.cut(scene.camera { position = { -6, 1.5, 5 }, aim = hero })
        at(0.5, function() director.blend(scene.camera { position = { 6, 1.5, 4 } }, 3, { avoid = AVOID }) end)";
    assert_eq!(project(&script.replace("AVOID", "false")).run("check main.lua --to 4").status, 3);
    project(&script.replace("AVOID", "true")).succeeds("check main.lua --to 4");
    assert!(largest_step(&track(&script.replace("AVOID", "true"), 4.0)) < 0.1);
}

#[test]
fn the_entry_that_names_more_cameras_wins_for_the_view_and_for_a_switch() {
    let script = "local a, b = scene.camera {}, scene.camera { position = { 8, 0, 0 } }
        director.main.blends = { { from = a, to = b, seconds = 2, ease = 'linear' }, { seconds = 4, ease = 'linear' } }
        at(1, function() b.priority = 1 end) switch.keys { x = a }";
    let project = Project::with_input(&format!("{HERO}{script}"), &press(4.0, "x", 0.1));
    near(&json!([2, 5].map(|t| eye(&project.at(&t.to_string())).x)), &[4.0, 6.0], 0.05);
}

#[test]
fn each_player_turns_and_zooms_only_their_own_camera() {
    let script =
        "scene.camera { rig = { rigs.orbit { target = hero, player = 2, stick_speed = 90, button = false } } }";
    let tilt =
        |t: f64, axis: &str, x: f64, player: u8| json!({ "t": t, "axis": axis, "value": [x, 0], "player": player });
    let events = [
        tilt(0.0, "look", -1.0, 1),
        json!({ "t": 0.2, "mouse": [90, 40] }),
        tilt(0.5, "look", 1.0, 2),
        tilt(1.5, "look", 0.1, 2),
        tilt(2.0, "zoom", 1.0, 2),
        tilt(3.0, "zoom", 0.0, 2),
    ];
    let line = Project::with_input(&format!("{HERO}{script}"), &events).at("4");
    near(&view(&line)["position"], &[-5.0 / std::f64::consts::E, 0.0, 0.0], 1e-6);
}

#[test]
fn frame_trails_by_its_damping_and_confine_leaves_it_undisturbed() {
    let rig = "go(vec3(0, 0, 0), vec3(4, 0, 0)) scene.camera { rig = { rigs.frame { target = hero, damping = 1 },
        rigs.confine { outline = { { 5, 0 }, { 99, 0 }, { 99, 20 }, { 5, 20 } } } } }";
    let track = track(rig, 4.01);
    near(&json!([track[60].x, track[480].x, track[480].z]), &[5.0, 16.0 - 4.0 / 100f64.ln(), 10.0], 1e-3);
}

#[test]
fn a_confined_camera_goes_round_a_notch_along_its_edge() {
    let rig = "go(vec3(12, 0, 1), vec3(-2, 0, 1.6)) scene.camera { rig = { rigs.follow { target = hero },
        rigs.confine { outline = { { 0, 0 }, { 10, 0 }, { 10, 4 }, { 4, 4 }, { 4, 10 }, { 0, 10 } } } } }";
    let track = track(rig, 5.0);
    assert!(largest_step(&track) < 0.15 && track.iter().all(|at| at.x.min(at.z) < 4.0 + 1e-6));
}

#[test]
fn lock_on_shows_an_enemy_high_above_and_one_that_passes_overhead() {
    let script = "local bat = scene.empty { name = 'bat' }
        director.on('update', function() bat.position = { 0.2, 2.5, 2 * time.now - 6 } end)
        scene.camera { rig = { rigs.lock_on { target = hero, enemy = bat } } }";
    let lines = project(script).trace("--to 6 --fps 120 --node bat");
    let shows = |line: &Json| numbers(&line["nodes"]["bat"]["screen"])[..2].iter().all(|it| (0.0..1.0).contains(it));
    assert!(lines.iter().all(shows));
    assert!(largest_step(&lines.iter().map(eye).collect::<Vec<_>>()) < 0.5);
}

#[test]
fn a_turned_and_scaled_zone_is_entered_at_its_face_and_left_by_its_margin() {
    let script = "go(vec3(-5, 0, 0), vec3(1, 0, 0)) scene.camera { name = 'out' }
        local zone = scene.box { parent = scene.empty { scale = 2 }, rotation = { 0, 90, 0 }, size = { 9, 1, 2 }, visible = false }
        switch.zones { target = hero, { zone = zone, camera = scene.camera { name = 'in' } } }";
    let project = project(script);
    let live = ["2.9", "3.1", "7.4", "7.6"].map(|t| view(&project.at(t))["camera"].clone());
    assert_eq!(live, ["out", "in", "in", "out"]);
}

#[test]
fn a_latched_stick_may_wander_and_half_a_tilt_is_half_the_speed() {
    let script = "scene.camera {} require('character').control { node = hero, speed = 2 }
        at(1, function() director.cut(scene.camera { rotation = { 0, 180, 0 } }) end)";
    let tilt = |t: f64, value: [f64; 2]| json!({ "t": t, "axis": "move", "value": value });
    let events = [tilt(0.0, [0.0, 0.575]), tilt(2.0, [0.001, 0.575]), tilt(4.0, [0.0, 0.0])];
    let line = Project::with_input(&format!("{HERO}{script}"), &events).at("5 --node hero");
    near(&line["nodes"]["hero"]["position"], &[0.0, 0.0, -4.0], 0.02);
}
