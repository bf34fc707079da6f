//! `shotcaller render`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Stop;
use super::options::{Frames, Shared, reach};
use crate::error::invalid;
use crate::math::Time;
use crate::output::film::{self, Film, Panel};
use crate::playback::{Playback, Timeline};
use crate::render::{Extras, Headless, Quality};
use crate::value::ViewId;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller render main.lua -o still.png --at 2.5
  shotcaller render main.lua -o frames/%04d.png --from 2 --to 4
  shotcaller render main.lua -o film.mp4 --sequence arrival --size 1920x1080
  shotcaller render main.lua -o board.png --storyboard")]
pub struct Render {
    script: PathBuf,
    /// One frame as a.png, numbered frames as a_%04d.png, or a .gif, .mp4 or .webm
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw the script's GUI
    #[arg(long)]
    gui: bool,
    /// Draw the cameras' frusta, framing guides and the script's gizmos
    #[arg(long)]
    gizmos: bool,
    /// draft or final
    #[arg(long, default_value = "final", value_parser = |name: &str| Quality::named(name).map_err(|e| e.to_string()))]
    quality: Quality,
    /// One sheet, with a labelled picture of each shot
    #[arg(long, conflicts_with = "at")]
    storyboard: bool,
    /// Render again on each save
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    shared: Shared,
}

/// Whether files are being written, and whether a signal has asked for that to stop.
static WRITING: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

impl Render {
    pub fn run(self) -> Result<(), Stop> {
        film::check_name(&self.output).map_err(Stop::usage)?;
        let is_range = self.shared.from.or(self.shared.to).is_some();
        match (film::is_single(&self.output), self.storyboard) {
            (false, true) => return Err(Stop::usage("a storyboard is one sheet, so name a single .png")),
            (true, false) if is_range => {
                return Err(Stop::usage("a range needs numbered files such as a_%04d.png, or a video"));
            }
            _ => {}
        }
        // A signal lets the frame in hand end, so that unfinished files are cleared away. If that stalls, it waits no more.
        let interrupt = || {
            INTERRUPTED.store(true, Ordering::SeqCst);
            if WRITING.load(Ordering::SeqCst) {
                std::thread::sleep(std::time::Duration::from_secs(10));
            }
            std::process::exit(130);
        };
        ctrlc::set_handler(interrupt).map_err(|cause| invalid!("cannot listen for signals: {cause}"))?;
        let (mut playback, mut headless) = (self.shared.start(&self.script, false)?, None);
        let mut job = |playback: &mut Playback| {
            let frames = match self.shared.at {
                None if film::is_single(&self.output) && !self.storyboard => {
                    Frames::single(self.shared.fps, Time::ZERO)
                }
                _ => self.shared.frames(playback)?,
            };
            reach(playback, Time::ZERO)?;
            let headless = match &mut headless {
                Some(headless) => headless,
                None => headless.insert(Headless::new(self.shared.size, self.quality)?),
            };
            WRITING.store(true, Ordering::SeqCst);
            let done = if self.storyboard {
                self.board(playback, headless, &frames)
            } else {
                self.film(playback, headless, &frames)
            };
            WRITING.store(false, Ordering::SeqCst);
            if INTERRUPTED.load(Ordering::SeqCst) { Err(Stop::Interrupted) } else { done }
        };
        if self.watch { self.shared.on_each_save(playback, job) } else { job(&mut playback) }
    }

    fn picture(&self, playback: &mut Playback, headless: &mut Headless, time: Time) -> Result<image::RgbImage, Stop> {
        if INTERRUPTED.load(Ordering::SeqCst) {
            return Err(Stop::Interrupted);
        }
        let (early, world) = (reach(playback, time)?, playback.world());
        let gizmos = if self.gizmos { world.guides(false) } else { Vec::new() };
        Ok(headless.picture(&world.frame(early), &Extras { gizmos: &gizmos, gui: self.gui })?)
    }

    fn film(&self, playback: &mut Playback, headless: &mut Headless, frames: &Frames) -> Result<(), Stop> {
        let (mut film, bar) = (
            Film::create(&self.output, self.shared.size, frames.rate)?,
            progress(frames.numbers.end - frames.numbers.start),
        );
        for moment in frames.moments() {
            film.push(moment.number, self.picture(playback, headless, moment.time)?)?;
            bar.inc(1);
        }
        Ok(film.finish()?)
    }

    fn board(&self, playback: &mut Playback, headless: &mut Headless, frames: &Frames) -> Result<(), Stop> {
        let (mut rehearsal, mut timeline) = (playback.rehearsal()?, Timeline::default());
        for step in 0..frames.end.tick() {
            rehearsal.step()?;
            timeline.observe(&rehearsal.world(), Time::of_tick(step));
        }
        timeline.shots.retain(|shot| shot.to > self.shared.from.unwrap_or_default());
        headless.resize(film::panel_size(self.shared.size, timeline.shots.len()));
        let (bar, mut panels) = (progress(timeline.shots.len() as u64), Vec::new());
        for (number, shot) in (1..).zip(&timeline.shots) {
            // The middle of what follows its blend.
            let (settled, length) = ((shot.from + shot.entrance.length).min(shot.to - Time::TICK), shot.to - shot.from);
            let picture =
                self.picture(playback, headless, Time::of_tick(settled.tick().midpoint(shot.to.tick() - 1)))?;
            let world = playback.world();
            let lens = world
                .live_camera(ViewId::MAIN)
                .and_then(|id| world.scene.camera(id))
                .map(|camera| camera.lens.clone())
                .unwrap_or_default();
            let optics = world.shown(ViewId::MAIN).optics;
            let millimetres = lens.focal_length(optics.aspect) * lens.slope(optics.aspect) / optics.slope;
            let lens = if optics.slope > 0.0 { format!("{millimetres:.0} mm") } else { "orthographic".into() };
            let name = format!("{number}  {}", shot.camera.as_deref().unwrap_or("no camera"));
            panels.push(Panel {
                picture,
                lines: [name, format!("{}  ·  {:.1} s  ·  {lens}", shot.from.clock(), length.seconds())],
            });
            bar.inc(1);
        }
        let title = rehearsal
            .checkpoint()
            .map_or_else(|| playback.launch().main.clone(), |checkpoint| checkpoint.sequence.to_string());
        let sheet = film::storyboard(headless, &panels, &title)?;
        let mut film = Film::create(&self.output, sheet.dimensions().into(), frames.rate)?;
        film.push(0, sheet)?;
        Ok(film.finish()?)
    }
}

/// It draws only on a terminal.
fn progress(count: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    if count > 1 {
        ProgressBar::new(count).with_style(style).with_finish(ProgressFinish::AndClear)
    } else {
        ProgressBar::hidden()
    }
}
