//! `vec3` and `quat`, and what they share with `mat4`.

use std::rc::Rc;

use glam::{DQuat, DVec3};
use mlua::{UserDataFields, UserDataMethods, Value as LuaValue};

use super::{Api, Call, key_text, names_in};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::math::rotation;
use crate::engine::script::convert::simple;
use crate::engine::script::fault::raise;
use crate::engine::value::{Plain, Value};

pub type Operator = (&'static str, fn(&Value, &Value) -> Result<Value>);

/// Sets up an immutable maths type. Its methods are those under `glue.methods.<name>`.
pub fn value_type<T: Plain + PartialEq + 'static>(
    api: &Api,
    name: &'static str,
    axis: fn(&T, usize) -> Option<f64>,
    operators: &[Operator],
) -> Result<()> {
    let methods = api.table(&format!("glue.methods.{name}"))?;
    Ok(api.lua.register_userdata_type::<T>(|data| {
        data.add_meta_method("__index", move |lua, this, key: LuaValue| {
            let index = match &key {
                LuaValue::String(key) => [b"x", b"y", b"z", b"w"].iter().position(|axis| **axis == *key.as_bytes()),
                other => other.as_usize().and_then(|index| index.checked_sub(1)),
            };
            match index
                .and_then(|index| axis(this, index))
                .map_or_else(|| methods.raw_get(&key), |it| Ok(LuaValue::Number(it)))?
            {
                LuaValue::Nil if key.is_string() => {
                    let axes = ["x", "y", "z", "w"]
                        .into_iter()
                        .enumerate()
                        .filter(|it| axis(this, it.0).is_some())
                        .map(|it| it.1.to_owned());
                    Err(raise(
                        lua,
                        Error::unknown(
                            format_args!("field of a {name}"),
                            &key_text(&key),
                            axes.chain(names_in(&methods)),
                        ),
                    ))
                }
                found => Ok(found),
            }
        });
        data.add_meta_function("__newindex", move |lua, ()| {
            let example = match name {
                "vec3" => "node.position = vec3(1, node.position.y, node.position.z)",
                "quat" => "node.rotation = quat.euler(pitch, yaw, roll)",
                _ => "m = m:with(row, column, value)",
            };
            Err::<(), _>(raise(lua, format_args!("a {name} cannot be changed; assign a new one, as in {example}")))
        });
        data.add_meta_field("__name", name);
        data.add_meta_method("__tostring", |_, this, ()| Ok(this.value().to_string()));
        data.add_meta_function("__eq", |_, (a, b): (LuaValue, LuaValue)| Ok(simple(&a) == simple(&b)));
        data.add_meta_function("__concat", |lua, (a, b): (LuaValue, LuaValue)| {
            lua.create_string([a, b].map(|part| part.to_string().unwrap_or_default()).concat())
        });
        for (event, operate) in operators.iter().copied() {
            let host = Rc::clone(api.host);
            data.add_meta_function(event, move |lua, (a, b): (LuaValue, LuaValue)| {
                let result = host.charge(super::CALL_COST).and_then(|()| operate(&host.value(&a)?, &host.value(&b)?));
                result.and_then(|result| host.lua_value(lua, &result)).map_err(|error| raise(lua, error))
            });
        }
    })?)
}

/// Makes a namespace callable, as its type's constructor. The arguments begin at 1.
pub fn constructor<R: Plain + 'static>(api: &Api, name: &'static str, make: fn(&Call) -> Result<R>) -> Result<()> {
    Ok(api.seal(name, name)?.raw_set("__call", api.closure(name, move |call| call.give(make(call)?))?)?)
}

/// A vec3, or a number for all three axes.
fn factor(value: &Value) -> Result<DVec3> {
    if value.as_number().is_some() { value.to().map(DVec3::splat) } else { value.to() }
}

pub fn direction(call: &Call, index: usize, name: &str) -> Result<DVec3> {
    call.get::<DVec3>(index, name)?.try_normalize().ok_or_else(|| invalid!("{name} cannot be zero"))
}

fn turn(call: &Call, first: usize) -> Result<DQuat> {
    Ok(DQuat::from_axis_angle(direction(call, first, "axis")?, call.get::<f64>(first + 1, "degrees")?.to_radians()))
}

pub fn install(api: &Api) -> Result<()> {
    let operators: [Operator; 5] = [
        ("__add", |a, b| Ok((a.to::<DVec3>()? + b.to::<DVec3>()?).value())),
        ("__sub", |a, b| Ok((a.to::<DVec3>()? - b.to::<DVec3>()?).value())),
        ("__mul", |a, b| Ok((factor(a)? * factor(b)?).value())),
        ("__div", |a, b| Ok((factor(a)? / factor(b)?).value())),
        ("__unm", |a, _| Ok((DVec3::ZERO - a.to::<DVec3>()?).value())),
    ];
    value_type::<DVec3>(api, "vec3", |it, axis| it.to_array().get(axis).copied(), &operators)?;
    constructor(api, "vec3", |call| match call.arguments.len() {
        1 => Ok(DVec3::ZERO),
        2 => factor(&call.value(1)?),
        _ => Ok(DVec3::new(call.get(1, "x")?, call.get(2, "y")?, call.get(3, "z")?)),
    })?;
    let both = |call: &Call| Ok::<_, Error>((call.this::<DVec3>()?, call.get::<DVec3>(1, "other")?));
    api.function("glue.methods.vec3.length", |call| call.this().map(DVec3::length))?;
    api.function("glue.methods.vec3.normalized", |call| call.this().map(DVec3::normalize_or_zero))?;
    api.function("glue.methods.vec3.dot", move |call| both(call).map(|(a, b)| a.dot(b)))?;
    api.function("glue.methods.vec3.cross", move |call| both(call).map(|(a, b)| a.cross(b) + 0.0))?;
    api.function("glue.methods.vec3.distance", move |call| both(call).map(|(a, b)| a.distance(b)))?;
    api.function("glue.methods.vec3.lerp", move |call| {
        both(call).and_then(|(a, b)| Ok(a.lerp(b, call.get(2, "share")?)))
    })?;
    api.function("glue.methods.vec3.slerp", move |call| {
        both(call).and_then(|(a, b)| Ok(rotation::swing(a, b, call.get(2, "share")?)))
    })?;
    api.function("glue.methods.vec3.rotate_around", |call| {
        let centre = super::scene::point(call, 1, "point")?;
        Ok(centre + turn(call, 2)? * (call.this::<DVec3>()? - centre))
    })?;

    let multiply: Operator = ("__mul", |a, b| match b {
        Value::Quat(b) => Ok((a.to::<DQuat>()? * *b).value()),
        other => Ok((a.to::<DQuat>()? * other.to::<DVec3>()?).value()),
    });
    value_type::<DQuat>(api, "quat", |it, axis| it.to_array().get(axis).copied(), &[multiply])?;
    api.function("quat.euler", |call| match call.arguments.len() {
        1 => call.get::<DQuat>(0, "angles"),
        _ => Ok(rotation::from_euler(DVec3::new(
            call.get(0, "pitch")?,
            call.get(1, "yaw")?,
            call.get::<Option<f64>>(2, "roll")?.unwrap_or(0.0),
        ))),
    })?;
    api.function("quat.axis_angle", |call| turn(call, 0))?;
    api.function("quat.look", |call| {
        let up = call.get::<Option<DVec3>>(1, "up")?.unwrap_or(DVec3::Y);
        Ok(rotation::look(call.get(0, "direction")?, up, DQuat::IDENTITY))
    })?;
    constructor(api, "quat", |call| {
        if call.arguments.len() == 1 {
            return Ok(DQuat::IDENTITY);
        }
        let quat = DQuat::from_xyzw(call.get(1, "x")?, call.get(2, "y")?, call.get(3, "z")?, call.get(4, "w")?);
        ensure!(quat.length() > 1e-12, "four zeros are no rotation");
        Ok(quat)
    })?;
    api.function("glue.methods.quat.inverse", |call| call.this().map(DQuat::inverse))?;
    api.function("glue.methods.quat.slerp", |call| {
        Ok(rotation::slerp(call.this()?, call.get(1, "other")?, call.get(2, "share")?))
    })?;
    api.raw("glue.methods.quat.to_euler", |call| Ok(<(f64, f64, f64)>::from(rotation::to_euler(call.this()?))))
}
