//! How one world differs from another, where a span of ticks may never read the difference.
//!
//! If it does not, the span does the same to both worlds, and leaves the difference as it was. Such differences are:
//!
//! - a camera that sleeps all through the span, and its stages;
//! - the environment, a light's lamp, and a shape's colour and texture;
//! - the edit's entries that do not come in the span, and other sequences' edits;
//! - the lines of source that things name.
//!
//! Any other difference counts as read. So does one in a field that is added later, since what is left is compared
//! with `==`.

use super::World;
use crate::engine::source_line::MovedLines;
use crate::engine::value::{NodeId, StageId};

pub struct Differences {
    moved_lines: MovedLines,
    sleeping_cameras: Vec<NodeId>,
    stages: Vec<StageId>,
    /// The lights and shapes that only look different.
    restyled_nodes: Vec<NodeId>,
    has_other_environment: bool,
    /// The indices of entries in the playing edit. None if all edits are equal.
    edit_entries: Option<Vec<usize>>,
}

impl World {
    /// How another world differs from this one. None if it differs in anything that every tick may read.
    pub fn differences_in(&self, other: &World) -> Option<Differences> {
        // Most edits that change the performance show in these, which are quick to compare.
        if self.clock.now() != other.clock.now()
            || self.acting != other.acting
            || self.cameras.awake != other.cameras.awake
        {
            return None;
        }
        let moved_lines = self.lines_moved_in(other)?;
        let own = self.with_moved_lines(&moved_lines);

        let mut sleeping_cameras = Vec::new();
        let mut restyled_nodes = Vec::new();
        for id in own.scene.differing_nodes(&other.scene)? {
            let node = own.scene.get(id)?;
            let other_node = other.scene.get(id)?;
            if own.is_asleep(id) && node.is_alike_in_sleep(other_node) {
                sleeping_cameras.push(id);
            } else if node.differs_only_in_looks(other_node) {
                restyled_nodes.push(id);
            } else {
                return None;
            }
        }
        let differences = Differences {
            moved_lines,
            sleeping_cameras,
            restyled_nodes,
            stages: own.cameras.stages.differences(&other.cameras.stages)?.into_iter().map(StageId).collect(),
            has_other_environment: own.scene.environment != other.scene.environment,
            edit_entries: if own.edits == other.edits {
                None
            } else {
                Some(own.edits.differing_entries(&other.edits)?)
            },
        };
        (differences.copy_into(own, other) == *other).then_some(differences)
    }
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        let Differences { moved_lines, sleeping_cameras, stages, restyled_nodes, has_other_environment, edit_entries } =
            self;
        moved_lines.is_empty()
            && sleeping_cameras.is_empty()
            && stages.is_empty()
            && restyled_nodes.is_empty()
            && !has_other_environment
            && edit_entries.is_none()
    }

    /// Whether a span neither read nor wrote any of them. `to` must have come from `from` by ticks.
    ///
    /// Waking a camera, running a stage, and writing to a node or reading its looks each end its sharing between the two.
    pub fn are_unread_between(&self, from: &World, to: &World, has_lua_run: bool) -> bool {
        // A script can read the environment, and leave no sign of it.
        if self.has_other_environment && (has_lua_run || from.scene.environment != to.scene.environment) {
            return false;
        }
        let is_untouched = |id: &NodeId| from.scene.shares(&to.scene, *id);
        self.restyled_nodes.iter().all(is_untouched)
            && self.sleeping_cameras.iter().all(|id| from.is_asleep(*id) && is_untouched(id))
            && self.are_stages_unread_between(from, to)
            && self.edit_entries.iter().flatten().all(|index| !from.edits.is_due(*index) || to.edits.is_due(*index))
    }

    /// A camera that is awake may be asked for its subject, which its stages know, even if its rig does not run.
    fn are_stages_unread_between(&self, from: &World, to: &World) -> bool {
        if self.stages.is_empty() {
            return true;
        }
        let awake_on_the_way = from.cameras.awake.ids().chain(to.scene.unshared_nodes(&from.scene));
        let mut stages_in_use =
            awake_on_the_way.filter_map(|id| to.scene.camera(id)).flat_map(|camera| camera.stages());
        self.stages.iter().all(|id| from.cameras.stages.shares(&to.cameras.stages, id.0))
            && !stages_in_use.any(|id| self.stages.contains(&id))
    }

    /// What `other` becomes over a span that has not read the differences, and that took the first world to `later`.
    pub fn apply(&self, later: &World, other: &World) -> World {
        self.copy_into(later.with_moved_lines(&self.moved_lines), other)
    }

    /// Gives `world` the parts of `other` that differ.
    fn copy_into(&self, mut world: World, other: &World) -> World {
        for id in self.sleeping_cameras.iter().chain(&self.restyled_nodes) {
            world.scene.copy_node_from(&other.scene, *id);
        }
        for id in &self.stages {
            world.cameras.stages.copy_from(&other.cameras.stages, id.0);
        }
        if self.has_other_environment {
            world.scene.environment.clone_from(&other.scene.environment);
        }
        if self.edit_entries.is_some() {
            world.edits.take_lists(&other.edits);
        }
        world
    }
}
