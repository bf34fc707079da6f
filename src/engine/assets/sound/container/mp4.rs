//! Reads an MP4's edit list, which says what part of a track is played. symphonia 0.6 ignores it, and so would play the
//! encoder's delay and whatever was trimmed away without encoding again.

use std::io::{self, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

/// The part of a track that is played, in frames.
pub struct EditListEntry {
    pub start: u64,
    /// None where it runs to the end.
    pub length: Option<u64>,
}

/// The edits of a track whose sound has this rate. The list is empty if the whole track is played.
pub fn edits(file: &mut dyn MediaSource, track_id: u32, rate: u32) -> io::Result<Vec<EditListEntry>> {
    let whole = 0..file.byte_len().unwrap_or(0);
    let Some(movie) = find(file, whole, &[b"moov"])? else { return Ok(Vec::new()) };
    for track in boxes(file, movie.clone(), b"trak")? {
        if number_after_dates(file, track.clone(), &[b"tkhd"])? != u64::from(track_id) {
            continue;
        }
        let Some(list) = find(file, track.clone(), &[b"edts", b"elst"])? else { break };
        let movie_scale = number_after_dates(file, movie, &[b"mvhd"])?;
        let track_scale = number_after_dates(file, track, &[b"mdia", b"mdhd"])?;
        let frames = |time: u64, scale: u64| (time as f64 * f64::from(rate) / scale as f64).round() as u64;

        let width = open_versioned(file, &list)?;
        let no_media = u64::MAX >> (64 - 8 * width);
        let mut edits = Vec::new();
        for _ in 0..read_number(file, 4)? {
            let length = read_number(file, width)?;
            let start = read_number(file, width)?;
            let _speed = read_number(file, 4)?;
            // An edit with no media is a pause before the sound, which ffmpeg leaves out too.
            if start != no_media {
                let length = (length > 0).then(|| frames(length, movie_scale));
                edits.push(EditListEntry { start: frames(start, track_scale), length });
            }
        }
        return Ok(edits);
    }
    Ok(Vec::new())
}

/// The contents of the boxes of one name that lie directly within a range of the file.
fn boxes(file: &mut dyn MediaSource, within: Range<u64>, name: &[u8; 4]) -> io::Result<Vec<Range<u64>>> {
    let mut found = Vec::new();
    let mut start = within.start;
    while start.saturating_add(8) <= within.end {
        file.seek(SeekFrom::Start(start))?;
        let short_length = read_number(file, 4)?;
        let is_wanted = read_number(file, 4)? == u64::from(u32::from_be_bytes(*name));
        let length = match short_length {
            0 => within.end - start,
            1 => read_number(file, 8)?,
            _ => short_length,
        };
        let end = start.saturating_add(length.max(8));
        if is_wanted {
            found.push(file.stream_position()?..end.min(within.end));
        }
        start = end;
    }
    Ok(found)
}

/// The contents of the first box down a path of names.
fn find(file: &mut dyn MediaSource, mut within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<Option<Range<u64>>> {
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

/// The number that follows a header's two dates: the track's id in `tkhd`, and the ticks in a second in `mvhd` and `mdhd`.
fn number_after_dates(file: &mut dyn MediaSource, within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<u64> {
    let header = find(file, within, path)?.ok_or_else(|| io::Error::other("a header of the MP4 is missing"))?;
    let width = open_versioned(file, &header)?;
    file.seek(SeekFrom::Current(2 * width as i64))?;
    read_number(file, 4)
}

fn read_number(file: &mut dyn MediaSource, width: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[8 - width..])?;
    Ok(u64::from_be_bytes(bytes))
}
