//! Works out what a line said before a typo in it was fixed.
//!
//! An id holds only the first words and a hash. So likely earlier texts are tried until one has that hash.

use super::id::{self, MAX_WORDS, ParsedId};

/// The most letters, added, dropped, changed or swapped, by which a typo differs from its correction.
const TYPO_EDITS: usize = 2;
/// In a text shorter than this, one letter may be all the meaning, as between "No." and "Go."
const LETTERS_FOR_EACH_EDIT: usize = 4;
/// Two texts begin alike if their first words have this many words in common, with this many letters in them.
const SHARED_WORDS: usize = 2;
const SHARED_LETTERS: usize = 6;

/// Whether a text with these words could be an edit of the one that had this id.
pub fn begins_alike(words: &[String], earlier: &ParsedId) -> bool {
    // One more than the id has, in case a word has been put in.
    let first_words = &words[..words.len().min(MAX_WORDS + 1)];
    shares_words(first_words, earlier) || is_spelt_alike(first_words, earlier)
}

fn shares_words(first_words: &[String], earlier: &ParsedId) -> bool {
    let mut words = 0;
    let mut letters = 0;
    for word in &earlier.words {
        if first_words.iter().any(|other| other == word) {
            words += 1;
            letters += word.len();
        }
    }
    words >= SHARED_WORDS && letters >= SHARED_LETTERS
}

/// The letters are compared without their spaces, since a typo may have joined or split words.
fn is_spelt_alike(first_words: &[String], earlier: &ParsedId) -> bool {
    let old = earlier.words.concat();
    let allowed_edits = if old.is_empty() { 0 } else { (old.len() / LETTERS_FOR_EACH_EDIT).clamp(1, TYPO_EDITS) };
    let id_has_whole_text = earlier.words.len() < MAX_WORDS;
    let fewest_words = if id_has_whole_text { first_words.len() } else { first_words.len().min(MAX_WORDS - 1) };
    (fewest_words..=first_words.len()).any(|count| {
        let words = &first_words[..count];
        let length: usize = words.iter().map(String::len).sum();
        length.abs_diff(old.len()) <= allowed_edits && strsim::osa_distance(&words.concat(), &old) <= allowed_edits
    })
}

/// Whether the change leaves the line saying the same, as far as its spelling can tell. A change of a number never
/// does.
pub fn is_typo(old: &str, new: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let digits = |text: &str| text.replace(|letter: char| !letter.is_numeric(), "");
    let allowed_edits = TYPO_EDITS.min(letters(new).chars().count() / LETTERS_FOR_EACH_EDIT);
    digits(old) == digits(new) && strsim::osa_distance(&letters(old), &letters(new)) <= allowed_edits
}

/// About how many texts [`earlier_text`] tries, most of which have the right first words.
pub fn tries(text: &str, alphabet: &[char]) -> usize {
    2 * (text.chars().count() + 1) * (alphabet.len() + 1)
}

/// The text that had this id, if it differs from `text` only in its first words and by one more character.
pub fn earlier_text(speaker: &str, text: &str, earlier: &ParsedId, alphabet: &[char]) -> Option<String> {
    let has_id =
        |tried: &String| id::hash(speaker, tried) == earlier.hash && id::default_id(speaker, tried) == earlier.id;
    if let Some(found) = within_one_edit(text, alphabet).find(has_id) {
        return Some(found);
    }
    let respelt = with_first_words(text, &earlier.words);
    if respelt == text {
        return None;
    }
    within_one_edit(&respelt, alphabet).find(has_id)
}

/// The text itself, and each that has one character dropped, swapped with the next, changed or added.
fn within_one_edit(text: &str, alphabet: &[char]) -> impl Iterator<Item = String> {
    let positions = text.char_indices().map(|(position, _)| position).chain([text.len()]);
    let edited = positions.flat_map(move |position| edits_at(text, position, alphabet));
    [text.to_owned()].into_iter().chain(edited)
}

fn edits_at(text: &str, position: usize, alphabet: &[char]) -> impl Iterator<Item = String> {
    let (before, from_here) = text.split_at(position);
    let (this, after) = from_here.split_at(from_here.ceil_char_boundary(1));
    let (next, after_next) = after.split_at(after.ceil_char_boundary(1));
    let dropped = [before, after].concat();
    let swapped = [before, next, this, after_next].concat();
    let with_each_letter = alphabet.iter().flat_map(move |letter| {
        let mut buffer = [0; 4];
        let letter = &*letter.encode_utf8(&mut buffer);
        let changed = [before, letter, after].concat();
        let added = [before, letter, from_here].concat();
        [changed, added]
    });
    [dropped, swapped].into_iter().chain(with_each_letter)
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
            if written.starts_with(|letter: char| letter.is_ascii_uppercase())
                && let Some(first) = letters.next()
            {
                result.push(first.to_ascii_uppercase());
            }
            result.extend(letters);
        }
        rest = &rest[end..];
    }
    result + rest
}
