//! Finds the voice of a line of dialogue: the file in `voices/` that is named for the line's id.

mod earlier_id;
mod id;
mod literals;
mod scratch;
mod typos;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Assets, Sound};
use crate::engine::error::Result;
use earlier_id::SearchCache;
pub use earlier_id::{EarlierId, orphaned_voice_error};
pub use id::default_id;
use literals::Literals;
pub use scratch::{SCRATCH_LIST, ScratchVoice};

/// The kinds of file that a line's voice is looked for in, in order.
const VOICE_FORMATS: [&str; 8] = ["wav", "flac", "ogg", "mp3", "aiff", "aif", "m4a", "opus"];

/// What has been worked out about the lines of one version of a script.
#[derive(Default)]
pub(super) struct LineCache {
    voice_ids: OnceCell<BTreeSet<String>>,
    literals: OnceCell<Literals>,
    /// The entries of the list of scratch voices, by their files.
    scratch_entries: OnceCell<BTreeMap<String, Vec<ScratchVoice>>>,
    /// The first text that has been said with each id that has a voice.
    first_texts: RefCell<BTreeMap<String, String>>,
    searches: SearchCache,
}

pub struct VoiceFile {
    /// As the script would name it.
    pub file: String,
    pub sound: Arc<Sound>,
}

impl Assets {
    /// The file in `voices/` that has this id. A recording comes before a scratch voice.
    pub fn voice_file(&self, id: &str) -> Result<Option<VoiceFile>> {
        let mut found: Option<VoiceFile> = None;
        for format in VOICE_FORMATS {
            let file = format!("voices/{id}.{format}");
            let Some(sound) = self.sound_if_present(&file)? else { continue };
            // Telling a scratch voice takes reading it, which is worth doing only once there is another to choose.
            let has_recording = found.as_ref().is_some_and(|voice| self.scratch_voice(&voice.file).is_none());
            if has_recording {
                break;
            }
            let may_be_scratch = !self.scratch_entries(&file).is_empty();
            found = Some(VoiceFile { file, sound });
            if !may_be_scratch {
                break;
            }
        }
        Ok(found)
    }

    /// The ids that `voices/` has a file for.
    pub fn voice_ids(&self) -> &BTreeSet<String> {
        self.cache.lines.voice_ids.get_or_init(|| {
            let mut ids = BTreeSet::new();
            for name in self.files.neighbours(&self.files.resolve("voices/any")) {
                if let Some((id, format)) = name.rsplit_once('.')
                    && VOICE_FORMATS.contains(&format)
                {
                    ids.insert(id.to_owned());
                }
            }
            ids
        })
    }

    /// Records that a line with a voice is said. If another text was said with the same id, and the source has both of
    /// them written out, returns that text.
    pub fn other_text_with_id(&self, id: &str, text: &str) -> Option<String> {
        let first = self.cache.lines.first_texts.borrow_mut().entry(id.into()).or_insert_with(|| text.into()).clone();
        let is_written = |text: &str| self.literals().texts.contains(text);
        (first != text && is_written(&first) && is_written(text)).then_some(first)
    }

    fn literals(&self) -> &Literals {
        self.cache.lines.literals.get_or_init(|| Literals::of(self))
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use crate::engine::assets::{Assets, Folder, REMEMBERED_SOUNDS, Stamp};

    #[test]
    fn lines_with_no_voice_take_bounded_memory_and_a_new_file_is_still_a_save() {
        let folder = tempfile::tempdir().unwrap();
        let assets = Assets::new(Rc::new(Folder(folder.path().into())));
        for number in 0..REMEMBERED_SOUNDS {
            assert!(assets.voice_file(&number.to_string()).unwrap().is_none());
        }
        assert_eq!(assets.stamps().len(), REMEMBERED_SOUNDS + 1);
        std::fs::create_dir(folder.path().join("voices")).unwrap();
        assert!(assets.stamps().iter().any(|(path, stamp)| Stamp::of(path) != *stamp));
    }
}
