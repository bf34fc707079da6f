//! Finding a line's voice, and finding its voice and its cuts again once an edit of its text has changed its default id.

mod id;
mod literals;
mod scratch;
mod typos;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Assets, Sound};
use crate::engine::error::{Error, Result, invalid};
use id::Parts;
pub use id::default_id;
use literals::Literals;
pub use scratch::{SCRATCH_LIST, Scratch};

/// The kinds of file that a line's voice is looked for in, in order.
const VOICE_FORMATS: [&str; 8] = ["wav", "flac", "ogg", "mp3", "aiff", "aif", "m4a", "opus"];
/// The most texts that are tried against a line's earlier ids. A hash has 24 bits, so with this many the chance that a
/// wrong one has the right hash is 1%.
const MOST_TRIES: usize = (1 << 24) / 100;

/// The most results that are kept of each kind, since a game may make up lines and names without end.
const MOST_CACHED: usize = 1000;

/// What a line may have been known by.
#[derive(Debug, PartialEq)]
pub enum EarlierId {
    None,
    /// It had this id and this text, before a typo was mended. If that was in the speaker's name, the text begins with it.
    Mended {
        id: String,
        text: String,
    },
    /// No other line has these ids, and they open as this one does. It may be the same line, or a new one.
    Uncertain(Vec<String>),
}

/// The error for a line that has no voice, while the file of an uncertain earlier id has no line.
pub fn stranded_voice(id: &str, text: &str, earlier_id: &str, file: &str) -> Error {
    invalid!(
        "{text:?} has no voice under its id '{id}', and no line has {file}. \
         If that is its voice, give it id = \"{earlier_id}\"; if not, move the file out of voices/"
    )
}

/// What has been worked out for one version of a script.
#[derive(Default)]
pub(super) struct Cache {
    voice_ids: OnceCell<BTreeSet<String>>,
    literals: OnceCell<Literals>,
    /// By file.
    scratch: OnceCell<BTreeMap<String, Vec<Scratch>>>,
    /// For each speaker, the hash that each literal would have as a line of theirs.
    hashes: RefCell<BTreeMap<String, BTreeSet<u32>>>,
    /// The first text that has been said with each id that has a voice.
    first_texts: RefCell<BTreeMap<String, String>>,
    /// By a line's id and an earlier one.
    earlier_texts: RefCell<BTreeMap<[String; 2], Option<String>>>,
}

impl Assets {
    /// The file in `voices/` that has this id, and its sound. A recording comes before a scratch voice.
    pub fn voice(&self, id: &str) -> Result<Option<(String, Arc<Sound>)>> {
        let mut found: Option<(String, Arc<Sound>)> = None;
        for file in VOICE_FORMATS.map(|format| format!("voices/{id}.{format}")) {
            let Some(sound) = self.sound_if_present(&file)? else { continue };
            if found.as_ref().is_some_and(|(earlier, _)| self.scratch(earlier).is_none()) {
                break;
            }
            let may_be_scratch = !self.scratch_entries(&file).is_empty();
            found = Some((file, sound));
            if !may_be_scratch {
                break;
            }
        }
        Ok(found)
    }

    /// Takes in a line that has a voice. Returns the text of an earlier line with the same id, if the source has both.
    pub fn other_text_with_id(&self, id: &str, text: &str) -> Option<String> {
        let first = self.shelf.lines.first_texts.borrow_mut().entry(id.into()).or_insert_with(|| text.into()).clone();
        let is_written = |text: &str| self.literals().texts.contains(text);
        (first != text && is_written(&first) && is_written(text)).then_some(first)
    }

    /// The ids that `voices/` has a file for.
    pub fn voice_ids(&self) -> &BTreeSet<String> {
        self.shelf.lines.voice_ids.get_or_init(|| {
            let names = self.files().neighbours(&self.files().resolve("voices/any"));
            let split = names.iter().filter_map(|name| name.rsplit_once('.'));
            split.filter(|(_, format)| VOICE_FORMATS.contains(format)).map(|(id, _)| id.to_owned()).collect()
        })
    }

    /// Which of the `known` ids a line had, given that its present one is not among them.
    ///
    /// `node_names` are of all who might speak.
    pub fn earlier_id<'a>(
        &self,
        speaker: &str,
        text: &str,
        known: impl Iterator<Item = &'a str> + Clone,
        node_names: impl Fn() -> Vec<&'a str>,
    ) -> EarlierId {
        match self.id_of_earlier_text(speaker, text, known.clone(), &node_names) {
            EarlierId::None => self.id_of_earlier_speaker(speaker, text, known, &node_names),
            found => found,
        }
    }

    /// Looks for the same text under the name of a speaker who has gone from the project.
    fn id_of_earlier_speaker<'a>(
        &self,
        speaker: &str,
        text: &str,
        known: impl Iterator<Item = &'a str>,
        node_names: impl Fn() -> Vec<&'a str>,
    ) -> EarlierId {
        let text_words = id::first_words(text);
        for id in known {
            let Some(name) = id::speaker_of(id, text, &text_words) else { continue };
            let literals = self.literals();
            // The script may put names together, and then which it has cannot be known.
            let is_renamed = literals.texts.contains(speaker) && !literals.texts.contains(&name);
            if is_renamed && !node_names().contains(&&*name) && !literals.has_id_or_voice(id) {
                return match typos::is_typo(&name, speaker) {
                    true => EarlierId::Mended { id: id.into(), text: format!("{name}: {text}") },
                    false => EarlierId::Uncertain(vec![id.into()]),
                };
            }
        }
        EarlierId::None
    }

    fn id_of_earlier_text<'a>(
        &self,
        speaker: &str,
        text: &str,
        known: impl Iterator<Item = &'a str>,
        node_names: impl Fn() -> Vec<&'a str>,
    ) -> EarlierId {
        let speaker_words = id::first_words(speaker);
        let words = id::words(text);
        let speakers_own = known.filter_map(|id| Parts::of(id, &speaker_words));
        let mut unclaimed: Vec<Parts> = speakers_own.filter(|earlier| typos::opens_alike(&words, earlier)).collect();
        if unclaimed.is_empty() {
            return EarlierId::None;
        }
        let alike_ids: Vec<&str> = unclaimed.iter().map(|earlier| earlier.id).collect();
        self.drop_claimed(&mut unclaimed, speaker, node_names);
        if let Some((id, old_text)) = self.sole_typo(speaker, text, &unclaimed) {
            // Another line that has no id among these may be as near to the old text.
            let distance = strsim::osa_distance(&old_text, text);
            let is_rival = |other: &String| {
                other != text
                    && other.chars().count().abs_diff(old_text.chars().count()) <= distance
                    && strsim::osa_distance(&old_text, other) <= distance
                    && !alike_ids.contains(&&*default_id(speaker, other))
            };
            // What looks like a backup may be another script, with a line of its own.
            let literals = self.literals();
            return match literals.in_backups.contains(&old_text) || literals.texts.iter().any(is_rival) {
                true => EarlierId::Uncertain(vec![id]),
                false => EarlierId::Mended { id, text: old_text },
            };
        }
        // Of a text that the script puts together, the other versions cannot be known.
        match unclaimed.is_empty() || !self.literals().texts.contains(text) {
            true => EarlierId::None,
            false => EarlierId::Uncertain(unclaimed.iter().map(|earlier| earlier.id.to_owned()).collect()),
        }
    }

    fn literals(&self) -> &Literals {
        self.shelf.lines.literals.get_or_init(|| Literals::of(self))
    }

    /// Takes out the ids that some line in the project still has, or whose file one names.
    fn drop_claimed<'a>(&self, ids: &mut Vec<Parts>, speaker: &str, node_names: impl Fn() -> Vec<&'a str>) {
        let literals = self.literals();
        let drop_those_of = |ids: &mut Vec<Parts>, name: &str| {
            let name_words = id::first_words(name);
            if ids.iter().any(|earlier| earlier.id.starts_with(&name_words)) {
                let mut cache = self.shelf.lines.hashes.borrow_mut();
                forget_if_full(&mut cache);
                let hashes = cache
                    .entry(name.to_owned())
                    .or_insert_with(|| literals.texts.iter().map(|text| id::hash(name, text)).collect());
                ids.retain(|earlier| !hashes.contains(&earlier.hash));
            }
        };
        drop_those_of(ids, speaker);
        if ids.is_empty() {
            return;
        }
        // The ids of 'guard 2' begin as those of 'guard' do.
        node_names().into_iter().for_each(|name| drop_those_of(ids, name));
        literals.names.iter().for_each(|name| drop_those_of(ids, name));
        ids.retain(|earlier| !literals.has_id_or_voice(earlier.id));
    }

    /// The one among these ids whose text was this text with a typo in it, and that text.
    fn sole_typo(&self, speaker: &str, text: &str, ids: &[Parts]) -> Option<(String, String)> {
        let literals = self.literals();
        let alphabet: Vec<char> = (' '..='~').chain(literals.other_letters.iter().copied()).collect();
        if ids.len() * typos::tries(text, &alphabet) > MOST_TRIES {
            return None;
        }
        let mut cache = self.shelf.lines.earlier_texts.borrow_mut();
        forget_if_full(&mut cache);
        let mut found = ids.iter().filter_map(|earlier| {
            let searched = cache.entry([default_id(speaker, text), earlier.id.to_owned()]);
            let old = searched.or_insert_with(|| typos::earlier_text(speaker, text, earlier, &alphabet)).clone()?;
            (typos::is_typo(&old, text) && was_edited_in_source(literals, &old, text)).then(|| (earlier.id.into(), old))
        });
        found.next().filter(|_| found.next().is_none())
    }
}

fn forget_if_full<K, V>(cache: &mut BTreeMap<K, V>) {
    if cache.len() >= MOST_CACHED {
        cache.clear();
    }
}

/// Whether the two texts differ within a literal, whose old version has gone from the source.
///
/// Otherwise the script may put both together, as `"Take the " .. thing` does.
fn was_edited_in_source(literals: &Literals, old: &str, new: &str) -> bool {
    // What `string.format` leaves as it is.
    let pieces = || {
        literals.texts.iter().flat_map(|text| {
            let mut parts = text.split('%');
            let first = parts.next();
            let later = parts.filter_map(|part| Some(part.split_once(|it: char| it.is_ascii_alphabetic())?.1));
            [text.as_str()].into_iter().chain(first).chain(later)
        })
    };
    let mut places =
        pieces().flat_map(|piece| new.match_indices(piece).filter(|(_, piece)| piece.contains(' ') || *piece == new));
    places.any(|(start, piece)| {
        let old_piece = old.strip_prefix(&new[..start]).and_then(|rest| rest.strip_suffix(&new[start + piece.len()..]));
        old_piece.is_some_and(|old_piece| pieces().all(|other| other != old_piece))
    })
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use crate::engine::assets::{Assets, Folder, REMEMBERED_SOUNDS, Stamp};

    #[test]
    fn lines_with_no_voice_take_bounded_memory_and_a_new_file_is_still_a_save() {
        let folder = tempfile::tempdir().unwrap();
        let assets = Assets::new(Rc::new(Folder(folder.path().into())));
        for number in 0..REMEMBERED_SOUNDS {
            assert!(assets.voice(&number.to_string()).unwrap().is_none());
        }
        assert_eq!(assets.stamps().len(), REMEMBERED_SOUNDS + 1);
        std::fs::create_dir(folder.path().join("voices")).unwrap();
        assert!(assets.stamps().iter().any(|(path, stamp)| Stamp::of(path) != *stamp));
    }
}
