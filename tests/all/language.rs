//! The Lua that scripts get: what repeats exactly, the maths types, and the GUI.

use serde_json::json;

use crate::harness::Project;

#[track_caller]
fn prints(script: &str, expected: &[&str]) {
    assert_eq!(Project::new(script).printed(0.0), expected);
}

#[test]
fn a_table_joined_to_a_vector_shows_no_address() {
    prints("print(vec3(1, 2, 3) .. {}, print .. quat())", &["vec3(1, 2, 3)table: 1\tfunction: 2quat(0, 0, 0, 1)"]);
}

#[test]
fn pairs_and_next_have_a_fixed_order() {
    let script = "local a, b = scene.box { name = 'a' }, scene.box { name = 'b' }
        local t, seen = { [b] = 1, z = 1, [true] = 1, [2.5] = 1, m = 1, [a] = 1, [false] = 1, [-1] = 1, 1 }, {}
        for key in pairs(t) do seen[#seen + 1] = tostring(key) end print(table.concat(seen, ' ')) seen = {}
        for key in next, t do seen[#seen + 1] = tostring(key) t[key] = nil end print(table.concat(seen, ' '), next(t))";
    let order = "-1 1 2.5 m z false true box 'a' box 'b'";
    prints(script, &[order, &format!("{order}\tnil")]);
}

#[test]
fn pairs_takes_vectors_by_value_and_then_tables_and_functions_oldest_first() {
    let script = "local set, seen = { [math.sin] = 4, [vec3(2, 0, 0)] = 2, [vec3(2, 0, 0)] = 3, [vec3(1, 9, 9)] = 1 }, {}
        local makers = { function() return {} end, function(n) return function() return n end end, function() return coroutine.create(type) end }
        for n = 5, 300 do set[makers[1 + n % 3](n)] = n if n % 50 == 0 then collectgarbage() end end
        for _, n in pairs(set) do seen[#seen + 1] = n assert(n == #seen) end print(#seen)";
    prints(script, &["300"]);
}

#[test]
fn powers_come_from_the_portable_library() {
    let script = "for n = 1, 20000 do print((string.unpack('i8', string.pack('d', (n / 1000) ^ 1.7)))) end
        print(2 ^ 10, math.pow(9, 0.5), '3' ^ 2)";
    let mut expected: Vec<String> =
        (1..=20_000).map(|n| (libm::pow(f64::from(n) / 1000.0, 1.7).to_bits() as i64).to_string()).collect();
    expected.push("1024.0\t3.0\t9.0".into());
    assert!(Project::new(script).printed(0.0) == expected);
}

const CAST: &str = "local rigs, hero = require('rigs'), scene.empty {} local cameras = { scene.camera {} }\n";

#[test]
fn a_name_that_nothing_defines_is_an_error_where_it_is_given_to_the_api() {
    for mistake in [
        "rigs.orbit { target = heor }",
        "scene.camera { rig = { rigs.orbit({ distance = 2, target = heor, damping = 1 }) } }",
        "scene.box { parent = heor }",
        "cameras[1].aim = heor",
        "scene.find('camera1').aim = heor local after = 1",
        "director.main.camera = heor",
        "scene.raycast({ 0, 0, 0 }, { 0, 0, 1 }, { ignore = { heor } })",
        "hero:walk_to({ 1, 0, 0 }, { face = heor })",
        "require('switch').best { cameras = cameras, subject = heor }",
        "local options = { aim = heor } scene.camera(options)",
        "director.on('update', function() if true then cameras[1].aim = heor end end)",
        "local function make() return rigs.orbit { target = heor } end make()",
    ] {
        let said = Project::new(&format!("{CAST}{mistake}")).fails("trace main.lua --at 1");
        assert!(said.contains("main.lua:2: unknown name 'heor'; did you mean 'hero'?"), "{mistake}\n{said}");
    }
    let said =
        Project::new("scene.camera {\n  aim = hero,\n}\nlocal hero = scene.box {}").fails("trace main.lua --at 0");
    assert!(said.contains("main.lua:2: 'hero' is not defined here; the local of that name on line 4"), "{said}");
}

#[test]
fn a_misspelt_local_is_offered_in_luas_own_errors_too_and_nothing_far_is() {
    let said = |mistake: &str| Project::new(&format!("{CAST}{mistake}")).fails("trace main.lua --at 1");
    assert!(said("heor.position = { 1, 0, 0 }").contains("did you mean 'hero'?"));
    let far = said("director.fade(1, dur)");
    assert!(far.contains("unknown name 'dur'") && !far.contains("did you mean") && !far.contains("built-in"), "{far}");
}

#[test]
fn a_name_may_be_nil_if_it_is_only_tested_or_something_assigns_it() {
    for script in [
        "local unpack = unpack or table.unpack if jit then error() end print(type(setfenv), love, pcall(type, bit))",
        "scene.box { size = SIZE or 1 } if boss then cameras[1].aim = boss end",
        "cameras[1].aim = enemy director.on('update', function() enemy = hero end)",
        "cameras[1].aim = enemy function later() _G.enemy = hero end",
        "local module, list = {}, {} module.setfenv = setfenv table.insert(list, { jit = jit }) setmetatable(list, Base)",
        "local function own(_) end own(nothing) own { nothing }",
        "setmetatable(_G, { __index = function() return hero end }) cameras[1].aim = anything",
    ] {
        Project::new(&format!("{CAST}{script}")).succeeds("trace main.lua --at 1");
    }
}

#[test]
fn a_global_update_gets_a_note_unless_something_uses_it() {
    let said = |rest: &str| Project::new(&format!("\nfunction update() end {rest}")).printed(0.0).concat();
    assert!(said("").contains("main.lua:2: nothing calls the function update"), "{}", said(""));
    assert_eq!(said("director.on('update', update)"), "");
    assert_eq!(said("director.on('update', function(dt) _G.update(dt) end)"), "");
}

#[test]
fn one_press_ends_one_wait_even_through_tasks() {
    let pressed = "wait(function() return input.pressed('a') end)";
    let presses = [crate::harness::press(0.5, "a", 0.1), crate::harness::press(1.0, "a", 0.1)].concat();
    for step in [pressed, &format!("wait(director.spawn(function() {pressed} end))")] {
        let script = format!("director.spawn(function() for _ = 1, 3 do {step} print(time.now) end end)");
        assert_eq!(Project::with_input(&script, &presses).printed(2.0), ["0.5", "1.0"]);
    }
    let after_seconds = "director.spawn(function() wait(0.5) wait(function() return true end) print(time.now) end)";
    assert_eq!(Project::new(after_seconds).printed(1.0), ["0.5"]);
}

#[test]
fn sort_is_stable_and_nothing_shows_an_address() {
    let script = "local list = {} for i = 1, 40 do list[i] = { i % 3, i } end table.sort(list, function(a, b) return a[1] < b[1] end)
        for i = 2, 40 do assert(list[i - 1][1] < list[i][1] or list[i - 1][2] < list[i][2]) end
        print({}, print, ('%s %d'):format(list, 3), (pcall(string.format, '%p', list)))";
    prints(script, &["table: 2\tfunction: 3\ttable: 1 3\tfalse"]);
}

#[test]
fn nothing_reaches_outside() {
    prints(
        "print(io, os, debug, package, dofile, loadfile, string.dump, (load('\\27Lua')))",
        &[&["nil"; 8].join("\t")],
    );
}

#[test]
fn a_caught_error_is_a_string_with_its_line() {
    prints(
        "local _, said = pcall(scene.box, { size = -1 }) print(said:match('^main.lua:1: scene.box: size'))",
        &["main.lua:1: scene.box: size"],
    );
}

#[test]
fn a_module_beside_the_script_takes_the_place_of_a_built_in_one() {
    let project = Project::new("print(require('rigs').orbit, require('parts.a'), require('parts.a'))");
    project.write("rigs/orbit.lua", "return 'mine'");
    project.write("parts/a.lua", "print(...)");
    assert_eq!(project.printed(0.0), ["parts.a", "mine\ttrue\ttrue"]);
    project.write("parts/a.lua", "return require('parts.a')");
    assert!(project.fails("trace main.lua --at 0").contains("requires itself"));
    project.write("parts/a.lua", "\nrequire('parts.a')");
    assert!(project.fails("trace main.lua --at 0").contains("parts/a.lua:2: module 'parts.a' requires itself"));
}

#[test]
fn the_maths_types_keep_their_identities_for_random_values() {
    let script = "local function any() return math.random() * 8 - 4 end local function point() return vec3(any(), any(), any()) end
        local function same(a, b) assert(a:distance(b) < 1e-9, tostring(a) .. ' is not ' .. tostring(b)) end
        for _ = 1, 300 do
          local a, b, q = point(), point(), quat.axis_angle(point(), 45 * any())
          local m = mat4.translation(b) * mat4.rotation(q) * mat4.shear { xy = any() } * mat4.scale_along(point(), 2)
          same(q:inverse() * (q * a), a) same(quat.euler(q:to_euler()) * a, q * a) same(mat4.rotation(q):transform_vector(a), q * a)
          same(m:inverse():transform_point(m:transform_point(a)), a) assert(math.abs(m:determinant() - 2) < 1e-9)
          same(quat.look(a) * vec3(0, 0, -a:length()), a) same(a:slerp(b, 1), b) same(a:rotate_around(b, { 0, 1, 0 }, 360), a)
          same(2 * a - a / 2, a * 1.5) same(-a:cross(b), b:cross(a)) same(mat4.project_onto(a):transform_point(a), vec3(0, 0, 0))
        end print(math.damp(0, 100, 2, 2), math.wrap_angle(190), math.clamp(7, 1, math.huge), mat4.shear { xy = 2 }:transform_point { 0, 1, 0 })";
    prints(script, &["99.0\t-170.0\t7\tvec3(2, 1, 0)"]);
}

#[test]
fn widgets_answer_to_their_label_or_id_and_equal_labels_are_told_apart() {
    let script = "local on, mode = false, 'a' director.on('gui', function() ui.panel({ title = 'Go' }, function()
          ui.row(function() for i = 1, 2 do if ui.button('Go') then print('go', i) end end end)
          if ui.button('Other', { id = 'x' }) then print('other') end
          on, mode = ui.checkbox('On', on), ui.choice('Mode', mode, { 'a', 'b' })
          local level = ui.slider('Level', 1, 0, 5) if level ~= 1 then print(on, mode, level) end
        end) end)";
    let click = |time: f64, name: &str| json!({ "t": time, "ui": name });
    let set = |time: f64, name: &str, value| json!({ "t": time, "ui": name, "value": value });
    let events = [
        click(0.1, "Go"),
        click(0.2, "Go#2"),
        click(0.3, "x"),
        click(0.4, "On"),
        set(0.5, "Mode", json!("b")),
        set(0.6, "Level", json!(9)),
    ];
    assert_eq!(Project::with_input(script, &events).printed(1.0), ["go\t1", "go\t2", "other", "true\tb\t5.0"]);
}

#[test]
fn a_tap_between_two_ticks_is_seen_by_the_later() {
    let script = "director.on('update', function() if input.pressed('a') then print(time.now * 120, input.down('a'), input.released('a')) end end)";
    assert_eq!(
        Project::with_input(script, &crate::harness::press(0.501, "a", 0.001)).printed(1.0),
        ["61.0\ttrue\ttrue"]
    );
}
