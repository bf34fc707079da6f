//! How a view goes from one camera to another, and its table of that for each pair.

use crate::engine::error::{Result, ensure, invalid};
use crate::engine::lens::Arc;
use crate::engine::math::{Ease, Time};
use crate::engine::value::{NodeId, Plain, Text, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Transition {
    pub length: Time,
    pub ease: Ease,
    pub arc: Arc,
    pub dissolve: bool,
    pub avoid: bool,
    /// The id of the shot that it begins, if that is not to be counted.
    pub id: Option<Text>,
}

/// A cut.
impl Default for Transition {
    fn default() -> Transition {
        Transition::over(Time::ZERO)
    }
}

impl Transition {
    pub fn over(length: Time) -> Transition {
        Transition { length, ease: Ease::default(), arc: Arc::default(), dissolve: false, avoid: true, id: None }
    }

    /// A blend with the `arc` and the `avoid` of a table of options.
    pub fn with(length: Time, ease: Ease, options: &Value) -> Result<Transition> {
        let arc = options.option("arc")?.unwrap_or_default();
        let avoid = options.option("avoid")?.unwrap_or(true);
        Ok(Transition { length, ease, arc, avoid, dissolve: false, id: None })
    }
}

/// A view's `blends`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Blends(Vec<BlendEntry>);

#[derive(Debug, Clone, PartialEq)]
pub struct BlendEntry {
    /// As the script wrote it, to be read back.
    given: Value,
    /// None is any camera.
    from: Option<NodeId>,
    to: Option<NodeId>,
    transition: Transition,
}

impl BlendEntry {
    fn cameras(&self) -> impl Iterator<Item = NodeId> {
        self.from.into_iter().chain(self.to)
    }
}

impl Blends {
    /// Of the entries that match, the last among those that name the most cameras.
    pub fn between(&self, from: Option<NodeId>, to: Option<NodeId>) -> Option<Transition> {
        let fits = |wanted: Option<NodeId>, camera: Option<NodeId>| wanted.is_none() || wanted == camera;
        let matching = self.0.iter().filter(|entry| fits(entry.from, from) && fits(entry.to, to));
        let best = matching.max_by_key(|entry| entry.cameras().count());
        best.map(|entry| entry.transition.clone())
    }

    pub fn cameras(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().flat_map(BlendEntry::cameras)
    }
}

impl Plain for Blends {
    fn value(&self) -> Value {
        self.0.value()
    }

    fn parse(value: &Value) -> Result<Blends> {
        value.to().map(Blends)
    }
}

impl Plain for BlendEntry {
    fn value(&self) -> Value {
        self.given.clone()
    }

    fn parse(given: &Value) -> Result<BlendEntry> {
        given.check_option_names(&["from", "to", "seconds", "ease", "arc", "avoid"])?;
        let length = given.option("seconds")?.ok_or_else(|| invalid!("it needs `seconds`"))?;
        ensure!(given.is_plain(), "an ease here is a name or four Bézier numbers, and not a function");
        let ease = Ease::parse(given.field("ease")).map_err(|error| error.within("ease"))?;
        let from = given.option("from")?;
        let to = given.option("to")?;
        Ok(BlendEntry { given: given.clone(), from, to, transition: Transition::with(length, ease, given)? })
    }
}
