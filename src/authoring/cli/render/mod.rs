//! `shotcaller render`.

mod timeline;

use std::path::PathBuf;

use super::options::{Frames, Shared, Through, tell_notes};
use super::{Stop, interrupt, progress};
use crate::authoring::cli::guard;
use crate::authoring::film::{self, Film, Panel, Reel};
use crate::authoring::guides::guides;
use crate::authoring::render::{BurnIn, Extras, Headless, Quality};
use crate::authoring::shot_list::lens_name;
use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::{self, Mix};
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::screen::Gizmo;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller render main.lua -o still.png --at 2.5
  shotcaller render main.lua -o frames/%04d.png --from 2 --to 4
  shotcaller render main.lua -o film.mp4 --sequence arrival --size 1920x1080
  shotcaller render main.lua -o review.mp4 --burn-in
  shotcaller render main.lua -o cut.otio --handles 12
  shotcaller render main.lua -o mix.wav
  shotcaller render main.lua -o board.png --storyboard")]
pub struct Render {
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
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = super::options::handles)]
    handles: u64,
    /// draft or final
    #[arg(long, default_value = "final", value_parser = |name: &str| Quality::named(name).map_err(|e| e.to_string()))]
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
    through: Through,
    #[command(flatten)]
    shared: Shared,
}

/// The moments round a frame, and what draws them.
type Camera<'a> = (&'a mut Reel, &'a mut Headless);

/// What is drawn over one frame.
struct Dressing {
    gizmos: Vec<Gizmo>,
    gui: bool,
    burn_in: Option<BurnIn>,
}

impl Dressing {
    fn extras(&self) -> Extras<'_> {
        Extras { gizmos: &self.gizmos, gui: self.gui, burn_in: self.burn_in.as_ref() }
    }
}

impl Render {
    pub fn run(self) -> Result<(), Stop> {
        let ends_in = |ending: &str| self.output.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        let is_timeline = ends_in("otio");
        if self.handles > 0 && !is_timeline {
            return Err(Stop::usage("--handles is for an .otio"));
        } else if ends_in("wav") {
            return self.run_for_sound();
        } else if !is_timeline {
            film::check_name(&self.output).map_err(Stop::usage)?;
        }
        let is_range = self.shared.from.or(self.shared.to).is_some();
        match (film::is_single(&self.output), self.storyboard) {
            (false, true) => return Err(Stop::usage("a storyboard is one sheet, so name a single .png")),
            (true, false) if is_range => {
                return Err(Stop::usage("a range needs numbered files such as a_%04d.png, or a video"));
            }
            _ => {}
        }
        interrupt::listen()?;
        let mut playback = self.shared.start_through(&self.script, false, &self.through)?;
        let mut headless = None;
        let mut job = |playback: &mut Playback| {
            let frames = match self.shared.at {
                None if film::is_single(&self.output) && !self.storyboard => {
                    Frames::single(self.shared.fps, Time::ZERO)
                }
                _ => self.shared.frames(playback)?,
            };
            // A timeline has more outputs, and checks them all together.
            if !is_timeline {
                self.shared.check_outputs(playback, &frames, &film::replaced(&self.output, frames.numbers.clone()))?;
            }
            let mut reel = Reel::default();
            // A script that fails at once is told of before a missing driver is.
            playback.stuck().cloned().map_or(Ok(()), Err)?;
            let headless = match &mut headless {
                Some(headless) => headless,
                None => {
                    let _held = interrupt::hold();
                    headless.insert(Headless::new(playback.launch().size, self.quality, self.gpu)?)
                }
            };
            let done = if is_timeline {
                self.timeline(playback, headless, &frames)
            } else if self.storyboard {
                self.board(playback, (&mut reel, headless), &frames)
            } else {
                self.film(playback, (&mut reel, headless), &frames)
            };
            // A film that failed midway is dropped, which removes its unfinished file.
            *interrupt::hold() = Default::default();
            done
        };
        if self.watch { self.shared.on_each_save(playback, job) } else { job(&mut playback) }
    }

    fn run_for_sound(self) -> Result<(), Stop> {
        if self.storyboard || self.shared.at.is_some() {
            return Err(Stop::usage("a .wav is of a range, so it takes neither --at nor --storyboard"));
        }
        interrupt::listen()?;
        let mut playback = self.shared.start(&self.script, false)?;
        let job = |playback: &mut Playback| {
            let frames = self.shared.frames(playback)?;
            let mut reel = Reel::default();
            mix::check_length(&frames.span())?;
            self.shared.check_outputs(playback, &frames, std::slice::from_ref(&self.output))?;
            hear_out(&mut reel, playback, &frames)?;
            let mix = Mix::of(&reel.score, frames.span())?;
            let _held = interrupt::hold();
            Ok(mix.draft(&self.output)?.commit()?)
        };
        if self.watch { self.shared.on_each_save(playback, job) } else { job(&mut playback) }
    }

    fn blurs(&self) -> bool {
        self.quality == Quality::Final
    }

    fn dressing(&self, reel: &Reel, (time, number): (Time, u64)) -> Dressing {
        let burn_in = self.burn_in.then(|| {
            let rate = self.shared.fps;
            let frame = reel.frame(time);
            let names = frame.main().into_iter().flat_map(|main| [main.shot.clone(), main.camera.clone()]).flatten();
            let left = names.map(|it| it.to_string()).chain(frame.main().map(|main| lens_name(main.focal_length())));
            BurnIn { left: left.collect(), right: vec![format!("{number:04}"), rate.timecode(rate.hour() + number)] }
        });
        Dressing {
            gizmos: if self.gizmos { guides(reel.world(time), false) } else { Vec::new() },
            gui: self.gui,
            burn_in,
        }
    }

    /// The frame of this time and number, which the reel has been wound to.
    fn expose(&self, reel: &Reel, headless: &mut Headless, frame: (Time, u64)) -> Result<image::RgbImage, Stop> {
        let dressing = self.dressing(reel, frame);
        Ok(reel.expose(frame.0, self.blurs(), |frame| {
            let _held = interrupt::hold();
            headless.picture(frame, &dressing.extras())
        })?)
    }

    fn film(&self, playback: &mut Playback, (reel, headless): Camera, frames: &Frames) -> Result<(), Stop> {
        let timecode = frames.rate.hour() + frames.numbers.start;
        let label = frames.rate.has_timecode().then_some(Label { reel: None, timecode });
        interrupt::hold().film = Some(Film::create(&self.output, playback.launch().size, frames.rate, label.as_ref())?);
        let bar = progress(frames.count());
        for moment in frames.moments() {
            wind(reel, playback, moment.time)?;
            let picture = self.expose(reel, headless, (moment.time, moment.number))?;
            interrupt::hold().film.as_mut().map_or(Ok(()), |film| film.push(moment.number, picture))?;
            bar.inc(1);
        }
        let mut has_sound = false;
        if film::is_video(&self.output) {
            hear_out(reel, playback, frames)?;
            has_sound = reel.score.cues.iter().any(|cue| cue.from < frames.span().end);
        }
        let mix = has_sound.then(|| Mix::of(&reel.score, frames.span())).transpose()?;
        Ok(interrupt::hold().film.take().map_or(Ok(()), |film| film.finish(mix))?)
    }

    fn board(&self, playback: &mut Playback, (reel, headless): Camera, frames: &Frames) -> Result<(), Stop> {
        let list = frames.shots(playback)?;
        let rate = frames.rate;
        let has_dialogue = list.shots.iter().any(|shot| !shot.dialogue.is_empty());
        headless.resize(film::panel_size(playback.launch().size, list.shots.len(), has_dialogue));
        let bar = progress(list.shots.len() as u64);
        let mut panels = Vec::new();
        for shot in &list.shots {
            wind(reel, playback, rate.time_at(shot.key_frame))?;
            let picture = self.expose(reel, headless, (rate.time_at(shot.key_frame), shot.key_frame))?;
            let from = rate.timecode(rate.hour() + shot.frames.start);
            let seconds = rate.seconds_at(shot.frames.end - shot.frames.start);
            let details = format!("{from}  ·  {seconds:.1} s  ·  {}", lens_name(shot.lens));
            panels.push(Panel {
                picture,
                lines: [format!("{}  {}", shot.id, shot.camera), details, shot.dialogue.replace('\n', "  /  ")],
            });
            bar.inc(1);
        }
        let _held = interrupt::hold();
        let sheet = film::storyboard(headless, &panels, &list.title)?;
        let mut film = Film::create(&self.output, sheet.dimensions().into(), frames.rate, None)?;
        film.push(0, sheet)?;
        Ok(film.finish(None)?)
    }
}

fn wind(reel: &mut Reel, playback: &mut Playback, time: Time) -> Result<(), Stop> {
    let wound = reel.wind(playback, time);
    tell_notes(playback);
    wound?;
    Ok(guard::check_files(playback.run())?)
}

/// Plays to the end of the last frame's sound, which is where the next frame would be, and a tick more for the limiter
/// to look ahead in. A fault after its picture is no part of the range.
fn hear_out(reel: &mut Reel, playback: &mut Playback, frames: &Frames) -> Result<(), Stop> {
    wind(reel, playback, frames.moment(frames.numbers.end - 1).time)?;
    reel.wind(playback, frames.span().end + Time::TICK).ok();
    Ok(())
}
