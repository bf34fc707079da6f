//! The cut as a CMX 3600 edit decision list. Its events name the reels and the timecodes of the shots' videos.

use super::one_line;
use crate::authoring::shot_list::ShotList;
use crate::engine::error::{Result, ensure};

/// The most events, and the longest dissolve, that the format's columns have room for.
const MOST: usize = 999;

/// Refuses a cut that the format cannot hold.
fn check(list: &ShotList) -> Result<()> {
    let count = list.shots.len();
    let remedy = "export it in parts with --from and --to, or render an .otio";
    ensure!(count <= MOST, "an EDL holds {MOST} shots, and this cut has {count}; {remedy}");
    let mut last_timecode = list.rate.hour() + list.frames.end - list.frames.start;
    for (index, shot) in list.shots.iter().enumerate() {
        ensure!(
            shot.dissolve <= MOST as u64,
            "{}: an EDL holds a dissolve of {MOST} frames, and this one has {}; render an .otio",
            shot.source,
            shot.dissolve
        );
        last_timecode = last_timecode.max(shot.timecode_of(list.media(index, 0).end));
    }
    ensure!(
        last_timecode < list.rate.day(),
        "an EDL's timecode ends at 24 hours, and this cut goes on; render an .otio"
    );
    Ok(())
}

/// The list's rate must have timecode.
pub fn write(list: &ShotList) -> Result<String> {
    check(list)?;
    let rate = list.rate;
    let record = |frame: u64| rate.timecode(rate.hour() + frame - list.frames.start);
    let event = |number: usize, shot: usize, kind: &str, [from, to]: [u64; 2]| {
        let source = |frame: u64| rate.timecode(list.shots[shot].timecode_of(frame));
        let times = [source(from), source(to), record(from), record(to)].join(" ");
        format!("{number:03}  {:<8} V     {kind:<8} {times}", list.shots[shot].reel)
    };
    let title: String = one_line(&list.title).chars().take(70).collect();
    let mut lines = vec![format!("TITLE: {title}"), "FCM: NON-DROP FRAME".into()];
    for (index, shot) in list.shots.iter().enumerate() {
        let number = index + 1;
        let [from, to] = [shot.frames.start, shot.frames.end];
        lines.push(String::new());
        lines.extend(match index.checked_sub(1).filter(|_| shot.dissolve > 0) {
            Some(before) => vec![
                event(number, before, "C", [from, from]),
                event(number, index, &format!("D    {:03}", shot.dissolve), [from, to]),
                format!("* FROM CLIP NAME: {}", list.shots[before].file()),
                format!("* TO CLIP NAME: {}", shot.file()),
            ],
            None => vec![event(number, index, "C", [from, to]), format!("* FROM CLIP NAME: {}", shot.file())],
        });
        lines.push(format!("* COMMENT: {}", one_line(&shot.camera)));
        let markers = list.markers.iter().map(|(time, name)| (rate.frame_from(*time).min(list.frames.end - 1), name));
        let own = markers.filter(|(frame, _)| shot.frames.contains(frame));
        lines.extend(own.map(|(frame, name)| format!("* LOC: {} BLUE    {}", record(frame), one_line(name))));
    }
    Ok(lines.join("\r\n") + "\r\n")
}
