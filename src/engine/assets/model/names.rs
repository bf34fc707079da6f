//! Reads the words in the names of bones, morphs and clips, however a rig spells them.

/// What a clip is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClipRole {
    Idle,
    Walk,
    Run,
    Talk,
}

impl ClipRole {
    pub(super) const ALL: [ClipRole; 4] = [ClipRole::Idle, ClipRole::Walk, ClipRole::Run, ClipRole::Talk];

    /// Whether the words of a clip's name have one for this role.
    pub(super) fn fits(self, words: &[String]) -> bool {
        let known: &[&str] = match self {
            ClipRole::Idle => &["idle", "stand", "standing"],
            ClipRole::Walk => &["walk", "walking"],
            ClipRole::Run => &["run", "running"],
            ClipRole::Talk => &["talk", "talking"],
        };
        has_any(words, known)
    }
}

/// A name without any prefix such as `mixamorig:` or `Armature|`.
pub fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// A name's words in lower case, without its namespace. `b_HeadTop_05` has `b`, `head` and `top`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in without_namespace(name).chars() {
        if !letter.is_alphabetic() || (letter.is_uppercase() && previous.is_lowercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}
