//! Matches the entries of a list with those of an edited version of it.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The most pairs of entries whose texts are compared, since that work grows with the square of a list's length.
const MAX_COMPARISONS: usize = 10_000;
/// The similarity, from 0 to 1, below which one entry is not taken for an edited version of another.
const MIN_SIMILARITY: f64 = 0.5;

/// A hash that is the same in every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Pairs the entries of an old list with those of a new one. Each `pair_` method pairs some that are still free.
pub struct Alignment {
    /// For each old entry, its position in the new list.
    counterparts: Vec<Option<usize>>,
    /// For each new entry, whether it has been paired.
    is_taken: Vec<bool>,
}

/// The positions of the free entries that follow one pair, in each list.
#[derive(Default)]
struct Gap {
    old: Vec<usize>,
    new: Vec<usize>,
}

struct Candidate {
    old: usize,
    new: usize,
    similarity: f64,
}

impl Alignment {
    pub fn new(old_length: usize, new_length: usize) -> Alignment {
        Alignment { counterparts: vec![None; old_length], is_taken: vec![false; new_length] }
    }

    /// Pairs equal entries, and then those that were changed where they stand.
    pub fn of(old_keys: &[u64], new_keys: &[u64]) -> Alignment {
        let mut alignment = Alignment::new(old_keys.len(), new_keys.len());
        alignment.pair_equal(old_keys, new_keys);
        alignment.pair_in_gaps();
        alignment
    }

    /// Pairs each entry with the one at the same position.
    pub fn by_position(length: usize) -> Alignment {
        Alignment { counterparts: (0..length).map(Some).collect(), is_taken: vec![true; length] }
    }

    /// The new position of an old entry.
    pub fn counterpart(&self, old: usize) -> Option<usize> {
        self.counterparts[old]
    }

    /// The old position and the new position of each pair, in the old list's order.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.counterparts.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.counterparts[old] = Some(new);
        self.is_taken[new] = true;
    }

    fn free_old(&self) -> VecDeque<usize> {
        (0..self.counterparts.len()).filter(|old| self.counterparts[*old].is_none()).collect()
    }

    fn free_new(&self) -> VecDeque<usize> {
        (0..self.is_taken.len()).filter(|new| !self.is_taken[*new]).collect()
    }

    /// Pairs entries with equal keys: from the start, from the end, and then wherever they have moved to.
    pub fn pair_equal(&mut self, old_keys: &[u64], new_keys: &[u64]) {
        let mut free_old = self.free_old();
        let mut free_new = self.free_new();
        while let (Some(&old), Some(&new)) = (free_old.front(), free_new.front())
            && old_keys[old] == new_keys[new]
        {
            self.pair(old, new);
            free_old.pop_front();
            free_new.pop_front();
        }
        while let (Some(&old), Some(&new)) = (free_old.back(), free_new.back())
            && old_keys[old] == new_keys[new]
        {
            self.pair(old, new);
            free_old.pop_back();
            free_new.pop_back();
        }

        let mut new_by_key = FxHashMap::<u64, VecDeque<usize>>::default();
        for new in free_new {
            new_by_key.entry(new_keys[new]).or_default().push_back(new);
        }
        for old in free_old {
            if let Some(new) = new_by_key.get_mut(&old_keys[old]).and_then(VecDeque::pop_front) {
                self.pair(old, new);
            }
        }
    }

    /// Where a pair is followed by as many free entries in one list as in the other, pairs those in order.
    pub fn pair_in_gaps(&mut self) {
        // A gap's key is the new position of the pair before it, or None at the start of the lists.
        let mut gaps = BTreeMap::<Option<usize>, Gap>::new();
        let mut last_pair = None;
        for (old, counterpart) in self.counterparts.iter().enumerate() {
            if counterpart.is_some() {
                last_pair = *counterpart;
            } else {
                gaps.entry(last_pair).or_default().old.push(old);
            }
        }
        last_pair = None;
        for (new, is_taken) in self.is_taken.iter().enumerate() {
            if *is_taken {
                last_pair = Some(new);
            } else {
                gaps.entry(last_pair).or_default().new.push(new);
            }
        }
        for gap in gaps.into_values().filter(|gap| gap.old.len() == gap.new.len()) {
            for (old, new) in gap.old.into_iter().zip(gap.new) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the entries whose texts are most alike. The two functions give the text at a position.
    pub fn pair_similar(&mut self, old_text: impl Fn(usize) -> String, new_text: impl Fn(usize) -> String) {
        let free_old = self.free_old();
        let free_new = self.free_new();
        let comparisons = free_old.len().saturating_mul(free_new.len());
        if comparisons == 0 || comparisons > MAX_COMPARISONS {
            return;
        }
        let new_texts: Vec<String> = free_new.iter().map(|new| new_text(*new)).collect();
        let mut candidates = Vec::new();
        for old in free_old {
            let text = old_text(old);
            for (&new, other_text) in free_new.iter().zip(&new_texts) {
                candidates.push(Candidate { old, new, similarity: strsim::sorensen_dice(&text, other_text) });
            }
        }
        candidates.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        for Candidate { old, new, similarity } in candidates {
            if similarity >= MIN_SIMILARITY && self.counterparts[old].is_none() && !self.is_taken[new] {
                self.pair(old, new);
            }
        }
    }
}

/// Whether two lists of one length differ by more than their order.
///
/// Their entries were then most likely changed where they stand, and any that are equal at other positions are so by
/// chance: 1, 2, 3 doubled is 2, 4, 6.
pub fn is_changed_in_place(old: &[u64], new: &[u64]) -> bool {
    let sorted = |keys: &[u64]| {
        let mut keys = keys.to_vec();
        keys.sort_unstable();
        keys
    };
    old.len() == new.len() && sorted(old) != sorted(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_that_an_edit_left_alone_find_themselves() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let old: Vec<u64> = (0..random.u64(..12)).collect();
            let mut new: Vec<u64> = old.iter().copied().filter(|_| random.u8(..4) > 0).collect();
            for added in 100..100 + random.u64(..4) {
                new.insert(random.usize(..=new.len()), added);
            }
            if random.bool() {
                random.shuffle(&mut new);
            }
            let alignment = Alignment::of(&old, &new);
            for (position, key) in new.iter().enumerate().filter(|(_, key)| **key < 100) {
                assert_eq!(alignment.counterpart(*key as usize), Some(position), "{old:?} to {new:?}");
            }
        }
    }

    #[test]
    fn a_changed_entry_is_known_by_its_neighbours_or_else_by_its_text() {
        assert_eq!(Alignment::of(&[1, 2, 3], &[9, 1, 7, 3]).counterparts, [Some(1), Some(2), Some(3)]);
        let mut alignment = Alignment::of(&[1], &[8, 9]);
        assert_eq!(alignment.counterpart(0), None);
        alignment.pair_similar(|_| "player = red box".into(), |new| ["a tree", "player = blue box"][new].into());
        assert_eq!(alignment.counterpart(0), Some(1));
    }
}
