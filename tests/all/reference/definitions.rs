//! Reads scripts/types. The reference is written from this, and the crate's own tests compare the Lua state with it.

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
    /// Its Lua type.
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
    paths.iter().map(|path| read_chapter(path)).collect()
}

/// The file's first paragraph is its introduction, and each later one is a declaration.
fn read_chapter(path: &Path) -> Chapter {
    let name = path.file_stem().unwrap().to_str().unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    let mut paragraphs = text.split("\n\n").map(|paragraph| Paragraph { lines: paragraph.lines().collect() });
    let head = paragraphs.next().unwrap();
    let is_module = head.lines[0] == format!("---@meta {name}");
    let intro = head.lines.iter().filter_map(|line| line.strip_prefix("-- ")).collect::<Vec<_>>().join("\n");

    let mut items = Vec::new();
    // A method belongs to the class that was declared last.
    let mut last_class = String::new();
    for paragraph in paragraphs {
        if let Some(class) = paragraph.class(is_module.then_some(name)) {
            last_class.clone_from(&class.name);
            items.push(Item::Class(class));
        } else if let Some(alias) = paragraph.alias() {
            items.push(Item::Alias(alias));
        } else if let Some(function) = paragraph.function(&last_class) {
            items.push(Item::Function(function));
        } else {
            let lines = &paragraph.lines;
            assert!(paragraph.code().starts_with("return "), "scripts/types/{name}.lua: cannot read {lines:#?}");
        }
    }
    Chapter { name: name.to_owned(), is_module, intro, items }
}

/// One declaration: its description, its tags, and perhaps a line of code.
struct Paragraph<'a> {
    lines: Vec<&'a str>,
}

impl Paragraph<'_> {
    /// The rest of each line that begins with `---` and then `tag`.
    fn tagged(&self, tag: &'static str) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(move |line| line.strip_prefix("---")?.strip_prefix(tag))
    }

    fn doc(&self) -> String {
        self.tagged("").filter(|line| !line.starts_with(['@', '|'])).collect::<Vec<_>>().join("\n")
    }

    fn code(&self) -> &str {
        self.lines.iter().find(|line| !line.starts_with("--")).copied().unwrap_or_default()
    }

    /// `module` is the file's name, if the file describes a module.
    fn class(&self, module: Option<&str>) -> Option<Class> {
        let header = self.tagged("@class ").next()?;
        let is_partial = header.starts_with("(partial) ");
        let header = header.trim_start_matches("(partial) ");
        let (name, parents) = header.split_once(": ").unwrap_or((header, ""));
        // Any other local variable only serves to declare the methods of values.
        let is_namespace = module == Some(name) || !self.code().starts_with("local ");
        let variable = self.code().trim_start_matches("local ").strip_suffix(" = {}");
        Some(Class {
            name: name.to_owned(),
            parents: parents.split_terminator(", ").map(str::to_owned).collect(),
            is_partial,
            doc: self.doc(),
            fields: self.tagged("@field ").map(named_entry).collect(),
            namespace: if is_namespace { variable.map(str::to_owned) } else { None },
        })
    }

    /// Its type is on the tag's own line, or on the `---|` lines that follow.
    fn alias(&self) -> Option<Entry> {
        let header = self.tagged("@alias ").next()?;
        let mut choices: Vec<&str> = self.tagged("| ").map(|line| line.trim_matches(['(', ')'])).collect();
        let (name, kind) = header.split_once(' ').unwrap_or((header, ""));
        if !kind.is_empty() {
            choices.insert(0, kind);
        }
        Some(Entry { name: name.to_owned(), kind: choices.join("|"), doc: self.doc() })
    }

    fn function(&self, class: &str) -> Option<Function> {
        let (path, _) = self.code().strip_prefix("function ")?.split_once('(')?;
        let name = match path.split_once(':') {
            Some((_, method)) => format!("{class}:{method}"),
            None => path.to_owned(),
        };
        Some(Function {
            name,
            doc: self.doc(),
            parameters: self.tagged("@param ").map(named_entry).collect(),
            results: self.tagged("@return ").map(result_entry).collect(),
        })
    }
}

/// Reads `NAME TYPE DESCRIPTION`.
fn named_entry(text: &str) -> Entry {
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (kind, doc) = rest.split_at(type_length(rest));
    Entry { name: name.to_owned(), kind: kind.to_owned(), doc: doc.trim().to_owned() }
}

/// Reads `TYPE NAME`.
fn result_entry(text: &str) -> Entry {
    let (kind, name) = text.split_at(type_length(text));
    Entry { name: name.trim().to_owned(), kind: kind.to_owned(), doc: String::new() }
}

/// The length of the type that a text begins with. A type has spaces only within brackets, or after a colon.
fn type_length(text: &str) -> usize {
    let mut depth = 0;
    for (index, letter) in text.char_indices() {
        match letter {
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            ' ' if depth == 0 && !text[..index].ends_with(':') => return index,
            _ => {}
        }
    }
    text.len()
}

pub fn classes(chapters: &[Chapter]) -> impl Iterator<Item = &Class> {
    let items = chapters.iter().flat_map(|chapter| &chapter.items);
    items.filter_map(|item| if let Item::Class(class) = item { Some(class) } else { None })
}
