//! Writing back: the smallest edit of a script's source after which something is made with another value.
//!
//! A run's ledger gives the line that made a thing, the syntax tree gives the literal on that line, and a trial of the
//! new text shows that nothing else has changed.

mod cuts;
mod parser;
mod patch;
mod patch_check;
mod source;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::assets::Assets;
use crate::engine::error::{Error, Result, invalid};
use crate::engine::lexer::tokens;
use crate::engine::script::{Made, SourceMap, Timing};
use crate::engine::source_line::SourceLine;
use crate::engine::world::SHOT_POSE;
pub use cuts::Kept;
pub use patch::Patch;
pub use patch_check::PatchCheck;
pub use source::line_number;
use source::{Options, Source, Spot};
use syntax::{Expr, Form};

/// Options that give the same value, so that only one of each group can be written.
const RIVALS: [&[&str]; 3] =
    [&["fov", "focal_length"], &["position", "world_position"], &["rotation", "world_rotation", "direction"]];

/// A Lua literal, as text.
#[derive(Debug, Clone, PartialEq)]
pub struct Literal {
    text: String,
    expr: Expr,
}

/// What to do to the option at a dotted path.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Writes the literal as it is given.
    Set(Literal),
    /// The same, but a list of numbers keeps its layout, and the numbers that are the same.
    Adjust(Literal),
    /// Puts an item into a list, after the one at the path.
    Follow(Literal),
    Remove,
}

impl Literal {
    pub fn parse(given: &str) -> Result<Literal> {
        let text = format!("f({})", given.trim());
        let call = parser::parse(&text).ok().and_then(|mut syntax| syntax.calls.pop());
        let expr = call
            .and_then(|mut call| call.arguments.pop())
            .filter(|it| it.span == (2..text.len() - 1) && it.is_literal());
        let expr = expr.ok_or_else(|| {
            invalid!(
                "`{given}` is no Lua literal, such as 35, {{ 2, 4, 7 }} or 'close_up'; a shell needs \"'close_up'\""
            )
        })?;
        Ok(Literal { text, expr })
    }

    fn text(&self) -> &str {
        &self.text[self.expr.span.clone()]
    }

    /// Whether a table has this value at a path already.
    fn is_at(&self, source: &Source, table: &Expr, path: &str) -> bool {
        match source.at(table, path) {
            Ok(Spot::Literal(old)) => is_same_value((old, &source.text), (&self.expr, &self.text)),
            Ok(Spot::Absent(_)) => self.text() == "nil",
            Err(_) => false,
        }
    }
}

/// Whether two literals, each with the text that it is part of, give the same value.
fn is_same_value((a, a_text): (&Expr, &str), (b, b_text): (&Expr, &str)) -> bool {
    let is_same = |a: &Expr, b: &Expr| is_same_value((a, a_text), (b, b_text));
    match (&a.form, &b.form) {
        (Form::Number(Some(_)), Form::Number(Some(_))) | (Form::Text(Some(_)), Form::Text(Some(_))) => a.form == b.form,
        (Form::Vector(a), Form::Vector(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Form::Table(a), Form::Table(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.key == b.key && is_same(&a.value, &b.value))
        }
        _ => a_text[a.span.clone()] == b_text[b.span.clone()],
    }
}

/// Whether there is a comment among some code's tokens.
fn has_comment(code: &str) -> bool {
    let within_tokens: usize = tokens(code).flatten().map(|token| token.text.matches("--").count()).sum();
    code.matches("--").count() > within_tokens
}

/// Plans edits of one version of a script. It reads each file once.
pub struct Writer {
    assets: Assets,
    sources: BTreeMap<String, Result<Rc<Source>>>,
}

impl Writer {
    pub fn new(assets: &Assets) -> Writer {
        Writer { assets: assets.clone(), sources: BTreeMap::new() }
    }

    fn source(&mut self, place: &SourceLine) -> Result<Rc<Source>> {
        line_number(place)?;
        let file = &*place.file;
        self.sources.entry(file.into()).or_insert_with(|| Source::open(&self.assets, file).map(Rc::new)).clone()
    }

    /// Why an option cannot be written, if it cannot.
    pub fn check(&mut self, ledger: &SourceMap, made: &Made, path: &str) -> Result<()> {
        let source = self.source(&made.place)?;
        locate(&source, source.options_of(ledger, made)?.table, made, path).map(drop)
    }

    pub fn plan(&mut self, ledger: &SourceMap, made: &Made, changes: &[(String, Change)]) -> Result<Patch> {
        let source = self.source(&made.place)?;
        let Options { table: options, is_guess } = source.options_of(ledger, made)?;
        let text = &*source.text;
        let (mut splices, mut added) = (Vec::new(), BTreeMap::<usize, (&Expr, Vec<String>)>::new());
        let mut is_respelling = true;
        for (path, change) in changes {
            is_respelling &= match change {
                Change::Set(new) | Change::Adjust(new) => new.is_at(&source, options, path),
                Change::Follow(_) | Change::Remove => false,
            };
            let (holder, key) = path.rsplit_once('.').unwrap_or(("", path));
            let item = || match source.at(options, holder)? {
                Spot::Literal(list) => list
                    .field(key)
                    .map(|it| (list, it))
                    .ok_or_else(|| source.refusal(list, format!("{holder} is computed"))),
                Spot::Absent(table) => Err(source.refusal(table, format!("there is no {holder} here"))),
            };
            match change {
                Change::Follow(new) => {
                    splices.extend(item().map(|(list, it)| splice::insert(text, list, Some(it), &[new.text().into()]))?)
                }
                Change::Remove => splices.push(splice::remove(text, item()?.1)),
                Change::Set(new) | Change::Adjust(new) => match locate(&source, options, made, path)? {
                    Spot::Absent(table) => added
                        .entry(table.span.start)
                        .or_insert((table, Vec::new()))
                        .1
                        .push(format!("{key} = {}", new.text())),
                    Spot::Literal(old) => {
                        let has_comment = has_comment(&text[old.span.clone()]);
                        match splice::numbers(old, &new.expr, &new.text)
                            .filter(|_| has_comment || matches!(change, Change::Adjust(_)))
                        {
                            Some(numbers) => splices.extend(numbers),
                            None if has_comment => {
                                return Err(source.refusal(old, format!("a comment within {path} would be lost")));
                            }
                            None => splices.push((old.span.clone(), new.text().into())),
                        }
                    }
                },
            }
        }
        splices.extend(
            added.values().flat_map(|(table, entries)| splice::insert(text, table, table.fields().last(), entries)),
        );
        let mut edit = Patch::new(&self.assets, &source, splices);
        edit.is_respelling = is_respelling;
        edit.is_guess = is_guess;
        Ok(edit)
    }

    /// Gives one of a sequence's waits or actions another length.
    pub fn retime(&mut self, all: &[Timing], timing: &Timing, seconds: &str) -> Result<Patch> {
        let source = self.source(&timing.place)?;
        let entry = format!("seconds = {seconds}");
        let splices =
            match source.length_of(all, timing)?.map_err(|say| (say.arguments.get(2), say.arguments[1].span.end)) {
                Ok(number) => vec![(number.span.clone(), seconds.into())],
                Err((Some(options), _)) => splice::insert(&source.text, options, options.fields().last(), &[entry]),
                Err((None, end)) => vec![(end..end, format!(", {{ {entry} }}"))],
            };
        Ok(Patch::new(&self.assets, &source, splices))
    }
}

fn locate<'a>(source: &'a Source, options: &'a Expr, made: &Made, path: &str) -> Result<Spot<'a>> {
    let is_given = |name: &str| !made.options.field(name).is_nil();
    let refusal = |cause: String| -> Error { source.refusal(options, cause) };
    if (is_given("on") || is_given("left")) && !made.name.is_empty() && RIVALS[1..].concat().contains(&path) {
        return Err(refusal(SHOT_POSE.into()));
    }
    let rivals = RIVALS.into_iter().filter(|group| group.contains(&path)).flatten();
    match rivals.into_iter().find(|it| **it != path && is_given(it)) {
        Some(rival) => Err(refusal(format!("{path} follows from {rival}, so change that"))),
        None => source.spot(options, path),
    }
}
