//! A sound file as the simulation knows it: its length and its loudness. Its samples stay in the file.
//!
//! In this folder, a frame is one sample of each channel.

mod codec;
mod container;
mod errors;
mod index;
mod reader;

use std::ops::Range;
use std::sync::{Arc, Once, OnceLock};

use super::decoders::catch_panic;
use super::source::Stream;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Time, lerp};
use container::Packets;
use index::Index;
pub use reader::SoundReader;

/// A sound up to this long is decoded once as it is opened, so that damage anywhere in it is found at once.
const SHORT_SECONDS: u64 = 120;
const LEVELS_PER_SECOND: u64 = 100;
/// A sound is taken to peak at no less than this, which is -80 dB, so that near silence is not scaled up to full level.
const QUIETEST_PEAK: f32 = 1e-4;

pub struct Sound {
    /// As the script first named it.
    pub name: String,
    /// Frames a second.
    pub rate: u32,
    pub frames: u64,
    stream: Stream,
    index: Index,
    /// As [`codec::restart_spacing`] gives it.
    restart_spacing: Option<u64>,
    levels: OnceLock<Levels>,
    /// Starts the thread that measures `levels`.
    levels_thread: Once,
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({} frames)", self.name, self.frames)
    }
}

impl Sound {
    pub(super) fn open(name: &str, stream: Stream) -> Result<Sound> {
        let mut sound = catch_panic(|| Sound::scan(name, stream)).map_err(|cause| Error::file(name, cause))?;
        if sound.frames <= SHORT_SECONDS * u64::from(sound.rate) {
            sound.levels = OnceLock::from(Levels::of(&sound)?);
        } else {
            // Of a long sound, only the start is known to decode.
            SoundReader::default().read(&sound, 0..1)?;
        }
        Ok(sound)
    }

    /// Finds the file's rate and length, with no decoding.
    fn scan(name: &str, stream: Stream) -> Result<Sound> {
        let packets = Packets::open(&stream)?;
        let rate = codec::decoder(&packets.codec)?.rate();
        ensure!((1000..=768_000).contains(&rate), "its sample rate is not from 1,000 to 768,000 a second");
        let restart_spacing = codec::restart_spacing(&packets.codec);

        let index = Index::of(&stream, packets, rate)?;
        let frames = index.played.end.saturating_sub(index.played.start);
        ensure!(frames > 0, "there is no sound in it");
        let hours = limits::SOUND_HOURS;
        ensure!(frames <= hours * 3600 * u64::from(rate), "it is over the limit of {hours} hours");
        Ok(Sound {
            name: name.into(),
            rate,
            frames,
            stream,
            index,
            restart_spacing,
            levels: OnceLock::new(),
            levels_thread: Once::new(),
        })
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
            self.levels_thread.call_once(|| {
                let sound = self.clone();
                let measure = move || {
                    sound.levels();
                };
                // If no thread can be started, the levels are never ready.
                std::thread::Builder::new().spawn(measure).ok();
            });
        }
        self.levels.get()
    }
}

/// How loud a sound is as it goes, as a share of its loudest moment.
#[derive(Default)]
pub struct Levels {
    /// Each is from the root mean square of one interval.
    levels: Vec<f32>,
}

impl Levels {
    fn of(sound: &Sound) -> Result<Levels> {
        let mut reader = SoundReader::default();
        let rate = u64::from(sound.rate);
        let mut levels = Vec::new();
        for interval in 0..(sound.frames * LEVELS_PER_SECOND).div_ceil(rate) {
            let start = interval * rate / LEVELS_PER_SECOND;
            let end = (interval + 1) * rate / LEVELS_PER_SECOND;
            let frames = reader.read(sound, start..end.min(sound.frames))?;
            let energy: f32 = frames.iter().map(|[left, right]| left * left + right * right).sum();
            levels.push((energy / frames.len().max(1) as f32).sqrt());
        }
        let peak = levels.iter().copied().fold(QUIETEST_PEAK, f32::max);
        Ok(Levels { levels: levels.into_iter().map(|level| level / peak).collect() })
    }

    pub fn at(&self, time: Time) -> f64 {
        // Each level belongs to the middle of its interval.
        let position = (time.seconds() * LEVELS_PER_SECOND as f64 - 0.5).max(0.0);
        let level = |index: usize| self.levels.get(index).copied().map_or(0.0, f64::from);
        lerp(level(position as usize), level(position as usize + 1), position.fract())
    }

    /// The highest level within a range of seconds.
    pub fn peak(&self, seconds: Range<f64>) -> f32 {
        let first = (seconds.start * LEVELS_PER_SECOND as f64) as usize;
        let end = (seconds.end * LEVELS_PER_SECOND as f64) as usize;
        let count = end.saturating_sub(first).max(1);
        self.levels.iter().skip(first).take(count).copied().fold(0.0, f32::max)
    }
}
