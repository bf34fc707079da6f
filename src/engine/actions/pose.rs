//! Samples a model's clips, mixes them, and writes the result to the model's parts.

use glam::{DQuat, DVec3};

use super::clips::{ChannelAt, ClipPlay};
use crate::engine::assets::{Model, Track};
use crate::engine::clock::Clock;
use crate::engine::lens::Zoom;
use crate::engine::math::{Time, lerp, rotation};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Range};

/// One animated value of a model, such as the rotation of one bone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PartTrack {
    /// An index into the model's parts.
    part: usize,
    track: Track,
}

/// Poses a model by a stack of clips, oldest first. Each is mixed over the result of those before it.
pub(super) fn pose_model(scene: &mut Scene, clock: &Clock, model: NodeId, parts: &[NodeId], stack: &[&ClipPlay]) {
    let Some(newest) = stack.last() else { return };
    let last_tick = clock.world_at(clock.before());
    let plays_alone = stack.len() == 1 && newest.weight == 1.0 && !newest.is_fading(last_tick);
    let tracks = if plays_alone { Vec::new() } else { tracks_to_mix(stack) };
    let rest: Vec<Vec<f64>> = tracks.iter().map(|track| rest_value(&newest.asset, *track)).collect();

    let mut mixed = rest.clone();
    let mut root_motion = DVec3::ZERO;
    let mut sample = Vec::new();
    for play in stack {
        let mut values = rest.clone();
        for (index, at) in play.channels().enumerate() {
            let channel = at.channel;
            let has_travel = sample_on_the_spot(play, index, &at, &mut sample);
            match tracks.binary_search(&PartTrack { part: channel.node, track: channel.track }) {
                Ok(place) => values[place].clone_from(&sample),
                // A clip that plays alone needs no mixing.
                Err(_) => write_track(scene, parts[channel.node], channel.track, &sample),
            }
            if has_jumped(play, &at, has_travel) && channel.track != Track::Visible {
                mark_jump(scene, parts[channel.node]);
            }
        }
        let faded_in = play.faded_in(clock.world());
        root_motion = root_motion.lerp(play.root_motion_since_posed() * play.weight, faded_in);
        for (place, PartTrack { track, .. }) in tracks.iter().enumerate() {
            mix_track(*track, &mut values[place], &rest[place], 1.0 - play.weight);
            mix_track(*track, &mut mixed[place], &values[place], faded_in);
        }
    }

    if root_motion != DVec3::ZERO && root_motion.is_finite() {
        let pose = scene.pose_mut(model);
        pose.position = pose.transform(root_motion);
    }
    // With no fade, the pose of the last clip gives way to the new one's at once.
    let is_sudden = newest.fade == Time::ZERO && stack.len() > 1;
    for (PartTrack { part, track }, value) in tracks.iter().zip(&mixed) {
        write_track(scene, parts[*part], *track, value);
        if is_sudden && scene.get(parts[*part]).is_some() {
            scene.mark_jump(parts[*part]);
        }
    }
}

/// Every track that any of the clips moves, sorted. In a clip that leaves such a track alone, it is at rest.
fn tracks_to_mix(stack: &[&ClipPlay]) -> Vec<PartTrack> {
    let channels = stack.iter().flat_map(|play| play.channels());
    let mut tracks: Vec<_> = channels.map(|at| PartTrack { part: at.channel.node, track: at.channel.track }).collect();
    tracks.sort();
    tracks.dedup();
    tracks
}

/// Samples a clip's channel number `index`. Returns whether it holds the clip's travel, which is then taken off.
fn sample_on_the_spot(play: &ClipPlay, index: usize, at: &ChannelAt, sample: &mut Vec<f64>) -> bool {
    at.channel.sample(at.time, sample);
    let Some(travel) = play.travel.filter(|travel| travel.channel == index) else { return false };
    let distance = travel.distance_at(&play.asset.clips[play.clips.start], at.time);
    (DVec3::from_slice(sample) - travel.local_direction * distance).write_to_slice(sample);
    true
}

/// Whether a channel's value has jumped since the model was last posed.
fn has_jumped(play: &ClipPlay, at: &ChannelAt, has_travel: bool) -> bool {
    // The channel's time wraps round and the clip's does not, so they move by different amounts at a loop's end.
    let has_looped = (at.time - at.posed_time - (play.time - play.posed_time)).abs() > 1e-9;
    if has_looped {
        !has_travel && at.channel.jumps_when_looped()
    } else {
        at.channel.jumps_between(at.posed_time, at.time)
    }
}

/// A camera in a file holds its cuts as keys, so it teleports. Whatever trails any other part goes on trailing it.
fn mark_jump(scene: &mut Scene, part: NodeId) {
    if scene.camera(part).is_some() {
        scene.mark_teleport(part);
    } else if scene.get(part).is_some() {
        scene.mark_jump(part);
    }
}

fn rest_value(model: &Model, PartTrack { part, track }: PartTrack) -> Vec<f64> {
    let node = &model.nodes[part];
    let lens = node.lens.clone().unwrap_or_default();
    match track {
        Track::Position => node.pose.position.to_array().into(),
        Track::Rotation => node.pose.rotation.to_array().into(),
        Track::Scale => node.pose.scale.to_array().into(),
        Track::Weights => node.weights.clone(),
        Track::Visible => vec![f64::from(!node.is_hidden)],
        Track::Fov => vec![lens.fov(1.0).to_radians()],
        Track::OrthoSize => vec![lens.ortho_size],
        Track::Near => vec![lens.near],
        Track::Far => vec![lens.far],
    }
}

/// Takes a track's value `weight` of the way to another.
pub fn mix_track(track: Track, value: &mut [f64], other: &[f64], weight: f64) {
    if track == Track::Rotation {
        rotation::slerp(DQuat::from_slice(value), DQuat::from_slice(other), weight).write_to_slice(value);
        return;
    }
    for (number, other) in value.iter_mut().zip(other) {
        *number = lerp(*number, *other, weight);
    }
}

/// Writes a track's value to a part, unless the part has been destroyed.
pub fn write_track(scene: &mut Scene, part: NodeId, track: Track, value: &[f64]) {
    if scene.get(part).is_none() {
        return;
    }
    let positive = || Range::POSITIVE.clamp(value[0]);
    match (track, scene.camera_mut(part).map(|camera| &mut camera.lens)) {
        (Track::Position, _) => scene.pose_mut(part).position = DVec3::from_slice(value),
        (Track::Rotation, _) => scene.pose_mut(part).rotation = DQuat::from_slice(value),
        (Track::Scale, _) => scene.pose_mut(part).scale = DVec3::from_slice(value),
        (Track::Weights, _) => {
            let Some(mesh) = &mut scene.node_mut(part).part else { return };
            for (weight, new) in mesh.weights.iter_mut().zip(value) {
                *weight = *new;
            }
        }
        // In a fade from one clip to another, visibility switches half-way.
        (Track::Visible, _) => scene.node_mut(part).visible = value[0] >= 0.5,
        (Track::Fov, Some(lens)) => lens.zoom = Zoom::Fov(Range::FOV.clamp(value[0].to_degrees())),
        (Track::OrthoSize, Some(lens)) => lens.ortho_size = positive(),
        (Track::Near, Some(lens)) => lens.near = positive(),
        (Track::Far, Some(lens)) => lens.far = positive(),
        (Track::Fov | Track::OrthoSize | Track::Near | Track::Far, None) => {}
    }
}
