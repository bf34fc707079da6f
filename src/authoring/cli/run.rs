//! `shotcaller run`, which opens the window. It is also what `shotcaller` does with no command.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::interrupt;
use super::options::{PlayOptions, check_script_exists, parse_quality};
use super::stop::Stop;
use crate::authoring::render::Quality;
use crate::authoring::window::{self, Settings};
use crate::engine::script::Launch;

pub const EXAMPLES: &str =
    "In the window, --at starts paused, --from starts playing, --to loops, and F1 lists the keys.

Examples:
  shotcaller run main.lua --sequence arrival
  shotcaller run main.lua --record-input take.jsonl";

#[derive(clap::Args)]
pub struct RunCommand {
    /// A Lua file, or a folder with a main.lua [default: the built-in demo]
    script: Option<PathBuf>,
    /// Write all that reaches the script to this file, for --input
    #[arg(long, value_name = "FILE")]
    record_input: Option<PathBuf>,
    /// draft or final [default: final, or draft where OpenGL runs in software]
    #[arg(long, value_parser = parse_quality)]
    quality: Option<Quality>,
    #[command(flatten)]
    options: PlayOptions,
}

impl RunCommand {
    pub fn run(self) -> Result<(), Stop> {
        self.check_usage()?;
        let options = self.options;
        let launch = match &self.script {
            Some(script) => Launch::of(script)?,
            None => Launch::demo(),
        };
        let launch = options.apply(launch.writing(true))?;
        check_script_exists(&launch)?;
        let interrupted = interrupt::flag_on_signal()?;
        let settings = Settings {
            rate: options.fps,
            quality: self.quality,
            from: options.start_time(),
            to: options.to,
            paused: options.at.is_some(),
            record: self.record_input,
        };
        window::open(launch, options.input()?, &settings, interrupted)?;
        if interrupted.load(Ordering::SeqCst) { Err(Stop::Interrupted) } else { Ok(()) }
    }

    fn check_usage(&self) -> Result<(), Stop> {
        if self.options.to.is_some_and(|to| to <= self.options.start_time()) {
            return Err(Stop::usage("--to must be later than --from"));
        }
        // As in `shotcaller --record-input main.lua`, which would write over the script.
        let extension = self.record_input.as_ref().and_then(|path| path.extension());
        if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
            return Err(Stop::usage("--record-input writes a file such as take.jsonl, and never a Lua file"));
        }
        Ok(())
    }
}
