//! Plays a model's clips, and fades from one to the next.

use std::ops::Range;
use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::World;
use super::action::{Slot, Work};
use crate::assets::{Channel, Model, Track};
use crate::camera::Zoom;
use crate::error::{Error, Result, ensure, invalid};
use crate::math::{Pose, Time, lerp, rotation, smoothstep};
use crate::scene::Scene;
use crate::value::{self, ActionId, NodeId, Object, Value};

/// Clips that can be fading into each other at once.
const STACK: usize = 6;

#[derive(Debug, Clone)]
pub struct Playback {
    pub model: NodeId,
    pub asset: Rc<Model>,
    /// One clip, or all.
    pub clips: Range<usize>,
    pub looped: bool,
    pub speed: f64,
    pub fade: Time,
    pub began: Time,
    /// Seconds into the clip, now and when the model was last posed.
    pub time: f64,
    pub posed: f64,
    /// The clip that it is fading in over.
    pub over: Option<ActionId>,
}

impl Playback {
    pub fn duration(&self) -> f64 {
        self.asset.clips[self.clips.clone()].iter().map(|clip| clip.duration).fold(0.0, f64::max)
    }

    pub(super) fn remaining(&self) -> Option<f64> {
        let left = if self.speed > 0.0 { self.duration() - self.time } else { self.time };
        (!self.looped && self.speed != 0.0).then(|| left.max(0.0) / self.speed.abs())
    }

    pub(super) fn wind(&mut self, seconds: f64, ends: bool) {
        self.time = match ends {
            true if self.speed < 0.0 => 0.0,
            true => self.duration(),
            false => self.time + seconds * self.speed,
        };
    }

    pub(super) fn is_fading(&self, now: Time) -> bool {
        now < self.began + self.fade
    }

    /// Each channel, with the time to read it at, given the playback's own.
    fn channels(&self) -> impl Iterator<Item = (&Channel, impl Fn(f64) -> f64)> {
        self.asset.clips[self.clips.clone()].iter().flat_map(move |clip| {
            let wraps = self.looped && clip.duration > 0.0;
            clip.channels.iter().map(move |channel| {
                (channel, move |time: f64| if wraps { time.rem_euclid(clip.duration) } else { time })
            })
        })
    }
}

impl World {
    pub fn play_clip(&mut self, model: NodeId, clip: &Value, options: &Value) -> Result<ActionId> {
        let node = &self.scene[model];
        let asset = node
            .model()
            .ok_or_else(|| invalid!("'{}' is a {}, and only a model has clips", node.name(), node.kind()))?
            .asset
            .clone();
        let (count, names) = (asset.clips.len(), || asset.clips.iter().map(|clip| &clip.name));
        let clips = match clip {
            Value::Nil => 0..count,
            Value::Text(name) => names()
                .position(|known| known == name)
                .map(|at| at..at + 1)
                .ok_or_else(|| Error::unknown("clip", name, names()))?,
            other => {
                let number = other.to::<i64>().map_err(|_| other.mismatch("a clip's name or number"))?;
                ensure!(
                    (1..=count as i64).contains(&number),
                    "there is no clip {number}: '{}' has {count}",
                    node.name()
                );
                number as usize - 1..number as usize
            }
        };
        let over = self.actions.slots.get(&Slot::Clip(model)).copied();
        let (began, fade) = (self.caller.clock, Time::ZERO);
        let playback =
            Playback { model, asset, clips, looped: false, speed: 1.0, fade, began, time: 0.0, posed: 0.0, over };
        let id = self.enlist(Work::Clip(playback), None)?;
        if let Err(error) = self.configure(Object::Action(id), options) {
            self.actions.remove(id);
            self.actions.slots.extend(over.map(|over| (Slot::Clip(model), over)));
            return Err(error);
        }
        self.update(id, |action| {
            if let Work::Clip(playback) = &mut action.work
                && playback.speed < 0.0
                && options.field("time").is_nil()
            {
                playback.time = playback.duration();
            }
        });
        let buried: Vec<ActionId> = self.clip_stack(model).skip(STACK).collect();
        buried.into_iter().for_each(|id| self.actions.remove(id));
        Ok(id)
    }

    fn playback(&self, id: ActionId) -> Option<&Playback> {
        if let Work::Clip(playback) = &self.action(id)?.work { Some(playback) } else { None }
    }

    /// A model's clips, newest first.
    pub(super) fn clip_stack(&self, model: NodeId) -> impl Iterator<Item = ActionId> {
        let top = self.actions.slots.get(&Slot::Clip(model)).copied();
        std::iter::successors(top, |id| self.playback(*id)?.over).filter(|id| self.playback(*id).is_some())
    }

    pub(super) fn pose_model(&mut self, model: NodeId) {
        let Some(parts) = self.scene.get(model).and_then(|node| Some(node.model()?.parts.clone())) else { return };
        let (now, ids) = (self.now(), self.clip_stack(model).collect::<Vec<_>>());
        let stack: Vec<Playback> = ids.iter().rev().filter_map(|id| self.playback(*id).cloned()).collect();
        let Some(top) = stack.last() else { return };
        let (mut sample, alone) = (Vec::new(), stack.len() == 1 && !top.is_fading(now - Time::TICK));

        // Whatever a clip leaves alone is at rest in it, so every track that any of them moves takes part in each.
        let mut tracks: Vec<(usize, Track)> =
            stack.iter().filter(|_| !alone).flat_map(|p| p.channels().map(|c| (c.0.node, c.0.track))).collect();
        tracks.sort();
        tracks.dedup();
        let rests: Vec<Vec<f64>> = tracks.iter().map(|(node, track)| rest(&top.asset, *node, *track)).collect();
        let mut mixed = rests.clone();
        for playback in &stack {
            let mut own = rests.clone();
            for (channel, at) in playback.channels() {
                channel.sample(at(playback.time), &mut sample);
                let part = parts[channel.node];
                match tracks.binary_search(&(channel.node, channel.track)) {
                    Ok(index) => own[index].clone_from(&sample),
                    Err(_) => write(&mut self.scene, part, channel.track, &sample),
                }
                if self.scene.camera(part).is_some() && channel.leaps(at(playback.posed), at(playback.time)) {
                    self.scene.mark_jump(part);
                }
            }
            let weight = smoothstep((now - playback.began).share_of(playback.fade));
            for ((mixed, own), (_, track)) in mixed.iter_mut().zip(&own).zip(&tracks) {
                if *track == Track::Rotation {
                    *mixed =
                        rotation::slerp(DQuat::from_slice(mixed), DQuat::from_slice(own), weight).to_array().into();
                } else {
                    mixed.iter_mut().zip(own).for_each(|(mixed, own)| *mixed = lerp(*mixed, *own, weight));
                }
            }
        }
        for ((node, track), value) in tracks.iter().zip(&mixed) {
            write(&mut self.scene, parts[*node], *track, value);
        }

        let covering = stack.iter().rev().position(|playback| !playback.is_fading(now)).unwrap_or(ids.len());
        for (depth, id) in ids.into_iter().enumerate() {
            if depth > covering {
                self.actions.remove(id);
            }
            self.update(id, |action| {
                if let Work::Clip(playback) = &mut action.work {
                    playback.posed = playback.time;
                }
            });
        }
    }
}

fn rest(model: &Model, node: usize, track: Track) -> Vec<f64> {
    let node = &model.nodes[node];
    let (Pose { position, rotation, scale }, lens) = (node.pose, node.lens.clone().unwrap_or_default());
    match track {
        Track::Position => position.to_array().into(),
        Track::Rotation => rotation.to_array().into(),
        Track::Scale => scale.to_array().into(),
        Track::Weights => node.weights.clone(),
        Track::Fov => vec![lens.fov(1.0).to_radians()],
        Track::OrthoSize => vec![lens.ortho_size],
        Track::Near => vec![lens.near],
        Track::Far => vec![lens.far],
    }
}

fn write(scene: &mut Scene, id: NodeId, track: Track, value: &[f64]) {
    if scene.get(id).is_none() {
        return;
    }
    let positive = || value::Range::POSITIVE.clamp(value[0]);
    match (track, scene.camera_mut(id).map(|camera| &mut camera.lens)) {
        (Track::Position, _) => scene.pose_mut(id).position = DVec3::from_slice(value),
        (Track::Rotation, _) => scene.pose_mut(id).rotation = DQuat::from_slice(value),
        (Track::Scale, _) => scene.pose_mut(id).scale = DVec3::from_slice(value),
        (Track::Weights, _) => scene.edit(id).part.iter_mut().for_each(|part| value.clone_into(&mut part.weights)),
        (Track::Fov, Some(lens)) => lens.zoom = Zoom::Fov(value::Range::FOV.clamp(value[0].to_degrees())),
        (Track::OrthoSize, Some(lens)) => lens.ortho_size = positive(),
        (Track::Near, Some(lens)) => lens.near = positive(),
        (Track::Far, Some(lens)) => lens.far = positive(),
        (_, None) => {}
    }
}
