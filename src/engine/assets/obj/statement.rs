//! The lines of an OBJ or an MTL. The format has no encoding, so comments and names may hold any bytes.

use std::borrow::Cow;

pub struct Statement<'a> {
    pub line: usize,
    /// With any lines that continue it.
    bytes: Cow<'a, [u8]>,
}

pub fn statements(bytes: &[u8]) -> impl Iterator<Item = Statement<'_>> {
    let lines = bytes.split(|byte| *byte == b'\n');
    let lines = lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|byte| *byte == b'\r'));
    let mut lines = (1..).zip(lines.map(<[u8]>::trim_ascii));
    std::iter::from_fn(move || {
        let (line, first) = lines.find(|(_, text)| !text.is_empty() && text[0] != b'#')?;
        let mut bytes = Cow::from(first);
        let mut last = first;
        // A comment may end in a Windows folder's name.
        while last.ends_with(b"\\") && !last.contains(&b'#') {
            last = lines.next().map_or(&[], |(_, next)| next);
            bytes.to_mut().pop();
            bytes.to_mut().extend([b" ", last].concat());
        }
        Some(Statement { line, bytes })
    })
}

impl Statement<'_> {
    fn split(&self) -> (&[u8], &[u8]) {
        self.bytes.split_at(self.bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(self.bytes.len()))
    }

    pub fn keyword(&self) -> Vec<u8> {
        self.split().0.to_ascii_lowercase()
    }

    /// What follows the keyword, up to a comment.
    pub fn values(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.split().1.split(|byte| *byte == b'#').next().unwrap_or_default())
    }

    /// All that follows the keyword, with single spaces.
    pub fn whole_name(&self) -> Vec<u8> {
        self.words().collect::<Vec<_>>().join(&b' ')
    }

    /// The same, up to a comment. A `#` that starts the name or a number is part of the name, as in `Material #25`.
    pub fn name(&self) -> Vec<u8> {
        let is_comment = |word: &[u8]| word[0] == b'#' && !word.get(1).is_some_and(u8::is_ascii_digit);
        let words = self.words().enumerate().take_while(|(at, word)| *word != b"#" && (*at == 0 || !is_comment(word)));
        words.map(|(_, word)| word).collect::<Vec<_>>().join(&b' ')
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.split().1.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }
}
