//! The rule for a save: what was edited takes its new value, and what was not keeps its running value.
//!
//! There are three worlds: as the old top level left it, as the new one left it, and the running one. The result is
//! the new one, so its ids suit the new Lua state, with running values written into it.

mod actions;
mod pairing;

use std::collections::BTreeMap;

use super::view::Layer;
use super::{Role, World};
use crate::rig::Scripted;
use crate::value::{NodeId, Object, Plain, StageId, Target, Text, Value, ViewId};

pub struct Merge<'a> {
    old: &'a World,
    new: &'a World,
    running: &'a World,
    pub result: World,
    /// From the running world's things, which include the old top level's, to the result's.
    pairs: BTreeMap<Object, Object>,
}

const POSE: [&str; 4] = ["parent", "position", "rotation", "scale"];

impl<'a> Merge<'a> {
    /// `kept` is what the script's own state refers to. `define` gives a Lua stage's defaults in the new script.
    pub fn new(
        [old, new, running]: [&'a World; 3],
        kept: &[Object],
        define: &dyn Fn(&str) -> Option<Scripted>,
    ) -> Merge<'a> {
        let mut merge = Merge { old, new, running, result: new.clone(), pairs: BTreeMap::new() };
        merge.take_clock();
        merge.pair_up(kept, define);
        for (from, to) in merge.pairs.clone() {
            merge.merge_object(from, to);
        }
        merge.merge_overlays();
        merge.merge_actions();
        merge.merge_views();
        merge.destroy_the_destroyed();
        merge
    }

    pub fn object(&self, running: Object) -> Option<Object> {
        self.pairs.get(&running).copied()
    }

    fn id<T: Plain>(&self, running: T) -> Option<T> {
        self.carry(&running.value())?.to().ok()
    }

    /// A running or old value in the result's terms, or None if something that it refers to is gone.
    pub fn carry(&self, value: &Value) -> Option<Value> {
        value.map_objects(&mut |object| self.object(object))
    }

    /// The Lua stages that have gone on into the result.
    pub fn stages(&self) -> impl Iterator<Item = (StageId, StageId)> {
        self.pairs.iter().filter_map(|pair| match pair {
            (Object::Stage(from), Object::Stage(to)) => Some((*from, *to)),
            _ => None,
        })
    }

    fn take_clock(&mut self) {
        let (result, running) = (&mut self.result, self.running);
        let grab = if self.old.input.grab == self.new.input.grab { running.input.grab } else { self.new.input.grab };
        (result.tick, result.size, result.random) = (running.tick, running.size, running.random.clone());
        (result.input, result.gui, result.gizmos) =
            (running.input.clone(), running.gui.clone(), running.gizmos.clone());
        (result.input.grab, result.input.muted) = (grab, false);
        result.sequence = running.sequence.clone();
        result.turn_ons = result.turn_ons.max(running.turn_ons);
        result.unnamed.extend(running.unnamed.iter().filter(|((_, later), _)| *later));
        result.scene.copy_epoch(&running.scene);
        result.leave_task();
        for (bit, name) in
            running.scene.layers.iter().filter(|(bit, _)| self.old.scene.layers.name(*bit) == bit.value())
        {
            // One that a handler defined. If the new script has taken its bit, what was on it falls back.
            result.scene.layers.define(name.clone(), Some(bit)).ok();
        }
    }

    fn stored(&self, to: Object) -> impl Iterator<Item = Text> + use<> {
        let stored =
            self.result.listing(to).into_iter().filter(|(.., role)| matches!(role, Role::Stored | Role::Hidden));
        stored.map(|(name, ..)| name)
    }

    fn is_edited(&self, from: Object, to: Object, name: &str) -> bool {
        self.old.get(from, name).ok().and_then(|old| self.carry(&old)) != self.new.get(to, name).ok()
    }

    fn was_at_top(&self, from: Object) -> bool {
        match from {
            Object::Action(id) => self.old.action(id).is_some(),
            other => self.old.is_alive(other),
        }
    }

    fn merge_object(&mut self, from: Object, to: Object) {
        let untouched = matches!(from, Object::Node(id) if self.running.scene.shares(&self.old.scene, id) && self.old.scene.camera(id).is_none());
        let copied = !self.new.is_alive(to) || (matches!(to, Object::Action(id) if self.new.action(id).is_none()));
        if untouched || !self.running.is_alive(from) || (!copied && !self.was_at_top(from)) {
            return;
        }
        let keeps = |merge: &Merge, name: &str| copied || !merge.is_edited(from, to, name);
        let running = |merge: &Merge, name: &str| merge.running.get(from, name).ok();
        let pose_is_new = matches!(from, Object::Node(_)) && !copied && {
            let parent = running(self, "parent");
            let moved_house = !keeps(self, "parent") || parent != self.old.get(from, "parent").ok();
            moved_house
                && (POSE.iter().any(|name| !keeps(self, name)) || parent.and_then(|it| self.carry(&it)).is_none())
        };
        for name in self.stored(to).filter(|name| !(pose_is_new && POSE.contains(&&**name))) {
            let Some(value) = running(self, &name).filter(|_| keeps(self, &name)) else { continue };
            // A copy holds the running world's ids until each is written over.
            let value = self.carry(&value).or(copied.then_some(Value::Nil));
            if let Some(value) = value.filter(|value| copied || self.result.get(to, &name).as_ref() != Ok(value)) {
                // A running value that the new script rules out, such as a layer that is gone, leaves the new one.
                self.result.set(to, &name, &value).ok();
            }
        }
        match (from, to) {
            (Object::Node(from), Object::Node(to)) => {
                self.result.scene.copy_motion(to, &self.running.scene[from]);
                if let (Some(was), Some(camera)) = (self.running.scene.camera(from), self.result.scene.camera_mut(to)) {
                    (camera.rigged, camera.correction) = (was.rigged, was.correction);
                }
            }
            (Object::Stage(from), Object::Stage(to)) => {
                if let (Some(was), Some(stage)) = (self.running.stage(from), self.result.stages.get_mut(to.0)) {
                    stage.memory = was.memory;
                }
            }
            _ => {}
        }
    }

    fn merge_overlays(&mut self) {
        let [old, new, running] = [self.old, self.new, self.running].map(|world| &world.overlays);
        let overlays = &mut self.result.overlays;
        (overlays.captions, overlays.before) = ([None, None], running.before.clone());
        if old.fade == new.fade {
            overlays.fade = running.fade;
        }
        if old.bars.to == new.bars.to {
            overlays.bars = running.bars;
        }
        let carried = |line: Option<[Target; 2]>| self.id(line);
        if let Some(line) = carried(self.running.line).filter(|_| carried(self.old.line) == Some(self.new.line)) {
            self.result.line = line;
        }
    }

    fn merge_views(&mut self) {
        for from in self.running.view_ids() {
            let Some(to) = self.id::<ViewId>(from) else { continue };
            let was = &self.running.views[from.index()];
            let carry_layer = |layer: &Layer| {
                let camera = layer
                    .camera
                    .and_then(|camera| self.id(camera))
                    .filter(|id| self.result.scene.camera(*id).is_some());
                let coasting = layer.coasting || (layer.camera.is_some() && camera.is_none() && layer.state.is_some());
                Layer { camera, coasting, action: layer.action.and_then(|action| self.id(action)), ..layer.clone() }
            };
            let layers: Vec<Layer> = was.layers.iter().map(carry_layer).collect();
            let edited =
                from.index() >= self.old.views.len() || self.is_edited(Object::View(from), Object::View(to), "hold");
            let enabled = |world: &World, id: Option<NodeId>| {
                id.and_then(|id| world.scene.camera(id)).map(|camera| camera.enabled)
            };
            let held = self.result.views[to.index()].hold;
            let turned_off =
                enabled(&self.result, held) == Some(false) && enabled(self.running, was.hold) == Some(true);
            let view = &mut self.result.views[to.index()];
            (view.shown, view.before, view.cut) = (was.shown.clone(), was.before.clone(), was.cut);
            if edited && !view.layers.is_empty() {
                (view.entrance.serial, view.announced, view.cut) = (was.entrance.serial + 1, was.announced, true);
                continue;
            }
            view.hold = view.hold.filter(|_| !turned_off);
            (view.entrance, view.announced) = (was.entrance.clone(), was.announced);
            for action in std::mem::replace(&mut view.layers, layers).iter().filter_map(|layer| layer.action) {
                self.result.actions.remove(action);
            }
        }
    }

    /// What the script destroyed stays so, unless it has been edited.
    fn destroy_the_destroyed(&mut self) {
        for (id, _) in self.old.scene.iter().filter(|(id, _)| self.running.scene.get(*id).is_none()) {
            let Some(to) = self.id::<NodeId>(id) else { continue };
            if !self.stored(Object::Node(to)).any(|name| self.is_edited(Object::Node(id), Object::Node(to), &name)) {
                self.result.destroy(to);
            }
        }
    }
}
