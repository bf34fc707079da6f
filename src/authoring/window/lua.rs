//! Values as a person would write them in a script.

use std::collections::BTreeSet;

use glam::DQuat;

use crate::engine::math::{portable, rotation};
use crate::engine::value::{Color, Kind, Object, Text, Value};
use crate::engine::world::World;

pub fn name(world: &World, object: Object) -> Text {
    world.get(object, "name").and_then(|name| name.to()).unwrap_or_default()
}

/// With at most `digits` decimals, or as many more as a number near zero needs.
pub fn number(number: f64, digits: usize) -> String {
    let is_small = digits > 2 && (1e-9..0.01).contains(&number.abs());
    let digits = if is_small { 3 - portable::log10(number.abs()).floor() as isize } else { digits as isize };
    let text = format!("{number:.*}", digits as usize);
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}

pub fn bytes(color: Color) -> [u8; 4] {
    color.0.to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// Rust's own escapes, such as `\u{200b}`, are Lua's too.
pub fn value(world: &World, kind: Kind, value: &Value) -> String {
    let table = |parts: Vec<String>| if parts.is_empty() { "{}".into() } else { format!("{{ {} }}", parts.join(", ")) };
    let inner = |item: &Value| self::value(world, Kind::Other, item);
    if let (Kind::Color, Ok(color)) = (kind.required(), value.to::<Color>()) {
        let hex = format!("{:08x}", u32::from_be_bytes(bytes(color)));
        return format!("\"#{}\"", hex.strip_suffix("ff").unwrap_or(&hex));
    }
    let angles = |quat: &DQuat| table(rotation::to_euler(*quat).to_array().map(|it| number(it, 2)).into());
    match value {
        Value::Number(it) => number(*it, 4),
        Value::Vec3(it) => table(it.to_array().map(|it| number(it, 4)).into()),
        Value::Quat(it) => angles(it),
        Value::Object(node @ Object::Node(_)) => format!("scene.find({:?})", name(world, *node)),
        Value::List(items) => table(items.iter().map(inner).collect()),
        Value::Record(fields) => table(fields.iter().map(|(key, item)| format!("{key} = {}", inner(item))).collect()),
        other => other.to_string(),
    }
}

/// Options for the object's constructor, one a line: those `edited`, and those that say where it is and what it sees.
pub fn options(world: &World, object: Object, edited: &BTreeSet<&str>) -> String {
    let is_wanted = |name: &str, value: &Value| match (object, name) {
        _ if edited.contains(name) => true,
        (Object::Stage(_), _) => !value.is_nil() && value.is_plain(),
        (Object::View(_), _) => matches!(name, "rect" | "order"),
        // A constructor refuses the two together.
        (_, "fov") => !edited.contains("focal_length"),
        _ => matches!(name, "position" | "rotation"),
    };
    let each = super::inspector::listing(world, object).into_iter().filter_map(|(name, kind, writable)| {
        let given = world.get(object, &name).ok().filter(|given| writable && is_wanted(&name, given))?;
        let is_twice = &*name == "focal_length" && edited.contains("fov");
        (!is_twice).then(|| format!("{name} = {},\n", value(world, kind, &given)))
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_small_ones_keep_their_digits() {
        let written = [100.0, 0.0, -1e-12, 1.23456, 0.000_125, -40.5].map(|it| number(it, 4));
        assert_eq!(written, ["100", "0", "0", "1.2346", "0.000125", "-40.5"]);
    }
}
