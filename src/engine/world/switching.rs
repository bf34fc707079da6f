//! Takes a view from one camera to another. A blend is an action, so this joins the views to the actions.

use super::World;
use crate::engine::actions::{ActionKind, Request};
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, ViewId};
use crate::engine::views::{BlendLayer, Transition};

impl World {
    /// Cuts, blends or dissolves to a camera, and holds it.
    pub fn show(&mut self, id: ViewId, camera: NodeId, transition: Transition) -> Result<ActionId> {
        self.scene.require_camera(camera)?;
        if let Some(action) = self.overrule_by_edit(id, transition.length)? {
            return Ok(action);
        }
        self.hold_and_go_to(id, camera, transition, self.clock.caller.in_sequence)
    }

    /// Goes to a camera by the view's `blends` or `default_blend`, and holds it.
    pub fn switch_to(&mut self, id: ViewId, camera: NodeId) -> Result<ActionId> {
        let transition = self.views[id].transition_between(self.live_camera(id), Some(camera));
        self.show(id, camera, transition)
    }

    /// Ends the shared hold, or in a sequence the sequence's own, and goes to the camera that the view then wants.
    ///
    /// With no `transition`, it goes by the view's `blends` or `default_blend`.
    pub fn release(&mut self, id: ViewId, transition: Option<Transition>) -> Result<ActionId> {
        let from = self.live_camera(id);
        let holds = &mut self.views[id].holds;
        let sequences_hold = holds.sequence.take();
        if !self.clock.caller.in_sequence {
            holds.shared = None;
        }
        let transition = transition.unwrap_or_else(|| self.views[id].transition_between(from, self.wanted_camera(id)));
        if let Some(action) = self.overrule_by_edit(id, transition.length)? {
            self.views[id].holds.sequence = sequences_hold;
            return Ok(action);
        }
        self.views[id].prepare_blend_from(&self.scene, from, &transition);
        self.go_to(id, self.wanted_camera(id), transition, self.clock.caller.source.clone())
    }

    /// Moves a switch's own hold to a camera, or ends it. A switch is known by its handler.
    ///
    /// With no `length`, it goes by the view's own transitions.
    pub fn hold_for_switch(
        &mut self,
        id: ViewId,
        switch: ActionId,
        camera: Option<NodeId>,
        length: Option<Time>,
    ) -> Result<()> {
        if !self.views[id].holds.has_switch(switch) {
            let is_top_level = !self.started();
            self.views[id].holds.add_switch(switch, is_top_level, |switch| self.actions.is_done(switch));
        }
        if let Some(camera) = camera {
            self.scene.require_camera(camera)?;
        }
        let from = self.wanted_camera(id);
        self.views[id].holds.set_camera_of(switch, camera);
        let to = self.wanted_camera(id);
        if to == from {
            return Ok(());
        }
        let transition = match length {
            Some(length) => Transition::over(length),
            None => self.views[id].transition_between(self.live_camera(id), to),
        };
        self.views[id].prepare_blend_from(&self.scene, from, &transition);
        self.go_to(id, to, transition, self.clock.caller.source.clone())?;
        Ok(())
    }

    /// Makes the edit's cuts, moves each view on to the camera that it wants, and has shots avoid the set.
    ///
    /// It runs before the rigs as well as after them, so that a camera knows its view from its first live tick.
    pub fn choose_cameras(&mut self) -> Result<()> {
        let edited = self.run_edit();
        let chosen = self.views.ids().try_for_each(|id| self.go_to_wanted(id));
        self.frame_new_shots();
        self.review_live_shots();
        self.start_off_air_cameras();
        edited.and(chosen)
    }

    /// A hold `for_sequence` ends with the playing sequence.
    pub(super) fn hold_and_go_to(
        &mut self,
        id: ViewId,
        camera: NodeId,
        transition: Transition,
        for_sequence: bool,
    ) -> Result<ActionId> {
        let from = self.wanted_camera(id);
        let view = &mut self.views[id];
        view.prepare_blend_from(&self.scene, from, &transition);
        if for_sequence {
            view.holds.sequence = Some(camera);
        } else {
            view.holds.take_shared(camera);
        }
        self.go_to(id, Some(camera), transition, self.clock.caller.source.clone())
    }

    fn wanted_camera(&self, id: ViewId) -> Option<NodeId> {
        self.views.wanted(&self.scene, &self.actions, id)
    }

    fn go_to_wanted(&mut self, id: ViewId) -> Result<()> {
        let view = &self.views[id];
        let wanted = self.wanted_camera(id);
        // One sequence that leads into another never hands the view back between them.
        let sequence = &self.actions.sequence;
        let is_between_sequences =
            matches!(sequence.request, Some(Request::Play(_))) && sequence.just_ended(&self.clock).is_some();
        if view.layers.last().is_some_and(|top| is_between_sequences || (top.camera == wanted && !top.is_coasting)) {
            return Ok(());
        }

        let mut transition = view.transition_between(view.camera(), wanted);
        if view.picture.is_none() {
            transition.length = Time::ZERO;
        }
        // A blend that turns back takes only the share of its time that it had come.
        if let [.., below, top] = &view.layers[..]
            && below.camera == wanted
            && let Some(action) = top.action.and_then(|action| self.actions.action(action))
        {
            transition.length = Time::from_seconds(transition.length.seconds() * action.share());
        }
        let is_first_camera = view.layers.is_empty();
        let allowed = if is_first_camera { view.entrance.allowed.clone() } else { Vec::new() };
        self.go_to(id, wanted, transition, SourceLine::default())?;

        let view = &mut self.views[id];
        view.entrance.allowed = allowed;
        if is_first_camera {
            // Starting on a camera is no cut to it.
            view.announced = view.entrance.serial;
        }
        Ok(())
    }

    /// Returns the action of the blend. For a cut, that is one which is done already.
    fn go_to(
        &mut self,
        id: ViewId,
        camera: Option<NodeId>,
        transition: Transition,
        mut source: SourceLine,
    ) -> Result<ActionId> {
        if let Some(camera) = camera {
            self.wake(camera);
        }
        let is_same_camera = self.views[id].is_going_to(camera);
        let is_cut = transition.length == Time::ZERO;
        let action = if is_cut {
            let blends: Vec<ActionId> = self.views[id].layers.iter().filter_map(|layer| layer.action).collect();
            for blend in blends {
                self.cancel(blend);
            }
            self.actions.fresh_id()
        } else {
            self.start(ActionKind::Transition(id), Some(transition.length))?
        };
        // A shot that no line of the user's began is put down to the line that made its camera.
        if source.is_unknown()
            && let Some(camera) = camera.and_then(|camera| self.scene.camera(camera))
        {
            source = camera.source.clone();
        }
        let layer = BlendLayer::new(&self.scene, camera, (!is_cut).then_some(action), transition);
        self.views[id].go_to(layer, is_same_camera, source, self.clock.caller.in_sequence);
        Ok(action)
    }

    fn start_off_air_cameras(&mut self) {
        for (camera, reframing) in self.views.off_air.keep_due(&self.scene, self.clock.now()) {
            self.wake(camera);
            if self.views.off_air.start(&self.scene, camera) && !self.is_live(camera) {
                self.choose_framing(camera, reframing);
            }
        }
    }
}
