//! The clips that an actor chooses for itself as it walks and talks, and those that play on only some of its bones.

use crate::engine::actions::Work;
use crate::engine::actions::{ClipPlay, Slot, clips};
use crate::engine::assets::{ClipRole, Track};
use crate::engine::clock::Caller;
use crate::engine::error::Result;
use crate::engine::math::{Time, smoothstep};
use crate::engine::value::{ActionId, NodeId, Value};
use crate::engine::world::World;

/// Seconds over which a chosen clip takes over, and the least over which a masked one gives way.
const FADE: f64 = 0.25;

impl World {
    fn main_clip(&self, model: NodeId) -> Option<(ActionId, &ClipPlay)> {
        self.actions.clip_stack(model).next().and_then(|id| Some((id, self.actions.playback(id)?)))
    }

    /// Whether a model plays a clip that it must leave when its walk or its line is over.
    pub fn has_chosen_clip(&self, model: NodeId) -> bool {
        self.main_clip(model).is_some_and(|(_, clip)| clip.chosen.as_ref().is_some_and(|it| it.0 != ClipRole::Idle))
    }

    /// The speed of a node's walk, while its feet should be moving.
    fn walking_speed(&self, node: NodeId) -> Option<f64> {
        let id = self.actions.holder_of(&Slot::Follow(node)).filter(|id| self.actions.is_running(*id))?;
        let action = self.actions.action(id)?;
        let Work::Walk(walk) = &action.work else { return None };
        let (start, stop) = walk.steps();
        (start < stop && action.elapsed.seconds() < stop - FADE / 2.0).then_some(walk.speed)
    }

    pub fn choose_clips(&mut self) -> Result<()> {
        self.acting.actors.keys().copied().collect::<Vec<_>>().into_iter().try_for_each(|id| self.choose_clip(id))
    }

    /// Has an actor walk, talk or stand, unless the script has given it something else to do.
    pub fn choose_clip(&mut self, model: NodeId) -> Result<()> {
        let is_free = self.main_clip(model).is_none_or(|(id, playback)| {
            let is_idle =
                matches!(&playback.asset.clips[playback.clips.clone()], [it] if ClipRole::Idle.fits(&it.name));
            playback.chosen.is_some() || is_idle || (self.actions.is_done(id) && self.is_speaking(model))
        });
        if is_free { self.take_up_clip(model) } else { Ok(()) }
    }

    /// A walk takes over from whatever clip plays.
    pub fn begin_walking(&mut self, model: NodeId) -> Result<()> {
        if self.walking_speed(model).is_some() { self.take_up_clip(model) } else { Ok(()) }
    }

    fn take_up_clip(&mut self, model: NodeId) -> Result<()> {
        let Some(asset) = self.scene.get(model).and_then(|node| Some(node.model()?.asset.clone())) else {
            return Ok(());
        };
        let speed = self.walking_speed(model);
        let now = self.main_clip(model);
        let wanted = [(ClipRole::Walk, speed.is_some()), (ClipRole::Talk, self.is_speaking(model))];
        let wanted = wanted.into_iter().filter(|it| it.1).find_map(|(role, _)| Some((role, asset.clip_for(role)?)));
        let (role, idle) =
            match now.map(|(_, playback)| (&playback.chosen, &playback.asset.clips[playback.clips.clone()])) {
                Some((Some((role, idle)), _)) => (*role, idle.clone()),
                Some((None, [clip])) if ClipRole::Idle.fits(&clip.name) => (ClipRole::Idle, Some(clip.name.clone())),
                _ => (ClipRole::Idle, None),
            };
        // A walk's clip keeps pace with the ground, so that the feet do not slide.
        let stride =
            wanted.filter(|it| it.0 == ClipRole::Walk).and_then(|(_, clip)| asset.stride(clip, self.scene[model].up()));
        let size = || self.scene.unit_height(model).max(1e-9);
        let speed = speed.zip(stride).map_or(1.0, |(speed, stride)| (speed / (stride * size())).clamp(0.25, 4.0));
        let is_same = wanted.map_or(ClipRole::Idle, |it| it.0) == role;
        if is_same && now.is_none_or(|(_, playback)| role != ClipRole::Walk || (playback.speed - speed).abs() < 0.01) {
            return Ok(());
        }
        let own = idle.as_ref().and_then(|idle| asset.clips.iter().position(|clip| clip.name == *idle));
        // With no idle clip, it goes back to its rest pose.
        let clip = wanted.map(|it| it.1).or(own).or_else(|| asset.clip_for(ClipRole::Idle));
        let chosen = Some((wanted.map_or(ClipRole::Idle, |it| it.0), idle));
        let fade = Time::from_seconds(FADE);
        let blank = self.new_clip(model, asset, clip.map_or(0..0, |at| at..at + 1));
        // It belongs to no sequence, so that a stop does not freeze it.
        let caller = Caller { in_sequence: false, ..self.clock.caller.clone() };
        self.begin_clip(caller, ClipPlay { looped: clip.is_some(), speed, fade, chosen, ..blank }, &Value::Nil)
            .map(drop)
    }

    pub fn lay_masked_clips(&mut self) {
        let masked = self.actions.under_way().filter_map(|(id, action)| match &action.work {
            Work::Clip(playback) if playback.mask.is_some() => Some((id, playback.clone(), action.ended.is_some())),
            _ => None,
        });
        for (id, playback, has_ended) in masked.collect::<Vec<_>>() {
            let now = self.clock.world();
            let mask = playback.mask.clone().unwrap_or_default();
            let is_over = has_ended || self.actions.holder_of(&Slot::Mask(playback.model, mask.clone())) != Some(id);
            let released = is_over.then(|| playback.released.unwrap_or(now));
            self.actions.update(id, |action| {
                if let Work::Clip(own) = &mut action.work {
                    own.released = released;
                }
            });
            let gone = released.map_or(0.0, |at| (now - at).share_of(playback.fade.max(Time::from_seconds(FADE))));
            match self.scene.get(playback.model).and_then(|_| self.scene.bone(playback.model, &mask).ok()) {
                Some(bone) if gone < 1.0 => {
                    let strength =
                        smoothstep((now - playback.began).share_of(playback.fade)) * (1.0 - smoothstep(gone));
                    self.lay_clip(&playback, bone, playback.weight * strength);
                }
                _ => self.actions.remove(id),
            }
        }
    }

    fn lay_clip(&mut self, playback: &ClipPlay, bone: NodeId, weight: f64) {
        let mut sample = Vec::new();
        for (channel, [time, _]) in playback.channels() {
            let part = self.scene.part(playback.model, channel.node);
            let Some(part) = part.filter(|part| self.scene.is_within(*part, bone)) else { continue };
            let super::PartState { pose, weights, visible } = super::state_of(&self.scene, part);
            let mut value = match channel.track {
                Track::Position => pose.position.to_array().into(),
                Track::Rotation => pose.rotation.to_array().into(),
                Track::Scale => pose.scale.to_array().into(),
                Track::Weights => weights,
                Track::Visible => vec![f64::from(visible)],
                // A lens is no part of a body.
                Track::Fov | Track::OrthoSize | Track::Near | Track::Far => continue,
            };
            channel.sample(time, &mut sample);
            clips::mix(channel.track, &mut value, &sample, weight);
            self.acting.note(&self.scene, part);
            clips::write(&mut self.scene, part, channel.track, &value);
        }
    }
}
