//! The script's own Lua files that a run has loaded, with the text that each had then.

use std::collections::BTreeMap;

use crate::engine::value::Text;

#[derive(Clone, Default)]
pub struct Sources {
    by_file: BTreeMap<Text, Source>,
}

#[derive(Clone)]
pub struct Source {
    pub text: Text,
    /// The name that the file was required by. None for the main script.
    pub module: Option<Text>,
}

impl Sources {
    pub fn add(&mut self, file: Text, source: Source) {
        self.by_file.insert(file, source);
    }

    pub fn text(&self, file: &str) -> Option<&Text> {
        self.by_file.get(file).map(|source| &source.text)
    }

    /// The stored name of a loaded file, which can be cloned with no allocation.
    pub fn name(&self, file: &str) -> Option<&Text> {
        self.by_file.get_key_value(file).map(|(name, _)| name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Source)> {
        self.by_file.iter()
    }
}
