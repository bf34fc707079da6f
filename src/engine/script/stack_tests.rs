//! Gives the functions that use `stack.rs` every kind of value, from every kind of place, and too little memory.

use glam::{DQuat, DVec3};
use mlua::{Function, LightUserData, Value as LuaValue};

use super::convert::simple;
use super::{Fault, Launch, Mode, Runtime};
use crate::engine::error::Result;
use crate::engine::value::{Plain, Value};

const CASES: usize = 3000;

/// Lua code that uses `a` and `b`, and the same thing worked out in Rust.
type Operation = (&'static str, fn(&Value, &Value) -> Result<Value>);

/// `vector` and `turn` are always valid, so that Lua calls the operator or the method whatever `a` is.
const OPERATIONS: [Operation; 11] = [
    ("vector + a", |a, _| Ok((VECTOR + a.to::<DVec3>()?).value())),
    ("a - vector", |a, _| Ok((a.to::<DVec3>()? - VECTOR).value())),
    ("vector.dot(a, b)", |a, b| Ok(a.to::<DVec3>()?.dot(b.to()?).value())),
    ("vector.length(a)", |a, _| Ok(a.to::<DVec3>()?.length().value())),
    ("vector:lerp(a, b)", |a, b| Ok(VECTOR.lerp(a.to()?, b.to()?).value())),
    ("vector:lerp(a)", |_, _| Value::Nil.to::<f64>().map(Value::Number)),
    ("vec3(a, 2, b)", |a, b| Ok(DVec3::new(a.to()?, 2.0, b.to()?).value())),
    ("vec3(a, 2, b)[3]", |a, b| a.to::<f64>().and(b.to()).map(Value::Number)),
    ("turn.inverse(a)", |a, _| Ok(a.to::<DQuat>()?.inverse().value())),
    ("vector == a", |a, _| Ok((*a == VECTOR.value()).value())),
    ("(function() node.position = a return node.position end)()", |a, _| Ok(a.to::<DVec3>()?.value())),
];

const VECTOR: DVec3 = DVec3::new(1.0, 2.0, 3.0);
const SCRIPT: &str = "vector, turn, node = vec3(1, 2, 3), quat(), scene.empty {} scene.box {}";

/// The places that code is called from. Each has it on its second line.
const PLACES: [&str; 4] = [
    "local a, b = ...\nreturn CODE",
    "local a, b = ... return coroutine.wrap(function()\nlocal result = CODE return result end)()",
    "local a, b = ... local ok, result = pcall(function()\nreturn CODE end)
     if ok then return result end error(result, 0)",
    "local a, b = ... return setmetatable({}, { __index = function()\nreturn CODE end }).any",
];

fn start() -> Runtime {
    Runtime::from_text(&Launch::demo(), Mode::Live, SCRIPT).unwrap()
}

fn compile(runtime: &Runtime, code: &str) -> Function {
    runtime.lua.load(code).set_name("@case.lua").into_function().unwrap()
}

/// Lua values, each with what it is to Rust.
fn operands(runtime: &Runtime) -> Vec<(LuaValue, Value)> {
    let written = [
        ("nil", Value::Nil),
        ("true", Value::Bool(true)),
        ("-7", Value::Integer(-7)),
        ("0.25", Value::Number(0.25)),
        ("0 / 0", Value::Number(f64::NAN)),
        ("1e300", Value::Number(1e300)),
        ("'x'", Value::Text("x".into())),
        ("'\\255'", Value::Opaque("string")),
        ("print", Value::Opaque("function")),
        ("coroutine.create(print)", Value::Opaque("thread")),
        ("vector", VECTOR.value()),
        ("vec3(1, 2, 3)", VECTOR.value()),
        ("vec3(-4, 0.5, 1e9)", DVec3::new(-4.0, 0.5, 1e9).value()),
        ("vec3(0, 0, 0) / 0", DVec3::NAN.value()),
        ("quat(0, 0, 3, 4)", DQuat::from_xyzw(0.0, 0.0, 3.0, 4.0).value()),
        ("{ 4, 5, 6 }", [4_i64, 5, 6].value()),
        ("{ 4, 5 }", [4_i64, 5].value()),
        ("{ x = 4, y = 5, z = 6 }", Value::record([("x", 4.0.value()), ("y", 5.0.value()), ("z", 6.0.value())])),
        ("{ [vector] = 1 }", Value::Opaque("table")),
        ("mat4()", Value::Opaque("matrix")),
        ("node", Value::Opaque("node")),
        ("time", Value::Opaque("time")),
    ];
    let evaluate = |code: &str| compile(runtime, &format!("return {code}")).call(()).unwrap();
    let mut all: Vec<_> = written.into_iter().map(|(code, value)| (evaluate(code), value)).collect();
    // A `__close` handler can get hold of one of mlua's errors, which are userdata too.
    let foreign = [
        LuaValue::UserData(runtime.lua.create_any_userdata(VECTOR).unwrap()),
        LuaValue::Error(Box::new(mlua::Error::runtime("an error"))),
        LuaValue::LightUserData(LightUserData(std::ptr::null_mut())),
    ];
    all.extend(foreign.map(|value| (value, Value::Opaque("userdata"))));
    all
}

#[test]
fn any_operands_give_the_right_result_or_an_error_at_their_line() {
    let runtime = start();
    let operands = operands(&runtime);
    let mut random = fastrand::Rng::with_seed(1);
    let mut results = 0;
    for _ in 0..CASES {
        let (operation, in_rust) = random.choice(OPERATIONS).unwrap();
        let code = random.choice(PLACES).unwrap().replace("CODE", operation);
        let (lua_a, a) = random.choice(&operands).unwrap();
        let (lua_b, b) = random.choice(&operands).unwrap();
        runtime.host.budget.refill();
        let outcome: Result<LuaValue, Fault> =
            runtime.host.call(&runtime.lua, (compile(&runtime, &code), lua_a, lua_b));
        match (outcome, in_rust(a, b)) {
            (Ok(result), Ok(expected)) => {
                assert_eq!(simple(&result), Some(expected), "{code} with {a} and {b}");
                results += 1;
            }
            (Err(fault), Err(_)) => {
                assert_eq!(fault.place(), Some(("case.lua", 2)), "{code} with {a} and {b}: {fault}")
            }
            (outcome, expected) => panic!("{code} with {a} and {b} gives {outcome:?}, and not {expected:?}"),
        }
    }
    assert!(results > CASES / 10, "only {results} cases had a result");
}

#[test]
fn memory_may_run_out_at_any_allocation() {
    const MAKERS: [&str; 6] = [
        "vector + vector",
        "quat.euler(1, 2, 3)",
        "mat4()",
        "tostring(vector * index)",
        "scene.raycast({ 0, 0, 9 }, { 0, 0, -9 })",
        "director.main.rect",
    ];
    let runtime = start();
    let memory = &runtime.host.memory;
    let mut random = fastrand::Rng::with_seed(2);
    for maker in MAKERS {
        // The list has its full size already, so that it is the maker that runs out.
        let code = format!("local list = ... for index = 1, #list do list[index] = {maker} end");
        let fill = compile(&runtime, &code);
        for _ in 0..10 {
            let list = runtime.lua.create_sequence_from([false; 500]).unwrap();
            runtime.host.budget.refill();
            runtime.lua.gc_collect().unwrap();
            runtime.lua.gc_collect().unwrap();
            let limit = memory.used() + random.usize(2000..6000);
            let filled = memory.with_limit(limit, || runtime.host.call::<()>(&runtime.lua, (&fill, &list)));
            let fault = filled.expect_err(maker);
            assert!(fault.to_string().contains("over its limit"), "{maker}: {fault}");
            runtime.host.call::<()>(&runtime.lua, (&fill, &list)).unwrap();
        }
    }
}

#[test]
fn garbage_does_not_count_against_the_limit() {
    let runtime = start();
    let churn = compile(&runtime, "local sum = vec3() for _ = 1, 5000 do sum = sum + vector end return sum");
    runtime.lua.gc_collect().unwrap();
    let limit = runtime.host.memory.used() + 20_000;
    let sum = runtime.host.memory.with_limit(limit, || runtime.host.call(&runtime.lua, (churn,)));
    assert_eq!(simple(&sum.unwrap()), Some((VECTOR * 5000.0).value()));
}

#[test]
fn userdata_keep_their_values_and_identities_as_keys_across_a_save() {
    let mut old = start();
    let fill = "keys, set = {}, {}
        for n = 1, 200 do
          local makers = { vec3(n, -n, n / 7), quat(n, 1, 2, 3), mat4.scale(n), vec3(1, 2, 3), node }
          keys[n] = makers[math.random(#makers)]
          set[keys[n]] = n
        end";
    old.host.call::<()>(&old.lua, (compile(&old, fill),)).unwrap();
    old.step(&Default::default()).unwrap();
    let mut new = start();
    new.merge_snapshot(&old.snapshot().unwrap()).unwrap();

    let describe = "local lines = {}
        for n, key in ipairs(keys) do lines[n] = tostring(key) .. ' ' .. set[key] end
        for _, n in pairs(set) do lines[#lines + 1] = n end
        return table.concat(lines, ', ')";
    let description = |runtime: &Runtime| runtime.host.call::<String>(&runtime.lua, (compile(runtime, describe),));
    assert_eq!(description(&new).unwrap(), description(&old).unwrap());
}
