//! Takes a run that has finished its top level to the state of a snapshot.

use std::collections::BTreeSet;

use super::snapshot::{RunState, Snapshot};
use super::unnamed::{Labels, label_unnamed};
use crate::engine::actions::{ActionKind, Request};
use crate::engine::script::heap::Root;
use crate::engine::script::{Fault, Runtime};
use crate::engine::value::{ActionId, Object};
use crate::engine::world::{Merge, ScriptSide, World};

impl Runtime {
    /// Becomes an exact copy of the run that a snapshot was taken of. It must have run the same code's top level, and
    /// nothing more.
    ///
    /// Returns false if that run held something that cannot be made again. This runtime is then of no use.
    pub fn copy_snapshot(&mut self, snapshot: &Snapshot) -> Result<bool, Fault> {
        if !snapshot.may_be_copied() {
            return Ok(false);
        }
        self.host.world_mut().become_copy_of(snapshot.world());
        let is_complete = self.adopt_lua_state(snapshot, &Some)?;
        self.host.kept.borrow_mut().unchecked.clone_from(&snapshot.running.unchecked_kept);
        self.host.tasks.borrow_mut().failed.clone_from(&snapshot.running.failed_tasks);
        Ok(is_complete)
    }

    /// Merges a snapshot into this version of the script, by the rule for a save.
    ///
    /// A sequence that was playing is stopped. To go on with one, merge its checkpoint and replay it.
    pub fn merge_snapshot(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        let old = &*snapshot.top_level;
        let running = &*snapshot.running;
        let new = &*self.base;
        let labels = label_unnamed(old, new);
        let mut rerun = edited_handlers_and_tasks(old, new, &labels);
        // The edit that mends a failed task may lie in any function that the task calls.
        rerun.extend(&running.failed_tasks);

        let mut running_world = running.world.clone();
        running_world.stop_sequence();
        running_world.scene.store_postures();
        let remade = objects_that_tasks_will_remake(snapshot, &rerun);
        cancel_scripts_and_sounds(&remade, &mut running_world);

        let held_at_top_level = old.heap.handles_reachable_from(|_| true);
        let held_now = running.heap.handles_reachable_from(|_| true);
        let forgotten = &held_at_top_level - &held_now;
        let mut held: Vec<Object> = held_now.into_iter().collect();
        held.extend(nodes_from_play_and_views(&running_world, &old.world));
        held.retain(|object| !remade.contains(object));

        let define = |name: &str| {
            let is_from_play = !old.definitions.contains_key(name);
            let from_play = if is_from_play { running.definitions.get(name) } else { None };
            new.definitions.get(name).or(from_play).cloned()
        };
        let side = ScriptSide { labels: &labels, rerun: &rerun, held: &held, forgotten: &forgotten, define: &define };
        let mut merge = Merge::run(&old.world, &new.world, &running_world, &side);
        std::mem::swap(&mut *self.host.world_mut(), &mut merge.result);

        self.adopt_lua_state(snapshot, &|object| merge.object(object))?;
        self.merge_sequence_request(old, running);
        self.host.tasks.borrow_mut().restart_at(self.host.world().clock.now());
        self.host.refresh_stages(&self.lua)?;
        Ok(self.host.catch_up(&self.lua)?)
    }

    /// A top level that now asks for another sequence gets it, unless the run was itself about to begin one.
    fn merge_sequence_request(&self, old: &RunState, running: &RunState) {
        let old_request = &old.world.actions.sequence.request;
        let new_request = &self.base.world.actions.sequence.request;
        let mut request = running.world.actions.sequence.request.clone();
        if request.is_none() && new_request != old_request {
            request.clone_from(new_request);
        }
        if matches!(&request, Some(Request::Play(name)) if !self.has_sequence(name)) {
            request = None;
        }
        self.host.world_mut().actions.sequence.request = request;
    }
}

/// The old top level's handlers and tasks whose code the edit has changed or removed.
fn edited_handlers_and_tasks(old: &RunState, new: &RunState, labels: &Labels) -> BTreeSet<ActionId> {
    let [old_labels, new_labels] = labels;
    let mut new_code_by_label = BTreeSet::new();
    for (object, label) in new_labels {
        if let Object::Action(id) = *object {
            new_code_by_label.insert((label, new.heap.code_fingerprint(&Root::Script(id))));
        }
    }
    let mut edited = BTreeSet::new();
    for (object, label) in old_labels {
        if let Object::Action(id) = *object
            && !new_code_by_label.contains(&(label, old.heap.code_fingerprint(&Root::Script(id))))
        {
            edited.insert(id);
        }
    }
    edited
}

/// The objects that were made by tasks which will start afresh, except for those that a variable holds.
fn objects_that_tasks_will_remake(snapshot: &Snapshot, rerun: &BTreeSet<ActionId>) -> BTreeSet<Object> {
    let Snapshot { top_level, running } = snapshot;
    let starts_afresh = |task: ActionId| running.tasks.contains(&task) || rerun.contains(&task);
    let made_by_those: BTreeSet<Object> = running.task_creations.made_by(starts_afresh).collect();
    // The variables of those tasks' own handlers, and of stages from play, are no reason to keep an object.
    let is_lasting = |root: &Root| match root {
        Root::Script(id) => !made_by_those.contains(&Object::Action(*id)),
        Root::Stage(..) => top_level.heap.has_same_root(&running.heap, root),
        _ => true,
    };
    &made_by_those - &running.heap.handles_reachable_from(is_lasting)
}

fn cancel_scripts_and_sounds(objects: &BTreeSet<Object>, world: &mut World) {
    for object in objects {
        if let Object::Action(id) = *object
            && let Some(action) = world.actions.action(id)
            && matches!(action.kind, ActionKind::Script | ActionKind::Sound(_))
        {
            world.cancel(id);
        }
    }
}

/// What outlasts a save though no variable holds it: the topmost nodes among those made in play, and every view.
fn nodes_from_play_and_views(running: &World, top_level: &World) -> Vec<Object> {
    let first_from_play = top_level.scene.next_id();
    let mut objects = Vec::new();
    for (id, node) in running.scene.iter() {
        let is_topmost = node.parent().is_none_or(|parent| parent < first_from_play);
        if id >= first_from_play && is_topmost && !node.stands_for_eyes {
            objects.push(Object::Node(id));
        }
    }
    objects.extend(running.views.ids().map(Object::View));
    objects
}
