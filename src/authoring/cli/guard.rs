//! The checks before a command writes: that no output replaces a file which the script needs, and that the script has
//! all that the output needs.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::frames::Frames;
use crate::engine::error::{Error, invalid};
use crate::engine::files::{real_path, refuse_to_replace};
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Run, RunAhead};
use crate::engine::script::{Fault, Launch};
use crate::engine::value::Text;

/// How far a sequence is followed beyond the frames that were asked for. The bound is for one that never ends.
const LOOK_AHEAD_SECONDS: f64 = 300.0;
/// The kinds of file that a command can write and a script can load.
const ASSET_EXTENSIONS: [&str; 5] = ["png", "wav", "glb", "gltf", "chan"];

/// Refuses to go on if a take or a cue is missing from the frames, or if one of `outputs` is the `input` file or a file
/// that the script loads. `playback` must not have advanced yet.
///
/// A script may load a file at any moment, and a cue is missed only when its sequence ends. So this plays the script
/// in silence, unless there is nothing to find, or the search for the frames' end has done that already.
pub fn check_outputs(
    playback: &Playback,
    frames: &Frames,
    input: Option<&Path>,
    outputs: &[PathBuf],
) -> Result<(), Fault> {
    let existing = ExistingOutputs::among(outputs)?;
    if let Some(output) = input.and_then(|input| existing.find(input)) {
        return Err(refuse_to_replace(output, "this is the --input file").into());
    }
    check_files(playback.run())?;
    if existing.is_empty() && playback.run().sequences().is_empty() && playback.run().playtest_end().is_none() {
        return Ok(());
    }

    let opening_sequence = match &frames.rehearsal.faultless_sequence {
        Some(sequence) => Some(sequence.clone()),
        None => rehearse(playback, frames.end, !existing.is_empty())?,
    };
    if existing.is_empty() {
        return Ok(());
    }

    let has_assets = existing.has_assets();
    // After the first save under `--watch`, the outputs are the command's own.
    if has_assets && playback.reloads == 0 {
        play_other_sequences(playback, opening_sequence);
    }
    // All those runs share the playback's cache of files, so it lists what any of them has loaded.
    if let Some(output) = playback.files().keys().find_map(|file| existing.find(file)) {
        return Err(refuse_to_replace(output, "the script loads this file").into());
    }
    if has_assets {
        check_strings(playback.launch(), &existing)?;
    }
    Ok(())
}

/// Refuses a run that has gone on without a file, such as a take.
pub fn check_files(run: &Run) -> Result<(), Fault> {
    match run.missing_file() {
        Some(error) => Err(error.into()),
        None => Ok(()),
    }
}

/// Refuses a run whose present step has ended a sequence without one of its edit's cues.
fn check_cues(run: &Run) -> Result<(), Fault> {
    match run.world().edits.missed.first() {
        Some(missed) => Err(invalid!("{missed}").into()),
        None => Ok(()),
    }
}

/// The outputs that would replace a file.
struct ExistingOutputs<'a> {
    /// Each as the user has named it, by its path with all links followed.
    by_real_path: BTreeMap<PathBuf, &'a Path>,
}

impl<'a> ExistingOutputs<'a> {
    /// Refuses two outputs that a link makes one file.
    fn among(outputs: &'a [PathBuf]) -> Result<ExistingOutputs<'a>, Error> {
        let mut by_real_path = BTreeMap::new();
        for output in outputs {
            if let Some(other) = by_real_path.insert(real_path(output), output.as_path())
                && other != output
                && (output.is_symlink() || other.is_symlink())
            {
                let cause = format!("through a link this is also the output {}", other.display());
                return Err(refuse_to_replace(output, &cause));
            }
        }
        by_real_path.retain(|path, _| path.is_file());
        Ok(ExistingOutputs { by_real_path })
    }

    fn is_empty(&self) -> bool {
        self.by_real_path.is_empty()
    }

    fn has_assets(&self) -> bool {
        self.by_real_path.values().any(|output| may_be_asset(output))
    }

    /// The output that would replace a file.
    fn find(&self, file: &Path) -> Option<&'a Path> {
        self.by_real_path.get(&real_path(file)).copied()
    }
}

/// Whether an output is of a kind that scripts load. Through a link, it may be of any kind.
fn may_be_asset(output: &Path) -> bool {
    let extension = output.extension().unwrap_or_default();
    ASSET_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) || output.is_symlink()
}

/// Refuses an output that a string in the source names. A handler, or a sequence that needs arguments, may load that
/// file in a run with other input.
fn check_strings(launch: &Launch, existing: &ExistingOutputs) -> Result<(), Error> {
    for (file, string) in launch.strings() {
        if string.contains('.')
            && let Some(output) = existing.find(&launch.assets.files().resolve(&string))
            && may_be_asset(output)
        {
            return Err(refuse_to_replace(output, &format!("{file} names this file, and may load it")));
        }
    }
    Ok(())
}

/// Plays the script in silence, and refuses a missing file or cue. Returns the sequence that played at time 0, if it has
/// been the only one.
fn rehearse(playback: &Playback, end: Time, replaces_files: bool) -> Result<Option<Text>, Fault> {
    let Ok(mut run) = playback.silent_run() else { return Ok(None) };
    let has_reached_end = play_range(&mut run, end)?;
    if has_reached_end {
        // The rest of the sequence may load one of the outputs, or may end without a cue of its edit.
        finish_sequence(&mut run, |run| replaces_files || run.world().edits.player.is_some())?;
    }
    Ok(run.opening_sequence())
}

/// Plays up to `end`, and refuses a missing file or cue. Returns whether the run has got there with no error.
fn play_range(run: &mut Run, end: Time) -> Result<bool, Fault> {
    let last_step = run.step_at(end);
    let check_step = |run: &Run| {
        // No frame shows the last step, so a file that only it lacks does not matter.
        if run.present() < last_step {
            check_files(run)?;
        }
        check_cues(run)
    };
    let played = run.run_ahead_before(last_step + 1, |run| match check_step(run) {
        Ok(()) => ControlFlow::Continue(()),
        Err(refusal) => ControlFlow::Break(refusal),
    });
    match played {
        Ok(None) => Ok(true),
        Ok(Some(refusal)) => Err(refusal),
        Err(fault) => {
            check_step(run)?;
            // An error is for the real run to report, after what the script has printed. But that of a playtest may lie
            // between the last frame and the game's end, where the real run never comes.
            let is_in_playtest = run.playtest_end() >= Some(run.time());
            if is_in_playtest { Err(fault) } else { Ok(false) }
        }
    }
}

/// Plays on to the end of the playing sequence, for as long as that `is_needed`, and refuses a missing cue.
fn finish_sequence(run: &mut Run, is_needed: impl Fn(&Run) -> bool) -> Result<(), Fault> {
    let should_go_on = |run: &Run| is_playing(run) && is_needed(run);
    if !should_go_on(run) {
        return Ok(());
    }
    let last_step = run.step_at(run.time() + Time::from_seconds(LOOK_AHEAD_SECONDS));
    let played = run.run_ahead_before(last_step + 1, |run| match check_cues(run) {
        Ok(()) if should_go_on(run) => ControlFlow::Continue(()),
        checked => ControlFlow::Break(checked),
    });
    match played {
        Ok(Some(checked)) => checked,
        // An error beyond the range is no concern of this output's.
        Ok(None) | Err(_) => Ok(()),
    }
}

/// Plays each sequence but one, only so that it loads its files. Its faults are ignored.
fn play_other_sequences(playback: &Playback, played: Option<Text>) {
    for name in playback.run().sequences().iter().filter(|name| Some(*name) != played.as_ref()) {
        let launch = playback.launch().silent().playing_alone(name);
        let Ok(mut alone) = Playback::start(launch, Vec::new()) else { continue };
        let until_it_ends = |alone: &mut Playback| {
            if is_playing(alone.run()) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        alone.run_ahead_before(Time::from_seconds(LOOK_AHEAD_SECONDS).tick(), until_it_ends).ok();
    }
}

fn is_playing(run: &Run) -> bool {
    run.world().actions.playing().is_some()
}
