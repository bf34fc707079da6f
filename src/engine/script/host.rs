//! `Host` is what the API's functions share: the world, and all the state that exists only on the Lua side.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Thread, Value as LuaValue};

use super::budget::Budget;
use super::handlers::Handlers;
use super::idle::Idle;
use super::kept::Kept;
use super::memory::{Memory, MeteredLua};
use super::names::Names;
use super::outside::Outside;
use super::save::{CreationSites, TaskCreations};
use super::sources::Sources;
use super::stack::{self, Metatables, RegisteredTable};
use super::stages::Stages;
use super::tasks::Tasks;
use super::text_cache::TextCache;
use super::{Fault, Launch, Mode};
use crate::engine::error::Result;
use crate::engine::messages::HostMessage;
use crate::engine::value::{ActionId, Value};
use crate::engine::world::World;

pub struct Host {
    pub(super) world: RefCell<World>,
    pub budget: Budget,
    pub memory: Rc<Memory>,
    pub bridge: Bridge,
    pub texts: TextCache,
    pub handlers: Handlers,
    pub tasks: RefCell<Tasks>,
    pub stages: RefCell<Stages>,
    pub kept: RefCell<Kept>,
    pub sources: RefCell<Sources>,
    pub names: RefCell<Names>,
    pub origins: RefCell<CreationSites>,
    pub makers: RefCell<TaskCreations>,
    pub idle: Idle,
    pub outside: Outside,
}

/// The host's own values inside the Lua state.
pub struct Bridge {
    /// The functions and tables that Rust and the files in `lua/` give each other. Scripts never see it.
    pub glue: Table,
    /// The one handle of each object, by its serial number. The handles are held weakly.
    pub handles: RegisteredTable,
    pub metatables: Rc<Metatables>,
    /// The value of `director.REST`.
    pub rest: Table,
    /// The coroutine in which the top level, handlers and stages run, so that their stack can be read after an error.
    /// None while it is in use, and after an error has ended it.
    driver: RefCell<Option<Thread>>,
}

impl Bridge {
    /// Whether a handler's or a stage's result is `director.REST`.
    #[inline]
    pub fn is_rest(&self, value: &LuaValue) -> bool {
        value.as_table() == Some(&self.rest)
    }

    /// One of the functions that the files in `lua/` define.
    pub fn glue_function(&self, name: &str) -> mlua::Result<Function> {
        self.glue.raw_get(name)
    }
}

/// A table that does not keep its keys (`"k"`) or its values (`"v"`) alive.
pub fn weak_table(lua: &Lua, mode: &str) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?))?;
    Ok(table)
}

/// A metatable that scripts cannot get at. Lua's own errors call the type `name`.
fn userdata_metatable(lua: &Lua, name: &str) -> mlua::Result<RegisteredTable> {
    let metatable = lua.create_table_from([("__name", name)])?;
    metatable.raw_set("__metatable", false)?;
    RegisteredTable::new(lua, metatable)
}

impl Host {
    pub fn new(lua: &MeteredLua, launch: &Launch, mode: Mode) -> Result<Host> {
        let mut world = World::new(launch.assets.clone(), launch.casts.clone(), launch.size, launch.seed);
        world.views.off_air = launch.off_air.clone();
        let work = world.scene.work.clone();
        let metatables = Rc::new(Metatables {
            vec3: userdata_metatable(lua, "vec3")?,
            quat: userdata_metatable(lua, "quat")?,
            mat4: userdata_metatable(lua, "mat4")?,
            handle: userdata_metatable(lua, "scene object")?,
        });
        // These let code that has only the Lua state charge the budget, and read a userdata.
        lua.set_app_data(work.clone());
        lua.set_app_data(metatables.clone());
        let bridge = Bridge {
            glue: lua.create_table()?,
            handles: RegisteredTable::new(lua, weak_table(lua, "v")?)?,
            metatables,
            rest: lua.create_table()?,
            driver: RefCell::default(),
        };
        Ok(Host {
            world: RefCell::new(world),
            budget: Budget::new(work),
            memory: lua.memory.clone(),
            bridge,
            texts: TextCache::default(),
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

    /// Calls one of the script's functions. `function_and_arguments` is a tuple that begins with the function.
    pub fn call<R: FromLuaMulti>(&self, lua: &Lua, function_and_arguments: impl IntoLuaMulti) -> Result<R, Fault> {
        // The work that the tick has done by itself is not charged to the script.
        self.budget.work.clear();
        self.idle.note_call();
        let driver = match self.bridge.driver.take() {
            Some(driver) => driver,
            None => self.bridge.glue_function("driver")?.call(())?,
        };
        let called = stack::call_in(lua, &driver, function_and_arguments);
        let result = called.map_err(|error| self.fault(lua, Some(&driver), &error))?;
        self.bridge.driver.replace(Some(driver));
        Ok(result)
    }

    /// Collects garbage if that is due. Short handlers and tasks may never reach the budget's hook, which does so too.
    #[inline]
    pub fn collect_between_ticks(&self, lua: &Lua) -> Result<()> {
        self.budget.refill();
        Ok(self.memory.collect_if_due(lua)?)
    }

    /// A copy of a table, and of the tables among its values at any depth.
    pub fn deep_copy(&self, table: &Table) -> Result<Table> {
        Ok(self.bridge.glue_function("deep_copy")?.call(table)?)
    }

    /// Brings the Lua side up to date with what the world has done, such as a tween's writes to a table.
    #[inline]
    pub fn catch_up(&self, lua: &Lua) -> Result<()> {
        if self.world().messages.for_host.is_empty() {
            return Ok(());
        }
        self.apply_world_updates(lua)
    }

    fn apply_world_updates(&self, lua: &Lua) -> Result<()> {
        self.idle.mark_lua_ran();
        let updates = std::mem::take(&mut self.world_mut().messages.for_host);
        for update in updates {
            match update {
                HostMessage::Write(tween, key, value) => self.write_tweened_field(lua, tween, &key, &value)?,
                HostMessage::Options(stage) => self.copy_options(lua, stage)?,
                HostMessage::Reset(stage) => self.reset_stage(stage)?,
                HostMessage::Note(note) => self.outside.note(note),
                HostMessage::MissingFile(error) => self.outside.note_missing_file(error),
            }
        }
        Ok(())
    }

    /// The table's `__newindex` may raise an error, which cancels the tween.
    fn write_tweened_field(&self, lua: &Lua, tween: ActionId, key: &Value, value: &Value) -> Result<()> {
        let Some(table) = self.tasks.borrow().tweened_table(tween, key) else { return Ok(()) };
        let written = table.set(self.lua_value(lua, key)?, self.lua_value(lua, value)?);
        if written.is_err() {
            self.world_mut().cancel(tween);
        }
        Ok(written?)
    }
}
