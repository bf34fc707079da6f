//! Which of the lines of dialogue that are being said show as subtitles.

use crate::engine::value::Text;

/// The most lines that show at once. If more are being said, the newest show.
const MAX_LINES: usize = 16;

/// A line of dialogue on screen, or a plain `director.subtitle`, which has no speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct Subtitle {
    pub text: Text,
    pub speaker: Option<Text>,
}

/// The lines of dialogue on screen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dialogue {
    /// Oldest first, which is from the top down.
    lines: Vec<Subtitle>,
}

impl Dialogue {
    /// Replaces the lines on screen.
    pub fn show(&mut self, newest_first: impl Iterator<Item = Subtitle>) {
        self.lines.clear();
        self.lines.extend(newest_first.take(MAX_LINES));
        self.lines.reverse();
        // A line with no words takes no row from those that have some.
        let has_words = |line: &Subtitle| !line.text.trim().is_empty();
        if self.lines.iter().any(has_words) {
            self.lines.retain(has_words);
        } else {
            self.lines.truncate(1);
        }
    }

    pub fn lines(&self) -> &[Subtitle] {
        &self.lines
    }

    /// The lines' texts, one under another.
    pub fn text(&self) -> Option<Text> {
        match &self.lines[..] {
            [] => None,
            [only] => Some(only.text.clone()),
            several => {
                let texts: Vec<&str> = several.iter().map(|line| &*line.text).collect();
                Some(texts.join("\n").into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_shown(newest_first: &[&str]) -> Option<String> {
        let mut dialogue = Dialogue::default();
        dialogue.show(newest_first.iter().map(|&text| Subtitle { text: text.into(), speaker: None }));
        dialogue.text().map(|text| text.to_string())
    }

    #[test]
    fn the_oldest_line_is_on_top() {
        assert_eq!(text_shown(&["No.", "Ready?"]).as_deref(), Some("Ready?\nNo."));
        assert_eq!(text_shown(&[]), None);
    }

    #[test]
    fn a_line_with_no_words_takes_no_row_from_others() {
        assert_eq!(text_shown(&["No.", " ", "Ready?"]).as_deref(), Some("Ready?\nNo."));
        assert_eq!(text_shown(&["", ""]).as_deref(), Some(""));
    }
}
