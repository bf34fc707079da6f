//! Makes a [`ShotList`] from a run: it gives each shot its id, its reel, its timecode and its dialogue.

use std::collections::BTreeSet;
use std::ops::Range;

use super::frame_log::{FrameLog, ShotFrames, ShownShot};
use super::reels::{self, MAX_HANDLES};
use super::{ListedShot, ShotList};
use crate::authoring::timeline::{Timeline, TimelineSubtitle};
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{Run, RunAhead};
use crate::engine::script::Fault;
use crate::engine::value::{Text, first_free_name};

/// A line belongs to each shot that it overlaps for longer than this, or for over half of the shorter of the two.
const DIALOGUE_OVERLAP_SECONDS: f64 = 0.6;

impl ShotList {
    /// Plays a run that has not begun, to the end of these frames. `main` is its script's name.
    pub fn of(mut run: Run, main: &str, rate: Rate, frames: Range<u64>) -> Result<ShotList, Fault> {
        let log = FrameLog::of(&mut run, rate, &frames)?;
        let sole_camera = run.world().views.off_air.sole_name.clone();
        let span = span_of(rate, &frames);
        let Timeline { subtitles, mut markers, soundtrack, .. } = play_out(run, log.timeline.clone(), span.end);
        markers.retain(|(time, _)| span.contains(time));
        let subtitles = clip_subtitles(subtitles, &span);

        let all_ids = unique_ids(&log);
        let ids = &all_ids[log.shown.len() - log.in_range.len()..];
        let reels = reels::names(ids);
        let lister = ShotLister { rate, timeline: &log.timeline, subtitles: &subtitles, sole_camera };
        let mut shots = Vec::new();
        for (index, frames) in log.in_range.into_iter().enumerate() {
            shots.push(lister.list(frames, &ids[index], &reels[index], index == 0));
        }

        let title = log.sequence.unwrap_or(main.into());
        let mut list = ShotList { title, rate, frames, shots, subtitles, markers, effects: log.effects, soundtrack };
        list.assign_timecodes(&log.shown);
        Ok(list)
    }

    /// The shots before the range get timecodes too, so that a frame has the same one in any range.
    fn assign_timecodes(&mut self, shown: &[ShownShot]) {
        let earlier_count = shown.len() - self.shots.len();
        // From each shot's first frame to the end of its longest handle.
        let lengths = (0..shown.len()).map(|index| {
            let end = match index.checked_sub(earlier_count) {
                Some(listed) => self.video_frames(listed, MAX_HANDLES).end,
                None => shown[index + 1].first_frame + MAX_HANDLES,
            };
            end - shown[index].first_frame
        });
        let timecodes = reels::timecodes(self.rate, lengths);
        for (listed, shot) in self.shots.iter_mut().enumerate() {
            let index = earlier_count + listed;
            // The range may begin within its first shot.
            shot.timecode = timecodes[index] + shot.frames.start - shown[index].first_frame;
        }
    }
}

fn span_of(rate: Rate, frames: &Range<u64>) -> Range<Time> {
    rate.time_at(frames.start)..rate.time_at(frames.end)
}

/// Adds the time for which the last frame stays up, which lasts until `end`. A fault in it is no part of the range.
fn play_out(mut run: Run, mut timeline: Timeline, end: Time) -> Timeline {
    let observe = |run: &mut Run| {
        timeline.observe(&run.world(), run.span());
    };
    run.observe_before(run.step_at(end) + 1, observe).ok();
    timeline
}

/// The part of each subtitle that lies within a span. Blank ones are left out.
fn clip_subtitles(mut subtitles: Vec<TimelineSubtitle>, span: &Range<Time>) -> Vec<TimelineSubtitle> {
    for subtitle in &mut subtitles {
        subtitle.span = overlap(&subtitle.span, span);
    }
    subtitles.retain(|subtitle| !subtitle.span.is_empty() && !subtitle.text.trim().is_empty());
    subtitles
}

/// If the two do not meet, it ends before it starts.
fn overlap(a: &Range<Time>, b: &Range<Time>) -> Range<Time> {
    a.start.max(b.start)..a.end.min(b.end)
}

fn seconds(span: &Range<Time>) -> f64 {
    (span.end - span.start).seconds()
}

/// An id for each shot since time 0. One outside a sequence is numbered as those within are, and one that comes again
/// gets a suffix, as in `010_2`.
fn unique_ids(log: &FrameLog) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let mut ids = Vec::new();
    for shown in &log.shown {
        let id = match log.timeline.shots.get(shown.shot).and_then(|shot| shot.id.as_ref()) {
            Some(id) => id.to_string(),
            None => format!("{:02}0", shown.shot + 1),
        };
        ids.push(first_free_name(&id, "_", |id| taken.insert(id.to_lowercase())));
    }
    ids
}

struct ShotLister<'a> {
    rate: Rate,
    timeline: &'a Timeline,
    subtitles: &'a [TimelineSubtitle],
    /// The camera that `--camera` shows throughout.
    sole_camera: Option<Text>,
}

impl ShotLister<'_> {
    /// The timecode is left at 0.
    fn list(&self, logged: ShotFrames, id: &str, reel: &str, is_first: bool) -> ListedShot {
        let ShotFrames { shot, frames, first, last, lenses } = logged;
        let shot = self.timeline.shots.get(shot);
        let entrance = shot.map(|shot| shot.entrance.clone()).unwrap_or_default();
        let blend_end = shot.map_or(0, |shot| self.rate.frame_from(shot.from + entrance.length));
        let blend_end = blend_end.clamp(frames.start, frames.end);
        let last_frame = frames.end - 1;
        let key_frame = blend_end.min(last_frame).midpoint(last_frame);
        let has_dissolve = entrance.dissolve && !is_first && self.sole_camera.is_none();
        let live_camera = shot.and_then(|shot| shot.camera.clone());
        ListedShot {
            id: id.into(),
            reel: reel.into(),
            timecode: 0,
            camera: self.sole_camera.clone().or(live_camera).unwrap_or("no camera".into()),
            dissolve: if has_dissolve { blend_end - frames.start } else { 0 },
            key_frame,
            lens: lenses[(key_frame - frames.start) as usize],
            dialogue: self.dialogue(&span_of(self.rate, &frames)),
            source: entrance.source,
            frames,
            first,
            last,
        }
    }

    fn dialogue(&self, shot: &Range<Time>) -> String {
        let mut rows = Vec::new();
        for TimelineSubtitle { span, text, speaker, .. } in self.subtitles {
            let half_of_shorter = seconds(span).min(seconds(shot)) / 2.0;
            if seconds(&overlap(span, shot)) > half_of_shorter.min(DIALOGUE_OVERLAP_SECONDS) {
                rows.push(match speaker {
                    Some(speaker) => format!("{speaker}: {text}"),
                    None => text.to_string(),
                });
            }
        }
        rows.join("\n")
    }
}
