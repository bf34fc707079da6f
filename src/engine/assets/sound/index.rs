//! Which of a file's frames are its sound, and where its packets are. This comes from one scan of the packets with no
//! decoding, since a header may only guess.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_MP3, FORMAT_ID_OGG};
use symphonia::core::packet::Packet;

use super::container::{Packets, SeekPoint, mp4, open_file, without_end_tags};
use super::errors::explain;
use crate::engine::assets::source::Stream;
use crate::engine::error::{Result, ensure};

/// Frames from one seek point to the next.
const SEEK_POINT_SPACING: u64 = 1 << 14;

pub struct Index {
    /// The decoded frames that are played: all but the encoder's delay and padding, and what an edit list leaves out.
    pub played: Range<u64>,
    seek_points: Vec<SeekPoint>,
}

impl Index {
    pub fn of(stream: &Stream, mut packets: Packets, rate: u32) -> Result<Index> {
        let scan = Scan::of(&mut packets)?;
        let Extent { played, promised } = Extent::of(stream, &mut packets, &scan, rate)?;
        let end = played.end.min(scan.frames);

        // A header may promise its padding, and a tenth of a second more, beyond what is there.
        let tolerance = u64::from(packets.track.padding.unwrap_or(0)) + u64::from(rate) / 10;
        ensure!(promised <= end.saturating_add(tolerance), "the file is cut short");
        Ok(Index { played: played.start..end, seek_points: scan.seek_points })
    }

    /// Opens the file so that its next packet holds `frame`, or comes shortly before the one that does.
    pub fn packets_from(&self, stream: &Stream, frame: u64) -> Result<Packets> {
        let passed = self.seek_points.partition_point(|point| point.first_frame + SEEK_POINT_SPACING <= frame);
        let mut packets = Packets::open(stream)?;
        // The first packets after a container's seek may have wrong times, so it is asked for an earlier point.
        let [.., earlier, wanted] = self.seek_points[..passed] else { return Ok(packets) };
        if !packets.seek_past(earlier, wanted) {
            // An MP3 with no tag, for one, refuses to go beyond its estimated length.
            packets = Packets::open(stream)?;
            while packets.position <= wanted.first_frame && packets.next()?.is_some() {}
        }
        Ok(packets)
    }
}

/// What reading through all the packets finds.
#[derive(Default)]
struct Scan {
    seek_points: Vec<SeekPoint>,
    frames: u64,
    /// Frames that the packets ask to have trimmed from the start and from the end.
    trimmed_start: u64,
    trimmed_end: u64,
    last_packet: Option<Packet>,
}

impl Scan {
    fn of(packets: &mut Packets) -> Result<Scan> {
        let mut scan = Scan::default();
        while let Some(packet) = packets.next()? {
            if scan.seek_points.last().is_none_or(|point| scan.frames - point.first_frame >= SEEK_POINT_SPACING) {
                scan.seek_points.push(SeekPoint { timestamp: packet.pts, first_frame: scan.frames });
            }
            let is_all_trimmed_so_far = scan.trimmed_start == scan.frames;
            if is_all_trimmed_so_far {
                scan.trimmed_start += packet.trim_start.get();
            }
            // The padding may fill whole packets.
            let earlier_padding = if packet.dur.get() == 0 { scan.trimmed_end } else { 0 };
            scan.trimmed_end = earlier_padding.saturating_add(packet.trim_end.get());
            scan.frames = packets.position;
            scan.last_packet = Some(packet);
        }
        Ok(scan)
    }
}

/// What a file's format says of its length.
struct Extent {
    /// It may run past the frames that are there.
    played: Range<u64>,
    /// How many frames the header says there are, or 0 if it cannot be trusted.
    promised: u64,
}

impl Extent {
    fn of(stream: &Stream, packets: &mut Packets, scan: &Scan, rate: u32) -> Result<Extent> {
        if let Some(wav) = &packets.wav {
            let frames_per_block = packets.codec.frames_per_block.unwrap_or(1);
            let frames = wav.blocks() * frames_per_block;
            let missing = wav.missing_blocks().saturating_mul(frames_per_block);
            return Ok(Extent { played: 0..frames, promised: frames.saturating_add(missing) });
        }

        let delay = u64::from(packets.track.delay.unwrap_or(0));
        let padding = u64::from(packets.track.padding.unwrap_or(0));
        let stated_frames = packets.track.num_frames.unwrap_or(0);
        let all_frames = Extent { played: 0..scan.frames, promised: 0 };
        Ok(match packets.format.format_info().format {
            FORMAT_ID_OGG => {
                let start = if packets.codec.codec == CODEC_ID_OPUS { delay } else { scan.trimmed_start };
                Extent { played: start..scan.frames.saturating_sub(scan.trimmed_end), promised: 0 }
            }
            // With no encoder's tag, the stated length is an estimate.
            FORMAT_ID_MP3 if packets.track.delay.is_none() => all_frames,
            FORMAT_ID_MP3 => {
                let promised = delay + stated_frames + padding;
                // Files that were joined have the first one's tag.
                let end = if scan.frames == promised { delay + stated_frames } else { scan.frames };
                Extent { played: delay..end, promised }
            }
            // A FLAC that was trimmed without encoding again still states the length that it had.
            FORMAT_ID_FLAC if ends_with(stream, scan.last_packet.as_ref())? => all_frames,
            FORMAT_ID_ISOMP4 => {
                let part = mp4::played_part(&mut *open_file(stream)?, &mut *packets.format, &packets.track, rate)?;
                Extent { played: part.start..part.end.unwrap_or(scan.frames), promised: part.end.unwrap_or(0) }
            }
            // A lossless format states its length exactly.
            _ if packets.codec.bits_per_sample.is_some() => Extent { promised: stated_frames, ..all_frames },
            _ => all_frames,
        })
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
