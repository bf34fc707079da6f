//! Records which task made each node, view and action.
//!
//! A save starts a running task afresh. The task will make its objects again, so the save must remove the earlier ones.

use std::collections::BTreeMap;

use crate::engine::script::heap::IdMap;
use crate::engine::value::{ActionId, NodeId, Object, ViewId};
use crate::engine::world::World;

/// The fewest entries that are worth a pass to remove the dead ones.
const MIN_TO_PRUNE: usize = 256;

#[derive(Clone, Default)]
pub struct TaskCreations {
    /// The task that made each object.
    creators: BTreeMap<Object, ActionId>,
    running: Option<RunningTask>,
    /// How many entries the last pruning left.
    count_after_pruning: usize,
}

/// The task that is running now, and the ids that tell the objects which it has made since it was resumed.
#[derive(Clone)]
struct RunningTask {
    id: ActionId,
    first_new_node: NodeId,
    first_new_view: ViewId,
    last_old_action: ActionId,
}

impl TaskCreations {
    pub fn enter_task(&mut self, task: ActionId, world: &World) {
        // A save replays a sequence from its checkpoint, where none of its objects exist yet.
        self.running = (!world.clock.caller.in_sequence).then(|| RunningTask {
            id: task,
            first_new_node: world.scene.next_id(),
            first_new_view: ViewId(world.views.ids().count() as u32),
            last_old_action: world.actions.last_id(),
        });
    }

    pub fn leave_task(&mut self) {
        self.running = None;
    }

    /// Records an object that a call of the API has returned, if the running task has just made it.
    #[inline]
    pub fn note(&mut self, object: Object, world: &World) {
        let Some(task) = &self.running else { return };
        let is_new = match object {
            Object::Node(id) => id >= task.first_new_node,
            Object::View(id) => id >= task.first_new_view,
            Object::Action(id) => id > task.last_old_action,
            _ => false,
        };
        if is_new {
            self.creators.insert(object, task.id);
        }
        // Waiting until the map has doubled keeps the mean cost of a call constant.
        if self.creators.len() > 2 * self.count_after_pruning + MIN_TO_PRUNE {
            self.prune(world);
        }
    }

    fn prune(&mut self, world: &World) {
        self.creators.retain(|object, _| match object {
            Object::Action(id) => !world.actions.is_done(*id),
            other => world.is_alive(*other),
        });
        self.count_after_pruning = self.creators.len();
    }

    /// The objects of those tasks that `is_chosen` picks.
    pub fn made_by(&self, is_chosen: impl Fn(ActionId) -> bool) -> impl Iterator<Item = Object> {
        self.creators.iter().filter(move |(_, task)| is_chosen(**task)).map(|(object, _)| *object)
    }

    /// The same record in the new world's ids.
    pub fn mapped(&self, id_map: IdMap) -> TaskCreations {
        let mut mapped = TaskCreations::default();
        for (object, task) in &self.creators {
            if let Some(Object::Action(task)) = id_map(Object::Action(*task))
                && let Some(object) = id_map(*object)
            {
                mapped.creators.insert(object, task);
            }
        }
        mapped
    }
}
