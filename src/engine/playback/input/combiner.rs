//! Combines the live events of one step, so that a fast mouse or a long pause cannot swell them.

use rustc_hash::FxHashMap;

use super::interval::count_until;
use crate::engine::input::{Axis, Event, Player, TimedEvent};
use crate::engine::math::Time;
use crate::engine::value::Text;

/// An index of the latest step's events. Its positions count from the first of those.
#[derive(Debug, Default)]
pub struct Combiner {
    time: Option<Time>,
    /// How many events it has indexed.
    count: usize,
    latest_by_subject: FxHashMap<Subject, usize>,
    /// The position of the last event whose order matters.
    last_ordered: Option<usize>,
    has_spawn: bool,
}

/// What an event changes. Two events with the same subject can be combined.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Subject {
    Mouse,
    Pointer,
    Size,
    Axis(Axis, Player),
    GameValue(Text),
    Placement(Text),
}

impl Subject {
    fn of(event: &Event) -> Option<Subject> {
        Some(match event {
            Event::Mouse(_) => Subject::Mouse,
            Event::Pointer(_) => Subject::Pointer,
            Event::Size(_) => Subject::Size,
            Event::Axis(axis, _, player) => Subject::Axis(*axis, *player),
            Event::Game(name, _) => Subject::GameValue(name.clone()),
            Event::Place(node, ..) => Subject::Placement(node.clone()),
            _ => return None,
        })
    }
}

impl Combiner {
    /// Adds an event to the end of a list, or combines it with one of the same time. Returns how many events follow the
    /// one that it has added or changed.
    pub fn add(&mut self, events: &mut Vec<TimedEvent>, new: TimedEvent) -> usize {
        if self.time != Some(new.time) {
            *self = Combiner { time: Some(new.time), ..Combiner::default() };
        }
        let first = count_until(events, new.time - Time::INSTANT);
        self.catch_up(&events[first..]);
        if let Some(position) = self.partner_of(&new.event)
            && combine(&mut events[first + position].event, &new.event)
        {
            return self.count - 1 - position;
        }
        events.push(new);
        self.catch_up(&events[first..]);
        0
    }

    pub fn has_spawn_at(&self, time: Time) -> bool {
        self.time == Some(time) && self.has_spawn
    }

    /// Indexes those of the step's events that it has not seen.
    fn catch_up(&mut self, events: &[TimedEvent]) {
        for TimedEvent { event, .. } in &events[self.count..] {
            if let Some(subject) = Subject::of(event) {
                self.latest_by_subject.insert(subject, self.count);
            }
            if depends_on_order(event) {
                self.last_ordered = Some(self.count);
            }
            self.has_spawn |= matches!(event, Event::Spawn(_));
            self.count += 1;
        }
    }

    /// The position of the only event that a new one might be combined with, without changing what either does.
    fn partner_of(&self, event: &Event) -> Option<usize> {
        let Some(subject) = Subject::of(event) else { return self.count.checked_sub(1) };
        let position = *self.latest_by_subject.get(&subject)?;
        (is_from_window(event) || self.last_ordered < Some(position)).then_some(position)
    }
}

fn depends_on_order(event: &Event) -> bool {
    matches!(event, Event::Set { .. } | Event::Teleport(..) | Event::Call(..) | Event::Spawn(_) | Event::Despawn(_))
}

/// Such an event can move before any other.
fn is_from_window(event: &Event) -> bool {
    matches!(event, Event::Mouse(_) | Event::Pointer(_) | Event::Size(_))
}

/// Makes `earlier` stand for both events, if one event can. Returns whether it has.
fn combine(earlier: &mut Event, later: &Event) -> bool {
    match (&mut *earlier, later) {
        (Event::Mouse(sum), Event::Mouse(motion)) => *sum += *motion,
        (Event::Pointer(_), Event::Pointer(_)) | (Event::Size(_), Event::Size(_)) => *earlier = later.clone(),
        (Event::Axis(axis, tilt, player), Event::Axis(later_axis, later_tilt, later_player))
            if axis == later_axis && player == later_player =>
        {
            *tilt = *later_tilt;
        }
        (Event::Game(name, value), Event::Game(later_name, later_value)) if name == later_name => {
            value.clone_from(later_value);
        }
        (Event::Place(node, position, rotation), Event::Place(later_node, later_position, later_rotation))
            if node == later_node =>
        {
            *position = later_position.or(*position);
            *rotation = later_rotation.or(*rotation);
        }
        (
            Event::Set { owner, property, value },
            Event::Set { owner: later_owner, property: later_property, value: later_value },
        ) if owner == later_owner && property == later_property => value.clone_from(later_value),
        _ => return false,
    }
    true
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3};

    use super::*;
    use crate::engine::input::Owner;
    use crate::engine::value::Plain;

    fn add_by_search(events: &mut Vec<TimedEvent>, new: TimedEvent) -> usize {
        let same_time = events.iter_mut().rev().take_while(|earlier| earlier.time == new.time);
        for (distance_from_end, earlier) in same_time.enumerate() {
            if combine(&mut earlier.event, &new.event) {
                return distance_from_end;
            }
            if !is_from_window(&new.event) && (depends_on_order(&new.event) || depends_on_order(&earlier.event)) {
                break;
            }
        }
        events.push(new);
        0
    }

    #[test]
    fn the_index_finds_what_a_search_from_the_end_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut combiner = Combiner::default();
        let mut indexed = Vec::new();
        let mut searched = Vec::new();
        for number in 0..2000 {
            let name: Text = random.u8(..3).to_string().into();
            let amount = random.f64();
            let event = match random.u8(..9) {
                0 => Event::Mouse(DVec2::splat(amount)),
                1 => Event::Scroll(amount),
                2 => Event::Game(name, amount.value()),
                3 => Event::Despawn(name),
                4 => Event::Set { owner: Owner::Node(name), property: "fov".into(), value: amount.value() },
                _ => Event::Place(name, Some(DVec3::splat(amount)), None),
            };
            let new = TimedEvent { time: Time::of_tick(number / 40), event };
            assert_eq!(combiner.add(&mut indexed, new.clone()), add_by_search(&mut searched, new));
        }
        assert_eq!(indexed, searched);
    }
}
