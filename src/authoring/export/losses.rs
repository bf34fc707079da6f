//! Collects what a run shows that an exported file cannot hold, for the notes that `export` prints.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Losses {
    /// The second at which each loss was first seen.
    first_seen: BTreeMap<&'static str, f64>,
}

impl Losses {
    /// `what` completes the sentence "glTF cannot hold ...".
    pub fn record(&mut self, seconds: f64, what: &'static str) {
        self.first_seen.entry(what).or_insert(seconds);
    }

    /// A note for each loss, the earliest first.
    pub fn notes(&self, format_name: &str) -> Vec<String> {
        let mut losses: Vec<_> = self.first_seen.iter().collect();
        losses.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        losses
            .into_iter()
            .map(|(what, seconds)| format!("at {seconds:.2} s: {format_name} cannot hold {what}"))
            .collect()
    }
}
