//! Gazes, walks, reaches, mouths and the world's speed.

use glam::{DQuat, DVec3};
use serde_json::{Value as Json, json};

use crate::harness::{Project, near, numbers, repository, rotation, view};

fn acted(body: &str) -> Project {
    let project = Project::new(&format!(
        "local function actor(name, x, yaw)
           return scene.model {{ name = name, file = name .. '.glb', position = {{ x, 0, 0 }}, rotation = {{ 0, yaw, 0 }} }}
         end
         local hero = actor('explorer', 0, 0) director.spawn(function()\n{body}\nend)"
    ));
    for name in ["explorer.glb", "keeper.glb", "raptor.glb"] {
        std::fs::copy(repository().join("assets/models").join(name), project.path(name)).unwrap();
    }
    project
}

fn position(pose: &Json) -> DVec3 {
    DVec3::from_slice(&numbers(&pose["position"]))
}

/// A figure that faces +Z, whose joints each have a random rotation of their own.
fn twisted_figure(random: &mut fastrand::Rng) -> Json {
    let joints = [
        ("rig:Spine", 0, [0.0, 1.0, 0.0]),
        ("rig:Neck", 0, [0.0, 1.4, 0.0]),
        ("rig:Head", 1, [0.0, 1.5, 0.0]),
        ("rig:Jaw", 2, [0.0, 1.5, 0.02]),
        ("nose", 2, [0.0, 1.5, 0.1]),
        ("chin", 3, [0.0, 1.5, 0.12]),
        ("arm", 0, [0.2, 1.3, 0.0]),
        ("forearm", 6, [0.5, 1.3, 0.0]),
        ("hand", 7, [0.8, 1.3, 0.0]),
    ];
    let turns = joints.map(|_| DQuat::from_array([(); 4].map(|()| random.f64() - 0.5)).normalize());
    let node = |at: usize| {
        let (name, parent, place) = joints[at];
        let (above, origin) =
            if at == 0 { (DQuat::IDENTITY, DVec3::ZERO) } else { (turns[parent], joints[parent].2.into()) };
        let position = above.inverse() * (DVec3::from(place) - origin);
        let rotation = above.inverse() * turns[at];
        let children: Vec<usize> = (1..joints.len()).filter(|child| joints[*child].1 == at).collect();
        json!({ "name": name, "translation": position, "rotation": rotation, "children": children })
    };
    json!({ "asset": { "version": "2.0" }, "nodes": (0..joints.len()).map(node).collect::<Vec<_>>() })
}

#[test]
fn a_gaze_an_aim_a_reach_and_a_jaw_work_however_the_bones_point() {
    let mut random = fastrand::Rng::with_seed(8);
    for look in ["figure.gaze", "figure.head.aim"].into_iter().cycle().take(8) {
        let way = DVec3::new(random.f64() - 0.5, random.f64() - 0.5, 0.7).normalize();
        let seen = DVec3::new(0.0, 1.5, 0.0) + way * 900.0;
        let held = DVec3::new(0.2, 1.3, 0.0) + way * 0.45;
        let project = Project::new(&format!(
            "local figure = scene.model {{ file = 'a.gltf' }} {look} = vec3({}, {}, {})
             figure:reach('hand', vec3({}, {}, {}), 0.5) director.spawn(function() wait(2) director.say(figure, 'Aaaaah.') end)",
            seen.x, seen.y, seen.z, held.x, held.y, held.z
        ));
        project.write("a.gltf", twisted_figure(&mut random).to_string());
        let lines =
            project.trace("--from 1.5 --to 3 --node rig:Head --node nose --node chin --node hand --node forearm");
        let [head, nose, hand, elbow] =
            ["rig:Head", "nose", "hand", "forearm"].map(|name| position(&lines[0]["nodes"][name]));
        assert!((nose - head).angle_between(way) < 0.01, "{look}");
        near(&json!([hand.distance(held), hand.distance(elbow)]), &[0.0, 0.3], 1e-5);
        assert!(elbow.y < held.y.midpoint(1.3), "the elbow is up, at {elbow}");
        let drops =
            lines.iter().map(|line| position(&lines[0]["nodes"]["chin"]).y - position(&line["nodes"]["chin"]).y);
        let (least, most) = drops.fold((0.0f64, 0.0f64), |(least, most), drop| (least.min(drop), most.max(drop)));
        assert!(least > -1e-6 && most > 0.01, "the chin drops by {least} to {most}");
    }
}

#[test]
fn a_speaker_talks_and_is_looked_at_by_those_who_are_near_and_free() {
    let project = acted(
        "local near, far, busy = actor('keeper', 2, 0), actor('keeper', 30, 0), actor('raptor', -2, 0)
         near.head.name, far.head.name, busy.head.name, busy.gaze = 'near', 'far', 'busy', { -2, 1, 50 }
         hero:play('idle', { loop = true }) wait(0.5)
         local line, widest = director.say(hero, 'Hello.', { seconds = 2 }), 0
         for _ = 1, 100 do widest = math.max(widest, hero.morphs.mouth_open) wait() end
         print(hero.playing.clip, widest > 0.5) wait(line) wait(0.5) print(hero.playing.clip, hero.morphs.mouth_open)",
    );
    assert_eq!(project.printed(4.0), ["talk\ttrue", "idle\t0.0"]);
    let yaws = |time: &str| {
        let line = project.at(&format!("{time} --node near --node far --node busy"));
        let ways = ["near", "far", "busy"].map(|name| rotation(&line["nodes"][name]) * DVec3::Z);
        json!(ways.map(|way| way.x.atan2(way.z).to_degrees()))
    };
    near(&yaws("2"), &[-70.0, 0.0, 0.0], 1.0);
    near(&yaws("5"), &[0.0; 3], 1.0);
}

#[test]
fn a_walk_keeps_its_planted_foot_still_and_stands_when_it_is_stopped() {
    for speed in [0.8, 2.0] {
        let project = acted(&format!(
            "local walk = hero:walk_to({{ 0, 0, 20 }}, {{ speed = {speed} }}) wait(4) walk:cancel() wait(0.1) print(hero.playing.clip)"
        ));
        let lines = project.trace("--from 1 --to 4 --fps 60 --node foot_L");
        let step =
            |pair: &[Json]| (position(&pair[1]["nodes"]["foot_L"]).z - position(&pair[0]["nodes"]["foot_L"]).z).abs();
        let planted = lines.windows(2).filter(|pair| step(pair) * 60.0 < 0.1 * speed).count();
        assert!(planted > lines.len() * 2 / 5, "planted in {planted} of {} frames", lines.len());
        assert_eq!(project.printed(5.0), ["idle"]);
    }
}

#[test]
fn a_masked_clip_gives_way_when_it_ends_and_leaves_no_trace() {
    let hand =
        |body: &str, time: u8| acted(body).at(&format!("{time} --node hand_R"))["nodes"]["hand_R"]["position"].clone();
    let waving = "hero:play('wave', { mask = 'upper_arm_R' })";
    assert!(numbers(&hand(waving, 1))[1] > 1.3);
    assert_eq!(hand(waving, 3), hand("", 3));
    assert!(
        acted("hero:play('wave', { mask = 'uper_arm_R' })").fails("trace main.lua --at 0").contains("'upper_arm_R'")
    );
}

#[test]
fn a_single_does_not_whip_round_on_screen_but_is_in_place_when_cut_to() {
    let project = acted(
        "local shots = require('shots') local first, second = shots.single { on = hero }, shots.single { on = hero }
         director.cut(first) wait(0.5) hero:turn_to({ 1, 0, -9 }, 0.2) wait(0.5) director.cut(second) wait(0.5) director.cut(first)",
    );
    let lines = project.trace("--to 2");
    let turn = |pair: &[Json]| rotation(view(&pair[0])).angle_between(rotation(view(&pair[1]))).to_degrees() * 24.0;
    assert!((59.0..60.1).contains(&lines[..24].windows(2).map(turn).fold(0.0, f64::max)));
    assert!(position(view(&lines[24])).z < -1.0 && lines[24..].windows(2).all(|pair| turn(pair) < 0.01));
}

#[test]
fn a_single_has_caught_up_with_an_eighth_of_a_turn_within_a_second() {
    let turned = |turn: &str| {
        let script = format!("director.cut(require('shots').single {{ on = hero }}) wait(0.5) {turn}");
        position(view(&acted(&script).at("1.5")))
    };
    let late = turned("director.tween(hero, { rotation = { 0, 45, 0 } }, 0.2)");
    assert!(late.distance(turned("hero.rotation = { 0, 45, 0 } hero:teleport(hero.position)")) < 1e-6);
}

#[test]
fn waits_on_the_world_stretch_with_it_and_a_stop_puts_its_speed_back() {
    let project = acted(
        "time.scale = 0.5 wait(1) wait(hero:play('wave')) print(time.now, time.world)
         director.sequence('freeze', function() time.scale = 0 wait(hero:walk_to { 0, 0, 1 }) end)
         director.play('freeze') wait(3) print(director.playing, hero.position.z) director.stop() wait(1) print(time.scale)",
    );
    assert_eq!(project.printed(10.0), ["5.0\t2.5", "freeze\t0.0", "0.5"]);
}

#[test]
fn motion_blur_is_the_same_in_a_frame_of_its_own_and_stays_within_its_shot() {
    let project = Project::new(
        "director.main.clear, director.main.color = 'color', '#000000'
         local box = scene.box { color = '#ffffff', unlit = true, position = { -6, 0, 0 } }
         director.tween(box, { position = { 6, 0, 0 } }, 1, 'linear')
         local function camera(y)
           return scene.camera { position = { 0, y, 9 }, orthographic = true, ortho_size = 2, motion_blur = true, shutter = 0.25 }
         end
         camera(0) director.spawn(function() wait(0.7) director.cut(camera(50)) end)",
    );
    project.succeeds("render main.lua -o %d.png --size 120x40 --to 0.75");
    project.succeeds("render main.lua -o alone.png --size 120x40 --at 0.5");
    let picture = project.picture("12.png");
    // The box is 10 pixels wide, and goes 30 while the shutter is open.
    assert!((38..=41).contains(&(0..120).filter(|x| picture[(*x, 20)].0[0] > 4).count()));
    assert!(picture == project.picture("alone.png") && project.picture("17.png").iter().all(|byte| *byte < 2));
}
