//! The lines of a text, counted as Lua counts them.

/// The ways to end a line. The longer ones come first, so that the first match is the longest.
pub const LINE_ENDS: [&str; 4] = ["\r\n", "\n\r", "\n", "\r"];

/// An index from byte offsets to line numbers.
pub struct Lines {
    /// The byte offset at which each line begins.
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Lines {
        let mut starts = vec![0];
        let mut rest = text;
        while let Some(next_line) = strip_line_end(&rest[first_line(rest).len()..]) {
            starts.push(text.len() - next_line.len());
            rest = next_line;
        }
        Lines { starts }
    }

    /// The line that a byte is on, counted from 1.
    pub fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }
}

/// Each line of a text, without its line end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    Lines::of(text).starts.into_iter().map(|start| first_line(&text[start..]))
}

/// The text up to its first line end.
pub fn first_line(text: &str) -> &str {
    let length = text.find(['\r', '\n']).unwrap_or(text.len());
    &text[..length]
}

/// The text without the line end that it begins with. None if it begins with anything else.
pub fn strip_line_end(text: &str) -> Option<&str> {
    LINE_ENDS.iter().find_map(|end| text.strip_prefix(end))
}
