//! Moves the actions' time on, and tidies up after each tick.

use super::Actions;
use super::action::ActionKind;
use super::sound_output::PlayedSpan;
use crate::engine::clock::Clock;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::value::ActionId;

impl Actions {
    /// Counts an action's time on to `until`, or to its end if that comes first.
    ///
    /// Returns how much of its own time has passed, for the caller to apply. None if it is paused or done.
    #[inline]
    pub fn count_to(&mut self, scene: &Scene, clock: &Clock, id: ActionId, until: Time) -> Option<Time> {
        let action = self.all.get_mut(&id).filter(|action| action.ended.is_none())?;
        let end = action.end(scene, clock).filter(|end| *end <= until);
        let span = action.counted_to..end.unwrap_or(until).max(action.counted_to);
        action.counted_to = action.counted_to.max(until);
        action.ended = end;
        if action.paused {
            return None;
        }
        let passed = match (end, action.length) {
            // The last piece is all that is left, whatever rounding a slowed world has brought.
            (Some(_), Some(length)) => (length - action.elapsed).max(Time::ZERO),
            _ => (span.end - span.start).scaled(action.kind.pace(scene, clock)),
        };
        action.elapsed += passed;
        if let Some(played) = PlayedSpan::of(id, action, span) {
            self.played.push(played);
        }
        Some(passed)
    }

    /// Ends a task at a moment, which those who wait on it will take for their own.
    pub fn end_script(&mut self, id: ActionId, moment: Time) {
        if let Some(action) = self.action_mut(id) {
            action.ended.get_or_insert(moment);
        }
        // The next tick removes it.
        self.activate(id);
    }

    /// After a property of a follower or a clip is written, it goes on from wherever it now is, even if it had arrived.
    pub fn resume_after_change(&mut self, scene: &mut Scene, id: ActionId, moment: Time) {
        let Some(action) = self.action_mut(id) else { return };
        let has_way_to_go = match &action.kind {
            ActionKind::Follow(follower) => follower.phase < 1.0 || !follower.has_end(),
            ActionKind::Clip(play) => play.looped || play.remaining_seconds().is_some_and(|seconds| seconds > 0.0),
            _ => return,
        };
        if !action.cancelled {
            if action.ended.is_some() && has_way_to_go {
                action.ended = None;
                action.counted_to = moment;
            }
            self.place_follower(scene, id);
        }
        self.activate(id);
    }

    /// Puts a follower's node where its options now say.
    pub fn place_follower(&mut self, scene: &mut Scene, id: ActionId) {
        if let Some(action) = self.action_mut(id)
            && let ActionKind::Follow(follower) = &mut action.kind
            && let Some(curve) = scene.curve(follower.path)
        {
            follower.place(scene, &curve);
        }
    }

    /// Tells the scene of poses that belong between two ticks, for the frames that lie there.
    ///
    /// An action that a task has begun or ended within this tick has left its node where it is at that very moment.
    pub fn note_poses_within_tick(&self, scene: &mut Scene, clock: &Clock) {
        let before = clock.before();
        let now = clock.now();
        for (_, action) in self.active() {
            if before < action.counted_to
                && action.counted_to < now
                && let Some(node) = action.kind.posed_node()
            {
                scene.note_pose(node, (action.counted_to - before).share_of(now - before));
            }
        }
    }

    /// Once every action has moved on: mixes the clips, settles the followers, and drops the actions that are over.
    pub fn finish_tick(&mut self, scene: &mut Scene, clock: &Clock) {
        let mut models = Vec::new();
        let mut has_followers = false;
        let mut has_any_ended = false;
        for &id in &self.active {
            let action = self.action(id);
            has_any_ended |= action.is_none_or(|action| action.ended.is_some());
            let Some(action) = action else { continue };
            match &action.kind {
                ActionKind::Follow(_) => has_followers = true,
                ActionKind::Clip(play) if play.mask.is_none() && (!action.paused || play.is_fading(clock.world())) => {
                    models.push(play.model);
                }
                _ => {}
            }
        }
        models.sort();
        models.dedup();
        for model in models {
            self.pose_model(scene, clock, model);
        }
        if has_followers {
            self.settle_followers(scene);
        }
        if has_any_ended {
            self.deactivate_ended(clock);
        }
    }

    fn deactivate_ended(&mut self, clock: &Clock) {
        let mut active = std::mem::take(&mut self.active);
        active.retain(|&id| {
            let Some(action) = self.action(id) else { return false };
            if action.ended.is_none() {
                return true;
            }
            match &action.kind {
                // `acting/` removes a masked clip, once it has faded out.
                ActionKind::Clip(play) => play.mask.is_some() || play.is_fading(clock.world()),
                // These are kept for as long as they have their slots.
                ActionKind::Follow(_) | ActionKind::Reach(_) => false,
                _ => {
                    self.remove(id);
                    false
                }
            }
        });
        self.active = active;
    }

    /// Puts nodes back on paths that have moved since their followers ran. That may move further paths.
    fn settle_followers(&mut self, scene: &mut Scene) {
        for _ in 0..limits::CHAIN {
            let mut has_any_moved = false;
            for id in &self.active {
                if let Some(action) = self.all.get_mut(id).filter(|action| !action.paused && !action.cancelled)
                    && let ActionKind::Follow(follower) = &mut action.kind
                {
                    has_any_moved |= follower.place_if_path_moved(scene);
                }
            }
            if !has_any_moved {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::screen::{CaptionKind, Overlay};

    fn add_subtitle(actions: &mut Actions, clock: &Clock, seconds: f64) -> ActionId {
        let subtitle = ActionKind::Overlay(Overlay::Caption(CaptionKind::Subtitle, "Hello.".into()));
        actions.add(&clock.caller, subtitle, Some(Time::from_seconds(seconds))).unwrap()
    }

    #[test]
    fn a_pause_puts_the_end_off_by_exactly_its_length() {
        let scene = Scene::default();
        let clock = Clock::new(0);
        let mut actions = Actions::default();
        let seconds = Time::from_seconds;
        let id = add_subtitle(&mut actions, &clock, 2.0);

        assert_eq!(actions.count_to(&scene, &clock, id, seconds(0.5)), Some(seconds(0.5)));
        actions.set_paused(id, true);
        assert_eq!(actions.count_to(&scene, &clock, id, seconds(1.5)), None);
        actions.set_paused(id, false);
        assert_eq!(actions.count_to(&scene, &clock, id, seconds(9.0)), Some(seconds(1.5)));
        assert_eq!(actions.action(id).unwrap().ended, Some(seconds(3.0)));
    }

    #[test]
    fn an_overlay_ends_the_one_whose_slot_it_takes() {
        let clock = Clock::new(0);
        let mut actions = Actions::default();
        let first = add_subtitle(&mut actions, &clock, 2.0);
        let second = add_subtitle(&mut actions, &clock, 2.0);
        actions.finish_tick(&mut Scene::default(), &clock);

        assert!(actions.is_done(first));
        assert_eq!(actions.active_ids(), [second]);
    }
}
