//! Lua values to the world's, and back. Tables are read raw, so converting never runs a script's code.

use std::any::TypeId;
use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};
use mlua::{Lua, Table, Value as LuaValue};

use super::host::Host;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::value::{Object, Text, Value};

/// An object as Lua holds it.
pub struct Handle(pub Object);

/// A whole number for each object, in order of kind and then of creation.
pub fn serial(object: Object) -> i64 {
    let (kind, id) = match object {
        Object::Node(id) => (0, id.0.0),
        Object::View(id) => (1, id.0.into()),
        Object::Stage(id) => (2, id.0.0),
        Object::Texture(id) => (3, id.0.into()),
        Object::Action(id) => (4, id.0),
        Object::Environment => (5, 0),
        Object::Morphs(id) => (6, id.0.0),
        Object::Time => (7, 0),
    };
    (kind << 60 | id) as i64
}

/// The value, unless it is a table of the script's own or something else that cannot leave Lua.
pub fn simple(value: &LuaValue) -> Option<Value> {
    Some(match value {
        LuaValue::Nil => Value::Nil,
        LuaValue::Boolean(flag) => Value::Bool(*flag),
        LuaValue::Integer(integer) => Value::Integer(*integer),
        LuaValue::Number(number) => Value::Number(*number),
        LuaValue::String(text) => Value::Text((*text.to_str().ok()?).into()),
        LuaValue::UserData(data) => match data.type_id()? {
            kind if kind == TypeId::of::<DVec3>() => data.borrow_scoped(|it| Value::Vec3(*it)),
            kind if kind == TypeId::of::<DQuat>() => data.borrow_scoped(|it| Value::Quat(*it)),
            kind if kind == TypeId::of::<DMat4>() => data.borrow_scoped(|it| Value::Mat4(Rc::new(*it))),
            _ => data.borrow_scoped(|it: &Handle| Value::Object(it.0)),
        }
        .ok()?,
        // `time` and a Lua stage's handle are tables, whose metatables hold the real handles.
        LuaValue::Table(table) => return simple(&LuaValue::UserData(table.metatable()?.raw_get("object").ok()?)),
        _ => return None,
    })
}

struct Reading<'a> {
    host: &'a Host,
    entries: usize,
}

impl Reading<'_> {
    fn value(&mut self, value: &LuaValue, depth: usize, in_rig: bool) -> Result<Value> {
        match (simple(value), value) {
            (Some(Value::Object(object)), _) if !self.host.world().is_alive(object) => {
                Err(invalid!("this node has been destroyed"))
            }
            (Some(Value::Text(text)), _) => self.host.charge(text.len() as i64 / 8).map(|()| Value::Text(text)),
            (Some(value), _) => Ok(value),
            (_, LuaValue::Table(table)) => self.table(table, depth + 1, in_rig),
            (_, LuaValue::Function(function)) if in_rig => {
                self.host.function_stage(function).map(|id| Value::Object(Object::Stage(id)))
            }
            (_, LuaValue::String(_)) => Err(invalid!("this text is not UTF-8")),
            (_, other) => Ok(Value::Opaque(other.type_name())),
        }
    }

    fn table(&mut self, table: &Table, depth: usize, in_rig: bool) -> Result<Value> {
        ensure!(
            depth <= limits::TABLE_DEPTH,
            "a table holds itself, or is nested more than {} deep",
            limits::TABLE_DEPTH
        );
        let mut items = Vec::new();
        let mut fields = Vec::new();
        let mut functions = Vec::new();
        for pair in table.pairs::<LuaValue, LuaValue>() {
            let (key, value) = pair?;
            self.entries += 1;
            ensure!(
                self.entries <= limits::TABLE_ENTRIES,
                "a table is over the limit of {} entries",
                limits::TABLE_ENTRIES
            );
            self.host.charge(20)?;
            match simple(&key) {
                // Functions become stages, whose ids must not depend on the order of Lua's tables.
                Some(Value::Integer(index)) if in_rig => functions.push((index, value)),
                Some(Value::Integer(index)) => items.push((index, self.value(&value, depth, false))),
                Some(Value::Text(name)) => fields.push((name.clone(), self.value(&value, depth, &*name == "rig"))),
                _ => return Ok(Value::Opaque("table whose keys are not all names or all numbers")),
            }
        }
        functions.sort_by_key(|item| item.0);
        items.extend(functions.into_iter().map(|(index, value)| (index, self.value(&value, depth, true))));
        items.sort_by_key(|item| item.0);
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        if !fields.is_empty() && !items.is_empty() {
            return Ok(Value::Opaque("table that mixes named and unnamed entries"));
        }
        if !fields.is_empty() {
            let named = |(name, value): (Text, Result<Value>)| {
                Ok((name.clone(), value.map_err(|error| if depth == 1 { error.within(name) } else { error })?))
            };
            return fields.into_iter().map(named).collect::<Result<_>>().map(Value::Record);
        }
        if items.iter().zip(1..).any(|(item, expected)| item.0 != expected) {
            return Ok(Value::Opaque("list with a gap or a nil in it"));
        }
        items.into_iter().map(|item| item.1).collect::<Result<_>>().map(Value::List)
    }
}

impl Host {
    /// Refuses nodes that have been destroyed.
    pub fn value(&self, value: &LuaValue) -> Result<Value> {
        Reading { host: self, entries: 0 }.value(value, 0, false)
    }

    /// The value of a property, among whose spellings `rig` has functions.
    pub fn property_value(&self, name: &str, value: &LuaValue) -> Result<Value> {
        Reading { host: self, entries: 0 }.value(value, 1, name == "rig").map_err(|error| error.within(name))
    }

    pub fn handle(&self, lua: &Lua, object: Object) -> Result<LuaValue> {
        if let Object::Stage(id) = object
            && let Some(handle) = self.stages.borrow().handle_of(id)
        {
            return Ok(handle);
        }
        let mut handle: LuaValue = self.bridge.handles.raw_get(serial(object))?;
        if handle.is_nil() {
            handle = LuaValue::UserData(lua.create_any_userdata(Handle(object))?);
            self.bridge.handles.raw_set(serial(object), &handle)?;
        }
        Ok(handle)
    }

    pub fn lua_value(&self, lua: &Lua, value: &Value) -> Result<LuaValue> {
        Ok(match value {
            Value::Nil | Value::Opaque(_) => LuaValue::Nil,
            Value::Bool(flag) => LuaValue::Boolean(*flag),
            Value::Integer(integer) => LuaValue::Integer(*integer),
            Value::Number(number) => LuaValue::Number(*number),
            Value::Text(text) => LuaValue::String(lua.create_string(&**text)?),
            Value::Vec3(vector) => LuaValue::UserData(lua.create_any_userdata(*vector)?),
            Value::Quat(quat) => LuaValue::UserData(lua.create_any_userdata(*quat)?),
            Value::Mat4(matrix) => LuaValue::UserData(lua.create_any_userdata(**matrix)?),
            Value::Object(object) => self.handle(lua, *object)?,
            Value::List(items) => {
                self.charge(20 * items.len() as i64)?;
                let table = lua.create_table_with_capacity(items.len(), 0)?;
                (1..).zip(items).try_for_each(|(index, item)| {
                    Ok::<_, crate::engine::error::Error>(table.raw_seti(index, self.lua_value(lua, item)?)?)
                })?;
                LuaValue::Table(table)
            }
            Value::Record(fields) => {
                let table = lua.create_table_with_capacity(0, fields.len())?;
                for (name, field) in fields {
                    table.raw_set(&**name, self.lua_value(lua, field)?)?;
                }
                LuaValue::Table(table)
            }
        })
    }
}
