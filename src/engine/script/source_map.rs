//! Which line of the script made each thing, and set each length of time. A change of the script's text starts here.

use std::ops::Range;

use crate::engine::input::Owner;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Object, Text, Value};

/// The most entries in each list, so that a run which makes things without end does not fill the memory.
const MAX_ENTRIES: usize = 50_000;
/// How many of the latest timings are searched for an action that is waited for.
const RECENT_TIMINGS: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct SourceMap {
    pub constructor_calls: Vec<ConstructorCall>,
    /// Only those within sequences.
    pub timings: Vec<Timing>,
}

/// One call that made a node, a view or a stage.
#[derive(Debug, Clone, PartialEq)]
pub struct ConstructorCall {
    pub object: Object,
    /// Empty for a stage.
    pub name: Text,
    /// The innermost line of the user's that led to the call.
    pub place: SourceLine,
    pub options: Value,
}

/// A wait of some seconds, or an action whose end is known from its start.
#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    pub place: SourceLine,
    pub span: Range<Time>,
    /// None for a wait.
    pub action: Option<ActionId>,
    pub is_waited_for: bool,
}

impl SourceMap {
    /// The call that made a node, a view, or a stage in a camera's rig.
    pub fn find(&self, owner: &Owner) -> Option<&ConstructorCall> {
        match owner {
            Owner::Node(name) => self.find_node(name),
            Owner::View(name) => self.constructor_calls.iter().find(|call| call.name == *name && is_view(call)),
            Owner::Stage(camera, number) => {
                let rig = self.find_node(camera)?.options.field("rig");
                // A rig of one stage may be written with no list round it.
                let stages = rig.items().unwrap_or(std::slice::from_ref(rig));
                let stage = stages.get(usize::from(*number).checked_sub(1)?)?;
                self.constructor_calls.iter().find(|call| Value::Object(call.object) == *stage)
            }
        }
    }

    fn find_node(&self, name: &Text) -> Option<&ConstructorCall> {
        self.constructor_calls.iter().find(|call| call.name == *name && !is_view(call))
    }

    /// `call` is not run once the list is full.
    pub(super) fn add_constructor_call(&mut self, call: impl FnOnce() -> ConstructorCall) {
        if self.constructor_calls.len() < MAX_ENTRIES {
            self.constructor_calls.push(call());
        }
    }

    /// `timing` is not run once the list is full.
    pub(super) fn add_timing(&mut self, timing: impl FnOnce() -> Timing) {
        if self.timings.len() < MAX_ENTRIES {
            self.timings.push(timing());
        }
    }

    pub(super) fn mark_waited_for(&mut self, action: ActionId) {
        for timing in self.timings.iter_mut().rev().take(RECENT_TIMINGS) {
            if timing.action == Some(action) {
                timing.is_waited_for = true;
            }
        }
    }
}

fn is_view(call: &ConstructorCall) -> bool {
    matches!(call.object, Object::View(_))
}
