//! Lenses, a view's choice, blends, native rig stages, shots and casts.

use glam::DVec3;
use serde_json::json;

use crate::harness::{Project, near, numbers, press, repository, view};

/// Comes before each script: an empty `hero`, and `at(t, act)`, which runs a function at a time.
const PRELUDE: &str = "local rigs, shots, hero = require('rigs'), require('shots'), scene.empty { name = 'hero' }
    local function at(t, act) director.spawn(function() wait(t) act() end) end\n";

fn project(script: &str) -> Project {
    Project::new(&format!("{PRELUDE}{script}"))
}

/// The main view's position in each frame.
fn track(project: &Project, options: &str) -> Vec<DVec3> {
    project.trace(options).iter().map(|line| DVec3::from_slice(&numbers(&view(line)["position"]))).collect()
}

#[test]
fn a_physical_lens_fits_its_sensor_to_the_longer_side() {
    let camera = project("scene.camera { focal_length = 18, shift = { 0.25, 0 } }");
    near(&view(&camera.at("0 --size 200x100"))["projection"][0], &[1.0, 0.0, 0.5, 0.0], 1e-12);
    near(&view(&camera.at("0 --size 100x200"))["fov"], &[90.0], 1e-9);
}

#[test]
fn the_view_chooses_by_priority_then_by_turning_on_then_by_order() {
    let script = "local a, b, c = scene.camera { name = 'a' }, scene.camera { name = 'b', enabled = false }, scene.camera { name = 'c' }
        at(1, function() b.enabled = true end) at(2, function() c.priority = 1 end) at(3, function() director.view { camera = c } end)
        at(4, function() director.cut(a) end) at(5, function() a.enabled = false end) at(6, function() b:destroy() end)";
    let chosen: Vec<_> =
        project(script).trace("--fps 1 --to 7").iter().map(|line| view(line)["camera"].clone()).collect();
    assert_eq!(json!(chosen), json!(["a", "b", "c", "b", "a", "b", null]));
}

#[test]
fn textures_are_drawn_before_the_views_that_see_them() {
    let script = "layers.define('wall') local near, far = scene.texture {}, scene.texture {} scene.sprite { texture = far, layer = 'wall' }
        director.view { name = 'sees', target = near, camera = scene.camera {}, order = -5 }
        director.view { name = 'seen', target = far, camera = scene.camera { layers = { 'default' } }, order = 9 }
        director.view { name = 'under', order = -1 }";
    let order: Vec<_> =
        project(script).at("0")["views"].as_array().unwrap().iter().map(|view| view["name"].clone()).collect();
    assert_eq!(order, ["seen", "sees", "under", "main"]);
}

#[test]
fn reset_puts_back_the_pose_the_rig_and_the_follower() {
    let script = "local orbit = rigs.orbit { target = hero, distance = 4 } local camera = scene.camera { rig = { orbit }, fov = 30 }
        hero:follow(scene.path { points = { { 0, 0, 0 }, { 10, 0, 0 } } })
        at(1, function() orbit.azimuth, camera.fov, camera.rig = 70, 90, {} end) at(3, function() camera:reset() hero:reset() end)";
    let line = project(script).at("4");
    near(&json!([view(&line)["position"], view(&line)["fov"]]), &[1.0, 0.0, 4.0, 30.0], 1e-9);
}

#[test]
fn damping_lags_by_speed_times_damping_over_ln_100_in_native_and_lua_stages() {
    for stage in ["follow", "orbit", "third_person"] {
        let script = format!(
            "scene.camera {{ rig = {{ rigs.{stage} {{ target = hero, damping = 1 }} }} }}
            director.on('update', function() hero.position = {{ 10 * time.now, 0, 0 }} end)"
        );
        near(&view(&project(&script).at("8"))["position"][0], &[80.0 - 10.0 / 100f64.ln()], 1e-6);
    }
}

#[test]
fn a_rig_that_starts_late_does_not_trail() {
    let script = "scene.camera {} local late = scene.camera { enabled = false, rig = { rigs.follow { target = hero, damping = 5 } } }
        at(0.5, function() hero.position = { 50, 0, 0 } end) at(1, function() director.cut(late) end)";
    near(&view(&project(script).at("1"))["position"], &[50.0, 0.0, 0.0], 0.0);
}

#[test]
fn a_rig_gets_input_only_while_its_camera_is_live() {
    let script = "local function counter(name) return function() if input.pressed('a') then print(name) end end end
        scene.camera { rig = { counter('live') } } scene.camera { rig = { counter('waiting') } }";
    assert_eq!(Project::with_input(script, &press(0.1, "a", 0.1)).printed(1.0), ["live"]);
}

#[test]
fn any_number_of_interruptions_leaves_a_smooth_track() {
    let script = "local cameras = {} for i = 1, 5 do cameras[i] = scene.camera { position = { 10 * math.sin(i), i, 10 * math.cos(i) } } end
        director.spawn(function() for i = 1, 200 do wait(0.05) director.blend(cameras[i % 5 + 1], 3) end end)";
    let track = track(&project(script), "--fps 120 --to 14");
    let acceleration = |three: &[DVec3]| (three[0] - 2.0 * three[1] + three[2]).abs().max_element();
    let largest = track.windows(3).map(acceleration).fold(0.0, f64::max);
    assert!(largest < 0.005, "{largest}");
    assert_eq!(track[track.len() - 1].y, 1.0);
}

#[test]
fn a_reversed_blend_takes_only_the_share_that_it_had_covered() {
    let script = "scene.camera {} local b = scene.camera { position = { 10, 0, 0 } } director.main.default_blend = 4
        at(1, function() b.priority = 1 end) at(2, function() b.priority = -1 end)";
    assert!(view(&project(script).at("2.95"))["blend"].is_object());
    assert!(view(&project(script).at("3.05"))["blend"].is_null());
}

#[test]
fn perspective_blends_to_orthographic_without_a_pop() {
    let script =
        "scene.empty { name = 'top', position = { 0, 1, 0 } } scene.camera { position = { 0, 0, 10 }, aim = hero }
        director.blend(scene.camera { position = { 0, 0, 10 }, aim = hero, orthographic = true, ortho_size = 2 }, 1)";
    let heights: Vec<f64> = project(script)
        .trace("--fps 120 --to 1.2 --node top")
        .iter()
        .map(|line| numbers(&line["nodes"]["top"]["screen"])[1])
        .collect();
    assert!(heights.windows(2).all(|pair| (0.0..0.005).contains(&(pair[1] - pair[0] + 1e-12))));
    assert_eq!(heights[heights.len() - 1], 0.75);
}

#[test]
fn avoid_keeps_the_target_in_sight_in_every_tick() {
    let script = "for i = 1, 12 do scene.cylinder { position = { 3 * math.sin(i), 0, 3 * math.cos(i) }, size = { 0.6, 9, 0.6 } } end
        local orbit = rigs.orbit { target = hero, distance = 7 } scene.camera { rig = { orbit, rigs.avoid {} } }
        director.on('update', function()
          assert(time.now == 0 or not scene.spherecast(hero, director.main.position, 0.19)) orbit.azimuth = 100 * time.now end)";
    let distances: Vec<f64> =
        track(&project(script), "--to 4").iter().map(|position| position.with_y(0.0).length()).collect();
    assert!(distances.iter().any(|distance| *distance < 3.0), "it never moves in");
    assert!(distances.iter().any(|distance| *distance > 5.0), "it never moves out");
}

#[test]
fn track_confine_and_mix_place_the_camera() {
    let position_with = |stages: &str| {
        let script = format!("hero.position = {{ 3, 0, 9 }} scene.camera {{ priority = 1, rig = {{ {stages} }} }}");
        view(&project(&script).at("0"))["position"].clone()
    };
    let track = "rigs.track { target = hero, lead = 2, path = scene.path { points = { { 0, 1, 0 }, { 10, 1, 0 } } } }";
    near(&position_with(track), &[5.0, 1.0, 0.0], 1e-6);
    let confine = "rigs.follow { target = hero }, rigs.confine { min = { -1, 2, -1 }, max = { 1, 3, 20 } }";
    near(&position_with(confine), &[1.0, 2.0, 9.0], 0.0);
    let mix = "rigs.mix { cameras = { scene.camera {}, scene.camera { position = { 8, 0, 0 } } }, weights = { 3, 1 } }";
    near(&position_with(mix), &[2.0, 0.0, 0.0], 1e-12);
}

#[test]
fn a_camera_that_avoid_pulled_in_stays_in_when_its_target_is_destroyed_until_it_is_reset() {
    let rigs = [
        "rigs.follow { target = hero, offset = { 0, 0, 6 } }, rigs.avoid {}",
        // The stage that moved the camera last is the one that counts.
        "rigs.follow { target = hero, offset = { 0, 0, 6 } }, rigs.avoid { ignore = { wall } }, rigs.avoid {}",
        // Here a Lua stage runs a helper that avoids.
        "rigs.third_person { target = hero, distance = 6 }",
    ];
    for rig in rigs {
        let script = format!(
            "local wall = scene.box {{ position = {{ 0, 0, 3 }}, size = {{ 9, 9, 1 }} }}
            local camera = scene.camera {{ position = {{ 0, 0, 6 }}, rig = {{ {rig} }} }}
            at(0.5, function() hero:destroy() end) at(1.5, function() camera:reset() end)"
        );
        let track = track(&project(&script), "--fps 1 --to 3");
        assert!(track[0].z < 2.5 && track[1].abs_diff_eq(track[0], 1e-3), "{rig}: {track:?}");
        assert_eq!(track[2], DVec3::Z * 6.0, "{rig}");
    }
}

#[test]
fn an_impulse_fades_with_distance_and_leaves_nothing_behind() {
    let sway_at = |distance: u32| {
        let script =
            format!("scene.camera {{}} director.impulse {{ position = {{ {distance}, 0, 0 }}, duration = 1 }}");
        let track = track(&project(&script), "--to 1.1");
        assert_eq!(track[track.len() - 1], DVec3::ZERO);
        track.iter().map(|position| position.y.abs()).fold(0.0, f64::max)
    };
    let close = sway_at(1);
    let far = sway_at(50);
    assert!(close > 10.0 * far && far > 0.0, "{close} and {far}");
}

#[test]
fn a_shot_frames_inside_the_letterbox_and_ignores_a_bobbing_head() {
    let model = repository().join("assets/models/explorer.glb");
    let script = format!("local actor = scene.model {{ file = {model:?} }} actor:play('walk', {{ loop = true }})
        scene.empty {{ name = 'mark', position = actor.eyes.world_position }} director.letterbox(2, 0) shots.single {{ on = actor, size = 'close_up' }}");
    let lines = project(&script).trace("--to 2 --size 1000x1000 --node mark --node eyes");
    let heights = |node: &str| lines.iter().map(|line| numbers(&line["nodes"][node]["screen"])[1]).collect::<Vec<_>>();
    let spread =
        |heights: Vec<f64>| heights.iter().fold(0.0, |most: f64, height| most.max((height - heights[0]).abs()));
    near(&json!(heights("mark")[0]), &[0.5 + 0.5 / 6.0], 0.01);
    assert!(spread(heights("mark")) < 0.1 * spread(heights("eyes")));
}

#[test]
fn a_framing_that_cannot_be_had_says_why() {
    let said = project("shots.two { left = scene.box {}, right = scene.box {} }").fails("trace main.lua --at 0");
    assert!(said.contains("main.lua:3") && said.contains("same place"), "{said}");
}

#[test]
fn casts_respect_layers_visibility_ignoring_and_movement() {
    let script = "layers.define('far') local near = scene.box { name = 'near', parent = hero, position = { 0, 0, -3 } }
        local far = scene.sphere { name = 'far', position = { 0, 0, -9 }, size = 2, layer = 'far' }
        local function cast(options) local hit = scene.raycast({ 0, 0, 0 }, { 0, 0, -20 }, options) print(hit and hit.node.name, hit and hit.distance) end
        cast() cast { ignore = hero } cast { layers = { 'far' } } hero.visible = false far.position = { 0, 0, -15 } cast() far.solid = false cast()
        hero.visible = true print(('%.3f'):format(scene.spherecast({ 0, 0, 0 }, { 0, 0, -20 }, 0.5).distance))";
    assert_eq!(project(script).printed(0.0), ["near\t2.5", "far\t8.0", "far\t8.0", "far\t14.0", "nil\tnil", "2.000"]);
}

#[test]
fn a_clip_fades_into_the_next_without_a_jump() {
    let model = repository().join("assets/models/explorer.glb");
    let script = |fade: f64| {
        format!(
            "local actor = scene.model {{ file = {model:?} }} actor:play('idle', {{ loop = true }})
        at(1, function() actor:play('wave', {{ loop = true, fade = {fade}, time = 0.7 }}) end)"
        )
    };
    let hands = |fade| {
        project(&script(fade))
            .trace("--fps 120 --to 2 --node hand_R")
            .iter()
            .map(|line| numbers(&line["nodes"]["hand_R"]["position"])[1])
            .collect::<Vec<_>>()
    };
    let leap = |hands: &[f64]| hands.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    let cut = hands(0.0);
    let faded = hands(0.5);
    assert!(leap(&faded) < leap(&cut) / 5.0);
    assert_eq!(cut[200..], faded[200..]);
}

#[test]
fn a_two_shot_never_leaps_over_azimuths_that_cannot_be_had() {
    let script = "local function actor(x, height) return scene.capsule { position = { x, height / 2, 0 }, size = { 0.5, height, 0.5 } } end
        local two = shots.two { left = actor(-1, 1.6), right = actor(1, 1.8), screen = { { 0.3, 0.6 }, { 0.7, 0.66 } }, azimuth = -30 }
        director.tween(two, { azimuth = 30 }, 4)";
    project(script).succeeds("check main.lua --to 4");
}

#[test]
fn the_environment_tweens_in_any_spelling() {
    let script = "local air = scene.environment { ambient = '#000000', fog = { color = '#000000', far = 10 } }
        director.tween(air, { ambient = '#ffffff', fog = { color = '#ffffff', far = 30 } }, 2)
        at(1.001, function() print(air.ambient[1], air.fog.color[1], air.fog.far) end)";
    assert_eq!(project(script).printed(2.0), ["0.5\t0.5\t20.0"]);
}

#[test]
fn a_shots_screen_point_tweens_from_the_usual_one() {
    let script =
        "local actor = scene.capsule { name = 'actor' } local shot = shots.single { on = actor, size = 'full' }
        director.tween(shot, { screen = { 0.3, 0.5 } }, 2)";
    near(&project(script).at("1 --node actor")["nodes"]["actor"]["screen"][0], &[0.4], 1e-6);
}

#[test]
fn screen_points_hold_under_a_roll_and_an_orthographic_lens() {
    let cameras = [
        "shots.single { on = hero.parent, screen = { 0.3, 0.6 }, roll = 20, size = 'full' }",
        "scene.camera { position = { 0, 1, 9 }, roll = 30, rig = { rigs.compose { target = hero, screen = { 0.3, 0.6 } } } }",
        "scene.camera { position = { 0, 1, 9 }, orthographic = true, rig = { rigs.compose { target = hero, screen = { 0.3, 0.6 } } } }",
    ];
    for camera in cameras {
        let line = project(&format!("hero.parent = scene.box {{}} {camera}")).at("1 --node hero");
        near(&json!(numbers(&line["nodes"]["hero"]["screen"])[..2]), &[0.3, 0.6], 1e-6);
    }
}

#[test]
fn a_cancelled_blend_stays_where_it_is_until_the_next() {
    let script = "scene.camera {} local far = scene.camera { position = { 12, 0, 0 } } local blend = director.blend(far, 2, { ease = 'linear' })
        at(1.001, function() blend:cancel() end) at(3, function() director.blend(far, 1) end)";
    let xs: Vec<f64> = track(&project(script), "--fps 1 --to 5").iter().map(|position| position.x).collect();
    assert_eq!(xs, [0.0, 6.0, 6.0, 6.0, 12.0]);
}

#[test]
fn a_camera_that_reads_later_cameras_is_not_a_tick_behind() {
    let script = "local first, second, third = scene.camera {}, scene.camera {}, scene.camera {}
        first.rig = { rigs.mix { cameras = { second } } }
        second.rig = { rigs.follow { target = scene.empty { parent = third }, offset = { 0, 1, 0 }, damping = 0 } }
        third.rig = { function(camera) camera.position = { 60 * time.now, 0, 0 } end }";
    near(&view(&project(script).at("1"))["position"], &[60.0, 1.0, 0.0], 1e-9);
}

#[test]
fn shots_suit_actors_of_any_size() {
    struct Shot {
        far: f64,
        distance: f64,
    }
    let shot_of_box = |size: f64, kind: &str| {
        let script = format!(
            "local a = scene.box {{ size = {size} }} local c = shots.{kind} print(c.far) print(c.world_position:length())"
        );
        let printed = project(&script).printed(0.0);
        Shot { far: printed[0].parse().unwrap(), distance: printed[1].parse().unwrap() }
    };
    let giant = shot_of_box(300.0, "single { on = a, size = 'extreme_wide' }");
    assert!(giant.far > giant.distance + 300.0, "{} and {}", giant.far, giant.distance);
    assert_eq!(shot_of_box(300.0, "single { on = a, size = 'extreme_wide', far = 50 }").far, 50.0);
    let small = shot_of_box(0.01, "group { on = { a } }").distance / 0.01;
    let large = shot_of_box(1.0, "group { on = { a } }").distance;
    assert!((small - large).abs() < 1e-6, "{small} and {large}");
}

#[test]
fn a_sequence_that_moves_the_live_camera_and_cuts_to_it_makes_a_cut() {
    let script = "local c = scene.camera {} director.on('cut', function() print(time.now) end)
        director.sequence('s', function() wait(1) director.cut(c) wait(1) c.position = { 9, 0, 0 } director.cut(c) wait(1) end)
        director.play('s')";
    assert_eq!(project(script).printed(3.0), ["2.0"]);
}
