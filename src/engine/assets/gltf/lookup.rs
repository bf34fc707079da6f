//! Looks things up in a glTF's JSON, which may be damaged.

use gltf::json::Index;
use gltf::json::validation::Checked;
use serde_json::Value as Json;

use crate::engine::error::{Result, invalid};

/// An item of a list. `what` names its kind, for the error.
pub fn get<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| invalid!("it refers to {what} {index}, which does not exist"))
}

/// The value of a field that the format allows only a few values for.
pub fn valid<T: Copy>(checked: &Checked<T>, what: &str) -> Result<T> {
    match checked {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid!("it has an unknown {what}")),
    }
}

/// An index that an extension gives. One that is too large stays out of range.
pub fn to_index<T>(number: u64) -> Index<T> {
    Index::new(u32::try_from(number).unwrap_or(u32::MAX))
}

/// The items of an array. Any other value has none.
pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

/// The items of an object's field.
pub fn items_mut<'a>(object: &'a mut Json, field: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    object.get_mut(field).and_then(Json::as_array_mut).into_iter().flatten()
}
