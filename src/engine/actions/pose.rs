//! Poses a model by its clips. The bones get only a new posture, and morphs, visibility and lenses are written at once.

use glam::{DQuat, DVec3};

use super::clips::ClipPlay;
use crate::engine::assets::{Model, Track};
use crate::engine::clock::Clock;
use crate::engine::lens::Zoom;
use crate::engine::math::{Time, lerp, rotation};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Range};

/// One animated value of a model, such as the weights of one mesh's morphs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PartTrack {
    /// An index into the model's parts.
    part: usize,
    track: Track,
}

/// Poses a model by a stack of clips, oldest first. Each is mixed over the result of those before it.
pub(super) fn pose_model(scene: &mut Scene, clock: &Clock, model: NodeId, stack: &[&ClipPlay]) {
    let Some(newest) = stack.last() else { return };
    let now = clock.world();
    scene.set_clip_layers(model, stack.iter().map(|play| play.layer(now)).collect());
    if stack.iter().any(|play| play.clip_set().has_tracks_beyond_pose) {
        write_tracks_beyond_pose(scene, now, model, stack);
    }

    for play in stack {
        play.visit_jumped_parts(|index| mark_jump(scene, model, index));
    }
    if stack.iter().any(|play| play.root_motion) {
        apply_root_motion(scene, now, model, stack);
    }

    // With no fade, the pose of the last clip gives way to the new one's at once.
    if newest.fade == Time::ZERO && stack.len() > 1 {
        for &index in stack.iter().flat_map(|play| &play.clip_set().nodes) {
            if let Some(part) = scene.part(model, index) {
                scene.mark_jump(part);
            }
        }
    }
}

fn apply_root_motion(scene: &mut Scene, now: Time, model: NodeId, stack: &[&ClipPlay]) {
    let mut root_motion = DVec3::ZERO;
    for play in stack {
        root_motion = root_motion.lerp(play.root_motion_since_posed() * play.weight, play.faded_in(now));
    }
    if root_motion != DVec3::ZERO && root_motion.is_finite() {
        let pose = scene.pose_mut(model);
        pose.position = pose.transform(root_motion);
    }
}

/// In a clip that leaves alone a track which another clip moves, that track is at rest.
fn write_tracks_beyond_pose(scene: &mut Scene, now: Time, model: NodeId, stack: &[&ClipPlay]) {
    let Some(newest) = stack.last() else { return };
    let plays_alone = stack.len() == 1 && newest.weight == 1.0 && !newest.is_fading(now);
    let tracks = if plays_alone { Vec::new() } else { tracks_to_mix(stack) };
    let rest: Vec<Vec<f64>> = tracks.iter().map(|track| rest_value(&newest.asset, *track)).collect();
    let mut write = |PartTrack { part, track }: PartTrack, value: &[f64]| {
        if let Some(part) = scene.part(model, part) {
            write_track(scene, part, track, value);
        }
    };

    let mut mixed = rest.clone();
    let mut sample = Vec::new();
    for play in stack {
        let mut values = rest.clone();
        for at in play.channels_beyond_pose() {
            at.channel.sample(at.time, &mut sample);
            let track = PartTrack { part: at.channel.node, track: at.channel.track };
            match tracks.binary_search(&track) {
                Ok(place) => values[place].clone_from(&sample),
                // A clip that plays alone needs no mixing.
                Err(_) => write(track, &sample),
            }
        }
        for (place, PartTrack { track, .. }) in tracks.iter().enumerate() {
            mix_track(*track, &mut values[place], &rest[place], 1.0 - play.weight);
            mix_track(*track, &mut mixed[place], &values[place], play.faded_in(now));
        }
    }
    for (track, value) in tracks.iter().zip(&mixed) {
        write(*track, value);
    }
}

/// Sorted.
fn tracks_to_mix(stack: &[&ClipPlay]) -> Vec<PartTrack> {
    let channels = stack.iter().flat_map(|play| play.channels_beyond_pose());
    let mut tracks: Vec<_> = channels.map(|at| PartTrack { part: at.channel.node, track: at.channel.track }).collect();
    tracks.sort();
    tracks.dedup();
    tracks
}

/// A camera in a file holds its cuts as keys, so it teleports. Whatever trails any other part goes on trailing it.
fn mark_jump(scene: &mut Scene, model: NodeId, index: usize) {
    let Some(part) = scene.part(model, index) else { return };
    if scene.camera(part).is_some() {
        scene.mark_teleport(part);
    } else {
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

pub fn write_track(scene: &mut Scene, part: NodeId, track: Track, value: &[f64]) {
    let positive = || Range::POSITIVE.clamp(value[0]);
    match (track, scene.camera_mut(part).map(|camera| &mut camera.lens)) {
        (Track::Position, _) => scene.pose_mut(part).position = DVec3::from_slice(value),
        (Track::Rotation, _) => scene.pose_mut(part).rotation = DQuat::from_slice(value),
        (Track::Scale, _) => scene.pose_mut(part).scale = DVec3::from_slice(value),
        (Track::Weights, _) => scene.set_morph_weights(part, value),
        // In a fade from one clip to another, visibility switches half-way.
        (Track::Visible, _) => scene.set_visible(part, value[0] >= 0.5),
        (Track::Fov, Some(lens)) => lens.zoom = Zoom::Fov(Range::FOV.clamp(value[0].to_degrees())),
        (Track::OrthoSize, Some(lens)) => lens.ortho_size = positive(),
        (Track::Near, Some(lens)) => lens.near = positive(),
        (Track::Far, Some(lens)) => lens.far = positive(),
        (Track::Fov | Track::OrthoSize | Track::Near | Track::Far, None) => {}
    }
}
