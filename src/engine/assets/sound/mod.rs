//! A sound file as the simulation knows it: its length and its loudness. Its samples stay in the file.

mod codec;
mod container;
mod reader;

use std::ops::Range;
use std::sync::{Arc, Once, OnceLock};

use super::guarded;
use super::source::Stream;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Time, lerp};
use container::Packets;
use container::index::Index;
pub use reader::Reader;

/// Seconds. A sound up to this long is decoded once as it is opened, so that damage anywhere in it is found at once.
const SHORT: u64 = 120;
/// Levels in a second.
const LEVELS: u64 = 100;

pub struct Sound {
    /// As the script first named it.
    pub name: String,
    /// Frames a second. A frame is one sample of each channel.
    pub rate: u32,
    pub frames: u64,
    stream: Stream,
    index: Index,
    restart_spacing: Option<u64>,
    levels: OnceLock<Levels>,
    measuring: Once,
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({} frames)", self.name, self.frames)
    }
}

impl Sound {
    pub(super) fn open(name: &str, stream: Stream) -> Result<Sound> {
        let sound = guarded(|| Sound::measure(name, stream)).map_err(|cause| Error::file(name, cause))?;
        if sound.frames <= SHORT * u64::from(sound.rate) {
            sound.levels.set(Levels::of(&sound)?).ok();
        } else {
            Reader::default().read(&sound, 0..1)?;
        }
        Ok(sound)
    }

    fn measure(name: &str, stream: Stream) -> Result<Sound> {
        let packets = Packets::open(&stream)?;
        let rate = codec::decoder(&packets.codec)?.rate();
        ensure!((1000..=768_000).contains(&rate), "its sample rate is not from 1,000 to 768,000 a second");
        let restart_spacing = codec::restart_spacing(&packets.codec);
        let index = Index::of(&stream, packets, rate)?;
        let frames = index.played.end.saturating_sub(index.played.start);
        ensure!(frames > 0, "there is no sound in it");
        let hours = limits::SOUND_HOURS;
        ensure!(frames <= hours * 3600 * u64::from(rate), "it is over the limit of {hours} hours");
        let levels = OnceLock::new();
        let measuring = Once::new();
        Ok(Sound { name: name.into(), rate, frames, stream, index, restart_spacing, levels, measuring })
    }

    pub fn length(&self) -> Time {
        Time::of_samples(self.frames, self.rate)
    }

    /// A long sound is decoded for this the first time. One that turns out to be damaged has no levels.
    pub fn levels(&self) -> &Levels {
        self.levels.get_or_init(|| Levels::of(self).unwrap_or_default())
    }

    /// The same without waiting: None while another thread works them out.
    pub fn levels_if_ready(self: &Arc<Sound>) -> Option<&Levels> {
        if self.levels.get().is_none() {
            let sound = self.clone();
            self.measuring.call_once(|| drop(std::thread::Builder::new().spawn(move || _ = sound.levels())));
        }
        self.levels.get()
    }
}

/// How loud a sound is as it goes, as a share of its loudest moment.
#[derive(Default)]
pub struct Levels(Vec<f32>);

impl Levels {
    fn of(sound: &Sound) -> Result<Levels> {
        let mut reader = Reader::default();
        let rate = u64::from(sound.rate);
        let mut levels = Vec::new();
        for index in 0..(sound.frames * LEVELS).div_ceil(rate) {
            let frames = reader.read(sound, index * rate / LEVELS..((index + 1) * rate / LEVELS).min(sound.frames))?;
            let power: f32 = frames.iter().map(|[left, right]| left * left + right * right).sum();
            levels.push((power / frames.len().max(1) as f32).sqrt());
        }
        let most = levels.iter().copied().fold(1e-4, f32::max);
        Ok(Levels(levels.into_iter().map(|level| level / most).collect()))
    }

    pub fn at(&self, time: Time) -> f64 {
        let at = (time.seconds() * LEVELS as f64 - 0.5).max(0.0);
        let level = |index: usize| self.0.get(index).copied().map_or(0.0, f64::from);
        lerp(level(at as usize), level(at as usize + 1), at.fract())
    }

    /// The loudest in a stretch of seconds.
    pub fn most(&self, seconds: Range<f64>) -> f32 {
        let [first, last] = [seconds.start, seconds.end].map(|at| (at * LEVELS as f64) as usize);
        self.0.iter().skip(first).take(last.saturating_sub(first).max(1)).copied().fold(0.0, f32::max)
    }
}
