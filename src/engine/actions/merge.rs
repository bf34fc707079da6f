//! What of an action, and of the list of them, lasts through a save. `world/merge/actions.rs` pairs the actions up.

use std::rc::Rc;

use super::action::{Action, ActionKind};
use super::clips::{ClipPlay, clip_named};
use super::follower::Follower;
use super::reach::Reach;
use super::slot::Slot;
use super::sound::SoundPlay;
use super::tween::{Tween, TweenChannel};
use super::{Actions, Retired};
use crate::engine::assets::Assets;
use crate::engine::counterparts::{Counterparts, Pair};
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::value::ActionId;

/// The world that running actions are carried into: the merge's result.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub counterparts: &'a Counterparts,
    pub scene: &'a Scene,
    pub assets: &'a Assets,
}

impl Actions {
    /// The first step of a merge: the new top level's actions count from `now`, and the sequence is the running one.
    pub fn begin_merge(&mut self, running: &Actions, now: Time) {
        let Actions {
            sequence,
            // These are merged action by action.
            all: _,
            slots: _,
            active: _,
            lines: _,
            masked_clips: _,
            retired: _,
            // These belong to the new top level.
            initial: _,
            ids_used: _,
            // This is over.
            played: _,
        } = running;
        self.sequence = sequence.clone();
        self.played.clear();
        for action in self.all.values_mut() {
            action.counted_to = now;
        }
    }

    /// The removed actions that can still be read, newest first.
    pub fn retired(&self) -> impl Iterator<Item = (ActionId, &Action)> {
        self.retired.iter().map(|retired| (retired.id, &*retired.action))
    }

    /// Adds one as the oldest of those.
    pub fn push_retired(&mut self, id: ActionId, action: Action) {
        self.retired.push_back(Retired { id, action: Rc::new(action) });
    }

    /// An action that had come to rest in the running world must not move its node again.
    pub fn keep_at_rest(&mut self, running: &Actions, ids: Pair<ActionId>) {
        if running.active.binary_search(&ids.running).is_err() {
            self.active.retain(|id| *id != ids.result);
        }
    }

    /// A tween or a masked clip must not take back a slot that it had lost to a later one in the running world.
    pub fn keep_slots_lost(&mut self, running: &Actions, ids: Pair<ActionId>, counterparts: &Counterparts) {
        let Some(action) = running.action(ids.running) else { return };
        for slot in action.kind.slots() {
            if running.holder_of(&slot) == Some(ids.running) {
                continue;
            }
            let carried = match slot {
                Slot::Property(object, name) => counterparts.object(object).map(|object| Slot::Property(object, name)),
                Slot::Mask(model, bone) => counterparts.id(model).map(|model| Slot::Mask(model, bone)),
                _ => None,
            };
            if let Some(slot) = carried {
                self.free_slot(&slot, ids.result);
            }
        }
    }
}

impl Action {
    /// Takes the progress of its running counterpart. Its properties, and whether it is paused, are merged apart.
    pub fn take_progress(&mut self, running: &Action) {
        let Action {
            kind,
            elapsed,
            counted_to,
            ended,
            cancelled,
            paused: _,
            // No sequence plays in a world that is merged.
            in_sequence: _,
            // These come from the new script.
            length: _,
            has_failed: _,
            source: _,
        } = running;
        self.elapsed = self.length.map_or(*elapsed, |length| length.min(*elapsed));
        self.counted_to = *counted_to;
        self.ended = *ended;
        self.cancelled = *cancelled;
        match (&mut self.kind, kind) {
            (ActionKind::Follow(own), ActionKind::Follow(running)) => take_follower_progress(own, running),
            (ActionKind::Clip(own), ActionKind::Clip(running)) => take_clip_progress(own, running),
            (ActionKind::Walk(own), ActionKind::Walk(running)) => own.last_turn = running.last_turn,
            (ActionKind::Reach(own), ActionKind::Reach(running)) => {
                let Reach { model: _, bone: _, target: _, is_leg: _, from, last } = running;
                own.from = *from;
                own.last = *last;
            }
            // The others change only with their action's time.
            _ => {}
        }
    }
}

fn take_follower_progress(own: &mut Follower, running: &Follower) {
    #[rustfmt::skip]
    let Follower {
        has_turned,
        // Fixed at creation.
        node: _, path: _,
        // Properties.
        timing: _, pace: _, orient: _, wrap: _, reverse: _, first: _, last: _, ease_in: _, ease_out: _, offset: _,
        bank: _, rate: _, rotation_offset: _, autostart: _, take: _, first_heading: _, phase: _, age: _,
        // A cache.
        placed_on: _,
    } = running;
    own.has_turned = *has_turned;
}

fn take_clip_progress(own: &mut ClipPlay, running: &ClipPlay) {
    #[rustfmt::skip]
    let ClipPlay {
        began, released, posed_time,
        // Fixed at creation.
        model: _, asset: _, clips: _, below: _, mask: _, chosen: _, file: _, root_motion: _, travel: _,
        // Properties.
        looped: _, speed: _, fade: _, weight: _, time: _,
    } = running;
    own.began = *began;
    own.released = *released;
    own.posed_time = *posed_time;
}

impl ActionKind {
    /// Whether two actions are the same but for what their properties say.
    pub fn is_same_action(&self, other: &ActionKind) -> bool {
        match (self, other) {
            (ActionKind::Follow(a), ActionKind::Follow(b)) => a.node == b.node && a.path == b.path,
            (ActionKind::Clip(a), ActionKind::Clip(b)) => {
                a.model == b.model
                    && a.clips == b.clips
                    && a.mask == b.mask
                    && a.file == b.file
                    && a.root_motion == b.root_motion
            }
            (ActionKind::Reach(a), ActionKind::Reach(b)) => {
                a.model == b.model && a.bone == b.bone && a.target == b.target
            }
            (ActionKind::Sound(a), ActionKind::Sound(b)) => {
                a.file == b.file && a.looped == b.looped && a.from == b.from
            }
            (ActionKind::Line(a), ActionKind::Line(b)) => a.actor == b.actor && a.id == b.id && a.text == b.text,
            (
                ActionKind::Walk(_)
                | ActionKind::Tween(_)
                | ActionKind::Overlay(_)
                | ActionKind::Impulse(_)
                | ActionKind::Transition(_),
                _,
            ) => self == other,
            _ => false,
        }
    }

    /// A copy that has the destination's ids and files. None for a task or a handler, or if something it needs is gone.
    pub fn carried(&self, destination: Destination) -> Option<ActionKind> {
        let counterparts = destination.counterparts;
        let mut carried = self.clone();
        match &mut carried {
            ActionKind::Script => return None,
            ActionKind::Follow(follower) => {
                // If the path is gone, the node stands in for it. An edited follower is still known by its slot.
                follower.path = counterparts.id(follower.path).unwrap_or(follower.node);
                follower.node = counterparts.id(follower.node)?;
            }
            ActionKind::Clip(play) => carry_clip(play, destination)?,
            ActionKind::Tween(tween) => carry_tween(tween, counterparts)?,
            ActionKind::Walk(walk) => {
                walk.node = counterparts.id(walk.node)?;
                walk.face = counterparts.id(walk.face).flatten();
            }
            ActionKind::Reach(reach) => {
                reach.model = counterparts.id(reach.model)?;
                reach.target = counterparts.id(reach.target)?;
            }
            ActionKind::Sound(play) => *play = carried_sound(play, destination)?,
            ActionKind::Line(line) => {
                // A line whose actor or voice has gone is still said.
                line.actor = line.actor.and_then(|actor| counterparts.id(actor));
                line.voice = line.voice.as_ref().and_then(|voice| carried_sound(voice, destination));
            }
            ActionKind::Transition(view) => *view = counterparts.id(*view)?,
            ActionKind::Overlay(_) | ActionKind::Impulse(_) => {}
        }
        Some(carried)
    }
}

/// The model's file may have changed, so a single clip is found again by its name.
fn carry_clip(play: &mut ClipPlay, Destination { counterparts, scene, assets }: Destination) -> Option<()> {
    play.model = counterparts.id(play.model)?;
    let body = scene.get(play.model)?.model()?;
    let asset = match &play.file {
        Some(file) => assets.retarget(&body.asset, file).ok()?,
        None => body.asset.clone(),
    };
    play.clips = match &play.asset.clips[play.clips.clone()] {
        [] => 0..0,
        [clip] => {
            let index = clip_named(&asset, &clip.name)?;
            index..index + 1
        }
        _ => 0..asset.clips.len(),
    };
    play.asset = asset;
    play.below = play.below.and_then(|below| counterparts.id(below));
    play.find_travel(body.front.up());
    Some(())
}

/// A channel that has lost one of its ends is dropped, and the others go on.
fn carry_tween(tween: &mut Tween, counterparts: &Counterparts) -> Option<()> {
    let carried = |channel: &TweenChannel| {
        let from = counterparts.value(&channel.from)?;
        let to = counterparts.value(&channel.to)?;
        Some(TweenChannel { from, to, ..channel.clone() })
    };
    tween.channels = tween.channels.iter().filter_map(carried).collect();
    if let Some(object) = tween.object {
        tween.object = Some(counterparts.object(object)?);
    }
    Some(())
}

/// A sound goes on with its file as that now is.
fn carried_sound(play: &SoundPlay, destination: Destination) -> Option<SoundPlay> {
    let sound = destination.assets.sound(&play.file).ok()?;
    Some(SoundPlay { sound, at: destination.counterparts.id(play.at).flatten(), ..play.clone() })
}
