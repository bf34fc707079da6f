//! Two searches for the best of some framings, which both measure as little as they can.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// What a judge makes of one candidate.
pub enum Verdict<T> {
    /// It is not clear, or is no better than an earlier one.
    Rejected,
    /// It replaces the best so far. Later candidates must beat its cost.
    Better { choice: T, cost: f64 },
    /// It will do, so the search ends with it.
    GoodEnough(T),
}

/// Tries candidates in order, so the smallest changes should come first, and returns the best.
///
/// The judge is given the cost to beat, which begins at `cost_limit`. Measuring takes many casts, so with that it can
/// give up on a candidate early.
pub fn search<C, T>(
    candidates: impl IntoIterator<Item = C>,
    cost_limit: f64,
    mut judge: impl FnMut(C, f64) -> Verdict<T>,
) -> Option<T> {
    let mut best = None;
    let mut cost_to_beat = cost_limit;
    for candidate in candidates {
        match judge(candidate, cost_to_beat) {
            Verdict::Rejected => {}
            Verdict::Better { choice, cost } => {
                best = Some(choice);
                cost_to_beat = cost;
            }
            Verdict::GoodEnough(choice) => return Some(choice),
        }
    }
    best
}

/// What is known of a candidate's cost.
#[derive(Clone, Copy)]
pub(super) enum KnownCost {
    Estimated(f64),
    Exactly(f64),
}

/// A candidate that is still in the running. The least cost comes first, and of equal costs the earlier candidate.
#[derive(PartialEq)]
struct Contender {
    cost: f64,
    index: usize,
    is_cost_exact: bool,
}

impl Contender {
    fn new(index: usize, known: KnownCost) -> Contender {
        let (KnownCost::Estimated(cost) | KnownCost::Exactly(cost)) = known;
        Contender { cost, index, is_cost_exact: matches!(known, KnownCost::Exactly(_)) }
    }
}

impl Eq for Contender {}

impl Ord for Contender {
    fn cmp(&self, other: &Contender) -> Ordering {
        self.cost.total_cmp(&other.cost).then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Contender {
    fn partial_cmp(&self, other: &Contender) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The index of the first candidate of least cost, if that is below a limit.
///
/// It is given an estimate of each one's cost, and `measure_more` improves that of one. Only the candidate with the lowest
/// estimate is measured further, so each is measured only until it looks like losing. If no estimate is ever too high,
/// the answer is exact.
pub(super) fn cheapest(
    first_costs: impl IntoIterator<Item = KnownCost>,
    cost_limit: f64,
    mut measure_more: impl FnMut(usize) -> KnownCost,
) -> Option<usize> {
    let contenders = first_costs.into_iter().enumerate().map(|(index, cost)| Reverse(Contender::new(index, cost)));
    let mut contenders: BinaryHeap<_> = contenders.collect();
    loop {
        // The heap is put back in order when this is dropped.
        let mut lowest = contenders.peek_mut().filter(|lowest| lowest.0.cost < cost_limit)?;
        let Reverse(contender) = &mut *lowest;
        if contender.is_cost_exact {
            return Some(contender.index);
        }
        *contender = Contender::new(contender.index, measure_more(contender.index));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A candidate is its own cost. 0 is good enough.
    fn run(costs: &[f64], limit: f64) -> (Option<f64>, usize) {
        let mut tried = 0;
        let best = search(costs.iter().copied(), limit, |cost, cost_to_beat| {
            tried += 1;
            match cost {
                0.0 => Verdict::GoodEnough(cost),
                _ if cost < cost_to_beat => Verdict::Better { choice: cost, cost },
                _ => Verdict::Rejected,
            }
        });
        (best, tried)
    }

    #[test]
    fn it_keeps_the_best_below_the_limit_and_tries_no_more_than_it_must() {
        assert_eq!(run(&[3.0, 1.0, 2.0], 5.0), (Some(1.0), 3));
        assert_eq!(run(&[3.0, 1.0, 2.0], 1.0), (None, 3));
        assert_eq!(run(&[3.0, 0.0, 2.0], 5.0), (Some(0.0), 2));
    }

    #[test]
    fn the_cheapest_is_found_without_measuring_any_candidate_past_its_cost() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            // A candidate's cost is the sum of four terms, of which the first is known from the start.
            let terms: Vec<[f64; 4]> = (0..12).map(|_| [(); 4].map(|()| f64::from(random.u8(..4)))).collect();
            let sum = |index: usize, count: usize| terms[index][..count].iter().sum::<f64>();
            let limit = f64::from(random.u8(..8));
            let best = (0..terms.len()).min_by(|a, b| sum(*a, 4).total_cmp(&sum(*b, 4))).unwrap();
            let mut counts = vec![1; terms.len()];
            let found = cheapest(terms.iter().map(|terms| KnownCost::Estimated(terms[0])), limit, |index| {
                assert!(sum(index, counts[index]) <= sum(best, 4).min(limit));
                counts[index] += 1;
                let cost = sum(index, counts[index]);
                if counts[index] == 4 { KnownCost::Exactly(cost) } else { KnownCost::Estimated(cost) }
            });
            assert_eq!(found, (sum(best, 4) < limit).then_some(best));
        }
    }
}
