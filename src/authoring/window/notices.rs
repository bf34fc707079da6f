//! Messages for the user: brief notices, which are shown over the picture, and lines on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

/// The most notices that show at once. The oldest gives way.
const MAX_NOTICES: usize = 4;
/// A notice shows for a base time, and longer for each byte of its text up to a limit, so that it can be read.
const BASE_TIME: Duration = Duration::from_millis(1200);
const TIME_PER_BYTE: Duration = Duration::from_millis(60);
const MAX_COUNTED_BYTES: usize = 120;

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn print_line(line: impl Display) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

#[derive(Clone, Copy)]
pub enum Severity {
    Confirmation,
    Note,
    Error,
}

pub struct Notice {
    pub text: String,
    pub severity: Severity,
    pub expires: Instant,
}

#[derive(Default)]
pub struct Notices {
    /// The oldest comes first.
    notices: Vec<Notice>,
}

impl Notices {
    /// Confirms what the user has just done. It is not printed.
    pub fn confirm(&mut self, text: impl Display) {
        self.add(text.to_string(), Severity::Confirmation);
    }

    /// Shows and prints a note.
    pub fn note(&mut self, text: String) {
        print_line(format_args!("note: {text}"));
        self.add(text, Severity::Note);
    }

    /// Shows and prints an error.
    pub fn error(&mut self, error: impl Display) {
        print_line(format_args!("error: {error}"));
        self.add(error.to_string(), Severity::Error);
    }

    /// Removes any notice with this text.
    pub fn withdraw(&mut self, text: &str) {
        self.notices.retain(|notice| notice.text != text);
    }

    pub fn showing_at(&self, now: Instant) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(move |notice| notice.expires > now)
    }

    fn add(&mut self, text: String, severity: Severity) {
        let now = Instant::now();
        self.notices.retain(|notice| notice.expires > now && notice.text != text);
        if self.notices.len() == MAX_NOTICES {
            self.notices.remove(0);
        }
        let expires = now + BASE_TIME + TIME_PER_BYTE * text.len().min(MAX_COUNTED_BYTES) as u32;
        self.notices.push(Notice { text, severity, expires });
    }
}
