//! One tick: input; handlers; sequences and tasks; tweens, clips and followers; rigs, then aim; views.

use mlua::{IntoLuaMulti, Value as LuaValue};

use super::convert::simple;
use super::host::Topic;
use super::{Fault, Runtime};
use crate::director::{Event, News, Request};
use crate::limits;
use crate::math::{DT, Time};
use crate::value::{NodeId, Object, Value};

impl Runtime {
    /// Runs a tick, and then those that a `skip` in it passes over.
    pub fn step<'a>(&mut self, events: impl Iterator<Item = &'a Event>) -> Result<(), Fault> {
        self.begin_tick(events)?;
        self.finish_step()
    }

    /// Runs the rest of a step from the sequences phase on, which is where a checkpoint stands.
    pub fn finish_step(&mut self) -> Result<(), Fault> {
        self.finish_tick()?;
        let limit = self.world().tick + Time::from_seconds(limits::SEARCH_SECONDS as f64).tick();
        let mut skipped = false;
        while self.world().sequence.playing.as_ref().is_some_and(|playing| playing.skipping) {
            if self.world().tick >= limit {
                self.world_mut().sequence.playing.iter_mut().for_each(|playing| playing.skipping = false);
                return Err(self.endless());
            }
            self.begin_tick(std::iter::empty())?;
            self.finish_tick()?;
            skipped = true;
        }
        if skipped {
            self.world_mut().cut_all();
        }
        Ok(())
    }

    pub fn endless(&self) -> Fault {
        self.host.endless(&self.lua)
    }

    pub fn awaits_condition(&self) -> bool {
        self.host.awaits_condition()
    }

    fn begin_tick<'a>(&mut self, events: impl Iterator<Item = &'a Event>) -> Result<(), Fault> {
        self.host.refill();
        {
            let mut world = self.host.world_mut();
            world.begin_tick();
            events.for_each(|event| world.receive(event));
        }
        self.host.catch_up(&self.lua)?;
        self.notify(Topic::Update, |function| (function, DT))?;
        self.host.in_gui.set(true);
        let drawn = self.notify(Topic::Gui, |function| (function,));
        self.host.in_gui.set(false);
        self.host.world_mut().note_unheard_widgets();
        drawn
    }

    fn finish_tick(&mut self) -> Result<(), Fault> {
        self.run_sequences()?;
        let ran = self.host.world_mut().run_actions();
        ran.map_err(|error| self.host.with_excerpt(error.into()))?;
        self.host.catch_up(&self.lua)?;
        self.host.tweened.borrow_mut().retain(|id, _| !self.host.world().is_done(*id));

        self.host.world_mut().choose_cameras()?;
        let mut cameras = std::mem::take(&mut self.cameras);
        self.world().running_cameras(&mut cameras);
        let impulses = self.world().impulses();
        for camera in &cameras {
            self.run_rig(*camera, &impulses)?;
        }
        self.cameras = cameras;
        {
            let mut world = self.host.world_mut();
            world.run_aims();
            world.choose_cameras()?;
            world.run_views();
        }
        self.announce()
    }

    fn run_sequences(&mut self) -> Result<(), Fault> {
        let request = self.world().sequence.request.clone();
        if let Some(request) = request {
            self.host.world_mut().stop_sequence();
            if let Request::Play(name) = request {
                self.checkpoint = Some(self.snapshot()?);
                self.host.start_sequence(&self.lua, name)?;
            }
            self.host.world_mut().sequence.request = None;
        }
        self.host.world_mut().take_skip();
        self.host.run_tasks(&self.lua)?;
        self.host.world_mut().conclude_sequence()?;
        self.announce()
    }

    fn run_rig(&self, camera: NodeId, impulses: &[(crate::director::Impulse, f64, f64)]) -> Result<(), Fault> {
        let (host, lua) = (&*self.host, &self.lua);
        let Some(mut run) = host.world_mut().begin_rig(camera, impulses) else { return Ok(()) };
        loop {
            let next = host.world_mut().run_rig(&mut run);
            let made_at = || host.world().scene.camera(camera).map(|camera| camera.source.clone()).unwrap_or_default();
            let Some((id, snap)) = next.map_err(|error| host.with_excerpt(error.within(made_at()).into()))? else {
                return Ok(());
            };
            let Some((update, handle)) = host
                .stages
                .borrow()
                .get(&id)
                .map(|it| (it.update.clone(), it.tables.as_ref().map(|t| t.handle.clone())))
            else {
                continue;
            };
            let live = host.world().is_live(camera);
            host.world_mut().input.muted = !live;
            let steered = live && host.world().input.is_steered();
            let node = host.handle(lua, Object::Node(camera))?;
            let ran = match handle {
                Some(handle) => host.call::<LuaValue>(lua, (update, handle, node, DT, snap, steered)),
                None => host.call(lua, (update, node, DT)),
            };
            host.world_mut().input.muted = false;
            let returned = ran.map_err(|fault| host.blame(fault, &made_at()))?;
            if let Some(Value::Object(Object::Stage(next))) = simple(&returned) {
                let ran = host.world_mut().run_stage(next, camera, snap);
                ran.map_err(|error| host.with_excerpt(error.within(made_at()).into()))?;
            }
        }
    }

    /// Calls the handlers of a topic. One that is added meanwhile first hears of the next event.
    fn notify<A: IntoLuaMulti>(&self, topic: Topic, call: impl Fn(mlua::Function) -> A) -> Result<(), Fault> {
        let host = &*self.host;
        host.handlers.borrow_mut().retain(|(own, id, _)| *own != topic || !host.world().is_done(*id));
        let count = host.handlers.borrow().len();
        for index in 0..count {
            let function = Some(&host.handlers.borrow()[index])
                .filter(|it| it.0 == topic && host.world().is_running(it.1))
                .map(|it| (it.1, it.2.clone()));
            if let Some((id, function)) = function {
                let called = host.call::<()>(&self.lua, call(function));
                called.map_err(|fault| host.blame(fault, &host.world().source_of(id)))?;
            }
        }
        Ok(())
    }

    /// Tells handlers of the cuts, markers and ends so far, and of those that they cause in turn.
    fn announce(&self) -> Result<(), Fault> {
        let (host, lua) = (&*self.host, &self.lua);
        host.catch_up(lua)?;
        let shielded = host.shielded.replace(false);
        while !host.events.borrow().is_empty() {
            for event in host.events.take() {
                let text = |text: &str| lua.create_string(text).map(LuaValue::String);
                let (topic, first, second) = match event {
                    News::Cut(camera, view) => (
                        Topic::Cut,
                        host.handle(lua, Object::Node(camera))?,
                        Some(host.handle(lua, Object::View(view))?),
                    ),
                    News::Marker(name) => (Topic::Marker, text(&name)?, None),
                    News::End(name) => (Topic::End, text(&name)?, None),
                    _ => continue,
                };
                self.notify(topic, |function| (function, first.clone(), mlua::Variadic::from_iter(second.clone())))?;
            }
        }
        host.shielded.set(shielded);
        Ok(())
    }
}
