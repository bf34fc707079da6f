//! The player's data, the questions that the window asks of it, and the reporting of errors.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::bookmark::Bookmark;
use super::held::HeldInput;
use super::outline::Outline;
use super::outliner::Outliner;
use super::sound::Audio;
use crate::authoring::window::notices::{Notices, print_line};
use crate::embed::recording::Recording;
use crate::engine::input::Owner;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::Playback;
use crate::engine::script::{ConstructorCall, Fault};
use crate::engine::watch::Watcher;

/// The notice for a good save. A failed save withdraws it.
pub const RELOADED: &str = "Reloaded";
/// How long a replay may run past its first deadline before the window says that it is replaying.
const SLOW_REPLAY: Duration = Duration::from_millis(300);

pub struct Player {
    pub playback: Playback,
    pub notices: Notices,
    /// Why the last save failed, while the last good version plays on.
    pub failed_save: Option<Fault>,
    /// Whether the user has closed the error panel for that save.
    pub is_failed_save_hidden: bool,
    /// Rises whenever the world may look different.
    pub revision: u64,
    /// The frame rate for stepping by frames, and for the time code.
    pub rate: Rate,
    pub speed: f64,
    pub is_looping: bool,
    /// The part that loops. None stands for the whole sequence.
    pub loop_range: Option<Range<Time>>,
    /// Whether the user is holding the playhead.
    pub is_scrubbing: bool,
    pub(super) is_paused: bool,
    /// The moment shown, or the one that a seek is on its way to.
    pub(super) time: Time,
    pub(super) outliner: Outliner,
    pub(super) audio: Audio,
    pub(super) watcher: Watcher,
    /// Whether a save is being replayed.
    pub(super) is_reloading: bool,
    /// The first deadline that the present replay has missed.
    pub(super) first_missed_deadline: Option<Instant>,
    /// The error that stops the clock, once it has been printed.
    pub(super) printed_fault: Option<Fault>,
    pub(super) recording: Option<Recording>,
    pub(super) held: HeldInput,
    pub(super) bookmark: Option<Bookmark>,
}

impl Player {
    pub fn time(&self) -> Time {
        self.time
    }

    /// The step that shows the clock's time.
    pub(super) fn clock_step(&self) -> u64 {
        self.playback.run().step_at(self.time)
    }

    /// The step that the world is at.
    pub(super) fn world_step(&self) -> u64 {
        self.playback.run().present()
    }

    /// How far the clock's time lies before the world's last tick. A frame is interpolated back by this much.
    pub fn time_before_tick(&self) -> Time {
        if self.clock_step() == self.world_step() { self.playback.run().time() - self.time } else { Time::ZERO }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Whether the clock moves: it is not paused, held by the user, or stopped by an error.
    pub fn is_running(&self) -> bool {
        !self.is_paused && !self.is_scrubbing && self.playback.stuck().is_none()
    }

    /// Whether a seek or a save is being replayed.
    pub fn is_replaying(&self) -> bool {
        self.playback.goal().is_some()
    }

    /// Whether a replay has taken long enough to tell the user of it.
    pub fn is_replay_slow(&self) -> bool {
        self.is_replaying() && self.first_missed_deadline.is_some_and(|deadline| deadline.elapsed() > SLOW_REPLAY)
    }

    /// Whether the world has yet to reach the moment that should be shown: during a replay, and after a save while
    /// the playhead's shot is looked for.
    pub fn is_in_transit(&self) -> bool {
        self.is_replaying() || self.bookmark.as_ref().is_some_and(|bookmark| bookmark.holds_picture(self.time))
    }

    /// What the timeline shows, once a sequence or a playtest has begun.
    pub fn outline(&self) -> Option<&Outline> {
        self.outliner.outline()
    }

    pub fn is_running_ahead(&self) -> bool {
        self.outliner.is_running()
    }

    /// The call that made a node, a view or a stage: its options and its line.
    pub fn constructor_of(&self, owner: &Owner) -> Option<ConstructorCall> {
        self.playback.run().source_map()?.find(owner).cloned()
    }

    /// Reports a save or a replay that failed. The last good version plays on.
    pub(super) fn report_failed_save(&mut self, fault: Fault) {
        print_line(format_args!("error: {}", fault.report()));
        self.notices.withdraw(RELOADED);
        self.failed_save = Some(fault);
        self.is_failed_save_hidden = false;
        self.is_reloading = false;
    }

    /// Passes on the script's notes and any new error. An error also stops the clock at the tick that failed.
    pub(super) fn after_world_changed(&mut self) {
        self.revision += 1;
        for note in self.playback.take_notes() {
            self.notices.note(note);
        }
        let fault = self.playback.stuck();
        if fault.is_some() && !self.is_replaying() && self.playback.world().started() {
            self.time = self.playback.run().time();
        }
        if fault != self.printed_fault.as_ref() {
            if let Some(fault) = fault {
                print_line(format_args!("error: {}", fault.report()));
            }
            self.printed_fault = fault.cloned();
        }
    }
}
