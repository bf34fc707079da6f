//! Which cameras run in a tick, and in what order.

use std::collections::BTreeMap;

use super::Cameras;
use crate::engine::limits;
use crate::engine::rig::Stage;
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Target};

/// A camera that reads another, and so must run after it or be a tick behind.
struct Dependency {
    reader: NodeId,
    leader: NodeId,
}

impl Cameras {
    /// Replaces `running` with the awake cameras that are enabled or shown, and those that a stage reads.
    pub fn list_running(&self, scene: &Scene, is_shown: impl Fn(NodeId) -> bool, running: &mut Vec<NodeId>) {
        running.clear();
        let runs = |id: &NodeId| scene.camera(*id).is_some_and(|camera| camera.enabled) || is_shown(*id);
        running.extend(self.awake.ids().filter(runs));
        // A stage can read only a camera that it was given, or one that carries its target.
        let may_be_read = |id: NodeId| self.awake.is_referred_to(id) || !scene[id].children().is_empty();
        if !self.awake.ids().any(may_be_read) {
            return;
        }

        let mut dependencies = Vec::new();
        // The list grows as it is walked, since a camera that is only read may read others in turn.
        let mut next = 0;
        while let Some(reader) = running.get(next).copied() {
            next += 1;
            let Some(camera) = scene.camera(reader) else { continue };
            for about in self.stages_of(camera).map(Stage::info) {
                let target = about.target.and_then(Target::node);
                let target_and_parents = std::iter::successors(target, |node| scene.get(*node)?.parent());
                for leader in target_and_parents.filter(|node| scene.camera(*node).is_some()) {
                    dependencies.push(Dependency { reader, leader });
                }
                for &leader in about.cameras {
                    dependencies.push(Dependency { reader, leader });
                    if !running.contains(&leader) {
                        running.push(leader);
                    }
                }
            }
        }
        if !dependencies.is_empty() {
            running.sort();
            put_leaders_first(running, &dependencies);
        }
    }
}

fn put_leaders_first(cameras: &mut [NodeId], dependencies: &[Dependency]) {
    if dependencies.iter().all(|it| it.leader <= it.reader) {
        return;
    }
    // A camera's rank is the length of the longest chain that it waits for. The passes are bounded, for circles.
    let mut ranks = BTreeMap::<NodeId, usize>::new();
    for _ in 0..limits::CHAIN {
        for Dependency { reader, leader } in dependencies {
            let least = ranks.get(leader).map_or(1, |rank| rank + 1);
            let rank = ranks.entry(*reader).or_default();
            *rank = least.max(*rank);
        }
    }
    cameras.sort_by_key(|id| ranks.get(id).copied());
}
