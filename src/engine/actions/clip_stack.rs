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
        self.stacked_clips(model).map(|(id, _)| id)
    }

    /// The same, with the clips themselves.
    pub fn stacked_clips(&self, model: NodeId) -> impl Iterator<Item = (ActionId, &ClipPlay)> {
        let with_clip = |id: Option<ActionId>| Some((id?, self.clip(id?)?));
        std::iter::successors(with_clip(self.holder_of(&Slot::Clip(model))), move |(_, play)| with_clip(play.below))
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
        if scene.get(model).is_none() {
            return;
        }
        let Some((newest_id, newest)) = self.stacked_clips(model).next() else { return };
        if newest.below.is_none_or(|below| self.clip(below).is_none()) {
            pose::pose_model(scene, clock, model, &[newest]);
        } else {
            let mut oldest_first: Vec<&ClipPlay> = self.stacked_clips(model).map(|(_, play)| play).collect();
            oldest_first.reverse();
            pose::pose_model(scene, clock, model, &oldest_first);
        }

        // A clip that has faded in covers all that lie below it.
        let mut is_covered = false;
        let mut next = Some(newest_id);
        while let Some(id) = next
            && let Some(play) = self.clip_mut(id)
        {
            next = play.below;
            if is_covered {
                self.remove(id);
            } else {
                play.posed_time = play.time;
                is_covered = !play.is_fading(clock.world());
            }
        }
    }
}
