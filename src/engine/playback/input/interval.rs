//! Finds the events of a span of time, in a list that is sorted by time.

use crate::engine::input::TimedEvent;
use crate::engine::math::Time;

/// The moments that are later than `after`, and no later than `until`.
#[derive(Clone, Copy)]
pub struct Interval {
    pub after: Time,
    pub until: Time,
}

impl Interval {
    pub fn select(self, events: &[TimedEvent]) -> &[TimedEvent] {
        &events[count_until(events, self.after)..count_until(events, self.until)]
    }
}

/// How many events are no later than a moment.
pub fn count_until(events: &[TimedEvent], time: Time) -> usize {
    events.partition_point(|event| event.time <= time)
}
