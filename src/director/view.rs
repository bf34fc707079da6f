//! A view's choice of camera: holds, priorities, and the cuts and blends between them.

use glam::{DQuat, DVec2, DVec3};

use super::action::Work;
use super::shown::Shown;
use super::{Canvas, Request, Rule, World};
use crate::camera::{Arc, CameraState, Turns};
use crate::error::{Result, ensure};
use crate::limits;
use crate::math::{Ease, Time};
use crate::value::{ActionId, NodeId, Object, Text, Value, ViewId};

#[derive(Debug, Clone)]
pub struct View {
    pub name: Text,
    pub enabled: bool,
    pub order: f64,
    pub canvas: Canvas,
    pub default_blend: Time,
    pub hold: Option<NodeId>,
    /// A sequence's hold, which lies over the other.
    pub borrowed: Option<NodeId>,
    /// The cameras that show, from the oldest up. Each is blended over all that lie below it.
    pub layers: Vec<Layer>,
    pub shown: Option<Shown>,
    /// As the last tick left it.
    pub before: Option<Shown>,
    /// Whether the picture has jumped in this tick.
    pub cut: bool,
    pub entrance: Entrance,
    /// A sequence's cut, in this tick, to the camera that was already live. It counts if the picture leaps.
    pub recut: Option<Entrance>,
    /// The last entrance that the script was told of.
    pub announced: u64,
}

/// How the present shot began.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entrance {
    /// Rises with each shot.
    pub serial: u64,
    /// A `file:line`.
    pub source: Text,
    /// Zero for a cut.
    pub length: Time,
    pub dissolve: bool,
    /// The rules that the shot breaks on purpose.
    pub allowed: Vec<Rule>,
}

#[derive(Debug, Clone, Default)]
pub struct Transition {
    pub length: Time,
    pub ease: Ease,
    pub arc: Arc,
    pub dissolve: bool,
}

#[derive(Debug, Clone)]
pub struct Layer {
    /// None for the view's own framing, or with `coasting` for a picture that no camera holds any more.
    pub camera: Option<NodeId>,
    pub name: Option<Text>,
    pub state: Option<CameraState>,
    pub coasting: bool,
    pub action: Option<ActionId>,
    /// The share of its time at which its blend was cancelled, and so stays.
    pub stalled: Option<f64>,
    pub transition: Transition,
    pub turns: Turns,
    /// Where this and those below it put the view in the last tick, and its step in that tick.
    pub result: Option<CameraState>,
    pub step: (DVec3, DQuat),
}

impl View {
    pub fn new(name: Text) -> View {
        let (canvas, default_blend, hold, borrowed, layers, shown, before, cut, entrance, announced) =
            Default::default();
        View {
            name,
            enabled: true,
            order: 0.0,
            canvas,
            default_blend,
            hold,
            borrowed,
            layers,
            shown,
            before,
            cut,
            entrance,
            recut: None,
            announced,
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

impl World {
    pub fn add_view(&mut self, options: &Value) -> Result<ViewId> {
        ensure!(self.views.len() < limits::VIEWS, "over the limit of {} views", limits::VIEWS);
        options.fields()?;
        let view = View::new(self.name_for("view", options)?);
        ensure!(view.name != self.views[0].name, "'{}' is the name of director.main", view.name);
        self.views.push(view);
        let id = ViewId(self.views.len() as u32 - 1);
        self.configure(Object::View(id), options).inspect_err(|_| drop(self.views.pop()))?;
        Ok(id)
    }

    pub fn view_ids(&self) -> impl Iterator<Item = ViewId> + use<> {
        (0..self.views.len() as u32).map(ViewId)
    }

    pub fn entrance(&self, id: ViewId) -> &Entrance {
        &self.views[id.index()].entrance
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

    /// In pixels.
    pub fn view_size(&self, id: ViewId) -> DVec2 {
        let Canvas { rect, target, .. } = self.views[id.index()].canvas;
        target.map_or(self.size, |texture| self.textures[texture.index()].size).as_dvec2()
            * DVec2::new(rect[2], rect[3])
    }

    pub fn view_aspect(&self, id: ViewId) -> f64 {
        let size = self.view_size(id);
        if size.min_element() > 1e-6 { size.x / size.y } else { 1.0 }
    }

    /// The view that shows a camera: the first to have it on top, else the first that is blending from it.
    pub(super) fn view_of(&self, camera: NodeId) -> Option<ViewId> {
        if !self.started() {
            return self.view_ids().find(|id| self.views[id.index()].enabled && self.live_camera(*id) == Some(camera));
        }
        let on_top = self.views.iter().position(|view| view.enabled && view.camera() == Some(camera));
        let found = on_top.or_else(|| self.views.iter().position(|view| view.shows(camera)));
        found.map(|index| ViewId(index as u32)).or_else(|| {
            (self.views[0].layers.is_empty() && self.wanted(ViewId::MAIN) == Some(camera)).then_some(ViewId::MAIN)
        })
    }

    pub fn is_live(&self, camera: NodeId) -> bool {
        self.view_of(camera).is_some()
    }

    pub fn live_camera(&self, id: ViewId) -> Option<NodeId> {
        match self.views[id.index()].layers.last() {
            Some(top) if self.started() => top.camera.filter(|camera| self.scene.get(*camera).is_some()),
            _ => self.wanted(id),
        }
    }

    /// The camera that it holds, or for the main view the best that no other shows.
    pub(super) fn wanted(&self, id: ViewId) -> Option<NodeId> {
        let view = &self.views[id.index()];
        let held =
            |view: &View| [view.borrowed, view.hold].into_iter().flatten().find(|id| self.scene.get(*id).is_some());
        held(view).or_else(|| {
            let cameras = self.scene.cameras().iter().filter(|_| id == ViewId::MAIN);
            let free = cameras
                .filter(|camera| !self.views[1..].iter().any(|other| other.enabled && held(other) == Some(**camera)));
            let ranked = free.filter_map(|id| {
                self.scene.camera(*id).filter(|c| c.enabled).map(|c| ((c.priority, c.turned_on), *id))
            });
            ranked.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
        })
    }

    pub fn require_camera(&self, id: NodeId) -> Result<NodeId> {
        let node = &self.scene[id];
        ensure!(node.camera().is_some(), "'{}' is a {}, not a camera", node.name(), node.kind());
        Ok(id)
    }

    /// Cuts, blends or dissolves to a camera, and holds it.
    pub fn show(&mut self, id: ViewId, camera: NodeId, transition: Transition) -> Result<ActionId> {
        self.require_camera(camera)?;
        self.seed_layers(id, &transition);
        let view = &mut self.views[id.index()];
        match self.caller.in_sequence {
            true => view.borrowed = Some(camera),
            false => (view.hold, view.borrowed) = (Some(camera), None),
        }
        self.go_to(id, Some(camera), transition, self.caller.source.clone())
    }

    /// Lets go of the hold, and goes to what the view then chooses.
    pub fn release(&mut self, id: ViewId, length: Option<Time>) -> Result<ActionId> {
        let transition =
            Transition { length: length.unwrap_or(self.views[id.index()].default_blend), ..Transition::default() };
        self.seed_layers(id, &transition);
        let view = &mut self.views[id.index()];
        view.borrowed = None;
        view.hold = view.hold.filter(|_| self.caller.in_sequence);
        self.go_to(id, self.wanted(id), transition, self.caller.source.clone())
    }

    /// Before the first tick, a blend starts from what the view would choose.
    fn seed_layers(&mut self, id: ViewId, transition: &Transition) {
        if self.views[id.index()].layers.is_empty() && transition.length > Time::ZERO {
            let layer = self.layer(self.wanted(id), None, Transition::default());
            self.views[id.index()].layers.push(layer);
        }
    }

    fn layer(&self, camera: Option<NodeId>, action: Option<ActionId>, transition: Transition) -> Layer {
        let (state, coasting, turns, result, step) = Default::default();
        let name = camera.map(|camera| self.scene[camera].name().clone());
        Layer { camera, name, state, coasting, action, stalled: None, transition, turns, result, step }
    }

    fn go_to(&mut self, id: ViewId, camera: Option<NodeId>, transition: Transition, source: Text) -> Result<ActionId> {
        let (&Transition { length, dissolve, .. }, view) = (&transition, &self.views[id.index()]);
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
        let source = made_at.filter(|_| source.is_empty()).unwrap_or(source);
        let layer = self.layer(camera, Some(action).filter(|_| length > Time::ZERO), transition);
        let view = &mut self.views[id.index()];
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
        } else if length == Time::ZERO && self.caller.in_sequence {
            view.recut = Some(Entrance { serial: view.entrance.serial + 1, source, ..Entrance::default() });
        }
        self.limit_layers(id);
        Ok(action)
    }

    /// Moves a view on to the camera that it now wants.
    pub(super) fn choose(&mut self, id: ViewId) -> Result<()> {
        let (view, wanted) = (&self.views[id.index()], self.wanted(id));
        // One sequence that leads into another never hands the view back between them.
        let leading_on = matches!(self.sequence.request, Some(Request::Play(_)))
            && self.sequence.ended.as_ref().is_some_and(|(_, end)| end.tick() == self.tick);
        if view.layers.last().is_some_and(|top| leading_on || (top.camera == wanted && !top.coasting)) {
            return Ok(());
        }
        let mut length = if view.shown.is_some() { view.default_blend } else { Time::ZERO };
        if let [.., below, top] = &view.layers[..]
            && below.camera == wanted
            && let Some(action) = top.action.and_then(|action| self.action(action))
        {
            length = Time::from_seconds(length.seconds() * action.share());
        }
        let first = view.layers.is_empty();
        let allowed = if first { view.entrance.allowed.clone() } else { Vec::new() };
        self.go_to(id, wanted, Transition { length, ..Transition::default() }, Text::default())?;
        let view = &mut self.views[id.index()];
        view.entrance.allowed = allowed;
        if first {
            // Starting on a camera is no cut to it.
            view.announced = view.entrance.serial;
        }
        Ok(())
    }

    pub(super) fn set_enabled(&mut self, id: NodeId, enabled: bool) {
        let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.enabled != enabled) else { return };
        camera.enabled = enabled;
        if enabled {
            self.turn_ons += 1;
            camera.turned_on = self.turn_ons;
        } else {
            let holds = self.views.iter_mut().flat_map(|view| [&mut view.hold, &mut view.borrowed]);
            holds.filter(|hold| **hold == Some(id)).for_each(|hold| *hold = None);
        }
    }
}
