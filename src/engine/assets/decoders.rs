//! Errors for other crates' decoders, which may panic, or may have been left out of the build.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::engine::error::{Result, invalid};

/// Runs a decoder that is not ours, so that a damaged file cannot bring the program down.
pub fn catch_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(invalid!("the file is damaged")))
}

#[cfg(not(feature = "decoders"))]
pub fn not_built(format: &str) -> crate::engine::error::Error {
    invalid!("this build cannot read {format}, since it lacks the `decoders` feature")
}
