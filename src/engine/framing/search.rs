//! The search for a clear framing. A shot's `avoid`, `cover` and `check --fix` each bring their candidates and a judge.

/// What a judge makes of one candidate.
pub enum Verdict<T> {
    /// It is not clear, or is no better than an earlier one.
    Rejected,
    /// It replaces the best so far. Later candidates must beat its cost.
    Better { choice: T, cost: f64 },
    /// It will do, so the search ends with it.
    GoodEnough(T),
    /// Neither it nor any later candidate is worth trying.
    Stop,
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
            Verdict::Stop => break,
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A candidate is its own cost. 0 is good enough, and a negative one stops the search.
    fn run(costs: &[f64], limit: f64) -> (Option<f64>, usize) {
        let mut tried = 0;
        let best = search(costs.iter().copied(), limit, |cost, cost_to_beat| {
            tried += 1;
            match cost {
                0.0 => Verdict::GoodEnough(cost),
                ..0.0 => Verdict::Stop,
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
        assert_eq!(run(&[3.0, -1.0, 2.0], 5.0), (Some(3.0), 2));
    }
}
