//! Writes a camera as USD text.
//!
//! A `UsdGeomCamera` gives its focal length and its aperture in tenths of a scene unit. So the unit here is the
//! centimetre, as it is in Maya and Unreal, and those numbers are millimetres.

use glam::{DMat4, DVec2};

use super::camera_key::CameraKey;
use crate::engine::math::Rate;

const UNITS_PER_METRE: f64 = 100.0;

/// `first` is the first frame's number, which is its time code.
pub fn write(keys: &[CameraKey], rate: Rate, first: u64) -> String {
    let mut body = String::new();
    let mut add = |declaration: &str, value: fn(&CameraKey) -> String| {
        let values: Vec<String> = keys.iter().map(value).collect();
        body += &attribute(declaration, &values, first);
    };
    add("token projection", projection);
    add("float focalLength", |key| float(key.focal_length()));
    add("float horizontalAperture", |key| float(aperture(key).x));
    add("float verticalAperture", |key| float(aperture(key).y));
    add("float horizontalApertureOffset", |key| float(key.state.optics.shift.x * aperture(key).x / 2.0));
    add("float verticalApertureOffset", |key| float(key.state.optics.shift.y * aperture(key).y / 2.0));
    add("float2 clippingRange", clipping_range);
    add("float focusDistance", |key| float(key.focus_distance() * UNITS_PER_METRE));
    // To USD, an f-stop of 0 is a lens with no depth of field.
    add("float fStop", |key| float(key.f_stop().unwrap_or(0.0)));
    add("matrix4d xformOp:transform", transform);

    let fps = rate.per_second();
    let last = first + keys.len() as u64 - 1;
    format!(
        "#usda 1.0
(
    defaultPrim = \"camera\"
    startTimeCode = {first}
    endTimeCode = {last}
    framesPerSecond = {fps}
    timeCodesPerSecond = {fps}
    metersPerUnit = 0.01
    upAxis = \"Y\"
)

def Camera \"camera\"
{{
{body}    uniform token[] xformOpOrder = [\"xformOp:transform\"]
}}
"
    )
}

/// One value if it is the same in every frame, and otherwise a sample for each frame.
fn attribute(declaration: &str, values: &[String], first_frame: u64) -> String {
    if let [value, others @ ..] = values
        && others.iter().all(|other| other == value)
    {
        return format!("    {declaration} = {value}\n");
    }
    let samples: String =
        (first_frame..).zip(values).map(|(frame, value)| format!("        {frame}: {value},\n")).collect();
    format!("    {declaration}.timeSamples = {{\n{samples}    }}\n")
}

fn projection(key: &CameraKey) -> String {
    let token = if key.is_orthographic() { "orthographic" } else { "perspective" };
    format!("\"{token}\"")
}

/// The size of the sensor, which USD calls the aperture, in tenths of a unit. For an orthographic camera it is the
/// size of all that the camera shows.
fn aperture(key: &CameraKey) -> DVec2 {
    let height =
        if key.is_orthographic() { 2.0 * key.half_height() * UNITS_PER_METRE * 10.0 } else { key.sensor_height };
    DVec2::new(key.state.optics.aspect, 1.0) * height
}

fn clipping_range(key: &CameraKey) -> String {
    let optics = &key.state.optics;
    tuple(&[optics.near * UNITS_PER_METRE, optics.far * UNITS_PER_METRE])
}

fn transform(key: &CameraKey) -> String {
    let matrix = DMat4::from_rotation_translation(key.state.rotation.normalize(), key.state.position * UNITS_PER_METRE);
    // USD's vectors are rows, so its rows are our columns.
    let rows = matrix.to_cols_array_2d().map(|row| tuple(&row));
    format!("({})", rows.join(", "))
}

/// Adding zero, here and in [`tuple`], turns -0 into 0.
fn float(number: f64) -> String {
    (number as f32 + 0.0).to_string()
}

/// The numbers are rounded to nine places.
fn tuple(numbers: &[f64]) -> String {
    let rounded: Vec<String> = numbers.iter().map(|number| ((number * 1e9).round() / 1e9 + 0.0).to_string()).collect();
    format!("({})", rounded.join(", "))
}
