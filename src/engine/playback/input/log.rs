//! The events that have happened live. All but the latest lie in a temporary file, so that memory stays flat.

use std::io::{Seek, SeekFrom, Write};

use super::chunks::{Chunk, Chunks, first_after, within};
use crate::engine::error::Result;
use crate::engine::input::Timed;
use crate::engine::math::Time;

const NAME: &str = "the temporary file of input";
/// Events that stay in memory, and those that go to the file together, which are few enough not to delay a frame.
const RECENT: usize = 16_384;
const CHUNK: usize = 512;

/// In order of time.
#[derive(Debug, Default)]
pub struct Log {
    /// Each chunk has the events of some whole steps.
    chunks: Option<Chunks>,
    /// For each chunk, the count of events up to its end.
    counts: Vec<usize>,
    /// Those that follow the last chunk.
    recent: Vec<Timed>,
    /// Counts the times that a chunk could not be written, so that it is not tried again for each event.
    failures: usize,
}

impl Log {
    /// The count of events in the file.
    fn spilled(&self) -> usize {
        self.counts.last().copied().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.spilled() + self.recent.len()
    }

    pub fn last(&self) -> Option<Time> {
        self.recent.last().map(|last| last.time).or_else(|| Some(self.chunks.as_ref()?.list().last()?.last))
    }

    /// Visits the events [`within`] two moments.
    pub fn between(&self, times: [Time; 2], mut visit: impl FnMut(&Timed)) -> Result<()> {
        if let Some(chunks) = &self.chunks {
            chunks.between(times, &mut visit)?;
        }
        within(&self.recent, times).iter().for_each(visit);
        Ok(())
    }

    pub fn clear(&mut self) {
        self.chunks = None;
        self.counts.clear();
        self.recent.clear();
    }

    /// Visits all but the first `skipped`.
    pub fn each(&self, skipped: usize, mut visit: impl FnMut(&Timed) -> Result<()>) -> Result<()> {
        if let Some(chunks) = &self.chunks {
            for index in self.counts.partition_point(|count| *count <= skipped)..self.counts.len() {
                let events = chunks.read(index)?;
                let wanted = self.counts[index] - skipped;
                events[events.len().saturating_sub(wanted)..].iter().try_for_each(&mut visit)?;
            }
        }
        self.recent.iter().skip(skipped.saturating_sub(self.spilled())).try_for_each(visit)
    }

    /// Drops all that follows a moment, and returns the latest events, among which are all of that moment's.
    pub fn end_at(&mut self, time: Time) -> &mut Vec<Timed> {
        if let Some(chunks) = &mut self.chunks {
            let index = chunks.list().partition_point(|chunk| chunk.last < time);
            if index < chunks.list().len() {
                // A run has just been replayed up to here, so this chunk has been read before.
                self.recent = chunks.read(index).map(|events| events.to_vec()).unwrap_or_default();
                chunks.truncate(index);
                self.counts.truncate(index);
            }
        }
        self.recent.truncate(first_after(&self.recent, time));
        while self.recent.len() >= (1 + self.failures) * RECENT {
            // With no room on the disk, they stay in memory.
            self.failures = if self.spill(time).is_some() { 0 } else { 2 * self.failures + 1 };
        }
        &mut self.recent
    }

    /// Moves the oldest events that come before a moment to the file.
    fn spill(&mut self, time: Time) -> Option<()> {
        let count = first_after(&self.recent, self.recent[CHUNK].time.min(time - Time::INSTANT));
        let last = self.recent[count.checked_sub(1)?].time;
        let text =
            self.recent[..count].iter().map(|timed| Some(timed.line().ok()? + "\n")).collect::<Option<String>>()?;
        let spilled = self.spilled();
        let chunks = match &mut self.chunks {
            Some(chunks) => chunks,
            none => none.insert(Chunks::new(NAME, tempfile::tempfile().ok()?, Vec::new())),
        };
        let start = chunks.list().last().map_or(0, |chunk| chunk.bytes.end);
        chunks.file.seek(SeekFrom::Start(start)).ok()?;
        chunks.file.write_all(text.as_bytes()).ok()?;
        chunks.push(Chunk { bytes: start..start + text.len() as u64, first_line: spilled + 1, last });
        self.counts.push(spilled + count);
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
        let mut log = Log::default();
        let mut list = Vec::<Timed>::new();
        let mut step = 0;
        for count in 1..=90_000 {
            step = if count % 40_000 == 0 { step / 3 } else { step + u64::from(random.u8(..5) == 0) };
            let timed = Timed { time: Time::of_tick(step), event: Event::Scroll(random.f64() * 1e3) };
            list.truncate(first_after(&list, timed.time));
            list.push(timed.clone());
            log.end_at(timed.time).push(timed);
            assert!(log.recent.len() <= RECENT);
        }
        assert_eq!((log.len(), log.last()), (list.len(), Some(Time::of_tick(step))));
        for step in 0..=step + 1 {
            let mut found = Vec::new();
            let times = [step, step + 3].map(Time::of_tick);
            log.between(times, |timed| found.push(timed.clone())).unwrap();
            assert_eq!(found, within(&list, times));
        }
        for skipped in [0, 5000, list.len() - 3, list.len()] {
            let mut rest = list[skipped..].iter();
            log.each(skipped, |timed| {
                assert_eq!(Some(timed), rest.next());
                Ok(())
            })
            .unwrap();
            assert_eq!(rest.next(), None);
        }
    }
}
