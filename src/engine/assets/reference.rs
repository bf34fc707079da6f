//! Resolves the names of the files that a model refers to, such as its buffers, materials and images.

use std::path::Path;

use crate::engine::error::{Result, ensure, shorten};

/// The name of the file that the file `from` calls `reference`. An address or a network share is refused.
///
/// Windows logs in to a share as soon as a path on it is looked at, so this goes by the text alone. It does so on every
/// system, so that a model loads alike on all of them.
pub fn resolve_reference(from: &str, reference: &str) -> Result<String> {
    let path = reference.replace('\\', "/");
    // `\\host`, `\\?\` and `\\.\` all begin with two slashes. `\??\UNC\host` is the kernel's own spelling.
    let is_remote = path.contains("://") || path.starts_with("//") || path.starts_with("/??/");
    ensure!(!is_remote, "it refers to '{}', and nothing is fetched from a network", shorten(reference));
    let folder = Path::new(from).with_file_name("");
    Ok(folder.join(path).to_string_lossy().into_owned())
}

/// The last part of a path that has either kind of slash.
pub fn file_name_of(reference: &str) -> &str {
    reference.rsplit(['/', '\\']).next().unwrap_or_default()
}
