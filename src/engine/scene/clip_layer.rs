//! A model's main clips at one moment, and the pose that they give a part.

use std::ops::Range;
use std::rc::Rc;

use glam::{DQuat, DVec3};

use crate::engine::assets::{ClipSet, Model, PoseRange, PoseTracks, RootMotion, TrackSource};
use crate::engine::math::{Pose, lerp, rotation};

/// One of the clips that pose a model. Each is mixed over the result of those before it.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipLayer {
    /// The model's own, or a copy with another file's clips.
    pub asset: Rc<Model>,
    /// Indices into the asset's clips: one, all or none.
    pub clips: Range<usize>,
    /// Seconds into the clips.
    pub time: f64,
    /// Whether `time` has yet to be wrapped round at the end of each clip.
    pub wraps: bool,
    /// How far the clip takes the model from its rest pose.
    pub weight: f64,
    /// How far it has replaced the layers before it, from 0 to 1.
    pub faded_in: f64,
    /// The travel that is taken off the root bone.
    pub travel: Option<RootMotion>,
}

impl ClipLayer {
    pub(super) fn clip_set(&self) -> &ClipSet {
        self.asset.clip_set(&self.clips)
    }

    pub(super) fn has_clips_of(&self, other: &ClipLayer) -> bool {
        self.asset == other.asset && self.clips == other.clips
    }

    /// The poses that it gives a part at any time, at full weight.
    pub(super) fn pose_range(&self, part: usize) -> PoseRange {
        let mut range = self.clip_set().pose_range(&self.asset, part);
        if let Some(travel) = &self.travel
            && let clip = &self.asset.clips[self.clips.start]
            && clip.channels[travel.channel].node == part
        {
            range.position = range.position.transformed(&travel.removal(clip));
        }
        range
    }

    #[inline]
    fn vector(&self, source: TrackSource<DVec3>) -> DVec3 {
        let (clip, index) = match source {
            TrackSource::Constant(vector) => return vector,
            TrackSource::Keyed { clip, channel } => (&self.asset.clips[clip], channel),
        };
        let time = clip.time_within(self.time, self.wraps);
        let vector = clip.channels[index].vector_at(time);
        match &self.travel {
            Some(travel) if travel.channel == index => vector - travel.local_direction * travel.distance_at(clip, time),
            _ => vector,
        }
    }

    #[inline]
    fn rotation(&self, source: TrackSource<DQuat>) -> DQuat {
        match source {
            TrackSource::Constant(rotation) => rotation,
            TrackSource::Keyed { clip, channel } => {
                let clip = &self.asset.clips[clip];
                clip.channels[channel].rotation_at(clip.time_within(self.time, self.wraps))
            }
        }
    }

    /// `pose`, with this layer's value in each track that it animates.
    #[inline]
    fn written_over(&self, tracks: &PoseTracks, pose: &Pose) -> Pose {
        Pose {
            position: tracks.position.map_or(pose.position, |source| self.vector(source)),
            rotation: tracks.rotation.map_or(pose.rotation, |source| self.rotation(source)),
            scale: tracks.scale.map_or(pose.scale, |source| self.vector(source)),
        }
    }
}

/// Which tracks of a part's pose are animated.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct AnimatedTracks {
    position: bool,
    rotation: bool,
    scale: bool,
}

impl AnimatedTracks {
    /// By any of the layers. `part` is an index into the model's parts.
    pub fn of(layers: &[ClipLayer], part: usize) -> AnimatedTracks {
        let mut animated = AnimatedTracks::default();
        for tracks in layers.iter().filter_map(|layer| layer.clip_set().pose_tracks(part)) {
            animated.position |= tracks.position.is_some();
            animated.rotation |= tracks.rotation.is_some();
            animated.scale |= tracks.scale.is_some();
        }
        animated
    }

    pub fn any(self) -> bool {
        self != AnimatedTracks::default()
    }

    pub fn includes(self, other: AnimatedTracks) -> bool {
        (self.position || !other.position) && (self.rotation || !other.rotation) && (self.scale || !other.scale)
    }

    /// The tracks of `animated` that are among these, and the rest of `other`.
    pub fn choose(self, animated: &Pose, other: &Pose) -> Pose {
        Pose {
            position: if self.position { animated.position } else { other.position },
            rotation: if self.rotation { animated.rotation } else { other.rotation },
            scale: if self.scale { animated.scale } else { other.scale },
        }
    }
}

/// The pose that layers, oldest first, give a part. A track that none of them animates keeps its `stored` value. In a
/// layer that leaves alone a track which another animates, that track is at rest.
#[inline]
pub(super) fn mixed_pose(layers: &[ClipLayer], part: usize, stored: &Pose) -> Pose {
    if let [only] = layers
        && only.weight == 1.0
        && only.faded_in == 1.0
    {
        return only.clip_set().pose_tracks(part).map_or(*stored, |tracks| only.written_over(tracks, stored));
    }
    let Some(newest) = layers.last() else { return *stored };
    let rest = &newest.asset.nodes[part].pose;
    let mut mixed = *rest;
    for layer in layers {
        let in_clip = layer.clip_set().pose_tracks(part).map_or(*rest, |tracks| layer.written_over(tracks, rest));
        let weighted = mix(&in_clip, rest, 1.0 - layer.weight);
        mixed = mix(&mixed, &weighted, layer.faded_in);
    }
    AnimatedTracks::of(layers, part).choose(&mixed, stored)
}

/// Unlike [`Pose::lerp`], it keeps to the bit a number that the two poses share.
fn mix(from: &Pose, to: &Pose, share: f64) -> Pose {
    let mix_vectors = |from: DVec3, to: DVec3| {
        DVec3::new(lerp(from.x, to.x, share), lerp(from.y, to.y, share), lerp(from.z, to.z, share))
    };
    Pose {
        position: mix_vectors(from.position, to.position),
        rotation: rotation::slerp(from.rotation, to.rotation, share),
        scale: mix_vectors(from.scale, to.scale),
    }
}
