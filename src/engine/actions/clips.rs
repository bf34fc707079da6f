//! The playing of one of a model's clips: its options, and where it is in time.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec3;

use super::slot::Slot;
use crate::engine::assets::{Assets, Channel, Clip, ClipRole, ClipSet, Model, RootMotion};
use crate::engine::clock::Clock;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::math::{Time, smoothstep};
use crate::engine::scene::{ClipLayer, Scene};
use crate::engine::value::{ActionId, NodeId, Text, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct ClipPlay {
    pub model: NodeId,
    pub asset: Rc<Model>,
    /// The file that the clips were retargeted from, if they are not the model's own.
    pub file: Option<Text>,
    /// Indices into the asset's clips: one, or all. With none, the model is in its rest pose.
    pub clips: Range<usize>,
    /// The bone that it plays on and below, over the main clip. None for a main clip.
    pub mask: Option<Text>,
    /// Whether the clip's travel over the ground moves the model.
    pub root_motion: bool,
    /// The travel that is taken off the root bone: for root motion, and so that a chosen clip plays on the spot.
    pub travel: Option<RootMotion>,
    /// Set for a clip that the model chose for itself, as it walks or talks.
    pub chosen: Option<ChosenClip>,
    pub looped: bool,
    pub speed: f64,
    pub weight: f64,
    /// How long it takes to fade in.
    pub fade: Time,
    /// The main clip that it fades in over.
    pub below: Option<ActionId>,
    /// When it began, in the world's time.
    pub began: Time,
    /// When a masked clip began to fade out, in the world's time.
    pub released: Option<Time>,
    /// Seconds into the clip. They go on rising through loops.
    pub time: f64,
    /// The same when the model was last posed.
    pub posed_time: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ChosenClip {
    pub role: ClipRole,
    /// The name of the idle clip to go back to.
    pub idle: Option<Text>,
}

/// An animated channel, and the seconds into its clip at which to read it.
pub struct ChannelAt<'a> {
    pub channel: &'a Channel,
    pub time: f64,
}

impl ClipPlay {
    /// With the default options, from the caller's moment.
    pub fn new(clock: &Clock, model: NodeId, asset: Rc<Model>, clips: Range<usize>) -> ClipPlay {
        ClipPlay {
            model,
            asset,
            file: None,
            clips,
            mask: None,
            root_motion: false,
            travel: None,
            chosen: None,
            looped: false,
            speed: 1.0,
            weight: 1.0,
            fade: Time::ZERO,
            below: None,
            began: clock.world_at(clock.caller.moment),
            released: None,
            time: 0.0,
            posed_time: 0.0,
        }
    }

    /// For `model:play(clip, options)`. It reads only the options that cannot be changed later.
    pub fn parse(
        scene: &Scene,
        assets: &Assets,
        clock: &Clock,
        model: NodeId,
        clip: &Value,
        options: &Value,
    ) -> Result<ClipPlay> {
        let own_asset = &scene.require_model(model, "clips")?.asset;
        let file: Option<Text> = options.option("file")?;
        let asset = match &file {
            Some(file) => assets.retarget(own_asset, file)?,
            None => own_asset.clone(),
        };
        let clips = find_clips(&asset, file.as_ref().unwrap_or(scene[model].name()), clip)?;
        let mask: Option<Text> = options.option("mask")?;
        if let Some(bone) = &mask {
            scene.bone(model, bone).map_err(|error| error.within("mask"))?;
        }
        let root_motion = options.option("root_motion")?.unwrap_or(false);
        ensure!(!root_motion || (clips.len() == 1 && mask.is_none()), "root_motion: it takes one clip, and no mask");
        Ok(ClipPlay { mask, file, root_motion, ..ClipPlay::new(clock, model, asset, clips) })
    }

    /// Settles where it starts, once its other options have been applied.
    pub fn settle_start(&mut self, is_time_given: bool) {
        if self.speed < 0.0 && !is_time_given {
            self.time = self.duration();
        }
        // Starting part of the way in must not move the model.
        if self.root_motion {
            self.posed_time = self.time;
        }
    }

    pub fn slot(&self) -> Slot {
        match &self.mask {
            Some(bone) => Slot::Mask(self.model, bone.clone()),
            None => Slot::Clip(self.model),
        }
    }

    /// The clip, if it plays exactly one.
    pub fn only_clip(&self) -> Option<&Clip> {
        match &self.asset.clips[self.clips.clone()] {
            [clip] => Some(clip),
            _ => None,
        }
    }

    /// Whether it plays exactly one clip, whose name says that it is an idle clip.
    pub fn is_idle_clip(&self) -> bool {
        self.clips.len() == 1 && self.asset.anatomy().is_idle_clip[self.clips.start]
    }

    pub(super) fn clip_set(&self) -> &ClipSet {
        self.asset.clip_set(&self.clips)
    }

    /// Seconds for one pass at a speed of 1.
    pub fn duration(&self) -> f64 {
        self.clip_set().duration
    }

    /// None if it would never end.
    pub(super) fn remaining_seconds(&self) -> Option<f64> {
        if self.looped || self.speed == 0.0 {
            return None;
        }
        let left = if self.speed > 0.0 { self.duration() - self.time } else { self.time };
        Some(left.max(0.0) / self.speed.abs())
    }

    /// A clip that `has_ended` is put exactly at the end that it was playing toward.
    pub fn advance(&mut self, seconds: f64, has_ended: bool) {
        if !has_ended {
            self.time += seconds * self.speed;
        } else if self.speed < 0.0 {
            self.time = 0.0;
        } else {
            self.time = self.duration();
        }
    }

    /// `now` is the world's time.
    pub(super) fn is_fading(&self, now: Time) -> bool {
        now < self.began + self.fade
    }

    /// How far it has faded in, from 0 to 1, at the world's time `now`.
    pub fn faded_in(&self, now: Time) -> f64 {
        smoothstep((now - self.began).share_of(self.fade))
    }

    /// Looks for the clip's travel, if that is to be taken off the root bone. `up` is in the model's own axes.
    pub(super) fn find_travel(&mut self, up: DVec3) {
        let is_taken_off = self.mask.is_none() && (self.root_motion || self.chosen.is_some());
        self.travel = match self.only_clip() {
            Some(clip) if is_taken_off => RootMotion::of(&self.asset, clip, up),
            _ => None,
        };
    }

    /// How far root motion has carried the model since it was last posed, in its own axes and at full weight.
    pub(super) fn root_motion_since_posed(&self) -> DVec3 {
        if !self.root_motion {
            return DVec3::ZERO;
        }
        let (Some(travel), Some(clip)) = (self.travel, self.only_clip()) else { return DVec3::ZERO };
        let distance_at = |time: f64| {
            let loops = if self.looped { time.div_euclid(clip.duration) } else { 0.0 };
            loops * travel.distance_at(clip, clip.duration) + travel.distance_at(clip, time - loops * clip.duration)
        };
        travel.direction * (distance_at(self.time) - distance_at(self.posed_time))
    }

    /// What it does to its model's pose, at the world's time `now`.
    pub(super) fn layer(&self, now: Time) -> ClipLayer {
        // A lone clip's time is wrapped round here, and not again for each bone.
        let only_clip = self.only_clip();
        ClipLayer {
            asset: self.asset.clone(),
            clips: self.clips.clone(),
            time: only_clip.map_or(self.time, |clip| clip.time_within(self.time, self.looped)),
            wraps: self.looped && only_clip.is_none(),
            weight: self.weight,
            faded_in: self.faded_in(now),
            travel: self.travel,
        }
    }

    pub fn channels(&self) -> impl Iterator<Item = ChannelAt<'_>> {
        self.clip_set().members.iter().flat_map(move |member| {
            let clip = &self.asset.clips[member.clip];
            let time = clip.time_within(self.time, self.looped);
            clip.channels.iter().map(move |channel| ChannelAt { channel, time })
        })
    }

    /// The channels of morphs, visibility and lenses.
    pub(super) fn channels_beyond_pose(&self) -> impl Iterator<Item = ChannelAt<'_>> {
        self.clip_set().members.iter().flat_map(move |member| {
            let clip = &self.asset.clips[member.clip];
            let channels = member.beyond_pose.iter().map(|index| &clip.channels[*index]);
            channels.map(|channel| ChannelAt { channel, time: clip.time_within(self.time, self.looped) })
        })
    }

    /// Calls `visit` with the index of each part that a channel has moved by a jump since the model was last posed.
    pub(super) fn visit_jumped_parts(&self, mut visit: impl FnMut(usize)) {
        for member in &self.clip_set().members {
            if member.jumping.is_empty() && (!self.looped || member.jumping_when_looped.is_empty()) {
                continue;
            }
            let clip = &self.asset.clips[member.clip];
            let time = clip.time_within(self.time, self.looped);
            let posed_time = clip.time_within(self.posed_time, self.looped);
            // The channels' time wraps round and the play's does not, so they move by different amounts at a loop's end.
            let has_looped = (time - posed_time - (self.time - self.posed_time)).abs() > 1e-9;
            for &index in if has_looped { &member.jumping_when_looped } else { &member.jumping } {
                let channel = &clip.channels[index];
                let has_travel = self.travel.as_ref().is_some_and(|travel| travel.channel == index);
                let has_jumped = if has_looped { !has_travel } else { channel.jumps_between(posed_time, time) };
                if has_jumped {
                    visit(channel.node);
                }
            }
        }
    }
}

/// The clips that a script means by a name, by a number from 1, or by nil for all. `owner` is named in errors.
fn find_clips(asset: &Model, owner: &str, clip: &Value) -> Result<Range<usize>> {
    let count = asset.clips.len();
    let index = match clip {
        Value::Nil => return Ok(0..count),
        Value::Text(name) => {
            let unknown = || Error::unknown("clip", name, asset.clips.iter().map(|clip| &clip.name));
            clip_named(asset, name).ok_or_else(unknown)?
        }
        other => {
            let number = other.to::<i64>().map_err(|_| other.mismatch("a clip's name or number"))?;
            ensure!((1..=count as i64).contains(&number), "there is no clip {number}: '{owner}' has {count}");
            number as usize - 1
        }
    };
    Ok(index..index + 1)
}

/// The index of a model's clip.
pub fn clip_named(asset: &Model, name: &str) -> Option<usize> {
    asset.clips.iter().position(|clip| *clip.name == *name)
}
