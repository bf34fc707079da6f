//! One of the script's files, and the way from a line that ran to the literal that gave a value.

use std::rc::Rc;

use super::parser::parse;
use super::syntax::{Call, Expr, Form, Syntax};
use crate::engine::assets::Assets;
use crate::engine::error::{Error, Result, invalid};
use crate::engine::lexer::Lines;
use crate::engine::script::{Made, SourceMap, Timing};
use crate::engine::source_line::SourceLine;

pub struct Source {
    pub file: String,
    /// As the script ran it, with no BOM.
    pub text: Rc<str>,
    pub syntax: Syntax,
    lines: Lines,
}

/// Where a value is, or would be put.
pub enum Spot<'a> {
    Literal(&'a Expr),
    /// A table that lacks it.
    Absent(&'a Expr),
}

/// The table that a constructor was given.
pub struct Options<'a> {
    pub table: &'a Expr,
    /// Whether the line has more tables that look alike than have been used.
    pub is_guess: bool,
}

/// The number of a line of the user's.
pub fn line_number(place: &SourceLine) -> Result<usize> {
    place.line.ok_or_else(|| invalid!("a built-in module made it, and those are never written"))
}

impl Source {
    pub fn open(assets: &Assets, file: &str) -> Result<Source> {
        if assets.files().folder().is_none() {
            return Err(Error::file(file, "this is built in, and never written; `shotcaller new` starts a project"));
        }
        let text = assets.text_if_present(file)?.ok_or_else(|| assets.missing(file))?;
        let lines = Lines::of(&text);
        let syntax = parse(&text).map_err(|mistake| Error::line(file, lines.number_at(mistake.at), mistake.cause))?;
        Ok(Source { file: file.to_owned(), text, syntax, lines })
    }

    pub fn line_of(&self, at: usize) -> usize {
        self.lines.number_at(at)
    }

    pub fn refusal(&self, at: &Expr, cause: impl std::fmt::Display) -> Error {
        Error::line(&self.file, self.line_of(at.span.start), cause)
    }

    pub fn calls_on(&self, line: usize) -> impl Iterator<Item = &Call> {
        self.syntax
            .calls
            .iter()
            .filter(move |it| (self.line_of(it.head.start)..=self.line_of(it.head.end)).contains(&line))
    }

    /// A local that is named only here stands for what it was declared as.
    pub fn resolve<'a>(&'a self, given: &'a Expr, what: &str) -> Result<&'a Expr> {
        let Form::Name(name) = &given.form else { return Ok(given) };
        match self.syntax.declared(name, given.span.start) {
            Some((value, true)) => self.resolve(value, what),
            Some((value, false)) if value.is_literal() => {
                Err(self.refusal(given, format!("{what} is `{name}`, which other code uses too")))
            }
            Some(_) => Err(self.refusal(given, format!("{what} is `{name}`, which is computed"))),
            None => Err(self.refusal(given, format!("{what} is passed in, as `{name}`"))),
        }
    }

    /// The table of options that a constructor was given. Of several alike on a line, it goes by their order.
    pub fn options_of(&self, ledger: &SourceMap, made: &Made) -> Result<Options<'_>> {
        let line = line_number(&made.place)?;
        let given = self.calls_on(line).filter_map(|call| self.resolve(call.arguments.first()?, "").ok());
        let fits = |table: &Expr, made: &Made| matches!(table.form, Form::Table(_)) && table.may_give(&made.options);
        // An empty table of options looks like a list, and so would fit any table.
        let is_bare = |made: &Made| made.options.fields().is_ok_and(<[_]>::is_empty);
        let fits = |table: &Expr, made: &Made| fits(table, made) && (!is_bare(made) || table.fields().is_empty());
        let tables: Vec<&Expr> = given.filter(|table| fits(table, made)).collect();
        let alike =
            ledger.made.iter().filter(|it| it.place == made.place && tables.iter().any(|table| fits(table, it)));
        let alike: Vec<&Made> = alike.collect();
        match alike.iter().position(|it| it.object == made.object).filter(|_| alike.len() <= tables.len()) {
            Some(index) => Ok(Options { table: tables[index], is_guess: alike.len() < tables.len() }),
            None if tables.is_empty() => Err(Error::line(&self.file, line, "its options are computed or passed in")),
            None => Err(Error::line(
                &self.file,
                line,
                format!("this line makes {} of them, and an edit would change all", alike.len()),
            )),
        }
    }

    /// What a dotted path leads to from a table, literal or not.
    pub fn at<'a>(&'a self, mut table: &'a Expr, path: &str) -> Result<Spot<'a>> {
        let mut keys = path.split('.').peekable();
        while let Some(key) = keys.next() {
            if !matches!(table.form, Form::Table(_)) {
                return Err(self.refusal(table, format!("{path} is part of something that is computed")));
            }
            let is_name =
                key.starts_with(char::is_alphabetic) && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
            match table.field(key) {
                Some(field) => table = self.resolve(&field.value, path)?,
                None if is_name && keys.peek().is_none() => return Ok(Spot::Absent(table)),
                None => return Err(self.refusal(table, format!("there is no {path} here"))),
            }
        }
        Ok(Spot::Literal(table))
    }

    /// The same, if a value may be written there.
    pub fn spot<'a>(&'a self, table: &'a Expr, path: &str) -> Result<Spot<'a>> {
        match self.at(table, path)? {
            Spot::Literal(value) if !value.is_literal() => Err(self.refusal(value, format!("{path} is computed"))),
            spot => Ok(spot),
        }
    }

    /// The number that gave a length of time, or else the call of `say` that has none. `all` are its sequence's.
    pub fn length_of<'a>(&'a self, all: &[Timing], timing: &Timing) -> Result<Result<&'a Expr, &'a Call>> {
        let line = line_number(&timing.place)?;
        let length = |timing: &Timing| (timing.span.end - timing.span.start).seconds();
        let is_alike = |seconds: f64| (seconds - length(timing)).abs() < 1e-6;
        let number = |call: &'a Call| {
            let named = call.arguments.iter().flat_map(|it| ["duration", "seconds"].map(|key| it.field(key))).flatten();
            let given = call.arguments.iter().chain(named.map(|field| &field.value));
            // A fade's opacity comes before its seconds.
            given
                .filter_map(|it| self.resolve(it, "").ok())
                .rfind(|it| matches!(it.form, Form::Number(Some(n)) if is_alike(n)))
        };
        let is_unset = |call: &Call| {
            let is_open = |it: &Expr| matches!(it.form, Form::Table(_)) && it.field("seconds").is_none();
            call.name == "say" && call.arguments.len() >= 2 && call.arguments.get(2).is_none_or(is_open)
        };
        let calls = self.calls_on(line).filter(|call| (call.name == "wait") == timing.action.is_none());
        let spots: Vec<_> =
            calls.filter_map(|call| number(call).map(Ok).or(is_unset(call).then_some(Err(call)))).collect();
        let is_kin = |it: &&Timing| {
            (&it.place, it.action.is_some()) == (&timing.place, timing.action.is_some())
                && (is_alike(length(it)) || spots.iter().any(Result::is_err))
        };
        let kin: Vec<&Timing> = all.iter().filter(is_kin).collect();
        match kin.iter().position(|it| *it == timing).filter(|_| kin.len() <= spots.len()) {
            Some(index) => Ok(spots[index]),
            None if spots.is_empty() => Err(Error::line(&self.file, line, "its length is computed or passed in")),
            None => Err(Error::line(
                &self.file,
                line,
                format!("this line runs {} times, and an edit would change all", kin.len()),
            )),
        }
    }
}
