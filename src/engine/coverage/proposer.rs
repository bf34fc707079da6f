//! Tries the variants of a set-up, and offers the best unless a like one is on offer already.

use glam::DVec3;

use super::{CastMeasure, Offer, SetUp, try_out};
use crate::engine::framing::{Verdict, search};
use crate::engine::math::rotation;
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// The flaws that a set-up may have, without another being looked for.
pub const BEARABLE_FLAWS: f64 = 0.3;
/// A variant with no more clutter than this is taken at once.
const NO_CLUTTER: f64 = 0.05;
/// Flaws that differ by less than this count as the same, and then the earlier set-up stands.
const SAME_FLAWS: f64 = 0.05;
/// The degrees within which two set-ups of the same kind will do for each other.
const SAME_ANGLE: f64 = 14.0;

pub struct Proposer<'a> {
    /// A copy, in which cameras are made and destroyed.
    pub world: &'a mut World,
    pub cast: &'a [NodeId],
    pub offers: &'a mut Vec<Offer>,
    /// Whether the picture is higher than it is wide.
    pub is_tall: bool,
}

impl Proposer<'_> {
    pub fn name(&self, who: usize) -> &str {
        self.world.scene[self.cast[who]].name()
    }

    /// Where an actor's eyes are, apart from the swaying of its clip.
    pub fn eyes(&self, who: usize) -> DVec3 {
        self.world.scene.measure().eye_positions(self.cast[who]).steady
    }

    /// Whether a camera there would be on the wrong side of the script's own line of action.
    pub fn is_across_line(&self, place: DVec3) -> bool {
        let scene = &self.world.scene;
        let Some([left, right]) = self.world.cameras.living_line(scene) else { return false };
        let left = scene.locate(left);
        let right = scene.locate(right);
        (right - left).cross(DVec3::Y).dot(place - left) < 0.0
    }

    /// The first variant that has no clutter, or else the clear one with the fewest flaws.
    pub fn best_of(&mut self, variants: impl IntoIterator<Item = SetUp>) -> Option<(SetUp, CastMeasure)> {
        search(variants, f64::INFINITY, |set_up, flaws_to_beat| {
            let Some(measure) = try_out(self.world, &set_up, self.cast) else { return Verdict::Rejected };
            let flaws = measure.flaws();
            if self.is_across_line(measure.shot.viewpoint.state.position) {
                Verdict::Rejected
            } else if measure.clutter <= NO_CLUTTER {
                Verdict::GoodEnough((set_up, measure))
            } else if flaws < flaws_to_beat - SAME_FLAWS {
                Verdict::Better { choice: (set_up, measure), cost: flaws }
            } else {
                Verdict::Rejected
            }
        })
    }

    /// Offers the best variant, unless a set-up of that name already gives much the same picture.
    pub fn offer_best_of(&mut self, variants: impl IntoIterator<Item = SetUp>) {
        let Some((set_up, measure)) = self.best_of(variants) else { return };
        let will_do = |old: &Offer| {
            let is_alike = || old.measure.as_ref().is_some_and(|old| will_do_for(old, &measure));
            old.set_up == set_up || (old.set_up.name == set_up.name && is_alike())
        };
        match self.offers.iter().position(will_do) {
            Some(index) => self.offers[index].is_called_for = true,
            None => self.offers.push(Offer::new(set_up, measure)),
        }
    }
}

/// The degrees between the directions of two cameras.
pub fn degrees_between(a: &CastMeasure, b: &CastMeasure) -> f64 {
    rotation::degrees_between(a.shot.viewpoint.state.rotation, b.shot.viewpoint.state.rotation)
}

fn will_do_for(old: &CastMeasure, new: &CastMeasure) -> bool {
    let is_actor_on_left = |measure: &CastMeasure| {
        measure.single_on.map(|who| measure.shot.viewpoint.state.to_screen(measure.faces[who].eyes).x < 0.5)
    };
    degrees_between(old, new) < SAME_ANGLE
        && is_actor_on_left(old) == is_actor_on_left(new)
        && old.shot.subjects.len() == new.shot.subjects.len()
        && old.flaws() <= new.flaws().max(BEARABLE_FLAWS) + SAME_FLAWS
}
