//! The part of a Lua file's syntax that writing back needs: its calls with their arguments, and its local variables.
//!
//! All spans and offsets are in bytes.

use std::ops::Range;

use crate::engine::value::{Text, Value};

/// A parsed file.
#[derive(Debug, Default)]
pub struct Syntax {
    /// In the order in which they would run, so an inner call comes before the one that it is an argument of.
    pub calls: Vec<Call>,
    /// The span of each statement of the top level.
    pub statements: Vec<Range<usize>>,
    pub(super) locals: Vec<Local>,
    /// In order of their offsets.
    pub(super) uses: Vec<VariableUse>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// None for a number in hexadecimal.
    Number(Option<f64>),
    /// None for a string that is not UTF-8.
    Text(Option<String>),
    /// `true`, `false` or `nil`.
    Keyword,
    Table(Vec<Field>),
    /// A call of `vec3`, with its arguments.
    Vector(Vec<Expr>),
    /// A variable.
    Name(String),
    /// Any other expression.
    Computed,
}

/// One field of a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub start: usize,
    pub key: FieldKey,
    pub value: Expr,
    /// The end of the comma or the semicolon after it.
    pub separator_end: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FieldKey {
    /// An item of a list, which has no key.
    Positional,
    /// `name = ...` or `["name"] = ...`.
    Named(String),
    /// Any other key in brackets.
    Computed,
}

#[derive(Debug, Clone)]
pub struct Call {
    /// The last word of the function's name: `say` for `director.say(...)`.
    pub name: String,
    /// From the call's start to the bracket that opens its arguments. Lua reports the call on one of those lines.
    pub head: Range<usize>,
    pub arguments: Vec<Expr>,
}

/// A local variable, a parameter or a loop's variable.
#[derive(Debug)]
pub struct Local {
    pub name: String,
    /// The offset of its name in its declaration.
    pub offset: usize,
    pub scope: Range<usize>,
    /// The value in its declaration, if there is one.
    pub value: Option<Expr>,
    /// How many places read it or assign it.
    pub use_count: usize,
}

/// A place where a variable is read or assigned.
#[derive(Debug)]
pub(super) struct VariableUse {
    pub name: String,
    pub offset: usize,
    /// Its index in `locals`. None for a global.
    pub local: Option<usize>,
}

/// What a local was declared as.
pub struct Declaration<'a> {
    pub value: &'a Expr,
    pub is_used_once: bool,
}

impl Field {
    pub fn name(&self) -> Option<&str> {
        match &self.key {
            FieldKey::Named(name) => Some(name),
            FieldKey::Positional | FieldKey::Computed => None,
        }
    }

    /// Where it ends, with its separator.
    pub fn end(&self) -> usize {
        self.separator_end.unwrap_or(self.value.span.end)
    }
}

impl Call {
    /// Whether it looks like `director.edit(sequence, entries)`.
    pub fn is_edit(&self) -> bool {
        self.name == "edit" && self.arguments.len() == 2
    }
}

impl Expr {
    /// Whether its value is all written out, with no variable or arithmetic in it.
    pub fn is_literal(&self) -> bool {
        match &self.form {
            Form::Number(_) | Form::Text(_) | Form::Keyword => true,
            Form::Table(fields) => {
                fields.iter().all(|field| field.key != FieldKey::Computed && field.value.is_literal())
            }
            Form::Vector(_) => self.numbers().is_some(),
            Form::Name(_) | Form::Computed => false,
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.form, Form::Table(_))
    }

    /// Whether it is a string with this value.
    pub fn is_text(&self, text: &str) -> bool {
        matches!(&self.form, Form::Text(Some(own)) if own == text)
    }

    /// The items of a list or a `vec3`, if they are all numbers.
    pub fn numbers(&self) -> Option<Vec<&Expr>> {
        let items: Vec<&Expr> = match &self.form {
            Form::Table(fields) if fields.iter().all(|field| field.key == FieldKey::Positional) => {
                fields.iter().map(|field| &field.value).collect()
            }
            Form::Vector(arguments) => arguments.iter().collect(),
            _ => return None,
        };
        let are_numbers = items.iter().all(|item| matches!(item.form, Form::Number(_)));
        are_numbers.then_some(items)
    }

    /// A table's fields. Any other expression has none.
    pub fn fields(&self) -> &[Field] {
        if let Form::Table(fields) = &self.form { fields } else { &[] }
    }

    /// An item of a list, counted from 0.
    pub fn item(&self, index: usize) -> Option<&Field> {
        self.fields().iter().filter(|field| field.key == FieldKey::Positional).nth(index)
    }

    /// The field with a name, or if `key` is a number, that item counted from 1.
    /// Of two fields with one name, the later counts.
    pub fn field(&self, key: &str) -> Option<&Field> {
        match key.parse::<usize>() {
            Ok(number) => self.item(number.checked_sub(1)?),
            Err(_) => self.fields().iter().rfind(|field| field.name() == Some(key)),
        }
    }

    /// The value of [`Expr::field`].
    pub fn value_of(&self, key: &str) -> Option<&Expr> {
        self.field(key).map(|field| &field.value)
    }

    /// Whether it could evaluate to `value`. This is false only when it surely gives something else.
    pub fn may_give(&self, value: &Value) -> bool {
        match (&self.form, value) {
            (Form::Number(None), _) => value.as_number().is_some(),
            (Form::Number(number), _) => value.as_number() == *number,
            (Form::Text(text), Value::Text(given)) => text.as_ref().is_none_or(|text| *text == **given),
            (Form::Text(_), _) => false,
            (Form::Table(_), Value::List(items)) => {
                let own_items = self.fields().iter().filter(|field| field.key == FieldKey::Positional);
                own_items.zip(items).all(|(own, item)| own.value.may_give(item))
            }
            (Form::Table(_), Value::Record(fields)) => self.may_have_keys_of(fields) && self.may_have_values_of(value),
            _ => true,
        }
    }

    fn may_have_keys_of(&self, fields: &[(Text, Value)]) -> bool {
        let has_computed_key = self.fields().iter().any(|field| field.key == FieldKey::Computed);
        has_computed_key || fields.iter().all(|(name, _)| self.field(name).is_some())
    }

    fn may_have_values_of(&self, record: &Value) -> bool {
        let mut names = self.fields().iter().filter_map(Field::name);
        names.all(|name| self.value_of(name).is_some_and(|own| own.may_give(record.field(name))))
    }
}

impl Syntax {
    /// The declaration of the local that an expression names. None for a global, and for a local with no value.
    pub fn declaration(&self, variable: &Expr) -> Option<Declaration<'_>> {
        let local = &self.locals[self.uses_in(&variable.span).next()?.local?];
        Some(Declaration { value: local.value.as_ref()?, is_used_once: local.use_count == 1 })
    }

    /// The locals that are in scope at an offset, and not shadowed.
    pub fn locals_at(&self, offset: usize) -> Vec<&Local> {
        let mut visible = Vec::<&Local>::new();
        for local in self.locals.iter().filter(|local| local.scope.contains(&offset)) {
            visible.retain(|earlier| earlier.name != local.name);
            visible.push(local);
        }
        visible
    }

    /// The indices in `statements` of those that declare the locals which a span uses.
    pub fn declarations_used_in(&self, span: &Range<usize>) -> impl Iterator<Item = usize> {
        let locals = self.uses_in(span).filter_map(|used| Some(&self.locals[used.local?]));
        locals.map(|local| self.statements.partition_point(|statement| statement.end <= local.offset))
    }

    /// Each name that a span declares or uses.
    pub fn names_in(&self, span: &Range<usize>) -> impl Iterator<Item = &str> {
        let declared = self.locals.iter().filter(|local| span.contains(&local.offset)).map(|local| &*local.name);
        declared.chain(self.uses_in(span).map(|used| &*used.name))
    }

    fn uses_in(&self, span: &Range<usize>) -> impl Iterator<Item = &VariableUse> {
        let first = self.uses.partition_point(|used| used.offset < span.start);
        self.uses[first..].iter().take_while(|used| used.offset < span.end)
    }
}
