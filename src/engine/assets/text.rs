//! Text files: from bytes to text, and from text to numbered lines and numbers.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use glam::DVec3;

use crate::engine::error::{Error, Result, ensure, invalid, shorten};
use crate::engine::lexer::Lines;
use crate::engine::value::finite;

/// A whole file's text, without any byte order mark. The file is UTF-8, unless its mark says that it is UTF-16.
pub fn decode_file<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    match transcode_to_utf8(name, bytes)? {
        Cow::Borrowed(utf8) => decode_utf8(name, utf8).map(Cow::Borrowed),
        Cow::Owned(utf8) => decode_utf8(name, &utf8).map(|text| Cow::Owned(text.to_owned())),
    }
}

/// As `decode_file`, but UTF-16 is refused. This is for a piece of a file, which has no mark to go by, and for a file
/// that will be written back, which must keep its encoding.
///
/// The text is a suffix of `bytes`. What precedes it is the byte order mark.
pub fn decode_utf8<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}')),
        Err(error) => Err(not_text(name, &String::from_utf8_lossy(&bytes[..error.valid_up_to()]))),
    }
}

/// A file's bytes without its byte order mark, converted if that mark is UTF-16's.
///
/// Any other file comes back unchecked, and so may not be valid UTF-8. The OBJ and MTL readers work on such bytes.
pub(super) fn transcode_to_utf8<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[mark_length..];
    if encoding == UTF_8 {
        return Ok(Cow::Borrowed(body));
    }
    let (text, is_malformed) = encoding.decode_without_bom_handling(body);
    // UTF-32's mark begins like UTF-16's, and goes on with a zero.
    if is_malformed || text.starts_with('\0') {
        let valid = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
        return Err(not_text(name, valid));
    }
    Ok(Cow::Owned(text.into_owned().into_bytes()))
}

/// The error for a file that cannot be decoded past `valid`.
fn not_text(name: &str, valid: &str) -> Error {
    let line = Lines::of(valid).number_at(valid.len());
    Error::line(name, line, "this is not UTF-8 text; save the file as UTF-8")
}

/// Each line with its number, whether lines end in LF, CRLF or CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The first three words, as finite numbers.
pub(super) fn parse_vector(words: &[&str]) -> Result<DVec3> {
    ensure!(words.len() >= 3, "expected three numbers, got {}", words.len());
    Ok(DVec3::new(parse_number(words[0])?, parse_number(words[1])?, parse_number(words[2])?))
}

/// The words as finite numbers.
pub(super) fn parse_numbers(words: &[&str]) -> Result<Vec<f64>> {
    words.iter().map(|word| parse_number(word)).collect()
}

pub(super) fn parse_number(word: &str) -> Result<f64> {
    match word.parse() {
        Ok(number) => finite(number),
        Err(_) if word.contains(',') => Err(invalid!(
            "'{}' is not a number; write decimals with a point, and spaces between numbers",
            shorten(word)
        )),
        Err(_) => Err(invalid!("'{}' is not a number", shorten(word).escape_debug())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn each_encoding_gives_the_same_text() {
        let text = "é\r\n🎬";
        let marked = format!("\u{feff}{text}").into_bytes();
        for bytes in [text.into(), marked, utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)] {
            assert_eq!(decode_file("a", &bytes).unwrap(), text);
        }
    }

    #[test]
    fn a_file_that_is_not_text_is_refused_at_its_line() {
        let cases: [(&[u8], &str); 3] =
            [(b"a\nb\n\xe9", "a:3: "), (b"\xff\xfe\n\0\0\xd8a\0", "a:2: "), (b"\xff\xfe\0\0a\0\0\0", "a:1: ")];
        for (bytes, place) in cases {
            let message = decode_file("a", bytes).unwrap_err().to_string();
            assert!(message.starts_with(place) && message.contains("not UTF-8"), "{message}");
        }
    }

    #[test]
    fn text_that_will_be_written_back_must_be_utf8() {
        assert!(decode_utf8("a", &utf16("x", u16::to_le_bytes)).is_err());
    }
}
