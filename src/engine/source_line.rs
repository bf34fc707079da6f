//! The place in a script that made something, or began it.

use std::collections::BTreeMap;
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

/// Where each line of one version of a script is in another.
pub struct MovedLines(BTreeMap<SourceLine, SourceLine>);

impl MovedLines {
    /// From the lines of the same things in both versions. None if the things of one line have gone to several.
    pub fn between<'a>(
        old: impl Iterator<Item = &'a SourceLine>,
        new: impl Iterator<Item = &'a SourceLine>,
    ) -> Option<MovedLines> {
        let mut moves = BTreeMap::new();
        for (old, new) in old.zip(new) {
            if *moves.entry(old).or_insert(new) != new {
                return None;
            }
        }
        let changed = moves.into_iter().filter(|(old, new)| old != new);
        Some(MovedLines(changed.map(|(old, new)| (old.clone(), new.clone())).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, line: &mut SourceLine) {
        if let Some(new) = self.0.get(line) {
            *line = new.clone();
        }
    }
}
