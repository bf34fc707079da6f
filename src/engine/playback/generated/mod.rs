//! Played, sought, split or saved with no real change, a frame is the same: over generated scripts and input.

mod script;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fastrand::Rng;
use glam::DVec2;

use super::Playback;
use crate::engine::assets::{Embedded, Files};
use crate::engine::input::{Axis, Event, Key, Timed};
use crate::engine::math::Time;
use crate::engine::script::Launch;
use script::Style;

const STEPS: u64 = 300;

/// A main script in memory, among the built-in models.
#[derive(Default)]
struct Project(RefCell<String>);

impl Files for Project {
    fn resolve(&self, name: &str) -> PathBuf {
        Embedded("assets/models").resolve(name)
    }

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        if path.ends_with("main.lua") { Ok(Some(self.0.borrow().clone().into())) } else { Embedded("").read(path) }
    }
}

fn input(random: &mut Rng) -> Vec<Timed> {
    let mut events = Vec::new();
    for step in 1..STEPS {
        let mut add = |event| events.push(Timed { time: Time::of_tick(step), event });
        match random.u8(..40) {
            0..4 => add(Event::Mouse(DVec2::new(random.f64() * 40.0 - 20.0, random.f64() * 10.0 - 5.0))),
            4 => add(Event::Scroll(random.f64() - 0.5)),
            5..8 => add(Event::Key(Key::named(["w", "a", "d"][random.usize(..3)]).unwrap(), random.bool())),
            8 => {
                let tilt = DVec2::new(random.f64(), random.f64()) * 2.0 - 1.0;
                add(Event::Axis([Axis::Move, Axis::Look, Axis::Zoom][random.usize(..3)], tilt, Default::default()));
            }
            _ => {}
        }
    }
    events
}

/// All that the present step shows, on its tick and before it, to the last bit.
fn seen(playback: &Playback) -> Vec<String> {
    let world = playback.world();
    let mut lines = Vec::new();
    for frame in [0.0, 0.003].map(|early| world.frame(Time::from_seconds(early))) {
        let views = frame.views.iter().map(|view| (&view.name, &view.camera, &view.blend, &view.state, &view.dissolve));
        lines.extend(views.map(|view| format!("{view:?}")));
        lines.push(format!("{:?}", (&frame.overlays, &frame.sequence, frame.widgets)));
        for name in script::WATCHED {
            let place = world.scene.find(name).map(|id| world.scene.placed_between(id, frame.share));
            lines.push(format!("{name}: {place:?}"));
        }
    }
    // An action's id may change in a save.
    lines.extend(world.soundings(Time::ZERO).map(|it| format!("{:?}", (it.file, it.time, it.gain, it.at))));
    let mouth = world.scene.find("hero").map(|hero| world.scene.morphs_named(hero, "mouth_open")).unwrap_or_default();
    lines.extend(mouth.into_iter().map(|morph| world.scene.morph(morph).to_string()));
    // Zero's sign is no part of a picture.
    lines.iter().map(|line| line.replace("-0.0,", "0.0,").replace("-0.0)", "0.0)")).collect()
}

struct Trial {
    frames: Vec<Vec<String>>,
    /// What has been done so far, for the report.
    story: Vec<String>,
}

impl Trial {
    /// Plays on for some steps, from the present one.
    fn agrees(&self, playback: &mut Playback, steps: u64) -> Result<(), String> {
        let first = playback.run().present();
        for step in first..STEPS.min(first + steps) {
            playback.advance(step).map_err(|fault| format!("{:?}: {fault}", self.story))?;
            let played = &self.frames[step as usize];
            let now = seen(playback);
            if *played != now {
                let (played, now) = played.iter().zip(&now).find(|(a, b)| a != b).unwrap_or((&played[0], &now[0]));
                return Err(format!("after {:?}, step {step} was\n{played}\nand is now\n{now}", self.story));
            }
        }
        Ok(())
    }
}

fn try_seed(seed: u64, project: &Rc<Project>, launch: &Launch) -> Result<(), String> {
    let mut random = Rng::with_seed(seed);
    let style = [Style::Kept, Style::Variables, Style::Anything][seed as usize % 3];
    let text = script::generate(&mut random, style);
    let events = input(&mut random);
    project.0.replace(text.clone());
    let start = |events| {
        let launch = Launch { assets: launch.assets.refreshed(), loads: Default::default(), ..launch.clone() };
        Playback::start(launch, events).map_err(|fault| fault.to_string())
    };

    let mut playback = start(Vec::new())?;
    let mut trial = Trial { frames: Vec::new(), story: Vec::new() };
    playback.expect_replays();
    for step in 0..STEPS {
        for timed in events.iter().filter(|timed| timed.time.tick() == step) {
            playback.send(timed.event.clone());
        }
        playback.advance(step).map_err(|fault| fault.to_string())?;
        trial.frames.push(seen(&playback));
    }

    // A range of its own, from an input file, with no frame looked at before it.
    let mut split = start(events)?;
    let first = random.u64(..STEPS);
    trial.story = vec![format!("a split at {first}")];
    split.advance(first).map_err(|fault| fault.to_string())?;
    trial.agrees(&mut split, 20)?;

    trial.story.clear();
    for round in 0..5 {
        let goal = random.u64(..STEPS);
        trial.story.push(format!("a seek to {goal}"));
        playback.begin_seek(goal).map_err(|fault| fault.to_string())?;
        playback.work(None);
        trial.agrees(&mut playback, random.u64(1..30))?;

        // Tasks and coroutines start afresh, unless a sequence is replayed with the same code.
        if style != Style::Anything || playback.world().actions.playing().is_some() {
            let is_edit = style != Style::Anything && random.bool();
            trial.story.push(format!(
                "{} at {}",
                if is_edit { "an idle edit" } else { "a comment" },
                playback.run().present()
            ));
            let saved = if is_edit {
                script::with_idle_edit(&mut random, &project.0.borrow())
            } else {
                format!("-- {round}\n{}", project.0.borrow())
            };
            project.0.replace(saved);
            playback.reload().map_err(|fault| format!("{:?}: {fault}", trial.story))?;
            trial.agrees(&mut playback, if round == 4 { STEPS } else { 40 })?;
        }
    }
    Ok(())
}

/// Edits, seeks and input, on a playback that takes shortcuts. Returns how many steps those have spared it.
fn try_drafts(seed: u64, project: &Rc<Project>, launch: &Launch) -> Result<u64, String> {
    let mut random = Rng::with_seed(seed);
    let mut warm = None::<Playback>;
    let mut story = Vec::new();
    let mut events = input(&mut random);
    events.retain(|_| random.u8(..30) == 0);
    let start = |text: String| {
        project.0.replace(text);
        let launch = Launch { assets: launch.assets.refreshed(), loads: Default::default(), ..launch.clone() };
        Playback::start(launch, events.clone()).map_err(|fault| fault.to_string())
    };
    for (number, text) in script::drafts(&mut random, 4).into_iter().enumerate() {
        // A handler in every tick leaves no stage at rest.
        let mut cold = start(format!("{text} director.on('update', function() end)"))?;
        let frames = (0..STEPS).map(|step| cold.advance(step).map(|()| seen(&cold)).map_err(|fault| fault.to_string()));
        let mut trial = Trial { frames: frames.collect::<Result<_, _>>()?, story };
        trial.story.push(format!("draft {number}"));
        let mut playback = match warm {
            None => start(text)?,
            Some(last) => {
                project.0.replace(text);
                last.restarted(last.launch().assets.refreshed(), events.clone()).map_err(|fault| fault.to_string())?
            }
        };
        playback.expect_replays();
        for goal in [STEPS - 9, random.u64(..STEPS), random.u64(..STEPS)] {
            trial.story.push(format!("a seek to {goal}"));
            playback.begin_seek(goal).map_err(|fault| fault.to_string())?;
            playback.work(None);
            trial.agrees(&mut playback, random.u64(1..40))?;
        }
        warm = Some(playback);
        story = trial.story;
    }
    Ok(warm.and_then(|it| it.run.shortcuts).map_or(0, |it| it.borrow().spared))
}

#[test]
fn playing_seeking_splitting_and_saving_agree() {
    each_seed(try_seed);
}

#[test]
fn a_shortcut_equals_a_cold_run() {
    let spared = each_seed(try_drafts);
    let mean = spared.iter().sum::<u64>() / spared.len() as u64;
    assert!(mean > STEPS, "shortcuts spared only {mean} steps a script");
}

/// `SHOTCALLER_SEEDS=0..10000` tries those seeds instead of the usual few.
fn each_seed<R>(trial: impl Fn(u64, &Rc<Project>, &Launch) -> Result<R, String>) -> Vec<R> {
    let seeds = std::env::var("SHOTCALLER_SEEDS").unwrap_or("0..90".into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|seed| seed.parse::<u64>().unwrap());
    let project = Rc::new(Project::default());
    let launch = Launch::within(project.clone(), "main.lua");
    // Held, so that each is decoded only once.
    let _sounds = ["chime", "wind"].map(|name| launch.assets.sound(&format!("../sounds/{name}.ogg")).unwrap());
    let _model = launch.assets.model("explorer.glb").unwrap();
    let mut passed = Vec::new();
    let mut failed = Vec::new();
    for seed in first..end {
        match trial(seed, &project, &launch) {
            Ok(result) => passed.push(result),
            Err(report) => {
                let script = if failed.is_empty() { project.0.borrow().clone() } else { String::new() };
                println!("{script}\nseed {seed}: {report}");
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?} disagree");
    passed
}
