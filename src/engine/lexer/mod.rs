//! Splits Lua source into tokens, by section 3.1 of Lua 5.4's manual.
//!
//! The crate full_moon 3 is not used because it refuses valid Lua, such as `;;`, a statement after `break`, and CR line
//! ends.

mod lines;
mod strings;

use crate::engine::error::Error;
pub use lines::{LINE_ENDS, Lines, first_line, lines};
use strings::{SPACES, long_length, opening_bracket, quoted_length};

pub const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];
/// Operators and punctuation. The longer ones come first, so that the first match is the longest.
const SIGNS: [&str; 33] = [
    "...", "..", "::", "<<", ">>", "//", "==", "~=", "<=", ">=", "+", "-", "*", "/", "%", "^", "#", "&", "~", "|", "<",
    ">", "=", "(", ")", "{", "}", "[", "]", ";", ":", ",", ".",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    Name,
    Number,
    String,
    /// A keyword, an operator or punctuation.
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The token as it is written, with any quotes.
    pub text: &'a str,
    /// Its byte offset in the source.
    pub start: usize,
}

impl Token<'_> {
    /// The byte offset just after the token.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// A string's value. None for any other token, and for a string that is malformed or is not UTF-8.
    pub fn string(&self) -> Option<String> {
        if self.kind == TokenKind::String { strings::value_of(self.text) } else { None }
    }
}

/// Why a text is not valid Lua.
#[derive(Debug)]
pub struct SyntaxError {
    /// A byte offset in the source.
    pub offset: usize,
    pub cause: String,
}

impl SyntaxError {
    /// The error at its `file:line`. `text` is the source that was being read.
    pub fn in_file(self, file: &str, text: &str) -> Error {
        Error::line(file, Lines::of(text).number_at(self.offset), self.cause)
    }
}

/// The tokens of a text, without comments and spacing. An error is the last item.
pub fn tokens(text: &str) -> impl Iterator<Item = Result<Token<'_>, SyntaxError>> {
    Tokens { source: text, rest: without_shebang(text) }
}

/// The text without its `#!` line, which the standalone interpreter ignores too. The line end stays, so that the other
/// lines keep their numbers.
pub fn without_shebang(text: &str) -> &str {
    if text.starts_with("#!") { &text[first_line(text).len()..] } else { text }
}

/// Whether two texts differ in nothing but comments and spacing.
pub fn is_same_code(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    match (token_texts(a), token_texts(b)) {
        (Ok(a), Ok(b)) => a == b,
        _ => false,
    }
}

fn token_texts(text: &str) -> Result<Vec<&str>, SyntaxError> {
    tokens(text).map(|token| Ok(token?.text)).collect()
}

/// Whether a character can be part of a Lua name.
pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

struct Tokens<'a> {
    source: &'a str,
    /// The part of the source that has not been read.
    rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Result<Token<'a>, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_token()
            .map_err(|cause| {
                let offset = self.offset();
                self.rest = "";
                SyntaxError { offset, cause: cause.into() }
            })
            .transpose()
    }
}

impl<'a> Tokens<'a> {
    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    /// None at the end of the source.
    fn read_token(&mut self) -> Result<Option<Token<'a>>, &'static str> {
        self.skip_spaces_and_comments()?;
        if self.rest.is_empty() {
            return Ok(None);
        }
        let start = self.offset();
        let (kind, length) = first_token(self.rest)?;
        let text = &self.rest[..length];
        self.rest = &self.rest[length..];
        Ok(Some(Token { kind, text, start }))
    }

    fn skip_spaces_and_comments(&mut self) -> Result<(), &'static str> {
        loop {
            self.rest = self.rest.trim_start_matches(SPACES);
            let Some(comment) = self.rest.strip_prefix("--") else { return Ok(()) };
            let length = match opening_bracket(comment) {
                Some(bracket) => long_length(comment, bracket).ok_or("this comment has no end")?,
                None => first_line(comment).len(),
            };
            self.rest = &comment[length..];
        }
    }
}

/// The kind and the length of the token that a text begins with.
fn first_token(text: &str) -> Result<(TokenKind, usize), &'static str> {
    if let Some(bracket) = opening_bracket(text) {
        let length = long_length(text, bracket).ok_or("this string has no end")?;
        return Ok((TokenKind::String, length));
    }
    if text.starts_with(['"', '\'']) {
        let length = quoted_length(text).ok_or("this string has no end")?;
        return Ok((TokenKind::String, length));
    }
    let after_point = text.strip_prefix('.').unwrap_or(text);
    if after_point.starts_with(|letter: char| letter.is_ascii_digit()) {
        let length = number_length(text).ok_or("this number is malformed")?;
        return Ok((TokenKind::Number, length));
    }
    if text.starts_with(is_in_name) {
        let length = text.find(|letter| !is_in_name(letter)).unwrap_or(text.len());
        let kind = if KEYWORDS.contains(&&text[..length]) { TokenKind::Symbol } else { TokenKind::Name };
        return Ok((kind, length));
    }
    let sign = SIGNS.iter().find(|sign| text.starts_with(**sign)).ok_or("this character has no meaning in Lua")?;
    Ok((TokenKind::Symbol, sign.len()))
}

/// The length of the number that a text begins with. None if it is malformed.
fn number_length(text: &str) -> Option<usize> {
    let after_prefix = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let radix = if after_prefix.is_some() { 16 } else { 10 };
    let exponent_marks = if after_prefix.is_some() { ['p', 'P'] } else { ['e', 'E'] };
    let is_digit = |letter: char| letter.is_digit(radix);

    let mantissa = after_prefix.unwrap_or(text);
    let mut rest = mantissa.trim_start_matches(is_digit);
    rest = rest.strip_prefix('.').unwrap_or(rest).trim_start_matches(is_digit);
    if !mantissa[..mantissa.len() - rest.len()].contains(is_digit) {
        return None;
    }
    if let Some(signed) = rest.strip_prefix(exponent_marks) {
        let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        rest = exponent.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if rest.len() == exponent.len() {
            return None;
        }
    }
    // As in `1x` or `1..2`.
    if rest.starts_with(|letter| is_in_name(letter) || letter == '.') {
        return None;
    }
    Some(text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_have_the_values_that_lua_gives_them() {
        let text = "f('a\\'b\\n\\65\\x42\\u{e9}\\z \r\n\x0b c\\\\', [==[\r\nd\\n]]\re]==], \"f\\\n\rg\") -- 'h'";
        let strings: Vec<String> = tokens(text).filter_map(|token| token.unwrap().string()).collect();
        assert_eq!(strings, ["a'b\nABéc\\", "d\\n]]\ne", "f\ng"]);
    }

    #[test]
    fn each_kind_of_line_end_counts_once() {
        assert_eq!(Vec::from_iter(lines("a\r\nb\n\rc\r\rd\n\ne")), ["a", "b", "c", "", "d", "", "e"]);
    }

    #[test]
    fn a_comment_ends_at_any_line_end() {
        for end in LINE_ENDS {
            assert!(!is_same_code(&format!("-- a{end}x = 1"), &format!("-- a{end}x = 2")));
            assert!(is_same_code(&format!("-- a{end}x = 1"), &format!("#!b{end}x\x0c=--[=[ ]] ]=]1")));
        }
    }

    #[test]
    fn a_syntax_error_has_its_offset() {
        for wrong in ["'a\nb'", "[[a", "--[=[ ]]", "1x", "1..2", "0x", "1e+", "é", "'\\é'"] {
            let text = format!("x = {wrong}");
            assert_eq!(tokens(&text).last().unwrap().unwrap_err().offset, 4, "{wrong}");
        }
    }
}
