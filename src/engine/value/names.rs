//! Names that must be unique, or safe to use for a file.

use super::Text;
use crate::engine::error::{Result, ensure};

const MAX_ID_BYTES: usize = 100;

/// The first of `name`, `name 2`, `name 3`... that is free, with `separator` before the number.
pub fn first_free_name(name: &str, separator: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while !is_free(&candidate) {
        number += 1;
        candidate = format!("{name}{separator}{number}");
    }
    candidate
}

/// Checks the id of a line or a shot. It must be a valid file name on any system, and must not lead out of its folder.
pub fn checked_id(id: Text) -> Result<Text> {
    let has_safe_letters = id.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    let has_safe_ends = !id.is_empty() && id.trim_matches(['.', ' ']) == &*id;
    ensure!(
        has_safe_letters && has_safe_ends && id.len() <= MAX_ID_BYTES,
        "id: it names a file, so use up to {MAX_ID_BYTES} letters, digits, - and _"
    );
    Ok(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_leave_its_folder() {
        for id in ["", "..", "../a", "a/b", "a\\b", "c:a", "a.", ".a", "a\n"] {
            assert!(checked_id(id.into()).is_err(), "{id}");
        }
        assert!(checked_id("scène 2.b_take-3".into()).is_ok());
    }
}
