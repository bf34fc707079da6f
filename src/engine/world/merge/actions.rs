//! Pairs the actions up across a save. `actions/merge.rs` says what each one keeps.
//!
//! An action of the new top level's goes on from where its counterpart was. One that was begun later is copied.

use std::collections::{BTreeMap, BTreeSet};

use super::{Merge, ScriptSide};
use crate::engine::actions::{Action, ActionKind, Actions, Destination, Slot, Tween, TweenChannel};
use crate::engine::counterparts::Pair;
use crate::engine::value::{ActionId, Object};

/// What has become of the new top level's actions, tasks and handlers aside.
struct TopLevelActions {
    /// Those that have no counterpart, and so begin with this save.
    unpaired: BTreeSet<ActionId>,
    /// Those that go on from a counterpart, with a change.
    edited: BTreeSet<ActionId>,
}

impl Merge<'_> {
    pub(super) fn merge_actions(&mut self, side: &ScriptSide) {
        let running = self.running;
        self.result.actions.begin_merge(&running.actions, self.result.clock.now());
        let top_level = self.pair_top_level_actions();
        self.pair_actions_over_at_top_level();
        self.copy_later_actions(&top_level.unpaired);
        self.copy_retired_actions();

        for (id, _) in running.actions.iter() {
            let Some(result) = self.id(id) else { continue };
            let ids = Pair { running: id, result };
            if !top_level.edited.contains(&result) {
                self.result.actions.keep_at_rest(&running.actions, ids);
            }
            self.result.actions.keep_slots_lost(&running.actions, ids, &self.counterparts);
        }
        let has_action = |kind| self.result.actions.caption_action(kind).is_some();
        self.result.screen.overlays.merge_captions(&running.screen.overlays, has_action);

        self.pair_top_level_scripts(side);
        self.copy_later_scripts();
        self.pair_held_actions_that_are_done(side.held);
    }

    fn pair_actions(&mut self, ids: Pair<ActionId>) {
        self.counterparts.insert(Object::Action(ids.running), Object::Action(ids.result));
    }

    /// Pairs an action with an id that the result has not used. With nothing under it, that id reads as done.
    fn pair_with_fresh_id(&mut self, running: ActionId) -> ActionId {
        let result = self.result.actions.fresh_id();
        self.pair_actions(Pair { running, result });
        result
    }

    /// What a running or old action does, in the result's terms.
    fn carry_action(&self, action: &Action) -> Option<ActionKind> {
        let result = &self.result;
        action.kind.carried(Destination {
            counterparts: &self.counterparts,
            scene: &result.scene,
            assets: &result.assets,
        })
    }

    fn pair_top_level_actions(&mut self) -> TopLevelActions {
        let old = &self.old.actions;
        let new = &self.new.actions;
        let running = &self.running.actions;
        let mut unpaired: BTreeSet<_> =
            new.iter().filter(|(_, action)| !action.is_script()).map(|(id, _)| id).collect();
        let by_first_slot = actions_by_first_slot(new);
        let mut edited = BTreeSet::new();
        let mut in_same_slot = Vec::new();

        for (old_id, old_action) in old.iter() {
            let Some(kind) = self.carry_action(old_action) else { continue };
            let first_slot = kind.slots().into_iter().next();
            let new_holder = first_slot.as_ref().and_then(|slot| new.holder_of(slot));
            // If the old action had its slot, the new action in that slot is tried first.
            let had_slot = old_action.kind.slots().first().is_some_and(|slot| old.holder_of(slot) == Some(old_id));
            let likeliest = new_holder.filter(|id| had_slot && unpaired.contains(id));
            let is_same = |action: &Action| kind.is_same_action(&action.kind) && old_action.length == action.length;
            let alike = by_first_slot.get(&first_slot).into_iter().flatten().copied();
            let mut candidates = likeliest.into_iter().chain(alike.filter(|id| unpaired.contains(id)));

            if let Some(new_id) = candidates.find(|id| new.action(*id).is_some_and(is_same)) {
                let ids = Pair { running: old_id, result: new_id };
                unpaired.remove(&new_id);
                self.pair_actions(ids);
                if running.action(old_id).is_none() {
                    self.result.actions.remove(new_id);
                } else if self.go_on(ids) {
                    edited.insert(new_id);
                }
            } else if let Some(new_id) = new_holder
                && !matches!(kind, ActionKind::Clip(_))
            {
                in_same_slot.push(Pair { running: old_id, result: new_id });
            }
        }

        // An action whose very definition was edited is known by its slot, and goes on if it is still under way.
        // Another clip starts from its beginning.
        for ids in in_same_slot {
            if running.action(ids.running).is_some() && unpaired.remove(&ids.result) {
                self.pair_actions(ids);
                self.go_on(ids);
                edited.insert(ids.result);
            }
        }
        TopLevelActions { unpaired, edited }
    }

    /// Gives an action of the new top level's the progress of its running counterpart. Returns whether it was edited.
    fn go_on(&mut self, ids: Pair<ActionId>) -> bool {
        let Some(old) = self.old.actions.action(ids.running) else { return false };
        let Some(new) = self.new.actions.action(ids.result) else { return false };
        let Some(running) = self.running.actions.action(ids.running) else { return false };
        let pair = Pair { running: Object::Action(ids.running), result: Object::Action(ids.result) };
        self.merge_object(pair);
        if let Some(action) = self.result.actions.action_mut(ids.result) {
            action.take_progress(running);
            action.paused = if old.paused == new.paused { running.paused } else { new.paused };
        }
        let is_edited = self.is_followers_node_moved(running, new)
            || self.stored_names(pair.result).any(|name| self.is_edited(pair.running, pair.result, &name));
        if is_edited {
            let result = &mut self.result;
            result.actions.resume_after_change(&mut result.scene, ids.result, result.clock.caller.moment);
        }
        is_edited
    }

    /// An edit of a follower's path shows as an edit of the pose that the top level left the node in.
    fn is_followers_node_moved(&self, running: &Action, new: &Action) -> bool {
        let (ActionKind::Follow(running), ActionKind::Follow(new)) = (&running.kind, &new.kind) else { return false };
        let scene = &self.running.scene;
        scene.get(running.node).is_some() && scene.local(running.node) != self.result.scene.local(new.node)
    }

    /// A cut, or a follower that the top level itself replaced, was over before the top level was. It keeps its id.
    fn pair_actions_over_at_top_level(&mut self) {
        let old = &self.old.actions;
        let new = &self.new.actions;
        let ActionId(last) = old.last_id().min(new.last_id());
        for id in (1..=last).map(ActionId) {
            if old.action(id).is_none() && new.action(id).is_none() {
                self.pair_actions(Pair { running: id, result: id });
            }
        }
    }

    /// `newcomers` are the actions that begin with this save. They have first claim on their slots.
    fn copy_later_actions(&mut self, newcomers: &BTreeSet<ActionId>) {
        let newcomers = newcomers.iter().filter_map(|id| self.new.actions.action(*id));
        let claimed: BTreeSet<Slot> = newcomers.flat_map(|action| action.kind.slots()).collect();
        let running = self.running;
        for (id, action) in running.actions.iter() {
            // A blend goes on even if the top level that began it no longer does.
            let is_unpaired_blend = matches!(action.kind, ActionKind::Transition(_)) && self.id(id).is_none();
            if self.is_from_top_level(Object::Action(id)) && !is_unpaired_blend {
                continue;
            }
            let Some(mut kind) = self.carry_action(action) else { continue };
            if kind.slots().iter().any(|slot| claimed.contains(slot)) || self.has_lost_its_path(&kind) {
                continue;
            }
            if let (ActionKind::Tween(running), ActionKind::Tween(copy)) = (&action.kind, &mut kind) {
                self.drop_edited_channels(running, copy);
            }
            let copy = self.pair_with_fresh_id(id);
            self.result.actions.insert(copy, Action { kind, ..action.clone() });
        }
    }

    fn has_lost_its_path(&self, kind: &ActionKind) -> bool {
        let ActionKind::Follow(follower) = kind else { return false };
        self.result.scene.get(follower.path).is_none_or(|node| node.path().is_none())
    }

    /// A tween must not undo an edit of a property.
    fn drop_edited_channels(&self, running: &Tween, copy: &mut Tween) {
        let (Some(old), Some(new)) = (running.object, copy.object) else { return };
        if self.is_from_top_level(old) {
            let is_unedited = |channel: &&TweenChannel| !self.is_edited(old, new, &channel.stored_name);
            copy.channels = copy.channels.iter().filter(is_unedited).cloned().collect();
        }
    }

    fn copy_retired_actions(&mut self) {
        let running = self.running;
        for (id, action) in running.actions.retired() {
            if let Some(kind) = self.carry_action(action)
                && self.id(id).is_none()
            {
                let copy = self.pair_with_fresh_id(id);
                self.result.actions.push_retired(copy, Action { kind, ..action.clone() });
            }
        }
    }

    /// The top level's handlers and tasks stay paused or ended as they were, but for those that are to be run again.
    fn pair_top_level_scripts(&mut self, side: &ScriptSide) {
        let [old_labels, new_labels] = side.labels;
        let by_label: BTreeMap<usize, Object> = new_labels.iter().map(|(object, label)| (*label, *object)).collect();
        for (object, label) in old_labels {
            let (&Object::Action(old), Some(&Object::Action(new))) = (object, by_label.get(label)) else { continue };
            self.pair_actions(Pair { running: old, result: new });
            let at_top_level = self.old.actions.action(old);
            if let Some(running) = self.running.actions.action(old).filter(|action| action.ended.is_none()) {
                if at_top_level.is_none_or(|action| action.paused != running.paused) {
                    self.result.actions.set_paused(new, running.paused);
                }
            } else if at_top_level.is_some() && !side.rerun.contains(&old) {
                self.result.actions.remove(new);
            }
        }
    }

    /// Later handlers and tasks go on. One that an error had turned off gets another try.
    fn copy_later_scripts(&mut self) {
        let running = self.running;
        for (id, action) in running.actions.iter() {
            if action.is_script() && action.ended.is_none() && !self.is_from_top_level(Object::Action(id)) {
                let copy = self.pair_with_fresh_id(id);
                self.result.actions.insert(copy, Action { has_failed: false, ..action.clone() });
            }
        }
    }

    /// A script may hold an action that is over, if only to see that it is done.
    fn pair_held_actions_that_are_done(&mut self, held: &[Object]) {
        for object in held {
            if let Object::Action(id) = *object
                && self.running.actions.is_done(id)
                && self.object(*object).is_none()
                && !self.old.actions.action(id).is_some_and(Action::is_script)
            {
                self.pair_with_fresh_id(id);
            }
        }
    }
}

/// An action can be the same only as one that has the same first slot, or likewise has none.
fn actions_by_first_slot(actions: &Actions) -> BTreeMap<Option<Slot>, Vec<ActionId>> {
    let mut by_first_slot = BTreeMap::<_, Vec<_>>::new();
    for (id, action) in actions.iter() {
        by_first_slot.entry(action.kind.slots().into_iter().next()).or_default().push(id);
    }
    by_first_slot
}
