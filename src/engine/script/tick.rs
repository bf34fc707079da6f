//! One tick, in its order: input; handlers; sequences and tasks; tweens, clips and followers; rigs, then aims; views.

use super::handlers::Topic;
use super::{Fault, Runtime};
use crate::engine::actions::Request;
use crate::engine::input::TickInput;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::Text;
use crate::engine::world::World;

impl Runtime {
    /// Runs a tick, and then the ticks that a `director.skip` in it passes over.
    #[cfg(test)]
    pub fn step(&mut self, tick: &TickInput) -> Result<(), Fault> {
        self.begin_step(tick)?;
        self.finish_step()
    }

    /// Runs the script's half of a step: the input, the handlers, the sequence and the tasks.
    pub fn begin_step(&mut self, tick: &TickInput) -> Result<(), Fault> {
        self.begin_tick(tick)?;
        self.run_sequences()
    }

    /// The same from the sequences phase on, which is where a checkpoint is taken.
    pub fn resume_step(&mut self, is_hosted: bool) -> Result<(), Fault> {
        if self.host.outside.is_hosted.get() != is_hosted {
            self.set_hosted_and_renew_budget(is_hosted);
        }
        self.run_sequences()
    }

    /// Runs the world's half of a step, and then the ticks that a `director.skip` in it passes over.
    pub fn finish_step(&mut self) -> Result<(), Fault> {
        self.finish_tick()?;
        if self.world().actions.is_skipping() {
            self.run_skipped_ticks(self.host.outside.is_hosted.get())?;
        }
        self.world_mut().end_step();
        Ok(())
    }

    /// The error for a sequence that has not ended in the time allowed. It names the `wait` that holds the sequence.
    pub fn endless_sequence_fault(&self) -> Fault {
        self.host.endless_sequence_fault(&self.lua)
    }

    /// Whether the playing sequence waits on a function, which may well be waiting for input.
    pub fn awaits_condition(&self) -> bool {
        self.host.tasks.borrow().sequence_awaits_condition()
    }

    fn run_skipped_ticks(&mut self, is_hosted: bool) -> Result<(), Fault> {
        let deadline = self.world().clock.now() + Time::from_seconds(limits::SEARCH_SECONDS as f64);
        while self.world().actions.is_skipping() {
            if self.world().clock.now() >= deadline {
                if let Some(playing) = &mut self.world_mut().actions.sequence.playing {
                    playing.skipping = false;
                }
                let fault = self.host.endless_sequence_fault(&self.lua);
                self.host.recover_by(Err(fault), World::stop_sequence)?;
            }
            self.begin_step(&TickInput { is_hosted, ..TickInput::default() })?;
            self.finish_tick()?;
        }
        self.world_mut().views.cut_all();
        Ok(())
    }

    /// A game's tick has a smaller budget, so that an endless loop stalls the game for less long.
    fn set_hosted_and_renew_budget(&self, is_hosted: bool) {
        self.host.outside.is_hosted.set(is_hosted);
        let allowance = if is_hosted { limits::INSTRUCTIONS_IN_GAME } else { limits::INSTRUCTIONS };
        self.host.budget.begin_tick(allowance);
    }

    /// Takes the tick's input, and calls the `"update"` and `"gui"` handlers.
    fn begin_tick(&mut self, tick: &TickInput) -> Result<(), Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        host.drop_ended_handlers();
        host.sweep_stages_if_due(lua)?;
        host.collect_between_ticks(lua)?;
        self.set_hosted_and_renew_budget(tick.is_hosted);

        host.world_mut().begin_tick(tick.length);
        self.receive_events(tick)?;
        host.recover(host.catch_up(lua))?;

        let dt = host.world().clock.dt();
        host.call_handlers(lua, &Topic::Update.into(), |handler| (handler, dt))?;
        host.handlers.in_gui.set(true);
        let drawn = host.call_handlers(lua, &Topic::Gui.into(), |handler| (handler,));
        host.handlers.in_gui.set(false);
        host.world_mut().report_unused_widget_events();
        drawn
    }

    fn finish_tick(&mut self) -> Result<(), Fault> {
        self.run_actions()?;

        // Cameras are chosen before the rigs, so that a rig knows whether it is live, and again after them.
        let chosen = self.host.world_mut().choose_cameras();
        self.host.recover(chosen)?;
        self.run_rigs()?;
        let mut world = self.host.world_mut();
        world.run_aims();
        let chosen = world.choose_cameras();
        world.run_views();
        drop(world);
        self.host.recover(chosen)?;
        self.host.announce(&self.lua)
    }

    /// Obeys any `director.play`, `stop` or `skip`, and resumes the sequence and the tasks.
    fn run_sequences(&mut self) -> Result<(), Fault> {
        let request = self.world().actions.sequence.request.clone();
        if let Some(request) = request {
            self.world_mut().stop_sequence();
            if let Request::Play(name) = request {
                let started = self.checkpoint_and_start(name);
                self.host.recover_by(started, World::stop_sequence)?;
            }
            self.world_mut().actions.sequence.request = None;
        }
        let host = &*self.host;
        host.world_mut().actions.begin_wanted_skip();
        host.run_tasks(&self.lua)?;
        let concluded = host.world_mut().end_sequence_if_due();
        host.recover(concluded)?;
        host.announce(&self.lua)
    }

    fn checkpoint_and_start(&mut self, sequence: Text) -> Result<(), Fault> {
        let snapshot = self.snapshot();
        // Taking the snapshot is the host's work, and not the script's.
        self.host.budget.renew();
        self.checkpoint = Some(snapshot?);
        Ok(self.host.start_sequence(sequence)?)
    }

    /// Moves tweens, clips, walks and followers.
    fn run_actions(&self) -> Result<(), Fault> {
        let host = &*self.host;
        let errors = host.world_mut().run_actions();
        for error in errors {
            host.recover(Err(error))?;
        }
        host.recover(host.catch_up(&self.lua))?;
        host.tasks.borrow_mut().tweened.retain(|tween, _| !host.world().actions.is_done(*tween));
        Ok(())
    }
}
