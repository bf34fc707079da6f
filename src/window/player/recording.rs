//! The file of `--record-input`. It is kept up to date as the run goes, so that even a kill loses little.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::director::Timed;
use crate::error::Result;
use crate::files::{Draft, cannot_write, write_numbered};
use crate::playback::Inputs;

const PERIOD: Duration = Duration::from_millis(500);

pub struct Recording {
    path: PathBuf,
    /// What the file holds, if that is known.
    written: Option<Vec<Timed>>,
    due: Instant,
    /// Whether the user has been told that it cannot be written.
    failing: bool,
}

fn lines(events: &[&Timed]) -> Result<String> {
    events.iter().map(|timed| Ok(timed.line()? + "\n")).collect()
}

impl Recording {
    pub fn new(path: PathBuf) -> Recording {
        Recording { path, written: None, due: Instant::now(), failing: false }
    }

    /// Writes now and then. A failure is tried again each time, and returned only the first.
    pub fn keep_up(&mut self, inputs: &Inputs) -> Result<()> {
        if Instant::now() < self.due {
            return Ok(());
        }
        let written = self.write(inputs);
        self.due = Instant::now() + PERIOD;
        if std::mem::replace(&mut self.failing, written.is_err()) { Ok(()) } else { written }
    }

    /// Appends where the input has only grown, and else replaces the file whole.
    pub fn write(&mut self, inputs: &Inputs) -> Result<()> {
        let all = inputs.all();
        let is_start = |written: &Vec<Timed>| written.iter().eq(all.iter().copied().take(written.len()));
        let mut written = self.written.take().filter(|written| is_start(written) && self.path.exists());
        let new = &all[written.as_ref().map_or(0, Vec::len)..];
        let text = lines(new)?;
        if written.is_none() {
            Draft::holding(&self.path, text.as_bytes())?.commit()?;
        } else if !new.is_empty() {
            let appended =
                File::options().append(true).open(&self.path).and_then(|mut it| it.write_all(text.as_bytes()));
            appended.map_err(|cause| cannot_write(&self.path, cause))?;
        }
        written.get_or_insert_default().extend(new.iter().copied().cloned());
        self.written = written;
        Ok(())
    }

    /// Keeps the input of a run that is over in a numbered file beside this one.
    pub fn set_aside(&self, inputs: &Inputs) -> Result<PathBuf> {
        let extension = self.path.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
        let numbered = |number| self.path.with_extension(format!("{number}{extension}"));
        write_numbered(numbered, lines(&inputs.all())?.as_bytes())
    }
}
