//! Framing, retiming and cutting by hand in the real window, and what each gesture writes.

use crate::window::{Window, eventually};

const SCRIPT: &str = "local hero = scene.capsule { name = 'hero', size = { 0.5, 1.8, 0.5 } } -- the lead
local wide = scene.camera { name = 'wide', position = { 0, 0, -8 }, aim = hero }
local close = require('shots').single { name = 'close', on = hero }
director.sequence('s', function()
  director.cut(wide) wait(2)
  director.cut(close) wait(2)
  wait(director.say(hero, 'Hello.', { id = 'hello', seconds = 4 }))
end)
director.play('s')
";
const EDIT: &str = "director.edit('s', { { at = 0, camera = wide }, { at = 'hello', camera = close } })\n";
const PANEL_BACKGROUND: [u8; 3] = [24, 26, 33];

/// Where a moment of its 8 s is on the timeline's track of shots.
fn on_timeline(seconds: f64) -> String {
    format!("{:.0} 400", 14.0 + 772.0 * seconds / 8.0)
}

/// The same on its ruler.
fn on_ruler(seconds: f64) -> String {
    on_timeline(seconds).replace(" 400", " 372")
}

impl Window {
    /// Opens a script that has a sequence, paused at a moment of it.
    fn paused_at(script: &str, seconds: f64) -> Window {
        let window = Window::open(script, &format!("--at {seconds}"));
        window.wait_for_timeline();
        window
    }

    /// Opens a script that has no sequence, paused at its start.
    fn paused(script: &str) -> Window {
        let window = Window::open(script, "--at 0");
        window.wait_for_frame();
        window
    }

    /// Whether one of the window's own panels covers a pixel.
    fn has_panel_at(&self, x: usize, y: usize) -> bool {
        self.pixel(x, y) == PANEL_BACKGROUND
    }

    fn start_piloting(&self) {
        self.act("key shift+F4");
        eventually("the pilot's bar", || self.has_panel_at(14, 14));
    }

    fn has_camera_chooser(&self) -> bool {
        self.has_panel_at(560, 170)
    }

    /// Clicks the arrow of the last shot.
    fn open_camera_chooser(&self) {
        self.act("mousemove 773 400 click 1");
        eventually("the camera chooser", || self.has_camera_chooser());
    }

    /// The script after the next write has been reloaded.
    #[track_caller]
    fn written(&self) -> String {
        self.program.until_said("reloaded");
        self.wait_for_frame();
        self.project.read("main.lua")
    }
}

#[test]
fn piloting_a_shot_writes_its_framing_once_and_undo_takes_it_back() {
    let window = Window::paused_at(SCRIPT, 3.0);
    window.start_piloting();
    let before = window.screenshot();
    window.drag(3, "400 200", "300 200");
    window.drag(1, "400 200", "342 200");
    window.wait_for_frame();
    let framed = window.screenshot();
    assert!(framed != before && window.project.read("main.lua") == SCRIPT, "the picture follows before any write");
    window.act("key Return");
    let written = SCRIPT.replace("on = hero", "on = hero, azimuth = 30, screen = { 0.4, 0.67 }");
    assert_eq!(window.written(), written);
    window.act("key ctrl+z");
    assert_eq!(window.written(), SCRIPT);
    window.act("key ctrl+y");
    assert_eq!(window.written(), written);

    window.edit("the lead", "my own words");
    window.written();
    window.act("key ctrl+z");
    assert!(window.program.until_said("error").contains("has changed"));
    assert!(window.project.read("main.lua").contains("my own words"));
}

#[test]
fn a_pilot_never_writes_the_value_of_another_thing_to_its_camera() {
    let script = "scene.camera { name = 'eye', position = { 0, 0, 4 } }
scene.camera { name = 'other', position = { 5, 0, 9 } }
";
    let window = Window::paused(script);
    // It zooms, and then chooses the second camera in the inspector and drags its x.
    window.start_piloting();
    window.steps(&["mousemove 300 200 click 4", "key F2"]);
    eventually("the inspector", || window.has_panel_at(795, 5));
    window.steps(&["mousemove 520 74 click 1"]);

    window.drag(1, "608 184", "650 184");
    window.wait_for_frame();
    window.act("mousemove 142 27 click 1");
    assert_eq!(window.written(), script.replace("{ 0, 0, 4 }", "{ 0, 0, 4 }, fov = 55"));
}

#[test]
fn a_handle_moves_a_prop_and_snaps() {
    // The outside view opens on the point between the camera and its subject.
    let script =
        "scene.camera { position = { 0, 0, 4 }, aim = { 0, 0, -4 } }\nscene.sphere { position = { 0, 0, 0 } }\n";
    let window = Window::paused(script);
    window.steps(&["key F4", "mousemove 400 225 click 1", "keydown ctrl"]);
    window.drag(1, "400 185", "400 150");
    let written = window.written();
    window.act("keyup ctrl");
    let lifted = |metres: &str| script.replace("{ 0, 0, 0 }", &format!("{{ 0, {metres}, 0 }}"));
    assert!(["0.75", "1", "1.25"].map(lifted).contains(&written), "{written}");
}

#[test]
fn dragging_a_shots_end_changes_its_wait_and_the_playhead_keeps_its_place() {
    let script = SCRIPT.replace("director.cut(close) wait(2)", "director.cut(close) wait(director.fade(1, 2))");
    let window = Window::paused_at(&script, 3.0);
    let before = window.screenshot();
    window.drag(1, &on_timeline(2.0), &on_timeline(3.5));
    assert_eq!(window.written(), script.replace("wait(2)", "wait(3.5)"));
    eventually("the same moment of the fade", || window.screenshot() == before);
}

#[test]
fn a_cut_of_an_edit_is_dragged_and_given_another_camera() {
    let script = [SCRIPT, EDIT].concat();
    let window = Window::paused_at(&script, 1.0);
    window.drag(1, &on_timeline(4.0), &on_timeline(5.0));
    let later = script.replace("at = 'hello'", "at = 'hello', offset = 1");
    assert_eq!(window.written(), later);

    window.open_camera_chooser();
    window.act("mousemove 300 240 click 1");
    assert_eq!(window.written(), later.replace("camera = close", "camera = wide"));
}

#[test]
fn the_ruler_seeks_after_the_choice_of_cameras_however_that_has_closed() {
    let window = Window::paused_at(&[SCRIPT, EDIT].concat(), 1.0);
    let early = window.screenshot();
    for closing in ["key Escape", "mousemove 20 100 click 1", "mousemove 300 240 click 1"] {
        window.open_camera_chooser();
        window.act(closing);
        if closing.contains("300 240") {
            assert!(!window.written().contains("camera = close"));
        }
        eventually("the chooser's closing", || !window.has_camera_chooser());
        assert!(window.screenshot() != early);
        window.act(&format!("mousemove {} click 1", on_ruler(1.0)));
        eventually("the first shot", || window.screenshot() == early);
    }
}

#[test]
fn a_drag_on_the_timeline_is_dropped_by_escape_by_folding_and_by_a_save() {
    let window = Window::paused_at(SCRIPT, 1.0);
    let take_hold = format!("mousemove {} mousedown 1 mousemove {}", on_timeline(2.0), on_timeline(3.0));
    window.steps(&[&take_hold, "key Escape", "mouseup 1"]);
    window.steps(&[&take_hold, "key F9", "mouseup 1", "key F9"]);
    let early = window.screenshot();
    window.act(&format!("mousemove {} click 1", on_timeline(6.0)));
    eventually("the second shot", || window.screenshot() != early);
    assert_eq!(window.project.read("main.lua"), SCRIPT);

    window.steps(&[&take_hold]);
    window.edit("the lead", "saved");
    let saved = window.written();
    window.steps(&["mouseup 1"]);
    window.drag(1, &on_timeline(2.0), &on_timeline(2.5));
    assert_eq!(window.written(), saved.replace("cut(wide) wait(2)", "cut(wide) wait(2.5)"));
}

#[test]
fn leaving_the_outside_view_drops_the_drag_of_a_handle() {
    let script =
        "scene.camera { position = { 0, 0, 4 }, aim = { 0, 0, -4 } }\nscene.sphere { position = { 0, 0, 0 } }\n";
    let window = Window::paused(script);
    let before = window.screenshot();
    window.steps(&["key F4", "mousemove 400 225 click 1"]);
    let outside = window.screenshot();
    window.act("mousemove 400 185 mousedown 1 mousemove 400 150");
    eventually("the sphere's move", || window.screenshot() != outside);
    window.act("key F4 mouseup 1");
    eventually("the sphere in its place", || window.screenshot() == before);
    assert_eq!(window.project.read("main.lua"), script);
}

#[test]
fn a_pilots_change_outlasts_a_drag_on_the_timeline() {
    let window = Window::paused_at(SCRIPT, 1.0);
    window.start_piloting();
    window.steps(&["mousemove 300 200 click 4"]);
    window.drag(1, &on_timeline(2.0), &on_timeline(3.0));
    let retimed = window.written();
    window.act("key Return");
    assert_eq!(window.written(), retimed.replace("aim = hero", "aim = hero, fov = 55"));
}

#[test]
fn a_double_click_gives_the_editor_the_line_and_the_whole_path() {
    for (editor, answer) in [
        (r#"sh -c 'echo "opened: $0 $1 $2" >&2' "$HOME;""#, "opened: $HOME; +6 FILE"),
        ("no-such-editor --wait", "error: VISUAL: there is no program `no-such-editor`"),
    ] {
        let window = Window::with_editor(SCRIPT, "--at 1", editor);
        window.wait_for_timeline();
        window.act(&format!("mousemove {} click --repeat 2 --delay 0 1", on_timeline(3.0)));
        let file = window.project.path("main.lua").canonicalize().unwrap();
        assert_eq!(window.program.until_said(&answer[..6]), answer.replace("FILE", file.to_str().unwrap()));
    }
}
