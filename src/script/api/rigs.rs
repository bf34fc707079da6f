//! The native halves of `rigs` and `shots`, and `rigs.define`.

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::{Api, Call, SEARCH_COST, key_text, names_in};
use crate::director::World;
use crate::error::{Error, Result, ensure};
use crate::rig::{Framing, Options, Scripted};
use crate::script::convert::Handle;
use crate::script::data::Data;
use crate::script::host::{Host, LuaStage, StageTables};
use crate::value::{Kind, Object, Range, StageId, Text, Value};

pub fn install(api: &Api) -> Result<()> {
    for kind in World::STAGE_KINDS {
        api.function(&format!("glue.native.rigs.{kind}"), move |call| {
            stage_options(call).and_then(|it| call.world().add_native_stage(kind, &it))
        })?;
    }
    for name in Framing::NAMES {
        let framing = Framing::named(name)?;
        api.function(&format!("glue.native.shots.{name}"), move |call| {
            let options = call.value(0)?;
            call.sign();
            call.host.charge(SEARCH_COST)?;
            call.world().add_shot(framing, &options)
        })?;
    }
    let host = std::rc::Rc::downgrade(api.host);
    api.raw("glue.native.rigs.define", move |call| {
        let (name, definition) = (call.get::<Text>(0, "name")?, call.table(1, "definition")?);
        let blank = declare(call, &name, &definition)?;
        call.host.definitions.borrow_mut().insert(name.clone(), (blank.clone(), definition.clone()));
        let host = host.upgrade().expect("the host outlives its calls");
        Api { lua: call.lua, host: &host }.closure(&name, move |call| {
            let options = stage_options(call)?;
            let id = call.world().add_stage(Options::Scripted(blank.clone()), &options)?;
            call.host.bind_stage(call.lua, id, &definition, call.raw(0).as_table())
        })
    })?;
    api.function("glue.methods.stage.run", |call| {
        let (id, camera, snap) = (call.this()?, call.get(1, "camera")?, call.get::<Option<bool>>(2, "snap")?);
        call.host.charge(SEARCH_COST)?;
        call.world().run_stage(id, camera, snap.unwrap_or(false))
    })?;

    // These two take a stage, a key, perhaps a value, and last the names of the stage's state.
    api.function("glue.read_option", |call| {
        known_option(call, 2).and_then(|(stage, name)| call.world().get(stage, &name))
    })?;
    api.function("glue.write_option", |call| {
        let (stage, _) = known_option(call, 3)?;
        super::handles::write(call.lua, call.host, stage, call.raw(1), call.raw(2)).map(|value| value.is_plain())
    })?;

    api.raw("glue.options.check", |call| {
        let (name, known) = (call.get::<Text>(0, "name")?, call.get::<Vec<Text>>(2, "known")?);
        let given = if call.raw(1).is_nil() { Vec::new() } else { names_in(&call.table(1, &name)?) };
        let stray = given.into_iter().find(|option| !known.iter().any(|it| **it == **option));
        stray.map_or(Ok(()), |stray| Err(Error::unknown("option", &stray, &known).within(name)))
    })?;

    let modules = api.table("glue.modules")?;
    modules.raw_set("options", api.table("glue.options")?)?;
    for name in ["rigs", "shots"] {
        api.seal(&format!("glue.native.{name}"), name)?;
        modules.raw_set(format!("{name}.native"), api.table(&format!("glue.native.{name}"))?)?;
    }
    Ok(())
}

/// A constructor that stands in a rig uncalled is taken for a stage, and so is given a camera and `dt`.
fn stage_options(call: &Call) -> Result<Value> {
    ensure!(!call.raw(1).is_number(), "this makes a stage and is not one; put {{}} after its name");
    call.value(0)
}

fn known_option(call: &Call, state: usize) -> Result<(Object, String)> {
    let (stage, name) = (Object::Stage(call.this()?), key_text(call.raw(1)));
    if call.host.world().has_property(stage, &name) {
        return Ok((stage, name));
    }
    let state = names_in(&call.table(state, "")?);
    Err(call.host.world().unknown_property(stage, "option or state", &name, state.iter().map(String::as_str)))
}

/// A definition's options, each taking values of its default's kind.
fn declare(call: &Call, name: &Text, definition: &Table) -> Result<Scripted> {
    const PARTS: [&str; 7] = ["options", "state", "update", "init", "changed", "inherit", "subject_offset"];
    if let Some(stray) = names_in(definition).into_iter().find(|part| !PARTS.contains(&&**part)) {
        return Err(Error::unknown("option", &stray, PARTS));
    }
    for (part, expected) in
        PARTS.into_iter().zip(["table", "table", "function", "function", "function", "function", "string"])
    {
        let got = definition.raw_get::<LuaValue>(part)?.type_name();
        ensure!(got == expected || (got == "nil" && part != "update"), "{part}: expected a {expected}, got {got}");
    }
    let (defaults, state) =
        (call.host.value(&definition.raw_get("options")?)?, definition.raw_get::<Option<Table>>("state")?);
    let defaults: Vec<_> = defaults.fields()?.iter().filter(|(name, _)| &**name != "target").collect();
    for shared in
        state.iter().flat_map(names_in).filter(|key| key == "target" || defaults.iter().any(|it| *it.0 == **key))
    {
        ensure!(false, "'{shared}' cannot be both an option and state");
    }
    let kind = |name: &str, default: &Value| match default {
        Value::Integer(_) | Value::Number(_) if name == "damping" => Kind::DAMPING,
        Value::Integer(_) | Value::Number(_) => Kind::Number(Range::ANY),
        // False may stand for "none", so only true says that an option is a switch.
        Value::Bool(true) => Kind::Bool,
        Value::Vec3(_) => Kind::Vec3,
        Value::List(_) if default.to::<[f64; 3]>().is_ok() => Kind::Vec3,
        Value::Quat(_) => Kind::Rotation,
        Value::Object(Object::Node(_)) => Kind::MAYBE_TARGET,
        _ => Kind::Other,
    };
    let declared: Vec<(Text, Kind)> =
        defaults.iter().map(|(name, default)| (name.clone(), kind(name, default))).collect();
    let value = |((_, default), (_, kind)): (&&(Text, Value), &(Text, Kind))| {
        if *kind == Kind::Vec3 { kind.coerce(default) } else { Ok(default.clone()) }
    };
    let values = defaults.iter().zip(&declared).map(value).collect::<Result<_>>()?;
    let subject_offset = definition.raw_get::<Option<String>>("subject_offset")?.map(|name| {
        declared
            .iter()
            .position(|it| *it.0 == name)
            .ok_or_else(|| Error::unknown("option", &name, declared.iter().map(|it| &it.0)))
    });
    Ok(Scripted {
        name: Some(name.clone()),
        subject_offset: subject_offset.transpose()?,
        declared: declared.into(),
        values,
    })
}

impl Host {
    /// Gives a stage that is in the world its Lua side, and returns its handle.
    pub fn bind_stage(&self, lua: &Lua, id: StageId, definition: &Table, given: Option<&Table>) -> Result<Table> {
        self.charge(SEARCH_COST)?;
        let own = lua.create_any_userdata(Handle(Object::Stage(id)))?;
        let (handle, options, state, update): (Table, Table, Table, Function) =
            self.glue.get::<Function>("bind_stage")?.call((own, definition, given))?;
        self.copy_options(lua, id, &options)?;
        let mut tables = StageTables { handle: handle.clone(), options, state, initial: Data::default() };
        self.stages.borrow_mut().insert(id, LuaStage { update: update.clone(), tables: Some(tables.clone()) });
        definition.raw_get::<Option<Function>>("init")?.map_or(Ok(()), |init| init.call(&handle))?;
        tables.initial = Data::capture(self, &tables.state)?;
        self.stages.borrow_mut().insert(id, LuaStage { update, tables: Some(tables) });
        self.world_mut().stages.settle(id.0);
        Ok(handle)
    }
}
