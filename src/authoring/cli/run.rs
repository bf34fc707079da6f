//! `shotcaller run`, which is also what `shotcaller` alone does.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Stop;
use super::options::{Shared, existing};
use crate::authoring::render::Quality;
use crate::authoring::window::{self, Settings};
use crate::engine::error::invalid;

#[derive(clap::Args)]
pub struct Run {
    /// A Lua file, or a folder with a main.lua [default: the built-in demo]
    script: Option<PathBuf>,
    /// Write all that reaches the script to this file, for --input
    #[arg(long, value_name = "FILE")]
    record_input: Option<PathBuf>,
    /// draft or final [default: final, or draft where OpenGL runs in software]
    #[arg(long, value_parser = |name: &str| Quality::named(name).map_err(|e| e.to_string()))]
    quality: Option<Quality>,
    #[command(flatten)]
    shared: Shared,
}

pub const EXAMPLES: &str =
    "In the window, --at starts paused, --from starts playing, --to loops, and F1 lists the keys.

Examples:
  shotcaller run main.lua --sequence arrival
  shotcaller run main.lua --record-input take.jsonl";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

impl Run {
    pub fn run(self) -> Result<(), Stop> {
        let Run { script, record_input: record, quality, shared } = self;
        let from = shared.at.or(shared.from).unwrap_or_default();
        if shared.to.is_some_and(|to| to <= from) {
            return Err(Stop::usage("--to must be later than --from"));
        }
        // As in `shotcaller --record-input main.lua`, which would write over the script.
        if record.as_ref().and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("lua")) {
            return Err(Stop::usage("--record-input writes a file such as take.jsonl, and never a Lua file"));
        }
        let launch = existing(shared.launch_or_demo(script.as_deref(), true)?)?;
        // A signal closes the window, so that the recording is whole. A second one does not wait.
        let interrupt = || {
            if INTERRUPTED.swap(true, Ordering::SeqCst) {
                std::process::exit(130);
            }
        };
        ctrlc::set_handler(interrupt).map_err(|cause| invalid!("cannot listen for signals: {cause}"))?;
        let settings = Settings { rate: shared.fps, quality, from, to: shared.to, paused: shared.at.is_some(), record };
        window::open(launch, shared.input()?, &settings, &INTERRUPTED)?;
        if INTERRUPTED.load(Ordering::SeqCst) { Err(Stop::Interrupted) } else { Ok(()) }
    }
}
