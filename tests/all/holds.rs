//! Which camera is live: priority, holds and switches.

use serde_json::{Value as Json, json};

use crate::harness::{Project, near, press, view};

/// Four cameras, and a hero in a hall that has a nook at x = 4.
const HALL: &str = "local shots, switch = require('shots'), require('switch')
local function at(t, act) director.spawn(function() wait(t) act() end) end
local hero = scene.capsule { name = 'hero' }
local function camera(name, x) return scene.camera { name = name, position = { x, 0, 20 } } end
local first, hall, nook, other = camera('first', 0), camera('hall', 10), camera('nook', 20), camera('other', 30)
local function zones(camera, x, size)
  return switch.zones { target = hero, { zone = scene.box { position = { x, 0, 0 }, size = size, visible = false }, camera = camera } }
end
local function move(t, x) at(t, function() hero.position = { x, 0, 0 } end) end
";

/// The live camera in the middle of each second.
fn live(script: &str, seconds: usize, events: &[Json]) -> String {
    let lines = Project::with_input(&format!("{HALL}{script}"), events).trace(&format!("--to {seconds} --fps 2"));
    let names: Vec<&str> = lines.iter().skip(1).step_by(2).map(|line| view(line)["camera"].as_str().unwrap()).collect();
    names.join(" ")
}

#[test]
fn the_view_goes_back_to_the_latest_hold_that_stands() {
    let script = "zones(hall, 0, 14) zones(nook, 4, 1) move(1, 4) move(2, 0) move(3, 40)";
    assert_eq!(live(script, 4, &[]), "hall nook hall first");
    let script = "zones(nook, 4, 1) director.cut(other) move(1, 4) move(2, 0)";
    assert_eq!(live(script, 3, &[]), "other nook other");
}

#[test]
fn a_release_ends_only_the_hold_that_cuts_and_keys_share() {
    let switches = [
        "zones(hall, 0, 14)",
        "switch.by_state(function() return 'on' end, { on = hall })",
        "switch.best { cameras = { hall }, subject = hero }",
    ];
    for switch in switches {
        let script = format!(
            "{switch} switch.keys {{ k = nook }} at(1, function() director.cut(other) end)
            at(3, function() director.release() end) at(4, function() director.release() end)"
        );
        assert_eq!(live(&script, 5, &press(2.0, "k", 0.1)), "hall other nook hall hall", "{switch}");
    }
}

#[test]
fn a_hold_that_ends_beneath_another_leaves_a_blend_alone() {
    let script = "zones(hall, 0, 14) at(1, function() director.blend(other, 2, { ease = 'linear' }) end) move(1.5, 40)";
    near(&view(&Project::new(&format!("{HALL}{script}")).at("2"))["position"], &[20.0, 0.0, 20.0], 0.1);
}

#[test]
fn a_switch_holds_while_it_is_paused_and_not_while_its_camera_is_disabled_or_once_it_is_cancelled() {
    let script = "local rooms = zones(hall, 0, 14)
        at(1, function() hall.enabled = false end) at(2, function() hall.enabled = true first.priority = 1 end)
        at(3, function() rooms:pause() end) at(4, function() rooms:cancel() end)";
    assert_eq!(live(script, 5, &[]), "hall first hall hall first");
}

#[test]
fn a_sequence_hands_the_view_back_to_a_switch() {
    let script = "zones(hall, 0, 14) director.sequence('s', function() director.cut(other) wait(1) end)
        at(1, function() director.play('s') end)";
    assert_eq!(live(script, 3, &[]), "hall other hall");
}

#[test]
fn a_switchs_hold_outlasts_a_save_unless_the_switch_is_taken_out() {
    let switch = "switch.by_state(function() return time.now < 0.1 and 'on' end, { on = hall })";
    let project = Project::new(&format!("{HALL}{switch}"));
    let watch = project.watch("");
    watch.until(|line| line["time"].as_f64() > Some(0.3));
    for (reloads, rest, camera) in [(1, format!("scene.box {{}} {switch}"), "hall"), (2, String::new(), "first")] {
        project.write("main.lua", format!("{HALL}{rest}"));
        let saved = watch.until(|line| line["reloads"] == reloads)["time"].as_f64().unwrap();
        assert_eq!(view(&watch.until(|line| line["time"].as_f64() > Some(saved + 0.1)))["camera"], camera);
    }
}

#[test]
fn a_switch_with_no_blend_takes_the_views_default() {
    let switches = [
        "switch.keys { k = hall }",
        "switch.by_state(function() return time.now >= 1 end, { [true] = hall })",
        "zones(hall, 4, 1) move(1, 4)",
    ];
    for switch in switches {
        let script = format!("{HALL} director.main.default_blend = 2 {switch}");
        let line = Project::with_input(&script, &press(1.0, "k", 0.1)).at("2");
        near(&json!(view(&line)["position"][0]), &[5.0], 0.2);
    }
}

#[test]
fn at_equal_priority_a_shot_loses_to_any_other_camera() {
    let script =
        "local close = require('shots').single { name = 'close', on = scene.capsule {} } scene.camera { name = 'play' }
        director.spawn(function() wait(1) close.enabled = false close.enabled = true wait(1) close.priority = 1 end)";
    let project = Project::new(script);
    assert_eq!(["0.5", "1.5", "2.5"].map(|time| view(&project.at(time))["camera"].clone()), ["play", "play", "close"]);
}

#[test]
fn a_shot_cannot_be_given_a_pose_and_a_cut_takes_no_misspelt_option() {
    let mistakes = [
        ("shots.single { on = hero, position = { 1, 2, 3 }, rig = { require('rigs').handheld {} } }", "offset"),
        ("shots.single { on = hero }.world_rotation = { 0, 90, 0 }", "offset"),
        ("director.tween(shots.single { on = hero }, { position = { 1, 2, 3 } }, 1)", "offset"),
        ("shots.single { on = hero }:look_at(hero)", "offset"),
        ("shots.single { on = hero }:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } })", "offset"),
        ("director.cut(hall, { idd = 'a' })", "did you mean 'id'"),
        ("director.dissolve(hall, 1, { idd = 'a' })", "did you mean 'id'"),
    ];
    for (mistake, words) in mistakes {
        let said = Project::new(&format!("{HALL}{mistake}")).fails("trace main.lua --at 1");
        assert!(said.contains("main.lua:10") && said.contains(words), "{mistake}: {said}");
    }
    let stage = "director.cut(shots.single { on = hero, rig = { function(shot) shot.position = { 1, 2, 3 } end } })";
    near(&view(&Project::new(&format!("{HALL}{stage}")).at("1"))["position"], &[1.0, 2.0, 3.0], 1e-9);
}

#[test]
fn over_the_shoulder_shots_keep_the_side_that_their_pair_was_first_shown_from() {
    for (opening, side) in [
        ("over_shoulder { on = ann, from = bob }", -1.0),
        ("over_shoulder { on = ann, from = bob, side = 'left' }", 1.0),
        ("two { left = ann, right = bob }", 1.0),
    ] {
        let script = format!(
            "local shots = require('shots')
            local ann, bob = scene.capsule {{ position = {{ -1, 0, 0 }} }}, scene.capsule {{ position = {{ 1, 0, 0 }} }}
            local reverse, again = shots.over_shoulder {{ on = bob, from = ann }}, shots.over_shoulder {{ on = ann, from = bob }}
            director.sequence('s', function()
              for _, shot in ipairs {{ shots.{opening}, reverse, again }} do director.cut(shot) wait(1) end
            end)
            director.play('s')"
        );
        for line in Project::new(&script).trace("--fps 2") {
            assert!(view(&line)["position"][2].as_f64().unwrap() * side > 0.0, "{opening}: {line}");
        }
    }
}

#[test]
fn a_shot_that_is_not_live_does_not_fail_when_its_actors_are_put_in_one_place() {
    let script =
        "local friend = scene.capsule { position = { 2, 0, 0 } } local both = shots.two { left = hero, right = friend }
        at(1, function() friend:teleport(hero.position) end)";
    assert_eq!(live(script, 2, &[]), "first first");
    let said = Project::new(&format!("{HALL}{script} director.cut(both)")).fails("trace main.lua --at 2");
    assert!(said.contains("same place"), "{said}");
}
