//! The one list of a film's shots, in frames. Timelines, shot lists, storyboards and scenes are all made from it.

mod frame_log;
mod listing;
pub mod reels;

use std::ops::Range;

use crate::authoring::timeline::{Soundtrack, TimelineSubtitle};
use crate::engine::lens::CameraState;
use crate::engine::math::{Rate, Time};
use crate::engine::scene::Reframing;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Text};
use reels::Label;

pub struct ShotList {
    /// The name of the first sequence that plays, or else of the script.
    pub title: Text,
    pub rate: Rate,
    /// The numbers of the film's frames, counted from time 0.
    pub frames: Range<u64>,
    pub shots: Vec<ListedShot>,
    /// In order of their starts. Those of spoken lines may overlap.
    pub subtitles: Vec<TimelineSubtitle>,
    pub markers: Vec<(Time, Text)>,
    pub effects: Vec<Effect>,
    pub soundtrack: Soundtrack,
}

/// A fade or a title. A shot's own video leaves these out.
pub struct Effect {
    pub frames: Range<u64>,
    pub name: String,
}

pub struct ListedShot {
    /// It is unique, even as a name in a folder that ignores case.
    pub id: String,
    /// The unique name by which an EDL refers to the shot's video.
    pub reel: String,
    /// The timecode of its first frame in its own video, as a count of frames.
    timecode: u64,
    pub camera: Text,
    pub frames: Range<u64>,
    /// How many of its first frames are part of a dissolve from the shot before.
    pub dissolve: u64,
    /// The frame that stands for the shot, midway between the end of its blend and its own end.
    pub key_frame: u64,
    /// The focal length in that frame, in millimetres. None for an orthographic camera.
    pub lens: Option<f64>,
    /// What is said in it, as a row of text for each line.
    pub dialogue: String,
    /// The line that began it.
    pub source: SourceLine,
    pub first: EdgeFrame,
    pub last: EdgeFrame,
}

/// A shot's first frame or its last. Its handles, which are the spare frames beyond its ends, go on from these.
#[derive(Clone)]
pub struct EdgeFrame {
    pub camera: Option<NodeId>,
    /// How `avoid` had reframed that camera.
    pub reframing: Reframing,
    pub state: CameraState,
    /// By the world's own clock.
    pub time: Time,
}

impl ShotList {
    /// The frames of a shot's video: its own, its handles, and those for the dissolve that leaves it.
    pub fn video_frames(&self, shot: usize, handles: u64) -> Range<u64> {
        let own = &self.shots[shot].frames;
        let dissolve_out = self.shots.get(shot + 1).map_or(0, |next| next.dissolve);
        own.start.saturating_sub(handles)..own.end + handles.max(dissolve_out)
    }

    /// The reel and the timecode of a shot's video. None if the frame rate has no timecode.
    pub fn label(&self, index: usize, handles: u64) -> Option<Label> {
        if !self.rate.has_timecode() {
            return None;
        }
        let shot = &self.shots[index];
        let timecode = shot.timecode_of(self.video_frames(index, handles).start);
        Some(Label { reel: Some(shot.reel.clone()), timecode })
    }

    /// The time of the first frame.
    pub fn start(&self) -> Time {
        self.rate.time_at(self.frames.start)
    }
}

impl ListedShot {
    /// The timecode that a frame of the film has in this shot's video, as a count of frames.
    pub fn timecode_of(&self, frame: u64) -> u64 {
        self.timecode + frame - self.frames.start
    }

    /// The name of its video.
    pub fn file(&self) -> String {
        format!("{}.mov", self.id)
    }
}

/// A lens as people say it, such as `35 mm`.
pub fn lens_name(millimetres: Option<f64>) -> String {
    match millimetres {
        Some(millimetres) => format!("{millimetres:.0} mm"),
        None => "orthographic".into(),
    }
}
