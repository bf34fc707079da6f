//! The reel name and the timecodes of each shot's video. An editor matches an EDL to its videos by these alone.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::math::Rate;

/// The most frames in a handle. Each shot's timecodes leave room for this many, so they do not depend on `--handles`.
pub const MAX_HANDLES: u64 = 1000;
/// CMX 3600, the format of an EDL, allows a reel's name this many characters.
const MAX_NAME_LENGTH: usize = 8;
/// A generated name takes up to this many of them from the shot's id.
const PREFIX_LENGTH: usize = 4;
/// In an EDL, these stand for black, colour bars or an unknown source.
const RESERVED_NAMES: [&str; 6] = ["AX", "AUX", "BL", "BLK", "BLACK", "BARS"];

/// The reel and the timecode that are written into a video.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub reel: Option<String>,
    /// The timecode of its first frame, as a count of frames.
    pub timecode: u64,
}

/// A unique reel name for each id: the id itself if an EDL can hold it, or else its start and a hash of it.
pub fn names(ids: &[String]) -> Vec<String> {
    let mut taken: BTreeSet<String> = ids.iter().filter(|id| is_valid_name(id)).map(|id| id.to_uppercase()).collect();
    ids.iter().map(|id| if is_valid_name(id) { id.clone() } else { generate_name(id, &mut taken) }).collect()
}

fn is_valid_name(id: &str) -> bool {
    id.len() <= MAX_NAME_LENGTH && id.chars().all(is_allowed) && !RESERVED_NAMES.contains(&&*id.to_uppercase())
}

fn is_allowed(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn generate_name(id: &str, taken: &mut BTreeSet<String>) -> String {
    let prefix: String = id.to_uppercase().chars().filter(|letter| is_allowed(*letter)).take(PREFIX_LENGTH).collect();
    let mut hash = crc32fast::hash(id.as_bytes());
    loop {
        let digits = format!("{hash:08X}");
        let name = format!("{prefix}{}", &digits[prefix.len()..]);
        if taken.insert(name.clone()) {
            return name;
        }
        hash = hash.wrapping_add(1);
    }
}

/// The timecode of each shot's first frame, as a count of frames. `lengths` are the frames that each needs from there.
///
/// Each is the first whole minute that leaves room for the handles, so retiming a shot seldom changes another's.
pub fn timecodes(rate: Rate, lengths: impl Iterator<Item = u64>) -> Vec<u64> {
    let first_minute_after = |frame: u64| (frame + MAX_HANDLES).next_multiple_of(rate.frames_per_minute());
    let mut timecodes = Vec::new();
    let mut previous_end = 0;
    let mut is_shifted = false;
    for length in lengths {
        let mut start = first_minute_after(previous_end);
        // Timecode ends at 24 hours. The next day is a minute off, so that short shots lie between the earlier ones.
        if previous_end > 0 && start + length > rate.frames_per_day() {
            is_shifted = !is_shifted;
            start = first_minute_after(0) + if is_shifted { rate.frames_per_minute() } else { 0 };
        }
        timecodes.push(start);
        previous_end = start + length;
    }
    timecodes
}
