//! Mistakes and runaway scripts.

use crate::harness::Project;

/// Runs a script from line 2, and expects an error on that line with these words in it.
#[track_caller]
fn refused(script: &str, words: &str) {
    let said = Project::new(&format!("\n{script}")).fails("trace main.lua --at 0.1");
    assert!(said.starts_with("error: main.lua:2: ") && said.contains(words), "{script}: {said}");
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_name() {
    let cases = [
        ("scene.camera { postion = { 0, 0, 0 } }", "did you mean 'position'?"),
        ("wiat(1)", "did you mean 'wait'?"),
        ("character.control {}", "it needs local character = require(\"character\")"),
        ("scene.model { file = 'models\\hero.glb' }", "write / and not"),
        ("print(\u{201c}hello\u{201d})", "curly quote"),
        ("scene.camra {}", "did you mean 'camera'?"),
        ("scene.box {}:look_a { 0, 0, 0 }", "did you mean 'look_at'?"),
        ("scene.box {}.look_at { 0, 0, 0 }", "with a colon"),
        ("scene:box {}", "scene.box: call it with a dot"),
        ("require('rigs'):orbit {}", "with a dot"),
        ("scene.camera { rig = { require('rigs').handheld } }", "put {} after its name"),
        ("scene.camera { rig = { require('rigs').orbit } }", "put {} after its name"),
        ("scene.box { layer = 'defalt' }", "did you mean 'default'?"),
        ("scene.box {}.position.x = 1", "assign a new one"),
        ("scene.box {}.forward = { 0, 0, 1 }", "read-only"),
        ("scene.box { position = vec3(1, 1, 1) / 0 }", "finite"),
        ("scene.box { position = vec3(1e12, -2e12, 1) }", "got -2000000000000"),
        ("scene.camera { near = 5, far = 1 }", "less than far"),
        ("scene.camera { fov = 30, focal_length = 50 }", "not both"),
        ("require('rigs').compose {}", "2: rigs.compose: it needs `target`"),
        ("require('rig')", "did you mean 'rigs'?"),
        ("require('rigs').orbit { distnce = 1 }", "did you mean 'distance'?"),
        ("require('rigs').orbit {}.distance = 'far'", "expected a number"),
        ("scene.camera { aim = { 0, 0, 0 }, rig = { require('rigs').compose { target = { 0, 0, 0 } } } }", "keep one"),
        ("local a = scene.box {} a:destroy() scene.camera { aim = a }", "destroyed"),
        ("local a = scene.box {} a.parent = scene.box { parent = a }", "circle"),
        ("require('rigs').orbit { button = 'rihgt' }", "did you mean 'right'?"),
        ("input.down('f1')", "belong to the window"),
        ("local a = scene.box {} a:destroy() print(a.eyes)", "destroyed"),
        ("director.play('nothing')", "unknown sequence"),
        ("director.cut(scene.box {})", "not a camera"),
        ("director.tween(scene.box {}, { visible = false }, 1)", "nothing between"),
        ("director.on('update', function() wait(1) end)", "only a sequence or a task"),
        ("director.on('update', function() coroutine.yield() end)", "outside a coroutine"),
        ("ui.button('x')", "belong in a handler"),
        ("error({})", ""),
        ("setmetatable({}, { __gc = print })", "__gc"),
    ];
    for (script, words) in cases {
        refused(script, words);
    }
}

#[test]
fn what_fails_later_outside_the_script_is_blamed_on_the_line_that_began_it() {
    let tween = "director.tween(scene.camera { rig = { require('rigs').compose { target = scene.box {} } } }, \
                 { aim = { 1, 2, 3 } }, 0.04)";
    let cases = [
        (tween, "keep one"),
        ("director.tween(scene.camera { far = 10 }, { near = 20 }, 0.04)", "near (20) must be less than far (10)"),
        (&format!("director.spawn(function() wait({tween}) end)"), "keep one"),
        ("director.on('update', director.cut)", "2: director.cut: "),
        ("director.on('gui', math.abs)", "2: bad argument"),
        ("director.spawn(director.cut)", "2: director.cut: "),
        ("director.spawn(function() wait(input.pressed) end)", "2: input.pressed: "),
        ("director.sequence('a', director.cut)\ndirector.play('a')", "2: director.cut: "),
        ("scene.camera { rig = { math.abs } }", "2: bad argument"),
    ];
    for (script, words) in cases {
        refused(script, words);
    }
}

#[test]
fn a_tween_may_carry_the_near_plane_past_where_the_far_one_was() {
    let script = "local camera = scene.camera { near = 1, far = 10 }
        director.tween(camera, { near = 20 }, 0.2)
        director.tween(camera, { far = 100 }, 0.2)
        director.spawn(function() wait(0.3) print(camera.near, camera.far) end)";
    let done = Project::new(script).run("trace main.lua --at 0.5");
    assert!(done.status == 0 && done.stderr.contains("20.0\t100.0"), "{}", done.stderr);
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_is() {
    let places = [
        "director.on('gui', spin)",
        "director.spawn(spin)",
        "scene.camera { rig = { spin } }",
        "director.tween(scene.box {}, { opacity = 0 }, 1, spin)",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "local function more() director.spawn(more) end more()",
        "director.on('marker', director.marker) director.on('marker', spin) director.marker('x')",
    ];
    // A search of the scene costs as much as a thousand instructions, which gets to the limit sooner.
    let spin = "local function spin() while true do scene.raycast({ 0, 0, 0 }, { 0, 0, 1 }) end end";
    for place in places {
        refused(&format!("{spin} {place}"), "");
    }
    refused("while true do end", "endless loop");
}

#[test]
fn the_standard_librarys_own_loops_are_stopped_too() {
    let scripts = [
        "('a'):rep(500):find('.*.*.*.*.*.*b')",
        "(''):rep(1e15)",
        "table.move({}, 1, 1e15, 2)",
        "local t = {} while true do table.insert(t, 1, 0) end",
        "local s = ('x'):rep(1e7) while true do local _ = s .. 'y' end",
        "while true do collectgarbage() end",
        "local s = ('x'):rep(1e6) while true do utf8.len(s) end",
    ];
    for script in scripts {
        refused(&format!(";{script}"), "too long");
    }
}

#[test]
fn runaway_memory_recursion_and_counts_meet_their_limits() {
    refused("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e4):rep(100) .. i end", "");
    refused("local function f() return 1 + f() end f()", "stack overflow");
    refused("local t = setmetatable({}, { __index = function(t, k) return t[k] end }) print(t.x)", "overflow");
    refused("local t = {} t[1] = t scene.box { position = t }", "holds itself");
    refused("while true do scene.empty {} end", "200000 nodes");
    refused("local n = scene.empty {} while true do n = scene.empty { parent = n } end", "200 deep");
    refused("while true do director.view {} end", "64 views");
    refused("scene.texture { size = { 9000, 1 } }", "8192");
}

#[test]
fn a_misspelt_command_is_not_taken_for_a_script() {
    let done = Project::new("").run("chekc main.lua");
    assert!(done.status == 2 && done.stderr.contains("did you mean 'check'?"), "{}", done.stderr);
}
