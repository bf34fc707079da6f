//! Starts and restarts the player, and with it the recording of its input.

use std::path::{Path, PathBuf};

use super::held::HeldInput;
use super::outliner::Outliner;
use super::sound::Audio;
use super::state::Player;
use crate::authoring::render::Quality;
use crate::authoring::window::notices::Notices;
use crate::embed::recording::{Recording, earlier_recording_note};
use crate::engine::error::Result;
use crate::engine::input::Event;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{InputFile, Playback};
use crate::engine::script::{Fault, Launch};
use crate::engine::watch::Watcher;

/// The window's options from the command line.
pub struct Settings {
    /// The frame rate for stepping by frames, and for the time code.
    pub rate: Rate,
    /// None chooses by the graphics driver.
    pub quality: Option<Quality>,
    pub from: Time,
    /// If it is given, the clock loops between `from` and this.
    pub to: Option<Time>,
    pub paused: bool,
    /// The file that the input is recorded in.
    pub record: Option<PathBuf>,
}

impl Player {
    pub fn new(launch: Launch, input: InputFile, settings: &Settings) -> Result<Player, Fault> {
        let mut player = Player {
            playback: Playback::start(Launch { keeps_source_map: true, ..launch }, input)?,
            notices: Notices::default(),
            failed_save: None,
            is_failed_save_hidden: false,
            revision: 0,
            rate: settings.rate,
            speed: 1.0,
            is_looping: settings.to.is_some(),
            loop_range: settings.to.map(|to| settings.from..to),
            is_scrubbing: false,
            is_paused: settings.paused,
            time: settings.from,
            outliner: Outliner::default(),
            audio: Audio::default(),
            watcher: Watcher::new(),
            is_reloading: false,
            first_missed_deadline: None,
            printed_fault: None,
            recording: None,
            held: HeldInput::default(),
            bookmark: None,
        };
        if let Some(path) = &settings.record {
            player.begin_recording(path)?;
        }
        player.playback.expect_replays();
        player.begin_run();
        Ok(player)
    }

    /// Starts the last good version again from time 0.
    pub fn restart(&mut self) {
        let input = self.playback.inputs().file.clone();
        let restarted = match self.playback.restarted(self.playback.launch().assets.clone(), input) {
            Ok(playback) => playback,
            Err(fault) => return self.report_failed_save(fault),
        };
        let old_recording_written = self.write_recording();
        self.playback = restarted;
        let new_recording_begun = match self.recording.take() {
            Some(earlier) => self.begin_recording(earlier.path()),
            None => Ok(()),
        };
        match old_recording_written.and(new_recording_begun) {
            Ok(()) => self.notices.confirm("Restarted"),
            Err(error) => self.notices.error(error),
        }
        if self.is_paused_at_end() {
            self.is_paused = false;
        }
        self.time = Time::ZERO;
        self.printed_fault = None;
        self.outliner = Outliner::default();
        self.held.may_differ_from_world = true;
        self.begin_run();
        if self.is_reloading || self.failed_save.is_some() {
            self.reload();
        }
    }

    /// Plays step 0, and begins the seek to the clock's time.
    fn begin_run(&mut self) {
        // The size is recorded, so that a recording replays in its own shape whatever `--size` the pictures get.
        if !self.playback.inputs().file.sets_size() {
            let size = self.held.window_size.unwrap_or(self.playback.launch().size);
            self.playback.send(Event::Size(size));
        }
        self.playback.advance(0).ok();
        self.audio.observe_after_gap(&self.playback);
        self.audio.note_seek();
        self.seek_world_to_clock();
        self.after_world_changed();
    }

    fn begin_recording(&mut self, path: &Path) -> Result<()> {
        let (recording, backup) = Recording::begin(path, &self.playback)?;
        self.recording = Some(recording);
        if let Some(backup) = backup {
            self.notices.note(earlier_recording_note(&backup));
        }
        Ok(())
    }

    /// Brings the recording's file up to date, if there is one.
    pub fn write_recording(&mut self) -> Result<()> {
        match &mut self.recording {
            Some(recording) => recording.write(&self.playback),
            None => Ok(()),
        }
    }
}
