//! Lua's `math`: the functions that are added to it, and those that are replaced so that every run repeats.

use std::ffi::c_int;

use glam::DVec3;
use mlua::ffi;

use super::{Api, Call};
use crate::engine::error::{Result, ensure};
use crate::engine::math::{Random, damping, lerp, noise, portable, rotation, wrap_angle};
use crate::engine::script::stack::Item;
use crate::engine::value::{Kind, Plain, Value};

/// Replaces one of Lua's functions of one or two numbers. The body gets the first number, and a closure that reads the
/// second if there is one. It is a bare C function as Lua's own are, so it has their speed, cost and errors.
macro_rules! replace_math_function {
    ($api:expr, $name:literal, |$x:ident, $second:pat_param| $body:expr) => {{
        unsafe extern "C-unwind" fn call(state: *mut ffi::lua_State) -> c_int {
            // SAFETY: Lua calls this with free stack slots. An error unwinds through a frame with nothing to drop.
            unsafe {
                let $x = ffi::luaL_checknumber(state, 1);
                let $second = || (ffi::lua_isnoneornil(state, 2) == 0).then(|| ffi::luaL_checknumber(state, 2));
                ffi::lua_pushnumber(state, $body);
            }
            1
        }
        // SAFETY: as above.
        $api.table("math")?.raw_set($name, unsafe { $api.lua.create_c_function(call) }?)?
    }};
}

/// What Lua's `^` calls, by way of `lua/settings.h`.
#[unsafe(no_mangle)]
extern "C" fn shotcaller_pow(base: f64, exponent: f64) -> f64 {
    portable::powf(base, exponent)
}

pub fn install(api: &Api) -> Result<()> {
    install_portable_functions(api)?;
    api.function("math.random", random)?;
    api.function("math.randomseed", seed_random)?;
    api.function("math.clamp", clamp)?;
    api.function("math.lerp", interpolate)?;
    api.function("math.wrap_angle", |call| call.get(0, "degrees").map(wrap_angle))?;
    api.function("math.noise", |call| {
        let x = call.get(0, "x")?;
        let seed = call.get::<Option<i64>>(1, "seed")?.unwrap_or(0);
        Ok(noise(x, seed as u64))
    })?;
    api.function("math.damp", damp)?;
    api.function("math.trail", trail)
}

/// Lua's own call the system's maths library, whose last bits differ from one system to the next.
fn install_portable_functions(api: &Api) -> Result<()> {
    replace_math_function!(api, "sin", |x, _| portable::sin(x));
    replace_math_function!(api, "cos", |x, _| portable::cos(x));
    replace_math_function!(api, "tan", |x, _| portable::tan(x));
    replace_math_function!(api, "asin", |x, _| portable::asin(x));
    replace_math_function!(api, "acos", |x, _| portable::acos(x));
    replace_math_function!(api, "atan", |rise, run| portable::atan2(rise, run().unwrap_or(1.0)));
    replace_math_function!(api, "exp", |x, _| portable::exp(x));
    replace_math_function!(api, "log", |x, base| match base() {
        None => portable::ln(x),
        Some(2.0) => portable::log2(x),
        Some(10.0) => portable::log10(x),
        Some(base) => portable::ln(x) / portable::ln(base),
    });
    // Lua 5.4 keeps these from its earlier versions.
    replace_math_function!(api, "atan2", |rise, run| portable::atan2(rise, run().unwrap_or(1.0)));
    replace_math_function!(api, "pow", |x, exponent| portable::powf(x, exponent().unwrap_or(f64::NAN)));
    replace_math_function!(api, "log10", |x, _| portable::log10(x));
    replace_math_function!(api, "sinh", |x, _| libm::sinh(x));
    replace_math_function!(api, "cosh", |x, _| libm::cosh(x));
    replace_math_function!(api, "tanh", |x, _| libm::tanh(x));
    Ok(())
}

/// Takes the arguments of Lua's own `math.random`, and draws from the world's random numbers.
fn random(call: &Call) -> Result<Value> {
    let first: Option<i64> = call.get(0, "argument 1")?;
    let second: Option<i64> = call.get(1, "argument 2")?;
    let random = &mut call.world().clock.random;
    let (low, high) = match (first, second) {
        (None, _) => return Ok(random.between(0.0, 1.0).value()),
        (Some(0), None) => (i64::MIN, i64::MAX),
        (Some(high), None) => (1, high),
        (Some(low), Some(high)) => (low, high),
    };
    ensure!(low <= high, "the interval is empty");
    Ok(random.integer(low, high).value())
}

fn seed_random(call: &Call) -> Result<()> {
    let given = call.value(0)?;
    let seed = match given.to::<Option<i64>>() {
        // With no seed, standard Lua takes one from the clock. Here the run's own numbers go on.
        Ok(None) => return Ok(()),
        Ok(Some(integer)) => integer as u64,
        Err(_) => given.to::<f64>()?.to_bits(),
    };
    call.world().clock.random = Random::new(seed);
    Ok(())
}

/// It returns one of its arguments, so whole numbers stay whole.
fn clamp(call: &Call) -> Result<Value> {
    let value = number_or_infinity(call, 0, "value")?;
    let low = number_or_infinity(call, 1, "low")?;
    let high = number_or_infinity(call, 2, "high")?;
    ensure!(low <= high, "low ({low}) cannot be above high ({high})");
    if value < low {
        call.value(1)
    } else if value > high {
        call.value(2)
    } else {
        call.value(0)
    }
}

fn number_or_infinity(call: &Call, index: usize, name: &str) -> Result<f64> {
    match call.item(index) {
        Item::Number(number) if !number.is_nan() => Ok(number),
        Item::Integer(integer) => Ok(integer as f64),
        // This gives the usual error.
        _ => call.get(index, name),
    }
}

fn interpolate(call: &Call) -> Result<Value> {
    let share = call.get(2, "share")?;
    match call.value(0)? {
        Value::Vec3(_) | Value::List(_) => Ok(call.get::<DVec3>(0, "from")?.lerp(call.get(1, "to")?, share).value()),
        _ => Ok(lerp(call.get(0, "from")?, call.get(1, "to")?, share).value()),
    }
}

/// A number or a rotation takes the damping of the x axis.
fn damp(call: &Call) -> Result<Value> {
    let seconds: DVec3 = call.get_as(2, "seconds", Kind::DAMPING)?;
    let dt = call.get::<f64>(3, "dt")?.max(0.0);
    let closed_share = 1.0 - seconds.map(|seconds| damping::remaining(seconds, dt));
    match call.value(0)? {
        Value::Quat(current) => Ok(rotation::slerp(current, call.get(1, "goal")?, closed_share.x).value()),
        Value::Vec3(_) | Value::List(_) => {
            let goal: DVec3 = call.get(1, "goal")?;
            let current: DVec3 = call.get(0, "current")?;
            Ok((goal + (current - goal) * (1.0 - closed_share)).value())
        }
        _ => Ok(lerp(call.get(0, "current")?, call.get(1, "goal")?, closed_share.x).value()),
    }
}

fn trail(call: &Call) -> Result<Value> {
    let seconds: DVec3 = call.get_as(3, "seconds", Kind::DAMPING)?;
    let dt = call.get::<f64>(4, "dt")?.max(0.0);
    if call.value(0)?.as_number().is_some() {
        let current: f64 = call.get(0, "current")?;
        let last_goal: f64 = call.get(1, "last_goal")?;
        let goal: f64 = call.get(2, "goal")?;
        let lag = damping::trail(last_goal - current, goal - last_goal, seconds.x, dt);
        return Ok((goal - lag).value());
    }
    let current: DVec3 = call.get(0, "current")?;
    let last_goal: DVec3 = call.get(1, "last_goal")?;
    let goal: DVec3 = call.get(2, "goal")?;
    let lag = damping::trail_axes(last_goal - current, goal - last_goal, seconds, dt);
    Ok((goal - lag).value())
}
