//! A clip of one figure on a figure of another build: other proportions, bone axes, pose at rest or facing.
//!
//! Our skeleton is first posed like theirs. A bone then turns from that pose as its twin turns from theirs.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};

use super::leg::{Leg, height_of};
use super::pair::{Pair, local_offset, rest_offset};
use crate::engine::assets::Model;
use crate::engine::math::rotation;

/// Limbs that point more than this many degrees apart are posed differently, as arms in a T and in an A are.
/// Less than that is a difference of build, which stays. Backs, necks and heads differ more in their build.
const OTHER_LIMB_POSE: f64 = 20.0;
const OTHER_SPINE_POSE: f64 = 45.0;
/// A bone that seems twisted by more degrees than this has other axes than its twin.
const MOST_TWIST: f64 = 120.0;
/// Steps toward the turn that fits several bones at once.
const FITTING_STEPS: usize = 200;
/// A skin was bound in the pose at rest if no bone differs by more than this many degrees.
const SAME_POSE: f64 = 1.0;
/// Shares of a leg's length. A figure stands if its foot is less than the first above the ground, and its hips more
/// than the second above its foot.
const GROUNDED: f64 = 0.1;
const UPRIGHT: f64 = 0.75;
/// A half turn about Y.
const ABOUT_FACE: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

pub struct Figure {
    /// The rotation of each of their nodes in the pose that turns are measured from.
    pub their_pose: Vec<DQuat>,
    /// The rotation in that same pose of our hips, and of each node below them.
    pub our_pose: BTreeMap<usize, DQuat>,
    /// From the way that they face to the way that we do.
    pub facing: DQuat,
    /// The height of our hips above our foot, over theirs.
    pub ratio: f64,
    /// How much higher our hips must be for our soles to be where theirs are.
    pub lift: f64,
}

/// Each node's rotation when the skin was bound. A file often rests in a clip's first frame, but is bound standing.
///
/// Only the hips and what is below them count. Their space may be the mesh's, a quarter turn from the model's.
fn bound_pose(model: &Model, hips: usize) -> Vec<DQuat> {
    let turn_of =
        |place: DAffine3| Some(place.to_scale_rotation_translation().1.normalize()).filter(|it| it.is_finite());
    let mut locals = BTreeMap::new();
    let mut bound_hips = None;
    for skin in &model.skins {
        let binds: BTreeMap<usize, DAffine3> = skin.joints.iter().copied().collect();
        for (joint, bind) in &binds {
            let parent = model.nodes[*joint].parent.and_then(|parent| binds.get(&parent));
            locals.extend(parent.and_then(|parent| turn_of(*parent * bind.inverse())).map(|turn| (*joint, turn)));
        }
        bound_hips = bound_hips.or(binds.get(&hips).and_then(|bind| turn_of(bind.inverse())));
    }
    let differs =
        |(at, turn): (&usize, &DQuat)| rotation::degrees_between(*turn, model.nodes[*at].pose.rotation) > SAME_POSE;
    let mut pose = model.anatomy().rest.clone();
    if locals.iter().any(differs) {
        pose[hips] = bound_hips.unwrap_or(pose[hips]);
        for (at, node) in model.nodes.iter().enumerate().skip(hips + 1) {
            let local = locals.get(&at).copied().unwrap_or(node.pose.rotation);
            pose[at] = node.parent.map_or(local, |parent| pose[parent] * local);
        }
    }
    pose
}

/// From a node's parent to the node, in a pose.
fn posed_offset(model: &Model, pose: &[DQuat], node: usize) -> DVec3 {
    model.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| pose[parent]) * local_offset(model, node)
}

/// The one of `turns` that best lays each first vector along its second. Of equals, the earliest.
fn best_turn(turns: impl IntoIterator<Item = DQuat>, vectors: &[[DVec3; 2]]) -> DQuat {
    let agreement = |turn: DQuat| vectors.iter().map(|[from, to]| (turn * *from).dot(*to)).sum::<f64>();
    let better = |best: DQuat, next: DQuat| if agreement(next) > agreement(best) + 1e-9 { next } else { best };
    turns.into_iter().fold(DQuat::IDENTITY, better)
}

/// The turn that lays each first unit vector along its second, as nearly as can be.
fn fitting_turn(vectors: &[[DVec3; 2]]) -> DQuat {
    if let [[from, to]] = vectors {
        return DQuat::from_rotation_arc(*from, *to);
    }
    (0..FITTING_STEPS).fold(DQuat::IDENTITY, |turn, _| {
        let pull: DVec3 = vectors.iter().map(|[from, to]| (turn * *from).cross(*to)).sum();
        (DQuat::from_scaled_axis(pull / vectors.len() as f64) * turn).normalize()
    })
}

/// The 24 rotations that take axes onto axes.
fn quarter_turns() -> impl Iterator<Item = DQuat> {
    let about = |axis: DVec3, quarters: i32| DQuat::from_axis_angle(axis, f64::from(quarters) * FRAC_PI_2);
    let tilts = (0..4).map(move |it| about(DVec3::X, it)).chain([1, 3].map(|it| about(DVec3::Z, it)));
    tilts.flat_map(move |tilt| (0..4).map(move |it| tilt * about(DVec3::Y, it)))
}

/// The bones below the hips that two figures share.
struct Bodies<'a> {
    pair: &'a Pair<'a>,
    leg: &'a Leg,
    /// Theirs and ours.
    bones: Vec<(usize, usize)>,
    /// The same, by our parent of each.
    children: BTreeMap<usize, Vec<(usize, usize)>>,
    their_hips: usize,
    /// As [`bound_pose`] gives them.
    their_pose: Vec<DQuat>,
    own_pose: Vec<DQuat>,
}

impl Figure {
    /// `has_same_axes` says that a bone's rotation means about the same in both.
    pub fn new(pair: &Pair, leg: &Leg, has_same_axes: bool) -> Option<Figure> {
        let bodies = Bodies::new(pair, leg)?;
        let our_pose = bodies.posed_like_theirs(has_same_axes);
        let [their_leg, our_leg] = bodies.leg_heights(&our_pose)?;
        let ratio = Some(our_leg / their_leg).filter(|ratio| ratio.is_finite() && *ratio > 0.0)?;

        let depth = pair.lineage(leg.bones[0].1).count();
        let feet = || bodies.bones.iter().filter(|(_, ours)| pair.lineage(*ours).count() == depth);
        let our_foot = standing_height(pair.to, leg.hips, feet().map(|it| it.1), our_leg);
        let their_foot = standing_height(pair.from, bodies.their_hips, feet().map(|it| it.0), their_leg);
        let lift = our_foot.zip(their_foot).map_or(0.0, |(ours, theirs)| ours - ratio * theirs);
        Some(Figure { facing: bodies.facing(), their_pose: bodies.their_pose, our_pose, ratio, lift })
    }
}

impl<'a> Bodies<'a> {
    fn new(pair: &'a Pair<'a>, leg: &'a Leg) -> Option<Bodies<'a>> {
        let their_hips = *pair.theirs.get(&leg.hips)?;
        let is_below_hips = |ours: usize| pair.lineage(ours).skip(1).any(|at| at == leg.hips);
        let bones: Vec<(usize, usize)> = pair.inner_bones().filter(|(_, ours)| is_below_hips(*ours)).collect();
        let mut children = BTreeMap::<usize, Vec<(usize, usize)>>::new();
        for bone in &bones {
            children.entry(pair.to.nodes[bone.1].parent?).or_default().push(*bone);
        }
        let their_pose = bound_pose(pair.from, their_hips);
        Some(Bodies { pair, leg, bones, children, their_hips, their_pose, own_pose: bound_pose(pair.to, leg.hips) })
    }

    /// No turn or a half turn. It goes by the sides that the thighs are on, which no pose of the limbs changes.
    fn facing(&self) -> DQuat {
        let on_hips = self.children.get(&self.leg.hips).into_iter().flatten();
        let offsets =
            on_hips.map(|(theirs, ours)| [rest_offset(self.pair.from, *theirs), rest_offset(self.pair.to, *ours)]);
        best_turn([ABOUT_FACE], &offsets.map(|both| both.map(|it| it.with_y(0.0))).collect::<Vec<_>>())
    }

    fn posed_like_theirs(&self, has_same_axes: bool) -> BTreeMap<usize, DQuat> {
        let Pair { from, to, .. } = self.pair;
        let their_offset = |theirs: usize| posed_offset(from, &self.their_pose, theirs);
        let as_bound = self.bones.iter().map(|it| [posed_offset(to, &self.own_pose, it.1), their_offset(it.0)]);
        let into_their_space = best_turn(quarter_turns(), &as_bound.collect::<Vec<_>>());

        // With no skin, the lender may have no pose but its clip's first frame, so every difference is one of pose.
        let limb_limit = if from.skins.is_empty() { 0.0 } else { OTHER_LIMB_POSE };

        let mut pose = BTreeMap::<usize, DQuat>::new();
        for (ours, node) in to.nodes.iter().enumerate().skip(self.leg.hips) {
            let carried = match node.parent.filter(|parent| pose.contains_key(parent)) {
                Some(parent) => pose[&parent] * self.own_pose[parent].inverse(),
                None if ours == self.leg.hips => into_their_space,
                None => continue,
            };
            let by_shape = self.aligned(ours, carried * self.own_pose[ours], limb_limit);
            // The shape of such a pose does not tell how a limb is twisted, but axes that are the same do.
            let twin = self.pair.theirs.get(&ours).filter(|_| from.skins.is_empty() && has_same_axes);
            let by_axes = twin.map(|theirs| self.aligned(ours, self.their_pose[*theirs], OTHER_LIMB_POSE));
            let is_possible = |turn: &DQuat| rotation::degrees_between(*turn, by_shape) < MOST_TWIST;
            pose.insert(ours, by_axes.filter(is_possible).unwrap_or(by_shape).normalize());
        }
        pose
    }

    /// A rotation of our bone, turned so that its children lie as theirs do, if they are further out than the limit.
    fn aligned(&self, ours: usize, turn: DQuat, limb_limit: f64) -> DQuat {
        let Some(children) = self.children.get(&ours) else { return turn };
        let ways = children.iter().map(|(theirs, ours)| {
            let their_offset = posed_offset(self.pair.from, &self.their_pose, *theirs);
            [turn * local_offset(self.pair.to, *ours), their_offset].map(DVec3::normalize_or_zero)
        });
        let correction = fitting_turn(&ways.collect::<Vec<_>>());
        let is_spine = children.len() == 1 && self.leg.spine.contains(&ours);
        let limit = if is_spine { OTHER_SPINE_POSE } else { limb_limit };
        if rotation::degrees_between(correction, DQuat::IDENTITY) > limit { correction * turn } else { turn }
    }

    /// From the hips down to the foot, theirs and ours, when both stand as ours was bound.
    fn leg_heights(&self, our_pose: &BTreeMap<usize, DQuat>) -> Option<[f64; 2]> {
        let Pair { from, to, .. } = self.pair;
        let mut their_leg = DVec3::ZERO;
        let mut our_leg = DVec3::ZERO;
        for (theirs, ours) in &self.leg.bones {
            let parent = to.nodes[*ours].parent?;
            let into_our_pose = self.own_pose[parent] * our_pose[&parent].inverse();
            their_leg += into_our_pose * posed_offset(from, &self.their_pose, *theirs);
            our_leg += posed_offset(to, &self.own_pose, *ours);
        }
        let down = DVec3::AXES[our_leg.abs().max_position()] * our_leg.signum();
        Some([their_leg.dot(down), our_leg.dot(down)])
    }
}

/// The height of the lowest of some joints at rest, unless the figure is in the air or lies down.
fn standing_height(model: &Model, hips: usize, feet: impl Iterator<Item = usize>, leg_length: f64) -> Option<f64> {
    let foot = feet.map(|foot| height_of(model, foot)).min_by(f64::total_cmp)?;
    (foot < GROUNDED * leg_length && height_of(model, hips) - foot > UPRIGHT * leg_length).then_some(foot)
}
