//! Vorbis of more than two channels, through lewton.
//!
//! symphonia 0.6 undoes the coupling of channels first step first, and Vorbis I, section 4.3.5, says last step first.
//! That garbles 5.1. Stereo has only one step.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;
use symphonia::core::packet::Packet;

use super::Decoder;
use super::downmix::Downmix;
use crate::engine::assets::sound::errors::damaged;
use crate::engine::error::Result;

const IDENTIFICATION_BYTES: usize = 30;

pub struct SurroundVorbis {
    identification: IdentHeader,
    setup: SetupHeader,
    overlap: PreviousWindowRight,
    downmix: Downmix,
}

impl SurroundVorbis {
    /// `headers` is the identification header, followed by the setup header.
    pub fn new(headers: &[u8]) -> Result<SurroundVorbis> {
        let (identification, setup) = headers.split_at(IDENTIFICATION_BYTES.min(headers.len()));
        let identification = read_header_ident(identification).map_err(damaged)?;
        let channels = identification.audio_channels;
        let block_sizes = (identification.blocksize_0, identification.blocksize_1);
        let setup = read_header_setup(setup, channels, block_sizes).map_err(damaged)?;
        let downmix = Downmix::in_vorbis_order(channels.into());
        Ok(SurroundVorbis { identification, setup, overlap: PreviousWindowRight::new(), downmix })
    }
}

impl Decoder for SurroundVorbis {
    fn rate(&self) -> u32 {
        self.identification.audio_sample_rate
    }

    fn decode(&mut self, packet: &Packet) -> Result<Vec<[f32; 2]>> {
        let decoded: InterleavedSamples<f32> =
            read_audio_packet_generic(&self.identification, &self.setup, &packet.data, &mut self.overlap)
                .map_err(damaged)?;
        Ok(self.downmix.stereo(&decoded.samples))
    }
}
