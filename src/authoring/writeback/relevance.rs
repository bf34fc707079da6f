//! Tells from a script's text which of its sequences are likeliest to depend on a thing.

use std::collections::BTreeMap;

use super::source::Source;
use super::syntax::{Expr, Form};
use crate::engine::lexer::tokens;
use crate::engine::script::Launch;
use crate::engine::source_line::SourceLine;

/// The most relevant comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// The thing's line lies within the sequence's function.
    Makes,
    /// The function has the thing's name, or that of a local which is declared on the thing's line.
    Names,
    /// It may still reach the thing through other code.
    Unknown,
}

/// For each sequence that is written as `director.sequence("name", function ... end)`, by that name.
///
/// `made_at` is the line that made the thing, if that is known.
pub fn relevance_of_sequences(
    launch: &Launch,
    name: &str,
    made_at: Option<&SourceLine>,
) -> BTreeMap<String, Relevance> {
    let mut by_sequence = BTreeMap::new();
    for path in launch.lua_files() {
        let Ok(source) = Source::open(&launch.assets, &path.to_string_lossy()) else { continue };
        let in_this_file = made_at.filter(|place| launch.assets.files().resolve(&place.file) == path);
        let line = in_this_file.and_then(|place| place.line);
        let mut names = vec![name];
        for local in &source.syntax.locals {
            if Some(source.line_of(local.offset)) == line {
                names.push(&local.name);
            }
        }
        for call in source.syntax.calls.iter().filter(|call| call.name == "sequence") {
            if let [Expr { form: Form::Text(Some(sequence)), .. }, .., function] = &call.arguments[..] {
                by_sequence.insert(sequence.clone(), relevance_of(&source, function, &names, line));
            }
        }
    }
    by_sequence
}

fn relevance_of(source: &Source, function: &Expr, names: &[&str], line: Option<usize>) -> Relevance {
    let lines = source.line_of(function.span.start)..=source.line_of(function.span.end);
    if line.is_some_and(|line| lines.contains(&line)) {
        return Relevance::Makes;
    }
    for token in tokens(source.text_of(function)).flatten() {
        if names.contains(&token.string().as_deref().unwrap_or(token.text)) {
            return Relevance::Names;
        }
    }
    Relevance::Unknown
}
