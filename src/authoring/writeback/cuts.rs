//! An edit in the source: what a new one must keep of it, and the changes that move a cut or give it another camera.

use std::collections::BTreeSet;
use std::ops::Range;

use super::parser::parse;
use super::source::{Source, line_number};
use super::splice;
use super::syntax::{Expr, Field, Form};
use super::{Patch, Writer};
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::error::{Error, Result};
use crate::engine::lexer;
use crate::engine::source_line::SourceLine;

/// The parts of an edit's module that outlast `cover`, as their own text.
#[derive(Debug, Default)]
pub struct Kept {
    /// The locked entries, a line each.
    pub entries: Vec<String>,
    /// The statements that those need, and any that do more than name something, on each side of the edit.
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub locals: BTreeSet<String>,
    /// The old module with spaces in place of all else, so that an error in it has its own line. Empty if there was none.
    pub in_place: String,
}

impl Kept {
    pub fn of(file: &str, text: &str, sequence: &str) -> Result<Kept> {
        let text = &lexer::lines(text).collect::<Vec<_>>().join("\n");
        let refusal =
            |cause: &str| Error::file(file, format!("{cause}, so it is not replaced; give the output another name"));
        let syntax = parse(text).map_err(|mistake| {
            let line = lexer::Lines::of(text).number_at(mistake.at);
            Error::line(file, line, format!("{}; this is not valid Lua, so it is not replaced", mistake.cause))
        })?;
        let is_statement = |start: usize| syntax.statements.iter().position(|it| it.start == start);
        let edits: Vec<_> = syntax.calls.iter().filter(|it| it.name == "edit" && it.arguments.len() == 2).collect();
        let (edit, place) = match edits[..] {
            [] if syntax.statements.is_empty() => return Ok(Kept::default()),
            [edit] if edit.arguments[0].form == Form::Text(Some(sequence.into())) => {
                (edit, is_statement(edit.head.start))
            }
            [] => return Err(refusal("this file holds no edit")),
            _ => return Err(refusal(&format!("this file holds an edit of another sequence than '{sequence}'"))),
        };
        let is_listed = |it: &Expr| matches!(it.form, Form::Table(_));
        let list = &edit.arguments[1];
        let place = place.filter(|_| is_listed(list) && list.fields().iter().all(|it| is_listed(&it.value)));
        let place = place.ok_or_else(|| refusal("its entries are computed, and may be locked"))?;
        let is_locked = |entry: &&Field| {
            entry.value.field("locked").is_some_and(|it| !matches!(&text[it.value.span.clone()], "false" | "nil"))
        };
        let locked: Vec<Range<usize>> =
            list.fields().iter().filter(is_locked).map(|it| it.value.span.clone()).collect();

        let acts = |at: &usize| *at != place && !text[syntax.statements[*at].clone()].starts_with("local");
        let mut needed: BTreeSet<usize> = (0..syntax.statements.len()).filter(acts).collect();
        let mut open: Vec<_> = needed.iter().map(|at| syntax.statements[*at].clone()).chain(locked.clone()).collect();
        while let Some(span) = open.pop() {
            let new: Vec<usize> = syntax.needs(&span).filter(|at| *at != place && needed.insert(*at)).collect();
            open.extend(new.into_iter().map(|at| syntax.statements[at].clone()));
        }
        // With the comment that follows on its line, if there is one.
        let remark = |end: usize| {
            let rest = text[end..].lines().next().unwrap_or_default().trim_start_matches([',', ';', ' ', '\t']);
            if rest.starts_with("--") && !rest.starts_with("--[") {
                format!(" {}", rest.trim_end())
            } else {
                String::new()
            }
        };
        let whole =
            |at: &usize| format!("{}{}", &text[syntax.statements[*at].clone()], remark(syntax.statements[*at].end));
        let unneeded = (0..syntax.statements.len()).filter(|at| *at != place && !needed.contains(at));
        let mut dropped: Vec<Range<usize>> = unneeded.map(|at| syntax.statements[at].clone()).collect();
        let unlocked = list.fields().iter().filter(|entry| !is_locked(entry));
        dropped.extend(unlocked.map(|entry| entry.start..entry.separator.unwrap_or(entry.value.span.end)));
        Ok(Kept {
            in_place: blanked(text, &dropped),
            entries: locked.into_iter().map(|span| format!("  {},{}", &text[span.clone()], remark(span.end))).collect(),
            before: needed.range(..place).map(whole).collect(),
            after: needed.range(place..).map(whole).collect(),
            locals: needed.iter().flat_map(|at| syntax.named_in(&syntax.statements[*at])).map(str::to_owned).collect(),
        })
    }
}

/// A text with spaces in place of some spans. It keeps its line breaks.
fn blanked(text: &str, spans: &[Range<usize>]) -> String {
    let mut blanked = text.to_owned();
    for span in spans {
        let spaces: String = text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        blanked.replace_range(span.clone(), &spaces);
    }
    blanked
}

impl Source {
    /// The table of the entry that has come.
    fn entry(&self, fired: &FiredCut) -> Result<&Expr> {
        let line = line_number(&fired.source)?;
        let call = self.calls_on(line).find(|it| it.name == "edit" && it.arguments.len() == 2);
        let list = call.map(|call| self.resolve(&call.arguments[1], "the edit")).transpose()?;
        let entry = list.and_then(|list| list.field(&(fired.index + 1).to_string())).map(|it| &it.value);
        let entry = entry.filter(|it| matches!(it.form, Form::Table(_)));
        entry.ok_or_else(|| Error::line(&self.file, line, "this entry of the edit is computed"))
    }
}

impl Writer {
    /// The `file:line` of an entry itself.
    pub fn place_of(&mut self, fired: &FiredCut) -> Result<SourceLine> {
        let source = self.source(&fired.source)?;
        Ok(SourceLine::new(&*source.file, source.line_of(source.entry(fired)?.span.start)))
    }

    /// Has an entry come at another key.
    pub fn recut(&mut self, fired: &FiredCut, key: &CutKey) -> Result<Patch> {
        let source = self.source(&fired.source)?;
        let entry = source.entry(fired)?;
        let text = &*source.text;
        let new = key.fields();
        let at = entry.field("at").or(entry.field("at_end"));
        let offset = entry.field("offset");
        let at = at.filter(|_| at.iter().chain(&offset).all(|it| it.value.is_literal()));
        let at = at.ok_or_else(|| source.refusal(entry, "the moment of this cut is computed"))?;
        let mut splices = Vec::new();
        if key.cue.is_none() || (&key.cue, key.is_from_end) != (&fired.key.cue, fired.key.is_from_end) {
            splices.push(match at.key.as_deref() == Some(new[0].0) {
                true => (at.value.span.clone(), new[0].1.to_string()),
                false => (at.start..at.value.span.end, format!("{} = {}", new[0].0, new[0].1)),
            });
        }
        match (offset, new.get(1)) {
            (Some(old), Some((_, seconds))) => splices.push((old.value.span.clone(), seconds.to_string())),
            (Some(old), None) => splices.push(splice::remove(text, old)),
            (None, Some((_, seconds))) => {
                splices.extend(splice::insert(text, entry, Some(at), &[format!("offset = {seconds}")]))
            }
            (None, None) => {}
        }
        Ok(Patch::new(&self.assets, &source, splices))
    }

    /// Gives an entry's blend, or its dissolve, another length.
    pub fn reblend(&mut self, fired: &FiredCut, seconds: &str) -> Result<Patch> {
        let source = self.source(&fired.source)?;
        let entry = source.entry(fired)?;
        let old = entry.field("blend").or(entry.field("dissolve")).map(|it| &it.value).filter(|it| it.is_literal());
        let old = old.ok_or_else(|| source.refusal(entry, "its length is computed"))?;
        Ok(Patch::new(&self.assets, &source, vec![(old.span.clone(), seconds.into())]))
    }

    /// Gives an entry another camera, by its local if `made` is the `file:line` of one that is in reach.
    pub fn recast(&mut self, fired: &FiredCut, camera: &str, made: &SourceLine) -> Result<Patch> {
        let source = self.source(&fired.source)?;
        let entry = source.entry(fired)?;
        let old = entry.field("camera").ok_or_else(|| source.refusal(entry, "this entry's camera is computed"))?;
        let line = made.line.filter(|_| *made.file == *source.file);
        let is_it = |value: &Expr| {
            let call = source.calls_on(line?).find(|call| call.head.start == value.span.start)?;
            let name = call.arguments.first()?.field("name").map(|it| &it.value.form);
            let is_alone = source.calls_on(line?).filter(|it| it.name == call.name).count() == 1;
            name.map_or(is_alone, |it| *it == Form::Text(Some(camera.into()))).then_some(())
        };
        let local = source.syntax.locals_at(entry.span.start).find(|(_, value)| is_it(value).is_some());
        let written = local.map_or_else(|| format!("scene.find({camera:?})"), |(name, _)| name.to_owned());
        Ok(Patch::new(&self.assets, &source, vec![(old.value.span.clone(), written)]))
    }
}
