//! `director`, the methods of views, `wait`, `keep` and `storage`.

use glam::DVec2;
use mlua::{Function, Value as LuaValue};

use super::scene::point;
use super::{Api, Call, handles, ui};
use crate::engine::actions::{Impulse, Request, Work};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::math::{Ease, Time};
use crate::engine::screen::CaptionKind;
use crate::engine::script::convert::simple;
use crate::engine::script::handlers::Topic;
use crate::engine::script::key_order::key_order;
use crate::engine::script::tasks::Wait;
use crate::engine::value::{ActionId, Kind, NodeId, Object, Range, Target, Text, Value, ViewId, checked_id};
use crate::engine::views::{Rule, Transition};

/// A change of camera, whose own arguments begin at the index given.
type Move = fn(&Call, ViewId, usize) -> Result<ActionId>;

pub fn install(api: &Api) -> Result<()> {
    let moves: [(&str, Move); 4] = [("cut", cut), ("blend", blend), ("dissolve", dissolve), ("release", release)];
    for (name, go) in moves {
        api.function(&format!("director.{name}"), move |call| go(call, ViewId::MAIN, 0))?;
        api.function(&format!("glue.methods.view.{name}"), move |call| go(call, call.this()?, 1))?;
    }
    api.function("glue.methods.view.to_screen", |call| {
        let id = call.this()?;
        let target = point(call, 1, "target")?;
        Ok(call.world().shown(id).to_screen(target))
    })?;
    api.raw("glue.methods.view.ray", |call| {
        let screen = if call.arguments.len() == 2 {
            call.get(1, "point")?
        } else {
            DVec2::new(call.get(1, "x")?, call.get(2, "y")?)
        };
        let (origin, direction) = call.this().map(|id| call.world().shown(id).ray(screen))?;
        Ok((call.give(origin)?, call.give(direction)?))
    })?;
    api.function("director.view", |call| {
        let options = call.value(0)?;
        call.sign();
        call.world().add_view(&options)
    })?;
    api.function("director.on", |call| {
        let topic = call.get::<Topic>(0, "event")?;
        let function = call.function(1, "handler")?;
        call.host.charge(super::SEARCH_COST)?;
        Ok(call.signed(call.host.add_handler(topic.into(), function)?))
    })?;
    api.function("director.tween", tween)?;
    sequences(api)?;
    overlays(api)?;
    state(api)?;

    let index = api.closure("", |call| match call.raw(1).as_string() {
        Some(name) if name == "main" => call.give(ViewId::MAIN),
        Some(name) if name == "playing" => call.give(call.host.world().actions.playing().cloned()),
        _ => {
            let known = super::names_in(&call.table(0, "")?).into_iter().chain(["main".into(), "playing".into()]);
            Err(crate::engine::error::Error::unknown("name in director", &super::key_text(call.raw(1)), known))
        }
    })?;
    let meta = api.seal("director", "director")?;
    meta.raw_set("__index", index)?;
    let refuse = |call: &Call| {
        Err::<(), _>(invalid!(
            "{} cannot be set; a view's properties are on director.main",
            super::key_text(call.raw(1))
        ))
    };
    Ok(meta.raw_set("__newindex", api.closure("director", refuse)?)?)
}

fn show(call: &Call, view: ViewId, first: usize, transition: Transition) -> Result<ActionId> {
    let camera = call.get(first, "camera")?;
    call.sign();
    call.world().show(view, camera, transition)
}

fn shot_id(options: &Value) -> Result<Option<Text>> {
    options.option("id")?.map(checked_id).transpose()
}

fn cut(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let options = call.value(first + 1)?;
    options.only(&["id"])?;
    show(call, view, first, Transition { id: shot_id(&options)?, ..Transition::default() })
}

fn dissolve(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let length = call.get(first + 1, "seconds")?;
    let options = call.value(first + 2)?;
    options.only(&["id"])?;
    let transition =
        Transition { id: shot_id(&options)?, ease: Ease::Linear, dissolve: true, ..Transition::over(length) };
    show(call, view, first, transition)
}

fn blend(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let camera = call.get::<NodeId>(first, "camera")?;
    let length = call.get(first + 1, "seconds")?;
    let options = call.value(first + 2)?;
    options.only(&["ease", "arc", "inherit", "avoid", "id"])?;
    let transition = Transition { id: shot_id(&options)?, ..transition(call, length, first + 2)? };
    if options.option("inherit")? == Some(true) {
        let position = call.host.world().shown(view).position;
        let rig = call.host.world().scene.camera(camera).map(|it| it.rig.clone());
        for stage in rig.unwrap_or_default() {
            let handle = call.give(stage)?;
            if let Some(inherit) = handle.as_table().and_then(|it| it.metatable()?.raw_get::<Function>("inherit").ok())
            {
                inherit.call::<()>((handle, call.give(camera)?, call.give(position)?))?;
            }
        }
    }
    show(call, view, first, transition)
}

fn release(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let length = call.get::<Option<Time>>(first, "seconds")?;
    let options = call.value(first + 1)?;
    options.only(&["ease", "arc", "avoid"])?;
    let usual = call.host.world().views.get(view).filter(|_| !options.is_nil()).map(|view| view.default_blend);
    let transition = length.or(usual).map(|length| transition(call, length, first + 1)).transpose()?;
    call.sign();
    call.world().release(view, transition)
}

/// A blend with the options that are the argument at `index`.
fn transition(call: &Call, length: Time, index: usize) -> Result<Transition> {
    let given = call.raw(index).as_table().map_or(Ok(LuaValue::Nil), |options| options.raw_get("ease"))?;
    Transition::with(length, ease(call, &given)?, &call.value(index)?)
}

/// A function is sampled once, which keeps the world plain data.
fn ease(call: &Call, given: &LuaValue) -> Result<Ease> {
    const STEPS: u32 = 1200;
    let sample = |function: &Function, step: u32| {
        call.host.value(&function.call(f64::from(step) / f64::from(STEPS))?)?.to::<f64>()
    };
    let ease = match given.as_function() {
        Some(function) => (0..=STEPS).map(|step| sample(function, step)).collect::<Result<_>>().map(Ease::Sampled),
        None => Ease::parse(&call.host.value(given)?),
    };
    ease.map_err(|error| error.within("ease"))
}

fn tween(call: &Call) -> Result<ActionId> {
    let length = call.get(2, "seconds")?;
    let ease = ease(call, call.raw(3))?;
    let goals = call.table(1, "properties")?;
    let host = call.host;
    let Some(table) = call.raw(0).as_table().filter(|_| simple(call.raw(0)).is_none()) else {
        let object = call.value(0)?;
        let Value::Object(object) = object else {
            return Err(object.mismatch("something with properties, or a table"));
        };
        let by_name = call.lua.create_table()?;
        for pair in goals.pairs::<LuaValue, LuaValue>() {
            let (key, goal) = pair?;
            by_name.raw_set(handles::named(call.lua, host, object, &key)?, goal)?;
        }
        let goals = host.value(&LuaValue::Table(by_name))?;
        let id = call.world().tween(object, &goals, length, ease)?;
        return Ok(call.signed(id));
    };
    let field =
        |(key, goal): (LuaValue, LuaValue)| Ok([host.value(&key)?, host.value(&table.get(key)?)?, host.value(&goal)?]);
    let mut fields = goals.pairs().map(|pair| field(pair?)).collect::<Result<Vec<_>>>()?;
    fields.sort_by(|a, b| key_order(&a[0], &b[0]));
    let keys: Vec<Value> = fields.iter().map(|field| field[0].clone()).collect();
    let id = call.world().tween_table(fields, length, ease)?;
    let tweened = &mut host.tasks.borrow_mut().tweened;
    host.charge(tweened.len() as i64)?;
    tweened.values_mut().filter(|(other, _)| other == table).for_each(|(_, taken)| taken.extend(keys.iter().cloned()));
    tweened.insert(id, (table.clone(), Vec::new()));
    Ok(id)
}

fn sequences(api: &Api) -> Result<()> {
    api.function("director.sequence", |call| {
        let name = call.get(0, "name")?;
        let function = call.function(1, "body")?;
        call.host.tasks.borrow_mut().sequences.insert(name, (function, call.source()));
        Ok(())
    })?;
    api.function("director.edit", |call| {
        let (name, _, entries) = (call.get::<Text>(0, "sequence")?, call.table(1, "entries")?, call.value(1)?);
        if call.host.world().started() {
            call.host.sequence(&name)?;
        }
        call.sign();
        call.world().set_edit(name, &entries)
    })?;
    api.function("director.play", |call| {
        let name: Text = call.get(0, "name")?;
        if call.host.world().started() {
            call.host.sequence(&name)?;
        }
        let arguments = (!call.raw(1).is_nil()).then(|| call.table(1, "arguments")).transpose()?;
        call.host.request_play(name, arguments, call.source());
        Ok(())
    })?;
    api.function("director.stop", |call| {
        call.world().actions.sequence.request = Some(Request::Stop);
        Ok(())
    })?;
    api.function("director.skip", |call| {
        call.world().actions.sequence.wants_skip = true;
        Ok(())
    })?;
    api.function("director.spawn", |call| Ok(call.signed(call.host.spawn(call.function(0, "task")?, None)?)))?;
    api.function("director.marker", |call| call.get(0, "name").and_then(|name| call.world().mark(name)))?;
    api.function("director.allow", |call| {
        call.get::<Rule>(0, "rule").map(|rule| call.world().views[ViewId::MAIN].allow(rule))
    })?;
    api.function("director.line", |call| {
        let ends = call.get::<Option<Target>>(0, "a")?.map(|a| call.get(1, "b").map(|b| [a, b])).transpose()?;
        call.world().cameras.line = ends;
        Ok(())
    })?;
    api.raw("glue.ask_to_wait", |call| ask_to_wait(call).map_err(|error| error.within("wait")))
}

/// Returns whether the task must yield.
fn ask_to_wait(call: &Call) -> Result<bool> {
    ensure!(
        call.host.bridge.glue.raw_get("in_task")?,
        "only a sequence or a task can wait; use director.spawn(function() ... end)"
    );
    let clock = call.host.world().clock.caller.clock;
    let now = call.host.world().clock.now();
    let is_for_tick = call.arguments.is_empty();
    let mut wait: Wait =
        Wait { until: if is_for_tick { now + Time::INSTANT } else { clock }, is_for_tick, ..Wait::default() };
    for (index, argument) in call.arguments.iter().enumerate() {
        wait.conditions.extend(argument.as_function().map(|function| (function.clone(), call.source())));
        let value = call.value(index)?;
        for item in value.items().unwrap_or(std::slice::from_ref(&value)).iter().filter(|_| !argument.is_function()) {
            match item {
                Value::Object(Object::Action(id)) => {
                    call.enter_wait_for(*id);
                    wait.actions.extend(call.host.world().actions.action(*id).map(|_| *id))
                }
                Value::Integer(_) | Value::Number(_) => {
                    let end = clock + item.to()?;
                    call.enter_span(clock..end, None);
                    wait.until = wait.until.max(end);
                }
                other => return Err(other.mismatch("seconds, an action or a function")),
            }
        }
    }
    let over = wait.until <= now && wait.actions.is_empty() && wait.conditions.is_empty();
    if over {
        call.world().clock.caller.clock = wait.until;
    } else {
        call.host.tasks.borrow_mut().asked = Some(wait);
    }
    Ok(!over)
}

fn overlays(api: &Api) -> Result<()> {
    let seconds = |call: &Call| call.get::<Option<Time>>(1, "seconds").map(Option::unwrap_or_default);
    let within = |call: &Call, kind: Kind, name: &str| kind.coerce(&call.value(0)?).map_err(|error| error.within(name));
    api.function("director.fade", move |call| {
        let opacity = within(call, Kind::SHARE, "opacity")?.to()?;
        let length = seconds(call)?;
        let color = call.get(2, "color")?;
        call.world().fade(opacity, length, color)
    })?;
    api.function("director.letterbox", move |call| {
        const ASPECT: Kind =
            Kind::Optional(&Kind::Number(Range::new(0.01, 100.0, "a width over a height, such as 2.39")));
        let aspect = within(call, ASPECT, "aspect")?.to()?;
        let length = seconds(call)?;
        call.world().letterbox(aspect, length)
    })?;
    for (name, kind) in [("director.subtitle", CaptionKind::Subtitle), ("director.title", CaptionKind::Title)] {
        api.function(name, move |call| {
            let text = ui::text(call, 0, "text")?;
            let length = call.get(1, "seconds")?;
            let caption = call.world().caption(kind, text, length)?;
            Ok(call.signed(caption))
        })?;
    }
    api.function("director.impulse", |call| {
        let options = call.value(0)?;
        options.only(&["position", "strength", "duration", "radius"])?;
        let position = options.option::<Target>("position")?.map(|target| call.world().scene.locate(target));
        let strength = options.option("strength")?.unwrap_or(1.0);
        let radius = options.option("radius")?.unwrap_or(10.0);
        ensure!(radius > 0.0, "radius: expected a number above 0, got {radius}");
        let length = options.option("duration")?.unwrap_or(Time::from_seconds(0.6));
        call.world().start(Work::Impulse(Impulse { position, strength, radius }), Some(length))
    })
}

fn state(api: &Api) -> Result<()> {
    api.raw("keep", |call| {
        let defaults = (!call.raw(1).is_nil()).then(|| call.table(1, "defaults")).transpose()?;
        call.host.keep(call.lua, call.get(0, "name")?, defaults)
    })?;
    api.function("storage.save", |call| {
        let (name, _, value) = (call.get::<Text>(0, "file")?, call.table(1, "data")?, call.value(1)?);
        call.host.charge(200_000)?;
        call.host.outside.store.borrow_mut().save(&name, &value, call.host.outside.mode.get())
    })?;
    api.function("storage.load", |call| {
        let name = call.get::<Text>(0, "file")?;
        let epoch = call.host.world().scene.epoch();
        call.host.charge(20_000)?;
        call.host.outside.store.borrow_mut().load(&name, call.host.outside.mode.get(), epoch)
    })?;
    api.seal("storage", "storage").map(drop)
}
