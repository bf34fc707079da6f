//! Reads scripts/types. The reference is written from this, and the crate's own tests hold the Lua state against it.

use std::path::Path;

/// One file: a namespace, a module, or a family of classes.
pub struct Chapter {
    pub name: String,
    pub is_module: bool,
    pub intro: String,
    pub items: Vec<Item>,
}

pub enum Item {
    Class(Class),
    Function(Function),
    Alias(Entry),
}

/// A field, a parameter, a result or an alias.
#[derive(Clone)]
pub struct Entry {
    /// Ends in `?` if it may be left out.
    pub name: String,
    pub kind: String,
    pub doc: String,
}

pub struct Class {
    pub name: String,
    pub parents: Vec<String>,
    /// Whether a table may leave out the fields that it inherits.
    pub is_partial: bool,
    pub doc: String,
    pub fields: Vec<Entry>,
    /// The global or the module that it describes, unless it describes values.
    pub namespace: Option<String>,
}

pub struct Function {
    /// As in `wait`, `scene.box` or `Node:find`.
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Entry>,
    pub results: Vec<Entry>,
}

pub fn read() -> Vec<Chapter> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/types");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let chapter =
        |path: &Path| parse(path.file_stem().unwrap().to_str().unwrap(), &std::fs::read_to_string(path).unwrap());
    paths.iter().map(|path| chapter(path)).collect()
}

/// A type and the words after it. A type has spaces only within brackets, or after a colon.
fn split_kind(text: &str) -> (String, String) {
    let mut depth = 0;
    let end = text.char_indices().find(|(at, letter)| {
        depth += i32::from("([{<".contains(*letter)) - i32::from(")]}>".contains(*letter));
        *letter == ' ' && depth == 0 && !text[..*at].ends_with(':')
    });
    let (kind, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    (kind.to_owned(), rest.trim().to_owned())
}

fn entry(text: &str) -> Entry {
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (kind, doc) = split_kind(rest);
    Entry { name: name.to_owned(), kind, doc }
}

/// Each paragraph is one declaration: its words, its tags, and perhaps a line of code.
fn parse(name: &str, text: &str) -> Chapter {
    let mut paragraphs = text.split("\n\n").map(|paragraph| paragraph.lines().collect::<Vec<_>>());
    let head = paragraphs.next().unwrap();
    let is_module = head[0] == format!("---@meta {name}");
    let intro = head.iter().filter_map(|line| line.strip_prefix("-- ")).collect::<Vec<_>>().join("\n");
    let mut items = Vec::new();
    let mut owner = String::new();
    for lines in paragraphs {
        let tagged =
            |tag: &'static str| lines.iter().filter_map(move |line| line.strip_prefix("---")?.strip_prefix(tag));
        let doc = tagged("").filter(|line| !line.starts_with(['@', '|'])).collect::<Vec<_>>().join("\n");
        let code = lines.iter().find(|line| !line.starts_with("--")).copied().unwrap_or_default();
        if let Some(class) = tagged("@class ").next() {
            let bare = class.trim_start_matches("(partial) ");
            let (own, parents) = bare.split_once(": ").unwrap_or((bare, ""));
            let variable =
                code.strip_suffix(" = {}").filter(|it| is_module && own == name || !it.starts_with("local "));
            own.clone_into(&mut owner);
            items.push(Item::Class(Class {
                name: own.to_owned(),
                parents: parents.split_terminator(", ").map(str::to_owned).collect(),
                is_partial: bare != class,
                doc,
                fields: tagged("@field ").map(entry).collect(),
                namespace: variable.map(|it| it.trim_start_matches("local ").to_owned()),
            }));
        } else if let Some(alias) = tagged("@alias ").next() {
            let (name, kind) = alias.split_once(' ').unwrap_or((alias, ""));
            let more = tagged("| ").map(|line| line.trim_matches(['(', ')']));
            let kind = [kind].into_iter().filter(|it| !it.is_empty()).chain(more).collect::<Vec<_>>().join("|");
            items.push(Item::Alias(Entry { name: name.to_owned(), kind, doc }));
        } else if let Some((path, _)) = code.strip_prefix("function ").and_then(|it| it.split_once('(')) {
            let result = |(kind, name)| Entry { name, kind, doc: String::new() };
            items.push(Item::Function(Function {
                name: path.split_once(':').map_or(path.to_owned(), |(_, method)| format!("{owner}:{method}")),
                doc,
                parameters: tagged("@param ").map(entry).collect(),
                results: tagged("@return ").map(split_kind).map(result).collect(),
            }));
        } else {
            assert!(code.starts_with("return "), "scripts/types/{name}.lua: cannot read {lines:#?}");
        }
    }
    Chapter { name: name.to_owned(), is_module, intro, items }
}

pub fn classes(chapters: &[Chapter]) -> impl Iterator<Item = &Class> {
    let items = chapters.iter().flat_map(|chapter| &chapter.items);
    items.filter_map(|item| if let Item::Class(class) = item { Some(class) } else { None })
}
