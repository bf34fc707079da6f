//! Writes the cut as a CMX 3600 edit decision list. Its events name the reels and the timecodes of the shots' videos.

use std::ops::Range;

use super::one_line;
use crate::authoring::shot_list::{ListedShot, ShotList};
use crate::engine::error::{Result, ensure};

/// The format has three digits for an event's number, and three for a dissolve's length in frames.
const MAX_EVENTS: usize = 999;
const MAX_DISSOLVE: u64 = 999;
const MAX_TITLE_CHARACTERS: usize = 70;

/// The list's rate must have timecode.
pub fn write(list: &ShotList) -> Result<String> {
    check_fits(list)?;
    let title: String = one_line(&list.title).chars().take(MAX_TITLE_CHARACTERS).collect();
    let mut lines = vec![format!("TITLE: {title}"), "FCM: NON-DROP FRAME".into()];
    for (index, shot) in list.shots.iter().enumerate() {
        let number = index + 1;
        lines.push(String::new());
        if index > 0 && shot.dissolve > 0 {
            // A dissolve is two lines with one number. The first has no length, and says where the outgoing shot is.
            let outgoing = &list.shots[index - 1];
            lines.push(event(list, number, outgoing, "C", shot.frames.start..shot.frames.start));
            lines.push(event(list, number, shot, &format!("D    {:03}", shot.dissolve), shot.frames.clone()));
            lines.push(format!("* FROM CLIP NAME: {}", outgoing.file()));
            lines.push(format!("* TO CLIP NAME: {}", shot.file()));
        } else {
            lines.push(event(list, number, shot, "C", shot.frames.clone()));
            lines.push(format!("* FROM CLIP NAME: {}", shot.file()));
        }
        lines.push(format!("* COMMENT: {}", one_line(&shot.camera)));
        for (time, name) in &list.markers {
            let frame = list.rate.frame_from(*time).min(list.frames.end - 1);
            if shot.frames.contains(&frame) {
                lines.push(format!("* LOC: {} BLUE    {}", record_timecode(list, frame), one_line(name)));
            }
        }
    }
    Ok(lines.join("\r\n") + "\r\n")
}

/// One line of an event. `transition` is "C" for a cut, or "D" and a length for a dissolve.
fn event(list: &ShotList, number: usize, shot: &ListedShot, transition: &str, frames: Range<u64>) -> String {
    let source_in = list.rate.timecode(shot.timecode_of(frames.start));
    let source_out = list.rate.timecode(shot.timecode_of(frames.end));
    let record_in = record_timecode(list, frames.start);
    let record_out = record_timecode(list, frames.end);
    format!("{number:03}  {:<8} V     {transition:<8} {source_in} {source_out} {record_in} {record_out}", shot.reel)
}

/// A frame's timecode in the cut, which begins at 01:00:00:00.
fn record_timecode(list: &ShotList, frame: u64) -> String {
    list.rate.timecode(list.rate.frames_per_hour() + frame - list.frames.start)
}

/// Refuses a cut that the format cannot hold.
fn check_fits(list: &ShotList) -> Result<()> {
    let count = list.shots.len();
    let remedy = "export it in parts with --from and --to, or render an .otio";
    ensure!(count <= MAX_EVENTS, "an EDL holds {MAX_EVENTS} shots, and this cut has {count}; {remedy}");

    let mut last_timecode = list.rate.frames_per_hour() + list.frames.end - list.frames.start;
    for (index, shot) in list.shots.iter().enumerate() {
        ensure!(
            shot.dissolve <= MAX_DISSOLVE,
            "{}: an EDL holds a dissolve of {MAX_DISSOLVE} frames, and this one has {}; render an .otio",
            shot.source,
            shot.dissolve
        );
        last_timecode = last_timecode.max(shot.timecode_of(list.video_frames(index, 0).end));
    }
    ensure!(
        last_timecode < list.rate.frames_per_day(),
        "an EDL's timecode ends at 24 hours, and this cut goes on; render an .otio"
    );
    Ok(())
}
