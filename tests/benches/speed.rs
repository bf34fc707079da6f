//! The figures in docs/performance.md. `cargo bench` prints them; `cargo bench -- WORD` only those with that word.

#[path = "../all/display.rs"]
mod display;
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use shotcaller::{Director, Input, Settings};

const FILM: &str = include_str!("film.lua");
const CITY: &str = include_str!("city.lua");

fn middle(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<Duration> = times.collect();
    times.sort();
    times[times.len() / 2]
}

fn median(runs: usize, mut job: impl FnMut()) -> Duration {
    middle((0..runs).map(|_| {
        let start = Instant::now();
        job();
        start.elapsed()
    }))
}

fn load(folder: &Path, script: &str) -> Director {
    std::fs::write(folder.join("main.lua"), script).unwrap();
    Director::load(folder.join("main.lua"), Settings::default()).unwrap()
}

/// A process's resident memory, where the system tells it.
fn memory(process: u32) -> String {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kilobytes.map_or("unknown".into(), |kilobytes| format!("{:.1} MB", kilobytes / 1000.0))
}

fn simulate(folder: &Path) {
    for props in [1000, 10_000] {
        let mut runs: Vec<Director> =
            (0..5).map(|_| load(folder, &FILM.replace("PROPS = 1000", &format!("PROPS = {props}")))).collect();
        let mut each = runs.iter_mut();
        let took = median(5, || each.next().unwrap().advance(179.0).unwrap());
        println!("simulate, {props} props: {took:.0?} for 179 s, {:.0}x real time", 179.0 / took.as_secs_f64());
    }
}

fn replay(folder: &Path) {
    let mut director = load(folder, FILM);
    director.advance(179.0).unwrap();
    println!("replay, a reload at 179 s: {:.0?}", median(5, || director.reload().unwrap()));
    let mut goals = (173..179).rev();
    println!(
        "replay, a seek one second back: {:.0?}",
        median(5, || director.seek(goals.next().unwrap().into()).unwrap())
    );
}

fn demo(_: &Path) {
    let script = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("scripts/examples/demo.lua");
    let (mut director, mut minutes) = (Director::load(script, Settings::default()).unwrap(), 0);
    for until in [1, 60] {
        for second in 60 * std::mem::replace(&mut minutes, until)..60 * until {
            director.send(Input::Key(["w", "a", "s", "d"][second / 2 % 4], second % 2 == 0)).unwrap();
            director.advance(1.0).unwrap();
        }
        println!(
            "demo, after {until} min of play: {} held, a reload takes {:.1?}",
            memory(std::process::id()),
            median(9, || director.reload().unwrap())
        );
    }
    for _ in 0..1000 {
        director.reload().and_then(|()| director.advance(0.05)).unwrap();
    }
    println!("demo, after 1,000 more reloads: {} held", memory(std::process::id()));
}

fn render(folder: &Path) {
    std::fs::write(folder.join("main.lua"), CITY).unwrap();
    for quality in ["final", "draft"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
        command.current_dir(folder).args(["render", "main.lua", "--to", "2", "-o", "%04d.png", "--quality", quality]);
        println!(
            "render, 48 frames of 400 boxes, {quality}: {:.2?}",
            median(3, || assert!(command.status().unwrap().success()))
        );
    }
}

fn main() {
    let (folder, word) = (tempfile::tempdir().unwrap(), std::env::args().skip(1).find(|word| !word.starts_with('-')));
    for (name, bench) in [
        ("demo", demo as fn(&Path)),
        ("simulate", simulate),
        ("replay", replay),
        ("render", render),
        ("window", window::measure),
    ] {
        if word.as_ref().is_none_or(|word| name.contains(word)) {
            bench(folder.path());
        }
    }
}
