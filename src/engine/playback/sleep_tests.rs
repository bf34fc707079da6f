//! Which cameras sleep in a run, and where they are when they wake.

use super::test_script::EditedScript;

const CAST: &str = "local shots, rigs = require('shots'), require('rigs')
    local hero = scene.capsule { name = 'hero' }
    director.tween(hero, { position = vec3(10, 0, 0) }, 10, 'linear')
    local live = scene.camera { name = 'live', priority = 1, position = { 0, 2, 9 } }";

fn played(script: &str, steps: u64) -> EditedScript {
    let mut played = EditedScript::new(&format!("{CAST}\n{script}"), Vec::new());
    played.playback.advance(steps).unwrap();
    played
}

fn awake_names(script: &str) -> Vec<String> {
    let played = played(script, 20);
    let world = played.playback.world();
    world.cameras.awake.ids().map(|id| world.scene[id].name().to_string()).collect()
}

#[test]
fn only_cameras_that_are_shown_read_damped_or_followed_stay_awake() {
    let script = "shots.single { name = 'shot', on = hero, rig = { rigs.handheld {} } }
        scene.camera { name = 'aimed', aim = hero }
        scene.camera { name = 'off', enabled = false, rig = { rigs.follow { target = hero, damping = 1 } } }
        scene.camera { name = 'damped', rig = { rigs.follow { target = hero, damping = 1 } } }
        scene.box { aim = shots.single { name = 'faced', on = hero } }
        scene.box { parent = shots.single { name = 'ridden', on = hero } }
        local read, named = shots.single { name = 'read', on = hero }, shots.single { on = hero }
        director.on('update', function() return read.position, named.name, named.live end)";
    assert_eq!(awake_names(script), ["live", "damped", "faced", "ridden", "read"]);
}

#[test]
fn a_camera_wakes_where_one_that_never_slept_is() {
    for make in ["shots.single { on = hero }", "scene.camera { position = { 1, 2, 3 }, aim = hero }"] {
        let script = format!(
            "local sleeper, twin = {make}, {make}
            scene.empty {{ parent = twin }}
            director.spawn(function()
              for _ = 1, 3 do
                wait(1)
                assert((sleeper.position - twin.position):length() < 1e-9)
                assert((sleeper.forward - twin.forward):length() < 1e-9)
              end
              hero.name = 'checked'
            end)"
        );
        let played = played(&script, 400);
        assert!(played.playback.world().scene.find("checked").is_some(), "{make}");
    }
}

#[test]
fn looking_at_sleeping_cameras_leaves_the_run_alone() {
    let played = played("shots.single { name = 'shot', on = hero }", 600);
    let world = played.playback.world();
    let before = world.clone();
    let shot = world.scene.find("shot").unwrap();
    let awake = world.with_awake([shot]);
    assert!((awake.scene.position(shot).x - 5.0).abs() < 0.1);
    assert!(*world == before && !world.cameras.awake.contains(shot));
}
