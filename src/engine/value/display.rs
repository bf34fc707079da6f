//! Shows a [`Value`] as Lua source, as far as that is possible.

use std::fmt;

use super::{Plain, Value};

/// A number whose size is in this range is written without an exponent.
const WITHOUT_EXPONENT: std::ops::Range<f64> = 1e-4..1e15;

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Nil => write!(out, "nil"),
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Integer(integer) => write!(out, "{integer}"),
            Value::Number(number) => write!(out, "{}", number_text(*number)),
            Value::Text(text) => write!(out, "{text:?}"),
            Value::Vec3(vector) => write!(out, "vec3({})", arguments(&vector.to_array())),
            Value::Quat(quat) => write!(out, "quat({})", arguments(&quat.to_array())),
            Value::Mat4(matrix) => {
                let rows = (0..4).map(|row| matrix.row(row).to_array().value().to_string());
                write!(out, "mat4 {}", table(rows))
            }
            Value::Object(object) => write!(out, "{}", object.described()),
            Value::List(items) => write!(out, "{}", table(items.iter().map(Value::to_string))),
            Value::Record(fields) => {
                let entries = fields.iter().map(|(name, value)| format!("{name} = {value}"));
                write!(out, "{}", table(entries))
            }
            Value::Opaque(type_name) => write!(out, "a {type_name}"),
        }
    }
}

/// Rounds to 14 digits, as Lua does when it prints a number.
fn number_text(number: f64) -> String {
    // Adding zero turns -0 into 0.
    let rounded = format!("{number:.13e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || WITHOUT_EXPONENT.contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

fn arguments(numbers: &[f64]) -> String {
    let texts: Vec<String> = numbers.iter().copied().map(number_text).collect();
    texts.join(", ")
}

fn table(entries: impl Iterator<Item = String>) -> String {
    let entries: Vec<String> = entries.collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}
