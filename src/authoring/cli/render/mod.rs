//! `shotcaller render`, which draws frames or mixes sound with no display. Each kind of output has a file here.

mod drawing;
mod film;
mod shot_videos;
mod sound;
mod storyboard;
mod timeline;

use std::path::PathBuf;

use super::frames::Frames;
use super::interrupt::{self, Unfinished};
use super::options::{CameraOption, PlayOptions, parse_handles, parse_quality};
use super::playing::check_not_stuck;
use super::stop::Stop;
use crate::authoring::film::{check_name, is_single_png, replaced_files};
use crate::authoring::render::{Headless, Quality};
use crate::engine::playback::Playback;
use crate::engine::script::Launch;
use drawing::{DrawOptions, Drawer};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller render main.lua -o still.png --at 2.5
  shotcaller render main.lua -o frames/%04d.png --from 2 --to 4
  shotcaller render main.lua -o film.mp4 --sequence arrival --size 1920x1080
  shotcaller render main.lua -o review.mp4 --burn-in
  shotcaller render main.lua -o cut.otio --handles 12
  shotcaller render main.lua -o mix.wav
  shotcaller render main.lua -o board.png --storyboard")]
pub struct RenderCommand {
    script: PathBuf,
    /// One frame as a.png, numbered frames as a_%04d.png, a .gif, .mp4, .webm or .mov, a timeline of shots as .otio, or the sound alone as a .wav
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw the script's GUI
    #[arg(long)]
    gui: bool,
    /// Draw the cameras' frusta, framing guides and the script's gizmos
    #[arg(long)]
    gizmos: bool,
    /// Draw the shot's id, its camera and lens, the frame and the timecode
    #[arg(long)]
    burn_in: bool,
    /// For an .otio, more frames of each shot's camera at both its ends
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = parse_handles)]
    handles: u64,
    /// draft or final
    #[arg(long, default_value = "final", value_parser = parse_quality)]
    quality: Quality,
    /// Draw on this EGL device, counted from 0; a number that is too high lists them [default: the first that works]
    #[arg(long, value_name = "N")]
    gpu: Option<usize>,
    /// One sheet, with a labelled picture of each shot
    #[arg(long, conflicts_with = "at")]
    storyboard: bool,
    /// Render again on each save
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    sole: CameraOption,
    #[command(flatten)]
    options: PlayOptions,
}

/// What the output's name and the options ask for.
#[derive(Clone, Copy, PartialEq)]
enum OutputKind {
    Still,
    /// Numbered pictures, a GIF or a video.
    Film,
    Storyboard,
    Timeline,
    Sound,
}

impl RenderCommand {
    pub fn run(self) -> Result<(), Stop> {
        let kind = self.output_kind()?;
        interrupt::exit_on_signal()?;
        let sole_camera = if kind == OutputKind::Sound { None } else { self.sole.camera.as_deref() };
        let mut playback = self.options.start(Launch::of(&self.script)?, sole_camera)?;
        // The OpenGL context is made when it is first needed, and kept for each save under `--watch`.
        let mut drawer = None;
        let mut job = |playback: &mut Playback| match kind {
            OutputKind::Sound => sound::render(playback, &self.options, &self.output),
            _ => self.draw(kind, playback, &mut drawer),
        };
        if self.watch { self.options.on_each_save(playback, job) } else { job(&mut playback) }
    }

    /// Refuses options that do not fit the output.
    fn output_kind(&self) -> Result<OutputKind, Stop> {
        let has_extension = |name: &str| self.output.extension().is_some_and(|it| it.eq_ignore_ascii_case(name));
        let is_timeline = has_extension("otio");
        if self.handles > 0 && !is_timeline {
            return Err(Stop::usage("--handles is for an .otio"));
        }
        if has_extension("wav") {
            if self.storyboard || self.options.at.is_some() {
                return Err(Stop::usage("a .wav is of a range, so it takes neither --at nor --storyboard"));
            }
            return Ok(OutputKind::Sound);
        }
        if !is_timeline {
            check_name(&self.output).map_err(Stop::usage)?;
        }
        let is_one_picture = is_single_png(&self.output);
        let has_range = self.options.from.is_some() || self.options.to.is_some();
        if self.storyboard && !is_one_picture {
            Err(Stop::usage("a storyboard is one sheet, so name a single .png"))
        } else if self.storyboard {
            Ok(OutputKind::Storyboard)
        } else if is_one_picture && has_range {
            Err(Stop::usage("a range needs numbered files such as a_%04d.png, or a video"))
        } else if is_one_picture {
            Ok(OutputKind::Still)
        } else if is_timeline {
            Ok(OutputKind::Timeline)
        } else {
            Ok(OutputKind::Film)
        }
    }

    fn draw(&self, kind: OutputKind, playback: &mut Playback, drawer: &mut Option<Drawer>) -> Result<(), Stop> {
        let frames = match kind {
            OutputKind::Still => Frames::single(self.options.fps, self.options.start_time()),
            _ => self.options.frames(playback)?,
        };
        // A timeline has more outputs, and checks them all together.
        if kind != OutputKind::Timeline {
            self.options.check_outputs(playback, &frames, &replaced_files(&self.output, frames.numbers.clone()))?;
        }
        // A script that fails at once is reported before a missing driver is.
        check_not_stuck(playback)?;
        let drawer = match drawer {
            Some(drawer) => drawer,
            None => drawer.insert(self.open_drawer(playback)?),
        };
        let result = match kind {
            OutputKind::Timeline => {
                timeline::render(playback, drawer, &frames, &self.options, &self.output, self.handles)
            }
            OutputKind::Storyboard => storyboard::render(playback, drawer, &frames, &self.output),
            _ => film::render(playback, drawer, &frames, &self.output),
        };
        // This drops a film that has failed midway, which removes its unfinished file.
        *interrupt::hold() = Unfinished::default();
        result
    }

    fn open_drawer(&self, playback: &Playback) -> Result<Drawer, Stop> {
        let options = DrawOptions {
            quality: self.quality,
            rate: self.options.fps,
            gui: self.gui,
            gizmos: self.gizmos,
            burn_in: self.burn_in,
        };
        let _held = interrupt::hold();
        Ok(Drawer { headless: Headless::new(playback.launch().size, self.quality, self.gpu)?, options })
    }
}
