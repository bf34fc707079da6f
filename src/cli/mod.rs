//! The command line: its arguments, and its exit status.

mod check;
mod export;
mod new;
mod options;
#[cfg(feature = "graphics")]
mod render;
#[cfg(feature = "graphics")]
mod run;
mod trace;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Error;
use crate::script::Fault;

const EXAMPLES: &str = "Examples:
  shotcaller                                  open the demo
  shotcaller new film                         start a project in the folder 'film'
  shotcaller film/main.lua                    run it, and see each save
  shotcaller render film/main.lua -o a.mp4    render its cutscene, with no display
  shotcaller check film/main.lua              have its shots checked

Exit status: 0; 1 for a fault in a script or a file; 2 for wrong usage; 3 when check has findings.";

/// A camera director for games, previs and cutscenes.
#[derive(Parser)]
#[command(name = "shotcaller", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "graphics")]
    #[command(flatten)]
    run: run::Run,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window, and show each save in it (the default)
    #[cfg(feature = "graphics")]
    #[command(after_help = run::EXAMPLES)]
    Run(run::Run),
    /// Draw frames to PNG, GIF or video, with no display
    #[cfg(feature = "graphics")]
    Render(render::Render),
    /// Print one line of JSON for each frame
    Trace(trace::Trace),
    /// Write the main view as an animated camera, for other tools
    Export(export::Export),
    /// Report faults in the shots
    Check(check::Check),
    /// Start a project, set up for the Lua language server
    New(new::New),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Why a command ends early.
enum Stop {
    Fault(Fault),
    Usage(String),
    Findings,
    Interrupted,
    /// Whoever was reading the output has had enough.
    ClosedPipe,
}

impl Stop {
    fn usage(words: impl std::fmt::Display) -> Stop {
        Stop::Usage(words.to_string())
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Fault(error.into())
    }
}

/// An error in writing to standard output.
impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Stop {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Stop::ClosedPipe,
            _ => Error::file("standard output", format!("cannot write: {error}")).into(),
        }
    }
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
fn say(line: impl std::fmt::Display) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

fn complain(fault: &Fault) {
    say(format_args!("error: {}", fault.report()));
}

/// Runs the `shotcaller` program on this process's arguments.
pub fn command_line() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.command {
        #[cfg(feature = "graphics")]
        Some(Command::Run(run)) => run.run(),
        Some(Command::Trace(trace)) => trace.run(),
        #[cfg(feature = "graphics")]
        Some(Command::Render(render)) => render.run(),
        Some(Command::Export(export)) => export.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::New(new)) => new.run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "shotcaller", &mut script);
            std::io::stdout().write_all(&script).map_err(Stop::from)
        }
        #[cfg(feature = "graphics")]
        None => arguments.run.run(),
        #[cfg(not(feature = "graphics"))]
        None => Err(Stop::usage("this build has no window, since it lacks the `graphics` feature; see --help")),
    };
    ExitCode::from(match result {
        Ok(()) | Err(Stop::ClosedPipe) => 0,
        Err(Stop::Fault(fault)) => {
            complain(&fault);
            1
        }
        Err(Stop::Usage(words)) => {
            say(format_args!("error: {words}"));
            2
        }
        Err(Stop::Findings) => 3,
        Err(Stop::Interrupted) => 130,
    })
}
