//! The functions of `director` for sequences, edits and tasks, and the Rust half of `wait`.

use mlua::Value as LuaValue;

use super::{Api, Call};
use crate::engine::actions::Request;
use crate::engine::error::{Result, ensure};
use crate::engine::math::Time;
use crate::engine::script::wait::{ScriptFunction, Wait};
use crate::engine::value::{Object, Text, Value};

pub fn install(api: &Api) -> Result<()> {
    api.function("director.sequence", |call| {
        let name = call.get(0, "name")?;
        let body = ScriptFunction { function: call.function(1, "body")?, source: call.source() };
        call.host.tasks.borrow_mut().sequences.insert(name, body);
        Ok(())
    })?;
    api.function("director.edit", |call| {
        let name: Text = call.get(0, "sequence")?;
        call.table(1, "entries")?;
        let entries = call.value(1)?;
        check_sequence_name(call, &name)?;
        call.note_caller();
        call.world().set_edit(name, &entries)
    })?;
    api.function("director.play", |call| {
        let name: Text = call.get(0, "name")?;
        check_sequence_name(call, &name)?;
        let arguments = call.optional_table(1, "arguments")?;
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
    api.function("director.spawn", |call| {
        let body = call.function(0, "task")?;
        Ok(call.note_source_of(call.host.spawn(body, None)?))
    })?;
    api.function("director.marker", |call| {
        let name = call.get(0, "name")?;
        call.world().mark(name)
    })?;
    api.raw("glue.begin_wait", |call| begin_wait(call).map_err(|error| error.within("wait")))
}

/// The top level may name a sequence before it defines it, so its names are checked only at its end.
fn check_sequence_name(call: &Call, name: &str) -> Result<()> {
    if call.host.world().started() {
        call.host.sequence(name)?;
    }
    Ok(())
}

/// Takes the arguments of `wait`, and returns whether the task must yield.
fn begin_wait(call: &Call) -> Result<bool> {
    let in_task = call.host.bridge.glue.raw_get("in_task")?;
    ensure!(in_task, "only a sequence or a task can wait; use director.spawn(function() ... end)");
    // A task's own clock is the exact end of its last wait, which may lie a little before the end of the tick.
    let start = call.host.world().clock.caller.moment;
    let now = call.host.world().clock.now();

    let mut wait = Wait { until: start, ..Wait::default() };
    if call.arguments.count == 0 {
        wait.until = now + Time::INSTANT;
        wait.is_for_tick = true;
    }
    for argument in call.all_raw() {
        if let LuaValue::Function(function) = argument {
            wait.conditions.push(ScriptFunction { function: function.clone(), source: call.source() });
            continue;
        }
        let value = call.host.value(argument)?;
        for item in value.items().unwrap_or(std::slice::from_ref(&value)) {
            add_to_wait(call, &mut wait, start, item)?;
        }
    }

    if wait.is_over(now) {
        call.world().clock.caller.moment = wait.until;
        return Ok(false);
    }
    call.host.tasks.borrow_mut().requested_wait = Some(wait);
    Ok(true)
}

/// Adds an action, or some seconds from `start`.
fn add_to_wait(call: &Call, wait: &mut Wait, start: Time, item: &Value) -> Result<()> {
    match item {
        Value::Object(Object::Action(action)) => {
            call.note_wait_for(*action);
            if call.host.world().actions.action(*action).is_some() {
                wait.actions.push(*action);
            }
        }
        Value::Integer(_) | Value::Number(_) => {
            let end = start + item.to()?;
            call.note_timing(start..end, None);
            wait.until = wait.until.max(end);
        }
        other => return Err(other.mismatch("seconds, an action or a function")),
    }
    Ok(())
}
