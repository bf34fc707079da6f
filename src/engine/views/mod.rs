//! Views: which camera each one shows, and the cuts and blends from one camera to the next.
//!
//! `choice.rs` picks the camera, `view.rs` goes to it, `compose.rs` blends the picture of a tick, and `frame.rs` gives
//! the picture of a moment between two ticks.

mod choice;
mod compose;
mod detour;
mod draw_order;
mod frame;
mod holds;
mod off_air;
mod picture;
mod rule;
mod shot_ids;
mod sides;
mod transition;
mod unfilmed;
mod view;

use std::ops::{Index, IndexMut};

use glam::DVec2;

use crate::engine::actions::Actions;
use crate::engine::cameras::Cameras;
use crate::engine::clock::Clock;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;
use crate::engine::math::Bounds;
use crate::engine::scene::{Casts, Scene};
use crate::engine::screen::Screen;
use crate::engine::value::{ActionId, NodeId, Text, ViewId};
pub use off_air::{OffAir, OffAirCamera, OffAirSpan};
pub use rule::Rule;
pub use transition::{Blends, Transition};
pub use view::{BlendLayer, Entrance, FramingReview, View};

#[derive(Debug, Clone, PartialEq)]
pub struct Views {
    /// Indexed by [`ViewId`]. The first is the main view.
    pub all: Vec<View>,
    /// What the main view shows while it has no camera.
    pub overview: Option<Overview>,
    pub sides: sides::Sides,
    pub off_air: OffAir,
}

/// The box round the whole scene. It is measured again only when the count of nodes changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Overview {
    pub node_count: usize,
    pub bounds: Bounds,
}

/// The other parts of the world, from which the views make their pictures.
#[derive(Clone, Copy)]
pub struct ViewInputs<'a> {
    pub scene: &'a Scene,
    pub casts: &'a dyn Casts,
    pub clock: &'a Clock,
    pub actions: &'a Actions,
    pub cameras: &'a Cameras,
    pub screen: &'a Screen,
}

impl Default for Views {
    fn default() -> Views {
        let all = vec![View::new("main".into())];
        Views { all, overview: None, sides: sides::Sides::default(), off_air: OffAir::default() }
    }
}

impl Index<ViewId> for Views {
    type Output = View;

    fn index(&self, id: ViewId) -> &View {
        &self.all[id.index()]
    }
}

impl IndexMut<ViewId> for Views {
    fn index_mut(&mut self, id: ViewId) -> &mut View {
        &mut self.all[id.index()]
    }
}

impl Views {
    pub fn begin_tick(&mut self) {
        for view in &mut self.all {
            view.begin_tick();
        }
    }

    pub fn get(&self, id: ViewId) -> Option<&View> {
        self.all.get(id.index())
    }

    pub fn get_mut(&mut self, id: ViewId) -> Option<&mut View> {
        self.all.get_mut(id.index())
    }

    pub fn ids(&self) -> impl Iterator<Item = ViewId> + use<> {
        (0..self.all.len() as u32).map(ViewId)
    }

    pub fn named(&self, name: &str) -> Result<ViewId> {
        let found = self.ids().find(|id| *self[*id].name == *name);
        found.ok_or_else(|| Error::unknown("view", name, self.all.iter().map(|view| &view.name)))
    }

    pub fn push(&mut self, name: Text) -> Result<ViewId> {
        ensure!(self.all.len() < limits::VIEWS, "over the limit of {} views", limits::VIEWS);
        ensure!(name != self[ViewId::MAIN].name, "'{name}' is the name of director.main");
        self.all.push(View::new(name));
        Ok(ViewId(self.all.len() as u32 - 1))
    }

    /// A view's width over its height. One with no area counts as square.
    pub fn aspect(&self, screen: &Screen, id: ViewId) -> f64 {
        let size = screen.size_of(&self[id].canvas);
        if size.min_element() > 1e-6 { size.x / size.y } else { 1.0 }
    }

    /// The share of a view's width and height that the letterbox leaves. Only the main view has a letterbox.
    pub fn safe_area(&self, screen: &Screen, id: ViewId) -> DVec2 {
        if id == ViewId::MAIN { screen.safe() } else { DVec2::ONE }
    }

    /// Whether a view shows a camera, or it films off air.
    pub fn is_filming(&self, camera: NodeId) -> bool {
        self.all.iter().any(|view| view.shows(camera)) || self.off_air.has(camera)
    }

    /// Whether a camera has been filming since before this tick, so that a sudden move would be seen.
    pub fn was_filming(&self, camera: NodeId) -> bool {
        self.all.iter().any(|view| view.shows(camera) && view.picture.is_some() && !view.has_cut)
            || self.off_air.with_picture(Some(camera)).is_some()
    }

    /// The cameras whose states a tick reads: those of every view, enabled or not, and those that film off air.
    pub fn cameras_in_use(&self) -> impl Iterator<Item = NodeId> {
        self.shown_cameras().chain(self.off_air.filming.iter().map(|it| it.camera))
    }

    /// The camera of each layer of each view, destroyed or not.
    pub fn shown_cameras(&self) -> impl Iterator<Item = NodeId> {
        self.all.iter().flat_map(|view| &view.layers).filter_map(|layer| layer.camera)
    }

    /// Declares that nothing in this tick's pictures follows from the last tick's.
    pub fn cut_all(&mut self) {
        for view in &mut self.all {
            view.has_cut = true;
        }
    }

    pub fn note_enabled(&mut self, camera: NodeId, enabled: bool) {
        for view in &mut self.all {
            view.holds.note_enabled(camera, enabled);
        }
    }

    /// Stops a blend that has been cancelled at the share of its time that it had reached.
    pub fn stall(&mut self, id: ViewId, action: ActionId, share: f64) {
        for layer in self[id].layers.iter_mut().filter(|layer| layer.action == Some(action)) {
            layer.stalled_at = Some(share);
        }
    }

    /// Lets go of all that a sequence held.
    pub fn end_sequence(&mut self) {
        for view in &mut self.all {
            view.holds.sequence = None;
            view.shot_ids = shot_ids::ShotIds::default();
        }
        self.sides = sides::Sides::default();
    }
}
