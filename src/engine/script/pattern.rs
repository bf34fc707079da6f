//! Counts the steps that a Lua pattern would take on a text.
//!
//! Lua's matcher backtracks inside one instruction, so nothing can stop it once it has begun. A search that could be
//! slow is therefore rehearsed here first, where it can be given up.

/// The steps that a search takes, or `limit` if it takes more. `all` goes on after the first match.
pub fn steps(text: &[u8], pattern: &[u8], start: usize, all: bool, limit: u64) -> u64 {
    let repeats = pattern.iter().filter(|byte| b"*+-".contains(byte)).count() as i32;
    let options = pattern.iter().filter(|byte| **byte == b'?').count() as i32;
    let worst = (text.len() as f64 + 1.0).powi(repeats + 1) * 2f64.powi(options) * pattern.len() as f64;
    if worst < 1e4 {
        return (text.len() + pattern.len()) as u64;
    }
    let (anchored, pattern) = pattern.strip_prefix(b"^").map_or((false, pattern), |rest| (true, rest));
    let mut search = Search { text, left: limit, captures: Vec::new() };
    let mut at = start;
    while at <= text.len() && search.left > 0 {
        search.captures.clear();
        at = match search.matches(at, pattern, 0) {
            Some(end) if all && !anchored => end.max(at + 1),
            None if !anchored => at + 1,
            _ => break,
        };
    }
    limit - search.left
}

struct Search<'a> {
    text: &'a [u8],
    left: u64,
    /// Each capture's start, and its end once it is closed.
    captures: Vec<(usize, Option<usize>)>,
}

fn in_class(byte: u8, class: u8) -> bool {
    let holds = match class.to_ascii_lowercase() {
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
    holds != class.is_ascii_uppercase()
}

/// Splits off the item that matches one byte.
fn item(pattern: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = if pattern.first()? == &b'%' { 2 } else { 1 };
    if pattern[0] == b'[' {
        end += usize::from(pattern.get(1) == Some(&b'^'));
        let first = end;
        while end == first || *pattern.get(end)? != b']' {
            end += if *pattern.get(end)? == b'%' { 2 } else { 1 };
        }
        end += 1;
    }
    pattern.split_at_checked(end)
}

fn accepts(item: &[u8], byte: u8) -> bool {
    let (mut set, wanted) = match item {
        [b'.'] => return true,
        [b'%', class] => return in_class(byte, *class),
        [b'[', b'^', set @ .., b']'] => (set, false),
        [b'[', set @ .., b']'] => (set, true),
        other => return other == [byte],
    };
    loop {
        let found;
        (found, set) = match set {
            [] => return !wanted,
            [b'%', class, rest @ ..] => (in_class(byte, *class), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [one, rest @ ..] => (*one == byte, rest),
        };
        if found {
            return wanted;
        }
    }
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.left = self.left.saturating_sub(steps as u64);
        (self.left > 0).then_some(())
    }

    /// Where a match that begins at `at` ends.
    fn matches(&mut self, mut at: usize, mut pattern: &[u8], depth: usize) -> Option<usize> {
        let text = self.text;
        loop {
            // Lua gives up at this depth, with an error.
            self.spend(1).filter(|()| depth <= 200)?;
            (at, pattern) = match pattern {
                [] => return Some(at),
                [b'$'] => return (at == text.len()).then_some(at),
                [b'(', rest @ ..] => {
                    self.captures.push((at, None));
                    return self.matches(at, rest, depth + 1).or_else(|| self.captures.pop().and(None));
                }
                [b')', rest @ ..] => {
                    let open = self.captures.iter().rposition(|capture| capture.1.is_none())?;
                    self.captures[open].1 = Some(at);
                    return self.matches(at, rest, depth + 1).or_else(|| self.captures[open].1.take().and(None));
                }
                [b'%', b'b', open, close, rest @ ..] => {
                    let mut nested = 1;
                    let closes = |byte: &u8| {
                        nested += if byte == close { -1 } else { i64::from(byte == open) };
                        nested == 0
                    };
                    let length = text[at..].strip_prefix(&[*open])?.iter().position(closes);
                    self.spend(length.unwrap_or(text.len() - at))?;
                    (at + length? + 2, rest)
                }
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = item(rest)?;
                    let byte = |at: usize| text.get(at).copied().unwrap_or(0);
                    (!accepts(set, byte(at.wrapping_sub(1))) && accepts(set, byte(at))).then_some((at, rest))?
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    let (start, end) = *self.captures.get(usize::from(digit - b'1'))?;
                    self.spend((end? - start) / 16)?;
                    text[at..].starts_with(&text[start..end?]).then_some((at + end? - start, rest))?
                }
                _ => {
                    let (item, rest) = item(pattern)?;
                    self.spend(item.len() / 4)?;
                    let fits = |at: usize| text.get(at).is_some_and(|byte| accepts(item, *byte));
                    let (least, most, rest) = match rest {
                        [b'?', rest @ ..] => (0, 1, rest),
                        [b'*' | b'-', rest @ ..] => (0, usize::MAX, rest),
                        [b'+', rest @ ..] => (1, usize::MAX, rest),
                        _ => {
                            (at, pattern) = fits(at).then_some((at + 1, rest))?;
                            continue;
                        }
                    };
                    if pattern[item.len()] == b'-' {
                        let mut ends = (at..).take_while(|end| *end == at || fits(end - 1));
                        return ends
                            .find_map(|end| self.matches(end, rest, depth + 1).or((self.left == 0).then_some(end)));
                    }
                    let run = (at..).take(most).take_while(|at| fits(*at)).count();
                    self.spend(run)?;
                    return (least..=run).rev().find_map(|taken| {
                        self.matches(at + taken, rest, depth + 1).or((self.left == 0).then_some(at))
                    });
                }
            };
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
            let ours = Search { text: text.as_bytes(), left: u64::MAX, captures: Vec::new() }.matches(
                0,
                pattern.as_bytes(),
                0,
            );
            assert_eq!(ours, find.call::<Option<usize>>((&*text, &*pattern)).unwrap(), "{pattern} on {text}");
        }
    }

    #[test]
    fn a_runaway_pattern_reaches_the_limit_and_an_ordinary_one_does_not() {
        assert_eq!(steps(&[b'a'; 300], b".*.*.*.*.*.*b", 0, false, 1_000_000), 1_000_000);
        assert!(steps(b"1 22 333 4444 5 6 7 8", "(%S+)%s*".repeat(8).as_bytes(), 0, false, 1_000_000) < 200);
    }
}
