//! What the commands print to standard error: messages, notes, errors and progress.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::engine::script::Fault;

/// Writes a line. Unlike `eprintln!`, it does not panic if standard error is closed.
pub fn print_message(line: impl Display) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

pub fn print_note(note: impl Display) {
    print_message(format_args!("note: {note}"));
}

pub fn print_fault(fault: &Fault) {
    print_message(format_args!("error: {}", fault.report()));
}

/// A progress bar, which shows only on a terminal, and only for more than one item.
pub fn progress_bar(count: u64) -> ProgressBar {
    if count <= 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len}, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(count).with_style(style).with_finish(ProgressFinish::AndClear)
}
