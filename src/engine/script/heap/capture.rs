//! Reads a Lua state's heap.

use std::ffi::c_void;
use std::rc::Rc;

use mlua::{Function, Lua, LuaString, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::{Heap, Item, Kind, Prototype, Root, Thing};
use crate::engine::error::Result;
use crate::engine::script::align::fingerprint;
use crate::engine::script::convert::simple;
use crate::engine::script::fault::BUILT_IN;
use crate::engine::script::host::Host;
use crate::engine::value::{Text, Value};

/// The things of a capture, in their Lua state. Holding them keeps their addresses from being used again.
pub struct Originals {
    /// By their numbers. For a variable, this holds a function that closes over it.
    pub(super) values: Table,
    /// For each variable, its place among that function's upvalues, and its file and name.
    pub(super) variables: FxHashMap<usize, (i64, Text)>,
    numbers: FxHashMap<*const c_void, usize>,
}

struct Capture<'a> {
    host: &'a Host,
    /// The capture of the top level, if this is a later one.
    top_level: Option<(&'a Heap, &'a Originals)>,
    /// The things that the top level's capture does not have.
    found: Originals,
    /// Each string and each function's code is held once, however many things have it.
    strings: FxHashMap<*const c_void, Rc<[u8]>>,
    code: FxHashMap<Rc<[u8]>, Rc<Prototype>>,
    /// From the glue.
    private: Table,
    recipe_of: Function,
    upvalues: Function,
    get_upvalue: Function,
}

impl Heap {
    /// Reads all that the roots lead to. A later capture also reads every thing of the top level's.
    pub fn capture(
        host: &Host,
        lua: &Lua,
        roots: Vec<(Root, LuaValue)>,
        top_level: Option<(&Heap, &Originals)>,
    ) -> Result<(Heap, Originals)> {
        // A collection could empty a weak table, and so free a string whose address has been noted.
        lua.gc_stop();
        let captured = host.memory.without_limit(|| Capture::new(host, lua, top_level)?.read(roots));
        lua.gc_restart();
        captured
    }
}

impl<'a> Capture<'a> {
    fn new(host: &'a Host, lua: &Lua, top_level: Option<(&'a Heap, &'a Originals)>) -> Result<Capture<'a>> {
        let glue = &host.bridge.glue;
        Ok(Capture {
            host,
            top_level,
            found: Originals {
                values: lua.create_table()?,
                variables: Default::default(),
                numbers: Default::default(),
            },
            strings: Default::default(),
            code: Default::default(),
            private: glue.raw_get("private")?,
            recipe_of: glue.raw_get("recipe_of")?,
            upvalues: glue.raw_get("upvalues")?,
            get_upvalue: glue.raw_get("get_upvalue")?,
        })
    }

    fn read(mut self, roots: Vec<(Root, LuaValue)>) -> Result<(Heap, Originals)> {
        let mut heap = Heap { things: Vec::new(), roots: Default::default() };
        for (root, value) in roots {
            heap.roots.insert(root, self.number(value.to_pointer(), &value)?);
        }
        while heap.things.len() < self.count() {
            // The heap's own limit bounds this work.
            self.host.budget.refill();
            heap.things.push(self.thing(heap.things.len())?);
        }
        Ok((heap, self.found))
    }

    /// How many things have been given a number.
    fn count(&self) -> usize {
        self.top_level.map_or(0, |(heap, _)| heap.things.len()) + self.found.numbers.len()
    }

    fn known_number(&self, address: *const c_void) -> Option<usize> {
        let at_top_level = self.top_level.and_then(|(_, originals)| originals.numbers.get(&address));
        at_top_level.or_else(|| self.found.numbers.get(&address)).copied()
    }

    /// The number of the thing at an address. A new one will be read later, from `value`.
    fn number(&mut self, address: *const c_void, value: &LuaValue) -> mlua::Result<usize> {
        if let Some(number) = self.known_number(address) {
            return Ok(number);
        }
        let number = self.count();
        self.found.numbers.insert(address, number);
        self.found.values.raw_set(number, value)?;
        Ok(number)
    }

    fn item(&mut self, value: &LuaValue) -> mlua::Result<Item> {
        Ok(match value {
            LuaValue::Nil | LuaValue::Error(_) => Item::Nil,
            LuaValue::Boolean(flag) => Item::Bool(*flag),
            LuaValue::Integer(integer) => Item::Integer(*integer),
            LuaValue::Number(number) => Item::Number(number.to_bits()),
            LuaValue::String(string) => self.string(string),
            LuaValue::UserData(_) if let Some(Value::Object(object)) = simple(value) => Item::Object(object),
            _ => Item::Thing(self.number(value.to_pointer(), value)?),
        })
    }

    fn string(&mut self, string: &LuaString) -> Item {
        Item::String(self.strings.entry(string.to_pointer()).or_insert_with(|| (*string.as_bytes()).into()).clone())
    }

    fn thing(&mut self, number: usize) -> Result<Thing> {
        let at_top_level = self.top_level.and_then(|(heap, originals)| Some((heap.things.get(number)?, originals)));
        if let Some((thing, _)) = at_top_level
            && matches!(thing.kind, Kind::Function { .. } | Kind::Maths(_) | Kind::Native)
        {
            // These never change.
            return Ok(thing.clone());
        }
        let originals = at_top_level.map_or(&self.found, |(_, originals)| originals);
        let value: LuaValue = originals.values.raw_get(number)?;
        let mut entries = Vec::new();
        let kind = match (originals.variables.get(&number).cloned(), &value) {
            (Some((place, label)), _) => {
                let (_, held): (LuaValue, LuaValue) = self.get_upvalue.call((&value, place))?;
                entries.push((Item::Inner, self.item(&held)?));
                Kind::Variable(label)
            }
            (_, LuaValue::Table(table)) if !self.private.raw_get::<bool>(table)? => {
                self.read_table(table, &mut entries)?;
                Kind::Table
            }
            (_, LuaValue::Function(function)) if let Some(kind) = self.read_function(function, &mut entries)? => kind,
            (_, LuaValue::UserData(_)) if let Some(maths) = simple(&value) => Kind::Maths(Rc::new(maths)),
            _ => {
                if let Some(recipe) = self.recipe_of.call::<Option<Table>>(&value)? {
                    self.read_table(&recipe, &mut entries)?;
                }
                if value.is_thread() { Kind::Coroutine } else { Kind::Native }
            }
        };
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Thing { kind, creation_number: self.host.memory.creation_number(&value), entries })
    }

    fn read_table(&mut self, table: &Table, entries: &mut Vec<(Item, Item)>) -> mlua::Result<()> {
        if let Some(metatable) = table.metatable() {
            entries.push((Item::Inner, self.item(&LuaValue::Table(metatable))?));
        }
        table.for_each(|key: LuaValue, value: LuaValue| {
            entries.push((self.item(&key)?, self.item(&value)?));
            Ok(())
        })
    }

    /// None for a function that is not written in Lua.
    fn read_function(&mut self, function: &Function, entries: &mut Vec<(Item, Item)>) -> Result<Option<Kind>> {
        let (source, line, upvalues): (LuaString, i64, Option<Table>) = self.upvalues.call(function)?;
        let Some(upvalues) = upvalues else { return Ok(None) };
        let holder = LuaValue::Function(function.clone());
        for place in 1..=upvalues.raw_len() as i64 / 2 {
            let identity: LuaValue = upvalues.raw_get(2 * place - 1)?;
            let name: LuaString = upvalues.raw_get(2 * place)?;
            let count_before = self.count();
            let variable = self.number(identity.to_pointer(), &holder)?;
            if variable == count_before {
                let label = variable_label(&source.to_string_lossy(), &name.to_string_lossy());
                self.found.variables.insert(variable, (place, label));
            }
            entries.push((self.string(&name), Item::Thing(variable)));
        }
        if self.top_level.is_none() && source.as_bytes().starts_with(BUILT_IN.as_bytes()) {
            return Ok(Some(Kind::Function { fingerprint: fingerprint((&*source.as_bytes(), line)), code: None }));
        }
        let dump: Rc<[u8]> = function.dump(false).into();
        let code = self.code.entry(dump.clone()).or_insert_with(|| Prototype::read(dump));
        Ok(Some(Kind::Function { fingerprint: code.fingerprint, code: Some(code.clone()) }))
    }
}

/// What a variable is known by from one version of a script to the next.
pub(super) fn variable_label(source: &str, name: &str) -> Text {
    format!("{source} {name}").into()
}
