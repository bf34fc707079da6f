//! A run's input: what a file scripted, and what has happened live.

use crate::director::{Event, Timed};
use crate::math::Time;

/// Both lists are in order of time.
#[derive(Debug, Default)]
pub struct Inputs {
    scripted: Vec<Timed>,
    recorded: Vec<Timed>,
}

fn first_from(events: &[Timed], step: u64) -> usize {
    events.partition_point(|event| event.time.tick() < step)
}

pub(super) fn is_deliberate(event: &Event) -> bool {
    !matches!(event, Event::Mouse(_) | Event::Pointer(_) | Event::Key(_, false) | Event::Button(_, false))
}

impl Inputs {
    pub fn new(scripted: Vec<Timed>) -> Inputs {
        Inputs { scripted, recorded: Vec::new() }
    }

    pub fn at(&self, step: u64) -> impl Iterator<Item = &Event> {
        let each = [&self.scripted, &self.recorded].into_iter().flat_map(move |events| {
            events[first_from(events, step)..].iter().take_while(move |event| event.time.tick() == step)
        });
        each.map(|timed| &timed.event)
    }

    /// Whether anything is due in this step or after it.
    pub fn has_any_from(&self, step: u64) -> bool {
        [&self.scripted, &self.recorded].iter().any(|events| events.last().is_some_and(|last| last.time.tick() >= step))
    }

    /// Adds a live event to a step that has yet to run. Returns whether that replaced a recorded future.
    ///
    /// After a seek backward, a deliberate act starts a new future; a mouse that merely moves does not.
    pub fn record(&mut self, step: u64, event: Event) -> bool {
        let future = first_from(&self.recorded, step + 1);
        let replaces = future < self.recorded.len();
        if replaces && !is_deliberate(&event) {
            return false;
        }
        self.recorded.truncate(future);
        let time = Time::of_tick(step);
        let present =
            self.recorded.iter_mut().rev().take_while(|timed| timed.time == time).map(|timed| &mut timed.event);
        // A fast mouse, or a long pause, must not swell one step's events.
        let merged = present.zip(0..).any(|(earlier, age)| match (earlier, &event) {
            (Event::Mouse(sum), Event::Mouse(more)) => {
                *sum += *more;
                true
            }
            (earlier @ Event::Pointer(_), Event::Pointer(_)) | (earlier @ Event::Size(_), Event::Size(_)) => {
                *earlier = event.clone();
                true
            }
            (Event::Set { owner, property, value }, Event::Set { owner: of, property: named, value: newer })
                if age == 0 && (&*owner, &*property) == (of, named) =>
            {
                value.clone_from(newer);
                true
            }
            _ => false,
        });
        if !merged {
            self.recorded.push(Timed { time, event });
        }
        replaces
    }

    /// Everything, in the order that it takes effect.
    pub fn all(&self) -> Vec<&Timed> {
        let mut all: Vec<&Timed> = self.scripted.iter().chain(&self.recorded).collect();
        all.sort_by_key(|timed| timed.time.tick());
        all
    }
}
