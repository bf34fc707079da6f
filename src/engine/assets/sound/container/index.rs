//! Which of a file's frames are its sound, and where its packets are. It comes from one walk through the packets with no
//! decoding, since a header may only guess.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_MP3, FORMAT_ID_OGG};
use symphonia::core::packet::Packet;

use super::excerpt::without_end_tags;
use super::{Mark, Packets, explain, mp4, open_file};
use crate::engine::assets::source::Stream;
use crate::engine::error::{Result, ensure};

/// Frames from one mark to the next.
const MARK_SPACING: u64 = 1 << 14;

pub struct Index {
    /// The decoded frames that are played: all but the encoder's delay and padding, and what an edit leaves out.
    pub played: Range<u64>,
    marks: Vec<Mark>,
}

/// What a walk through the packets finds.
#[derive(Default)]
struct Walk {
    marks: Vec<Mark>,
    frames: u64,
    /// Frames that the packets ask to have trimmed from the start and from the end.
    trimmed_start: u64,
    trimmed_end: u64,
    last: Option<Packet>,
}

impl Walk {
    fn through(packets: &mut Packets) -> Result<Walk> {
        let mut walk = Walk::default();
        while let Some(packet) = packets.next()? {
            if walk.marks.last().is_none_or(|mark| walk.frames - mark.start >= MARK_SPACING) {
                walk.marks.push(Mark { timestamp: packet.pts, start: walk.frames });
            }
            if walk.trimmed_start == walk.frames {
                walk.trimmed_start += packet.trim_start.get();
            }
            // The padding may fill whole packets.
            let earlier_padding = if packet.dur.get() == 0 { walk.trimmed_end } else { 0 };
            walk.trimmed_end = earlier_padding.saturating_add(packet.trim_end.get());
            walk.frames = packets.position;
            walk.last = Some(packet);
        }
        Ok(walk)
    }
}

impl Index {
    pub fn of(stream: &Stream, mut packets: Packets, rate: u32) -> Result<Index> {
        let walk = Walk::through(&mut packets)?;
        let delay = u64::from(packets.track.delay.unwrap_or(0));
        let padding = u64::from(packets.track.padding.unwrap_or(0));
        let stated = packets.track.num_frames.unwrap_or(0);
        // The frames that are played, and how many the header promises in all.
        let (played, promised) = match (&packets.wav, packets.format.format_info().format) {
            (Some(wav), _) => {
                let block_frames = packets.codec.frames_per_block.unwrap_or(1);
                let frames = wav.blocks() * block_frames;
                (0..frames, frames.saturating_add(wav.missing_blocks().saturating_mul(block_frames)))
            }
            (_, FORMAT_ID_OGG) => {
                let start = if packets.codec.codec == CODEC_ID_OPUS { delay } else { walk.trimmed_start };
                (start..walk.frames.saturating_sub(walk.trimmed_end), 0)
            }
            // With no encoder's tag, the stated length is an estimate.
            (_, FORMAT_ID_MP3) if packets.track.delay.is_none() => (0..walk.frames, 0),
            (_, FORMAT_ID_MP3) => {
                let promised = delay + stated + padding;
                // Files that were joined have the first one's tag.
                let end = if walk.frames == promised { delay + stated } else { walk.frames };
                (delay..end, promised)
            }
            // A FLAC that was trimmed without encoding again still states the length that it had.
            (_, FORMAT_ID_FLAC) if ends_with(stream, walk.last.as_ref())? => (0..walk.frames, 0),
            (_, FORMAT_ID_ISOMP4) => {
                let played = played_of_mp4(stream, &mut packets, rate)?;
                (played.start..played.end.unwrap_or(walk.frames), played.end.unwrap_or(0))
            }
            _ if packets.codec.bits_per_sample.is_some() => (0..walk.frames, stated),
            _ => (0..walk.frames, 0),
        };
        let tolerance = u64::from(rate) / 10;
        ensure!(promised <= played.end.min(walk.frames).saturating_add(padding + tolerance), "the file is cut short");
        Ok(Index { played: played.start..played.end.min(walk.frames), marks: walk.marks })
    }

    /// Opens the file so that its next packet holds `frame`, or comes shortly before the one that does.
    pub fn packets_from(&self, stream: &Stream, frame: u64) -> Result<Packets> {
        let passed = self.marks.partition_point(|mark| mark.start + MARK_SPACING <= frame);
        let mut packets = Packets::open(stream)?;
        // The first packets after a container's seek may have wrong times, so it is asked for an earlier mark.
        let [.., earlier, mark] = self.marks[..passed] else { return Ok(packets) };
        if !packets.seek_past(earlier, mark) {
            // An MP3 with no tag, for one, refuses to go beyond its estimated length.
            packets = Packets::open(stream)?;
            while packets.position <= mark.start && packets.next()?.is_some() {}
        }
        Ok(packets)
    }
}

/// Whether a packet is the last thing in the file, which it is not if the file broke off within the next.
fn ends_with(stream: &Stream, packet: Option<&Packet>) -> Result<bool> {
    let Some(packet) = packet else { return Ok(false) };
    let mut file = without_end_tags(open_file(stream)?).map_err(explain)?;
    let mut end = Vec::new();
    file.seek(SeekFrom::End(-(packet.data.len() as i64))).map_err(explain)?;
    file.read_to_end(&mut end).map_err(explain)?;
    Ok(end == *packet.data)
}

struct Played {
    start: u64,
    end: Option<u64>,
}

fn played_of_mp4(stream: &Stream, packets: &mut Packets, rate: u32) -> Result<Played> {
    let edits = mp4::edits(&mut *open_file(stream)?, packets.track.id, rate).map_err(explain)?;
    ensure!(edits.len() <= 1, "it is an edit of {} pieces; export it as one sound", edits.len());
    let track = &packets.track;
    let track_end = track.duration.zip(track.time_base).map(|(duration, tick)| {
        (duration.get() as f64 * f64::from(tick.numer.get()) * f64::from(rate) / f64::from(tick.denom.get())).round()
            as u64
    });
    let track_end = track_end.filter(|end| *end > 0);
    let Some(edit) = edits.into_iter().next().or_else(|| itunes_edit(packets)) else {
        return Ok(Played { start: 0, end: track_end });
    };
    let edit_end = edit.length.map(|length| edit.start.saturating_add(length));
    Ok(Played { start: edit.start, end: edit_end.into_iter().chain(track_end).min() })
}

/// Apple's encoders write a tag in place of an edit list: a zero, the delay, the padding and the length, in hexadecimal.
fn itunes_edit(packets: &mut Packets) -> Option<mp4::EditListEntry> {
    let metadata = packets.format.metadata();
    let tag = metadata.current()?.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    let text = tag.raw.value.to_string();
    let numbers: Vec<u64> = text.split_whitespace().map_while(|word| u64::from_str_radix(word, 16).ok()).collect();
    let [_, start, _, length, ..] = numbers[..] else { return None };
    Some(mp4::EditListEntry { start, length: (length > 0).then_some(length) })
}
