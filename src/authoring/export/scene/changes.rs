//! Finds the nodes that may look different from one frame to the next, so that a still prop costs nothing in a frame.

use std::collections::BTreeSet;

use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

#[derive(Default)]
pub struct SceneChanges {
    /// A copy of the last frame's scene, which shares each node that has not been changed since.
    last_scene: Scene,
    last_layers: Option<u32>,
    /// The nodes that had changed by the last frame. It may have shown them short of the poses that they have kept.
    last_changed: BTreeSet<NodeId>,
}

impl SceneChanges {
    /// Takes the next frame's scene, and the mask of the layers that it shows. Some of the result may be destroyed.
    pub fn next_frame(&mut self, scene: &Scene, layers: u32) -> BTreeSet<NodeId> {
        let mut changed = BTreeSet::new();
        for id in scene.unshared_nodes(&self.last_scene) {
            add_with_dependants(scene, id, &mut changed);
        }
        // A path says which nodes are its waypoints.
        let is_path = |scene: &Scene, id: NodeId| scene.get(id).is_some_and(|node| node.path().is_some());
        let mut affects_all = self.last_layers != Some(layers) || changed.iter().any(|id| is_path(scene, *id));
        for id in self.last_scene.unshared_nodes(scene).filter(|id| scene.get(*id).is_none()) {
            affects_all |= is_path(&self.last_scene, id);
            changed.insert(id);
        }
        if affects_all {
            changed.extend(scene.iter().map(|(id, _)| id));
        }

        let result = &changed | &self.last_changed;
        *self = SceneChanges { last_scene: scene.clone(), last_layers: Some(layers), last_changed: changed };
        result
    }
}

/// Adds a node and all below it. A model comes with all its parts, wherever they hang, and a part with its model.
fn add_with_dependants(scene: &Scene, id: NodeId, changed: &mut BTreeSet<NodeId>) {
    let mut to_visit = vec![id];
    while let Some(id) = to_visit.pop() {
        if let Some(node) = scene.get(id)
            && changed.insert(id)
        {
            to_visit.extend(node.children());
            to_visit.extend(node.part.as_ref().map(|part| part.model));
            to_visit.extend(node.model().iter().flat_map(|model| model.parts.iter()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Time;
    use crate::engine::playback::Playback;
    use crate::engine::script::Launch;

    #[test]
    fn every_node_that_looks_different_is_found_and_a_still_one_is_not() {
        let script = "scene.camera {}
            for _ = 1, 300 do scene.box {} end
            local actor = scene.model { file = '../../assets/models/explorer.glb' }
            local cart = scene.box {}
            scene.box { parent = scene.box { parent = cart } }
            director.spawn(function()
              actor:play('walk', { loop = true })
              wait(director.tween(cart, { position = { 3, 0, 0 } }, 0.31))
              actor:walk_to { 1, 0, 1 }
              wait(0.3)
              cart.visible = false
              wait(0.3)
              cart:destroy()
            end)";
        let demo = Launch::demo();
        let launch = Launch { assets: demo.assets.with_text(&demo.main, script), ..demo };
        let mut playback = Playback::start(launch, Vec::new()).unwrap();
        let mut changes = SceneChanges::default();
        let mut last_looks = Vec::new();
        for number in 0..40 {
            let early = playback.advance_to_time(Time::from_seconds(f64::from(number) / 25.0)).unwrap();
            let world = playback.world();
            let frame = world.frame(early);
            let scene = frame.scene;
            let changed = changes.next_frame(scene, u32::MAX);
            let look_of =
                |id| scene.get(id).map(|_| (scene.world_matrix_between(id, frame.share), scene.is_visible(id)));
            for (id, look) in last_looks {
                assert!(look == look_of(id) || changed.contains(&id), "{id:?} in frame {number}");
            }
            assert!(number < 3 || changed.len() < 100, "{} nodes in frame {number}", changed.len());
            last_looks = scene.iter().map(|(id, _)| (id, look_of(id))).collect();
        }
    }
}
