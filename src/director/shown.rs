//! What each view shows once its layers are blended, and the frame that they make together.

use glam::{DMat4, DQuat, DVec3};

use super::view::{Layer, View};
use super::{Frame, FrameView, News, World};
use crate::camera::{self, CameraState};
use crate::error::Result;
use crate::math::{Bounds, DT, Frustum, Time, damping, lerp, rotation};
use crate::value::{Color, NodeId, Text, TextureId, ViewId};

/// Blends that can be under way in one view. Past this the oldest two become one picture that coasts to a stop.
const LAYERS: usize = 16;

#[derive(Debug, Clone)]
pub struct Shown {
    pub camera: Option<Text>,
    pub blend: Option<(Option<Text>, f64)>,
    pub state: CameraState,
    pub dissolve: Option<(CameraState, f64)>,
}

impl Shown {
    /// Whether the change is more than a camera in motion makes in one tick.
    fn leaps_to(&self, now: &Shown) -> bool {
        let (before, now) = (&self.state, &now.state);
        let depth = before.subject.map_or(5.0, |subject| subject.distance(before.position));
        before.position.distance(now.position) > 0.05 * depth
            || rotation::degrees_between(before.rotation, now.rotation) > 2.0
            || (now.optics.half_height(depth) / before.optics.half_height(depth)).ln().abs() > 0.03
    }

    fn between(&self, now: &Shown, share: f64) -> Shown {
        let mut shown = Shown { state: self.state.lerp(&now.state, share), ..now.clone() };
        if let (Some(before), Some(now)) = (&self.dissolve, &mut shown.dissolve) {
            *now = (before.0.lerp(&now.0, share), lerp(before.1, now.1, share));
        }
        if let (Some(before), Some(blend)) = (&self.blend, shown.blend.as_mut().filter(|_| self.camera == now.camera)) {
            blend.1 = lerp(before.1, blend.1, share);
        }
        shown
    }
}

impl World {
    /// The tick's last phase: each view's choice and blend.
    pub fn run_views(&mut self) {
        for id in self.view_ids() {
            if self.views[id.index()].camera().is_none() && id == ViewId::MAIN && self.wanted(id).is_none() {
                let known = self.overview.filter(|(count, _)| *count == self.scene.len());
                self.overview = known.or_else(|| Some((self.scene.len(), self.scene.visible_bounds())));
            }
            let mut layers = std::mem::take(&mut self.views[id.index()].layers);
            // A layer that has arrived covers all below it.
            let arrived = layers
                .iter()
                .rposition(|layer| layer.stalled.is_none() && layer.action.is_none_or(|action| self.is_done(action)));
            layers.drain(..arrived.unwrap_or(0));
            let shown = self.compose(id, &mut layers);
            let view = &mut self.views[id.index()];
            let leaps = || view.before.as_ref().is_some_and(|before| before.leaps_to(&shown));
            if let Some(entrance) = view.recut.take().filter(|_| leaps()) {
                (view.entrance, view.cut) = (entrance, true);
            }
            (view.layers, view.shown) = (layers, Some(shown));
            if view.announced != view.entrance.serial {
                view.announced = view.entrance.serial;
                self.news.extend(view.camera().map(|camera| News::Cut(camera, id)));
            }
        }
    }

    /// Done before the rigs as well as after them, so that a camera knows its view from its first tick on air.
    pub fn choose_cameras(&mut self) -> Result<()> {
        self.view_ids().try_for_each(|id| self.choose(id))
    }

    fn layer_state(&self, id: ViewId, layer: &mut Layer) -> CameraState {
        let aspect = self.view_aspect(id);
        match (layer.camera.and_then(|camera| self.state_at(camera, aspect)), layer.state.take()) {
            (Some(state), _) => state,
            (None, Some(mut last)) if layer.coasting || layer.camera.is_some() => {
                let left = damping::remaining(1.0, DT);
                layer.step = (layer.step.0 * left, rotation::slerp(DQuat::IDENTITY, layer.step.1, left));
                if layer.coasting {
                    (last.position, last.rotation) =
                        (last.position + layer.step.0, (layer.step.1 * last.rotation).normalize());
                }
                last
            }
            _ if id == ViewId::MAIN => {
                overview(self.overview.map_or_else(|| self.scene.visible_bounds(), |known| known.1), aspect)
            }
            _ => CameraState { layers: 0, ..CameraState::plain(aspect) },
        }
    }

    fn compose(&self, id: ViewId, layers: &mut [Layer]) -> Shown {
        let (deep, mut result) = (layers.len() > 1, None::<Shown>);
        for layer in layers {
            let own = self.layer_state(id, layer);
            layer.state = Some(own.clone());
            let camera = layer
                .camera
                .and_then(|id| self.scene.get(id))
                .map(|node| node.name().clone())
                .or_else(|| layer.name.clone());
            let shown = match result {
                None => Shown { camera, blend: None, state: own, dissolve: None },
                Some(below) => {
                    let action = layer.action.and_then(|action| self.action(action));
                    let weight =
                        layer.transition.ease.at(layer.stalled.or(action.map(|action| action.share())).unwrap_or(1.0));
                    let (state, dissolve) = match layer.transition.dissolve {
                        true => (own, Some((below.state, weight.clamp(0.0, 1.0)))),
                        false => (
                            camera::blend(&below.state, &own, weight, layer.transition.arc, &mut layer.turns),
                            below.dissolve,
                        ),
                    };
                    Shown { camera, blend: Some((below.camera, weight)), state, dissolve }
                }
            };
            if deep && !layer.coasting {
                let last = layer.result.replace(shown.state.clone());
                let step = |last: CameraState| {
                    (shown.state.position - last.position, shown.state.rotation * last.rotation.inverse())
                };
                layer.step = last.map(step).unwrap_or_default();
            }
            result = Some(shown);
        }
        result.unwrap_or_else(|| Shown { camera: None, blend: None, state: CameraState::plain(1.0), dissolve: None })
    }

    pub(super) fn limit_layers(&mut self, id: ViewId) {
        let layers = &mut self.views[id.index()].layers;
        if layers.len() > LAYERS {
            let bottom = layers.remove(0);
            let next = &mut layers[0];
            let state = next.result.clone().or(bottom.result).or(bottom.state);
            *next = Layer {
                camera: next.camera.filter(|_| state.is_none()),
                coasting: state.is_some(),
                action: None,
                stalled: None,
                state,
                ..next.clone()
            };
        }
    }

    /// What a view shows: as the last tick left it, or after a cut what the new camera sees now.
    pub fn shown(&self, id: ViewId) -> CameraState {
        let view = &self.views[id.index()];
        match &view.shown {
            Some(shown) if !view.cut => shown.state.clone(),
            _ if view.layers.is_empty() => {
                let camera = self.wanted(id).and_then(|camera| self.state_at(camera, self.view_aspect(id)));
                camera.unwrap_or_else(|| overview(self.scene.visible_bounds(), self.view_aspect(id)))
            }
            _ => self.compose(id, &mut view.layers.clone()).state,
        }
    }

    /// Whether this tick's picture does not follow from the last one's.
    pub fn has_cut(&self) -> bool {
        self.scene.has_jumped() || self.views.iter().any(|view| view.cut && view.enabled)
    }

    /// The picture at a moment `early` before the present tick, which is less than a tick.
    pub fn frame(&self, early: Time) -> Frame<'_> {
        let moment = self.now() - early;
        // What comes after a sequence never shows in the sequence's own last frame.
        let ending =
            self.sequence.ended.as_ref().filter(|(_, end)| moment < *end && end.tick() == self.tick && self.tick > 0);
        let share = match ending {
            Some(_) => 0.0,
            None if self.has_cut() => 1.0,
            None => moment.share_of_tick(),
        };
        let views = self.drawing_order().into_iter().filter_map(|id| {
            let View { name, canvas, shown, before, .. } = &self.views[id.index()];
            let Shown { camera, blend, state, dissolve } = match (before, shown.as_ref()?) {
                (Some(before), _) if share == 0.0 => before.clone(),
                (Some(before), now) if share < 1.0 => before.between(now, share),
                (_, now) => now.clone(),
            };
            Some(FrameView { id, name: name.clone(), camera, blend, state, dissolve, canvas: canvas.clone() })
        });
        let (before, mut overlays) = (&self.overlays.before, self.frame_overlays());
        if share == 0.0 {
            overlays = before.clone();
        } else if share < 1.0 {
            overlays.fade = Color(overlays.fade.0.with_w(lerp(before.fade.0.w, overlays.fade.0.w, share)));
            overlays.safe = before.safe.lerp(overlays.safe, share);
        }
        let sequence = ending.map(|(name, _)| name).or(self.playing()).cloned();
        let (scene, textures, widgets, fonts) = (&self.scene, &self.textures, &self.gui.widgets, &self.fonts);
        Frame { scene, share, views: views.collect(), textures, overlays, widgets, fonts, sequence }
    }

    /// Textures come first, each before those whose views can see it; then lower orders, and ties as declared.
    fn drawing_order(&self) -> Vec<ViewId> {
        let view = |id: &ViewId| &self.views[id.index()];
        let mut ids: Vec<ViewId> = self.view_ids().filter(|id| view(id).enabled).collect();
        ids.sort_by(|a, b| view(a).order.total_cmp(&view(b).order));
        let (mut waiting, screen): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| view(id).canvas.target.is_some());
        let screens = self.scene.iter().take_while(|_| waiting.len() > 1);
        let screens: Vec<(NodeId, TextureId)> =
            screens.filter_map(|(id, node)| Some((id, node.shape()?.texture.as_ref()?.drawn()?))).collect();
        let sees = |viewer: &View, texture: TextureId, only_in_frame: bool| {
            let Some(Shown { state, .. }) = &viewer.shown else { return false };
            let in_frame = |id: NodeId| {
                let clip = state.optics.matrix() * DMat4::from_quat(state.rotation.inverse());
                Frustum::new(&clip, state.position).touches(&self.scene.bounds(id))
            };
            let mut showing = screens.iter().filter(|(_, shows)| *shows == texture).map(|(id, _)| *id);
            viewer.canvas.image.as_ref().and_then(|image| image.drawn()) == Some(texture)
                || showing.any(|id| state.layers & 1 << self.scene.layer(id) != 0 && (!only_in_frame || in_frame(id)))
        };
        let mut order = Vec::new();
        while let Some(first) = waiting.first() {
            let target = |id: &ViewId| view(id).canvas.target;
            let needs_another = |texture: Option<TextureId>, only_in_frame: bool| {
                let mut others = waiting.iter().filter_map(target).filter(|other| Some(*other) != texture);
                let viewers = || waiting.iter().filter(|id| target(id) == texture);
                others.any(|other| viewers().any(|id| sees(view(id), other, only_in_frame)))
            };
            // Layers give an order that holds as cameras move. Where they leave a circle, what is in frame decides.
            let free =
                |only_in_frame| waiting.iter().map(target).find(|texture| !needs_another(*texture, only_in_frame));
            let next = free(false).or_else(|| free(true)).unwrap_or(target(first));
            order.extend(waiting.extract_if(.., |id| target(id) == next));
        }
        order.extend(screen);
        order
    }
}

/// The whole scene, from the +Z side and a little above.
fn overview(bounds: Bounds, aspect: f64) -> CameraState {
    let (centre, radius) = if bounds.is_empty() {
        (DVec3::ZERO, 1.0)
    } else {
        (bounds.centre(), (bounds.size().length() / 2.0).max(1e-6))
    };
    let mut state = CameraState::plain(aspect);
    state.optics.slope = 20f64.to_radians().tan();
    let distance = 1.05 * radius / (state.optics.slope * aspect.min(1.0)).atan().sin();
    state.rotation = rotation::from_euler(DVec3::X * -20.0);
    state.position = centre + state.rotation * DVec3::Z * distance;
    (state.optics.near, state.optics.far) = (distance / 100.0, distance * 10.0);
    state
}
