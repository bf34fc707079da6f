//! The functions that `director.on` and `game.on` have been given, and the calling of them.

use std::cell::{Cell, RefCell};

use mlua::{Function, IntoLuaMulti, Lua, Value as LuaValue, Variadic};

use super::Fault;
use super::fault::BUILT_IN;
use super::host::Host;
use crate::engine::actions::Work;
use crate::engine::error::Result;
use crate::engine::mail::Announcement;
use crate::engine::value::{ActionId, Object, Text, choice};

choice!(Topic { Update = "update", Gui = "gui", Cut = "cut", Marker = "marker", Line = "line", End = "end" });

/// What a handler listens for.
#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    Director(Topic),
    /// An event from the game, by its name.
    Game(Text),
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

#[derive(Clone)]
struct Handler {
    cause: Cause,
    action: ActionId,
    function: Function,
    /// The library's may return true, to rest for as long as the sequence plays.
    is_built_in: bool,
}

impl Host {
    pub fn add_handler(&self, cause: Cause, function: Function) -> Result<ActionId> {
        let action = self.world_mut().start(Work::Script, None)?;
        self.listen(action, cause, function);
        Ok(action)
    }

    /// Makes a function the handler of an action that has been started.
    pub fn listen(&self, action: ActionId, cause: Cause, function: Function) {
        let is_built_in = function.info().source.is_some_and(|source| source.starts_with(BUILT_IN));
        self.handlers.all.borrow_mut().push(Handler { cause, action, function, is_built_in });
    }

    /// Lets go of those that have been cancelled. No handler may be running.
    pub fn drop_ended_handlers(&self) {
        let world = self.world();
        self.handlers.all.borrow_mut().retain(|handler| !world.actions.is_done(handler.action));
    }

    /// Those that have not been cancelled.
    pub fn handler_functions(&self) -> Vec<(ActionId, Function)> {
        let world = self.world();
        let all = self.handlers.all.borrow();
        all.iter().filter(|it| !world.actions.is_done(it.action)).map(|it| (it.action, it.function.clone())).collect()
    }

    pub fn listeners(&self) -> Vec<(Cause, ActionId)> {
        let world = self.world();
        let all = self.handlers.all.borrow();
        all.iter().filter(|it| !world.actions.is_done(it.action)).map(|it| (it.cause.clone(), it.action)).collect()
    }

    /// Calls the handlers that listen for something. One that is added meanwhile first hears of the next event.
    pub fn notify<A: IntoLuaMulti>(&self, lua: &Lua, cause: &Cause, call: impl Fn(Function) -> A) -> Result<(), Fault> {
        let count = self.handlers.all.borrow().len();
        for index in 0..count {
            let is_due = |it: &&Handler| it.cause == *cause && self.world().actions.is_running(it.action);
            let handler = Some(&self.handlers.all.borrow()[index]).filter(is_due).cloned();
            if let Some(Handler { action, function, is_built_in, .. }) = handler {
                let may_rest =
                    is_built_in && *cause == Topic::Update.into() && self.world().actions.playing().is_some();
                let call = || {
                    self.call(lua, call(function))
                        .map(|said: LuaValue| (None, may_rest && said == LuaValue::Boolean(true)))
                };
                let called = self.idle.ask((Object::Action(action), may_rest), call).map(drop);
                let called = called.map_err(|fault| self.blame(fault, &self.world().actions.source_of(action)));
                self.survive(called, |world| world.actions.fail(action))?;
            }
        }
        Ok(())
    }

    /// Tells handlers of the cuts, markers and ends so far, and of those that they cause in turn.
    pub fn announce(&self, lua: &Lua) -> Result<(), Fault> {
        self.survive(self.catch_up(lua), |_| {})?;
        if self.world().mail.announcements.is_empty() {
            return Ok(());
        }
        // These are the sequence's own doing, so their handlers may always start another.
        let shielded = std::mem::take(&mut self.tasks.borrow_mut().shielded);
        while !self.world().mail.announcements.is_empty() {
            let announcements = std::mem::take(&mut self.world_mut().mail.announcements);
            for announcement in announcements {
                let text = |text: &str| lua.create_string(text).map(LuaValue::String);
                let (topic, first, second) = match announcement {
                    Announcement::Cut(camera, view) => (
                        Topic::Cut,
                        self.handle(lua, Object::Node(camera))?,
                        Some(self.handle(lua, Object::View(view))?),
                    ),
                    Announcement::Line(line) => (Topic::Line, self.handle(lua, Object::Action(line))?, None),
                    Announcement::Marker(name) => (Topic::Marker, text(&name)?, None),
                    Announcement::End(name) => (Topic::End, text(&name)?, None),
                };
                self.notify(lua, &topic.into(), |function| {
                    (function, first.clone(), Variadic::from_iter(second.clone()))
                })?;
            }
        }
        self.tasks.borrow_mut().shielded = shielded;
        Ok(())
    }
}
