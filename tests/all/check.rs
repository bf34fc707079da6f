//! `shotcaller check`: its findings, which sequences it plays, and `--fix` across several of them.

use serde_json::Value as Json;

use crate::harness::{Project, near};

/// The findings for a sequence of two actors. `body` is on line 5, and runs two seconds into a shot from line 4.
fn findings(body: &str, options: &str) -> Vec<Json> {
    let script = format!(
        "local function actor(name, x) return scene.capsule {{ name = name, position = {{ x, 0.9, 0 }}, size = {{ 0.5, 1.8, 0.5 }} }} end
        local left, right = actor('left', -1), actor('right', 1) local c = scene.camera {{ name = 'c', position = {{ 0, 1, 6 }}, aim = left }}
        local function from(x, z, fov) return scene.camera {{ position = {{ x, 1, z }}, aim = left, fov = fov }} end
        director.sequence('s', function() director.line(left, right) director.cut(c) wait(2)
        {body} wait(2) end) director.play('s')"
    );
    let done = Project::new(&script).run(&format!("check main.lua --format json {options}"));
    let findings =
        serde_json::from_str::<Json>(&done.stdout).expect(&done.stderr)["findings"].as_array().unwrap().clone();
    assert_eq!(done.status, if findings.is_empty() { 0 } else { 3 });
    findings
}

#[test]
fn each_fault_is_one_finding_with_its_time_its_line_and_its_cause() {
    let cases = [
        ("scene.box { name = 'wall', position = { 0, 1, 3 }, size = { 9, 9, 0.2 } }", "subject_hidden", 4, "'wall'"),
        ("c.aim, c.subject = nil, left left.position = { 50, 1, 0 }", "subject_off_screen", 4, "'left'"),
        (
            "scene.sphere { name = 'lamp', position = { 0.25, 1, 5.7 }, size = 0.2 }",
            "inside_geometry",
            4,
            "near plane cuts 'lamp'",
        ),
        ("scene.box { position = c.position, size = 3 }", "inside_geometry", 4, "is inside"),
        ("c.position = { 1, 1, 6 }", "pop", 4, "jumps 1.00 m"),
        ("director.tween(c, { position = { 1, 1, 6 } }, 1 / 60, 'linear')", "pop", 4, "1.00 m in two ticks"),
        ("c.shift = { 0.1, 0 }", "pop", 4, "shifts its lens by 10%"),
        (
            "scene.box { name = 'pane', position = { 7, 1, 6 }, size = { 0.01, 1, 1 } } director.tween(c, { position = { 20, 1, 6 } }, 1 / 12, 'linear')",
            "inside_geometry",
            4,
            "passes through 'pane'",
        ),
        ("c.roll = 10", "pop", 4, "turns 10.0"),
        ("c.fov = 50", "pop", 4, "zooms"),
        ("director.cut(from(1, 6))", "jump_cut", 5, "degrees"),
        ("director.cut(from(0, -6))", "crossed_line", 5, "line of action"),
        ("director.cut(from(5, 3)) wait(0.3) director.cut(c)", "short_shot", 5, "0.30 s"),
    ];
    for (body, rule, line, words) in cases {
        let [finding] = &findings(body, "")[..] else { panic!("{body}: {:?}", findings(body, "")) };
        assert!(finding["rule"] == rule && finding["source"] == format!("main.lua:{line}"), "{finding}");
        assert!(finding["message"].as_str().unwrap().contains(words), "{finding}");
        near(&finding["from"], &[2.0], 0.04);
    }
}

#[test]
fn good_camera_work_has_no_findings() {
    let bodies = [
        "wait(director.tween(c, { position = { 40, 9, 30 }, fov = 10 }, 0.2, 'linear'))",
        "wait(director.blend(from(0, -6), 0.3, { arc = 'cylindrical' })) wait(1) director.cut(from(-6, -3))",
        "director.cut(from(0.5, 6, 20))",
        "c.position = { 5, 1, 3 } director.cut(c)",
        "c.position = { 1, 1, 6 } director.cut(c) director.allow('jump_cut')",
        "local car = scene.box { position = { -1.2, 1, 6 } } c.aim = nil director.tween(car, { position = { 238.8, 1, 6 } }, 2, 'linear') director.tween(c, { position = { 240, 1, 6 } }, 2, 'linear')",
        "director.skip() wait(director.tween(c, { position = { 9, 1, 6 } }, 5))",
        "director.impulse { strength = 3 } c.rig = { require('rigs').handheld { preset = 'run', amount = 0 } } director.tween(c.rig[1], { amount = 2 }, 1)",
        "scene.box { position = { 0, 1, 3 }, size = { 9, 9, 0.2 }, opacity = 0.3 }",
        "director.tween(scene.box { position = { -9, 1, 3 }, size = { 0.6, 9, 0.2 } }, { position = { 9, 1, 3 } }, 1, 'linear')",
        "wait(director.fade(1, 0.5)) c.position = { 0, 1, -6 } wait(director.fade(0, 0.5))",
        "director.cut(from(1, 6)) director.allow('jump_cut')",
    ];
    for body in bodies {
        assert_eq!(findings(body, ""), [] as [Json; 0], "{body}");
    }
}

#[test]
fn the_pictures_shape_and_the_letterbox_decide_what_is_off_screen() {
    let aside = "c.aim, c.subject = nil, left left.position = { -4, 1, 0 }";
    assert!(findings(aside, "--size 1600x900").is_empty());
    assert_eq!(findings(aside, "--size 900x1600").len(), 1);
    assert_eq!(findings(&format!("{aside} director.letterbox(0.5, 0)"), "--size 1600x900").len(), 1);
}

/// The first two lines of a script. The camera `bad` is inside a box.
const SET: &str = "local hero = scene.capsule { name = 'hero', position = { 0, 0.9, 0 } } scene.box { position = { 9, 1, 0 }, size = 2 }
local good, bad = scene.camera { position = { 0, 1, 6 }, aim = hero }, scene.camera { position = { 9, 1, 0 }, aim = hero }
";

/// Each `inside_geometry` finding's sequence and start.
fn inside_findings(project: &Project, options: &str) -> Vec<String> {
    let done = project.run(&format!("check main.lua --format json {options}"));
    let report = serde_json::from_str::<Json>(&done.stdout).expect(&done.stderr);
    let inside = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "inside_geometry");
    inside.map(|it| format!("{} {}", it["sequence"].as_str().unwrap(), it["from"])).collect()
}

#[test]
fn every_sequence_is_checked_once_and_after_the_one_that_leads_to_it() {
    let project = Project::new(&format!(
        "{SET}local door
        director.sequence('opening', function() director.cut(good) wait(1) end)
        director.sequence('act', function() door.visible = false director.cut(good) wait(1) director.cut(bad) wait(1) director.play('prologue') end)
        director.sequence('prologue', function() door = scene.empty {{}} director.cut(good) wait(3) director.play('act') end)
        director.sequence('quiz', function() director.cut(bad) wait(2) wait(function() return input.pressed('y') end) end)
        director.spawn(function() wait(0.5) director.play('opening') end)"
    ));
    assert_eq!(inside_findings(&project, ""), ["act 1.0", "quiz 0.0"]);
    assert_eq!(inside_findings(&project, "--to 1"), ["act 1.0", "quiz 0.0"]);
    assert_eq!(inside_findings(&project, "--sequence opening"), [""; 0]);
    let done = project.run("check main.lua");
    assert!(
        done.stdout.contains("in shot 020 of 'act'") && done.stderr.contains("'quiz' waits on a function from 2.00 s")
    );
}

#[test]
fn only_an_error_that_comes_of_having_no_arguments_is_passed_over() {
    let helper = "local function greet(who) director.say(who, who.name) end\n";
    for (function, status) in [
        ("(given) wait(given.seconds)", 0),
        ("(given) wait(1)\ngreet(given.who)", 0),
        ("(given) given = given or {} wait(1)\ngreet(given.who)", 0),
        ("(given) assert(given, 'it needs a speaker')\ngreet(given.who)", 0),
        ("(...) wait((...).seconds)", 0),
        ("() wait(1) scene.find('nobody').visible = false", 1),
        ("(given) scene.find('nobody').visible = false\nwait(given.seconds)", 1),
        ("(given) wait(given and given.seconds or 2) error('broken')", 1),
        ("(given) greet(given and given.who or hero)\nerror('broken')", 1),
    ] {
        let script = format!("{SET}{helper}director.sequence('toll', function{function} end)");
        let done = Project::new(&script).run("check main.lua --strict");
        assert!(done.status == status && done.stderr.contains("sequence 'toll'"), "{function}: {}", done.stderr);
    }
}

#[test]
fn a_strict_check_fails_on_a_note_of_any_sequence() {
    let project =
        Project::new(&format!("{SET}director.sequence('s', function() scene.model {{ file = 'm.obj' }} wait(1) end)"));
    project.write("m.obj", "mtllib gone.mtl\nv 0 0 -5\nv 1 0 -5\nv 0 1 -5\nf 1 2 3\n");
    assert_eq!(project.succeeds("check main.lua").stderr.matches("gone.mtl").count(), 1);
    assert_eq!(project.run("check main.lua --strict").status, 3);
}

#[test]
fn fix_mends_faulty_shots_in_a_row_and_in_every_sequence() {
    let shots = |name: &str| {
        let shot = "director.cut(scene.camera { position = { 0, 1.5, 6 }, aim = { 0, 1.5, 0 } }) director.allow('jump_cut') wait(1)\n";
        format!("director.sequence('{name}', function()\n{}end)\n", shot.repeat(3))
    };
    let project =
        Project::new(&format!("scene.box {{ position = {{ 0, 1.5, 3 }}, size = 0.3 }}\n{}{}", shots("a"), shots("b")));
    assert_eq!(project.succeeds("check main.lua --fix").stderr.matches("gave").count(), 6);
}

#[test]
fn fix_breaks_no_sequence_that_it_was_not_asked_about() {
    let script = |second: &str| {
        format!(
            "local hero = scene.capsule {{ position = {{ 0, 0.9, 0 }} }} scene.box {{ position = {{ 0, 1.5, 3 }}, size = 0.3, name = 'post' }}
            local view = scene.camera {{ name = 'view', position = {{ 0, 1.5, 6 }}, aim = {{ 0, 1.5, 0 }} }}
            director.sequence('first', function() director.cut(view) wait(1) end)
            director.sequence('second', function() scene.find('post').visible = false hero.visible = false {second} director.cut(view) wait(1) end)"
        )
    };
    let alone = Project::new(&script(""));
    let said = alone.succeeds("check main.lua --sequence first --fix").stderr;
    let position = &said[said.find('{').unwrap()..=said.find('}').unwrap()];
    // The second sequence has a solid just where that change would put the camera.
    let project = Project::new(&script(&format!("scene.box {{ position = {position}, size = 0.4 }}")));
    project.succeeds("check main.lua --sequence second");
    project.succeeds("check main.lua --sequence first --fix");
    project.succeeds("check main.lua");
}
