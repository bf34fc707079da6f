//! One tick: input; handlers; sequences and tasks; tweens, clips and followers; rigs, then aim; views.

use mlua::Value as LuaValue;

use super::convert::simple;
use super::handlers::{Cause, Topic};
use super::{Fault, Runtime};
use crate::engine::actions::{Request, RunningImpulse};
use crate::engine::cameras::RigRun;
use crate::engine::error::Result;
use crate::engine::input::{Event, Tick};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Object, Plain, StageId, Text, Value};
use crate::engine::world::LuaStageDue;

impl Runtime {
    /// Runs a tick, and then those that a `skip` in it passes over.
    pub fn step(&mut self, tick: &Tick) -> Result<(), Fault> {
        self.begin_tick(tick)?;
        self.finish_step(tick.is_hosted)
    }

    /// Runs the rest of a step from the sequences phase on, which is where a checkpoint stands.
    pub fn finish_step(&mut self, is_hosted: bool) -> Result<(), Fault> {
        if self.host.outside.is_hosted.get() != is_hosted {
            self.enter(is_hosted);
        }
        self.finish_tick()?;
        let limit = self.world().clock.now() + Time::from_seconds(limits::SEARCH_SECONDS as f64);
        let mut skipped = false;
        while self.world().actions.is_skipping() {
            if self.world().clock.now() >= limit {
                self.world_mut().actions.sequence.playing.iter_mut().for_each(|playing| playing.skipping = false);
                self.host.survive(Err(self.endless()), |world| world.stop_sequence())?;
            }
            self.begin_tick(&Tick { is_hosted, ..Tick::default() })?;
            self.finish_tick()?;
            skipped = true;
        }
        if skipped {
            self.world_mut().views.cut_all();
        }
        self.world_mut().settle_moves();
        Ok(())
    }

    pub fn endless(&self) -> Fault {
        self.host.endless(&self.lua)
    }

    pub fn awaits_condition(&self) -> bool {
        self.host.awaits_condition()
    }

    fn enter(&self, is_hosted: bool) {
        self.host.outside.is_hosted.set(is_hosted);
        self.host.budget.begin_tick(if is_hosted { limits::INSTRUCTIONS_IN_GAME } else { limits::INSTRUCTIONS });
    }

    fn begin_tick(&mut self, tick: &Tick) -> Result<(), Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        host.drop_ended_handlers();
        host.free_stages(lua)?;
        host.collect_between_ticks(lua)?;
        self.enter(tick.is_hosted);
        host.world_mut().begin_tick(tick.length);
        for event in &tick.gliding {
            // If it fails, that was said in the step's first tick.
            host.world_mut().receive(event, tick).ok();
        }
        tick.events.iter().try_for_each(|event| self.receive(event, tick))?;
        host.survive(host.catch_up(lua), |_| {})?;
        let dt = host.world().clock.dt();
        host.notify(lua, &Topic::Update.into(), |function| (function, dt))?;
        host.handlers.in_gui.set(true);
        let drawn = host.notify(lua, &Topic::Gui.into(), |function| (function,));
        host.handlers.in_gui.set(false);
        host.world_mut().note_unheard_widgets();
        drawn
    }

    /// An event that the script has no place for is passed over, so that a game goes on and old input still plays.
    fn receive(&self, event: &Event, tick: &Tick) -> Result<(), Fault> {
        let host = &*self.host;
        host.idle.mark_lua_ran();
        let received = match event {
            Event::Call(name, value) => return self.tell(name, value),
            Event::Play(name, value) => self.play(name, value).map(|()| None),
            Event::Despawn(name) => {
                // Its handlers get it while it is still there, and one of them may destroy it.
                let found = host.world().scene.require(name);
                found.iter().try_for_each(|id| self.tell(&"despawn".into(), &id.value()))?;
                found.map(|id| host.world_mut().destroy(id)).map(|()| None)
            }
            event => host.world_mut().receive(event, tick),
        };
        match received {
            Ok(spawned) => return spawned.map_or(Ok(()), |id| self.tell(&"spawn".into(), &id.value())),
            Err(error) if tick.is_hosted => host.outside.report(error.into()),
            Err(error) => host.outside.note(format!("an edit in the input was passed over: {error}")),
        }
        Ok(())
    }

    /// Calls the `game.on` handlers of an event.
    fn tell(&self, name: &Text, value: &Value) -> Result<(), Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        let told = host.catch_up(lua).and_then(|()| host.lua_value(lua, value)).map_err(Fault::from);
        let told =
            told.and_then(|value| host.notify(lua, &Cause::Game(name.clone()), |function| (function, value.clone())));
        host.survive(told, |_| {})
    }

    fn play(&self, name: &Text, value: &Value) -> Result<()> {
        let host = &*self.host;
        let lua = &self.lua;
        host.sequence(name)?;
        let arguments = host.lua_value(lua, value)?.as_table().cloned();
        host.request_play(name.clone(), arguments, SourceLine::default());
        Ok(())
    }

    /// Refuses an event that names a node or a sequence that is not there.
    pub fn check_event(&self, event: &Event) -> Result<()> {
        match event {
            Event::Place(name, ..) | Event::Teleport(name, _) | Event::Despawn(name) => {
                self.world().scene.require(name).map(drop)
            }
            Event::Set { owner, .. } => self.world().owner(owner).map(drop),
            Event::Play(name, _) => self.host.sequence(name).map(drop),
            _ => Ok(()),
        }
    }

    fn finish_tick(&mut self) -> Result<(), Fault> {
        self.run_sequences()?;
        let host = &*self.host;
        let lua = &self.lua;
        let errors = host.world_mut().run_actions();
        errors.into_iter().try_for_each(|error| host.survive(Err(error), |_| {}))?;
        host.survive(host.catch_up(lua), |_| {})?;
        host.tasks.borrow_mut().tweened.retain(|id, _| !host.world().actions.is_done(*id));

        let chosen = host.world_mut().choose_cameras();
        host.survive(chosen, |_| {})?;
        let mut cameras = std::mem::take(&mut self.cameras);
        self.world().list_running_cameras(&mut cameras);
        let impulses = self.world().actions.impulses();
        cameras.iter().try_for_each(|camera| self.run_rig(*camera, &impulses))?;
        self.cameras = cameras;
        let chosen = {
            let mut world = host.world_mut();
            world.run_aims();
            let chosen = world.choose_cameras();
            world.run_views();
            chosen
        };
        host.survive(chosen, |_| {})?;
        host.announce(lua)
    }

    fn run_sequences(&mut self) -> Result<(), Fault> {
        let request = self.world().actions.sequence.request.clone();
        let host = &*self.host;
        let lua = &self.lua;
        if let Some(request) = request {
            host.world_mut().stop_sequence();
            if let Request::Play(name) = request {
                let checkpoint = self.snapshot().map(|snapshot| self.checkpoint = Some(snapshot));
                host.budget.renew();
                let started = checkpoint.and_then(|()| Ok(host.start_sequence(name)?));
                host.survive(started, |world| world.stop_sequence())?;
            }
            host.world_mut().actions.sequence.request = None;
        }
        host.world_mut().actions.take_skip();
        host.run_tasks(lua)?;
        let concluded = host.world_mut().conclude_sequence();
        host.survive(concluded, |_| {})?;
        host.announce(lua)
    }

    fn run_rig(&self, camera: NodeId, impulses: &[RunningImpulse]) -> Result<(), Fault> {
        let Some(mut run) = self.host.world_mut().begin_rig(camera, impulses) else { return Ok(()) };
        let ran = self.run_stages(&mut run);
        self.host.survive(ran, |world| world.cameras.fail_rig(&mut world.scene, run))
    }

    fn run_stages(&self, run: &mut RigRun) -> Result<(), Fault> {
        let host = &*self.host;
        let camera = run.camera;
        let made_at = || host.world().scene.camera(camera).map(|camera| camera.source.clone()).unwrap_or_default();
        loop {
            let next = host.world_mut().run_rig(run);
            let Some(LuaStageDue { stage: id, snap }) = next.map_err(|error| error.within(made_at()))? else {
                return Ok(());
            };
            let steered = {
                let world = host.world();
                (world.input.is_steered() || world.input.is_tilted()) && world.is_live(camera)
            };
            let next = host.idle.ask((Object::Stage(id), !steered), || self.update_stage(id, camera, [snap, steered]));
            if let Some(next) = next.map_err(|fault| host.blame(fault, &made_at()))? {
                let ran = host.world_mut().run_stage(next, camera, snap);
                ran.map_err(|error| error.within(made_at()))?;
            }
        }
    }

    /// Returns the native stage that a Lua one hands over to, and whether it will do only that from now on.
    fn update_stage(
        &self,
        id: StageId,
        camera: NodeId,
        [snap, steered]: [bool; 2],
    ) -> Result<(Option<StageId>, bool), Fault> {
        let host = &*self.host;
        let lua = &self.lua;
        let Some((update, handle)) = host.stages.borrow().update_of(id) else { return Ok((None, false)) };
        let node = host.handle(lua, Object::Node(camera))?;
        let dt = host.world().clock.dt();
        let is_live = host.world().is_live(camera);
        host.world_mut().input.muted = !is_live;
        let ran = match handle {
            Some(handle) => host.call(lua, (update, handle, node, dt, snap, steered)),
            None => host.call(lua, (update, node, dt)).map(|returned| (returned, false)),
        };
        host.world_mut().input.muted = false;
        let (returned, rests): (LuaValue, bool) = ran?;
        Ok((simple(&returned).and_then(|value| value.to().ok()), rests))
    }
}
