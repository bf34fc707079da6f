//! [`KeptCode`]: the parts of an edit's module that `cover` must keep when it writes that module again.

use std::collections::BTreeSet;
use std::ops::Range;

use super::parser::parse;
use super::splice::is_line_comment;
use super::syntax::{Call, Expr, Field, Syntax};
use crate::engine::error::{Error, Result};
use crate::engine::lexer;

/// The locked entries, the declarations that those need, and every statement that does more than declare a local.
#[derive(Debug, Default)]
pub struct KeptCode {
    /// The text of each locked entry, with its indentation and its comma.
    pub entries: Vec<String>,
    /// The text of each kept statement that comes before the `director.edit`, and of each that comes after.
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The names that those statements declare or use, which new code must not take.
    pub names: BTreeSet<String>,
    /// The old module with spaces in place of all that is not kept. It can be run, and its errors have the right line
    /// numbers. It is empty if there was no module.
    pub blanked_source: String,
}

impl KeptCode {
    /// Refuses a text that holds anything other than an edit of `sequence`, unless it has no code at all.
    pub fn of(file: &str, text: &str, sequence: &str) -> Result<KeptCode> {
        // The new module has `\n` for line ends, so the kept code must too.
        let text = lexer::lines(text).collect::<Vec<_>>().join("\n");
        let syntax = parse(&text).map_err(|mut error| {
            error.cause += "; this is not valid Lua, so it is not replaced";
            error.in_file(file, &text)
        })?;
        if syntax.statements.is_empty() {
            return Ok(KeptCode::default());
        }
        let module = EditModule::find(&text, &syntax, sequence).map_err(|cause| {
            Error::file(file, format!("{cause}, so it is not replaced; give the output another name"))
        })?;
        Ok(module.kept_code())
    }
}

/// A module with one `director.edit` at its top level.
struct EditModule<'a> {
    text: &'a str,
    syntax: &'a Syntax,
    /// The index of that call among the top level's statements.
    edit_index: usize,
    entries: &'a [Field],
}

impl<'a> EditModule<'a> {
    fn find(text: &'a str, syntax: &'a Syntax, sequence: &str) -> Result<EditModule<'a>, String> {
        let edits: Vec<&Call> = syntax.calls.iter().filter(|call| call.is_edit()).collect();
        let edit = match edits[..] {
            [] => return Err("this file holds no edit".into()),
            [edit] if edit.arguments[0].is_text(sequence) => edit,
            _ => return Err(format!("this file holds an edit of another sequence than '{sequence}'")),
        };
        let list = &edit.arguments[1];
        let is_written_out = list.is_table() && list.fields().iter().all(|entry| entry.value.is_table());
        match syntax.statements.iter().position(|statement| statement.start == edit.head.start) {
            Some(edit_index) if is_written_out => Ok(EditModule { text, syntax, edit_index, entries: list.fields() }),
            _ => Err("its entries are computed, and may be locked".into()),
        }
    }

    fn kept_code(&self) -> KeptCode {
        let mut kept = KeptCode::default();
        let mut dropped = Vec::new();
        for entry in self.entries {
            let span = &entry.value.span;
            if self.is_locked(&entry.value) {
                kept.entries.push(format!("  {},{}", &self.text[span.clone()], self.comment_after(span.end)));
            } else {
                dropped.push(entry.start..entry.end());
            }
        }
        let needed = self.needed_statements();
        for (index, span) in self.other_statements() {
            if !needed.contains(&index) {
                dropped.push(span.clone());
                continue;
            }
            let side = if index < self.edit_index { &mut kept.before } else { &mut kept.after };
            side.push(format!("{}{}", &self.text[span.clone()], self.comment_after(span.end)));
            kept.names.extend(self.syntax.names_in(span).map(str::to_owned));
        }
        kept.blanked_source = blank_out(self.text, &dropped);
        kept
    }

    /// The top level's statements but for the edit, each with its index.
    fn other_statements(&self) -> impl Iterator<Item = (usize, &Range<usize>)> {
        self.syntax.statements.iter().enumerate().filter(|(index, _)| *index != self.edit_index)
    }

    /// A `locked` that is computed may be true, so it counts.
    fn is_locked(&self, entry: &Expr) -> bool {
        entry.value_of("locked").is_some_and(|locked| !matches!(&self.text[locked.span.clone()], "false" | "nil"))
    }

    /// The indices of the statements that do more than declare a local, and of the declarations that those or the
    /// locked entries depend on.
    fn needed_statements(&self) -> BTreeSet<usize> {
        let mut needed = BTreeSet::new();
        let locked = self.entries.iter().filter(|entry| self.is_locked(&entry.value));
        let mut to_visit: Vec<&Range<usize>> = locked.map(|entry| &entry.value.span).collect();
        for (index, span) in self.other_statements() {
            if !self.text[span.clone()].starts_with("local") {
                needed.insert(index);
                to_visit.push(span);
            }
        }
        while let Some(span) = to_visit.pop() {
            for index in self.syntax.declarations_used_in(span) {
                if index != self.edit_index && needed.insert(index) {
                    to_visit.push(&self.syntax.statements[index]);
                }
            }
        }
        needed
    }

    /// The comment that follows an offset on its line, with a space before it. Empty if there is none.
    fn comment_after(&self, offset: usize) -> String {
        let rest = lexer::first_line(&self.text[offset..]).trim_start_matches([',', ';', ' ', '\t']);
        if is_line_comment(rest) { format!(" {}", rest.trim_end()) } else { String::new() }
    }
}

/// A text with spaces in place of some spans. It keeps its length and its line breaks.
fn blank_out(text: &str, spans: &[Range<usize>]) -> String {
    let mut blanked = text.to_owned();
    for span in spans {
        let spaces: String = text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        blanked.replace_range(span.clone(), &spaces);
    }
    blanked
}
