//! Writes the subtitles as SubRip (.srt).

use super::one_line;
use crate::authoring::shot_list::ShotList;
use crate::authoring::timeline::TimelineSubtitle;
use crate::engine::math::Time;

pub fn srt(list: &ShotList) -> String {
    let mut file = String::new();
    // Many players and editors show only one entry at a time, so lines that overlap share one.
    for (index, (span, text)) in TimelineSubtitle::stacked(&list.subtitles).into_iter().enumerate() {
        let start = timestamp(span.start - list.start());
        let end = timestamp(span.end - list.start());
        let lines = text.lines().map(one_line).filter(|line| !line.is_empty());
        let lines: Vec<String> = lines.map(|line| without_markup(&line)).collect();
        file += &format!("{}\n{start} --> {end}\n{}\n\n", index + 1, lines.join("\n"));
    }
    file
}

fn timestamp(time: Time) -> String {
    let milliseconds = (time.seconds() * 1000.0).round() as u64;
    let seconds = milliseconds / 1000;
    format!("{:02}:{:02}:{:02},{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, milliseconds % 1000)
}

/// SubRip has no escapes, so a word joiner, which does not show, breaks up whatever a reader would take for markup.
fn without_markup(line: &str) -> String {
    line.replace("-->", "--\u{2060}>").replace('<', "<\u{2060}").replace('{', "{\u{2060}").replace('\\', "\\\u{2060}")
}
