//! The events that have happened live. All but the latest lie in a temporary file, so that memory stays flat.

use std::io::{Seek, SeekFrom, Write};

use super::chunks::{Chunk, ChunkedFile};
use super::interval::{Interval, count_until};
use crate::engine::error::Result;
use crate::engine::input::TimedEvent;
use crate::engine::math::Time;

const NAME_IN_ERRORS: &str = "the temporary file of input";
/// How many events stay in memory.
const RECENT_EVENTS: usize = 16_384;
/// About how many events go to the file together. They are few enough not to delay a frame.
const EVENTS_PER_CHUNK: usize = 512;

/// Events in order of time.
#[derive(Debug, Default)]
pub struct EventLog {
    /// The older events. Each chunk has those of some whole steps.
    on_disk: Option<ChunkedFile>,
    /// For each chunk, the count of events up to its end.
    counts: Vec<usize>,
    /// The events that follow the last chunk.
    recent: Vec<TimedEvent>,
    /// How many times the limit on `recent` has doubled, because a chunk could not be written.
    failed_writes: u32,
}

impl EventLog {
    fn count_on_disk(&self) -> usize {
        self.counts.last().copied().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.count_on_disk() + self.recent.len()
    }

    pub fn last_time(&self) -> Option<Time> {
        match self.recent.last() {
            Some(last) => Some(last.time),
            None => Some(self.on_disk.as_ref()?.chunks().last()?.last_time),
        }
    }

    pub fn visit(&self, interval: Interval, mut visit: impl FnMut(&TimedEvent)) -> Result<()> {
        if let Some(on_disk) = &self.on_disk {
            on_disk.visit(interval, &mut visit)?;
        }
        for timed in interval.select(&self.recent) {
            visit(timed);
        }
        Ok(())
    }

    /// Visits all events but the first `skipped`.
    pub fn visit_from(&self, skipped: usize, mut visit: impl FnMut(&TimedEvent) -> Result<()>) -> Result<()> {
        if let Some(on_disk) = &self.on_disk {
            let first_chunk = self.counts.partition_point(|count| *count <= skipped);
            for index in first_chunk..self.counts.len() {
                let events = on_disk.events_of(index)?;
                let wanted_up_to_its_end = self.counts[index] - skipped;
                for timed in &events[events.len().saturating_sub(wanted_up_to_its_end)..] {
                    visit(timed)?;
                }
            }
        }
        for timed in self.recent.iter().skip(skipped.saturating_sub(self.count_on_disk())) {
            visit(timed)?;
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.on_disk = None;
        self.counts.clear();
        self.recent.clear();
    }

    /// Drops all events that follow a moment. Returns the latest events, among which are all of that moment's.
    pub fn truncate_after(&mut self, time: Time) -> &mut Vec<TimedEvent> {
        if let Some(on_disk) = &mut self.on_disk {
            let index = on_disk.chunks().partition_point(|chunk| chunk.last_time < time);
            if index < on_disk.chunks().len() {
                // A run has just been replayed up to here, so this chunk has been read before.
                self.recent = on_disk.events_of(index).map(|events| events.to_vec()).unwrap_or_default();
                on_disk.truncate(index);
                self.counts.truncate(index);
            }
        }
        self.recent.truncate(count_until(&self.recent, time));
        while self.recent.len() >= RECENT_EVENTS << self.failed_writes {
            // With no room on the disk, the events stay in memory, and the write is not tried again for each one.
            match self.move_oldest_to_disk(time) {
                Some(()) => self.failed_writes = 0,
                None => self.failed_writes += 1,
            }
        }
        &mut self.recent
    }

    /// Writes one chunk, of events that come before `time`. None if there are none, or if they cannot be written.
    fn move_oldest_to_disk(&mut self, time: Time) -> Option<()> {
        let until = self.recent[EVENTS_PER_CHUNK].time.min(time - Time::INSTANT);
        let count = count_until(&self.recent, until);
        let last_time = self.recent[..count].last()?.time;
        let mut text = String::new();
        for timed in &self.recent[..count] {
            text += &timed.line().ok()?;
            text.push('\n');
        }

        let count_before = self.count_on_disk();
        if self.on_disk.is_none() {
            self.on_disk = Some(ChunkedFile::new(NAME_IN_ERRORS, tempfile::tempfile().ok()?, Vec::new()));
        }
        let on_disk = self.on_disk.as_mut()?;
        let start = on_disk.chunks().last().map_or(0, |chunk| chunk.bytes.end);
        on_disk.file.seek(SeekFrom::Start(start)).ok()?;
        on_disk.file.write_all(text.as_bytes()).ok()?;
        on_disk.push(Chunk { bytes: start..start + text.len() as u64, first_line: count_before + 1, last_time });
        self.counts.push(count_before + count);
        self.recent.drain(..count);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::input::Event;

    #[test]
    fn it_holds_what_a_list_would_while_few_of_its_events_are_in_memory() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut log = EventLog::default();
        let mut list = Vec::<TimedEvent>::new();
        let mut step = 0;
        for count in 1..=90_000 {
            let seeks_back = count % 40_000 == 0;
            step = if seeks_back { step / 3 } else { step + u64::from(random.u8(..5) == 0) };
            let timed = TimedEvent { time: Time::of_tick(step), event: Event::Scroll(random.f64() * 1e3) };
            list.truncate(count_until(&list, timed.time));
            list.push(timed.clone());
            log.truncate_after(timed.time).push(timed);
            assert!(log.recent.len() <= RECENT_EVENTS);
        }
        assert_eq!(log.len(), list.len());
        assert_eq!(log.last_time(), Some(Time::of_tick(step)));
        for step in 0..=step + 1 {
            let mut found = Vec::new();
            let interval = Interval { after: Time::of_tick(step), until: Time::of_tick(step + 3) };
            log.visit(interval, |timed| found.push(timed.clone())).unwrap();
            assert_eq!(found, interval.select(&list));
        }
        for skipped in [0, 5000, list.len() - 3, list.len()] {
            let mut found = Vec::new();
            let collect = |timed: &TimedEvent| {
                found.push(timed.clone());
                Ok(())
            };
            log.visit_from(skipped, collect).unwrap();
            assert!(found == list[skipped..]);
        }
    }
}
