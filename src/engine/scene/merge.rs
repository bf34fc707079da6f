//! What a save carries into the new scene, beyond the values of properties.
//!
//! Each pattern here names every field, so a new field does not compile until it has been given its rule.

use super::node::Aim;
use super::{Body, Camera, ModelBody, Node, Part, Scene};
use crate::engine::value::NodeId;

impl Scene {
    /// Takes what belongs to the scene as a whole. `old` is the running scene as its top level left it.
    pub fn merge(&mut self, old: &Scene, running: &Scene) {
        let Scene {
            // Each node is merged by itself, and these indices follow.
            nodes: _,
            names: _,
            cameras: _,
            aiming: _,
            paths: _,
            models: _,
            measures: _,
            cast_index: _,
            // Each run has its own.
            work: _,
            // Empty between ticks.
            known_poses: _,
            // It is all properties.
            environment: _,
            // See `merge_bends`.
            bent_parts: _,
            epoch,
            has_cut,
            last_jump_epoch,
            has_any_ever_teleported,
            default_names,
            layers,
        } = running;
        self.epoch = *epoch;
        self.has_cut = *has_cut;
        self.last_jump_epoch = *last_jump_epoch;
        self.has_any_ever_teleported |= *has_any_ever_teleported;
        self.default_names.merge(default_names);
        for (bit, name) in layers.iter() {
            let was_defined_during_play = !old.layers.is_defined(bit);
            if was_defined_during_play {
                // This fails if the new script has taken the bit, and what was on the layer then falls back.
                self.layers.define(name.clone(), Some(bit)).ok();
            }
        }
    }

    /// Takes the state of a node's running counterpart that no property covers.
    pub fn merge_node(&mut self, id: NodeId, running: &Node) {
        let Node {
            // Properties, or what follows from them.
            name: _,
            tag: _,
            parent: _,
            children: _,
            visible: _,
            layer: _,
            local: _,
            aim: Aim { target: _, offset: _, damping: _, level: _, trail },
            // Fixed at creation.
            stands_for_eyes: _,
            is_spawned: _,
            motion,
            body,
            part,
        } = running;
        self.store_pose(id);
        let node = self.node_mut(id);
        node.motion = *motion;
        node.aim.trail = *trail;
        // Its weights are a property, and the rest is fixed at creation.
        let (None | Some(Part { model: _, asset: _, index: _, weights: _ })) = part;
        match body {
            Body::Camera(camera) => {
                if let Some(own) = node.camera_mut() {
                    own.merge(camera);
                }
            }
            Body::Model(model) => {
                #[rustfmt::skip]
                let ModelBody {
                    // Properties, or fixed at creation.
                    source: _, asset: _, solid: _, front: _, gaze: _, gaze_limit: _, parts: _,
                    // These are stored in the parts before a merge.
                    postures: _,
                } = &**model;
            }
            // These are all properties.
            Body::Empty | Body::Shape(_) | Body::Light(_) | Body::Path(_) => {}
        }
    }
}

impl Camera {
    fn merge(&mut self, running: &Camera) {
        let Camera {
            // Properties.
            lens,
            exposure: _,
            depth_of_field: _,
            motion_blur: _,
            focus: _,
            layers: _,
            enabled: _,
            turned_on: _,
            priority: _,
            picks_near: _,
            picks_far: _,
            rig: _,
            roll: _,
            subject: _,
            fps: _,
            // Fixed at creation.
            shot: _,
            player: _,
            source: _,
            correction,
            reframing,
            last_rig_run,
            frozen_epoch,
        } = running;
        self.correction = *correction;
        self.reframing = *reframing;
        self.last_rig_run = *last_rig_run;
        self.frozen_epoch = *frozen_epoch;
        // A clip plane that is left to the shot is no property's value, and stays as the shot last chose it.
        if self.picks_near && running.picks_near {
            self.lens.near = lens.near;
        }
        if self.picks_far && running.picks_far {
            self.lens.far = lens.far;
        }
    }
}
