//! The director inside another program: the crate's whole public interface.

mod c;
mod input;
pub mod recording;
pub mod reply;
mod step;
mod stepper;
mod wire;

use std::cell::Ref;
use std::path::Path;
use std::rc::Rc;

use crate::engine::assets::Memory;
use crate::engine::error::Error;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{Plain, ViewId};
use crate::engine::watch::Watcher;
use crate::engine::world::World;
pub use input::Input;
use reply::Pose;
use step::ReplyState;
pub use step::Step;
use stepper::{Stepper, Stride};
pub use wire::parse_hit;

/// How a script is run. Start from [`Settings::default`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The picture's width and height in pixels, 1280 by 720 by default. Lenses and framing depend on its shape.
    pub size: [u32; 2],
    /// The seed of `math.random`.
    pub seed: u64,
    /// A sequence to play from time 0.
    pub sequence: Option<String>,
    /// Whether `storage.save` reaches the disk. It does not by default.
    pub writes_storage: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { size: [1280, 720], seed: 0, sequence: None, writes_storage: false }
    }
}

impl Settings {
    fn apply_to(self, launch: Launch) -> Result<Launch, Error> {
        let size = input::checked_size(self.size)?;
        let launch = launch.never_drawn().writing(self.writes_storage);
        Ok(Launch { size, seed: self.seed, sequence: self.sequence, ..launch })
    }
}

/// What the main view shows, with its blends and shake. It looks down its own -Z.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The live camera's name, if the script has a camera.
    pub name: Option<String>,
    /// Where it is.
    pub pose: Pose,
    /// The vertical angle of view in degrees; 0 when orthographic.
    pub fov: f64,
    /// The distance to the near plane.
    pub near: f64,
    /// The distance to the far plane.
    pub far: f64,
    /// To OpenGL's clip space, as four columns.
    pub projection: [[f64; 4]; 4],
}

/// A running script. The [crate's documentation](crate) has an example.
pub struct Director {
    stepper: Stepper,
    replies: ReplyState,
    /// Made by the first call that looks for a save.
    watcher: Option<Watcher>,
}

impl Director {
    /// Runs a script's top level and its first tick.
    pub fn load(script: impl AsRef<Path>, settings: Settings) -> Result<Director, Fault> {
        let launch = Launch::of(script.as_ref())?;
        Director::open(settings.apply_to(launch)?, false)
    }

    /// The same for a project that is held in memory, so that a shipped game needs no loose files.
    ///
    /// Each file is a name, such as `"sets/hall.glb"`, and its bytes. `script` is one of those names. Nothing is read
    /// from the disk or written to it.
    pub fn from_memory<N: AsRef<str>, B: Into<Vec<u8>>>(
        script: &str,
        files: impl IntoIterator<Item = (N, B)>,
        settings: Settings,
    ) -> Result<Director, Fault> {
        let script = script.replace('\\', "/");
        let (folder, main) = script.rsplit_once('/').unwrap_or(("", &script));
        let launch = Launch::within(Rc::new(Memory::new(folder, files)), main);
        Director::open(settings.apply_to(launch)?, false)
    }

    /// With `survives_faults`, a fault in the top level or the first tick is reported in the first reply instead.
    pub(crate) fn open(launch: Launch, survives_faults: bool) -> Result<Director, Fault> {
        let stepper = Stepper::new(Playback::start(launch, Vec::new())?);
        let mut director = Director { stepper, replies: ReplyState::default(), watcher: None };
        if survives_faults {
            let fault = director.stepper.playback.begin_in_game();
            director.report(fault);
        }
        director.advance_to(Time::ZERO)?;
        director.replies.observe(director.stepper.playback.run());
        Ok(director)
    }

    /// Moves the clock on in ticks of 1/120 s, as a player of cutscenes does. A game uses [`step`](Director::step).
    ///
    /// After an error it stands still, until a [`reload`](Director::reload) mends the script.
    pub fn advance(&mut self, seconds: f64) -> Result<(), Fault> {
        let length: Time = seconds.value().to()?;
        self.advance_to(self.stepper.time() + length)
    }

    fn advance_to(&mut self, time: Time) -> Result<(), Fault> {
        let faults = self.stepper.run(Stride::To(time));
        faults.into_iter().next().map_or(Ok(()), Err)
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.stepper.time().seconds()
    }

    /// Goes to a time. Backward, that replays the recorded input, and gives exactly what playing gave.
    ///
    /// Once [`step`](Director::step) has been used, it goes back no further than the playing sequence's start.
    pub fn seek(&mut self, seconds: f64) -> Result<(), Fault> {
        let time: Time = seconds.value().to()?;
        let playback = &mut self.stepper.playback;
        playback.begin_seek(playback.run().step_at(time))?;
        playback.work_on_replay(None);
        self.advance_to(time)
    }

    /// Gives input to the next tick.
    pub fn send(&mut self, input: Input) -> Result<(), Fault> {
        self.stepper.playback.send(input.event()?);
        Ok(())
    }

    /// Moves one of the script's nodes, in the next tick. Rigs that follow it trail it as they would any mover.
    pub fn place(&mut self, node: &str, pose: Pose) -> Result<(), Fault> {
        self.world().scene.require(node)?;
        self.send(Input::place(node, pose))
    }

    /// Moves a node in the next tick, with no rig trailing it.
    pub fn teleport(&mut self, node: &str, position: [f64; 3]) -> Result<(), Fault> {
        self.world().scene.require(node)?;
        self.send(Input::Teleport(node, position))
    }

    /// Where a node is now, if there is one of that name.
    pub fn node(&self, name: &str) -> Option<Pose> {
        let world = self.world();
        let node = world.scene.find(name)?;
        let world = world.with_awake([node]);
        let frame = world.frame(self.stepper.time_before_tick());
        let position = world.scene.world_matrix_between(node, frame.share).translation;
        let rotation = world.scene.rotation_between(node, frame.share);
        Some(Pose { position: position.into(), rotation: rotation.into() })
    }

    /// What the main view shows now.
    pub fn camera(&self) -> Camera {
        let world = self.world();
        let frame = world.frame(self.stepper.time_before_tick());
        // The frame lacks the main view if the script has turned that off.
        let view = frame.main();
        let state = view.map_or_else(|| world.shown(ViewId::MAIN), |view| view.state.clone());
        Camera {
            name: view.and_then(|view| view.camera.as_deref()).map(str::to_owned),
            pose: Pose { position: state.position.into(), rotation: state.rotation.into() },
            fov: state.optics.fov(),
            near: state.optics.near,
            far: state.optics.far,
            projection: state.optics.matrix().to_cols_array_2d(),
        }
    }

    /// The name of the sequence that is playing.
    pub fn sequence(&self) -> Option<String> {
        self.world().frame(self.stepper.time_before_tick()).sequence.map(|name| name.to_string())
    }

    /// The subtitle that is showing.
    pub fn subtitle(&self) -> Option<String> {
        self.world().frame(self.stepper.time_before_tick()).overlays.subtitle.map(|caption| caption.text.to_string())
    }

    /// Loads the files as they now are, keeping the clock and all that was not edited. On an error nothing changes.
    pub fn reload(&mut self) -> Result<(), Fault> {
        self.stepper.playback.reload()?;
        self.replies.observe_reload(self.stepper.playback.run());
        Ok(())
    }

    /// Reloads if a file has been saved, and says whether one was. It never waits, so call it once a frame.
    ///
    /// A watch that the system refuses is an error once. Later calls still find saves, within about a quarter second.
    pub fn reload_if_saved(&mut self) -> Result<bool, Fault> {
        let watcher = self.watcher.get_or_insert_with(Watcher::new);
        let is_saved = watcher.poll(&self.stepper.playback.files())?;
        if is_saved {
            self.reload()?;
        }
        Ok(is_saved)
    }

    /// Reloads if a file has been saved. If that fails, a later reply has the fault.
    pub(crate) fn reload_or_report(&mut self) {
        let fault = self.reload_if_saved().err();
        self.report(fault);
    }

    fn world(&self) -> Ref<'_, World> {
        self.stepper.playback.world()
    }
}
