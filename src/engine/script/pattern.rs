//! Counts the steps that a Lua pattern would take on a text.
//!
//! Lua's matcher backtracks inside one instruction, so nothing can stop it once it has begun. A search that could be
//! slow is therefore tried here first, by the same rules, where it can be given up.

use std::ops::RangeInclusive;

/// A search whose worst case is below this many steps is not worth trying first.
const CHEAP_STEPS: f64 = 1e4;
/// Lua's matcher gives up at this depth of recursion, with an error.
const MAX_DEPTH: usize = 200;
/// The bytes of a capture that are compared in one step.
const CAPTURE_BYTES_PER_STEP: usize = 16;
/// The bytes of a set, such as `[a-z_]`, that are gone through in one step.
const SET_BYTES_PER_STEP: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    FirstMatch,
    AllMatches,
}

/// The steps that a search from the byte `start` takes, or `limit` if it takes more.
pub fn count_steps(text: &[u8], pattern: &[u8], start: usize, extent: Extent, limit: u64) -> u64 {
    if worst_case(text, pattern) < CHEAP_STEPS {
        return (text.len() + pattern.len()) as u64;
    }
    let is_anchored = pattern.starts_with(b"^");
    let pattern = if is_anchored { &pattern[1..] } else { pattern };
    let mut search = Search { text, steps_left: limit, captures: Vec::new() };
    let mut at = start;
    while at <= text.len() && search.steps_left > 0 {
        search.captures.clear();
        let end = search.match_end(at, pattern, 0);
        if is_anchored {
            break;
        }
        at = match end {
            None => at + 1,
            Some(end) if extent == Extent::AllMatches => end.max(at + 1),
            Some(_) => break,
        };
    }
    limit - search.steps_left
}

/// Each repetition can be tried at every length, each `?` both ways, and the whole pattern at every position.
fn worst_case(text: &[u8], pattern: &[u8]) -> f64 {
    let repetitions = pattern.iter().filter(|byte| b"*+-".contains(byte)).count() as i32;
    let optionals = pattern.iter().filter(|byte| **byte == b'?').count() as i32;
    (text.len() as f64 + 1.0).powi(repetitions + 1) * 2f64.powi(optionals) * pattern.len() as f64
}

struct Search<'a> {
    text: &'a [u8],
    steps_left: u64,
    captures: Vec<Capture>,
}

#[derive(Clone, Copy)]
struct Capture {
    start: usize,
    /// None until its `)` has been reached.
    end: Option<usize>,
}

/// Whether a byte is in a class such as `%a`. A capital letter stands for the class's complement.
fn in_class(byte: u8, class: u8) -> bool {
    let is_member = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        _ => return byte == class,
    };
    is_member != class.is_ascii_uppercase()
}

/// The length of the item that a pattern begins with, which matches one byte: `a`, `.`, `%a` or `[a-z]`.
fn item_length(pattern: &[u8]) -> Option<usize> {
    let length = match pattern.first()? {
        b'%' => 2,
        b'[' => {
            let first_member = if pattern.get(1) == Some(&b'^') { 2 } else { 1 };
            let mut end = first_member;
            // A `]` that is the first member does not close the set.
            while end == first_member || *pattern.get(end)? != b']' {
                end += if *pattern.get(end)? == b'%' { 2 } else { 1 };
            }
            end + 1
        }
        _ => 1,
    };
    (length <= pattern.len()).then_some(length)
}

fn item_accepts(item: &[u8], byte: u8) -> bool {
    match item {
        [b'.'] => true,
        [b'%', class] => in_class(byte, *class),
        [b'[', b'^', members @ .., b']'] => !in_set(byte, members),
        [b'[', members @ .., b']'] => in_set(byte, members),
        literal => literal == [byte],
    }
}

fn in_set(byte: u8, mut members: &[u8]) -> bool {
    loop {
        let (is_member, rest) = match members {
            [] => return false,
            [b'%', class, rest @ ..] => (in_class(byte, *class), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [literal, rest @ ..] => (*literal == byte, rest),
        };
        if is_member {
            return true;
        }
        members = rest;
    }
}

impl Search<'_> {
    /// None once no steps are left.
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps as u64);
        if self.steps_left > 0 { Some(()) } else { None }
    }

    fn item_matches(&self, item: &[u8], at: usize) -> bool {
        self.text.get(at).is_some_and(|byte| item_accepts(item, *byte))
    }

    /// Where a match that begins at `at` ends. Once no steps are left, the result means nothing.
    fn match_end(&mut self, mut at: usize, mut pattern: &[u8], depth: usize) -> Option<usize> {
        loop {
            self.spend(1)?;
            if depth > MAX_DEPTH {
                return None;
            }
            match pattern {
                [] => return Some(at),
                [b'$'] => return (at == self.text.len()).then_some(at),
                [b'(', rest @ ..] => return self.open_capture(at, rest, depth),
                [b')', rest @ ..] => return self.close_capture(at, rest, depth),
                [b'%', b'b', open, close, rest @ ..] => {
                    at = self.balanced_end(at, *open, *close)?;
                    pattern = rest;
                }
                [b'%', b'f', set_and_rest @ ..] => {
                    let (set, rest) = set_and_rest.split_at(item_length(set_and_rest)?);
                    if !self.is_frontier(at, set) {
                        return None;
                    }
                    pattern = rest;
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    at = self.back_reference_end(at, usize::from(digit - b'1'))?;
                    pattern = rest;
                }
                _ => {
                    let (item, rest) = pattern.split_at(item_length(pattern)?);
                    self.spend(item.len() / SET_BYTES_PER_STEP)?;
                    match rest {
                        [b'?', rest @ ..] => return self.match_longest(at, item, 0..=1, rest, depth),
                        [b'*', rest @ ..] => return self.match_longest(at, item, 0..=usize::MAX, rest, depth),
                        [b'+', rest @ ..] => return self.match_longest(at, item, 1..=usize::MAX, rest, depth),
                        [b'-', rest @ ..] => return self.match_shortest(at, item, rest, depth),
                        _ if !self.item_matches(item, at) => return None,
                        _ => {}
                    }
                    at += 1;
                    pattern = rest;
                }
            }
        }
    }

    fn open_capture(&mut self, at: usize, rest: &[u8], depth: usize) -> Option<usize> {
        self.captures.push(Capture { start: at, end: None });
        let end = self.match_end(at, rest, depth + 1);
        if end.is_none() {
            self.captures.pop();
        }
        end
    }

    fn close_capture(&mut self, at: usize, rest: &[u8], depth: usize) -> Option<usize> {
        let innermost = self.captures.iter().rposition(|capture| capture.end.is_none())?;
        self.captures[innermost].end = Some(at);
        let end = self.match_end(at, rest, depth + 1);
        if end.is_none() {
            self.captures[innermost].end = None;
        }
        end
    }

    /// Matches `%b`: an `open`, and all up to the `close` that balances it.
    fn balanced_end(&mut self, at: usize, open: u8, close: u8) -> Option<usize> {
        let inside = self.text[at..].strip_prefix(&[open])?;
        let mut nesting = 1;
        for (length, byte) in inside.iter().enumerate() {
            if *byte == close {
                nesting -= 1;
            } else if *byte == open {
                nesting += 1;
            }
            if nesting == 0 {
                self.spend(length)?;
                return Some(at + length + 2);
            }
        }
        self.spend(self.text.len() - at);
        None
    }

    /// Matches `%f`: the byte before is not in the set, and the next one is. Beyond its ends the text counts as zeros.
    fn is_frontier(&self, at: usize, set: &[u8]) -> bool {
        let byte_at = |index: usize| self.text.get(index).copied().unwrap_or(0);
        !item_accepts(set, byte_at(at.wrapping_sub(1))) && item_accepts(set, byte_at(at))
    }

    /// Matches `%1` to `%9`: the text of an earlier capture, again.
    fn back_reference_end(&mut self, at: usize, index: usize) -> Option<usize> {
        let capture = *self.captures.get(index)?;
        let captured = &self.text[capture.start..capture.end?];
        self.spend(captured.len() / CAPTURE_BYTES_PER_STEP)?;
        self.text[at..].starts_with(captured).then_some(at + captured.len())
    }

    /// Repeats an item as often as it can, and then less often until the rest of the pattern matches.
    fn match_longest(
        &mut self,
        at: usize,
        item: &[u8],
        allowed: RangeInclusive<usize>,
        rest: &[u8],
        depth: usize,
    ) -> Option<usize> {
        let most = (at..).take(*allowed.end()).take_while(|index| self.item_matches(item, *index)).count();
        self.spend(most)?;
        for count in (*allowed.start()..=most).rev() {
            let end = self.match_end(at + count, rest, depth + 1);
            if end.is_some() || self.steps_left == 0 {
                return end;
            }
        }
        None
    }

    /// Repeats an item only until the rest of the pattern matches.
    fn match_shortest(&mut self, mut at: usize, item: &[u8], rest: &[u8], depth: usize) -> Option<usize> {
        loop {
            let end = self.match_end(at, rest, depth + 1);
            if end.is_some() || self.steps_left == 0 || !self.item_matches(item, at) {
                return end;
            }
            at += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_ends_its_matches_where_lua_does() {
        let lua = mlua::Lua::new();
        let find: mlua::Function =
            lua.load("function(text, pattern) return select(2, text:find('^' .. pattern)) end").eval().unwrap();
        let pieces =
            ["a", "b", ".", "%a", "%D", "[^b]", "[a-c%d]", "a*", ".-", "b+", "%d?", "(a*)", "%b()", "%f[%d]", "(.)%1"];
        let mut random = crate::engine::math::Random::new(11);
        for _ in 0..5000 {
            let text: String =
                (0..random.integer(0, 9)).map(|_| char::from(b"aab1()"[random.integer(0, 5) as usize])).collect();
            let pattern: String = (0..random.integer(1, 4)).map(|_| pieces[random.integer(0, 14) as usize]).collect();
            let mut search = Search { text: text.as_bytes(), steps_left: u64::MAX, captures: Vec::new() };
            let ours = search.match_end(0, pattern.as_bytes(), 0);
            assert_eq!(ours, find.call::<Option<usize>>((&*text, &*pattern)).unwrap(), "{pattern} on {text}");
        }
    }

    #[test]
    fn a_runaway_pattern_reaches_the_limit_and_an_ordinary_one_does_not() {
        assert_eq!(count_steps(&[b'a'; 300], b".*.*.*.*.*.*b", 0, Extent::FirstMatch, 1_000_000), 1_000_000);
        assert!(
            count_steps(b"1 22 333 4444 5 6 7 8", "(%S+)%s*".repeat(8).as_bytes(), 0, Extent::FirstMatch, 1_000_000)
                < 200
        );
    }
}
