//! Reading and writing an object's properties, `time`'s included, and the methods of actions.

use std::rc::Rc;

use mlua::{Lua, Table, UserDataFields, UserDataMethods, Value as LuaValue};

use super::{Api, CALL_COST, Call, SEARCH_COST, key_text, names_in};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::script::convert::{Handle, simple};
use crate::engine::script::fault::{caller, raise};
use crate::engine::script::host::Host;
use crate::engine::value::{ActionId, Object, Text, Value};

/// The methods of nodes, views, stages and actions.
struct Methods([Table; 4]);

impl Methods {
    fn of(&self, object: Object) -> Option<&Table> {
        self.0.get(match object {
            Object::Node(_) => 0,
            Object::View(_) => 1,
            Object::Stage(_) => 2,
            Object::Action(_) => 3,
            _ => 4,
        })
    }
}

/// A key as a property's name. A morph goes by its number too.
pub fn named(lua: &Lua, host: &Host, object: Object, key: &LuaValue) -> Result<LuaValue> {
    let (Object::Morphs(_), LuaValue::Integer(number)) = (object, key) else { return Ok(key.clone()) };
    check_alive(host, object)?;
    let names = host.world().morph_names(object).to_vec();
    let name = usize::try_from(*number).ok().and_then(|number| names.get(number.checked_sub(1)?));
    let name = name.ok_or_else(|| invalid!("there is no morph {number}: the model has {}", names.len()))?;
    Ok(LuaValue::String(lua.create_string(&**name)?))
}

fn read(lua: &Lua, host: &Host, methods: Option<&Table>, object: Object, key: &LuaValue) -> Result<LuaValue> {
    host.charge(CALL_COST)?;
    if let Some(method) = methods.map(|methods| methods.raw_get::<LuaValue>(key)).transpose()?.filter(|it| !it.is_nil())
    {
        return Ok(method);
    }
    if let Some(name) = key.as_string().and_then(|name| name.to_str().ok()) {
        let value = host.world_mut().read(object, &name)?;
        if let Some(value) = value {
            host.charge(if matches!(&*name, "height" | "eyes" | "length") { SEARCH_COST } else { 0 })?;
            return host.lua_value(lua, &value);
        }
        if let (Object::Node(_), "destroyed") = (object, &*name) {
            return Ok(LuaValue::Boolean(!host.world().is_alive(object)));
        }
    }
    check_alive(host, object)?;
    let methods = methods.map(names_in).unwrap_or_default();
    Err(host.world().unknown_property(object, "property", &key_text(key), methods.iter().map(String::as_str)))
}

fn check_alive(host: &Host, object: Object) -> Result<()> {
    ensure!(host.world().is_alive(object), "this node has been destroyed");
    Ok(())
}

pub fn write(lua: &Lua, host: &Host, object: Object, key: &LuaValue, value: &LuaValue) -> Result<Value> {
    host.charge(CALL_COST)?;
    check_alive(host, object)?;
    let name = key
        .as_string()
        .and_then(|name| name.to_str().ok())
        .ok_or_else(|| invalid!("{} is no property", key_text(key)))?;
    let value = host.property_value(&name, value)?;
    if let Object::View(_) = object {
        host.world_mut().clock.caller.source = caller(lua).unwrap_or_default();
    }
    host.world_mut().assign(object, &name, &value)?;
    host.catch_up(lua).map(|()| value)
}

fn describe(host: &Host, object: Object) -> String {
    let world = host.world();
    let name = || world.get(object, "name").and_then(|name| name.to::<Text>()).unwrap_or_default();
    match object {
        Object::Node(id) => {
            world.scene.get(id).map_or("destroyed node".into(), |node| format!("{} '{}'", node.kind(), node.name()))
        }
        Object::View(_) => format!("view '{}'", name()),
        Object::Texture(_) => format!("texture '{}'", name()),
        Object::Stage(id) => format!("{} stage", world.cameras.stage(id).map_or("destroyed", |stage| stage.kind())),
        Object::Action(_) => "action".into(),
        Object::Environment => "environment".into(),
        Object::Morphs(_) => "morphs".into(),
        Object::Time => "time".into(),
    }
}

pub fn install(api: &Api) -> Result<()> {
    api.function("glue.methods.action.pause", |call| call.this().and_then(|id| call.world().set_paused(id, true)))?;
    api.function("glue.methods.action.resume", |call| call.this().and_then(|id| call.world().set_paused(id, false)))?;
    api.function("glue.methods.action.cancel", |call| call.this().map(|id: ActionId| call.world().cancel(id)))?;
    api.function("glue.methods.action.finish", |call| call.this().and_then(|id| call.world().finish(id)))?;
    api.function("glue.methods.node.destroy", |call| {
        // Destroying what is gone already is no mistake: its parent may have taken it.
        let id = simple(call.raw(0)).and_then(|value| value.to().ok()).map_or_else(|| call.this(), Ok)?;
        call.world().destroy(id);
        Ok(())
    })?;

    let [node, view, stage, action] =
        ["node", "view", "stage", "action"].map(|kind| api.table(&format!("glue.methods.{kind}")));
    let methods = Methods([node?, view?, stage?, action?]);
    let hosts = [(); 3].map(|()| Rc::clone(api.host));
    let [reader, writer, teller] = hosts;
    api.lua.register_userdata_type::<Handle>(|handle| {
        handle.add_meta_method("__index", move |lua, this, key: LuaValue| {
            let key = if key.is_integer() { named(lua, &reader, this.0, &key) } else { Ok(key) };
            key.and_then(|key| read(lua, &reader, methods.of(this.0), this.0, &key)).map_err(|error| raise(lua, error))
        });
        handle.add_meta_method("__newindex", move |lua, this, (key, value): (LuaValue, LuaValue)| {
            let key = if key.is_integer() { named(lua, &writer, this.0, &key) } else { Ok(key) };
            key.and_then(|key| write(lua, &writer, this.0, &key, &value)).map(drop).map_err(|error| raise(lua, error))
        });
        handle.add_meta_field("__name", "scene object");
        handle.add_meta_method("__tostring", move |_, this, ()| Ok(describe(&teller, this.0)));
    })?;
    time(api)
}

/// It holds a handle, and so must be made after their type has been registered.
fn time(api: &Api) -> Result<()> {
    let meta = api.seal("time", "time")?;
    meta.raw_set("object", api.host.handle(api.lua, Object::Time)?)?;
    let index = api.closure("", |call| match call.raw(1).as_string() {
        // Scripts read these two in every tick.
        Some(name) if name == "now" => Ok(LuaValue::Number(call.host.world().clock.now().seconds())),
        Some(name) if name == "dt" => Ok(LuaValue::Number(call.host.world().clock.dt())),
        _ => read(call.lua, call.host, None, Object::Time, call.raw(1)),
    })?;
    meta.raw_set("__index", index)?;
    let assign = |call: &Call| write(call.lua, call.host, Object::Time, call.raw(1), call.raw(2)).map(drop);
    Ok(meta.raw_set("__newindex", api.closure("time", assign)?)?)
}
