//! `shotcaller trace`, which prints a line of JSON for each frame.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::console::{print_fault, print_note};
use super::frames::{FrameTime, Frames};
use super::options::{CameraOption, PlayOptions};
use super::playing::{POLL_INTERVAL, poll_for_save, reach, reach_collecting};
use super::stop::Stop;
use crate::embed::reply::{FrameInfo, Reply, SinceLastFrame};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Playback, ReplayOutcome};
use crate::engine::script::Launch;
use crate::engine::watch::Watcher;

/// A reload is worked on for this long at a time, so that a newer save is soon seen.
const RELOAD_SLICE: Duration = Duration::from_millis(20);
/// After a stall, a trace in real time catches up by at most this much, or one frame. It drops the rest of the delay.
const MAX_CATCH_UP: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller trace main.lua --at 2.5 --node hero
  shotcaller trace main.lua --watch | python3 receiver.py")]
pub struct TraceCommand {
    script: PathBuf,
    /// Add this node's pose to each line; may be repeated
    #[arg(long = "node", value_name = "NAME")]
    nodes: Vec<String>,
    /// Do an --at again on each save; without --at, run in real time and reload as the window does
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    sole: CameraOption,
    #[command(flatten)]
    options: PlayOptions,
}

impl TraceCommand {
    pub fn run(mut self) -> Result<(), Stop> {
        let mut distinct = BTreeSet::new();
        self.nodes.retain(|name| distinct.insert(name.clone()));
        let launch = Launch::of(&self.script)?.never_drawn().writing(true);
        let mut playback = self.options.start(launch, self.sole.camera.as_deref())?;
        if !self.watch {
            self.trace_frames(&mut playback)
        } else if self.options.at.is_some() {
            self.options.on_each_save(playback, |playback| self.trace_frames(playback))
        } else {
            self.trace_in_real_time(playback)
        }
    }

    fn trace_frames(&self, playback: &mut Playback) -> Result<(), Stop> {
        let frames = self.options.frames(playback)?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        // A node may be made or destroyed on the way. Only one that is in no frame at all is a mistake.
        let mut unseen: Vec<&String> = self.nodes.iter().collect();
        unseen.retain(|name| playback.world().scene.find(name).is_none());
        for frame in frames.iter() {
            self.write_frame(playback, frame, &mut out)?;
            unseen.retain(|name| playback.world().scene.find(name).is_none());
        }
        out.flush()?;

        // A playtest may have an error between the last frame and the game's end.
        if playback.run().playtest_end() == Some(frames.end) && self.options.at.is_none() {
            reach(playback, frames.end)?;
        }
        for missed in &frames.rehearsal.missed_cues {
            print_note(missed);
        }
        if let Some(name) = unseen.first() {
            playback.world().scene.require(name).map_err(|error| error.within("--node"))?;
        }
        Ok(())
    }

    fn write_frame(&self, playback: &mut Playback, frame: FrameTime, out: &mut impl Write) -> Result<(), Stop> {
        // A range's first line has only the events since the frame before, as it would in a trace from time 0.
        let rate = self.options.fps;
        if let Some(previous) = rate.frame_from(frame.time).checked_sub(1) {
            reach(playback, rate.time_at(previous))?;
        }
        let mut events = SinceLastFrame::default();
        let early = reach_collecting(playback, frame.time, &mut events)?;
        let world = playback.world();
        let info = FrameInfo {
            number: frame.number,
            seconds: frame.seconds,
            time_before_tick: early,
            reloads: playback.reloads,
        };
        let reply = Reply::of(&world, info, &self.nodes, events);
        serde_json::to_writer(&mut *out, &reply).map_err(std::io::Error::from)?;
        Ok(out.write_all(b"\n")?)
    }

    /// Prints each frame when it is due, and takes saves as the window does. A fault pauses it until a save mends that.
    fn trace_in_real_time(&self, mut playback: Playback) -> Result<(), Stop> {
        let to = self.options.to.unwrap_or(Time::from_seconds(limits::SECONDS));
        let frames = Frames::between(self.options.fps, self.options.start_time(), to);
        let period = Duration::from_secs_f64(1.0 / frames.rate.per_second());
        let mut watcher = Watcher::new();
        let mut next = frames.numbers.start;
        let mut due = Instant::now();
        let mut is_paused = false;
        playback.expect_replays();
        while next < frames.numbers.end {
            if poll_for_save(&mut watcher, &playback)
                && let Err(fault) = playback.begin_reload()
            {
                print_fault(&fault);
            }
            match playback.work_on_replay(Some(Instant::now() + RELOAD_SLICE)) {
                Some(ReplayOutcome::Refused(fault)) => print_fault(&fault),
                Some(_) => is_paused = false,
                // The reload has more to do.
                None if playback.goal().is_some() => continue,
                None => {}
            }
            let wait = if is_paused { POLL_INTERVAL } else { due.saturating_duration_since(Instant::now()) };
            if !wait.is_zero() {
                std::thread::sleep(wait.min(POLL_INTERVAL));
                continue;
            }
            match self.write_frame(&mut playback, frames.get(next), &mut std::io::stdout().lock()) {
                Ok(()) => next += 1,
                Err(Stop::Fault(fault)) if playback.stuck().is_some() => {
                    print_fault(&fault);
                    is_paused = true;
                }
                Err(other) => return Err(other),
            }
            due = (due + period).max(Instant::now() - period.min(MAX_CATCH_UP));
        }
        Ok(())
    }
}
