//! The world: all the state of a run, as plain data. `script/` calls its methods in order to make a tick.
//!
//! Each part owns its data and its logic, and knows nothing of the world. The methods here join several parts.

mod actions;
mod cameras;
mod editing;
mod events;
mod foresight;
mod framing;
mod framing_review;
mod merge;
mod movement;
mod nodes;
mod overlays;
mod property;
mod sequences;
mod sleep;
mod sounds_and_lines;
mod source_lines;
mod switching;
mod tweens;
mod unfilmed;
mod unread;
mod views;

use std::cell::Cell;
use std::rc::Rc;

use glam::UVec2;

use crate::engine::acting::Acting;
use crate::engine::actions::Actions;
use crate::engine::assets::Assets;
use crate::engine::cameras::Cameras;
use crate::engine::clock::Clock;
use crate::engine::edit::Edits;
use crate::engine::input::Input;
use crate::engine::math::Time;
use crate::engine::messages::Messages;
use crate::engine::scene::{Casts, Scene};
use crate::engine::screen::Screen;
use crate::engine::value::{NodeId, Object};
use crate::engine::views::Views;
pub use cameras::LuaStageDue;
pub use merge::{Merge, ScriptSide};
pub use property::{Role, SHOT_POSE};

#[derive(Clone)]
pub struct World {
    /// The run's files, and what it casts rays against. They are no part of its state.
    pub assets: Assets,
    pub casts: Rc<dyn Casts>,
    /// These two are the run's as well: see `unfilmed.rs`.
    pub may_leave_unfilmed: bool,
    has_read_unfilmed: Rc<Cell<bool>>,
    pub clock: Clock,
    pub input: Input,
    pub scene: Scene,
    pub actions: Actions,
    pub acting: Acting,
    pub cameras: Cameras,
    pub views: Views,
    pub edits: Edits,
    pub screen: Screen,
    pub messages: Messages,
}

/// Two worlds that are equal go on alike, for as long as no Lua runs. Only a script's calls read files.
impl PartialEq for World {
    fn eq(&self, other: &World) -> bool {
        let World {
            assets: _,
            casts: _,
            may_leave_unfilmed: _,
            has_read_unfilmed: _,
            clock,
            input,
            scene,
            actions,
            acting,
            cameras,
            views,
            edits,
            screen,
            messages,
        } = self;
        // The small parts come first, and the scene last.
        *clock == other.clock
            && *input == other.input
            && *screen == other.screen
            && *messages == other.messages
            && *actions == other.actions
            && *acting == other.acting
            && *views == other.views
            && *edits == other.edits
            && *cameras == other.cameras
            && *scene == other.scene
    }
}

impl World {
    pub fn new(assets: Assets, casts: Rc<dyn Casts>, size: UVec2, seed: u64) -> World {
        let scene = Scene::default();
        World {
            assets: assets.charged_to(scene.work.clone()),
            casts,
            may_leave_unfilmed: false,
            has_read_unfilmed: Rc::default(),
            clock: Clock::new(seed),
            input: Input::default(),
            scene,
            actions: Actions::default(),
            acting: Acting::default(),
            cameras: Cameras::default(),
            views: Views::default(),
            edits: Edits::default(),
            screen: Screen::new(size),
            messages: Messages::default(),
        }
    }

    /// Whether the first tick has begun.
    pub fn started(&self) -> bool {
        self.scene.epoch() > 0
    }

    /// Makes the present state the one that `reset` goes back to.
    pub fn end_top_level(&mut self) {
        self.scene.store_postures();
        self.scene.record_initial(NodeId::default());
        self.cameras.record_initial();
        self.actions.record_initial();
        // The top level's own reads are no reason to run a camera in the first tick, which has epoch 1.
        for id in self.idle_cameras(2) {
            self.cameras.awake.forget(id);
        }
    }

    pub fn begin_tick(&mut self, length: Time) {
        // What the top level drew, marked or cut to belongs to the first tick.
        let is_first = !self.started();
        self.clock.begin_tick(is_first, length);
        self.input.begin_tick();
        self.scene.begin_tick();
        self.actions.begin_tick(is_first);
        self.views.begin_tick();
        self.edits.begin_tick();
        self.screen.begin_tick(is_first);
    }

    /// Takes the state of a run of the same code. This world must be as its top level left it.
    pub fn become_copy_of(&mut self, running: &World) {
        let top = self.replace_state(running);
        // Comments may have moved the lines that made things.
        for &id in top.scene.cameras() {
            if let (Some(camera), Some(made)) = (self.scene.camera_mut(id), top.scene.camera(id)) {
                camera.source = made.source.clone();
            }
        }
        self.actions.take_sources(&top.actions);
        self.edits.take_sources(&top.edits);
    }

    /// Takes the state that this world would come to by itself.
    pub fn skip_to(&mut self, later: &World) {
        let mut earlier = self.replace_state(later);
        self.scene.take_index(&mut earlier.scene);
    }

    /// Takes another world's state, and keeps what belongs to its own run. Returns what it was before.
    fn replace_state(&mut self, other: &World) -> World {
        let before = std::mem::replace(self, other.clone());
        self.assets = before.assets.clone();
        self.casts = before.casts.clone();
        self.may_leave_unfilmed = before.may_leave_unfilmed;
        self.has_read_unfilmed = before.has_read_unfilmed.clone();
        self.scene.work = before.scene.work.clone();
        before
    }

    /// About how many bytes it takes beyond what it shares with an earlier copy.
    pub fn bytes_beyond(&self, earlier: &World) -> usize {
        2 * size_of::<World>()
            + self.scene.bytes_beyond(&earlier.scene)
            + self.cameras.bytes_beyond(&earlier.cameras)
            + size_of_val(&*self.views.all)
            + self.edits.bytes_beyond(&earlier.edits)
            + self.actions.bytes()
    }

    /// Whether an object can still be used. An action always can, if only to ask whether it is done.
    pub fn is_alive(&self, object: Object) -> bool {
        match object {
            Object::Node(id) | Object::Morphs(id) => self.scene.get(id).is_some(),
            Object::Stage(id) => self.cameras.stage(id).is_some(),
            Object::View(id) => self.views.get(id).is_some(),
            Object::Texture(id) => id.index() < self.screen.textures().len(),
            Object::Action(_) | Object::Environment | Object::Time => true,
        }
    }
}
