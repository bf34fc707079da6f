//! The parts of the built-in library that are written in Lua.

use std::collections::BTreeSet;

use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::harness::{Project, near, numbers, press, repository, rotation, view};

/// Keys that go down at the start and stay down.
fn holding(keys: &str) -> Vec<Json> {
    keys.split_whitespace().map(|key| json!({ "t": 0, "key": key, "down": true })).collect()
}

fn mouse(time: f64, x: f64, y: f64) -> Json {
    json!({ "t": time, "mouse": [x, y] })
}

fn tap(time: f64, key: &str) -> Vec<Json> {
    press(time, key, 0.05).into()
}

fn forward(pose: &Json) -> Json {
    json!((rotation(pose) * DVec3::NEG_Z).to_array())
}

fn with_explorer(project: Project) -> Project {
    project.write("hero.glb", std::fs::read(repository().join("assets/models/explorer.glb")).unwrap());
    project
}

/// Each camera that the main view goes to, and when.
fn shots(project: &Project, seconds: f64) -> Vec<(f64, String)> {
    let lines = project.trace(&format!("--fps 20 --to {seconds}"));
    let shot = |line: &Json| (line["time"].as_f64().unwrap(), view(line)["camera"].as_str().unwrap().to_owned());
    let mut shots: Vec<_> = lines.iter().map(shot).collect();
    shots.dedup_by(|(_, later), (_, earlier)| later == earlier);
    shots
}

fn names(shots: &[(f64, String)]) -> Vec<&str> {
    shots.iter().map(|(_, camera)| camera.as_str()).collect()
}

#[test]
fn a_wrong_option_is_named_on_the_callers_line() {
    let setup = "local character, switch, recorder = require('character'), require('switch'), require('recorder') \
        local node, camera = scene.empty {}, scene.camera {} \
        local move = camera:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } })";
    for (call, words) in [
        ("character.control { node = node, sped = 1 }", "did you mean 'speed'"),
        ("character.control { node = node }.sped = 1", "did you mean 'speed'"),
        ("character.control { node = node, speed = 0 / 0 }", "speed: expected a number"),
        ("character.control {}", "node: expected a node"),
        ("character.control { node = scene.model { file = 'hero.glb' }, clips = { walk = 'wlak' } }", "idle, walk"),
        ("switch.keys { spcae = camera }", "did you mean 'space'"),
        ("switch.keys { a = node }", "expected a camera"),
        ("switch.keys { a = camera, blnd = 1 }", "did you mean 'blend'"),
        ("switch.by_state({}, {})", "expected a function"),
        ("switch.best { cameras = { camera } }", "has no subject"),
        ("recorder.attach(camera)", "expected a follower"),
        ("recorder.attach(move, { invert = true })", "did you mean 'invert_y'"),
        ("recorder.attach(move, { file = '../take.json' })", "inside the script's folder"),
    ] {
        let said = with_explorer(Project::new(&format!("{setup}\n{call}"))).fails("trace main.lua --at 0");
        assert!(said.contains("main.lua:2: ") && said.contains(words), "{call}: {said}");
    }
}

/// Copies a folder of the built-in library into a project, under the same relative names.
fn copy_library(project: &Project, folder: &str) {
    for entry in repository().join("scripts/lib").join(folder).read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{folder}{}", path.file_name().unwrap().display());
        if path.is_dir() {
            copy_library(project, &format!("{name}/"));
        } else {
            project.write(&name, std::fs::read(path).unwrap());
        }
    }
}

#[test]
fn a_copy_of_the_library_gives_the_same_trace() {
    let script = "local rigs, switch = require('rigs'), require('switch')
        scene.plane { size = 99 }
        local hero = scene.model { name = 'hero', file = 'hero.glb' }
        local friend = scene.capsule { name = 'friend', position = { 2, 0.5, -2 } }
        local walker = require('character').control { node = hero, speed = 1.5 }
        local behind = scene.camera { name = 'behind', rig = { rigs.third_person { target = hero } } }
        local round = scene.camera { name = 'round', rig = { rigs.orbit { target = hero, recenter = true } } }
        local free = scene.camera { name = 'free', rig = { rigs.fly {} } }
        switch.best { cameras = { behind, round } }
        switch.by_state(function() return walker.gait end, { walk = round })
        switch.keys { f = free }
        switch.speaker { actors = { hero, friend } }
        director.sequence('talk', function()
          wait(director.say(friend, 'Where are you going?', { seconds = 2 }))
        end)
        director.spawn(function() wait(2) director.play('talk') end)";
    let events = [press(0.5, "w", 1.0).into(), vec![mouse(0.2, 80.0, 20.0)], tap(4.5, "f")].concat();
    let project = with_explorer(Project::with_input(script, &events));
    let built_in = project.trace("--to 5 --fps 20 --node hero");
    let cameras: BTreeSet<_> = built_in.iter().map(|line| view(line)["camera"].as_str()).collect();
    assert!(cameras.len() >= 4, "{cameras:?}");

    copy_library(&project, "");
    assert!(project.trace("--to 5 --fps 20 --node hero") == built_in);
    // The copies are what ran.
    project.write("rigs/turntable.lua", "error('my copy')");
    assert!(project.fails("trace main.lua --at 0").contains("my copy"));
}

mod character {
    use super::*;

    const FLOOR: &str = "scene.plane { size = 99 }";
    const WALL: &str = "scene.box { position = { 0, 1, -3 }, size = { 40, 2, 0.02 } }";
    const EXPLORER: &str = "scene.camera {} local hero = scene.model { name = 'hero', file = 'hero.glb' }
        local walker = require('character').control { node = hero, speed = 1.5 }\n";

    /// Where a capsule 2 m tall is after 4 s at 2 m/s.
    fn walk(set: &str, keys: &str) -> Json {
        let script = format!(
            "{set} scene.camera {{}}
            local hero = scene.capsule {{ name = 'hero', position = {{ 0, 1, 0 }}, size = {{ 0.6, 2, 0.6 }} }}
            require('character').control {{ node = hero, speed = 2 }}"
        );
        Project::with_input(&script, &holding(keys)).at("4 --node hero")["nodes"]["hero"]["position"].clone()
    }

    /// Where the explorer's hand is, in its own body, at a time.
    fn pose(script: &str, events: &[Json], time: f64) -> DVec3 {
        let line = with_explorer(Project::with_input(script, events)).at(&format!("{time} --node hero --node hand_R"));
        let [hero, hand] = ["hero", "hand_R"].map(|name| DVec3::from_slice(&numbers(&line["nodes"][name]["position"])));
        rotation(&line["nodes"]["hero"]).inverse() * (hand - hero)
    }

    #[test]
    fn with_no_ground_it_keeps_its_height() {
        near(&walk("", "w"), &[0.0, 1.0, -7.92], 0.01);
    }

    #[test]
    fn a_diagonal_is_no_faster_and_shift_runs() {
        near(&walk(FLOOR, "w d"), &[5.6, 1.0, -5.6], 0.01);
        near(&walk(FLOOR, "w shift"), &[0.0, 1.0, -23.75], 0.01);
    }

    #[test]
    fn it_slides_along_a_thin_wall_and_stops_in_a_corner() {
        near(&walk(&format!("{FLOOR} {WALL}"), "w shift"), &[0.0, 1.0, -2.69], 0.01);
        near(&walk(&format!("{FLOOR} {WALL}"), "w d"), &[5.6, 1.0, -2.69], 0.01);
        let side = "scene.box { position = { 2, 1, 0 }, size = { 0.02, 2, 40 } }";
        near(&walk(&format!("{FLOOR} {WALL} {side}"), "w d shift"), &[1.69, 1.0, -2.69], 0.01);
    }

    #[test]
    fn it_takes_steps_ramps_and_drops_but_not_ledges_beams_or_cliffs() {
        for (obstacle, y, z) in [
            ("scene.box { position = { 0, 0, -12 }, size = { 20, 0.6, 20 } }", 1.3, -7.92),
            ("scene.plane { position = { 0, 0, -2 }, size = 40, rotation = { 30, 0, 0 } }", 4.42, -7.92),
            ("scene.box { position = { 0, 0, -12 }, size = { 20, 1.6, 20 } }", 1.0, -1.7),
            ("scene.box { position = { 0, 1.8, -3 }, size = { 9, 0.2, 0.2 } }", 1.0, -2.6),
            ("scene.plane { position = { 0, 0, -2 }, size = 40, rotation = { 60, 0, 0 } }", 1.0, -2.0),
        ] {
            near(&walk(&format!("{FLOOR} {obstacle}"), "w"), &[0.0, y, z], 0.02);
        }
        let drop = "scene.plane { size = 4 } scene.plane { size = 99, position = { 0, -3, 0 } }";
        near(&walk(drop, "w"), &[0.0, -2.0, -7.92], 0.01);
    }

    #[test]
    fn a_model_with_any_front_turns_the_short_way_and_a_tap_completes_the_turn() {
        for front in ["+z", "-z", "+x", "-x"] {
            let script = format!(
                "scene.camera {{}} local hero = scene.model {{ file = 'hero.glb', front = '{front}' }}
                hero:look_at {{ -0.2, 0, 1 }}
                require('character').control {{ node = hero }}
                director.on('update', function()
                  assert(hero.forward.z > -0.01 and hero.position == vec3(0, 0, 0))
                  if time.now == 2 then print(hero.forward.x > 0.9999) end
                end)"
            );
            assert_eq!(with_explorer(Project::with_input(&script, &tap(0.1, "d"))).printed(2.0), ["true"]);
        }
    }

    #[test]
    fn its_gait_follows_how_fast_it_really_moves() {
        let script = format!(
            "{EXPLORER} scene.box {{ position = {{ 0, 1, -5 }}, size = {{ 9, 2, 1 }} }} local gait
            director.on('update', function() if gait ~= walker.gait then gait = walker.gait print(gait) end end)"
        );
        let events = [holding("w"), press(1.0, "shift", 9.0).into()].concat();
        let gaits = with_explorer(Project::with_input(&script, &events)).printed(4.0);
        assert_eq!(gaits[..3], ["idle", "walk", "run"]);
        assert!(gaits.len() <= 5 && gaits.last().unwrap() == "idle", "{gaits:?}");
    }

    #[test]
    fn it_stands_still_during_a_sequence_and_leaves_the_sequences_clip_alone() {
        let scene = "director.sequence('s', function() hero:play('wave', { loop = true, fade = 1 }) wait(3) end)
            director.spawn(function() wait(1) director.play('s') end)";
        let script = format!("{EXPLORER}{scene}");
        let alone = format!("local hero = scene.model {{ name = 'hero', file = 'hero.glb' }} {scene}");
        assert!(pose(&script, &holding("w"), 3.0).distance(pose(&alone, &[], 3.0)) < 1e-6);

        let lines = with_explorer(Project::with_input(&script, &holding("w"))).trace("--fps 1 --to 6 --node hero");
        let z = |second: usize| numbers(&lines[second]["nodes"]["hero"]["position"])[2];
        assert!(z(2) == z(3) && z(5) < z(3) - 1.0);
    }

    #[test]
    fn it_idles_in_a_sequence_that_gives_it_no_clip_and_resumes_after_a_gesture() {
        let script = format!(
            "{EXPLORER} director.sequence('s', function() wait(1) end)
            local function after(seconds) wait(seconds) print(hero.playing.clip) end
            director.spawn(function()
              after(1) director.play('s') after(0.1) after(1.5)
              local wave = hero:play('wave') after(0.1) wait(wave) after(0.1)
            end)"
        );
        let clips = with_explorer(Project::with_input(&script, &holding("w"))).printed(12.0);
        assert_eq!(clips, ["walk", "idle", "walk", "wave", "walk"]);
    }

    #[test]
    fn its_clip_goes_on_across_a_save() {
        let project = with_explorer(Project::with_input(EXPLORER, &holding("w")));
        let watch = project.watch("--node hand_R");
        watch.until(|line| line["time"].as_f64() > Some(0.5));
        project.write("main.lua", format!("{EXPLORER} -- saved"));
        let saved = watch.until(|line| line["reloads"] == 1)["frame"].as_i64().unwrap();
        let line = watch.until(|line| line["frame"].as_i64().is_some_and(|frame| frame > saved && frame % 24 == 0));
        let cold = project.at(&format!("{} --node hand_R", line["time"]));
        near(&line["nodes"]["hand_R"]["position"], &numbers(&cold["nodes"]["hand_R"]["position"]), 1e-6);
    }
}

mod switch {
    use super::*;

    const CAMERAS: &str = "local switch, hero = require('switch'), scene.box {}
        local a = scene.camera { name = 'a', position = { 0, 0, 9 }, aim = hero }
        local b = scene.camera { name = 'b', position = { 4, 0, 0 }, aim = hero }\n";

    #[test]
    fn keys_blend_and_are_ignored_during_a_sequence() {
        let script = format!(
            "{CAMERAS} switch.keys {{ ['1'] = a, ['2'] = b, blend = 1 }}
            director.sequence('s', function() wait(1) end) director.play('s')"
        );
        let project = Project::with_input(&script, &[tap(0.5, "2"), tap(2.0, "2"), tap(4.0, "1")].concat());
        assert_eq!(shots(&project, 5.0), [(0.0, "a".into()), (2.0, "b".into()), (4.0, "a".into())]);
        near(&view(&project.at("2.5"))["blend"]["weight"], &[0.5], 0.01);
    }

    #[test]
    fn a_state_with_no_camera_leaves_the_view_alone() {
        let script = format!(
            "{CAMERAS} local states = {{ 'near', 'other', 'far' }}
            switch.by_state(function() return states[math.floor(time.now) + 1] end, {{ near = b, far = a }})"
        );
        assert_eq!(shots(&Project::new(&script), 5.0), [(0.0, "b".into()), (2.0, "a".into())]);
    }

    #[test]
    fn best_prefers_the_closer_camera_until_it_is_blocked() {
        let script = format!(
            "{CAMERAS} switch.best {{ cameras = {{ a, b }}, min_duration = 1 }}
            local wall = scene.box {{ position = {{ 2, 0, 0 }}, size = {{ 0.1, 3, 3 }}, visible = false }}
            director.on('update', function() wall.visible = time.now > 2 and time.now < 4 end)"
        );
        let shots = shots(&Project::new(&script), 6.0);
        assert_eq!(names(&shots), ["b", "a", "b"]);
        assert!(shots[1].0 < 2.25, "{shots:?}");
    }

    #[test]
    fn best_does_not_flicker_behind_a_fence() {
        let script = format!(
            "{CAMERAS} switch.best {{ cameras = {{ a, b }}, min_duration = 0 }}
            local post = scene.box {{ position = {{ 2, 0, 0 }}, size = {{ 0.1, 3, 3 }}, visible = false }}
            director.on('update', function() post.visible = time.now % 0.5 > 0.25 end)"
        );
        assert_eq!(names(&shots(&Project::new(&script), 6.0)), ["b", "a"]);
    }
}

mod switch_native {
    use super::*;

    #[test]
    fn a_switch_of_ones_own_holds_a_view_until_it_lets_go_or_ends() {
        let script = "scene.camera { name = 'a' } local b = scene.camera { name = 'b' }
            local handler
            handler = director.on('update', function()
              require('switch.native').hold(director.main, handler, time.now % 2 >= 1 and b or nil)
              director.release()
              if time.now >= 3.5 then handler:cancel() end
            end)";
        let shots = shots(&Project::new(script), 4.0);
        assert_eq!(names(&shots), ["a", "b", "a", "b", "a"]);
        assert_eq!(shots.iter().map(|(time, _)| *time).collect::<Vec<_>>(), [0.0, 1.0, 2.0, 3.0, 3.5]);
    }

    #[test]
    fn next_shot_refuses_what_it_cannot_search_for() {
        let setup = "local next_shot, a = require('switch.native').next_shot, scene.capsule {}
            local crowd = {} for i = 1, 25 do crowd[i] = a end\n";
        for (call, words) in [
            ("next_shot({ a }, 2, nil, 'wide')", "one of the actors"),
            ("next_shot({ a }, math.mininteger, nil, 'wide')", "switch.next_shot: "),
            ("next_shot({ a }, 1, nil, 'speeker', 1)", "did you mean 'speaker'"),
            ("next_shot({ a }, 1, nil, 'speaker', 2)", "closeness"),
            ("next_shot(crowd, 1, nil, 'wide')", "24 actors"),
        ] {
            let said = Project::new(&format!("{setup}{call}")).fails("trace main.lua --at 0");
            assert!(said.contains("main.lua:3: ") && said.contains(words), "{call}: {said}");
        }
    }
}

mod recorder {
    use super::*;

    const ATTACH: &str = "require('recorder').attach(move, { file = 'take.json' })";
    /// Five points, a second apart.
    const LINE: &str = "local points = {} for i = 1, 5 do points[i] = { i, 0, 0 } end
        local options = { duration = 4, orient = 'none', take = 'take.json' }
        local move = scene.camera {}:follow(scene.path { points = points }, options)
        require('recorder').attach(move, { file = 'take.json' })";
    const TAKE: &str = r#"{ "rotation": [[0, 1, 0], [0, 2, 0], [0, 3, 0], [0, 4, 0], [0, 5, 0]] }"#;

    fn take(project: &Project) -> Json {
        serde_json::from_str(&project.read("take.json")).unwrap()
    }

    fn yaws(project: &Project) -> Json {
        take(project)["rotation"].as_array().unwrap().iter().map(|angles| angles[1].clone()).collect()
    }

    #[test]
    fn playback_matches_what_was_seen_live() {
        // Some shares are left out where a loop joins its end to its start, and where a pass ends among other points.
        for (kind, closed, options, rate, shares) in [
            ("camera", false, "", 1.0, 0.0..0.99),
            ("camera", false, "", 10.0, 0.0..0.99),
            ("camera", false, "reverse = true,", 1.0, 0.0..0.99),
            ("camera", false, "wrap = 'loop',", 1.0, 0.0..0.99),
            ("camera", false, "wrap = 'ping_pong',", 1.0, 0.0..0.99),
            ("camera", true, "", 1.0, 0.0..0.99),
            ("camera", true, "wrap = 'loop', reverse = true,", 10.0, 0.05..0.7),
            ("camera", true, "first = 20, last = 6,", 1.0, 0.1..0.9),
            ("box", false, "rotation_offset = { 10, 20, 0 },", 1.0, 0.0..0.99),
        ] {
            let stage = |more: &str| {
                format!(
                    "local points = {{}} for i = 1, 24 do points[i] = quat.euler(0, 15 * i, 0) * vec3(0, i % 2, 9) end
                    local path = scene.path {{ points = points, closed = {closed} }}
                    local move = scene.{kind} {{ name = 'node' }}
                      :follow(path, {{ duration = 4, pace = 'points', {options} {more} }})\n"
                )
            };
            let project =
                Project::with_input(&(stage("") + ATTACH), &holding(if rate > 1.0 { "a z ] 2" } else { "a z ]" }));
            let range = format!("--fps 120 --to {} --node node", 4.0 / rate + 0.1);
            let live = project.trace(&range);
            project.write("main.lua", stage(&format!("take = 'take.json', rate = {rate}")));
            for (live, played) in live.iter().zip(&project.trace(&range)) {
                if shares.contains(&(live["time"].as_f64().unwrap() * rate / 4.0)) {
                    let apart = rotation(&live["nodes"]["node"]).angle_between(rotation(&played["nodes"]["node"]));
                    assert!(apart.to_degrees() < 0.05, "{kind} {closed} {options} at {}", live["time"]);
                    near(&view(played)["fov"], &numbers(&view(live)["fov"]), 0.05);
                }
            }
        }
    }

    #[test]
    fn it_records_only_the_channel_that_is_missing() {
        let project = Project::with_input(LINE, &holding("a ]"));
        project.write("take.json", TAKE);
        project.at("4.1");
        near(&yaws(&project), &[1.0, 2.0, 3.0, 4.0, 5.0], 0.0);
        near(&take(&project)["fov"], &[59.8, 42.9, 30.7, 22.0, 15.8], 0.1);
        assert_eq!(project.read("take.1.json"), TAKE);
    }

    #[test]
    fn points_are_edited_one_at_a_time_and_q_saves() {
        let edits = [tap(1.1, "up"), vec![mouse(1.5, -100.0, 0.0)], tap(1.7, "down"), tap(1.9, "space")];
        let project = Project::with_input(LINE, &[edits.concat(), tap(2.0, "1"), tap(2.5, "q")].concat());
        project.write("take.json", TAKE);
        near(&view(&project.at("1.6"))["position"], &[3.0, 0.0, 0.0], 1e-6);
        assert_eq!(project.read("take.json"), TAKE);
        near(&view(&project.at("3"))["position"], &[3.0, 0.0, 0.0], 0.01);
        near(&yaws(&project), &[1.0, 0.0, 13.0, 4.0, 5.0], 0.0);
    }

    #[test]
    fn shift_is_finer_invert_y_inverts_and_space_resets() {
        let script = LINE.replace("file = 'take.json'", "sensitivity = 0.5, invert_y = true");
        let events = [holding("shift"), vec![mouse(0.1, 0.0, 600.0)], tap(1.0, "space")].concat();
        let project = Project::with_input(&script, &events);
        near(&forward(view(&project.at("0.5"))), &[0.0, 0.5, -0.866], 1e-3);
        near(&forward(view(&project.at("1.5"))), &[0.0, 0.0, -1.0], 1e-9);
    }

    #[test]
    fn an_unsaved_take_survives_a_save_of_the_script() {
        let steering = [holding("]"), vec![mouse(0.5, -100.0, 0.0), json!({ "t": 0.5, "key": "]", "down": false })]];
        let project = Project::with_input(LINE, &[steering.concat(), tap(1.5, "0")].concat());
        let watch = project.watch("");
        let before = watch.until(|line| line["time"].as_f64() > Some(1.6));
        project.write("main.lua", format!("{LINE} move.rate, move.duration = 2, 4"));
        let after = watch.until(|line| line["reloads"] == 1 && numbers(&view(line)["position"])[0] > 4.99);
        near(&view(&after)["fov"], &numbers(&view(&before)["fov"]), 1e-3);
        watch.until(|line| line["time"].as_f64() > after["time"].as_f64().map(|time| time + 0.1));
        near(&yaws(&project), &[0.0, 10.0, 10.0, 10.0, 10.0], 0.0);
    }
}

mod rigs {
    use super::*;

    fn rig(stage: &str) -> String {
        format!("local rigs, hero = require('rigs'), scene.empty {{}} scene.camera {{ rig = {{ rigs.{stage} }} }}\n")
    }

    #[test]
    fn an_orbit_turns_only_while_dragged_and_stops_short_of_the_pole() {
        let script = rig("orbit { target = hero, sensitivity = 0.5 }");
        let button = json!({ "t": 0.2, "button": "right", "down": true });
        let events = [mouse(0.1, 90.0, 0.0), button, mouse(0.3, 180.0, 0.0), mouse(1.0, 0.0, 9000.0)];
        let project = Project::with_input(&script, &events);
        near(&view(&project.at("0.5"))["position"], &[-5.0, 0.0, 0.0], 1e-6);
        near(&view(&project.at("1.5"))["position"], &[-0.087, 4.999, 0.0], 1e-3);
    }

    #[test]
    fn an_orbit_takes_no_input_while_another_camera_is_live() {
        let script = rig("orbit { button = false }")
            + "director.cut(scene.camera {})
            director.spawn(function() wait(1) director.release() end)";
        let project = Project::with_input(&script, &[mouse(0.5, 300.0, 0.0), json!({ "t": 0.5, "scroll": 3 })]);
        near(&view(&project.at("2"))["position"], &[0.0, 0.0, 5.0], 1e-9);
    }

    #[test]
    fn third_person_starts_behind_its_target_and_zooms_within_limits() {
        let script = rig("third_person { target = hero }") + "hero.rotation = { 0, 90, 0 }";
        let project =
            Project::with_input(&script, &[json!({ "t": 1, "scroll": -50 }), json!({ "t": 3, "scroll": 50 })]);
        for (time, distance) in [("0", 2.0), ("2.9", 5.0), ("5", 1.0)] {
            near(&view(&project.at(time))["position"], &[distance, 1.4, 0.0], 1e-3);
        }
    }

    #[test]
    fn third_person_lags_by_the_exact_amount_and_stays_in_front_of_a_wall() {
        let runs = "director.on('update', function() hero.position = { 10 * time.now, 0, 0 } end)";
        let line = Project::new(&(rig("third_person { target = hero, damping = 1 }") + runs)).at("5");
        near(&view(&line)["position"], &[50.0 - 10.0 / 100f64.ln(), 1.4, 2.0], 1e-3);

        let wall = "scene.box { position = { 0, 0, 2 }, size = { 9, 9, 1 } }";
        let line = Project::new(&(rig("third_person { target = hero }") + wall)).at("0");
        near(&view(&line)["position"], &[0.0, 1.4, 1.3], 0.01);
    }

    #[test]
    fn fly_moves_the_way_that_it_looks() {
        let events = [vec![mouse(0.1, 450.0, 0.0)], press(1.0, "w", 1.0).into(), press(3.0, "e", 0.5).into()];
        near(&view(&Project::with_input(&rig("fly {}"), &events.concat()).at("4"))["position"], &[5.0, 2.5, 0.0], 0.05);
    }
}
