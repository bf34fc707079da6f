//! Decodes any range of a sound file as stereo, holding only a few seconds of it.

use std::ops::Range;

use super::Sound;
use super::codec::{self, Decoder};
use super::container::Packets;
use super::errors::damaged;
use crate::engine::assets::decoders::catch_panic;
use crate::engine::error::{Error, Result};

/// Frames that are decoded and dropped after a seek, since a packet of a lossy codec depends on those before it.
const PRE_ROLL_FRAMES: u64 = 1 << 15;
/// Frames that are kept behind a read. A loop that is shorter is decoded only once.
const KEPT_FRAMES: usize = 1 << 17;
/// The most silence that may stand in for frames that a packet should have had. More is taken for damage.
const MAX_MISSING_FRAMES: usize = 1 << 17;

/// Reads one sound. A frame is the same whatever was read before it.
#[derive(Default)]
pub struct SoundReader {
    decoding: Option<Decoding>,
    buffer: Vec<[f32; 2]>,
    /// The sound's frame that the buffer begins with.
    buffer_start: u64,
}

impl SoundReader {
    /// The range must lie within the sound.
    pub fn read(&mut self, sound: &Sound, range: Range<u64>) -> Result<&[[f32; 2]]> {
        let is_buffered = range.start >= self.buffer_start && range.end <= self.buffer_end();
        if !is_buffered && let Err(cause) = catch_panic(|| self.fill(sound, &range)) {
            *self = SoundReader::default();
            return Err(Error::file(&sound.name, cause));
        }
        let start = (range.start - self.buffer_start) as usize;
        let end = (range.end - self.buffer_start) as usize;
        Ok(&self.buffer[start..end])
    }

    fn buffer_end(&self) -> u64 {
        self.buffer_start + self.buffer.len() as u64
    }

    /// Decodes until the buffer holds the range.
    fn fill(&mut self, sound: &Sound, range: &Range<u64>) -> Result<()> {
        let must_seek = range.start < self.buffer_start || range.start > self.buffer_end() + KEPT_FRAMES as u64;
        if must_seek {
            self.decoding = None;
            self.buffer.clear();
            // Near its start, a sound is decoded from the start, which a loop will come back to.
            self.buffer_start = if range.start < KEPT_FRAMES as u64 { 0 } else { range.start };
        }

        // Old frames are dropped many at a time, since that moves all the others.
        let frames_behind = (range.start.min(self.buffer_end()) - self.buffer_start) as usize;
        if frames_behind > 2 * KEPT_FRAMES {
            let dropped = frames_behind - KEPT_FRAMES;
            self.buffer.drain(..dropped);
            self.buffer_start += dropped as u64;
        }

        while self.buffer_end() < range.end {
            let frame = sound.index.played.start + self.buffer_end();
            let decoding = match &mut self.decoding {
                Some(decoding) if frame < decoding.end => decoding,
                finished => finished.insert(Decoding::open(sound, frame)?),
            };
            match decoding.frames_from(frame)? {
                Some(frames) => self.buffer.extend(frames),
                // The file has become shorter since it was measured.
                None => self.buffer.resize((range.end - self.buffer_start) as usize, [0.0; 2]),
            }
        }
        Ok(())
    }
}

/// A file that is being decoded in order. Its frames are counted from the first packet, and not from the sound's start.
struct Decoding {
    packets: Packets,
    decoder: Box<dyn Decoder>,
    /// What comes before this frame is the pre-roll.
    start: u64,
    /// The frame at which decoding must start afresh.
    end: u64,
}

impl Decoding {
    fn open(sound: &Sound, frame: u64) -> Result<Decoding> {
        let mut start = frame;
        let mut end = u64::MAX;
        if let Some(spacing) = sound.restart_spacing {
            start = frame / spacing * spacing;
            end = start + spacing;
        }
        let packets = sound.index.packets_from(&sound.stream, start.saturating_sub(PRE_ROLL_FRAMES))?;
        let decoder = codec::decoder(&packets.codec)?;
        Ok(Decoding { packets, decoder, start, end })
    }

    /// Some frames from `frame` on, or None at the end of the file. Those before it are decoded and dropped.
    fn frames_from(&mut self, frame: u64) -> Result<Option<Vec<[f32; 2]>>> {
        loop {
            let packet_start = self.packets.position;
            let Some(packet) = self.packets.next()? else { return Ok(None) };
            let packet_end = self.packets.position;
            let mut frames = match self.decoder.decode(&packet) {
                // A packet of the pre-roll may fail, for lack of the ones before it.
                Err(_) if packet_end <= self.start => continue,
                decoded => decoded?,
            };
            if packet_end <= frame {
                continue;
            }
            let length = packet_end - packet_start;
            if length > (frames.len() + MAX_MISSING_FRAMES) as u64 {
                return Err(damaged("a part of it is missing"));
            }
            frames.resize(length.min(self.end - packet_start) as usize, [0.0; 2]);
            frames.drain(..(frame - packet_start) as usize);
            return Ok(Some(frames));
        }
    }
}
