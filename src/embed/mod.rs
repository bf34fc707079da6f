//! The director inside another program: the crate's whole public interface.

mod c;
mod input;
pub mod recording;
pub mod reply;
mod step;
mod wire;

use std::path::Path;
use std::rc::Rc;

use glam::UVec2;

use crate::embed::reply::Pose;
use crate::engine::assets::Memory;
use crate::engine::error::{Error, invalid};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{Plain, ViewId};
use crate::engine::watch::Watcher;
pub use input::Input;
pub use step::Step;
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
    fn launch(self, launch: Launch) -> Result<Launch, Error> {
        let Settings { size: sides, seed, sequence, writes_storage } = self;
        Ok(Launch { size: size(sides)?, seed, sequence, ..launch.writing(writes_storage) })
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
    playback: Playback,
    watcher: Option<Watcher>,
    time: Time,
    session: step::Session,
}

fn size(sides: [u32; 2]) -> Result<UVec2, Error> {
    let fits = sides.iter().all(|side| (1..=limits::PICTURE_SIDE).contains(side));
    fits.then_some(sides.into()).ok_or_else(|| invalid!("each side must be from 1 to {} pixels", limits::PICTURE_SIDE))
}

impl Director {
    /// Runs a script's top level and its first tick.
    pub fn load(script: impl AsRef<Path>, settings: Settings) -> Result<Director, Fault> {
        Director::open(settings.launch(Launch::of(script.as_ref())?)?, false)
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
        Director::open(settings.launch(Launch::within(Rc::new(Memory::new(folder, files)), main))?, false)
    }

    /// With `goes_on`, a fault in the top level or the first tick is reported in the first reply instead.
    pub(crate) fn open(launch: Launch, goes_on: bool) -> Result<Director, Fault> {
        let playback = Playback::start(launch, Vec::new())?;
        let session = step::Session::default();
        let mut director = Director { playback, watcher: None, time: Time::ZERO, session };
        if goes_on {
            let fault = director.playback.host_from_start();
            director.report(fault);
        }
        director.advance(0.0)?;
        director.session.observe(director.playback.run());
        Ok(director)
    }

    /// Moves the clock on in ticks of 1/120 s, as a player of cutscenes does. A game uses [`step`](Director::step).
    ///
    /// After an error it stands still, until a [`reload`](Director::reload) mends the script.
    pub fn advance(&mut self, seconds: f64) -> Result<(), Fault> {
        self.time += seconds.value().to()?;
        let reached = self.playback.reach(self.time).map(drop);
        self.time = self.time.min(self.playback.run().time());
        reached.and(self.write_recording().map_err(Fault::from))
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.time.seconds()
    }

    /// Goes to a time. Backward, that replays the recorded input, and gives exactly what playing gave.
    ///
    /// Once [`step`](Director::step) has been used, it goes back no further than the playing sequence's start.
    pub fn seek(&mut self, seconds: f64) -> Result<(), Fault> {
        let time: Time = seconds.value().to()?;
        self.playback.begin_seek(self.playback.run().step_at(time))?;
        self.playback.work(None);
        self.time = time;
        self.advance(0.0)
    }

    /// Gives input to the next tick.
    pub fn send(&mut self, input: Input) -> Result<(), Fault> {
        self.playback.send(input.event()?);
        Ok(())
    }

    /// Moves one of the script's nodes, in the next tick. Rigs that follow it trail it as they would any mover.
    pub fn place(&mut self, node: &str, pose: Pose) -> Result<(), Fault> {
        self.playback.world().scene.require(node)?;
        self.send(Input::place(node, pose))
    }

    /// Moves a node in the next tick, with no rig trailing it.
    pub fn teleport(&mut self, node: &str, position: [f64; 3]) -> Result<(), Fault> {
        self.playback.world().scene.require(node)?;
        self.send(Input::Teleport(node, position))
    }

    fn early(&self) -> Time {
        self.playback.run().time() - self.time
    }

    /// Where a node is now, if there is one of that name.
    pub fn node(&self, name: &str) -> Option<Pose> {
        let world = self.playback.world();
        let (place, rotation) = world.scene.placed_between(world.scene.find(name)?, world.frame(self.early()).share);
        Some(Pose { position: place.translation.into(), rotation: rotation.into() })
    }

    /// What the main view shows now.
    pub fn camera(&self) -> Camera {
        let world = self.playback.world();
        let frame = world.frame(self.early());
        let (name, state) = frame
            .main()
            .map_or_else(|| (None, world.shown(ViewId::MAIN)), |main| (main.camera.clone(), main.state.clone()));
        let optics = &state.optics;
        let pose = Pose { position: state.position.into(), rotation: state.rotation.into() };
        let projection = optics.matrix().to_cols_array_2d();
        Camera {
            name: name.map(|name| name.to_string()),
            pose,
            fov: optics.fov(),
            near: optics.near,
            far: optics.far,
            projection,
        }
    }

    /// The name of the sequence that is playing.
    pub fn sequence(&self) -> Option<String> {
        self.playback.world().frame(self.early()).sequence.map(|name| name.to_string())
    }

    /// The subtitle that is showing.
    pub fn subtitle(&self) -> Option<String> {
        self.playback.world().frame(self.early()).overlays.subtitle.map(|(text, _)| text.to_string())
    }

    /// Loads the files as they now are, keeping the clock and all that was not edited. On an error nothing changes.
    pub fn reload(&mut self) -> Result<(), Fault> {
        self.playback.reload()?;
        self.session.take_up_save(self.playback.run());
        Ok(())
    }

    /// Reloads if a file has been saved, and says whether one was. It never waits, so call it once a frame.
    ///
    /// A watch that the system refuses is an error once. Later calls still find saves, within about a quarter second.
    pub fn reload_if_saved(&mut self) -> Result<bool, Fault> {
        let watcher = self.watcher.get_or_insert_with(Watcher::new);
        if watcher.poll(&self.playback.files())? { self.reload().map(|()| true) } else { Ok(false) }
    }
}
