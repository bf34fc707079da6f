//! `shotcaller serve`.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use super::Stop;
use super::options::{Start, existing};
use crate::embed::{Director, parse_hit};
use crate::engine::error::Error;
use crate::engine::limits::REQUEST_BYTES;
use crate::engine::playback::{Cast, Hit, Physics};

#[derive(clap::Args)]
#[command(after_help = r#"It reads a line of JSON for each of the game's frames, and answers each with one line:
  echo '{"dt": 0.016, "events": [{"node": "hero", "position": [1, 0, 0]}]}' | shotcaller serve main.lua"#)]
pub struct Serve {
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
    start: Start,
}

impl Serve {
    pub fn run(self) -> Result<(), Stop> {
        let mut director = Director::open(existing(self.start.launch(Some(&self.script), true)?)?, true)?;
        director.watch_nodes(self.nodes);
        self.record_input.map(|file| director.record(file)).transpose()?;
        let mut game =
            Game { input: io::stdin().lock(), output: io::stdout().lock(), errors: Vec::new(), is_gone: false };
        let mut line = Vec::new();
        while game.read(&mut line)? {
            if !self.no_reload {
                director.take_save();
            }
            let mut reply = director.step_line(&line, self.host_casts.then_some(&mut game as &mut dyn Physics));
            let mut errors = game.errors.drain(..).map(Into::into);
            reply.error = reply.error.or_else(|| errors.next());
            director.report(errors);
            if game.is_gone {
                break;
            }
            line.clear();
            reply.write_json(&mut line);
            game.write(&mut line)?;
        }
        Ok(())
    }
}

/// The program at the other end of the pipes.
struct Game {
    input: io::StdinLock<'static>,
    output: io::StdoutLock<'static>,
    /// What was wrong with its answers in this step.
    errors: Vec<Error>,
    /// Whether it has gone in the middle of a step.
    is_gone: bool,
}

impl Game {
    /// Reads the next line that is not blank, and returns whether there is one. Of a line that is over the limit, it
    /// keeps only enough to show that.
    fn read(&mut self, line: &mut Vec<u8>) -> Result<bool, Error> {
        let mut read = || loop {
            line.clear();
            let count = self.input.by_ref().take(REQUEST_BYTES as u64 + 2).read_until(b'\n', line)?;
            if line.pop_if(|last| *last == b'\n').is_none() && count > REQUEST_BYTES {
                self.input.skip_until(b'\n')?;
            }
            if count == 0 || !line.trim_ascii().is_empty() {
                return Ok(count > 0);
            }
        };
        read().map_err(|cause: io::Error| Error::file("standard input", cause))
    }

    fn write(&mut self, line: &mut Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        self.output.write_all(line).and_then(|()| self.output.flush())
    }
}

impl Physics for Game {
    fn cast(&mut self, cast: &Cast) -> Option<Hit> {
        let mut line = format!("{{\"cast\":{}}}", serde_json::to_string(cast).ok()?).into_bytes();
        self.is_gone = self.is_gone || self.write(&mut line).is_err() || self.read(&mut line) != Ok(true);
        let answer = if self.is_gone { Ok(None) } else { parse_hit(&line) };
        answer.map_err(|error| self.errors.push(error)).ok()?
    }
}
