//! `shotcaller set`, and the options that nudge a shot.

use glam::DVec3;

use crate::harness::{Project, near, numbers, view};

/// Runs `set` with these arguments, and checks the result. In the script, `«old|new»` marks the only change.
#[track_caller]
fn rewrites(marked: &str, arguments: &str) {
    let (head, rest) = marked.split_once('«').unwrap();
    let (change, tail) = rest.split_once('»').unwrap();
    let (old, new) = change.split_once('|').unwrap();
    let project = Project::new(&[head, old, tail].concat());
    project.succeeds(&format!("set main.lua {arguments}"));
    assert_eq!(project.read("main.lua"), [head, new, tail].concat());
}

/// Checks that `set` fails with this cause, and leaves the script as it was.
#[track_caller]
fn refuses(script: &str, arguments: &str, cause: &str) {
    let project = Project::new(script);
    let said = project.fails(&format!("set main.lua {arguments}"));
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

fn camera_position(project: &Project, time: &str) -> DVec3 {
    DVec3::from_slice(&numbers(&view(&project.at(time))["position"]))
}

#[test]
fn an_offset_moves_a_shot_and_its_subject_stays_on_its_mark() {
    let script = "local hero = scene.capsule { size = { 1, 2, 1 } } scene.empty { name = 'eyes', parent = hero }
        require('shots').single { name = 'it', on = hero, screen = { 0.3, 0.6 } }";
    let project = Project::new(script);
    let before = camera_position(&project, "1");
    project.succeeds("set main.lua it offset {0,0,2}");
    assert!((camera_position(&project, "1").distance(before) - 2.0).abs() < 1e-7);
    let screen = numbers(&project.at("1 --node eyes")["nodes"]["eyes"]["screen"]);
    near(&serde_json::json!(screen[..2]), &[0.3, 0.6], 1e-6);
    assert!(project.fails("set main.lua it position {0,0,2}").contains("`offset`"));
}

#[test]
fn an_offset_that_comes_later_moves_a_shot_of_an_actor_who_stands_still() {
    let project = Project::new(
        "local shot = require('shots').single { on = scene.capsule {} }
        director.spawn(function() wait(1) shot.offset = { 0, 0, 2 } end)",
    );
    let moved = camera_position(&project, "0.5").distance(camera_position(&project, "1.5"));
    assert!((moved - 2.0).abs() < 1e-9);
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

/// Code that Lua 5.4 runs, though few write it so.
const UNUSUAL: [&str; 15] = [
    ";;; local n = 1;; ;",
    "while true do break print(1) end",
    "local words = 'one \\z\r\n\r\n  two' .. 'three\\\r\nfour\\\n\rfive'",
    "\x0c\x0blocal n\x0c=\x0b1",
    "local n = 0x.8p-1 + 0XA.P+2 + 3. + .5e-3 + (0xe+1 // 2 >> 1 ~ ~3)",
    "local words = '\\u{7FFFFFFF}\\xff\\255\\0' .. \"\\\"'\"",
    "local a <const>, b <close> = 1, nil",
    "for i = 1, 2 do goto on; print(i) ::on:: ; ::again:: end",
    "local words = [==[\r]] ]=] scene.camera { fov = 40 }\r\n]==] --[=[ ]]\n]=] --[ short",
    "local t = { f = function(...) return ...; end; [ [[k]] ] = 1 } function t:g() return self end t:g'a':g{}.f[[b]]",
    ";(function() return end)()",
    "repeat local done = true until done",
    "if nil then elseif not - - #'' then else end",
    "local continue, type, export, global = 1, 2, 3, 4",
    "-- é \u{2028} \u{85} \0 \x1a",
];

#[test]
fn any_code_that_runs_can_be_edited_and_stays_as_it_is() {
    let deep = format!("local _ = {}{}", "{".repeat(150), "}".repeat(150));
    let long = format!("local _ = 1{}", " + 1".repeat(50_000));
    for code in UNUSUAL.into_iter().chain([&*deep, &*long]) {
        rewrites(&format!("{code}\nscene.camera {{ name = 'it', fov = «40|50» }}\n{code}"), "it fov 50");
    }
    rewrites("scene.camera { ['n\\97me'] = '\\u{69}t', ['f\\z  ov'] = «0x28|50» }", "it fov 50");
    rewrites("scene.box { name = 'it', position = «{ 1, - -2, 3 }|{4,5,6}» }", "it position {4,5,6}");
    rewrites("local s=«'medium'|2 »require'shots'.single{name='it',on=scene.capsule{},size=s}", "it size 2");
}

#[test]
fn each_kind_of_line_end_is_counted_and_kept() {
    for end in ["\n", "\r\n", "\r", "\n\r"] {
        let lines =
            "\u{feff}#!/usr/bin/env shotcaller\n-- One.\nscene.camera {\n  name = 'it', -- Two.«|\n  fov = 50,»\n}\n";
        rewrites(&lines.replace('\n', end), "it fov 50");
        let computed = "-- One.\n\nscene.camera { name = 'it',\n  fov = 20 + 20 }".replace('\n', end);
        refuses(&computed, "it fov 9", "main.lua:4: fov is computed");
    }
}

#[test]
fn a_local_is_told_from_others_of_its_name() {
    let others = "do local n = 1 print(n) end for n = 1, 2 do print(n) end local function f(n) return n end
        repeat local n = 2 until n local t = { n = 1 } print(t.n)";
    rewrites(&format!("local n = «40|50» {others} scene.camera {{ name = 'it', fov = n }}"), "it fov 50");
    refuses("local n = 40 scene.camera { name = 'it', fov = n } local n = n", "it fov 50", "other code uses too");
}
