//! Takes a run that has finished its top level to the state of a snapshot.

use std::collections::BTreeSet;

use super::unnamed::{Labels, labels};
use super::{Snapshot, State};
use crate::engine::actions::{Request, Work};
use crate::engine::scene::Node;
use crate::engine::script::heap::Root;
use crate::engine::script::{Fault, Runtime};
use crate::engine::value::{ActionId, Object};
use crate::engine::world::{Merge, ScriptSide, World};

impl Runtime {
    /// Becomes the very run that a snapshot was taken of. It must have run the same code's top level, and no more.
    ///
    /// Returns false, and is then of no use, if that run held something that cannot be made again.
    pub fn copy(&mut self, snapshot: &Snapshot) -> Result<bool, Fault> {
        if !snapshot.may_be_copied() {
            return Ok(false);
        }
        self.host.world_mut().become_copy_of(snapshot.world());
        let is_whole = self.take_lua_side(snapshot, &Some)?;
        self.host.kept.borrow_mut().unchecked.clone_from(&snapshot.running.unchecked_kept);
        self.host.tasks.borrow_mut().failed.clone_from(&snapshot.running.failed_tasks);
        Ok(is_whole)
    }

    /// Merges a snapshot into this version, by the rule for a save.
    ///
    /// A sequence that was playing is stopped: going on with one is a replay from its checkpoint.
    pub fn absorb(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        let old = &*snapshot.base;
        let running = &*snapshot.running;
        let new = &*self.base;
        let labels = labels(old, new);
        // The mend of a task that failed may lie in any function that it calls.
        let rerun = &edited_scripts(old, new, &labels) | &running.failed_tasks;

        let mut world = running.world.clone();
        world.stop_sequence();
        let held = drop_what_tasks_will_remake(snapshot, &rerun, &mut world);
        let define = |name: &str| {
            let made_in_play = running.definitions.get(name).filter(|_| !old.definitions.contains_key(name));
            new.definitions.get(name).or(made_in_play).cloned()
        };
        let forgotten = &old.heap.objects_reached_from(|_| true) - &running.heap.objects_reached_from(|_| true);
        let side = ScriptSide { labels: &labels, rerun: &rerun, held: &held, forgotten: &forgotten, define: &define };
        let mut merge = Merge::new([&old.world, &new.world, &world], &side);
        std::mem::swap(&mut *self.host.world_mut(), &mut merge.result);

        self.take_lua_side(snapshot, &|object| merge.object(object))?;
        self.absorb_request(old, running);
        self.host.tasks.borrow_mut().restart_at(self.host.world().clock.now());
        self.host.refresh_stages(&self.lua)?;
        Ok(self.host.catch_up(&self.lua)?)
    }

    /// A top level that now asks for another sequence gets it, unless the run was itself about to begin one.
    fn absorb_request(&self, old: &State, running: &State) {
        let request_of = |state: &State| state.world.actions.sequence.request.clone();
        let is_edited = request_of(old) != request_of(&self.base);
        let request = request_of(running).or(request_of(&self.base).filter(|_| is_edited));
        let is_gone = |request: &Request| matches!(request, Request::Play(name) if !self.has_sequence(name));
        self.host.world_mut().actions.sequence.request = request.filter(|request| !is_gone(request));
    }
}

/// The old top level's handlers and tasks whose code the edit has changed or removed.
fn edited_scripts(old: &State, new: &State, [old_labels, new_labels]: &Labels) -> BTreeSet<ActionId> {
    let code_of = |state: &State, id: ActionId| state.heap.code_fingerprint(&Root::Script(id));
    let mut new_scripts = BTreeSet::new();
    for (object, label) in new_labels {
        if let Object::Action(id) = object {
            new_scripts.insert((*label, code_of(new, *id)));
        }
    }
    let edited = old_labels.iter().filter_map(|(object, label)| match object {
        Object::Action(id) if !new_scripts.contains(&(*label, code_of(old, *id))) => Some(*id),
        _ => None,
    });
    edited.collect()
}

/// Ends the handlers, tasks and sounds of tasks that will start afresh, unless a variable holds them.
///
/// Returns the objects that go on: all that variables hold, and all that was made in play but by those tasks.
fn drop_what_tasks_will_remake(snapshot: &Snapshot, rerun: &BTreeSet<ActionId>, world: &mut World) -> Vec<Object> {
    let Snapshot { base, running } = snapshot;
    let starts_afresh = |task: ActionId| running.tasks.contains(&task) || rerun.contains(&task);
    let mut dropped: BTreeSet<Object> = running.makers.made_by(starts_afresh).collect();
    let is_variable = |root: &Root| match root {
        Root::Script(id) => !dropped.contains(&Object::Action(*id)),
        Root::Stage(..) => base.heap.has_same_root(&running.heap, root),
        _ => true,
    };
    let in_variables = running.heap.objects_reached_from(is_variable);
    dropped.retain(|object| !in_variables.contains(object));

    for object in &dropped {
        if let Object::Action(id) = *object
            && world.actions.action(id).is_some_and(|it| matches!(it.work, Work::Script | Work::Sound(_)))
        {
            world.cancel(id);
        }
    }
    let first_later = base.world.scene.next_id();
    let is_own_root = |node: &Node| node.parent().is_none_or(|parent| parent < first_later);
    let nodes =
        world.scene.iter().filter(|(id, node)| *id >= first_later && is_own_root(node) && !node.stands_for_eyes);
    let views = world.views.ids().map(Object::View);
    let made_in_play = nodes.map(|(id, _)| Object::Node(id)).chain(views);
    let in_heap = running.heap.objects_reached_from(|_| true);
    in_heap.into_iter().chain(made_in_play).filter(|object| !dropped.contains(object)).collect()
}
