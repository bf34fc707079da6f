//! Finds a leg that both models stand on, by the shape of the skeleton and not by its bones' names.

use std::collections::BTreeSet;

use super::bone_map::{Bone, BoneMap, local_offset, rest_height};

/// The least length of a leg, as a share of the skeleton's height.
const SHORTEST_LEG: f64 = 0.1;
/// How far above the lowest bone a foot may be, as a share of the skeleton's height.
const HIGHEST_FOOT: f64 = 0.15;
/// Two bones are the same if they differ by less than this share of their length.
const SAME_BONE: f64 = 0.01;

pub struct Leg {
    /// The target's bone from which both the leg and the head hang.
    pub hips: usize,
    /// From the foot's lowest joint up to the one below the hips.
    pub bones: Vec<Bone>,
    /// The target's head, and each node above it in the tree.
    pub spine: BTreeSet<usize>,
}

impl Leg {
    /// None unless the target stands along +Y on bones that the source has too.
    pub fn find(map: &BoneMap) -> Option<Leg> {
        let height = |node: usize| rest_height(map.target, node);
        let mut lowest_first: Vec<usize> = map.matched_targets().filter(|node| map.is_target_bone(*node)).collect();
        lowest_first.sort_by(|a, b| height(*a).total_cmp(&height(*b)));

        let ground = height(*lowest_first.first()?);
        let head = map.target.anatomy().head.or(lowest_first.last().copied())?;
        let skeleton_height = height(head) - ground;
        let spine: BTreeSet<usize> = map.target.lineage(head).collect();

        let feet = lowest_first.into_iter().take_while(|node| height(*node) - ground <= HIGHEST_FOOT * skeleton_height);
        let legs = feet.filter_map(|foot| Leg::from_foot(map, foot, &spine, skeleton_height));
        // Of an animal's legs, the hind ones hang nearer to the root.
        legs.min_by_key(|leg| leg.hips)
    }

    /// The bones from one of the target's nodes up to the spine, if they make a leg in both models.
    fn from_foot(map: &BoneMap, foot: usize, spine: &BTreeSet<usize>, skeleton_height: f64) -> Option<Leg> {
        let hips = map.target.lineage(foot).find(|node| spine.contains(node))?;
        let mut bones = Vec::new();
        for node in map.target.lineage(foot).take_while(|node| *node != hips) {
            bones.push(map.by_target(node).filter(|bone| map.has_same_parent(*bone))?);
        }
        let transforms = &map.target.anatomy().rest_transforms;
        let hips_to_foot = transforms[foot].translation - transforms[hips].translation;
        let is_long_enough = -hips_to_foot.y > SHORTEST_LEG * skeleton_height.abs();
        let is_mostly_along_y = hips_to_foot.abs().max_position() == 1;
        (is_long_enough && is_mostly_along_y && bones.len() > 1).then(|| Leg { hips, bones, spine: spine.clone() })
    }

    /// Whether its bones have the same lengths in both models, along the same axes.
    pub fn is_same_in_both(&self, map: &BoneMap) -> bool {
        self.bones.iter().all(|bone| {
            let in_source = local_offset(map.source, bone.source);
            let in_target = local_offset(map.target, bone.target);
            in_source.distance(in_target) <= SAME_BONE * in_target.length()
        })
    }
}
