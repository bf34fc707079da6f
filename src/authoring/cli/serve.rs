//! `shotcaller serve`, which directs a game's cameras over standard input and output.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use super::options::{LaunchOptions, check_script_exists};
use super::stop::Stop;
use crate::embed::{Director, parse_hit};
use crate::engine::error::Error;
use crate::engine::limits::REQUEST_BYTES;
use crate::engine::playback::{Cast, Hit, Physics};
use crate::engine::script::Launch;

#[derive(clap::Args)]
#[command(after_help = r#"It reads a line of JSON for each of the game's frames, and answers each with one line:
  echo '{"dt": 0.016, "events": [{"node": "hero", "position": [1, 0, 0]}]}' | shotcaller serve main.lua"#)]
pub struct ServeCommand {
    script: PathBuf,
    /// Add this node's pose to each reply; may be repeated
    #[arg(long = "node", value_name = "NAME")]
    nodes: Vec<String>,
    /// Write the steps, their events and the game's hits to this file, for --input
    #[arg(long, value_name = "FILE")]
    record_input: Option<PathBuf>,
    /// Have each cast ask the game too
    #[arg(long)]
    host_casts: bool,
    /// Do not look for saves
    #[arg(long)]
    no_reload: bool,
    #[command(flatten)]
    options: LaunchOptions,
}

impl ServeCommand {
    pub fn run(self) -> Result<(), Stop> {
        let launch = self.options.apply(Launch::of(&self.script)?.never_drawn().writing(true));
        check_script_exists(&launch)?;
        let mut director = Director::open(launch, true)?;
        director.watch_nodes(self.nodes);
        if let Some(file) = self.record_input {
            director.record(file)?;
        }
        let mut game = Game::connect();
        // One buffer holds each request and then its reply, so that a step allocates none.
        let mut line = Vec::new();
        while game.read_line(&mut line)? {
            if !self.no_reload {
                director.reload_or_report();
            }
            let physics: Option<&mut dyn Physics> = if self.host_casts { Some(&mut game) } else { None };
            let mut reply = director.step_line(&line, physics);
            // A reply has room for one error. The director keeps the others for later replies.
            let mut errors = game.errors.drain(..).map(Into::into);
            if reply.error.is_none() {
                reply.error = errors.next();
            }
            director.report(errors);
            if game.is_gone {
                break;
            }
            line.clear();
            reply.write_json(&mut line);
            game.write_line(&mut line)?;
        }
        Ok(())
    }
}

/// The program at the other end of the pipes.
struct Game {
    input: io::StdinLock<'static>,
    output: io::StdoutLock<'static>,
    /// What was wrong with its answers to this step's casts.
    errors: Vec<Error>,
    /// Whether it has closed a pipe in the middle of a step.
    is_gone: bool,
}

impl Game {
    fn connect() -> Game {
        Game { input: io::stdin().lock(), output: io::stdout().lock(), errors: Vec::new(), is_gone: false }
    }

    /// Reads the next line that is not blank. Returns false at the end of the input.
    fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool, Error> {
        loop {
            let count = self.read_any_line(line).map_err(|cause| Error::file("standard input", cause))?;
            if count == 0 {
                return Ok(false);
            }
            if !line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// Reads a line without its `\n`, and returns how many bytes it has taken. Of a line that is over the limit, it
    /// keeps only enough to show that.
    fn read_any_line(&mut self, line: &mut Vec<u8>) -> io::Result<usize> {
        let max_bytes = REQUEST_BYTES + "\r\n".len();
        line.clear();
        let count = self.input.by_ref().take(max_bytes as u64).read_until(b'\n', line)?;
        if line.ends_with(b"\n") {
            line.pop();
        } else if count > REQUEST_BYTES {
            self.input.skip_until(b'\n')?;
        }
        Ok(count)
    }

    fn write_line(&mut self, line: &mut Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        self.output.write_all(line)?;
        self.output.flush()
    }
}

impl Physics for Game {
    /// Asks the game, and waits for its answer.
    fn cast(&mut self, cast: &Cast) -> Option<Hit> {
        if self.is_gone {
            return None;
        }
        let mut line = format!("{{\"cast\":{}}}", serde_json::to_string(cast).ok()?).into_bytes();
        let is_answered = self.write_line(&mut line).is_ok() && self.read_line(&mut line) == Ok(true);
        if !is_answered {
            self.is_gone = true;
            return None;
        }
        parse_hit(&line).unwrap_or_else(|error| {
            self.errors.push(error);
            None
        })
    }
}
