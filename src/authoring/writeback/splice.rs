//! The smallest replacements of text that change, add or remove a table's field, laid out like the fields beside it.

use std::ops::Range;

use super::syntax::{Expr, Field};
use crate::engine::lexer::{LINE_ENDS, first_line, is_in_name};

/// A span of bytes, and the text that takes its place.
pub struct Splice {
    pub span: Range<usize>,
    text: String,
}

impl Splice {
    pub fn replace(span: Range<usize>, text: impl Into<String>) -> Splice {
        Splice { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Splice {
        Splice::replace(offset..offset, text)
    }
}

/// The splices must not overlap. Insertions at one offset keep their order.
pub fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.span.start);
    let mut patched = text.to_owned();
    // From the end, so that the offsets of the others stay true.
    for mut splice in splices.into_iter().rev() {
        // In `local a='x'f()`, a number in place of the string would run into the name after it.
        let ends_in_word = splice.text.ends_with(|letter| is_in_name(letter) || letter == '.');
        if ends_in_word && patched[splice.span.end..].starts_with(is_in_name) {
            splice.text.push(' ');
        }
        patched.replace_range(splice.span, &splice.text);
    }
    patched
}

/// Replaces only the numbers that differ. None unless both are lists of numbers, and of the same length.
pub fn replace_numbers(old: &Expr, new: &Expr, new_source: &str) -> Option<Vec<Splice>> {
    let old_numbers = old.numbers()?;
    let new_numbers = new.numbers()?;
    if old_numbers.len() != new_numbers.len() {
        return None;
    }
    let mut splices = Vec::new();
    for (old, new) in old_numbers.into_iter().zip(new_numbers) {
        if old.form != new.form {
            splices.push(Splice::replace(old.span.clone(), &new_source[new.span.clone()]));
        }
    }
    Some(splices)
}

/// Adds entries at the end of a table.
pub fn append(text: &str, table: &Expr, entries: &[String]) -> Vec<Splice> {
    insert(text, table, table.fields().last(), entries)
}

/// Adds entries to a table, after the field `previous`, or at the start if that is None.
pub fn insert(text: &str, table: &Expr, previous: Option<&Field>, entries: &[String]) -> Vec<Splice> {
    let Some(previous) = previous else {
        let padding = if table.span.len() == "{}".len() { " " } else { "" };
        return vec![Splice::insert(table.span.start + 1, format!(" {}{padding}", entries.join(", ")))];
    };
    let end = previous.end();
    // If the previous field has a line to itself, each new one gets a line too, below any comment.
    let (offset, gap) = match (end_of_line_after(text, end), line_break_before(text, previous.start)) {
        (Some(end_of_line), Some(line_break)) => (end_of_line, line_break),
        _ => (end, " "),
    };
    let joined = entries.join(&format!(",{gap}"));
    if previous.separator_end.is_some() {
        vec![Splice::insert(offset, format!("{gap}{joined},"))]
    } else {
        vec![Splice::insert(end, ","), Splice::insert(offset, format!("{gap}{joined}"))]
    }
}

/// Removes a field from a table, with its line if nothing else is on that. Comments stay.
pub fn remove(text: &str, field: &Field) -> Splice {
    let end = field.end();
    let ends_its_line = first_line(&text[end..]).trim().is_empty();
    let start = match line_break_before(text, field.start) {
        Some(line_break) if ends_its_line => field.start - line_break.len(),
        Some(_) => field.start,
        None => text[..field.start].trim_end_matches(' ').len(),
    };
    Splice::replace(start..end, "")
}

/// Whether a text begins with a comment that runs to the end of its line.
pub fn is_line_comment(text: &str) -> bool {
    text.starts_with("--") && !text.starts_with("--[")
}

/// The line end and the indentation before an offset. None if other code comes first on that line.
fn line_break_before(text: &str, offset: usize) -> Option<&str> {
    let before_indent = text[..offset].trim_end_matches([' ', '\t']);
    let before_break = LINE_ENDS.iter().find_map(|end| before_indent.strip_suffix(end))?;
    Some(&text[before_break.len()..offset])
}

/// Where the line of an offset ends. None if more code follows on that line.
fn end_of_line_after(text: &str, offset: usize) -> Option<usize> {
    let rest = first_line(&text[offset..]);
    let trimmed = rest.trim_start();
    if trimmed.is_empty() || is_line_comment(trimmed) { Some(offset + rest.len()) } else { None }
}
