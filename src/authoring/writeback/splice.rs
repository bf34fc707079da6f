//! The smallest edits of a text that give a table a value, a field or an item, laid out as its neighbours are.

use std::ops::Range;

use super::syntax::{Expr, Field};
use crate::engine::lexer::{LINE_ENDS, first_line, is_in_name};

/// Some bytes, and what takes their place.
pub type Splice = (Range<usize>, String);

pub fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(span, _)| span.start);
    let mut edited = text.to_owned();
    for (span, mut new) in splices.into_iter().rev() {
        // In `local a='x'f()`, a number in place of the string would run into the name after it.
        if new.ends_with(|it| is_in_name(it) || it == '.') && edited[span.end..].starts_with(is_in_name) {
            new.push(' ');
        }
        edited.replace_range(span, &new);
    }
    edited
}

/// Changes only the numbers that differ, if the two are lists of as many. `new` is part of `new_text`.
pub fn numbers(old: &Expr, new: &Expr, new_text: &str) -> Option<Vec<Splice>> {
    let (old, new) = old.numbers().zip(new.numbers()).filter(|(old, new)| old.len() == new.len())?;
    let differing = old.into_iter().zip(new).filter(|(old, new)| old.form != new.form);
    Some(differing.map(|(old, new)| (old.span.clone(), new_text[new.span.clone()].to_owned())).collect())
}

/// If only spaces lie between a place and the start of its line: the line end before it, and those spaces.
fn line_break(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let line_before = LINE_ENDS.iter().find_map(|end| before.strip_suffix(end))?;
    Some(&text[line_before.len()..at])
}

/// Where a line ends, if only spaces or a comment to that end follow a place in it.
fn line_end(text: &str, at: usize) -> Option<usize> {
    let rest = first_line(&text[at..]);
    let left = rest.trim_start();
    (left.is_empty() || (left.starts_with("--") && !left.starts_with("--["))).then_some(at + rest.len())
}

/// Puts entries into a table, after one of its fields or else first.
pub fn insert(text: &str, table: &Expr, after: Option<&Field>, entries: &[String]) -> Vec<Splice> {
    let Some(after) = after else {
        let at = table.span.start + 1;
        let is_bare = table.span.len() == 2;
        return vec![(at..at, format!(" {}{}", entries.join(", "), if is_bare { " " } else { "" }))];
    };
    let end = after.separator.unwrap_or(after.value.span.end);
    let comma = if after.separator.is_some() { "," } else { "" };
    let (at, gap) = line_end(text, end).zip(line_break(text, after.start)).unwrap_or((end, " "));
    let added = (at..at, format!("{gap}{}{comma}", entries.join(&format!(",{gap}"))));
    after.separator.is_none().then(|| (end..end, ",".into())).into_iter().chain([added]).collect()
}

/// Takes a field out of a table, with its line if it has that to itself. Comments stay.
pub fn remove(text: &str, field: &Field) -> Splice {
    let end = field.separator.unwrap_or(field.value.span.end);
    let is_alone = line_end(text, end).is_some_and(|at| text[end..at].trim().is_empty());
    let start = match line_break(text, field.start) {
        Some(gap) if is_alone => field.start - gap.len(),
        Some(_) => field.start,
        None => text[..field.start].trim_end_matches(' ').len(),
    };
    (start..end, String::new())
}
