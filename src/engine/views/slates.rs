//! The ids of a view's shots in the playing sequence.

use std::collections::BTreeSet;

use crate::engine::value::Text;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Slates {
    pub present: Option<Text>,
    /// What the change of camera in this tick was given.
    pub asked: Option<Text>,
    /// The last number that was counted, and the later ones that have been given to shots.
    count: u64,
    given: BTreeSet<u64>,
}

impl Slates {
    /// Has the count pass over an id.
    pub fn reserve(&mut self, id: &str) {
        let number = id.parse::<u64>().ok().filter(|number| number.is_multiple_of(10) && *number > self.count);
        self.given.extend(number);
    }

    /// Ends a tick in which a sequence plays.
    pub fn settle(&mut self, is_new_shot: bool) {
        let asked = self.asked.take();
        if is_new_shot || self.present.is_none() {
            asked.iter().for_each(|id| self.reserve(id));
            self.present = asked.or_else(|| Some(self.next()));
        }
    }

    fn next(&mut self) -> Text {
        self.count += 10;
        while self.given.remove(&self.count) {
            self.count += 10;
        }
        format!("{:03}", self.count).into()
    }
}
