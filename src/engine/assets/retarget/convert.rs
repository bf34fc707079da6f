//! Turns a channel of the lender's into one of the model's.

use glam::{DQuat, DVec3};

use super::figure::Figure;
use super::leg::Leg;
use super::pair::{Pair, above, rest_offset, unit_of};
use crate::engine::assets::{Channel, Interpolation, Model, Track};

/// Two files rest in one pose if no bone points more than this many degrees apart.
const SAME_POSE: f64 = 1.0;
/// Two rigs have the same axes if their bones lie fewer than this many degrees apart along them, on average.
const SAME_AXES: f64 = 25.0;

pub struct Fit<'a> {
    pair: Pair<'a>,
    /// The model's size over the lender's. For a figure, that is by its legs.
    ratio: f64,
    /// Whether rotations are taken as they stand. Otherwise each is taken as a turn from the lender's pose at rest.
    is_literal: bool,
    /// Our hips, if the two rest differently. They then go where theirs go, and not merely as far.
    hips: Option<usize>,
    figure: Option<Figure>,
}

/// A rotation of theirs becomes `before * rotation * after`, and a position `before * position * scale + origin`.
struct Conversion {
    before: DQuat,
    after: DQuat,
    scale: f64,
    origin: DVec3,
}

impl<'a> Fit<'a> {
    pub fn new(from: &'a Model, to: &'a Model) -> Fit<'a> {
        let pair = Pair::new(from, to);
        let bones: Vec<(usize, usize)> = pair.inner_bones().collect();
        let offsets = || bones.iter().map(|(theirs, ours)| [rest_offset(from, *theirs), rest_offset(to, *ours)]);
        let rests_alike = offsets().all(|[theirs, ours]| theirs.angle_between(ours).to_degrees() <= SAME_POSE);
        let twist = |(theirs, ours): &(usize, usize)| {
            from.nodes[*theirs].pose.position.angle_between(to.nodes[*ours].pose.position).to_degrees()
        };
        let has_same_axes = bones.iter().map(twist).sum::<f64>() < SAME_AXES * bones.len() as f64;
        // A file of a clip alone often rests in its first frame. If its bones have the model's axes, that does not matter.
        let is_literal = !rests_alike && has_same_axes;

        let leg = Leg::find(&pair);
        let is_same_leg = leg.as_ref().is_some_and(|leg| leg.is_same_in_both(&pair));
        let is_same_rig = is_same_leg && has_same_axes;
        let figure = leg.as_ref().filter(|_| !is_same_rig).and_then(|leg| Figure::new(&pair, leg, has_same_axes));
        let length = |side: usize| offsets().map(|both| both[side].length()).sum::<f64>();
        let ratio = match &figure {
            Some(figure) => figure.ratio,
            None if is_same_leg => 1.0,
            None => length(1) / length(0),
        };
        Fit {
            ratio: Some(ratio).filter(|ratio| ratio.is_finite() && (ratio - 1.0).abs() > 1e-3).unwrap_or(1.0),
            is_literal: is_literal && figure.is_none(),
            hips: leg.map(|leg| leg.hips).filter(|_| !rests_alike),
            figure,
            pair,
        }
    }

    fn conversion(&self, theirs: usize, ours: usize) -> Conversion {
        let Pair { from, to, .. } = self.pair;
        let (their_place, their_turn) = above(from, theirs);
        let (our_place, our_turn) = above(to, ours);
        let facing = self.figure.as_ref().map_or(DQuat::IDENTITY, |figure| figure.facing);
        let is_literal = self.is_literal && self.pair.is_bone(ours);
        let is_inner = self.pair.is_inner(theirs, ours);

        let mut before = our_turn.inverse() * facing * their_turn;
        let mut after = (facing * from.anatomy().rest[theirs]).inverse() * to.anatomy().rest[ours];
        if is_literal {
            before = if is_inner { DQuat::IDENTITY } else { before };
            after = DQuat::IDENTITY;
        }
        if let Some(figure) = &self.figure
            && let Some(our_pose) = figure.our_pose.get(&ours)
        {
            after = figure.their_pose[theirs].inverse() * *our_pose;
            let our_parent = to.nodes[ours].parent.and_then(|parent| figure.our_pose.get(&parent));
            if let Some((our_parent, their_parent)) = our_parent.zip(from.nodes[theirs].parent) {
                before = our_parent.inverse() * figure.their_pose[their_parent];
            }
        }

        let scale = self.ratio * unit_of(from, theirs) / unit_of(to, ours);
        let is_hips = self.hips == Some(ours);
        let origin = if is_literal && is_inner && is_hips {
            DVec3::ZERO
        } else if is_hips || (is_literal && !is_inner) {
            let lift = DVec3::Y * self.figure.as_ref().map_or(0.0, |figure| figure.lift);
            our_place.inverse().transform_point3(facing * their_place.translation * self.ratio + lift)
        } else {
            to.nodes[ours].pose.position - before * from.nodes[theirs].pose.position * scale
        };
        Conversion { before, after, scale, origin }
    }

    pub fn channel(&self, channel: &Channel) -> Option<Channel> {
        let node = *self.pair.ours.get(&channel.node)?;
        let theirs = &self.pair.from.nodes[channel.node];
        let ours = &self.pair.to.nodes[node];
        let Conversion { before, after, scale, origin } = self.conversion(channel.node, node);
        let mut result = Channel { node, ..channel.clone() };
        for (entry, value) in result.values.chunks_exact_mut(channel.width.max(1)).enumerate() {
            let is_slope = channel.interpolation == Interpolation::Cubic && entry % 3 != 1;
            let given: Vec<f64> = value.iter().copied().map(f64::from).collect();
            let fitted: Vec<f64> = match channel.track {
                Track::Rotation => (before * DQuat::from_slice(&given) * after).to_array().into(),
                Track::Position => (before * DVec3::from_slice(&given) * scale
                    + if is_slope { DVec3::ZERO } else { origin })
                .to_array()
                .into(),
                Track::Scale => (DVec3::from_slice(&given) / theirs.pose.scale * ours.pose.scale).to_array().into(),
                Track::Weights if theirs.morphs != ours.morphs => return None,
                _ => given,
            };
            value.iter_mut().zip(fitted).for_each(|(value, fitted)| *value = fitted as f32);
        }
        result.values.iter().all(|value| value.is_finite()).then_some(result)
    }
}
