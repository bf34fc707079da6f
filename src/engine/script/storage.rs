//! `storage`: the port that keeps a script's JSON, and the record that lets a replay load what the first run did.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Launch, Mode};
use crate::engine::assets::{Assets, Files, decode_text};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::files::{
    Checksum, Draft, FolderLock, Written, backups_of, cannot_write, folder_of, real_path, write_backup,
};
use crate::engine::value::Value;

/// The backups that a file keeps: its version from before the latest run, and nine older ones.
const BACKUPS: usize = 10;

pub trait Storage {
    /// The one path for a name, or the reason why a script may not use it.
    fn locate(&self, name: &str) -> Result<PathBuf>;

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>>;

    /// Whether [`Storage::write`] may be called. If not, a save lasts only as long as the run.
    fn writes(&self) -> bool;

    /// Keeps a backup of what it replaces, unless that is `own`, which this run wrote. Returns whether it changed the
    /// file.
    fn write(&self, path: &Path, text: &str, own: Option<Checksum>) -> Result<bool>;
}

/// Storage among the script's own files, and nowhere else.
pub struct FileStorage {
    pub files: Rc<dyn Files>,
    pub writes: bool,
}

impl Storage for FileStorage {
    fn locate(&self, name: &str) -> Result<PathBuf> {
        let plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(plain && Path::new(name).file_name().is_some(), "'{name}' is not a file inside the script's folder");
        ensure!(!cfg!(windows) || is_plain_on_windows(name), "'{name}' is no name for a file on Windows");
        let path = self.files.resolve(name);
        if let Some(folder) = self.files.folder() {
            let existing = path.ancestors().find(|place| place.symlink_metadata().is_ok());
            let real = existing.and_then(|place| place.canonicalize().ok());
            let folder = folder.canonicalize().ok();
            let inside = real.zip(folder).is_some_and(|(real, folder)| real.starts_with(folder));
            ensure!(inside, "'{name}' leads through a link to outside the script's folder");
        }
        Ok(path)
    }

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        self.files.read(path)
    }

    fn writes(&self) -> bool {
        self.writes && self.files.folder().is_some()
    }

    fn write(&self, path: &Path, text: &str, own: Option<Checksum>) -> Result<bool> {
        let _lock = FolderLock::take(folder_of(path))?;
        let before = self.read(path).map_err(|cause| cannot_write(path, cause))?;
        if before.as_deref() == Some(text.as_bytes()) {
            return Ok(false);
        }
        let draft = Draft::holding(path, text.as_bytes())?;
        if let Some(before) = before.filter(|before| Some(Checksum::of(before)) != own) {
            let backup = write_backup(path, &before)?;
            // If the script's folder cannot be written, the backups are in no record, and so all of them stay.
            if let Some(folder) = self.files.folder() {
                prune_backups(folder, path, &backup, Checksum::of(&before)).ok();
            }
        }
        draft.commit().map(|()| true)
    }
}

/// Enters a file's latest backup in the record of the script's folder, and deletes the oldest of those in it. The
/// caller holds the lock of the file's own folder.
fn prune_backups(folder: &Path, path: &Path, latest: &Path, checksum: Checksum) -> Result<()> {
    let is_locked = real_path(folder) == real_path(folder_of(path));
    let _lock = (!is_locked).then(|| FolderLock::take(folder)).transpose()?;
    let mut written = Written::of(folder);
    written.insert(latest, checksum);
    let own: Vec<PathBuf> =
        backups_of(path).into_iter().map(|(_, backup)| backup).filter(|backup| written.is_unchanged(backup)).collect();
    for backup in own.iter().rev().skip(BACKUPS) {
        if std::fs::remove_file(backup).is_ok() {
            written.remove(backup);
        }
    }
    written.draft()?.commit()
}

/// Whether it is a Lua file on any system. Windows drops dots and spaces from a name's end, and takes what follows a
/// colon for a stream within the file.
fn is_lua(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [&*name, name.split(':').next().unwrap_or_default()]
        .iter()
        .any(|it| it.trim_end_matches(['.', ' ']).ends_with(".lua"))
}

/// Whether Windows takes each part of it as it is written, and none for a device.
fn is_plain_on_windows(name: &str) -> bool {
    name.split(['/', '\\']).filter(|part| *part != ".").all(|part| {
        let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
        let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
        !(part.contains(':') || part.ends_with(['.', ' ']) || is_port || ["con", "prn", "aux", "nul"].contains(&&*stem))
    })
}

/// A file as it was before a run changed it. A recording holds these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    #[serde(rename = "storage")]
    name: String,
    /// None if there was no such file. That is written as null, and may not be left out.
    #[serde(deserialize_with = "Option::deserialize")]
    text: Option<String>,
}

/// What each load got. Clones share it.
#[derive(Clone, Default)]
pub struct Loads {
    top_level: Rc<RefCell<BTreeMap<(PathBuf, u64), Value>>>,
    /// By file and by the scene's epoch. A load that got the same as the one before it is left out.
    ticks: Rc<RefCell<BTreeMap<(PathBuf, u64), Value>>>,
    history: Rc<History>,
}

/// What is known of the files, through all the seeks and the saves of the script since it was started.
#[derive(Default)]
struct History {
    /// In the order in which they were first used, and the place of each name among those.
    began_with: RefCell<Vec<Stored>>,
    places: RefCell<BTreeMap<String, usize>>,
    /// The text last written to each file.
    written: RefCell<BTreeMap<PathBuf, Checksum>>,
    /// Whether `began_with` is from a recording, and stands for the files.
    is_recorded: bool,
    /// Whether the user has taken over from that recording, so that saves are theirs and reach the disk.
    is_taken_over: Cell<bool>,
}

impl History {
    /// Only the first of each name counts.
    fn add(&self, stored: Stored) {
        let mut began_with = self.began_with.borrow_mut();
        self.places.borrow_mut().entry(stored.name.clone()).or_insert_with(|| {
            began_with.push(stored);
            began_with.len() - 1
        });
    }

    fn find(&self, name: &str) -> Option<Stored> {
        self.places.borrow().get(name).map(|place| self.began_with.borrow()[*place].clone())
    }
}

impl Loads {
    /// For a replay, which reads these in place of the files, and writes none.
    pub fn of_recording(stored: &[Stored]) -> Loads {
        let history = History { is_recorded: true, ..History::default() };
        stored.iter().for_each(|stored| history.add(stored.clone()));
        Loads { history: Rc::new(history), ..Loads::default() }
    }

    /// Lets saves reach the disk, though a recording is being replayed.
    pub fn take_over(&self) {
        self.history.is_taken_over.set(true);
    }

    /// The files that have been used so far, but for the first `skipped`.
    pub fn began_with(&self, skipped: usize) -> Vec<Stored> {
        self.history.began_with.borrow()[skipped..].to_vec()
    }

    /// For a version whose top level reads the files as they now are.
    pub fn with_new_top_level(&self) -> Loads {
        Loads { top_level: Rc::default(), ..self.clone() }
    }
}

/// Saves that are held in memory, because the storage does not write or because the run is a replay.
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
        let Launch { storage, assets, loads, .. } = launch.clone();
        Store { storage, assets, loads, unwritten: BTreeMap::new() }
    }

    pub fn load(&mut self, name: &str, mode: Mode, epoch: u64) -> Result<Value> {
        let path = self.storage.locate(name)?;
        let is_live = mode == Mode::Live;
        let is_on_disk = is_live && self.storage.writes() && !self.loads.history.is_recorded;
        if let Some(value) = self.unwritten.get(&path).filter(|_| !is_on_disk) {
            return Ok(Value::clone(value));
        }
        let own = if epoch == 0 { &self.loads.top_level } else { &self.loads.ticks };
        let [last, first] = [own, &self.loads.top_level].map(|loads| {
            loads.borrow().range((path.clone(), 0)..=(path.clone(), epoch)).next_back().map(|(_, value)| value.clone())
        });
        if let Some(value) = last.clone().or(first).filter(|_| !is_live) {
            return Ok(value);
        }
        let bytes = self.read(name, &path)?;
        let value = bytes.map_or(Ok(Value::Nil), |bytes| Value::parse_json(name, 1, decode_text(name, &bytes)?))?;
        if last.as_ref() != Some(&value) {
            own.borrow_mut().insert((path, epoch), value.clone());
        }
        Ok(value)
    }

    pub fn save(&mut self, name: &str, value: &Value, mode: Mode) -> Result<()> {
        let path = self.storage.locate(name)?;
        let json = value.to_json()?;
        ensure!(!is_lua(&path), "storage cannot write a Lua file");
        let text = format!("{json:#}\n");
        self.unwritten.insert(path.clone(), Rc::new(Value::parse_json(name, 1, &text)?));
        let history = &self.loads.history;
        let is_replay = mode != Mode::Live || (history.is_recorded && !history.is_taken_over.get());
        if is_replay || !self.storage.writes() {
            return Ok(());
        }
        let own = history.written.borrow().get(&path).copied();
        if own.is_none() {
            // For a recording, whose replay may be of a script that loads the file first.
            self.read(name, &path)?;
        }
        if self.storage.write(&path, &text, own)? {
            history.written.borrow_mut().insert(path, Checksum::of(text.as_bytes()));
        }
        self.assets.accept(name);
        Ok(())
    }

    /// A file's bytes, from the recording if that has them. It notes how the file was when it was first read.
    fn read(&self, name: &str, path: &Path) -> Result<Option<Vec<u8>>> {
        let history = &self.loads.history;
        let parts = Path::new(name).iter().map(|part| part.to_string_lossy()).filter(|part| part != ".");
        let plain_name = parts.collect::<Vec<_>>().join("/");
        if history.is_recorded
            && let Some(stored) = history.find(&plain_name)
        {
            return Ok(stored.text.map(String::into_bytes));
        }
        let bytes = self.storage.read(path).map_err(|cause| Error::file(name, cause))?;
        history
            .add(Stored { name: plain_name, text: bytes.as_ref().map(|it| String::from_utf8_lossy(it).into_owned()) });
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lua_file_is_known_under_each_name_that_windows_has_for_it() {
        for name in ["main.lua", "MAIN.LUA", "main.lua.", "main.lua . ", "main.lua::$DATA", "a/main.lua:x.json"] {
            assert!(is_lua(Path::new(name)), "{name}");
        }
        for name in ["main.lua.json", "lua", "main.lua/take.json", "12:30.json"] {
            assert!(!is_lua(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn names_that_windows_reads_as_something_else_are_told_apart() {
        for name in ["a.json.", "a /b.json", ".. /a.json", "a.json:b", "NUL", "takes\\con.json", "com1 .json"] {
            assert!(!is_plain_on_windows(name), "{name}");
        }
        for name in ["a.json", "./takes/a.b.json", "console.json", "com10.json"] {
            assert!(is_plain_on_windows(name), "{name}");
        }
    }
}
