//! Events that lie in a file, in order of time, and are read a chunk at a time so that memory stays flat.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use super::line::Line;
use crate::engine::assets::{decode_text, numbered_lines};
use crate::engine::error::{Error, Result};
use crate::engine::input::Timed;
use crate::engine::math::Time;

/// Chunks that stay in memory once they have been read: two for each run that may be reading.
const CACHED: usize = 8;

#[derive(Debug)]
pub struct Chunks {
    /// The file's name, for errors.
    name: String,
    pub file: File,
    list: Vec<Chunk>,
    cache: RefCell<VecDeque<(usize, Rc<[Timed]>)>>,
}

/// Some whole lines of the file.
#[derive(Debug)]
pub struct Chunk {
    pub bytes: Range<u64>,
    /// The number of its first line.
    pub first_line: usize,
    /// The time of its last event.
    pub last: Time,
}

/// The place of the first event that is later than a moment.
pub fn first_after(events: &[Timed], time: Time) -> usize {
    events.partition_point(|event| event.time <= time)
}

/// The events that come after the first moment, and no later than the second.
pub fn within(events: &[Timed], [after, until]: [Time; 2]) -> &[Timed] {
    &events[first_after(events, after)..first_after(events, until)]
}

impl Chunks {
    pub fn new(name: &str, file: File, list: Vec<Chunk>) -> Chunks {
        Chunks { name: name.to_owned(), file, list, cache: RefCell::default() }
    }

    pub fn list(&self) -> &[Chunk] {
        &self.list
    }

    pub fn push(&mut self, chunk: Chunk) {
        self.list.push(chunk);
    }

    pub fn truncate(&mut self, count: usize) {
        self.list.truncate(count);
        self.cache.get_mut().clear();
    }

    /// Visits the events [`within`] two moments.
    pub fn between(&self, [after, until]: [Time; 2], mut visit: impl FnMut(&Timed)) -> Result<()> {
        let first = self.list.partition_point(|chunk| chunk.last <= after);
        for (index, chunk) in self.list.iter().enumerate().skip(first) {
            within(&self.read(index)?, [after, until]).iter().for_each(&mut visit);
            if chunk.last > until {
                break;
            }
        }
        Ok(())
    }

    pub fn read(&self, index: usize) -> Result<Rc<[Timed]>> {
        let mut cache = self.cache.borrow_mut();
        if let Some((_, events)) = cache.iter().find(|(cached, _)| *cached == index) {
            return Ok(events.clone());
        }
        let chunk = &self.list[index];
        let mut bytes = vec![0; (chunk.bytes.end - chunk.bytes.start) as usize];
        let mut file = &self.file;
        let read = file.seek(SeekFrom::Start(chunk.bytes.start)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(|cause| Error::file(&self.name, cause))?;
        let text = decode_text(&self.name, &bytes)?;
        let mut events = Vec::new();
        for (number, line) in numbered_lines(text) {
            if let Line::Event(timed) = Line::parse(&self.name, chunk.first_line + number - 1, line)? {
                events.push(timed);
            }
        }
        let events: Rc<[Timed]> = events.into();
        cache.truncate(CACHED - 1);
        cache.push_front((index, events.clone()));
        Ok(events)
    }
}
