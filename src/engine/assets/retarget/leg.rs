//! The leg that two figures stand on, found by their shape and not by their bones' names.

use std::collections::BTreeSet;

use super::pair::{Pair, local_offset};
use crate::engine::assets::Model;

/// Shares of the skeleton's height: the least for a leg, and how far above the lowest foot another foot may be.
const SHORTEST: f64 = 0.1;
const FOOT_HEIGHT: f64 = 0.15;
/// Two bones are the same if they differ by less than this share of their length.
const SAME: f64 = 0.01;

pub struct Leg {
    /// Our bone from which both the leg and the head hang.
    pub hips: usize,
    /// Theirs and ours, from the foot's lowest joint up to the one below the hips.
    pub bones: Vec<(usize, usize)>,
    /// Our head, and each node above it in the tree.
    pub spine: BTreeSet<usize>,
}

/// How high a node rests in its model.
pub fn height_of(model: &Model, node: usize) -> f64 {
    model.anatomy().places[node].translation.y
}

impl Leg {
    /// None unless our model stands along +Y on bones that the lender has too.
    pub fn find(pair: &Pair) -> Option<Leg> {
        let height = |ours: usize| height_of(pair.to, ours);
        let mut bones: Vec<usize> = pair.theirs.keys().copied().filter(|ours| pair.is_bone(*ours)).collect();
        bones.sort_by(|a, b| height(*a).total_cmp(&height(*b)));
        let head = pair.to.anatomy().head.or(bones.last().copied())?;
        let whole = height(head) - height(*bones.first()?);
        let spine: BTreeSet<usize> = pair.lineage(head).collect();
        let leg_from = |foot: &usize| {
            let hips = pair.lineage(*foot).find(|at| spine.contains(at))?;
            let inner = |ours: usize| Some((*pair.theirs.get(&ours)?, ours)).filter(|it| pair.is_inner(it.0, it.1));
            let bones = pair.lineage(*foot).take_while(|at| *at != hips).map(inner).collect::<Option<Vec<_>>>()?;
            let way = pair.to.anatomy().places[*foot].translation - pair.to.anatomy().places[hips].translation;
            let stands = -way.y > SHORTEST * whole.abs() && way.abs().max_position() == 1;
            (stands && bones.len() > 1).then(|| Leg { hips, bones, spine: spine.clone() })
        };
        let lowest = height(bones[0]);
        let feet = bones.iter().take_while(|foot| height(**foot) - lowest <= FOOT_HEIGHT * whole);
        // Of an animal's legs, the hind ones hang nearer to the root.
        feet.filter_map(leg_from).min_by_key(|leg| leg.hips)
    }

    /// Whether it has the same bones in both, along the same axes.
    pub fn is_same_in_both(&self, pair: &Pair) -> bool {
        self.bones.iter().all(|(theirs, ours)| {
            let ours = local_offset(pair.to, *ours);
            local_offset(pair.from, *theirs).distance(ours) <= SAME * ours.length()
        })
    }
}
