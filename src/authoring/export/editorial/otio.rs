//! The cut as an OpenTimelineIO timeline. It also records each file that it names, for the next render to use again.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::authoring::shot_list::ShotList;
use crate::authoring::shot_list::reels::Label;
use crate::engine::math::Time;

/// A file in the timeline's folder of media.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Medium {
    pub name: String,
    pub bytes: u64,
    /// For a shot, what its frames were drawn from.
    pub fingerprint: Option<String>,
    pub label: Option<Label>,
}

pub struct Stem {
    pub file: String,
    pub title: String,
    pub span: Range<Time>,
    pub is_voice: bool,
}

/// The media of a timeline that was written here. Any other text has none.
pub fn media_of(text: &str) -> Vec<Medium> {
    let all = serde_json::from_str::<Json>(text)
        .ok()
        .map(|mut it| it.pointer_mut("/metadata/shotcaller/media").map(Json::take));
    let all: Vec<Medium> = all.flatten().and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default();
    all.into_iter().filter(|it| std::path::Path::new(&it.name).file_name() == Some(it.name.as_ref())).collect()
}

/// OTIO's own library writes a path as it is, and some editors undo no escapes. So only what a reader of URLs would
/// misread is escaped.
fn url(path: &str) -> String {
    let written = |letter: char| match letter.is_ascii_control() || "%#?:".contains(letter) {
        true => format!("%{:02X}", letter as u8),
        false => letter.to_string(),
    };
    path.chars().map(written).collect()
}

struct Writer<'a> {
    list: &'a ShotList,
    folder: &'a str,
}

impl Writer<'_> {
    fn time(&self, frames: f64) -> Json {
        json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": self.list.rate.per_second(), "value": frames })
    }

    fn range(&self, start: f64, length: f64) -> Json {
        json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": self.time(start), "duration": self.time(length) })
    }

    /// Frames from the timeline's start, with a fraction where a moment lies between two.
    fn frames(&self, time: Time) -> f64 {
        ((time - self.list.start()).seconds() * self.list.rate.per_second() * 1e6).round() / 1e6
    }

    fn item(&self, schema: &str, name: &str, range: Json, more: Json) -> Json {
        let mut item = json!({ "OTIO_SCHEMA": schema, "name": name, "source_range": range, "effects": [], "markers": [], "enabled": true, "metadata": {} });
        more.as_object().into_iter().flatten().for_each(|(key, value)| item[key] = value.clone());
        item
    }

    /// `available` is all that the file has, and `used` the part of that which plays.
    fn clip(&self, name: &str, file: &str, available: Json, used: Json, metadata: Json) -> Json {
        let reference = json!({
            "OTIO_SCHEMA": "ExternalReference.1", "name": file, "target_url": url(&format!("{}/{file}", self.folder)),
            "available_range": available, "available_image_bounds": null, "metadata": {},
        });
        let more = json!({
            "media_references": { "DEFAULT_MEDIA": reference }, "active_media_reference_key": "DEFAULT_MEDIA", "metadata": metadata,
        });
        self.item("Clip.2", name, used, more)
    }

    fn track(&self, name: &str, kind: &str, children: Vec<Json>) -> Json {
        self.item("Track.1", name, Json::Null, json!({ "kind": kind, "children": children }))
    }

    fn picture(&self, handles: u64) -> Json {
        let items = self.list.shots.iter().enumerate().flat_map(|(index, shot)| {
            let media = self.list.media(index, handles);
            let first = self.list.label(index, handles).map_or(0, |label| label.timecode);
            let in_video = |frames: &Range<u64>| {
                self.range((first + frames.start - media.start) as f64, (frames.end - frames.start) as f64)
            };
            let about = json!({ "camera": &*shot.camera, "focal_length": shot.lens, "dialogue": shot.dialogue, "source": shot.source.to_string() });
            let dissolve = json!({
                "OTIO_SCHEMA": "Transition.1", "name": "", "metadata": {}, "transition_type": "SMPTE_Dissolve",
                "in_offset": self.time(0.0), "out_offset": self.time(shot.dissolve as f64),
            });
            // OTIO's adapter for EDLs looks for the reel under its own name.
            let metadata = json!({ "shotcaller": about, "cmx_3600": { "reel": shot.reel } });
            let clip = self.clip(&shot.id, &shot.file(), in_video(&media), in_video(&shot.frames), metadata);
            (shot.dissolve > 0).then_some(dissolve).into_iter().chain([clip])
        });
        self.track("Shots", "Video", items.collect())
    }

    /// As few tracks as the stems fit on, without overlapping.
    fn sound<'a>(&self, name: &str, stems: impl Iterator<Item = &'a Stem>) -> Vec<Json> {
        let mut tracks: Vec<(f64, Vec<Json>)> = Vec::new();
        for stem in stems {
            let from = self.frames(stem.span.start);
            let to = self.frames(stem.span.end);
            let free = tracks.iter().position(|(end, _)| *end <= from).unwrap_or(tracks.len());
            tracks.resize_with(tracks.len().max(free + 1), Default::default);
            let (end, items) = &mut tracks[free];
            items.extend((from > *end).then(|| self.item("Gap.1", "", self.range(0.0, from - *end), Json::Null)));
            let whole = self.range(0.0, to - from);
            items.push(self.clip(&stem.title, &stem.file, whole.clone(), whole, json!({})));
            *end = to;
        }
        (1..)
            .zip(tracks)
            .map(|(number, (_, items)): (u32, _)| self.track(&format!("{name} {number}"), "Audio", items))
            .collect()
    }

    fn marker(&self, name: &str, color: &str, range: Json) -> Json {
        json!({ "OTIO_SCHEMA": "Marker.2", "name": name, "color": color, "marked_range": range, "comment": "", "metadata": {} })
    }
}

/// `folder` is that of the media, beside the timeline.
pub fn write(list: &ShotList, folder: &str, handles: u64, stems: &[Stem], media: &[Medium]) -> String {
    let out = Writer { list, folder };
    let sounds = [("Dialogue", true), ("Sound", false)];
    let sounds = sounds
        .into_iter()
        .flat_map(|(name, is_voice)| out.sound(name, stems.iter().filter(|it| it.is_voice == is_voice)));
    let tracks: Vec<Json> = [out.picture(handles)].into_iter().chain(sounds).collect();
    let markers = list.markers.iter().map(|(time, name)| out.marker(name, "BLUE", out.range(out.frames(*time), 0.0)));
    let effects = list.effects.iter().map(|(frames, name)| {
        out.marker(
            name,
            "ORANGE",
            out.range((frames.start - list.frames.start) as f64, (frames.end - frames.start) as f64),
        )
    });
    let markers: Vec<Json> = markers.chain(effects).collect();
    let timeline = json!({
        "OTIO_SCHEMA": "Timeline.1",
        "name": &*list.title,
        "global_start_time": out.time(list.rate.hour() as f64),
        "tracks": out.item("Stack.1", "tracks", Json::Null, json!({ "children": tracks, "markers": markers })),
        "metadata": { "shotcaller": { "media": media } },
    });
    format!("{timeline:#}\n")
}
