//! The list of scratch voices, which are spoken by a synthesiser until there is a recording. It tells the two apart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::assets::Assets;
use crate::engine::files::Checksum;

/// It has a line of JSON for each voice, and is only ever added to.
pub const SCRATCH_LIST: &str = "voices/scratch.jsonl";

/// An entry of the list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScratchVoice {
    /// As the script names it.
    pub file: String,
    pub actor: String,
    pub text: String,
    /// The espeak-ng voice, if the user chose one.
    pub voice: Option<String>,
    /// The file's [`Checksum`] when it was written, as text.
    pub checksum: String,
}

impl Assets {
    /// The list's entries for a file, oldest first.
    pub fn scratch_entries(&self, file: &str) -> &[ScratchVoice] {
        let by_file = self.cache.lines.scratch_entries.get_or_init(|| self.read_scratch_list());
        by_file.get(file).map_or(&[], Vec::as_slice)
    }

    /// A file's entry, if it is a scratch voice that nothing has been saved over. It reads the file to find out.
    pub fn scratch_voice(&self, file: &str) -> Option<&ScratchVoice> {
        let entries = self.scratch_entries(file);
        if entries.is_empty() {
            return None;
        }
        let bytes = self.files.read(&self.files.resolve(file)).ok()??;
        let checksum = Checksum::of(&bytes).to_string();
        entries.iter().rfind(|entry| entry.checksum == checksum)
    }

    /// A voice whose entry is damaged counts as a recording, which is the safe mistake.
    fn read_scratch_list(&self) -> BTreeMap<String, Vec<ScratchVoice>> {
        let list = self.text_if_present(SCRATCH_LIST).ok().flatten().unwrap_or_default();
        let mut by_file = BTreeMap::<String, Vec<ScratchVoice>>::new();
        for line in list.lines() {
            if let Ok(entry) = serde_json::from_str::<ScratchVoice>(line) {
                by_file.entry(entry.file.clone()).or_default().push(entry);
            }
        }
        by_file
    }
}
