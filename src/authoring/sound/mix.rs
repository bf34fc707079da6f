//! A stretch of the mix as a WAV file: 48 kHz, stereo, 16 bits.

use std::fs::File;
use std::io::{BufWriter, Seek};
use std::ops::Range;
use std::path::Path;

use crate::authoring::sound::limiter::{self, Limiter};
use crate::authoring::sound::{Mixer, RATE};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{SoundSegment, Soundtrack};

/// Samples that are mixed at a time.
const BLOCK: i64 = 12_000;

/// It lies in a file with no name, so that nothing is left if the program is stopped.
pub struct Mix {
    file: File,
}

/// Refuses a stretch that a WAV file could not hold.
pub fn check_length(span: &Range<Time>) -> Result<()> {
    let hours = limits::SOUND_HOURS;
    ensure!((span.end - span.start).seconds() <= 3600.0 * hours as f64, "a mix cannot be over {hours} hours long");
    Ok(())
}

impl Mix {
    /// The score must have been gathered up to a tick past the span's end, since the limiter looks ahead.
    pub fn of(score: &Soundtrack, span: Range<Time>) -> Result<Mix> {
        check_length(&span)?;
        let failed = |cause: &dyn std::fmt::Display| invalid!("cannot write the mix to a temporary file: {cause}");
        let file = tempfile::tempfile().map_err(|cause| failed(&cause))?;
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::new(BufWriter::new(&file), spec).map_err(|cause| failed(&cause))?;
        let mut mixer = Mixer::default();
        let mut limiter = Limiter::default();
        let mut block = Vec::new();
        let mut waiting = score.cues.iter().peekable();
        let mut sounding = Vec::<SoundSegment>::new();
        // The limiter hears what leads up to the span, and gives each sample out late.
        let start = (span.start.sample() - limiter::MEMORY as i64).max(0);
        let first_written = span.start.sample() + limiter::LOOKAHEAD as i64;
        let end = span.end.sample() + limiter::LOOKAHEAD as i64;
        for first in (start..end).step_by(BLOCK as usize) {
            // With a block to spare each way, since cues are in order only to the tick, and have edges.
            sounding
                .extend(std::iter::from_fn(|| waiting.next_if(|cue| cue.from.sample() < first + 2 * BLOCK)).cloned());
            sounding.retain(|cue| cue.end().sample() + BLOCK > first);
            block.resize((end - first).min(BLOCK) as usize, [0.0; 2]);
            mixer.mix(&sounding, first as f64, 1.0, &mut block)?;
            block.iter_mut().for_each(|sample| *sample = limiter.next(*sample));
            let written = block.get((first_written - first).max(0) as usize..).unwrap_or_default().as_flattened();
            let mut samples = writer.get_i16_writer(written.len() as u32);
            for sample in written {
                samples.write_sample((sample * 32768.0).round() as i16);
            }
            samples.flush().map_err(|cause| failed(&cause))?;
        }
        writer.finalize().map_err(|cause| failed(&cause))?;
        Ok(Mix { file })
    }

    /// A copy that is ready to take the place of `path`.
    pub fn draft(&self, path: &Path) -> Result<Draft> {
        let draft = Draft::for_output(path)?;
        let mut own = &self.file;
        let copied = own.rewind().and_then(|()| std::io::copy(&mut own, &mut draft.file()));
        copied.and_then(|_| draft.file().sync_data()).map(|()| draft).map_err(|cause| cannot_write(path, cause))
    }
}
