//! The loop that steps a script ahead of any clock, and shows each step to an observer.

use std::ops::ControlFlow;

use super::Playback;
use super::run::Run;
use crate::engine::script::Fault;

/// A script that can be stepped as fast as the machine allows.
///
/// The observer is called after each step that succeeds. A step that fails ends the loop with its fault, and the run
/// then shows what that step did before it failed.
pub trait RunAhead {
    /// The number of the step that comes next.
    fn next_step(&self) -> u64;

    fn step_once(&mut self) -> Result<(), Fault>;

    /// Steps until the observer breaks, and returns the value that it broke with.
    ///
    /// The loop has no state of its own, so a later call goes on where this one stopped.
    fn run_ahead<T>(&mut self, mut observer: impl FnMut(&mut Self) -> ControlFlow<T>) -> Result<T, Fault> {
        loop {
            self.step_once()?;
            if let ControlFlow::Break(value) = observer(self) {
                return Ok(value);
            }
        }
    }

    /// Like [`Self::run_ahead`], but stops before the step `end`. Returns None if the observer never broke.
    fn run_ahead_before<T>(
        &mut self,
        end: u64,
        mut observer: impl FnMut(&mut Self) -> ControlFlow<T>,
    ) -> Result<Option<T>, Fault> {
        if self.next_step() >= end {
            return Ok(None);
        }
        self.run_ahead(|script| match observer(script) {
            ControlFlow::Break(value) => ControlFlow::Break(Some(value)),
            ControlFlow::Continue(()) if script.next_step() >= end => ControlFlow::Break(None),
            ControlFlow::Continue(()) => ControlFlow::Continue(()),
        })
    }

    /// Shows every step before `end` to an observer that never breaks.
    fn observe_before(&mut self, end: u64, mut observer: impl FnMut(&mut Self)) -> Result<(), Fault> {
        self.run_ahead_before(end, |script| {
            observer(script);
            ControlFlow::<()>::Continue(())
        })?;
        Ok(())
    }
}

impl RunAhead for Run {
    fn next_step(&self) -> u64 {
        self.next()
    }

    fn step_once(&mut self) -> Result<(), Fault> {
        self.step()
    }
}

impl RunAhead for Playback {
    fn next_step(&self) -> u64 {
        self.run().next()
    }

    fn step_once(&mut self) -> Result<(), Fault> {
        self.advance(self.next_step())
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::engine::assets::Memory;
    use crate::engine::script::Launch;

    fn start(script: &str) -> Playback {
        let files = Rc::new(Memory::new("", [("main.lua", script)]));
        Playback::start(Launch::within(files, "main.lua"), Vec::new()).unwrap()
    }

    #[test]
    fn a_second_call_goes_on_where_the_first_stopped() {
        let mut playback = start("");
        let mut seen = Vec::new();
        let mut stop_at_two = |playback: &mut Playback| {
            let step = playback.run().present();
            seen.push(step);
            if step == 2 { ControlFlow::Break("stopped") } else { ControlFlow::Continue(()) }
        };
        assert_eq!(playback.run_ahead_before(5, &mut stop_at_two), Ok(Some("stopped")));
        assert_eq!(playback.run_ahead_before(5, &mut stop_at_two), Ok(None));
        assert_eq!(playback.run_ahead_before(5, &mut stop_at_two), Ok(None));
        assert_eq!(seen, [0, 1, 2, 3, 4]);
    }

    #[test]
    fn a_step_that_fails_is_not_observed() {
        let mut playback = start("director.sequence('a', function() wait(0.5) error('stop') end) director.play('a')");
        let mut observed = 0;
        assert!(playback.observe_before(1000, |_| observed += 1).is_err());
        assert_eq!((observed, playback.run().present()), (60, 60));
    }
}
