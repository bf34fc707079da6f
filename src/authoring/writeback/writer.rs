//! [`Writer`], which plans patches. `options.rs`, `lengths.rs` and `cuts.rs` each give it one kind of patch.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::patch::Patch;
use super::source::{Source, line_number};
use super::splice::Splice;
use crate::engine::assets::Assets;
use crate::engine::error::Result;
use crate::engine::source_line::SourceLine;

/// Plans patches of one version of a script. It parses each file once, and writes nothing itself.
pub struct Writer {
    assets: Assets,
    /// By file name.
    sources: BTreeMap<String, Result<Rc<Source>>>,
}

impl Writer {
    pub fn new(assets: &Assets) -> Writer {
        Writer { assets: assets.clone(), sources: BTreeMap::new() }
    }

    /// The parsed file that a line is in. A line of a built-in module is refused.
    pub(super) fn source_of(&mut self, line: &SourceLine) -> Result<Rc<Source>> {
        line_number(line)?;
        let file = &*line.file;
        let source = self.sources.entry(file.into()).or_insert_with(|| Source::open(&self.assets, file).map(Rc::new));
        source.clone()
    }

    pub(super) fn patch(&self, source: &Source, splices: Vec<Splice>) -> Patch {
        Patch::new(self.assets.files().resolve(&source.file), source, splices)
    }
}
