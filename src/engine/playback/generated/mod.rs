//! Played, sought, split or saved with no real change, a frame is the same: over generated scripts and input.

mod script;
mod templates;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fastrand::Rng;
use glam::DVec2;

use super::Playback;
use super::shortcuts::{ShortcutLimits, Shortcuts};
use crate::engine::assets::{Embedded, Files};
use crate::engine::input::{Axis, Event, Key, TimedEvent};
use crate::engine::math::Time;
use crate::engine::script::Launch;
use script::{STEPS, Style};

/// Spans so short, and memory so tight, that a script of a few seconds has spans joined and dropped.
const SMALL_LIMITS: ShortcutLimits = ShortcutLimits { span_steps: 16, bytes: 1 << 19 };

/// So few that a script of a few seconds has shots that are left unfilmed, and so many that it has none.
const FILMED_STEPS: u64 = 40;
const FILM_EVERYTHING: u64 = STEPS;

/// A main script in memory, among the built-in models.
#[derive(Default)]
struct Project {
    script: RefCell<String>,
}

impl Files for Project {
    fn resolve(&self, name: &str) -> PathBuf {
        Embedded("assets/models").resolve(name)
    }

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        if path.ends_with("main.lua") { Ok(Some(self.script.borrow().clone().into())) } else { Embedded("").read(path) }
    }
}

fn random_input(random: &mut Rng) -> Vec<TimedEvent> {
    let mut events = Vec::new();
    for step in 1..STEPS {
        let mut add = |event| events.push(TimedEvent { time: Time::of_tick(step), event });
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
fn describe_step(playback: &Playback) -> Vec<String> {
    let world = playback.world();
    let mut lines = Vec::new();
    for seconds_before_tick in [0.0, 0.003] {
        let frame = world.frame(Time::from_seconds(seconds_before_tick));
        for view in &frame.views {
            lines.push(format!("{:?}", (&view.name, &view.camera, &view.blend, &view.state, &view.dissolve)));
        }
        lines.push(format!("{:?}", (&frame.overlays, &frame.sequence, frame.widgets)));
        for name in script::WATCHED {
            let node = world.scene.find(name);
            let matrix = node.map(|id| world.scene.world_matrix_between(id, frame.share));
            let rotation = node.map(|id| world.scene.rotation_between(id, frame.share));
            lines.push(format!("{name}: {:?}", (matrix, rotation)));
        }
    }
    // A sound's id is left out, since an action's id may change in a save.
    for sound in world.sound_states(Time::ZERO) {
        lines.push(format!("{:?}", (sound.file, sound.time, sound.gain, sound.at)));
    }
    if let Some(hero) = world.scene.find("hero") {
        for morph in world.scene.find_morphs(hero, "mouth_open") {
            lines.push(world.scene.morph_weight(morph).to_string());
        }
    }
    // Zero's sign is no part of a picture.
    lines.iter().map(|line| line.replace("-0.0,", "0.0,").replace("-0.0)", "0.0)")).collect()
}

/// The error says in words which step differed first, or which fault came.
type TestResult<T> = Result<T, String>;

/// What each step of a plain play showed, which every other way to that step must show too.
#[derive(Default)]
struct Expected {
    steps: Vec<Vec<String>>,
    /// What has been done to the playback so far, for the report.
    history: Vec<String>,
}

impl Expected {
    fn record_step(&mut self, playback: &mut Playback, step: u64) -> TestResult<()> {
        playback.advance(step).map_err(|fault| fault.to_string())?;
        self.steps.push(describe_step(playback));
        Ok(())
    }

    /// Plays on for some steps, from the present one, and compares each.
    fn compare(&self, playback: &mut Playback, count: u64) -> TestResult<()> {
        let first = playback.run().present();
        for step in first..STEPS.min(first + count) {
            playback.advance(step).map_err(|fault| format!("{:?}: {fault}", self.history))?;
            let expected = &self.steps[step as usize];
            let found = describe_step(playback);
            if *expected != found {
                let (was, is) = expected.iter().zip(&found).find(|(a, b)| a != b).unwrap_or((&expected[0], &found[0]));
                return Err(format!("after {:?}, step {step} was\n{was}\nand is now\n{is}", self.history));
            }
        }
        Ok(())
    }

    fn seek(&mut self, playback: &mut Playback, goal: u64) -> TestResult<()> {
        self.history.push(format!("a seek to {goal}"));
        playback.begin_seek(goal).map_err(|fault| fault.to_string())?;
        playback.work_on_replay(None);
        Ok(())
    }
}

/// What all the seeds of one test share.
struct Fixture {
    project: Rc<Project>,
    launch: Launch,
    limits: ShortcutLimits,
}

impl Fixture {
    fn start(&self, events: Vec<TimedEvent>) -> TestResult<Playback> {
        let assets = self.launch.assets.refreshed();
        let launch = Launch { assets, loads: Default::default(), ..self.launch.clone() };
        let mut playback = Playback::start(launch, events).map_err(|fault| fault.to_string())?;
        playback.filmed_steps = FILM_EVERYTHING;
        Ok(playback)
    }

    fn start_with_shortcuts(&self, events: Vec<TimedEvent>) -> TestResult<Playback> {
        let mut playback = self.start(events)?;
        playback.run.shortcuts = Some(Rc::new(RefCell::new(Shortcuts::new(self.limits))));
        playback.filmed_steps = FILMED_STEPS;
        Ok(playback)
    }

    fn try_seeks_and_saves(&self, seed: u64) -> TestResult<()> {
        const ROUNDS: u64 = 5;
        let mut random = Rng::with_seed(seed);
        let style = [Style::Kept, Style::Variables, Style::Anything][seed as usize % 3];
        self.project.script.replace(script::generate(&mut random, style));
        let events = random_input(&mut random);

        let mut playback = self.start_with_shortcuts(Vec::new())?;
        let mut expected = Expected::default();
        for step in 0..STEPS {
            for timed in events.iter().filter(|timed| timed.time.tick() == step) {
                playback.send(timed.event.clone());
            }
            expected.record_step(&mut playback, step)?;
        }

        // A range of its own, from an input file, with no frame looked at before it.
        let mut split = self.start(events)?;
        split.filmed_steps = FILMED_STEPS;
        let first = random.u64(..STEPS);
        expected.history = vec![format!("a split at {first}")];
        split.advance(first).map_err(|fault| fault.to_string())?;
        expected.compare(&mut split, 20)?;

        expected.history.clear();
        for round in 0..ROUNDS {
            expected.seek(&mut playback, random.u64(..STEPS))?;
            expected.compare(&mut playback, random.u64(1..30))?;

            // Tasks and coroutines start afresh in a save, unless a sequence is replayed with the same code.
            if style == Style::Anything && playback.world().actions.playing().is_none() {
                continue;
            }
            let present = playback.run().present();
            let text = self.project.script.take();
            if style != Style::Anything && random.bool() {
                expected.history.push(format!("an idle edit at {present}"));
                self.project.script.replace(script::with_idle_edit(&mut random, &text));
            } else {
                expected.history.push(format!("a comment at {present}"));
                self.project.script.replace(format!("-- {round}\n{text}"));
            }
            playback.reload().map_err(|fault| format!("{:?}: {fault}", expected.history))?;
            expected.compare(&mut playback, if round + 1 == ROUNDS { STEPS } else { 40 })?;
        }
        Ok(())
    }

    /// Plays several drafts of a script, which share their shortcuts. Returns how many steps those have skipped.
    fn try_drafts(&self, seed: u64) -> TestResult<u64> {
        let mut random = Rng::with_seed(seed);
        let mut events = random_input(&mut random);
        events.retain(|_| random.u8(..30) == 0);
        let mut expected = Expected::default();
        let mut previous = None::<Playback>;
        for (number, text) in script::drafts(&mut random, 4).into_iter().enumerate() {
            // With a handler in every tick, no stage rests.
            self.project.script.replace(format!("{text} director.on('update', function() end)"));
            let mut cold = self.start(events.clone())?;
            expected.steps.clear();
            for step in 0..STEPS {
                expected.record_step(&mut cold, step)?;
            }

            expected.history.push(format!("draft {number}"));
            self.project.script.replace(text);
            let mut playback = match previous {
                None => self.start_with_shortcuts(events.clone())?,
                Some(previous) => {
                    let assets = previous.launch().assets.refreshed();
                    previous.restarted(assets, events.clone()).map_err(|fault| fault.to_string())?
                }
            };
            for goal in [STEPS - 9, random.u64(..STEPS), random.u64(..STEPS)] {
                expected.seek(&mut playback, goal)?;
                expected.compare(&mut playback, random.u64(1..40))?;
            }
            previous = Some(playback);
        }
        let shortcuts = previous.and_then(|playback| playback.run.shortcuts);
        Ok(shortcuts.map_or(0, |shortcuts| shortcuts.borrow().skipped_steps))
    }

    /// Saves a cutscene again and again with one number changed. Returns how many steps the replays have skipped.
    fn try_tweaks(&self, seed: u64) -> TestResult<u64> {
        const TWEAKS: usize = 6;
        let mut random = Rng::with_seed(seed);
        let mut text = script::cutscene(&mut random);
        self.project.script.replace(text.clone());
        let mut playback = self.start_with_shortcuts(Vec::new())?;
        playback.advance(STEPS).map_err(|fault| fault.to_string())?;

        for number in 0..TWEAKS {
            let tweaked = script::with_tweak(&mut random, &text);
            self.project.script.replace(tweaked.clone());
            let mut cold = self.start(Vec::new())?;
            // A tweak may make the script fail, and then the save must fail too.
            let cold_result = cold.advance(STEPS);
            if playback.reload().is_ok() != cold_result.is_ok() {
                return Err(format!("tweak {number} fails either as a save or from cold: {cold_result:?}"));
            }
            if cold_result.is_ok() {
                if *playback.world() != *cold.world() {
                    return Err(format!("tweak {number} gives another world than a cold run. Before it:\n{text}"));
                }
                text = tweaked;
            }
        }
        Ok(playback.run.shortcuts.map_or(0, |shortcuts| shortcuts.borrow().skipped_steps))
    }
}

#[test]
fn playing_seeking_splitting_and_saving_agree() {
    for_each_seed(ShortcutLimits::default(), Fixture::try_seeks_and_saves);
}

#[test]
fn playing_seeking_splitting_and_saving_agree_with_small_limits() {
    for_each_seed(SMALL_LIMITS, Fixture::try_seeks_and_saves);
}

#[test]
fn a_shortcut_equals_a_cold_run() {
    assert_shortcuts_are_taken(&for_each_seed(ShortcutLimits::default(), Fixture::try_drafts), STEPS / 2);
}

#[test]
fn a_shortcut_equals_a_cold_run_with_small_limits() {
    assert_shortcuts_are_taken(&for_each_seed(SMALL_LIMITS, Fixture::try_drafts), STEPS);
}

#[test]
fn a_save_of_one_changed_number_equals_a_cold_run() {
    assert_shortcuts_are_taken(&for_each_seed(ShortcutLimits::default(), Fixture::try_tweaks), STEPS);
}

#[test]
fn a_save_of_one_changed_number_equals_a_cold_run_with_small_limits() {
    assert_shortcuts_are_taken(&for_each_seed(SMALL_LIMITS, Fixture::try_tweaks), STEPS);
}

#[track_caller]
fn assert_shortcuts_are_taken(skipped_steps: &[u64], least_mean: u64) {
    let mean = skipped_steps.iter().sum::<u64>() / skipped_steps.len() as u64;
    assert!(mean > least_mean, "shortcuts skipped only {mean} steps a script");
}

/// `SHOTCALLER_SEEDS=0..10000` tries those seeds instead of the usual few.
fn for_each_seed<R>(limits: ShortcutLimits, try_seed: impl Fn(&Fixture, u64) -> TestResult<R>) -> Vec<R> {
    let seeds = std::env::var("SHOTCALLER_SEEDS").unwrap_or("0..90".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let project = Rc::new(Project::default());
    let launch = Launch::within(project.clone(), "main.lua");
    // These are held, so that each is decoded only once.
    let _chime = launch.assets.sound("../sounds/chime.ogg").unwrap();
    let _wind = launch.assets.sound("../sounds/wind.ogg").unwrap();
    let _model = launch.assets.model("explorer.glb").unwrap();
    let fixture = Fixture { project, launch, limits };

    let mut results = Vec::new();
    let mut failed_seeds = Vec::new();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        match try_seed(&fixture, seed) {
            Ok(result) => results.push(result),
            Err(report) => {
                if failed_seeds.is_empty() {
                    println!("{}", fixture.project.script.borrow());
                }
                println!("seed {seed}: {report}");
                failed_seeds.push(seed);
            }
        }
    }
    assert!(failed_seeds.is_empty(), "seeds {failed_seeds:?} disagree");
    results
}
