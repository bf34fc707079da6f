//! What is laid over a model's main clip in each tick: masked clips, reaches, the gaze and the mouth, in that order.
//!
//! Each bends bones from the pose that it finds. That pose is noted, and put back before the next tick's clips, so
//! nothing adds up, and scripts always read the pose that is drawn.

mod clip_choice;
mod gaze;
mod mouth;

use std::collections::BTreeMap;

use crate::engine::actions::Work;
use crate::engine::actions::{Line, Slot};
use crate::engine::math::{Pose, Time};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Object};
use crate::engine::world::{Merge, World};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Acting {
    /// The models that have anything laid over them, or may be about to.
    actors: BTreeMap<NodeId, Actor>,
    bent: BTreeMap<NodeId, Bent>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Actor {
    gaze: gaze::Gaze,
    /// Whom it looks at in a conversation, and for how much longer once neither of them speaks.
    partner: Option<(NodeId, Time)>,
    mouth: mouth::Mouth,
}

/// A part as it was found, and as it was left.
#[derive(Debug, Clone, PartialEq)]
struct Bent {
    found: PartState,
    left: PartState,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct PartState {
    pose: Pose,
    /// Those of its morphs.
    weights: Vec<f64>,
    visible: bool,
}

fn state_of(scene: &Scene, part: NodeId) -> PartState {
    let node = &scene[part];
    let weights = node.part.as_ref().map(|part| part.weights.clone()).unwrap_or_default();
    PartState { pose: *node.local(), weights, visible: node.visible }
}

impl Acting {
    pub fn enlist(&mut self, scene: &Scene, node: NodeId) {
        if scene.get(node).is_some_and(|node| node.model().is_some()) {
            self.actors.entry(node).or_default();
        }
    }

    /// For a node that has been reset.
    pub fn forget(&mut self, scene: &Scene, node: NodeId) {
        self.actors.remove(&node);
        self.bent.remove(&node);
        self.enlist(scene, node);
    }

    /// Notes a part's pose, before the first thing in this tick bends it.
    fn note(&mut self, scene: &Scene, part: NodeId) {
        self.bent.entry(part).or_insert_with(|| Bent { found: state_of(scene, part), left: Default::default() });
    }

    /// Undoes the last tick's bending. Whatever has been written since stays.
    pub fn straighten(&mut self, scene: &mut Scene) {
        fn undo<T: PartialEq + Copy>(value: &mut T, found: T, left: T) {
            *value = if *value == left { found } else { *value };
        }
        for (id, Bent { found, left }) in std::mem::take(&mut self.bent) {
            if scene.get(id).is_none() {
                continue;
            }
            let pose = scene.pose_mut(id);
            undo(&mut pose.position, found.pose.position, left.pose.position);
            undo(&mut pose.rotation, found.pose.rotation, left.pose.rotation);
            undo(&mut pose.scale, found.pose.scale, left.pose.scale);
            undo(&mut scene.edit(id).visible, found.visible, left.visible);
            let weights = scene.edit(id).part.iter_mut().flat_map(|part| &mut part.weights);
            weights.zip(found.weights).zip(left.weights).for_each(|((weight, found), left)| undo(weight, found, left));
        }
    }
}

impl World {
    /// The lines that are being said, oldest first, each with how far it has come and whether it is paused.
    fn lines(&self) -> impl DoubleEndedIterator<Item = (&Line, Time, bool)> {
        self.actions.under_way().filter_map(|(_, action)| match &action.work {
            Work::Line(line) if action.ended.is_none() => Some((&**line, action.elapsed, action.paused)),
            _ => None,
        })
    }

    fn is_speaking(&self, actor: NodeId) -> bool {
        self.lines().any(|(line, ..)| line.actor == Some(actor))
    }

    pub fn act(&mut self) {
        self.show_lines();
        self.lay_masked_clips();
        let actors = self.acting.actors.keys().copied();
        // Every target is found before any head turns, so that two who look at each other do not chase each other.
        let actors: Vec<_> =
            actors.filter(|id| self.scene.get(*id).is_some()).map(|id| (id, self.gazed_at(id))).collect();
        let mut going_on = BTreeMap::new();
        for (id, point) in actors {
            let mut actor = self.acting.actors[&id];
            let reaches = self.lay_reaches(id);
            self.lay_gaze(id, &mut actor.gaze, point);
            self.lay_mouth(id, &mut actor.mouth);
            actor.partner = self.partner_after_tick(id, actor.partner);
            let is_busy = reaches || point.is_some() || actor.partner.is_some() || self.has_chosen_clip(id);
            if is_busy || actor.gaze.is_turned() || actor.mouth.is_moving() || self.is_speaking(id) {
                going_on.insert(id, actor);
            }
        }
        self.acting.actors = going_on;
        self.acting.bent.iter_mut().for_each(|(id, bent)| bent.left = state_of(&self.scene, *id));
    }

    /// Returns whether the model has any.
    fn lay_reaches(&mut self, model: NodeId) -> bool {
        let ids: Vec<_> = self.actions.holders_from(Slot::Reach(model, "".into())).collect();
        for id in &ids {
            let Some(action) = self.actions.recall_mut(*id) else { continue };
            let share = action.share();
            let Work::Reach(reach) = &mut action.work else { continue };
            match reach.limb(&self.scene) {
                Ok(limb) if reach.target.is_some() || share < 1.0 => {
                    limb.into_iter().take(2).for_each(|joint| self.acting.note(&self.scene, joint));
                    reach.bend(&mut self.scene, limb, share);
                }
                _ => self.actions.remove(*id),
            }
        }
        !ids.is_empty()
    }
}

impl Merge<'_> {
    pub fn merge_acting(&mut self) {
        let Acting { actors, bent } = &self.running.acting;
        // The lines of the new top level draw looks again only if one of them begins with this save.
        let mut lines = self.new.actions.under_way().filter(|(_, action)| matches!(action.work, Work::Line(_)));
        if lines.all(|(id, _)| self.has_twin(Object::Action(id))) {
            self.result.acting.actors.values_mut().for_each(|actor| actor.partner = None);
        }
        for (id, Actor { gaze, partner, mouth }) in actors {
            let partner = partner.and_then(|(partner, left)| Some((self.id(partner)?, left)));
            let id = self.id(*id).filter(|id| self.result.scene.get(*id).is_some_and(|node| node.model().is_some()));
            self.result.acting.actors.extend(id.map(|id| (id, Actor { gaze: *gaze, partner, mouth: *mouth })));
        }
        self.result.acting.bent = bent.iter().filter_map(|(id, bent)| Some((self.id(*id)?, bent.clone()))).collect();
    }
}
