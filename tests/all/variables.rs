//! Variables, tables, functions and tasks across a seek or a save, within a sequence and outside any.

use shotcaller::{Director, Settings, Step};

use crate::harness::Project;

/// How the script goes on to show a value: from a sequence that begins during play, or from a handler.
#[derive(Debug, Clone, Copy)]
enum Shown {
    InSequence,
    InHandler,
}
const BOTH_WAYS: [Shown; 2] = [Shown::InSequence, Shown::InHandler];

/// `set_up` runs at the top level, and `change` at one second. From then on, the node `mark` stands at `x`.
fn script(shown: Shown, set_up: &str, change: &str, x: &str) -> String {
    let (show, begin) = match shown {
        Shown::InSequence => {
            ("director.sequence('s', function() while true do show() wait(0.1) end end)", "director.play('s')")
        }
        Shown::InHandler => ("director.on('update', function() if time.now > 1 then show() end end)", ""),
    };
    format!(
        "local mark = scene.empty {{ name = 'mark' }}
        {set_up}
        local function show() mark.position = {{ {x}, 0, 0 }} end
        {show}
        director.on('update', function() if time.now == 1 then
          {change}
          {begin}
        end end)"
    )
}

struct Session {
    project: Project,
    director: Director,
}

impl Session {
    /// Plays for three seconds.
    #[track_caller]
    fn new(script: &str) -> Session {
        Session::in_project(Project::new(script))
    }

    #[track_caller]
    fn in_project(project: Project) -> Session {
        let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
        director.advance(3.0).unwrap_or_else(|fault| panic!("{fault}\n{}", project.read("main.lua")));
        Session { project, director }
    }

    /// Saves, and plays on for half a second.
    #[track_caller]
    fn save(&mut self, script: &str) -> &mut Session {
        self.project.write("main.lua", script);
        let played = self.director.reload().and_then(|()| self.director.advance(0.5));
        played.unwrap_or_else(|fault| panic!("{fault}\n{script}"));
        self
    }

    fn x(&self) -> f64 {
        self.director.node("mark").unwrap().position[0]
    }
}

/// In the three parts of a [`script`], `$` is first `before` and then `after`.
#[track_caller]
fn expect_after_edit(parts: [&str; 3], [before, after]: [&str; 2], x: f64) {
    for shown in BOTH_WAYS {
        let script = script(shown, parts[0], parts[1], parts[2]);
        let edited = script.replace('$', after);
        assert_eq!(Session::new(&script.replace('$', before)).save(&edited).x(), x, "{edited}");
    }
}

/// Each leaves -10, in a way that any save keeps.
const COPIED: &[[&str; 3]] = &[
    ["local side = 10", "side = -10", "side"],
    ["", "side = -10", "side"],
    ["local all = { { side = 10 } }", "table.insert(all, 1, { side = -10 })", "all[1].side"],
    ["local function a() return 10 end local function b() return -10 end local f = a", "f = b", "f()"],
    ["local Door = { side = -10 } Door.__index = Door local door", "door = setmetatable({}, Door)", "door.side"],
    ["local door", "door = setmetatable({}, { __call = function() return -10 end })", "door()"],
    ["local post", "post = scene.empty { position = { -10, 0, 0 } }", "post.position.x"],
    ["", "scene.empty { name = 'post', position = { -10, 0, 0 } }", "scene.find('post').position.x"],
    ["local kept, item = keep('k', {})", "item = { x = 0 } kept.item = item", "rawequal(item, kept.item) and -10 or 0"],
    ["local f", "local side = -10 f = function() return side end", "f()"],
    ["local set, get", "local n = 0 set, get = function(v) n = v end, function() return n end", "set(-10) or get()"],
    [
        "local side = 0",
        "director.on('update', function() side = -10 end)",
        "side + (function() side = 0 return 0 end)()",
    ],
    [
        "local side, h = -10 h = director.on('update', function() if time.now > 2 then side = 0 end end)",
        "h:cancel()",
        "side",
    ],
    ["local side = -9 director.spawn(function() side = side - 1 end)", "", "side"],
    ["local at, key = {}", "key = vec3(1, 2, 3) at[key] = -10", "at[key]"],
    ["local at = {} at[{}] = 1 at[{}] = 2", "at[next(at)] = -10", "select(2, next(at))"],
    ["local t = { x = 0 }", "director.tween(t, { x = -10 }, 1.5)", "t.x"],
    ["local text", "text = ('\\255'):rep(50)", "#text - 60"],
    [
        "local c",
        "c = scene.camera { rig = { function(own) own.position = { -10, 0, 0 } end } }",
        "c.position.x + (c:teleport { 0, 0, 0 } or 0)",
    ],
    [
        "local o",
        "o = require('rigs').orbit { distance = 10 } scene.camera { rig = { o } }",
        "-o.distance + require('rigs').orbit {}.azimuth",
    ],
];
/// These hold a task or a coroutine, which only the same code can repeat.
const REPLAYED: &[[&str; 3]] = &[
    ["local side = 20 director.spawn(function() for _ = 1, 30 do wait(0.05) side = side - 1 end end)", "", "side"],
    [
        "local next = coroutine.wrap(function() coroutine.yield(1) while true do coroutine.yield(-10) end end)",
        "next()",
        "next()",
    ],
];

#[test]
fn in_a_sequence_a_seek_and_a_comment_give_the_first_play_again() {
    for [set_up, change, x] in COPIED.iter().chain(REPLAYED) {
        let script = script(Shown::InSequence, set_up, change, x);
        let mut session = Session::new(&script);
        session.director.seek(2.9).unwrap();
        assert_eq!(session.x(), -10.0, "sought: {script}");
        assert_eq!(session.save(&format!("--[[ A\r\ncomment. ]]  {script} -- Another.")).x(), -10.0, "saved: {script}");
    }
}

#[test]
fn what_was_not_edited_keeps_its_running_value_through_one_save_after_another() {
    for shown in BOTH_WAYS {
        for [set_up, change, x] in COPIED {
            let mut session = Session::new(&script(shown, set_up, change, x));
            for factor in [2.0, 3.0] {
                let set_up = format!("director.on('update', function() return {factor} end)\n{set_up}");
                let edited = script(shown, &set_up, change, &format!("{factor} * ({x})"));
                assert_eq!(session.save(&edited).x(), -10.0 * factor, "{edited}");
            }
        }
    }
}

#[test]
fn an_edited_variable_takes_its_new_value_and_its_neighbours_run_on() {
    expect_after_edit(["local t = { a = $, b = 1 }", "t.a, t.b = 50, 700", "t.a + t.b"], ["1", "2"], 702.0);
    expect_after_edit(["local t = { $, 1 }", "t[1], t[2] = 50, 700", "t[1] + t[2]"], ["1", "2"], 702.0);
    expect_after_edit(["local v = vec3($, 0, 0)", "v = v * 50", "v.x"], ["1", "2"], 2.0);
}

#[test]
fn an_edit_within_a_table_reaches_the_table_that_play_has_put_in_its_place() {
    let parts =
        ["local t = { inner = { a = $, b = 1 } }", "t = { inner = { a = 50, b = 700 } }", "t.inner.a + t.inner.b"];
    expect_after_edit(parts, ["1", "1 + 0"], 750.0);
    expect_after_edit(parts, ["1", "2"], 702.0);
}

#[test]
fn a_foe_that_has_died_stays_dead_whatever_is_done_to_its_constructor() {
    let set_up = "local hp, color, more = $
        local function foe(x) return { hp = hp, node = scene.box { tag = 'foe', color = color, position = { x, 0, 0 } } } end
        local foes = { foe(1), foe(2), more and foe(3) }";
    let counts = "100 * foes[1].hp + 10 * #foes + #scene.tagged('foe') + 0 * foes[1].node.position.x";
    for kill in ["table.remove(foes, 1).node:destroy()", "foes[1].node:destroy() foes = { foes[2] }"] {
        for (after, x) in [("2, '#ff0000'", 211.0), ("1, '#0000ff'", 111.0), ("2, '#0000ff', true", 222.0)] {
            expect_after_edit([set_up, kill, counts], ["1, '#ff0000'", after], x);
        }
    }
    let boss = "local boss = { node = scene.box { tag = 'foe', size = $ } }";
    expect_after_edit(
        [boss, "boss.node:destroy() boss = nil", "#scene.tagged('foe') + (boss and 1 or 0)"],
        ["1", "2"],
        0.0,
    );
    let renumbered = "$\nlocal door = scene.box { tag = 'door' }";
    expect_after_edit([renumbered, "door:destroy()", "door.destroyed and 1 or 0"], ["", "scene.box {}"], 1.0);
}

#[test]
fn a_variable_that_is_edited_to_name_another_table_leaves_both_tables_as_they_ran() {
    let set_up = "local presets = { a = { n = 1 }, b = { n = 1 } } local chosen = presets.$";
    let parts = [set_up, "presets.a.n, presets.b.n = 2, 3", "100 * chosen.n + 10 * presets.a.n + presets.b.n"];
    expect_after_edit(parts, ["a", "b"], 323.0);
}

#[test]
fn a_list_takes_both_what_play_did_to_it_and_what_the_edit_did() {
    let foe = "local function foe(n) return { n = n, get = function() return n end } end";
    let set_up = format!("{foe} local foes = {{ $ }}");
    let digits = "(function() local all = 0 for _, it in ipairs(foes) do all = 100 * all + 10 * it.n + it.get() end return all end)()";
    let parts = [&*set_up, "table.remove(foes, 1) foes[1].n = 9 table.insert(foes, foe(4))", digits];
    let before = "foe(1), foe(2), foe(3)";
    for (after, x) in [
        ("foe(1), foe(2), foe(3),", 92_33_44),
        ("foe(5), foe(1), foe(2), foe(3)", 55_92_33_44),
        ("foe(1), foe(2), foe(5), foe(3)", 92_55_33_44),
        ("foe(1), foe(2)", 92_44),
        ("foe(1), foe(2), foe(6)", 92_66_44),
        ("foe(7), foe(2), foe(3)", 92_33_44),
        ("foe(1), foe(3), foe(2)", 33_92_44),
    ] {
        expect_after_edit(parts, [before, after], x.into());
    }
    let parts = [
        "local queue = { $ }",
        "table.remove(queue, 1) table.insert(queue, 8) table.insert(queue, 9)",
        "tonumber(table.concat(queue))",
    ];
    expect_after_edit(parts, ["1, 2, 3", "1, 2, 5"], 2589.0);
}

#[test]
fn a_function_made_in_play_takes_its_new_code_and_keeps_its_variables() {
    let counter = "local bonus = 100 local function counter(n) return function() return $ end end local f";
    expect_after_edit([counter, "f = counter(7)", "f()"], ["n", "2 * n"], 14.0);
    expect_after_edit([counter, "f = counter(7)", "f()"], ["n", "n + bonus"], 107.0);
    // The call that had `n` is over, and the old code did not hold on to it.
    expect_after_edit([counter, "f = counter(7)", "f()"], ["5", "n"], 5.0);
    let beside = "local function make(n) $ end local f";
    let after = "local function other() return -1 end return function() return 3 * n + 0 end";
    expect_after_edit([beside, "f = make(7)", "f()"], ["return function() return 2 * n + 0 end", after], 21.0);
}

#[test]
fn a_handler_made_in_play_ends_when_its_code_is_deleted() {
    let handler = "director.on('update', function() last = time.now end)";
    expect_after_edit(["local last", "$", "(last or 0) < time.now - 0.2 and 1 or 0"], [handler, ""], 1.0);
}

#[test]
fn an_object_keeps_its_class_and_gets_its_new_methods_even_if_the_class_is_renamed() {
    let class = "local Foe = {} Foe.__index = Foe function Foe:reach() return self.size * $ end local foe";
    expect_after_edit([class, "foe = setmetatable({ size = 3 }, Foe)", "foe:reach()"], ["2", "5"], 15.0);
    let renamed = "local $ = {} $.__index = $ function $:reach() return self.size * 2 end local foe";
    expect_after_edit([renamed, "foe = setmetatable({ size = 3 }, $)", "foe:reach()"], ["Foe", "Enemy"], 6.0);
}

#[test]
fn a_task_that_has_ended_runs_again_only_if_it_is_edited() {
    let script = script(Shown::InHandler, "local n = 0 director.spawn(function() n = n + $ end)", "", "n");
    let mut session = Session::new(&script.replace('$', "1"));
    assert_eq!(session.save(&format!("{}\nlocal _ = 1", script.replace('$', "1"))).x(), 1.0);
    assert_eq!(session.save(&script.replace('$', "10")).x(), 11.0);
}

#[test]
fn a_task_that_failed_in_a_game_runs_again_when_a_function_that_it_calls_is_mended() {
    let script = "local mark = scene.empty { name = 'mark' } local function move() mark.$ = { 4, 0, 0 } end
        director.spawn(function() wait(0.1) move() end)";
    let project = Project::new(&script.replace('$', "positon"));
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    assert!(director.step(Step { dt: 0.2, events: &[] }).error.is_some());
    assert_eq!(Session { project, director }.save(&script.replace('$', "position")).x(), 4.0);
}

#[test]
fn a_running_task_starts_afresh_and_does_not_double_what_it_made() {
    let task = "director.spawn(function()
        scene.box { tag = 'prop' }
        director.on('update', function() calls = calls + 1 end)
        busy = true wait(2.25) busy = false wait(99)
      end)";
    let counts = "10 * #scene.tagged('prop') + calls + (busy and 100 or 0) + (function() calls = 0 return 0 end)()";
    for (set_up, change) in [(task, ""), ("", task)] {
        let script = script(Shown::InHandler, &format!("local calls, busy = 0 {set_up}"), change, counts);
        let mut session = Session::new(&script);
        assert_eq!(session.save(&script).save(&script).x(), 111.0, "{script}");
        session.director.advance(2.0).unwrap();
        assert_eq!(session.x(), 11.0);
    }
}

#[test]
fn a_coroutine_starts_afresh_after_an_edit_unless_it_has_ended() {
    let change =
        "co, over = coroutine.wrap(function() while true do coroutine.yield($) end end), coroutine.create(type)
        coroutine.resume(over, 1)";
    expect_after_edit(["local co, over", change, "coroutine.status(over) == 'dead' and co()"], ["1", "2"], 2.0);
}

#[test]
fn a_module_required_in_play_keeps_its_state_until_it_is_edited() {
    let script = script(Shown::InHandler, "", "require('tally').n = 7", "require('tally').n");
    let project = Project::new(&script);
    project.write("tally.lua", "return { n = 1 }");
    let mut session = Session::in_project(project);
    assert_eq!(session.save(&format!("{script}\nlocal _ = 1")).x(), 7.0);
    session.project.write("tally.lua", "return { n = 22 }");
    assert_eq!(session.save(&script).x(), 22.0);
}

#[test]
fn a_table_first_kept_in_a_handler_takes_its_edited_defaults_there_or_at_the_top_level() {
    let ask = "keep('late', { a = $, b = 1 })";
    let first =
        script(Shown::InHandler, "", &format!("local t = {ask} t.a, t.b = 50, 700"), &format!("{ask}.a + {ask}.b"));
    assert_eq!(Session::new(&first.replace('$', "1")).save(&first.replace('$', "2")).x(), 702.0);
    let moved = format!("{ask}\n{first}").replace('$', "3");
    assert_eq!(Session::new(&first.replace('$', "1")).save(&moved).x(), 703.0);
}

#[test]
fn unnamed_nodes_are_matched_by_the_lines_that_made_them() {
    let lift = "player.position = player.position + { 0, 5, 0 }";
    let plain = "local player = scene.box { color = '#ff0000' }";
    for after in [
        format!("scene.box {{ color = '#00ff00' }}\n{plain}"),
        format!("{plain}\nscene.box {{}}"),
        "scene.box {}\nlocal player = scene.box { color = '#ff8800', size = 2 } -- Edited too.".into(),
    ] {
        expect_after_edit(["$", lift, "player.position.y"], [plain, &after], 5.0);
    }
    let row = "local player\nfor _, x in ipairs { $ } do\nlocal box = scene.box { position = { x, 0, 0 } }\nplayer = x == 2 and box or player end";
    expect_after_edit([row, lift, "player.position.y"], ["1, 2, 3", "0, 1, 2, 3"], 5.0);
    let helper = "local function crate() return scene.box {} end\n$\nlocal player = crate()";
    expect_after_edit([helper, lift, "player.position.y"], ["", "local other = crate()"], 5.0);
}

#[test]
fn a_sequence_is_given_the_very_table_that_was_passed() {
    let script =
        "local foe = setmetatable({ hp = 3 }, { __index = { hit = function(self) self.hp = self.hp - 1 end } })
        director.sequence('s', function(given) given.foe:hit() print(foe.hp) end) director.play('s', { foe = foe })";
    assert_eq!(Project::new(script).printed(0.1), ["2"]);
}

#[test]
fn a_seek_repeats_a_save_that_came_outside_a_sequence() {
    let script = "local mark, ticks = scene.empty { name = 'mark' }, 0
        director.on('update', function() ticks = ticks + 1 mark.position = { ticks, 0, 0 } end)";
    let mut session = Session::new(script);
    assert_eq!(session.save(script).x(), 421.0);
    session.director.seek(3.25).unwrap();
    assert_eq!(session.x(), 391.0);
}

#[test]
fn a_comment_moves_the_lines_of_errors_in_functions_made_in_play_too() {
    let check = "f = function() return assert(time.now < 4) and 1 end";
    for (set_up, change, line) in [(&*format!("local f {check}"), "", 4), ("local f", check, 8)] {
        let script = script(Shown::InSequence, set_up, change, "f()");
        let mut session = Session::new(&script);
        let fault = session.save(&format!("\n\n{script}")).director.advance(2.0).unwrap_err();
        assert_eq!(fault.place(), Some(("main.lua", line)));
    }
}

#[test]
fn a_save_that_mends_an_error_runs_the_failed_tick_again_from_its_start() {
    let script = "local mark, count = scene.empty { name = 'mark' }, 0
        director.on('update', function()
          if time.now >= 4 and count == 0 then
            count = count + 1
            mark.$ = { 10 * count, 0, 0 }
          end
        end)";
    let mut session = Session::new(&script.replace('$', "positon"));
    assert!(session.director.advance(2.0).is_err());
    session.project.write("main.lua", script.replace('$', "postion"));
    assert!(session.director.reload().unwrap_err().cause().contains("postion"));
    assert_eq!(session.save(&script.replace('$', "position")).x(), 10.0);
}

#[test]
fn a_large_heap_keeps_its_values_too() {
    expect_after_edit(
        ["local all = {} for n = 1, 3e5 do all[n] = n end", "all[9] = -10", "$ * all[9]"],
        ["1", "2"],
        -20.0,
    );
}
