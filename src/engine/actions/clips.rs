//! The playing of one of a model's clips: its options, and where it is in time.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec3;

use super::slot::Slot;
use crate::engine::assets::{Assets, Channel, Clip, ClipRole, Model, RootMotion};
use crate::engine::clock::Clock;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::math::{Time, smoothstep};
use crate::engine::scene::Scene;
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
    /// Where it was read when the model was last posed.
    pub posed_time: f64,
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

    /// When all clips play, those that are alternatives to another are left out.
    fn playing_clips(&self) -> impl Iterator<Item = &Clip> {
        self.asset.clips[self.clips.clone()].iter().filter(|clip| self.clips.len() == 1 || !clip.is_alternative)
    }

    /// Seconds for one pass at a speed of 1.
    pub fn duration(&self) -> f64 {
        self.playing_clips().map(|clip| clip.duration).fold(0.0, f64::max)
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

    pub fn channels(&self) -> impl Iterator<Item = ChannelAt<'_>> {
        self.playing_clips().flat_map(move |clip| {
            let wraps = self.looped && clip.duration > 0.0;
            let wrapped = |time: f64| if wraps { time.rem_euclid(clip.duration) } else { time };
            let time = wrapped(self.time);
            let posed_time = wrapped(self.posed_time);
            clip.channels.iter().map(move |channel| ChannelAt { channel, time, posed_time })
        })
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
