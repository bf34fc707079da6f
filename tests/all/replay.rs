//! Played, sought, reloaded or traced in separate ranges, a frame is the same: over generated scripts, edits and input.

use fastrand::Rng;
use shotcaller::{Director, Input, Settings};

use crate::harness::{Project, press};

const SET: &str = "
local rigs, shots = require('rigs'), require('shots')
local state = keep('state', { turns = 0 })
local hero = scene.capsule { name = 'hero', size = { 0.5, 1.8, 0.5 } }
local friend = scene.capsule { name = 'friend', position = { 3, 0, 2 }, size = { 0.5, 1.6, 0.5 } }
scene.box { position = { 0, 0, 1.6 }, size = { 2, 5, 0.2 } }
local road = scene.path { points = { { 0, 0, 0 }, { 5, 1, -4 }, { -3, 0, -9 }, { 0, 2, -14 } } }
local cameras = {
  scene.camera { rig = { rigs.third_person { target = hero } } },
  scene.camera { position = { 9, 4, 3 }, aim = hero, aim_damping = 0.7 },
  scene.camera { rig = { rigs.follow { target = hero, offset = { 0, 2, 6 }, damping = 2 },
    rigs.compose { target = hero, damping = 1, lookahead = 0.3 }, rigs.avoid {}, rigs.handheld {} } },
  shots.over_shoulder { from = friend, on = hero },
}
director.on('update', function(dt)
  if input.down('w') then friend.position = friend.position + vec3(dt, 0, math.random() * dt) end
  if input.pressed('w') then state.turns = state.turns + 1 end
  if input.pressed('g') then director.play('film') end
end)
";

fn random_line(random: &mut Rng) -> String {
    let camera = random.u8(1..=4);
    let seconds = f64::from(random.u32(1..900)) / 1000.0;
    match random.u8(0..13) {
        0 => format!("director.cut(cameras[{camera}])"),
        1 | 2 => format!("director.blend(cameras[{camera}], {seconds}, {{ arc = 'spherical', inherit = true }})"),
        3 => format!("director.dissolve(cameras[{camera}], {seconds})"),
        4 => format!("hero:follow(road, {{ duration = 4 * {seconds}, ease_out = 0.2, bank = 1 }})"),
        5 => format!(
            "wait(director.tween(cameras[{camera}], {{ fov = 30 + 9 * (state.turns % 9) + 20 * math.random() }}, {seconds}))"
        ),
        6 => format!("director.impulse {{ position = hero, duration = {seconds} }}"),
        7 => format!(
            "director.spawn(function() while true do wait({seconds}) friend.rotation = {{ 0, math.random(360), 0 }} end end)"
        ),
        8 => format!("hero:teleport {{ {seconds}, 0, -2 }}"),
        9 => format!("wait(director.subtitle('line ' .. math.random(99), {seconds}))"),
        10 => "if input.down('w') then director.release(0.3) end".into(),
        _ => format!("wait({seconds})"),
    }
}

fn script(lines: &[String], from_start: bool) -> String {
    format!(
        "{SET} director.sequence('film', function()\n{}\nwait(9) end) {}",
        lines.join("\n"),
        if from_start { "director.play('film')" } else { "" }
    )
}

/// Plays 100 frames with seeded input. A film that does not play from the start is begun in the tenth.
fn play(project: &Project, seed: u64, from_start: bool) -> (Director, Vec<String>) {
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    let mut random = Rng::with_seed(seed);
    let mut frames = Vec::new();
    for frame in 1..=100 {
        director.send(Input::Mouse(random.f64() * 40.0 - 20.0, random.f64() * 10.0 - 5.0)).unwrap();
        director.send(Input::Key("w", random.u8(..4) == 0)).unwrap();
        director.send(Input::Key("g", frame == 10 && !from_start)).unwrap();
        director.advance(0.03).unwrap();
        frames.push(describe_frame(&director));
    }
    (director, frames)
}

fn describe_frame(director: &Director) -> String {
    format!(
        "{:?}",
        (director.camera(), director.node("hero"), director.node("friend"), director.subtitle(), director.sequence())
    )
}

#[test]
fn seeking_and_saving_give_what_playing_gives() {
    for seed in 0..16 {
        let mut random = Rng::with_seed(seed);
        let from_start = seed % 2 == 0;
        let mut lines: Vec<String> = (0..14).map(|_| random_line(&mut random)).collect();
        let project = Project::new(&script(&lines, from_start));
        let (mut director, played) = play(&project, seed, from_start);
        for frame in [random.usize(10..100), random.usize(10..100), random.usize(1..100), 100] {
            director.seek(frame as f64 * 0.03).unwrap();
            assert_eq!(describe_frame(&director), played[frame - 1], "seed {seed}, sought to frame {frame}");
        }
        for _ in 0..2 {
            let edited = random.usize(..8);
            lines[edited] = random_line(&mut random);
            project.write("main.lua", script(&lines, from_start));
            director.reload().unwrap();
            let (_, played_cold) = play(&project, seed, from_start);
            assert_eq!(describe_frame(&director), played_cold[99], "seed {seed}, with line {edited} edited");
        }
    }
}

#[test]
fn a_range_is_part_of_the_whole_byte_for_byte() {
    for (seed, fps) in [(20, "24"), (21, "30000/1001"), (22, "144")] {
        let mut random = Rng::with_seed(seed);
        let lines: Vec<String> = (0..14).map(|_| random_line(&mut random)).collect();
        let project = Project::with_input(&script(&lines, true), &press(0.4, "w", 1.0));
        let trace = |range: &str| project.succeeds(&format!("trace main.lua --node hero --fps {fps} {range}")).stdout;
        assert_eq!(trace("--to 1.3") + &trace("--from 1.3 --to 3"), trace("--to 3"));
    }
}

#[test]
fn a_later_sequence_replays_only_from_its_own_start() {
    // A replay from time 0 would meet the new assertion; one from the sequence's start never does.
    let script = "director.sequence('s', function() wait(9) end)
        director.on('update', function() $ if time.now == 60 then director.play('s') end end)";
    let project = Project::new(&script.replace('$', ""));
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    director.advance(62.0).unwrap();
    project.write("main.lua", script.replace('$', "assert(time.now > 60)"));
    director.reload().unwrap();
    director.seek(60.5).unwrap();
    assert_eq!(director.sequence().as_deref(), Some("s"));
}
