//! The options that several commands share, and the launch, the playback and the frames that those choose.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use glam::UVec2;

use super::console::{print_fault, print_note};
use super::frames::Frames;
use super::guard;
use super::length::{Length, Rehearsal};
use super::playing::wait_for_save;
use super::stop::Stop;
use crate::authoring::render::Quality;
use crate::authoring::shot_list::reels::MAX_HANDLES;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{InputFile, Playback, RecordingHeader, Run, RunAhead};
use crate::engine::script::{Fault, Launch};
use crate::engine::watch::Watcher;

/// How a script is begun.
#[derive(Args)]
pub struct LaunchOptions {
    /// The picture's size in pixels [default: a recording's own, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// The seed of math.random [default: a recording's own, or 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Play this sequence from time 0
    #[arg(long, value_name = "NAME")]
    pub sequence: Option<String>,
}

/// How a script is begun, its input, and which frames to make of it.
#[derive(Args)]
pub struct PlayOptions {
    #[command(flatten)]
    pub launch: LaunchOptions,
    /// Frames a second, such as 24, 23.976 or 30000/1001
    #[arg(long, value_name = "N", default_value = "24")]
    pub fps: Rate,
    /// Play the keys, mouse and GUI events in this file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    #[arg(skip)]
    opened_input: OnceCell<InputFile>,
    /// One frame, at this many seconds
    #[arg(long, value_name = "T", value_parser = parse_seconds, conflicts_with_all = ["from", "to"])]
    pub at: Option<Time>,
    /// The start of a range of frames, in seconds [default: 0]
    #[arg(long, value_name = "T", value_parser = parse_seconds)]
    pub from: Option<Time>,
    /// Its end, which is left out [default: the end of the sequence that plays at time 0]
    #[arg(long, value_name = "T", value_parser = parse_seconds)]
    pub to: Option<Time>,
}

#[derive(Args)]
pub struct CameraOption {
    /// Show this camera throughout, whichever is live
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
}

pub fn parse_handles(text: &str) -> Result<u64, &'static str> {
    match text.trim().parse() {
        Ok(frames) if frames <= MAX_HANDLES => Ok(frames),
        _ => Err("expected a number of frames, up to 1000"),
    }
}

pub fn parse_size(text: &str) -> Result<UVec2, String> {
    let parse_side = |side: &str| side.trim().parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    if let Some((width, height)) = text.split_once(['x', 'X', '×'])
        && let (Some(width), Some(height)) = (parse_side(width), parse_side(height))
    {
        return Ok(UVec2::new(width, height));
    }
    Err(format!("expected a size such as 1280x720, each side from 1 to {}", limits::PICTURE_SIDE))
}

pub fn parse_quality(text: &str) -> Result<Quality, String> {
    Quality::named(text).map_err(|error| error.to_string())
}

fn parse_seconds(text: &str) -> Result<Time, &'static str> {
    match text.trim().parse() {
        Ok(seconds) if (0.0..=limits::SECONDS).contains(&seconds) => Ok(Time::from_seconds(seconds)),
        _ => Err("expected seconds, such as 2.5"),
    }
}

/// Refuses a script that is not there. This is for a command that goes on after a fault in its script, since a save
/// can mend such a fault, but not a wrong name.
pub fn check_script_exists(launch: &Launch) -> Result<(), Error> {
    match launch.assets.text_if_present(&launch.main) {
        Ok(None) => Err(launch.assets.missing_file_error(&launch.main)),
        _ => Ok(()),
    }
}

impl LaunchOptions {
    /// The launch with these options set.
    pub fn apply(&self, mut launch: Launch) -> Launch {
        if let Some(size) = self.size {
            launch.size = size;
        }
        if let Some(seed) = self.seed {
            launch.seed = seed as u64;
        }
        if let Some(sequence) = &self.sequence {
            launch.sequence = Some(sequence.clone());
        }
        launch
    }
}

impl PlayOptions {
    /// The time of `--at` or `--from`, or else 0.
    pub fn start_time(&self) -> Time {
        self.at.or(self.from).unwrap_or_default()
    }

    /// The time of `--at` or `--to`.
    pub fn end_time(&self) -> Option<Time> {
        self.at.or(self.to)
    }

    /// The `--input` file, which is opened only once. Without that option, it has no events.
    pub fn input(&self) -> Result<InputFile, Error> {
        if let Some(opened) = self.opened_input.get() {
            return Ok(opened.clone());
        }
        let opened = self.open_input()?;
        Ok(self.opened_input.get_or_init(|| opened).clone())
    }

    fn open_input(&self) -> Result<InputFile, Error> {
        let Some(path) = &self.input else { return Ok(InputFile::default()) };
        let input = InputFile::open(path)?;
        if let Some(line) = input.cut_line() {
            print_note(format_args!("{}:{line}: the last line is cut short, and is left out", path.display()));
        }
        Ok(input)
    }

    /// The launch with these options set. If `--input` is a recording, what they leave open is as that began.
    pub fn apply(&self, mut launch: Launch) -> Result<Launch, Error> {
        if let Some(RecordingHeader { size, seed, sequence, .. }) = self.input()?.header() {
            launch.size = *size;
            launch.seed = *seed as u64;
            launch.sequence = sequence.clone();
        }
        Ok(self.launch.apply(launch))
    }

    /// Applies the options, and runs the script's top level. `sole_camera` is the one to show throughout.
    pub fn start(&self, launch: Launch, sole_camera: Option<&str>) -> Result<Playback, Stop> {
        let mut launch = self.apply(launch)?;
        launch.off_air.sole_name = sole_camera.map(Into::into);
        let playback = Playback::start(launch, self.input()?)?;
        if let Some(name) = sole_camera
            && playback.stuck().is_none()
        {
            self.check_camera_exists(&playback, name)?;
        }
        Ok(playback)
    }

    /// The script may make the camera at any time, so this runs ahead until it does, or until the frames end.
    fn check_camera_exists(&self, playback: &Playback, name: &str) -> Result<(), Stop> {
        let has_camera = |run: &Run| run.world().sole_camera().is_some();
        let mut run = playback.silent_run()?;
        if has_camera(&run) {
            return Ok(());
        }
        let sequence_end = || Length::of(playback).ok()?.map(|length| length.end);
        let end = self.end_time().or_else(sequence_end).unwrap_or_default();
        let found = run.run_ahead_before(run.step_at(end) + 1, |run| {
            if has_camera(run) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        match found {
            // A fault on the way is for the real run to report.
            Ok(Some(())) | Err(_) => Ok(()),
            Ok(None) => {
                let scene = &run.world().scene;
                let cameras = scene.cameras().iter().map(|id| scene[*id].name());
                Err(Error::unknown("camera", name, cameras).within("--camera").into())
            }
        }
    }

    /// The frames that the options ask for. With no `--to`, they run to the end of the playtest or the sequence.
    pub fn frames(&self, playback: &Playback) -> Result<Frames, Stop> {
        if let Some(at) = self.at {
            return Ok(Frames::single(self.fps, at));
        }
        let from = self.start_time();
        let Length { end: to, rehearsal } = match self.to {
            Some(end) => Length { end, rehearsal: Rehearsal::default() },
            None => Length::of(playback)?.ok_or_else(|| no_end(playback))?,
        };
        let mut frames = Frames::between(self.fps, from, to);
        if frames.numbers.is_empty() {
            return Err(Stop::Usage(format!("there is no frame from {} s up to {} s", from.seconds(), to.seconds())));
        }
        frames.rehearsal = rehearsal;
        Ok(frames)
    }

    /// Refuses outputs that would replace a file which the script needs, or would lack a take or a cue. Call it before
    /// the playback advances.
    pub fn check_outputs(&self, playback: &Playback, frames: &Frames, outputs: &[PathBuf]) -> Result<(), Fault> {
        guard::check_outputs(playback, frames, self.input.as_deref(), outputs)
    }

    /// Does `job` now, and again on a fresh run after each save, for as long as the process lives.
    pub fn on_each_save(
        &self,
        mut playback: Playback,
        mut job: impl FnMut(&mut Playback) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut watcher = Watcher::new();
        let mut jobs_done = 0;
        let mut replaced: Option<Playback> = None;
        playback.expect_replays();
        loop {
            playback.reloads = jobs_done;
            match job(&mut playback) {
                Ok(()) => jobs_done += 1,
                Err(Stop::Fault(fault)) => print_fault(&fault),
                Err(other) => return Err(other),
            }
            // Freeing a large scene takes a while, so that is left until the job's result is out.
            drop(replaced.take());
            wait_for_save(&mut watcher, &playback);
            let restarted = playback.restarted(playback.launch().assets.refreshed(), self.open_input()?)?;
            replaced = Some(std::mem::replace(&mut playback, restarted));
        }
    }
}

/// The error for a range that nothing gives an end to.
fn no_end(playback: &Playback) -> Stop {
    let mut message = String::from("no sequence plays at time 0, so give --to T, --at T or --sequence NAME");
    let names = playback.run().sequences();
    if !names.is_empty() {
        message += &format!(", one of {names:?}; or end the script with director.play");
    }
    Stop::Usage(message)
}
