//! The player's background work: finding saves, replaying after a save or a seek, and running ahead for the timeline.

use std::time::Instant;

use super::bookmark::Bookmark;
use super::state::{Player, RELOADED};
use crate::authoring::window::notices::print_line;
use crate::engine::playback::ReplayOutcome;

impl Player {
    /// Looks for a save, and writes the recording when that is due. Returns whether there is anything new to show.
    pub fn poll_files(&mut self) -> bool {
        let mut has_news = false;
        match self.watcher.poll(&self.playback.files()) {
            Ok(false) => {}
            Ok(true) => {
                self.reload();
                has_news = true;
            }
            Err(error) => {
                self.notices.error(error);
                has_news = true;
            }
        }
        if let Some(recording) = &mut self.recording
            && let Err(error) = recording.write_if_due(&self.playback)
        {
            self.notices.error(error);
            has_news = true;
        }
        has_news
    }

    /// Whether a save is about to be ready, so that a picture begun now would only delay it.
    pub fn expects_save(&self) -> bool {
        self.watcher.is_settling()
    }

    /// Begins to replay with the files as they are on disk. [`Player::replay_until`] does the work.
    pub fn reload(&mut self) {
        self.set_bookmark();
        self.is_reloading = true;
        if let Err(fault) = self.playback.begin_reload() {
            self.report_failed_save(fault);
            self.seek_world_to_clock();
        }
    }

    /// Works on the replay of a save or a seek, if there is one, until the deadline.
    pub fn replay_until(&mut self, deadline: Instant) {
        let outcome = self.playback.work_on_replay(Some(deadline));
        if self.is_replaying() {
            self.first_missed_deadline.get_or_insert(deadline);
        } else {
            self.first_missed_deadline = None;
        }
        match outcome {
            None => return,
            Some(ReplayOutcome::Sought) => self.audio.observe_after_gap(&self.playback),
            Some(ReplayOutcome::Refused(fault)) => {
                self.report_failed_save(fault);
                self.seek_world_to_clock();
            }
            Some(ReplayOutcome::Reloaded) => self.finish_reload(),
        }
        self.after_world_changed();
    }

    fn finish_reload(&mut self) {
        self.failed_save = None;
        self.printed_fault = None;
        self.is_reloading = false;
        print_line("reloaded");
        self.notices.confirm(RELOADED);
        self.outliner.start_over();
        self.bookmark.take_if(|bookmark| bookmark.is_unmoved_in(self.playback.run()));
        self.audio.observe_after_gap(&self.playback);
        if self.clock_step() != self.world_step() {
            self.seek_world_to_clock();
        } else if !self.is_inside_sequence() {
            // Nothing was replayed, so the new rigs and GUI have yet to run.
            self.step_live();
        }
    }

    fn is_inside_sequence(&self) -> bool {
        let world = self.playback.world();
        world.actions.playing().is_some() && world.actions.sequence.request.is_none()
    }

    /// Runs ahead for the outline until the deadline. Returns whether there is anything new to show.
    pub fn run_ahead_until(&mut self, deadline: Instant) -> bool {
        let has_new_outline = !self.is_replaying() && self.outliner.work(&self.playback, deadline);
        if has_new_outline {
            self.fit_clock_to_outline();
        }
        let is_outline_ready = self.outliner.is_up_to_date() && !self.is_replaying();
        if is_outline_ready && let Some(bookmark) = self.bookmark.take() {
            self.go_to_bookmark(&bookmark);
            return true;
        }
        has_new_outline
    }

    /// Notes where a paused playhead is in its shot. An earlier save's bookmark stays if the clock has not moved.
    fn set_bookmark(&mut self) {
        let has_bookmark = self.bookmark.as_ref().is_some_and(|bookmark| bookmark.was_set_at(self.time));
        if self.is_paused
            && !has_bookmark
            && let Some(outline) = self.outline()
            && self.time < outline.end
        {
            self.bookmark = Bookmark::new(outline, self.time);
        }
    }

    /// A bookmark is ignored if the user has moved the clock since the save.
    fn go_to_bookmark(&mut self, bookmark: &Bookmark) {
        if self.is_paused
            && bookmark.was_set_at(self.time)
            && let Some(outline) = self.outline()
            && let Some(time) = bookmark.time_in(outline)
        {
            self.seek(time);
        }
    }
}
