//! Converts Lua values to the world's, and back. Tables are read raw, so converting never runs a script's code.

use std::rc::Rc;

use glam::DMat4;
use mlua::{AnyUserData, Lua, Table, Value as LuaValue};

use super::host::Host;
use super::stack::{self, Item, Metatables, Slot};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::value::{ActionId, Key, NodeId, Object, StageId, Text, TextureId, Value, ViewId};

/// What converting one entry of a table costs, in Lua instructions.
pub const ENTRY_COST: i64 = 20;
/// The bytes of a string that can be copied for the cost of one instruction.
const BYTES_PER_INSTRUCTION: i64 = 8;
/// The bits of a serial number that lie below the object's kind.
const ID_BITS: u32 = 60;

/// A whole number for each object, in order of kind and then of creation.
pub fn serial(object: Object) -> i64 {
    let (kind, id) = match object {
        Object::Node(NodeId(Key(id))) => (0, id),
        Object::View(ViewId(id)) => (1, id.into()),
        Object::Stage(StageId(Key(id))) => (2, id),
        Object::Texture(TextureId(id)) => (3, id.into()),
        Object::Action(ActionId(id)) => (4, id),
        Object::Environment => (5, 0),
        Object::Morphs(NodeId(Key(id))) => (6, id),
        Object::Time => (7, 0),
    };
    (kind << ID_BITS | id) as i64
}

/// Converts a value that has no parts. None for a table of the script's own, and for what cannot leave Lua.
pub fn simple(value: &LuaValue) -> Option<Value> {
    match value {
        LuaValue::Nil => Some(Value::Nil),
        LuaValue::Boolean(flag) => Some(Value::Bool(*flag)),
        LuaValue::Integer(integer) => Some(Value::Integer(*integer)),
        LuaValue::Number(number) => Some(Value::Number(*number)),
        LuaValue::String(text) => Some(Value::Text((*text.to_str().ok()?).into())),
        LuaValue::UserData(data) => from_userdata(data, value),
        // `time` and a Lua stage's handle are tables, whose metatables hold the real handles.
        LuaValue::Table(table) => simple(&LuaValue::UserData(table.metatable()?.raw_get("object").ok()?)),
        _ => None,
    }
}

/// `value` is `data` itself.
fn from_userdata(data: &AnyUserData, value: &LuaValue) -> Option<Value> {
    let lua = data.weak_lua().upgrade();
    let metatables = lua.app_data_ref::<Rc<Metatables>>()?;
    stack::with_slot(&lua, value, |slot| plain_item(slot.read(&metatables))).ok()?
}

/// None for a string, a table, and what cannot leave Lua.
#[inline(always)]
fn plain_item(item: Item) -> Option<Value> {
    Some(match item {
        Item::Nil => Value::Nil,
        Item::Bool(flag) => Value::Bool(flag),
        Item::Integer(integer) => Value::Integer(integer),
        Item::Number(number) => Value::Number(number),
        Item::Vec3(vector) => Value::Vec3(vector),
        Item::Quat(quat) => Value::Quat(quat),
        Item::Mat4(columns) => Value::Mat4(Rc::new(DMat4::from_cols_array(columns))),
        Item::Handle(object) => Value::Object(object),
        Item::String(_) | Item::Table | Item::Other => return None,
    })
}

/// The keys of a table that are strings or numbers, as sorted text.
pub fn sorted_names(table: &Table) -> Vec<String> {
    let mut names: Vec<String> = table.pairs::<String, LuaValue>().flatten().map(|(name, _)| name).collect();
    names.sort();
    names
}

/// A key as a message shows it.
pub fn key_text(key: &LuaValue) -> String {
    match simple(key) {
        Some(Value::Text(text)) => text.to_string(),
        Some(other) => other.to_string(),
        None => Value::Opaque(key.type_name()).to_string(),
    }
}

/// Converts one value with all the tables in it, within the limits on their depth and their size.
struct Converter<'a> {
    host: &'a Host,
    /// The entries of tables so far.
    entries: usize,
}

impl Converter<'_> {
    /// `depth` counts the tables round the value. Within a `rig`, a function is a stage.
    fn value(&mut self, slot: Slot, depth: usize, in_rig: bool) -> Result<Value> {
        match slot.read(&self.host.bridge.metatables) {
            Item::Handle(object) => self.object(object),
            Item::String(bytes) => self.text(bytes),
            Item::Table => self.table_or_handle(slot, depth, in_rig),
            item => match plain_item(item) {
                Some(value) => Ok(value),
                None => self.other(slot, in_rig),
            },
        }
    }

    /// The same for a value that is not on the stack.
    fn held_value(&mut self, value: &LuaValue, depth: usize, in_rig: bool) -> Result<Value> {
        let lua = self.host.bridge.glue.weak_lua().upgrade();
        stack::with_slot(&lua, value, |slot| self.value(slot, depth, in_rig))?
    }

    fn object(&self, object: Object) -> Result<Value> {
        self.host.require_alive(object)?;
        self.host.world_mut().wake_object(object);
        Ok(Value::Object(object))
    }

    fn text(&self, bytes: &[u8]) -> Result<Value> {
        let text = self.host.texts.text(bytes).ok_or_else(|| invalid!("this text is not UTF-8"))?;
        self.host.charge(text.len() as i64 / BYTES_PER_INSTRUCTION)?;
        Ok(Value::Text(text))
    }

    #[cold]
    fn other(&self, slot: Slot, in_rig: bool) -> Result<Value> {
        match slot.to_lua() {
            LuaValue::Function(function) if in_rig => {
                Ok(Value::Object(Object::Stage(self.host.function_stage(&function)?)))
            }
            other => Ok(Value::Opaque(other.type_name())),
        }
    }

    #[inline(never)]
    fn table_or_handle(&mut self, table: Slot, depth: usize, in_rig: bool) -> Result<Value> {
        if !table.metatable_address().is_null()
            && let Some(Value::Object(object)) = simple(&table.to_lua())
        {
            return self.object(object);
        }
        self.table(table, depth + 1, in_rig)
    }

    /// Lua's own order of a table's entries differs from run to run. So the entries' errors are held back until the
    /// entries are sorted, and the functions in a rig, which become stages with ids, are converted in sorted order.
    fn table(&mut self, table: Slot, depth: usize, in_rig: bool) -> Result<Value> {
        let max_depth = limits::TABLE_DEPTH;
        ensure!(depth <= max_depth, "a table holds itself, or is nested more than {max_depth} deep");
        let mut items = Vec::new();
        let mut fields = Vec::new();
        let mut rig_items = Vec::new();
        let has_plain_keys = table.all_entries(|key, value| {
            self.count_entry()?;
            match key.read(&self.host.bridge.metatables) {
                Item::Integer(index) if in_rig => rig_items.push((index, value.to_lua())),
                Item::Integer(index) => items.push((index, self.value(value, depth, false))),
                Item::String(bytes) if let Some(name) = self.host.texts.text(bytes) => {
                    let converted = self.value(value, depth, &*name == "rig");
                    fields.push((name, converted));
                }
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        if !has_plain_keys {
            return Ok(Value::Opaque("table whose keys are not all names or all numbers"));
        }
        rig_items.sort_by_key(|(index, _)| *index);
        for (index, value) in rig_items {
            items.push((index, self.held_value(&value, depth, true)));
        }

        if fields.is_empty() {
            list_of(items)
        } else if items.is_empty() {
            record_of(fields, depth == 1)
        } else {
            Ok(Value::Opaque("table that mixes named and unnamed entries"))
        }
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entries += 1;
        let max_entries = limits::TABLE_ENTRIES;
        ensure!(self.entries <= max_entries, "a table is over the limit of {max_entries} entries");
        self.host.charge(ENTRY_COST)
    }
}

fn list_of(mut items: Vec<(i64, Result<Value>)>) -> Result<Value> {
    items.sort_by_key(|(index, _)| *index);
    if items.iter().zip(1..).any(|((index, _), expected)| *index != expected) {
        return Ok(Value::Opaque("list with a gap or a nil in it"));
    }
    items.into_iter().map(|(_, item)| item).collect::<Result<_>>().map(Value::List)
}

/// An error names the field at fault only in the outermost table, whose fields are the call's options.
fn record_of(mut fields: Vec<(Text, Result<Value>)>, is_outermost: bool) -> Result<Value> {
    fields.sort_by(|(name, _), (other_name, _)| name.cmp(other_name));
    let checked = fields.into_iter().map(|(name, value)| match value {
        Ok(value) => Ok((name, value)),
        Err(error) if is_outermost => Err(error.within(name)),
        Err(error) => Err(error),
    });
    checked.collect::<Result<_>>().map(Value::Record)
}

impl Host {
    #[inline]
    pub fn require_alive(&self, object: Object) -> Result<()> {
        ensure!(self.world().is_alive(object), "this node has been destroyed");
        Ok(())
    }

    /// Converts a Lua value. It refuses nodes that have been destroyed.
    pub fn value(&self, value: &LuaValue) -> Result<Value> {
        Converter { host: self, entries: 0 }.held_value(value, 0, false)
    }

    /// The same for a value on the stack.
    #[inline]
    pub fn slot_value(&self, slot: Slot) -> Result<Value> {
        Converter { host: self, entries: 0 }.value(slot, 0, false)
    }

    /// Converts what is written to a property, with the property's name in any error.
    pub fn property_value(&self, name: &str, slot: Slot) -> Result<Value> {
        Converter { host: self, entries: 0 }.value(slot, 1, name == "rig").map_err(|error| error.within(name))
    }

    /// The Lua value that stands for an object.
    pub fn handle(&self, lua: &Lua, object: Object) -> Result<LuaValue> {
        self.lua_value(lua, &Value::Object(object))
    }

    pub fn lua_value(&self, lua: &Lua, value: &Value) -> Result<LuaValue> {
        stack::make_value(lua, |stack| stack.push(self, value))
    }
}
