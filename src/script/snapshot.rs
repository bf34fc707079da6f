//! A run's state as plain data, and its passing into a new version of the script.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Lua, Table};

use super::data::{Data, Edit};
use super::host::Host;
use super::{Fault, Runtime};
use crate::director::{Merge, Request, World};
use crate::error::{Result, ensure};
use crate::limits::KEPT;
use crate::rig::Options;
use crate::value::{Object, StageId, Text};

/// The tables that `keep` has returned.
#[derive(Default)]
pub struct Kept {
    tables: BTreeMap<Text, Table>,
    /// How each began, for those that were first asked for after the top level.
    later: BTreeMap<Text, Data>,
    /// Those of an earlier version that this one has yet to ask for: how each began, and how it was left.
    dormant: BTreeMap<Text, (Data, Data)>,
}

impl Kept {
    pub fn holds(&self, table: &Table) -> bool {
        self.tables.values().any(|kept| kept == table)
    }
}

pub struct State {
    world: World,
    kept: BTreeMap<Text, Data>,
    /// Each Lua stage's state.
    stages: BTreeMap<StageId, Data>,
    /// For the sequence that has been asked for.
    arguments: Data,
}

/// A running state, with the top level's that it grew from.
#[derive(Clone)]
pub struct Snapshot {
    base: Rc<State>,
    running: Rc<State>,
    later: BTreeMap<Text, (Data, Data)>,
}

impl Snapshot {
    pub fn world(&self) -> &World {
        &self.running.world
    }
}

impl Host {
    pub fn keep(&self, lua: &Lua, name: Text, defaults: Option<Table>) -> Result<Table> {
        if let Some(table) = self.kept.borrow().tables.get(&name) {
            return Ok(table.clone());
        }
        ensure!(self.kept.borrow().tables.len() < KEPT, "over the limit of {KEPT} kept tables");
        let table = lua.create_table()?;
        defaults.map_or(Ok(()), |defaults| {
            defaults.for_each(|key: mlua::Value, value: mlua::Value| table.raw_set(key, value))
        })?;
        if self.world().started() {
            let new = Data::capture(self, &table)?;
            let dormant = self.kept.borrow_mut().dormant.remove(&name);
            if let Some((old, running)) = dormant {
                running.restore(self, lua, &table, Some(Edit { old: &old, new: &new }))?;
            }
            self.kept.borrow_mut().later.insert(name.clone(), new);
        }
        self.kept.borrow_mut().tables.insert(name, table.clone());
        Ok(table)
    }

    fn state(&self) -> Result<State> {
        let (kept, stages) = (self.kept.borrow().tables.clone(), self.stages.borrow().clone());
        let kept =
            kept.into_iter().map(|(name, table)| Ok((name, Data::capture(self, &table)?))).collect::<Result<_>>()?;
        let stages = stages.into_iter().filter_map(|(id, stage)| Some((id, stage.tables?.state)));
        let stages = stages.map(|(id, state)| Ok((id, Data::capture(self, &state)?))).collect::<Result<_>>()?;
        Ok(State { world: self.world().clone(), kept, stages, arguments: self.tasks.borrow().arguments.clone() })
    }

    /// The state that the top level has left, which its Lua stages are reset to from now on.
    pub fn settle(&self) -> Result<State> {
        let state = self.state()?;
        for (id, stage) in self.stages.borrow_mut().iter_mut() {
            stage.tables.iter_mut().for_each(|tables| tables.initial = state.stages[id].clone());
        }
        Ok(state)
    }
}

impl Runtime {
    pub fn snapshot(&self) -> Result<Snapshot, Fault> {
        self.host.refill();
        let running = Rc::new(self.host.state()?);
        let kept = self.host.kept.borrow();
        let mut later = kept.dormant.clone();
        later
            .extend(kept.later.iter().map(|(name, began)| (name.clone(), (began.clone(), running.kept[name].clone()))));
        Ok(Snapshot { base: self.base.clone(), running, later })
    }

    /// Whether the two top levels ask for the same sequence, or both for none.
    pub fn plays_as(&self, other: &Runtime) -> bool {
        self.base.world.sequence.request == other.base.world.sequence.request
    }

    pub fn has_sequence(&self, name: &str) -> bool {
        self.host.tasks.borrow().sequences.contains_key(name)
    }

    /// Carries a snapshot into this version, which has run its top level and nothing more.
    ///
    /// A sequence that was playing is stopped: going on with one is a replay from its checkpoint.
    pub fn absorb(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        let (host, lua) = (&*self.host, &self.lua);
        let (old, new, running) = (&*snapshot.base, &*self.base, &*snapshot.running);
        let stopped = running.world.playing().is_some().then(|| {
            let mut world = running.world.clone();
            world.stop_sequence();
            world
        });
        let reached = running.kept.values().chain(snapshot.later.values().map(|it| &it.1)).chain([&running.arguments]);
        let inner = running.stages.values().flat_map(Data::objects).filter(|object| matches!(object, Object::Stage(_)));
        let define = |name: &str| host.definitions.borrow().get(name).map(|definition| definition.0.clone());
        let worlds = [&old.world, &new.world, stopped.as_ref().unwrap_or(&running.world)];
        let mut merge = Merge::new(worlds, &reached.flat_map(Data::objects).chain(inner).collect::<Vec<_>>(), &define);
        std::mem::swap(&mut *host.world_mut(), &mut merge.result);
        host.refill();
        let carried = |data: &Data| data.carried(&|object| merge.object(object));

        for (from, to) in merge.stages() {
            let name = host
                .world()
                .stage(to)
                .and_then(|stage| if let Options::Scripted(it) = &stage.options { it.name.clone() } else { None });
            let definition = name.and_then(|name| Some(host.definitions.borrow().get(&name)?.1.clone()));
            if let Some(definition) = definition.filter(|_| to.0 >= new.world.stages.end()) {
                host.bind_stage(lua, to, &definition, None)?;
            }
            let tables = host.stages.borrow().get(&to).and_then(|stage| stage.tables.clone());
            if let (Some(tables), Some(state)) = (tables, running.stages.get(&from)) {
                let began = old.stages.get(&from).map_or(tables.initial.clone(), carried);
                carried(state).restore(host, lua, &tables.state, Some(Edit { old: &began, new: &tables.initial }))?;
            }
        }

        let at_top = old.kept.iter().map(|(name, began)| (name, began, &running.kept[name], true));
        for (name, began, left, at_top) in
            at_top.chain(snapshot.later.iter().map(|(name, it)| (name, &it.0, &it.1, false)))
        {
            let table = host.kept.borrow().tables.get(name).cloned();
            match table {
                Some(table) => carried(left).restore(
                    host,
                    lua,
                    &table,
                    Some(Edit { old: &carried(began), new: &new.kept[name] }),
                )?,
                None if at_top => {}
                None => drop(host.kept.borrow_mut().dormant.insert(name.clone(), (carried(began), carried(left)))),
            }
        }

        let asked = [old, new, running].map(|state| state.world.sequence.request.clone());
        let is_gone = |request: &Request| matches!(request, Request::Play(name) if !self.has_sequence(name));
        let edited = asked[0] != asked[1] && asked[2].is_none();
        host.world_mut().sequence.request =
            asked[if edited { 1 } else { 2 }].clone().filter(|request| !is_gone(request));
        let mut tasks = host.tasks.borrow_mut();
        tasks.restart_at(host.world().now());
        if !edited {
            tasks.arguments = carried(&running.arguments);
        }
        drop(tasks);
        Ok(host.catch_up(lua)?)
    }
}
