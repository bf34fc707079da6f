//! Writes the cut as an OpenTimelineIO timeline.
//!
//! The timeline's metadata also records each file that it names, so that the next render can use those again.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::authoring::shot_list::reels::Label;
use crate::authoring::shot_list::{Effect, ShotList};
use crate::engine::math::Time;

/// A file in the timeline's folder of media.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MediaFile {
    pub name: String,
    pub bytes: u64,
    /// For a shot's video, a hash of what its frames were drawn from.
    pub fingerprint: Option<String>,
    pub label: Option<Label>,
}

/// One sound or line of dialogue, in a file of its own.
pub struct Stem {
    pub file: String,
    pub title: String,
    pub span: Range<Time>,
    pub is_voice: bool,
}

/// The files that a timeline from [`write`] records. Any other text has none.
pub fn media_of(text: &str) -> Vec<MediaFile> {
    let Ok(timeline) = serde_json::from_str::<Json>(text) else { return Vec::new() };
    let mut media = Vec::<MediaFile>::deserialize(&timeline["metadata"]["shotcaller"]["media"]).unwrap_or_default();
    // A name with a folder in it could lead outside the folder of media.
    media.retain(|file| Path::new(&file.name).file_name() == Some(file.name.as_ref()));
    media
}

/// `folder` is the name of the folder of media, which lies beside the timeline.
pub fn write(list: &ShotList, folder: &str, handles: u64, stems: &[Stem], media: &[MediaFile]) -> String {
    let writer = Writer { list, folder };
    let mut tracks = vec![writer.video_track(handles)];
    tracks.extend(writer.audio_tracks("Dialogue", stems.iter().filter(|stem| stem.is_voice)));
    tracks.extend(writer.audio_tracks("Sound", stems.iter().filter(|stem| !stem.is_voice)));

    let mut stack = item("Stack.1", "tracks", Json::Null);
    stack["children"] = Json::Array(tracks);
    stack["markers"] = Json::Array(writer.markers());

    let timeline = json!({
        "OTIO_SCHEMA": "Timeline.1",
        "name": &*list.title,
        "global_start_time": writer.time(list.rate.frames_per_hour() as f64),
        "tracks": stack,
        "metadata": { "shotcaller": { "media": media } },
    });
    format!("{timeline:#}\n")
}

/// Makes the timeline's objects. All its times are in frames.
struct Writer<'a> {
    list: &'a ShotList,
    folder: &'a str,
}

/// An audio track while clips are being laid on it.
#[derive(Default)]
struct AudioTrack {
    items: Vec<Json>,
    /// The frame at which its last clip ends.
    end: f64,
}

impl Writer<'_> {
    fn video_track(&self, handles: u64) -> Json {
        let mut items = Vec::new();
        for (index, shot) in self.list.shots.iter().enumerate() {
            if shot.dissolve > 0 {
                items.push(self.dissolve(shot.dissolve));
            }
            let video_frames = self.list.video_frames(index, handles);
            let first_timecode = self.list.label(index, handles).map_or(0, |label| label.timecode);
            let range_in_video = |frames: &Range<u64>| {
                let start = first_timecode + frames.start - video_frames.start;
                self.range(start as f64, (frames.end - frames.start) as f64)
            };
            let mut clip =
                self.clip(&shot.id, &shot.file(), range_in_video(&video_frames), range_in_video(&shot.frames));
            clip["metadata"] = json!({
                "shotcaller": {
                    "camera": &*shot.camera,
                    "focal_length": shot.lens,
                    "dialogue": shot.dialogue,
                    "source": shot.source.to_string(),
                },
                // OTIO's adapter for EDLs looks for the reel here.
                "cmx_3600": { "reel": shot.reel },
            });
            items.push(clip);
        }
        track("Shots", "Video", items)
    }

    /// Lays the stems on as few tracks as they fit on without overlapping.
    fn audio_tracks<'a>(&self, name: &str, stems: impl Iterator<Item = &'a Stem>) -> Vec<Json> {
        let mut tracks: Vec<AudioTrack> = Vec::new();
        for stem in stems {
            let start = self.frame_at(stem.span.start);
            let end = self.frame_at(stem.span.end);
            let free = tracks.iter().position(|track| track.end <= start).unwrap_or(tracks.len());
            if free == tracks.len() {
                tracks.push(AudioTrack::default());
            }
            let track = &mut tracks[free];
            if start > track.end {
                track.items.push(item("Gap.1", "", self.range(0.0, start - track.end)));
            }
            let whole_file = self.range(0.0, end - start);
            track.items.push(self.clip(&stem.title, &stem.file, whole_file.clone(), whole_file));
            track.end = end;
        }
        let numbered = tracks.into_iter().enumerate();
        numbered.map(|(index, audio)| track(&format!("{name} {}", index + 1), "Audio", audio.items)).collect()
    }

    /// The script's markers in blue, and in orange the fades and titles that the shots' videos leave out.
    fn markers(&self) -> Vec<Json> {
        let mut markers = Vec::new();
        for (time, name) in &self.list.markers {
            markers.push(marker(name, "BLUE", self.range(self.frame_at(*time), 0.0)));
        }
        for Effect { frames, name } in &self.list.effects {
            let start = frames.start - self.list.frames.start;
            markers.push(marker(name, "ORANGE", self.range(start as f64, (frames.end - frames.start) as f64)));
        }
        markers
    }

    /// `available` is all that the file has, and `used` is the part of that which plays.
    fn clip(&self, name: &str, file: &str, available: Json, used: Json) -> Json {
        let reference = json!({
            "OTIO_SCHEMA": "ExternalReference.1",
            "name": file,
            "target_url": escape_url(&format!("{}/{file}", self.folder)),
            "available_range": available,
            "available_image_bounds": null,
            "metadata": {},
        });
        let mut clip = item("Clip.2", name, used);
        clip["media_references"] = json!({ "DEFAULT_MEDIA": reference });
        clip["active_media_reference_key"] = json!("DEFAULT_MEDIA");
        clip
    }

    /// A dissolve that begins at the cut.
    fn dissolve(&self, frames: u64) -> Json {
        json!({
            "OTIO_SCHEMA": "Transition.1",
            "name": "",
            "transition_type": "SMPTE_Dissolve",
            "in_offset": self.time(0.0),
            "out_offset": self.time(frames as f64),
            "metadata": {},
        })
    }

    /// Frames from the timeline's start, to six places, since a sound can begin between two frames.
    fn frame_at(&self, time: Time) -> f64 {
        ((time - self.list.start()).seconds() * self.list.rate.per_second() * 1e6).round() / 1e6
    }

    fn time(&self, frames: f64) -> Json {
        json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": self.list.rate.per_second(), "value": frames })
    }

    fn range(&self, start: f64, length: f64) -> Json {
        json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": self.time(start), "duration": self.time(length) })
    }
}

/// The fields that clips, gaps, tracks and stacks share.
fn item(schema: &str, name: &str, source_range: Json) -> Json {
    json!({
        "OTIO_SCHEMA": schema,
        "name": name,
        "source_range": source_range,
        "effects": [],
        "markers": [],
        "enabled": true,
        "metadata": {},
    })
}

fn track(name: &str, kind: &str, children: Vec<Json>) -> Json {
    let mut track = item("Track.1", name, Json::Null);
    track["kind"] = json!(kind);
    track["children"] = Json::Array(children);
    track
}

fn marker(name: &str, color: &str, range: Json) -> Json {
    json!({
        "OTIO_SCHEMA": "Marker.2",
        "name": name,
        "color": color,
        "marked_range": range,
        "comment": "",
        "metadata": {},
    })
}

/// Escapes only what a reader of URLs would misread. OTIO's own library writes a path as it is, and some editors undo
/// no escapes.
fn escape_url(path: &str) -> String {
    let mut url = String::new();
    for letter in path.chars() {
        if letter.is_ascii_control() || "%#?:".contains(letter) {
            url += &format!("%{:02X}", letter as u8);
        } else {
            url.push(letter);
        }
    }
    url
}
