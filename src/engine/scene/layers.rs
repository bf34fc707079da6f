//! The names of the 32 layers.

use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::value::{Plain, Text, Value};

const COUNT: u8 = 32;
/// The bit of the layer `ui_3d`.
const UI_3D: u8 = 23;

#[derive(Debug, Clone, PartialEq)]
pub struct Layers {
    /// The name of each bit that has been defined.
    names: [Option<Text>; COUNT as usize],
}

impl Default for Layers {
    fn default() -> Layers {
        let mut names: [Option<Text>; COUNT as usize] = Default::default();
        names[usize::from(Layers::DEFAULT)] = Some("default".into());
        names[usize::from(UI_3D)] = Some("ui_3d".into());
        Layers { names }
    }
}

impl Layers {
    /// The bit of the layer `default`.
    pub const DEFAULT: u8 = 30;

    /// The bit and the name of each layer that has been defined.
    pub fn iter(&self) -> impl Iterator<Item = (u8, &Text)> {
        (0..).zip(&self.names).filter_map(|(bit, name)| Some((bit, name.as_ref()?)))
    }

    pub(super) fn is_defined(&self, bit: u8) -> bool {
        self.names[usize::from(bit)].is_some()
    }

    fn bit_named(&self, name: &str) -> Option<u8> {
        self.iter().find(|(_, known)| ***known == *name).map(|(bit, _)| bit)
    }

    /// Gives `name` the bit asked for, or else the lowest free one. Defining it again changes nothing.
    pub fn define(&mut self, name: Text, bit: Option<u8>) -> Result<u8> {
        if let Some(known) = self.bit_named(&name) {
            ensure!(bit.is_none_or(|bit| bit == known), "layer '{name}' is already bit {known}");
            return Ok(known);
        }
        let lowest_free = (0..COUNT).find(|bit| !self.is_defined(*bit));
        let bit = bit.or(lowest_free).ok_or_else(|| invalid!("all 32 layers are taken"))?;
        match self.names.get_mut(usize::from(bit)) {
            None => return Err(invalid!("a layer's bit runs from 0 to 31, got {bit}")),
            Some(Some(other)) => return Err(invalid!("bit {bit} is already layer '{other}'")),
            Some(slot) => *slot = Some(name),
        }
        Ok(bit)
    }

    /// A layer by its name or its bit.
    pub fn bit(&self, value: &Value) -> Result<u8> {
        if let Value::Text(name) = value {
            let known_names = self.iter().map(|(_, known)| known);
            return self.bit_named(name).ok_or_else(|| Error::unknown("layer", name, known_names));
        }
        match value.to() {
            Ok(bit) if bit < COUNT => Ok(bit),
            _ => Err(value.mismatch("a layer's name, or its bit")),
        }
    }

    /// A layer's name, or its bit if it has none.
    pub fn name(&self, bit: u8) -> Value {
        self.names[usize::from(bit)].as_ref().map_or(bit.value(), Text::value)
    }

    /// A mask from one name, a list of layers, or an integer.
    pub fn mask(&self, value: &Value) -> Result<u32> {
        match value {
            Value::Text(_) => Ok(1 << self.bit(value)?),
            Value::List(layers) => layers.iter().try_fold(0, |mask, layer| Ok(mask | 1 << self.bit(layer)?)),
            // Lua's `~mask` is negative, and means the same in its low 32 bits.
            other => match other.to::<i64>() {
                Ok(mask) if (-(1 << 32)..1 << 32).contains(&mask) => Ok(mask as u32),
                _ => Err(other.mismatch("a list of layers' names, or a mask of 32 bits")),
            },
        }
    }

    /// A mask as a list of names, which keeps its meaning when a save gives the layers other bits.
    pub fn names(&self, mask: u32) -> Value {
        if mask == u32::MAX {
            return Value::Integer(mask.into());
        }
        Value::List((0..COUNT).filter(|bit| mask & 1 << bit != 0).map(|bit| self.name(bit)).collect())
    }
}
