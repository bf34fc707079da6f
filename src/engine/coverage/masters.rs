//! Masters: wide shots that show everyone in a scene.

use super::proposer::{BEARABLE_FLAWS, Proposer, degrees_between};
use super::{CastMeasure, Offer, SetUp};
use crate::engine::shots::Framing;
use crate::engine::value::NodeId;

const MAX_MASTERS: usize = 3;
/// The least degrees between two of them.
const MIN_APART: f64 = 40.0;
/// By how much a new master's flaws must be fewer than those of one that is on offer.
const WORTH_REPLACING: f64 = 0.1;
/// Degrees between the azimuths that are tried, all the way round.
const AZIMUTH_STEP: usize = 15;
/// The elevation for a crowd that cannot be seen from a group shot's own.
const HIGH_ELEVATION: i64 = 22;
/// Lenses in millimetres, in the order that they are tried: first with the usual `fill`, and then with a tighter one.
const USUAL_LENSES: [i64; 3] = [35, 28, 24];
const TIGHT_LENSES: [i64; 3] = [24, 20, 16];

impl Proposer<'_> {
    /// Returns whether there is a clear shot of the whole group, be it new or on offer already.
    pub fn offer_masters(&mut self, group: &[usize]) -> bool {
        let known_flaws = self.call_for_best_master(group);
        if group.is_empty() || known_flaws.is_some_and(|flaws| flaws <= BEARABLE_FLAWS) {
            return true;
        }
        let mut found = self.masters_all_round(group, None);
        if !found.iter().any(|(_, measure)| measure.flaws() <= BEARABLE_FLAWS) {
            found.extend(self.masters_all_round(group, Some(HIGH_ELEVATION)));
        }
        found.retain(|(_, measure)| known_flaws.is_none_or(|flaws| measure.flaws() < flaws - WORTH_REPLACING));
        found.sort_by(|(_, a), (_, b)| master_cost(a, group).total_cmp(&master_cost(b, group)));

        let mut chosen: Vec<(SetUp, CastMeasure)> = Vec::new();
        for (set_up, measure) in found {
            let is_new_angle = chosen.iter().all(|(_, other)| degrees_between(other, &measure) > MIN_APART);
            if chosen.len() < MAX_MASTERS && is_new_angle {
                chosen.push((set_up, measure));
            }
        }
        let has_master = known_flaws.is_some() || !chosen.is_empty();
        self.offers.extend(chosen.into_iter().map(|(set_up, measure)| Offer::new(set_up, measure)));
        has_master
    }

    /// Calls for the best on offer that is of just this group, and shows all of it. Returns its flaws.
    fn call_for_best_master(&mut self, group: &[usize]) -> Option<f64> {
        let masters = self.offers.iter_mut().filter(|offer| offer.set_up.framing == Framing::Group);
        let shows_all = |it: &&CastMeasure| it.left_out(group) == 0.0 && it.shot.subjects.len() == group.len();
        let with_flaws = masters.filter_map(|offer| Some((offer.measure.as_ref().filter(shows_all)?.flaws(), offer)));
        let (flaws, best) = with_flaws.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        best.is_called_for = true;
        Some(flaws)
    }

    /// The best lens at each azimuth from which the group is clear.
    fn masters_all_round(&mut self, group: &[usize], elevation: Option<i64>) -> Vec<(SetUp, CastMeasure)> {
        let actors: Vec<NodeId> = group.iter().map(|who| self.cast[*who]).collect();
        let (usual_fill, tight_fill) = if self.is_tall { (0.85, 0.95) } else { (0.7, 0.85) };
        let mut found = Vec::new();
        for azimuth in (-165..=180_i64).step_by(AZIMUTH_STEP) {
            let variant = |lens: i64, fill: f64| {
                SetUp::new(Framing::Group, "wide".into())
                    .with("on", actors.clone())
                    .with("fill", fill)
                    .with("azimuth", azimuth)
                    .with("elevation", elevation)
                    .with("focal_length", lens)
            };
            let usual = USUAL_LENSES.into_iter().map(|lens| variant(lens, usual_fill));
            let tight = TIGHT_LENSES.into_iter().map(|lens| variant(lens, tight_fill));
            found.extend(self.best_of(usual.chain(tight)));
        }
        found
    }
}

/// A good master has few flaws, shows faces rather than backs, and is no wider than it must be.
fn master_cost(measure: &CastMeasure, group: &[usize]) -> f64 {
    let backs = group.iter().filter(|who| !measure.shows_face(**who)).count();
    measure.flaws() + backs as f64 / group.len() as f64 - measure.closeness
}
