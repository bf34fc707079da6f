//! Events that lie in a file, in order of time, and are read a chunk at a time so that memory stays flat.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use super::interval::Interval;
use super::line::InputLine;
use crate::engine::assets::{decode_utf8, numbered_lines};
use crate::engine::error::{Error, Result};
use crate::engine::input::TimedEvent;
use crate::engine::math::Time;

/// How many chunks stay in memory once they have been read: two for each run that may be reading.
const CACHED_CHUNKS: usize = 8;

#[derive(Debug)]
pub struct ChunkedFile {
    /// The file's name, for errors.
    name: String,
    pub file: File,
    chunks: Vec<Chunk>,
    /// The chunk that was read from the file last comes first.
    cache: RefCell<VecDeque<CachedChunk>>,
}

/// Some whole lines of the file.
#[derive(Debug)]
pub struct Chunk {
    pub bytes: Range<u64>,
    /// The number of its first line, from 1.
    pub first_line: usize,
    /// The time of its last event.
    pub last_time: Time,
}

#[derive(Debug)]
struct CachedChunk {
    index: usize,
    events: Rc<[TimedEvent]>,
}

impl ChunkedFile {
    pub fn new(name: &str, file: File, chunks: Vec<Chunk>) -> ChunkedFile {
        ChunkedFile { name: name.to_owned(), file, chunks, cache: RefCell::default() }
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// Adds a chunk that has been written to the file.
    pub fn push(&mut self, chunk: Chunk) {
        self.chunks.push(chunk);
    }

    /// Keeps only the first `count` chunks.
    pub fn truncate(&mut self, count: usize) {
        self.chunks.truncate(count);
        self.cache.get_mut().clear();
    }

    pub fn visit(&self, interval: Interval, mut visit: impl FnMut(&TimedEvent)) -> Result<()> {
        let first = self.chunks.partition_point(|chunk| chunk.last_time <= interval.after);
        for (index, chunk) in self.chunks.iter().enumerate().skip(first) {
            for timed in interval.select(&self.events_of(index)?) {
                visit(timed);
            }
            if chunk.last_time > interval.until {
                break;
            }
        }
        Ok(())
    }

    /// The events of the chunk at `index`.
    pub fn events_of(&self, index: usize) -> Result<Rc<[TimedEvent]>> {
        let mut cache = self.cache.borrow_mut();
        if let Some(cached) = cache.iter().find(|cached| cached.index == index) {
            return Ok(cached.events.clone());
        }
        let events: Rc<[TimedEvent]> = self.read(&self.chunks[index])?.into();
        cache.truncate(CACHED_CHUNKS - 1);
        cache.push_front(CachedChunk { index, events: events.clone() });
        Ok(events)
    }

    fn read(&self, chunk: &Chunk) -> Result<Vec<TimedEvent>> {
        let unreadable = |cause: std::io::Error| Error::file(&self.name, cause);
        let mut bytes = vec![0; (chunk.bytes.end - chunk.bytes.start) as usize];
        let mut file = &self.file;
        file.seek(SeekFrom::Start(chunk.bytes.start)).map_err(unreadable)?;
        file.read_exact(&mut bytes).map_err(unreadable)?;

        let mut events = Vec::new();
        for (number, line) in numbered_lines(decode_utf8(&self.name, &bytes)?) {
            if let InputLine::Event(timed) = InputLine::parse(&self.name, chunk.first_line + number - 1, line)? {
                events.push(timed);
            }
        }
        Ok(events)
    }
}
