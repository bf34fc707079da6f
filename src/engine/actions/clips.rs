//! Plays a model's clips, and fades from one to the next.

use std::ops::Range;
use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::{Actions, Slot, Work};
use crate::engine::assets::{Channel, Clip, ClipRole, Model, Track, Travel};
use crate::engine::clock::{Caller, Clock};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::lens::Zoom;
use crate::engine::math::{Pose, Time, lerp, rotation, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::{self, ActionId, NodeId, Object, Text, Value};
use crate::engine::world::World;

/// Clips that can be fading into each other at once.
const STACK: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct ClipPlay {
    pub model: NodeId,
    pub asset: Rc<Model>,
    /// The file that has lent the clips, if they are not the model's own.
    pub file: Option<Text>,
    /// Whether its travel moves the model. Without that, a walk that the model chose for itself loses its travel.
    pub root_motion: bool,
    /// The travel that is taken off the bone.
    pub travel: Option<Travel>,
    /// One clip, or all.
    pub clips: Range<usize>,
    pub looped: bool,
    pub speed: f64,
    pub fade: Time,
    pub weight: f64,
    /// The bone that it plays on and below, over the main clip.
    pub mask: Option<Text>,
    /// By the world's clock: when it began, and for a masked one, when it began to give way.
    pub began: Time,
    pub released: Option<Time>,
    /// For one that a walk or a line began: what it is for, and the idle clip to go back to.
    pub chosen: Option<(ClipRole, Option<Text>)>,
    /// Seconds into the clip, now and when the model was last posed.
    pub time: f64,
    pub posed: f64,
    /// The clip that it is fading in over.
    pub over: Option<ActionId>,
}

impl ClipPlay {
    fn playing(&self) -> impl Iterator<Item = &Clip> {
        self.asset.clips[self.clips.clone()].iter().filter(|clip| self.clips.len() == 1 || !clip.is_alternative)
    }

    pub fn duration(&self) -> f64 {
        self.playing().map(|clip| clip.duration).fold(0.0, f64::max)
    }

    pub fn remaining(&self) -> Option<f64> {
        let left = if self.speed > 0.0 { self.duration() - self.time } else { self.time };
        (!self.looped && self.speed != 0.0).then(|| left.max(0.0) / self.speed.abs())
    }

    pub fn wind(&mut self, seconds: f64, ends: bool) {
        self.time = match ends {
            true if self.speed < 0.0 => 0.0,
            true => self.duration(),
            false => self.time + seconds * self.speed,
        };
    }

    pub fn is_fading(&self, now: Time) -> bool {
        now < self.began + self.fade
    }

    /// How far its travel has come at one of its own times, over all loops.
    fn travelled(&self, travel: &Travel, time: f64) -> f64 {
        let clip = &self.asset.clips[self.clips.start];
        let loops = if self.looped { time.div_euclid(clip.duration) } else { 0.0 };
        loops * travel.at(clip, clip.duration) + travel.at(clip, time - loops * clip.duration)
    }

    /// Looks for its travel, if that is to be taken off the bone. `up` is the model's own.
    pub fn find_travel(&mut self, up: DVec3) {
        let is_taken = self.clips.len() == 1 && self.mask.is_none() && (self.root_motion || self.chosen.is_some());
        self.travel = is_taken.then(|| Travel::of(&self.asset, &self.asset.clips[self.clips.start], up)).flatten();
    }

    /// Each channel, with the time to read it at now, and the time at which the model was last posed.
    pub fn channels(&self) -> impl Iterator<Item = (&Channel, [f64; 2])> {
        self.playing().flat_map(move |clip| {
            let wraps = self.looped && clip.duration > 0.0;
            let times = [self.time, self.posed].map(|time| if wraps { time.rem_euclid(clip.duration) } else { time });
            clip.channels.iter().map(move |channel| (channel, times))
        })
    }
}

impl World {
    pub fn play_clip(&mut self, model: NodeId, clip: &Value, options: &Value) -> Result<ActionId> {
        let node = &self.scene[model];
        let asset = self.scene.require_model(model, "clips")?.asset.clone();
        let file: Option<Text> = options.option("file")?;
        let asset = file.as_ref().map_or(Ok(asset.clone()), |file| self.assets.lend(&asset, file))?;
        let count = asset.clips.len();
        let names = || asset.clips.iter().map(|clip| &clip.name);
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
                    file.as_ref().unwrap_or(node.name())
                );
                number as usize - 1..number as usize
            }
        };
        let mask: Option<Text> = options.option("mask")?;
        mask.iter().try_for_each(|bone| self.scene.bone(model, bone).map(drop).map_err(|it| it.within("mask")))?;
        let root_motion = options.option("root_motion")?.unwrap_or(false);
        ensure!(!root_motion || (clips.len() == 1 && mask.is_none()), "root_motion: it takes one clip, and no mask");
        let playback = ClipPlay { mask, file, root_motion, ..self.new_clip(model, asset, clips) };
        self.begin_clip(self.clock.caller.clone(), playback, options)
    }

    pub fn new_clip(&self, model: NodeId, asset: Rc<Model>, clips: Range<usize>) -> ClipPlay {
        let (file, root_motion, travel, looped, fade, mask, released, chosen, time, posed, over) = Default::default();
        let speed = 1.0;
        let weight = 1.0;
        let began = self.clock.world_at(self.clock.caller.clock);
        ClipPlay {
            model,
            asset,
            file,
            root_motion,
            travel,
            clips,
            looped,
            speed,
            fade,
            weight,
            mask,
            began,
            released,
            chosen,
            time,
            posed,
            over,
        }
    }

    pub fn begin_clip(&mut self, caller: Caller, mut playback: ClipPlay, options: &Value) -> Result<ActionId> {
        let model = playback.model;
        let slot = playback.mask.clone().map_or(Slot::Clip(model), |bone| Slot::Mask(model, bone));
        let before = self.actions.holder_of(&slot);
        playback.over = before.filter(|_| playback.mask.is_none());
        playback.find_travel(self.scene[model].up());
        let id = self.actions.enlist(&caller, Work::Clip(playback), None)?;
        if let Err(error) = self.configure(Object::Action(id), options) {
            self.actions.remove(id);
            self.actions.slots.extend(before.map(|before| (slot, before)));
            return Err(error);
        }
        self.actions.update(id, |action| {
            let Work::Clip(playback) = &mut action.work else { return };
            if playback.speed < 0.0 && options.field("time").is_nil() {
                playback.time = playback.duration();
            }
            // Starting part of the way in is no travel.
            playback.posed = if playback.root_motion { playback.time } else { playback.posed };
        });
        let buried: Vec<ActionId> = self.actions.clip_stack(model).skip(STACK).collect();
        buried.into_iter().for_each(|id| self.actions.remove(id));
        Ok(id)
    }
}

impl Actions {
    pub fn playback(&self, id: ActionId) -> Option<&ClipPlay> {
        if let Work::Clip(playback) = &self.action(id)?.work { Some(playback) } else { None }
    }

    /// A model's clips, newest first.
    pub fn clip_stack(&self, model: NodeId) -> impl Iterator<Item = ActionId> {
        let top = self.slots.get(&Slot::Clip(model)).copied();
        std::iter::successors(top, |id| self.playback(*id)?.over).filter(|id| self.playback(*id).is_some())
    }

    pub fn pose_model(&mut self, scene: &mut Scene, clock: &Clock, model: NodeId) {
        let Some(parts) = scene.get(model).and_then(|node| Some(node.model()?.parts.clone())) else { return };
        let now = clock.world();
        let ids = self.clip_stack(model).collect::<Vec<_>>();
        let stack: Vec<&ClipPlay> = ids.iter().rev().filter_map(|id| self.playback(*id)).collect();
        let Some(top) = stack.last() else { return };
        let alone = stack.len() == 1 && top.weight == 1.0 && !top.is_fading(clock.world_at(clock.before()));
        let mut sample = Vec::new();

        // Whatever a clip leaves alone is at rest in it, so every track that any of them moves takes part in each.
        let mut tracks: Vec<(usize, Track)> =
            stack.iter().filter(|_| !alone).flat_map(|p| p.channels().map(|c| (c.0.node, c.0.track))).collect();
        tracks.sort();
        tracks.dedup();
        let rests: Vec<Vec<f64>> = tracks.iter().map(|(node, track)| rest(&top.asset, *node, *track)).collect();
        let mut mixed = rests.clone();
        let mut moved = DVec3::ZERO;
        for playback in &stack {
            let mut own = rests.clone();
            for (index, (channel, [to, from])) in playback.channels().enumerate() {
                channel.sample(to, &mut sample);
                let part = parts[channel.node];
                let travel = playback.travel.filter(|travel| travel.channel == index);
                if let Some(travel) = travel {
                    let gone = travel.at(&playback.asset.clips[playback.clips.start], to);
                    (DVec3::from_slice(&sample) - travel.local_way * gone).write_to_slice(&mut sample);
                }
                match tracks.binary_search(&(channel.node, channel.track)) {
                    Ok(index) => own[index].clone_from(&sample),
                    Err(_) => write(scene, part, channel.track, &sample),
                }
                // A wrapped time that has gone against the playing time has passed the end of a loop.
                let has_looped = (to - from - (playback.time - playback.posed)).abs() > 1e-9;
                let has_stepped = !has_looped && channel.leaps(from, to);
                let has_leapt = has_stepped || (has_looped && travel.is_none() && channel.leaps_at_seam());
                if has_leapt && channel.track != Track::Visible && scene.get(part).is_some() {
                    // A camera in a file holds its cuts as keys. On anything else, what trails it goes on trailing.
                    if scene.camera(part).is_some() { scene.mark_teleport(part) } else { scene.mark_jump(part) }
                }
            }
            let weight = smoothstep((now - playback.began).share_of(playback.fade));
            let step = |it: Travel| {
                it.way * (playback.travelled(&it, playback.time) - playback.travelled(&it, playback.posed))
            };
            moved = moved.lerp(
                playback.travel.filter(|_| playback.root_motion).map_or(DVec3::ZERO, step) * playback.weight,
                weight,
            );
            for (((mixed, own), rest), (_, track)) in mixed.iter_mut().zip(&mut own).zip(&rests).zip(&tracks) {
                mix(*track, own, rest, 1.0 - playback.weight);
                mix(*track, mixed, own, weight);
            }
        }
        if moved != DVec3::ZERO && moved.is_finite() {
            let pose = scene.pose_mut(model);
            pose.position = pose.transform(moved);
        }
        for ((node, track), value) in tracks.iter().zip(&mixed) {
            write(scene, parts[*node], *track, value);
            // With no fade, the pose of the last clip gives way to the new one's at once.
            if top.fade == Time::ZERO && stack.len() > 1 && scene.get(parts[*node]).is_some() {
                scene.mark_jump(parts[*node]);
            }
        }

        let covering = stack.iter().rev().position(|playback| !playback.is_fading(now)).unwrap_or(ids.len());
        for (depth, id) in ids.into_iter().enumerate() {
            if depth > covering {
                self.remove(id);
            }
            self.update(id, |action| {
                if let Work::Clip(playback) = &mut action.work {
                    playback.posed = playback.time;
                }
            });
        }
    }
}

/// Takes a track's value `weight` of the way to another.
pub fn mix(track: Track, value: &mut [f64], other: &[f64], weight: f64) {
    if track == Track::Rotation {
        rotation::slerp(DQuat::from_slice(value), DQuat::from_slice(other), weight).write_to_slice(value);
    } else {
        value.iter_mut().zip(other).for_each(|(value, other)| *value = lerp(*value, *other, weight));
    }
}

fn rest(model: &Model, node: usize, track: Track) -> Vec<f64> {
    let node = &model.nodes[node];
    let Pose { position, rotation, scale } = node.pose;
    let lens = node.lens.clone().unwrap_or_default();
    match track {
        Track::Position => position.to_array().into(),
        Track::Rotation => rotation.to_array().into(),
        Track::Scale => scale.to_array().into(),
        Track::Weights => node.weights.clone(),
        Track::Visible => vec![f64::from(!node.is_hidden)],
        Track::Fov => vec![lens.fov(1.0).to_radians()],
        Track::OrthoSize => vec![lens.ortho_size],
        Track::Near => vec![lens.near],
        Track::Far => vec![lens.far],
    }
}

pub fn write(scene: &mut Scene, id: NodeId, track: Track, value: &[f64]) {
    if scene.get(id).is_none() {
        return;
    }
    let positive = || value::Range::POSITIVE.clamp(value[0]);
    match (track, scene.camera_mut(id).map(|camera| &mut camera.lens)) {
        (Track::Position, _) => scene.pose_mut(id).position = DVec3::from_slice(value),
        (Track::Rotation, _) => scene.pose_mut(id).rotation = DQuat::from_slice(value),
        (Track::Scale, _) => scene.pose_mut(id).scale = DVec3::from_slice(value),
        (Track::Weights, _) => {
            let weights = scene.edit(id).part.iter_mut().flat_map(|part| &mut part.weights);
            weights.zip(value).for_each(|(weight, value)| *weight = *value);
        }
        // In a fade from one clip to another, it switches half-way.
        (Track::Visible, _) => scene.edit(id).visible = value[0] >= 0.5,
        (Track::Fov, Some(lens)) => lens.zoom = Zoom::Fov(value::Range::FOV.clamp(value[0].to_degrees())),
        (Track::OrthoSize, Some(lens)) => lens.ortho_size = positive(),
        (Track::Near, Some(lens)) => lens.near = positive(),
        (Track::Far, Some(lens)) => lens.far = positive(),
        (_, None) => {}
    }
}
