//! Decides when files that have changed count as saved. It reads no clock and no file: its caller gives it both.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind};

use crate::engine::assets::Stamps;

/// How long files must stay the same to count as saved.
const SETTLE: Duration = Duration::from_millis(12);
/// The same, when one of them is empty, absent or still open for writing.
const SETTLE_UNFINISHED: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Debouncer {
    /// The names of the files that have been written to and not yet closed.
    open_files: BTreeSet<OsString>,
    waiting: Option<Change>,
    /// The change that was last reported. The files of a save that failed go on differing from those that were read,
    /// and must not be reported again and again.
    reported: Stamps,
}

/// Files that differ from when they were read.
struct Change {
    files: Stamps,
    /// When they were first seen to differ.
    began: Instant,
    /// Since when they have been as they are.
    unchanged_since: Instant,
}

impl Debouncer {
    /// Notes which files are open for writing.
    pub fn note_event(&mut self, event: &notify::Event) {
        for name in event.paths.iter().filter_map(|path| path.file_name()) {
            match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Remove(_) => {
                    self.open_files.remove(name);
                }
                // Only Linux reports the close.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    self.open_files.insert(name.into());
                }
                _ => {}
            }
        }
    }

    /// Whether there is a change that has yet to settle.
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// Whether there is a change that may be about to settle. A file that never stops changing soon ceases to count.
    pub fn is_settling(&self, now: Instant) -> bool {
        self.waiting.as_ref().is_some_and(|change| now - change.began < 2 * SETTLE)
    }

    /// Takes one look at the files, and returns whether a save has just settled.
    ///
    /// `changed` are those whose stamps differ from `read`. `last_event` is the time of an event that prompted the look.
    pub fn is_saved(&mut self, read: &Stamps, changed: Stamps, last_event: Option<Instant>, now: Instant) -> bool {
        if changed == self.reported || (changed.is_empty() && self.has_report_been_read(read)) {
            self.waiting = None;
            self.reported = changed;
            return false;
        }
        let Some(change) = self.waiting.as_ref().filter(|change| change.files == changed) else {
            // Even an old change waits for one more look, since the event of a further write may be on its way.
            let began = self.waiting.as_ref().map_or(now, |earlier| earlier.began);
            self.waiting = Some(Change { files: changed, began, unchanged_since: last_event.unwrap_or(now) });
            return false;
        };
        let settle = if self.is_any_unfinished(&changed) { SETTLE_UNFINISHED } else { SETTLE };
        if now - change.unchanged_since < settle {
            return false;
        }
        self.open_files.clear();
        self.waiting = None;
        self.reported = changed;
        true
    }

    /// Whether the script has loaded the last save. If not, files that are put back as they were are a save too.
    fn has_report_been_read(&self, read: &Stamps) -> bool {
        self.reported.iter().all(|(path, reported)| read.get(path).is_none_or(|stamp| stamp == reported))
    }

    fn is_any_unfinished(&self, files: &Stamps) -> bool {
        files.iter().any(|(path, stamp)| {
            let is_open = path.file_name().is_some_and(|name| self.open_files.contains(name));
            is_open || stamp.is_absent_or_empty()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::engine::assets::Stamp;
    use crate::engine::watch::changed_files;

    /// One watched file, and a clock that the test moves.
    struct Watched {
        folder: tempfile::TempDir,
        read: Stamps,
        debouncer: Debouncer,
        now: Instant,
    }

    impl Watched {
        fn new() -> Watched {
            let folder = tempfile::tempdir().unwrap();
            let mut watched =
                Watched { folder, read: Stamps::new(), debouncer: Debouncer::default(), now: Instant::now() };
            watched.write("first");
            watched.load();
            watched
        }

        fn path(&self) -> PathBuf {
            self.folder.path().join("main.lua")
        }

        /// Each text in a test has its own length, so that the stamps differ however coarse the file system's clock is.
        fn write(&self, text: &str) {
            std::fs::write(self.path(), text).unwrap();
        }

        fn load(&mut self) {
            self.read.insert(self.path(), Stamp::of(&self.path()));
        }

        /// Looks once a millisecond. Returns how many milliseconds had passed at each save.
        fn saves_within(&mut self, milliseconds: u64) -> Vec<u64> {
            let mut saves = Vec::new();
            for passed in 0..milliseconds {
                if self.debouncer.is_saved(&self.read, changed_files(&self.read), None, self.now) {
                    saves.push(passed);
                }
                self.now += Duration::from_millis(1);
            }
            saves
        }
    }

    const NO_SAVE: [u64; 0] = [];

    #[test]
    fn writes_in_quick_succession_are_one_save_even_if_it_fails() {
        let mut watched = Watched::new();
        watched.write("second");
        assert_eq!(watched.saves_within(10), NO_SAVE);
        assert!(watched.debouncer.is_settling(watched.now));
        watched.write("the third");
        assert_eq!(watched.saves_within(1000), [12]);
        watched.load();
        assert_eq!(watched.saves_within(1000), NO_SAVE);
    }

    #[test]
    fn a_file_that_is_absent_or_empty_for_a_while_is_one_save() {
        let mut watched = Watched::new();
        std::fs::remove_file(watched.path()).unwrap();
        assert_eq!(watched.saves_within(600), NO_SAVE);
        assert!(!watched.debouncer.is_settling(watched.now));
        watched.write("");
        assert_eq!(watched.saves_within(600), NO_SAVE);
        watched.write("second");
        assert_eq!(watched.saves_within(1000), [12]);
    }

    #[test]
    fn a_file_that_stays_empty_is_saved_in_the_end() {
        let mut watched = Watched::new();
        watched.write("");
        assert_eq!(watched.saves_within(1000), [700]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_is_half_written_is_saved_once_it_is_closed() {
        let mut watched = Watched::new();
        let path = watched.path();
        let event = |kind| notify::Event::new(kind).add_path(path.clone());
        watched.write("second");
        watched.debouncer.note_event(&event(EventKind::Modify(ModifyKind::Data(notify::event::DataChange::Any))));
        assert_eq!(watched.saves_within(600), NO_SAVE);
        watched.debouncer.note_event(&event(EventKind::Access(AccessKind::Close(AccessMode::Write))));
        assert_eq!(watched.saves_within(1000), [0]);
    }
}
