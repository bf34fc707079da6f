//! Lays the definitions out as docs/reference.md.

use std::collections::BTreeMap;

use super::definitions::{Chapter, Class, Entry, Function, Item, classes};

/// The chapters, in the order of the page.
const ORDER: &str = "globals time scene node camera view path director rigs shots character switch switch.native \
                     game recorder input ui gizmo layers storage math vec3 quat mat4 options";

const HEAD: &str = "# API reference

<!-- Made from scripts/types by `UPDATE_REFERENCE=1 cargo test --test all reference`. Edit those files, not this one. -->

Every function, option and property. An editor with the Lua language server shows the same text as you type, in a
project made by `shotcaller new`. [Scripting](scripting.md) has the conventions: metres, degrees and seconds, with +Y up.
A `?` marks what may be left out or be nil.";

struct Page<'a> {
    classes: BTreeMap<&'a str, &'a Class>,
    /// Where each type is described.
    anchors: BTreeMap<&'a str, String>,
}

/// Whether it only says that its parents' fields may be left out, and so needs no section.
fn is_options(class: &Class) -> bool {
    class.is_partial && class.name.ends_with("Options")
}

/// Whether it is there for the language server alone, and is shown as part of its child.
fn is_components(name: &str) -> bool {
    name.ends_with(".components")
}

fn heading(class: &Class) -> String {
    format!("class {}", class.name)
}

pub fn write(chapters: &[Chapter]) -> String {
    let page = Page::new(chapters);
    let mut chapters: Vec<&Chapter> = chapters.iter().collect();
    chapters.sort_by_key(|chapter| ORDER.split(' ').position(|name| name == chapter.name).unwrap_or(usize::MAX));
    let link = |chapter: &&Chapter| format!("[{}](#{})", chapter.name, anchor(&chapter.name));
    let contents: Vec<String> = chapters.iter().map(link).collect();

    let mut blocks = vec![HEAD.to_owned(), contents.join(" · ")];
    for chapter in chapters {
        blocks.extend(page.chapter(chapter));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// A heading's anchor, as GitHub makes it.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace('.', "")
}

/// Each method gives blocks of Markdown, or a part of one.
impl<'a> Page<'a> {
    fn new(chapters: &'a [Chapter]) -> Page<'a> {
        let classes: BTreeMap<&str, &Class> = classes(chapters).map(|class| (&*class.name, class)).collect();
        let mut anchors = BTreeMap::new();
        for item in chapters.iter().flat_map(|chapter| &chapter.items) {
            let (name, heading) = match item {
                Item::Class(class) if is_options(class) => (&class.name, heading(classes[&*class.parents[0]])),
                Item::Class(class) if class.namespace.is_none() => (&class.name, heading(class)),
                Item::Alias(alias) => (&alias.name, format!("type {}", alias.name)),
                _ => continue,
            };
            anchors.insert(name.as_str(), anchor(&heading));
        }
        Page { classes, anchors }
    }

    fn chapter(&self, chapter: &Chapter) -> Vec<String> {
        let name = &chapter.name;
        let mut blocks = vec![format!("## {name}"), chapter.intro.clone()];
        if chapter.is_module {
            let variable = name.rsplit('.').next().unwrap();
            blocks.push(format!("`local {variable} = require(\"{name}\")`"));
        }
        for item in &chapter.items {
            blocks.extend(match item {
                Item::Class(class) => self.class(class),
                Item::Function(function) => self.function(function),
                Item::Alias(alias) => {
                    vec![format!("### type {}", alias.name), self.kind(&alias.kind), alias.doc.clone()]
                }
            });
        }
        blocks
    }

    /// A type, with its strings as code.
    fn kind(&self, kind: &str) -> String {
        let mut text = String::new();
        for (index, piece) in kind.split('"').enumerate() {
            let is_quoted = index % 2 == 1;
            text += &match piece {
                "`" if is_quoted => "`` \"`\" ``".to_owned(),
                _ if is_quoted => format!("`\"{piece}\"`"),
                _ => self.with_links(piece),
            };
        }
        text
    }

    /// Links each name that has a section, and escapes the punctuation between the names.
    fn with_links(&self, text: &str) -> String {
        let is_punctuation = |letter: char| !letter.is_alphanumeric();
        let mut linked = String::new();
        for part in text.split_inclusive(is_punctuation) {
            let word = part.trim_end_matches(is_punctuation);
            match self.anchors.get(word) {
                Some(anchor) => linked += &format!("[{word}](#{anchor})"),
                None => linked += word,
            }
            linked += &part[word.len()..].replace('|', " \\| ").replace('<', "\\<").replace('[', "\\[");
        }
        linked
    }

    fn kinds(&self, names: &[String]) -> String {
        names.iter().map(|name| self.kind(name)).collect::<Vec<_>>().join(" and ")
    }

    fn class(&self, class: &Class) -> Vec<String> {
        let mut blocks = Vec::new();
        if is_options(class) || is_components(&class.name) {
            return blocks;
        }
        if class.namespace.is_none() {
            blocks.push(format!("### {}", heading(class)));
        }
        blocks.push(class.doc.replace("\n```lua", "\n\n```lua"));

        let mut parents = Vec::new();
        let mut fields = Vec::new();
        for parent in &class.parents {
            if is_components(parent) {
                fields.extend(&self.classes[&**parent].fields);
            } else {
                parents.push(parent.clone());
            }
        }
        fields.extend(&class.fields);
        fields.retain(|field| !field.name.starts_with('['));
        if !parents.is_empty() {
            blocks.push(format!("It has all of {}.", self.kinds(&parents)));
        }
        if !fields.is_empty() {
            blocks.push(self.table_of_fields(class, &fields));
        }
        blocks
    }

    fn table_of_fields(&self, class: &Class, fields: &[&Entry]) -> String {
        let prefix = class.namespace.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
        let mut table = "| Field | Type | Meaning |\n|---|---|---|".to_owned();
        for field in fields {
            table += &format!("\n| `{prefix}{}` | {} | {} |", field.name, self.kind(&field.kind), field.doc);
        }
        table
    }

    fn parameter(&self, Entry { name, kind, doc }: &Entry) -> String {
        let Some(options) = self.classes.get(&**kind).filter(|class| is_options(class)) else {
            let stop = if doc.is_empty() { "" } else { ". " };
            return format!("- `{name}`: {}{stop}{doc}", self.kind(kind));
        };
        let mut line = format!("- `{name}`: any fields of {}", self.kinds(&options.parents));
        let required: Vec<String> = options.fields.iter().map(|field| format!("`{}`", field.name)).collect();
        if !required.is_empty() {
            line += &format!("; it needs {}", required.join(" and "));
        }
        line
    }

    fn function(&self, function: &Function) -> Vec<String> {
        let names: Vec<&str> = function.parameters.iter().map(|parameter| &*parameter.name).collect();
        let title = format!("### `{}({})`", function.name, names.join(", "));

        let mut list: Vec<String> = function.parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        let describe = |result: &Entry| format!("{} {}", self.kind(&result.kind), result.name).trim_end().to_owned();
        let results: Vec<String> = function.results.iter().map(describe).collect();
        if !results.is_empty() {
            list.push(format!("- returns {}", results.join(", ")));
        }

        let (description, example) = function.doc.split_at(function.doc.find("```").unwrap_or(function.doc.len()));
        vec![title, description.trim_end().to_owned(), list.join("\n"), example.to_owned()]
    }
}
