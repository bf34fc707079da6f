//! Decodes packets to stereo frames.

mod downmix;
#[cfg(feature = "decoders")]
mod opus;
mod surround_vorbis;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Cause;
use symphonia::core::packet::Packet;

use super::errors::explain;
use crate::engine::error::{Result, ensure, invalid};
use downmix::Downmix;
use surround_vorbis::SurroundVorbis;

pub trait Decoder: Send {
    /// Frames a second.
    fn rate(&self) -> u32;

    /// All of a packet's frames, with any delay and padding.
    fn decode(&mut self, packet: &Packet) -> Result<Vec<[f32; 2]>>;
}

pub fn decoder(codec: &AudioCodecParameters) -> Result<Box<dyn Decoder>> {
    let headers = codec.extra_data.as_deref().unwrap_or_default();
    let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
    match codec.codec {
        #[cfg(feature = "decoders")]
        CODEC_ID_OPUS => Ok(Box::new(opus::Opus::new(headers)?)),
        #[cfg(not(feature = "decoders"))]
        CODEC_ID_OPUS => Err(crate::engine::assets::decoders::not_built("Opus")),
        CODEC_ID_VORBIS if channels > 2 => Ok(Box::new(SurroundVorbis::new(headers)?)),
        _ => Ok(Box::new(Symphonia::new(codec)?)),
    }
}

/// For a codec whose output depends on every earlier packet: the frames after which its decoder is started afresh.
/// A frame is then the same wherever reading began.
pub fn restart_spacing(codec: &AudioCodecParameters) -> Option<u64> {
    match codec.codec {
        // Its filters' memory fades within the pre-roll, but not to the last bit.
        CODEC_ID_OPUS => Some(1 << 18),
        // It fills some bands from a generator of noise, which gives ffmpeg's very noise up to the first restart.
        CODEC_ID_AAC => Some(1 << 21),
        _ => None,
    }
}

/// Any codec that symphonia decodes.
struct Symphonia {
    decoder: Box<dyn AudioDecoder>,
    /// Room for a packet's samples.
    interleaved: Vec<f32>,
}

impl Symphonia {
    fn new(codec: &AudioCodecParameters) -> Result<Symphonia> {
        // The index says what to trim, so the decoder must trim nothing.
        let options = AudioDecoderOptions::default().gapless(false);
        match symphonia::default::get_codecs().make_audio_decoder(codec, &options) {
            Ok(decoder) => Ok(Symphonia { decoder, interleaved: Vec::new() }),
            Err(Cause::Unsupported(_)) if codec.codec == CODEC_ID_AAC => {
                Err(invalid!("of AAC, only mono and stereo AAC-LC can be played; save it as FLAC or Opus"))
            }
            Err(Cause::Unsupported(_)) => Err(invalid!("its codec cannot be played; save it as FLAC or Opus")),
            Err(cause) => Err(explain(cause)),
        }
    }
}

impl Decoder for Symphonia {
    fn rate(&self) -> u32 {
        self.decoder.codec_params().sample_rate.unwrap_or(0)
    }

    fn decode(&mut self, packet: &Packet) -> Result<Vec<[f32; 2]>> {
        let rate = self.rate();
        let decoded = self.decoder.decode(packet).map_err(explain)?;
        ensure!(decoded.spec().rate() == rate, "its sample rate changes part way; save it with one rate");
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        Ok(Downmix::of(decoded.spec().channels()).stereo(&self.interleaved))
    }
}
