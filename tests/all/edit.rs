//! Edits, shots that avoid the set, `cover`, `switch.speaker` and `check --fix`.

use serde_json::Value as Json;

use crate::harness::{Project, near, numbers, view};

/// A closed room of 9 by 7 m with a pillar, and three actors who face its middle. It is four lines long.
const ROOM: &str = "local shots = require('shots') scene.box { name = 'pillar', position = { 1.2, 1.5, 1.7 }, size = { 0.5, 3, 0.5 } }
for _, way in ipairs { -1, 1 } do for _, wall in ipairs { { 5, 0, 0, 1, 9, 9 }, { 0, 2, 0, 11, 1, 9 }, { 0, 0, 4, 11, 9, 1 } } do scene.box { position = vec3(wall[1], wall[2], wall[3]) * way + vec3(0, 1.5, 0), size = { wall[4], wall[5], wall[6] } } end end
local function actor(name, x, z) local it = scene.capsule { name = name, position = { x, 0.9, z }, size = { 0.4, 1.8, 0.4 } } it:look_at { 0, 0.9, 0 } return it end
local ann, bo, cy = actor('ann', -0.8, 0), actor('bo', 0.8, 0), actor('cy', 0, -1.4)
";
/// One line, which makes the cameras `a`, `b` and `c`.
const CAMERAS: &str = "local function camera(name) return scene.camera { name = name, position = { 0, 2, 3 }, enabled = false } end local a, b, c = camera('a'), camera('b'), camera('c')\n";

/// The room, with a sequence `s` of this `body` that plays at time 0, and code before it and after it.
fn scene(before: &str, body: &str, after: &str) -> Project {
    Project::new(&format!("{ROOM}{before}director.sequence('s', function() {body} end) director.play('s')\n{after}"))
}

/// Each change of a field of the main view, as `frame:value`, at ten frames a second.
fn cuts(project: &Project, field: &str) -> String {
    let mut lines = project.trace("--fps 10");
    lines.dedup_by_key(|line| view(line)[field].clone());
    let describe = |line: &Json| format!("{}:{}", line["frame"], view(line)[field].as_str().unwrap_or("-"));
    lines.iter().map(describe).collect::<Vec<_>>().join(" ")
}

fn findings(project: &Project, options: &str) -> Vec<Json> {
    let done = project.run(&format!("check main.lua --format json {options}"));
    serde_json::from_str::<Json>(&done.stdout).expect(&done.stderr)["findings"].as_array().unwrap().clone()
}

/// Lines of 2 to 4 s from these speakers, with ids from "l0".
fn dialogue(speakers: &str) -> String {
    let line = |(n, who): (usize, &str)| {
        format!("wait(director.say({who}, 'Well.', {{ id = 'l{n}', seconds = {} }})) wait(0.2) ", 2 + n % 3)
    };
    speakers.split(' ').enumerate().map(line).collect()
}

#[test]
fn cuts_follow_their_cues_and_the_bodys_own_are_passed_over() {
    let edit = "director.edit('s', { { at = 0, camera = a }, { at_end = 'ask', offset = -0.5, camera = b }, { at = 'door', offset = 1, camera = a } })";
    let body = |seconds: &str| {
        format!(
            "wait(director.blend(c, 1)) wait(director.say(ann, 'Far?', {{ id = 'ask', seconds = {seconds} }})) director.marker('door') director.release(0) wait(2)"
        )
    };
    assert_eq!(cuts(&scene(CAMERAS, &body("2"), edit), "camera"), "0:a 25:b 40:a");
    assert_eq!(cuts(&scene(CAMERAS, &body("3"), edit), "camera"), "0:a 35:b 50:a");
    let interrupted = "local line = director.say(ann, 'Far?', { id = 'ask', seconds = 9 }) wait(1) line:cancel() director.marker('door') wait(2)";
    assert_eq!(cuts(&scene(CAMERAS, interrupted, edit), "camera"), "0:a 10:b 20:a");
}

#[test]
fn an_edit_never_changes_a_sequences_length() {
    for body in
        ["director.blend(b, 3) wait(1)", "director.blend(b, 3) wait(1) director.cut(c)", "wait(director.release(2))"]
    {
        let edit = "director.edit('s', { { at = 0, camera = a }, { at = 0.5, camera = c, blend = 30 } })";
        let plain_frames = scene(CAMERAS, body, "").trace("").len();
        let edited_frames = scene(CAMERAS, body, edit).trace("").len();
        assert_eq!(plain_frames, edited_frames, "{body}");
    }
}

#[test]
fn shots_count_in_tens_and_pass_over_given_ids() {
    let edit = "director.edit('s', { { at = 0, camera = a }, { at = 1, camera = b }, { at = 2, camera = c, id = '020' }, { at = 3, camera = a } })";
    assert_eq!(cuts(&scene(CAMERAS, "wait(4)", edit), "shot"), "0:010 10:030 20:020 30:040");
    let body = "director.cut(a) wait(1) director.blend(b, 1, { id = '15A' }) wait(1) director.cut(c) wait(1)";
    assert_eq!(cuts(&scene(CAMERAS, body, ""), "shot"), "0:010 10:15A 20:020");
}

#[test]
fn a_cue_that_never_comes_is_reported_once_with_the_nearest_that_did() {
    let project = scene(
        CAMERAS,
        "director.marker('door') wait(1)",
        "director.edit('s', { { at = 0, camera = a }, { at = 'dor', camera = b } })",
    );
    for options in ["", "--to 3"] {
        let said = project.succeeds(&format!("trace main.lua {options}")).stderr;
        assert!(
            said.starts_with("note: main.lua:7: the cue 'dor'")
                && said.ends_with("'door'?\n")
                && said.lines().count() == 1,
            "{said}"
        );
        let [finding] = &findings(&project, options)[..] else { panic!("{options}") };
        assert_eq!([&finding["rule"], &finding["source"], &finding["shot"]], ["missing_cue", "main.lua:7", "010"]);
    }
}

#[test]
fn a_bad_edit_is_an_error_that_names_its_entry() {
    for (edit, cause) in [
        ("'s', { { at = 'x', offset = -1, camera = a } }", "entry 1: offset"),
        ("'s', { { at = 0, camera = a }, { camera = b } }", "entry 2: it needs either"),
        ("'s', { { at = 0, camera = ann } }", "not a camera"),
        ("'s', { { at = 0, camera = a, id = '1' }, { at = 1, camera = b, id = '1' } }", "an earlier entry is '1'"),
        ("'s', { { at = 0, camera = a, id = '../1' } }", "id:"),
        ("'z', {}", "unknown sequence 'z'"),
    ] {
        let said = scene(CAMERAS, "wait(1)", &format!("director.edit({edit})")).fails("trace main.lua");
        assert!(said.contains("main.lua:7") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_shot_that_avoids_is_clear_holds_still_and_keeps_its_own_options() {
    for shot in [
        "single { on = ann, azimuth = -40, focal_length = 85",
        "single { on = bo, size = 'full', azimuth = 30, elevation = 35",
        "two { left = ann, right = bo",
        "over_shoulder { on = bo, from = ann, focal_length = 135",
        "group { on = { ann, bo, cy }",
    ] {
        let body = |avoid: bool| {
            format!(
                "director.line(ann, bo) local it = shots.{shot}, avoid = {avoid} }} local lens = it.focal_length director.cut(it) wait(1) assert(it.focal_length == lens)"
            )
        };
        assert!(!findings(&scene("", &body(false), ""), "").is_empty(), "{shot}");
        let project = scene("", &body(true), "");
        assert_eq!(findings(&project, ""), [] as [Json; 0], "{shot}");
        let first = project.at("0");
        let last = project.at("0.9");
        near(&view(&last)["position"], &numbers(&view(&first)["position"]), 1e-9);
        assert!(numbers(&view(&first)["position"])[2] > 0.0, "{shot} has crossed the line");
    }
}

#[test]
fn a_shot_that_avoids_foresees_a_move_that_has_begun() {
    let body = |avoid: bool| {
        format!("ann.position, ann.rotation = {{ -1, 0.9, -0.2 }}, {{ 0, 180, 0 }} bo.visible = false
        director.cut(shots.single {{ on = ann, avoid = {avoid} }}) wait(director.tween(ann, {{ position = {{ 1.2, 0.9, -0.2 }} }}, 3)) wait(0.5)")
    };
    assert!(!findings(&scene("", &body(false), ""), "").is_empty());
    assert_eq!(findings(&scene("", &body(true), ""), ""), [] as [Json; 0]);
}

#[test]
fn every_seed_covers_a_scene_within_the_rules_and_the_pace() {
    let body = dialogue("ann bo ann cy bo cy cy ann")
        + "director.tween(cy, { position = { -2, 0.9, -2 } }, 2) "
        + &dialogue("bo ann cy bo").replace("'l", "'m");
    let project = scene("", &body, "require('cuts')");
    let mut edits = Vec::new();
    for (seed, size, pace) in
        [(1, "1280x720", 3.5), (2, "1280x720", 3.5), (3, "720x1280", 3.5), (4, "1280x720", 2.0), (5, "1280x720", 7.0)]
    {
        let said =
            project.succeeds(&format!("cover main.lua -o cuts.lua --seed {seed} --size {size} --pace {pace}")).stderr;
        assert!(!said.contains("note"), "{said}");
        assert_eq!(findings(&project, &format!("--size {size}")), [] as [Json; 0]);
        let mean = 38.4 / cuts(&project, "shot").split(' ').count() as f64;
        assert!((pace / 1.5..pace * 1.5).contains(&mean), "{mean} s at a pace of {pace}");
        let first = project.at(&format!("0 --size {size} --node ann --node bo --node cy"));
        for node in first["nodes"].as_object().unwrap().values() {
            let x_and_y = &numbers(&node["screen"])[..2];
            assert!(x_and_y.iter().all(|share| (0.0..1.0).contains(share)), "it opens on everyone");
        }
        edits.push(project.read("cuts.lua"));
    }
    assert_ne!(edits[0], edits[1]);
    assert_eq!(project.read("cuts.1.lua"), edits[0]);
    project.succeeds("cover main.lua -o cuts.lua --seed 1");
    assert_eq!(project.read("cuts.lua"), edits[0]);
}

#[test]
fn covering_again_keeps_a_locked_entry_with_all_that_it_needs_however_the_file_was_saved() {
    let project = scene("", &dialogue("ann bo ann bo ann bo"), "require('cuts')");
    let kept = [
        "local TILT = -17 -- from below",
        "low.roll = 2",
        "{ at = 'l3', offset = 0.5, camera = low, id = '777', locked = true }, -- mine",
    ];
    let old = format!(
        "\u{feff}local shots = require('shots')\n{}\nlocal rough = scene.camera {{}}\nlocal low = shots.single {{ on = scene.find('bo'), azimuth = 33, elevation = TILT }}\n{}\ndirector.edit('s', {{\n{{ at = 0, camera = rough }},\n{}\n}})\n",
        kept[0], kept[1], kept[2]
    );
    project.write("cuts.lua", old.replace('\n', "\r\n"));
    for seed in [1, 2] {
        project.succeeds(&format!("cover main.lua -o cuts.lua --seed {seed}"));
        let new = project.read("cuts.lua");
        assert!(kept.iter().all(|it| new.matches(it).count() == 1) && !new.contains("rough"), "{new}");
        assert!(cuts(&project, "shot").contains(" 101:777"), "{new}");
    }
    assert_eq!(project.read("cuts.1.lua"), old.replace('\n', "\r\n"));
}

#[test]
fn names_and_words_stay_text_in_the_module() {
    let body = r#"for n = 1, 4 do wait(director.say(n % 2 == 0 and ann or bo, "]] error() \n error() \r --[[", { seconds = 2 })) end"#;
    let project = scene(r#"ann.name, bo.name = 'end', '李 "\n' "#, body, "");
    assert!(project.succeeds("cover main.lua -o edits/cuts.lua").stderr.contains(r#"require("edits.cuts")"#));
    project.write("main.lua", project.read("main.lua") + "require('edits.cuts')");
    assert_eq!(findings(&project, ""), [] as [Json; 0]);
}

#[test]
fn cover_says_why_it_cannot_and_replaces_nothing_else() {
    let talk = dialogue("ann bo");
    for (before, body, cause) in
        [("", "wait(1)", "no lines"), ("scene.box { size = 4 } ", &*talk, "clear view of 'ann'")]
    {
        let project = scene(before, body, "");
        assert!(project.fails("cover main.lua -o cuts.lua").contains(cause) && !project.path("cuts.lua").exists());
    }
    let project = scene("", &talk, "");
    assert_eq!(project.run("cover main.lua -o main.lua").status, 2);
    for other in ["return { lamps = 3 }", "director.edit('other', {})", "director.edit('s', entries())", "oops ("] {
        project.write("cuts.lua", other);
        assert!(
            project.fails("cover main.lua -o cuts.lua").contains("not replaced") && project.read("cuts.lua") == other
        );
    }
}

#[test]
fn the_speaker_switch_opens_wide_in_the_lines_own_tick_and_lets_go_afterward() {
    let before = "scene.camera { name = 'play', position = { 0, 2, 3 } } require('switch').speaker { actors = { ann, bo, cy } } ";
    let project = scene(before, &dialogue("ann bo cy bo"), "");
    let live = |time: &str| view(&project.at(time))["camera"].clone();
    // The two-shot shows Bo's second line too, so that needs no cut.
    assert_eq!(["0", "4", "8", "11", "12.5"].map(live), ["wide", "bo over ann", "cy and bo", "cy and bo", "play"]);
    assert_eq!(findings(&project, ""), [] as [Json; 0]);
}

#[test]
fn fix_changes_only_cameras_and_only_where_a_replay_gains_by_it() {
    let first = "local first = shots.single { name = 'first', on = bo, azimuth = 35 }\n";
    for (second, rule) in [
        ("shots.single { on = ann, azimuth = -40, focal_length = 85, avoid = false }", "subject_hidden"),
        ("shots.single { on = bo, azimuth = 45 }", "jump_cut"),
        ("shots.over_shoulder { on = ann, from = bo, side = 'right' }", "crossed_line"),
        ("shots.single { on = ann, azimuth = -20, screen = { 0.4, 0.97 } }", "cropped_head"),
        ("scene.camera { position = { 2, 1.7, 2.4 }, aim = ann.eyes }", "subject_hidden"),
    ] {
        let body = "director.line(ann, bo) director.cut(first) wait(1) director.cut(second) wait(1)";
        let project = scene(&format!("{first}local second = {second}\n"), body, "");
        let before = project.read("main.lua");
        assert_eq!(findings(&project, "")[0]["rule"], rule, "{second}");
        assert!(project.succeeds("check main.lua --fix").stderr.starts_with("main.lua:6: gave"), "{second}");
        let changed = before.lines().zip(project.read("main.lua").lines()).filter(|(old, new)| old != new).count();
        assert_eq!(changed, 1, "{second}");
    }
    let boxed =
        scene(&format!("{first}scene.box {{ position = bo.position, size = 2 }} "), "director.cut(first) wait(1)", "");
    let before = boxed.read("main.lua");
    assert_eq!(boxed.run("check main.lua --fix").status, 3);
    assert_eq!(boxed.read("main.lua"), before);
}

#[test]
fn a_subtitle_that_is_too_fast_is_a_finding_on_its_own_line() {
    let body = |seconds: f64| format!("director.cut(a)\nwait(director.subtitle(('é'):rep(50), {seconds}))");
    assert!(findings(&scene(CAMERAS, &body(2.0), ""), "").is_empty());
    let found = findings(&scene(CAMERAS, &body(1.9), ""), "");
    assert_eq!([&found[0]["rule"], &found[0]["source"]], ["subtitle_too_fast", "main.lua:7"]);
}

#[test]
fn cover_gives_the_true_fault_of_a_locked_entry_with_its_own_line() {
    let project = scene("", &dialogue("ann bo"), "");
    let module = "local shots = require('shots')
        local gone = shots.single { on = scene.find('nobody') }

        local mine = shots.single { on = scene.find('ann'), azimuth = 'left' }
        director.edit('s', { { at = 0, camera = gone }, { at = 1, camera = mine, locked = true } })";
    project.write("cuts.lua", module);
    let said = project.fails("cover main.lua -o cuts.lua");
    assert!(said.contains("cuts.lua:4") && said.contains("azimuth"), "{said}");
    project.write("cuts.lua", module.replace("'left'", "= 20"));
    assert!(project.fails("cover main.lua -o cuts.lua").contains("cuts.lua:4: expected a value"));
    project.write("cuts.lua", module.replace("'left'", "20"));
    project.succeeds("cover main.lua -o cuts.lua");
}

#[test]
fn cover_reads_its_own_file_whatever_the_sequence_is_called() {
    let name = r#"'the "deal" \\ \0011 \u{200b}é'"#;
    let body = dialogue("ann bo");
    let project =
        Project::new(&format!("{ROOM}director.sequence({name}, function() {body} end) director.play({name})"));
    project.succeeds("cover main.lua -o cuts.lua");
    project.succeeds("cover main.lua -o cuts.lua --seed 1");
}
