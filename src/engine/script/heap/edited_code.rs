//! Finds the new code for a function that was made during play: that of the same `function ... end` in the edited file.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::bytecode::{Prototype, fingerprints_of};
use crate::engine::error::Result;
use crate::engine::script::align::Alignment;
use crate::engine::script::sandbox::compile;
use crate::engine::script::sources::Sources;
use crate::engine::value::Text;

/// Identifies a function within one version of a file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FunctionKey {
    first_line: usize,
    fingerprint: u64,
}

impl FunctionKey {
    fn of(function: &Prototype) -> FunctionKey {
        FunctionKey { first_line: function.first_line, fingerprint: function.fingerprint }
    }
}

/// The new code for each function of an old file. None for a function that has been deleted.
type NewVersions = BTreeMap<FunctionKey, Option<Rc<Prototype>>>;

pub struct EditedCode<'a> {
    lua: &'a Lua,
    old_sources: &'a Sources,
    new_sources: &'a Sources,
    /// By the names of their chunks. A file is compared when it is first needed.
    files: BTreeMap<Text, NewVersions>,
}

impl<'a> EditedCode<'a> {
    pub fn new(lua: &'a Lua, old_sources: &'a Sources, new_sources: &'a Sources) -> EditedCode<'a> {
        EditedCode { lua, old_sources, new_sources, files: BTreeMap::new() }
    }

    /// None if the function has been deleted. A function in a file that was not edited keeps its code.
    pub(super) fn new_version_of(&mut self, old: &Rc<Prototype>) -> Result<Option<Rc<Prototype>>> {
        if !self.files.contains_key(&old.chunk_name) {
            let new_versions = self.compare_file(&old.chunk_name)?;
            self.files.insert(old.chunk_name.clone(), new_versions);
        }
        Ok(match self.files[&old.chunk_name].get(&FunctionKey::of(old)) {
            Some(new_version) => new_version.clone(),
            None => Some(old.clone()),
        })
    }

    /// Empty for a file that has not been edited.
    fn compare_file(&self, chunk_name: &str) -> Result<NewVersions> {
        let text_in = |sources: &Sources| sources.text(chunk_name.strip_prefix('@')?).cloned();
        match (text_in(self.old_sources), text_in(self.new_sources)) {
            (Some(old_text), Some(new_text)) if old_text != new_text => {
                let old_chunk = self.compile(chunk_name, &old_text)?;
                let new_chunk = self.compile(chunk_name, &new_text)?;
                Ok(find_new_versions(old_chunk, new_chunk))
            }
            _ => Ok(NewVersions::new()),
        }
    }

    fn compile(&self, chunk_name: &str, text: &str) -> Result<Rc<Prototype>> {
        let function = compile(self.lua, chunk_name, text)?;
        Ok(Prototype::read(function.dump(false).into()))
    }
}

fn find_new_versions(old_chunk: Rc<Prototype>, new_chunk: Rc<Prototype>) -> NewVersions {
    let old_functions = functions_by_fingerprint(&old_chunk);
    let new_functions = functions_by_fingerprint(&new_chunk);

    // A function that has not changed is found wherever it has moved to.
    let mut new_versions = NewVersions::new();
    for old in old_functions.values().flatten() {
        let unchanged = new_functions.get(&old.fingerprint).map(|equal| equal[0].clone());
        new_versions.insert(FunctionKey::of(old), unchanged);
    }

    // The others are found by their positions within the functions that hold them.
    let mut parents = vec![(old_chunk, new_chunk)];
    while let Some((old_parent, new_parent)) = parents.pop() {
        for (old_position, new_position) in align_children(&old_parent, &new_parent).pairs() {
            let old = &old_parent.children[old_position];
            let new = &new_parent.children[new_position];
            let is_unique = old_functions[&old.fingerprint].len() == 1;
            let has_moved =
                old.fingerprint != new.fingerprint && is_unique && new_functions.contains_key(&old.fingerprint);
            if !has_moved {
                new_versions.insert(FunctionKey::of(old), Some(new.clone()));
                parents.push((old.clone(), new.clone()));
            }
        }
    }
    new_versions
}

fn functions_by_fingerprint(chunk: &Rc<Prototype>) -> BTreeMap<u64, Vec<Rc<Prototype>>> {
    let mut functions = BTreeMap::<u64, Vec<Rc<Prototype>>>::new();
    for function in chunk.with_descendants() {
        functions.entry(function.fingerprint).or_default().push(function);
    }
    functions
}

fn align_children(old: &Prototype, new: &Prototype) -> Alignment {
    let mut alignment = Alignment::of(&fingerprints_of(&old.children), &fingerprints_of(&new.children));
    alignment.pair_similar(
        |position| old.children[position].text_for_comparison(),
        |position| new.children[position].text_for_comparison(),
    );
    alignment
}
