//! What Blender needs beyond the .glb, as data at the head of a script that is the same for every scene.

use std::f64::consts::PI;

use glam::{DVec3, UVec2};
use serde_json::{Value as Json, json};

use super::track::Track;
use crate::authoring::export::Key;
use crate::authoring::shot_list::ShotList;
use crate::engine::assets::{Image, Lamp, LightKind};
use crate::engine::scene::{Environment, Sky};
use crate::engine::value::Color;

const SCRIPT: &str = include_str!("blender.py");
/// What the data takes the place of.
const NO_DATA: &str = "\"{}\"";

/// The CRC-32 of the script with no data as the first release wrote it. That kept no record of its files.
const FIRST_RELEASE: u32 = 0x7f82_2a74;

/// Whether a text is the script, or the first release's, with any data.
pub fn is_script(text: &str) -> bool {
    let Some((head, _)) = SCRIPT.split_once(NO_DATA) else { return false };
    let Some(rest) = text.strip_prefix(head) else { return false };
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    if !matches!(strings.next(), Some(Ok(_))) {
        return false;
    }
    let bare = [head, NO_DATA, &rest[strings.byte_offset()..]].concat();
    bare == SCRIPT || crc32fast::hash(bare.as_bytes()) == FIRST_RELEASE
}

fn keyed(track: &Track) -> Json {
    track.keys().map(|(frame, numbers)| json!([frame, numbers])).collect()
}

/// A shot's camera: its keys, by Blender's own names for them. `start` counts from the first frame.
pub fn camera(id: &str, start: u64, keys: &[Key]) -> Json {
    let track = |value: &dyn Fn(&Key) -> f64| {
        let mut track = Track::default();
        (start as u32..).zip(keys).for_each(|(frame, key)| track.add(frame, [value(key)]));
        keyed(&track)
    };
    let keys = json!({
        // Its kinds of camera are numbered from perspective.
        "type": track(&|key| f64::from(key.is_flat())),
        "sensor_height": track(&|key| key.sensor_height),
        "sensor_width": track(&|key| key.sensor_height * key.state.optics.aspect),
        "lens": track(&Key::focal_length),
        "ortho_scale": track(&|key| if key.is_flat() { 2.0 * key.half_height() } else { 1.0 }),
        "shift_x": track(&|key| key.state.optics.shift.x * key.state.optics.aspect / 2.0),
        "shift_y": track(&|key| key.state.optics.shift.y / 2.0),
        "clip_start": track(&|key| key.state.optics.near),
        "clip_end": track(&|key| key.state.optics.far),
        "dof.use_dof": track(&|key| f64::from(key.f_stop().is_some())),
        "dof.focus_distance": track(&Key::focus),
        "dof.aperture_fstop": track(&|key| key.f_stop().unwrap_or(16.0)),
    });
    json!({ "shot": id, "start": start, "keys": keys })
}

/// Blender's sun lights a white surface to white at a strength of π, and a lamp does at 4π² watts from 1 m away.
pub fn light(lamp: &Lamp, glow: &Track) -> Json {
    let mut energy = Track::default();
    let mut color = Track::default();
    let unit = if lamp.kind == LightKind::Sun { PI } else { 4.0 * PI * PI * (Lamp::REACH - 1.0) };
    let own = lamp.color.linear().with_w(lamp.intensity).as_vec4().to_array();
    for (frame, numbers) in glow.keys().chain(glow.is_empty().then_some((0, &own[..]))) {
        energy.add(frame, [f64::from(numbers[3]) * unit]);
        color.add(frame, numbers[..3].iter().copied().map(f64::from));
    }
    json!({ "shadows": lamp.shadows, "keys": { "energy": keyed(&energy), "color": keyed(&color) } })
}

/// When a skinned mesh is hidden.
pub fn hiding(hidden: &Track) -> Json {
    json!({ "hide_render": keyed(hidden), "hide_viewport": keyed(hidden) })
}

/// What [`camera`], [`light`] and [`hiding`] have made.
pub struct Keys {
    pub cameras: Vec<Json>,
    pub lights: Vec<Json>,
    pub hidings: Vec<Json>,
}

/// The sky from below, at the horizon and above, in linear light.
fn sky(environment: &Environment) -> [DVec3; 3] {
    let row = |image: &Image, down: f64| image.mean_of_row((down * f64::from(image.height - 1)) as u32);
    match &environment.sky {
        Sky::Gradient { top, horizon, bottom } => [bottom, horizon, top].map(|it| it.linear().truncate()),
        Sky::Panorama(_, image) => [0.6, 0.48, 0.25].map(|down| row(image, down)),
        Sky::Faces(faces) => [(3, 0.5), (0, 0.48), (2, 0.5)].map(|(face, down)| row(&faces[face].1, down)),
    }
}

pub fn script(
    list: &ShotList,
    size: UVec2,
    file: &str,
    environment: Option<&(Environment, Option<Color>)>,
    keys: Keys,
) -> String {
    let (environment, backdrop) = environment.cloned().unwrap_or_default();
    let marker = |(time, name): &(_, crate::engine::value::Text)| {
        json!([list.rate.frame_from(*time) - list.frames.start, &**name])
    };
    let data = json!({
        "file": file,
        "rate": [list.rate.frames, list.rate.seconds],
        "frames": [list.frames.start, list.frames.end],
        "size": size,
        "sky": backdrop.map_or_else(|| sky(&environment), |it| [it.linear().truncate(); 3]),
        "ambient": environment.ambient.halves(),
        "markers": list.markers.iter().map(marker).collect::<Vec<_>>(),
        "cameras": keys.cameras,
        "lights": keys.lights,
        "hidings": keys.hidings,
    });
    // A string of JSON is a string of Python too, so no name can become code.
    SCRIPT.replacen(NO_DATA, &Json::String(data.to_string()).to_string(), 1)
}
