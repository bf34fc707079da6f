//! As much of a Lua text as writing back needs: its calls with their arguments, and which locals stand for literals.

use std::ops::Range;

use crate::engine::value::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    /// In bytes.
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// None for one in hexadecimal.
    Number(Option<f64>),
    /// None for one that is not UTF-8.
    Text(Option<String>),
    /// `true`, `false` or `nil`.
    Word,
    Table(Vec<Field>),
    /// `vec3` of some arguments.
    Vector(Vec<Expr>),
    Name(String),
    Computed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub start: usize,
    /// None for an item of the list. Empty for a key that is no plain text.
    pub key: Option<String>,
    pub value: Expr,
    /// The end of the comma or the semicolon after it.
    pub separator: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Call {
    /// The last word of what is called.
    pub name: String,
    /// From its start to the bracket that opens its arguments. Lua puts it on one of the lines of that.
    pub head: Range<usize>,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
pub(super) struct Local {
    pub name: String,
    pub at: usize,
    pub scope: Range<usize>,
    pub value: Option<Expr>,
}

#[derive(Debug, Default)]
pub struct Syntax {
    /// In the order that they would run in.
    pub calls: Vec<Call>,
    /// Those of the top level.
    pub statements: Vec<Range<usize>>,
    pub(super) locals: Vec<Local>,
    /// Each name that is read or written, and where.
    pub(super) uses: Vec<(String, usize)>,
}

impl Expr {
    pub fn is_literal(&self) -> bool {
        match &self.form {
            Form::Number(_) | Form::Text(_) | Form::Word => true,
            Form::Table(fields) => fields.iter().all(|it| it.key.as_deref() != Some("") && it.value.is_literal()),
            Form::Vector(_) => self.numbers().is_some(),
            Form::Name(_) | Form::Computed => false,
        }
    }

    /// The items of a plain list of numbers, or of a `vec3`.
    pub fn numbers(&self) -> Option<Vec<&Expr>> {
        let items: Vec<&Expr> = match &self.form {
            Form::Table(fields) if fields.iter().all(|it| it.key.is_none()) => {
                fields.iter().map(|it| &it.value).collect()
            }
            Form::Vector(items) => items.iter().collect(),
            _ => return None,
        };
        items.iter().all(|it| matches!(it.form, Form::Number(_))).then_some(items)
    }

    pub fn fields(&self) -> &[Field] {
        if let Form::Table(fields) = &self.form { fields } else { &[] }
    }

    /// The field for a name, or for a place in the list counted from 1.
    pub fn field(&self, key: &str) -> Option<&Field> {
        match key.parse::<usize>() {
            Ok(place) => self.fields().iter().filter(|it| it.key.is_none()).nth(place.checked_sub(1)?),
            Err(_) => self.fields().iter().rfind(|it| it.key.as_deref() == Some(key)),
        }
    }

    /// False only if running it surely gives something else.
    pub fn may_give(&self, value: &Value) -> bool {
        match (&self.form, value) {
            (Form::Number(number), _) => value.as_number().is_some_and(|got| number.is_none_or(|it| it == got)),
            (Form::Text(text), Value::Text(got)) => text.as_ref().is_none_or(|it| *it == **got),
            (Form::Text(_), _) => false,
            (Form::Table(_), Value::List(items)) => (1..)
                .zip(items)
                .all(|(n, it): (usize, _)| self.field(&n.to_string()).is_none_or(|own| own.value.may_give(it))),
            (Form::Table(own), Value::Record(given)) => {
                let has_key = |key: &str| self.field(key).or(self.field("")).is_some();
                let mut named = own.iter().filter_map(|it| it.key.as_deref()).filter(|key| !key.is_empty());
                given.iter().all(|(key, _)| has_key(key))
                    && named.all(|key| self.field(key).is_some_and(|it| it.value.may_give(value.field(key))))
            }
            _ => true,
        }
    }
}

impl Syntax {
    fn local_at(&self, name: &str, at: usize) -> Option<usize> {
        let visible = (0..).zip(&self.locals).filter(|(_, it)| it.name == name && it.scope.contains(&at));
        visible.max_by_key(|(_, it)| it.scope.start).map(|(index, _)| index)
    }

    /// What the local that is named at a place was declared as, and whether that is the only place that names it.
    pub fn declared(&self, name: &str, at: usize) -> Option<(&Expr, bool)> {
        let index = self.local_at(name, at)?;
        let uses = self.uses.iter().filter(|(used, at)| used == name && self.local_at(name, *at) == Some(index));
        Some((self.locals[index].value.as_ref()?, uses.count() == 1))
    }

    /// The locals that can be named at a place, with what they were declared as.
    pub fn locals_at(&self, at: usize) -> impl Iterator<Item = (&str, &Expr)> {
        let visible = (0..).zip(&self.locals).filter(move |(index, it)| self.local_at(&it.name, at) == Some(*index));
        visible.filter_map(|(_, local)| Some((&*local.name, local.value.as_ref()?)))
    }

    /// The places among the statements of those that declare what some code names.
    pub fn needs(&self, code: &Range<usize>) -> impl Iterator<Item = usize> {
        let named =
            self.uses.iter().filter(|(_, at)| code.contains(at)).filter_map(|(name, at)| self.local_at(name, *at));
        named.filter_map(|local| self.statements.iter().position(|it| it.contains(&self.locals[local].at)))
    }

    /// Each name that some code declares or uses.
    pub fn named_in(&self, code: &Range<usize>) -> impl Iterator<Item = &str> {
        let all = self.locals.iter().map(|it| (&it.name, &it.at)).chain(self.uses.iter().map(|(name, at)| (name, at)));
        all.filter(|(_, at)| code.contains(at)).map(|(name, _)| &**name)
    }
}
