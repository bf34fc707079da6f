//! The ids of a view's shots in the playing sequence: 010, 020 and so on, unless the script gives its own.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::engine::math::Time;
use crate::engine::value::Text;

/// Shots count in tens, which leaves room to put one between two others.
const STEP: u64 = 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShotIds {
    pub present: Option<Text>,
    /// The tick in which the present shot got its id.
    pub present_since: Time,
    /// The id that the script gave to this tick's change of camera.
    pub(super) asked: Option<Text>,
    /// The last number that was counted.
    count: u64,
    /// Higher numbers that the script has given to shots. Copies of the world share them.
    reserved: Rc<BTreeSet<u64>>,
}

impl ShotIds {
    /// Keeps the count from giving an id that the script uses.
    pub fn reserve(&mut self, id: &str) {
        if let Ok(number) = id.parse::<u64>()
            && number.is_multiple_of(STEP)
            && number > self.count
            && !self.reserved.contains(&number)
        {
            Rc::make_mut(&mut self.reserved).insert(number);
        }
    }

    /// Gives a shot that has begun in this tick its id.
    pub(super) fn end_tick(&mut self, is_new_shot: bool, now: Time) {
        let asked = self.asked.take();
        if !is_new_shot && self.present.is_some() {
            return;
        }
        self.present_since = now;
        self.present = Some(match asked {
            Some(id) => {
                self.reserve(&id);
                id
            }
            None => self.count_next(),
        });
    }

    fn count_next(&mut self) -> Text {
        self.count += STEP;
        while self.reserved.contains(&self.count) {
            self.count += STEP;
        }
        format!("{:03}", self.count).into()
    }
}
