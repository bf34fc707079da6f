//! Begins the actions that move a node: clips, followers, walks, turns and reaches.

use glam::DQuat;

use super::World;
use crate::engine::acting;
use crate::engine::actions::{
    ActionKind, ClipPlay, Follower, Reach, Slot, Terrain, Walk, turn_toward, turning_seconds,
};
use crate::engine::error::{Result, ensure};
use crate::engine::math::{Ease, Time};
use crate::engine::value::{ActionId, NodeId, Object, Plain, Target, Text, Value};

/// A node that a new follower moves further than this has teleported to its path.
const TELEPORT_METRES: f64 = 1e-3;

impl World {
    /// `clip` is a name, a number from 1, or nil for all of the model's clips.
    pub fn play_clip(&mut self, model: NodeId, clip: &Value, options: &Value) -> Result<ActionId> {
        let play = ClipPlay::parse(&self.scene, &self.assets, &self.clock, model, clip, options)?;
        let slot = play.slot();
        let replaced = self.actions.holder_of(&slot);
        let id = self.actions.add_clip(&self.scene, &self.clock.caller, play)?;
        if let Err(error) = self.configure(Object::Action(id), options) {
            self.actions.remove(id);
            if let Some(replaced) = replaced {
                self.actions.restore_slot(slot, replaced);
            }
            return Err(error);
        }
        if let Some(play) = self.actions.clip_mut(id) {
            let is_time_given = !options.field("time").is_nil();
            play.settle_start(is_time_given);
        }
        self.actions.trim_clip_stack(model);
        Ok(id)
    }

    /// Has an actor walk, talk or stand, as its actions now call for.
    pub(super) fn choose_clip(&mut self, model: NodeId) -> Result<()> {
        acting::choose_clip(&self.scene, &mut self.actions, &self.clock, model)
    }

    pub fn follow(&mut self, node: NodeId, path: NodeId, options: &Value) -> Result<ActionId> {
        self.scene.usable_curve(path)?;
        ensure!(!self.scene.is_within(path, node), "a node cannot follow a path that it carries");
        let follower = Follower::new(node, path, self.scene.heading(node));
        let position_before = self.scene.position(node);
        let id = self.actions.add(&self.clock.caller, ActionKind::Follow(Box::new(follower)), None)?;

        // Each option places the node as it is set, while later ones, such as `orient`, still have their defaults.
        // So the pose is put back, and the node is placed once they are all set.
        let pose_before = self.scene.local(node);
        let configured = self.configure(Object::Action(id), options);
        *self.scene.pose_mut(node) = pose_before;
        configured.inspect_err(|_| self.actions.remove(id))?;
        self.actions.place_follower(&mut self.scene, id);

        if self.started() && position_before.distance(self.scene.position(node)) > TELEPORT_METRES {
            self.scene.mark_teleport(node);
        }
        Ok(id)
    }

    pub fn walk_to(&mut self, node: NodeId, target: Target, options: &Value) -> Result<ActionId> {
        self.require_movable(node)?;
        self.keep_awake(options);
        let is_moving = |other| self.actions.is_moving_node(other);
        let surroundings = Terrain { scene: &self.scene, casts: &*self.casts, is_moving: &is_moving };
        let walk = Walk::plan(surroundings, node, target, options)?;
        let length = walk.length();
        let id = self.start(ActionKind::Walk(Box::new(walk)), Some(length))?;
        self.acting.add_actor(&self.scene, node);
        acting::choose_clip_for_new_walk(&self.scene, &mut self.actions, &self.clock, node)?;
        Ok(id)
    }

    /// Turns a node about Y to face a target. That ends its walk. With no `length`, it takes as long as a person does.
    pub fn turn_to(&mut self, node: NodeId, target: Target, length: Option<Time>) -> Result<ActionId> {
        if let Some(id) = self.actions.holder_of(&Slot::Follow(node))
            && self.actions.action(id).is_some_and(|action| matches!(action.kind, ActionKind::Walk(_)))
        {
            self.cancel(id);
        }
        let degrees = turn_toward(self.scene.position(node), self.scene.heading(node), self.scene.locate(target));
        let rotation = DQuat::from_rotation_y(degrees.to_radians()) * self.scene.rotation(node);
        let length = length.unwrap_or(Time::from_seconds(turning_seconds(degrees)));
        let goals = Value::record([("world_rotation", rotation.value())]);
        self.tween(Object::Node(node), &goals, length, Ease::default())
    }

    /// Brings a model's hand or foot to a target. With no target, it lets go.
    pub fn reach(&mut self, model: NodeId, bone: Text, target: Option<Target>, length: Time) -> Result<ActionId> {
        self.keep_awake(&target.value());
        let holder = self.actions.holder_of(&Slot::Reach(model, bone.clone()));
        let earlier = match holder.and_then(|id| self.actions.action(id)).map(|action| &action.kind) {
            Some(ActionKind::Reach(earlier)) => Some(earlier),
            _ => None,
        };
        let reach = Reach::new(&self.scene, model, bone, target, earlier)?;
        self.acting.add_actor(&self.scene, model);
        self.start(ActionKind::Reach(reach), Some(length))
    }
}
