//! The rule for a save: what was edited takes its new value, and what was not keeps its running value.
//!
//! There are three worlds: as the old top level left it, as the new one left it, and the running one. The result is
//! the new one, so that its ids suit the new Lua state, with running values written into it.
//!
//! Properties are merged from their tables. Each part of the world has its own rule for the rest, and every such rule
//! begins with a pattern that names all of the part's fields. So a new field does not compile without one.

mod actions;
mod copies;
mod destroyed;
mod pairing;
mod properties;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use super::World;
use crate::engine::actions::ActionKind;
use crate::engine::counterparts::Counterparts;
use crate::engine::rig::Scripted;
use crate::engine::value::{ActionId, Object, Plain, Text, Value};

pub struct Merge<'a> {
    pub old: &'a World,
    pub new: &'a World,
    pub running: &'a World,
    pub result: World,
    counterparts: Counterparts,
    /// Writes that failed, and may succeed once the others are done: two nodes may have swapped places in the tree.
    refused: Vec<RefusedWrite>,
}

struct RefusedWrite {
    object: Object,
    name: Text,
    value: Value,
}

/// What the merge must be told of the script, whose Lua state it cannot see.
pub struct ScriptSide<'a> {
    /// A number for each unnamed thing of the old top level's, and of the new one's. Counterparts have the same.
    pub labels: &'a [BTreeMap<Object, usize>; 2],
    /// The old top level's handlers and tasks that begin again even if they have ended.
    pub rerun: &'a BTreeSet<ActionId>,
    /// The running world's things that the script holds. They go on, even if they were made after the top level.
    pub held: &'a [Object],
    /// The top level's things that variables held then, and that none holds now.
    pub forgotten: &'a BTreeSet<Object>,
    /// Gives a Lua stage's definition in the new script, by its name.
    pub define: &'a dyn Fn(&str) -> Option<Scripted>,
}

impl<'a> Merge<'a> {
    /// Merges the three worlds. What it returns has the result, and can translate the script's values to it.
    pub fn run(old: &'a World, new: &'a World, running: &'a World, side: &ScriptSide) -> Merge<'a> {
        let World {
            // These are the new version's.
            assets: _,
            casts: _,
            may_leave_unfilmed: _,
            has_read_unfilmed: _,
            clock,
            input,
            scene,
            screen,
            // These refer to other things by their ids, and so are merged once the counterparts are known.
            actions: _,
            acting: _,
            cameras: _,
            views: _,
            edits: _,
            messages: _,
        } = running;
        let mut result = new.clone();
        result.clock.merge(clock);
        result.input.merge(&old.input, input);
        result.scene.merge(&old.scene, scene);
        result.screen.merge(&old.screen, screen);

        let mut merge = Merge { old, new, running, result, counterparts: Counterparts::default(), refused: Vec::new() };
        let mut unpaired = merge.pair_by_names(side);
        merge.copy_later_things(side, &mut unpaired);
        merge.give_copies_their_first_state();
        merge.merge_objects();
        merge.merge_actions(side);
        merge.destroy_the_destroyed(side.forgotten);
        merge.merge_acting();
        merge.merge_cameras();
        merge.result.messages.merge(&running.messages, &merge.counterparts);
        merge
    }

    /// The counterpart of a running or old object.
    pub fn object(&self, running: Object) -> Option<Object> {
        self.counterparts.object(running)
    }

    /// The same for a typed id.
    pub fn id<T: Plain>(&self, running: T) -> Option<T> {
        self.counterparts.id(running)
    }

    /// A running or old value in the result's terms, or None if something that it refers to is gone.
    pub fn carry(&self, value: &Value) -> Option<Value> {
        self.counterparts.value(value)
    }

    /// Whether something of the running world's was made by the old top level, and not later.
    fn is_from_top_level(&self, running: Object) -> bool {
        match running {
            Object::Action(id) => self.old.actions.action(id).is_some(),
            other => self.old.is_alive(other),
        }
    }

    /// Whether something of the result's stands for something that was there before the save.
    fn has_counterpart(&self, result: Object) -> bool {
        self.counterparts.pairs().any(|pair| pair.result == result)
    }

    /// Whether the result has something only as a copy of what was made after the top level.
    fn is_copy(&self, result: Object) -> bool {
        !self.new.is_alive(result)
    }

    fn merge_acting(&mut self) {
        let mut lines = self.new.actions.active().filter(|(_, action)| matches!(action.kind, ActionKind::Line(_)));
        let has_new_line = lines.any(|(id, _)| !self.has_counterpart(Object::Action(id)));
        self.result.scene.merge_bends(&self.running.scene, &self.counterparts);
        self.result.acting.merge(&self.running.acting, &self.counterparts, &self.result.scene, has_new_line);
    }
}
