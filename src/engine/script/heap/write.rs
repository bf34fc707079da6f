//! Writes a run's changes into a Lua state that has run its top level and nothing more.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use mlua::{FromLua, Function, Lua, Table, Value as LuaValue, Variadic};
use rustc_hash::FxHashMap;

use super::capture::variable_label;
use super::merge::{Source, Transfer};
use super::pairing::variables_by_label;
use super::{Item, Kind, NewCode, Originals, Prototype, Root, StagePart, Thing};
use crate::engine::error::Result;
use crate::engine::script::host::Host;
use crate::engine::value::Text;

/// A running heap in its new Lua state.
pub struct Written<'a> {
    host: &'a Host,
    lua: &'a Lua,
    transfer: &'a Transfer<'a>,
    /// The new top level's things.
    originals: &'a Originals,
    /// What has been made for each running thing that has no twin, by its number.
    made: Table,
    /// For each running thing, whether it has a twin or has been made.
    exists: Vec<bool>,
}

/// What makes the closures of functions that have no twins.
struct Closures<'a> {
    new_code: NewCode<'a>,
    /// By the address of their code, which each holds so that the address is not used again.
    factories: FxHashMap<*const Prototype, (Rc<Prototype>, Function)>,
    new_variables: BTreeMap<&'a Text, Vec<usize>>,
}

impl<'a> Transfer<'a> {
    /// `originals` are the things of the new heap.
    pub fn write(
        &'a self,
        host: &'a Host,
        lua: &'a Lua,
        originals: &'a Originals,
        new_code: NewCode<'a>,
    ) -> Result<Written<'a>> {
        let exists = self.twins.iter().map(Option::is_some).collect();
        let mut written = Written { host, lua, transfer: self, originals, made: lua.create_table()?, exists };
        let new_variables = variables_by_label(self.new);
        let mut closures = Closures { new_code, factories: Default::default(), new_variables };
        host.memory.without_limit(|| {
            written.make_missing(&mut closures)?;
            written.fill_all()
        })?;
        Ok(written)
    }
}

impl Written<'_> {
    /// Whether every running thing is there.
    pub fn is_whole(&self) -> bool {
        self.exists.iter().all(|exists| *exists)
    }

    /// What a root of the running heap has become. None if it is lost.
    pub fn root<T: FromLua>(&self, root: &Root) -> Result<Option<T>> {
        let Some(&number) = self.transfer.running.roots.get(root) else { return Ok(None) };
        Ok(Option::<T>::from_lua(self.running_value(&Item::Thing(number))?, self.lua)?)
    }

    fn glue(&self, name: &str) -> Result<Function> {
        Ok(self.host.bridge.glue.raw_get(name)?)
    }

    /// Makes, still empty, each running thing that has no twin.
    fn make_missing(&mut self, closures: &mut Closures) -> Result<()> {
        let Transfer { running, carry, .. } = self.transfer;
        let mut is_wanted: Vec<bool> = self.exists.iter().map(|exists| !exists).collect();
        for (root, number) in &running.roots {
            if matches!(root, Root::Stage(_, StagePart::Handle)) && root.carried(*carry).is_none() {
                is_wanted[*number] = false;
            }
        }
        // Variables come before the functions that close over them. The rest keep their order, which `pairs` shows.
        let mut missing: Vec<usize> = (0..running.things.len()).filter(|number| is_wanted[*number]).collect();
        missing.sort_by_key(|number| {
            let thing = &running.things[*number];
            (!matches!(thing.kind, Kind::Variable(_)), thing.creation_number)
        });
        for number in missing {
            // The heap's own limit bounds this work.
            self.host.budget.refill();
            let thing = &running.things[number];
            let value = match &thing.kind {
                Kind::Table => LuaValue::Table(self.lua.create_table()?),
                Kind::Maths(value) => self.host.lua_value(self.lua, value)?,
                Kind::Variable(_) => self.glue("new_variable")?.call(())?,
                Kind::Function { code: Some(code), .. } => self.make_closure(thing, code, closures)?,
                Kind::Function { code: None, .. } => LuaValue::Nil,
                Kind::Coroutine | Kind::Native => self.make_from_recipe(thing)?,
            };
            self.exists[number] = !value.is_nil();
            self.made.raw_set(number, value)?;
        }
        Ok(())
    }

    /// Nil if it has no recipe, or a part of that is lost.
    fn make_from_recipe(&self, thing: &Thing) -> Result<LuaValue> {
        if thing.entries.is_empty() || thing.items().any(|item| self.is_lost(item)) {
            return Ok(LuaValue::Nil);
        }
        let recipe = thing.entries.iter().map(|(_, part)| self.running_value(part));
        Ok(self.glue("make")?.call(recipe.collect::<Result<Variadic<_>>>()?)?)
    }

    /// A closure of the function's new code over its old variables. Nil if the edit has deleted it.
    fn make_closure(&self, function: &Thing, old_code: &Rc<Prototype>, closures: &mut Closures) -> Result<LuaValue> {
        let Some(new_code) = closures.new_code.successor(old_code)? else { return Ok(LuaValue::Nil) };
        // New code may need a local of a call that is over, which the old code let go. Then the old code must do.
        let with_variables = |code: &Rc<Prototype>| Some((code.clone(), self.variables_for(function, code, closures)?));
        let Some((code, variables)) = with_variables(&new_code).or_else(|| with_variables(old_code)) else {
            return Ok(LuaValue::Nil);
        };
        let (_, factory) = match closures.factories.entry(Rc::as_ptr(&code)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => free.insert((code.clone(), code.factory(self.lua)?)),
        };
        let closure: LuaValue = factory.call(())?;
        let join = self.glue("join_upvalue")?;
        for (place, variable) in (1..).zip(variables) {
            let (holder, holder_place) = self.variable(&variable)?;
            join.call::<()>((&closure, place, holder, holder_place))?;
        }
        Ok(closure)
    }

    /// The variable for each upvalue of some code: the function's own of that name, or else the top level's.
    fn variables_for(&self, function: &Thing, code: &Prototype, closures: &Closures) -> Option<Vec<Source>> {
        let mut variables = Vec::new();
        for upvalue in &code.upvalues {
            let own = function.get(&Item::String(upvalue.name.as_bytes().into()));
            if *own != Item::Nil {
                variables.push(Source::Running(own.clone()));
                continue;
            }
            let namesakes = closures.new_variables.get(&variable_label(&code.source, &upvalue.name));
            match namesakes.map(Vec::as_slice) {
                Some(&[only]) if upvalue.is_top_level => variables.push(Source::New(Item::Thing(only))),
                _ => return None,
            }
        }
        Some(variables)
    }

    /// A function that closes over a variable, and the variable's place among its upvalues.
    fn variable(&self, variable: &Source) -> Result<(LuaValue, i64)> {
        let (twin, holder) = match variable {
            Source::Running(item) => (self.transfer.twin_of(item), self.running_value(item)?),
            Source::New(item) => (Some(item.clone()), self.new_value(item)?),
        };
        let original = twin.and_then(|twin| self.originals.variables.get(&twin.thing()?));
        Ok((holder, original.map_or(1, |(place, _)| *place)))
    }

    fn is_lost(&self, item: &Item) -> bool {
        match item {
            Item::Thing(number) => !self.exists[*number],
            Item::Object(object) => (self.transfer.carry)(*object).is_none(),
            _ => false,
        }
    }

    fn fill_all(&self) -> Result<()> {
        let transfer = self.transfer;
        let is_lost = |item: &Item| self.is_lost(item);
        for (number, thing) in transfer.running.things.iter().enumerate() {
            if !self.exists[number] || !matches!(thing.kind, Kind::Table | Kind::Variable(_)) {
                continue;
            }
            let writes = match transfer.twins[number] {
                Some(_) => transfer.writes(number, &is_lost),
                None => transfer.all_entries(thing, &is_lost),
            };
            if !writes.is_empty() {
                self.host.budget.refill();
                self.fill(Item::Thing(number), writes)?;
            }
        }
        Ok(())
    }

    fn fill(&self, thing: Item, writes: Vec<(Item, Source)>) -> Result<()> {
        let target = self.running_value(&thing)?;
        for (key, value) in writes {
            let value = match value {
                Source::Running(item) => self.running_value(&item)?,
                Source::New(item) => self.new_value(&item)?,
            };
            match (&target, key) {
                (LuaValue::Table(table), Item::Inner) => table.set_metatable(value.as_table().cloned())?,
                (LuaValue::Table(_), Item::Nil) => {}
                (LuaValue::Table(table), key) => table.raw_set(self.running_value(&key)?, value)?,
                _ => {
                    let (holder, place) = self.variable(&Source::Running(thing.clone()))?;
                    self.glue("set_upvalue")?.call::<()>((holder, place, value))?;
                }
            }
        }
        Ok(())
    }

    /// Nil for an item that is lost.
    fn running_value(&self, item: &Item) -> Result<LuaValue> {
        match (self.transfer.twin_of(item), item) {
            (Some(twin), _) => self.new_value(&twin),
            (None, Item::Thing(number)) => Ok(self.made.raw_get(*number)?),
            (None, _) => Ok(LuaValue::Nil),
        }
    }

    fn new_value(&self, item: &Item) -> Result<LuaValue> {
        Ok(match item {
            Item::Nil | Item::Inner => LuaValue::Nil,
            Item::Bool(flag) => LuaValue::Boolean(*flag),
            Item::Integer(integer) => LuaValue::Integer(*integer),
            Item::Number(bits) => LuaValue::Number(f64::from_bits(*bits)),
            Item::String(bytes) => self.string(bytes)?,
            Item::Object(object) => self.host.handle(self.lua, *object)?,
            Item::Thing(number) => self.originals.values.raw_get(*number)?,
        })
    }

    /// Lua shares short strings by itself. A long one that many entries hold must be made only once.
    fn string(&self, bytes: &Rc<[u8]>) -> Result<LuaValue> {
        const LONGEST_SHORT_STRING: usize = 40;
        if bytes.len() <= LONGEST_SHORT_STRING {
            return Ok(LuaValue::String(self.lua.create_string(bytes)?));
        }
        let address = LuaValue::LightUserData(mlua::LightUserData(bytes.as_ptr().cast_mut().cast()));
        if !self.made.contains_key(&address)? {
            self.made.raw_set(&address, self.lua.create_string(bytes)?)?;
        }
        Ok(self.made.raw_get(address)?)
    }
}
