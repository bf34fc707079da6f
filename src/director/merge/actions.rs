//! Followers, clips, tweens and blends across a save. Tasks and handlers are code, so they start afresh.

use std::collections::BTreeSet;

use super::Merge;
use crate::director::action::{Action, Slot, Work};
use crate::director::tween::{Channel, Tween};
use crate::value::{ActionId, Object};

impl Merge<'_> {
    pub(super) fn merge_actions(&mut self) {
        let now = self.result.now();
        self.result.actions.all.values_mut().for_each(|action| action.counted = now);
        let mut unmatched: BTreeSet<ActionId> = self.new.actions.all.keys().copied().collect();

        for (from, old) in &self.old.actions.all {
            let Some(work) = self.carry_work(&old.work) else { continue };
            let twin = match work.slots().first() {
                Some(slot) => self.new.actions.slots.get(slot).copied(),
                None => unmatched.iter().copied().find(|id| is_same(&work, &self.new.actions.all[id].work)),
            };
            let Some((to, new)) = twin.filter(|id| unmatched.contains(id)).map(|id| (id, &self.new.actions.all[&id]))
            else {
                continue;
            };
            let unedited = is_same(&work, &new.work) && old.length == new.length;
            match self.running.action(*from) {
                Some(running) if unedited || !matches!(work, Work::Clip(_)) => self.go_on((*from, running), to),
                None if unedited => self.result.actions.remove(to),
                _ => continue,
            }
            unmatched.remove(&to);
        }

        // What the new top level began, and the old one did not, has first claim on its place.
        let claimed: BTreeSet<Slot> = unmatched.iter().flat_map(|id| self.new.actions.all[id].work.slots()).collect();
        for (from, running) in &self.running.actions.all {
            let carried = !self.was_at_top(Object::Action(*from)) || matches!(running.work, Work::Transition(_));
            let work = self
                .carry_work(&running.work)
                .filter(|work| carried && !work.slots().iter().any(|slot| claimed.contains(slot)));
            if let Some(work) = work.and_then(|work| self.without_edits(&running.work, work)) {
                let to = self.result.actions.fresh_id();
                self.result.install(to, Action { work, ..running.clone() });
                self.pairs.insert(Object::Action(*from), Object::Action(to));
            }
        }
        for (index, name) in ["subtitle", "title"].into_iter().enumerate() {
            let showing = self.result.actions.slots.contains_key(&Slot::Overlay(name));
            self.result.overlays.captions[index] = self.running.overlays.captions[index].clone().filter(|_| showing);
        }
    }

    /// Gives an action of the new top level's the progress of its running twin.
    fn go_on(&mut self, (from, running): (ActionId, &Action), to: ActionId) {
        let paused_by_edit = self.old.actions.all[&from].paused != self.new.actions.all[&to].paused;
        self.pairs.insert(Object::Action(from), Object::Action(to));
        self.result.update(to, |action| {
            action.elapsed = action.length.map_or(running.elapsed, |length| length.min(running.elapsed));
            (action.counted, action.ended, action.cancelled) = (running.counted, running.ended, running.cancelled);
            action.paused = if paused_by_edit { action.paused } else { running.paused };
        });
        // Each write to a follower places its node, which is right only if the follower is still moving it.
        let before = (running.ended.is_some() || running.paused).then(|| self.result.scene.clone());
        self.merge_object(Object::Action(from), Object::Action(to));
        self.result.update(to, |action| action.ended = running.ended);
        let edited =
            self.stored(Object::Action(to)).any(|name| self.is_edited(Object::Action(from), Object::Action(to), &name));
        match before {
            Some(before) if !edited => self.result.scene = before,
            _ => self.result.follow_edit(to),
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
                let asset = self.result.scene.get(playback.model)?.model()?.asset.clone();
                playback.clips = match &playback.asset.clips[playback.clips.clone()] {
                    [clip] => asset.clips.iter().position(|known| known.name == clip.name).map(|at| at..at + 1)?,
                    _ => 0..asset.clips.len(),
                };
                (playback.asset, playback.over) = (asset, playback.over.and_then(|over| self.id(over)));
            }
            Work::Tween(tween) => {
                let channel =
                    |it: &Channel| Some(Channel { from: self.carry(&it.from)?, to: self.carry(&it.to)?, ..it.clone() });
                tween.channels = tween.channels.iter().filter_map(channel).collect();
                if !tween.kept {
                    tween.object = Some(self.object(tween.object?)?);
                }
            }
            Work::Transition(view) => *view = self.id(*view)?,
            Work::Overlay(_) | Work::Impulse(_) => {}
        }
        Some(work)
    }

    /// A later action, less what would undo an edit or has lost its path.
    fn without_edits(&self, running: &Work, mut work: Work) -> Option<Work> {
        match (running, &mut work) {
            (Work::Tween(Tween { object: Some(from), .. }), Work::Tween(Tween { object: Some(to), channels, .. })) => {
                let edited = |name: &str| self.was_at_top(*from) && self.is_edited(*from, *to, name);
                let stays =
                    |channel: &&Channel| channel.key.to::<crate::value::Text>().is_ok_and(|name| !edited(&name));
                *channels = channels.iter().filter(stays).cloned().collect();
            }
            // Only the top level's own tweens have a table in the new Lua state.
            (_, Work::Tween(_)) => return None,
            (_, Work::Follow(follower)) => drop(self.result.scene.get(follower.path)?.path()?),
            _ => {}
        }
        Some(work)
    }
}

/// Whether two actions are the same but for what their properties say.
fn is_same(a: &Work, b: &Work) -> bool {
    match (a, b) {
        (Work::Follow(a), Work::Follow(b)) => a.path == b.path,
        (Work::Clip(a), Work::Clip(b)) => a.clips == b.clips,
        (Work::Tween(a), Work::Tween(b)) => a == b,
        (Work::Overlay(a), Work::Overlay(b)) => a == b,
        (Work::Impulse(a), Work::Impulse(b)) => a == b,
        _ => false,
    }
}
