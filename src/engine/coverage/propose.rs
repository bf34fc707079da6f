//! The set-ups that a crew would shoot for a moment of dialogue: masters, two-shots, and singles from each side.

use glam::DVec3;

use super::proposer::Proposer;
use super::singles::MEDIUM;
use super::{Offer, SetUp, ShotNeeds, Talk};
use crate::engine::shots::Framing;
use crate::engine::value::{NodeId, Text};
use crate::engine::world::World;

/// How many of those who are not talking are left out of the master, one at a time, if it cannot show them all.
const MAX_LEFT_OUT: usize = 4;
/// A two-shot's lenses in millimetres, in the order that they are tried. The first is its default.
const TWO_SHOT_LENSES: [i64; 4] = [50, 35, 28, 24];
/// Its azimuths. In a tall picture the two actors must stand one behind the other.
const TWO_SHOT_AZIMUTHS: &[i64] = &[0, 35, -35];
const TALL_TWO_SHOT_AZIMUTHS: &[i64] = &[55, -55];
/// The lens that a shot over a shoulder takes if its own has no room.
const SHORT_SHOULDER_LENS: i64 = 35;

/// Adds to the `offers` the set-ups that a moment lacks. The world must be a copy.
pub fn propose(world: &mut World, cast: &[NodeId], needs: &ShotNeeds, offers: &mut Vec<Offer>) {
    let shape = world.screen.size.as_dvec2() * world.screen.safe();
    let mut proposer = Proposer { world, cast, offers, is_tall: shape.x < shape.y };
    let Talk { speaker, listener } = needs.talk;
    let (talking, others): (Vec<usize>, Vec<usize>) =
        needs.company.iter().partition(|who| **who == speaker || Some(**who) == listener);

    // Someone may be behind a wall, so smaller groups are tried until one has a clear master.
    let mut groups = vec![needs.company.clone()];
    for left_out in others.into_iter().take(MAX_LEFT_OUT) {
        groups.push(needs.company.iter().copied().filter(|who| *who != left_out).collect());
    }
    groups.push(talking.clone());
    for group in groups {
        if proposer.offer_masters(&group) {
            break;
        }
    }

    for &who in &talking {
        let other = talking.iter().copied().find(|other| *other != who);
        if let Some(other) = other {
            proposer.offer_two_shots(who, other);
            proposer.offer_over_shoulders(who, other);
        }
        proposer.offer_singles(who, other, 1.0);
        proposer.offer_singles(who, other, -1.0);
    }
}

impl Proposer<'_> {
    /// A point beside two actors. From side 1, `who` is on the left of the picture, and from side -1 on the right.
    fn beside(&self, who: usize, other: usize, side: f64) -> DVec3 {
        let across = self.eyes(other) - self.eyes(who);
        self.eyes(who) + across / 2.0 + across.cross(DVec3::Y) * side
    }

    /// Those that have `who` on the left.
    fn offer_two_shots(&mut self, who: usize, other: usize) {
        if self.is_across_line(self.beside(who, other, 1.0)) {
            return;
        }
        let name = format!("{} and {}", self.name(who), self.name(other));
        let pair = SetUp::new(Framing::Two, name).with("left", self.cast[who]).with("right", self.cast[other]);
        for &azimuth in if self.is_tall { TALL_TWO_SHOT_AZIMUTHS } else { TWO_SHOT_AZIMUTHS } {
            let turned = pair.clone().with("azimuth", (azimuth != 0).then_some(azimuth));
            let with_lens = |lens| turned.clone().with("focal_length", (lens != TWO_SHOT_LENSES[0]).then_some(lens));
            self.offer_best_of(TWO_SHOT_LENSES.map(with_lens));
        }
    }

    /// The shots of `who` over each of the other's shoulders.
    fn offer_over_shoulders(&mut self, who: usize, other: usize) {
        for (shoulder, side) in [("left", 1.0), ("right", -1.0)] {
            if self.is_across_line(self.beside(who, other, side)) {
                continue;
            }
            let name = format!("{} over {}", self.name(who), self.name(other));
            let set_up = SetUp::new(Framing::OverShoulder, name)
                .with("on", self.cast[who])
                .with("from", self.cast[other])
                .with("side", Text::from(shoulder))
                .with_value("size", self.size_option(who, &MEDIUM));
            let shorter = set_up.clone().with("focal_length", SHORT_SHOULDER_LENS);
            self.offer_best_of([set_up, shorter]);
        }
    }
}
