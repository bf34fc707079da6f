//! Starts actions, moves them on and ends them. An action can change almost any part of the world.

use super::World;
use crate::engine::actions::ActionKind;
use crate::engine::error::{Error, Result};
use crate::engine::math::Time;
use crate::engine::value::ActionId;

impl World {
    /// Begins an action at the caller's moment, and carries out its first instant.
    pub fn start(&mut self, kind: ActionKind, length: Option<Time>) -> Result<ActionId> {
        let id = self.actions.add(&self.clock.caller, kind, length)?;
        self.advance(id, self.clock.caller.moment)?;
        Ok(id)
    }

    /// Moves an action on to `until`, or to its end if that comes first.
    pub fn advance(&mut self, id: ActionId, until: Time) -> Result<()> {
        match self.actions.count_to(&self.scene, &self.clock, id, until) {
            Some(passed) => self.apply(id, passed),
            None => Ok(()),
        }
    }

    /// Carries out an action, for which that much of its own time has just `passed`.
    fn apply(&mut self, id: ActionId, passed: Time) -> Result<()> {
        let Some(action) = self.actions.action_mut(id) else { return Ok(()) };
        let share = action.share();
        let has_ended = action.ended.is_some();
        match &mut action.kind {
            ActionKind::Follow(follower) => follower.advance(&mut self.scene, passed.seconds(), has_ended),
            ActionKind::Clip(play) => {
                play.advance(passed.seconds(), has_ended);
                // Clips are mixed once a tick. One that ends is mixed at once, since a task that waits on it may look.
                if has_ended && play.mask.is_none() {
                    let model = play.model;
                    self.actions.pose_model(&mut self.scene, &self.clock, model);
                }
            }
            ActionKind::Overlay(overlay) => {
                overlay.apply(&mut self.screen.overlays, action.elapsed, action.length.unwrap_or_default());
            }
            ActionKind::Tween(tween) => {
                let tween = tween.clone();
                let source = action.source.clone();
                let with_source = |error: Error| if source.is_unknown() { error } else { error.within(&source) };
                self.apply_tween(id, &tween, share).map_err(with_source)?;
            }
            ActionKind::Walk(walk) => {
                walk.place(&mut self.scene, action.elapsed.seconds());
                if has_ended {
                    let node = walk.node;
                    self.choose_clip(node)?;
                }
            }
            // Other parts read these, and need only their time.
            ActionKind::Reach(_)
            | ActionKind::Sound(_)
            | ActionKind::Line(_)
            | ActionKind::Impulse(_)
            | ActionKind::Transition(_) => {}
            ActionKind::Script => {}
        }
        Ok(())
    }

    /// The tick's phase for tweens, clips, followers and acting. Returns the errors of the actions that have failed.
    pub fn run_actions(&mut self) -> Vec<Error> {
        self.actions.note_poses_within_tick(&mut self.scene, &self.clock);
        self.acting.undo(&mut self.scene);
        let mut errors = Vec::new();
        // The list is copied, since a walk that ends begins a clip.
        let ids = self.actions.active_ids().to_vec();
        for id in ids {
            if let Err(error) = self.advance(id, self.clock.now()) {
                errors.push(error);
            }
        }
        if let Err(error) = self.acting.choose_clips(&self.scene, &mut self.actions, &self.clock) {
            errors.push(error);
        }
        self.actions.finish_tick(&mut self.scene, &self.clock);
        self.screen.overlays.dialogue.show(self.actions.subtitled_lines());
        self.acting.apply(&mut self.scene, &mut self.actions, &self.clock);
        errors
    }

    /// Pauses or resumes an action at the caller's moment.
    pub fn set_paused(&mut self, id: ActionId, paused: bool) -> Result<()> {
        self.advance(id, self.clock.caller.moment)?;
        self.actions.set_paused(id, paused);
        Ok(())
    }

    /// Ends an action where it is. A sound fades out.
    pub fn cancel(&mut self, id: ActionId) {
        if let Some(play) = self.actions.running_sound(id) {
            self.stop_sound(id, play.fade_out);
        }
        let Some(action) = self.actions.action_mut(id) else { return };
        let was_running = action.ended.is_none();
        action.ended.get_or_insert(self.clock.caller.moment);
        action.cancelled = true;
        match &action.kind {
            ActionKind::Overlay(overlay) => overlay.cancel(&mut self.screen.overlays),
            ActionKind::Transition(view) if was_running => self.views.stall(*view, id, action.share()),
            ActionKind::Script => self.actions.remove(id),
            _ => {}
        }
    }

    /// Ends an action as it would have ended. One with no end stops where it is.
    pub fn finish(&mut self, id: ActionId) -> Result<()> {
        if self.actions.running_sound(id).is_some() {
            self.stop_sound(id, Time::ZERO);
        }
        let Some(action) = self.actions.action_mut(id).filter(|action| action.ended.is_none()) else { return Ok(()) };
        if !action.has_end() {
            self.cancel(id);
            return Ok(());
        }
        action.elapsed = action.length.unwrap_or(action.elapsed);
        action.ended = Some(self.clock.caller.moment);
        self.apply(id, Time::ZERO)
    }

    /// Has a sound play up to the caller's moment, and then die away over `release`.
    fn stop_sound(&mut self, id: ActionId, release: Time) {
        self.actions.count_to(&self.scene, &self.clock, id, self.clock.caller.moment);
        self.actions.release_sound(id, release);
    }

    /// Ends a task at the caller's moment.
    pub fn end_script(&mut self, id: ActionId) {
        self.actions.end_script(id, self.clock.caller.moment);
    }
}
