//! Whatever takes time. Each action counts from the exact moment that began it, so waits never drift.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::World;
use super::cameras::Impulse;
use super::clips::Playback;
use super::follower::Follower;
use super::overlays::Overlay;
use super::tween::Tween;
use crate::error::{Error, Result, ensure};
use crate::limits;
use crate::math::Time;
use crate::value::{ActionId, NodeId, Object, Text, ViewId};

const RETIRED: usize = 256;

#[derive(Debug, Clone)]
pub struct Action {
    pub work: Work,
    /// None for one with no end, or whose work decides it.
    pub length: Option<Time>,
    pub elapsed: Time,
    /// The moment up to which `elapsed` is counted.
    pub counted: Time,
    pub paused: bool,
    pub ended: Option<Time>,
    /// Whether it was stopped for good. A follower that has merely arrived can be sent back.
    pub cancelled: bool,
    pub in_sequence: bool,
    /// The `file:line` that began it, for those that can fail later.
    pub source: Text,
}

#[derive(Debug, Clone)]
pub enum Work {
    Tween(Tween),
    Follow(Box<Follower>),
    Clip(Playback),
    Overlay(Overlay),
    Impulse(Impulse),
    /// A blend or a dissolve, which its view carries out.
    Transition(ViewId),
    /// A task or a handler, which `script/` runs.
    Script,
}

/// The place that only one action can have at a time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Property(Object, Text),
    Follow(NodeId),
    Clip(NodeId),
    Overlay(&'static str),
}

impl Work {
    pub(super) fn slots(&self) -> Vec<Slot> {
        match self {
            Work::Tween(tween) => tween.slots(),
            Work::Follow(follower) => vec![Slot::Follow(follower.node)],
            Work::Clip(playback) => vec![Slot::Clip(playback.model)],
            Work::Overlay(overlay) => vec![Slot::Overlay(overlay.name())],
            _ => Vec::new(),
        }
    }
}

impl Action {
    pub fn share(&self) -> f64 {
        self.length.map_or(0.0, |length| self.elapsed.share_of(length))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Actions {
    pub all: BTreeMap<ActionId, Action>,
    /// The newest action in each slot. A follower or a clip is kept for as long as it is here, done or not.
    pub slots: BTreeMap<Slot, ActionId>,
    /// Those that the next tick must visit, oldest first.
    pub active: Vec<ActionId>,
    /// The last followers and clips to be replaced, so that a script which holds one can still read it.
    retired: VecDeque<(ActionId, Action)>,
    /// As the top level left them.
    initial: Rc<BTreeMap<ActionId, Action>>,
    next: u64,
}

impl Actions {
    pub fn settle(&mut self) {
        self.initial = Rc::new(self.all.clone());
    }

    pub fn fresh_id(&mut self) -> ActionId {
        self.next += 1;
        ActionId(self.next)
    }

    pub fn wake(&mut self, id: ActionId) {
        if let Err(at) = self.active.binary_search(&id) {
            self.active.insert(at, id);
        }
    }

    pub fn remove(&mut self, id: ActionId) {
        let Some(action) = self.all.remove(&id) else { return };
        for slot in action.work.slots() {
            if self.slots.get(&slot) == Some(&id) {
                self.slots.remove(&slot);
            }
        }
        if matches!(action.work, Work::Follow(_) | Work::Clip(_)) {
            self.retired.truncate(RETIRED - 1);
            self.retired.push_front((id, action));
        }
    }

    /// Removes it and forgets it, so that it holds no model in memory.
    fn discard(&mut self, id: ActionId) {
        self.remove(id);
        self.retired.pop_front_if(|retired| retired.0 == id);
    }

    pub fn recall(&self, id: ActionId) -> Option<&Action> {
        self.all.get(&id).or_else(|| self.retired.iter().find(|it| it.0 == id).map(|it| &it.1))
    }

    pub fn recall_mut(&mut self, id: ActionId) -> Option<&mut Action> {
        self.all.get_mut(&id).or_else(|| self.retired.iter_mut().find(|it| it.0 == id).map(|it| &mut it.1))
    }
}

impl World {
    /// Begins an action at the caller's moment, and carries out its first instant.
    pub fn start(&mut self, work: Work, length: Option<Time>) -> Result<ActionId> {
        let id = self.enlist(work, length)?;
        self.advance(id, self.caller.clock)?;
        Ok(id)
    }

    pub(super) fn enlist(&mut self, work: Work, length: Option<Time>) -> Result<ActionId> {
        ensure!(self.actions.all.len() < limits::ACTIONS, "over the limit of {} actions at once", limits::ACTIONS);
        let (counted, in_sequence) = (self.caller.clock, self.caller.in_sequence);
        let id = self.actions.fresh_id();
        self.install(
            id,
            Action {
                work,
                length,
                elapsed: Time::ZERO,
                counted,
                paused: false,
                ended: None,
                cancelled: false,
                in_sequence,
                source: Text::default(),
            },
        );
        Ok(id)
    }

    pub(super) fn install(&mut self, id: ActionId, action: Action) {
        for slot in action.work.slots() {
            // A tween yields one property at a time, and a clip fades out, so neither is ended here.
            let replaces = matches!(slot, Slot::Follow(_) | Slot::Overlay(_));
            if let Some(old) = self.actions.slots.insert(slot, id).filter(|old| replaces && *old != id) {
                self.actions.remove(old);
            }
        }
        if !matches!(action.work, Work::Script) {
            self.actions.wake(id);
        }
        self.actions.all.insert(id, action);
    }

    pub fn action(&self, id: ActionId) -> Option<&Action> {
        self.actions.all.get(&id)
    }

    pub fn set_source(&mut self, id: ActionId, source: Text) {
        self.update(id, |action| action.source = source);
    }

    pub fn source_of(&self, id: ActionId) -> Text {
        self.action(id).map(|action| action.source.clone()).unwrap_or_default()
    }

    pub fn is_done(&self, id: ActionId) -> bool {
        self.action(id).is_none_or(|action| action.ended.is_some())
    }

    /// Whether it is neither done nor paused.
    pub fn is_running(&self, id: ActionId) -> bool {
        self.action(id).is_some_and(|action| action.ended.is_none() && !action.paused)
    }

    /// The time that it has left if nothing changes, or None if it would never end.
    fn remaining(&self, action: &Action) -> Option<Time> {
        let seconds = match &action.work {
            Work::Follow(follower) => follower.remaining(&self.scene)?,
            Work::Clip(playback) => playback.remaining()?,
            _ => return Some(action.length? - action.elapsed),
        };
        // These add up fractions, whose rounding must not push an end past the tick that it is meant for.
        let end = action.counted + Time::from_seconds(seconds);
        let tick = Time::of_tick((end - Time::from_seconds(1e-7)).tick());
        Some(if (tick - end).seconds().abs() < 1e-7 { tick.max(action.counted) } else { end } - action.counted)
    }

    /// The moment at which it ended or is due to.
    pub fn end_of(&self, action: &Action) -> Option<Time> {
        action.ended.or_else(|| Some(action.counted + self.remaining(action).filter(|_| !action.paused)?))
    }

    /// Counts an action on to `until`, or to its end if that comes first, and applies it.
    pub fn advance(&mut self, id: ActionId, until: Time) -> Result<()> {
        let Some(action) = self.action(id).filter(|action| action.ended.is_none()) else { return Ok(()) };
        let end = self.end_of(action).filter(|end| *end <= until);
        let step = if action.paused { Time::ZERO } else { (end.unwrap_or(until) - action.counted).max(Time::ZERO) };
        let (paused, counted) = (action.paused, action.counted.max(until));
        self.update(id, |action| {
            (action.elapsed, action.counted, action.ended) = (action.elapsed + step, counted, end)
        });
        if paused { Ok(()) } else { self.apply(id, step) }
    }

    pub(super) fn update(&mut self, id: ActionId, change: impl FnOnce(&mut Action)) {
        self.actions.all.get_mut(&id).map(change);
    }

    fn apply(&mut self, id: ActionId, step: Time) -> Result<()> {
        let Some(action) = self.actions.all.get_mut(&id) else { return Ok(()) };
        let (share, over) = (action.share(), action.ended.is_some());
        match &mut action.work {
            Work::Follow(follower) => follower.travel(&mut self.scene, step.seconds(), over),
            Work::Clip(playback) => {
                playback.wind(step.seconds(), over);
                // Clips are mixed once a tick, after all have moved on, unless a script is about to look.
                if over {
                    let model = playback.model;
                    self.pose_model(model);
                }
            }
            Work::Overlay(overlay) => {
                overlay.apply(&mut self.overlays, action.elapsed, action.length.unwrap_or_default())
            }
            Work::Tween(tween) => {
                let (tween, source) = (tween.clone(), action.source.clone());
                let placed = |error: Error| if source.is_empty() { error } else { error.within(&source) };
                return self.apply_tween(id, &tween, share).map_err(placed);
            }
            Work::Impulse(_) | Work::Transition(_) | Work::Script => {}
        }
        Ok(())
    }

    /// The tick's phase for tweens, clips and followers.
    pub fn run_actions(&mut self) -> Result<()> {
        let (now, mut models, mut followers) = (self.now(), Vec::new(), Vec::new());
        let mut active = std::mem::take(&mut self.actions.active);
        let advanced = active.iter().try_for_each(|id| self.advance(*id, now));
        active.retain(|id| {
            let Some(action) = self.action(*id) else { return false };
            if matches!(action.work, Work::Follow(_)) && !action.paused && !action.cancelled {
                followers.push(*id);
            }
            match (&action.work, action.ended) {
                (Work::Clip(playback), ended) => {
                    let fading = playback.is_fading(now);
                    models.extend((!action.paused || fading).then_some(playback.model));
                    ended.is_none() || fading
                }
                (_, None) => true,
                (Work::Follow(_), Some(_)) => false,
                (_, Some(_)) => {
                    self.actions.remove(*id);
                    false
                }
            }
        });
        std::mem::replace(&mut self.actions.active, active).into_iter().for_each(|id| self.actions.wake(id));
        models.sort();
        models.dedup();
        models.into_iter().for_each(|model| self.pose_model(model));
        self.settle_followers(&followers);
        advanced
    }

    pub fn set_paused(&mut self, id: ActionId, paused: bool) -> Result<()> {
        self.advance(id, self.caller.clock)?;
        self.update(id, |action| action.paused = paused);
        Ok(())
    }

    /// Ends it where it is.
    pub fn cancel(&mut self, id: ActionId) {
        let clock = self.caller.clock;
        let Some(action) = self.actions.all.get_mut(&id) else { return };
        let was_running = action.ended.is_none();
        action.ended.get_or_insert(clock);
        action.cancelled = true;
        match &action.work {
            Work::Overlay(overlay) => overlay.cancel(&mut self.overlays),
            Work::Transition(view) if was_running => {
                let layers = self.views[view.index()].layers.iter_mut();
                layers.filter(|layer| layer.action == Some(id)).for_each(|layer| layer.stalled = Some(action.share()));
            }
            Work::Script => self.actions.remove(id),
            _ => {}
        }
    }

    /// Ends a task at the caller's moment, which those who wait on it will take for their own.
    pub fn end_script(&mut self, id: ActionId) {
        let clock = self.caller.clock;
        self.update(id, |action| action.ended = action.ended.or(Some(clock)));
        self.actions.wake(id);
    }

    /// Ends it as it would have ended. One with no end stops where it is.
    pub fn finish(&mut self, id: ActionId) -> Result<()> {
        let Some(action) = self.action(id).filter(|action| action.ended.is_none()) else { return Ok(()) };
        let has_end = match &action.work {
            Work::Follow(follower) => follower.has_end(),
            Work::Clip(playback) => !playback.looped,
            _ => action.length.is_some(),
        };
        if !has_end {
            self.cancel(id);
            return Ok(());
        }
        let clock = self.caller.clock;
        self.update(id, |action| {
            (action.elapsed, action.ended) = (action.length.unwrap_or(action.elapsed), Some(clock))
        });
        self.apply(id, Time::ZERO)
    }

    /// The follower, the clips and the tweens that move a node.
    fn slots_of(&self, node: NodeId) -> Vec<(Slot, ActionId)> {
        let object = Object::Node(node);
        let tweens = self.actions.slots.range(Slot::Property(object, "".into())..);
        let tweens = tweens.take_while(|(slot, _)| matches!(slot, Slot::Property(of, _) if *of == object));
        let others = [Slot::Follow(node), Slot::Clip(node)].map(|slot| self.actions.slots.get_key_value(&slot));
        tweens.chain(others.into_iter().flatten()).map(|(slot, id)| (slot.clone(), *id)).collect()
    }

    pub(super) fn drop_actions_of(&mut self, node: NodeId) {
        let fading: Vec<ActionId> = self.clip_stack(node).collect();
        self.slots_of(node).into_iter().map(|(_, id)| id).chain(fading).for_each(|id| self.actions.discard(id));
    }

    /// Gives a node the actions that the top level gave it, from their beginning.
    pub(super) fn restart_actions_of(&mut self, node: NodeId) {
        self.drop_actions_of(node);
        let moves = |slot: &Slot| matches!(slot, Slot::Follow(of) | Slot::Clip(of) | Slot::Property(Object::Node(of), _) if *of == node);
        for (id, action) in
            self.actions.initial.clone().iter().filter(|(_, action)| action.work.slots().iter().any(moves))
        {
            self.install(*id, Action { counted: self.caller.clock, ..action.clone() });
        }
    }
}
