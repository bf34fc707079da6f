//! What Lua can do with an object's handle: read and write its properties, and find its methods. `time` is one too.

use std::borrow::Cow;

use super::{Api, Call};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::script::budget::{CALL_COST, SEARCH_COST};
use crate::engine::script::convert::{key_text, sorted_names};
use crate::engine::script::host::Host;
use crate::engine::script::stack::{Item, Pushed, RegisteredTable};
use crate::engine::value::{Object, Text, Value};

/// The index of the key among the arguments of `__index` and `__newindex`. The handle comes before it.
const KEY: usize = 1;
/// The index of the value among the arguments of `__newindex`.
const VALUE: usize = 2;

/// The table of methods for each kind of object that has any.
struct Methods {
    node: RegisteredTable,
    view: RegisteredTable,
    stage: RegisteredTable,
    action: RegisteredTable,
}

impl Methods {
    fn of(&self, object: Object) -> Option<&RegisteredTable> {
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
    install_metamethods(api)?;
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

fn install_metamethods(api: &Api) -> Result<()> {
    let methods = Methods {
        node: api.registered_table("glue.methods.node")?,
        view: api.registered_table("glue.methods.view")?,
        stage: api.registered_table("glue.methods.stage")?,
        action: api.registered_table("glue.methods.action")?,
    };
    let metatable = &api.host.bridge.metatables.handle.table;
    api.metamethod(metatable, "__index", move |call| {
        let object = own_object(call)?;
        read_member(call, methods.of(object), object)
    })?;
    api.metamethod(metatable, "__newindex", |call| write_property(call, own_object(call)?).map(drop))?;
    api.metamethod(metatable, "__tostring", |call| Ok(describe(call.host, own_object(call)?)))
}

fn install_time(api: &Api) -> Result<()> {
    let metatable = api.seal("time")?;
    metatable.raw_set("object", api.host.handle(api.lua, Object::Time)?)?;
    api.metamethod(&metatable, "__index", |call| read_member(call, None, Object::Time))?;
    let write = api.closure("time", |call| write_property(call, Object::Time).map(drop))?;
    Ok(metatable.raw_set("__newindex", write)?)
}

/// The object whose handle a metamethod was called for. It may have been destroyed.
#[inline(always)]
fn own_object(call: &Call) -> Result<Object> {
    match call.item(0) {
        Item::Handle(object) => Ok(object),
        _ => Err(invalid!("expected a scene object")),
    }
}

/// The name of the property that the key stands for, if it can stand for one. A morph also goes by its number.
#[inline(always)]
fn property_name<'a>(call: &Call<'a>, object: Object) -> Result<Option<Cow<'a, str>>> {
    Ok(match (call.item(KEY), object) {
        (Item::String(bytes), _) => str::from_utf8(bytes).ok().map(Cow::from),
        (Item::Integer(number), Object::Morphs(_)) => Some(morph_name(call.host, object, number)?.into()),
        _ => None,
    })
}

/// Morphs are numbered from 1.
pub fn morph_name(host: &Host, morphs: Object, number: i64) -> Result<String> {
    host.require_alive(morphs)?;
    let world = host.world();
    let names = world.morph_names(morphs);
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    let name = index.and_then(|index| names.get(index)).map(Text::to_string);
    name.ok_or_else(|| invalid!("there is no morph {number}: the model has {}", names.len()))
}

/// Replies with the method, or the value of the property, that the key names.
fn read_member(call: &Call, methods: Option<&RegisteredTable>, object: Object) -> Result<Pushed> {
    let host = call.host;
    host.charge(CALL_COST)?;
    if let Some(method) = methods.and_then(|methods| call.reply_with_field(methods, KEY)) {
        return Ok(method);
    }
    if let Some(name) = property_name(call, object)? {
        // This is the one property that a destroyed node still has.
        if matches!(object, Object::Node(_)) && name == "destroyed" {
            let is_alive = host.world().is_alive(object);
            return call.reply(!is_alive);
        }
        let read = host.world_mut().read(object, &name);
        // It is borrowed, since moving a value that has just been written stalls the processor.
        if let Some(value) = read.as_ref().map_err(Error::clone)? {
            let needs_measuring = matches!(&*name, "height" | "eyes" | "length");
            host.charge(if needs_measuring { SEARCH_COST } else { 0 })?;
            return call.reply_with(value);
        }
    }
    host.require_alive(object)?;
    Err(unknown_member(call, methods, object))
}

#[cold]
fn unknown_member(call: &Call, methods: Option<&RegisteredTable>, object: Object) -> Error {
    let method_names = methods.map(|methods| sorted_names(&methods.table)).unwrap_or_default();
    let name = key_text(call.raw(KEY));
    call.host.world().unknown_property(object, "property", &name, method_names.iter().map(String::as_str))
}

/// Takes the arguments of `__newindex`. Returns the value as it was converted.
pub fn write_property(call: &Call, object: Object) -> Result<Value> {
    let host = call.host;
    host.charge(CALL_COST)?;
    host.require_alive(object)?;
    let name = property_name(call, object)?.ok_or_else(|| invalid!("{} is no property", key_text(call.raw(KEY))))?;
    let value = host.property_value(&name, call.arguments.slot(VALUE))?;
    // Text may name a file, and a list may hold the functions of a rig.
    if matches!(object, Object::View(_)) || matches!(value, Value::Text(_) | Value::List(_) | Value::Object(_)) {
        host.idle.note_effect();
    }
    // Writing a view's `camera` begins a shot, which remembers its line.
    if let Object::View(_) = object {
        call.note_caller();
    }
    host.world_mut().assign(object, &name, &value)?;
    host.catch_up(call.lua)?;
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
