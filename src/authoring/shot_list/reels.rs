//! The reel and the timecodes of each shot's video, which are all that an editor conforms an EDL by.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::math::Rate;

/// The most frames in a handle. Each shot's timecodes leave room for as many, so they are the same with any.
pub const MOST_HANDLES: u64 = 1000;
/// The most characters in a reel's name, and how many of a made-up one come from the shot's id.
const NAME_LENGTH: usize = 8;
const FROM_ID: usize = 4;
/// Names that stand for black, colour bars or an unknown source.
const RESERVED: [&str; 6] = ["AX", "AUX", "BL", "BLK", "BLACK", "BARS"];

/// What a video is marked with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub reel: Option<String>,
    /// That of its first frame, as a count of frames.
    pub timecode: u64,
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// A reel's name for each id: the id itself if CMX 3600 can hold it, or else its start and a hash of it.
pub fn names(ids: &[&str]) -> Vec<String> {
    let fits =
        |id: &str| id.len() <= NAME_LENGTH && id.chars().all(is_plain) && !RESERVED.contains(&&*id.to_uppercase());
    let mut taken: BTreeSet<String> = ids.iter().filter(|id| fits(id)).map(|id| id.to_uppercase()).collect();
    let name = |id: &&str| {
        if fits(id) {
            return id.to_string();
        }
        let start: String = id.to_uppercase().chars().filter(|it| is_plain(*it)).take(FROM_ID).collect();
        let mut hash = crc32fast::hash(id.as_bytes());
        loop {
            let digits = format!("{hash:08X}");
            let name = format!("{start}{}", &digits[start.len()..]);
            if taken.insert(name.clone()) {
                return name;
            }
            hash = hash.wrapping_add(1);
        }
    };
    ids.iter().map(name).collect()
}

/// The timecode of each shot's first frame, as a count of frames. It takes the frames that each needs from there on.
///
/// Each is the first whole minute that leaves room for the handles, so retiming a shot seldom changes another's.
pub fn timecodes(rate: Rate, lengths: impl Iterator<Item = u64>) -> Vec<u64> {
    let first_minute_after = |end: u64| (end + MOST_HANDLES).next_multiple_of(rate.minute());
    let mut end = 0;
    let mut is_shifted = false;
    let place = |length: u64| {
        let mut first = first_minute_after(end);
        // A full day is begun again, a minute off, so that short shots lie between the earlier ones.
        if end > 0 && first + length > rate.day() {
            is_shifted = !is_shifted;
            first = first_minute_after(0) + if is_shifted { rate.minute() } else { 0 };
        }
        end = first + length;
        first
    };
    lengths.map(place).collect()
}
