//! What a command makes sure of before it writes: that no output replaces a file which the script needs, and that the
//! script has all that the output needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::engine::error::{Error, invalid};
use crate::engine::files::{real_path, refuse_to_replace};
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Run};
use crate::engine::script::{Fault, Launch};

/// How far a sequence is followed past the frames that were asked for. The bound is for one that never ends.
const FURTHER_SECONDS: f64 = 300.0;

/// Refuses to go on if a take or a cue is missing before `end`, or if one of `outputs` is the `input` file or a file
/// that the script loads. `playback` must not have advanced yet.
///
/// A script may load a file at any moment, and a cue is missed only when its sequence ends. So this plays the script
/// in silence, unless there is nothing to find.
pub fn check_outputs(playback: &Playback, end: Time, input: Option<&Path>, outputs: &[PathBuf]) -> Result<(), Fault> {
    let mut existing = by_real_path(outputs)?;
    existing.retain(|path, _| path.is_file());
    if let Some(name) = input.and_then(|input| existing.get(&real_path(input))) {
        return Err(refuse_to_replace(name, "this is the --input file").into());
    }
    check_files(playback.run())?;
    let sequences = playback.run().sequences();
    if existing.is_empty() && sequences.is_empty() && playback.run().playtest_end().is_none() {
        return Ok(());
    }
    let Ok(mut run) = playback.rehearsal() else { return Ok(()) };
    if play_range(&mut run, end)? {
        finish_sequence(&mut run, |run| !existing.is_empty() || run.world().edits.player.is_some())?;
    }
    if existing.is_empty() {
        return Ok(());
    }

    let launch = playback.launch();
    let played = run.checkpoint().filter(|it| it.step == 0).map(|it| it.sequence.clone());
    // Under `--watch`, the outputs are by now the command's own.
    let others = sequences.iter().filter(|name| playback.reloads == 0 && Some(*name) != played.as_ref());
    // Through a link, an output may be a file of any kind.
    let may_be_asset = |name: &PathBuf| is_asset(name) || name.is_symlink();
    let has_assets = existing.values().any(|name| may_be_asset(name));
    if has_assets {
        others.for_each(|name| play_alone(launch, name));
    }
    if let Some(name) = playback.files().into_keys().find_map(|file| existing.get(&real_path(&file))) {
        return Err(refuse_to_replace(name, "the script loads this file").into());
    }
    // A handler, or a sequence that needs arguments, may load it in another run.
    for (file, text) in launch.strings().into_iter().filter(|(_, text)| has_assets && text.contains('.')) {
        let named = existing.get(&real_path(&launch.assets.files().resolve(&text)));
        if let Some(name) = named.filter(|name| may_be_asset(name)) {
            return Err(refuse_to_replace(name, &format!("{file} names this file, and may load it")).into());
        }
    }
    Ok(())
}

/// Refuses two outputs that a link makes one file.
fn by_real_path(outputs: &[PathBuf]) -> Result<BTreeMap<PathBuf, &PathBuf>, Error> {
    let mut all = BTreeMap::new();
    for name in outputs {
        if let Some(other) = all.insert(real_path(name), name)
            && other != name
            && (name.is_symlink() || other.is_symlink())
        {
            return Err(refuse_to_replace(
                name,
                &format!("through a link this is also the output {}", other.display()),
            ));
        }
    }
    Ok(all)
}

/// Whether an output is of a kind that scripts load.
fn is_asset(output: &Path) -> bool {
    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    ["png", "wav", "glb", "gltf", "chan"].iter().any(|known| extension == *known)
}

/// Refuses a run that has gone on without a file, such as a take.
pub fn check_files(run: &Run) -> Result<(), Fault> {
    run.missing_file().map_or(Ok(()), |error| Err(error.into()))
}

/// Refuses a run whose present step has ended a sequence without one of its edit's cues.
fn check_cues(run: &Run) -> Result<(), Fault> {
    run.world().edits.missed.first().map_or(Ok(()), |missed| Err(invalid!("{missed}").into()))
}

/// Returns whether the run has come to the end with no error.
fn play_range(run: &mut Run, end: Time) -> Result<bool, Fault> {
    let last = run.step_at(end);
    while run.next() <= last {
        let stepped = run.step();
        // The step at the end is the first that no frame shows.
        if run.present() < last {
            check_files(run)?;
        }
        check_cues(run)?;
        // An error is for the real run to report, after what the script has printed. That of a playtest may lie
        // between the last frame and the game's end, where the real run never comes.
        if let Err(fault) = stepped {
            return if run.playtest_end() >= Some(run.time()) { Err(fault) } else { Ok(false) };
        }
    }
    Ok(true)
}

/// Plays on to the end of the sequence that is playing, for as long as that `is_wanted`.
fn finish_sequence(run: &mut Run, is_wanted: impl Fn(&Run) -> bool) -> Result<(), Fault> {
    let last = run.step_at(run.time() + Time::from_seconds(FURTHER_SECONDS));
    while run.next() <= last && run.world().actions.playing().is_some() && is_wanted(run) && run.step().is_ok() {
        check_cues(run)?;
    }
    Ok(())
}

/// Plays a sequence from time 0, for the files that it loads. Its faults are no concern of another sequence's output.
fn play_alone(launch: &Launch, sequence: &str) {
    let launch = Launch { sequence: Some(sequence.to_owned()), shields_sequence: true, ..launch.silent() };
    let Ok(mut playback) = Playback::start(launch, Vec::new()) else { return };
    for step in 0..Time::from_seconds(FURTHER_SECONDS).tick() {
        if playback.advance(step).is_err() || playback.world().actions.playing().is_none() {
            break;
        }
    }
}
