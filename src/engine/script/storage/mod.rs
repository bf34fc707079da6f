//! `storage.load` and `storage.save`. They use the disk only in a live run: a replay loads what the first run did.

mod files;
mod loads;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Launch, Mode};
use crate::engine::assets::{Assets, decode_utf8};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::files::Checksum;
use crate::engine::value::Value;
use files::is_lua;
pub use files::{FileStorage, Storage};
pub use loads::{Loads, Stored};

/// What a run has saved, by file. It stands for the disk if the storage does not write, or if the run is a replay.
pub type Unwritten = BTreeMap<PathBuf, Rc<Value>>;

/// One run's use of its storage.
pub struct Store {
    storage: Rc<dyn Storage>,
    assets: Assets,
    loads: Loads,
    pub unwritten: Unwritten,
}

impl Store {
    pub fn new(launch: &Launch) -> Store {
        Store {
            storage: launch.storage.clone(),
            assets: launch.assets.clone(),
            loads: launch.loads.clone(),
            unwritten: BTreeMap::new(),
        }
    }

    /// Nil if there is no such file.
    pub fn load(&mut self, name: &str, mode: Mode, epoch: u64) -> Result<Value> {
        let path = self.storage.locate(name)?;
        let is_live = mode == Mode::Live;
        let saves_are_on_disk = is_live && self.storage.writes() && !self.loads.history.is_recorded;
        if !saves_are_on_disk && let Some(saved) = self.unwritten.get(&path) {
            return Ok(Value::clone(saved));
        }

        let log = if epoch == 0 { &self.loads.top_level } else { &self.loads.ticks };
        if !is_live
            && let Some(earlier) = log.latest(&path, epoch).or_else(|| self.loads.top_level.latest(&path, epoch))
        {
            return Ok(earlier);
        }

        let value = match self.read(name, &path)? {
            Some(bytes) => Value::parse_json(name, 1, decode_utf8(name, &bytes)?)?,
            None => Value::Nil,
        };
        log.add(path, epoch, &value);
        Ok(value)
    }

    pub fn save(&mut self, name: &str, value: &Value, mode: Mode) -> Result<()> {
        let path = self.storage.locate(name)?;
        let json = value.to_json()?;
        ensure!(!is_lua(&path), "storage cannot write a Lua file");
        let text = format!("{json:#}\n");
        // The text is parsed back, so that a load gives the same from memory as it would from the disk.
        self.unwritten.insert(path.clone(), Rc::new(Value::parse_json(name, 1, &text)?));

        let history = &self.loads.history;
        let is_replay = mode != Mode::Live || (history.is_recorded && !history.is_taken_over.get());
        if is_replay || !self.storage.writes() {
            return Ok(());
        }
        let last_written = history.last_written.borrow().get(&path).copied();
        if last_written.is_none() {
            // A recording needs the file as it was, since it may be replayed with a script that loads the file first.
            self.read(name, &path)?;
        }
        if self.storage.write(&path, &text, last_written)? {
            history.last_written.borrow_mut().insert(path, Checksum::of(text.as_bytes()));
        }
        // The change of the file must cause no reload.
        self.assets.accept_own_write(name);
        Ok(())
    }

    /// A file's bytes, from the recording if that has them. It notes how the file was when it was first read.
    fn read(&self, name: &str, path: &Path) -> Result<Option<Vec<u8>>> {
        let history = &self.loads.history;
        let recorded_name = normalized(name);
        if history.is_recorded
            && let Some(recorded) = history.original(&recorded_name)
        {
            return Ok(recorded.text.map(String::into_bytes));
        }
        let bytes = self.storage.read(path).map_err(|cause| Error::file(name, cause))?;
        let text = bytes.as_ref().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        history.add_original(Stored { name: recorded_name, text });
        Ok(bytes)
    }
}

/// A file's name with `/` between its parts, and no `.` among them.
fn normalized(name: &str) -> String {
    let parts = Path::new(name).iter().map(|part| part.to_string_lossy());
    parts.filter(|part| part != ".").collect::<Vec<_>>().join("/")
}
