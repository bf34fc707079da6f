//! The playing of one sound. The world knows when it plays and how loudly, and never its samples.

use std::sync::Arc;

use crate::engine::assets::{Assets, Sound};
use crate::engine::error::{Result, ensure};
use crate::engine::math::Time;
use crate::engine::value::{Target, Text, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct SoundPlay {
    pub file: Text,
    pub sound: Arc<Sound>,
    pub looped: bool,
    /// Where in the file it begins.
    pub from: Time,
    pub volume: f64,
    pub fade_in: Time,
    pub fade_out: Time,
    /// Where it comes from. With none, it is as loud in both ears wherever the camera is.
    pub at: Option<Target>,
}

impl SoundPlay {
    pub fn new(file: Text, sound: Arc<Sound>) -> SoundPlay {
        SoundPlay {
            file,
            sound,
            looped: false,
            from: Time::ZERO,
            volume: 1.0,
            fade_in: Time::ZERO,
            fade_out: Time::ZERO,
            at: None,
        }
    }

    /// For a script's playing of a file. It reads only the options that cannot be changed later.
    pub fn parse(assets: &Assets, file: &Text, options: &Value) -> Result<SoundPlay> {
        options.check_option_names(&["volume", "loop", "from", "fade_in", "fade_out", "at"])?;
        let sound = assets.sound(file)?;
        let looped = options.option("loop")?.unwrap_or(false);
        let from = options.option("from")?.unwrap_or(Time::ZERO);
        ensure!(from < sound.length(), "from: '{file}' is only {:.3} s long", sound.length().seconds());
        Ok(SoundPlay { looped, from, ..SoundPlay::new(file.clone(), sound) })
    }

    /// How long it plays. None if it loops.
    pub fn length(&self) -> Option<Time> {
        if self.looped { None } else { Some(self.sound.length() - self.from) }
    }

    /// Its volume times its fades, `elapsed` into an action of that `length`.
    pub(super) fn gain(&self, elapsed: Time, length: Option<Time>) -> f64 {
        let fading_in = elapsed.share_of(self.fade_in);
        let fading_out = length.map_or(1.0, |length| (length - elapsed).share_of(self.fade_out));
        self.volume * fading_in * fading_out
    }
}
