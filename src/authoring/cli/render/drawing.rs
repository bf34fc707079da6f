//! Draws one frame of a render, with its GUI, its gizmos and its burn-in.

use image::RgbImage;

use crate::authoring::cli::playing::print_notes;
use crate::authoring::cli::stop::Stop;
use crate::authoring::cli::{guard, interrupt};
use crate::authoring::film::FrameSampler;
use crate::authoring::guides::guides;
use crate::authoring::render::{BurnIn, Headless, OptionalOverlays, Quality};
use crate::authoring::shot_list::lens_name;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::Playback;
use crate::engine::screen::Gizmo;

pub struct Drawer {
    pub headless: Headless,
    pub options: DrawOptions,
}

pub struct DrawOptions {
    pub quality: Quality,
    pub rate: Rate,
    pub gui: bool,
    pub gizmos: bool,
    pub burn_in: bool,
}

/// What is drawn over one frame.
pub struct Annotations {
    gizmos: Vec<Gizmo>,
    gui: bool,
    burn_in: Option<BurnIn>,
}

impl Annotations {
    pub fn extras(&self) -> OptionalOverlays<'_> {
        OptionalOverlays { gizmos: &self.gizmos, gui: self.gui, burn_in: self.burn_in.as_ref() }
    }
}

/// Plays on to the frame at `time`, so that `sampler` holds the ticks round it. It prints the notes on the way, and
/// refuses a run that has gone on without a file.
pub fn advance(sampler: &mut FrameSampler, playback: &mut Playback, time: Time) -> Result<(), Stop> {
    let advanced = sampler.advance_to(playback, time);
    print_notes(playback);
    advanced?;
    Ok(guard::check_files(playback.run())?)
}

impl Drawer {
    /// Draws the frame with this time and number, which `sampler` has been advanced to.
    pub fn draw(&mut self, sampler: &FrameSampler, time: Time, number: u64) -> Result<RgbImage, Stop> {
        let annotations = self.options.annotations(sampler, time, number);
        let picture = sampler.picture(time, self.options.has_motion_blur(), |frame| {
            let _held = interrupt::hold();
            self.headless.picture(frame, &annotations.extras())
        });
        Ok(picture?)
    }

    /// Draws that frame, and adds it to the film that is being written.
    pub fn draw_into_film(&mut self, sampler: &FrameSampler, time: Time, number: u64) -> Result<(), Stop> {
        let picture = self.draw(sampler, time, number)?;
        if let Some(film) = &mut interrupt::hold().film {
            film.push(number, picture)?;
        }
        Ok(())
    }
}

impl DrawOptions {
    pub fn has_motion_blur(&self) -> bool {
        self.quality == Quality::Final
    }

    pub fn annotations(&self, sampler: &FrameSampler, time: Time, number: u64) -> Annotations {
        let burn_in = self.burn_in.then(|| self.burn_in(sampler, time, number));
        let gizmos = if self.gizmos { guides(sampler.world(time), false) } else { Vec::new() };
        Annotations { gizmos, gui: self.gui, burn_in }
    }

    /// The shot, the camera and the lens on the left; the frame's number and its timecode on the right.
    fn burn_in(&self, sampler: &FrameSampler, time: Time, number: u64) -> BurnIn {
        let mut left = Vec::new();
        if let Some(main) = sampler.frame(time).main() {
            left.extend(main.shot.as_deref().map(String::from));
            left.extend(main.camera.as_deref().map(String::from));
            left.push(lens_name(main.focal_length()));
        }
        // By custom, a film's timecode starts at one hour.
        let timecode = self.rate.timecode(self.rate.frames_per_hour() + number);
        BurnIn { left, right: vec![format!("{number:04}"), timecode] }
    }
}
