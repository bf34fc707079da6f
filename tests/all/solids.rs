//! Cameras and actors among solids, with default options.

use glam::DVec3;
use serde_json::Value as Json;

use crate::harness::{Project, near, numbers, repository, view};

/// Comes before each script. `block` makes a box from two corners, and `person` a capsule that stands at an x and a z.
const PRELUDE: &str = "local rigs, shots = require('rigs'), require('shots')
local function block(low, high)
  local from, to = vec3(table.unpack(low)), vec3(table.unpack(high))
  return scene.box { position = (from + to) / 2, size = to - from }
end
local function play(body) director.sequence('s', body) director.play('s') end
local function person(name, x, z) return scene.capsule { name = name, position = { x, 0.9, z }, size = { 0.5, 1.8, 0.5 } } end
";

/// Two rooms of 6 by 4 m, from x = -3 to 9, with a door between them at z = 1. One has a table, and the other a pillar.
const ROOMS: &str = "scene.plane { size = 60 }
block({ -3, 0, -2.2 }, { 9, 2.6, -2 }) block({ -3, 0, 2 }, { 9, 2.6, 2.2 }) block({ -3, 2.6, -2 }, { 9, 2.8, 2 })
block({ -3.2, 0, -2 }, { -3, 2.6, 2 }) block({ 9, 0, -2 }, { 9.2, 2.6, 2 })
block({ 3, 0, -2 }, { 3.2, 2.6, 0.5 }) block({ 3, 0, 1.5 }, { 3.2, 2.6, 2 }) block({ 3, 2.1, 0.5 }, { 3.2, 2.6, 1.5 })
block({ -0.5, 0, -0.4 }, { 0.7, 0.75, 0.4 }) block({ 5.8, 0, 0.1 }, { 6.2, 2.6, 0.5 })
";

/// Two characters who face each other across the table.
const CAST: &str = "local ann = scene.model { name = 'ann', file = 'explorer.glb', position = { -1.2, 0, 0 }, rotation = { 0, 90, 0 } }
local bo = scene.model { name = 'bo', file = 'keeper.glb', position = { 1.4, 0, 0 }, rotation = { 0, -90, 0 } }
";

fn project(script: &str) -> Project {
    let project = Project::new(&format!("{PRELUDE}{script}"));
    for name in ["explorer.glb", "keeper.glb"] {
        project.write(name, std::fs::read(repository().join("assets/models").join(name)).unwrap());
    }
    project
}

fn position_of(pose: &Json) -> DVec3 {
    DVec3::from_slice(&numbers(&pose["position"]))
}

/// The main view's position in each tick.
fn camera_track(project: &Project) -> Vec<DVec3> {
    project.trace("--fps 120").iter().map(|line| position_of(view(line))).collect()
}

fn is_indoors(eye: &DVec3) -> bool {
    (eye.x - 3.0).abs() < 6.0 && eye.z.abs() < 2.0 && eye.y < 2.6
}

fn largest_step(track: &[DVec3]) -> f64 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max)
}

/// Where a capsule is, 30 times a second, as it walks. `from` is its x and z, and `arguments` go to `walk_to`.
fn walk(set: &str, from: &str, arguments: &str) -> Vec<DVec3> {
    let script = format!(
        "{set} scene.camera {{}} local hero = person('hero', {from})
        play(function() wait(hero:walk_to({arguments})) wait(0.1) end)"
    );
    project(&script).trace("--node hero --fps 30").iter().map(|line| position_of(&line["nodes"]["hero"])).collect()
}

#[test]
fn every_plain_shot_finds_a_clear_place_in_a_small_room() {
    let shots = [
        "group { on = { ann, bo } }",
        "two { left = ann, right = bo }",
        "over_shoulder { on = ann, from = bo }",
        "single { on = bo, size = 'full' }",
        "single { on = ann, size = 'wide' }",
        "single { on = ann, size = 'extreme_wide' }",
    ];
    for shot in shots {
        let project = project(&format!("{ROOMS}{CAST} play(function() director.cut(shots.{shot}) wait(1.5) end)"));
        let track = camera_track(&project);
        assert!(track.iter().all(is_indoors) && largest_step(&track) < 1e-3, "{shot}: {}", track[0]);
        project.succeeds("check main.lua");
    }
}

#[test]
fn a_shot_stays_indoors_when_its_actor_sets_out_later() {
    let body = "director.cut(shots.single { on = ann }) wait(1) wait(ann:walk_to({ 8, 0, 0 }, { face = { 9, 0, 0 } })) wait(2)";
    let project = project(&format!("{ROOMS}{CAST} play(function() {body} end)"));
    let track = camera_track(&project);
    assert!(track.iter().all(is_indoors) && largest_step(&track) < 0.1, "{}", largest_step(&track));
    project.succeeds("check main.lua");
}

#[test]
fn a_shot_stays_indoors_when_code_moves_its_actor() {
    let script = format!(
        "{ROOMS} local hero = person('hero', 7, 1.5) director.cut(shots.single {{ on = hero }})
        play(function() while time.now < 3 do hero.position = {{ 7, 0.9, 1.5 - 0.8 * time.now }} wait() end end)"
    );
    let track = camera_track(&project(&script));
    assert!(track.iter().all(is_indoors) && largest_step(&track) < 0.05, "{}", largest_step(&track));
}

#[test]
fn a_shot_that_sets_off_between_two_of_its_looks_stays_out_of_the_wall_behind_it() {
    for start in [61, 62, 63, 64] {
        let script = format!(
            "local hero = person('hero', 0, 0) local shot = shots.single {{ on = hero }} director.cut(shot)
            local wall = shot.world_position.z - 0.1 block({{ -9, 0, wall - 1 }}, {{ 9, 4, wall }})
            play(function() wait({start} / 120) wait(director.tween(hero, {{ position = {{ 0, 0.9, -1.2 }} }}, 0.3, 'linear')) end)"
        );
        let track = camera_track(&project(&script));
        assert!(track.iter().all(|eye| eye.z > track[0].z - 0.1), "{start}");
    }
}

#[test]
fn a_shot_follows_a_body_that_leaves_its_node_smoothly_and_all_the_way() {
    // The first is followed in every tick, and the second by samples.
    for (metres_a_second, largest_lag) in [(1.0, 1e-3), (0.03, 0.01)] {
        let script = format!(
            "{CAST} local body = ann.children[1] local start = body.position
            director.cut(shots.group {{ on = {{ ann }}, avoid = false }})
            play(function() while time.now < 3 do
              body.position = start + vec3(0, 0, 1 + {metres_a_second} * math.max(time.now - 1, 0)) wait()
            end end)"
        );
        let track = camera_track(&project(&script));
        let lag = metres_a_second * 1.5 - track[300].distance(track[100]);
        let steady_step = metres_a_second / 120.0;
        let is_even = |pair: &[DVec3]| (pair[0].distance(pair[1]) / steady_step - 1.0).abs() < 0.5;
        assert!(lag.abs() < largest_lag && track[200..300].windows(2).all(is_even), "{metres_a_second}: {lag}");
    }
}

#[test]
fn in_the_open_a_shot_is_as_it_is_with_no_avoiding() {
    for shot in
        ["single { on = ann, size = 'full',", "two { left = ann, right = bo,", "over_shoulder { on = bo, from = ann,"]
    {
        let track_with = |option: &str| {
            let body = format!("director.cut(shots.{shot} {option} }}) wait(0.5) wait(ann:walk_to {{ -3, 0, 3 }})");
            let cast = CAST.replace("1.4, 0, 0", "1.4, 0, -9");
            camera_track(&project(&format!("scene.plane {{ size = 90 }} {cast} play(function() {body} end)")))
        };
        assert_eq!(track_with(""), track_with("avoid = false"), "{shot}");
    }
}

#[test]
fn a_blend_winds_through_three_doors() {
    let script = "block({ -9, 3, -9 }, { 9, 4, 9 }) block({ -9, -1, -9 }, { 9, 0, 9 })
        block({ -9, 0, -5 }, { 9, 3, -4 }) block({ -9, 0, 4 }, { 9, 3, 5 })
        block({ -9, 0, -5 }, { -8, 3, 5 }) block({ 8, 0, -5 }, { 9, 3, 5 })
        block({ -3, 0, -4 }, { -2.8, 3, 2.8 }) block({ 0, 0, -2.8 }, { 0.2, 3, 4 }) block({ 3, 0, -4 }, { 3.2, 3, 2.8 })
        director.cut(scene.camera { position = { -6, 1.5, -3 } })
        play(function() wait(0.5) wait(director.blend(scene.camera { position = { 6, 1.5, -3 } }, 6)) wait(1) end)";
    project(script).succeeds("check main.lua");
    assert_eq!(project(&script.replace(", 6))", ", 6, { avoid = false }))")).run("check main.lua").status, 3);
}

#[test]
fn a_walk_goes_round_a_table_and_through_a_door() {
    let track = walk(ROOMS, "-2, 0", "{ 8, 0, -0.5 }");
    assert!(track.iter().all(|at| (at.x - 0.1).abs() > 0.8 || at.z.abs() > 0.55), "it brushes the table");
    assert!(track.iter().all(|at| (at.x - 3.1).abs() > 0.2 || (at.z - 1.0).abs() < 0.3), "it misses the door");
    assert!(track.iter().all(|at| (at.y - 0.9).abs() < 1e-6) && largest_step(&track) < 1.41 / 30.0);
    assert_eq!(track.last(), Some(&DVec3::new(8.0, 0.9, -0.5)));
    let straight = walk(ROOMS, "-2, 0", "{ 8, 0, 0 }, { avoid = false }");
    assert!(straight.iter().all(|at| at.z == 0.0 && (at.y - 0.9).abs() < 1e-6));
}

#[test]
fn a_walker_faces_the_way_that_it_goes() {
    let script = format!("{ROOMS}{CAST} scene.camera {{}} play(function() wait(ann:walk_to {{ 8, 0, -1 }}) end)");
    let lines = project(&script).trace("--node ann --fps 10 --from 1");
    for pair in lines.windows(2) {
        let before = &pair[0]["nodes"]["ann"];
        let after = &pair[1]["nodes"]["ann"];
        let way = (position_of(after) - position_of(before)).normalize();
        assert!(way.dot(crate::harness::rotation(before) * DVec3::Z) > 0.9, "{before}");
    }
}

#[test]
fn a_walk_finds_the_foot_of_the_stairs_and_climbs_them() {
    let stairs = "scene.plane { size = 60 } for i = 0, 5 do block({ 0.3 * i, 0, -1 }, { 6, 0.18 * (i + 1), 1 }) end";
    let track = walk(stairs, "4, 4", "{ 4, 0, 0 }");
    assert!(track.iter().any(|at| at.x < 0.5) && largest_step(&track) < 0.1);
    assert!(track.last().unwrap().abs_diff_eq(DVec3::new(4.0, 1.98, 0.0), 1e-6));
}

#[test]
fn a_walk_takes_the_bridge_over_a_pit() {
    let banks =
        "block({ -5, -1, -5 }, { -1, 0, 5 }) block({ 1, -1, -5 }, { 5, 0, 5 }) block({ -1, -0.2, 2 }, { 1, 0, 3.5 })";
    let track = walk(banks, "-3, 0", "{ 3, 0, 0 }");
    assert!(track.iter().all(|at| (at.x.abs() > 0.7 || at.z > 1.9) && (at.y - 0.9).abs() < 1e-6));
}

#[test]
fn a_walk_ends_at_its_mark_even_with_no_way_there_or_no_ground() {
    for (set, from, mark) in [(ROOMS, "0, 6", [2.0, -1.0]), (ROOMS, "2, 1.3", [0.0, 0.0]), ("", "0, 0", [3.0, 1.0])] {
        let track = walk(set, from, &format!("{{ {}, 0, {} }}", mark[0], mark[1]));
        assert_eq!(track.last(), Some(&DVec3::new(mark[0], 0.9, mark[1])));
        assert!(track.len() < 7 * 30, "it goes a long way round for nothing");
    }
}

#[test]
fn only_what_a_camera_draws_counts_in_an_actors_size() {
    let cameras = [
        "shots.single { on = hero, size = 'close_up', layers = seen }",
        "shots.single { on = ann, size = 'full', layers = seen }",
        "shots.group { on = { hero, ann }, layers = seen }",
        "scene.camera { layers = seen, position = { 0, 1, 9 }, rig = { rigs.group { targets = { hero, ann } } } }",
        "scene.camera { layers = seen, rig = { rigs.third_person { target = hero } } }",
        "scene.camera { layers = seen, position = { 0, 1, 9 }, aim = hero.eyes }",
    ];
    for camera in cameras {
        let seen = |unseen: Option<&str>| {
            let markers = unseen.map_or(String::new(), |unseen| {
                format!("for _, it in ipairs {{ hero, ann }} do scene.box {{ parent = it, position = {{ 1, 3, 0 }}, {unseen} }} end")
            });
            let script = format!(
                "{CAST} layers.define('map') local seen, hero = {{ 'default' }}, person('hero', 0, 3) {markers} {camera}"
            );
            let line = project(&script).at("1");
            [numbers(&view(&line)["position"]), numbers(&view(&line)["rotation"])]
        };
        assert_eq!(seen(Some("visible = false")), seen(None), "{camera}");
        assert_eq!(seen(Some("layer = 'map'")), seen(None), "{camera}");
    }
}

#[test]
fn a_live_shot_eases_to_an_actor_whose_part_is_shown() {
    let script = "local hero = person('hero', 0, 0) local hat = scene.box { parent = hero, position = { 0, 1.4, 0 }, visible = false }
        play(function() director.cut(shots.single { on = hero, size = 'full' }) wait(1) hat.visible = true wait(3) end)";
    let track = camera_track(&project(script));
    assert!(track[0].distance(track[track.len() - 1]) > 2.0 && largest_step(&track) < 0.1);
}

#[test]
fn third_person_pivots_at_78_percent_of_its_target_until_it_is_given_an_offset() {
    let script = "local hero, giant = person('hero', 0, 0), scene.box { position = { 9, 5, 0 }, size = { 1, 10, 1 } }
        local behind = rigs.third_person { target = hero, damping = 0, OPTION } scene.camera { rig = { behind } }
        play(function() wait(1) behind.target = giant wait(1) behind.offset = { 0, 1, 0 } behind.target = hero wait(1) end)";
    for (option, heights) in [("", [1.404, 7.8, 1.9]), ("offset = { 0, 1.4, 0 }", [2.3, 6.4, 1.9])] {
        let project = project(&script.replace("OPTION", option));
        near(&Json::from(["0.5", "1.5", "2.5"].map(|time| position_of(view(&project.at(time))).y)), &heights, 1e-6);
    }
}

#[test]
fn a_wide_shot_does_not_look_in_over_the_wall_of_a_room_with_no_roof() {
    let set = ROOMS.replace("block({ -3, 2.6, -2 }, { 9, 2.8, 2 })", "");
    let body = "director.cut(shots.single { on = ann, size = 'wide' }) wait(1)";
    let track = camera_track(&project(&format!("{set}{CAST} play(function() {body} end)")));
    assert!(track.iter().all(|eye| is_indoors(&eye.with_y(1.0))), "{}", track[0]);
}

#[test]
fn a_character_finds_its_clips_by_the_words_in_their_names() {
    let script =
        "local hero = scene.model { file = 'named.glb' } require('character').control { node = hero, speed = 1 }
        director.spawn(function() wait(0.1) print(hero.playing.clip) end)";
    let project = project(script);
    let mut model = std::fs::read(project.path("explorer.glb")).unwrap();
    let name = model.windows(6).position(|bytes| bytes == b"\"idle\"").unwrap();
    model[name + 1] = b'I';
    project.write("named.glb", model);
    assert_eq!(project.printed(0.2), ["Idle"]);
}
