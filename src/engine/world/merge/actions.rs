//! Actions across a save.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::actions::tween::{Channel, Tween};
use crate::engine::actions::{Action, Actions, ClipPlay, Follower, Reach, Slot, SoundPlay, Work};
use crate::engine::value::{ActionId, Object};
use crate::engine::world::{Merge, ScriptSide};

impl Merge<'_> {
    pub fn merge_performance(&mut self) {
        // `initial` and `next` belong to the new top level, and what has been heard is over.
        let Actions { sequence, all, slots, active, retired, initial: _, heard: _, next: _ } = &self.running.actions;
        let now = self.result.clock.now();
        self.result.actions.sequence = sequence.clone();
        self.result.actions.heard.clear();
        self.result.actions.all.values_mut().for_each(|action| action.counted = now);
        let (unmatched, edited) = self.match_top_level();
        // A cut, or a follower that the top level itself replaced, was over before the top level was.
        let [old, new] = [self.old, self.new].map(|world| &world.actions);
        let over =
            (1..=old.next.min(new.next)).map(ActionId).filter(|id| old.action(*id).or(new.action(*id)).is_none());
        self.pairs.extend(over.map(|id| (Object::Action(id), Object::Action(id))));

        // What the new top level began, and the old one did not, has first claim on its place.
        let claimed: BTreeSet<Slot> = unmatched.iter().flat_map(|id| self.new.actions.all[id].work.slots()).collect();
        for (from, running) in all {
            let is_blend = matches!(running.work, Work::Transition(_)) && self.id(*from).is_none();
            let carried = is_blend || !self.was_at_top(Object::Action(*from));
            let work = self
                .carry_work(&running.work)
                .filter(|work| carried && !work.slots().iter().any(|slot| claimed.contains(slot)));
            if let Some(work) = work.and_then(|work| self.without_edits(&running.work, work)) {
                let to = self.pair_with_fresh(*from);
                self.result.actions.install(to, Action { work, ..running.clone() });
            }
        }
        for (from, running) in retired {
            if let Some(work) = self.carry_work(&running.work).filter(|_| self.id(*from).is_none()) {
                let to = self.pair_with_fresh(*from);
                self.result.actions.retired.push_back((to, Action { work, ..Action::clone(running) }.into()));
            }
        }

        for (from, running) in all {
            let Some(to) = self.id(*from) else { continue };
            // One that had come to rest must not move its node again,
            if active.binary_search(from).is_err() && !edited.contains(&to) {
                self.result.actions.active.retain(|id| *id != to);
            }
            // and a tween or a masked clip must not take back a place that it had given up to a later one.
            for slot in running.work.slots().into_iter().filter(|slot| slots.get(slot) != Some(from)) {
                let carried = match slot {
                    Slot::Property(object, name) => self.object(object).map(|object| Slot::Property(object, name)),
                    Slot::Mask(model, bone) => self.id(model).map(|model| Slot::Mask(model, bone)),
                    _ => None,
                };
                if let Some(slot) = carried
                    && self.result.actions.slots.get(&slot) == Some(&to)
                {
                    self.result.actions.slots.remove(&slot);
                }
            }
        }
        for (index, name) in ["subtitle", "title"].into_iter().enumerate() {
            let showing = self.result.actions.slots.contains_key(&Slot::Overlay(name));
            let caption = self.running.screen.overlays.captions[index].clone().filter(|_| showing);
            self.result.screen.overlays.captions[index] = caption;
        }
    }

    /// Pairs an action with an id that the result has not used. With nothing under it, that reads as done.
    pub fn pair_with_fresh(&mut self, from: ActionId) -> ActionId {
        let to = self.result.actions.fresh_id();
        self.pairs.insert(Object::Action(from), Object::Action(to));
        to
    }

    /// Has each action of the new top level's go on from its twin. Returns those with no twin, and the edited ones.
    fn match_top_level(&mut self) -> (BTreeSet<ActionId>, BTreeSet<ActionId>) {
        let old = &self.old.actions;
        let new = &self.new.actions;
        let is_data = |id: &ActionId| !matches!(new.all[id].work, Work::Script);
        let (mut unmatched, mut edited): (BTreeSet<_>, _) =
            (new.all.keys().copied().filter(is_data).collect(), BTreeSet::new());
        let mut changed = Vec::new();
        for (from, action) in &old.all {
            let Some(work) = self.carry_work(&action.work) else { continue };
            let is_twin = |id: &ActionId| is_same(&work, &new.all[id].work) && action.length == new.all[id].length;
            let in_place = work.slots().first().and_then(|slot| new.slots.get(slot)).copied();
            let is_owner = action.work.slots().first().is_some_and(|slot| old.slots.get(slot) == Some(from));
            let likely = in_place.filter(|id| is_owner && unmatched.contains(id));
            let Some(to) = likely.into_iter().chain(unmatched.iter().copied()).find(is_twin) else {
                changed.extend(in_place.filter(|_| !matches!(work, Work::Clip(_))).map(|to| (*from, to)));
                continue;
            };
            unmatched.remove(&to);
            self.pairs.insert(Object::Action(*from), Object::Action(to));
            match self.running.actions.action(*from) {
                Some(running) => edited.extend(self.go_on((*from, running), to).then_some(to)),
                None => self.result.actions.remove(to),
            }
        }
        // An edited action is known by its place, and goes on if it is still under way.
        for (from, to) in changed {
            if let Some(running) = self.running.actions.action(from).filter(|_| unmatched.remove(&to)) {
                self.go_on((from, running), to);
                edited.insert(to);
            }
        }
        (unmatched, edited)
    }

    /// Gives an action of the new top level's the progress of its running twin. Returns whether it was edited.
    fn go_on(&mut self, (from, running): (ActionId, &Action), to: ActionId) -> bool {
        // No sequence plays in a world that is merged, and the rest comes from the new script.
        let Action {
            work,
            elapsed,
            counted,
            paused,
            ended,
            cancelled,
            length: _,
            has_failed: _,
            in_sequence: _,
            source: _,
        } = running;
        let old = &self.old.actions.all[&from];
        let new = &self.new.actions.all[&to];
        let paused = if old.paused == new.paused { *paused } else { new.paused };
        let from = Object::Action(from);
        let twin = Object::Action(to);
        self.pairs.insert(from, twin);
        self.merge_object(from, twin);
        self.result.actions.update(to, |action| {
            action.elapsed = action.length.map_or(*elapsed, |length| length.min(*elapsed));
            action.counted = *counted;
            action.paused = paused;
            action.ended = *ended;
            action.cancelled = *cancelled;
            action.work.merge(work);
        });
        // An edit of the path shows as one of the pose that the top level left the node in.
        let is_displaced = matches!((work, &new.work), (Work::Follow(was), Work::Follow(now))
            if self.running.scene.get(was.node).is_some_and(|node| node.local() != self.result.scene[now.node].local()));
        let edited = is_displaced || self.stored(twin).any(|name| self.is_edited(from, twin, &name));
        if edited {
            self.result.follow_edit(to);
        }
        edited
    }

    /// Handlers and tasks stay paused or ended as they were, but for those that are to be run again.
    pub fn merge_scripts(&mut self, side: &ScriptSide) {
        let [old_labels, new_labels] = side.labels;
        let by_label: BTreeMap<usize, Object> = new_labels.iter().map(|(object, label)| (*label, *object)).collect();
        for (from, label) in old_labels {
            let (&Object::Action(from), Some(&Object::Action(to))) = (from, by_label.get(label)) else { continue };
            self.pairs.insert(Object::Action(from), Object::Action(to));
            let was_paused = self.old.actions.action(from).map(|action| action.paused);
            match self.running.actions.action(from).filter(|action| action.ended.is_none()) {
                Some(running) if Some(running.paused) != was_paused => {
                    self.result.actions.update(to, |action| action.paused = running.paused);
                }
                None if was_paused.is_some() && !side.rerun.contains(&from) => {
                    self.result.actions.remove(to);
                }
                _ => {}
            }
        }
        for (from, running) in &self.running.actions.all {
            if matches!(running.work, Work::Script)
                && running.ended.is_none()
                && !self.was_at_top(Object::Action(*from))
            {
                let to = self.pair_with_fresh(*from);
                self.result.actions.install(to, Action { has_failed: false, ..running.clone() });
            }
        }
    }

    fn carry_work(&self, work: &Work) -> Option<Work> {
        let mut work = work.clone();
        match &mut work {
            Work::Script => return None,
            Work::Follow(follower) => {
                (follower.node, follower.path) =
                    (self.id(follower.node)?, self.id(follower.path).unwrap_or(follower.node));
            }
            Work::Clip(playback) => {
                playback.model = self.id(playback.model)?;
                let body = self.result.scene.get(playback.model)?.model()?;
                let lent = playback.file.as_ref().map(|file| self.result.assets.lend(&body.asset, file));
                let asset = lent.transpose().ok()?.unwrap_or_else(|| body.asset.clone());
                playback.clips = match &playback.asset.clips[playback.clips.clone()] {
                    [] => 0..0,
                    [clip] => asset.clips.iter().position(|known| known.name == clip.name).map(|at| at..at + 1)?,
                    _ => 0..asset.clips.len(),
                };
                playback.asset = asset;
                playback.over = playback.over.and_then(|over| self.id(over));
                playback.find_travel(body.front.up());
            }
            Work::Tween(tween) => {
                let channel =
                    |it: &Channel| Some(Channel { from: self.carry(&it.from)?, to: self.carry(&it.to)?, ..it.clone() });
                tween.channels = tween.channels.iter().filter_map(channel).collect();
                if let Some(object) = tween.object {
                    tween.object = Some(self.object(object)?);
                }
            }
            Work::Walk(walk) => (walk.node, walk.face) = (self.id(walk.node)?, self.id(walk.face).flatten()),
            Work::Reach(reach) => (reach.model, reach.target) = (self.id(reach.model)?, self.id(reach.target)?),
            Work::Sound(play) => self.carry_sound(play)?,
            Work::Line(line) => {
                // A line whose actor has gone is still said.
                line.actor = line.actor.and_then(|actor| self.id(actor));
                line.voice = line.voice.take().and_then(|mut voice| self.carry_sound(&mut voice).map(|()| voice));
            }
            Work::Transition(view) => *view = self.id(*view)?,
            Work::Overlay(_) | Work::Impulse(_) => {}
        }
        Some(work)
    }

    /// A sound goes on with its file as that now is.
    fn carry_sound(&self, play: &mut SoundPlay) -> Option<()> {
        play.sound = self.result.assets.sound(&play.file).ok()?;
        play.at = self.id(play.at).flatten();
        Some(())
    }

    /// A later action, less what would undo an edit or has lost its path.
    fn without_edits(&self, running: &Work, mut work: Work) -> Option<Work> {
        match (running, &mut work) {
            (Work::Tween(Tween { object: Some(from), .. }), Work::Tween(Tween { object: Some(to), channels, .. })) => {
                let stays = |it: &&Channel| !(self.was_at_top(*from) && self.is_edited(*from, *to, &it.stored));
                *channels = channels.iter().filter(stays).cloned().collect();
            }
            (_, Work::Follow(follower)) => drop(self.result.scene.get(follower.path)?.path()?),
            _ => {}
        }
        Some(work)
    }
}

impl Work {
    /// Takes what its running twin holds that is no property.
    fn merge(&mut self, running: &Work) {
        match (self, running) {
            (Work::Follow(own), Work::Follow(running)) => {
                #[rustfmt::skip]
                let Follower {
                    // Fixed at creation, properties, and a cache.
                    node: _, path: _,
                    timing: _, pace: _, orient: _, wrap: _, reverse: _, first: _, last: _, ease_in: _, ease_out: _,
                    offset: _, bank: _, rate: _, rotation_offset: _, autostart: _, take: _, base: _, phase: _, age: _,
                    placed_on: _,
                    turned,
                } = &**running;
                own.turned = *turned;
            }
            (Work::Clip(own), Work::Clip(running)) => {
                #[rustfmt::skip]
                let ClipPlay {
                    // Fixed at creation, and properties.
                    model: _, asset: _, clips: _, over: _, mask: _, chosen: _, file: _, root_motion: _, travel: _,
                    looped: _, speed: _, fade: _, weight: _, time: _,
                    began, released, posed,
                } = running;
                own.began = *began;
                own.released = *released;
                own.posed = *posed;
            }
            (Work::Walk(own), Work::Walk(running)) => own.last_turn = running.last_turn,
            (Work::Reach(own), Work::Reach(running)) => {
                let Reach { model: _, bone: _, target: _, is_leg: _, from, last } = running;
                own.from = *from;
                own.last = *last;
            }
            // The others change only with their action's time.
            _ => {}
        }
    }
}

/// Whether two actions are the same but for what their properties say.
fn is_same(a: &Work, b: &Work) -> bool {
    match (a, b) {
        (Work::Follow(a), Work::Follow(b)) => (a.node, a.path) == (b.node, b.path),
        (Work::Clip(a), Work::Clip(b)) => {
            (a.model, &a.clips, &a.mask, &a.file, a.root_motion) == (b.model, &b.clips, &b.mask, &b.file, b.root_motion)
        }
        (Work::Walk(a), Work::Walk(b)) => a == b,
        (Work::Reach(a), Work::Reach(b)) => (a.model, &a.bone, a.target) == (b.model, &b.bone, b.target),
        (Work::Sound(a), Work::Sound(b)) => (&a.file, a.looped, a.from) == (&b.file, b.looped, b.from),
        (Work::Line(a), Work::Line(b)) => (a.actor, &a.id, &a.text) == (b.actor, &b.id, &b.text),
        (Work::Tween(a), Work::Tween(b)) => a == b,
        (Work::Overlay(a), Work::Overlay(b)) => a == b,
        (Work::Impulse(a), Work::Impulse(b)) => a == b,
        (Work::Transition(a), Work::Transition(b)) => a == b,
        _ => false,
    }
}
