//! All that takes time: the actions under way, and the sequence that is playing.

mod action;
mod advance;
pub mod clips;
mod follower;
mod line;
mod reach;
mod sequence;
mod sound;
pub mod tween;
mod walk;
mod way;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use crate::engine::clock::Caller;
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Object};
pub use action::{Action, Slot};
pub use action::{Impulse, Work};
pub use clips::ClipPlay;
pub use follower::{Follower, Orient, Pace, Timing, Wrap};
pub use line::{Line, Said};
pub use reach::Reach;
pub use sequence::Request;
use sound::Stretch;
pub use sound::{Heard, SoundPlay, Sounding};
pub use walk::Walk;

const RETIRED: usize = 256;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Actions {
    pub sequence: sequence::Sequence,
    pub all: BTreeMap<ActionId, Action>,
    /// The newest action in each slot. A follower, a clip or a reach is kept for as long as it is here, done or not.
    pub slots: BTreeMap<Slot, ActionId>,
    /// Those that the next tick must visit, oldest first.
    pub active: Vec<ActionId>,
    /// The last followers, clips, sounds and lines to go, so that a script which holds one can still read it.
    pub retired: VecDeque<(ActionId, Rc<Action>)>,
    /// As the top level left them.
    pub initial: Rc<BTreeMap<ActionId, Action>>,
    /// What has sounded in this tick.
    pub heard: Vec<Stretch>,
    pub next: u64,
}

impl Actions {
    pub fn bytes(&self) -> usize {
        2 * self.all.len() * size_of::<Action>() + self.retired.len() * size_of::<(ActionId, Rc<Action>)>()
    }

    pub fn begin_tick(&mut self, is_first: bool) {
        if !is_first {
            self.sequence.markers.clear();
            self.sequence.said.clear();
            self.heard.clear();
        }
    }

    pub fn settle(&mut self) {
        self.initial = Rc::new(self.all.clone());
    }

    /// The id of the newest action.
    pub fn last_id(&self) -> ActionId {
        ActionId(self.next)
    }

    pub fn fresh_id(&mut self) -> ActionId {
        self.next += 1;
        ActionId(self.next)
    }

    fn wake(&mut self, id: ActionId) {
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
        if matches!(action.work, Work::Follow(_) | Work::Clip(_) | Work::Sound(_) | Work::Line(_)) {
            self.retired.truncate(RETIRED - 1);
            self.retired.push_front((id, Rc::new(action)));
        }
    }

    /// Removes it and forgets it, so that it holds no model in memory.
    fn discard(&mut self, id: ActionId) {
        self.remove(id);
        self.retired.pop_front_if(|retired| retired.0 == id);
    }

    pub fn recall(&self, id: ActionId) -> Option<&Action> {
        self.all.get(&id).or_else(|| self.retired.iter().find(|it| it.0 == id).map(|it| &*it.1))
    }

    pub fn recall_mut(&mut self, id: ActionId) -> Option<&mut Action> {
        self.all
            .get_mut(&id)
            .or_else(|| self.retired.iter_mut().find(|it| it.0 == id).map(|it| Rc::make_mut(&mut it.1)))
    }

    /// Each shake under way, with its seconds so far and its share of its length.
    pub fn impulses(&self) -> Vec<(Impulse, f64, f64)> {
        let actions = self.active.iter().filter_map(|id| self.action(*id));
        let each = actions.filter_map(|action| match &action.work {
            Work::Impulse(impulse) => Some((impulse.clone(), action.elapsed.seconds(), action.share())),
            _ => None,
        });
        each.collect()
    }

    fn enlist(&mut self, caller: &Caller, work: Work, length: Option<Time>) -> Result<ActionId> {
        ensure!(self.all.len() < limits::ACTIONS, "over the limit of {} actions at once", limits::ACTIONS);
        let counted = caller.clock;
        let in_sequence = caller.in_sequence;
        let id = self.fresh_id();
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
                has_failed: false,
                in_sequence,
                source: SourceLine::default(),
            },
        );
        Ok(id)
    }

    pub fn install(&mut self, id: ActionId, action: Action) {
        for slot in action.work.slots() {
            // A tween yields one property at a time, and a clip fades out, so neither is ended here.
            let replaces = matches!(slot, Slot::Follow(_) | Slot::Reach(..) | Slot::Overlay(_));
            if let Some(old) = self.slots.insert(slot, id).filter(|old| replaces && *old != id) {
                self.remove(old);
            }
        }
        if !matches!(action.work, Work::Script) {
            self.wake(id);
        }
        self.all.insert(id, action);
    }

    pub fn action(&self, id: ActionId) -> Option<&Action> {
        self.all.get(&id)
    }

    pub fn set_source(&mut self, id: ActionId, source: SourceLine) {
        self.update(id, |action| action.source = source);
    }

    pub fn fail(&mut self, id: ActionId) {
        self.update(id, |action| action.has_failed = true);
    }

    pub fn take_sources(&mut self, other: &Actions) {
        other.all.iter().for_each(|(id, action)| self.set_source(*id, action.source.clone()));
    }

    pub fn source_of(&self, id: ActionId) -> SourceLine {
        self.action(id).map(|action| action.source.clone()).unwrap_or_default()
    }

    /// Whether any action is on its way to moving something.
    pub fn is_moving(&self) -> bool {
        self.under_way().filter(|(_, it)| it.ended.is_none() && !it.paused).any(|(_, action)| match &action.work {
            Work::Tween(tween) => matches!(tween.object, Some(Object::Node(_))),
            Work::Clip(clip) => clip.root_motion || !clip.looped,
            work => matches!(work, Work::Follow(_) | Work::Walk(_) | Work::Reach(_)),
        })
    }

    pub fn is_done(&self, id: ActionId) -> bool {
        self.action(id).is_none_or(|action| action.ended.is_some())
    }

    /// Whether it is neither done nor paused.
    pub fn is_running(&self, id: ActionId) -> bool {
        self.action(id).is_some_and(|action| action.ended.is_none() && !action.paused && !action.has_failed)
    }

    pub fn update(&mut self, id: ActionId, change: impl FnOnce(&mut Action)) {
        self.all.get_mut(&id).map(change);
    }

    /// The actions that the next tick will visit, oldest first.
    pub fn under_way(&self) -> impl DoubleEndedIterator<Item = (ActionId, &Action)> {
        self.active.iter().filter_map(|id| Some((*id, self.action(*id)?)))
    }

    pub fn holder_of(&self, slot: &Slot) -> Option<ActionId> {
        self.slots.get(slot).copied()
    }

    /// The actions in `first` and in those slots of its kind that follow it and are the same node's.
    pub fn holders_from(&self, first: Slot) -> impl Iterator<Item = ActionId> {
        let kind = std::mem::discriminant(&first);
        let node = first.node();
        let alike = self
            .slots
            .range(first..)
            .take_while(move |(it, _)| std::mem::discriminant(*it) == kind && it.node() == node);
        alike.map(|(_, id)| *id)
    }

    pub fn drop_actions_of(&mut self, node: NodeId) {
        let [own, morphs] = [Object::Node(node), Object::Morphs(node)].map(|it| Slot::Property(it, "".into()));
        let firsts = [own, morphs, Slot::Follow(node), Slot::Mask(node, "".into()), Slot::Reach(node, "".into())];
        let all = firsts.into_iter().flat_map(|first| self.holders_from(first)).chain(self.clip_stack(node));
        all.collect::<Vec<_>>().into_iter().for_each(|id| self.discard(id));
    }

    /// Gives a node the actions that the top level gave it, from their beginning.
    pub fn restart_actions_of(&mut self, node: NodeId, clock: Time) {
        self.drop_actions_of(node);
        let moves = |slot: &Slot| slot.node() == Some(node);
        for (id, action) in self.initial.clone().iter().filter(|(_, action)| action.work.slots().iter().any(moves)) {
            self.install(*id, Action { counted: clock, ..action.clone() });
        }
    }
}
