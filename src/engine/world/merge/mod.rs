//! The rule for a save: what was edited takes its new value, and what was not keeps its running value.
//!
//! There are three worlds: as the old top level left it, as the new one left it, and the running one. The result is
//! the new one, so its ids suit the new Lua state, with running values written into it.
//!
//! Properties are merged here, from their tables. Each part of the world has its own rule for the rest, and every
//! such rule begins with a pattern that names all of the part's fields. So a new field does not compile without one.

mod actions;
mod pairing;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use super::{Role, World};
use crate::engine::actions::Work;
use crate::engine::rig::Scripted;
use crate::engine::value::{ActionId, NodeId, Object, Plain, StageId, Text, Value};

pub struct Merge<'a> {
    pub old: &'a World,
    pub new: &'a World,
    pub running: &'a World,
    pub result: World,
    /// From the running world's things, which include the old top level's, to the result's.
    pub pairs: BTreeMap<Object, Object>,
    /// Writes that failed, and may succeed once the others are done: two nodes may have swapped places in the tree.
    refused: Vec<(Object, Text, Value)>,
}

/// What the merge must be told of the script, whose Lua state it cannot see.
pub struct ScriptSide<'a> {
    /// A number for each unnamed thing of the old top level's, and of the new one's. Twins have the same.
    pub labels: &'a [BTreeMap<Object, usize>; 2],
    /// The old top level's handlers and tasks that begin again even if they have ended.
    pub rerun: &'a BTreeSet<ActionId>,
    /// The running world's things that go on, even if they were made after the top level.
    pub held: &'a [Object],
    /// The top level's things that variables held then, and that none holds now.
    pub forgotten: &'a BTreeSet<Object>,
    /// Gives a Lua stage's defaults in the new script.
    pub define: &'a dyn Fn(&str) -> Option<Scripted>,
}

const POSE: [&str; 4] = ["parent", "position", "rotation", "scale"];

impl<'a> Merge<'a> {
    pub fn new([old, new, running]: [&'a World; 3], side: &ScriptSide) -> Merge<'a> {
        let mut merge = Merge { old, new, running, result: new.clone(), pairs: BTreeMap::new(), refused: Vec::new() };
        // The ports are the new version's. The last four parts refer to other things, and so wait for the pairs.
        let World {
            assets: _,
            casts: _,
            clock,
            input,
            scene,
            screen,
            actions: _,
            acting: _,
            cameras: _,
            views: _,
            edits: _,
            mail: _,
        } = running;
        merge.result.clock.merge(clock);
        merge.result.input.merge(&old.input, input);
        merge.result.scene.merge(&old.scene, scene);
        merge.result.screen.merge(&old.screen, screen);
        merge.pair_up(side);
        merge.settle_copies();
        merge.merge_objects();
        merge.merge_performance();
        merge.merge_scripts(side);
        merge.pair_ended_actions(side.held);
        merge.destroy_the_destroyed(side.forgotten);
        merge.merge_acting();
        merge.merge_cameras();
        merge.merge_mail();
        merge
    }

    pub fn object(&self, running: Object) -> Option<Object> {
        match running {
            Object::Morphs(model) => self.id(model).map(Object::Morphs),
            other => self.pairs.get(&other).copied(),
        }
    }

    pub fn id<T: Plain>(&self, running: T) -> Option<T> {
        self.carry(&running.value())?.to().ok()
    }

    /// A running or old value in the result's terms, or None if something that it refers to is gone.
    pub fn carry(&self, value: &Value) -> Option<Value> {
        value.map_objects(&mut |object| self.object(object))
    }

    pub fn stored(&self, to: Object) -> impl Iterator<Item = Text> + use<> {
        let stored =
            self.result.listing(to).into_iter().filter(|(.., role)| matches!(role, Role::Stored | Role::Hidden));
        stored.map(|(name, ..)| name)
    }

    pub fn is_edited(&self, from: Object, to: Object, name: &str) -> bool {
        self.old.get(from, name).ok().and_then(|old| self.carry(&old)) != self.new.get(to, name).ok()
    }

    pub fn was_at_top(&self, from: Object) -> bool {
        match from {
            Object::Action(id) => self.old.actions.action(id).is_some(),
            other => self.old.is_alive(other),
        }
    }

    /// Whether something of the result's stands for something that was there before the save.
    pub fn has_twin(&self, to: Object) -> bool {
        self.pairs.values().any(|paired| *paired == to)
    }

    /// Whether the result has it only as a copy of something that was made after the top level.
    fn is_copy(&self, to: Object) -> bool {
        !self.new.is_alive(to)
    }

    /// Gives the copies the state that their originals were made with, which is the one that `reset` goes back to.
    fn settle_copies(&mut self) {
        let copies: Vec<_> = self.pairs.iter().map(|(from, to)| (*from, *to)).filter(|it| self.is_copy(it.1)).collect();
        if copies.is_empty() {
            return;
        }
        let mut as_made = self.running.clone();
        for (from, _) in &copies {
            match *from {
                Object::Node(id) if as_made.is_alive(*from) => as_made.scene.reset(id),
                Object::Stage(id) => as_made.cameras.reset_stage(id, NodeId::default()),
                _ => {}
            }
        }
        copies.iter().for_each(|(from, to)| self.copy_properties(&as_made, (*from, *to), |_, _| true));
        self.refused.clear();
        self.result.scene.settle(self.new.scene.next_id());
        if let Some(first) = copies.iter().filter_map(|(_, to)| Value::Object(*to).to::<StageId>().ok()).min() {
            self.result.cameras.settle_stage(first);
        }
    }

    fn merge_objects(&mut self) {
        for (from, to) in self.pairs.clone() {
            self.merge_object(from, to);
        }
        for (object, name, value) in std::mem::take(&mut self.refused) {
            // A running value that the new script rules out, such as a layer that is gone, leaves the new one.
            self.result.store(object, &name, &value).ok();
        }
    }

    pub fn merge_object(&mut self, from: Object, to: Object) {
        let is_untouched = |id| self.running.scene.shares(&self.old.scene, id) && self.old.scene.camera(id).is_none();
        let copied = self.is_copy(to);
        if matches!(from, Object::Node(id) if is_untouched(id))
            || !self.running.is_alive(from)
            || !(copied || self.was_at_top(from))
        {
            return;
        }
        let keeps = |merge: &Merge, name: &str| copied || !merge.is_edited(from, to, name);
        let pose_is_new = matches!(from, Object::Node(_)) && !copied && {
            let parent = self.running.get(from, "parent").ok();
            let has_other_parent = !keeps(self, "parent") || parent != self.old.get(from, "parent").ok();
            has_other_parent
                && (POSE.iter().any(|name| !keeps(self, name)) || parent.and_then(|it| self.carry(&it)).is_none())
        };
        self.copy_properties(self.running, (from, to), |it, name| {
            keeps(it, name) && !(pose_is_new && POSE.contains(&name))
        });
        match (from, to) {
            (Object::Node(from), Object::Node(to)) => self.result.scene.merge_node(to, &self.running.scene[from]),
            (Object::Stage(from), Object::Stage(to)) => {
                let stages = self.result.cameras.stage_mut(to).zip(self.running.cameras.stage(from));
                stages.into_iter().for_each(|(stage, running)| stage.merge(running));
            }
            _ => {}
        }
    }

    fn copy_properties(&mut self, source: &World, (from, to): (Object, Object), wanted: impl Fn(&Merge, &str) -> bool) {
        let copied = self.is_copy(to);
        for name in self.stored(to) {
            let Some(held) = source.held(from, &name).filter(|_| wanted(self, &name)) else { continue };
            let value = self.carry(&held).or_else(|| self.carry(&source.without_dead(held)));
            // A copy holds the running world's ids until each is written over.
            let value = value.or(copied.then_some(Value::Nil));
            if let Some(value) = value.filter(|value| copied || self.result.held(to, &name).as_ref() != Some(value))
                && self.result.store(to, &name, &value).is_err()
            {
                self.refused.push((to, name, value));
            }
        }
    }

    /// A script may hold an action that is over, if only to see that it is done.
    fn pair_ended_actions(&mut self, held: &[Object]) {
        for object in held {
            if let Object::Action(id) = *object
                && self.running.actions.is_done(id)
                && self.object(*object).is_none()
                && !self.old.actions.action(id).is_some_and(|action| matches!(action.work, Work::Script))
            {
                self.pair_with_fresh(id);
            }
        }
    }

    /// What the script destroyed stays so, unless it alone has been edited and the script has not let go of it.
    ///
    /// An edit that several nodes share is one of their constructor, and must not bring back every foe that has died.
    fn destroy_the_destroyed(&mut self, forgotten: &BTreeSet<Object>) {
        let is_edited = |id: NodeId, name: &str| {
            let from = Object::Node(id);
            self.old.has_property(from, name) && self.object(from).is_some_and(|to| self.is_edited(from, to, name))
        };
        let mut is_shared = BTreeMap::<Text, bool>::new();
        let mut stay_destroyed = Vec::new();
        for (id, _) in self.old.scene.iter().filter(|(id, _)| self.running.scene.get(*id).is_none()) {
            let Some(to) = self.id::<NodeId>(id) else { continue };
            // An unnamed node's name changes whenever another is added above it.
            let mut edits = self.stored(Object::Node(to)).filter(|name| &**name != "name" && is_edited(id, name));
            let is_edited_alone = edits.any(|name| {
                let count_is_over_one =
                    || self.old.scene.iter().filter(|(id, _)| is_edited(*id, &name)).nth(1).is_some();
                !*is_shared.entry(name.clone()).or_insert_with(count_is_over_one)
            });
            if !is_edited_alone || forgotten.contains(&Object::Node(id)) {
                stay_destroyed.push(to);
            }
        }
        for id in stay_destroyed {
            self.result.destroy(id);
        }
        let stand_ins = self.pairs.iter().filter(|(from, to)| !self.running.is_alive(**from) && self.is_copy(**to));
        let stand_ins: Vec<NodeId> = stand_ins.filter_map(|(_, to)| Value::Object(*to).to().ok()).collect();
        stand_ins.into_iter().for_each(|id| self.result.destroy(id));
    }
}
