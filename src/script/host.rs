//! What the API's functions share: the world, the budget, and all that exists only on the Lua side.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Thread};

use super::data::Data;
use super::snapshot::Kept;
use super::storage::Storage;
use super::tasks::Tasks;
use super::{Fault, Launch, Mode};
use crate::director::{News, World};
use crate::error::{Result, ensure};
use crate::limits;
use crate::rig::{Options, Scripted};
use crate::value::{ActionId, StageId, Text, Value, choice};

choice!(Topic { Update = "update", Gui = "gui", Cut = "cut", Marker = "marker", End = "end" });

pub struct Host {
    world: RefCell<World>,
    /// Instructions left in this tick.
    budget: Cell<i64>,
    pub mode: Cell<Mode>,
    pub notes: RefCell<Vec<String>>,
    /// The functions and tables of `lua/glue.lua`, which scripts never see.
    pub glue: Table,
    /// Each object's one handle, held weakly.
    pub handles: Table,
    /// The coroutine in which the top level, handlers and stages run, so that a failed one's stack can be read.
    driver: RefCell<Option<Thread>>,
    pub handlers: RefCell<Vec<(Topic, ActionId, Function)>>,
    pub in_gui: Cell<bool>,
    /// Whether only the playing sequence and its events may start another.
    pub shielded: Cell<bool>,
    /// Cuts, markers and ends that handlers have yet to hear of.
    pub events: RefCell<Vec<News>>,
    pub tasks: RefCell<Tasks>,
    pub kept: RefCell<Kept>,
    /// The latest `rigs.define` of each name.
    pub definitions: RefCell<BTreeMap<Text, (Scripted, Table)>>,
    pub stages: RefCell<BTreeMap<StageId, LuaStage>>,
    /// Each tween of a plain table, with the keys that later tweens have taken from it.
    pub tweened: RefCell<BTreeMap<ActionId, (Table, Vec<Value>)>>,
    pub storage: RefCell<Storage>,
}

/// The Lua side of a stage that is written in Lua.
#[derive(Clone)]
pub struct LuaStage {
    pub update: Function,
    /// None for a plain function.
    pub tables: Option<StageTables>,
}

#[derive(Clone)]
pub struct StageTables {
    pub handle: Table,
    /// A copy of the options that the world holds, so that reading one never leaves Lua.
    pub options: Table,
    pub state: Table,
    /// The state that `reset` goes back to.
    pub initial: Data,
}

impl Host {
    pub fn new(lua: &Lua, launch: &Launch, mode: Mode) -> Result<Host> {
        let handles = lua.create_table()?;
        handles.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        let (notes, driver, handlers, in_gui, events, tasks, kept, definitions, stages, tweened) = Default::default();
        Ok(Host {
            world: RefCell::new(World::new(launch.assets.clone(), launch.size, launch.seed)),
            budget: Cell::new(limits::INSTRUCTIONS),
            mode: Cell::new(mode),
            glue: lua.create_table()?,
            storage: RefCell::new(Storage::new(launch)),
            notes,
            handles,
            driver,
            handlers,
            in_gui,
            shielded: Cell::new(false),
            events,
            tasks,
            kept,
            definitions,
            stages,
            tweened,
        })
    }

    /// No Lua code may run while this is held.
    pub fn world(&self) -> Ref<'_, World> {
        self.world.borrow()
    }

    pub fn world_mut(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    pub fn refill(&self) {
        limits::take_effort();
        self.budget.set(limits::INSTRUCTIONS);
    }

    /// Counts work against the tick's budget, in Lua instructions or their worth. Once spent, it stays spent.
    #[inline]
    pub fn charge(&self, cost: i64) -> Result<()> {
        self.budget.set(self.budget.get().saturating_sub(cost).saturating_sub(limits::take_effort()));
        ensure!(self.budget.get() > 0, "the script ran too long in one tick; is this an endless loop?");
        Ok(())
    }

    /// Calls a function, given first, with the arguments that follow it.
    pub fn call<R: FromLuaMulti>(&self, lua: &Lua, call: impl IntoLuaMulti) -> Result<R, Fault> {
        // What the tick has done by itself is not the script's doing.
        limits::take_effort();
        let driver = match self.driver.take() {
            Some(driver) => driver,
            None => self.glue.get::<Function>("driver")?.call(())?,
        };
        let result = driver.resume(call).map_err(|error| self.fault(lua, Some(&driver), &error))?;
        self.driver.replace(Some(driver));
        Ok(result)
    }

    /// Brings the Lua side up to date with what the world has done.
    #[inline]
    pub fn catch_up(&self, lua: &Lua) -> Result<()> {
        if self.world().news.is_empty() { Ok(()) } else { self.read_news(lua) }
    }

    fn read_news(&self, lua: &Lua) -> Result<()> {
        let news = std::mem::take(&mut self.world_mut().news);
        let tables = |id: StageId| self.stages.borrow().get(&id).and_then(|stage| stage.tables.clone());
        for item in news {
            match item {
                News::Write(id, key, value) => {
                    let table = self
                        .tweened
                        .borrow()
                        .get(&id)
                        .filter(|(_, taken)| !taken.contains(&key))
                        .map(|it| it.0.clone());
                    if let Some(table) = table {
                        table.set(self.lua_value(lua, &key)?, self.lua_value(lua, &value)?)?;
                    }
                }
                News::Options(id) => tables(id).map_or(Ok(()), |tables| self.copy_options(lua, id, &tables.options))?,
                News::Reset(id) => {
                    tables(id).map_or(Ok(()), |tables| tables.initial.restore(self, lua, &tables.state, None))?
                }
                News::Note(note) => self.note(note),
                event => self.events.borrow_mut().push(event),
            }
        }
        Ok(())
    }

    pub fn copy_options(&self, lua: &Lua, id: StageId, options: &Table) -> Result<()> {
        let Some(stage) = self.world().stage(id).cloned() else { return Ok(()) };
        let Options::Scripted(scripted) = &stage.options else { return Ok(()) };
        options.raw_set(true, true)?;
        options.raw_set("target", self.lua_value(lua, &crate::value::Plain::value(&stage.target))?)?;
        for ((name, _), value) in scripted.declared.iter().zip(&scripted.values).filter(|(_, value)| value.is_plain()) {
            options.raw_set(&**name, self.lua_value(lua, value)?)?;
        }
        Ok(())
    }

    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if self.mode.get() != Mode::Replay && !notes.contains(&note) && notes.len() < 100 {
            notes.push(note);
        }
    }
}
