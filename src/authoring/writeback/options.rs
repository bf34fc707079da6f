//! Patches of the options that a constructor was given, such as the `fov` in `scene.camera { fov = 40 }`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::literal::Literal;
use super::patch::Patch;
use super::source::{Lookup, Source, line_number};
use super::splice::{self, Splice};
use super::syntax::{Expr, Field};
use super::writer::Writer;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::lexer::tokens;
use crate::engine::script::{ConstructorCall, SourceMap};
use crate::engine::world::SHOT_POSE;

const LENS_OPTIONS: &[&str] = &["fov", "focal_length"];
const POSITION_OPTIONS: &[&str] = &["position", "world_position"];
const ROTATION_OPTIONS: &[&str] = &["rotation", "world_rotation", "direction"];
/// The options within each group set the same value, so a constructor can have only one of them.
const EQUIVALENT_OPTIONS: [&[&str]; 3] = [LENS_OPTIONS, POSITION_OPTIONS, ROTATION_OPTIONS];

/// What to do to the option at a dotted path, such as `points.2`.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Writes the literal as it is given.
    Set(Literal),
    /// Like `Set`, but in a list of numbers it replaces only those that differ, and so keeps the layout.
    Adjust(Literal),
    /// Puts an item into a list, after the one at the path.
    InsertAfter(Literal),
    Remove,
}

/// Changes of the options that one call was given. Each comes with the dotted path of its option.
pub struct OptionsEdit<'a> {
    pub source_map: &'a SourceMap,
    pub made: &'a ConstructorCall,
    pub changes: &'a [(String, Change)],
}

impl Writer {
    /// Fails with the reason if the option at `path` cannot be written.
    pub fn check_writable(&mut self, source_map: &SourceMap, made: &ConstructorCall, path: &str) -> Result<()> {
        let source = self.source_of(&made.place)?;
        Constructor::find(&source, source_map, made)?.writable(path)?;
        Ok(())
    }

    /// Plans one patch that makes all the changes. Each comes with the dotted path of its option.
    pub fn plan(
        &mut self,
        source_map: &SourceMap,
        made: &ConstructorCall,
        changes: &[(String, Change)],
    ) -> Result<Patch> {
        let source = self.source_of(&made.place)?;
        let constructor = Constructor::find(&source, source_map, made)?;
        let mut patch = self.patch(&source, constructor.splices(changes)?);
        patch.is_respelling = changes.iter().all(|(path, change)| constructor.has_already(path, change));
        patch.is_guess = constructor.is_guess;
        Ok(patch)
    }

    /// Plans one patch of each file that the edits are in. It refuses two edits that write to the same place.
    pub fn plan_together<'a>(&mut self, edits: impl Iterator<Item = OptionsEdit<'a>>) -> Result<Vec<Patch>> {
        let mut by_file = BTreeMap::<String, (Rc<Source>, Vec<Splice>)>::new();
        for OptionsEdit { source_map, made, changes } in edits {
            let source = self.source_of(&made.place)?;
            let splices = Constructor::find(&source, source_map, made)?.splices(changes)?;
            let (_, planned) = by_file.entry(source.file.clone()).or_insert((source, Vec::new()));
            let touches = |a: &Splice, b: &Splice| a.span.start <= b.span.end && b.span.start <= a.span.end;
            let is_taken = splices.iter().any(|splice| planned.iter().any(|other| touches(splice, other)));
            ensure!(!is_taken, "{}: another edit writes to the same place", made.place);
            planned.extend(splices);
        }
        Ok(by_file.into_values().map(|(source, splices)| self.patch(&source, splices)).collect())
    }
}

/// The call in the source that made something.
struct Constructor<'a> {
    source: &'a Source,
    made: &'a ConstructorCall,
    /// The table that it was given.
    options: &'a Expr,
    /// Whether its line has more matching tables than the run has used, so that this may be the wrong one.
    is_guess: bool,
}

/// The fields that are to be added to one table, each as `key = value`.
struct Additions<'a> {
    table: &'a Expr,
    entries: Vec<String>,
}

impl<'a> Constructor<'a> {
    /// If several tables on the line match, the first thing that was made has the first table, and so on.
    fn find(source: &'a Source, source_map: &SourceMap, made: &'a ConstructorCall) -> Result<Constructor<'a>> {
        let line = line_number(&made.place)?;
        let first_arguments = source.calls_on(line).filter_map(|call| source.resolve(call.arguments.first()?, "").ok());
        let tables: Vec<&Expr> = first_arguments.filter(|table| could_have_made(table, made)).collect();
        if tables.is_empty() {
            return Err(Error::line(&source.file, line, "its options are computed or passed in"));
        }
        let is_alike =
            |other: &&ConstructorCall| other.place == made.place && tables.iter().any(|it| could_have_made(it, other));
        let alike: Vec<&ConstructorCall> = source_map.constructor_calls.iter().filter(is_alike).collect();
        match alike.iter().position(|other| other.object == made.object) {
            Some(index) if alike.len() <= tables.len() => {
                Ok(Constructor { source, made, options: tables[index], is_guess: alike.len() < tables.len() })
            }
            _ => {
                let cause = format!("this line makes {} of them, and an edit would change all", alike.len());
                Err(Error::line(&source.file, line, cause))
            }
        }
    }

    /// Finds an option, and refuses one that is computed or that follows from other options.
    fn writable(&self, path: &str) -> Result<Lookup<'a>> {
        let is_given = |name: &str| !self.made.options.field(name).is_nil();
        // A rig stage may have an `on` too, but it has no name.
        let is_shot = (is_given("on") || is_given("left")) && !self.made.name.is_empty();
        if is_shot && (POSITION_OPTIONS.contains(&path) || ROTATION_OPTIONS.contains(&path)) {
            return Err(self.source.error_at(self.options, SHOT_POSE));
        }
        if let Some(group) = EQUIVALENT_OPTIONS.iter().find(|group| group.contains(&path))
            && let Some(other) = group.iter().find(|other| **other != path && is_given(other))
        {
            return Err(self.source.error_at(self.options, format!("{path} follows from {other}, so change that")));
        }
        match self.source.look_up(self.options, path)? {
            Lookup::Found(value) if !value.is_literal() => {
                Err(self.source.error_at(value, format!("{path} is computed")))
            }
            lookup => Ok(lookup),
        }
    }

    /// Whether a change sets the value that the option has already.
    fn has_already(&self, path: &str, change: &Change) -> bool {
        let (Change::Set(new) | Change::Adjust(new)) = change else { return false };
        match self.source.look_up(self.options, path) {
            Ok(Lookup::Found(old)) => new.has_value_of(old, &self.source.text),
            Ok(Lookup::MissingFrom(_)) => new.text() == "nil",
            Err(_) => false,
        }
    }

    fn splices(&self, changes: &[(String, Change)]) -> Result<Vec<Splice>> {
        let text = &*self.source.text;
        let mut splices = Vec::new();
        // By the table's offset. A table's new fields go in together, so that they get the right commas.
        let mut additions = BTreeMap::<usize, Additions>::new();
        for (path, change) in changes {
            match change {
                Change::InsertAfter(new) => {
                    let (list, item) = self.list_item(path)?;
                    splices.extend(splice::insert(text, list, Some(item), &[new.text().into()]));
                }
                Change::Remove => {
                    let (_, item) = self.list_item(path)?;
                    splices.push(splice::remove(text, item));
                }
                Change::Set(new) | Change::Adjust(new) => match self.writable(path)? {
                    Lookup::Found(old) => {
                        let keeps_layout = matches!(change, Change::Adjust(_));
                        splices.extend(self.replace(path, old, new, keeps_layout)?);
                    }
                    Lookup::MissingFrom(table) => {
                        let (_, key) = split_last_key(path);
                        let added = additions.entry(table.span.start).or_insert(Additions { table, entries: vec![] });
                        added.entries.push(format!("{key} = {}", new.text()));
                    }
                },
            }
        }
        for Additions { table, entries } in additions.values() {
            splices.extend(splice::append(text, table, entries));
        }
        Ok(splices)
    }

    /// A comment within the old value is never lost: either only its numbers change, or the change is refused.
    fn replace(&self, path: &str, old: &Expr, new: &Literal, keeps_layout: bool) -> Result<Vec<Splice>> {
        let has_comment = has_comment(self.source.text_of(old));
        if (keeps_layout || has_comment)
            && let Some(splices) = splice::replace_numbers(old, &new.expr, &new.source)
        {
            return Ok(splices);
        }
        if has_comment {
            return Err(self.source.error_at(old, format!("a comment within {path} would be lost")));
        }
        Ok(vec![Splice::replace(old.span.clone(), new.text())])
    }

    /// For a path such as `points.2`: the list, and the item in it.
    fn list_item(&self, path: &str) -> Result<(&'a Expr, &'a Field)> {
        let (list_path, key) = split_last_key(path);
        match self.source.look_up(self.options, list_path)? {
            Lookup::Found(list) => match list.field(key) {
                Some(item) => Ok((list, item)),
                None => Err(self.source.error_at(list, format!("{list_path} is computed"))),
            },
            Lookup::MissingFrom(table) => Err(self.source.error_at(table, format!("there is no {list_path} here"))),
        }
    }
}

/// Splits `a.b.c` into `a.b` and `c`.
fn split_last_key(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// Whether an expression is a table that could have given the options that something was made with.
fn could_have_made(table: &Expr, made: &ConstructorCall) -> bool {
    // An empty table of options looks like an empty list, which `may_give` would match with any table.
    let has_no_options = made.options.fields().is_ok_and(|fields| fields.is_empty());
    table.is_table() && table.may_give(&made.options) && (!has_no_options || table.fields().is_empty())
}

/// Whether some code has a comment, which is a `--` that is not within a string.
fn has_comment(code: &str) -> bool {
    let within_tokens: usize = tokens(code).flatten().map(|token| token.text.matches("--").count()).sum();
    code.matches("--").count() > within_tokens
}
