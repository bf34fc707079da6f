//! The folders of the source tree that the binary holds. `src/build.rs` lists the same ones, for cargo to watch.

use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::source::{Files, without_dots};

struct EmbeddedFolder {
    /// In the source tree.
    path: &'static str,
    contents: Dir<'static>,
}

/// The Lua library, which every build needs.
static LIBRARY: &[EmbeddedFolder] =
    &[EmbeddedFolder { path: "scripts/lib", contents: include_dir!("$CARGO_MANIFEST_DIR/scripts/lib") }];

/// The demo, and what `shotcaller new` writes. Unit tests use the demo's files too.
#[cfg(any(feature = "graphics", test))]
static PROGRAM: &[EmbeddedFolder] = &[
    EmbeddedFolder { path: "scripts/examples", contents: include_dir!("$CARGO_MANIFEST_DIR/scripts/examples") },
    EmbeddedFolder { path: "scripts/starter", contents: include_dir!("$CARGO_MANIFEST_DIR/scripts/starter") },
    EmbeddedFolder { path: "scripts/types", contents: include_dir!("$CARGO_MANIFEST_DIR/scripts/types") },
    EmbeddedFolder { path: "assets/models", contents: include_dir!("$CARGO_MANIFEST_DIR/assets/models") },
    EmbeddedFolder { path: "assets/paths", contents: include_dir!("$CARGO_MANIFEST_DIR/assets/paths") },
    EmbeddedFolder { path: "assets/sky", contents: include_dir!("$CARGO_MANIFEST_DIR/assets/sky") },
    EmbeddedFolder { path: "assets/sounds", contents: include_dir!("$CARGO_MANIFEST_DIR/assets/sounds") },
];
#[cfg(not(any(feature = "graphics", test)))]
static PROGRAM: &[EmbeddedFolder] = &[];

fn folders() -> impl Iterator<Item = &'static EmbeddedFolder> {
    LIBRARY.iter().chain(PROGRAM)
}

fn embedded_bytes(path: &Path) -> Option<&'static [u8]> {
    folders().find_map(|folder| {
        let path_within = path.strip_prefix(folder.path).ok()?;
        Some(folder.contents.get_file(path_within)?.contents())
    })
}

/// A text from the binary, by its path in the source tree.
pub fn embedded_text(path: &str) -> Option<&'static str> {
    str::from_utf8(embedded_bytes(Path::new(path))?).ok()
}

/// The name and the text of each file in one of the folders directly under scripts/.
pub fn embedded_folder(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let folder = folders().find(|folder| folder.path.strip_prefix("scripts/") == Some(name));
    let files = folder.into_iter().flat_map(|folder| folder.contents.files());
    files.filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents_utf8()?)))
}

/// A folder of the source tree, such as `scripts/examples`, as the binary holds it.
pub struct Embedded(pub &'static str);

impl Files for Embedded {
    fn resolve(&self, name: &str) -> PathBuf {
        let Embedded(folder) = self;
        without_dots(&Path::new(folder).join(name))
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(embedded_bytes(path).map(<[u8]>::to_vec))
    }
}
