//! Orbits that both a player and a script steer, characters under cameras that turn with them, and
//! takes at a closed path's seam.

use glam::{DQuat, DVec3, EulerRot};
use serde_json::{Value as Json, json};

use crate::harness::{Project, near, numbers, press, view};

const HERO: &str = "local rigs, hero = require('rigs'), scene.empty { name = 'hero' }\n";

/// A camera with one stage, which the script goes on to call `stage`.
fn rig(stage: &str, options: &str) -> String {
    format!("{HERO} local stage = rigs.{stage} local camera = scene.camera {{ rig = {{ stage }}, {options} }}\n")
}

fn later(seconds: f64, code: &str) -> String {
    format!("director.spawn(function() wait({seconds}) {code} end)\n")
}

fn mouse(time: f64, x: f64, y: f64) -> Json {
    json!({ "t": time, "mouse": [x, y] })
}

fn scroll(time: f64, notches: f64) -> Json {
    json!({ "t": time, "scroll": notches })
}

/// The main view's pitch and yaw.
fn angles(line: &Json) -> Json {
    let (yaw, pitch, _) = DQuat::from_slice(&numbers(&view(line)["rotation"])).to_euler(EulerRot::YXZ);
    json!([pitch.to_degrees(), yaw.to_degrees()])
}

fn yaws(lines: &[Json]) -> Json {
    lines.iter().map(|line| angles(line)[1].clone()).collect()
}

#[test]
fn fly_moves_a_camera_that_a_shot_or_a_file_places() {
    for camera in [
        "scene.camera { rig = fly }",
        "scene.camera { file = 'still.chan', rotation_order = 'zxy', rig = fly }",
        "require('shots').single { on = scene.capsule {}, azimuth = 180, rig = fly }",
        "require('shots').two { left = scene.capsule {}, right = scene.capsule { position = { 2, 0, 0 } }, rig = fly }",
    ] {
        let events = [vec![mouse(0.1, 450.0, 0.0)], press(0.5, "e", 1.0).into()].concat();
        let project = Project::with_input(&format!("local fly = {{ require('rigs').fly {{}} }} {camera}"), &events);
        project.write("still.chan", "1 0 1 5 0 0 0 40\n2 0 1 5 0 0 0 40\n");
        let lines = project.trace("--fps 1 --to 3");
        let start = numbers(&view(&lines[0])["position"]);
        near(&view(&lines[2])["position"], &[start[0], start[1] + 5.0, start[2]], 1e-6);
        near(&angles(&lines[2])[1], &[numbers(&angles(&lines[0]))[1] - 90.0], 1e-6);
    }
}

mod wheel {
    use super::*;

    const FLAT: &str = "orthographic = true, ortho_size = 4";

    fn size(line: &Json) -> Json {
        json!(1.0 / numbers(&view(line)["projection"])[5])
    }

    #[test]
    fn it_scales_an_orthographic_picture_as_far_as_the_distance_may_go() {
        let script = rig("orbit { distance = 20, min_distance = 10, max_distance = 60 }", FLAT);
        let events = [scroll(0.5, 2.0), scroll(1.5, 50.0), scroll(2.5, 1.0), scroll(3.5, -50.0)];
        let lines = Project::with_input(&script, &events).trace("--fps 1 --to 5");
        near(&lines.iter().map(size).collect(), &[4.0, 4.0 * (-0.2f64).exp(), 2.0, 2.0, 12.0], 1e-6);
    }

    #[test]
    fn it_leaves_the_size_of_a_perspective_camera_alone() {
        let script = rig("orbit {}", "ortho_size = 4") + &later(1.0, "camera.orthographic = true");
        near(&size(&Project::with_input(&script, &[scroll(0.5, 5.0)]).at("2")), &[4.0], 1e-9);
    }

    #[test]
    fn a_damped_zoom_goes_on_across_a_save() {
        let script = rig("third_person { target = hero, damping = 600 }", FLAT);
        let project = Project::with_input(&script, &[scroll(0.0, 50.0), scroll(0.1, -50.0)]);
        let watch = project.watch("");
        watch.until(|line| line["time"].as_f64() > Some(0.3));
        project.write("main.lua", format!("{script} -- saved"));
        let saved = watch.until(|line| line["reloads"] == 1)["frame"].as_i64().unwrap();
        let line = watch.until(|line| line["frame"].as_i64().is_some_and(|frame| frame > saved && frame % 24 == 0));
        near(&size(&line), &numbers(&size(&project.at(&line["time"].to_string()))), 1e-6);

        project.write("main.lua", script.replace("600", "1"));
        near(&size(&project.at("1.1")), &[10.0], 0.2);
        assert!(size(&project.at("0.2")).as_f64() < Some(5.0));
    }

    #[test]
    fn it_and_the_mouse_go_on_from_what_is_shown_after_a_write_beyond_the_limits() {
        let script = rig("third_person { target = hero, damping = 0 }", "")
            + &later(1.0, "stage.distance, stage.elevation = 50, 80");
        let line = Project::with_input(&script, &[scroll(2.0, 1.0), mouse(2.0, 0.0, -40.0)]).at("3");
        near(&angles(&line), &[-50.0, 0.0], 1e-6);
        near(&view(&line)["position"][2], &[5.0 * (-0.1f64).exp() * 50f64.to_radians().cos()], 1e-6);
    }
}

mod writers {
    use super::*;

    #[test]
    fn recenter_waits_after_a_script_turns_the_orbit_but_not_after_it_zooms() {
        for (write, yaw) in [
            ("stage.azimuth = 90", 90.0),
            ("wait(director.tween(stage, { azimuth = 90 }, 2))", 90.0),
            ("stage.azimuth = 90 wait(0.9) stage.elevation = 10", 90.0),
            ("stage.azimuth = 90 director.tween(stage, { distance = 9 }, 9) wait(7)", 0.0),
        ] {
            let report = " wait(0.95) print(math.floor(stage.azimuth + 0.5))";
            let script = rig("orbit { target = hero, recenter = 1 }", "") + &later(2.0, &(write.to_owned() + report));
            let project = Project::new(&script);
            assert_eq!(project.printed(10.0), [yaw.to_string()], "{write}");
            near(&angles(&project.at("12"))[1], &[0.0], 0.01);
        }
    }

    #[test]
    fn an_azimuth_that_is_written_in_every_tick_never_twitches() {
        for recenter in ["0", "0.5"] {
            let script = rig(&format!("orbit {{ target = hero, recenter = {recenter} }}"), "")
                + "director.on('update', function() stage.azimuth = 40 end)";
            near(&yaws(&Project::new(&script).trace("--fps 120 --to 2")), &[40.0; 240], 1e-6);
        }
    }

    #[test]
    fn the_mouse_and_the_wheel_do_not_shake_a_tween() {
        let script = rig("orbit { button = false }", "")
            + "director.tween(stage, { azimuth = 90, elevation = 30, distance = 9 }, 1)";
        let events: Vec<_> =
            (1..30).flat_map(|n| [mouse(0.03 * f64::from(n), 20.0, 20.0), scroll(0.03 * f64::from(n), 1.0)]).collect();
        let places = |project: Project| -> Json {
            project.trace("--fps 120 --to 1.5").iter().map(|line| view(line)["position"].clone()).collect()
        };
        near(&places(Project::with_input(&script, &events)), &numbers(&places(Project::new(&script))), 1e-9);
    }

    #[test]
    fn the_mouse_adds_to_a_script_that_adds() {
        let script = rig("orbit { button = false }", "")
            + "director.on('update', function(dt) if time.now > 0 then stage.azimuth = stage.azimuth + 10 * dt end end)";
        near(&angles(&Project::with_input(&script, &[mouse(1.0, -100.0, 0.0)]).at("2"))[1], &[45.0], 1e-6);
    }

    #[test]
    fn behind_a_target_that_looks_straight_up_or_down_is_where_its_back_was() {
        for stage in ["third_person { target = hero }", "orbit { target = hero, recenter = 0 }"] {
            for pitch in [-90, 90] {
                let script =
                    rig(stage, "") + &format!("hero.position, hero.rotation = {{ 3, 1, 7 }}, {{ {pitch}, 50, 0 }}");
                near(&angles(&Project::new(&script).at("9"))[1], &[50.0], 0.01);
            }
        }
    }

    #[test]
    fn an_orbit_that_has_lost_its_target_stays_where_it_is() {
        for (stage, z) in [("orbit", 5.0), ("third_person", 2.0)] {
            for loss in ["hero:destroy()", "stage.target = nil"] {
                for time in [0.0, 1.0] {
                    let script = rig(&format!("{stage} {{ target = hero, recenter = 0 }}"), "")
                        + &later(time, &format!("{loss} director.blend(camera, 1, {{ inherit = true }})"));
                    near(&view(&Project::new(&script).at("3"))["position"][2], &[z * time], 1e-9);
                }
            }
        }
    }
}

mod inherit {
    use super::*;

    /// The view's pitch and yaw once a blend from one camera has reached a `third_person`.
    fn after(from: &str, options: &str) -> Json {
        let script = format!("{HERO} scene.camera {{ {from} }}")
            + &format!("local to = scene.camera {{ rig = {{ rigs.third_person {{ target = hero, {options} }} }} }}")
            + &later(1.0, "director.blend(to, 1, { inherit = true })");
        angles(&Project::new(&script).at("3"))
    }

    #[test]
    fn it_keeps_the_view_from_either_shoulder_or_from_none() {
        for shoulder in ["0.9", "-0.9", "0", "0.4, distance = 4"] {
            let from = format!(
                "rig = {{ rigs.third_person {{ target = hero, azimuth = 70, elevation = 25, shoulder = {shoulder} }} }}"
            );
            near(&after(&from, "shoulder = 0.9"), &[-25.0, 70.0], 1e-6);
        }
    }

    #[test]
    fn from_straight_above_or_from_the_pivot_it_keeps_the_heading_within_its_limits() {
        for options in ["", "shoulder = 0.5"] {
            near(&after("position = { 0, 20, 0 }, rotation = { -90, 130, 0 }", options), &[-60.0, 130.0], 1e-6);
            near(&after("position = { 0, 1.4, 0 }, rotation = { -10, -40, 0 }", options), &[-10.0, -40.0], 1e-6);
            near(&after("position = { 0, 1.6, -0.1 }, rotation = { 80, 5, 0 }", options), &[60.0, 5.0], 1e-6);
        }
    }
}

mod character {
    use super::*;

    /// How far the hero goes in the fifth second of holding some keys, at 2 m/s.
    fn stride(camera: &str, keys: &str) -> DVec3 {
        let script = format!(
            "local rigs, hero = require('rigs'), scene.capsule {{ name = 'hero' }} {camera}
            require('character').control {{ node = hero, speed = 2 }}"
        );
        let events: Vec<_> = keys.split(' ').flat_map(|key| press(0.5, key, 9.0)).collect();
        let lines = Project::with_input(&script, &events).trace("--from 4.5 --to 6 --fps 2 --node hero");
        let place = |line: &Json| DVec3::from_slice(&numbers(&line["nodes"]["hero"]["position"]));
        place(&lines[2]) - place(&lines[0])
    }

    const CHASERS: [&str; 4] = [
        "scene.camera { rig = { rigs.third_person { target = hero, recenter = 1 } } }",
        "scene.camera { rig = { rigs.orbit { target = hero.eyes, recenter = 0 } } }",
        "scene.camera { parent = hero, position = { 0, 1, 4 } }",
        "scene.camera { aim = hero, rig = { rigs.follow { target = hero, offset = { 0, 1, 4 }, frame = 'yaw' } } }",
    ];

    #[test]
    fn it_walks_straight_toward_or_across_a_camera_that_turns_with_it() {
        for camera in CHASERS {
            for (keys, way) in
                [("w", DVec3::NEG_Z), ("s", DVec3::Z), ("d", DVec3::X), ("s a", DVec3::new(-1.0, 0.0, 1.0))]
            {
                assert!(stride(camera, keys).abs_diff_eq(way.normalize() * 2.0, 0.01), "{camera}: {keys}");
            }
        }
    }

    #[test]
    fn a_and_d_still_steer_it_while_w_leads_away_from_such_a_camera() {
        for camera in CHASERS {
            assert!(stride(camera, "w d").length() < 1.95, "{camera}");
        }
    }

    #[test]
    fn it_walks_straight_under_a_shot_of_its_face() {
        for (keys, way) in [("w", DVec3::Z), ("s", DVec3::NEG_Z), ("d", DVec3::NEG_X)] {
            let stride = stride("require('shots').single { on = hero }", keys);
            assert!(stride.abs_diff_eq(way * 2.0, 0.01), "{keys}: {stride}");
        }
    }
}

mod seam {
    use super::*;

    const ATTACH: &str = "require('recorder').attach(move, { file = 'take.json' })";

    /// A lap of 16 points, which takes 4 s.
    fn lap(options: &str) -> String {
        format!(
            "local points = {{}} for i = 1, 16 do points[i] = quat.euler(0, 22.5 * i, 0) * vec3(0, 0, 9) end
            local path = scene.path {{ points = points, closed = true }}
            local move = scene.camera {{}}:follow(path, {{ duration = 4, orient = 'none', take = 'take.json', {options} }})\n"
        )
    }

    /// A lap in which the view turns by 30 degrees a second and zooms in.
    fn recorded(options: &str) -> Project {
        let project =
            Project::with_input(&(lap(options) + ATTACH), &[press(0.0, "a", 9.0), press(0.0, "]", 9.0)].concat());
        project.at("4.1");
        project.write("input.jsonl", "");
        project.write("main.lua", lap(options));
        project
    }

    fn with_yaws(options: &str, yaw: impl Fn(f64) -> f64) -> Project {
        let project = Project::new(&lap(options));
        let rotation: Vec<_> = (0..16).map(|point| [0.0, yaw(f64::from(point)), 0.0]).collect();
        project.write("take.json", json!({ "format": 1, "rotation": rotation }).to_string());
        project
    }

    fn take(project: &Project) -> Json {
        serde_json::from_str(&project.read("take.json")).unwrap()
    }

    fn steps(lines: &[Json]) -> Vec<f64> {
        numbers(&yaws(lines)).windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    #[test]
    fn a_lap_plays_as_it_was_performed_to_its_very_end() {
        let expected: Vec<f64> = (0..=40).map(|tenth| 3.0 * f64::from(tenth)).collect();
        for options in
            ["", "reverse = true", "first = 5, last = 5", "first = 5, last = 5, reverse = true", "wrap = 'ping_pong'"]
        {
            let lines = recorded(options).trace("--fps 10 --to 4.05");
            near(&yaws(&lines), &expected, 0.3);
            near(&view(&lines[40])["fov"], &[60.0 * (-4.0f64 / 3.0).exp()], 0.1);
        }
    }

    #[test]
    fn a_lap_that_eases_to_a_stop_is_recorded_whole() {
        near(
            &yaws(&recorded("ease_in = 1, ease_out = 1").trace("--fps 1 --to 5")),
            &[0.0, 30.0, 60.0, 90.0, 120.0],
            4.0,
        );
    }

    #[test]
    fn a_loop_eases_back_to_its_start_over_its_last_points() {
        for options in ["wrap = 'loop'", "wrap = 'loop', reverse = true"] {
            let lines = recorded(options).trace("--fps 20 --to 8");
            near(
                &yaws(&[&lines[0], &lines[50], &lines[80], &lines[130]].map(Json::clone)),
                &[0.0, 75.0, 0.0, 75.0],
                0.3,
            );
            // Within one segment, the way back would take over 30 degrees a frame.
            assert!(steps(&lines).iter().all(|step| step.abs() < 8.0), "{options}");
        }
    }

    #[test]
    fn a_take_with_no_seam_holds_its_last_view_unless_it_comes_round_by_itself() {
        near(
            &yaws(&with_yaws("", |point| 5.0 * point).trace("--fps 8 --to 4.2")[29..]),
            &[72.8, 75.0, 75.3, 75.0, 75.0],
            0.1,
        );
        near(&angles(&with_yaws("", |point| 5.0 * point).at("0.125"))[1], &[2.5], 1e-6);
        near(&angles(&with_yaws("reverse = true", |point| 5.0 * point).at("0"))[1], &[75.0], 1e-6);
        near(&angles(&with_yaws("", |point| 22.5 * point).at("3.875"))[1], &[-11.25], 1e-6);
        let wave = |point: f64| 20.0 * (point * std::f64::consts::PI / 8.0).sin();
        near(&angles(&with_yaws("wrap = 'loop'", wave).at("3.875"))[1], &[wave(15.5)], 0.02);
    }

    #[test]
    fn both_ends_of_a_lap_can_be_edited() {
        for options in ["", "first = 5, last = 5, reverse = true"] {
            let project = recorded(options);
            project.write("main.lua", lap(options) + ATTACH);
            let keys = [press(0.0, "e", 0.05), press(0.4, "down", 0.05), press(0.8, "q", 0.05)].concat();
            let mut events = [keys, vec![mouse(0.2, -100.0, 0.0), mouse(0.6, 200.0, 0.0)]].concat();
            events.sort_by(|a, b| a["t"].as_f64().partial_cmp(&b["t"].as_f64()).unwrap());
            project.write("input.jsonl", events.iter().map(|event| format!("{event}\n")).collect::<String>());
            project.at("1");
            project.write("main.lua", lap(options));
            near(&yaws(&project.trace("--fps 1 --to 5")), &[10.0, 30.0, 60.0, 90.0, 100.0], 0.3);
        }
    }

    #[test]
    fn a_point_that_is_passed_just_before_a_save_is_recorded() {
        // There are two points in each tick, so any save falls just after one.
        let script = lap("").replace("1, 16", "1, 960").replace("22.5", "0.375") + ATTACH;
        let project = Project::with_input(&script, &[mouse(0.0, -100.0, 0.0)]);
        let watch = project.watch("");
        watch.until(|line| line["time"].as_f64() > Some(0.1));
        project.write("main.lua", format!("{script} -- saved"));
        watch.until(|line| line["reloads"] == 1 && line["time"].as_f64() > Some(4.2));
        near(
            &take(&project)["rotation"].as_array().unwrap()[4..].iter().map(|angles| angles[1].clone()).collect(),
            &[10.0; 956],
            0.0,
        );
    }

    #[test]
    fn a_seam_survives_resampling() {
        let project = recorded("");
        project.write("main.lua", lap("").replace("1, 16", "1, 40").replace("22.5", "9"));
        near(&yaws(&project.trace("--fps 1 --to 5")), &[0.0, 30.0, 60.0, 90.0, 120.0], 0.3);
    }

    #[test]
    fn an_orthographic_camera_records_no_zoom() {
        let project = Project::new(&(lap("").replace("camera {}", "camera { orthographic = true }") + ATTACH));
        project.at("4.1");
        assert_eq!(take(&project)["seam"], json!({ "point": 1, "rotation": [0.0, 0.0, 0.0] }));
        assert!(take(&project)["fov"].is_null());
    }
}
