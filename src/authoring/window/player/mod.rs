//! A script being played by hand: its saves, its errors and the user's input. It knows nothing of the display.

mod bookmark;
mod clock;
mod sound;
mod survey;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::Settings;
use super::notices::{Notices, say};
use crate::embed::recording::{Recording, kept_as};
use crate::engine::input::{Button, Event, Gamepad, Key};
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{InputFile, Outcome, Playback};
use crate::engine::script::{Fault, Launch};
use crate::engine::watch::Watcher;
pub use survey::{Ending, Outline};

const RELOADED: &str = "Reloaded";
const SLOW: Duration = Duration::from_millis(300);

pub struct Player {
    pub playback: Playback,
    pub notices: Notices,
    /// Why the last save failed, while the last good version plays on.
    pub refused: Option<Fault>,
    /// Whether the user has put that error out of sight.
    pub dismissed: bool,
    /// Rises whenever the world may look different.
    pub revision: u64,
    pub rate: Rate,
    pub speed: f64,
    pub looping: bool,
    /// What loops. Without it, that is the whole sequence.
    pub range: Option<std::ops::Range<Time>>,
    /// Set while the playhead is in the user's hand.
    pub scrubbing: bool,
    paused: bool,
    /// The moment shown, or the one that a seek is on its way to.
    time: Time,
    survey: survey::Survey,
    sound: sound::Sound,
    watcher: Watcher,
    /// Whether a save is being replayed.
    saving: bool,
    /// When a deadline first passed on the way to the present goal.
    overrun: Option<Instant>,
    /// The error at which the clock was last said to have stopped.
    told: Option<Fault>,
    recording: Option<Recording>,
    hands: Hands,
    bookmark: Option<bookmark::Bookmark>,
}

/// How things stand outside, which after a seek or a pause may not be how the world has them.
#[derive(Default)]
struct Hands {
    keys: BTreeSet<Key>,
    buttons: BTreeSet<Button>,
    pads: [Gamepad; 4],
    differ: bool,
    /// The window's size, once it has been other than the one asked for.
    size: Option<UVec2>,
}

impl Player {
    pub fn new(launch: Launch, input: InputFile, settings: &Settings) -> Result<Player, Fault> {
        let mut player = Player {
            playback: Playback::start(Launch { keeps_ledger: true, ..launch }, input)?,
            notices: Notices::default(),
            refused: None,
            dismissed: false,
            revision: 0,
            rate: settings.rate,
            speed: 1.0,
            looping: settings.to.is_some(),
            range: settings.to.map(|to| settings.from..to),
            scrubbing: false,
            paused: settings.paused,
            time: settings.from,
            survey: Default::default(),
            sound: Default::default(),
            watcher: Watcher::new(),
            saving: false,
            overrun: None,
            told: None,
            recording: None,
            hands: Hands::default(),
            bookmark: None,
        };
        if let Some(path) = &settings.record {
            player.begin_recording(path)?;
        }
        player.playback.expect_replays();
        player.begin();
        Ok(player)
    }

    fn begin_recording(&mut self, path: &Path) -> crate::engine::error::Result<()> {
        let (recording, earlier) = Recording::begin(path, &self.playback)?;
        self.recording = Some(recording);
        if let Some(earlier) = earlier {
            self.notices.note(kept_as(&earlier));
        }
        Ok(())
    }

    fn begin(&mut self) {
        // So that a recording replays in its own shape, whatever `--size` the pictures are given.
        if !self.playback.inputs().file.sets_size() {
            self.playback.send(Event::Size(self.hands.size.unwrap_or(self.playback.launch().size)));
        }
        self.playback.advance(0).ok();
        self.hear(false);
        self.sound.has_jumped = true;
        self.catch_up();
        self.moved();
    }

    /// Starts the last good version again from time 0.
    pub fn restart(&mut self) {
        let input = self.playback.inputs().file.clone();
        let fresh = match self.playback.restarted(self.playback.launch().assets.clone(), input) {
            Ok(fresh) => fresh,
            Err(fault) => return self.refuse(fault),
        };
        let finished = self.write_recording();
        self.playback = fresh;
        let begun = match self.recording.take() {
            Some(earlier) => self.begin_recording(earlier.path()),
            None => Ok(()),
        };
        match finished.and(begun) {
            Ok(()) => self.notices.show("Restarted"),
            Err(error) => self.notices.error(error),
        }
        self.paused &= !self.rests();
        self.time = Time::ZERO;
        self.told = None;
        self.survey = Default::default();
        self.hands.differ = true;
        self.begin();
        if self.saving || self.refused.is_some() {
            self.reload();
        }
    }

    /// Looks for a save. Returns whether there is anything new to show.
    pub fn watch(&mut self) -> bool {
        let saved = self.watcher.poll(&self.playback.files()).map_err(|refusal| self.notices.error(refusal));
        if saved == Ok(true) {
            self.reload();
        }
        let failed = self.recording.as_mut().and_then(|recording| recording.keep_up(&self.playback).err());
        (saved != Ok(false)) | failed.map(|error| self.notices.error(error)).is_some()
    }

    /// Whether a save is about to be ready, so that a picture begun now would only delay it.
    pub fn expects_save(&self) -> bool {
        self.watcher.is_settling()
    }

    pub fn reload(&mut self) {
        self.set_bookmark();
        self.saving = true;
        if let Err(fault) = self.playback.begin_reload() {
            self.refuse(fault);
            self.catch_up();
        }
    }

    fn refuse(&mut self, fault: Fault) {
        say(format_args!("error: {}", fault.report()));
        self.notices.withdraw(RELOADED);
        self.refused = Some(fault);
        self.dismissed = false;
        self.saving = false;
    }

    pub fn is_busy(&self) -> bool {
        self.playback.goal().is_some()
    }

    /// Whether a save or a seek has been long enough on its way to be worth a word.
    pub fn is_slow(&self) -> bool {
        self.is_busy() && self.overrun.is_some_and(|since| since.elapsed() > SLOW)
    }

    /// Works on a save or a seek until the deadline.
    pub fn work(&mut self, deadline: Instant) {
        let outcome = self.playback.work(Some(deadline));
        self.overrun = self.overrun.or(Some(deadline)).filter(|_| self.is_busy());
        match outcome {
            None => return,
            Some(Outcome::Sought) => self.hear(false),
            Some(Outcome::Refused(fault)) => {
                self.refuse(fault);
                self.catch_up();
            }
            Some(Outcome::Reloaded) => {
                self.refused = None;
                self.told = None;
                self.saving = false;
                say("reloaded");
                self.notices.show(RELOADED);
                self.survey.redo();
                self.hear(false);
                if self.step() != self.present() {
                    self.catch_up();
                } else if !self.is_inside_sequence() {
                    // Nothing was replayed, so the new rigs and GUI have yet to run.
                    self.tick();
                }
            }
        }
        self.moved();
    }

    fn is_inside_sequence(&self) -> bool {
        let world = self.playback.world();
        world.actions.playing().is_some() && world.actions.sequence.request.is_none()
    }

    /// Takes stock after the world has changed.
    fn moved(&mut self) {
        self.revision += 1;
        self.playback.take_notes().into_iter().for_each(|note| self.notices.note(note));
        let stuck = self.playback.stuck();
        if stuck.is_some() && !self.is_busy() && self.playback.world().started() {
            self.time = self.playback.run().time();
        }
        if stuck != self.told.as_ref() {
            stuck.inspect(|fault| say(format_args!("error: {}", fault.report())));
            self.told = stuck.cloned();
        }
    }

    pub fn outline(&self) -> Option<&Outline> {
        self.survey.outline()
    }

    /// Runs ahead until the deadline. Returns whether the outline has changed.
    pub fn look_ahead(&mut self, deadline: Instant) -> bool {
        let changed = !self.is_busy() && self.survey.work(&self.playback, deadline);
        if changed {
            self.fit_outline();
        }
        let had_bookmark = self.bookmark.is_some();
        self.follow_bookmark();
        changed || had_bookmark != self.bookmark.is_some()
    }

    pub fn is_looking_ahead(&self) -> bool {
        self.survey.is_running()
    }

    /// A key, a button or the mouse. While the clock stands, only what is let go reaches the script.
    pub fn input(&mut self, event: Event) {
        fn hold<T: Ord>(held: &mut BTreeSet<T>, which: T, down: bool) -> bool {
            if down { held.insert(which) } else { held.remove(&which) }
        }
        let is_news = match event {
            Event::Key(key, down) => hold(&mut self.hands.keys, key, down),
            Event::Button(button, down) => hold(&mut self.hands.buttons, button, down),
            _ => true,
        };
        match event {
            _ if !is_news => {}
            // A playtest has its own player.
            _ if self.playback.is_in_playtest() => self.hands.differ = true,
            Event::Key(_, true) | Event::Button(_, true) if !self.is_running() => self.hands.differ = true,
            Event::Mouse(_) | Event::Pointer(_) | Event::Scroll(_) if !self.is_running() => {}
            event => self.send(event),
        }
    }

    /// Takes how the gamepads stand.
    pub fn hold_pads(&mut self, pads: [Gamepad; 4]) {
        let changes = Gamepad::changes(&std::mem::replace(&mut self.hands.pads, pads), &pads);
        match self.is_running() && !self.playback.is_in_playtest() {
            true => changes.into_iter().for_each(|event| self.send(event)),
            false => self.hands.differ |= !changes.is_empty(),
        }
    }

    pub fn holds_a_button(&self) -> bool {
        !self.hands.buttons.is_empty()
    }

    pub fn release_all(&mut self) {
        let keys = self.hands.keys.iter().map(|key| Event::Key(*key, false));
        let all: Vec<_> = keys.chain(self.hands.buttons.iter().map(|button| Event::Button(*button, false))).collect();
        all.into_iter().for_each(|event| self.input(event));
    }

    pub fn resize(&mut self, size: UVec2) {
        if self.hands.size.is_some() || size != self.playback.launch().size {
            self.hands.size = Some(size);
        }
    }

    /// A use of the script's GUI, or an edit in the inspector. It shows at once, even while paused.
    pub fn act(&mut self, event: Event) {
        if self.playback.stuck().is_some() {
            return;
        }
        self.playback.note_hand_edit(&event);
        if !self.is_running() && matches!(event, Event::Set { .. }) && self.playback.can_amend() {
            self.survey.doubt();
            return self.playback.amend(event).unwrap_or_else(|fault| self.refuse(fault));
        }
        self.send(event);
        if !self.is_running() && !self.is_busy() {
            self.tick();
            self.moved();
        }
    }

    fn send(&mut self, event: Event) {
        if matches!(event, Event::Key(_, true) | Event::Button(_, true) | Event::Pad(_, true, _) | Event::Ui(..)) {
            self.playback.launch().loads.take_over();
        }
        if self.playback.send(event) || self.playback.world().actions.playing().is_some() {
            self.survey.doubt();
        }
    }

    /// Tells the world how things stand outside, unless input from earlier is still being played.
    fn join_hands(&mut self) {
        if self.playback.inputs().has_any_from(self.present() + 2) {
            return;
        }
        let world = self.playback.world();
        let Hands { keys, buttons, pads, differ, size } = &mut self.hands;
        let mut events: Vec<Event> =
            size.filter(|size| *size != world.screen.size).map(Event::Size).into_iter().collect();
        if std::mem::take(differ) {
            let had_keys = world.input.held_keys().collect();
            let had_buttons = world.input.held_buttons().collect();
            events.extend(keys.symmetric_difference(&had_keys).map(|key| Event::Key(*key, keys.contains(key))));
            events
                .extend(buttons.symmetric_difference(&had_buttons).map(|it| Event::Button(*it, buttons.contains(it))));
            events.extend(Gamepad::changes(&world.input.pads, pads));
        }
        drop(world);
        events.into_iter().for_each(|event| self.send(event));
    }

    /// Brings the recording up to date.
    pub fn write_recording(&mut self) -> crate::engine::error::Result<()> {
        self.recording.as_mut().map_or(Ok(()), |recording| recording.write(&self.playback))
    }
}
