//! `render -o mix.wav`: the sound alone.

use std::path::Path;

use super::drawing::advance;
use crate::authoring::cli::frames::Frames;
use crate::authoring::cli::interrupt;
use crate::authoring::cli::options::PlayOptions;
use crate::authoring::cli::stop::Stop;
use crate::authoring::film::FrameSampler;
use crate::authoring::sound::mix::{self, Mix};
use crate::engine::math::Time;
use crate::engine::playback::Playback;

pub fn render(playback: &mut Playback, options: &PlayOptions, output: &Path) -> Result<(), Stop> {
    let frames = options.frames(playback)?;
    mix::check_length(&frames.span())?;
    options.check_outputs(playback, &frames, &[output.to_owned()])?;
    let mut sampler = FrameSampler::default();
    play_to_end_of_sound(&mut sampler, playback, &frames)?;
    let mix = Mix::of(&sampler.soundtrack, frames.span())?;
    let _held = interrupt::hold();
    Ok(mix.draft(output)?.commit()?)
}

/// The last frame's sound lasts until the next frame would begin, and the limiter looks ahead by a tick more.
pub fn play_to_end_of_sound(sampler: &mut FrameSampler, playback: &mut Playback, frames: &Frames) -> Result<(), Stop> {
    advance(sampler, playback, frames.last().time)?;
    // A fault after the last picture is no part of the range.
    sampler.advance_to(playback, frames.span().end + Time::TICK).ok();
    Ok(())
}
