//! Copies into the result the things that were made after the top level and that go on after the save.
//!
//! A copy still refers to the running world's things. The merge of its properties then writes over those references.

use std::collections::BTreeSet;

use super::pairing::{Key, Unpaired, holder_of};
use super::{Merge, ScriptSide};
use crate::engine::rig::{Scripted, Stage};
use crate::engine::scene::{Body, ModelBody, Node};
use crate::engine::value::{NodeId, Object, StageId, Text};

impl Merge<'_> {
    pub(super) fn copy_later_things(&mut self, side: &ScriptSide, unpaired: &mut Unpaired) {
        let held_nodes = side.held.iter().filter_map(|object| match object {
            Object::Node(id) => Some(*id),
            _ => None,
        });
        let first_copy = self.result.scene.next_id();
        let going_on = self.later_nodes_going_on(held_nodes.clone());
        for (id, node) in self.later_nodes() {
            if (going_on.contains(&id) || node.stands_for_eyes)
                && self.id(id).is_none()
                && let Some(copy) = self.copy_node(node, unpaired)
            {
                self.counterparts.insert(Object::Node(id), Object::Node(copy));
            }
        }
        let running = self.running;
        for id in running.views.shown_cameras().chain(held_nodes) {
            self.add_placeholder(id);
        }
        for object in side.held {
            self.copy_view_or_texture(*object);
        }
        self.copy_stages_of_cameras(side, first_copy);
        for object in side.held {
            if let Object::Stage(id) = object {
                self.copy_stage(*id, side);
            }
        }
    }

    /// The later nodes that the script holds or that a game has spawned, with the later nodes above them and all
    /// that lies below those.
    fn later_nodes_going_on(&self, held: impl Iterator<Item = NodeId>) -> BTreeSet<NodeId> {
        let scene = &self.running.scene;
        let first_later = self.old.scene.next_id();
        let spawned = self.later_nodes().filter(|(_, node)| node.is_spawned).map(|(id, _)| id);
        let mut roots = BTreeSet::new();
        for id in held.chain(spawned) {
            if id >= first_later && scene.get(id).is_some() {
                let mut root = id;
                while let Some(parent) = scene[root].parent().filter(|parent| *parent >= first_later) {
                    root = parent;
                }
                roots.insert(root);
            }
        }
        roots.into_iter().flat_map(|root| scene.subtree(root)).collect()
    }

    /// None if something that the node needs is gone.
    fn copy_node(&mut self, node: &Node, unpaired: &mut Unpaired) -> Option<NodeId> {
        // Eyes and parts are made by their holder, which has been copied or paired already.
        if let Some(holder) = holder_of(node) {
            let holder = self.id(holder)?;
            if node.stands_for_eyes {
                return self.result.scene.eyes(holder).ok();
            }
            return match unpaired.take(&Key::Within(holder, node.name().clone()))? {
                Object::Node(part) => Some(part),
                _ => None,
            };
        }
        if node.path().is_some_and(|path| path.source.nodes().any(|waypoint| self.id(waypoint).is_none())) {
            return None;
        }
        match node.model() {
            Some(model) => self.copy_model(node.name(), model, unpaired),
            None => self.result.scene.add(node.clone()).ok(),
        }
    }

    /// A model is loaded again, since its file may have changed. Its parts are left for the running ones to claim.
    fn copy_model(&mut self, name: &Text, model: &ModelBody, unpaired: &mut Unpaired) -> Option<NodeId> {
        let scene = &mut self.result.scene;
        let id = scene.add_model(name.clone(), model.source.clone(), &self.result.assets).ok()?;
        for part in scene[id].model()?.parts.iter().rev() {
            unpaired.add(Key::Within(id, scene[*part].name().clone()), Object::Node(*part));
        }
        Some(id)
    }

    /// A later node that has been destroyed but is still referred to needs a counterpart. It gets an empty node, which
    /// is destroyed at the end of the merge.
    fn add_placeholder(&mut self, id: NodeId) {
        if self.running.scene.get(id).is_none()
            && id >= self.old.scene.next_id()
            && self.id(id).is_none()
            && let Ok(placeholder) = self.result.scene.add(Node::new(Text::default(), Body::Empty))
        {
            self.counterparts.insert(Object::Node(id), Object::Node(placeholder));
        }
    }

    fn needs_copy(&self, running: Object) -> bool {
        !self.is_from_top_level(running) && self.object(running).is_none()
    }

    fn copy_view_or_texture(&mut self, object: Object) {
        if !self.needs_copy(object) {
            return;
        }
        let copy = match object {
            Object::View(id) => {
                let Some(view) = self.running.views.get(id) else { return };
                self.result.views.push(view.name.clone()).map(Object::View)
            }
            Object::Texture(id) => {
                let Some(texture) = self.running.screen.textures().get(id.index()) else { return };
                self.result.screen.add_texture(texture.name.clone(), texture.size).map(Object::Texture)
            }
            _ => return,
        };
        if let Ok(copy) = copy {
            self.counterparts.insert(object, copy);
        }
    }

    /// The result's nodes from `first_copy` on are copies.
    fn copy_stages_of_cameras(&mut self, side: &ScriptSide, first_copy: NodeId) {
        let running = self.running;
        for &id in running.scene.cameras() {
            let (Some(camera), Some(counterpart)) = (running.scene.camera(id), self.id(id)) else { continue };
            for stage in camera.stages() {
                self.copy_stage(stage, side);
            }
            // A camera's shot is no property, so nothing else would write over it.
            let shot = camera.shot.and_then(|shot| self.id(shot));
            if let Some(copy) = self.result.scene.camera_mut(counterpart)
                && counterpart >= first_copy
            {
                copy.shot = shot;
            }
        }
    }

    fn copy_stage(&mut self, id: StageId, side: &ScriptSide) {
        if self.needs_copy(Object::Stage(id))
            && let Some(stage) = self.running.cameras.stage(id)
            && let Some(stage) = self.stage_for_result(stage, side)
            && let Ok(copy) = self.result.cameras.push_stage(stage)
        {
            self.counterparts.insert(Object::Stage(id), Object::Stage(copy));
        }
    }

    /// A named Lua stage is made from its new definition. Any other is cloned, unless a node that it needs is gone.
    fn stage_for_result(&self, stage: &Stage, side: &ScriptSide) -> Option<Stage> {
        if let Some(Scripted { name: Some(name), .. }) = stage.as_scripted() {
            return (side.define)(name).map(Stage::scripted);
        }
        for (index, (_, kind)) in stage.options().enumerate() {
            // An option that can be nil, such as a target, may be lost.
            let is_required = kind.required() == kind;
            if is_required && self.carry(&stage.get(index, &self.running.scene)).is_none() {
                return None;
            }
        }
        Some(stage.clone())
    }
}
