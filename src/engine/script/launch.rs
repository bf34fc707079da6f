//! All that a run depends on, apart from its input: a few settings, and where its files, casts, storage and
//! printed lines come from or go to.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::UVec2;

use super::outside::{Log, NoLog, StandardError};
use super::storage::{FileStorage, Loads, Storage};
use crate::engine::assets::{Assets, Embedded, Files, Folder};
use crate::engine::error::Error;
use crate::engine::lexer::{is_same_code, tokens};
use crate::engine::scene::{Casts, OwnScene};
use crate::engine::views::OffAir;

#[derive(Clone)]
pub struct Launch {
    /// The script's files, behind a cache that belongs to one version of the script.
    pub assets: Assets,
    /// Answers what is in the way of a ray or a sphere.
    pub casts: Rc<dyn Casts>,
    pub storage: Rc<dyn Storage>,
    pub log: Rc<dyn Log>,
    /// What `storage.load` has given so far, which a replay is given again.
    pub loads: Loads,
    /// The main script's name among the files.
    pub main: String,
    /// The picture's size, in pixels.
    pub size: UVec2,
    pub seed: u64,
    /// A sequence to play from time 0.
    pub sequence: Option<String>,
    /// A module to require after the main script, as if the script ended with that `require`.
    pub last_module: Option<String>,
    /// The cameras that film though they are not live.
    pub off_air: OffAir,
    /// Whether its runs keep a [`SourceMap`](super::SourceMap), which a change of the script's text needs.
    pub keeps_source_map: bool,
    /// Whether handlers and tasks are kept from starting another sequence over the one that plays.
    pub shields_sequence: bool,
}

impl Launch {
    /// For a script on the disk. A folder stands for its `main.lua`.
    pub fn of(script: &Path) -> Result<Launch, Error> {
        let path = std::path::absolute(script).map_err(|cause| Error::file(script.display(), cause))?;
        let path = if path.is_dir() { path.join("main.lua") } else { path };
        let name = path.file_name().and_then(|name| name.to_str());
        let (Some(folder), Some(main)) = (path.parent(), name) else {
            return Err(Error::file(script.display(), "this is no script's name"));
        };
        Ok(Launch::within(Rc::new(Folder(folder.to_owned())), main))
    }

    pub fn demo() -> Launch {
        Launch::within(Rc::new(Embedded("scripts/examples")), "demo.lua")
    }

    /// For a script among some files. Its runs cast in their own scene, print to standard error, and read storage
    /// from those files but write none.
    pub fn within(files: Rc<dyn Files>, main: &str) -> Launch {
        Launch {
            assets: Assets::new(files.clone()),
            casts: Rc::new(OwnScene),
            storage: Rc::new(FileStorage { files, writes: false }),
            log: Rc::new(StandardError),
            loads: Loads::default(),
            main: main.to_owned(),
            size: UVec2::new(1280, 720),
            seed: 0,
            sequence: None,
            last_module: None,
            off_air: OffAir::default(),
            keeps_source_map: false,
            shields_sequence: false,
        }
    }

    /// Sets whether `storage.save` reaches the script's folder.
    pub fn writing(self, writes: bool) -> Launch {
        Launch { storage: Rc::new(FileStorage { files: self.assets.files().clone(), writes }), ..self }
    }

    /// The same, for runs that nothing will draw, and whose images therefore need not be decoded.
    pub fn never_drawn(self) -> Launch {
        Launch { assets: self.assets.without_pixels(), ..self }
    }

    /// The same, but its runs print nothing, store nothing, and do not ask a game for casts.
    pub fn silent(&self) -> Launch {
        let launch = Launch { log: Rc::new(NoLog), casts: Rc::new(OwnScene), loads: Loads::default(), ..self.clone() };
        launch.writing(false)
    }

    /// The same, but it plays one sequence from time 0, and no handler or task may start another over it.
    pub fn playing_alone(&self, sequence: &str) -> Launch {
        Launch { sequence: Some(sequence.to_owned()), shields_sequence: true, ..self.clone() }
    }

    /// The Lua files on the disk that have been asked for so far.
    pub fn lua_files(&self) -> Vec<PathBuf> {
        let is_lua = |path: &&PathBuf| path.extension().is_some_and(|it| it == "lua") || path.ends_with(&self.main);
        self.assets.stamps().keys().filter(is_lua).cloned().collect()
    }

    /// The string literals in those files, each as its file's name and the string.
    pub fn strings(&self) -> Vec<(String, String)> {
        let mut strings = Vec::new();
        for path in self.lua_files() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let Ok(Some(text)) = self.assets.text_if_present(&path.to_string_lossy()) else { continue };
            for string in tokens(&text).flatten().filter_map(|token| token.string()) {
                strings.push((name.to_string(), string));
            }
        }
        strings
    }

    /// Whether it differs from an earlier version in nothing but comments and spacing.
    pub fn has_same_code(&self, earlier: &Launch) -> bool {
        self.assets.is_unchanged_since(&earlier.assets, is_same_code)
    }
}
