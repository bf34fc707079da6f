//! Starting actions, moving them on, and ending them.

use super::{Stretch, Work};
use crate::engine::error::{Error, Result};
use crate::engine::math::Time;
use crate::engine::value::ActionId;
use crate::engine::world::World;

impl World {
    /// Begins an action at the caller's moment, and carries out its first instant.
    pub fn start(&mut self, work: Work, length: Option<Time>) -> Result<ActionId> {
        let id = self.actions.enlist(&self.clock.caller, work, length)?;
        self.advance(id, self.clock.caller.clock)?;
        Ok(id)
    }

    /// Counts an action on to `until`, or to its end if that comes first, and applies it.
    pub fn advance(&mut self, id: ActionId, until: Time) -> Result<()> {
        let Some(action) = self.actions.action(id).filter(|action| action.ended.is_none()) else { return Ok(()) };
        let end = action.end(&self.scene, &self.clock).filter(|end| *end <= until);
        let paused = action.paused;
        let span = action.counted..end.unwrap_or(until).max(action.counted);
        let step = match (end, action.length) {
            _ if paused => Time::ZERO,
            (Some(_), Some(length)) => (length - action.elapsed).max(Time::ZERO),
            _ => (span.end - span.start).scaled(action.work.pace(&self.scene, &self.clock)),
        };
        self.actions.update(id, |action| {
            (action.elapsed, action.counted, action.ended) = (action.elapsed + step, action.counted.max(until), end)
        });
        if paused {
            return Ok(());
        }
        let heard = self.actions.action(id).and_then(|action| Stretch::of(id, action, span));
        self.actions.heard.extend(heard);
        self.apply(id, step)
    }

    fn apply(&mut self, id: ActionId, step: Time) -> Result<()> {
        let Some(action) = self.actions.all.get_mut(&id) else { return Ok(()) };
        let share = action.share();
        let over = action.ended.is_some();
        match &mut action.work {
            Work::Follow(follower) => follower.travel(&mut self.scene, step.seconds(), over),
            Work::Clip(playback) => {
                playback.wind(step.seconds(), over);
                // Clips are mixed once a tick, after all have moved on, unless a script is about to look.
                if over && playback.mask.is_none() {
                    let model = playback.model;
                    self.actions.pose_model(&mut self.scene, &self.clock, model);
                }
            }
            Work::Overlay(overlay) => {
                overlay.apply(&mut self.screen.overlays, action.elapsed, action.length.unwrap_or_default())
            }
            Work::Tween(tween) => {
                let tween = tween.clone();
                let source = action.source.clone();
                let placed = |error: Error| if source.is_unknown() { error } else { error.within(&source) };
                return self.apply_tween(id, &tween, share).map_err(placed);
            }
            Work::Walk(walk) => {
                let node = walk.node;
                walk.place(&mut self.scene, action.elapsed.seconds());
                if over {
                    return self.choose_clip(node);
                }
            }
            Work::Reach(_) | Work::Sound(_) | Work::Line(_) | Work::Impulse(_) | Work::Transition(_) | Work::Script => {
            }
        }
        Ok(())
    }

    /// The tick's phase for tweens, clips, followers and acting. Returns the errors of those that have failed.
    pub fn run_actions(&mut self) -> Vec<Error> {
        let now = self.clock.now();
        let mut models = Vec::new();
        let mut followers = Vec::new();
        self.note_exact_poses();
        self.acting.straighten(&mut self.scene);
        // A walk that ends begins a clip, and looks among the others to choose it.
        let mut errors: Vec<Error> =
            self.actions.active.clone().iter().filter_map(|id| self.advance(*id, now).err()).collect();
        errors.extend(self.choose_clips().err());
        let mut active = std::mem::take(&mut self.actions.active);
        active.retain(|id| {
            let Some(action) = self.actions.action(*id) else { return false };
            if matches!(action.work, Work::Follow(_)) && !action.paused && !action.cancelled {
                followers.push(*id);
            }
            match (&action.work, action.ended) {
                // Acting lets go of a masked clip, once it has faded out.
                (Work::Clip(playback), _) if playback.mask.is_some() => true,
                (Work::Clip(playback), ended) => {
                    let fading = playback.is_fading(self.clock.world());
                    models.extend((!action.paused || fading).then_some(playback.model));
                    ended.is_none() || fading
                }
                (_, None) => true,
                (Work::Follow(_) | Work::Reach(_), Some(_)) => false,
                (_, Some(_)) => {
                    self.actions.remove(*id);
                    false
                }
            }
        });
        std::mem::replace(&mut self.actions.active, active).into_iter().for_each(|id| self.actions.wake(id));
        models.sort();
        models.dedup();
        models.into_iter().for_each(|model| self.actions.pose_model(&mut self.scene, &self.clock, model));
        self.actions.settle_followers(&mut self.scene, &followers);
        self.act();
        errors
    }

    /// An action that a task has begun or ended within this tick has left its node where it is at that very moment.
    fn note_exact_poses(&mut self) {
        let before = self.clock.before();
        let now = self.clock.now();
        for action in self.actions.active.iter().filter_map(|id| self.actions.action(*id)) {
            if action.counted <= before || action.counted >= now {
                continue;
            }
            let moved = match &action.work {
                Work::Follow(follower) => Some(follower.node),
                Work::Walk(walk) => Some(walk.node),
                Work::Tween(tween) => tween.moved_node(),
                _ => None,
            };
            if let Some(node) = moved {
                self.scene.note_pose(node, (action.counted - before).share_of(now - before));
            }
        }
    }

    pub fn set_paused(&mut self, id: ActionId, paused: bool) -> Result<()> {
        self.advance(id, self.clock.caller.clock)?;
        self.actions.update(id, |action| action.paused = paused);
        Ok(())
    }

    /// Ends it where it is.
    pub fn cancel(&mut self, id: ActionId) {
        let clock = self.clock.caller.clock;
        self.let_sound_go(id, true);
        let Some(action) = self.actions.all.get_mut(&id) else { return };
        let was_running = action.ended.is_none();
        action.ended.get_or_insert(clock);
        action.cancelled = true;
        match &action.work {
            Work::Overlay(overlay) => overlay.cancel(&mut self.screen.overlays),
            Work::Transition(view) if was_running => self.views.stall(*view, id, action.share()),
            Work::Script => self.actions.remove(id),
            _ => {}
        }
    }

    /// Ends a task at the caller's moment, which those who wait on it will take for their own.
    pub fn end_script(&mut self, id: ActionId) {
        let clock = self.clock.caller.clock;
        self.actions.update(id, |action| action.ended = action.ended.or(Some(clock)));
        self.actions.wake(id);
    }

    /// Ends it as it would have ended. One with no end stops where it is.
    pub fn finish(&mut self, id: ActionId) -> Result<()> {
        self.let_sound_go(id, false);
        let Some(action) = self.actions.action(id).filter(|action| action.ended.is_none()) else { return Ok(()) };
        let has_end = match &action.work {
            Work::Follow(follower) => follower.has_end(),
            Work::Clip(playback) => !playback.looped,
            _ => action.length.is_some(),
        };
        if !has_end {
            self.cancel(id);
            return Ok(());
        }
        let clock = self.clock.caller.clock;
        self.actions.update(id, |action| {
            (action.elapsed, action.ended) = (action.length.unwrap_or(action.elapsed), Some(clock))
        });
        self.apply(id, Time::ZERO)
    }

    /// After an edit, a follower or a clip that had arrived goes on from wherever it now is.
    pub fn follow_edit(&mut self, id: ActionId) {
        let (clock, Some(action)) = (self.clock.caller.clock, self.actions.all.get_mut(&id)) else { return };
        let has_way_to_go = match &action.work {
            Work::Follow(follower) => follower.phase < 1.0 || !follower.has_end(),
            Work::Clip(playback) => playback.looped || playback.remaining().is_some_and(|left| left > 0.0),
            _ => return,
        };
        if action.ended.is_some() && has_way_to_go && !action.cancelled {
            action.ended = None;
            action.counted = clock;
        }
        let cancelled = action.cancelled;
        self.actions.wake(id);
        if !cancelled {
            self.actions.replace_follower(&mut self.scene, id);
        }
    }
}
