//! What the views show: the questions that need several parts of the world to answer.

use glam::DVec2;

use super::World;
use crate::engine::error::Result;
use crate::engine::lens::CameraState;
use crate::engine::math::Time;
use crate::engine::screen::Frame;
use crate::engine::value::{NodeId, Object, Value, ViewId};
use crate::engine::views::ViewInputs;

impl World {
    /// Makes a view with a constructor's options. If one is wrong, no view is left behind.
    pub fn add_view(&mut self, options: &Value) -> Result<ViewId> {
        options.fields()?;
        let name = self.name_for("view", options)?;
        let id = self.views.push(name)?;
        if let Err(error) = self.configure(Object::View(id), options) {
            self.views.all.pop();
            return Err(error);
        }
        Ok(id)
    }

    /// In pixels.
    pub fn view_size(&self, id: ViewId) -> DVec2 {
        self.screen.size_of(&self.views[id].canvas)
    }

    pub fn view_aspect(&self, id: ViewId) -> f64 {
        self.views.aspect(&self.screen, id)
    }

    /// Whether a view shows a camera, if only in a blend.
    pub fn is_live(&self, camera: NodeId) -> bool {
        self.views.showing(&self.scene, &self.actions, camera).is_some()
    }

    /// The camera that a view is on, or is blending to.
    pub fn live_camera(&self, id: ViewId) -> Option<NodeId> {
        self.views.live_camera(&self.scene, &self.actions, id)
    }

    /// The camera that the main view is seen through, if that is not whichever is live.
    pub fn sole_camera(&self) -> Option<NodeId> {
        self.views.off_air.sole_camera(&self.scene)
    }

    /// What a view shows, with its blends.
    pub fn shown(&self, id: ViewId) -> CameraState {
        self.note_view_read(id);
        self.views.shown(self.view_inputs(), id)
    }

    /// The frame of the moment that is `early` before the present tick, by less than a tick.
    pub fn frame(&self, early: Time) -> Frame<'_> {
        self.frame_through(early, self.sole_camera())
    }

    /// The same with the main view seen through an off-air camera, if that one is filming.
    pub fn frame_through(&self, early: Time, through: Option<NodeId>) -> Frame<'_> {
        self.views.frame(self.view_inputs(), early, through)
    }

    /// The last phase of a tick: each view blends its picture.
    pub fn run_views(&mut self) {
        // Whether such a cut begins a new shot depends on the picture.
        for id in self.views.ids().filter(|id| self.views[*id].cut_to_same_camera.is_some()) {
            self.note_view_read(id);
        }
        let World { scene, casts, clock, actions, cameras, screen, .. } = self;
        let inputs = ViewInputs { scene, casts: &**casts, clock, actions, cameras, screen };
        self.views.compose_all(inputs, self.input.is_steered(), &mut self.messages.for_handlers);
    }

    /// Ends a step, once no more of the script will run in it.
    pub fn end_step(&mut self) {
        self.scene.end_tick(self.views.main_has_jumped());
    }

    fn view_inputs(&self) -> ViewInputs<'_> {
        let World { scene, casts, clock, actions, cameras, screen, .. } = self;
        ViewInputs { scene, casts: &**casts, clock, actions, cameras, screen }
    }
}
