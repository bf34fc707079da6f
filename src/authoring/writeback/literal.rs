//! [`Literal`]: a value to write into a script, as Lua text.

use super::parser::parse;
use super::syntax::{Expr, Field, Form};
use crate::engine::error::{Result, invalid};

/// The parser reads only statements, so a literal is parsed as the argument of a call that begins so.
const CALL_START: &str = "f(";

/// A number, a string, `true`, `false`, `nil`, or a table or a `vec3` of those.
#[derive(Debug, Clone, PartialEq)]
pub struct Literal {
    /// The whole call. The spans in `expr` point into this.
    pub(super) source: String,
    pub(super) expr: Expr,
}

impl Literal {
    pub fn parse(given: &str) -> Result<Literal> {
        let source = format!("{CALL_START}{})", given.trim());
        let whole_argument = CALL_START.len()..source.len() - 1;
        match last_argument(&source) {
            Some(expr) if expr.span == whole_argument && expr.is_literal() => Ok(Literal { source, expr }),
            _ => Err(invalid!(
                "`{given}` is no Lua literal, such as 35, {{ 2, 4, 7 }} or 'close_up'; a shell needs \"'close_up'\""
            )),
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.source[self.expr.span.clone()]
    }

    /// Whether an expression of another source has the same value, however it is spelt.
    pub(super) fn has_value_of(&self, other: &Expr, other_source: &str) -> bool {
        is_same_value(&self.expr, &self.source, other, other_source)
    }
}

fn last_argument(source: &str) -> Option<Expr> {
    let mut outermost_call = parse(source).ok()?.calls.pop()?;
    outermost_call.arguments.pop()
}

fn is_same_value(a: &Expr, a_source: &str, b: &Expr, b_source: &str) -> bool {
    let is_same = |a: &Expr, b: &Expr| is_same_value(a, a_source, b, b_source);
    let is_same_field = |a: &Field, b: &Field| a.key == b.key && is_same(&a.value, &b.value);
    match (&a.form, &b.form) {
        (Form::Number(Some(a)), Form::Number(Some(b))) => a == b,
        (Form::Text(Some(a)), Form::Text(Some(b))) => a == b,
        (Form::Vector(a), Form::Vector(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Form::Table(a), Form::Table(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_field(a, b)),
        _ => a_source[a.span.clone()] == b_source[b.span.clone()],
    }
}
