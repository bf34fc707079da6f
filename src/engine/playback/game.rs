//! Playback on a game's clock.

use super::Playback;
use super::casts::Physics;
use super::run::Run;
use crate::engine::error::Result;
use crate::engine::input::Event;
use crate::engine::math::Time;
use crate::engine::script::Fault;

impl Playback {
    /// Treats the very first step as a game's, so that it goes on after an error.
    ///
    /// Returns the top level's fault, if it had one. The empty scene that is left then runs like any other.
    pub fn begin_in_game(&mut self) -> Option<Fault> {
        let mut inputs = self.run.inputs.borrow_mut();
        inputs.schedule.begins_in_game = true;
        inputs.append(0, [Event::Step(Time::ZERO)]);
        self.stuck.take()
    }

    /// Adds the picture's size to the present step's input. That changes nothing here, but a recording then has it.
    pub fn record_size(&mut self) {
        let size = self.world().screen.size;
        self.run.inputs.borrow_mut().append(self.run.present(), [Event::Size(size)]);
    }

    /// Gives an event to the game's next step, unless it is already plain that the event would fail.
    pub fn hold_for_next_step(&mut self, event: Event) -> Result<()> {
        // The event may name a node that a waiting event is about to spawn.
        if let Err(error) = self.run.runtime.check_event(&event)
            && !self.inputs().spawns_in(self.run.next())
        {
            return Err(error);
        }
        self.send(event);
        Ok(())
    }

    /// Runs one of a game's steps, whose `length` must not be zero. `observer` sees the run after each of its ticks.
    pub fn run_game_step(
        &mut self,
        length: Time,
        events: Vec<Event>,
        physics: Option<&mut dyn Physics>,
        mut observer: impl FnMut(&Run),
    ) -> Result<(), Fault> {
        self.fail_if_stuck()?;
        self.forget_future_from(self.run.next());
        let game_step = self.run.inputs.borrow_mut().begin_game_step(self.run.next(), length, events);
        let casts = self.run.casts.clone();
        casts.with_physics(physics, || {
            for step in game_step.first..=game_step.last() {
                self.advance(step)?;
                observer(&self.run);

                // The hits and the step's length become input, so that a replay needs no game.
                let mut inputs = self.run.inputs.borrow_mut();
                let answers = self.run.answers.drain(..).map(|answer| Event::Hit(Box::new(answer)));
                let end_mark = (step == game_step.last()).then_some(Event::Step(game_step.length()));
                inputs.append(step, answers.chain(end_mark));
            }
            Ok(())
        })
    }

    /// Drops all input so far, unless a sequence is playing, which a save would replay.
    pub fn forget_input(&mut self) {
        if self.world().actions.playing().is_none() {
            self.run.inputs.borrow_mut().forget_before(self.run.next());
            self.run.checkpoint = None;
            self.run.origin = None;
        }
    }
}
