//! Opus, which symphonia 0.6 cannot decode. unsafe-libopus is the reference decoder translated from C. The bindings to
//! the C itself need CMake or a -dev package to build.

use std::ptr::NonNull;

use symphonia::core::packet::Packet;
use unsafe_libopus::{
    OpusMSDecoder, opus_multistream_decode_float, opus_multistream_decoder_create, opus_multistream_decoder_destroy,
};

use super::Decoder;
use super::downmix::Downmix;
use crate::engine::assets::sound::errors::damaged;
use crate::engine::error::Result;

const RATE: u32 = 48_000;
/// A packet holds at most 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;

pub struct Opus {
    decoder: NonNull<OpusMSDecoder>,
    downmix: Downmix,
    /// What the header says that each sample is multiplied by.
    gain: f32,
    channels: usize,
    /// Room for the longest packet.
    interleaved: Vec<f32>,
}

// SAFETY: the decoder is one allocation that only this value points to, and it uses nothing of its thread's.
unsafe impl Send for Opus {}

/// The identification header of RFC 7845, section 5.1.
struct Header<'a> {
    channels: u8,
    streams: u8,
    stereo_streams: u8,
    /// Which decoded channel goes to each of the output's. It has at least `channels` bytes.
    mapping: &'a [u8],
    /// In 256ths of a decibel.
    gain: i16,
}

impl Header<'_> {
    fn parse(bytes: &[u8]) -> Result<Header<'_>> {
        // After the signature, the bytes that are skipped are the encoder's delay and the rate of its input.
        let Some(&[version, channels, _, _, _, _, _, _, gain_0, gain_1, family, ref table @ ..]) = bytes.get(8..)
        else {
            return Err(damaged("its header is too short"));
        };
        // An MP4's header has version 0 and is big-endian.
        let gain =
            if version == 0 { i16::from_be_bytes([gain_0, gain_1]) } else { i16::from_le_bytes([gain_0, gain_1]) };
        let header = match *table {
            // Mono and stereo have one stream, and no table.
            _ if family == 0 => {
                Header { channels, streams: 1, stereo_streams: channels.saturating_sub(1), mapping: &[0, 1], gain }
            }
            [streams, stereo_streams, ref mapping @ ..] => Header { channels, streams, stereo_streams, mapping, gain },
            _ => Header { channels, streams: 0, stereo_streams: 0, mapping: table, gain },
        };
        if header.mapping.len() < channels.into() {
            return Err(damaged("its header lacks channels"));
        }
        Ok(header)
    }
}

impl Opus {
    pub fn new(header: &[u8]) -> Result<Opus> {
        let Header { channels, streams, stereo_streams, mapping, gain } = Header::parse(header)?;
        // SAFETY: it reads one byte of `mapping` for each channel, and checks the numbers. It takes null for `error`.
        let decoder = unsafe {
            opus_multistream_decoder_create(
                RATE as i32,
                channels.into(),
                streams.into(),
                stereo_streams.into(),
                mapping.as_ptr(),
                std::ptr::null_mut(),
            )
        };
        let decoder = NonNull::new(decoder).ok_or_else(|| damaged("its channels make no sense"))?;

        let decibels = f32::from(gain) / 256.0;
        let gain = libm::exp10f(decibels / 20.0);
        let channels = usize::from(channels);
        let interleaved = vec![0.0; MAX_PACKET_FRAMES * channels];
        Ok(Opus { decoder, downmix: Downmix::in_vorbis_order(channels), gain, channels, interleaved })
    }
}

impl Decoder for Opus {
    fn rate(&self) -> u32 {
        RATE
    }

    fn decode(&mut self, packet: &Packet) -> Result<Vec<[f32; 2]>> {
        // libopus would take an empty packet for a lost one, and make up 120 ms.
        if packet.data.is_empty() {
            return Ok(Vec::new());
        }
        let length = i32::try_from(packet.data.len()).map_err(damaged)?;
        // SAFETY: the decoder is alive, the packet has `length` bytes, and `interleaved` has room for so many frames.
        let frames = unsafe {
            opus_multistream_decode_float(
                self.decoder.as_ptr(),
                packet.data.as_ptr(),
                length,
                self.interleaved.as_mut_ptr(),
                MAX_PACKET_FRAMES as i32,
                0,
            )
        };
        let frames = usize::try_from(frames).map_err(|_| damaged("a packet is not Opus"))?;
        let samples = &mut self.interleaved[..frames * self.channels];
        for sample in samples.iter_mut() {
            *sample *= self.gain;
        }
        Ok(self.downmix.stereo(samples))
    }
}

impl Drop for Opus {
    fn drop(&mut self) {
        // SAFETY: it came from `opus_multistream_decoder_create`, and is not used again.
        unsafe { opus_multistream_decoder_destroy(self.decoder.as_ptr()) }
    }
}
