//! The script's own Lua files that a run has loaded, as they were then.

use std::collections::BTreeMap;

use crate::engine::value::Text;

/// By the names of the files.
#[derive(Clone, Default)]
pub struct Sources(BTreeMap<Text, Source>);

#[derive(Clone)]
pub struct Source {
    pub text: Text,
    /// The name that it was required by. None for the main script.
    pub module: Option<Text>,
}

impl Sources {
    pub fn add(&mut self, file: Text, source: Source) {
        self.0.insert(file, source);
    }

    pub fn text(&self, file: &str) -> Option<&Text> {
        self.0.get(file).map(|source| &source.text)
    }

    /// A file's name, shared with this list.
    pub fn name(&self, file: &str) -> Option<&Text> {
        self.0.get_key_value(file).map(|(name, _)| name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Source)> {
        self.0.iter()
    }
}
