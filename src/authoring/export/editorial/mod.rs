//! A list of shots as the files that editors read.

pub mod edl;
pub mod otio;

use std::ops::Range;

use crate::authoring::shot_list::ShotList;
use crate::engine::error::{Result, invalid};
use crate::engine::math::Time;
use crate::engine::playback::Subtitle;

/// A text as one line, with a space for whatever could end it.
fn one_line(text: &str) -> String {
    text.split(|it: char| it.is_control() || it.is_whitespace())
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// SubRip has no escapes, so a word joiner, which does not show, breaks up whatever a reader would take for markup.
pub fn srt(list: &ShotList) -> String {
    let clock = |time: Time| {
        let millis = ((time - list.start()).seconds() * 1000.0).round() as u64;
        format!("{:02}:{:02}:{:02},{:03}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000)
    };
    let plain = |line: String| {
        let marks = [("-->", "--\u{2060}>"), ("<", "<\u{2060}"), ("{", "{\u{2060}"), ("\\", "\\\u{2060}")];
        marks.into_iter().fold(line, |line, (mark, broken)| line.replace(mark, broken))
    };
    let caption = |(number, (span, text)): (usize, (Range<Time>, String))| {
        let lines: Vec<String> = text.lines().map(one_line).filter(|it| !it.is_empty()).map(plain).collect();
        format!("{number}\n{} --> {}\n{}\n\n", clock(span.start), clock(span.end), lines.join("\n"))
    };
    // Many players and editors show only one cue at a time, so lines that overlap share theirs.
    (1..).zip(Subtitle::stacked(&list.words)).map(caption).collect()
}

/// It begins with a byte order mark, without which Excel does not take it for UTF-8.
pub fn csv(list: &ShotList) -> Result<Vec<u8>> {
    // A spreadsheet would run a cell that begins with one of these.
    let text =
        |cell: &str| format!("{}{cell}", if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" });
    let mut out =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer("\u{feff}".as_bytes().to_vec());
    let head = ["shot", "camera", "first_frame", "last_frame", "focal_length", "dialogue", "source"].map(String::from);
    let rows = list.shots.iter().map(|shot| {
        let [first, last] = [shot.frames.start, shot.frames.end - 1].map(|frame| frame.to_string());
        let lens = shot.lens.map(|it| ((it * 10.0).round() / 10.0).to_string()).unwrap_or_default();
        [text(&shot.id), text(&shot.camera), first, last, lens, text(&shot.dialogue), text(&shot.source.to_string())]
    });
    let written = [head].into_iter().chain(rows).try_for_each(|row| out.write_record(row));
    written.ok().and_then(|()| out.into_inner().ok()).ok_or_else(|| invalid!("cannot make the shot list"))
}
