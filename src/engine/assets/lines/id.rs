//! A line's default id, such as `ann-good-evening-6d2904`: the speaker's name, the first words, and a hash of both.
//!
//! Users' voices are stored under it, so it must never change.

use crate::engine::math::hash_of;

/// The most words of the name, and of the text, that an id has; and the most letters of each word.
pub const WORDS: usize = 3;
const WORD_LETTERS: usize = 12;
const HASH_DIGITS: usize = 6;

pub fn default_id(speaker: &str, text: &str) -> String {
    format!("{}{}{:0HASH_DIGITS$x}", first_words(speaker), first_words(text), hash(speaker, text))
}

pub fn hash(speaker: &str, text: &str) -> u32 {
    hash_of(&[speaker, text].join("\n")) >> 8
}

/// A text's words as an id spells them.
pub fn words(text: &str) -> Vec<String> {
    let plain = text.replace(['\'', '’'], "").to_ascii_lowercase();
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("{word:.WORD_LETTERS$}")).collect()
}

/// Each is followed by a hyphen.
pub fn first_words(text: &str) -> String {
    words(text).iter().take(WORDS).flat_map(|word| [word, "-"]).collect()
}

/// The name under which `text` has this id, if it is spelt in one of the usual ways. `text_words` are its first words.
pub fn speaker_of(id: &str, text: &str, text_words: &str) -> Option<String> {
    let name_words = id.get(..id.len().checked_sub(HASH_DIGITS)?)?.strip_suffix(text_words)?.strip_suffix('-')?;
    let capitalised = |word: &str| word.get(..1).map_or(String::new(), |first| first.to_uppercase() + &word[1..]);
    let with_capitals = name_words.split('-').map(capitalised).collect::<Vec<_>>().join("-");
    let mut names =
        [name_words, &with_capitals].into_iter().flat_map(|name| [" ", "_"].map(|gap| name.replace('-', gap)));
    names.find(|name| id.ends_with(&format!("{:0HASH_DIGITS$x}", hash(name, text))))
}

/// What a default id tells of its line.
pub struct Parts<'a> {
    pub id: &'a str,
    /// The text's first words.
    pub words: Vec<&'a str>,
    pub hash: u32,
}

impl<'a> Parts<'a> {
    /// None unless it has the form of a default id that begins with `speaker_words`.
    pub fn of(id: &'a str, speaker_words: &str) -> Option<Parts<'a>> {
        let mut words: Vec<&str> = id.strip_prefix(speaker_words)?.split('-').collect();
        let digits = words.pop().filter(|digits| digits.len() == HASH_DIGITS && words.len() <= WORDS)?;
        Some(Parts { id, words, hash: u32::from_str_radix(digits, 16).ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_ids_are_those_that_voices_were_stored_under() {
        assert_eq!(default_id("ann", "Good evening."), "ann-good-evening-6d2904");
        assert_eq!(default_id("Old Tom", "I'm not going, and that's that!"), "old-tom-im-not-going-a66a62");
        assert_eq!(default_id("李", "你好"), "86229e");
    }
}
