//! All that takes time: the actions under way, and the sequence that is playing.
//!
//! [`Actions`] keeps them. Each kind of action has a file of its own, which knows nothing of the others.

mod action;
mod advance;
mod clip_stack;
mod clips;
mod dialogue;
mod follower;
mod impulse;
mod line;
mod merge;
mod pose;
mod reach;
mod sequence;
mod slot;
mod sound;
mod sound_output;
mod tween;
mod walk;
mod way;
mod way_search;

use std::collections::{BTreeMap, VecDeque};
use std::mem::discriminant;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::engine::clock::Caller;
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::source_line::{MovedLines, SourceLine};
use crate::engine::value::{ActionId, NodeId, Object, Value};
pub use action::{Action, ActionKind};
pub use clips::{ChosenClip, ClipPlay, clip_named};
pub use follower::{Follower, Orient, Pace, Timing, Wrap};
pub use impulse::{Impulse, RunningImpulse};
pub use line::{BegunLine, Line};
pub use merge::Destination;
pub use pose::{mix_track, write_track};
pub use reach::Reach;
pub use sequence::Request;
pub use slot::Slot;
pub use sound::SoundPlay;
use sound_output::PlayedSpan;
pub use sound_output::{AudibleSpan, SoundState};
pub use tween::{TableField, Tween, TweenChannel};
pub use walk::{Walk, turn_toward, turning_seconds};
pub use way_search::Terrain;

/// How many removed actions can still be read.
const MAX_RETIRED: usize = 256;
/// The table of actions is made smaller once it has room for this many times as many, since a copy takes all the room.
const MAX_SPARE_ROOM: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Actions {
    pub sequence: sequence::Sequence,
    /// Its own order must never show: [`Actions::iter`] sorts them.
    all: FxHashMap<ActionId, Action>,
    /// The newest action in each slot. A follower, a clip or a reach is kept for as long as it is here, done or not.
    slots: BTreeMap<Slot, ActionId>,
    /// The actions that the next tick must visit, oldest first.
    active: Vec<ActionId>,
    /// The lines, and the masked clips, oldest first. A tick looks through these for each actor.
    lines: Vec<ActionId>,
    masked_clips: Vec<ActionId>,
    /// The last followers, clips, sounds and lines to be removed, newest first. A script may still hold and read one.
    retired: VecDeque<Retired>,
    /// The actions as the top level left them.
    initial: Rc<BTreeMap<ActionId, Action>>,
    /// What has sounded in this tick.
    played: Vec<PlayedSpan>,
    ids_used: u64,
}

#[derive(Debug, Clone, PartialEq)]
struct Retired {
    id: ActionId,
    action: Rc<Action>,
}

/// Puts an id in a sorted list, unless it is there.
fn insert_in_order(list: &mut Vec<ActionId>, id: ActionId) {
    if let Err(index) = list.binary_search(&id) {
        list.insert(index, id);
    }
}

/// Reading.
impl Actions {
    #[inline]
    pub fn action(&self, id: ActionId) -> Option<&Action> {
        self.all.get(&id)
    }

    /// Also finds an action that has been removed of late.
    pub fn action_or_retired(&self, id: ActionId) -> Option<&Action> {
        self.action(id).or_else(|| Some(&*self.retired.iter().find(|retired| retired.id == id)?.action))
    }

    /// Every action, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (ActionId, &Action)> {
        let mut all: Vec<(ActionId, &Action)> = self.all.iter().map(|(id, action)| (*id, action)).collect();
        all.sort_unstable_by_key(|(id, _)| *id);
        all.into_iter()
    }

    /// The ids of the actions that the next tick will visit, oldest first.
    pub fn active_ids(&self) -> &[ActionId] {
        &self.active
    }

    /// Those actions themselves.
    pub fn active(&self) -> impl DoubleEndedIterator<Item = (ActionId, &Action)> {
        self.active.iter().filter_map(|id| Some((*id, self.action(*id)?)))
    }

    /// The ids of the masked clips, oldest first.
    pub fn masked_clips(&self) -> &[ActionId] {
        &self.masked_clips
    }

    /// The id of the newest action.
    pub fn last_id(&self) -> ActionId {
        ActionId(self.ids_used)
    }

    /// An id with no action under it counts as done.
    pub fn is_done(&self, id: ActionId) -> bool {
        self.action(id).is_none_or(|action| action.ended.is_some())
    }

    /// Whether an action is neither done, paused nor turned off by an error.
    pub fn is_running(&self, id: ActionId) -> bool {
        self.action(id).is_some_and(|action| action.ended.is_none() && !action.paused && !action.has_failed)
    }

    /// Whether any action is on its way to moving something.
    pub fn is_moving(&self) -> bool {
        self.moves().next().is_some()
    }

    /// The actions that are on their way to moving something.
    pub fn moves(&self) -> impl Iterator<Item = &Action> {
        let actions = self.active().map(|(_, action)| action);
        actions.filter(|action| action.ended.is_none() && !action.paused && action.kind.moves_a_node())
    }

    /// Whether a walk, a follower or a tween is changing a node's own pose.
    pub fn is_moving_node(&self, node: NodeId) -> bool {
        Slot::pose_of(node).iter().filter_map(|slot| self.holder_of(slot)).any(|id| self.is_running(id))
    }

    pub fn source_of(&self, id: ActionId) -> SourceLine {
        self.action(id).map(|action| action.source.clone()).unwrap_or_default()
    }

    /// The action that has a slot.
    pub fn holder_of(&self, slot: &Slot) -> Option<ActionId> {
        self.slots.get(slot).copied()
    }

    /// A model's reaches, in the order of their bones' names.
    pub fn reaches_of(&self, model: NodeId) -> impl Iterator<Item = ActionId> {
        // Most ticks have no reach at all, and the slots of reaches sort next to last.
        let last = self.slots.keys().rfind(|slot| !matches!(slot, Slot::Overlay(_)));
        let has_any = matches!(last, Some(Slot::Reach(..)));
        has_any.then(|| self.holders_from(Slot::Reach(model, "".into()))).into_iter().flatten()
    }

    /// The holders of all of one node's slots of one kind. `first` is the one with an empty name, which sorts first.
    fn holders_from(&self, first: Slot) -> impl Iterator<Item = ActionId> {
        let kind = discriminant(&first);
        let node = first.node();
        let is_alike = move |slot: &Slot| discriminant(slot) == kind && slot.node() == node;
        self.slots.range(first..).take_while(move |(slot, _)| is_alike(slot)).map(|(_, id)| *id)
    }

    /// The shakes that are under way.
    pub fn impulses(&self) -> Vec<RunningImpulse> {
        let mut running = Vec::new();
        for (_, action) in self.active() {
            if let ActionKind::Impulse(impulse) = &action.kind {
                let seconds = action.elapsed.seconds();
                running.push(RunningImpulse { impulse: impulse.clone(), seconds, share: action.share() });
            }
        }
        running
    }

    /// The keys that a tween of a table writes.
    pub fn tweened_keys(&self, id: ActionId) -> Vec<Value> {
        match self.action(id).map(|action| &action.kind) {
            Some(ActionKind::Tween(tween)) => tween.channels.iter().map(|channel| channel.key.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// About how much memory a copy takes.
    pub fn bytes(&self) -> usize {
        2 * self.all.len() * size_of::<Action>() + self.retired.len() * size_of::<Retired>()
    }
}

/// Adding, changing and removing.
impl Actions {
    /// What the top level marked, said or played belongs to the first tick.
    pub fn begin_tick(&mut self, is_first: bool) {
        if !is_first {
            self.sequence.markers.clear();
            self.sequence.begun_lines.clear();
            self.played.clear();
        }
    }

    /// Makes the present actions the ones that a node's `reset` goes back to.
    pub fn record_initial(&mut self) {
        self.initial = Rc::new(self.iter().map(|(id, action)| (id, action.clone())).collect());
    }

    /// An id that has not been used. With no action under it, it reads as done.
    pub fn fresh_id(&mut self) -> ActionId {
        self.ids_used += 1;
        self.last_id()
    }

    /// Adds an action that begins at the caller's moment. Nothing of it is carried out yet.
    pub fn add(&mut self, caller: &Caller, kind: ActionKind, length: Option<Time>) -> Result<ActionId> {
        ensure!(self.all.len() < limits::ACTIONS, "over the limit of {} actions at once", limits::ACTIONS);
        let id = self.fresh_id();
        self.insert(id, Action::new(caller, kind, length));
        Ok(id)
    }

    /// Puts an action under an id, and gives it its slots.
    pub fn insert(&mut self, id: ActionId, action: Action) {
        for slot in action.kind.slots() {
            let removes_loser = slot.removes_loser();
            if let Some(loser) = self.slots.insert(slot, id)
                && removes_loser
                && loser != id
            {
                self.remove(loser);
            }
        }
        if !action.is_script() {
            self.activate(id);
        }
        if let Some(list) = self.list_of(&action.kind) {
            insert_in_order(list, id);
        }
        self.all.insert(id, action);
    }

    /// The list that actions of a kind are kept in, if there is one.
    fn list_of(&mut self, kind: &ActionKind) -> Option<&mut Vec<ActionId>> {
        match kind {
            ActionKind::Line(_) => Some(&mut self.lines),
            ActionKind::Clip(play) if play.mask.is_some() => Some(&mut self.masked_clips),
            _ => None,
        }
    }

    /// Gives a slot back to an action that had lost it.
    pub fn restore_slot(&mut self, slot: Slot, id: ActionId) {
        self.slots.insert(slot, id);
    }

    /// Frees a slot, if this action has it.
    fn free_slot(&mut self, slot: &Slot, id: ActionId) {
        if self.holder_of(slot) == Some(id) {
            self.slots.remove(slot);
        }
    }

    /// Has the next tick visit an action.
    fn activate(&mut self, id: ActionId) {
        insert_in_order(&mut self.active, id);
    }

    #[inline]
    pub fn action_mut(&mut self, id: ActionId) -> Option<&mut Action> {
        self.all.get_mut(&id)
    }

    pub fn action_or_retired_mut(&mut self, id: ActionId) -> Option<&mut Action> {
        if let Some(action) = self.all.get_mut(&id) {
            return Some(action);
        }
        let retired = self.retired.iter_mut().find(|retired| retired.id == id)?;
        Some(Rc::make_mut(&mut retired.action))
    }

    pub fn set_source(&mut self, id: ActionId, source: SourceLine) {
        if let Some(action) = self.action_mut(id) {
            action.source = source;
        }
    }

    /// Takes the source lines from another run of the same code, in which comments may have moved them.
    pub fn take_sources(&mut self, other: &Actions) {
        for (id, action) in other.iter() {
            self.set_source(id, action.source.clone());
        }
    }

    pub fn source_lines(&self) -> impl Iterator<Item = &SourceLine> {
        let retired = self.retired.iter().map(|retired| &*retired.action);
        self.iter().map(|(_, action)| action).chain(self.initial.values()).chain(retired).map(|action| &action.source)
    }

    pub fn move_lines(&mut self, moved: &MovedLines) {
        let retired = self.retired.iter_mut().map(|retired| Rc::make_mut(&mut retired.action));
        for action in self.all.values_mut().chain(Rc::make_mut(&mut self.initial).values_mut()).chain(retired) {
            moved.apply(&mut action.source);
        }
    }

    pub fn set_paused(&mut self, id: ActionId, paused: bool) {
        if let Some(action) = self.action_mut(id) {
            action.paused = paused;
        }
    }

    /// Turns off a handler that has raised an error in a game.
    pub fn fail(&mut self, id: ActionId) {
        if let Some(action) = self.action_mut(id) {
            action.has_failed = true;
        }
    }

    /// Removes an action. One that has properties can still be read for a while.
    pub fn remove(&mut self, id: ActionId) {
        let Some(action) = self.all.remove(&id) else { return };
        if self.all.capacity() > MAX_SPARE_ROOM * (self.all.len() + 1) {
            self.all.shrink_to_fit();
        }
        if let Some(list) = self.list_of(&action.kind)
            && let Ok(index) = list.binary_search(&id)
        {
            list.remove(index);
        }
        for slot in action.kind.slots() {
            self.free_slot(&slot, id);
        }
        if matches!(
            action.kind,
            ActionKind::Follow(_) | ActionKind::Clip(_) | ActionKind::Sound(_) | ActionKind::Line(_)
        ) {
            self.retired.truncate(MAX_RETIRED - 1);
            self.retired.push_front(Retired { id, action: Rc::new(action) });
        }
    }

    /// Removes an action and forgets it, so that it holds no model in memory.
    pub fn discard(&mut self, id: ActionId) {
        self.remove(id);
        self.retired.pop_front_if(|retired| retired.id == id);
    }

    pub fn discard_actions_of(&mut self, node: NodeId) {
        let first_slots = [
            Slot::Property(Object::Node(node), "".into()),
            Slot::Property(Object::Morphs(node), "".into()),
            Slot::Follow(node),
            Slot::Mask(node, "".into()),
            Slot::Reach(node, "".into()),
        ];
        let mut ids = Vec::new();
        for first in first_slots {
            ids.extend(self.holders_from(first));
        }
        ids.extend(self.clip_stack(node));
        for id in ids {
            self.discard(id);
        }
    }

    /// Gives a node the actions that the top level gave it, beginning again at `moment`.
    pub fn restart_actions_of(&mut self, node: NodeId, moment: Time) {
        self.discard_actions_of(node);
        let initial = self.initial.clone();
        for (id, action) in initial.iter() {
            if action.kind.slots().iter().any(|slot| slot.node() == Some(node)) {
                self.insert(*id, Action { counted_to: moment, ..action.clone() });
            }
        }
    }
}
