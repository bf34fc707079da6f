//! [`PatchCheck`]: silent runs of a script, which show what it makes and whether a patch changes only what it should.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::patch::Patch;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, RunAhead};
use crate::engine::script::{ConstructorCall, Fault, Launch, SourceMap};

/// A run ends after this many seconds in which no sequence plays, or in which the sequence may be waiting for the user.
const IDLE_SECONDS: f64 = 5.0;

/// The runs of a script without the patch, which runs with a patch are compared to.
pub struct PatchCheck {
    launch: Launch,
    /// The script as it starts by itself, and then each of its other sequences from time 0.
    baselines: Vec<RunSummary>,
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
        // This lives to the end, so that the other runs share its models.
        let mut playback = Playback::start(launch.clone(), Vec::new())?;
        let first = play(&mut playback, None, deadline);
        if let Some(fault) = &first.fault
            && !playback.world().started()
        {
            return Err(fault.clone());
        }

        let mut baselines = vec![first];
        let opening_sequence = playback.run().checkpoint().filter(|it| it.step == 0).map(|it| it.sequence.clone());
        for name in playback.run().sequences() {
            let has_time = deadline.is_none_or(|deadline| Instant::now() < deadline);
            if has_time && opening_sequence.as_ref() != Some(&name) {
                let launch = Launch { sequence: Some(name.to_string()), ..launch.clone() };
                baselines.push(play(&mut Playback::start(launch, Vec::new())?, None, deadline));
            }
        }
        Ok(PatchCheck { launch, baselines })
    }

    /// What each run without the patch has made.
    pub fn source_maps(&self) -> impl Iterator<Item = &SourceMap> {
        self.baselines.iter().map(|baseline| &baseline.source_map)
    }

    /// Refuses what `check_text` refuses, and also a patch that has no effect on `changed`. Such a patch has hit
    /// another constructor on the same line, which looks alike but has not run.
    pub fn confirm(&self, patch: &Patch, changed: &ConstructorCall) -> Result<()> {
        let has_effect = self.check_text(&patch.file, &patch.after, Some(changed))?;
        // These runs have no input, so they lack anything that only the user's input makes.
        let was_made =
            self.source_maps().flat_map(|map| &map.constructor_calls).any(|made| is_same_thing(made, changed));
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
        let assets = self.launch.assets.with_text(file, text);
        let mut has_effect = false;
        for before in &self.baselines {
            let launch = Launch { assets: assets.clone(), sequence: before.sequence.clone(), ..self.launch.clone() };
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

/// Ids may differ between runs, so a thing is known by its name and its line.
fn is_same_thing(a: &ConstructorCall, b: &ConstructorCall) -> bool {
    a.name == b.name && a.place == b.place
}
