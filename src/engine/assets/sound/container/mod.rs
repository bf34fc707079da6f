//! A sound file as a sequence of packets, each with its place among the frames that a decoder makes of them.
//!
//! Places are counted from the first packet. A file's own timestamps only serve to find a packet again, since they may
//! have gaps, start anywhere, or be rounded.

mod excerpt;
pub mod mp4;
mod wav;

use std::io::Cursor;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error as Cause;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::errors::{explain, is_end_of_file};
use crate::engine::assets::source::Stream;
use crate::engine::error::{Result, ensure, invalid};
pub use excerpt::without_end_tags;

const AAC_PACKET_FRAMES: u64 = 1024;

pub fn open_file(stream: &Stream) -> Result<Box<dyn MediaSource>> {
    Ok(match stream {
        Stream::Disk(path) => Box::new(std::fs::File::open(path).map_err(explain)?),
        Stream::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
    })
}

/// A packet that can be found again.
#[derive(Clone, Copy)]
pub struct SeekPoint {
    pub timestamp: Timestamp,
    pub first_frame: u64,
}

/// Reads the packets of a file's default sound track.
pub struct Packets {
    pub format: Box<dyn FormatReader>,
    pub track: Track,
    /// None for any other format.
    pub wav: Option<wav::Layout>,
    pub codec: AudioCodecParameters,
    /// The frame that follows the last packet given.
    pub position: u64,
}

impl Packets {
    pub fn open(stream: &Stream) -> Result<Packets> {
        let mut file = open_file(stream)?;
        ensure!(file.byte_len() != Some(0), "the file is empty");
        let wav = wav::Layout::read(&mut *file).map_err(explain)?;
        let file = match &wav {
            Some(wav) => wav.plain_wav(file),
            None => without_end_tags(file).map_err(explain)?,
        };
        let file = MediaSourceStream::new(Box::new(file), Default::default());
        let probe = symphonia::default::get_probe();
        let format = match probe.probe(&Default::default(), file, Default::default(), Default::default()) {
            Ok(format) => format,
            // The probe looks through a file of another format for something that it knows, and may come to the end.
            Err(cause) if is_end_of_file(&cause) => return Err(explain(Cause::Unsupported(""))),
            Err(cause) => return Err(explain(cause)),
        };
        let track = format.default_track(TrackType::Audio).ok_or_else(|| invalid!("there is no sound in it"))?.clone();
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).cloned().unwrap_or_default();
        Ok(Packets { format, track, wav, codec, position: 0 })
    }

    /// None at the end of the file, even if that comes in the middle of a packet.
    pub fn next(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(Some(packet)) => {
                    self.position = self.position.saturating_add(self.frames_in(&packet));
                    return Ok(Some(packet));
                }
                Ok(None) => return Ok(None),
                Err(cause) if is_end_of_file(&cause) => return Ok(None),
                Err(cause) => return Err(explain(cause)),
            }
        }
    }

    /// How many frames a packet decodes to, with any delay and padding.
    fn frames_in(&self, packet: &Packet) -> u64 {
        match self.codec.codec {
            // An MP4's durations follow the recorder's clock, and its last one leaves out the padding.
            CODEC_ID_AAC => AAC_PACKET_FRAMES,
            // symphonia 0.6 counts these packets' trims in `dur`, against its docs.
            CODEC_ID_MP3 => packet.dur.get(),
            _ => packet.block_dur().get(),
        }
    }

    /// Asks the container to go to `earlier`, and reads on to just after `wanted`. Returns whether it came to that
    /// packet.
    pub fn seek_past(&mut self, earlier: SeekPoint, wanted: SeekPoint) -> bool {
        let to = SeekTo::Timestamp { ts: earlier.timestamp, track_id: self.track.id };
        if self.format.seek(SeekMode::Accurate, to).is_err() {
            return false;
        }
        while let Ok(Some(packet)) = self.next() {
            if packet.pts >= wanted.timestamp {
                self.position = wanted.first_frame + self.frames_in(&packet);
                return packet.pts == wanted.timestamp;
            }
        }
        false
    }
}
