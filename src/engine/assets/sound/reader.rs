//! Decodes any stretch of a sound file as stereo, holding only a few seconds of it.

use std::ops::Range;

use super::Sound;
use super::codec::{self, Decoder};
use super::container::{Packets, damaged};
use crate::engine::assets::guarded;
use crate::engine::error::{Error, Result};

/// Frames that are decoded and passed over after a seek, since packets of lossy codecs lean on those before them.
const RUN_UP: u64 = 1 << 15;
/// Frames that are kept behind a read. A loop that is shorter is decoded only once.
const KEPT: usize = 1 << 17;

/// A file that is being decoded in order. Its frames are counted from the first packet, and not from the sound's start.
struct Decoding {
    packets: Packets,
    decoder: Box<dyn Decoder>,
    /// What comes before this frame is the run-up.
    start: u64,
    /// The frame at which decoding must start afresh.
    end: u64,
}

impl Decoding {
    fn open(sound: &Sound, frame: u64) -> Result<Decoding> {
        let (start, end) = match sound.restart_spacing {
            Some(spacing) => (frame / spacing * spacing, (frame / spacing + 1) * spacing),
            None => (frame, u64::MAX),
        };
        let packets = sound.index.packets_from(&sound.stream, start.saturating_sub(RUN_UP))?;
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
                Err(_) if packet_end <= self.start => continue,
                frames => frames?,
            };
            if packet_end > frame {
                let length = packet_end - packet_start;
                if length > (frames.len() + KEPT) as u64 {
                    return Err(damaged("a part of it is missing"));
                }
                frames.resize(length.min(self.end - packet_start) as usize, [0.0; 2]);
                frames.drain(..(frame - packet_start) as usize);
                return Ok(Some(frames));
            }
        }
    }
}

/// Reads one sound. A frame is the same whatever was read before it.
#[derive(Default)]
pub struct Reader {
    decoding: Option<Decoding>,
    /// The frames held, and the number of the first.
    held: Vec<[f32; 2]>,
    first: u64,
}

impl Reader {
    /// The range must lie within the sound.
    pub fn read(&mut self, sound: &Sound, range: Range<u64>) -> Result<&[[f32; 2]]> {
        if range.start < self.first || range.end > self.end() {
            let filled = guarded(|| self.fill(sound, &range));
            filled.inspect_err(|_| *self = Reader::default()).map_err(|cause| Error::file(&sound.name, cause))?;
        }
        Ok(&self.held[(range.start - self.first) as usize..(range.end - self.first) as usize])
    }

    fn end(&self) -> u64 {
        self.first + self.held.len() as u64
    }

    fn fill(&mut self, sound: &Sound, range: &Range<u64>) -> Result<()> {
        if range.start < self.first || range.start > self.end() + KEPT as u64 {
            self.decoding = None;
            self.held.clear();
            self.first = if range.start < KEPT as u64 { 0 } else { range.start };
        }
        let behind = (range.start.min(self.end()) - self.first) as usize;
        if behind > 2 * KEPT {
            self.held.drain(..behind - KEPT);
            self.first += (behind - KEPT) as u64;
        }
        while self.end() < range.end {
            let frame = sound.index.played.start + self.end();
            let decoding = match &mut self.decoding {
                Some(decoding) if frame < decoding.end => decoding,
                other => other.insert(Decoding::open(sound, frame)?),
            };
            match decoding.frames_from(frame)? {
                Some(frames) => self.held.extend(frames),
                // The file has become shorter since it was measured.
                None => self.held.resize((range.end - self.first) as usize, [0.0; 2]),
            }
        }
        Ok(())
    }
}
