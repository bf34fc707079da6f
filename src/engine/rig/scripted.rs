//! The world's half of a stage that is written in Lua: its options. `script/` holds its code and its state.

use std::rc::Rc;

use glam::DVec3;

use super::StageInfo;
use crate::engine::error::Result;
use crate::engine::value::{Kind, Object, Target, Text, Value};

/// The index of `target`, which every Lua stage has before the options that it declares.
const TARGET: usize = 0;

/// A stage from `rigs.define`, or with no name a plain function.
#[derive(Debug, Clone, PartialEq)]
pub struct Scripted {
    pub name: Option<Text>,
    options: Rc<[OptionType]>,
    /// The present value of each option.
    values: Vec<Value>,
    /// The index of the option that holds the offset from the target to what the shot is of.
    subject_offset: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
struct OptionType {
    name: Text,
    kind: Kind,
}

/// One of the `options` of a stage's definition.
pub struct DeclaredOption {
    pub name: Text,
    pub kind: Kind,
    pub default: Value,
}

impl Scripted {
    /// `subject_offset` is an index into `declared`.
    pub fn with_options(name: Option<Text>, declared: Vec<DeclaredOption>, subject_offset: Option<usize>) -> Scripted {
        let target = DeclaredOption { name: "target".into(), kind: Kind::MAYBE_TARGET, default: Value::Nil };
        let mut options = Vec::new();
        let mut values = Vec::new();
        for option in std::iter::once(target).chain(declared) {
            options.push(OptionType { name: option.name, kind: option.kind });
            values.push(option.default);
        }
        Scripted { name, options: options.into(), values, subject_offset: subject_offset.map(|index| index + 1) }
    }

    /// The name and the present value of each option.
    pub fn values(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.options.iter().map(|option| &option.name).zip(&self.values)
    }

    /// The name and the kind of one option.
    pub(super) fn option(&self, index: usize) -> Option<(&str, Kind)> {
        self.options.get(index).map(|option| (&*option.name, option.kind))
    }

    pub(super) fn get(&self, index: usize) -> Value {
        self.values[index].clone()
    }

    pub(super) fn set(&mut self, index: usize, value: &Value) -> Result<()> {
        let kind = self.options[index].kind;
        let coerced = kind.coerce(value)?;
        // A number stays as it was written, so that a stage's own arithmetic gets what it was given.
        let stays_as_written = value.as_number().is_some() && matches!(kind, Kind::Axes(_) | Kind::Number(_));
        self.values[index] = if stays_as_written { value.clone() } else { coerced };
        Ok(())
    }

    pub(super) fn info(&self) -> StageInfo<'_> {
        // This runs several times in each tick, so the usual kinds of value are read directly.
        let target = match self.values[TARGET] {
            Value::Object(Object::Node(id)) => Some(Target::Node(id)),
            ref other => other.to().unwrap_or_default(),
        };
        let offset = match self.subject_offset.map(|index| &self.values[index]) {
            Some(Value::Vec3(offset)) => *offset,
            other => other.and_then(|value| value.to().ok()).unwrap_or(DVec3::ZERO),
        };
        StageInfo { target, offset, ..StageInfo::default() }
    }
}
