//! The strings that are written out in the Lua and JSON files of a script's folder.
//!
//! They tell which lines a project has without playing it, so branches that are not taken count, and so do other
//! scripts that share its voices. A backup of the script is set apart, since it still has each typo that has been
//! fixed.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value as Json;

use crate::engine::assets::{Assets, Files, decode_file};
use crate::engine::lexer::{Token, tokens};

/// A script may lie in a folder with much else, so the search ends after this many files and folders, or bytes of text.
const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: usize = 32 << 20;
/// A Lua file that has not been loaded is taken for a backup if the loaded ones have this share of its strings.
const BACKUP_SHARE: f64 = 0.75;

#[derive(Default)]
pub struct Literals {
    /// All the strings, but for those that only backups have.
    pub texts: BTreeSet<String>,
    /// The strings of the files that look like backups.
    pub in_backups: BTreeSet<String>,
    /// The texts that follow `id =` or `voice =`.
    ids_and_voices: BTreeSet<String>,
    /// The texts that follow `name =`.
    pub names: BTreeSet<String>,
    pub non_ascii_letters: BTreeSet<char>,
}

impl Literals {
    /// The files are not watched for this. Of one that has been loaded, it takes the text that was loaded.
    pub fn of(assets: &Assets) -> Literals {
        let files = &*assets.files;
        let mut literals = Literals::default();
        let mut unloaded_scripts = Vec::new();
        let mut bytes_read = 0;
        for path in source_files(files) {
            let loaded = assets.cache.texts.borrow().get(&path).cloned().flatten();
            let is_loaded = loaded.is_some();
            let Some(text) = loaded.or_else(|| read_text(files, &path)) else { continue };
            bytes_read += text.len();
            if bytes_read > MAX_BYTES {
                break;
            }
            let is_lua = path.extension().is_some_and(|extension| extension == "lua");
            if is_lua && is_loaded {
                literals.add_lua(&text);
            } else if is_lua {
                let mut script = Literals::default();
                script.add_lua(&text);
                unloaded_scripts.push(script);
            } else if let Ok(json) = serde_json::from_str(&text) {
                literals.add_json("", &json);
            }
        }

        let (backups, other_scripts): (Vec<_>, Vec<_>) =
            unloaded_scripts.into_iter().partition(|script| script.is_backup_of(&literals));
        literals.in_backups = backups.into_iter().flat_map(|backup| backup.texts).collect();
        for script in other_scripts {
            literals.texts.extend(script.texts);
            literals.ids_and_voices.extend(script.ids_and_voices);
            literals.names.extend(script.names);
            literals.non_ascii_letters.extend(script.non_ascii_letters);
        }
        literals
    }

    /// Whether a line is given this id, or a voice whose file has it.
    pub fn has_id_or_voice(&self, id: &str) -> bool {
        self.ids_and_voices.iter().any(|given| given.contains(id))
    }

    /// Whether two texts differ within one literal, whose old version has gone from the source.
    ///
    /// Otherwise the script may put both of them together, as `"Take the " .. thing` does.
    pub fn has_edit(&self, old: &str, new: &str) -> bool {
        for piece in self.pieces() {
            // A single word may well be what the script puts in.
            if !piece.contains(' ') && piece != new {
                continue;
            }
            for (start, _) in new.match_indices(piece) {
                let before = &new[..start];
                let after = &new[start + piece.len()..];
                if let Some(old_piece) = old.strip_prefix(before).and_then(|rest| rest.strip_suffix(after))
                    && self.pieces().all(|other| other != old_piece)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Each text, and the parts of it that `string.format` leaves as they are.
    fn pieces(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().flat_map(|text| {
            let mut parts = text.split('%');
            let before_directives = parts.next();
            // A directive such as `%5.1f` ends at its letter.
            let after_directives = parts.filter_map(|part| {
                let (_, rest) = part.split_once(|letter: char| letter.is_ascii_alphabetic())?;
                Some(rest)
            });
            [text.as_str()].into_iter().chain(before_directives).chain(after_directives)
        })
    }

    fn is_backup_of(&self, loaded: &Literals) -> bool {
        let shared = self.texts.intersection(&loaded.texts).count();
        shared as f64 >= BACKUP_SHARE * self.texts.len() as f64
    }

    /// `key` is the name of the field whose value it is, if any.
    fn add(&mut self, key: &str, text: String) {
        if key == "id" || key == "voice" {
            self.ids_and_voices.insert(text.clone());
        } else if key == "name" {
            self.names.insert(text.clone());
        }
        self.non_ascii_letters.extend(text.chars().filter(|letter| !letter.is_ascii()));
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

    fn add_json(&mut self, key: &str, json: &Json) {
        match json {
            Json::String(text) => self.add(key, text.clone()),
            Json::Array(items) => {
                for item in items {
                    self.add_json("", item);
                }
            }
            Json::Object(fields) => {
                for (key, value) in fields {
                    self.add_json(key, value);
                }
            }
            _ => {}
        }
    }
}

fn read_text(files: &dyn Files, path: &Path) -> Option<Rc<str>> {
    let bytes = files.read(path).ok()??;
    Some(decode_file("", &bytes).ok()?.into())
}

/// The .lua and .json files in the script's folder and below it, the nearest first.
fn source_files(files: &dyn Files) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = VecDeque::from([String::new()]);
    let mut entries = 0;
    while entries < MAX_ENTRIES
        && let Some(folder) = folders.pop_front()
    {
        let mut names = files.neighbours(&files.resolve(&format!("{folder}any")));
        names.sort();
        entries += names.len();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            match name.rsplit_once('.') {
                Some((_, "lua" | "json")) => found.push(files.resolve(&format!("{folder}{name}"))),
                Some(_) => {}
                // A name with no extension is taken for a folder's.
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
