//! Writes values as Lua source, the way that a person would type them.

use glam::DVec3;

use crate::engine::math::{portable, rotation};
use crate::engine::value::{Color, Kind, Object, Text, Value};
use crate::engine::world::World;

const NUMBER_DECIMALS: usize = 4;
const ANGLE_DECIMALS: usize = 2;

/// The name of a node or a view.
pub fn name_of(world: &World, object: Object) -> Text {
    world.get(object, "name").and_then(|name| name.to()).unwrap_or_default()
}

/// A number with at most `decimals` decimals, and no trailing zeros. If more than two are asked for, a number under
/// 0.01 gets four significant digits instead.
pub fn number(number: f64, decimals: usize) -> String {
    let is_small = decimals > 2 && (1e-9..0.01).contains(&number.abs());
    let decimals = if is_small { (3 - portable::log10(number.abs()).floor() as isize) as usize } else { decimals };
    let text = format!("{number:.decimals$}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}

/// Red, green, blue and alpha, from 0 to 255.
pub fn color_bytes(Color(channels): Color) -> [u8; 4] {
    channels.to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// A value of a property of this kind. Strings get Rust's escapes, such as `\u{200b}`, which are Lua's too.
pub fn expression(world: &World, kind: Kind, value: &Value) -> String {
    if kind.required() == Kind::Color
        && let Ok(color) = value.to::<Color>()
    {
        let hex = format!("{:08x}", u32::from_be_bytes(color_bytes(color)));
        let without_opaque_alpha = hex.strip_suffix("ff").unwrap_or(&hex);
        return format!("\"#{without_opaque_alpha}\"");
    }
    let nested = |item: &Value| expression(world, Kind::Other, item);
    match value {
        Value::Number(value) => number(*value, NUMBER_DECIMALS),
        Value::Vec3(value) => vector(*value, NUMBER_DECIMALS),
        Value::Quat(value) => vector(rotation::to_euler(*value), ANGLE_DECIMALS),
        Value::Object(node @ Object::Node(_)) => format!("scene.find({:?})", name_of(world, *node)),
        Value::List(items) => table(items.iter().map(nested)),
        Value::Record(fields) => table(fields.iter().map(|(key, item)| format!("{key} = {}", nested(item)))),
        other => other.to_string(),
    }
}

fn vector(vector: DVec3, decimals: usize) -> String {
    table(vector.to_array().into_iter().map(|component| number(component, decimals)))
}

fn table(entries: impl Iterator<Item = String>) -> String {
    let entries: Vec<String> = entries.collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_small_ones_keep_their_digits() {
        let written = [100.0, 0.0, -1e-12, 1.23456, 0.000_125, -40.5].map(|value| number(value, 4));
        assert_eq!(written, ["100", "0", "0", "1.2346", "0.000125", "-40.5"]);
    }
}
