//! The world as plain data, and the short steps that move it on. `script/` calls them in order to make a tick.
//!
//! Each part of the world owns its data, and has its own start of a tick and its own rule for a save. Work that
//! needs several parts is a method of [`World`], in the folder of the part that it changes.

mod foresight;
mod merge;
mod nodes;
mod property;

use std::rc::Rc;

use glam::UVec2;

use crate::engine::assets::Assets;
use crate::engine::input::Input;
use crate::engine::math::Time;
use crate::engine::scene::{Casts, Scene};
use crate::engine::value::{NodeId, Object};
use crate::engine::{acting, actions, cameras, clock, mail, screen};
pub use foresight::Foresight;
pub use merge::{Merge, ScriptSide};
pub use property::{Role, SHOT_POSE};

#[derive(Clone)]
pub struct World {
    /// The two ports that the world itself uses.
    pub assets: Assets,
    pub casts: Rc<dyn Casts>,
    pub clock: clock::Clock,
    pub input: Input,
    pub scene: Scene,
    pub actions: actions::Actions,
    pub acting: acting::Acting,
    pub cameras: cameras::Cameras,
    pub screen: screen::Screen,
    pub mail: mail::Mail,
}

/// Two worlds that are equal go on alike, for as long as no Lua runs. Only a script's calls read files.
impl PartialEq for World {
    fn eq(&self, other: &World) -> bool {
        let World { assets: _, casts: _, clock, input, scene, actions: performance, acting, cameras, screen, mail } =
            self;
        (clock, input, screen, mail) == (&other.clock, &other.input, &other.screen, &other.mail)
            && (performance, acting, cameras, scene) == (&other.actions, &other.acting, &other.cameras, &other.scene)
    }
}

impl World {
    pub fn new(assets: Assets, casts: Rc<dyn Casts>, size: UVec2, seed: u64) -> World {
        let (input, performance, acting, cameras, mail) = Default::default();
        let scene = Scene::default();
        let assets = assets.charging(scene.work.clone());
        let clock = clock::Clock::new(seed);
        let screen = screen::Screen::new(size);
        World { assets, casts, clock, input, scene, actions: performance, acting, cameras, screen, mail }
    }

    /// Whether the first tick has begun.
    pub fn started(&self) -> bool {
        self.scene.epoch() > 0
    }

    /// Makes the present state the one that `reset` goes back to.
    pub fn end_top_level(&mut self) {
        self.scene.settle(NodeId::default());
        self.cameras.settle();
        self.actions.settle();
    }

    pub fn begin_tick(&mut self, length: Time) {
        // What the top level drew, marked or cut to belongs to the first tick.
        let is_first = !self.started();
        self.clock.begin_tick(is_first, length);
        self.input.begin_tick();
        self.scene.begin_tick();
        self.actions.begin_tick(is_first);
        self.cameras.begin_tick();
        self.screen.begin_tick(is_first);
    }

    /// Takes the state of a run of the same code. This world must be as its top level left it.
    pub fn become_copy_of(&mut self, running: &World) {
        let top = std::mem::replace(self, running.clone());
        self.assets = top.assets;
        self.casts = top.casts;
        self.scene.work = top.scene.work.clone();
        // Comments may have moved the lines that made things.
        for (id, made) in top.scene.cameras().iter().filter_map(|id| Some((*id, top.scene.camera(*id)?))) {
            self.scene.camera_mut(id).into_iter().for_each(|camera| camera.source = made.source.clone());
        }
        self.actions.take_sources(&top.actions);
        self.cameras.take_sources(&top.cameras);
    }

    /// Takes another's state, and keeps its own ports.
    pub fn skip_to(&mut self, later: &World) {
        let mut earlier = std::mem::replace(self, later.clone());
        self.scene.take_index(&mut earlier.scene);
        self.assets = earlier.assets;
        self.casts = earlier.casts;
        self.scene.work = earlier.scene.work;
    }

    /// About how many bytes it takes beyond what it shares with an earlier copy.
    pub fn bytes_beyond(&self, earlier: &World) -> usize {
        let parts = self.scene.bytes_beyond(&earlier.scene) + self.cameras.bytes_beyond(&earlier.cameras);
        2 * size_of::<World>() + parts + self.actions.bytes()
    }

    /// Whether it can still be used. An action always can, if only to ask whether it is done.
    pub fn is_alive(&self, object: Object) -> bool {
        match object {
            Object::Node(id) | Object::Morphs(id) => self.scene.get(id).is_some(),
            Object::Stage(id) => self.cameras.stage(id).is_some(),
            Object::View(id) => self.cameras.view(id).is_some(),
            Object::Texture(id) => id.index() < self.screen.textures().len(),
            Object::Action(_) | Object::Environment | Object::Time => true,
        }
    }
}
