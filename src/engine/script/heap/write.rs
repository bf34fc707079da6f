//! Writes the result of a merge into a Lua state that has run its top level and nothing more.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use mlua::{FromLua, Function, Lua, Table, Value as LuaValue, Variadic};
use rustc_hash::FxHashMap;

use super::bytecode::Prototype;
use super::capture::Originals;
use super::edited_code::EditedCode;
use super::merge::{HeapMerge, Merged, Write};
use super::object::{HeapObject, HeapValue, ObjectKind, variable_label};
use super::pairing::variables_by_label;
use super::{Root, StagePart};
use crate::engine::error::Result;
use crate::engine::script::host::Host;
use crate::engine::value::Text;

/// Lua itself shares strings of up to this many bytes: its `LUAI_MAXSHORTLEN`.
const LONGEST_SHARED_STRING: usize = 40;

/// A running heap in its new Lua state.
pub struct MergedHeap<'a> {
    host: &'a Host,
    lua: &'a Lua,
    merge: &'a HeapMerge<'a>,
    /// The new top level's objects.
    originals: &'a Originals,
    /// What has been made for each running object that has no counterpart, by its index. Long strings are here too.
    made: Table,
    /// For each running object, whether it has a counterpart or has been made.
    exists: Vec<bool>,
}

/// What is needed to make closures for the functions that have no counterparts.
struct Closures<'a> {
    edited_code: EditedCode<'a>,
    /// By the address of their code.
    factories: FxHashMap<*const Prototype, Factory>,
    /// The indices of the new top level's variables, by their labels.
    new_variables: BTreeMap<&'a Text, Vec<usize>>,
}

struct Factory {
    /// Returns a new closure at each call.
    function: Function,
    /// Held so that its address is not used again.
    _code: Rc<Prototype>,
}

/// How Lua's debug library names a variable: by a function that closes over it, and the number of that upvalue.
struct UpvalueSlot {
    closure: LuaValue,
    upvalue: i64,
}

impl<'a> HeapMerge<'a> {
    /// `originals` are the objects of the new heap.
    pub fn write(
        &'a self,
        host: &'a Host,
        lua: &'a Lua,
        originals: &'a Originals,
        edited_code: EditedCode<'a>,
    ) -> Result<MergedHeap<'a>> {
        let exists = self.counterparts.iter().map(Option::is_some).collect();
        let mut merged = MergedHeap { host, lua, merge: self, originals, made: lua.create_table()?, exists };
        let new_variables = variables_by_label(self.new);
        let mut closures = Closures { edited_code, factories: FxHashMap::default(), new_variables };
        host.memory.without_limit(|| {
            merged.make_missing_objects(&mut closures)?;
            merged.fill_objects()
        })?;
        Ok(merged)
    }
}

impl Closures<'_> {
    /// A new closure of some code. Its upvalues are yet to be joined.
    fn instantiate(&mut self, lua: &Lua, code: &Rc<Prototype>) -> Result<LuaValue> {
        let factory = match self.factories.entry(Rc::as_ptr(code)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => free.insert(Factory { function: code.factory(lua)?, _code: code.clone() }),
        };
        Ok(factory.function.call(())?)
    }

    /// The variable for each upvalue of some code: the function's own of that name, or else the top level's.
    ///
    /// None if an upvalue is neither.
    fn variables_for(&self, function: &HeapObject, code: &Prototype) -> Option<Vec<Merged>> {
        let mut variables = Vec::new();
        for upvalue in &code.upvalues {
            let own = function.get(&HeapValue::of_name(&upvalue.name));
            if *own != HeapValue::Nil {
                variables.push(Merged::Running(own.clone()));
                continue;
            }
            let same_name = self.new_variables.get(&variable_label(&code.chunk_name, &upvalue.name))?;
            match same_name[..] {
                [only] if upvalue.is_top_level => variables.push(Merged::New(HeapValue::Reference(only))),
                _ => return None,
            }
        }
        Some(variables)
    }
}

impl MergedHeap<'_> {
    /// Whether every running object exists in the new state.
    pub fn is_complete(&self) -> bool {
        self.exists.iter().all(|exists| *exists)
    }

    /// What a root of the running heap has become. None if it is lost.
    pub fn root<T: FromLua>(&self, root: &Root) -> Result<Option<T>> {
        let Some(&index) = self.merge.running.roots.get(root) else { return Ok(None) };
        let value = self.running_value(&HeapValue::Reference(index))?;
        Ok(Option::<T>::from_lua(value, self.lua)?)
    }

    fn glue(&self, name: &str) -> Result<Function> {
        Ok(self.host.bridge.glue.raw_get(name)?)
    }

    fn is_lost(&self, value: &HeapValue) -> bool {
        match value {
            HeapValue::Reference(index) => !self.exists[*index],
            HeapValue::Handle(object) => (self.merge.id_map)(*object).is_none(),
            _ => false,
        }
    }

    /// The running objects that have no counterparts, in the order in which to make them.
    fn missing_objects(&self) -> Vec<usize> {
        let running = self.merge.running;
        let mut is_wanted: Vec<bool> = self.exists.iter().map(|exists| !exists).collect();
        // The handle of a stage that is gone must be lost too, though it is only a table.
        for (root, index) in &running.roots {
            if matches!(root, Root::Stage(_, StagePart::Handle)) && root.mapped(self.merge.id_map).is_none() {
                is_wanted[*index] = false;
            }
        }
        // Variables come before the functions that close over them. The rest keep their order, which `pairs` shows.
        let mut missing: Vec<usize> = (0..running.objects.len()).filter(|index| is_wanted[*index]).collect();
        missing.sort_by_key(|index| {
            let object = &running.objects[*index];
            let is_variable = matches!(object.kind, ObjectKind::Variable(_));
            (!is_variable, object.creation_number)
        });
        missing
    }

    /// Makes each of those objects. Tables and variables are still empty, since they may refer to each other.
    fn make_missing_objects(&mut self, closures: &mut Closures) -> Result<()> {
        for index in self.missing_objects() {
            // The limit on Lua's memory bounds this work, so the budget need not.
            self.host.budget.refill();
            let object = &self.merge.running.objects[index];
            let value = match &object.kind {
                ObjectKind::Table => LuaValue::Table(self.lua.create_table()?),
                ObjectKind::Maths(value) => self.host.lua_value(self.lua, value)?,
                ObjectKind::Variable(_) => self.glue("new_variable")?.call(())?,
                ObjectKind::Function { code: Some(code), .. } => self.make_closure(object, code, closures)?,
                ObjectKind::Function { code: None, .. } => LuaValue::Nil,
                ObjectKind::Coroutine | ObjectKind::Native => self.make_from_recipe(object)?,
            };
            self.exists[index] = !value.is_nil();
            self.made.raw_set(index, value)?;
        }
        Ok(())
    }

    /// Nil if the object has no recipe, or a part of that is lost.
    fn make_from_recipe(&self, object: &HeapObject) -> Result<LuaValue> {
        if object.entries.is_empty() || object.keys_and_values().any(|value| self.is_lost(value)) {
            return Ok(LuaValue::Nil);
        }
        let arguments = object.entries.iter().map(|entry| self.running_value(&entry.value));
        Ok(self.glue("make")?.call(arguments.collect::<Result<Variadic<_>>>()?)?)
    }

    /// A closure of the function's new code over its old variables. Nil if the edit has deleted the function.
    fn make_closure(
        &self,
        function: &HeapObject,
        old_code: &Rc<Prototype>,
        closures: &mut Closures,
    ) -> Result<LuaValue> {
        let Some(new_code) = closures.edited_code.new_version_of(old_code)? else { return Ok(LuaValue::Nil) };
        // The new code may need a local of a call that is over, which the old code did not capture. Then the function
        // keeps its old code.
        for code in [&new_code, old_code] {
            if let Some(variables) = closures.variables_for(function, code) {
                let closure = closures.instantiate(self.lua, code)?;
                self.join_variables(&closure, &variables)?;
                return Ok(closure);
            }
        }
        Ok(LuaValue::Nil)
    }

    fn join_variables(&self, closure: &LuaValue, variables: &[Merged]) -> Result<()> {
        let join = self.glue("join_upvalue")?;
        for (upvalue, variable) in (1..).zip(variables) {
            let shared = self.slot_of(variable)?;
            join.call::<()>((closure, upvalue, shared.closure, shared.upvalue))?;
        }
        Ok(())
    }

    fn slot_of(&self, variable: &Merged) -> Result<UpvalueSlot> {
        let in_new_heap = match variable {
            Merged::Running(value) => self.merge.counterpart_of(value),
            Merged::New(value) => Some(value.clone()),
        };
        let original = in_new_heap.and_then(|value| self.originals.variables.get(&value.as_reference()?));
        // A variable that `glue.new_variable` made is the only upvalue of its function.
        let upvalue = original.map_or(1, |original| original.upvalue);
        Ok(UpvalueSlot { closure: self.merged_value(variable)?, upvalue })
    }

    /// Writes the merged entries of every table and variable.
    fn fill_objects(&self) -> Result<()> {
        for (index, object) in self.merge.running.objects.iter().enumerate() {
            if !self.exists[index] || !object.is_mutable() {
                continue;
            }
            let writes = self.merge.writes(index, &|value| self.is_lost(value));
            if !writes.is_empty() {
                self.host.budget.refill();
                self.fill_object(HeapValue::Reference(index), writes)?;
            }
        }
        Ok(())
    }

    fn fill_object(&self, object: HeapValue, writes: Vec<Write>) -> Result<()> {
        let target = self.running_value(&object)?;
        for Write { key, value } in writes {
            let value = self.merged_value(&value)?;
            match (&target, key) {
                (LuaValue::Table(table), HeapValue::HiddenKey) => table.set_metatable(value.as_table().cloned())?,
                (LuaValue::Table(_), HeapValue::Nil) => {}
                (LuaValue::Table(table), key) => table.raw_set(self.running_value(&key)?, value)?,
                _variable => {
                    let slot = self.slot_of(&Merged::Running(object.clone()))?;
                    self.glue("set_upvalue")?.call::<()>((slot.closure, slot.upvalue, value))?;
                }
            }
        }
        Ok(())
    }

    fn merged_value(&self, value: &Merged) -> Result<LuaValue> {
        match value {
            Merged::Running(value) => self.running_value(value),
            Merged::New(value) => self.new_value(value),
        }
    }

    /// A value of the running heap, in the new state. Nil if it is lost.
    fn running_value(&self, value: &HeapValue) -> Result<LuaValue> {
        if let Some(counterpart) = self.merge.counterpart_of(value) {
            return self.new_value(&counterpart);
        }
        match value {
            HeapValue::Reference(index) => Ok(self.made.raw_get(*index)?),
            _ => Ok(LuaValue::Nil),
        }
    }

    /// A value of the new heap, in the new state.
    fn new_value(&self, value: &HeapValue) -> Result<LuaValue> {
        Ok(match value {
            HeapValue::Nil | HeapValue::HiddenKey => LuaValue::Nil,
            HeapValue::Bool(flag) => LuaValue::Boolean(*flag),
            HeapValue::Integer(integer) => LuaValue::Integer(*integer),
            HeapValue::Number(bits) => LuaValue::Number(f64::from_bits(*bits)),
            HeapValue::String(bytes) => self.string(bytes)?,
            HeapValue::Handle(object) => self.host.handle(self.lua, *object)?,
            HeapValue::Reference(index) => self.originals.values.raw_get(*index)?,
        })
    }

    /// A long string that many entries hold is made only once, so that the copy takes no more memory than the run did.
    fn string(&self, bytes: &Rc<[u8]>) -> Result<LuaValue> {
        if bytes.len() <= LONGEST_SHARED_STRING {
            return Ok(LuaValue::String(self.lua.create_string(bytes)?));
        }
        let address = LuaValue::LightUserData(mlua::LightUserData(bytes.as_ptr().cast_mut().cast()));
        if !self.made.contains_key(&address)? {
            self.made.raw_set(&address, self.lua.create_string(bytes)?)?;
        }
        Ok(self.made.raw_get(address)?)
    }
}
