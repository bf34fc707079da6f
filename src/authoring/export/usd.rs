//! One camera as USD text.
//!
//! A `UsdGeomCamera` gives its focal length and its aperture in tenths of a scene unit. So the unit here is the
//! centimetre, as it is in Maya and Unreal, and those numbers are millimetres.

use glam::{DMat4, DVec2};

use super::Key;
use crate::engine::math::Rate;

const CENTIMETRES: f64 = 100.0;

/// An attribute's type and name, and its value in a frame.
type Attribute<'a> = (&'a str, &'a dyn Fn(&Key) -> String);

fn tuple(numbers: &[f64]) -> String {
    format!(
        "({})",
        numbers.iter().map(|it| ((it * 1e9).round() / 1e9 + 0.0).to_string()).collect::<Vec<_>>().join(", ")
    )
}

impl Key {
    /// In tenths of a unit. That of an orthographic camera is the whole of what it shows.
    fn aperture(&self) -> DVec2 {
        let height = if self.is_flat() { 2.0 * self.half_height() * CENTIMETRES * 10.0 } else { self.sensor_height };
        DVec2::new(self.state.optics.aspect, 1.0) * height
    }
}

/// `first` is the first frame's number, which is its time code.
pub fn write(keys: &[Key], rate: Rate, first: u64) -> String {
    let number = |number: f64| (number as f32 + 0.0).to_string();
    let pose = |key: &Key| {
        // USD's vectors are rows, so its rows are our columns.
        let matrix = DMat4::from_rotation_translation(key.state.rotation.normalize(), key.state.position * CENTIMETRES);
        format!("({})", matrix.to_cols_array_2d().map(|row| tuple(&row)).join(", "))
    };
    let attributes: [Attribute; 10] = [
        ("token projection", &|key| format!("{:?}", if key.is_flat() { "orthographic" } else { "perspective" })),
        ("float focalLength", &|key| number(key.focal_length())),
        ("float horizontalAperture", &|key| number(key.aperture().x)),
        ("float verticalAperture", &|key| number(key.aperture().y)),
        ("float horizontalApertureOffset", &|key| number(key.state.optics.shift.x * key.aperture().x / 2.0)),
        ("float verticalApertureOffset", &|key| number(key.state.optics.shift.y * key.aperture().y / 2.0)),
        ("float2 clippingRange", &|key| {
            tuple(&[key.state.optics.near, key.state.optics.far].map(|it| it * CENTIMETRES))
        }),
        ("float focusDistance", &|key| number(key.focus() * CENTIMETRES)),
        // To USD, 0 is a lens with no depth of field.
        ("float fStop", &|key| number(key.f_stop().unwrap_or(0.0))),
        ("matrix4d xformOp:transform", &pose),
    ];
    let attribute = |(name, value): Attribute| {
        let values: Vec<String> = keys.iter().map(value).collect();
        match values.first().filter(|only| values.iter().all(|it| it == *only)) {
            Some(only) => format!("    {name} = {only}\n"),
            None => {
                let samples: String =
                    (first..).zip(values).map(|(frame, it)| format!("        {frame}: {it},\n")).collect();
                format!("    {name}.timeSamples = {{\n{samples}    }}\n")
            }
        }
    };
    let fps = rate.per_second();
    let last = first + keys.len() as u64 - 1;
    let body = attributes.map(attribute).concat();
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
