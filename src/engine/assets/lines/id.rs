//! A line's default id, such as `ann-good-evening-6d2904`: the speaker's name, the first words, and a hash of both.
//!
//! Users' voices are stored under it, so it must never change.

use crate::engine::math::hash_of;

/// The most words of the name, and of the text, that an id has.
pub const MAX_WORDS: usize = 3;
const MAX_WORD_LETTERS: usize = 12;
/// In hexadecimal.
const HASH_DIGITS: usize = 6;

pub fn default_id(speaker: &str, text: &str) -> String {
    format!("{}{}{}", first_words(speaker), first_words(text), hash_digits(speaker, text))
}

/// It has 24 bits.
pub fn hash(speaker: &str, text: &str) -> u32 {
    hash_of(&[speaker, text].join("\n")) >> 8
}

fn hash_digits(speaker: &str, text: &str) -> String {
    format!("{:0HASH_DIGITS$x}", hash(speaker, text))
}

/// A text's words as an id spells them: in lower case, of ASCII letters and digits alone, and cut short.
pub fn words(text: &str) -> Vec<String> {
    let plain = text.replace(['\'', '’'], "").to_ascii_lowercase();
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("{word:.MAX_WORD_LETTERS$}")).collect()
}

/// The part of an id that a name or a text gives. Each word is followed by a hyphen.
pub fn first_words(text: &str) -> String {
    words(text).iter().take(MAX_WORDS).flat_map(|word| [word, "-"]).collect()
}

/// The speaker's name under which `text` has this id. `text_words` are the text's [`first_words`].
///
/// An id does not keep a name's spelling, so the usual ones are tried: `old tom`, `old_tom`, `Old Tom` and `Old_Tom`.
pub fn speaker_of(id: &str, text: &str, text_words: &str) -> Option<String> {
    let without_hash = id.get(..id.len().checked_sub(HASH_DIGITS)?)?;
    let lower_case = without_hash.strip_suffix(text_words)?.strip_suffix('-')?;
    let with_capitals = lower_case.split('-').map(capitalised).collect::<Vec<_>>().join("-");
    for hyphenated in [lower_case, &with_capitals] {
        for separator in [" ", "_"] {
            let name = hyphenated.replace('-', separator);
            if id.ends_with(&hash_digits(&name, text)) {
                return Some(name);
            }
        }
    }
    None
}

fn capitalised(word: &str) -> String {
    match word.split_at_checked(1) {
        Some((first, rest)) => first.to_uppercase() + rest,
        None => String::new(),
    }
}

/// A default id, and what it tells of its line.
pub struct ParsedId<'a> {
    pub id: &'a str,
    /// The text's first words.
    pub words: Vec<&'a str>,
    pub hash: u32,
}

impl<'a> ParsedId<'a> {
    /// None unless it has the form of a default id that begins with `speaker_words`.
    pub fn parse(id: &'a str, speaker_words: &str) -> Option<ParsedId<'a>> {
        let mut words: Vec<&str> = id.strip_prefix(speaker_words)?.split('-').collect();
        let digits = words.pop()?;
        if digits.len() != HASH_DIGITS || words.len() > MAX_WORDS {
            return None;
        }
        Some(ParsedId { id, words, hash: u32::from_str_radix(digits, 16).ok()? })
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
