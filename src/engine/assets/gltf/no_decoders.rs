//! What stands in for `packed.rs` in a build without the decoders.

use serde_json::Value as Json;

use crate::engine::assets::left_out;
use crate::engine::error::Result;

pub fn meshopt(_: &Json, _: usize, _: usize, _: &[u8]) -> Result<Vec<u8>> {
    Err(left_out("meshopt"))
}

pub enum Draco {}

impl Draco {
    pub fn decode(_: &[u8], _: u64, _: u64) -> Result<Draco> {
        Err(left_out("Draco"))
    }

    pub fn indices(&self) -> Vec<f64> {
        match *self {}
    }

    pub fn attribute(&self, _: u64, _: bool) -> Option<(Vec<f64>, usize)> {
        match *self {}
    }
}
