//! The figures in docs/performance.md. `cargo bench` prints them; `cargo bench -- WORD` only those with that word.

#![allow(clippy::disallowed_methods, reason = "nothing here has to repeat on another system")]

#[path = "../all/display.rs"]
mod display;
mod game;
mod window;

use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use shotcaller::{Director, Input, Settings};

const FILM: &str = include_str!("film.lua");
const SQUARE: &str = include_str!("square.lua");
const PLAY: &str = include_str!("play.lua");
const CITY: &str = include_str!("city.lua");
const TALK: &str = include_str!("talk.lua");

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

/// The film or the play, with so many lines of 5 s.
fn lasting(script: &str, lines: u32) -> String {
    script.replace(", 120\n", &format!(", {lines}\n"))
}

fn simulate(folder: &Path) {
    for (name, script, seconds) in [
        ("the square", SQUARE.to_owned(), 60.0),
        ("the square with 40 strollers", SQUARE.replace("STROLLERS = 4", "STROLLERS = 40"), 60.0),
        ("the play", PLAY.to_owned(), 60.0),
        ("the play with 40 actors", PLAY.replace("= 4, 120", "= 40, 120"), 60.0),
        ("the film", FILM.to_owned(), 179.0),
        ("the film with 10,000 props", FILM.replace("= 1000,", "= 10000,"), 179.0),
    ] {
        let mut runs: Vec<Director> = (0..5).map(|_| load(folder, &script)).collect();
        let mut each = runs.iter_mut();
        let took = median(5, || each.next().unwrap().advance(seconds).unwrap());
        println!("simulate, {name}: {:.0}x real time", seconds / took.as_secs_f64());
    }
}

/// A script that `trace --watch` shows one moment of.
struct Watched {
    main: PathBuf,
    child: Child,
    printed: Lines<BufReader<ChildStdout>>,
    /// From the start of the command to its first line.
    cold: Duration,
}

impl Watched {
    fn start(folder: &Path, script: &str, seconds: u32) -> Watched {
        let main = folder.join("main.lua");
        std::fs::write(&main, script).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
        command.arg("trace").arg(&main).args(["--watch", "--at", &seconds.to_string()]);
        let start = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let cold = printed.next().map(|_| start.elapsed()).unwrap();
        Watched { main, child, printed, cold }
    }

    /// From the write of the file to the next line. Each save replaces `old` with `new`, where `#` is another digit.
    fn time_saves(&mut self, script: &str, old: &str, new: &str) -> Duration {
        assert!(script.contains(old));
        let mut digits = 1..;
        median(3, || {
            let edited = script.replace(old, &new.replace('#', &digits.next().unwrap().to_string()));
            std::fs::write(&self.main, edited).unwrap();
            self.printed.next().unwrap().unwrap();
        })
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// Usual edits of the play, which is shown at its last second.
fn save(folder: &Path) {
    const LENS: [&str; 2] = ["FIRST_MARK = 50,", "FIRST_MARK = 3#,"];
    const GUI: &str = "director.on('gui', function() if ui.button('Again') then director.play('play') end end)";
    let floor = Watched::start(folder, PLAY, 0).time_saves(PLAY, LENS[0], LENS[1]);
    println!("save, the play at time 0: {floor:.1?}");
    for minutes in [1, 10, 100] {
        let script = lasting(PLAY, 12 * minutes);
        let mut watched = Watched::start(folder, &script, 60 * minutes - 1);
        let lens = watched.time_saves(&script, LENS[0], LENS[1]);
        let line = watched.time_saves(&script, "\"Line \"", "(line == LINES and 'Take # ' or 'Line ')");
        let mark = watched.time_saves(&script, "FIRST_MARK = 50, 0", "FIRST_MARK = 50, 0.#");
        let cold = watched.cold;
        let held = memory(watched.child.id());
        drop(watched);

        let script = format!("{script}{GUI}");
        let gui = Watched::start(folder, &script, 60 * minutes - 1).time_saves(&script, LENS[0], LENS[1]);
        println!(
            "save, {minutes} min: a lens {lens:.1?}, with a GUI {gui:.1?}, the last line {line:.1?}, a mark {mark:.1?}; \
             {cold:.1?} cold; {held} held"
        );
    }
}

fn demo(_: &Path) {
    let script = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("scripts/examples/demo.lua");
    let mut director = Director::load(script, Settings::default()).unwrap();
    let mut minutes = 0;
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

fn cover(folder: &Path) {
    for minutes in [3, 29] {
        std::fs::write(folder.join("main.lua"), TALK.replace("MINUTES = 3", &format!("MINUTES = {minutes}"))).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
        command.current_dir(folder).args(["cover", "main.lua", "-o", "cuts.lua"]);
        let took = median(3, || assert!(command.output().unwrap().status.success()));
        println!("cover, {minutes} min with four actors: {took:.2?}");
    }
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    for model in ["village.glb", "explorer.glb", "keeper.glb"] {
        let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/models");
        std::fs::copy(models.join(model), folder.path().join(model)).unwrap();
    }
    for (name, bench) in [
        ("demo", demo as fn(&Path)),
        ("game", game::measure),
        ("simulate", simulate),
        ("save", save),
        ("cover", cover),
        ("render", render),
        ("window", window::measure),
    ] {
        if word.as_ref().is_none_or(|word| name.contains(word)) {
            bench(folder.path());
        }
    }
}
