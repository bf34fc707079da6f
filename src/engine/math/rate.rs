//! Frame rates: the times of frames, and their timecode.

use std::str::FromStr;

use super::Time;

/// The highest rate that SMPTE timecode can count.
const MAX_TIMECODE_RATE: u64 = 60;
/// A rate that is given in decimals is kept to thousandths, so one within half of that counts as exact.
const RATE_TOLERANCE: f64 = 5e-4;

/// A frame rate, as an exact fraction: this many frames in this many seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub frames: u64,
    pub seconds: u64,
}

impl Rate {
    /// The frames that a second of timecode counts: 24 at 23.976.
    fn timecode_rate(self) -> u64 {
        (self.per_second().round() as u64).max(1)
    }

    /// Whether SMPTE timecode can count it: a whole rate up to 60, or 1000/1001 of one.
    pub fn has_timecode(self) -> bool {
        let is_near = |rate: f64| (self.per_second() - rate).abs() < RATE_TOLERANCE;
        let whole = self.timecode_rate() as f64;
        self.timecode_rate() <= MAX_TIMECODE_RATE && (is_near(whole) || is_near(whole * 1000.0 / 1001.0))
    }

    /// The frames in a minute of timecode.
    pub fn frames_per_minute(self) -> u64 {
        60 * self.timecode_rate()
    }

    /// The frames in an hour of timecode, which is where a film starts.
    pub fn frames_per_hour(self) -> u64 {
        60 * self.frames_per_minute()
    }

    /// The frames that timecode can count.
    pub fn frames_per_day(self) -> u64 {
        24 * self.frames_per_hour()
    }

    /// A frame's timecode, such as `01:00:07:12`. It is non-drop: every frame gets the next number.
    pub fn timecode(self, frame: u64) -> String {
        let seconds = frame / self.timecode_rate();
        format!(
            "{:02}:{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60,
            frame % self.timecode_rate()
        )
    }

    pub fn per_second(self) -> f64 {
        self.frames as f64 / self.seconds as f64
    }

    /// A frame's time, in seconds.
    pub fn seconds_at(self, frame: u64) -> f64 {
        frame as f64 * self.seconds as f64 / self.frames as f64
    }

    pub fn time_at(self, frame: u64) -> Time {
        Time::from_fraction(u128::from(frame) * u128::from(self.seconds), u128::from(self.frames))
    }

    /// The last frame at or before `time`.
    pub fn frame_at(self, time: Time) -> u64 {
        let guess = (time.seconds() * self.per_second()).round() as u64;
        if self.time_at(guess) > time { guess.saturating_sub(1) } else { guess }
    }

    /// The first frame at or after `time`.
    pub fn frame_from(self, time: Time) -> u64 {
        let frame = self.frame_at(time);
        if self.time_at(frame) < time { frame + 1 } else { frame }
    }
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Rate, String> {
        match parse_any_rate(text) {
            Some(rate) if (0.001..=1000.0).contains(&rate.per_second()) => Ok(rate),
            _ => Err("expected a rate from 0.001 to 1000, such as 24, 23.976 or 30000/1001".to_owned()),
        }
    }
}

/// Reads a fraction or a decimal number. The usual short names of the NTSC rates stand for their exact fractions.
fn parse_any_rate(text: &str) -> Option<Rate> {
    if let Some((frames, seconds)) = text.split_once('/') {
        let frames: u32 = frames.trim().parse().ok()?;
        let seconds: u32 = seconds.trim().parse().ok()?;
        return Some(Rate { frames: frames.into(), seconds: seconds.into() });
    }
    let ntsc = |whole: u64| Rate { frames: whole * 1000, seconds: 1001 };
    Some(match text.trim() {
        "23.976" | "23.98" => ntsc(24),
        "29.97" => ntsc(30),
        "59.94" => ntsc(60),
        decimal => {
            let per_second: f64 = decimal.parse().ok()?;
            Rate { frames: (per_second * 1000.0).round() as u64, seconds: 1000 }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_found_again_from_its_time() {
        for text in ["24", "23.976", "30000/1001", "144", "11", "0.5"] {
            let rate: Rate = text.parse().unwrap();
            for frame in (0..1_000_000).step_by(997) {
                let time = rate.time_at(frame);
                assert_eq!((rate.frame_at(time), rate.frame_from(time)), (frame, frame), "{text}");
                assert_eq!(rate.frame_from(time + Time::INSTANT), frame + 1);
            }
        }
    }

    #[test]
    fn rates_that_are_no_rates_are_refused() {
        for text in ["0", "-1", "24/0", "0/0", "nan", "inf", "fast", "1e9"] {
            assert!(text.parse::<Rate>().is_err(), "{text}");
        }
    }
}
