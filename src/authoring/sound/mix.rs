//! A span of the mix as a WAV file: 48 kHz, stereo, 16 bits.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Seek};
use std::ops::Range;
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};

use super::limiter::{self, Limiter};
use super::mixer::Mixer;
use super::{RATE, SILENCE, Sample};
use crate::authoring::timeline::{SoundSegment, Soundtrack};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::limits;
use crate::engine::math::Time;

/// Samples that are mixed at a time: a quarter of a second.
const BLOCK: i64 = 12_000;
const FORMAT: WavSpec =
    WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
/// Full scale in 16 bits.
const FULL_SCALE: f32 = 32768.0;

/// A finished WAV file. It has no name, so that nothing is left behind if the program is stopped.
pub struct Mix {
    file: File,
}

/// Refuses a span that a WAV file could not hold.
pub fn check_length(span: &Range<Time>) -> Result<()> {
    let hours = limits::SOUND_HOURS;
    ensure!((span.end - span.start).seconds() <= 3600.0 * hours as f64, "a mix cannot be over {hours} hours long");
    Ok(())
}

impl Mix {
    /// The soundtrack must have been recorded up to a tick past the span's end, since the limiter looks ahead.
    pub fn of(soundtrack: &Soundtrack, span: Range<Time>) -> Result<Mix> {
        check_length(&span)?;
        let file = tempfile::tempfile().map_err(temporary_file_error)?;
        let mut writer = WavWriter::new(BufWriter::new(&file), FORMAT).map_err(temporary_file_error)?;

        // The limiter needs the samples that lead up to the span, and it gives each sample out late.
        let start = (span.start.sample() - limiter::MEMORY as i64).max(0);
        let first_written = span.start.sample() + limiter::LOOKAHEAD as i64;
        let end = span.end.sample() + limiter::LOOKAHEAD as i64;

        let mut mixer = Mixer::default();
        let mut limiter = Limiter::default();
        let mut upcoming = soundtrack.segments.iter().peekable();
        let mut playing = Vec::<SoundSegment>::new();
        let mut block = Vec::new();
        for block_start in (start..end).step_by(BLOCK as usize) {
            // A block is spared on each side, since segments are in order only to the tick, and end with a ramp.
            while let Some(segment) = upcoming.next_if(|segment| segment.from.sample() < block_start + 2 * BLOCK) {
                playing.push(segment.clone());
            }
            playing.retain(|segment| segment.end().sample() + BLOCK > block_start);

            block.resize((end - block_start).min(BLOCK) as usize, SILENCE);
            mixer.mix(&playing, block_start as f64, 1.0, &mut block)?;
            for sample in &mut block {
                *sample = limiter.next(*sample);
            }
            let skipped = (first_written - block_start).max(0) as usize;
            write_samples(&mut writer, block.get(skipped..).unwrap_or_default())?;
        }
        writer.finalize().map_err(temporary_file_error)?;
        Ok(Mix { file })
    }

    /// A copy that is ready to take the place of `path`.
    pub fn draft(&self, path: &Path) -> Result<Draft> {
        let draft = Draft::for_output(path)?;
        self.copy_to(draft.file()).map_err(|cause| cannot_write(path, cause))?;
        Ok(draft)
    }

    fn copy_to(&self, mut destination: &File) -> std::io::Result<()> {
        let mut source = &self.file;
        source.rewind()?;
        std::io::copy(&mut source, &mut destination)?;
        destination.sync_data()
    }
}

fn write_samples(writer: &mut WavWriter<BufWriter<&File>>, samples: &[Sample]) -> Result<()> {
    let values = samples.as_flattened();
    let mut batch = writer.get_i16_writer(values.len() as u32);
    for value in values {
        batch.write_sample((value * FULL_SCALE).round() as i16);
    }
    batch.flush().map_err(temporary_file_error)
}

fn temporary_file_error(cause: impl Display) -> Error {
    invalid!("cannot write the mix to a temporary file: {cause}")
}
