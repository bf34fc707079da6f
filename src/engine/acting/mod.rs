//! What an actor does beyond its main clip: it chooses clips as it walks and talks, and it reaches, looks and speaks.
//!
//! In each tick, masked clips, reaches, the gaze and the mouth are laid over the main clip, in that order.

mod clip_choice;
mod conversation;
mod gaze;
mod masked_clips;
mod mouth;
mod voices;

use std::collections::BTreeMap;

use crate::engine::actions::{ActionKind, Actions};
use crate::engine::clock::Clock;
use crate::engine::counterparts::Counterparts;
use crate::engine::error::Result;
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId, Target};
pub use clip_choice::{choose_clip, choose_clip_for_new_walk};
use conversation::Partner;
use gaze::{Gaze, GazeStep};
use mouth::Mouth;
pub use voices::{LineLookup, earlier_voice_id};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Acting {
    /// The models that have anything laid over them, or may be about to.
    actors: BTreeMap<NodeId, Actor>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Actor {
    gaze: Gaze,
    partner: Option<Partner>,
    mouth: Mouth,
}

impl Acting {
    /// Has the next tick look at a node, if it is a model. It is dropped again once it has nothing to do.
    pub fn add_actor(&mut self, scene: &Scene, node: NodeId) {
        if is_model(scene, node) {
            self.actors.entry(node).or_default();
        }
    }

    /// Forgets the state of a node that has been reset.
    pub fn reset(&mut self, scene: &Scene, node: NodeId) {
        self.actors.remove(&node);
        self.add_actor(scene, node);
    }

    /// Has the actors near a speaker turn to it, and the speaker to the nearest of those who are in front of it.
    pub fn begin_line(&mut self, scene: &Scene, speaker: NodeId) {
        let listeners = conversation::listeners(scene, speaker);
        for listener in &listeners {
            self.actors.entry(*listener).or_default().partner = Some(Partner::new(speaker));
        }
        self.add_actor(scene, speaker);
        let nearest = conversation::nearest_in_front(scene, speaker, &listeners);
        if let Some(actor) = self.actors.get_mut(&speaker) {
            // An answer is given to whoever spoke last.
            let last_speaker = actor.partner.map(|partner| partner.node);
            actor.partner = last_speaker.or(nearest).map(Partner::new);
        }
    }

    /// Takes off what the last tick laid over the clips. It runs before the actions move on.
    pub fn undo(&self, scene: &mut Scene) {
        for (model, actor) in &self.actors {
            if actor.gaze.is_turned() {
                scene.set_head_turn(*model, None);
            }
        }
        scene.undo_bends();
    }

    /// Has each actor walk, talk or stand, as its actions now call for.
    pub fn choose_clips(&self, scene: &Scene, actions: &mut Actions, clock: &Clock) -> Result<()> {
        for model in self.actors.keys() {
            choose_clip(scene, actions, clock, *model)?;
        }
        Ok(())
    }

    /// Lays everything over the poses that the main clips have left in this tick.
    pub fn apply(&mut self, scene: &mut Scene, actions: &mut Actions, clock: &Clock) {
        masked_clips::apply_all(scene, actions, clock);
        if !self.actors.is_empty() {
            // Every goal is found before any head turns, so that two who look at each other do not chase each other.
            for (model, actor) in &mut self.actors {
                actor.gaze.update_goal(scene, clock, *model, actor.gaze_target(scene, *model));
            }
            let step = GazeStep::of(clock);
            self.actors.retain(|model, actor| actor.apply(scene, actions, clock, step, *model));
        }
        scene.note_results_of_bends();
    }

    /// `has_new_line` is whether the new top level says a line that the old one did not. `scene` is the result's.
    pub fn merge(&mut self, running: &Acting, counterparts: &Counterparts, scene: &Scene, has_new_line: bool) {
        let Acting { actors } = running;
        // The top level's lines draw looks again only if one of them begins with this save.
        if !has_new_line {
            for actor in self.actors.values_mut() {
                actor.partner = None;
            }
        }
        for (model, Actor { gaze, partner, mouth }) in actors {
            if let Some(model) = counterparts.id(*model)
                && is_model(scene, model)
            {
                let partner = partner.and_then(|partner| partner.carried(counterparts));
                self.actors.insert(model, Actor { gaze: gaze.carried(counterparts), partner, mouth: *mouth });
            }
        }
    }
}

impl Actor {
    /// What the model wants to look at: its `gaze`, or else its partner.
    fn gaze_target(&self, scene: &Scene, model: NodeId) -> Option<Target> {
        let own = scene.living(scene.get(model)?.model()?.gaze);
        own.or_else(|| scene.living(self.partner.map(|partner| Target::Node(partner.node))))
    }

    /// One tick of reaching, looking and speaking. Returns whether the next tick has anything to do for the model.
    fn apply(
        &mut self,
        scene: &mut Scene,
        actions: &mut Actions,
        clock: &Clock,
        step: GazeStep,
        model: NodeId,
    ) -> bool {
        if scene.get(model).is_none() {
            return false;
        }
        let has_target = self.gaze_target(scene, model).is_some();
        let is_reaching = apply_reaches(scene, actions, model);
        self.gaze.apply(scene, step, model);
        self.mouth.apply(scene, actions, clock, model);
        self.partner = self.partner.and_then(|partner| partner.after_tick(scene, actions, clock, model));

        let is_looking = has_target || self.partner.is_some() || self.gaze.is_turned();
        is_reaching
            || is_looking
            || self.mouth.is_moving()
            || actions.is_speaking(model)
            || clip_choice::must_return_to_idle(actions, model)
    }
}

fn is_model(scene: &Scene, node: NodeId) -> bool {
    scene.get(node).is_some_and(|node| node.model().is_some())
}

/// Bends each limb of a model that reaches, and removes the reaches that have let go. Returns whether it had any.
fn apply_reaches(scene: &mut Scene, actions: &mut Actions, model: NodeId) -> bool {
    let ids: Vec<ActionId> = actions.reaches_of(model).collect();
    for &id in &ids {
        let Some(action) = actions.action_mut(id) else { continue };
        let share = action.share();
        let ActionKind::Reach(reach) = &mut action.kind else { continue };
        let has_let_go = reach.target.is_none() && share >= 1.0;
        match reach.limb(scene) {
            Ok(limb) if !has_let_go => {
                scene.note_bend(limb.top);
                scene.note_bend(limb.middle);
                reach.bend(scene, limb, share);
            }
            _ => actions.remove(id),
        }
    }
    !ids.is_empty()
}
