//! What `math` gains, its seeded generator, and its portable sines and exponentials.

use std::ffi::c_int;

use glam::DVec3;
use mlua::ffi;

use super::Api;
use crate::engine::error::{Result, ensure};
use crate::engine::math::{Random, damping, lerp, noise, portable, rotation, wrap_angle};
use crate::engine::value::{Kind, Plain, Value};

/// Lua's own function, with our arithmetic. It is made as Lua's are, so its speed, cost and errors are theirs.
macro_rules! in_place_of_luas {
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
    in_place_of_luas!(api, "sin", |x, _| portable::sin(x));
    in_place_of_luas!(api, "cos", |x, _| portable::cos(x));
    in_place_of_luas!(api, "tan", |x, _| portable::tan(x));
    in_place_of_luas!(api, "asin", |x, _| portable::asin(x));
    in_place_of_luas!(api, "acos", |x, _| portable::acos(x));
    in_place_of_luas!(api, "atan", |rise, run| portable::atan2(rise, run().unwrap_or(1.0)));
    in_place_of_luas!(api, "exp", |x, _| portable::exp(x));
    in_place_of_luas!(api, "log", |x, base| match base() {
        None => portable::ln(x),
        Some(2.0) => portable::log2(x),
        Some(10.0) => portable::log10(x),
        Some(base) => portable::ln(x) / portable::ln(base),
    });
    // Lua 5.4 keeps these from its earlier versions.
    in_place_of_luas!(api, "atan2", |rise, run| portable::atan2(rise, run().unwrap_or(1.0)));
    in_place_of_luas!(api, "pow", |x, exponent| portable::powf(x, exponent().unwrap_or(f64::NAN)));
    in_place_of_luas!(api, "log10", |x, _| portable::log10(x));
    in_place_of_luas!(api, "sinh", |x, _| libm::sinh(x));
    in_place_of_luas!(api, "cosh", |x, _| libm::cosh(x));
    in_place_of_luas!(api, "tanh", |x, _| libm::tanh(x));
    api.function("math.random", |call| {
        let first = call.get::<Option<i64>>(0, "argument 1")?;
        let second = call.get::<Option<i64>>(1, "argument 2")?;
        let random = &mut call.world().clock.random;
        let (low, high) = match (first, second) {
            (None, _) => return Ok(random.between(0.0, 1.0).value()),
            (Some(0), None) => (i64::MIN, i64::MAX),
            (Some(high), None) => (1, high),
            (Some(low), Some(high)) => (low, high),
        };
        ensure!(low <= high, "the interval is empty");
        Ok(random.integer(low, high).value())
    })?;
    api.function("math.randomseed", |call| {
        // With no seed, standard Lua takes one from the clock. Here the run's own goes on.
        let seed = call.value(0)?;
        let seed =
            seed.to::<Option<i64>>().or_else(|_| seed.to::<f64>().map(|number| Some(number.to_bits() as i64)))?;
        seed.into_iter().for_each(|seed| call.world().clock.random = Random::new(seed as u64));
        Ok(())
    })?;
    api.raw("math.clamp", |call| {
        // Unlike the world, it takes infinite limits; and it returns one of its arguments, so whole numbers stay whole.
        let number = |index: usize, name: &str| match call.value(index)?.as_number() {
            Some(number) if !number.is_nan() => Ok(number),
            _ => call.get::<f64>(index, name),
        };
        let value = number(0, "value")?;
        let low = number(1, "low")?;
        let high = number(2, "high")?;
        ensure!(low <= high, "low ({low}) cannot be above high ({high})");
        Ok(call.raw(if value < low { 1 } else { 2 * usize::from(value > high) }).clone())
    })?;
    api.function("math.lerp", |call| {
        let share = call.get(2, "share")?;
        match call.value(0)? {
            Value::Vec3(_) | Value::List(_) => {
                Ok(call.get::<DVec3>(0, "from")?.lerp(call.get(1, "to")?, share).value())
            }
            _ => Ok(lerp(call.get(0, "from")?, call.get(1, "to")?, share).value()),
        }
    })?;
    api.function("math.wrap_angle", |call| call.get(0, "degrees").map(wrap_angle))?;
    api.function("math.noise", |call| {
        Ok(noise(call.get(0, "x")?, call.get::<Option<i64>>(1, "seed")?.unwrap_or(0) as u64))
    })?;
    api.function("math.damp", |call| {
        let seconds = dampings(call, 2)?;
        let dt = call.get::<f64>(3, "dt")?.max(0.0);
        let closed = 1.0 - seconds.map(|seconds| damping::remaining(seconds, dt));
        Ok(match call.value(0)? {
            Value::Quat(current) => rotation::slerp(current, call.get(1, "goal")?, closed.x).value(),
            Value::Vec3(_) | Value::List(_) => {
                let goal: DVec3 = call.get(1, "goal")?;
                (goal + (call.get::<DVec3>(0, "current")? - goal) * (1.0 - closed)).value()
            }
            _ => lerp(call.get(0, "current")?, call.get(1, "goal")?, closed.x).value(),
        })
    })?;
    api.function("math.trail", |call| {
        let seconds = dampings(call, 3)?;
        let dt = call.get::<f64>(4, "dt")?.max(0.0);
        if call.value(0)?.as_number().is_some() {
            let current = call.get::<f64>(0, "current")?;
            let before = call.get::<f64>(1, "last_goal")?;
            let goal = call.get::<f64>(2, "goal")?;
            return Ok((goal - damping::trail(before - current, goal - before, seconds.x, dt)).value());
        }
        let current = call.get::<DVec3>(0, "current")?;
        let before = call.get::<DVec3>(1, "last_goal")?;
        let goal = call.get::<DVec3>(2, "goal")?;
        Ok((goal - damping::trail_axes(before - current, goal - before, seconds, dt)).value())
    })
}

fn dampings(call: &super::Call, index: usize) -> Result<DVec3> {
    Kind::DAMPING.coerce(&call.value(index)?).and_then(|axes| axes.to()).map_err(|error| error.within("seconds"))
}
