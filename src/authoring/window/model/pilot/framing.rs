//! Pilots a camera that a shot or a rig stage places. Such a camera goes on following its actors, so it gets angles,
//! sizes and offsets, and never a pose.

use glam::{DQuat, DVec2, DVec3};

use super::gesture::{Gesture, PilotedCamera, zoom_factor};
use crate::authoring::window::model::draft::PropertyValue;
use crate::engine::math::wrap_angle;
use crate::engine::value::{Target, Value};

/// A shot with no points on screen orbits instead of sliding: by this much for a drag across the whole picture.
const ORBIT_DEGREES_PER_SLIDE: f64 = 120.0;
const MAX_ELEVATION_DEGREES: f64 = 85.0;
/// The wheel keeps `size`, `fill` and `distance` within these limits.
const MIN_ZOOMED_VALUE: f64 = 0.02;
const MAX_SIZE: f64 = 1e3;
const MAX_FILL: f64 = 1.0;
const MAX_DISTANCE_METRES: f64 = 1e6;

pub fn values_after(camera: &PilotedCamera, gesture: Gesture) -> Vec<PropertyValue> {
    match gesture {
        Gesture::Slide(slide) => match slid_screen_points(camera, slide) {
            Some(screen) => vec![screen],
            None if is_shot(camera) => orbit(camera, -slide * ORBIT_DEGREES_PER_SLIDE),
            None => vec![moved_offset(camera, -camera.slide_in_metres(slide).extend(0.0))],
        },
        Gesture::Orbit(degrees) => orbit(camera, degrees),
        Gesture::Fly(fractions) => vec![moved_offset(camera, fractions * camera.subject_distance())],
        Gesture::Zoom(notches) => vec![zoom(camera, zoom_factor(notches))],
    }
}

fn is_shot(camera: &PilotedCamera) -> bool {
    camera.world.scene.camera(camera.id).is_some_and(|own| own.shot.is_some())
}

/// The `offset` that moves the camera by some metres in its own axes.
fn moved_offset(camera: &PilotedCamera, metres: DVec3) -> PropertyValue {
    // A shot's offset is in the camera's axes already.
    let change = if is_shot(camera) { metres } else { camera_to_stage_axes(camera) * metres };
    camera.new_value("offset", camera.vector("offset") + change)
}

/// A stage's offset is in the axes of its target, or of the world.
fn camera_to_stage_axes(camera: &PilotedCamera) -> DQuat {
    let is_in_world_axes = camera.get("frame") == Value::Text("world".into());
    let world_to_stage = match camera.get("target").to::<Target>() {
        Ok(target) if !is_in_world_axes => camera.world.scene.heading_of(target).inverse(),
        _ => DQuat::IDENTITY,
    };
    world_to_stage * camera.state.rotation
}

/// Changes `azimuth` and `elevation`. Where the camera lacks one of them, its `offset` does that part.
fn orbit(camera: &PilotedCamera, degrees: DVec2) -> Vec<PropertyValue> {
    let mut values = Vec::new();
    let mut offset_degrees = DVec2::ZERO;
    if degrees.x != 0.0 {
        match camera.number("azimuth") {
            Some(azimuth) => values.push(camera.new_value("azimuth", wrap_angle(azimuth + degrees.x))),
            None => offset_degrees.x = degrees.x,
        }
    }
    if degrees.y != 0.0 {
        match camera.number("elevation") {
            Some(elevation) => {
                let elevation = (elevation + degrees.y).clamp(-MAX_ELEVATION_DEGREES, MAX_ELEVATION_DEGREES);
                values.push(camera.new_value("elevation", elevation));
            }
            None => offset_degrees.y = degrees.y,
        }
    }
    if offset_degrees != DVec2::ZERO {
        let arc_metres = offset_degrees.map(f64::to_radians).extend(0.0) * camera.subject_distance();
        values.push(moved_offset(camera, arc_metres));
    }
    values
}

/// Changes the first of `size`, `fill` and `distance` that the camera has, or else moves it along its line of sight.
fn zoom(camera: &PilotedCamera, factor: f64) -> PropertyValue {
    let scaled = |property: &str, factor: f64, max: f64| {
        let number = camera.number(property)? * factor;
        Some(camera.new_value(property, number.clamp(MIN_ZOOMED_VALUE, max)))
    };
    scaled("size", factor, MAX_SIZE)
        .or_else(|| scaled("fill", 1.0 / factor, MAX_FILL))
        .or_else(|| scaled("distance", factor, MAX_DISTANCE_METRES))
        .unwrap_or_else(|| moved_offset(camera, DVec3::Z * (factor - 1.0) * camera.subject_distance()))
}

/// The `screen` option after a slide, if the camera has one. It is a point or a list of points, in 0..1 across the
/// safe area. Where the script gave none, the slide starts from where the actors are seen.
fn slid_screen_points(camera: &PilotedCamera, slide: DVec2) -> Option<PropertyValue> {
    let safe_area = camera.world.screen.safe();
    let slid = |point: DVec2| (point + slide / safe_area).clamp(DVec2::ZERO, DVec2::ONE);
    let on_screen = |position: DVec3| (camera.state.to_screen(position).truncate() - 0.5) / safe_area + 0.5;
    let eyes_on_screen = |actor_option: &str| {
        let actor = camera.get(actor_option).to().ok()?;
        Some(on_screen(camera.world.scene.eye_point(actor)))
    };

    let given = camera.get("screen");
    if given.is_nil() {
        let is_two_shot = !camera.get("left").is_nil();
        if is_two_shot {
            let points = vec![slid(eyes_on_screen("left")?), slid(eyes_on_screen("right")?)];
            return Some(camera.new_value("screen", points));
        }
        let frames_one_subject = camera.number("size").is_some();
        return frames_one_subject.then(|| camera.new_value("screen", slid(on_screen(camera.subject()))));
    }
    if let Ok(point) = given.to::<DVec2>() {
        return Some(camera.new_value("screen", slid(point)));
    }
    let points: Vec<DVec2> = given.to::<Vec<DVec2>>().ok()?.into_iter().map(slid).collect();
    Some(camera.new_value("screen", points))
}
