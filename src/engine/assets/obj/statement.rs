//! Splits an OBJ or an MTL into statements. The format has no encoding, so comments and names may hold any bytes.

use std::borrow::Cow;

/// A keyword and what follows it.
pub struct Statement<'a> {
    pub line: usize,
    /// With any lines that continue it.
    bytes: Cow<'a, [u8]>,
}

/// Lines may end in LF, CRLF or CR. A backslash at the end of one joins it to the next.
pub fn statements(bytes: &[u8]) -> impl Iterator<Item = Statement<'_>> {
    let lf_lines = bytes.split(|byte| *byte == b'\n');
    let lines = lf_lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|byte| *byte == b'\r'));
    let mut numbered = (1..).zip(lines.map(<[u8]>::trim_ascii));
    std::iter::from_fn(move || {
        let (line, first) = numbered.find(|(_, text)| !text.is_empty() && !text.starts_with(b"#"))?;
        let mut bytes = Cow::from(first);
        let mut latest = first;
        // A backslash in a comment continues nothing, since a comment may end in a Windows folder's name.
        while latest.ends_with(b"\\") && !latest.contains(&b'#') {
            latest = numbered.next().map_or(&[], |(_, next)| next);
            let joined = bytes.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend(latest);
        }
        Some(Statement { line, bytes })
    })
}

impl Statement<'_> {
    /// In lower case.
    pub fn keyword(&self) -> Vec<u8> {
        self.bytes[..self.keyword_length()].to_ascii_lowercase()
    }

    /// What follows the keyword, up to a comment.
    pub fn values(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.arguments().split(|byte| *byte == b'#').next().unwrap_or_default())
    }

    /// All that follows the keyword, with single spaces. What looks like a comment may be part of a name.
    pub fn name_with_comment(&self) -> Vec<u8> {
        self.words().collect::<Vec<_>>().join(&b' ')
    }

    /// The same, up to a comment. A `#` that starts the name or a number is part of the name, as in `Material #25`.
    pub fn name(&self) -> Vec<u8> {
        let mut words = Vec::new();
        for word in self.words() {
            let starts_comment = match word {
                [b'#'] => true,
                [b'#', next, ..] => !words.is_empty() && !next.is_ascii_digit(),
                _ => false,
            };
            if starts_comment {
                break;
            }
            words.push(word);
        }
        words.join(&b' ')
    }

    fn keyword_length(&self) -> usize {
        self.bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(self.bytes.len())
    }

    fn arguments(&self) -> &[u8] {
        &self.bytes[self.keyword_length()..]
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.arguments().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }
}
