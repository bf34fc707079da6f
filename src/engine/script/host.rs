//! What the API's functions share: the world, and all that exists only on the Lua side.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Thread};

use super::budget::Budget;
use super::handlers::Handlers;
use super::idle::Idle;
use super::kept::Kept;
use super::memory::{Memory, MeteredLua};
use super::names::Names;
use super::outside::Outside;
use super::save::{Makers, Origins};
use super::sources::Sources;
use super::stages::Stages;
use super::tasks::Tasks;
use super::{Fault, Launch, Mode};
use crate::engine::error::Result;
use crate::engine::mail::News;
use crate::engine::world::World;

pub struct Host {
    pub(super) world: RefCell<World>,
    pub budget: Budget,
    pub memory: Rc<Memory>,
    pub bridge: Bridge,
    pub handlers: Handlers,
    pub tasks: RefCell<Tasks>,
    pub stages: RefCell<Stages>,
    pub kept: RefCell<Kept>,
    pub sources: RefCell<Sources>,
    pub names: RefCell<Names>,
    pub origins: RefCell<Origins>,
    pub makers: RefCell<Makers>,
    pub idle: Idle,
    pub outside: Outside,
}

/// The host's own things inside the Lua state. Scripts never see them.
pub struct Bridge {
    /// The functions and tables that Rust and `lua/glue.lua` give each other.
    pub glue: Table,
    /// Each object's one handle, held weakly.
    pub handles: Table,
    /// The coroutine in which the top level, handlers and stages run, so that a failed one's stack can be read.
    driver: RefCell<Option<Thread>>,
}

/// A table that does not keep its keys (`"k"`) or its values (`"v"`) alive.
pub fn weak_table(lua: &Lua, mode: &str) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?)).map(|()| table)
}

impl Host {
    pub fn new(lua: &MeteredLua, launch: &Launch, mode: Mode) -> Result<Host> {
        let world = RefCell::new(World::new(launch.assets.clone(), launch.casts.clone(), launch.size, launch.seed));
        world.borrow_mut().views.off_air = launch.off_air.clone();
        let work = world.borrow().scene.work.clone();
        // For code that has only the Lua state at hand.
        lua.set_app_data(work.clone());
        let bridge = Bridge { glue: lua.create_table()?, handles: weak_table(lua, "v")?, driver: RefCell::default() };
        Ok(Host {
            world,
            budget: Budget::new(work),
            memory: lua.memory.clone(),
            bridge,
            handlers: Handlers::default(),
            tasks: RefCell::default(),
            stages: RefCell::default(),
            kept: RefCell::default(),
            sources: RefCell::default(),
            names: RefCell::default(),
            origins: RefCell::default(),
            makers: RefCell::default(),
            idle: Idle::default(),
            outside: Outside::new(launch, mode),
        })
    }

    /// No Lua code may run while this is held.
    pub fn world(&self) -> Ref<'_, World> {
        self.world.borrow()
    }

    pub fn world_mut(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    /// Counts work against the tick's budget, in Lua instructions or their worth.
    #[inline]
    pub fn charge(&self, cost: i64) -> Result<()> {
        self.budget.charge(cost)
    }

    /// Calls a function, given first, with the arguments that follow it.
    pub fn call<R: FromLuaMulti>(&self, lua: &Lua, call: impl IntoLuaMulti) -> Result<R, Fault> {
        // What the tick has done by itself is not the script's doing.
        self.budget.work.clear();
        self.idle.mark_lua_ran();
        let driver = match self.bridge.driver.take() {
            Some(driver) => driver,
            None => self.bridge.glue.get::<Function>("driver")?.call(())?,
        };
        let result = driver.resume(call).map_err(|error| self.fault(lua, Some(&driver), &error))?;
        self.bridge.driver.replace(Some(driver));
        Ok(result)
    }

    /// Short handlers and tasks may never run long enough for the budget's hook to see to the garbage.
    #[inline]
    pub fn collect_between_ticks(&self, lua: &Lua) -> Result<()> {
        self.budget.refill();
        Ok(self.memory.collect_if_due(lua)?)
    }

    /// A copy of a table, and of the tables among its values at any depth.
    pub fn deep_copy(&self, table: &Table) -> Result<Table> {
        Ok(self.bridge.glue.raw_get::<Function>("deep_copy")?.call(table)?)
    }

    /// Brings the Lua side up to date with what the world has done.
    #[inline]
    pub fn catch_up(&self, lua: &Lua) -> Result<()> {
        if self.world().mail.news.is_empty() { Ok(()) } else { self.read_news(lua) }
    }

    fn read_news(&self, lua: &Lua) -> Result<()> {
        self.idle.mark_lua_ran();
        let news = std::mem::take(&mut self.world_mut().mail.news);
        for item in news {
            match item {
                News::Write(id, key, value) => {
                    let table = self.tasks.borrow().tweened_table(id, &key);
                    if let Some(table) = table {
                        let written = table.set(self.lua_value(lua, &key)?, self.lua_value(lua, &value)?);
                        written.inspect_err(|_| self.world_mut().cancel(id))?;
                    }
                }
                News::Options(id) => self.copy_options(lua, id)?,
                News::Reset(id) => self.reset_stage(id)?,
                News::Note(note) => self.outside.note(note),
                News::MissingFile(error) => self.outside.miss_file(error),
            }
        }
        Ok(())
    }
}
