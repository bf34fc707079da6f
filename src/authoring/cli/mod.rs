//! The command line. Each command has a file, with its arguments and its `run`; the other files are what they share.

mod check;
mod console;
mod cover;
mod delivery;
mod export;
mod frames;
mod guard;
mod interrupt;
mod length;
mod new;
mod options;
mod playing;
mod render;
mod run;
mod serve;
mod set;
mod stop;
mod trace;
mod voices;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::engine::error::Error;
use stop::Stop;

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
    run: run::RunCommand,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window, and show each save in it (the default)
    #[command(after_help = run::EXAMPLES)]
    Run(run::RunCommand),
    /// Draw frames to PNG, GIF, video or an editor's timeline, or mix the sound to WAV, with no display
    Render(render::RenderCommand),
    /// Direct a game's cameras, over standard input and output
    Serve(serve::ServeCommand),
    /// Print one line of JSON for each frame
    Trace(trace::TraceCommand),
    /// Write the camera, the scene, the cut or the subtitles, for other tools
    Export(export::ExportCommand),
    /// Report faults in the shots
    Check(check::CheckCommand),
    /// Work out an edit for a scene of dialogue, and write it as Lua
    Cover(cover::CoverCommand),
    /// Change a value in the script's source
    Set(set::SetCommand),
    /// Speak the lines that have no voice, and again those whose words have changed, with espeak-ng
    Voices(voices::VoicesCommand),
    /// Start a project, set up for the Lua language server
    New(new::NewCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> Result<(), Stop> {
        match self {
            Command::Run(command) => command.run(),
            Command::Render(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Trace(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Cover(command) => command.run(),
            Command::Set(command) => command.run(),
            Command::Voices(command) => command.run(),
            Command::New(command) => command.run(),
            Command::Completions { shell } => print_completions(shell),
        }
    }
}

/// Runs the `shotcaller` program on this process's arguments.
pub fn command_line() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => misspelt_command().unwrap_or(error).exit(),
    };
    let command = arguments.command.unwrap_or(Command::Run(arguments.run));
    match command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(stop) => stop.report(),
    }
}

/// The error for a first argument that looks like a misspelt command.
///
/// clap takes such a word for the script of `shotcaller SCRIPT`, and would complain of the argument after it.
fn misspelt_command() -> Option<clap::Error> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let mut program = Arguments::command();
    let mut commands: Vec<&str> = program.get_subcommands().map(clap::Command::get_name).collect();
    commands.push("help");
    let could_be_command = word.chars().all(char::is_alphabetic) && !Path::new(&word).exists();
    if !could_be_command || commands.contains(&&*word) {
        return None;
    }
    let error = Error::unknown("command", &word, commands);
    Some(program.error(clap::error::ErrorKind::InvalidSubcommand, error))
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Stop> {
    // `generate` panics if it cannot write, so it is given a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "shotcaller", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
