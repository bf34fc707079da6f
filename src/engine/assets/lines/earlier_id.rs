//! Finds the default id that a line had before its text or its speaker's name was edited, so that it keeps its voice
//! and its cuts.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::id::{self, ParsedId, default_id};
use super::typos;
use crate::engine::assets::Assets;
use crate::engine::error::{Error, invalid};

/// The most texts that are tried against a line's earlier ids. A hash has 24 bits, so with this many the chance that a
/// wrong one has the right hash is 1%.
const MAX_TRIES: usize = (1 << 24) / 100;
/// The most results that are kept of each kind, since a game may make up lines and names without end.
const MAX_CACHED: usize = 1000;

/// What a line may have been known by.
#[derive(Debug, PartialEq)]
pub enum EarlierId {
    None,
    /// It had this id and this text, before a typo was fixed. If that was in the speaker's name, the text begins with
    /// it.
    Mended {
        id: String,
        text: String,
    },
    /// No other line has these ids, and they begin as this one's does. It may be the same line, or a new one.
    Uncertain(Vec<String>),
}

/// The error for a line that has no voice, while the file of an uncertain earlier id has no line.
pub fn orphaned_voice_error(id: &str, text: &str, earlier_id: &str, file: &str) -> Error {
    invalid!(
        "{text:?} has no voice under its id '{id}', and no line has {file}. \
         If that is its voice, give it id = \"{earlier_id}\"; if not, move the file out of voices/"
    )
}

/// The results of the slow steps of a search.
#[derive(Default)]
pub(super) struct SearchCache {
    /// For each speaker, the hash that each literal would have as a line of theirs.
    hashes: RefCell<BTreeMap<String, BTreeSet<u32>>>,
    /// What [`typos::earlier_text`] has found.
    earlier_texts: RefCell<BTreeMap<IdChange, Option<String>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IdChange {
    earlier: String,
    present: String,
}

/// A line as it was before a typo in it was fixed.
struct Misspelt {
    id: String,
    text: String,
}

impl Assets {
    /// Which of the `known` ids a line had, given that its present one is not among them.
    ///
    /// `node_names` gives the names of all who might speak.
    pub fn earlier_id<'a>(
        &self,
        speaker: &str,
        text: &str,
        known: impl Iterator<Item = &'a str> + Clone,
        node_names: impl Fn() -> Vec<&'a str>,
    ) -> EarlierId {
        let search = Search { assets: self, speaker, text, node_names: &node_names };
        match search.with_other_text(known.clone()) {
            EarlierId::None => search.with_other_speaker(known),
            found => found,
        }
    }
}

/// The search for one line's earlier id. The project's literals are read only if it gets as far as needing them.
struct Search<'s, 'n> {
    assets: &'s Assets,
    speaker: &'s str,
    text: &'s str,
    node_names: &'s dyn Fn() -> Vec<&'n str>,
}

impl Search<'_, '_> {
    /// Looks for a like text by the same speaker, which no line has any more.
    fn with_other_text<'k>(&self, known: impl Iterator<Item = &'k str>) -> EarlierId {
        let speaker_words = id::first_words(self.speaker);
        let words = id::words(self.text);
        let of_speaker = known.filter_map(|id| ParsedId::parse(id, &speaker_words));
        let mut candidates: Vec<ParsedId> = of_speaker.filter(|earlier| typos::begins_alike(&words, earlier)).collect();
        if candidates.is_empty() {
            return EarlierId::None;
        }
        let alike_ids: Vec<&str> = candidates.iter().map(|earlier| earlier.id).collect();
        self.drop_ids_in_use(&mut candidates);

        let literals = self.assets.literals();
        if let Some(misspelt) = self.sole_misspelling(&candidates) {
            // What looks like a backup may be another script, with a line of its own.
            if literals.in_backups.contains(&misspelt.text) || self.has_rival(&misspelt.text, &alike_ids) {
                return EarlierId::Uncertain(vec![misspelt.id]);
            }
            return EarlierId::Mended { id: misspelt.id, text: misspelt.text };
        }
        // Of a text that the script puts together, the other versions cannot be known.
        if candidates.is_empty() || !literals.texts.contains(self.text) {
            return EarlierId::None;
        }
        EarlierId::Uncertain(candidates.iter().map(|earlier| earlier.id.to_owned()).collect())
    }

    /// Looks for the same text under the name of a speaker who has gone from the project.
    fn with_other_speaker<'k>(&self, known: impl Iterator<Item = &'k str>) -> EarlierId {
        let text_words = id::first_words(self.text);
        for id in known {
            let Some(old_name) = id::speaker_of(id, self.text, &text_words) else { continue };
            let literals = self.assets.literals();
            // The script may put names together, and then which it has cannot be known.
            let is_renamed = literals.texts.contains(self.speaker) && !literals.texts.contains(&old_name);
            if !is_renamed || (self.node_names)().contains(&old_name.as_str()) || literals.has_id_or_voice(id) {
                continue;
            }
            return if typos::is_typo(&old_name, self.speaker) {
                EarlierId::Mended { id: id.into(), text: format!("{old_name}: {}", self.text) }
            } else {
                EarlierId::Uncertain(vec![id.into()])
            };
        }
        EarlierId::None
    }

    /// Takes out the ids that some line in the project still has, or whose file one names.
    fn drop_ids_in_use(&self, ids: &mut Vec<ParsedId>) {
        self.drop_ids_of_speaker(ids, self.speaker);
        if ids.is_empty() {
            return;
        }
        // The ids of 'guard 2' begin as those of 'guard' do.
        for name in (self.node_names)() {
            self.drop_ids_of_speaker(ids, name);
        }
        let literals = self.assets.literals();
        for name in &literals.names {
            self.drop_ids_of_speaker(ids, name);
        }
        ids.retain(|earlier| !literals.has_id_or_voice(earlier.id));
    }

    /// Takes out the ids that a literal would have as a line of this speaker's.
    fn drop_ids_of_speaker(&self, ids: &mut Vec<ParsedId>, speaker: &str) {
        let speaker_words = id::first_words(speaker);
        if !ids.iter().any(|earlier| earlier.id.starts_with(&speaker_words)) {
            return;
        }
        let mut cache = self.assets.cache.lines.searches.hashes.borrow_mut();
        clear_if_full(&mut cache);
        let hash_literals = || self.assets.literals().texts.iter().map(|text| id::hash(speaker, text)).collect();
        let hashes = cache.entry(speaker.to_owned()).or_insert_with(hash_literals);
        ids.retain(|earlier| !hashes.contains(&earlier.hash));
    }

    /// The id whose text was this line's with a typo in it, if exactly one of them is such.
    fn sole_misspelling(&self, ids: &[ParsedId]) -> Option<Misspelt> {
        let literals = self.assets.literals();
        let alphabet: Vec<char> = (' '..='~').chain(literals.non_ascii_letters.iter().copied()).collect();
        if ids.len() * typos::tries(self.text, &alphabet) > MAX_TRIES {
            return None;
        }
        let mut cache = self.assets.cache.lines.searches.earlier_texts.borrow_mut();
        clear_if_full(&mut cache);

        let mut found = None;
        for earlier in ids {
            let change = IdChange { earlier: earlier.id.to_owned(), present: default_id(self.speaker, self.text) };
            let search = || typos::earlier_text(self.speaker, self.text, earlier, &alphabet);
            let Some(old_text) = cache.entry(change).or_insert_with(search) else { continue };
            if typos::is_typo(old_text, self.text) && literals.has_edit(old_text, self.text) {
                if found.is_some() {
                    return None;
                }
                found = Some(Misspelt { id: earlier.id.to_owned(), text: old_text.clone() });
            }
        }
        found
    }

    /// Whether another literal is as near to the old text as this line is, and has no id of its own among `alike_ids`.
    fn has_rival(&self, old_text: &str, alike_ids: &[&str]) -> bool {
        let distance = strsim::osa_distance(old_text, self.text);
        let old_length = old_text.chars().count();
        self.assets.literals().texts.iter().any(|other| {
            other != self.text
                && other.chars().count().abs_diff(old_length) <= distance
                && strsim::osa_distance(old_text, other) <= distance
                && !alike_ids.contains(&default_id(self.speaker, other).as_str())
        })
    }
}

fn clear_if_full<K, V>(cache: &mut BTreeMap<K, V>) {
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
}
