//! The code that a function made during play has after an edit: that of the same `function ... end` in the new text.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::Prototype;
use crate::engine::error::Result;
use crate::engine::script::align::Alignment;
use crate::engine::script::sandbox::compile;
use crate::engine::script::sources::Sources;
use crate::engine::value::Text;

/// An old function's first line and fingerprint.
type OldFunction = (usize, u64);
/// The new code for each function of an old file. None for one that has been deleted.
type Successors = BTreeMap<OldFunction, Option<Rc<Prototype>>>;

pub struct NewCode<'a> {
    lua: &'a Lua,
    old_sources: &'a Sources,
    new_sources: &'a Sources,
    /// By the names of their chunks. A file is compared when it is first needed.
    files: BTreeMap<Text, Successors>,
}

impl<'a> NewCode<'a> {
    pub fn new(lua: &'a Lua, old_sources: &'a Sources, new_sources: &'a Sources) -> NewCode<'a> {
        NewCode { lua, old_sources, new_sources, files: BTreeMap::new() }
    }

    /// None if the function has been deleted. One from no edited file, such as a built-in one, keeps its code.
    pub(super) fn successor(&mut self, old: &Rc<Prototype>) -> Result<Option<Rc<Prototype>>> {
        if !self.files.contains_key(&old.source) {
            self.files.insert(old.source.clone(), self.compare(&old.source)?);
        }
        let found = self.files[&old.source].get(&(old.first_line, old.fingerprint));
        Ok(found.cloned().unwrap_or_else(|| Some(old.clone())))
    }

    fn compare(&self, chunk_name: &str) -> Result<Successors> {
        let text_in = |sources: &Sources| sources.text(chunk_name.strip_prefix('@')?).cloned();
        let texts = text_in(self.old_sources).zip(text_in(self.new_sources));
        let Some((old_text, new_text)) = texts.filter(|(old, new)| old != new) else { return Ok(Successors::new()) };
        let old_chunk = Prototype::read(compile(self.lua, chunk_name, &old_text)?.dump(false).into());
        let new_chunk = Prototype::read(compile(self.lua, chunk_name, &new_text)?.dump(false).into());
        Ok(find_successors(old_chunk, new_chunk))
    }
}

fn by_fingerprint(chunk: &Rc<Prototype>) -> BTreeMap<u64, Vec<Rc<Prototype>>> {
    let mut functions = BTreeMap::<u64, Vec<Rc<Prototype>>>::new();
    for function in chunk.with_descendants() {
        functions.entry(function.fingerprint).or_default().push(function);
    }
    functions
}

fn find_successors(old_chunk: Rc<Prototype>, new_chunk: Rc<Prototype>) -> Successors {
    let key_of = |function: &Prototype| (function.first_line, function.fingerprint);
    let old_functions = by_fingerprint(&old_chunk);
    let new_functions = by_fingerprint(&new_chunk);

    // A function that has not changed is found wherever it has moved to.
    let mut successors = Successors::new();
    for function in old_functions.values().flatten() {
        successors.insert(key_of(function), new_functions.get(&function.fingerprint).map(|same| same[0].clone()));
    }
    let has_moved =
        |fingerprint: u64| old_functions[&fingerprint].len() == 1 && new_functions.contains_key(&fingerprint);

    // The others are found by their places within the functions that hold them.
    let mut waiting = vec![(old_chunk, new_chunk)];
    while let Some((old_parent, new_parent)) = waiting.pop() {
        let olds = &old_parent.children;
        let news = &new_parent.children;
        let fingerprints = |all: &[Rc<Prototype>]| all.iter().map(|it| it.fingerprint).collect::<Vec<_>>();
        let mut alignment = Alignment::of(&fingerprints(olds), &fingerprints(news));
        alignment.pair_alike(|place| olds[place].sketch(), |place| news[place].sketch());
        for (old_place, new_place) in alignment.pairs() {
            let old = &olds[old_place];
            let new = &news[new_place];
            if old.fingerprint == new.fingerprint || !has_moved(old.fingerprint) {
                successors.insert(key_of(old), Some(new.clone()));
                waiting.push((old.clone(), new.clone()));
            }
        }
    }
    successors
}
