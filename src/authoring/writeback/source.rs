//! [`Source`]: one parsed file of the script, in which values are found by line and by path.

use std::rc::Rc;

use super::parser::parse;
use super::syntax::{Call, Expr, Form, Syntax};
use crate::engine::assets::Assets;
use crate::engine::error::{Error, Result, invalid};
use crate::engine::lexer::{Lines, is_in_name};
use crate::engine::source_line::SourceLine;

pub struct Source {
    pub file: String,
    /// The text that the script ran, with no byte order mark.
    pub text: Rc<str>,
    pub syntax: Syntax,
    lines: Lines,
}

/// What a path leads to.
pub enum Lookup<'a> {
    Found(&'a Expr),
    /// The last key is not in this table, but could be added to it.
    MissingFrom(&'a Expr),
}

/// The number of a line in one of the user's files. A thing that a built-in module made has none.
pub fn line_number(place: &SourceLine) -> Result<usize> {
    place.line.ok_or_else(|| invalid!("a built-in module made it, and those are never written"))
}

impl Source {
    pub fn open(assets: &Assets, file: &str) -> Result<Source> {
        if assets.files().folder().is_none() {
            return Err(Error::file(file, "this is built in, and never written; `shotcaller new` starts a project"));
        }
        let text = assets.text_if_present(file)?.ok_or_else(|| assets.missing_file_error(file))?;
        let syntax = parse(&text).map_err(|error| error.in_file(file, &text))?;
        let lines = Lines::of(&text);
        Ok(Source { file: file.to_owned(), text, syntax, lines })
    }

    /// The line that a byte is on, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.lines.number_at(offset)
    }

    pub fn text_of(&self, expr: &Expr) -> &str {
        &self.text[expr.span.clone()]
    }

    /// An error on the line where an expression begins.
    pub fn error_at(&self, expr: &Expr, cause: impl std::fmt::Display) -> Error {
        Error::line(&self.file, self.line_of(expr.span.start), cause)
    }

    /// The calls that Lua could report as being on a line.
    pub fn calls_on(&self, line: usize) -> impl Iterator<Item = &Call> {
        self.syntax.calls.iter().filter(move |call| {
            let lines = self.line_of(call.head.start)..=self.line_of(call.head.end);
            lines.contains(&line)
        })
    }

    /// Follows a local variable to its declared value, if no other code uses that local. Any expression but a variable
    /// is returned as it is. An error calls the value `what`.
    pub fn resolve<'a>(&'a self, expr: &'a Expr, what: &str) -> Result<&'a Expr> {
        let Form::Name(name) = &expr.form else { return Ok(expr) };
        let Some(declaration) = self.syntax.declaration(expr) else {
            return Err(self.error_at(expr, format!("{what} is passed in, as `{name}`")));
        };
        if declaration.is_used_once {
            self.resolve(declaration.value, what)
        } else if declaration.value.is_literal() {
            Err(self.error_at(expr, format!("{what} is `{name}`, which other code uses too")))
        } else {
            Err(self.error_at(expr, format!("{what} is `{name}`, which is computed")))
        }
    }

    /// Follows a dotted path, such as `points.2`, from a table. The value that it finds need not be a literal.
    pub fn look_up<'a>(&'a self, table: &'a Expr, path: &str) -> Result<Lookup<'a>> {
        let mut current = table;
        let mut keys = path.split('.').peekable();
        while let Some(key) = keys.next() {
            if !current.is_table() {
                return Err(self.error_at(current, format!("{path} is part of something that is computed")));
            }
            let is_last = keys.peek().is_none();
            let is_name = key.starts_with(char::is_alphabetic) && key.chars().all(is_in_name);
            match current.value_of(key) {
                Some(value) => current = self.resolve(value, path)?,
                None if is_last && is_name => return Ok(Lookup::MissingFrom(current)),
                None => return Err(self.error_at(current, format!("there is no {path} here"))),
            }
        }
        Ok(Lookup::Found(current))
    }
}
