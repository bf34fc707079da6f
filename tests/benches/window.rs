//! How soon the real window responds, timed up to the change of a pixel in Xvfb's own memory.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::display::Display;
use crate::{FILM, PLAY, memory, middle};

/// A small patch of colour in the middle of the picture's top edge. Each save changes its `TINT`.
const LAMP: &str = "
    local lamp = director.view { rect = { 0.49, 0.96, 0.02, 0.04 }, order = 9, clear = 'color', color = { 1, 0, TINT } }";
/// Gives each moment of ten minutes a colour of its own.
const DIMMER: &str = "
    director.tween(lamp, { color = { 0, 1, 0 } }, 600, 'linear')";

struct Window {
    program: Child,
    display: Display,
    main: PathBuf,
    script: String,
}

impl Window {
    fn open(main: PathBuf, script: String, options: &[&str]) -> std::io::Result<Window> {
        let display = Display::new(1280, 720)?;
        std::fs::write(&main, script.replace("TINT", "0"))?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotcaller"));
        let program = display.show(&mut command).arg(&main).args(options).stderr(Stdio::null()).spawn()?;
        let window = Window { program, display, main, script };
        window.latency(|| {});
        // Time for a seek to its start, and for the timeline to run ahead.
        sleep(Duration::from_secs(10));
        assert!(window.display.act("search --name shotcaller windowfocus --sync"));
        Ok(window)
    }

    fn lamp(&self) -> [u8; 3] {
        self.display.row(8)[640]
    }

    /// From an act that changes the lamp's colour to the picture that shows it.
    fn latency(&self, act: impl FnOnce()) -> Duration {
        let before = self.lamp();
        let start = Instant::now();
        act();
        while self.lamp() == before {
            assert!(start.elapsed() < Duration::from_secs(120), "the picture never changed");
            sleep(Duration::from_millis(1));
        }
        start.elapsed()
    }

    /// The median of 20 tries. The pauses between them differ, so that they fall in every part of a frame.
    fn median_latency(&self, act: impl Fn(u64)) -> Duration {
        middle((0..20).map(|round| {
            sleep(Duration::from_millis(1000 + 13 * round));
            self.latency(|| act(round))
        }))
    }

    /// An even count of rounds leaves the script as it was.
    fn save(&self, round: u64) {
        std::fs::write(&self.main, self.script.replace("TINT", ["1", "0"][round as usize % 2])).unwrap();
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.program.kill().ok();
        self.program.wait().ok();
    }
}

/// Copies the demo and what it loads, and returns its main file.
fn copy_demo(folder: &Path) -> std::io::Result<PathBuf> {
    for part in ["scripts/examples", "assets/models", "assets/sky"] {
        std::fs::create_dir_all(folder.join(part))?;
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join(part).read_dir()? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                std::fs::copy(entry.path(), folder.join(part).join(entry.file_name()))?;
            }
        }
    }
    Ok(folder.join("scripts/examples/demo.lua"))
}

fn demo(folder: &Path) -> std::io::Result<()> {
    let main = copy_demo(folder)?;
    let script = std::fs::read_to_string(&main)? + LAMP;
    for (minutes, from) in [(60, "3600"), (1, "60")] {
        let window = Window::open(main.clone(), script.clone(), &["--from", from])?;
        let playing = window.median_latency(|round| window.save(round));
        window.display.act("key F6");
        let paused = window.median_latency(|round| window.save(round));
        let held = memory(window.program.id());
        println!(
            "window, a save in the demo after {minutes} min: {playing:.0?} playing, {paused:.0?} paused; {held} held"
        );
        if minutes == 1 {
            for round in 0..1000 {
                window.latency(|| window.save(round));
            }
            println!("window, the demo after 1,000 more saves: {} held", memory(window.program.id()));
        }
    }
    Ok(())
}

fn seeks(folder: &Path) -> std::io::Result<()> {
    for (name, script) in [("the play", PLAY), ("the film", FILM)] {
        let window = Window::open(folder.join("main.lua"), script.to_owned() + LAMP + DIMMER, &["--at", "599"])?;
        // More time for the timeline to run ahead.
        sleep(Duration::from_secs(15));
        window.display.act("mousemove 1255 670 sleep 0.2 mousedown 1");
        let drag = window.median_latency(|round| {
            // It visits 20 places along the ruler, in an order that seeks both back and forward.
            let x = 1230 - round * 7 % 20 * 50;
            window.display.act(&format!("mousemove {x} 670"));
        });
        println!("window, a seek in {name}: {drag:.0?}; {} held", memory(window.program.id()));
    }
    Ok(())
}

pub fn measure(folder: &Path) {
    if let Err(cause) = seeks(folder).and_then(|()| demo(folder)) {
        println!("window: not measured, since it needs Xvfb and xdotool ({cause})");
    }
}
