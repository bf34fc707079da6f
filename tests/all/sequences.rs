//! Sequences, tasks, waits, tweens and overlays.

use crate::harness::{Project, near, press, view};

const CAMERAS: &str = "local a, b, c = scene.camera { name = 'a' }, scene.camera { name = 'b', position = { 10, 0, 0 } }, scene.camera { name = 'c' }\n";

fn film(body: &str) -> String {
    format!("{CAMERAS} director.sequence('s', function() {body} end) director.play('s')\n")
}

#[test]
fn a_sequence_is_exactly_as_long_as_what_it_waits_on() {
    let road = "scene.path { points = { { 0, 0, 0 }, { 3, 1, 7 }, { 9, 0, 0 } } }";
    let bodies = [
        "for _ = 1, 42 do wait(1 / 7) end".to_owned(),
        "for _ = 1, 600 do wait(director.tween(a, { fov = 50 }, 0.01)) end".into(),
        format!("for _ = 1, 7 do wait(a:follow({road}, {{ duration = 6 / 7 }})) end"),
        "wait(1, director.fade(1, 6), director.spawn(function() wait(2) end))".into(),
        "wait(director.spawn(function() wait(2.001) end)) wait(3.999)".into(),
        "director.subtitle('left running', 6)".into(),
        "wait(function() return time.now >= 5 end) wait(director.blend(b, 1))".into(),
    ];
    for body in bodies {
        assert_eq!(Project::new(&film(&body)).trace("").len(), 144, "{body}");
    }
}

#[test]
fn its_last_frame_never_shows_the_hand_back() {
    for fps in ["24", "144", "23.976", "1000"] {
        let lines =
            Project::new(&film("director.cut(b) wait(director.subtitle('x', 0.503))")).trace(&format!("--fps {fps}"));
        assert!(
            lines.iter().all(|line| view(line)["camera"] == "b" && line["sequence"] == "s" && line["subtitle"] == "x"),
            "{fps}"
        );
    }
}

#[test]
fn it_only_borrows_the_view() {
    let project = Project::new(
        &(film("director.cut(b) wait(1) director.release() wait(1) director.cut(b) wait(1)") + "director.cut(c)"),
    );
    let cameras: Vec<_> = project.trace("--fps 1 --to 4").iter().map(|line| view(line)["camera"].clone()).collect();
    assert_eq!(cameras, ["b", "c", "b", "c"]);
}

#[test]
fn one_that_leads_into_another_shows_no_frame_of_play_between() {
    let script = film("director.cut(b) wait(0.5) director.play('next')")
        + "director.sequence('next', function() director.cut(c) wait(1) end)";
    assert!(Project::new(&script).trace("--fps 120 --to 1").iter().all(|line| view(line)["camera"] != "a"));
}

#[test]
fn stop_cancels_its_actions_tasks_and_overlays() {
    let body = "director.cut(b) director.subtitle('x', 9) director.tween(b, { position = { 0, 0, 0 } }, 10, 'linear')
        director.spawn(function() wait(2) print('task') end) wait(3) print('body')";
    let handlers = "director.on('update', function() if input.pressed('s') then director.stop() end end) director.on('end', print)";
    let project = Project::with_input(&(film(body) + handlers), &press(1.0, "s", 0.1));
    let line = project.at("4 --node b");
    assert!(line["subtitle"].is_null() && line["sequence"].is_null() && view(&line)["camera"] == "a");
    near(&line["nodes"]["b"]["position"], &[9.0, 0.0, 0.0], 0.01);
    assert_eq!(project.printed(4.0), ["s"]);
}

#[test]
fn skip_moves_the_worlds_clock_but_not_the_inputs() {
    let handler = "director.on('update', function()
        if input.pressed('s') then director.skip() end if input.pressed('p') then print(time.now) end end) director.on('marker', print)";
    let project = Project::with_input(
        &(film("wait(9) director.marker('late') wait(1)") + handler),
        &[press(1.0, "s", 0.1), press(2.0, "p", 0.1)].concat(),
    );
    assert_eq!(project.printed(3.0), ["late", "11.0"]);
    assert_eq!(project.trace("").len(), 24);
}

#[test]
fn one_with_no_end_is_named_by_its_wait() {
    let said = Project::new(&film("\nwait(1)\nwait(function() return input.down('a') end)")).fails("trace main.lua");
    assert!(said.contains("main.lua:4") && said.contains("30 simulated minutes"), "{said}");
}

#[test]
fn handlers_hear_of_cuts_markers_and_ends_in_order() {
    let script = film("director.cut(b) wait(1) director.marker('m') director.blend(c, 1)")
        + "for _, event in ipairs { 'cut', 'marker', 'end' } do director.on(event, function(...) print(time.now, event, ...) end) end";
    let heard = [
        "0.0\tcut\tcamera 'b'\tview 'main'",
        "1.0\tmarker\tm",
        "1.0\tcut\tcamera 'c'\tview 'main'",
        "2.0\tend\ts",
        "2.0\tcut\tcamera 'a'\tview 'main'",
    ];
    assert_eq!(Project::new(&script).printed(3.0), heard);
}

#[test]
fn actions_pause_resume_finish_and_cancel() {
    let body = "local t = { n = 0, v = vec3(0, 0, 0) } local move = director.tween(t, { n = 4, v = { 8, 0, 0 } }, 4, 'linear')
        wait(1) move:pause() wait(5) print(t.n, move.done) move:resume() wait(1) move:cancel() wait(1) print(t.n // 0.5, move.done)
        director.tween(t, { n = 10, v = { 1, 2, 3 } }, 99):finish() print(t.n, t.v)";
    assert_eq!(Project::new(&film(body)).printed(9.0), ["1.0\tfalse", "3.0\ttrue", "10\tvec3(1, 2, 3)"]);
}

#[test]
fn a_new_tween_takes_a_property_from_an_older_one() {
    let body = "director.tween(a, { fov = 100, near = 1.3 }, 10, 'linear') wait(director.tween(a, { fov = 20 }, 1)) wait(9) print(a.fov) wait() print(a.near)";
    assert_eq!(Project::new(&film(body)).printed(11.0), ["20.0", "1.3"]);
}

#[test]
fn targets_colours_and_function_eases_tween() {
    let body = "local box = scene.box { color = '#000000', position = { 0, 0, -10 } } a.aim = { 10, 0, -10 }
        director.tween(box, { color = '#ffffff' }, 2, function(u) return u * u end) director.tween(a, { aim = box }, 2, 'linear')
        wait(1) wait() print(box.color[1], a.aim) wait(1) print(a.aim == box)";
    assert_eq!(Project::new(&film(body)).printed(3.0), ["0.25\tvec3(5, 0, -10)", "true"]);
}

#[test]
fn an_error_in_a_task_gives_its_own_line() {
    let said =
        Project::new(&film("director.spawn(function()\nwait(1)\na.fvo = 1 end) wait(2)")).fails("trace main.lua");
    assert!(said.contains("main.lua:4: unknown property 'fvo'; did you mean 'fov'?"), "{said}");
}

#[test]
fn wait_works_inside_pcall_and_a_scripts_own_coroutine() {
    let body =
        "pcall(wait, 1) for n in coroutine.wrap(function() wait(1) coroutine.yield(7) end) do print(time.now, n) end";
    assert_eq!(Project::new(&film(body)).printed(3.0), ["2.0\t7"]);
}
