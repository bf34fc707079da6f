//! An X display of one's own, with a keyboard and a mouse to drive, and a screen to read.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};

const BYTES_PER_PIXEL: usize = 4;

pub struct Display {
    server: Child,
    name: String,
    width: usize,
    height: usize,
    /// Xvfb keeps its screen in here as an XWD image, which ends with the rows of pixels.
    folder: tempfile::TempDir,
}

impl Display {
    /// Starts Xvfb. It draws no cursor, which would hide pixels.
    pub fn new(width: usize, height: usize) -> std::io::Result<Display> {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor"]);
        command.args(["-screen", "0", &format!("{width}x{height}x24")]).arg("-fbdir").arg(folder.path());
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number)?;
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Ok(Display { server, name: format!(":{}", number.trim()), width, height, folder })
    }

    /// The colours in one row of the screen, as they are at this moment.
    pub fn row(&self, y: usize) -> Vec<[u8; 3]> {
        let mut bytes = vec![0; self.width * BYTES_PER_PIXEL];
        let bytes_from_end = (self.height - y) * bytes.len();
        let mut screen = File::open(self.folder.path().join("Xvfb_screen0")).unwrap();
        screen.seek(SeekFrom::End(-(bytes_from_end as i64))).unwrap();
        screen.read_exact(&mut bytes).unwrap();
        // Each pixel is blue, green, red and an unused byte.
        bytes.chunks(BYTES_PER_PIXEL).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect()
    }

    /// Has a command open its windows here.
    pub fn show<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1")
    }

    /// Runs xdotool with these words, split at spaces. Returns whether it succeeded.
    pub fn act(&self, words: &str) -> bool {
        let output = self.show(&mut Command::new("xdotool")).args(words.split_whitespace()).output();
        output.expect("xdotool is missing; tools/test installs it").status.success()
    }
}

impl Drop for Display {
    /// Xvfb is asked to end, and not killed, so that it removes its socket.
    fn drop(&mut self) {
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().ok();
        self.server.wait().ok();
    }
}
