//! JSON files inside the script's folder, and nowhere else.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::{Launch, Mode};
use crate::assets::{Assets, Root, decode_text};
use crate::error::{Error, Result, ensure};
use crate::files::{Draft, cannot_write};
use crate::value::Value;

/// What each load got, by file and by the scene's epoch, so that a replay gets the same.
pub type StorageLog = Rc<RefCell<BTreeMap<(PathBuf, u64), Value>>>;

pub struct Storage {
    assets: Assets,
    writes: bool,
    log: StorageLog,
    /// Saves that have not reached the disk.
    unwritten: BTreeMap<PathBuf, Value>,
}

impl Storage {
    pub fn new(launch: &Launch) -> Storage {
        let writes = launch.writes && matches!(launch.assets.root(), Root::Folder(_));
        Storage { assets: launch.assets.clone(), writes, log: launch.storage.clone(), unwritten: BTreeMap::new() }
    }

    fn confine(&self, name: &str) -> Result<PathBuf> {
        let plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(plain && Path::new(name).file_name().is_some(), "'{name}' is not a file inside the script's folder");
        let path = self.assets.root().resolve(name);
        if let Root::Folder(folder) = self.assets.root() {
            let existing = path.ancestors().find(|place| place.symlink_metadata().is_ok());
            let (real, folder) = (existing.and_then(|place| place.canonicalize().ok()), folder.canonicalize().ok());
            let inside = real.zip(folder).is_some_and(|(real, folder)| real.starts_with(folder));
            ensure!(inside, "'{name}' leads through a link to outside the script's folder");
        }
        Ok(path)
    }

    pub fn load(&mut self, name: &str, mode: Mode, epoch: u64) -> Result<Value> {
        let path = self.confine(name)?;
        let mut log = self.log.borrow_mut();
        let logged = log.range((path.clone(), 0)..=(path.clone(), epoch)).next_back().map(|(_, value)| value.clone());
        let unwritten = self.unwritten.get(&path).filter(|_| mode != Mode::Live || !self.writes);
        if let Some(value) = unwritten.cloned().or(logged.clone().filter(|_| mode != Mode::Live)) {
            return Ok(value);
        }
        let bytes = self.assets.root().read(&path).map_err(|cause| Error::file(name, cause))?;
        let value = bytes.map_or(Ok(Value::Nil), |bytes| Value::parse_json(name, 1, decode_text(name, &bytes)?))?;
        if logged.as_ref() != Some(&value) {
            log.insert((path, epoch), value.clone());
        }
        Ok(value)
    }

    pub fn save(&mut self, name: &str, value: &Value, mode: Mode) -> Result<()> {
        let (path, json) = (self.confine(name)?, value.to_json()?);
        ensure!(!path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lua")), "storage cannot write a Lua file");
        let text = format!("{json:#}\n");
        self.unwritten.insert(path.clone(), Value::parse_json(name, 1, &text)?);
        if !self.writes || mode != Mode::Live {
            return Ok(());
        }
        let before = self.assets.root().read(&path).map_err(|cause| cannot_write(Path::new(name), cause))?;
        if before.as_deref() == Some(text.as_bytes()) {
            return Ok(());
        }
        let draft = Draft::holding(&path, text.as_bytes())?;
        if let Some(before) = before {
            Draft::holding(&numbered_copy(&path), &before)?.commit()?;
        }
        draft.commit()?;
        self.assets.accept(name);
        Ok(())
    }
}

/// For `one.json`, a name such as `one.3.json` that is free and follows those in use.
fn numbered_copy(path: &Path) -> PathBuf {
    let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
    let numbered = |number: u64| path.with_extension(format!("{number}{extension}"));
    let taken = |number: u64| numbered(number).symlink_metadata().is_ok();
    // Doubling and then halving, so that a script which saves often does not pay for every earlier copy.
    let mut free =
        std::iter::successors(Some(1u64), |number| number.checked_mul(2)).find(|number| !taken(*number)).unwrap_or(1);
    let mut used = free / 2;
    while free - used > 1 {
        let middle = used.midpoint(free);
        *(if taken(middle) { &mut used } else { &mut free }) = middle;
    }
    numbered(free)
}
