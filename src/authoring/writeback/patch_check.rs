//! Silent runs of a script, to find what it makes, and whether an edit changes only what it should.

use std::time::{Duration, Instant};

use super::Patch;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch, Made, SourceMap};

/// Seconds of play that are tried where no sequence plays, and for which one may wait on the user.
const PLAY: f64 = 5.0;

/// The script by itself, and then each of its sequences from time 0.
pub struct PatchCheck {
    launch: Launch,
    runs: Vec<Tried>,
}

struct Tried {
    sequence: Option<String>,
    /// Ticks, if it was cut short.
    most: Option<u64>,
    ledger: SourceMap,
    fault: Option<Fault>,
}

fn play(launch: &Launch, most: Option<u64>, deadline: Option<Instant>) -> Result<(Tried, Playback), Fault> {
    let mut playback = Playback::start(launch.clone(), Vec::new())?;
    let [patience, longest] = [PLAY, limits::SEARCH_SECONDS as f64].map(|it| Time::from_seconds(it).tick());
    let mut step = 0;
    let mut idle = 0;
    let mut is_cut = false;
    while playback.advance(step).is_ok() && idle < patience && step < most.unwrap_or(longest) && !is_cut {
        let is_playing = playback.world().actions.playing().is_some() && !playback.run().may_await_input();
        step = step + 1;
        idle = if is_playing { 0 } else { idle + 1 };
        is_cut = deadline.is_some_and(|deadline| Instant::now() > deadline);
    }
    let ledger = playback.run().ledger().map(|it| it.clone()).unwrap_or_default();
    let sequence = launch.sequence.clone();
    let fault = playback.stuck().cloned();
    Ok((Tried { sequence, most: is_cut.then_some(step), ledger, fault }, playback))
}

impl PatchCheck {
    /// With a `patience`, it tries as much as fits in that.
    pub fn of(launch: &Launch, patience: Option<Duration>) -> Result<PatchCheck, Fault> {
        let launch = Launch { keeps_ledger: true, ..launch.silent() };
        let deadline = patience.map(|it| Instant::now() + it);
        let (first, playback) = play(&launch, None, deadline)?;
        if let Some(fault) = first.fault.clone().filter(|_| !playback.world().started()) {
            return Err(fault);
        }
        let played = playback.run().checkpoint().filter(|it| it.step == 0).map(|it| it.sequence.clone());
        let mut runs = vec![first];
        for name in playback.run().sequences().into_iter().filter(|name| Some(name) != played.as_ref()) {
            if deadline.is_none_or(|deadline| Instant::now() < deadline) {
                runs.push(play(&Launch { sequence: Some(name.to_string()), ..launch.clone() }, None, deadline)?.0);
            }
        }
        Ok(PatchCheck { launch, runs })
    }

    pub fn ledgers(&self) -> impl Iterator<Item = &SourceMap> {
        self.runs.iter().map(|run| &run.ledger)
    }

    /// Refuses what [`Trial::judge`] does, and an edit that leaves `changed` as it was. That one is of another
    /// constructor on the same line, which looks alike but has not run.
    pub fn confirm(&self, edit: &Patch, changed: &Made) -> Result<()> {
        let has_effect = self.judge(&edit.file, &edit.after, Some(changed))?;
        let is_it = |it: &Made| (&it.name, &it.place) == (&changed.name, &changed.place);
        // What only the user's input makes is made in no trial.
        let was_tried = self.ledgers().any(|ledger| ledger.made.iter().any(is_it));
        let is_sure = if was_tried { has_effect || edit.is_respelling } else { !edit.is_guess };
        let remedy = "give each constructor a line of its own";
        ensure!(is_sure, "{}: there is no telling which of this line's constructors ran; {remedy}", changed.place);
        Ok(())
    }

    /// Refuses a new text of a file that fails where the old did not, or makes anything otherwise than `changed`.
    /// Returns whether it makes that otherwise.
    pub fn judge(&self, file: &str, text: &str, changed: Option<&Made>) -> Result<bool> {
        let mut has_effect = false;
        let assets = self.launch.assets.with_text(file, text);
        for before in &self.runs {
            let launch = Launch { assets: assets.clone(), sequence: before.sequence.clone(), ..self.launch.clone() };
            let (after, _) = play(&launch, before.most, None).map_err(|fault| invalid!("{fault}"))?;
            if let Some(fault) =
                after.fault.filter(|it| before.fault.as_ref().is_none_or(|old| old.cause() != it.cause()))
            {
                return Err(invalid!("the script would then fail: {fault}"));
            }
            // A new length of time shifts all that follows, as it is meant to.
            let Some(changed) = changed else { continue };
            let pairs = before.ledger.made.iter().zip(&after.ledger.made);
            let mut differing = pairs.filter(|(old, new)| old.options != new.options).map(|(old, _)| old).peekable();
            has_effect |= differing.next_if(|it| (&it.name, &it.place) == (&changed.name, &changed.place)).is_some();
            if let Some(Made { name, place, .. }) = differing.next() {
                let other = if name.is_empty() { "another stage".into() } else { format!("'{name}'") };
                return Err(invalid!("{place}: the edit would change {other} too"));
            }
        }
        Ok(has_effect)
    }
}
