//! Finds the samples in a WAV, RF64 or BW64 file, and presents them to symphonia as a plain WAV.
//!
//! symphonia 0.6 reads no RF64, and refuses the wrong lengths that a pipe or a crashed recorder leaves in a header.

use std::io::{self, Read, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

use super::excerpt::Excerpt;

/// As a chunk's length: it runs to the end, or the `ds64` chunk has the true length.
const UNKNOWN_LENGTH: [u8; 4] = [0xff; 4];
/// Programs that write to a pipe state a length of this many bytes or more.
const PIPED_LENGTH: u64 = 0x7fff_0000;
/// More of a `fmt ` or `ds64` chunk than any sound needs.
const MAX_CHUNK_BYTES: u64 = 4096;

/// What a file's chunks say of its samples.
pub struct Layout {
    format_chunk: Vec<u8>,
    /// Where the samples are in the file.
    samples: Range<u64>,
    /// How many more bytes of samples the header promises.
    missing_bytes: u64,
}

impl Layout {
    /// None if the file is of another format.
    pub fn read(file: &mut dyn MediaSource) -> io::Result<Option<Layout>> {
        let file_length = file.byte_len().unwrap_or(0);
        let start = read_up_to(file, 12)?;
        let is_wav = matches!(start.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) && start.get(8..) == Some(b"WAVE");
        if !is_wav {
            return Ok(None);
        }
        let riff_end = 8 + little_endian(&start[4..8]);
        let mut format_chunk = Vec::new();
        // An RF64 or a BW64 has its length of samples in a chunk of its own, in 64 bits.
        let mut long_length = None;
        loop {
            let mut header = [0; 8];
            file.read_exact(&mut header)?;
            let (name, length) = header.split_at(4);
            let length = little_endian(length);
            let contents_start = file.stream_position()?;
            match name {
                b"fmt " => format_chunk = read_up_to(file, length.min(MAX_CHUNK_BYTES))?,
                b"ds64" => long_length = read_up_to(file, length.min(MAX_CHUNK_BYTES))?.get(8..16).map(little_endian),
                b"data" => {
                    let stated = long_length.unwrap_or(length);
                    let present = file_length.saturating_sub(contents_start);
                    // A recorder that crashed never went back to fill in the lengths.
                    let is_unfinished = stated == 0 && (riff_end <= contents_start || long_length.is_some());
                    let sample_bytes = if is_unfinished { present } else { stated.min(present) };
                    let was_piped = long_length.is_none() && length >= PIPED_LENGTH;
                    return Ok(Some(Layout {
                        format_chunk,
                        samples: contents_start..contents_start + sample_bytes,
                        missing_bytes: if was_piped { 0 } else { stated.saturating_sub(present) },
                    }));
                }
                _ => {}
            }
            // A chunk of odd length is followed by one byte of padding.
            file.seek(SeekFrom::Start(contents_start + length + length % 2))?;
        }
    }

    /// The bytes of one frame or, for ADPCM, of one block of frames.
    fn block_bytes(&self) -> u64 {
        self.format_chunk.get(12..14).map_or(1, little_endian).max(1)
    }

    pub fn blocks(&self) -> u64 {
        (self.samples.end - self.samples.start) / self.block_bytes()
    }

    pub fn missing_blocks(&self) -> u64 {
        self.missing_bytes / self.block_bytes()
    }

    /// The file's format and samples alone, under a header that states no length.
    pub fn plain_wav(&self, file: Box<dyn MediaSource>) -> Excerpt {
        let mut header = Vec::new();
        header.extend(b"RIFF");
        header.extend(UNKNOWN_LENGTH);
        header.extend(b"WAVEfmt ");
        header.extend((self.format_chunk.len() as u32).to_le_bytes());
        header.extend(&self.format_chunk);
        if self.format_chunk.len() % 2 == 1 {
            header.push(0);
        }
        header.extend(b"data");
        header.extend(UNKNOWN_LENGTH);
        Excerpt::new(header, file, self.samples.clone())
    }
}

fn read_up_to(file: &mut dyn MediaSource, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte))
}
