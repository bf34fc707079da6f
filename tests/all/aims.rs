//! Turning to a target where that is hardest: behind, straight below, and under parents that distort.

use glam::{DQuat, DVec3};

use crate::harness::{Project, near, repository, rotation, view};

/// The main view's rotation in each tick.
fn rotations(project: &Project, seconds: f64) -> Vec<DQuat> {
    project.trace(&format!("--to {seconds} --fps 120")).iter().map(view).map(rotation).collect()
}

/// The most degrees from one rotation to the next.
fn largest_turn(rotations: &[DQuat]) -> f64 {
    rotations.windows(2).map(|pair| pair[0].angle_between(pair[1]).to_degrees()).fold(0.0, f64::max)
}

#[test]
fn a_tween_to_a_target_behind_is_a_level_pan() {
    let scripts = [
        "director.tween(scene.camera { aim = { 0, 0, -5 } }, { aim = { 0, 0, 5 } }, 2)",
        "director.tween(scene.camera {}, { aim = { 0, 0, 5 } }, 2)",
        "director.tween(scene.camera { aim = { 0, -2, -5 } }, { aim = { 0, -2, 9 } }, 2)",
        "local compose = require('rigs').compose { target = { 0, 0, -5 } } scene.camera { rig = { compose } }
         director.tween(compose, { target = { 0, 0, 5 } }, 2)",
        // This target wanders from one side of straight behind to the other.
        "local post = scene.empty { position = { 1, 0, 5 } } director.tween(post, { position = { -1, 0, 5 } }, 1.5)
         director.tween(scene.camera {}, { aim = post }, 2)",
    ];
    for script in scripts {
        let turns = rotations(&Project::new(script), 2.1);
        assert!(largest_turn(&turns) < 2.0, "{script}");
        assert!(turns.iter().all(|turn| (*turn * DVec3::X).y.abs() < 1e-9), "{script}");
        assert!((turns[turns.len() - 1] * DVec3::NEG_Z).z > 0.97, "{script}");
    }
}

#[test]
fn a_node_faces_the_way_that_it_is_told_to_under_a_mirrored_or_stretched_parent() {
    let ways = [
        "gun.aim = { 6, 3, -6 }",
        "gun:look_at { 6, 3, -6 }",
        "gun:follow(scene.path { points = { gun.world_position, { 6, 3, -6 } } })",
    ];
    let scales = ["{ -1, 1, 1 }", "{ 3, 1, 1 }", "-2"];
    for (scale, way) in scales.into_iter().flat_map(|scale| ways.map(|way| (scale, way))) {
        let project = Project::new(&format!(
            "local gun = scene.box {{ parent = scene.empty {{ scale = {scale}, rotation = {{ 5, 20, 0 }} }}, position = {{ 1, 1, 2 }} }}
            local muzzle, sight = scene.empty {{ parent = gun, position = {{ 0, 0, -1 }} }}, scene.camera {{ parent = gun }} {way}
            director.spawn(function()
              wait(0.1)
              local wanted = (vec3(6, 3, -6) - gun.world_position):normalized()
              for _, found in ipairs {{ (muzzle.world_position - gun.world_position):normalized(), gun.forward, sight.forward }} do
                print(found:distance(wanted) < 1e-6)
              end
            end)"
        ));
        assert_eq!(project.printed(0.2), ["true"; 3], "{scale}: {way}");
    }
}

#[test]
fn a_camera_straight_above_a_moving_target_does_not_spin() {
    for options in [
        "aim = hero, rig = { above }",
        "aim = hero, aim_damping = 0.2, rig = { above }",
        "rig = { above, rigs.compose { target = hero } }",
    ] {
        let project = Project::new(&format!(
            "local rigs, hero = require('rigs'), scene.empty {{ name = 'hero' }}
            local above = rigs.follow {{ target = hero, offset = {{ 0, 20, 0 }}, damping = 0.5 }} scene.camera {{ {options} }}
            director.on('update', function() hero.position = {{ math.sin(2 * time.now), 0, 1 - math.cos(2 * time.now) }} end)"
        ));
        for line in project.trace("--to 6 --fps 30 --node hero") {
            assert!((rotation(view(&line)) * DVec3::Y).z < -0.99, "{options} at {}", line["time"]);
            near(&line["nodes"]["hero"]["screen"], &[0.5, 0.5, 20.0], 0.02);
        }
    }
}

#[test]
fn a_camera_turns_level_again_smoothly_once_its_target_has_passed_beneath_it() {
    let project = Project::new(
        "local hero = scene.empty {} scene.camera { aim = hero, position = { 0, 5, 0 } }
        director.on('update', function() hero.position = { 4 * time.now - 8, 0, 0.01 } end)",
    );
    let turns = rotations(&project, 4.0);
    assert!(largest_turn(&turns) < 15.0);
    let last = turns[turns.len() - 1];
    assert!((last * DVec3::X).y.abs() < 1e-9 && (last * DVec3::Y).y > 0.8);
}

#[test]
fn a_later_tween_replaces_one_of_the_same_value_under_another_name() {
    // What is made, the two tweens, what is then read, and its value.
    let cases = [
        ("scene.camera {}", "focal_length = 100", "fov = 90", "it.fov", "90.0"),
        ("scene.box {}", "world_position = { 9, 0, 0 }", "position = { 0, 5, 0 }", "it.position", "vec3(0, 5, 0)"),
        ("scene.box {}", "rotation = { 0, 90, 0 }", "world_rotation = { 0, 0, 0 }", "it.forward", "vec3(0, 0, -1)"),
        ("scene.light {}", "direction = { 1, 0, 0 }", "rotation = { 0, 0, 0 }", "it.forward", "vec3(0, 0, -1)"),
        (
            "scene.box {}:follow(scene.path { points = { { 0, 0, 0 }, { 99, 0, 0 } } })",
            "duration = 50",
            "speed = 3",
            "it.speed",
            "3.0",
        ),
    ];
    for (made, first, second, read, expected) in cases {
        let project = Project::new(&format!(
            "local it = {made} director.tween(it, {{ {first} }}, 4)
            director.spawn(function() wait(1) director.tween(it, {{ {second} }}, 1) wait(2) print({read}) end)"
        ));
        assert_eq!(project.printed(3.5), [expected], "{first}");
    }
}

#[test]
fn switch_best_judges_any_camera_and_sees_through_glass_as_check_does() {
    let project = Project::new(
        "local a, b = scene.capsule { position = { -1, 1, 0 } }, scene.capsule { position = { 1, 1, 0 } }
        scene.box { position = { 0, 1, 1.5 }, size = { 9, 9, 0.1 }, opacity = 0.3 }
        local away = scene.camera { name = 'away', position = { 0, 1, -20 } }
        require('switch').best { cameras = { away, require('shots').two { name = 'both', left = a, right = b } }, subject = a }",
    );
    assert_eq!(view(&project.at("4"))["camera"], "both");
}

#[test]
fn a_walker_hides_no_bare_point_but_a_moving_wall_does() {
    let model = repository().join("assets/models/explorer.glb");
    for (mover, status) in [(format!("model {{ file = {model:?} }}"), 0), ("box { size = { 6, 6, 0.2 } }".into(), 3)] {
        let project = Project::new(&format!(
            "scene.camera {{ position = {{ 0, 1.6, 6 }}, aim = {{ 0, 1, 0 }} }}
            scene.{mover}:follow(scene.path {{ points = {{ {{ 0, 0, -1 }}, {{ 0, 0, 2 }} }} }}, {{ duration = 2 }})"
        ));
        assert_eq!(project.run("check main.lua --to 3").status, status, "{mover}");
    }
}
