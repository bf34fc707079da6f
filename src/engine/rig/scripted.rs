//! The world's half of a stage that is written in Lua: its options. `script/` holds its code and its state.

use std::rc::Rc;

use super::About;
use crate::engine::error::Result;
use crate::engine::value::{Kind, Text, Value};

/// A stage from `rigs.define`, or with no name a plain function.
#[derive(Debug, Clone, PartialEq)]
pub struct Scripted {
    pub name: Option<Text>,
    /// `target`, and then the declared ones by name.
    options: Rc<[(Text, Kind)]>,
    values: Vec<Value>,
    /// Which of them is the way from the target to what the shot is of.
    subject_offset: Option<usize>,
}

impl Scripted {
    /// Each declared option is a name, a kind and a default. `subject_offset` counts among them.
    pub fn new(name: Option<Text>, declared: Vec<(Text, Kind, Value)>, subject_offset: Option<usize>) -> Scripted {
        let all = [("target".into(), Kind::MAYBE_TARGET, Value::Nil)].into_iter().chain(declared);
        let (options, values): (Vec<_>, _) = all.map(|(name, kind, value)| ((name, kind), value)).unzip();
        Scripted { name, options: options.into(), values, subject_offset: subject_offset.map(|index| index + 1) }
    }

    pub fn values(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.options.iter().map(|(name, _)| name).zip(&self.values)
    }

    pub(super) fn option(&self, index: usize) -> Option<(&str, Kind)> {
        self.options.get(index).map(|(name, kind)| (&**name, *kind))
    }

    pub(super) fn get(&self, index: usize) -> Value {
        self.values[index].clone()
    }

    pub(super) fn set(&mut self, index: usize, value: &Value) -> Result<()> {
        let kind = self.options[index].1;
        let coerced = self.options[index].1.coerce(value)?;
        // A number stays as it was written, so that a stage's own arithmetic gets what it was given.
        let stays = value.as_number().is_some() && matches!(kind, Kind::Axes(_) | Kind::Number(_));
        self.values[index] = if stays { value.clone() } else { coerced };
        Ok(())
    }

    pub(super) fn about(&self) -> About<'_> {
        let offset = self.subject_offset.and_then(|index| self.values[index].to().ok()).unwrap_or_default();
        About { target: self.values[0].to().unwrap_or_default(), offset, ..About::default() }
    }
}
