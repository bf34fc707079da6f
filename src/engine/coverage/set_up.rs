//! A camera set-up as a script would make it, and trying one out.

use super::CastMeasure;
use crate::engine::scene::Reframing;
use crate::engine::shots::Framing;
use crate::engine::value::{NodeId, Object, Plain, Text, Value};
use crate::engine::world::World;

/// A shot's constructor, and its options in the order that a person would write them.
#[derive(Debug, Clone, PartialEq)]
pub struct SetUp {
    pub framing: Framing,
    pub name: String,
    pub options: Vec<(&'static str, Value)>,
}

/// A set-up, with what it shows at the present moment if that is clear.
pub struct Offer {
    pub set_up: SetUp,
    pub measure: Option<CastMeasure>,
    /// Whether the present moment has called for it, or for one like it.
    pub is_called_for: bool,
}

impl Offer {
    pub(super) fn new(set_up: SetUp, measure: CastMeasure) -> Offer {
        Offer { set_up, measure: Some(measure), is_called_for: true }
    }
}

impl SetUp {
    pub(super) fn new(framing: Framing, name: String) -> SetUp {
        SetUp { framing, name, options: Vec::new() }
    }

    /// Adds an option, unless it is None.
    pub(super) fn with(self, option: &'static str, value: impl Plain) -> SetUp {
        self.with_value(option, value.value())
    }

    pub(super) fn with_value(mut self, option: &'static str, value: Value) -> SetUp {
        if !value.is_nil() {
            self.options.push((option, value));
        }
        self
    }

    /// The table to give its constructor. The camera is disabled, so that only a cut can make it live.
    pub fn record(&self, name: &str) -> Value {
        let mut fields = vec![("name".into(), Value::Text(name.into())), ("enabled".into(), false.value())];
        fields.extend(self.options.iter().map(|(option, value)| ((*option).into(), value.clone())));
        fields.sort_by(|(a, _): &(Text, Value), (b, _)| a.cmp(b));
        Value::Record(fields)
    }
}

/// What a set-up shows, if that is clear. The world must be a copy, since this leaves it a little changed.
pub fn try_out(world: &mut World, set_up: &SetUp, cast: &[NodeId]) -> Option<CastMeasure> {
    let mut if_alive = |object: Object| world.is_alive(object).then_some(object);
    if set_up.options.iter().any(|(_, value)| value.map_objects(&mut if_alive).is_none()) {
        return None;
    }
    let camera = world.add_shot(set_up.framing, &set_up.record("")).ok()?;
    let shot = world.try_framing(camera, Reframing::default());
    let shot = shot.filter(|shot| shot.actors().all(|actor| world.scene.is_visible(actor)));
    let measure = shot.and_then(|shot| CastMeasure::of(world, shot, cast));
    world.destroy(camera);
    measure
}
