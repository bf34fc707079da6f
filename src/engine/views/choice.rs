//! Which camera a view wants, by its holds and the cameras' priorities, and which view a camera is in.

use super::{View, Views};
use crate::engine::actions::Actions;
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, ViewId};

impl View {
    fn held_camera(&self, scene: &Scene, actions: &Actions) -> Option<NodeId> {
        self.holds.latest(|camera| scene.get(camera).is_some(), |switch| actions.is_done(switch))
    }
}

impl Views {
    /// The camera that a view holds. With no hold, the main view wants the best one that no other view holds.
    pub fn wanted(&self, scene: &Scene, actions: &Actions, id: ViewId) -> Option<NodeId> {
        let held = self[id].held_camera(scene, actions);
        if held.is_some() || id != ViewId::MAIN {
            return held;
        }
        let other_views = &self.all[1..];
        let is_taken =
            |camera| other_views.iter().any(|view| view.enabled && view.held_camera(scene, actions) == Some(camera));
        let mut best = None;
        for &id in scene.cameras() {
            let Some(camera) = scene.camera(id).filter(|camera| camera.enabled && !is_taken(id)) else { continue };
            // At equal priority a shot loses to any other camera, and then the one that was enabled last wins.
            let rank = (camera.priority, camera.shot.is_none(), camera.turned_on);
            if best.is_none_or(|(best_rank, _)| rank > best_rank) {
                best = Some((rank, id));
            }
        }
        best.map(|(_, id)| id)
    }

    /// The camera that a view is on, or is blending to. Before the first tick, that is the one which it wants.
    pub fn live_camera(&self, scene: &Scene, actions: &Actions, id: ViewId) -> Option<NodeId> {
        match self[id].layers.last() {
            Some(top) if scene.epoch() > 0 => top.camera.filter(|camera| scene.get(*camera).is_some()),
            _ => self.wanted(scene, actions, id),
        }
    }

    /// The view that shows a camera: the first to have it on top, or else the first that is blending from it.
    pub fn showing(&self, scene: &Scene, actions: &Actions, camera: NodeId) -> Option<ViewId> {
        if scene.epoch() == 0 {
            return self.ids().find(|id| self[*id].enabled && self.live_camera(scene, actions, *id) == Some(camera));
        }
        let on_top = self.ids().find(|id| self[*id].enabled && self[*id].camera() == Some(camera));
        if let Some(id) = on_top.or_else(|| self.ids().find(|id| self[*id].shows(camera))) {
            return Some(id);
        }
        let main = ViewId::MAIN;
        let is_first_choice = self[main].layers.is_empty() && self.wanted(scene, actions, main) == Some(camera);
        is_first_choice.then_some(main)
    }

    /// The view whose shape a camera frames for: the one that shows it, or else the main view.
    pub fn view_for(&self, scene: &Scene, actions: &Actions, camera: NodeId) -> ViewId {
        if self.all.len() == 1 {
            return ViewId::MAIN;
        }
        self.showing(scene, actions, camera).unwrap_or(ViewId::MAIN)
    }
}
