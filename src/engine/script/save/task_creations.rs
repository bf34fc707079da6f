//! Which task made each node, view and action.
//!
//! A save starts a running task afresh. It will make its things again, so the earlier ones must go.

use std::collections::BTreeMap;

use crate::engine::script::heap::Carry;
use crate::engine::value::{ActionId, NodeId, Object, ViewId};
use crate::engine::world::World;

/// The fewest entries that are worth clearing out.
const LEAST_TO_PRUNE: usize = 256;

#[derive(Clone, Default)]
pub struct Makers {
    tasks: BTreeMap<Object, ActionId>,
    running: Option<Running>,
    /// How many entries the last pruning left.
    survivors: usize,
}

/// The task that is running now, and the ids from which things are new.
#[derive(Clone)]
struct Running {
    task: ActionId,
    first_node: NodeId,
    first_view: ViewId,
    last_action: ActionId,
}

impl Makers {
    pub fn enter_task(&mut self, task: ActionId, world: &World) {
        // What a sequence has made is the business of its replay.
        self.running = (!world.clock.caller.in_sequence).then(|| Running {
            task,
            first_node: world.scene.next_id(),
            first_view: ViewId(world.views.ids().count() as u32),
            last_action: world.actions.last_id(),
        });
    }

    pub fn leave_task(&mut self) {
        self.running = None;
    }

    /// Takes what a call of the API has returned.
    #[inline]
    pub fn note(&mut self, object: Object, world: &World) {
        let Some(running) = &self.running else { return };
        let is_new = match object {
            Object::Node(id) => id >= running.first_node,
            Object::View(id) => id >= running.first_view,
            Object::Action(id) => id > running.last_action,
            _ => false,
        };
        if is_new {
            self.tasks.insert(object, running.task);
        }
        if self.tasks.len() > 2 * self.survivors + LEAST_TO_PRUNE {
            self.tasks.retain(|object, _| match object {
                Object::Action(id) => !world.actions.is_done(*id),
                other => world.is_alive(*other),
            });
            self.survivors = self.tasks.len();
        }
    }

    /// The things of those tasks that `is_chosen` picks.
    pub fn made_by(&self, is_chosen: impl Fn(ActionId) -> bool) -> impl Iterator<Item = Object> {
        self.tasks.iter().filter(move |(_, task)| is_chosen(**task)).map(|(object, _)| *object)
    }

    /// The same in another world's ids.
    pub fn carried(&self, carry: Carry) -> Makers {
        let carry_entry = |(object, task): (&Object, &ActionId)| match carry(Object::Action(*task))? {
            Object::Action(task) => Some((carry(*object)?, task)),
            _ => None,
        };
        Makers { tasks: self.tasks.iter().filter_map(carry_entry).collect(), ..Makers::default() }
    }
}
