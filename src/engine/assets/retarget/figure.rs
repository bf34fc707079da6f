//! Matches two standing figures that differ in their proportions, bone axes, pose at rest or facing.
//!
//! The target is first posed like the source. Each of its bones then turns from that pose as its counterpart turns from
//! the source's. A pose here is the rotation of each node in the model's space.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};

use super::bone_map::{Bone, BoneMap, local_offset, rest_height, rest_offset};
use super::leg::Leg;
use crate::engine::assets::Model;
use crate::engine::math::rotation::degrees_between;

/// Limbs that point more than this many degrees apart are posed differently, as arms in a T and in an A are.
/// Less than that is a difference of build, which stays.
const LIMB_BUILD_DEGREES: f64 = 20.0;
/// The same for backs, necks and heads, which differ more in their build.
const SPINE_BUILD_DEGREES: f64 = 45.0;
/// A bone that seems twisted by more degrees than this has other axes than its counterpart.
const MAX_TWIST_DEGREES: f64 = 120.0;
/// A skin was bound in the pose at rest if no bone differs by more than this many degrees.
const SAME_POSE_DEGREES: f64 = 1.0;
/// Steps toward the rotation that fits several bones at once.
const FITTING_STEPS: usize = 200;
/// One rotation fits better than another only by more than this, so that rounding breaks no tie.
const FIT_TOLERANCE: f64 = 1e-9;
/// Shares of a leg's length. A figure stands if its foot is less than the first above the ground, and its hips more
/// than the second above its foot.
const HIGHEST_STANDING_FOOT: f64 = 0.1;
const LOWEST_STANDING_HIPS: f64 = 0.75;
const HALF_TURN_ABOUT_Y: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

pub struct FigureMatch {
    /// The pose of the source that turns are measured from.
    pub source_pose: Vec<DQuat>,
    /// The target in that same pose: its hips, and each node below them in the tree.
    pub target_pose: BTreeMap<usize, DQuat>,
    /// From the way that the source faces to the way that the target does.
    pub facing: DQuat,
    /// The height of the target's hips above its foot, over that of the source's.
    pub leg_ratio: f64,
    /// How much higher the target's hips must be, for its soles to be where the source's are.
    pub lift: f64,
}

impl FigureMatch {
    /// `have_same_axes` says that a bone's rotation means about the same in both.
    pub fn new(map: &BoneMap, leg: &Leg, have_same_axes: bool) -> Option<FigureMatch> {
        let skeletons = Skeletons::new(map, leg)?;
        let target_pose = skeletons.target_posed_like_source(have_same_axes);
        let heights = skeletons.leg_heights(&target_pose)?;
        let leg_ratio = heights.target / heights.source;
        if !leg_ratio.is_finite() || leg_ratio <= 0.0 {
            return None;
        }
        let lift = skeletons.lift(&heights, leg_ratio).unwrap_or(0.0);
        Some(FigureMatch {
            facing: skeletons.facing(),
            source_pose: skeletons.source_pose,
            target_pose,
            leg_ratio,
            lift,
        })
    }
}

/// What the two figures share, from the hips on.
struct Skeletons<'a> {
    map: &'a BoneMap<'a>,
    leg: &'a Leg,
    hips: Bone,
    /// Those below the hips in the tree.
    bones: Vec<Bone>,
    /// The same bones, by their parents in the target.
    children: BTreeMap<usize, Vec<Bone>>,
    /// As [`bind_pose`] gives them.
    source_pose: Vec<DQuat>,
    target_bind_pose: Vec<DQuat>,
}

/// From the hips down to the foot.
struct LegHeights {
    source: f64,
    target: f64,
}

impl<'a> Skeletons<'a> {
    fn new(map: &'a BoneMap<'a>, leg: &'a Leg) -> Option<Skeletons<'a>> {
        let hips = map.by_target(leg.hips)?;
        let is_below_hips = |bone: &Bone| map.target.lineage(bone.target).skip(1).any(|node| node == hips.target);
        let bones: Vec<Bone> = map.comparable_bones().filter(is_below_hips).collect();
        let mut children = BTreeMap::<usize, Vec<Bone>>::new();
        for bone in &bones {
            children.entry(map.target.nodes[bone.target].parent?).or_default().push(*bone);
        }
        let source_pose = bind_pose(map.source, hips.source);
        let target_bind_pose = bind_pose(map.target, hips.target);
        Some(Skeletons { map, leg, hips, bones, children, source_pose, target_bind_pose })
    }

    /// From a bone's parent to the bone, in the source's pose.
    fn source_offset(&self, bone: &Bone) -> DVec3 {
        posed_offset(self.map.source, &self.source_pose, bone.source)
    }

    /// From a bone's parent to the bone, as the target was bound.
    fn target_offset(&self, bone: &Bone) -> DVec3 {
        posed_offset(self.map.target, &self.target_bind_pose, bone.target)
    }

    /// No turn or a half turn. It goes by the sides that the thighs are on, which no pose of the limbs changes.
    fn facing(&self) -> DQuat {
        let mut alignments = Vec::new();
        for bone in self.children.get(&self.hips.target).into_iter().flatten() {
            let from = rest_offset(self.map.source, bone.source).with_y(0.0);
            let to = rest_offset(self.map.target, bone.target).with_y(0.0);
            alignments.push(Alignment { from, to });
        }
        best_rotation([HALF_TURN_ABOUT_Y], &alignments)
    }

    fn target_posed_like_source(&self, have_same_axes: bool) -> BTreeMap<usize, DQuat> {
        // The two may have been bound in spaces that are some quarter turns apart.
        let as_bound = |bone: &Bone| Alignment { from: self.target_offset(bone), to: self.source_offset(bone) };
        let into_source_space = best_rotation(quarter_turns(), &self.bones.iter().map(as_bound).collect::<Vec<_>>());

        // With no skin, the source may have no pose but its clip's first frame, so every difference is one of pose.
        let source_has_skin = !self.map.source.skins.is_empty();
        let limb_degrees = if source_has_skin { LIMB_BUILD_DEGREES } else { 0.0 };

        let mut pose = BTreeMap::<usize, DQuat>::new();
        for (index, node) in self.map.target.nodes.iter().enumerate().skip(self.hips.target) {
            // How far the node's parent has been turned from its bind pose.
            let inherited_turn = match node.parent {
                Some(parent) if pose.contains_key(&parent) => pose[&parent] * self.target_bind_pose[parent].inverse(),
                _ if index == self.hips.target => into_source_space,
                _ => continue,
            };
            let mut rotation = self.aligned(index, inherited_turn * self.target_bind_pose[index], limb_degrees);

            // The shape of a first frame does not tell how a limb is twisted, but axes that are the same do.
            if !source_has_skin
                && have_same_axes
                && let Some(bone) = self.map.by_target(index)
            {
                let by_axes = self.aligned(index, self.source_pose[bone.source], LIMB_BUILD_DEGREES);
                if degrees_between(by_axes, rotation) < MAX_TWIST_DEGREES {
                    rotation = by_axes;
                }
            }
            pose.insert(index, rotation.normalize());
        }
        pose
    }

    /// A rotation of one of the target's nodes, corrected so that its children lie as they do in the source. A
    /// correction of no more than `limb_degrees` is a difference of build, and is not made.
    fn aligned(&self, node: usize, rotation: DQuat, limb_degrees: f64) -> DQuat {
        let Some(children) = self.children.get(&node) else { return rotation };
        let alignment_of = |child: &Bone| Alignment {
            from: (rotation * local_offset(self.map.target, child.target)).normalize_or_zero(),
            to: self.source_offset(child).normalize_or_zero(),
        };
        let correction = fitted_rotation(&children.iter().map(alignment_of).collect::<Vec<_>>());
        let is_spine = children.len() == 1 && self.leg.spine.contains(&node);
        let build_degrees = if is_spine { SPINE_BUILD_DEGREES } else { limb_degrees };
        if degrees_between(correction, DQuat::IDENTITY) > build_degrees { correction * rotation } else { rotation }
    }

    /// Measured with both figures standing as the target was bound.
    fn leg_heights(&self, target_pose: &BTreeMap<usize, DQuat>) -> Option<LegHeights> {
        let mut source_leg = DVec3::ZERO;
        let mut target_leg = DVec3::ZERO;
        for bone in &self.leg.bones {
            let parent = self.map.target.nodes[bone.target].parent?;
            let into_bind_pose = self.target_bind_pose[parent] * target_pose[&parent].inverse();
            source_leg += into_bind_pose * self.source_offset(bone);
            target_leg += self.target_offset(bone);
        }
        let down = DVec3::AXES[target_leg.abs().max_position()] * target_leg.signum();
        Some(LegHeights { source: source_leg.dot(down), target: target_leg.dot(down) })
    }

    /// How much higher the target's foot joints are above the ground than the source's, once that is scaled to the
    /// target's size. None unless both rest standing.
    fn lift(&self, legs: &LegHeights, leg_ratio: f64) -> Option<f64> {
        let depth_in_tree = |bone: &Bone| self.map.target.lineage(bone.target).count();
        let foot_depth = depth_in_tree(&self.leg.bones[0]);
        let feet = self.bones.iter().filter(|bone| depth_in_tree(bone) == foot_depth);
        let source_feet = feet.clone().map(|foot| foot.source);
        let target_feet = feet.map(|foot| foot.target);
        let source_foot = standing_foot_height(self.map.source, self.hips.source, source_feet, legs.source)?;
        let target_foot = standing_foot_height(self.map.target, self.hips.target, target_feet, legs.target)?;
        Some(target_foot - leg_ratio * source_foot)
    }
}

/// The height of the lowest foot at rest. None if the figure is in the air, or lies down.
fn standing_foot_height(model: &Model, hips: usize, feet: impl Iterator<Item = usize>, leg_height: f64) -> Option<f64> {
    let foot = feet.map(|foot| rest_height(model, foot)).min_by(f64::total_cmp)?;
    let is_on_ground = foot < HIGHEST_STANDING_FOOT * leg_height;
    let is_upright = rest_height(model, hips) - foot > LOWEST_STANDING_HIPS * leg_height;
    (is_on_ground && is_upright).then_some(foot)
}

/// The pose in which the skin was bound. A file often rests in a clip's first frame, but is bound standing.
///
/// Only the hips and what is below them count. Their space may be the mesh's, a quarter turn from the model's.
fn bind_pose(model: &Model, hips: usize) -> Vec<DQuat> {
    // Each joint's rotation in its parent's space.
    let mut local_rotations = BTreeMap::new();
    let mut hips_rotation = None;
    for skin in &model.skins {
        let inverse_binds: BTreeMap<usize, DAffine3> =
            skin.joints.iter().map(|joint| (joint.node, joint.inverse_bind)).collect();
        for (node, inverse_bind) in &inverse_binds {
            if let Some(parent) = model.nodes[*node].parent
                && let Some(parent_inverse_bind) = inverse_binds.get(&parent)
                && let Some(rotation) = rotation_of(*parent_inverse_bind * inverse_bind.inverse())
            {
                local_rotations.insert(*node, rotation);
            }
        }
        if hips_rotation.is_none() {
            hips_rotation = inverse_binds.get(&hips).and_then(|inverse_bind| rotation_of(inverse_bind.inverse()));
        }
    }

    let mut pose = model.anatomy().rest_rotations.clone();
    let differs_from_rest = local_rotations
        .iter()
        .any(|(node, rotation)| degrees_between(*rotation, model.nodes[*node].pose.rotation) > SAME_POSE_DEGREES);
    if differs_from_rest {
        pose[hips] = hips_rotation.unwrap_or(pose[hips]);
        for (index, node) in model.nodes.iter().enumerate().skip(hips + 1) {
            let local = local_rotations.get(&index).copied().unwrap_or(node.pose.rotation);
            pose[index] = node.parent.map_or(local, |parent| pose[parent] * local);
        }
    }
    pose
}

/// None for a flattened transform.
fn rotation_of(transform: DAffine3) -> Option<DQuat> {
    let (_, rotation, _) = transform.to_scale_rotation_translation();
    let rotation = rotation.normalize();
    rotation.is_finite().then_some(rotation)
}

/// From a node's parent to the node, in a pose.
fn posed_offset(model: &Model, pose: &[DQuat], node: usize) -> DVec3 {
    model.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| pose[parent]) * local_offset(model, node)
}

/// A vector that a rotation should lay along another.
struct Alignment {
    from: DVec3,
    to: DVec3,
}

/// Of no rotation and the candidates, the one that best meets the alignments. Of equals, the earliest.
fn best_rotation(candidates: impl IntoIterator<Item = DQuat>, alignments: &[Alignment]) -> DQuat {
    let fit =
        |rotation: DQuat| alignments.iter().map(|Alignment { from, to }| (rotation * *from).dot(*to)).sum::<f64>();
    let mut best = DQuat::IDENTITY;
    for candidate in candidates {
        if fit(candidate) > fit(best) + FIT_TOLERANCE {
            best = candidate;
        }
    }
    best
}

/// The rotation that meets some alignments of unit vectors as nearly as any can.
fn fitted_rotation(alignments: &[Alignment]) -> DQuat {
    if let [only] = alignments {
        return DQuat::from_rotation_arc(only.from, only.to);
    }
    let mut rotation = DQuat::IDENTITY;
    for _ in 0..FITTING_STEPS {
        let torque: DVec3 = alignments.iter().map(|Alignment { from, to }| (rotation * *from).cross(*to)).sum();
        rotation = (DQuat::from_scaled_axis(torque / alignments.len() as f64) * rotation).normalize();
    }
    rotation
}

/// The 24 rotations that take axes onto axes: six ways to point Y, and four turns about it.
fn quarter_turns() -> Vec<DQuat> {
    let about = |axis: DVec3, quarters: i32| DQuat::from_axis_angle(axis, f64::from(quarters) * FRAC_PI_2);
    let tilts = [
        about(DVec3::X, 0),
        about(DVec3::X, 1),
        about(DVec3::X, 2),
        about(DVec3::X, 3),
        about(DVec3::Z, 1),
        about(DVec3::Z, 3),
    ];
    let mut rotations = Vec::new();
    for tilt in tilts {
        for quarters in 0..4 {
            rotations.push(tilt * about(DVec3::Y, quarters));
        }
    }
    rotations
}
