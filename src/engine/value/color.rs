//! [`Color`], and the ways in which a script may write one.

use glam::{DVec3, DVec4};

use super::{Plain, Value};
use crate::engine::error::Result;
use crate::engine::math::{linear_from_srgb, srgb_from_linear};

/// Red, green and blue in sRGB, and opacity, each within 0..1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Color(pub DVec4);

impl Color {
    pub const WHITE: Color = Color(DVec4::ONE);
    pub const BLACK: Color = Color(DVec4::W);

    /// An opaque colour from `0xrrggbb`.
    pub fn hex(rgb: u32) -> Color {
        Color::hex_with_opacity(rgb << 8 | 0xff)
    }

    fn hex_with_opacity(rgba: u32) -> Color {
        let channels = rgba.to_be_bytes().map(|byte| f64::from(byte) / 255.0);
        Color(DVec4::from_array(channels))
    }

    /// Reads `#rrggbb` or `#rrggbbaa`.
    fn from_text(text: &str) -> Option<Color> {
        let digits = text.strip_prefix('#')?;
        // `from_str_radix` would take a sign too.
        if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let number = u32::from_str_radix(digits, 16).ok()?;
        match digits.len() {
            6 => Some(Color::hex(number)),
            8 => Some(Color::hex_with_opacity(number)),
            _ => None,
        }
    }

    /// An opaque colour from linear light, clamped to white.
    pub(crate) fn from_linear(light: DVec3) -> Color {
        Color(light.map(|linear| srgb_from_linear(linear).clamp(0.0, 1.0)).extend(1.0))
    }

    /// Red, green and blue as linear light, and the opacity unchanged.
    pub fn linear(self) -> DVec4 {
        self.0.truncate().map(linear_from_srgb).extend(self.0.w)
    }

    fn is_in_range(self) -> bool {
        self.0.min_element() >= 0.0 && self.0.max_element() <= 1.0
    }
}

impl Plain for Color {
    fn value(&self) -> Value {
        self.0.to_array().value()
    }

    fn parse(value: &Value) -> Result<Self> {
        let color = match value {
            Value::Text(text) => Color::from_text(text),
            Value::List(items) if items.len() == 4 => Some(Color(DVec4::from_array(value.to()?))),
            other => other.to::<DVec3>().ok().map(|rgb| Color(rgb.extend(1.0))),
        };
        match color {
            Some(color) if color.is_in_range() => Ok(color),
            _ => Err(value.mismatch(r##"a colour: "#rrggbb", "#rrggbbaa" or { r, g, b, a } in 0..1"##)),
        }
    }
}
