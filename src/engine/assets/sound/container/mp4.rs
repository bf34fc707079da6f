//! Finds the part of an MP4's track that is played, which its edit list states. symphonia 0.6 ignores that list, and so
//! would play the encoder's delay and whatever was trimmed away without encoding again.
//!
//! An MP4 is a tree of boxes. Each has a length, a name of four letters, and contents.

use std::io::{self, SeekFrom};
use std::ops::Range;

use symphonia::core::formats::{FormatReader, Track};
use symphonia::core::io::MediaSource;

use crate::engine::assets::sound::errors::explain;
use crate::engine::error::{Result, ensure};

/// A box's length and its name.
const BOX_HEADER_BYTES: u64 = 8;

/// A part of a track, in frames.
pub struct Part {
    pub start: u64,
    /// None where it runs to the end.
    pub end: Option<u64>,
}

impl Part {
    fn new(start: u64, length: Option<u64>) -> Part {
        Part { start, end: length.map(|length| start.saturating_add(length)) }
    }
}

/// `format` is symphonia's reader of the same file, and `rate` is the track's frames a second.
pub fn played_part(
    file: &mut dyn MediaSource,
    format: &mut dyn FormatReader,
    track: &Track,
    rate: u32,
) -> Result<Part> {
    let mut parts = edit_list(file, track.id, rate).map_err(explain)?;
    ensure!(parts.len() <= 1, "it is an edit of {} pieces; export it as one sound", parts.len());
    let part = parts.pop().or_else(|| part_in_itunes_tag(format)).unwrap_or(Part { start: 0, end: None });
    let earlier_end = part.end.into_iter().chain(track_frames(track, rate)).min();
    Ok(Part { start: part.start, end: earlier_end })
}

fn ticks_to_frames(ticks: f64, ticks_per_second: f64, rate: u32) -> u64 {
    (ticks * f64::from(rate) / ticks_per_second).round() as u64
}

/// The length that a track states, if it does.
fn track_frames(track: &Track, rate: u32) -> Option<u64> {
    let time_base = track.time_base?;
    let ticks = track.duration?.get() as f64 * f64::from(time_base.numer.get());
    let frames = ticks_to_frames(ticks, time_base.denom.get().into(), rate);
    (frames > 0).then_some(frames)
}

/// Apple's encoders write a tag in place of an edit list: a zero, the delay, the padding and the length, in
/// hexadecimal.
fn part_in_itunes_tag(format: &mut dyn FormatReader) -> Option<Part> {
    let metadata = format.metadata();
    let tag = metadata.current()?.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    let text = tag.raw.value.to_string();
    let numbers: Vec<u64> = text.split_whitespace().map_while(|word| u64::from_str_radix(word, 16).ok()).collect();
    let [_, delay, _, length, ..] = numbers[..] else { return None };
    Some(Part::new(delay, (length > 0).then_some(length)))
}

/// The parts that a track's edit list plays. There are none if the whole track is played.
fn edit_list(file: &mut dyn MediaSource, track_id: u32, rate: u32) -> io::Result<Vec<Part>> {
    let whole_file = 0..file.byte_len().unwrap_or(0);
    let Some(movie) = find_box(file, whole_file, &[b"moov"])? else { return Ok(Vec::new()) };
    let Some(track) = find_track(file, movie.clone(), track_id)? else { return Ok(Vec::new()) };
    let Some(list) = find_box(file, track.clone(), &[b"edts", b"elst"])? else { return Ok(Vec::new()) };
    // An entry's length is in the movie's ticks, and its start in the track's.
    let movie_ticks_per_second = number_after_dates(file, movie, &[b"mvhd"])? as f64;
    let track_ticks_per_second = number_after_dates(file, track, &[b"mdia", b"mdhd"])? as f64;

    let time_bytes = open_versioned(file, &list)?;
    // A start of -1 is a pause before the sound, which ffmpeg leaves out too.
    let pause = u64::MAX >> (64 - 8 * time_bytes);
    let entries = read_number(file, 4)?;
    let mut parts = Vec::new();
    for _ in 0..entries {
        let length = read_number(file, time_bytes)?;
        let start = read_number(file, time_bytes)?;
        let _speed = read_number(file, 4)?;
        if start != pause {
            let length = (length > 0).then(|| ticks_to_frames(length as f64, movie_ticks_per_second, rate));
            parts.push(Part::new(ticks_to_frames(start as f64, track_ticks_per_second, rate), length));
        }
    }
    Ok(parts)
}

fn find_track(file: &mut dyn MediaSource, movie: Range<u64>, id: u32) -> io::Result<Option<Range<u64>>> {
    for track in boxes(file, movie, b"trak")? {
        if number_after_dates(file, track.clone(), &[b"tkhd"])? == u64::from(id) {
            return Ok(Some(track));
        }
    }
    Ok(None)
}

/// The contents of the boxes of one name that lie directly within a range of the file.
fn boxes(file: &mut dyn MediaSource, within: Range<u64>, name: &[u8; 4]) -> io::Result<Vec<Range<u64>>> {
    let mut found = Vec::new();
    let mut start = within.start;
    while start.saturating_add(BOX_HEADER_BYTES) <= within.end {
        file.seek(SeekFrom::Start(start))?;
        let short_length = read_number(file, 4)?;
        let is_wanted = read_number(file, 4)? == u64::from(u32::from_be_bytes(*name));
        // 0 means that the box runs to the end, and 1 that a longer number follows its name.
        let length = match short_length {
            0 => within.end - start,
            1 => read_number(file, 8)?,
            _ => short_length,
        };
        let end = start.saturating_add(length.max(BOX_HEADER_BYTES));
        if is_wanted {
            found.push(file.stream_position()?..end.min(within.end));
        }
        start = end;
    }
    Ok(found)
}

/// The contents of the first box down a path of names.
fn find_box(file: &mut dyn MediaSource, mut within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<Option<Range<u64>>> {
    for name in path {
        let Some(inner) = boxes(file, within, name)?.into_iter().next() else { return Ok(None) };
        within = inner;
    }
    Ok(Some(within))
}

/// Goes past the version and flags that a box begins with. Returns how many bytes a time has in that version.
fn open_versioned(file: &mut dyn MediaSource, contents: &Range<u64>) -> io::Result<usize> {
    file.seek(SeekFrom::Start(contents.start))?;
    let version = read_number(file, 4)? >> 24;
    Ok(if version == 1 { 8 } else { 4 })
}

/// The number that follows a header's two dates: the track's id in `tkhd`, and the ticks in a second in `mvhd` and
/// `mdhd`.
fn number_after_dates(file: &mut dyn MediaSource, within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<u64> {
    let header = find_box(file, within, path)?.ok_or_else(|| io::Error::other("a header of the MP4 is missing"))?;
    let time_bytes = open_versioned(file, &header)?;
    file.seek(SeekFrom::Current(2 * time_bytes as i64))?;
    read_number(file, 4)
}

/// A big-endian number of `width` bytes.
fn read_number(file: &mut dyn MediaSource, width: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[8 - width..])?;
    Ok(u64::from_be_bytes(bytes))
}
