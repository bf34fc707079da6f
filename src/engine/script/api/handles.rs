//! What Lua can do with an object's handle: read and write its properties, and find its methods. `time` is one too.

use std::rc::Rc;

use mlua::{Lua, Table, UserDataFields, UserDataMethods, Value as LuaValue};

use super::{Api, Call};
use crate::engine::error::{Result, invalid};
use crate::engine::script::budget::{CALL_COST, SEARCH_COST};
use crate::engine::script::convert::{Handle, key_text, sorted_names};
use crate::engine::script::diagnose::{caller_line, raise};
use crate::engine::script::host::Host;
use crate::engine::value::{Object, Text, Value};

/// The table of methods for each kind of object that has any.
struct Methods {
    node: Table,
    view: Table,
    stage: Table,
    action: Table,
}

impl Methods {
    fn of(&self, object: Object) -> Option<&Table> {
        match object {
            Object::Node(_) => Some(&self.node),
            Object::View(_) => Some(&self.view),
            Object::Stage(_) => Some(&self.stage),
            Object::Action(_) => Some(&self.action),
            _ => None,
        }
    }
}

pub fn install(api: &Api) -> Result<()> {
    install_action_methods(api)?;
    register_handle_type(api)?;
    // `time` holds a handle, so it must be made after their type has been registered.
    install_time(api)
}

fn install_action_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.action.pause", |call| {
        let action = call.this()?;
        call.world().set_paused(action, true)
    })?;
    api.function("glue.methods.action.resume", |call| {
        let action = call.this()?;
        call.world().set_paused(action, false)
    })?;
    api.function("glue.methods.action.cancel", |call| {
        let action = call.this()?;
        call.world().cancel(action);
        Ok(())
    })?;
    api.function("glue.methods.action.finish", |call| {
        let action = call.this()?;
        call.world().finish(action)
    })
}

fn register_handle_type(api: &Api) -> Result<()> {
    let methods = Methods {
        node: api.table("glue.methods.node")?,
        view: api.table("glue.methods.view")?,
        stage: api.table("glue.methods.stage")?,
        action: api.table("glue.methods.action")?,
    };
    Ok(api.lua.register_userdata_type::<Handle>(|handle| {
        handle.add_meta_field("__name", "scene object");

        let host = Rc::clone(api.host);
        handle.add_meta_method("__index", move |lua, &Handle(object), key: LuaValue| {
            property_key(lua, &host, object, key)
                .and_then(|key| read_member(lua, &host, methods.of(object), object, &key))
                .map_err(|error| raise(lua, error))
        });

        let host = Rc::clone(api.host);
        handle.add_meta_method("__newindex", move |lua, &Handle(object), (key, value): (LuaValue, LuaValue)| {
            property_key(lua, &host, object, key)
                .and_then(|key| write_property(lua, &host, object, &key, &value))
                .map_err(|error| raise(lua, error))?;
            Ok(())
        });

        let host = Rc::clone(api.host);
        handle.add_meta_method("__tostring", move |_, &Handle(object), ()| Ok(describe(&host, object)));
    })?)
}

fn install_time(api: &Api) -> Result<()> {
    let read = |call: &Call| match call.raw(1).as_string() {
        // Scripts read these two in every tick, so they skip the search among the properties.
        Some(name) if name == "now" => Ok(LuaValue::Number(call.host.world().clock.now().seconds())),
        Some(name) if name == "dt" => Ok(LuaValue::Number(call.host.world().clock.dt())),
        _ => read_member(call.lua, call.host, None, Object::Time, call.raw(1)),
    };
    let write = |call: &Call| {
        write_property(call.lua, call.host, Object::Time, call.raw(1), call.raw(2))?;
        Ok(())
    };
    let metatable = api.seal("time")?;
    metatable.raw_set("object", api.host.handle(api.lua, Object::Time)?)?;
    metatable.raw_set("__index", api.closure("", read)?)?;
    metatable.raw_set("__newindex", api.closure("time", write)?)?;
    Ok(())
}

/// Turns a morph's number into its name. Any other key stays as it is.
#[inline]
pub fn property_key(lua: &Lua, host: &Host, object: Object, key: LuaValue) -> Result<LuaValue> {
    match (object, &key) {
        (Object::Morphs(_), LuaValue::Integer(number)) => morph_name(lua, host, object, *number),
        _ => Ok(key),
    }
}

fn morph_name(lua: &Lua, host: &Host, morphs: Object, number: i64) -> Result<LuaValue> {
    host.require_alive(morphs)?;
    let names = host.world().morph_names(morphs).to_vec();
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    let name = index.and_then(|index| names.get(index));
    let name = name.ok_or_else(|| invalid!("there is no morph {number}: the model has {}", names.len()))?;
    Ok(LuaValue::String(lua.create_string(&**name)?))
}

/// A method, or the value of a property.
fn read_member(lua: &Lua, host: &Host, methods: Option<&Table>, object: Object, key: &LuaValue) -> Result<LuaValue> {
    host.charge(CALL_COST)?;
    if let Some(methods) = methods {
        let method: LuaValue = methods.raw_get(key)?;
        if !method.is_nil() {
            return Ok(method);
        }
    }
    if let Some(name) = key.as_string().and_then(|name| name.to_str().ok()) {
        let value = host.world_mut().read(object, &name)?;
        if let Some(value) = value {
            let needs_measuring = matches!(&*name, "height" | "eyes" | "length");
            host.charge(if needs_measuring { SEARCH_COST } else { 0 })?;
            return host.lua_value(lua, &value);
        }
        // This is the one property that a destroyed node still has.
        if matches!(object, Object::Node(_)) && &*name == "destroyed" {
            return Ok(LuaValue::Boolean(!host.world().is_alive(object)));
        }
    }
    host.require_alive(object)?;
    let method_names = methods.map(sorted_names).unwrap_or_default();
    Err(host.world().unknown_property(object, "property", &key_text(key), method_names.iter().map(String::as_str)))
}

/// Returns the value as it was converted.
pub fn write_property(lua: &Lua, host: &Host, object: Object, key: &LuaValue, value: &LuaValue) -> Result<Value> {
    host.charge(CALL_COST)?;
    host.require_alive(object)?;
    let Some(name) = key.as_string().and_then(|name| name.to_str().ok()) else {
        return Err(invalid!("{} is no property", key_text(key)));
    };
    let value = host.property_value(&name, value)?;
    // Text may name a file, and a list may hold the functions of a rig.
    if matches!(object, Object::View(_)) || matches!(value, Value::Text(_) | Value::List(_) | Value::Object(_)) {
        host.idle.note_effect();
    }
    // Writing a view's `camera` begins a shot, which remembers its line.
    if let Object::View(_) = object {
        host.world_mut().clock.caller.source = caller_line(lua).unwrap_or_default();
    }
    host.world_mut().assign(object, &name, &value)?;
    host.catch_up(lua)?;
    Ok(value)
}

/// What `tostring` gives.
fn describe(host: &Host, object: Object) -> String {
    let world = host.world();
    let name = || world.get(object, "name").and_then(|name| name.to::<Text>()).unwrap_or_default();
    match object {
        Object::Node(id) => match world.scene.get(id) {
            Some(node) => format!("{} '{}'", node.kind(), node.name()),
            None => "destroyed node".into(),
        },
        Object::View(_) => format!("view '{}'", name()),
        Object::Texture(_) => format!("texture '{}'", name()),
        Object::Stage(id) => format!("{} stage", world.cameras.stage(id).map_or("destroyed", |stage| stage.kind())),
        Object::Action(_) => "action".into(),
        Object::Environment => "environment".into(),
        Object::Morphs(_) => "morphs".into(),
        Object::Time => "time".into(),
    }
}
