//! A view's choice of camera: holds, priorities, and the cuts and blends between them.

use glam::{DQuat, DVec2, DVec3};

use super::compose::Shown;
use super::detour::Detour;
use super::holds::Holds;
use super::slates::Slates;
use super::transition::{Blends, Transition};
use crate::engine::actions::{Request, Work};
use crate::engine::cameras::Cameras;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::framing::avoid::Review;
use crate::engine::lens::{CameraState, Turns};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::screen::Canvas;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Object, Text, Value, ViewId, choice};
use crate::engine::world::World;

choice!(
    /// What `check` looks for, and a shot may be allowed to break.
    Rule {
        SubjectOffScreen = "subject_off_screen",
        SubjectHidden = "subject_hidden",
        InsideGeometry = "inside_geometry",
        Pop = "pop",
        JumpCut = "jump_cut",
        CrossedLine = "crossed_line",
        ShortShot = "short_shot",
        MissingCue = "missing_cue",
        CroppedHead = "cropped_head",
        SubtitleTooFast = "subtitle_too_fast",
    }
);

#[derive(Debug, Clone, PartialEq)]
pub struct View {
    pub name: Text,
    pub enabled: bool,
    pub order: f64,
    pub canvas: Canvas,
    pub default_blend: Time,
    pub blends: Blends,
    pub holds: Holds,
    /// The cameras that show, from the oldest up. Each is blended over all that lie below it.
    pub layers: Vec<Layer>,
    pub shown: Option<Shown>,
    /// As the last tick left it.
    pub before: Option<Shown>,
    /// Whether it has cut to another camera in this tick.
    pub cut: bool,
    /// Whether its camera has jumped in this tick.
    pub jumped: bool,
    /// How much the picture changed in the last tick, as [`Shown::change_to`] measures it.
    pub pace: f64,
    pub entrance: Entrance,
    /// A sequence's cut, in this tick, to the camera that was already live. It counts if the picture leaps.
    pub recut: Option<Entrance>,
    /// The last entrance that the script was told of.
    pub announced: u64,
    pub slates: Slates,
}

/// How the present shot began.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entrance {
    /// Rises with each shot.
    pub serial: u64,
    /// A `file:line`.
    pub source: SourceLine,
    /// Zero for a cut.
    pub length: Time,
    pub dissolve: bool,
    /// The rules that the shot breaks on purpose.
    pub allowed: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    /// None for the view's own framing, or with `coasting` for a picture that no camera holds any more.
    pub camera: Option<NodeId>,
    pub name: Option<Text>,
    pub state: Option<CameraState>,
    pub coasting: bool,
    /// Whether its camera has yet to be told that it has gone live.
    pub is_new: bool,
    pub action: Option<ActionId>,
    /// The share of its time at which its blend was cancelled, and so stays.
    pub stalled: Option<f64>,
    pub transition: Transition,
    pub turns: Turns,
    pub detour: Detour,
    pub review: Review,
    /// Where this and those below it put the view in the last tick, and its step in that tick.
    pub result: Option<CameraState>,
    pub step: (DVec3, DQuat),
}

impl View {
    pub fn new(name: Text) -> View {
        View {
            name,
            enabled: true,
            order: 0.0,
            canvas: Canvas::default(),
            default_blend: Time::ZERO,
            blends: Blends::default(),
            holds: Holds::default(),
            layers: Vec::new(),
            shown: None,
            before: None,
            cut: false,
            jumped: false,
            pace: 0.0,
            entrance: Entrance::default(),
            recut: None,
            announced: 0,
            slates: Slates::default(),
        }
    }

    pub fn begin_tick(&mut self) {
        // A cut by the top level belongs to the first tick.
        self.cut &= self.shown.is_none();
        self.before.clone_from(&self.shown);
    }

    pub fn camera(&self) -> Option<NodeId> {
        self.layers.last()?.camera
    }

    pub fn shows(&self, camera: NodeId) -> bool {
        self.enabled && self.layers.iter().any(|layer| layer.camera == Some(camera))
    }
}

impl Cameras {
    pub fn view(&self, id: ViewId) -> Option<&View> {
        self.views.get(id.index())
    }

    pub fn view_mut(&mut self, id: ViewId) -> Option<&mut View> {
        self.views.get_mut(id.index())
    }

    pub fn view_named(&self, name: &str) -> Result<ViewId> {
        let found = self.view_ids().find(|id| *self.views[id.index()].name == *name);
        found.ok_or_else(|| Error::unknown("view", name, self.views.iter().map(|view| &view.name)))
    }

    pub fn push_view(&mut self, name: Text) -> Result<ViewId> {
        ensure!(self.views.len() < limits::VIEWS, "over the limit of {} views", limits::VIEWS);
        ensure!(name != self.views[0].name, "'{name}' is the name of director.main");
        self.views.push(View::new(name));
        Ok(ViewId(self.views.len() as u32 - 1))
    }

    pub fn view_ids(&self) -> impl Iterator<Item = ViewId> + use<> {
        (0..self.views.len() as u32).map(ViewId)
    }

    pub fn entrance(&self, id: ViewId) -> &Entrance {
        &self.views[id.index()].entrance
    }

    /// The present shot's id, in a sequence.
    pub fn shot_id(&self, id: ViewId) -> Option<&Text> {
        self.views[id.index()].slates.present.as_ref()
    }

    /// Whether the view's picture has jumped to another camera in this tick.
    pub fn view_has_cut(&self, id: ViewId) -> bool {
        self.views[id.index()].cut
    }

    /// Declares that nothing in this tick's picture follows from the last one that was seen.
    pub fn cut_all(&mut self) {
        self.views.iter_mut().for_each(|view| view.cut = true);
    }

    /// Whether a blend or a dissolve is under way.
    pub fn is_blending(&self, id: ViewId) -> bool {
        self.views[id.index()].layers.len() > 1
    }

    pub fn allow(&mut self, rule: Rule) {
        let View { entrance, recut, .. } = &mut self.views[0];
        for Entrance { allowed, .. } in recut.iter_mut().chain([entrance]) {
            allowed.extend((!allowed.contains(&rule)).then_some(rule));
        }
    }

    /// Whether the view's picture does not follow from the last tick's, be it for a cut or for a jump of its camera.
    pub fn view_has_jumped(&self, id: ViewId) -> bool {
        self.views[id.index()].cut || self.views[id.index()].jumped
    }

    /// The camera of each layer of each view, destroyed or not.
    pub fn shown_cameras(&self) -> impl Iterator<Item = NodeId> {
        self.views.iter().flat_map(|view| &view.layers).filter_map(|layer| layer.camera)
    }

    /// Holds a blend that has been cancelled at the share of its time that it had reached.
    pub fn stall(&mut self, id: ViewId, action: ActionId, share: f64) {
        let layers = self.views[id.index()].layers.iter_mut();
        layers.filter(|layer| layer.action == Some(action)).for_each(|layer| layer.stalled = Some(share));
    }

    /// Lets go of every hold that a sequence had.
    pub fn hand_back(&mut self) {
        for view in &mut self.views {
            view.holds.sequence = None;
            view.slates = Slates::default();
        }
        self.cutting = None;
        self.sides = Default::default();
    }
}

impl World {
    pub fn add_view(&mut self, options: &Value) -> Result<ViewId> {
        options.fields()?;
        let name = self.name_for("view", options)?;
        let id = self.cameras.push_view(name)?;
        self.configure(Object::View(id), options).inspect_err(|_| drop(self.cameras.views.pop()))?;
        Ok(id)
    }

    /// In pixels.
    pub fn view_size(&self, id: ViewId) -> DVec2 {
        self.screen.size_of(&self.cameras.views[id.index()].canvas)
    }

    pub fn view_aspect(&self, id: ViewId) -> f64 {
        let size = self.view_size(id);
        if size.min_element() > 1e-6 { size.x / size.y } else { 1.0 }
    }

    /// The view that shows a camera: the first to have it on top, else the first that is blending from it.
    pub fn view_of(&self, camera: NodeId) -> Option<ViewId> {
        if !self.started() {
            return self
                .cameras
                .view_ids()
                .find(|id| self.cameras.views[id.index()].enabled && self.live_camera(*id) == Some(camera));
        }
        let on_top = self.cameras.views.iter().position(|view| view.enabled && view.camera() == Some(camera));
        let found = on_top.or_else(|| self.cameras.views.iter().position(|view| view.shows(camera)));
        found.map(|index| ViewId(index as u32)).or_else(|| {
            (self.cameras.views[0].layers.is_empty() && self.wanted(ViewId::MAIN) == Some(camera))
                .then_some(ViewId::MAIN)
        })
    }

    pub fn is_live(&self, camera: NodeId) -> bool {
        self.view_of(camera).is_some()
    }

    pub fn live_camera(&self, id: ViewId) -> Option<NodeId> {
        match self.cameras.views[id.index()].layers.last() {
            Some(top) if self.started() => top.camera.filter(|camera| self.scene.get(*camera).is_some()),
            _ => self.wanted(id),
        }
    }

    /// The camera that it holds, or for the main view the best that no other shows.
    pub fn wanted(&self, id: ViewId) -> Option<NodeId> {
        let held = self.held_by(&self.cameras.views[id.index()]);
        if held.is_some() || id != ViewId::MAIN {
            return held;
        }
        let is_taken =
            |id: NodeId| self.cameras.views[1..].iter().any(|other| other.enabled && self.held_by(other) == Some(id));
        let ranked = self.scene.cameras().iter().filter_map(|id| {
            let camera = self.scene.camera(*id).filter(|camera| camera.enabled && !is_taken(*id))?;
            // At equal priority a shot loses to any other camera, and then the one that was enabled last wins.
            Some(((camera.priority, camera.shot.is_none(), camera.turned_on), *id))
        });
        ranked.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    fn held_by(&self, view: &View) -> Option<NodeId> {
        view.holds.latest(|camera| self.scene.get(camera).is_some(), |switch| self.actions.is_done(switch))
    }

    /// Cuts, blends or dissolves to a camera, and holds it.
    pub fn show(&mut self, id: ViewId, camera: NodeId, transition: Transition) -> Result<ActionId> {
        self.scene.require_camera(camera)?;
        if let Some(action) = self.pass_over(id, transition.length)? {
            return Ok(action);
        }
        self.seed_layers(id, self.wanted(id), &transition);
        let view = &mut self.cameras.views[id.index()];
        match self.clock.caller.in_sequence {
            true => view.holds.sequence = Some(camera),
            false => view.holds.take_shared(camera),
        }
        self.go_to(id, Some(camera), transition, self.clock.caller.source.clone())
    }

    /// The same for an edit, whose hold on the main view ends with its sequence.
    pub fn borrow(&mut self, camera: NodeId, transition: Transition) -> Result<ActionId> {
        self.seed_layers(ViewId::MAIN, self.wanted(ViewId::MAIN), &transition);
        self.cameras.views[0].holds.sequence = Some(camera);
        self.go_to(ViewId::MAIN, Some(camera), transition, self.clock.caller.source.clone())
    }

    /// Ends the shared hold, or in a sequence its own, and goes to what the view then chooses. With no `transition`, it goes in its own way.
    pub fn release(&mut self, id: ViewId, transition: Option<Transition>) -> Result<ActionId> {
        let from = self.live_camera(id);
        let in_sequence = self.clock.caller.in_sequence;
        let view = &mut self.cameras.views[id.index()];
        let borrowed = view.holds.sequence.take();
        view.holds.shared.take_if(|_| !in_sequence);
        let transition = transition.unwrap_or_else(|| self.own_transition(id, from, self.wanted(id)));
        if let Some(action) = self.pass_over(id, transition.length)? {
            self.cameras.views[id.index()].holds.sequence = borrowed;
            return Ok(action);
        }
        self.seed_layers(id, from, &transition);
        self.go_to(id, self.wanted(id), transition, self.clock.caller.source.clone())
    }

    /// Goes to a camera by the view's `blends` or `default_blend`, and holds it.
    pub fn switch_to(&mut self, id: ViewId, camera: NodeId) -> Result<ActionId> {
        self.show(id, camera, self.own_transition(id, self.live_camera(id), Some(camera)))
    }

    /// Gives the switch whose handler this is a hold of its own on a view.
    pub fn add_switch(&mut self, id: ViewId, switch: ActionId, kind: Text) {
        let is_top_level = !self.started();
        let has_ended = |switch| self.actions.is_done(switch);
        self.cameras.views[id.index()].holds.add_switch(switch, kind, is_top_level, has_ended);
    }

    /// Moves a switch's hold to a camera, or ends it. With no `length`, the view goes in its own way.
    pub fn hold_for_switch(
        &mut self,
        id: ViewId,
        switch: ActionId,
        camera: Option<NodeId>,
        length: Option<Time>,
    ) -> Result<()> {
        camera.map(|camera| self.scene.require_camera(camera)).transpose()?;
        let from = self.wanted(id);
        self.cameras.views[id.index()].holds.set_camera_of(switch, camera);
        let to = self.wanted(id);
        if to == from {
            return Ok(());
        }
        let transition = length.map_or_else(|| self.own_transition(id, self.live_camera(id), to), Transition::over);
        self.seed_layers(id, from, &transition);
        self.go_to(id, to, transition, self.clock.caller.source.clone()).map(drop)
    }

    fn own_transition(&self, id: ViewId, from: Option<NodeId>, to: Option<NodeId>) -> Transition {
        let view = &self.cameras.views[id.index()];
        view.blends.between(from, to).unwrap_or(Transition::over(view.default_blend))
    }

    /// Before the first tick, a blend starts from what the view would choose.
    fn seed_layers(&mut self, id: ViewId, from: Option<NodeId>, transition: &Transition) {
        if self.cameras.views[id.index()].layers.is_empty() && transition.length > Time::ZERO {
            let layer = self.layer(from, None, Transition::default());
            self.cameras.views[id.index()].layers.push(layer);
        }
    }

    fn layer(&self, camera: Option<NodeId>, action: Option<ActionId>, transition: Transition) -> Layer {
        let (state, coasting, turns, detour, result, step) = Default::default();
        let name = camera.map(|camera| self.scene[camera].name().clone());
        Layer {
            camera,
            name,
            state,
            coasting,
            is_new: true,
            action,
            stalled: None,
            transition,
            turns,
            detour,
            review: Review::default(),
            result,
            step,
        }
    }

    fn go_to(
        &mut self,
        id: ViewId,
        camera: Option<NodeId>,
        transition: Transition,
        source: SourceLine,
    ) -> Result<ActionId> {
        let &Transition { length, dissolve, .. } = &transition;
        let view = &self.cameras.views[id.index()];
        let there =
            view.layers.last().is_some_and(|top| top.camera == camera && !top.coasting && top.stalled.is_none());
        if length == Time::ZERO {
            let dropped: Vec<ActionId> = view.layers.iter().filter_map(|layer| layer.action).collect();
            dropped.into_iter().for_each(|action| self.cancel(action));
        }
        let action =
            if length > Time::ZERO { self.start(Work::Transition(id), Some(length))? } else { self.actions.fresh_id() };
        // A shot that no line of the user's began is put down to the line that made its camera.
        let made_at = camera.and_then(|camera| self.scene.camera(camera)).map(|camera| camera.source.clone());
        let source = made_at.filter(|_| source.is_unknown()).unwrap_or(source);
        let layer = self.layer(camera, Some(action).filter(|_| length > Time::ZERO), transition);
        let view = &mut self.cameras.views[id.index()];
        view.slates.asked = layer.transition.id.clone().or(view.slates.asked.take().filter(|_| there));
        if length == Time::ZERO {
            view.cut |= !there || view.layers.len() > 1;
            view.layers = vec![layer];
        } else if !there {
            view.cut |= dissolve;
            view.layers.push(layer);
        }
        if !there {
            view.recut = None;
            view.entrance =
                Entrance { serial: view.entrance.serial + 1, source, length, dissolve, allowed: Vec::new() };
        } else if length == Time::ZERO && view.entrance.serial == 0 {
            view.entrance = Entrance { serial: 1, source, ..Entrance::default() };
        } else if length == Time::ZERO && self.clock.caller.in_sequence {
            view.recut = Some(Entrance { serial: view.entrance.serial + 1, source, ..Entrance::default() });
        }
        self.limit_layers(id);
        Ok(action)
    }

    /// Moves a view on to the camera that it now wants.
    pub fn choose(&mut self, id: ViewId) -> Result<()> {
        let view = &self.cameras.views[id.index()];
        let wanted = self.wanted(id);
        // One sequence that leads into another never hands the view back between them.
        let leading_on = matches!(self.actions.sequence.request, Some(Request::Play(_)))
            && self.actions.sequence.ended.as_ref().is_some_and(|(_, end)| self.clock.has_just_passed(*end));
        if view.layers.last().is_some_and(|top| leading_on || (top.camera == wanted && !top.coasting)) {
            return Ok(());
        }
        let transition = self.own_transition(id, view.camera(), wanted);
        let mut length = if view.shown.is_some() { transition.length } else { Time::ZERO };
        if let [.., below, top] = &view.layers[..]
            && below.camera == wanted
            && let Some(action) = top.action.and_then(|action| self.actions.action(action))
        {
            length = Time::from_seconds(length.seconds() * action.share());
        }
        let first = view.layers.is_empty();
        let allowed = if first { view.entrance.allowed.clone() } else { Vec::new() };
        self.go_to(id, wanted, Transition { length, ..transition }, SourceLine::default())?;
        let view = &mut self.cameras.views[id.index()];
        view.entrance.allowed = allowed;
        if first {
            // Starting on a camera is no cut to it.
            view.announced = view.entrance.serial;
        }
        Ok(())
    }

    pub fn set_enabled(&mut self, id: NodeId, enabled: bool) {
        let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.enabled != enabled) else { return };
        camera.enabled = enabled;
        if enabled {
            self.cameras.turn_ons += 1;
            camera.turned_on = self.cameras.turn_ons;
        }
        for view in &mut self.cameras.views {
            view.holds.note_enabled(id, enabled);
        }
    }
}
