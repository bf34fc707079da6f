//! Tells the speaker what to play, so that the sound follows the player's clock.

use super::outline::Outline;
use crate::authoring::sound::{PlayRequest, Speaker};
use crate::authoring::timeline::{SoundSegment, Soundtrack};
use crate::authoring::window::notices::Notices;
use crate::engine::math::Time;
use crate::engine::playback::Playback;

/// Seconds for which the sound goes on by itself between two pictures.
const BUFFER_SECONDS: f64 = 0.35;
/// Seconds of sound that one move of the playhead plays.
const SCRUB_SECONDS: f64 = 0.12;

/// What the sound needs to know of the player's clock.
pub struct ClockState {
    pub time: Time,
    /// The time of the last step that was played.
    pub world_time: Time,
    pub speed: f64,
    pub is_running: bool,
    pub is_replaying: bool,
    pub is_scrubbing: bool,
    /// The moment ahead at which the clock will loop or pause.
    pub next_stop: Option<Time>,
}

/// The audio device is opened only once there is something to play.
#[derive(Default)]
enum Device {
    #[default]
    NotOpened,
    Open(Speaker),
    Unavailable,
}

#[derive(Default)]
pub struct Audio {
    /// The sounds of the last few live steps.
    recent: Soundtrack,
    device: Device,
    /// Whether a seek has moved the clock since the speaker was last told what to play.
    has_seeked: bool,
    was_playing: bool,
}

impl Audio {
    /// Notes the sounds of the step that has just been played.
    pub fn observe(&mut self, playback: &Playback) {
        self.recent.observe(&playback.world(), playback.run().time());
    }

    /// The same, for a step that does not follow the last one observed.
    pub fn observe_after_gap(&mut self, playback: &Playback) {
        self.recent = Soundtrack::default();
        self.observe(playback);
    }

    pub fn note_seek(&mut self) {
        self.has_seeked = true;
    }

    /// Brings the speaker up to date.
    pub fn update(&mut self, clock: &ClockState, outline: Option<&Outline>, notices: &mut Notices) {
        // While a save is replayed, the sound plays on by itself. During a seek it has nothing to play yet.
        if clock.is_replaying && clock.is_running && !self.has_seeked {
            return;
        }
        let is_playing = clock.is_running && !clock.is_replaying;
        let was_playing = std::mem::replace(&mut self.was_playing, is_playing);
        let has_scrubbed = clock.is_scrubbing && self.has_seeked && !clock.is_replaying;
        self.recent.forget(clock.time - Time::from_seconds(BUFFER_SECONDS));
        let order = if is_playing {
            self.order(clock, outline, BUFFER_SECONDS * clock.speed, clock.speed)
        } else if has_scrubbed {
            self.order(clock, outline, SCRUB_SECONDS, 1.0)
        } else if was_playing {
            // An empty order silences the speaker.
            PlayRequest::default()
        } else {
            return;
        };
        if !clock.is_replaying {
            self.has_seeked = false;
        }
        if matches!(self.device, Device::NotOpened) && !order.segments.is_empty() {
            self.device = open_device(notices);
        }
        if let Device::Open(speaker) = &self.device {
            speaker.play(order);
        }
    }

    /// What to play for the next `seconds` of the clock.
    fn order(&self, clock: &ClockState, outline: Option<&Outline>, seconds: f64, speed: f64) -> PlayRequest {
        let mut until = clock.time + Time::from_seconds(seconds);
        let horizon = until + Time::from_seconds(BUFFER_SECONDS);
        let mut segments = Vec::new();
        for segment in &self.recent.segments {
            // A sound that has not been stopped is taken to go on.
            let to = if segment.release.is_some() { segment.to } else { horizon };
            segments.push(SoundSegment { to, ..segment.clone() });
        }
        // The outline knows what is about to begin, so that it starts on its sample and not at the next picture.
        if let Some(outline) = outline {
            for segment in &outline.timeline.soundtrack.segments {
                if clock.world_time < segment.from && segment.from < horizon {
                    let gains = segment.gains.iter().copied().take_while(|(time, _)| *time < horizon).collect();
                    segments.push(SoundSegment { gains, ..segment.clone() });
                }
            }
        }
        if !clock.is_scrubbing
            && let Some(stop) = clock.next_stop
        {
            until = until.min(stop);
        }
        PlayRequest { segments, time: clock.time, until, speed, is_jump: self.has_seeked }
    }
}

fn open_device(notices: &mut Notices) -> Device {
    match Speaker::open() {
        Ok(speaker) => Device::Open(speaker),
        Err(cause) => {
            notices.note(format!("{cause}, so the window is silent"));
            Device::Unavailable
        }
    }
}
