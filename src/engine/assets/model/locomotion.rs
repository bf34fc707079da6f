//! How a clip moves its model over the ground: by root motion, or by walking on the spot.

use glam::{DAffine3, DMat3, DVec3};

use super::Model;
use super::clip::{Clip, Track};

/// A clip that travels less than this share of the model's height stays in place.
const MIN_TRAVEL_SHARE: f64 = 0.02;
/// The same in the model's units, for a model with no height.
const MIN_TRAVEL: f64 = 1e-6;
/// The equal intervals that a clip is divided into, to follow its feet.
const INTERVALS: usize = 32;
/// A clip whose planted foot slides slower than this, in heights of the model a second, is no walk.
const MIN_WALK_SPEED: f64 = 0.1;

/// How a clip carries its model over the ground: along the straight line from where it starts to where it ends.
///
/// What it does across that line, such as swaying and bobbing, is no part of this.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RootMotion {
    /// Which of the clip's channels it is in.
    pub channel: usize,
    /// The line's direction in the model's space.
    pub direction: DVec3,
    /// The same vector in the space of the bone's parent.
    pub local_direction: DVec3,
    parent_to_model: DMat3,
}

impl RootMotion {
    /// The motion of the first node that travels. None for a clip that stays in place. `up` is the model's own.
    pub fn of(model: &Model, clip: &Clip, up: DVec3) -> Option<RootMotion> {
        let transforms = &model.anatomy().rest_transforms;
        let height = model.rest_bounds().size().dot(up).max(0.0);
        let least_distance = (MIN_TRAVEL_SHARE * height).max(MIN_TRAVEL);

        let mut travelling = Vec::new();
        for (index, channel) in clip.channels.iter().enumerate() {
            if channel.track != Track::Position || channel.is_constant() {
                continue;
            }
            let parent = model.nodes[channel.node].parent;
            let parent_to_model = parent.map_or(DMat3::IDENTITY, |parent| transforms[parent].matrix3);
            let over_ground = (parent_to_model * channel.displacement(clip.duration)).reject_from_normalized(up);
            let (direction, distance) = over_ground.normalize_and_length();
            let local_direction = parent_to_model.inverse() * direction;
            if distance > least_distance && local_direction.is_finite() {
                travelling.push(RootMotion { channel: index, direction, local_direction, parent_to_model });
            }
        }
        travelling.into_iter().min_by_key(|motion| clip.channels[motion.channel].node)
    }

    /// How far the model has come at a time within the clip.
    pub fn distance_at(&self, clip: &Clip, time: f64) -> f64 {
        (self.parent_to_model * clip.channels[self.channel].displacement(time)).dot(self.direction)
    }

    /// The matrix that takes the travel off a value of its channel.
    pub fn removal(&self, clip: &Clip) -> DAffine3 {
        // The distance that the model comes for a unit along each axis of the bone's parent.
        let rates = self.parent_to_model.transpose() * self.direction;
        let along = self.local_direction;
        let travel = DMat3::from_cols(along * rates.x, along * rates.y, along * rates.z);
        DAffine3::from_mat3_translation(DMat3::IDENTITY - travel, travel * clip.channels[self.channel].vector_at(0.0))
    }
}

impl Model {
    /// The speed that a clip walks at, in the model's units a second: that of its root motion, or else that at which
    /// its planted foot slides. `up` is the model's own.
    pub fn walk_speed(&self, clip: usize, up: DVec3) -> Option<f64> {
        self.anatomy().walk_speeds[clip].get_or_measure(up, || {
            let clip = &self.clips[clip];
            match RootMotion::of(self, clip, up) {
                Some(motion) => Some(motion.distance_at(clip, clip.duration) / clip.duration),
                None => self.planted_foot_speed(clip, up),
            }
        })
    }

    /// The median speed over the ground of whichever moving node is lowest.
    fn planted_foot_speed(&self, clip: &Clip, up: DVec3) -> Option<f64> {
        let seconds = clip.duration / INTERVALS as f64;
        let positions: Vec<Vec<DVec3>> =
            (0..=INTERVALS).map(|interval| self.node_positions(clip, interval as f64 * seconds)).collect();
        let slide = |interval: usize, node: usize| {
            (positions[interval + 1][node] - positions[interval][node]).reject_from_normalized(up).length()
        };

        // A rig's root lies lower than any foot, but stays where it is. So a foot is a node that moves over a third as
        // far as the one that moves most.
        let path_length = |node: usize| (0..INTERVALS).map(|interval| slide(interval, node)).sum::<f64>();
        let path_lengths: Vec<f64> = (0..self.nodes.len()).map(path_length).collect();
        let least_length = path_lengths.iter().copied().fold(0.0, f64::max) / 3.0;
        let moving: Vec<usize> = (0..self.nodes.len()).filter(|node| path_lengths[*node] > least_length).collect();

        let mut slides = Vec::new();
        for (interval, at_start) in positions[..INTERVALS].iter().enumerate() {
            let height = |node: usize| at_start[node].dot(up);
            let foot = moving.iter().min_by(|a, b| height(**a).total_cmp(&height(**b)))?;
            slides.push(slide(interval, *foot));
        }
        slides.sort_by(f64::total_cmp);
        let speed = slides[INTERVALS / 2] / seconds;
        (speed > MIN_WALK_SPEED * self.rest_bounds().size().dot(up)).then_some(speed)
    }

    /// Where each node is at a moment of a clip, in the model's space.
    fn node_positions(&self, clip: &Clip, time: f64) -> Vec<DVec3> {
        let mut poses: Vec<_> = self.nodes.iter().map(|node| node.pose).collect();
        for channel in &clip.channels {
            match channel.track {
                Track::Position => poses[channel.node].position = channel.vector_at(time),
                Track::Rotation => poses[channel.node].rotation = channel.rotation_at(time),
                _ => {}
            }
        }
        self.transforms_with(poses).into_iter().map(|transform| transform.translation).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assets::{Assets, ClipRole, Embedded};

    #[test]
    fn a_walk_has_the_speed_that_it_was_made_for() {
        let assets = Assets::new(std::rc::Rc::new(Embedded("assets/models")));
        for name in ["explorer.glb", "keeper.glb", "raptor.glb"] {
            let model = assets.model(name).unwrap();
            let speed = model.walk_speed(model.clip_for(ClipRole::Walk).unwrap(), DVec3::Y).unwrap();
            assert!((speed - 1.5).abs() < 0.1, "{name} walks at {speed}");
            assert_eq!(model.walk_speed(model.clip_for(ClipRole::Idle).unwrap(), DVec3::Y), None);
        }
    }
}
