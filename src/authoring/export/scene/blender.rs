//! Writes the script for Blender. It is `blender.py`, with the data that the .glb cannot hold filled in at its head.

use std::f64::consts::PI;

use glam::{DVec3, UVec2};
use serde_json::{Value as Json, json};

use super::track::{Track, TrackKey};
use crate::authoring::export::camera_key::CameraKey;
use crate::authoring::shot_list::ShotList;
use crate::engine::assets::{Image, Lamp, LightKind};
use crate::engine::scene::{Environment, Sky};
use crate::engine::value::Color;

const TEMPLATE: &str = include_str!("blender.py");
/// The string in the template that the data takes the place of.
const PLACEHOLDER: &str = "\"{}\"";
/// The CRC-32 of the first release's template. That release kept no record of the files that it wrote.
const FIRST_RELEASE_CRC: u32 = 0x7f82_2a74;
/// Blender needs an f-stop even while depth of field is off.
const UNUSED_F_STOP: f64 = 16.0;

/// Whether a text is the script, or the first release's, with any data.
pub fn is_blender_script(text: &str) -> bool {
    let Some((head, _)) = TEMPLATE.split_once(PLACEHOLDER) else { return false };
    let Some(after_head) = text.strip_prefix(head) else { return false };
    let mut strings = serde_json::Deserializer::from_str(after_head).into_iter::<String>();
    if !matches!(strings.next(), Some(Ok(_))) {
        return false;
    }
    let after_data = &after_head[strings.byte_offset()..];
    let without_data = [head, PLACEHOLDER, after_data].concat();
    without_data == TEMPLATE || crc32fast::hash(without_data.as_bytes()) == FIRST_RELEASE_CRC
}

/// What lies behind the scene.
#[derive(Default)]
pub struct Background {
    pub environment: Environment,
    /// The colour of a main view that shows no sky.
    pub color: Option<Color>,
}

/// The animation that the script adds, under the names of Blender's own properties.
#[derive(Default)]
pub struct BlenderTracks {
    cameras: Vec<Json>,
    lights: Vec<Json>,
    hidings: Vec<Json>,
}

impl BlenderTracks {
    /// Adds a shot's lens. `start` counts from the first frame that is exported.
    pub fn add_camera(&mut self, shot_id: &str, start: u64, keys: &[CameraKey]) {
        let track = |value: fn(&CameraKey) -> f64| {
            let mut track = Track::default();
            for (frame, key) in (start as u32..).zip(keys) {
                track.add(frame, &[value(key)]);
            }
            keys_as_json(&track)
        };
        let tracks = json!({
            // The script takes 0 for perspective and 1 for orthographic.
            "type": track(|key| f64::from(key.is_orthographic())),
            "sensor_height": track(|key| key.sensor_height),
            "sensor_width": track(|key| key.sensor_height * key.state.optics.aspect),
            "lens": track(CameraKey::focal_length),
            "ortho_scale": track(|key| if key.is_orthographic() { 2.0 * key.half_height() } else { 1.0 }),
            "shift_x": track(|key| key.state.optics.shift.x * key.state.optics.aspect / 2.0),
            "shift_y": track(|key| key.state.optics.shift.y / 2.0),
            "clip_start": track(|key| key.state.optics.near),
            "clip_end": track(|key| key.state.optics.far),
            "dof.use_dof": track(|key| f64::from(key.f_stop().is_some())),
            "dof.focus_distance": track(CameraKey::focus_distance),
            "dof.aperture_fstop": track(|key| key.f_stop().unwrap_or(UNUSED_F_STOP)),
        });
        self.cameras.push(json!({ "shot": shot_id, "start": start, "keys": tracks }));
    }

    /// `track` has the light's linear colour and its intensity. If it is empty, the lamp's own are used throughout.
    pub fn add_light(&mut self, lamp: &Lamp, track: &Track) {
        // Blender's sun lights a white surface to white at a strength of π, and a lamp does at 4π² watts from 1 m away.
        let energy_per_intensity =
            if lamp.kind == LightKind::Sun { PI } else { 4.0 * PI * PI * (Lamp::FALLOFF_SCALE - 1.0) };
        let mut energy = Track::default();
        let mut color = Track::default();
        let mut add = |TrackKey { frame, value }: TrackKey| {
            color.add(frame, &[value[0].into(), value[1].into(), value[2].into()]);
            energy.add(frame, &[f64::from(value[3]) * energy_per_intensity]);
        };
        if track.is_empty() {
            add(TrackKey { frame: 0, value: &lamp.color.linear().with_w(lamp.intensity).as_vec4().to_array() });
        }
        for key in track.keys() {
            add(key);
        }
        let tracks = json!({ "energy": keys_as_json(&energy), "color": keys_as_json(&color) });
        self.lights.push(json!({ "shadows": lamp.shadows, "keys": tracks }));
    }

    /// Adds the frames in which a skinned mesh is hidden. Returns the number that the mesh must be marked with.
    pub fn add_hiding(&mut self, hidden: &Track) -> usize {
        self.hidings.push(json!({ "hide_render": keys_as_json(hidden), "hide_viewport": keys_as_json(hidden) }));
        self.hidings.len() - 1
    }
}

fn keys_as_json(track: &Track) -> Json {
    track.keys().map(|key| json!([key.frame, key.value])).collect()
}

pub fn script(list: &ShotList, size: UVec2, glb_name: &str, background: &Background, tracks: &BlenderTracks) -> String {
    let mut markers = Vec::new();
    for (time, name) in &list.markers {
        markers.push(json!([list.rate.frame_from(*time) - list.frames.start, &**name]));
    }
    let sky = match background.color {
        Some(color) => [color.linear().truncate(); 3],
        None => sky_colors(&background.environment.sky),
    };
    let data = json!({
        "file": glb_name,
        "rate": [list.rate.frames, list.rate.seconds],
        "frames": [list.frames.start, list.frames.end],
        "size": size,
        "sky": sky,
        "ambient": background.environment.ambient.below_and_above(),
        "markers": markers,
        "cameras": tracks.cameras,
        "lights": tracks.lights,
        "hidings": tracks.hidings,
    });
    // A JSON string is a Python string too, so no name in the data can become code.
    let literal = Json::String(data.to_string()).to_string();
    TEMPLATE.replacen(PLACEHOLDER, &literal, 1)
}

/// The sky's colour below, at the horizon and above, in linear light.
fn sky_colors(sky: &Sky) -> [DVec3; 3] {
    /// Just above the middle row, an image shows haze and not ground.
    const HORIZON: f64 = 0.48;
    let row = |image: &Image, share_down: f64| image.mean_of_row((share_down * f64::from(image.height - 1)) as u32);
    match sky {
        Sky::Gradient { top, horizon, bottom } => [bottom, horizon, top].map(|color| color.linear().truncate()),
        Sky::Panorama(_, image) => [row(image, 0.6), row(image, HORIZON), row(image, 0.25)],
        Sky::Faces(faces) => {
            let (_, side) = &faces[0];
            let (_, above) = &faces[2];
            let (_, below) = &faces[3];
            [row(below, 0.5), row(side, HORIZON), row(above, 0.5)]
        }
    }
}
