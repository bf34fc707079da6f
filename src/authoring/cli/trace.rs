//! `shotcaller trace`.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::options::{Frames, Moment, POLL, Shared, Through, is_saved, reach, reach_noting};
use super::{Stop, complain, say};
use crate::embed::reply::{Reply, Since};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::{Outcome, Playback};
use crate::engine::watch::Watcher;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller trace main.lua --at 2.5 --node hero
  shotcaller trace main.lua --watch | python3 receiver.py")]
pub struct Trace {
    script: PathBuf,
    /// Add this node's pose to each line; may be repeated
    #[arg(long = "node", value_name = "NAME")]
    nodes: Vec<String>,
    /// Do an --at again on each save; without --at, run in real time and reload as the window does
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    through: Through,
    #[command(flatten)]
    shared: Shared,
}

impl Trace {
    pub fn run(mut self) -> Result<(), Stop> {
        let mut named = BTreeSet::new();
        self.nodes.retain(|name| named.insert(name.clone()));
        let mut playback = self.shared.start_through(&self.script, true, &self.through)?;
        match (self.watch, self.shared.at) {
            (false, _) => self.trace(&mut playback),
            (true, Some(_)) => self.shared.on_each_save(playback, |playback| self.trace(playback)),
            (true, None) => self.in_real_time(playback),
        }
    }

    fn trace(&self, playback: &mut Playback) -> Result<(), Stop> {
        let frames = self.shared.frames(playback)?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        // A node may be made or destroyed on the way; only one that is in no frame at all is a mistake.
        let mut unseen: Vec<&String> =
            self.nodes.iter().filter(|name| playback.world().scene.find(name).is_none()).collect();
        for moment in frames.moments() {
            self.write(playback, moment, &mut out)?;
            unseen.retain(|name| playback.world().scene.find(name).is_none());
        }
        out.flush()?;
        self.finish(playback, &frames)?;
        unseen.first().map_or(Ok(()), |name| {
            Ok(playback.world().scene.require(name).map(drop).map_err(|error| error.within("--node"))?)
        })
    }

    /// Tells of what lies between the last frame and the end of the range.
    fn finish(&self, playback: &mut Playback, frames: &Frames) -> Result<(), Stop> {
        if playback.run().playtest_end() == Some(frames.end) && self.shared.at.is_none() {
            reach(playback, frames.end)?;
        }
        for missed in &frames.missed {
            say(format_args!("note: {missed}"));
        }
        Ok(())
    }

    fn write(&self, playback: &mut Playback, moment: Moment, out: &mut impl Write) -> Result<(), Stop> {
        // A range's first line tells only of what has happened since the frame before, as it would in the whole.
        if let Some(before) = self.shared.fps.frame_from(moment.time).checked_sub(1) {
            reach(playback, self.shared.fps.time_at(before))?;
        }
        let mut since = Since::default();
        let early = reach_noting(playback, moment.time, &mut since)?;
        let world = playback.world();
        let line = Reply::new((&world, early), (moment.number, moment.seconds), playback.reloads, &self.nodes, since);
        serde_json::to_writer(&mut *out, &line).map_err(std::io::Error::from)?;
        Ok(out.write_all(b"\n")?)
    }

    fn in_real_time(&self, mut playback: Playback) -> Result<(), Stop> {
        let to = self.shared.to.unwrap_or(Time::from_seconds(limits::SECONDS));
        let mut frames = Frames::between(self.shared.fps, self.shared.from.unwrap_or_default(), to);
        let mut watcher = Watcher::new();
        let mut due = Instant::now();
        let mut told = false;
        playback.expect_replays();
        let period = Duration::from_secs_f64(1.0 / frames.rate.per_second());
        while !frames.numbers.is_empty() {
            if is_saved(&mut watcher, &playback) {
                playback.begin_reload().unwrap_or_else(|fault| complain(&fault));
            }
            match playback.work(Some(Instant::now() + 5 * POLL)) {
                Some(Outcome::Refused(fault)) => complain(&fault),
                Some(_) => told = false,
                None if playback.goal().is_some() => continue,
                None => {}
            }
            if told || Instant::now() < due {
                std::thread::sleep(if told { POLL } else { POLL.min(due - Instant::now()) });
                continue;
            }
            match self.write(&mut playback, frames.moment(frames.numbers.start), &mut std::io::stdout().lock()) {
                Err(Stop::Fault(fault)) if playback.stuck().is_some() => {
                    complain(&fault);
                    told = true;
                }
                written => frames.numbers.start += written.map(|()| 1)?,
            }
            // After a stall it goes on from now, rather than in a burst.
            due = (due + period).max(Instant::now() - period.min(Duration::from_millis(100)));
        }
        Ok(())
    }
}
