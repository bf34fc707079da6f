//! The options that the commands share, and the playing of a script through the frames that they choose.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use glam::UVec2;

use super::{Stop, complain, say};
use crate::assets::{Assets, Root};
use crate::director::Timed;
use crate::error::Error;
use crate::limits;
use crate::math::{Rate, Time};
use crate::playback::Playback;
use crate::script::Launch;
use crate::watch::Watcher;

#[derive(Args)]
pub struct Shared {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// Frames a second, such as 24, 23.976 or 30000/1001
    #[arg(long, value_name = "N", default_value = "24")]
    pub fps: Rate,
    /// The seed of math.random
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// Play the keys, mouse and GUI events in this file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Play this sequence from time 0
    #[arg(long, value_name = "NAME")]
    sequence: Option<String>,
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

fn size(text: &str) -> Result<UVec2, String> {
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
}

impl Frames {
    pub fn single(rate: Rate, at: Time) -> Frames {
        Frames { rate, numbers: rate.frame_at(at)..rate.frame_at(at) + 1, at: Some(at), end: at + Time::TICK }
    }

    pub fn between(rate: Rate, from: Time, to: Time) -> Frames {
        // A time typed to six places, such as 0.041667, means the frame that it rounds to.
        let first_from = |time: Time| rate.frame_from((time - Time::from_seconds(1e-6)).max(Time::ZERO));
        Frames { rate, numbers: first_from(from)..first_from(to), at: None, end: to }
    }

    pub fn moment(&self, number: u64) -> Moment {
        let time = self.at.unwrap_or_else(|| self.rate.time_at(number));
        Moment { number, time, seconds: self.at.map_or_else(|| self.rate.seconds_at(number), Time::seconds) }
    }

    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        self.numbers.clone().map(|number| self.moment(number))
    }
}

impl Shared {
    /// With no script, it is the built-in demo. `writes` lets `storage.save` reach the disk.
    pub fn launch(&self, script: Option<&Path>, writes: bool) -> Result<Launch, Error> {
        let launch = script.map_or_else(|| Ok(Launch::demo()), Launch::of)?;
        Ok(Launch { size: self.size, seed: self.seed as u64, sequence: self.sequence.clone(), writes, ..launch })
    }

    pub fn events(&self) -> Result<Vec<Timed>, Error> {
        let Some(name) = self.input.as_ref().map(|path| path.to_string_lossy()) else { return Ok(Vec::new()) };
        let folder = Assets::new(Root::Folder(".".into()));
        Timed::read_all(&name, &folder.text_if_present(&name)?.ok_or_else(|| folder.missing(&name))?)
    }

    pub fn start(&self, script: &Path, writes: bool) -> Result<Playback, Stop> {
        Ok(Playback::start(self.launch(Some(script), writes)?, self.events()?)?)
    }

    pub fn frames(&self, playback: &Playback) -> Result<Frames, Stop> {
        if let Some(at) = self.at {
            return Ok(Frames::single(self.fps, at));
        }
        let unbounded = || Stop::Usage("no sequence plays at time 0, so give --to T, --at T or --sequence NAME".into());
        let (from, to) =
            (self.from.unwrap_or_default(), self.to.map_or_else(|| playback.length()?.ok_or_else(unbounded), Ok)?);
        let frames = Frames::between(self.fps, from, to);
        if frames.numbers.is_empty() {
            return Err(Stop::Usage(format!("there is no frame from {} s up to {} s", from.seconds(), to.seconds())));
        }
        Ok(frames)
    }

    /// Does `job` on a fresh run, and again after each save, for as long as the process lives.
    pub fn on_each_save(
        &self,
        mut playback: Playback,
        mut job: impl FnMut(&mut Playback) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut watcher, mut reloads) = (Watcher::new()?, 0);
        loop {
            playback.reloads = reloads;
            match job(&mut playback) {
                Err(Stop::Fault(fault)) => complain(&fault),
                done => reloads += done.map(|()| 1)?,
            }
            while !watcher.poll(&playback.files()) {
                std::thread::sleep(POLL);
            }
            let assets = playback.launch().assets.refreshed();
            playback = Playback::start(
                Launch { assets, storage: Default::default(), ..playback.launch().clone() },
                self.events()?,
            )?;
        }
    }
}

/// How often a command that waits for a save looks for one.
pub const POLL: Duration = Duration::from_millis(4);

/// Advances to a frame, telling the user the notes on the way. Returns what [`crate::director::World::frame`] takes.
pub fn reach(playback: &mut Playback, time: Time) -> Result<Time, Stop> {
    let early = playback.reach(time);
    playback.take_notes().iter().for_each(|note| say(format_args!("note: {note}")));
    Ok(early?)
}
