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

/// Where the main view sees from.
fn eye(line: &Json) -> DVec3 {
    DVec3::from_slice(&numbers(&view(line)["position"]))
}

/// The main view's position in each tick.
fn track(script: &str, seconds: f64) -> Vec<DVec3> {
    project(script).trace(&format!("--to {seconds} --fps 120")).iter().map(eye).collect()
}

fn largest_step(track: &[DVec3]) -> f64 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max)
}

/// A `third_person` camera, which avoids by the preset "smooth".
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
fn only_a_targets_travel_is_looked_ahead_by() {
    let changes = [
        "stage.offset = { 2, 0, 0 }",
        "hero.rotation = { 0, 180, 0 }",
        "stage.target = other",
        "stage.target = { 4, 0, 0 }",
        "stage.target = { 0, 0, 0 } wait(0.5) stage.target = { 4, 0, 0 }",
    ];
    for kind in ["frame", "compose"] {
        for change in changes {
            let views = |lookahead: f64| {
                let script = format!(
                    "local other = scene.empty {{}} at(0.1, function() other:teleport {{ 4, 0, 0 }} end)
                     local stage = rigs.{kind} {{ target = hero, offset = {{ -2, 0, 0 }}, damping = 1, lookahead = {lookahead} }}
                     scene.camera {{ position = {{ 0, 0, 10 }}, rig = {{ stage }} }} at(0.5, function() {change} end)"
                );
                project(&script).trace("--to 2 --fps 120").iter().map(|line| view(line).clone()).collect::<Vec<_>>()
            };
            let plain = views(0.0);
            let ahead = views(0.5);
            assert!(plain == ahead && plain[0] != plain[200], "{kind}: {change}");
            let track: Vec<DVec3> = ahead.iter().map(|it| DVec3::from_slice(&numbers(&it["position"]))).collect();
            assert!(largest_step(&track) < 0.2, "{kind}: {change}");
        }
    }
    // A point that is moved in each tick is travelling.
    let led = "local stage = rigs.frame { target = { 0, 0, 0 }, lookahead = 0.5 } scene.camera { rig = { stage } }
        director.on('update', function() stage.target = { 2 * time.now, 0, 0 } end)";
    near(&json!([track(led, 4.01)[480].x]), &[9.0], 1e-3);
}

/// Lua that fails if a corner of the near plane ever lies beyond a point on any axis.
fn near_plane_below(most: &str) -> String {
    format!(
        "director.on('update', function() if time.now > 0 then
           local main, most = director.main, vec3({most}) + vec3(1e-4, 1e-4, 1e-4)
           for x = 0, 1 do for y = 0, 1 do
             local _, way = main:ray(x, y)
             local corner = main.position + way * (main.camera.near / way:dot(main.rotation * vec3(0, 0, -1)))
             assert(corner.x < most.x and corner.y < most.y and corner.z < most.z, tostring(corner))
           end end end end)"
    )
}

#[test]
fn a_camera_that_starts_or_respawns_beside_a_wall_keeps_its_near_plane_out_of_it() {
    let wall = "scene.box { position = { 0.72, 0, 0 }, size = { 1, 40, 80 } }\n";
    for start in ["", "hero.position = { -9, 0, 0 } at(0.5, function() hero:teleport { 0, 0, 0 } end)\n"] {
        let script = format!("{wall}{start}{}{}", smooth(""), near_plane_below("0.22, 99, 99"));
        project(&script).succeeds("trace main.lua --at 1");
    }
}

#[test]
fn an_instant_camera_swings_down_where_the_ceiling_is_too_low_for_its_near_plane() {
    let script = "scene.box { position = { 0.55, 0, 0 }, size = { 1, 40, 80 } }
        scene.box { position = { 0, 0, 0.82 }, size = { 80, 40, 1 } } scene.box { position = { 0, 2.13, 0 }, size = { 80, 1, 80 } }
        scene.camera { fov = 80, aim = hero, aim_offset = { 0, 1.4, 0 },
          rig = { rigs.follow { target = hero, offset = { 0, 1.4, 4 } }, rigs.avoid { preset = 'instant' } } }\n";
    project(&format!("{script}{}", near_plane_below("0.05, 1.63, 0.32"))).succeeds("trace main.lua --at 1");
}

#[test]
fn a_camera_that_starts_in_a_low_corner_is_within_the_room_from_its_first_tick() {
    let corner = "scene.box { position = { 0.6, 0, 0 }, size = { 1, 40, 80 } } scene.box { position = { 0, 0, 0.75 }, size = { 80, 40, 1 } }
        scene.box { position = { 0, 2.15, 0 }, size = { 80, 1, 80 } }\n";
    for yaw in [0, 40, 180, 280] {
        let script = format!("{corner}hero.rotation = {{ 0, {yaw}, 0 }} {}", smooth("elevation = 30"));
        assert!(track(&script, 1.0).iter().all(|at| at.cmplt(DVec3::new(0.1, 1.65, 0.25)).all()), "{yaw}");
    }
}

/// An orthographic camera that `confine` keeps within an outline, after any `stages`.
fn side_view(stages: &str, outline: &str) -> String {
    format!(
        "local side = scene.camera {{ orthographic = true, ortho_size = 3, rig = {{ rigs.frame {{ target = hero }}, {stages}
           rigs.confine {{ outline = {outline}, plane = 'xy', whole_view = true }} }} }}\n"
    )
}

#[test]
fn confine_holds_in_shake_and_leaves_the_pose_alone() {
    let level = "{ { 0, 0 }, { 40, 0 }, { 40, 12 }, { 0, 12 } }";
    let watch = "director.on('update', function() if time.now > 0 then
        assert(side.position:distance(vec3(16 / 3, 3, 10)) < 1e-6)
        for x = 0, 1 do for y = 0, 1 do
          local from, way = director.main:ray(x, y)
          local met = from - way * (from.z / way.z)
          assert(met.x > -1e-6 and met.y > -1e-6, tostring(met))
        end end end end)";
    let shaken = track(&(side_view("rigs.handheld { preset = 'run' },", level) + watch), 3.0);
    assert!(largest_step(&shaken) > 1e-3);
    let boxed = "scene.camera { rig = { rigs.handheld { preset = 'run' }, rigs.confine { min = { 0, 0, 0 } } } }";
    let boxed = track(boxed, 3.0);
    assert!(boxed.iter().all(|at| at.min_element() > -1e-9) && boxed.iter().any(|at| at.max_element() > 1e-3));
}

#[test]
fn shake_never_throws_a_confined_camera_at_the_corner_of_a_narrow_passage() {
    let level = "{ { 20, 3 }, { 43, 3 }, { 43, 25 }, { 40, 25 }, { 40, 6 }, { 20, 6 } }";
    let walk = "director.on('update', function()
        hero.position = { math.min(30 + 5 * time.now, 41.5), 4 + math.max(0, 5 * time.now - 11.5), 0 } end)";
    let [still, shaken] = ["", "rigs.handheld {},"].map(|shake| track(&(side_view(shake, level) + walk), 5.0));
    assert!(still.iter().zip(&shaken).all(|(still, shaken)| still.distance(*shaken) < 0.3));
}

#[test]
fn a_picture_that_outgrows_a_corridor_stays_on_its_middle_and_glides_into_a_hall() {
    let level = "{ { 0, 0 }, { 90, 0 }, { 90, 40 }, { 40, 40 }, { 40, 8 }, { 0, 8 } }";
    let zoom = "hero.position = { 20, 1, 0 } director.tween(side, { ortho_size = 9 }, 6, 'linear')";
    let zoomed = track(&(side_view("", level) + zoom), 6.01);
    assert!(120.0 * largest_step(&zoomed) < 1.1);
    near(&json!([zoomed[720].x, zoomed[720].y]), &[20.0, 4.0], 1e-3);

    let walked = track(&(side_view("", level) + "side.ortho_size = 5 go(vec3(20, 1, 0), vec3(4, 0, 0))"), 10.01);
    near(&json!([walked[480].x, walked[480].y, walked[1200].x, walked[1200].y]), &[36.0, 4.0, 60.0, 5.0], 1e-3);
    let speeds: Vec<DVec3> = walked.windows(2).map(|pair| (pair[1] - pair[0]) * 120.0).collect();
    assert!(largest_step(&speeds) < 5.0, "{}", largest_step(&speeds));
}

#[test]
fn a_follow_by_yaw_and_a_shot_keep_their_side_through_a_backflip() {
    let flip = "scene.capsule { parent = hero } director.on('update', function()
        hero.rotation = quat.axis_angle({ 0, 1, 0 }, 90) * quat.axis_angle({ 1, 0, 0 }, 360 * math.clamp(time.now - 1, 0, 1)) end)\n";
    let follow = "scene.camera { rig = { rigs.follow { target = hero, frame = 'yaw', offset = { 0, 2, 6 } } } }";
    assert!(track(&format!("{flip}{follow}"), 3.0).iter().all(|at| at.distance(DVec3::new(6.0, 2.0, 0.0)) < 1e-3));
    let shot = "require('shots').single { on = hero, size = 'wide', azimuth = 0 }";
    assert!(track(&format!("{flip}{shot}"), 3.0).iter().all(|at| at.z.abs() < 1e-3));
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
