//! The strings that are written out in the Lua and JSON files of a script's folder.
//!
//! They tell which lines a project has without playing it, so branches that are not taken count, and so do other
//! scripts that share its voices. A backup of the script is set apart, since it still has each typo that has been mended.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use crate::engine::assets::{Assets, decode_file};
use crate::engine::lexer::{Token, tokens};

/// A script may lie in a folder with much else, so the search ends after this many files and folders, or bytes of text.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: usize = 32 << 20;
/// A Lua file that has not been loaded is taken for a backup if the loaded ones have this share of its strings.
const BACKUP_SHARE: f64 = 0.75;

#[derive(Default)]
pub struct Literals {
    pub texts: BTreeSet<String>,
    /// Those of the files that look like backups, which are not among the others.
    pub in_backups: BTreeSet<String>,
    /// Those that follow `id =` or `voice =`, and those that follow `name =`.
    ids_and_voices: BTreeSet<String>,
    pub names: BTreeSet<String>,
    /// The letters in them that are not ASCII.
    pub other_letters: BTreeSet<char>,
}

impl Literals {
    /// The files are not watched for this. Of one that has been loaded, it takes the text that was loaded.
    pub fn of(assets: &Assets) -> Literals {
        let mut literals = Literals::default();
        let mut not_loaded = Vec::new();
        let mut bytes_read = 0;
        for path in source_files(assets) {
            let loaded = assets.shelf.texts.borrow().get(&path).cloned().flatten();
            let is_loaded = loaded.is_some();
            let read = || Some(decode_file("", &assets.files().read(&path).ok()??).ok()?.into());
            let Some(text) = loaded.or_else(read) else { continue };
            bytes_read += text.len();
            if bytes_read > MOST_BYTES {
                break;
            }
            let is_lua = path.extension().is_some_and(|extension| extension == "lua");
            if is_lua && is_loaded {
                literals.add_lua(&text);
            } else if is_lua {
                let mut own = Literals::default();
                own.add_lua(&text);
                not_loaded.push(own);
            } else if let Ok(json) = serde_json::from_str(&text) {
                literals.add_json("", &json);
            }
        }
        let (backups, other_scripts): (Vec<_>, Vec<_>) = not_loaded.into_iter().partition(|own| {
            let shared = own.texts.intersection(&literals.texts).count();
            shared as f64 >= BACKUP_SHARE * own.texts.len() as f64
        });
        literals.in_backups = backups.into_iter().flat_map(|own| own.texts).collect();
        for own in other_scripts {
            literals.texts.extend(own.texts);
            literals.ids_and_voices.extend(own.ids_and_voices);
            literals.names.extend(own.names);
            literals.other_letters.extend(own.other_letters);
        }
        literals
    }

    /// Whether a line is given this id, or a voice whose file has it.
    pub fn has_id_or_voice(&self, id: &str) -> bool {
        self.ids_and_voices.iter().any(|given| given.contains(id))
    }

    /// `key` is the name of the field whose value it is, if any.
    fn add(&mut self, key: &str, text: String) {
        match key {
            "id" | "voice" => self.ids_and_voices.insert(text.clone()),
            "name" => self.names.insert(text.clone()),
            _ => false,
        };
        self.other_letters.extend(text.chars().filter(|letter| !letter.is_ascii()));
        self.texts.insert(text);
    }

    fn add_lua(&mut self, source: &str) {
        let tokens: Vec<Token> = tokens(source).flatten().collect();
        for (index, token) in tokens.iter().enumerate() {
            let Some(text) = token.string() else { continue };
            let key = match &tokens[..index] {
                [.., key, sign] if sign.text == "=" => key.text,
                _ => "",
            };
            self.add(key, text);
        }
    }

    fn add_json(&mut self, key: &str, json: &serde_json::Value) {
        match json {
            serde_json::Value::String(text) => self.add(key, text.clone()),
            serde_json::Value::Array(items) => items.iter().for_each(|item| self.add_json("", item)),
            serde_json::Value::Object(fields) => fields.iter().for_each(|(key, value)| self.add_json(key, value)),
            _ => {}
        }
    }
}

/// The .lua and .json files in the script's folder and below it, the nearest first.
fn source_files(assets: &Assets) -> Vec<PathBuf> {
    let files = assets.files();
    let mut found = Vec::new();
    let mut folders = VecDeque::from([String::new()]);
    let mut entries = 0;
    while let Some(folder) = folders.pop_front().filter(|_| entries < MOST_ENTRIES) {
        let mut names = files.neighbours(&files.resolve(&format!("{folder}any")));
        names.sort();
        entries += names.len();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            match name.rsplit_once('.') {
                Some((_, "lua" | "json")) => found.push(files.resolve(&format!("{folder}{name}"))),
                Some(_) => {}
                None => folders.push_back(format!("{folder}{name}/")),
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_have_the_values_that_lua_gives_them() {
        let mut literals = Literals::default();
        literals.add_lua("f('a\\'b\\n\\65\\x42\\u{e9}\\z \r\n c\\\\', [==[\r\nd\\n]==], { id = \"e\" }) -- 'f'");
        assert_eq!(Vec::from_iter(literals.texts), ["a'b\nABéc\\", "d\\n", "e"]);
        assert_eq!(Vec::from_iter(literals.ids_and_voices), ["e"]);
    }
}
