//! The Lua state: its sandbox, the one door between it and the world, and the tick that runs both.

mod api;
mod convert;
mod data;
mod fault;
#[cfg(test)]
mod fuzz;
mod host;
mod pattern;
mod sandbox;
mod snapshot;
mod storage;
mod tasks;
mod tick;

use std::cell::{Ref, RefMut};
use std::path::Path;
use std::rc::Rc;

use glam::UVec2;
use mlua::Lua;

use crate::assets::{Assets, Root};
use crate::director::World;
use crate::error::Error;
use crate::value::NodeId;
pub use fault::Fault;
use host::Host;
pub use snapshot::Snapshot;
use snapshot::State;
pub use storage::StorageLog;

/// All that a run depends on, apart from its input.
#[derive(Clone)]
pub struct Launch {
    pub assets: Assets,
    /// The main script's name within the assets' folder.
    pub main: String,
    pub size: UVec2,
    pub seed: u64,
    /// A sequence to play from time 0.
    pub sequence: Option<String>,
    /// Whether `storage.save` reaches the disk.
    pub writes: bool,
    pub storage: StorageLog,
}

impl Launch {
    pub fn of(script: &Path) -> Result<Launch, Error> {
        let path = std::path::absolute(script).map_err(|cause| Error::file(script.display(), cause))?;
        let path = if path.is_dir() { path.join("main.lua") } else { path };
        let (folder, main) = path
            .parent()
            .zip(path.file_name().and_then(|name| name.to_str()))
            .ok_or_else(|| Error::file(script.display(), "this is no script's name"))?;
        Ok(Launch::within(Root::Folder(folder.to_owned()), main))
    }

    pub fn demo() -> Launch {
        Launch::within(Root::Embedded("scripts/examples"), "demo.lua")
    }

    fn within(root: Root, main: &str) -> Launch {
        let (assets, size) = (Assets::new(root), UVec2::new(1280, 720));
        Launch {
            assets,
            main: main.to_owned(),
            size,
            seed: 0,
            sequence: None,
            writes: false,
            storage: StorageLog::default(),
        }
    }
}

/// Whether a stretch of a run is happening, or has happened before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// It prints, as a saved script's top level does, but stores nothing and loads what the first run did.
    Rerun,
    /// It does not print either.
    Replay,
}

/// One version of a script, running.
pub struct Runtime {
    host: Rc<Host>,
    /// As its top level left it.
    base: Rc<State>,
    /// The state in which a sequence began, from the tick that began it until it is taken.
    pub checkpoint: Option<Snapshot>,
    cameras: Vec<NodeId>,
    /// Last, so that it closes after all that refers to it.
    lua: Lua,
}

impl Runtime {
    /// Runs the top level.
    pub fn load(launch: &Launch, mode: Mode) -> Result<Runtime, Fault> {
        let text = launch.assets.text_if_present(&launch.main)?.ok_or_else(|| launch.assets.missing(&launch.main))?;
        Runtime::of(launch, mode, &text)
    }

    /// What stands in for a script that has never yet run.
    pub fn empty(launch: &Launch) -> Result<Runtime, Fault> {
        Runtime::of(&Launch { sequence: None, ..launch.clone() }, Mode::Live, "")
    }

    fn of(launch: &Launch, mode: Mode, text: &str) -> Result<Runtime, Fault> {
        let lua = sandbox::open()?;
        let host = Rc::new(Host::new(&lua, launch, mode)?);
        api::install(&lua, &host)?;
        let chunk = sandbox::compile(&lua, &format!("@{}", launch.main), text)
            .map_err(|error| host.fault(&lua, None, &error))?;
        host.call::<()>(&lua, (chunk,))?;
        if let Some(name) = &launch.sequence {
            host.request_play(name.as_str().into(), data::Data::default(), launch.main.as_str().into());
        }
        host.check_request()?;
        host.world_mut().end_top_level();
        let base = Rc::new(host.settle()?);
        Ok(Runtime { host, base, checkpoint: None, cameras: Vec::new(), lua })
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.host.world()
    }

    pub fn world_mut(&mut self) -> RefMut<'_, World> {
        self.host.world_mut()
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.host.mode.set(mode);
    }

    /// Keeps `update` and `gui` handlers, and tasks, from starting a sequence over the one that plays.
    pub fn shield_sequence(&mut self, shielded: bool) {
        self.host.shielded.set(shielded);
    }

    /// What the user should know of that is no error, since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.host.notes.take()
    }
}
