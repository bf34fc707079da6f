//! How the commands advance a playback, print its notes, and wait for its files to be saved.

use std::time::Duration;

use super::console::{print_fault, print_note};
use super::frames::Frames;
use crate::authoring::shot_list::ShotList;
use crate::embed::reply::SinceLastFrame;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::script::Fault;
use crate::engine::watch::Watcher;

/// How often a command that waits for a save looks for one.
pub const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// The same, once a file has changed and is about to count as saved.
const SETTLING_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Fails with the fault that has stopped a playback, if one has.
pub fn check_not_stuck(playback: &Playback) -> Result<(), Fault> {
    match playback.stuck() {
        Some(fault) => Err(fault.clone()),
        None => Ok(()),
    }
}

pub fn print_notes(playback: &mut Playback) {
    for note in playback.take_notes() {
        print_note(note);
    }
}

/// Advances to a moment, and prints the notes on the way. Returns how much earlier than the world's tick that moment
/// is, which is what `World::frame` takes.
pub fn reach(playback: &mut Playback, time: Time) -> Result<Time, Fault> {
    let early = playback.advance_to_time(time);
    print_notes(playback);
    early
}

/// Like [`reach`], and adds all that happens on the way to `events`.
pub fn reach_collecting(playback: &mut Playback, time: Time, events: &mut SinceLastFrame) -> Result<Time, Fault> {
    let end = playback.run().step_at(time) + 1;
    // The playback keeps any fault, and `reach` returns it after the notes.
    playback.observe_before(end, |playback| events.add(playback.run(), |_| true)).ok();
    reach(playback, time)
}

/// The shots in some frames, from a silent run. The playback must not have advanced.
pub fn shot_list(playback: &Playback, frames: &Frames) -> Result<ShotList, Fault> {
    check_not_stuck(playback)?;
    ShotList::of(playback.silent_run()?, &playback.launch().main, frames.rate, frames.numbers.clone())
}

/// Whether one of the script's files has been saved. It tells the user if the system refuses to watch them.
pub fn poll_for_save(watcher: &mut Watcher, playback: &Playback) -> bool {
    watcher.poll(&playback.files()).unwrap_or_else(|error| {
        print_fault(&error.into());
        false
    })
}

pub fn wait_for_save(watcher: &mut Watcher, playback: &Playback) {
    while !poll_for_save(watcher, playback) {
        std::thread::sleep(if watcher.is_settling() { SETTLING_POLL_INTERVAL } else { POLL_INTERVAL });
    }
}
