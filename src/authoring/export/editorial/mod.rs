//! Writes a shot list as the files that editors read: a timeline, an edit decision list, subtitles and a spreadsheet.

pub mod edl;
pub mod otio;
mod spreadsheet;
mod subtitles;

pub use spreadsheet::csv;
pub use subtitles::srt;

/// The text on one line. Each run of white space or control characters becomes one space.
fn one_line(text: &str) -> String {
    let is_separator = |letter: char| letter.is_control() || letter.is_whitespace();
    let words: Vec<&str> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}
