//! Finds where a script ends, for a command that is given no `--to`.

use std::ops::ControlFlow;

use super::playing::check_not_stuck;
use crate::engine::edit::MissedCue;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, Run, RunAhead};
use crate::engine::script::Fault;
use crate::engine::value::Text;

/// The length of a script that fails reaches this far past the failure, so that whatever plays it comes to the fault.
const SECONDS_PAST_FAILURE: f64 = 1000.0;

/// The end of a playtest, or of the sequence that plays at time 0.
pub struct Length {
    pub end: Time,
    pub rehearsal: Rehearsal,
}

/// What else the silent run that found the end has shown. It is empty if there was no such run.
#[derive(Debug, Clone, Default)]
pub struct Rehearsal {
    /// The cues that the sequence's edit ended without.
    pub missed_cues: Vec<MissedCue>,
    /// The sequence's name, if it lacked no file and no cue, and led to no other sequence.
    pub faultless_sequence: Option<Text>,
}

impl Length {
    /// None if there is no playtest and no such sequence. If the script fails first, the end lies beyond that failure.
    ///
    /// The playback must not have advanced.
    pub fn of(playback: &Playback) -> Result<Option<Length>, Fault> {
        check_not_stuck(playback)?;
        if let Some(end) = playback.run().playtest_end() {
            return Ok(Some(Length { end, rehearsal: Rehearsal::default() }));
        }
        let mut run = playback.silent_run()?;
        let last_step = Time::from_seconds(limits::SEARCH_SECONDS as f64).tick();
        let searched = run.run_ahead_before(last_step + 1, |run| match run.sequence_end() {
            None if run.checkpoint().is_some() => ControlFlow::Continue(()),
            end => ControlFlow::Break(end),
        });
        match searched {
            Ok(Some(end)) => Ok(end.map(|end| Length { end, rehearsal: Rehearsal::of(&run) })),
            Ok(None) => Err(run.endless_sequence_fault()),
            Err(_) => {
                let end = Time::of_tick(run.next()) + Time::from_seconds(SECONDS_PAST_FAILURE);
                Ok(Some(Length { end, rehearsal: Rehearsal::default() }))
            }
        }
    }
}

impl Rehearsal {
    /// The run's present step must be the one that has ended its first sequence.
    fn of(run: &Run) -> Rehearsal {
        let world = run.world();
        let missed_cues = world.edits.missed.clone();
        let is_faultless = missed_cues.is_empty() && run.missing_file().is_none() && world.actions.playing().is_none();
        Rehearsal { missed_cues, faultless_sequence: run.opening_sequence().filter(|_| is_faultless) }
    }
}
