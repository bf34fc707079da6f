//! Lua's string literals: where one ends, and what value it has.

use super::lines::{lines, strip_line_end};

/// The characters that Lua takes for white space.
pub const SPACES: [char; 6] = [' ', '\t', '\n', '\r', '\x0b', '\x0c'];

/// The long bracket that a text begins with, such as `[[` or `[==[`.
pub fn opening_bracket(text: &str) -> Option<&str> {
    let after = text.strip_prefix('[')?.trim_start_matches('=').strip_prefix('[')?;
    Some(&text[..text.len() - after.len()])
}

/// The length of the long string that a text begins with, both brackets included. None if it is never closed.
pub fn long_length(text: &str, opening: &str) -> Option<usize> {
    let closing = opening.replace('[', "]");
    let inner_length = text[opening.len()..].find(&closing)?;
    Some(opening.len() + inner_length + closing.len())
}

/// The length of the quoted string that a text begins with, both quotes included. None if it is never closed.
pub fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next()?;
    let mut rest = &text[1..];
    loop {
        let next_special = rest.find([quote, '\\', '\r', '\n'])?;
        rest = &rest[next_special..];
        if rest.starts_with(quote) {
            return Some(text.len() - rest.len() + 1);
        }
        // A line end is allowed only within an escape.
        let escape = rest.strip_prefix('\\')?;
        rest = match escape.strip_prefix('z') {
            Some(spaces) => spaces.trim_start_matches(SPACES),
            None => strip_line_end(escape).or(escape.get(1..))?,
        };
    }
}

/// The value of a whole string literal. None if an escape is malformed, or if the value is not UTF-8.
pub fn value_of(literal: &str) -> Option<String> {
    let Some(bracket) = opening_bracket(literal) else {
        return unescape(&literal[1..literal.len() - 1]);
    };
    let inner = &literal[bracket.len()..literal.len() - bracket.len()];
    // Lua drops a line end that follows the opening bracket, and turns every other one into `\n`.
    let inner = strip_line_end(inner).unwrap_or(inner);
    Some(lines(inner).collect::<Vec<_>>().join("\n"))
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        rest = read_escape(escape, &mut bytes)?;
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok()
}

/// Adds the value of one escape to `bytes`, and returns the text that follows it. `escape` begins after the backslash.
fn read_escape<'a>(escape: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let (letter, rest) = escape.split_at_checked(1)?;
    match letter.as_bytes()[0] {
        b'z' => Some(rest.trim_start_matches(SPACES)),
        b'\r' | b'\n' => {
            bytes.push(b'\n');
            strip_line_end(escape)
        }
        b'x' => {
            let (digits, after) = rest.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
            Some(after)
        }
        b'u' => {
            let (digits, after) = rest.strip_prefix('{')?.split_once('}')?;
            let code_point = u32::from_str_radix(digits, 16).ok()?;
            bytes.extend(char::from_u32(code_point)?.to_string().bytes());
            Some(after)
        }
        b'0'..=b'9' => {
            let count = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
            let (digits, after) = escape.split_at(count);
            bytes.push(digits.parse().ok()?);
            Some(after)
        }
        other => {
            bytes.push(simple_escape(other)?);
            Some(rest)
        }
    }
}

/// The byte that a one-letter escape such as `\n` stands for.
fn simple_escape(letter: u8) -> Option<u8> {
    match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'\\' | b'"' | b'\'' => Some(letter),
        _ => None,
    }
}
