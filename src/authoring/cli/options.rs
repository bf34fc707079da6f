//! The options that the commands share, and the playing of a script through the frames that they choose.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use glam::UVec2;

use super::{Stop, complain, say};
use crate::authoring::cli::guard;
use crate::authoring::shot_list::ShotList;
use crate::authoring::shot_list::reels::MOST_HANDLES;
use crate::embed::reply::Since;
use crate::engine::edit::MissedCue;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{Header, InputFile, Playback};
use crate::engine::script::{Fault, Launch};
use crate::engine::watch::Watcher;

/// How a script is begun.
#[derive(Args)]
pub struct Start {
    /// The picture's size in pixels [default: a recording's own, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// The seed of math.random [default: a recording's own, or 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Play this sequence from time 0
    #[arg(long, value_name = "NAME")]
    sequence: Option<String>,
}

/// That, its input, and the frames to make of it.
#[derive(Args)]
pub struct Shared {
    #[command(flatten)]
    pub start: Start,
    /// Frames a second, such as 24, 23.976 or 30000/1001
    #[arg(long, value_name = "N", default_value = "24")]
    pub fps: Rate,
    /// Play the keys, mouse and GUI events in this file
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    #[arg(skip)]
    opened_input: OnceCell<InputFile>,
    /// One frame, at this many seconds
    #[arg(long, value_name = "T", value_parser = seconds, conflicts_with_all = ["from", "to"])]
    pub at: Option<Time>,
    /// The start of a range of frames, in seconds [default: 0]
    #[arg(long, value_name = "T", value_parser = seconds)]
    pub from: Option<Time>,
    /// Its end, which is left out [default: the end of the sequence that plays at time 0]
    #[arg(long, value_name = "T", value_parser = seconds)]
    pub to: Option<Time>,
}

#[derive(Args, Default)]
pub struct Through {
    /// Show this camera throughout, whichever is live
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
}

pub fn handles(text: &str) -> Result<u64, &'static str> {
    text.trim().parse().ok().filter(|frames| *frames <= MOST_HANDLES).ok_or("expected a number of frames, up to 1000")
}

pub fn size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    sides.ok_or_else(|| format!("expected a size such as 1280x720, each side from 1 to {}", limits::PICTURE_SIDE))
}

fn seconds(text: &str) -> Result<Time, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=limits::SECONDS).contains(seconds));
    seconds.map(Time::from_seconds).ok_or("expected seconds, such as 2.5")
}

/// One frame to be made.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub number: u64,
    pub time: Time,
    pub seconds: f64,
}

/// The frames that a command makes.
#[derive(Debug, Clone)]
pub struct Frames {
    pub rate: Rate,
    pub numbers: std::ops::Range<u64>,
    /// The exact time of a single frame.
    at: Option<Time>,
    pub end: Time,
    /// If they run to the end of a sequence, the cues that its edit ends without.
    pub missed: Vec<MissedCue>,
}

impl Frames {
    pub fn single(rate: Rate, at: Time) -> Frames {
        Frames {
            rate,
            numbers: rate.frame_at(at)..rate.frame_at(at) + 1,
            at: Some(at),
            end: at + Time::TICK,
            missed: Vec::new(),
        }
    }

    pub fn between(rate: Rate, from: Time, to: Time) -> Frames {
        // A time typed to six places, such as 0.041667, means the frame that it rounds to.
        let first_from = |time: Time| rate.frame_from((time - Time::from_seconds(1e-6)).max(Time::ZERO));
        Frames { rate, numbers: first_from(from)..first_from(to), at: None, end: to, missed: Vec::new() }
    }

    pub fn moment(&self, number: u64) -> Moment {
        let time = self.at.unwrap_or_else(|| self.rate.time_at(number));
        Moment { number, time, seconds: self.at.map_or_else(|| self.rate.seconds_at(number), Time::seconds) }
    }

    /// From the first frame's time to that of the frame after the last.
    pub fn span(&self) -> std::ops::Range<Time> {
        let start = self.moment(self.numbers.start).time;
        start..self.rate.time_at(self.numbers.end) + (start - self.rate.time_at(self.numbers.start))
    }

    pub fn count(&self) -> u64 {
        self.numbers.end - self.numbers.start
    }

    /// From a silent run. The playback must not have advanced.
    pub fn shots(&self, playback: &Playback) -> Result<ShotList, Stop> {
        playback.stuck().cloned().map_or(Ok(()), Err)?;
        Ok(ShotList::of(playback.rehearsal()?, &playback.launch().main, self.rate, self.numbers.clone())?)
    }

    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        self.numbers.clone().map(|number| self.moment(number))
    }
}

impl Start {
    /// With no script, it is the built-in demo. `writes` lets `storage.save` reach the disk.
    pub fn launch(&self, script: Option<&Path>, writes: bool) -> Result<Launch, Error> {
        self.launch_as(None, script, writes)
    }

    /// The same, but what the options leave open is as a recording began.
    fn launch_as(&self, recorded: Option<&Header>, script: Option<&Path>, writes: bool) -> Result<Launch, Error> {
        let launch = script.map_or_else(|| Ok(Launch::demo()), Launch::of)?;
        Ok(Launch {
            size: self.size.or(recorded.map(|it| it.size)).unwrap_or(launch.size),
            seed: self.seed.or(recorded.map(|it| it.seed)).map_or(launch.seed, |seed| seed as u64),
            sequence: self.sequence.clone().or_else(|| recorded?.sequence.clone()),
            ..launch.writing(writes)
        })
    }
}

/// For a command that outlasts a fault in the script, which a save can mend, but not a wrong name.
pub fn existing(launch: Launch) -> Result<Launch, Error> {
    let is_missing = launch.assets.text_if_present(&launch.main).is_ok_and(|text| text.is_none());
    if is_missing { Err(launch.assets.missing(&launch.main)) } else { Ok(launch) }
}

impl Shared {
    /// The `--input` file, which is opened only once.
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
            say(format_args!("note: {}:{line}: the last line is cut short, and is left out", path.display()));
        }
        Ok(input)
    }

    /// What the options leave open is as the `--input` file began, if that is a recording.
    pub fn launch(&self, script: &Path, writes: bool) -> Result<Launch, Error> {
        self.launch_or_demo(Some(script), writes)
    }

    pub fn launch_or_demo(&self, script: Option<&Path>, writes: bool) -> Result<Launch, Error> {
        self.start.launch_as(self.input()?.header(), script, writes)
    }

    pub fn start(&self, script: &Path, writes: bool) -> Result<Playback, Stop> {
        self.start_through(script, writes, &Through::default())
    }

    pub fn start_through(&self, script: &Path, writes: bool, through: &Through) -> Result<Playback, Stop> {
        let mut launch = self.launch(script, writes)?;
        launch.off_air.sole_name = through.camera.as_deref().map(Into::into);
        let playback = Playback::start(launch, self.input()?)?;
        let Some(name) = through.camera.as_ref().filter(|_| playback.stuck().is_none()) else { return Ok(playback) };
        // The script may make it later. A fault on the way is for the real run to report.
        let mut run = playback.rehearsal()?;
        let end = self.at.or(self.to).or_else(|| Some(playback.length().ok()??.0));
        while run.world().sole_camera().is_none() && run.next() <= run.step_at(end.unwrap_or_default()) {
            if run.step().is_err() {
                return Ok(playback);
            }
        }
        let world = run.world();
        let unknown = || Error::unknown("camera", name, world.scene.cameras().iter().map(|id| world.scene[*id].name()));
        Ok(world.sole_camera().map(|_| playback).ok_or_else(|| unknown().within("--camera"))?)
    }

    pub fn frames(&self, playback: &Playback) -> Result<Frames, Stop> {
        if let Some(at) = self.at {
            return Ok(Frames::single(self.fps, at));
        }
        let unbounded = || {
            let names = playback.run().sequences();
            let known = if names.is_empty() {
                String::new()
            } else {
                format!(", one of {names:?}; or end the script with director.play")
            };
            Stop::Usage(format!("no sequence plays at time 0, so give --to T, --at T or --sequence NAME{known}"))
        };
        let (to, missed) =
            self.to.map_or_else(|| playback.length()?.ok_or_else(unbounded), |to| Ok((to, Vec::new())))?;
        let from = self.from.unwrap_or_default();
        let frames = Frames { missed, ..Frames::between(self.fps, from, to) };
        if frames.numbers.is_empty() {
            return Err(Stop::Usage(format!("there is no frame from {} s up to {} s", from.seconds(), to.seconds())));
        }
        Ok(frames)
    }

    /// Refuses outputs that would replace a file which the script loads, or lack a take or a cue. Call it before the
    /// run advances.
    pub fn check_outputs(&self, playback: &Playback, frames: &Frames, outputs: &[PathBuf]) -> Result<(), Fault> {
        guard::check_outputs(playback, frames.end, self.input.as_deref(), outputs)
    }

    /// Does `job` on a fresh run, and again after each save, for as long as the process lives.
    pub fn on_each_save(
        &self,
        mut playback: Playback,
        mut job: impl FnMut(&mut Playback) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut watcher = Watcher::new();
        let mut reloads = 0;
        playback.expect_replays();
        loop {
            playback.reloads = reloads;
            match job(&mut playback) {
                Err(Stop::Fault(fault)) => complain(&fault),
                done => reloads += done.map(|()| 1)?,
            }
            while !is_saved(&mut watcher, &playback) {
                std::thread::sleep(POLL);
            }
            playback = playback.restarted(playback.launch().assets.refreshed(), self.open_input()?)?;
        }
    }
}

/// How often a command that waits for a save looks for one.
pub const POLL: Duration = Duration::from_millis(4);

/// Looks for a save, and tells the user if the system has refused to watch for one.
pub fn is_saved(watcher: &mut Watcher, playback: &Playback) -> bool {
    watcher.poll(&playback.files()).unwrap_or_else(|refusal| {
        complain(&refusal.into());
        false
    })
}

/// Advances to a frame, telling the user the notes on the way. Returns what [`crate::engine::world::World::frame`] takes.
pub fn reach(playback: &mut Playback, time: Time) -> Result<Time, Stop> {
    let early = playback.reach(time);
    tell_notes(playback);
    Ok(early?)
}

pub fn tell_notes(playback: &mut Playback) {
    playback.take_notes().iter().for_each(|note| say(format_args!("note: {note}")));
}

/// The same, and adds all that happens on the way to `since`.
pub fn reach_noting(playback: &mut Playback, time: Time, since: &mut Since) -> Result<Time, Stop> {
    while playback.stuck().is_none() && playback.run().next() <= playback.run().step_at(time) {
        if playback.advance(playback.run().next()).is_ok() {
            since.add(playback.run(), |_| true);
        }
    }
    reach(playback, time)
}
