//! Drives the program as a user would: files in a folder, commands, and their output.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use glam::DQuat;
use serde_json::{Value as Json, json};

/// How long a test waits for something that must come. It is no measure of speed.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder with a `main.lua` in it.
pub struct Project(tempfile::TempDir);

pub struct Done {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(script: &str) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        project.write("main.lua", script);
        project
    }

    /// A project that is given these events by `--input input.jsonl`.
    pub fn with_input(script: &str, events: &[Json]) -> Project {
        let project = Project::new(script);
        project.write("input.jsonl", events.iter().map(|event| format!("{event}\n")).collect::<String>());
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The program with no display, in this folder. The words are split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
        command.current_dir(&self.0).args(words.split_whitespace()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        if self.path("input.jsonl").exists() {
            command.args(["--input", "input.jsonl"]);
        }
        command
    }

    pub fn run(&self, words: &str) -> Done {
        let output = self.command(words).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Done { status: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(&self, words: &str) -> Done {
        let done = self.run(words);
        assert_eq!(done.status, 0, "{}{}", done.stderr, done.stdout);
        done
    }

    /// What a command says as it ends with status 1.
    #[track_caller]
    pub fn fails(&self, words: &str) -> String {
        let done = self.run(words);
        assert_eq!(done.status, 1, "{}\n{}", done.stderr, self.read("main.lua"));
        done.stderr
    }

    #[track_caller]
    pub fn trace(&self, options: &str) -> Vec<Json> {
        let lines = self.succeeds(&format!("trace main.lua {options}")).stdout;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The one line of `--at`, which any further options follow.
    #[track_caller]
    pub fn at(&self, options: &str) -> Json {
        self.trace(&format!("--at {options}")).remove(0)
    }

    /// The lines that the script prints up to a time.
    #[track_caller]
    pub fn printed(&self, seconds: f64) -> Vec<String> {
        self.succeeds(&format!("trace main.lua --at {seconds}")).stderr.lines().map(str::to_owned).collect()
    }

    pub fn watch(&self, options: &str) -> Watch {
        let mut command = self.command(&format!("trace main.lua --watch {options}"));
        Watch::new(&mut command)
    }
}

/// A process whose output is read as it comes. Dropping it ends the process.
pub struct Watch {
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

impl Watch {
    pub fn new(command: &mut Command) -> Watch {
        fn lines(pipe: impl std::io::Read + Send + 'static) -> Receiver<String> {
            let (sender, receiver) = channel();
            std::thread::spawn(move || {
                BufReader::new(pipe).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
            receiver
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Watch { stdout: lines(child.stdout.take().unwrap()), stderr: lines(child.stderr.take().unwrap()), child }
    }

    #[track_caller]
    fn first(&self, pipe: &Receiver<String>, holds: impl Fn(&str) -> bool) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut last = String::new();
        while let Ok(line) = pipe.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if holds(&line) {
                return line;
            }
            last = line;
            assert!(Instant::now() < deadline, "it never came; the last line was {last}");
        }
        panic!("it never came; the last line was {last}; then {:?}", self.stderr.try_iter().collect::<Vec<_>>());
    }

    /// Sends it Ctrl-C, and returns its exit status.
    #[cfg(target_os = "linux")]
    pub fn interrupt(mut self) -> Option<i32> {
        Command::new("sh").args(["-c", &format!("kill -INT {}", self.child.id())]).status().unwrap();
        self.child.wait().unwrap().code()
    }

    /// Waits for it to end. Returns its exit status, and the rest of what it said.
    #[cfg(target_os = "linux")]
    pub fn end(mut self) -> (Option<i32>, Vec<String>) {
        let said = std::iter::from_fn(|| self.stderr.recv_timeout(PATIENCE).ok()).collect();
        // It has closed its output by now, unless it hangs.
        self.child.kill().ok();
        (self.child.wait().unwrap().code(), said)
    }

    /// The next trace line for which something holds.
    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Json) -> bool) -> Json {
        serde_json::from_str(&self.first(&self.stdout, |line| holds(&serde_json::from_str(line).unwrap()))).unwrap()
    }

    /// The next line on standard error that has these words.
    #[track_caller]
    pub fn until_said(&self, words: &str) -> String {
        self.first(&self.stderr, |line| line.contains(words))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The main view in a trace line.
pub fn view(line: &Json) -> &Json {
    line["views"].as_array().unwrap().iter().find(|view| view["name"] == "main").unwrap()
}

/// All the numbers in a value, in order.
pub fn numbers(value: &Json) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

pub fn rotation(pose: &Json) -> DQuat {
    DQuat::from_slice(&numbers(&pose["rotation"]))
}

#[track_caller]
pub fn near(actual: &Json, expected: &[f64], within: f64) {
    let actual = numbers(actual);
    let close = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(close, "{actual:?} is not within {within} of {expected:?}");
}

/// A key going down, and up again.
pub fn press(time: f64, key: &str, held: f64) -> [Json; 2] {
    [json!({ "t": time, "key": key, "down": true }), json!({ "t": time + held, "key": key, "down": false })]
}
