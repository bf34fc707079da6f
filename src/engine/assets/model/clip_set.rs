//! The clips that one `play` plays together, with their channels sorted by what a tick and a pose must do with them.

use std::cell::OnceCell;
use std::ops::Range;

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::{Channel, Clip, Model, PoseRange, RotationRange, Track};
use crate::engine::math::Bounds;

/// One of a model's clips, all of them, or none.
#[derive(Debug, Default)]
pub struct ClipSet {
    /// When all clips play, those that are alternatives to another are left out.
    pub members: Vec<SetMember>,
    /// Seconds for one pass of the longest.
    pub duration: f64,
    /// The nodes of which any track is animated, in order.
    pub nodes: Vec<usize>,
    /// Whether any morph, visibility or lens is.
    pub has_tracks_beyond_pose: bool,
    pose_tracks: FxHashMap<usize, PoseTracks>,
    pose_ranges: OnceCell<FxHashMap<usize, PoseRange>>,
}

/// One clip of a set, with the indices of its few channels that need attention in every tick.
#[derive(Debug)]
pub struct SetMember {
    /// An index into the model's clips.
    pub clip: usize,
    /// Those of morphs, visibility and lenses.
    pub beyond_pose: Vec<usize>,
    /// Those that move something by a jump within the clip.
    pub jumping: Vec<usize>,
    /// Those that do so from the clip's end back to its start.
    pub jumping_when_looped: Vec<usize>,
}

/// Where a node's pose comes from. A track that no clip of the set animates is None.
#[derive(Debug, Clone, Copy, Default)]
pub struct PoseTracks {
    pub position: Option<TrackSource<DVec3>>,
    pub rotation: Option<TrackSource<DQuat>>,
    pub scale: Option<TrackSource<DVec3>>,
}

#[derive(Debug, Clone, Copy)]
pub enum TrackSource<T> {
    Constant(T),
    /// Indices into the model's clips, and into that clip's channels.
    Keyed {
        clip: usize,
        channel: usize,
    },
}

/// The sets of one model. Each is made when it is first played.
#[derive(Debug)]
pub(super) struct ClipSets {
    of_each: Vec<OnceCell<Box<ClipSet>>>,
    of_all: OnceCell<Box<ClipSet>>,
    of_none: ClipSet,
}

impl Model {
    /// `clips` are indices into the model's clips: one, all or none.
    #[inline]
    pub fn clip_set(&self, clips: &Range<usize>) -> &ClipSet {
        let sets = self.clip_sets.get_or_init(|| ClipSets {
            of_each: self.clips.iter().map(|_| OnceCell::new()).collect(),
            of_all: OnceCell::new(),
            of_none: ClipSet::default(),
        });
        let set = match clips.len() {
            0 => return &sets.of_none,
            1 => &sets.of_each[clips.start],
            _ => &sets.of_all,
        };
        set.get_or_init(|| Box::new(ClipSet::of(self, clips)))
    }
}

impl ClipSet {
    fn of(model: &Model, clips: &Range<usize>) -> ClipSet {
        let mut set = ClipSet::default();
        for index in clips.clone() {
            let clip = &model.clips[index];
            if clips.len() == 1 || !clip.is_alternative {
                set.add(index, clip);
            }
        }
        set.nodes.sort();
        set.nodes.dedup();
        set
    }

    /// Of two channels for one track, the later counts.
    fn add(&mut self, clip_index: usize, clip: &Clip) {
        let mut beyond_pose = Vec::new();
        for (index, channel) in clip.channels.iter().enumerate() {
            self.nodes.push(channel.node);
            let tracks = self.pose_tracks.entry(channel.node).or_default();
            match channel.track {
                Track::Position => tracks.position = Some(source(clip, clip_index, index, Channel::vector_at)),
                Track::Rotation => tracks.rotation = Some(source(clip, clip_index, index, Channel::rotation_at)),
                Track::Scale => tracks.scale = Some(source(clip, clip_index, index, Channel::vector_at)),
                _ => beyond_pose.push(index),
            }
        }
        self.duration = self.duration.max(clip.duration);
        self.has_tracks_beyond_pose |= !beyond_pose.is_empty();
        self.members.push(SetMember {
            clip: clip_index,
            beyond_pose,
            jumping: moving_channels(clip, Channel::has_jump),
            jumping_when_looped: moving_channels(clip, Channel::jumps_when_looped),
        });
    }

    /// None if no track of the node is animated.
    #[inline]
    pub fn pose_tracks(&self, node: usize) -> Option<&PoseTracks> {
        self.pose_tracks.get(&node)
    }

    /// The poses that these clips of `model` give a node. A track that they leave alone is at rest.
    pub fn pose_range(&self, model: &Model, node: usize) -> PoseRange {
        let ranges = self
            .pose_ranges
            .get_or_init(|| self.nodes.iter().map(|node| (*node, self.find_range(model, *node))).collect());
        ranges.get(&node).copied().unwrap_or_else(|| PoseRange::of(&model.nodes[node].pose))
    }

    fn find_range(&self, model: &Model, node: usize) -> PoseRange {
        let tracks = self.pose_tracks[&node];
        let rest = PoseRange::of(&model.nodes[node].pose);
        let vector_range = |source| match source {
            TrackSource::Constant(vector) => Bounds::around([vector]),
            TrackSource::Keyed { clip, channel } => model.clips[clip].channels[channel].vector_range(),
        };
        let rotation_range = |source| match source {
            TrackSource::Constant(rotation) => RotationRange::of(rotation),
            TrackSource::Keyed { clip, channel } => model.clips[clip].channels[channel].rotation_range(),
        };
        PoseRange {
            position: tracks.position.map_or(rest.position, vector_range),
            rotation: tracks.rotation.map_or(rest.rotation, rotation_range),
            scale: tracks.scale.map_or(rest.scale, vector_range),
        }
    }
}

/// `value_at` reads a channel of that kind.
fn source<T>(clip: &Clip, clip_index: usize, index: usize, value_at: fn(&Channel, f64) -> T) -> TrackSource<T> {
    let channel = &clip.channels[index];
    if channel.is_constant() {
        return TrackSource::Constant(value_at(channel, 0.0));
    }
    TrackSource::Keyed { clip: clip_index, channel: index }
}

/// The indices of the channels that pass a test, among those that change and are not of visibility.
fn moving_channels(clip: &Clip, passes: fn(&Channel) -> bool) -> Vec<usize> {
    let counts = |channel: &Channel| channel.track != Track::Visible && !channel.is_constant() && passes(channel);
    (0..clip.channels.len()).filter(|index| counts(&clip.channels[*index])).collect()
}
