//! Reads a Lua state's heap into plain data.

use std::ffi::c_void;
use std::rc::Rc;

use mlua::{Function, Lua, LuaString, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::bytecode::Prototype;
use super::object::{Entry, HeapObject, HeapValue, ObjectKind, variable_label};
use super::{Heap, Root};
use crate::engine::error::Result;
use crate::engine::script::align::fingerprint;
use crate::engine::script::convert::simple;
use crate::engine::script::fault::BUILT_IN;
use crate::engine::script::host::Host;
use crate::engine::value::{Text, Value};

type Address = *const c_void;

/// The Lua values that a heap's objects were read from. Holding them keeps their addresses from being used again.
pub struct Originals {
    /// By the objects' indices. For a variable, the value is a function that closes over it.
    pub(super) values: Table,
    /// By the same indices.
    pub(super) variables: FxHashMap<usize, Variable>,
    indices: FxHashMap<Address, usize>,
}

#[derive(Clone)]
pub(super) struct Variable {
    /// Which upvalue it is, from 1, of its function in [`Originals::values`].
    pub upvalue: i64,
    label: Text,
}

/// The capture that was taken when the top level ended.
#[derive(Clone, Copy)]
pub struct TopLevel<'a> {
    pub heap: &'a Heap,
    pub originals: &'a Originals,
}

/// One reading of the heap. An object gets its index when it is first seen, and is read later, in order of index.
struct Capture<'a> {
    host: &'a Host,
    /// None while the top level itself is being captured.
    top_level: Option<TopLevel<'a>>,
    /// The objects that the top level's capture does not have.
    found: Originals,
    /// Each string and each function's code is stored once, however many objects have it.
    strings: FxHashMap<Address, Rc<[u8]>>,
    prototypes: FxHashMap<Rc<[u8]>, Rc<Prototype>>,
    /// The set of tables that belong to the host. It and these three functions come from the glue.
    private_tables: Table,
    recipe_of: Function,
    upvalues: Function,
    get_upvalue: Function,
}

impl Heap {
    /// Reads all that the roots lead to. A capture during play also reads every object that the top level left.
    pub fn capture(
        host: &Host,
        lua: &Lua,
        roots: Vec<(Root, LuaValue)>,
        top_level: Option<TopLevel>,
    ) -> Result<(Heap, Originals)> {
        // A collection could empty a weak table, and so free a string whose address has been noted.
        lua.gc_stop();
        let captured = host.memory.without_limit(|| Capture::new(host, lua, top_level)?.read_all(roots));
        lua.gc_restart();
        captured
    }
}

impl<'a> Capture<'a> {
    fn new(host: &'a Host, lua: &Lua, top_level: Option<TopLevel<'a>>) -> Result<Capture<'a>> {
        let glue = &host.bridge.glue;
        let values = lua.create_table()?;
        Ok(Capture {
            host,
            top_level,
            found: Originals { values, variables: FxHashMap::default(), indices: FxHashMap::default() },
            strings: FxHashMap::default(),
            prototypes: FxHashMap::default(),
            private_tables: glue.raw_get("private")?,
            recipe_of: glue.raw_get("recipe_of")?,
            upvalues: glue.raw_get("upvalues")?,
            get_upvalue: glue.raw_get("get_upvalue")?,
        })
    }

    fn read_all(mut self, roots: Vec<(Root, LuaValue)>) -> Result<(Heap, Originals)> {
        let mut heap = Heap { objects: Vec::new(), roots: Default::default() };
        for (root, value) in roots {
            let index = self.index_of(value.to_pointer(), &value)?;
            heap.roots.insert(root, index);
        }
        while heap.objects.len() < self.next_index() {
            // The limit on Lua's memory bounds this work, so the budget need not.
            self.host.budget.refill();
            let object = self.read_object(heap.objects.len())?;
            heap.objects.push(object);
        }
        Ok((heap, self.found))
    }

    fn next_index(&self) -> usize {
        let top_level_count = self.top_level.map_or(0, |top_level| top_level.heap.objects.len());
        top_level_count + self.found.indices.len()
    }

    /// The index of the object at an address. One that has not been seen before will be read later, from `value`.
    fn index_of(&mut self, address: Address, value: &LuaValue) -> mlua::Result<usize> {
        let in_top_level = self.top_level.and_then(|top_level| top_level.originals.indices.get(&address));
        if let Some(index) = in_top_level.or_else(|| self.found.indices.get(&address)) {
            return Ok(*index);
        }
        let index = self.next_index();
        self.found.indices.insert(address, index);
        self.found.values.raw_set(index, value)?;
        Ok(index)
    }

    fn read_value(&mut self, value: &LuaValue) -> mlua::Result<HeapValue> {
        Ok(match value {
            LuaValue::Nil | LuaValue::Error(_) => HeapValue::Nil,
            LuaValue::Boolean(flag) => HeapValue::Bool(*flag),
            LuaValue::Integer(integer) => HeapValue::Integer(*integer),
            LuaValue::Number(number) => HeapValue::Number(number.to_bits()),
            LuaValue::String(string) => self.read_string(string),
            LuaValue::UserData(_) if let Some(Value::Object(object)) = simple(value) => HeapValue::Handle(object),
            _ => HeapValue::Reference(self.index_of(value.to_pointer(), value)?),
        })
    }

    fn read_string(&mut self, string: &LuaString) -> HeapValue {
        let bytes = self.strings.entry(string.to_pointer()).or_insert_with(|| (*string.as_bytes()).into());
        HeapValue::String(bytes.clone())
    }

    fn read_object(&mut self, index: usize) -> Result<HeapObject> {
        let mut originals = &self.found;
        if let Some(top_level) = self.top_level
            && let Some(object) = top_level.heap.objects.get(index)
        {
            // These kinds never change.
            if matches!(object.kind, ObjectKind::Function { .. } | ObjectKind::Maths(_) | ObjectKind::Native) {
                return Ok(object.clone());
            }
            originals = top_level.originals;
        }
        let value: LuaValue = originals.values.raw_get(index)?;
        let mut entries = Vec::new();
        let kind = match originals.variables.get(&index).cloned() {
            Some(variable) => self.read_variable(variable, &value, &mut entries)?,
            None => self.read_contents(&value, &mut entries)?,
        };
        entries.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(HeapObject { kind, creation_number: self.host.memory.creation_number(&value), entries })
    }

    /// `closure` is a function that closes over the variable.
    fn read_variable(
        &mut self,
        variable: Variable,
        closure: &LuaValue,
        entries: &mut Vec<Entry>,
    ) -> Result<ObjectKind> {
        let (_name, value): (LuaValue, LuaValue) = self.get_upvalue.call((closure, variable.upvalue))?;
        entries.push(Entry { key: HeapValue::HiddenKey, value: self.read_value(&value)? });
        Ok(ObjectKind::Variable(variable.label))
    }

    /// Reads any object that is not a variable.
    fn read_contents(&mut self, value: &LuaValue, entries: &mut Vec<Entry>) -> Result<ObjectKind> {
        Ok(match value {
            LuaValue::Table(table) if !self.private_tables.raw_get::<bool>(table)? => {
                self.read_table(table, entries)?;
                ObjectKind::Table
            }
            LuaValue::Function(function) if let Some(kind) = self.read_function(function, entries)? => kind,
            LuaValue::UserData(_) if let Some(maths) = simple(value) => ObjectKind::Maths(Rc::new(maths)),
            _ => {
                if let Some(recipe) = self.recipe_of.call::<Option<Table>>(value)? {
                    self.read_table(&recipe, entries)?;
                }
                if value.is_thread() { ObjectKind::Coroutine } else { ObjectKind::Native }
            }
        })
    }

    fn read_table(&mut self, table: &Table, entries: &mut Vec<Entry>) -> mlua::Result<()> {
        if let Some(metatable) = table.metatable() {
            let value = self.read_value(&LuaValue::Table(metatable))?;
            entries.push(Entry { key: HeapValue::HiddenKey, value });
        }
        table.for_each(|key: LuaValue, value: LuaValue| {
            entries.push(Entry { key: self.read_value(&key)?, value: self.read_value(&value)? });
            Ok(())
        })
    }

    /// None for a function that is not written in Lua.
    fn read_function(&mut self, function: &Function, entries: &mut Vec<Entry>) -> Result<Option<ObjectKind>> {
        let (chunk_name, line, upvalues): (LuaString, i64, Option<Table>) = self.upvalues.call(function)?;
        let Some(upvalues) = upvalues else { return Ok(None) };

        // `upvalues` lists each variable's identity, and then its name.
        let closure = LuaValue::Function(function.clone());
        for upvalue in 1..=upvalues.raw_len() as i64 / 2 {
            let identity: LuaValue = upvalues.raw_get(2 * upvalue - 1)?;
            let name: LuaString = upvalues.raw_get(2 * upvalue)?;
            let index_if_new = self.next_index();
            let index = self.index_of(identity.to_pointer(), &closure)?;
            if index == index_if_new {
                let label = variable_label(&chunk_name.to_string_lossy(), &name.to_string_lossy());
                self.found.variables.insert(index, Variable { upvalue, label });
            }
            entries.push(Entry { key: self.read_string(&name), value: HeapValue::Reference(index) });
        }

        // A built-in function of the top level's is never edited, and the next top level makes it again.
        if self.top_level.is_none() && chunk_name.as_bytes().starts_with(BUILT_IN.as_bytes()) {
            let fingerprint = fingerprint((&*chunk_name.as_bytes(), line));
            return Ok(Some(ObjectKind::Function { fingerprint, code: None }));
        }
        let dump: Rc<[u8]> = function.dump(false).into();
        let code = self.prototypes.entry(dump.clone()).or_insert_with(|| Prototype::read(dump));
        Ok(Some(ObjectKind::Function { fingerprint: code.fingerprint, code: Some(code.clone()) }))
    }
}
