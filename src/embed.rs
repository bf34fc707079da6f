//! The director inside another program: the crate's whole public interface.

use std::path::Path;

use glam::{DVec2, DVec3, UVec2};

use crate::director::{Button, Event, Key, Owner};
use crate::error::{Error, invalid};
use crate::limits;
use crate::math::Time;
use crate::playback::Playback;
use crate::script::{Fault, Launch};
use crate::value::{Kind, Plain, Value, ViewId};
use crate::watch::Watcher;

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

/// Something that the player, or the program, did.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Input<'a> {
    /// A key by the name that scripts use, such as `"w"` or `"space"`, and whether it went down.
    Key(&'a str, bool),
    /// `"left"`, `"right"` or `"middle"`, and whether it went down.
    Button(&'a str, bool),
    /// Pixels moved, to the right and downward.
    Mouse(f64, f64),
    /// Notches, away from the user.
    Scroll(f64),
    /// A click on the GUI button with this label or id.
    Click(&'a str),
    /// The picture's new width and height.
    Resize(u32, u32),
}

/// A place and a rotation in the world: metres, right-handed, +Y up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// x, y and z.
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z and w.
    pub rotation: [f64; 4],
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
}

fn size(sides: [u32; 2]) -> Result<UVec2, Error> {
    let fits = sides.iter().all(|side| (1..=limits::PICTURE_SIDE).contains(side));
    fits.then_some(sides.into()).ok_or_else(|| invalid!("each side must be from 1 to {} pixels", limits::PICTURE_SIDE))
}

impl Director {
    /// Runs a script's top level and its first tick.
    pub fn load(script: impl AsRef<Path>, settings: Settings) -> Result<Director, Fault> {
        let Settings { seed, sequence, writes_storage: writes, .. } = settings;
        let launch = Launch { size: size(settings.size)?, seed, sequence, writes, ..Launch::of(script.as_ref())? };
        let mut director = Director { playback: Playback::start(launch, Vec::new())?, watcher: None, time: Time::ZERO };
        director.advance(0.0).map(|()| director)
    }

    /// Moves the clock on. After an error it stands still, until a [`reload`](Director::reload) mends the script.
    pub fn advance(&mut self, seconds: f64) -> Result<(), Fault> {
        self.time += seconds.value().to()?;
        let reached = self.playback.reach(self.time).map(drop);
        self.time = self.time.min(Time::of_tick(self.playback.run().present()));
        reached
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.time.seconds()
    }

    /// Goes to a time. Backward, that replays the recorded input, and gives exactly what playing gave.
    pub fn seek(&mut self, seconds: f64) -> Result<(), Fault> {
        let time: Time = seconds.value().to()?;
        self.playback.begin_seek(time.tick())?;
        self.playback.work(None);
        self.time = time;
        self.advance(0.0)
    }

    /// Gives input to the next tick.
    pub fn send(&mut self, input: Input) -> Result<(), Fault> {
        self.playback.send(match input {
            Input::Key(name, down) => Event::Key(Key::named(name)?, down),
            Input::Button(name, down) => Event::Button(Button::named(name)?, down),
            Input::Mouse(x, y) => Event::Mouse([x, y].value().to::<DVec2>()?),
            Input::Scroll(notches) => Event::Scroll(notches.value().to()?),
            Input::Click(name) => Event::Ui(name.into(), Value::Nil),
            Input::Resize(width, height) => Event::Size(size([width, height])?),
        });
        Ok(())
    }

    /// Moves one of the script's nodes, in the next tick. Rigs that follow it trail it as they would any mover.
    pub fn place(&mut self, node: &str, pose: Pose) -> Result<(), Fault> {
        self.playback.world().scene.require(node)?;
        let (position, rotation) =
            (Kind::Vec3.coerce(&pose.position.value())?, Kind::Rotation.coerce(&pose.rotation.value())?);
        for (property, value) in [("world_position", position), ("world_rotation", rotation)] {
            self.playback.send(Event::Set { owner: Owner::Node(node.into()), property: property.into(), value });
        }
        Ok(())
    }

    /// Moves a node in the next tick, with no rig trailing it.
    pub fn teleport(&mut self, node: &str, position: [f64; 3]) -> Result<(), Fault> {
        self.playback.world().scene.require(node)?;
        self.playback.send(Event::Teleport(node.into(), position.value().to::<DVec3>()?));
        Ok(())
    }

    fn early(&self) -> Time {
        Time::of_tick(self.playback.run().present()) - self.time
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
        let (optics, pose) = (&state.optics, Pose { position: state.position.into(), rotation: state.rotation.into() });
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
        self.playback.reload()
    }

    /// Reloads if a file has been saved, and says whether one was. It never waits, so call it once a frame.
    pub fn reload_if_saved(&mut self) -> Result<bool, Fault> {
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            None => self.watcher.insert(Watcher::new()?),
        };
        if watcher.poll(&self.playback.files()) { self.reload().map(|()| true) } else { Ok(false) }
    }
}
