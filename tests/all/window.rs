//! The real window, on a display of its own, driven by the keyboard and the mouse.

use std::time::{Duration, Instant};

use crate::display::Display;
use crate::harness::{PATIENCE, Project, Watch};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// The notices lie within this many rows of the window's top.
const NOTICE_ROWS: usize = 160;

/// A wall that fills the picture. Once the window has drawn a few times, it says so.
const WALL: &str = r##"
local wall = scene.box { name = "wall", size = { 100, 100, 1 }, position = { 0, 0, -5 }, color = "#ff0000", unlit = true }
local eye = scene.camera { name = "eye" }
director.spawn(function() wait(1) print("ready") end)
"##;

const PLAY: &str = r#"
local state = keep("state", { count = 0 })
director.on("gui", function()
  if ui.button("Count", { rect = { 20, 20, 120, 40 } }) then
    state.count = state.count + 1
    print("count " .. state.count)
  end
  if input.mouse_pressed("left") then print("picture clicked") end
  for _, key in ipairs { "1", "[", "shift", "tab" } do
    if input.pressed(key) then print("down " .. key) end
    if input.released(key) then print("up " .. key) end
  end
end)
"#;

/// Red for two seconds and green for two, but for a last frame in blue; then white.
const CUTSCENE: &str = r##"
director.sequence("scene", function()
  wait(2)
  wall.color = "#00ff00"
  wait(1.95)
  wall.color = "#0000ff"
  wait(0.05)
  wall.color = "#ffffff"
end)
"##;

/// With no window manager, the window lies at the display's top left.
pub struct Window {
    pub program: Watch,
    display: Display,
    pub project: Project,
}

/// Polls a condition until it holds.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "it never came: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Window {
    pub fn open(script: &str, options: &str) -> Window {
        Window::with_editor(script, options, "false")
    }

    /// `editor` is the value of `VISUAL`.
    pub fn with_editor(script: &str, options: &str, editor: &str) -> Window {
        let project = Project::new(script);
        let display = Display::new(800, 600).expect("Xvfb is missing; tools/test installs it");
        let mut command = project.command(&format!("main.lua --size 800x450 {options}"));
        let program = Watch::new(display.show(command.env("VISUAL", editor)));
        eventually("the window", || display.act("search --onlyvisible --name shotcaller windowfocus --sync"));
        Window { program, display, project }
    }

    #[track_caller]
    pub fn act(&self, words: &str) {
        assert!(self.display.act(words), "xdotool {words}");
    }

    /// Does something, and returns the next line that the program says.
    #[track_caller]
    fn answer(&self, words: &str) -> String {
        self.act(words);
        self.program.until_said("")
    }

    pub fn edit(&self, from: &str, to: &str) {
        let script = self.project.read("main.lua");
        assert!(script.contains(from), "{from}");
        self.project.write("main.lua", script.replace(from, to));
    }

    /// Returns the file's name.
    fn save_screenshot(&self) -> String {
        self.act("key F12");
        let said = self.program.until_said("saved screenshot");
        said.rsplit(' ').next().unwrap().to_owned()
    }

    /// The picture without the panels.
    pub fn screenshot(&self) -> image::RgbImage {
        image::open(self.project.path(&self.save_screenshot())).unwrap().to_rgb8()
    }

    /// Waits for a frame that has begun after all input so far, and so has taken it in.
    ///
    /// The window handles keys in order, and never during a frame. So once it has answered a screenshot, any change
    /// on the screen is such a frame. The notice of a further screenshot makes sure that there is a change.
    pub fn wait_for_frame(&self) {
        let notice_area = || (0..NOTICE_ROWS).map(|y| self.display.row(y)).collect::<Vec<_>>();
        self.save_screenshot();
        let before = notice_area();
        eventually("a new frame", || {
            self.save_screenshot();
            notice_area() != before
        });
    }

    /// Does each of these in a frame of its own.
    pub fn steps(&self, steps: &[&str]) {
        for words in steps {
            self.act(words);
            self.wait_for_frame();
        }
    }

    /// egui's own widgets see a drag only if its press, its move and its release come in different frames.
    pub fn drag(&self, button: u8, from: &str, to: &str) {
        self.steps(&[&format!("mousemove {from} mousedown {button}"), &format!("mousemove {to}")]);
        self.act(&format!("mouseup {button}"));
    }

    /// A pixel of the window as the user sees it, with the panels.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.display.row(y)[x]
    }

    /// Waits until the timeline has the whole sequence. Only then does a shot's bright bar reach its right end.
    pub fn wait_for_timeline(&self) {
        let is_bright = |color: [u8; 3]| color.into_iter().any(|channel| channel > 100);
        // The dark margin at its left tells the timeline from the picture, which lies there before it has appeared.
        eventually("the whole timeline", || !is_bright(self.pixel(5, 409)) && is_bright(self.pixel(720, 409)));
    }

    fn color(&self) -> [u8; 3] {
        let picture = self.screenshot();
        picture.get_pixel(picture.width() / 2, picture.height() / 2).0
    }

    #[track_caller]
    fn turns(&self, color: [u8; 3]) {
        eventually(&format!("{color:?}"), || self.color() == color);
    }
}

#[test]
fn with_no_display_it_names_render() {
    for words in ["", "main.lua", "run main.lua"] {
        let said = Project::new("").fails(words);
        assert!(said.contains("no display") && said.contains("shotcaller render"), "{said}");
    }
}

#[test]
fn a_script_that_is_not_there_is_an_error() {
    assert!(Project::new("").fails("run mian.lua").contains("mian.lua"));
}

#[test]
fn input_is_never_recorded_over_a_script() {
    assert_eq!(Project::new("").run("--record-input main.lua").status, 2);
}

#[test]
fn clicks_and_keys_reach_the_script_and_a_save_keeps_its_state() {
    let window = Window::open(&[WALL, PLAY].concat(), "");
    window.program.until_said("ready");
    assert_eq!(window.answer("mousemove 80 40 click 1"), "count 1");
    assert_eq!(window.answer("mousemove 400 300 click 1"), "picture clicked");
    // By their codes, the two Shifts are one key, and 1 stays 1 under them.
    assert_eq!(window.answer("keydown 50 keydown 62 keyup 50"), "down shift");
    assert_eq!(window.answer("keydown 10"), "down 1");
    assert_eq!(window.answer("keyup 10"), "up 1");
    assert_eq!(window.answer("keyup 62"), "up shift");
    assert_eq!(window.answer("keydown Tab"), "down tab");
    assert_eq!(window.answer("search --maxdepth 0 --name .* windowfocus"), "up tab", "losing the focus lets go");
    window.act("keyup Tab search --name shotcaller windowfocus --sync");
    assert_eq!(window.color(), RED);

    window.edit("#ff0000", "#00ff00");
    window.program.until_said("reloaded");
    assert_eq!(window.color(), GREEN);
    window.act("mousemove 80 40 click 1");
    assert_eq!(window.program.until_said("count"), "count 2");
}

#[test]
fn the_last_good_version_plays_on_after_a_broken_save() {
    let window = Window::open(&[WALL, PLAY].concat(), "");
    window.program.until_said("ready");
    window.edit("color = \"#ff0000\"", "colour = \"#0000ff\"");
    assert!(window.program.until_said("error").contains("main.lua:2"));
    window.act("key bracketleft");
    window.program.until_said("down [");
    assert_eq!(window.color(), RED);
    window.edit("colour", "color");
    window.program.until_said("reloaded");
    assert_eq!(window.color(), BLUE);
}

#[test]
fn a_script_that_starts_broken_runs_once_it_is_mended() {
    let window = Window::open(&format!("{WALL} = 1"), "");
    window.program.until_said("error: main.lua:5");
    window.project.write("main.lua", WALL);
    window.program.until_said("ready");
    assert_eq!(window.color(), RED);
}

#[test]
fn a_named_sequence_pauses_on_its_last_frame_and_a_save_stays_on_the_frame_dragged_to() {
    let window = Window::open(&[WALL, CUTSCENE].concat(), "--sequence scene --from 3.5");
    window.turns(BLUE);
    window.edit("#0000ff", "#ff00ff");
    window.program.until_said("reloaded");
    assert_eq!(window.color(), [255, 0, 255]);
    window.act("key F7");
    window.turns(GREEN);

    window.wait_for_timeline();
    window.drag(1, "700 400", "200 400");
    window.turns(RED);
    window.edit("wait(2)", "wait(2) )");
    window.program.until_said("error");
    window.edit("wait(2) )", "wait(0.9) wall.color = '#ffff00' wait(0.2) wall.color = '#00ffff' wait(0.9)");
    window.program.until_said("reloaded");
    assert_eq!(window.color(), [255, 255, 0], "it is still paused, about a second in");
}

#[test]
fn a_named_sequence_that_is_past_its_last_frame_when_the_end_is_found_goes_back_to_it() {
    // At one frame a second the last is at 3 s. The wall is blue from there to 3.1 s only.
    let script = "director.sequence('scene', function()
      wait(3) wall.color = '#0000ff' wait(0.1) wall.color = '#00ff00' wait(0.9)
    end)";
    Window::open(&[WALL, script].concat(), "--sequence scene --fps 1 --from 3.2").turns(BLUE);
}

#[test]
fn a_screenshot_never_replaces_a_file() {
    let window = Window::open(WALL, "--at 0");
    window.project.write("screenshot_0001.png", "mine");
    assert_eq!(window.screenshot().dimensions(), (800, 450));
    assert_eq!(window.project.read("screenshot_0001.png"), "mine");
}

#[test]
fn recorded_input_replays_to_the_same_run() {
    let script = r#"
        local sum, moved = 0, 0
        director.on("gui", function()
          local pointer, size = input.mouse_position(), director.main.size
          moved = moved + input.mouse_delta().x
          sum = sum + moved + pointer.x + pointer.y + size[1] + input.scroll() + (input.down("w") and 1 or 0)
          if ui.button("Add", { rect = { 20, 20, 120, 40 } }) then sum = sum + 1000 print("added") end
          if input.scroll() ~= 0 and input.down("w") then print("scrolled") end
          if input.pressed("g") then input.grab(true) moved = 0 director.spawn(function() wait(1) print("held") end) end
          if input.pressed("p") then print("result", size[1], moved, time.now, sum) end
        end)
    "#;
    let window = Window::open(&[WALL, script].concat(), "--record-input take.jsonl");
    window.program.until_said("ready");
    assert_eq!(window.answer("mousemove 80 40 click 1"), "added");
    assert_eq!(window.answer("mousemove 300 200 keydown w mousemove_relative 9 4 click 4"), "scrolled");
    window.act("keyup w");
    window.act("search --name shotcaller windowsize --sync 640 400");
    assert_eq!(window.answer("key g"), "held");
    let live = window.answer("mousemove_relative 7 0 mousemove_relative 7 0 key p");
    let fields: Vec<f64> = live.split('\t').skip(1).map(|field| field.parse().unwrap()).collect();
    assert_eq!(fields[..2], [640.0, 14.0], "{live}");

    assert_eq!(window.program.interrupt(), Some(130));
    let replayed = window.project.succeeds(&format!("trace main.lua --input take.jsonl --at {}", fields[2] + 0.1));
    assert_eq!(replayed.stderr.lines().last(), Some(&*live));
}

#[test]
fn losing_the_display_is_an_error_and_the_recording_is_whole() {
    for pauses in [false, true] {
        let Window { program, display, project } = Window::open(&[WALL, PLAY].concat(), "--record-input take.jsonl");
        program.until_said("ready");
        assert!(display.act("key bracketleft"));
        program.until_said("up [");
        if pauses {
            // The screenshot shows that the key before it has been taken.
            assert!(display.act("key F6 F12"));
            program.until_said("saved screenshot");
        }
        drop(display);
        let (status, said) = program.end();
        assert!(status == Some(1) && !said.concat().contains("panicked"), "{status:?} {said:?}");
        assert_eq!(said.last().unwrap(), "error: the connection to the display was lost");
        assert_eq!(project.succeeds("trace main.lua --input take.jsonl --at 600").stderr, "ready\ndown [\nup [\n");
    }
}

#[test]
fn a_recording_takes_the_name_only_of_an_earlier_recording() {
    let project = Project::new(
        "scene.camera {}:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } }, { take = 'ride.jsonl' })
        director.on('update', function()
          if input.pressed('w') then print('pressed') end
          if input.pressed('l') then scene.model { file = 'late.obj' } end
        end)",
    );
    let display = Display::new(320, 240).expect("Xvfb is missing; tools/test installs it");
    let record = |options: &str| Watch::new(display.show(&mut project.command(&format!("main.lua {options}"))));
    for (name, text) in [("ride.jsonl", r#"{ "fov": [20, 20] }"#), ("late.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n")] {
        project.write(name, text);
        let (status, said) = record(&format!("--record-input {name}")).end();
        assert!(status == Some(1) && said[0].contains(name) && said[0].contains("not replaced"), "{said:?}");
        assert_eq!(project.read(name), text);
    }

    project.write("take.jsonl", r#"{ "t": 0.1, "key": "w", "down": true }"#);
    let program = record("--input take.jsonl --record-input take.jsonl");
    program.until_said("pressed");
    assert_eq!(program.interrupt(), Some(130));
    assert!(project.read("take.jsonl").contains("seed"), "it has been written anew");
    assert_eq!(project.read("take.1.jsonl"), r#"{ "t": 0.1, "key": "w", "down": true }"#);
    assert_eq!(project.succeeds("trace main.lua --input take.jsonl --at 1").stderr, "pressed\n");
}
