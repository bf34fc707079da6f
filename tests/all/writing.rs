//! `shotcaller set`, and the options that nudge a shot.

use crate::harness::{Project, near, numbers, view};

/// Sets a property. In the script, `«old|new»` marks the one change.
#[track_caller]
fn rewrites(marked: &str, words: &str) {
    let (head, rest) = marked.split_once('«').unwrap();
    let (change, tail) = rest.split_once('»').unwrap();
    let (old, new) = change.split_once('|').unwrap();
    let project = Project::new(&[head, old, tail].concat());
    project.succeeds(&format!("set main.lua {words}"));
    assert_eq!(project.read("main.lua"), [head, new, tail].concat());
}

#[track_caller]
fn refuses(script: &str, words: &str, cause: &str) {
    let project = Project::new(script);
    let said = project.fails(&format!("set main.lua {words}"));
    assert!(said.contains(cause) && project.read("main.lua") == script, "{said}");
}

#[test]
fn only_the_literal_that_gave_the_value_changes() {
    rewrites(
        "\u{feff}-- é roll = 4\r\nscene.camera { roll = 4 } scene.camera { roll = «4|-7» }\r\n",
        "camera2 roll -7",
    );
    rewrites("local at = «vec3(1, -2, 3)|{2,4,7}»\nscene.box { name = 'it', position = at }", "it position {2,4,7}");
    rewrites("scene.box { name = 'it', position = { 1, -- left\n «2|5», 3 } }", "it position {1,5,3}");
    rewrites("director.view { name = 'map'«|, order = 2» }", "map order 2");
    rewrites(
        "scene.camera { name = 'it', rig = { require('rigs').orbit { distance = «6|3» } } }",
        "it rig.1.distance 3",
    );
    rewrites(
        "director.sequence('unplayed', function() wait(9) scene.camera { name = 'it', fov = «9|35» } end)",
        "it fov 35",
    );
}

#[test]
fn what_cannot_be_written_is_refused_with_its_line() {
    refuses("\nscene.camera { name = 'it', fov = 20 + 20 }", "it fov 9", "main.lua:2: fov is computed");
    refuses("local function f(n) scene.camera { fov = n } end f(9)", "camera1 fov 8", "main.lua:1: fov is passed in");
    refuses("for _ = 1, 2 do scene.box {} end", "box2 size 2", "main.lua:1: this line makes 2");
    refuses(
        "local a = scene.box {}\nscene.box { position = a.position }",
        "box1 position {1,1,1}",
        "main.lua:2: the edit would change 'box2'",
    );
    refuses("scene.camera { focal_length = 35 }", "camera1 fov 9", "follows from focal_length");
    refuses("assert(scene.camera {}.fov > 10)", "camera1 fov 9", "would then fail");
    refuses("scene.camera {}", "camera1 fov 9}--", "no Lua literal");
}

#[test]
fn a_dry_run_prints_the_diff_and_writes_nothing() {
    let project = Project::new("scene.camera { fov = 40 }\n");
    let diff = project.succeeds("set main.lua camera1 fov 35 --dry-run").stdout;
    assert_eq!(
        diff,
        "--- main.lua\n+++ main.lua\n@@ -1 +1 @@\n-scene.camera { fov = 40 }\n+scene.camera { fov = 35 }\n"
    );
    assert_eq!(project.read("main.lua"), "scene.camera { fov = 40 }\n");
}

#[test]
fn an_offset_moves_a_shot_and_its_subject_stays_on_its_mark() {
    let script = "local hero = scene.capsule { size = { 1, 2, 1 } } scene.empty { name = 'eyes', parent = hero }
        require('shots').single { name = 'it', on = hero, screen = { 0.3, 0.6 } }";
    let project = Project::new(script);
    let before = numbers(&view(&project.at("1"))["position"]);
    project.succeeds("set main.lua it offset {0,0,2}");
    let line = project.at("1 --node eyes");
    let moved: f64 = numbers(&view(&line)["position"]).iter().zip(before).map(|(a, b)| (a - b).powi(2)).sum();
    near(
        &serde_json::json!([moved, line["nodes"]["eyes"]["screen"][0], line["nodes"]["eyes"]["screen"][1]]),
        &[4.0, 0.3, 0.6],
        1e-6,
    );
    assert!(project.fails("set main.lua it position {0,0,2}").contains("`offset`"));
}

#[test]
fn an_offset_that_comes_later_moves_a_shot_of_an_actor_who_stands_still() {
    let project = Project::new(
        "local shot = require('shots').single { on = scene.capsule {} }
        director.spawn(function() wait(1) shot.offset = { 0, 0, 2 } end)",
    );
    let [before, after] = ["0.5", "1.5"].map(|time| numbers(&view(&project.at(time))["position"]));
    assert!((glam::DVec3::from_slice(&before).distance(glam::DVec3::from_slice(&after)) - 2.0).abs() < 1e-9);
}

#[test]
fn a_constructor_that_did_not_run_is_never_edited() {
    let unused = "local tall = false local _ = tall and scene.camera { name = 'it', fov = 40, roll = 0 + 90 } or ";
    for used in ["scene.camera { name = 'it', fov = 40, roll = 0 }", "scene.camera(({ { name = 'it', fov = 40 } })[1])"]
    {
        refuses(&format!("{unused}{used}"), "it fov 33", "main.lua:1: there is no telling which");
    }
    rewrites(
        "local _ = scene.box { name = 'it', size = «2|3» } or scene.box { name = 'it', size = 1 + 1 }",
        "it size 3",
    );
    rewrites("scene.box { name = 'it', position = «{ 1, 2, 3 }|{1,2,3}» }", "it position {1,2,3}");
}
