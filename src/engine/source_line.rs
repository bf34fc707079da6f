//! The place in a script that made something, or began it.

use std::fmt;
use std::rc::Rc;

/// A file, and a line in it. The default is no place at all, for what no line of the user's did.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// Relative to the main script's folder.
    pub file: Rc<str>,
    /// From 1. None stands for the whole file.
    pub line: Option<usize>,
}

impl SourceLine {
    pub fn new(file: impl Into<Rc<str>>, line: usize) -> SourceLine {
        SourceLine { file: file.into(), line: Some(line) }
    }

    pub fn whole_file(file: impl Into<Rc<str>>) -> SourceLine {
        SourceLine { file: file.into(), line: None }
    }

    pub fn is_unknown(&self) -> bool {
        self.file.is_empty()
    }
}

/// `file:line`.
impl fmt::Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}", self.file),
            None => out.write_str(&self.file),
        }
    }
}
