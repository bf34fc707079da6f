//! Paths and followers.

use glam::DVec3;
use serde_json::json;

use crate::harness::{Project, near, numbers, view};

/// 12 m along -Z, with unevenly spaced points.
const LINE: &str =
    "scene.path { points = { { 0, 0, 0 }, { 0, 0, -1 }, { 0, 0, -4 }, { 0, 0, -12 } }, curve = 'linear' }";

/// A camera that follows a path.
fn follow(path: &str, options: &str) -> Project {
    Project::new(&format!("local move = scene.camera {{}}:follow({path}, {{ {options} }})"))
}

#[test]
fn options_decide_where_a_follower_is_each_second() {
    let cases: [(&str, &[f64]); 7] = [
        ("speed = 5", &[0.0, 5.0, 10.0, 12.0]),
        ("duration = 3, pace = 'points'", &[0.0, 1.0, 4.0, 12.0]),
        ("duration = 2, wrap = 'ping_pong', first = 3", &[4.0, 8.0, 12.0, 8.0, 4.0]),
        ("speed = 2, wrap = 'loop', last = -2, first = 2", &[1.0, 3.0, 2.0]),
        ("duration = 3, reverse = true", &[12.0, 8.0, 4.0, 0.0]),
        ("duration = 4, ease_in = 2, ease_out = 2", &[0.0, 1.125, 6.0, 10.875, 12.0]),
        ("speed = 1, progress = 0.5, rate = -2", &[6.0, 4.0, 2.0, 0.0, 0.0]),
    ];
    for (options, expected) in cases {
        let lines = follow(LINE, options).trace(&format!("--fps 1 --to {}", expected.len()));
        near(&lines.iter().map(|line| -numbers(&view(line)["position"])[2]).collect(), expected, 1e-6);
    }
}

#[test]
fn a_follower_turns_its_node_only_if_its_options_say_so_and_are_sound() {
    let script = format!(
        "local a, b = scene.box {{ rotation = {{ 0, 40, 0 }} }}, scene.box {{ position = {{ 5, 0, 0 }} }}
        a:follow({LINE}, {{ speed = 2, pace = 'points', orient = 'none' }})
        assert(not pcall(b.follow, b, {LINE}, {{ speed = 2, first = 99 }}))
        scene.camera {{ parent = a, position = {{ 0, 0, 1 }} }} print(b.position.x)"
    );
    let project = Project::new(&script);
    near(&view(&project.at("1"))["position"][0], &[40f64.to_radians().sin()], 1e-9);
    assert_eq!(project.printed(0.0), ["5.0"]);
}

#[test]
fn every_curve_is_travelled_at_an_even_speed() {
    for curve in ["centripetal", "chordal", "uniform", "quadratic"] {
        let path = format!(
            "scene.path {{ curve = '{curve}', points = {{ {{ 0, 0, 0 }}, {{ 1, 0, 1 }}, {{ 4, 1, 2 }}, {{ 15, 3, -4 }} }} }}"
        );
        let lines = follow(&path, "speed = 1.2").trace("--fps 120 --to 10");
        let track: Vec<DVec3> = lines.iter().map(|line| DVec3::from_slice(&numbers(&view(line)["position"]))).collect();
        assert!(track.windows(2).all(|pair| (pair[0].distance(pair[1]) - 0.01).abs() < 2e-5), "{curve}");
    }
}

#[test]
fn a_follower_that_has_arrived_can_be_sent_back() {
    let script = format!("local move = scene.camera {{}}:follow({LINE}, {{ speed = 12 }})
        director.spawn(function() wait(move) print(move.done, move.point) wait(1) move.point = 3 print(move.done) wait(move) print(time.now) end)");
    assert_eq!(Project::new(&script).printed(4.0), ["true\t4.0", "false", "2.6666666666667"]);
}

#[test]
fn it_banks_into_a_turn_as_an_aircraft_would() {
    let script = "local points = {} for i = 1, 36 do points[i] = { 20 * math.cos(math.rad(10 * i)), 0, -20 * math.sin(math.rad(10 * i)) } end
        local plane = scene.empty {} plane:follow(scene.path { points = points, closed = true }, { speed = 10, bank = 1, wrap = 'loop' })
        print(math.floor(select(3, plane.rotation:to_euler()) + 0.5))";
    // A left turn at 5 m/s², and atan(5 / 9.81) is 27 degrees.
    assert_eq!(Project::new(script).printed(0.0), ["27"]);
}

#[test]
fn a_take_for_another_number_of_points_is_resampled_with_a_note() {
    let project = follow(LINE, "duration = 3, pace = 'points', take = 'take.json'");
    assert!(project.printed(0.0)[0].contains("take.json: no such file"));
    project
        .write("take.json", "\u{feff}{ \"format\": 1,\r\n \"fov\": [30, 60], \"rotation\": [[0, 0, 0], [0, 90, 0]] }");
    assert!(project.printed(0.0)[0].contains("resampled"));
    let line = project.at("1");
    near(&json!([view(&line)["fov"], view(&line)["rotation"][1]]), &[40.0, 15f64.to_radians().sin()], 1e-9);
}

#[test]
fn a_ribbon_gives_its_centre_line_and_its_tilt() {
    // Three rungs along -Z that stand upright, so that the faces' front is +X or -X.
    let project = follow("scene.path { file = 'ribbon.obj' }", "duration = 2");
    project.write("ribbon.obj", "v 0 1 0\nv 0 3 0\nv 0 1 -9\nv 0 3 -9\nv 0 1 -18\nv 0 3 -18\nf 1 3 4 2\nf 3 5 6 4\n");
    let line = project.at("1");
    let half = 0.5f64.sqrt();
    near(&json!([view(&line)["position"], view(&line)["rotation"]]), &[0.0, 2.0, -9.0, 0.0, 0.0, -half, half], 1e-6);
}

#[test]
fn a_mesh_that_is_no_path_says_why() {
    let project = follow("scene.path { file = 'fork.obj' }", "");
    project.write("fork.obj", "v 0 0 0\nv 1 0 0\nv 2 1 0\nv 2 -1 0\nl 1 2 3\nl 2 4\n");
    let said = project.fails("trace main.lua --at 0");
    assert!(said.contains("main.lua:1") && said.contains("fork.obj") && said.contains("no path"), "{said}");
}

#[test]
fn a_follower_that_was_replaced_can_still_be_read() {
    let script = format!(
        "local node, path = scene.empty {{}}, {LINE} local old = node:follow(path, {{ progress = 0.5 }})
        node:follow(path) old.rate = 2 print(old.done, old.progress, node.position)"
    );
    assert_eq!(Project::new(&script).printed(0.0), ["true\t0.5\tvec3(0, 0, 0)"]);
}

#[test]
fn a_follower_stays_on_a_path_that_something_later_moves() {
    let script = format!(
        "local train, rail = scene.empty {{}}, {LINE} rail.parent = train
        scene.camera {{}}:follow(rail, {{ speed = 1 }})
        train:follow(scene.path {{ points = {{ {{ 0, 0, 0 }}, {{ 600, 0, 0 }} }} }}, {{ speed = 60, orient = 'none' }})"
    );
    near(&view(&Project::new(&script).at("2"))["position"], &[120.0, 0.0, -2.0], 1e-6);
}
