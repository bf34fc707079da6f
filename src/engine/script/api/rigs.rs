//! The native halves of `rigs`, `shots` and `switch`, and `rigs.define`.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use mlua::{Function, Table, Value as LuaValue};

use super::{Api, Call, SEARCH_COST, key_text, names_in};
use crate::engine::assets::ClipRole;
use crate::engine::coverage::{ShotNeeds, Talk, next_set_up};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::framing::{Subject, Viewpoint};
use crate::engine::rig::{Framing, NATIVE, Scripted, Stage};
use crate::engine::script::convert::simple;
use crate::engine::script::host::Host;
use crate::engine::value::{Kind, NodeId, Object, Range, Target, Text, Value};

pub fn install(api: &Api) -> Result<()> {
    for blank in NATIVE {
        api.function(&format!("glue.native.rigs.{}", blank().kind()), move |call| {
            stage_options(call).and_then(|options| call.world().add_stage(blank(), &options))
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
    let host = Rc::downgrade(api.host);
    api.raw("glue.stage_constructor", move |call| {
        let host = host.upgrade().expect("the host outlives its calls");
        constructor(&Api { lua: call.lua, host: &host }, call.get(0, "name")?, call.table(1, "definition")?)
    })?;
    api.raw("glue.native.rigs.define", |call| {
        let name: Text = call.get(0, "name")?;
        let definition = call.table(1, "definition")?;
        call.host.define_stage(&name, &definition)?;
        let make: Function = call.host.bridge.glue.raw_get("stage_constructor")?;
        Ok(make.call::<Function>((&*name, definition))?)
    })?;
    api.function("glue.methods.stage.run", |call| {
        let id = call.this()?;
        let camera = call.get(1, "camera")?;
        let snap = call.get::<Option<bool>>(2, "snap")?;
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
        let name = call.get::<Text>(0, "name")?;
        let known = call.get::<Vec<Text>>(2, "known")?;
        let given = if call.raw(1).is_nil() { Vec::new() } else { names_in(&call.table(1, &name)?) };
        let stray = given.into_iter().find(|option| !known.iter().any(|it| **it == **option));
        stray.map_or(Ok(()), |stray| Err(Error::unknown("option", &stray, &known).within(name)))
    })?;

    api.function("glue.native.measure.rise_to", rise_to)?;
    api.function("glue.native.measure.clip_for", clip_for)?;
    api.function("glue.native.switch.clear_share", clear_share)?;
    api.raw("glue.native.switch.next_shot", next_shot)?;
    api.function("glue.native.switch.has_edit", |call| Ok(call.host.world().edits.player.is_some()))?;
    api.function("glue.native.switch.go", |call| {
        let view = call.get(0, "view")?;
        let camera = call.get(1, "camera")?;
        call.sign();
        call.world().switch_to(view, camera)
    })?;
    api.function("glue.native.switch.add", |call| {
        let view = call.get(0, "view")?;
        let switch = call.get(1, "switch")?;
        call.world().add_switch(view, switch);
        Ok(())
    })?;
    api.function("glue.native.switch.hold", hold)?;

    let modules = api.table("glue.modules")?;
    modules.raw_set("options", api.table("glue.options")?)?;
    for name in ["rigs", "shots", "switch", "game", "measure"] {
        api.seal(&format!("glue.native.{name}"), name)?;
        modules.raw_set(format!("{name}.native"), api.table(&format!("glue.native.{name}"))?)?;
    }
    Ok(())
}

/// The metres from a target's origin up to a share of its height, as a camera draws it. Nil if it has no height.
fn rise_to(call: &Call) -> Result<Option<f64>> {
    let target: Target = call.get(0, "target")?;
    let share = call.get(1, "share")?;
    let camera: Option<NodeId> = call.get(2, "camera")?;
    let scene = &call.host.world().scene;
    let measure = camera.and_then(|id| scene.camera(id)).map_or(scene.measure(), |it| scene.measure_for(it.layers));
    Ok(target.node().and_then(|node| measure.rise_to(node, share)))
}

/// The name of a model's clip for the gait "idle", "walk" or "run", if it has one.
fn clip_for(call: &Call) -> Result<Option<Text>> {
    let model: NodeId = call.get(0, "model")?;
    let role = match &*call.get::<Text>(1, "gait")? {
        "idle" => ClipRole::Idle,
        "walk" => ClipRole::Walk,
        "run" => ClipRole::Run,
        other => return Err(Error::unknown("gait", other, ["idle", "walk", "run"])),
    };
    let world = call.host.world();
    let asset = &world.scene.require_model(model, "clips")?.asset;
    Ok(asset.clip_for(role).map(|index| asset.clips[index].name.clone()))
}

/// Takes a view, a switch, its camera or nil, and the seconds to blend for or nil. It does nothing unless that camera is new.
fn hold(call: &Call) -> Result<()> {
    let view = call.get(0, "view")?;
    let switch = call.get(1, "switch")?;
    let camera = call.get(2, "camera")?;
    let length = call.get(3, "blend")?;
    let held = call.host.world().views.get(view).and_then(|view| view.holds.camera_of(switch));
    if held == camera {
        return Ok(());
    }
    call.sign();
    call.world().hold_for_switch(view, switch, camera, length)
}

/// The share of some points on a subject that a camera has in its picture, with nothing before them.
///
/// After the camera, the subject and the points, it takes the share of the picture that counts (nil if the points may
/// be anywhere), and how far the subject is supposed to have moved.
fn clear_share(call: &Call) -> Result<f64> {
    let camera = call.get::<NodeId>(0, "camera")?;
    let target = call.get(1, "subject")?;
    let points = call.get::<Vec<DVec3>>(2, "points")?;
    let room = call.get::<Option<f64>>(3, "room")?;
    let moved: DVec3 = call.get(4, "moved")?;
    call.host.charge(SEARCH_COST * points.len() as i64)?;
    let world = call.host.world();
    let state = world.state_of(camera).ok_or_else(|| invalid!("expected a camera"))?;
    let sight = Viewpoint { state, camera: Some(camera), safe_area: DVec2::splat(room.unwrap_or_default()) };
    let subject = Subject::of(&world.scene, target, DVec3::ZERO);
    let is_clear = |point: &&DVec3| {
        (room.is_none() || sight.has_in_picture(**point))
            && sight.blocker(world.surroundings(), &subject, **point + moved).is_none()
    };
    Ok(points.iter().filter(is_clear).count() as f64 / points.len().max(1) as f64)
}

/// The constructor and the options of a better shot than the live one, if there is any.
///
/// It takes the actors, the places of the speaker and the listener among them, what to show, and how closely.
fn next_shot(call: &Call) -> Result<(Option<&'static str>, LuaValue)> {
    let actors = call.table(0, "actors")?;
    let listed = actors.sequence_values().map(|it| it.ok().and_then(|it| simple(&it)?.to().ok()));
    let cast: Vec<NodeId> = listed.collect::<Option<_>>().ok_or_else(|| invalid!("expected actors"))?;
    let place = |number: i64| usize::try_from(number - 1).ok().filter(|at| *at < cast.len());
    let speaker = place(call.get(1, "speaker")?).ok_or_else(|| invalid!("expected one of the actors"))?;
    let listener = call.get::<Option<i64>>(2, "listener")?.and_then(place);
    let mode = call.get::<Text>(3, "mode")?;
    call.host.charge(100 * SEARCH_COST)?;
    let world = call.host.world();
    let talk = Talk::new(&world.scene, &cast, speaker, listener);
    let (establishing, closeness) = if &*mode == "wide" { (30.0, 0.1) } else { (0.0, call.get(4, "closeness")?) };
    let company = talk.company(&world.scene, &cast);
    let reaction = if &*mode == "listener" { -1.0 } else { 1.0 };
    let chosen =
        next_set_up(&world, &cast, &ShotNeeds { talk, company, speech: 1.0, reaction, establishing, closeness });
    drop(world);
    // The search is bounded by the cast, and a heavy set must not be taken for a script that never ends.
    call.host.budget.work.clear();
    let options = chosen.as_ref().map(|it| it.record(&it.name)).unwrap_or_default();
    Ok((chosen.map(|it| it.framing.name()), call.give(options)?))
}

/// The function that makes stages of a definition.
fn constructor(api: &Api, name: Text, definition: Table) -> Result<Function> {
    let recipe = api.lua.create_sequence_from(["stage constructor", &name])?;
    recipe.raw_push(&definition)?;
    let constructor = api.closure(&name.clone(), move |call| {
        let options = stage_options(call)?;
        let latest = call.host.stages.borrow().definitions.get(&name).filter(|it| it.1 == definition).cloned();
        let blank = latest.map_or_else(|| declare(call.host, &name, &definition), |(blank, _)| Ok(blank))?;
        let id = call.world().add_stage(Stage::scripted(blank), &options)?;
        call.enter(&Value::Object(Object::Stage(id)));
        call.host.bind_stage(call.lua, id, &definition, call.raw(0).as_table())
    })?;
    api.table("glue.recipes")?.raw_set(&constructor, recipe)?;
    Ok(constructor)
}

impl Host {
    /// Makes a definition the latest of its name.
    pub fn define_stage(&self, name: &Text, definition: &Table) -> Result<()> {
        let blank = declare(self, name, definition)?;
        self.stages.borrow_mut().definitions.insert(name.clone(), (blank, definition.clone()));
        Ok(())
    }
}

/// A constructor that stands in a rig uncalled is taken for a stage, and so is given a camera and `dt`.
fn stage_options(call: &Call) -> Result<Value> {
    ensure!(!call.raw(1).is_number(), "this makes a stage and is not one; put {{}} after its name");
    call.value(0)
}

fn known_option(call: &Call, state: usize) -> Result<(Object, String)> {
    let stage = Object::Stage(call.this()?);
    let name = key_text(call.raw(1));
    if call.host.world().has_property(stage, &name) {
        return Ok((stage, name));
    }
    let state = names_in(&call.table(state, "")?);
    Err(call.host.world().unknown_property(stage, "option or state", &name, state.iter().map(String::as_str)))
}

/// A definition's options, each taking values of its default's kind.
fn declare(host: &Host, name: &Text, definition: &Table) -> Result<Scripted> {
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
    let defaults = host.value(&definition.raw_get("options")?)?;
    let state = definition.raw_get::<Option<Table>>("state")?;
    let defaults: Vec<_> = defaults.fields()?.iter().filter(|(name, _)| &**name != "target").collect();
    for shared in
        state.iter().flat_map(names_in).filter(|key| key == "target" || defaults.iter().any(|it| *it.0 == **key))
    {
        ensure!(false, "'{shared}' cannot be both an option and state");
    }
    let kind = |name: &str, default: &Value| match default {
        Value::Integer(_) | Value::Number(_) if name == "damping" => Kind::DAMPING,
        Value::Integer(_) | Value::Number(_) => Kind::Number(Range::ANY),
        // False may stand for "none", so only true says that an option is a switch. An arm's `avoid` takes more.
        Value::Bool(true) if name != "avoid" => Kind::Bool,
        Value::Vec3(_) => Kind::Vec3,
        Value::List(_) if default.to::<[f64; 3]>().is_ok() => Kind::Vec3,
        Value::Quat(_) => Kind::Rotation,
        Value::Object(Object::Node(_)) => Kind::MAYBE_TARGET,
        _ => Kind::Other,
    };
    let declare = |(name, default): &(Text, Value)| {
        let kind = kind(name, default);
        Ok((name.clone(), kind, if kind == Kind::Vec3 { kind.coerce(default)? } else { default.clone() }))
    };
    let declared = defaults.into_iter().map(declare).collect::<Result<Vec<_>>>()?;
    let subject_offset = definition.raw_get::<Option<String>>("subject_offset")?.map(|name| {
        declared
            .iter()
            .position(|it| *it.0 == name)
            .ok_or_else(|| Error::unknown("option", &name, declared.iter().map(|it| &it.0)))
    });
    let subject_offset = subject_offset.transpose()?;
    Ok(Scripted::new(Some(name.clone()), declared, subject_offset))
}
