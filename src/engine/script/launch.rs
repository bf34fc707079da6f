//! All that a run depends on, apart from its input: a few settings, and the four ports to the outside.

use std::path::Path;
use std::rc::Rc;

use glam::UVec2;

use super::outside::{Log, StandardError};
use super::storage::{FileStorage, Loads, Storage};
use crate::engine::assets::{Assets, Embedded, Files, Folder};
use crate::engine::error::Error;
use crate::engine::lexer::{is_same_code, tokens};
use crate::engine::scene::{Casts, OwnScene};
use crate::engine::views::OffAir;

#[derive(Clone)]
pub struct Launch {
    /// The files port, behind the cache of one version of the script.
    pub assets: Assets,
    pub casts: Rc<dyn Casts>,
    pub storage: Rc<dyn Storage>,
    pub log: Rc<dyn Log>,
    /// What `storage.load` has given so far, which a replay is given again.
    pub loads: Loads,
    /// The main script's name among the files.
    pub main: String,
    pub size: UVec2,
    pub seed: u64,
    /// A sequence to play from time 0.
    pub sequence: Option<String>,
    /// A module to require after the main script, as if that ended with the line for it.
    pub last_module: Option<String>,
    /// The cameras that film though they are not live.
    pub off_air: OffAir,
    /// Whether its runs note which line made what, for writing back.
    pub keeps_ledger: bool,
    /// Whether handlers and tasks are kept from starting another sequence over the one that plays.
    pub shields_sequence: bool,
}

impl Launch {
    pub fn of(script: &Path) -> Result<Launch, Error> {
        let path = std::path::absolute(script).map_err(|cause| Error::file(script.display(), cause))?;
        let path = if path.is_dir() { path.join("main.lua") } else { path };
        let (folder, main) = path
            .parent()
            .zip(path.file_name().and_then(|name| name.to_str()))
            .ok_or_else(|| Error::file(script.display(), "this is no script's name"))?;
        Ok(Launch::within(Rc::new(Folder(folder.to_owned())), main))
    }

    pub fn demo() -> Launch {
        Launch::within(Rc::new(Embedded("scripts/examples")), "demo.lua")
    }

    /// It casts in its own scene, prints to standard error, and reads storage from among its files but writes none.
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
            keeps_ledger: false,
            shields_sequence: false,
        }
    }

    /// Says whether `storage.save` reaches the script's folder.
    pub fn writing(self, writes: bool) -> Launch {
        Launch { storage: Rc::new(FileStorage { files: self.assets.files().clone(), writes }), ..self }
    }

    /// The same, but it prints nothing and stores nothing.
    pub fn silent(&self) -> Launch {
        struct Nowhere;
        impl Log for Nowhere {
            fn print(&self, _: &[u8]) {}
        }
        Launch { log: Rc::new(Nowhere), casts: Rc::new(OwnScene), loads: Loads::default(), ..self.clone() }
            .writing(false)
    }

    /// The same, but it plays one sequence from time 0, and no handler or task may start another over it.
    pub fn playing_alone(&self, sequence: &str) -> Launch {
        Launch { sequence: Some(sequence.to_owned()), shields_sequence: true, ..self.clone() }
    }

    /// Each string that is written in the Lua files read so far, after its file's name.
    pub fn strings(&self) -> Vec<(String, String)> {
        let mut strings = Vec::new();
        for path in self.assets.stamps().into_keys() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !name.ends_with(".lua") && name != self.main {
                continue;
            }
            let Ok(Some(text)) = self.assets.text_if_present(&path.to_string_lossy()) else { continue };
            let written = tokens(&text).flatten().filter_map(|token| token.string());
            strings.extend(written.map(|string| (name.to_string(), string)));
        }
        strings
    }

    /// Whether it differs from an earlier version in nothing but comments and spacing.
    pub fn has_same_code(&self, earlier: &Launch) -> bool {
        self.assets.matches(&earlier.assets, is_same_code)
    }
}
