//! The modules `rigs.native`, `shots.native` and `options`: the constructors of stages and shots, and `rigs.define`.

use std::rc::Rc;

use mlua::{Function, Table};

use super::handles::write_property;
use super::{Api, Call};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::rig::{NATIVE, Stage};
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::convert::{key_text, sorted_names};
use crate::engine::shots::Framing;
use crate::engine::value::{Object, Text, Value};

pub fn install(api: &Api) -> Result<()> {
    install_native_stages(api)?;
    install_defined_stages(api)?;
    api.publish_native_module("rigs")?;

    for name in Framing::NAMES {
        let framing = Framing::named(name)?;
        api.function(&format!("glue.native.shots.{name}"), move |call| {
            let options = call.value(0)?;
            call.note_caller();
            call.host.charge(SEARCH_COST)?;
            call.world().add_shot(framing, &options)
        })?;
    }
    api.publish_native_module("shots")?;

    api.raw("glue.modules.options.check", check_options)
}

fn install_native_stages(api: &Api) -> Result<()> {
    for blank in NATIVE {
        api.function(&format!("glue.native.rigs.{}", blank().kind()), move |call| {
            let options = stage_options(call)?;
            call.world().add_stage(blank(), &options)
        })?;
    }
    api.function("glue.methods.stage.run", |call| {
        let stage = call.this()?;
        let camera = call.get(1, "camera")?;
        let snap = call.get::<Option<bool>>(2, "snap")?.unwrap_or(false);
        call.host.charge(SEARCH_COST)?;
        call.world().run_stage(stage, camera, snap)
    })
}

fn install_defined_stages(api: &Api) -> Result<()> {
    api.raw("glue.native.rigs.define", |call| {
        let name: Text = call.get(0, "name")?;
        let definition = call.table(1, "definition")?;
        call.host.define_stage(&name, &definition)?;
        Ok(call.host.bridge.glue_function("stage_constructor")?.call::<Function>((&*name, definition))?)
    })?;
    // A save calls this too, to make a constructor again.
    let host = Rc::downgrade(api.host);
    api.raw("glue.stage_constructor", move |call| {
        let host = host.upgrade().expect("the host outlives its calls");
        stage_constructor(&Api { lua: call.lua, host: &host }, call.get(0, "name")?, call.table(1, "definition")?)
    })?;

    // Takes a stage, a key, and the names of the stage's state.
    api.function("glue.read_option", |call| {
        let stage = Object::Stage(call.this()?);
        let option = option_name(call, stage, 2)?;
        call.world().get(stage, &option)
    })?;
    // Takes a stage, a key, a value, and the names of the state. Returns whether the world can hold that value.
    api.function("glue.write_option", |call| {
        let stage = Object::Stage(call.this()?);
        option_name(call, stage, 3)?;
        let written = write_property(call, stage)?;
        Ok(written.is_plain())
    })
}

/// The function that makes stages of a definition.
fn stage_constructor(api: &Api, name: Text, definition: Table) -> Result<Function> {
    // A Rust function cannot be copied, so a save makes it again from this. See `glue.make`.
    let recipe = api.lua.create_sequence_from(["stage constructor", &name])?;
    recipe.raw_push(&definition)?;
    let constructor = api.closure(&name.clone(), move |call| {
        call.host.idle.note_effect();
        let options = stage_options(call)?;
        let blank = call.host.blank_stage(&name, &definition)?;
        let stage = call.world().add_stage(Stage::scripted(blank), &options)?;
        call.note_result(&Value::Object(Object::Stage(stage)));
        call.host.bind_stage(call.lua, stage, &definition, call.raw(0).as_table())
    })?;
    api.table("glue.recipes")?.raw_set(&constructor, recipe)?;
    Ok(constructor)
}

fn stage_options(call: &Call) -> Result<Value> {
    // A constructor that stands in a rig uncalled is taken for a stage, and so is called with a camera and `dt`.
    ensure!(!call.raw(1).is_number(), "this makes a stage and is not one; put {{}} after its name");
    call.value(0)
}

/// The second argument, which must name one of a stage's options.
///
/// The error also offers the names of the stage's state, which are the keys of the argument at `state_index`.
fn option_name(call: &Call, stage: Object, state_index: usize) -> Result<String> {
    let name = key_text(call.raw(1));
    if call.host.world().has_property(stage, &name) {
        return Ok(name);
    }
    let state = sorted_names(&call.table(state_index, "")?);
    Err(call.host.world().unknown_property(stage, "option or state", &name, state.iter().map(String::as_str)))
}

fn check_options(call: &Call) -> Result<()> {
    let function_name: Text = call.get(0, "name")?;
    let known: Vec<Text> = call.get(2, "known")?;
    let Some(given) = call.optional_table(1, &function_name)? else { return Ok(()) };
    for option in sorted_names(&given) {
        if !known.iter().any(|known| **known == *option) {
            return Err(Error::unknown("option", &option, &known).within(function_name));
        }
    }
    Ok(())
}
