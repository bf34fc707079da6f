//! A range of a file, perhaps under another header, which reads as a file of its own.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

const ID3V1_BYTES: u64 = 128;
/// The bytes of an APE tag's footer, and of its header if it has one.
const APE_FOOTER_BYTES: u64 = 32;

/// A file less any APE and ID3v1 tags at its end. symphonia 0.6 takes a picture in one for MP3 frames, and drops the
/// FLAC frame before one.
pub fn without_end_tags(mut file: Box<dyn MediaSource>) -> io::Result<Excerpt> {
    let mut end = file.byte_len().unwrap_or(0);
    if bytes_before(&mut *file, end, ID3V1_BYTES)?.starts_with(b"TAG") {
        end -= ID3V1_BYTES;
    }
    if let Some(footer) = bytes_before(&mut *file, end, APE_FOOTER_BYTES)?.strip_prefix(b"APETAGEX")
        && let ([_version, length_without_header, _item_count, flags, ..], _) = footer.as_chunks()
    {
        let has_header = u32::from_le_bytes(*flags) >> 31 == 1;
        let header_bytes = if has_header { APE_FOOTER_BYTES } else { 0 };
        end = end.saturating_sub(u64::from(u32::from_le_bytes(*length_without_header)) + header_bytes);
    }
    Ok(Excerpt::new(Vec::new(), file, 0..end))
}

/// The `count` bytes before `end`, or none if there are not so many.
fn bytes_before(file: &mut dyn MediaSource, end: u64, count: u64) -> io::Result<Vec<u8>> {
    let Some(start) = end.checked_sub(count) else { return Ok(Vec::new()) };
    let mut bytes = vec![0; count as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// It reads as `header`, followed by the bytes of `file` that are in `range`.
pub struct Excerpt {
    header: Vec<u8>,
    file: Box<dyn MediaSource>,
    range: Range<u64>,
    position: u64,
}

impl Excerpt {
    pub fn new(header: Vec<u8>, file: Box<dyn MediaSource>, range: Range<u64>) -> Excerpt {
        Excerpt { header, file, range, position: 0 }
    }

    fn length(&self) -> u64 {
        self.header.len() as u64 + (self.range.end - self.range.start)
    }
}

impl Read for Excerpt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let header_length = self.header.len() as u64;
        let count = if self.position < header_length {
            let mut rest_of_header = &self.header[self.position as usize..];
            rest_of_header.read(buffer)?
        } else {
            let bytes_left = self.length().saturating_sub(self.position);
            self.file.seek(SeekFrom::Start(self.range.start + (self.position - header_length)))?;
            self.file.by_ref().take(bytes_left).read(buffer)?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Excerpt {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length().saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

impl MediaSource for Excerpt {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length())
    }
}
