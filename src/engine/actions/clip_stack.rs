//! A model's main clips form a stack: each new one fades in over those before it, which are then removed.

use super::Actions;
use super::action::ActionKind;
use super::clips::ClipPlay;
use super::pose;
use super::slot::Slot;
use crate::engine::clock::{Caller, Clock};
use crate::engine::error::Result;
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId};

/// The most clips that can be fading into each other at once.
const DEEPEST_STACK: usize = 6;

impl Actions {
    pub fn clip(&self, id: ActionId) -> Option<&ClipPlay> {
        match &self.action(id)?.kind {
            ActionKind::Clip(play) => Some(play),
            _ => None,
        }
    }

    pub fn clip_mut(&mut self, id: ActionId) -> Option<&mut ClipPlay> {
        match &mut self.action_mut(id)?.kind {
            ActionKind::Clip(play) => Some(play),
            _ => None,
        }
    }

    /// A model's main clips, newest first.
    pub fn clip_stack(&self, model: NodeId) -> impl Iterator<Item = ActionId> {
        let newest = self.holder_of(&Slot::Clip(model));
        std::iter::successors(newest, |id| self.clip(*id)?.below).filter(|id| self.clip(*id).is_some())
    }

    /// Adds a clip's action. A main clip goes on top of its model's stack.
    pub fn add_clip(&mut self, scene: &Scene, caller: &Caller, mut play: ClipPlay) -> Result<ActionId> {
        if play.mask.is_none() {
            play.below = self.holder_of(&Slot::Clip(play.model));
        }
        play.find_travel(scene[play.model].up());
        self.add(caller, ActionKind::Clip(play), None)
    }

    /// Removes the oldest clips of a stack that has grown too deep.
    pub fn trim_clip_stack(&mut self, model: NodeId) {
        let too_deep: Vec<ActionId> = self.clip_stack(model).skip(DEEPEST_STACK).collect();
        for id in too_deep {
            self.remove(id);
        }
    }

    /// Poses a model by its stack, and removes the clips that no longer show.
    pub fn pose_model(&mut self, scene: &mut Scene, clock: &Clock, model: NodeId) {
        let Some(parts) = scene.get(model).and_then(|node| Some(node.model()?.parts.clone())) else { return };
        let ids: Vec<ActionId> = self.clip_stack(model).collect();
        let oldest_first: Vec<&ClipPlay> = ids.iter().rev().filter_map(|id| self.clip(*id)).collect();
        pose::pose_model(scene, clock, model, &parts, &oldest_first);

        // A clip that has faded in covers all that lie below it.
        let mut is_covered = false;
        for id in ids {
            if is_covered {
                self.remove(id);
            } else if let Some(play) = self.clip_mut(id) {
                play.posed_time = play.time;
                is_covered = !play.is_fading(clock.world());
            }
        }
    }
}
