//! Working out what a line said before a typo in it was mended.
//!
//! An id holds only the first words and a hash. So likely earlier texts are tried until one has that hash.

use super::id::{self, Parts};

/// The most letters, added, dropped, changed or swapped, by which a typo differs from its mending.
const TYPO_EDITS: usize = 2;
/// In a text shorter than this, one letter may be all the meaning, as between "No." and "Go."
const LETTERS_FOR_EACH_EDIT: usize = 4;
/// The fewest letters in the words that two openings must share, to be alike by their words.
const SHARED_LETTERS: usize = 6;

/// Whether a text with these words could be an edit of the one that had this id.
pub fn opens_alike(words: &[String], earlier: &Parts) -> bool {
    // One more than the id has, in case a word has been put in.
    let opening = &words[..words.len().min(id::WORDS + 1)];
    let shared = earlier.words.iter().filter(|word| opening.iter().any(|other| other == *word));
    if shared.clone().count() >= 2 && shared.map(|word| word.len()).sum::<usize>() >= SHARED_LETTERS {
        return true;
    }
    let old = earlier.words.concat();
    let allowed = (old.len() / LETTERS_FOR_EACH_EDIT).clamp(usize::from(!old.is_empty()), TYPO_EDITS);
    // An id with fewer words than it could have holds the whole text.
    let fewest = if earlier.words.len() < id::WORDS { opening.len() } else { opening.len().min(id::WORDS - 1) };
    (fewest..=opening.len()).any(|count| {
        let length: usize = opening[..count].iter().map(String::len).sum();
        length.abs_diff(old.len()) <= allowed && strsim::osa_distance(&opening[..count].concat(), &old) <= allowed
    })
}

/// Whether the change leaves the line saying the same, as far as its spelling can tell.
pub fn is_typo(old: &str, new: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let digits = |text: &str| text.replace(|letter: char| !letter.is_numeric(), "");
    let allowed = TYPO_EDITS.min(letters(new).chars().count() / LETTERS_FOR_EACH_EDIT);
    digits(old) == digits(new) && strsim::osa_distance(&letters(old), &letters(new)) <= allowed
}

/// About how many texts [`earlier_text`] tries, most of which have the right first words.
pub fn tries(text: &str, alphabet: &[char]) -> usize {
    2 * (text.chars().count() + 1) * (alphabet.len() + 1)
}

/// The text that had this id, if it differs from `text` only in its first words and by one more character.
pub fn earlier_text(speaker: &str, text: &str, earlier: &Parts, alphabet: &[char]) -> Option<String> {
    let has_id = |tried: &str| id::hash(speaker, tried) == earlier.hash && id::default_id(speaker, tried) == earlier.id;
    let respelt = with_first_words(text, &earlier.words);
    let found = within_one_edit(text, alphabet).find(|tried| has_id(tried));
    found.or_else(|| (respelt != text).then(|| within_one_edit(&respelt, alphabet).find(|tried| has_id(tried)))?)
}

/// The text itself, and each that has one character dropped, swapped with the next, changed or added.
fn within_one_edit(text: &str, alphabet: &[char]) -> impl Iterator<Item = String> {
    let places = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let edited = places.flat_map(move |at| {
        let (before, from_here) = text.split_at(at);
        let (this, after) = from_here.split_at(from_here.ceil_char_boundary(1));
        let (next, after_next) = after.split_at(after.ceil_char_boundary(1));
        let moved = [[before, after].concat(), [before, next, this, after_next].concat()];
        let with = move |letter: &char| {
            [after, from_here].map(|rest| [before, &*letter.encode_utf8(&mut [0; 4]), rest].concat())
        };
        moved.into_iter().chain(alphabet.iter().flat_map(with))
    });
    [text.to_owned()].into_iter().chain(edited)
}

/// The text with other first words. Each keeps the capital of the one that it replaces.
fn with_first_words(text: &str, words: &[&str]) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "'’".contains(letter);
    let mut result = String::new();
    let mut rest = text;
    for word in words {
        let Some(start) = rest.find(|letter: char| letter.is_ascii_alphanumeric()) else { break };
        let end = rest[start..].find(|letter| !is_in_word(letter)).map_or(rest.len(), |length| start + length);
        let written = &rest[start..end];
        result += &rest[..start];
        if id::words(written) == [*word] {
            result += written;
        } else {
            let mut letters = word.chars();
            if written.starts_with(|letter: char| letter.is_ascii_uppercase()) {
                result.extend(letters.next().map(|first| first.to_ascii_uppercase()));
            }
            result.extend(letters);
        }
        rest = &rest[end..];
    }
    result + rest
}
