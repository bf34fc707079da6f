//! The command line: its arguments, and its exit status.

mod check;
mod cover;
mod export;
mod guard;
mod interrupt;
mod new;
mod options;
mod render;
mod run;
mod serve;
mod set;
mod trace;
mod voices;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::engine::error::Error;
use crate::engine::script::Fault;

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
    #[command(flatten)]
    run: run::Run,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window, and show each save in it (the default)
    #[command(after_help = run::EXAMPLES)]
    Run(run::Run),
    /// Draw frames to PNG, GIF, video or an editor's timeline, or mix the sound to WAV, with no display
    Render(render::Render),
    /// Direct a game's cameras, over standard input and output
    Serve(serve::Serve),
    /// Print one line of JSON for each frame
    Trace(trace::Trace),
    /// Write the camera, the scene, the cut or the subtitles, for other tools
    Export(export::Export),
    /// Report faults in the shots
    Check(check::Check),
    /// Work out an edit for a scene of dialogue, and write it as Lua
    Cover(cover::Cover),
    /// Change a value in the script's source
    Set(set::Set),
    /// Speak the lines that have no voice, and again those whose words have changed, with espeak-ng
    Voices(voices::Voices),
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
    /// The program that was reading standard output has closed it.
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

/// A progress bar, which shows only on a terminal.
fn progress(count: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    if count > 1 {
        ProgressBar::new(count).with_style(style).with_finish(ProgressFinish::AndClear)
    } else {
        ProgressBar::hidden()
    }
}

fn complain(fault: &Fault) {
    say(format_args!("error: {}", fault.report()));
}

/// A first word that is no command is taken for a script, and the complaint would then be of the second.
fn misspelt_command() -> Option<clap::Error> {
    let mut program = Arguments::command();
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let is_stray = word.chars().all(char::is_alphabetic) && !std::path::Path::new(&word).exists();
    let names: Vec<&str> = program.get_subcommands().map(clap::Command::get_name).chain(["help"]).collect();
    let error = (is_stray && !names.contains(&&*word)).then(|| Error::unknown("command", &word, names))?;
    Some(program.error(clap::error::ErrorKind::InvalidSubcommand, error))
}

/// Runs the `shotcaller` program on this process's arguments.
pub fn command_line() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| misspelt_command().unwrap_or(error).exit());
    let result = match arguments.command {
        Some(Command::Run(run)) => run.run(),
        Some(Command::Serve(serve)) => serve.run(),
        Some(Command::Trace(trace)) => trace.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Export(export)) => export.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Cover(cover)) => cover.run(),
        Some(Command::Set(set)) => set.run(),
        Some(Command::Voices(voices)) => voices.run(),
        Some(Command::New(new)) => new.run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "shotcaller", &mut script);
            std::io::stdout().write_all(&script).map_err(Stop::from)
        }
        None => arguments.run.run(),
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
