//! A game's steps: 1/60 s each, with a third-person rig and 50 placed nodes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use shotcaller::{Input, Step, json};

use super::{load, median, memory};

const SCRIPT: &str = "for n = 0, 49 do scene.empty { name = 'actor' .. n } end
    scene.camera { rig = { require('rigs').third_person { target = scene.find('actor0') } } }";
const MINUTE: usize = 3600;
/// The actors go round in this many steps.
const LAP: usize = 600;

fn pose(step: usize, actor: usize) -> ([f64; 3], [f64; 4]) {
    let angle = std::f64::consts::TAU * step as f64 / LAP as f64 + actor as f64;
    // A game's numbers are single precision.
    let [sin, cos] = [angle.sin(), angle.cos()].map(|number| (number * 1e6).round() / 1e6);
    ([8.0 * cos, 0.0, 8.0 * sin], [0.0, sin, 0.0, cos])
}

/// Times a minute of steps, and then plays out the hour.
fn report(way: &str, process: u32, mut step: impl FnMut(usize)) {
    let mut steps = (0..LAP).cycle();
    let took = median(MINUTE, || step(steps.next().unwrap()));
    let early = memory(process);
    steps.take(59 * MINUTE).for_each(step);
    println!("game, a step {way}: {took:.1?}; {early} held after a minute, and {} after an hour", memory(process));
}

pub fn measure(folder: &Path) {
    let mut director = load(folder, SCRIPT);
    let names = (0..50).map(|n| format!("actor{n}")).collect::<Vec<_>>();
    let poses = |step| names.iter().enumerate().map(move |(actor, name)| (name, pose(step, actor)));
    let place =
        |(node, (position, rotation))| Input::place(String::as_str(node), shotcaller::Pose { position, rotation });
    let laps: Vec<Vec<Input>> = (0..LAP).map(|step| poses(step).map(place).collect()).collect();
    report("in Rust", std::process::id(), |step| {
        assert_eq!(director.step(Step { dt: 1.0 / 60.0, events: &laps[step] }).error, None);
    });

    let place = |(node, (position, rotation))| json!({ "node": node, "position": position, "rotation": rotation });
    let line =
        |step| format!("{}\n", json!({ "dt": 1.0 / 60.0, "events": poses(step).map(place).collect::<Vec<_>>() }));
    let (laps, mut reply): (Vec<String>, _) = ((0..LAP).map(line).collect(), String::new());
    let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
    command.current_dir(folder).args(["serve", "main.lua"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    report("through the pipe", child.id(), move |step| {
        reply.clear();
        input.write_all(laps[step].as_bytes()).and_then(|()| output.read_line(&mut reply)).unwrap();
        assert!(reply.ends_with("\"error\":null}\n"), "{reply}");
    });
    assert!(child.wait().unwrap().success());
}
