//! What a save carries into the new scene, beyond the values of properties.
//!
//! Each pattern here names every field, so a new field does not compile until it has been given its rule.

use super::node::Aim;
use super::{Body, Camera, ModelBody, Node, Part, Scene};
use crate::engine::value::{NodeId, Plain};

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
            casts: _,
            // Each run has its own.
            work: _,
            // Empty between ticks.
            known_poses: _,
            // It is all properties.
            environment: _,
            epoch,
            jumped,
            unnamed,
            layers,
        } = running;
        self.epoch = *epoch;
        self.jumped = *jumped;
        self.unnamed.extend(unnamed.iter().filter(|((_, later), _)| *later));
        for (bit, name) in layers.iter().filter(|(bit, _)| old.layers.name(*bit) == bit.value()) {
            // A handler defined this one. If the new script has taken its bit, what was on it falls back.
            self.layers.define(name.clone(), Some(bit)).ok();
        }
    }

    /// Takes what a running node holds that is no property.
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
        let node = self.edit(id);
        node.motion = *motion;
        node.aim.trail = *trail;
        // Its weights are a property, and the rest is fixed at creation.
        part.iter().for_each(|Part { model: _, asset: _, index: _, weights: _ }| ());
        match body {
            Body::Camera(camera) => node.camera_mut().into_iter().for_each(|own| own.merge(camera)),
            Body::Model(model) => {
                // Properties, or fixed at creation.
                let ModelBody { recipe: _, asset: _, solid: _, front: _, gaze: _, gaze_limit: _, parts: _ } = &**model;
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
            reframing: leeway,
            rigged,
            dodged,
            waited,
            pulled,
            held,
        } = running;
        self.correction = *correction;
        self.rigged = *rigged;
        self.dodged = *dodged;
        self.pulled = *pulled;
        self.held = *held;
        self.waited = *waited;
        self.reframing = *leeway;
        // A clip plane that is left to the shot is no property's value, and stays as the shot last chose it.
        if self.picks_near && running.picks_near {
            self.lens.near = lens.near;
        }
        if self.picks_far && running.picks_far {
            self.lens.far = lens.far;
        }
    }
}
