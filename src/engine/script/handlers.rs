//! The functions that `director.on` and `game.on` have been given, and the calling of them.

use std::cell::{Cell, RefCell};

use mlua::{Function, IntoLuaMulti, Lua, Value as LuaValue};

use super::Fault;
use super::host::Host;
use super::idle::Outcome;
use crate::engine::actions::ActionKind;
use crate::engine::error::Result;
use crate::engine::messages::HandlerEvent;
use crate::engine::value::{ActionId, Object, Text, choice};

choice!(Topic { Update = "update", Gui = "gui", Cut = "cut", Marker = "marker", Line = "line", End = "end" });

/// What a handler listens for.
#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    /// An event of `director.on`.
    Director(Topic),
    /// An event from the game, by its name.
    Game(Text),
}

impl Cause {
    fn comes_every_tick(&self) -> bool {
        matches!(self, Cause::Director(Topic::Update | Topic::Gui))
    }
}

impl From<Topic> for Cause {
    fn from(topic: Topic) -> Cause {
        Cause::Director(topic)
    }
}

#[derive(Default)]
pub struct Handlers {
    /// Oldest first.
    all: RefCell<Vec<Handler>>,
    /// Whether the `"gui"` handlers are running.
    pub in_gui: Cell<bool>,
}

/// A handler without its function, which is as much of it as two runs can compare.
#[derive(Clone, PartialEq)]
pub struct Listener {
    pub cause: Cause,
    /// The action by which the script pauses or cancels the handler.
    pub action: ActionId,
}

struct Handler {
    listener: Listener,
    function: Function,
}

impl Host {
    pub fn add_handler(&self, cause: Cause, function: Function) -> Result<ActionId> {
        let action = self.world_mut().start(ActionKind::Script, None)?;
        self.listen(action, cause, function);
        Ok(action)
    }

    /// Makes a function the handler of an action that has been started.
    pub fn listen(&self, action: ActionId, cause: Cause, function: Function) {
        self.handlers.all.borrow_mut().push(Handler { listener: Listener { cause, action }, function });
    }

    /// Forgets the handlers that have been cancelled. No handler may be running.
    pub fn drop_ended_handlers(&self) {
        self.handlers.all.borrow_mut().retain(|handler| !self.has_ended(handler));
    }

    /// The function of each handler that has not been cancelled, with its action.
    pub fn handler_functions(&self) -> Vec<(ActionId, Function)> {
        let all = self.handlers.all.borrow();
        let alive = all.iter().filter(|handler| !self.has_ended(handler));
        alive.map(|handler| (handler.listener.action, handler.function.clone())).collect()
    }

    /// The handlers that have not been cancelled.
    pub fn listeners(&self) -> Vec<Listener> {
        let all = self.handlers.all.borrow();
        all.iter().filter(|handler| !self.has_ended(handler)).map(|handler| handler.listener.clone()).collect()
    }

    /// The actions of the handlers that are called in every tick.
    pub fn tick_handlers(&self) -> Vec<ActionId> {
        let listeners = self.listeners().into_iter();
        listeners.filter(|listener| listener.cause.comes_every_tick()).map(|listener| listener.action).collect()
    }

    fn has_ended(&self, handler: &Handler) -> bool {
        self.world().actions.is_done(handler.listener.action)
    }

    /// Calls the handlers of a cause, oldest first. A handler that is added meanwhile waits for the next event.
    ///
    /// `with_arguments` makes a tuple of a handler's function and its arguments.
    pub fn call_handlers<A: IntoLuaMulti>(
        &self,
        lua: &Lua,
        cause: &Cause,
        with_arguments: impl Fn(Function) -> A,
    ) -> Result<(), Fault> {
        let count = self.handlers.all.borrow().len();
        for index in 0..count {
            // The handler may add others, so the list cannot stay borrowed during the call.
            let all = self.handlers.all.borrow();
            let handler = &all[index];
            let action = handler.listener.action;
            if handler.listener.cause != *cause || !self.world().actions.is_running(action) {
                continue;
            }
            let function = handler.function.clone();
            drop(all);

            if !cause.comes_every_tick() {
                self.idle.note_effect();
            }
            // A handler rests only while a sequence plays. A sequence can end with no Lua run, and that must wake it.
            let may_rest = *cause == Topic::Update.into() && self.world().actions.playing().is_some();
            let called = self.idle.call_unless_resting(Object::Action(action), may_rest, || {
                let result: LuaValue = self.call(lua, with_arguments(function))?;
                Ok(Outcome { next_stage: None, rests: may_rest && self.bridge.is_rest(&result) })
            });
            if let Err(fault) = called {
                let fault = self.blame(fault, &self.world().actions.source_of(action));
                self.recover_by(Err(fault), |world| world.actions.fail(action))?;
            }
        }
        Ok(())
    }

    /// Calls the handlers of the cuts, lines, markers and ends so far, and of those that the handlers cause in turn.
    pub fn announce(&self, lua: &Lua) -> Result<(), Fault> {
        self.recover(self.catch_up(lua))?;
        if self.world().messages.for_handlers.is_empty() {
            return Ok(());
        }
        // These events come from the sequence itself, so their handlers may start another even if it is shielded.
        let was_shielded = std::mem::take(&mut self.tasks.borrow_mut().is_shielded);
        while !self.world().messages.for_handlers.is_empty() {
            let events = std::mem::take(&mut self.world_mut().messages.for_handlers);
            for event in events {
                self.announce_one(lua, event)?;
            }
        }
        self.tasks.borrow_mut().is_shielded = was_shielded;
        Ok(())
    }

    fn announce_one(&self, lua: &Lua, event: HandlerEvent) -> Result<(), Fault> {
        let call_with = |topic: Topic, argument: LuaValue| {
            self.call_handlers(lua, &topic.into(), |handler| (handler, argument.clone()))
        };
        match event {
            HandlerEvent::Cut(camera, view) => {
                let camera = self.handle(lua, Object::Node(camera))?;
                let view = self.handle(lua, Object::View(view))?;
                self.call_handlers(lua, &Topic::Cut.into(), |handler| (handler, camera.clone(), view.clone()))
            }
            HandlerEvent::Line(line) => call_with(Topic::Line, self.handle(lua, Object::Action(line))?),
            HandlerEvent::Marker(name) => call_with(Topic::Marker, LuaValue::String(lua.create_string(&*name)?)),
            HandlerEvent::End(name) => call_with(Topic::End, LuaValue::String(lua.create_string(&*name)?)),
        }
    }
}
