//! Which entry of a list is which after the list has been edited.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The most pairs of entries that are compared one by one.
const MOST_COMPARISONS: usize = 10_000;
/// The likeness, from 0 to 1, below which two entries are not the same one edited.
const LEAST_LIKENESS: f64 = 0.5;

/// A hash that is the same in every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Pairs the entries of an old list with those of a new one. Each method pairs some of those that are still free.
pub struct Alignment {
    /// The new place of each old entry.
    twins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Alignment {
    pub fn new(old_length: usize, new_length: usize) -> Alignment {
        Alignment { twins: vec![None; old_length], is_taken: vec![false; new_length] }
    }

    /// Pairs equal entries, and then those that were changed where they stand.
    pub fn of(old: &[u64], new: &[u64]) -> Alignment {
        let mut alignment = Alignment::new(old.len(), new.len());
        alignment.pair_equal(old, new);
        alignment.pair_in_gaps();
        alignment
    }

    /// Pairs each entry with the one in the same place.
    pub fn by_place(length: usize) -> Alignment {
        Alignment { twins: (0..length).map(Some).collect(), is_taken: vec![true; length] }
    }

    pub fn twin(&self, old: usize) -> Option<usize> {
        self.twins[old]
    }

    /// The old place and the new one of each pair.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.twins.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.twins[old] = Some(new);
        self.is_taken[new] = true;
    }

    fn free_old(&self) -> VecDeque<usize> {
        (0..self.twins.len()).filter(|place| self.twins[*place].is_none()).collect()
    }

    fn free_new(&self) -> VecDeque<usize> {
        (0..self.is_taken.len()).filter(|place| !self.is_taken[*place]).collect()
    }

    /// Pairs entries with equal keys: from the start, from the end, and then wherever they have moved to.
    pub fn pair_equal(&mut self, old_keys: &[u64], new_keys: &[u64]) {
        let mut free_old = self.free_old();
        let mut free_new = self.free_new();
        let ends: [fn(&VecDeque<usize>) -> usize; 2] = [|_| 0, |free| free.len().saturating_sub(1)];
        for end in ends {
            while let (Some(&old), Some(&new)) = (free_old.get(end(&free_old)), free_new.get(end(&free_new)))
                && old_keys[old] == new_keys[new]
            {
                self.pair(old, new);
                free_old.remove(end(&free_old));
                free_new.remove(end(&free_new));
            }
        }
        let mut by_key = FxHashMap::<u64, VecDeque<usize>>::default();
        for new in free_new {
            by_key.entry(new_keys[new]).or_default().push_back(new);
        }
        for old in free_old {
            if let Some(new) = by_key.get_mut(&old_keys[old]).and_then(VecDeque::pop_front) {
                self.pair(old, new);
            }
        }
    }

    /// Where a pair is followed by as many free entries in one list as in the other, pairs those in order.
    pub fn pair_in_gaps(&mut self) {
        // Each gap goes by the new place of the pair before it.
        let mut gaps = BTreeMap::<Option<usize>, (Vec<usize>, Vec<usize>)>::new();
        let mut last_pair = None;
        for (old, twin) in self.twins.iter().enumerate() {
            match twin {
                Some(_) => last_pair = *twin,
                None => gaps.entry(last_pair).or_default().0.push(old),
            }
        }
        last_pair = None;
        for (new, is_taken) in self.is_taken.iter().enumerate() {
            match is_taken {
                true => last_pair = Some(new),
                false => gaps.entry(last_pair).or_default().1.push(new),
            }
        }
        for (olds, news) in gaps.into_values().filter(|(olds, news)| olds.len() == news.len()) {
            for (old, new) in olds.into_iter().zip(news) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the entries whose texts are most alike.
    pub fn pair_alike(&mut self, old_text: impl Fn(usize) -> String, new_text: impl Fn(usize) -> String) {
        let free_old = self.free_old();
        let free_new = self.free_new();
        if !(1..=MOST_COMPARISONS).contains(&free_old.len().saturating_mul(free_new.len())) {
            return;
        }
        let new_texts: Vec<(usize, String)> = free_new.into_iter().map(|new| (new, new_text(new))).collect();
        let mut candidates = Vec::new();
        for old in free_old {
            let text = old_text(old);
            candidates.extend(new_texts.iter().map(|(new, other)| (strsim::sorensen_dice(&text, other), old, *new)));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (likeness, old, new) in candidates {
            if likeness >= LEAST_LIKENESS && self.twins[old].is_none() && !self.is_taken[new] {
                self.pair(old, new);
            }
        }
    }
}

/// Whether two lists of one length differ by more than their order.
///
/// Their entries were then most likely changed where they stand, and any that are equal in other places are so by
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
            for (place, key) in new.iter().enumerate().filter(|(_, key)| **key < 100) {
                assert_eq!(alignment.twin(*key as usize), Some(place), "{old:?} to {new:?}");
            }
        }
    }

    #[test]
    fn a_changed_entry_is_known_by_its_neighbours_or_else_by_its_text() {
        assert_eq!(Alignment::of(&[1, 2, 3], &[9, 1, 7, 3]).twins, [Some(1), Some(2), Some(3)]);
        let mut alignment = Alignment::of(&[1], &[8, 9]);
        assert_eq!(alignment.twin(0), None);
        alignment.pair_alike(|_| "player = red box".into(), |new| ["a tree", "player = blue box"][new].into());
        assert_eq!(alignment.twin(0), Some(1));
    }
}
