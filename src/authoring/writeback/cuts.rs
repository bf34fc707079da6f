//! Patches of one entry of a `director.edit`: when its cut comes, how long it blends, and which camera it shows.
//!
//! Each method is given the entry as a [`FiredCut`], which is what a run knows of an entry that has taken effect.

use super::patch::Patch;
use super::source::{Source, line_number};
use super::splice::{self, Splice};
use super::syntax::{Expr, Field};
use super::writer::Writer;
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::error::{Error, Result};
use crate::engine::source_line::SourceLine;

impl Writer {
    /// The line of the entry itself. `fired.source` is that of the whole `director.edit`.
    pub fn line_of_entry(&mut self, fired: &FiredCut) -> Result<SourceLine> {
        let source = self.source_of(&fired.source)?;
        let entry = find_entry(&source, fired)?;
        Ok(SourceLine::new(&*source.file, source.line_of(entry.span.start)))
    }

    /// Moves an entry's cut to another key.
    pub fn move_cut(&mut self, fired: &FiredCut, key: &CutKey) -> Result<Patch> {
        let source = self.source_of(&fired.source)?;
        let entry = find_entry(&source, fired)?;
        let old_offset = entry.field("offset");
        let is_literal = |field: &Field| field.value.is_literal();
        let old_at = match entry.field("at").or(entry.field("at_end")) {
            Some(at) if is_literal(at) && old_offset.is_none_or(is_literal) => at,
            _ => return Err(source.error_at(entry, "the moment of this cut is computed")),
        };

        // These are `at` or `at_end`, and then any `offset`.
        let new_fields = key.fields();
        let (at_name, at_value) = &new_fields[0];
        let new_offset = new_fields.get(1).map(|(_, seconds)| seconds.to_string());

        let mut splices = Vec::new();
        let has_same_cue = key.cue.is_some() && key.cue == fired.key.cue && key.is_from_end == fired.key.is_from_end;
        if !has_same_cue {
            splices.push(if old_at.name() == Some(*at_name) {
                Splice::replace(old_at.value.span.clone(), at_value.to_string())
            } else {
                Splice::replace(old_at.start..old_at.value.span.end, format!("{at_name} = {at_value}"))
            });
        }
        match (old_offset, new_offset) {
            (Some(old), Some(new)) => splices.push(Splice::replace(old.value.span.clone(), new)),
            (Some(old), None) => splices.push(splice::remove(&source.text, old)),
            (None, Some(new)) => {
                splices.extend(splice::insert(&source.text, entry, Some(old_at), &[format!("offset = {new}")]));
            }
            (None, None) => {}
        }
        Ok(self.patch(&source, splices))
    }

    /// Gives an entry's blend, or its dissolve, another length.
    pub fn set_blend_length(&mut self, fired: &FiredCut, seconds: &str) -> Result<Patch> {
        let source = self.source_of(&fired.source)?;
        let entry = find_entry(&source, fired)?;
        match entry.value_of("blend").or(entry.value_of("dissolve")) {
            Some(old) if old.is_literal() => Ok(self.patch(&source, vec![Splice::replace(old.span.clone(), seconds)])),
            _ => Err(source.error_at(entry, "its length is computed")),
        }
    }

    /// Gives an entry the camera of this name, which was made on the line `made_at`.
    ///
    /// It writes the camera's local variable if one is in scope, and otherwise a call of `scene.find`.
    pub fn set_camera(&mut self, fired: &FiredCut, camera: &str, made_at: &SourceLine) -> Result<Patch> {
        let source = self.source_of(&fired.source)?;
        let entry = find_entry(&source, fired)?;
        let old = entry.value_of("camera").ok_or_else(|| source.error_at(entry, "this entry's camera is computed"))?;
        let new = match local_for_camera(&source, entry, camera, made_at) {
            Some(local) => local.to_owned(),
            None => format!("scene.find({camera:?})"),
        };
        Ok(self.patch(&source, vec![Splice::replace(old.span.clone(), new)]))
    }
}

/// The entry's table in the source.
fn find_entry<'a>(source: &'a Source, fired: &FiredCut) -> Result<&'a Expr> {
    let line = line_number(&fired.source)?;
    let computed = || Error::line(&source.file, line, "this entry of the edit is computed");
    let call = source.calls_on(line).find(|call| call.is_edit()).ok_or_else(computed)?;
    let entries = source.resolve(&call.arguments[1], "the edit")?;
    match entries.item(fired.index) {
        Some(entry) if entry.value.is_table() => Ok(&entry.value),
        _ => Err(computed()),
    }
}

/// The name of a local that holds a camera, and is in scope at an entry.
fn local_for_camera<'a>(source: &'a Source, entry: &Expr, camera: &str, made_at: &SourceLine) -> Option<&'a str> {
    if *made_at.file != *source.file {
        return None;
    }
    let line = made_at.line?;
    let mut locals = source.syntax.locals_at(entry.span.start).into_iter();
    let local =
        locals.find(|local| local.value.as_ref().is_some_and(|value| makes_camera(source, value, line, camera)));
    Some(&local?.name)
}

/// Whether an expression is the call on a line that makes a camera.
fn makes_camera(source: &Source, expr: &Expr, line: usize, camera: &str) -> bool {
    let Some(call) = source.calls_on(line).find(|call| call.head.start == expr.span.start) else { return false };
    let Some(options) = call.arguments.first() else { return false };
    match options.value_of("name") {
        Some(name) => name.is_text(camera),
        // With no name to go by, it must be the only such call on the line.
        None => source.calls_on(line).filter(|other| other.name == call.name).count() == 1,
    }
}
