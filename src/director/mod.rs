//! The world as plain data, and the short steps that move it on. `script/` calls them in order to make a tick.

mod action;
mod aim;
mod cameras;
mod clips;
mod event;
mod follower;
mod frame;
mod gui;
mod guides;
mod input;
mod merge;
mod nodes;
mod overlays;
mod property;
mod sequence;
mod shown;
mod tween;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::UVec2;

use crate::assets::{Assets, Font};
use crate::error::{Result, ensure};
use crate::limits;
use crate::math::{Bounds, Random, Time};
use crate::rig::Stage;
use crate::scene::{Arena, Scene};
use crate::value::{ActionId, NodeId, Object, StageId, Target, Text, Value, ViewId};
pub use action::Work;
pub use cameras::Impulse;
pub use event::{Event, Owner, Timed};
pub use frame::{Canvas, Clear, Frame, FrameOverlays, FrameView, Gizmo, Texture};
pub use gui::{Anchor, Control, Gui, Widget};
pub use input::{Button, Input, Key};
pub use merge::Merge;
pub use overlays::CaptionKind;
pub use property::Role;
pub use sequence::{Request, Rule};
pub use view::{Entrance, Transition};

#[derive(Clone)]
pub struct World {
    pub scene: Scene,
    pub assets: Assets,
    /// The picture, in pixels.
    pub size: UVec2,
    /// The present tick, or 0 before the first.
    pub tick: u64,
    pub caller: Caller,
    pub random: Random,
    pub input: Input,
    pub gui: Gui,
    pub gizmos: Vec<Gizmo>,
    pub fonts: Vec<Rc<Font>>,
    pub stages: Arena<Stage>,
    pub sequence: sequence::Sequence,
    /// The line of action's two ends.
    pub line: Option<[Target; 2]>,
    /// What the script has yet to hear of.
    pub news: Vec<News>,
    views: Vec<view::View>,
    textures: Vec<Texture>,
    actions: action::Actions,
    overlays: overlays::Overlays,
    /// How many unnamed things of each kind the top level made, and how many were made later.
    unnamed: BTreeMap<(&'static str, bool), u32>,
    /// Counts the times that a camera was turned on.
    turn_ons: i64,
    /// The count of nodes, and the box round them, for a main view that has no camera.
    overview: Option<(usize, Bounds)>,
}

/// The code that is running now.
#[derive(Debug, Clone, Default)]
pub struct Caller {
    /// The present tick's time, or the exact moment at which a task's wait ended.
    pub clock: Time,
    pub in_sequence: bool,
    /// Its `file:line`, for the calls that begin a shot.
    pub source: Text,
}

#[derive(Debug, Clone, PartialEq)]
pub enum News {
    Cut(NodeId, ViewId),
    Marker(Text),
    End(Text),
    /// A tween's new value for a key of its plain table.
    Write(ActionId, Value, Value),
    /// A Lua stage's options have changed.
    Options(StageId),
    /// A Lua stage's state must go back to how it began.
    Reset(StageId),
    /// Something for the user to read that is no error.
    Note(String),
}

impl World {
    pub fn new(assets: Assets, size: UVec2, seed: u64) -> World {
        World {
            scene: Scene::default(),
            assets,
            size,
            tick: 0,
            caller: Caller::default(),
            random: Random::new(seed),
            input: Input::default(),
            gui: Gui::default(),
            gizmos: Vec::new(),
            fonts: Vec::new(),
            stages: Arena::default(),
            sequence: Default::default(),
            line: None,
            news: Vec::new(),
            views: vec![view::View::new("main".into())],
            textures: Vec::new(),
            actions: Default::default(),
            overlays: Default::default(),
            unnamed: BTreeMap::new(),
            turn_ons: 0,
            overview: None,
        }
    }

    pub fn now(&self) -> Time {
        Time::of_tick(self.tick)
    }

    /// Whether the first tick has begun.
    pub fn started(&self) -> bool {
        self.scene.epoch() > 0
    }

    /// Makes the present state the one that `reset` goes back to.
    pub fn end_top_level(&mut self) {
        self.scene.settle(NodeId(0));
        self.stages.settle(0);
        self.actions.settle();
    }

    pub fn begin_tick(&mut self) {
        if self.started() {
            self.tick += 1;
            self.gizmos.clear();
            self.sequence.markers.clear();
        }
        self.scene.begin_tick();
        self.leave_task();
        self.gui.clear();
        self.input.begin_tick();
        self.overlays.before = self.frame_overlays();
        self.views.iter_mut().for_each(view::View::begin_tick);
    }

    /// From here on the caller is a handler or a stage.
    pub fn leave_task(&mut self) {
        (self.caller.clock, self.caller.in_sequence) = (self.now(), false);
    }

    pub fn draw(&mut self, gizmo: Gizmo) -> Result<()> {
        let limit = limits::DRAWN_PER_TICK;
        ensure!(self.gizmos.len() < limit, "over the limit of {limit} gizmos in a tick");
        self.gizmos.push(gizmo);
        Ok(())
    }

    /// Whether it can still be used. An action always can, if only to ask whether it is done.
    pub fn is_alive(&self, object: Object) -> bool {
        match object {
            Object::Node(id) => self.scene.get(id).is_some(),
            Object::Stage(id) => self.stages.get(id.0).is_some(),
            _ => true,
        }
    }

    /// The `name` option, or the next of `box1`, `box2`... After the top level that is `box+1`, `box+2`...
    fn name_for(&mut self, kind: &'static str, options: &Value) -> Result<Text> {
        if let Some(name) = options.option("name")? {
            return Ok(name);
        }
        let later = self.started();
        let count = self.unnamed.entry((kind, later)).or_default();
        *count += 1;
        Ok(format!("{kind}{}{count}", if later { "+" } else { "" }).into())
    }
}
