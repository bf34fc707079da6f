//! The list of the scratch voices that have been spoken, by which they are told from recordings.

use serde::{Deserialize, Serialize};

use crate::engine::assets::Assets;

/// It has a line of JSON for each voice, and is only ever added to.
pub const SCRATCH_LIST: &str = "voices/scratch.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scratch {
    /// As the script names it.
    pub file: String,
    pub actor: String,
    pub text: String,
    /// The espeak-ng voice, if the user chose one.
    pub voice: Option<String>,
    pub checksum: String,
}

impl Scratch {
    pub fn checksum_of(bytes: &[u8]) -> String {
        format!("{}-{:08x}", bytes.len(), crc32fast::hash(bytes))
    }
}

impl Assets {
    /// The list's entries for a file, oldest first.
    pub fn scratch_entries(&self, file: &str) -> &[Scratch] {
        let by_file = self.shelf.lines.scratch.get_or_init(|| {
            let mut by_file = std::collections::BTreeMap::<String, Vec<Scratch>>::new();
            // A voice whose entry is damaged counts as a recording, which is the safe mistake.
            let list = self.text_if_present(SCRATCH_LIST).ok().flatten().unwrap_or_default();
            for entry in list.lines().filter_map(|line| serde_json::from_str::<Scratch>(line).ok()) {
                by_file.entry(entry.file.clone()).or_default().push(entry);
            }
            by_file
        });
        by_file.get(file).map_or(&[], Vec::as_slice)
    }

    /// What a file says, if it is a scratch voice that nothing has been saved over. It reads the file to find out.
    pub fn scratch(&self, file: &str) -> Option<&Scratch> {
        let entries = Some(self.scratch_entries(file)).filter(|entries| !entries.is_empty())?;
        let checksum = Scratch::checksum_of(&self.files().read(&self.files().resolve(file)).ok()??);
        entries.iter().rfind(|entry| entry.checksum == checksum)
    }
}
