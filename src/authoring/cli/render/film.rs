//! `render` to a still, numbered pictures, a GIF, or a video with its sound.

use std::path::Path;

use super::drawing::{Drawer, advance};
use super::sound::play_to_end_of_sound;
use crate::authoring::cli::console::progress_bar;
use crate::authoring::cli::frames::Frames;
use crate::authoring::cli::interrupt;
use crate::authoring::cli::stop::Stop;
use crate::authoring::film::{FilmWriter, FrameSampler, is_video};
use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::Mix;
use crate::engine::playback::Playback;

pub fn render(playback: &mut Playback, drawer: &mut Drawer, frames: &Frames, output: &Path) -> Result<(), Stop> {
    let rate = frames.rate;
    let label =
        rate.has_timecode().then(|| Label { reel: None, timecode: rate.frames_per_hour() + frames.numbers.start });
    interrupt::hold().film = Some(FilmWriter::create(output, playback.launch().size, rate, label.as_ref())?);

    let mut sampler = FrameSampler::default();
    let progress = progress_bar(frames.count());
    for frame in frames.iter() {
        advance(&mut sampler, playback, frame.time)?;
        drawer.draw_into_film(&sampler, frame.time, frame.number)?;
        progress.inc(1);
    }

    let mut mix = None;
    if is_video(output) {
        play_to_end_of_sound(&mut sampler, playback, frames)?;
        let has_sound = sampler.soundtrack.segments.iter().any(|segment| segment.from < frames.span().end);
        if has_sound {
            mix = Some(Mix::of(&sampler.soundtrack, frames.span())?);
        }
    }
    let mut unfinished = interrupt::hold();
    if let Some(film) = unfinished.film.take() {
        film.finish(mix)?;
    }
    Ok(())
}
