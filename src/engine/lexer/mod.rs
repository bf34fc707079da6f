//! A Lua text as its lines and its tokens, by section 3.1 of Lua 5.4's manual.
//!
//! It is our own because full_moon 3 refuses valid Lua, such as `;;`, a statement after `break`, and CR line ends.

const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local", "nil",
    "not", "or", "repeat", "return", "then", "true", "until", "while",
];
/// Each comes before any shorter one that it begins with.
const SIGNS: [&str; 33] = [
    "...", "..", "::", "<<", ">>", "//", "==", "~=", "<=", ">=", "+", "-", "*", "/", "%", "^", "#", "&", "~", "|", "<",
    ">", "=", "(", ")", "{", "}", "[", "]", ";", ":", ",", ".",
];
/// What ends a line. Each comes before any shorter one that it begins or ends with.
pub const LINE_ENDS: [&str; 4] = ["\r\n", "\n\r", "\n", "\r"];
const SPACES: [char; 6] = [' ', '\t', '\n', '\r', '\x0b', '\x0c'];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Name,
    Number,
    String,
    /// A keyword, an operator or punctuation.
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As it is written.
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

/// Why a text is not Lua.
#[derive(Debug)]
pub struct Mistake {
    /// In bytes.
    pub at: usize,
    pub cause: String,
}

/// Where each line of a text begins.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Lines {
        let mut starts = vec![0];
        let mut rest = text;
        while let Some(next) = after_line_end(&rest[first_line(rest).len()..]) {
            starts.push(text.len() - next.len());
            rest = next;
        }
        Lines(starts)
    }

    /// The line that a byte is on, counted from 1.
    pub fn number_at(&self, at: usize) -> usize {
        self.0.partition_point(|start| *start <= at)
    }
}

/// Each line, without its end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    Lines::of(text).0.into_iter().map(|start| first_line(&text[start..]))
}

/// Without its end.
pub fn first_line(text: &str) -> &str {
    &text[..text.find(['\r', '\n']).unwrap_or(text.len())]
}

/// What follows the line end that a text begins with, if it begins with one.
fn after_line_end(text: &str) -> Option<&str> {
    LINE_ENDS.iter().find_map(|end| text.strip_prefix(end))
}

/// The standalone interpreter passes over a `#!` line. Its end stays, so that lines keep their numbers.
pub fn without_shebang(text: &str) -> &str {
    if text.starts_with("#!") { &text[first_line(text).len()..] } else { text }
}

/// Without comments and spacing. A mistake is the last item.
pub fn tokens(text: &str) -> impl Iterator<Item = Result<Token<'_>, Mistake>> {
    let mut rest = without_shebang(text);
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(SPACES);
            if rest.is_empty() {
                return None;
            }
            let start = text.len() - rest.len();
            let (kind, length) = match first_piece(rest) {
                Ok(piece) => piece,
                Err(cause) => {
                    rest = "";
                    return Some(Err(Mistake { at: start, cause: cause.into() }));
                }
            };
            let piece = &rest[..length];
            rest = &rest[length..];
            if let Some(kind) = kind {
                return Some(Ok(Token { kind, text: piece, start }));
            }
        }
    })
}

/// Whether two texts differ in nothing but comments and spacing.
pub fn is_same_code(a: &str, b: &str) -> bool {
    let words = |text| tokens(text).map(|token| Some(token.ok()?.text)).collect::<Option<Vec<_>>>();
    a == b || words(a).is_some_and(|a| Some(a) == words(b))
}

/// The kind and the length of the token that a text begins with. A comment has no kind.
fn first_piece(text: &str) -> Result<(Option<Kind>, usize), &'static str> {
    if let Some(comment) = text.strip_prefix("--") {
        let length = match opening_bracket(comment) {
            Some(bracket) => long_length(comment, bracket).ok_or("this comment has no end")?,
            None => first_line(comment).len(),
        };
        return Ok((None, "--".len() + length));
    }
    let (kind, length) = if let Some(bracket) = opening_bracket(text) {
        (Kind::String, long_length(text, bracket).ok_or("this string has no end")?)
    } else if text.starts_with(['"', '\'']) {
        (Kind::String, quoted_length(text).ok_or("this string has no end")?)
    } else if text.strip_prefix('.').unwrap_or(text).starts_with(|it: char| it.is_ascii_digit()) {
        (Kind::Number, number_length(text).ok_or("this number is malformed")?)
    } else if text.starts_with(is_in_name) {
        let length = text.find(|it| !is_in_name(it)).unwrap_or(text.len());
        (if KEYWORDS.contains(&&text[..length]) { Kind::Symbol } else { Kind::Name }, length)
    } else {
        let sign = SIGNS.iter().find(|sign| text.starts_with(**sign));
        (Kind::Symbol, sign.ok_or("this character has no meaning in Lua")?.len())
    };
    Ok((Some(kind), length))
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The long bracket that a text begins with, such as `[==[`.
fn opening_bracket(text: &str) -> Option<&str> {
    let after = text.strip_prefix('[')?.trim_start_matches('=').strip_prefix('[')?;
    Some(&text[..text.len() - after.len()])
}

/// Up to the end of the bracket that closes the one which the text begins with.
fn long_length(text: &str, opening: &str) -> Option<usize> {
    let inner = text[opening.len()..].find(&opening.replace('[', "]"))?;
    Some(inner + 2 * opening.len())
}

fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next()?;
    let mut rest = &text[1..];
    loop {
        rest = &rest[rest.find([quote, '\\', '\r', '\n'])?..];
        if rest.starts_with(quote) {
            return Some(text.len() - rest.len() + 1);
        }
        let escape = rest.strip_prefix('\\')?;
        rest = match escape.strip_prefix('z') {
            Some(spaces) => spaces.trim_start_matches(SPACES),
            None => after_line_end(escape).or(escape.get(1..))?,
        };
    }
}

/// None if it is malformed.
fn number_length(text: &str) -> Option<usize> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let (radix, exponent_marks) = if hexadecimal.is_some() { (16, ['p', 'P']) } else { (10, ['e', 'E']) };
    let is_digit = |it: char| it.is_digit(radix);
    let digits = hexadecimal.unwrap_or(text);
    let after_whole = digits.trim_start_matches(is_digit);
    let mut rest = after_whole.strip_prefix('.').unwrap_or(after_whole).trim_start_matches(is_digit);
    let mut has_digits = digits[..digits.len() - rest.len()].contains(is_digit);
    if let Some(signed) = rest.strip_prefix(exponent_marks) {
        let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        rest = exponent.trim_start_matches(|it: char| it.is_ascii_digit());
        has_digits &= rest.len() < exponent.len();
    }
    let runs_on = rest.starts_with(|it| is_in_name(it) || it == '.');
    (has_digits && !runs_on).then_some(text.len() - rest.len())
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// A string's value. None for any other token, and for a string that is malformed or is not UTF-8.
    pub fn string(&self) -> Option<String> {
        if self.kind != Kind::String {
            return None;
        }
        let Some(bracket) = opening_bracket(self.text) else { return unescaped(&self.text[1..self.text.len() - 1]) };
        let inner = &self.text[bracket.len()..self.text.len() - bracket.len()];
        Some(lines(after_line_end(inner).unwrap_or(inner)).collect::<Vec<_>>().join("\n"))
    }
}

fn unescaped(mut written: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = written.split_once('\\') {
        bytes.extend(plain.bytes());
        let (letter, rest) = escape.split_at_checked(1)?;
        written = rest;
        match letter {
            "z" => written = rest.trim_start_matches(SPACES),
            "\r" | "\n" => {
                bytes.push(b'\n');
                written = after_line_end(escape)?;
            }
            "x" => {
                bytes.push(u8::from_str_radix(rest.get(..2)?, 16).ok()?);
                written = &rest[2..];
            }
            "u" => {
                let (digits, after) = rest.strip_prefix('{')?.split_once('}')?;
                bytes.extend(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?.to_string().bytes());
                written = after;
            }
            _ if letter.as_bytes()[0].is_ascii_digit() => {
                let digits = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
                bytes.push(escape[..digits].parse().ok()?);
                written = &escape[digits..];
            }
            _ => bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\\"'"["abfnrtv\\\"'".find(letter)?]),
        }
    }
    bytes.extend(written.bytes());
    String::from_utf8(bytes).ok()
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
    fn a_mistake_has_its_place() {
        for wrong in ["'a\nb'", "[[a", "--[=[ ]]", "1x", "1..2", "0x", "1e+", "é", "'\\é'"] {
            let text = format!("x = {wrong}");
            assert_eq!(tokens(&text).last().unwrap().unwrap_err().at, 4, "{wrong}");
        }
    }
}
