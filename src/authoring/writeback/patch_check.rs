//! [`PatchCheck`]: silent runs of a script, which show what it makes and whether a patch changes only what it should.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::patch::Patch;
use super::relevance::{Relevance, relevance_of_sequences};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::script::{ConstructorCall, Fault, Launch, SourceMap};
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;

/// A run ends after this many seconds in which no sequence plays, or in which the sequence may be waiting for the user.
const IDLE_SECONDS: f64 = 5.0;
/// The most sequences that a patch is tried on. Each needs a run of the whole top level, which grows with their number.
const MAX_SEQUENCES: usize = 16;

/// The runs of a script without the patch, which runs with a patch are compared to.
pub struct PatchCheck {
    /// The script as it starts by itself. It is kept so that the other runs share its models.
    playback: Playback,
    first: RunSummary,
    /// The sequences but for the one that it starts with.
    others: Vec<OtherSequence>,
    deadline: Option<Instant>,
}

struct OtherSequence {
    name: Text,
    /// Its run from time 0, once that has been asked for. None if there was no time for it.
    baseline: OnceCell<Option<RunSummary>>,
}

struct RunSummary {
    sequence: Option<String>,
    /// The last step, if a deadline stopped the run. A run that is compared with it stops there too.
    stopped_at: Option<u64>,
    source_map: SourceMap,
    fault: Option<Fault>,
}

impl PatchCheck {
    /// With a `time_limit`, it plays only as much as fits in that much real time.
    pub fn of(launch: &Launch, time_limit: Option<Duration>) -> Result<PatchCheck, Fault> {
        let launch = Launch { keeps_source_map: true, ..launch.silent() };
        let deadline = time_limit.map(|limit| Instant::now() + limit);
        let mut playback = Playback::start(launch, Vec::new())?;
        let first = play(&mut playback, None, deadline);
        if let Some(fault) = &first.fault
            && !playback.world().started()
        {
            return Err(fault.clone());
        }

        let opening_sequence = playback.run().opening_sequence();
        let names = playback.run().sequences().into_iter().filter(|name| opening_sequence.as_ref() != Some(name));
        let others = names.map(|name| OtherSequence { name, baseline: OnceCell::new() }).collect();
        Ok(PatchCheck { playback, first, others, deadline })
    }

    /// What each run without the patch has made, beginning with those that are likeliest to make a thing of this name.
    /// A sequence is played only when the iterator comes to it.
    pub fn source_maps(&self, name: &str) -> impl Iterator<Item = &SourceMap> {
        self.baselines(self.by_relevance(name, None)).map(|baseline| &baseline.source_map)
    }

    /// The first run, and those of some sequences.
    fn baselines<'a>(&'a self, sequences: Vec<&'a OtherSequence>) -> impl Iterator<Item = &'a RunSummary> {
        let others = sequences.into_iter().map(|other| other.baseline.get_or_init(|| self.play_sequence(&other.name)));
        std::iter::once(&self.first).chain(others.flatten())
    }

    fn play_sequence(&self, name: &str) -> Option<RunSummary> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return None;
        }
        let launch = Launch { sequence: Some(name.to_owned()), ..self.playback.launch().silent() };
        Some(play(&mut Playback::start(launch, Vec::new()).ok()?, None, self.deadline))
    }

    /// The other sequences. If they are too many to try, those that are likeliest to depend on a thing come first.
    fn by_relevance(&self, name: &str, made_at: Option<&SourceLine>) -> Vec<&OtherSequence> {
        let mut sequences: Vec<&OtherSequence> = self.others.iter().collect();
        if sequences.len() > MAX_SEQUENCES {
            let relevance = relevance_of_sequences(self.playback.launch(), name, made_at);
            sequences.sort_by_key(|other| relevance.get(&*other.name).copied().unwrap_or(Relevance::Unknown));
        }
        sequences
    }

    /// The runs that a patch of `changed` is compared to. They include one that is known to make it.
    fn baselines_for(&self, changed: Option<&ConstructorCall>) -> Vec<&RunSummary> {
        let mut sequences = self.others.iter().collect::<Vec<_>>();
        if let Some(changed) = changed {
            sequences = self.by_relevance(&changed.name, Some(&changed.place));
            let has_made_it =
                |other: &OtherSequence| other.baseline.get().is_some_and(|run| has_made(run.as_ref(), changed));
            sequences.sort_by_cached_key(|other| !has_made_it(other));
        }
        sequences.truncate(MAX_SEQUENCES);
        self.baselines(sequences).collect()
    }

    /// Refuses what `check_text` refuses, and also a patch that has no effect on `changed`. Such a patch has hit
    /// another constructor on the same line, which looks alike but has not run.
    pub fn confirm(&self, patch: &Patch, changed: &ConstructorCall) -> Result<()> {
        let has_effect = self.check_text(&patch.file, &patch.after, Some(changed))?;
        // These runs have no input, so they lack anything that only the user's input makes.
        let was_made = has_made(self.baselines_for(Some(changed)), changed);
        let is_right_constructor = if was_made { has_effect || patch.is_respelling } else { !patch.is_guess };
        ensure!(
            is_right_constructor,
            "{}: there is no telling which of this line's constructors ran; give each constructor a line of its own",
            changed.place
        );
        Ok(())
    }

    /// Runs the script with a new text for one file. It refuses a text that brings a new error, or that gives other
    /// options to anything but `changed`. Returns whether `changed` has other options.
    ///
    /// With no `changed`, only errors count. That is for a new length of time, which rightly shifts all that follows.
    pub fn check_text(&self, file: &str, text: &str, changed: Option<&ConstructorCall>) -> Result<bool> {
        let launch = self.playback.launch();
        let baselines = self.baselines_for(changed);
        let assets = launch.assets.with_text(file, text);
        let mut has_effect = false;
        for before in baselines {
            let launch = Launch { assets: assets.clone(), sequence: before.sequence.clone(), ..launch.silent() };
            let mut playback = Playback::start(launch, Vec::new()).map_err(|fault| invalid!("{fault}"))?;
            let after = play(&mut playback, before.stopped_at, None);
            if let Some(fault) = &after.fault {
                let failed_before = before.fault.as_ref().is_some_and(|old| old.cause() == fault.cause());
                ensure!(failed_before, "the script would then fail: {fault}");
            }
            if let Some(changed) = changed {
                has_effect |= check_only_change(&before.source_map, &after.source_map, changed)?;
            }
        }
        Ok(has_effect)
    }
}

/// Plays until the script fails or idles, until `last_step`, or until the deadline.
fn play(playback: &mut Playback, last_step: Option<u64>, deadline: Option<Instant>) -> RunSummary {
    let last_step = last_step.unwrap_or(Time::from_seconds(limits::SEARCH_SECONDS as f64).tick());
    let max_idle_steps = Time::from_seconds(IDLE_SECONDS).tick();
    let mut idle_steps = 0;
    let mut is_late = false;
    let played = playback.run_ahead(|playback| {
        let run = playback.run();
        if is_late || idle_steps >= max_idle_steps || run.present() >= last_step {
            return ControlFlow::Break(());
        }
        let is_playing = run.world().actions.playing().is_some() && !run.may_await_input();
        idle_steps = if is_playing { 0 } else { idle_steps + 1 };
        is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
        ControlFlow::Continue(())
    });
    let run = playback.run();
    RunSummary {
        sequence: playback.launch().sequence.clone(),
        stopped_at: is_late.then(|| run.present()),
        source_map: run.source_map().as_deref().cloned().unwrap_or_default(),
        fault: played.err(),
    }
}

/// Refuses any difference in options but one, which must be that of `changed`. Returns whether there is that one.
fn check_only_change(before: &SourceMap, after: &SourceMap, changed: &ConstructorCall) -> Result<bool> {
    let mut has_effect = false;
    for (old, new) in before.constructor_calls.iter().zip(&after.constructor_calls) {
        if old.options == new.options {
            continue;
        }
        if has_effect || !is_same_thing(old, changed) {
            let other = if old.name.is_empty() { "another stage".into() } else { format!("'{}'", old.name) };
            return Err(invalid!("{}: the edit would change {other} too", old.place));
        }
        has_effect = true;
    }
    Ok(has_effect)
}

fn has_made<'a>(runs: impl IntoIterator<Item = &'a RunSummary>, thing: &ConstructorCall) -> bool {
    runs.into_iter().flat_map(|run| &run.source_map.constructor_calls).any(|made| is_same_thing(made, thing))
}

/// Ids may differ between runs, so a thing is known by its name and its line.
fn is_same_thing(a: &ConstructorCall, b: &ConstructorCall) -> bool {
    a.name == b.name && a.place == b.place
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::input::Owner;

    /// Tries `near = 0.2` in place of `near = 0.1`, for the camera 'it'. Also returns how many sequences were played.
    fn check_among_many_sequences(script: &str) -> (Result<bool>, usize) {
        let script = format!("for n = 1, 50 do director.sequence('s' .. n, function() end) end\n{script}");
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.lua"), &script).unwrap();
        let check = PatchCheck::of(&Launch::of(folder.path()).unwrap(), None).unwrap();
        let camera = check.source_maps("it").find_map(|map| map.find(&Owner::Node("it".into())));
        let result = check.check_text("main.lua", &script.replace("near = 0.1", "near = 0.2"), camera);
        (result, check.others.iter().filter(|other| other.baseline.get().is_some()).count())
    }

    #[test]
    fn among_many_sequences_those_that_make_or_name_the_thing_are_played() {
        let make = "scene.camera { name = 'it', near = 0.1 }";
        let made_within = format!("director.sequence('z', function() {make} end)");
        assert_eq!(check_among_many_sequences(&made_within), (Ok(true), MAX_SEQUENCES));

        for camera in ["wide", "scene.find('it')"] {
            let script =
                format!("local wide = {make}\ndirector.sequence('z', function() assert({camera}.near < 0.15) end)");
            let (result, played) = check_among_many_sequences(&script);
            assert!(result.unwrap_err().to_string().contains("would then fail"), "{camera}");
            assert_eq!(played, MAX_SEQUENCES);
        }
    }

    #[test]
    fn a_thing_is_found_and_tried_even_in_a_sequence_that_does_not_name_it() {
        let script = "local function make() scene.camera { name = 'it', near = 0.1 } end\ndirector.sequence('z', make)";
        assert_eq!(check_among_many_sequences(script).0, Ok(true));
    }
}
