//! Which line made each thing, and set each length of time. Writing back starts from this.

use std::ops::Range;

use super::api::Call;
use crate::engine::input::Owner;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Object, Text, Value};

/// Entries of each kind. A run that makes things without end must not grow for it.
const MOST: usize = 50_000;

#[derive(Debug, Clone, Default)]
pub struct SourceMap {
    pub made: Vec<Made>,
    /// Those of sequences only.
    pub timed: Vec<Timing>,
}

/// One call of a constructor.
#[derive(Debug, Clone, PartialEq)]
pub struct Made {
    pub object: Object,
    /// Empty for a stage.
    pub name: Text,
    /// The `file:line` of the user's that led to it.
    pub place: SourceLine,
    pub options: Value,
}

/// A wait of some seconds, or an action whose end is known from its start.
#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    pub place: SourceLine,
    pub span: Range<Time>,
    pub action: Option<ActionId>,
    pub is_waited_for: bool,
}

impl SourceMap {
    pub fn find(&self, owner: &Owner) -> Option<&Made> {
        let named = |name: &Text, is_view: bool| {
            self.made.iter().find(|it| it.name == *name && matches!(it.object, Object::View(_)) == is_view)
        };
        match owner {
            Owner::Node(name) => named(name, false),
            Owner::View(name) => named(name, true),
            Owner::Stage(camera, place) => {
                let rig = named(camera, false)?.options.field("rig");
                let stage =
                    rig.items().unwrap_or(std::slice::from_ref(rig)).get(usize::from(*place).checked_sub(1)?)?;
                self.made.iter().find(|it| Value::Object(it.object) == *stage)
            }
        }
    }
}

impl Call<'_> {
    /// Notes where the call's result came from, if that is something new: for saves, and in any ledger.
    pub(super) fn enter(&self, result: &Value) {
        let Value::Object(object) = result else { return };
        self.note_origin(*object);
        self.host.makers.borrow_mut().note(*object, &self.host.world());
        let Some(ledger) = &self.host.outside.ledger else { return };
        match *object {
            Object::Node(_) | Object::View(_) | Object::Stage(_) if self.raw(0).is_table() => {
                let Ok(options) = self.value(0) else { return };
                let name = self.host.world().get(*object, "name").ok().filter(|_| !matches!(object, Object::Stage(_)));
                let name = name.and_then(|it| it.to().ok()).unwrap_or_default();
                let made = &mut ledger.borrow_mut().made;
                made.extend((made.len() < MOST).then(|| Made { object: *object, name, place: self.source(), options }));
            }
            Object::Action(id) => {
                let world = self.host.world();
                let end = world.actions.action(id).and_then(|action| action.end(&world.scene, &world.clock));
                end.into_iter().for_each(|end| self.enter_span(world.clock.caller.clock..end, Some(id)));
            }
            _ => {}
        }
    }

    /// With no action, it is a plain wait.
    pub(super) fn enter_span(&self, span: Range<Time>, action: Option<ActionId>) {
        let Some(ledger) = self.host.outside.ledger.as_ref().filter(|_| self.host.world().clock.caller.in_sequence)
        else {
            return;
        };
        let timed = &mut ledger.borrow_mut().timed;
        let is_waited_for = action.is_none();
        timed.extend((timed.len() < MOST).then(|| Timing { place: self.source(), span, action, is_waited_for }));
    }

    pub(super) fn enter_wait_for(&self, action: ActionId) {
        let Some(ledger) = &self.host.outside.ledger else { return };
        let timed = &mut ledger.borrow_mut().timed;
        timed.iter_mut().rev().take(1000).filter(|it| it.action == Some(action)).for_each(|it| it.is_waited_for = true);
    }
}
