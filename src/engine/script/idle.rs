//! Ticks in which no Lua runs: telling them from the others, and what would end them.

use std::cell::{Cell, RefCell};

use super::Runtime;
use super::handlers::Cause;
use super::tasks::Waiting;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, Object, StageId};
use crate::engine::world::World;

#[derive(Default)]
pub struct Idle {
    is_stirred: Cell<bool>,
    /// The library's stages and handlers that have said that calling them again would change nothing, with the native
    /// stage that each hands over to. That holds until input comes, or any other Lua runs.
    resting: RefCell<Vec<Rest>>,
}

type Rest = (Object, Option<StageId>);

impl Idle {
    /// Notes that something is about to change on the Lua side.
    #[inline]
    pub fn mark_lua_ran(&self) {
        self.is_stirred.set(true);
        self.resting.borrow_mut().clear();
    }

    /// Calls a stage or a handler, unless it rests and `may_rest`. `call` gives its native stage, and whether it rests.
    #[inline]
    pub fn ask<E>(
        &self,
        (own, may_rest): (Object, bool),
        call: impl FnOnce() -> Result<(Option<StageId>, bool), E>,
    ) -> Result<Option<StageId>, E> {
        if let Some((_, native)) = self.resting.borrow().iter().find(|it| may_rest && it.0 == own) {
            return Ok(*native);
        }
        let mut resting = self.resting.take();
        self.mark_lua_ran();
        let (native, rests) = call()?;
        resting.retain(|it| rests && it.0 != own);
        resting.extend(rests.then_some((own, native)));
        self.resting.replace(resting);
        Ok(native)
    }
}

/// All that the Lua side listens for. With equal worlds and equal vigils, two runs next call Lua in the same tick.
#[derive(PartialEq)]
pub struct WakeConditions {
    handlers: Vec<(Cause, ActionId)>,
    tasks: Waiting,
    resting: Vec<Rest>,
}

impl Runtime {
    /// Whether anything has happened on the Lua side since the last call.
    pub fn take_lua_ran(&self) -> bool {
        self.host.idle.is_stirred.take()
    }

    pub fn wake_conditions(&self) -> WakeConditions {
        let handlers = self.host.listeners();
        let tasks = self.host.tasks.borrow().waiting(&self.world());
        WakeConditions { handlers, tasks, resting: self.host.idle.resting.borrow().clone() }
    }

    /// When, by the world's clock, a task is expected to go on. It is only a guess.
    pub fn next_call(&self) -> Option<Time> {
        self.host.tasks.borrow().next_due(&self.world())
    }

    /// Takes the world that this one would become with no Lua run on the way.
    pub fn skip_to(&mut self, later: &World) {
        self.world_mut().skip_to(later);
    }
}
