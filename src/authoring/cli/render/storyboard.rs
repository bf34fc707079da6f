//! `render --storyboard`: one sheet, with a labelled picture of each shot.

use std::path::Path;

use image::RgbImage;

use super::drawing::{Drawer, advance};
use crate::authoring::cli::console::progress_bar;
use crate::authoring::cli::frames::Frames;
use crate::authoring::cli::interrupt;
use crate::authoring::cli::playing::shot_list;
use crate::authoring::cli::stop::Stop;
use crate::authoring::film::{FilmWriter, FrameSampler};
use crate::authoring::shot_list::{ListedShot, lens_name};
use crate::authoring::storyboard::{StoryboardPanel, draw_storyboard, panel_size};
use crate::engine::math::Rate;
use crate::engine::playback::Playback;

pub fn render(playback: &mut Playback, drawer: &mut Drawer, frames: &Frames, output: &Path) -> Result<(), Stop> {
    let list = shot_list(playback, frames)?;
    let has_dialogue = list.shots.iter().any(|shot| !shot.dialogue.is_empty());
    drawer.headless.resize(panel_size(playback.launch().size, list.shots.len(), has_dialogue));

    let mut sampler = FrameSampler::default();
    let progress = progress_bar(list.shots.len() as u64);
    let mut panels = Vec::new();
    for shot in &list.shots {
        let time = frames.rate.time_at(shot.key_frame);
        advance(&mut sampler, playback, time)?;
        let picture = drawer.draw(&sampler, time, shot.key_frame)?;
        panels.push(panel(shot, picture, frames.rate));
        progress.inc(1);
    }

    let _held = interrupt::hold();
    let sheet = draw_storyboard(&mut drawer.headless, &panels, &list.title)?;
    let mut file = FilmWriter::create(output, sheet.dimensions().into(), frames.rate, None)?;
    file.push(0, sheet)?;
    Ok(file.finish(None)?)
}

fn panel(shot: &ListedShot, picture: RgbImage, rate: Rate) -> StoryboardPanel {
    let start = rate.timecode(rate.frames_per_hour() + shot.frames.start);
    let seconds = rate.seconds_at(shot.frames.end - shot.frames.start);
    let heading = format!("{}  {}", shot.id, shot.camera);
    let details = format!("{start}  ·  {seconds:.1} s  ·  {}", lens_name(shot.lens));
    StoryboardPanel { picture, heading, details, dialogue: shot.dialogue.replace('\n', "  /  ") }
}
