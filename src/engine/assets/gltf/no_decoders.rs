//! Stands in for `draco.rs` and `meshopt.rs` in a build without the `decoders` feature, and refuses compressed
//! geometry.

use serde_json::Value as Json;

use super::elements::Elements;
use crate::engine::assets::decoders::not_built;
use crate::engine::error::Result;

pub fn decode_meshopt(_: &Json, _: usize, _: usize, _: &[u8]) -> Result<Vec<u8>> {
    Err(not_built("meshopt"))
}

/// It has no values, so its methods are never called.
pub enum Draco {}

impl Draco {
    pub fn decode(_: &[u8], _: u64, _: u64) -> Result<Draco> {
        Err(not_built("Draco"))
    }

    pub fn indices(&self) -> Vec<u32> {
        match *self {}
    }

    pub fn attribute(&self, _: u64, _: bool) -> Option<Elements> {
        match *self {}
    }
}
