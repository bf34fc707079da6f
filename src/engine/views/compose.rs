//! What each view shows once its layers are blended.

use glam::{DQuat, DVec2, DVec3};

use super::view::Layer;
use crate::engine::error::Result;
use crate::engine::lens::{self, CameraState, Lens};
use crate::engine::mail::Announcement;
use crate::engine::math::{Bounds, damping, lerp, portable, rotation};
use crate::engine::scene::Filter;
use crate::engine::value::{NodeId, Text, ViewId};
use crate::engine::world::World;

/// Blends that can be under way in one view. Past this the oldest two become one picture that coasts to a stop.
const LAYERS: usize = 16;
/// The `near` of a blend while it passes close by a solid.
const TIGHT_NEAR: f64 = 0.05;

#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    pub camera: Option<Text>,
    pub blend: Option<(Option<Text>, f64)>,
    pub state: CameraState,
    pub dissolve: Option<(CameraState, f64)>,
    pub shot: Option<Text>,
    pub sensor_height: f64,
}

impl Shown {
    pub fn of(camera: Option<Text>, state: CameraState) -> Shown {
        Shown { camera, blend: None, state, dissolve: None, shot: None, sensor_height: 0.0 }
    }

    /// How much the picture has changed. Over 1 is more than a camera in ordinary motion does in a tick.
    pub fn change_to(&self, now: &Shown) -> f64 {
        let before = &self.state;
        let now = &now.state;
        let depth = before.subject.map_or(5.0, |subject| subject.distance(before.position));
        let moved = before.position.distance(now.position) / (0.05 * depth);
        // Twice the sine of half the angle, which is the angle itself while it is small.
        let turned = (2.0 * (before.rotation.inverse() * now.rotation).xyz().length()).to_degrees() / 2.0;
        let [from, to] = [before, now].map(|state| state.optics.half_height(depth));
        moved.max(turned).max((from.max(to) / from.min(to) - 1.0) / 0.03)
    }

    pub fn between(&self, now: &Shown, share: f64) -> Shown {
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
        for id in self.cameras.view_ids() {
            if self.cameras.views[id.index()].camera().is_none() && id == ViewId::MAIN && self.wanted(id).is_none() {
                let known = self.cameras.overview.filter(|(count, _)| *count == self.scene.len());
                self.cameras.overview = known.or_else(|| Some((self.scene.len(), self.scene.visible_bounds())));
            }
            let mut layers = std::mem::take(&mut self.cameras.views[id.index()].layers);
            // A layer that has arrived covers all below it.
            let arrived = layers.iter().rposition(|layer| {
                layer.stalled.is_none() && layer.action.is_none_or(|action| self.actions.is_done(action))
            });
            layers.drain(..arrived.unwrap_or(0));
            let mut shown = self.compose(id, &mut layers);
            let camera = layers.last().and_then(|top| self.scene.camera(top.camera?));
            let aspect = shown.state.optics.aspect;
            shown.sensor_height = camera.map_or(&Lens::default(), |camera| &camera.lens).sensor_height(aspect);
            let view = &mut self.cameras.views[id.index()];
            let change = view.before.as_ref().map_or(0.0, |before| before.change_to(&shown));
            if let Some(entrance) = view.recut.take().filter(|_| change > 1.0) {
                view.entrance = entrance;
                view.cut = true;
            }
            let has_jumped =
                matches!(layers[..], [Layer { camera: Some(camera), .. }] if self.scene.has_jumped(camera));
            // Lua may carry a camera along with a node that jumps. That shows only as a leap in the same tick.
            let leaps = self.scene.has_any_jumped() && change > (3.0 * view.pace).max(1.0) && !self.input.is_steered();
            view.jumped = leaps || (has_jumped && change > 1e-6);
            view.pace = change;
            if self.actions.playing().is_some() {
                view.slates.settle(view.announced != view.entrance.serial);
                shown.shot.clone_from(&view.slates.present);
            }
            view.slates.asked = None;
            view.layers = layers;
            view.shown = Some(shown);
            if view.announced != view.entrance.serial {
                view.announced = view.entrance.serial;
                self.mail.announcements.extend(view.camera().map(|camera| Announcement::Cut(camera, id)));
            }
        }
        self.hear_witnesses();
    }

    /// Done before the rigs as well as after them, so that a camera knows its view from its first tick on air.
    pub fn choose_cameras(&mut self) -> Result<()> {
        let chosen = self.run_edit().and(self.cameras.view_ids().try_for_each(|id| self.choose(id)));
        self.clear_new_shots();
        self.review_live_shots();
        self.call_witnesses();
        chosen
    }

    fn layer_state(&self, id: ViewId, layer: &mut Layer) -> CameraState {
        let aspect = self.view_aspect(id);
        match (layer.camera.and_then(|camera| self.state_at(camera, aspect)), layer.state.take()) {
            (Some(state), _) => state,
            (None, Some(mut last)) if layer.coasting || layer.camera.is_some() => {
                let left = damping::remaining(1.0, self.clock.dt());
                layer.step = (layer.step.0 * left, rotation::slerp(DQuat::IDENTITY, layer.step.1, left));
                if layer.coasting {
                    last.position = last.position + layer.step.0;
                    last.rotation = (layer.step.1 * last.rotation).normalize();
                }
                last
            }
            _ if id == ViewId::MAIN => {
                overview(self.cameras.overview.map_or_else(|| self.scene.visible_bounds(), |known| known.1), aspect)
            }
            _ => CameraState { layers: 0, ..CameraState::plain(aspect) },
        }
    }

    fn compose(&self, id: ViewId, layers: &mut [Layer]) -> Shown {
        let deep = layers.len() > 1;
        let mut result = None::<Shown>;
        let cameras: Vec<_> = layers.iter().filter(|_| deep).filter_map(|layer| layer.camera).collect();
        for layer in layers {
            let own = self.layer_state(id, layer);
            layer.state = Some(own.clone());
            let camera = layer
                .camera
                .and_then(|id| self.scene.get(id))
                .map(|node| node.name().clone())
                .or_else(|| layer.name.clone());
            let shown = match result {
                None => Shown::of(camera, own),
                Some(below) => {
                    let action = layer.action.and_then(|action| self.actions.action(action));
                    let weight =
                        layer.transition.ease.at(layer.stalled.or(action.map(|action| action.share())).unwrap_or(1.0));
                    let (state, dissolve) = match layer.transition.dissolve {
                        true => (own, Some((below.state, weight.clamp(0.0, 1.0)))),
                        false => (self.blend(&below.state, &own, weight, layer, &cameras), below.dissolve),
                    };
                    Shown { blend: Some((below.camera, weight)), dissolve, ..Shown::of(camera, state) }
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
        result.unwrap_or_else(|| Shown::of(None, CameraState::plain(1.0)))
    }

    /// One layer's blend over what lies below it. `cameras` are those of all the view's layers.
    fn blend(
        &self,
        from: &CameraState,
        to: &CameraState,
        weight: f64,
        layer: &mut Layer,
        cameras: &[NodeId],
    ) -> CameraState {
        let mut state = lens::blend(from, to, weight, layer.transition.arc, &mut layer.turns);
        if layer.transition.avoid {
            // A camera may ride in its subject or in what carries it, or be right beside that.
            let subjects = cameras.iter().filter_map(|id| self.cameras.subject_of(&self.scene, *id)?.0.node());
            let carriers = cameras.iter().filter_map(|id| self.scene.get(*id)?.parent());
            let bodies = carriers.map(|id| self.scene.actor_of(id)).filter(|id| self.scene[*id].has_surface());
            let ignore: Vec<NodeId> =
                subjects.map(|id| self.scene.actor_of(id)).chain(bodies).chain(cameras.iter().copied()).collect();
            let filter = Filter { layers: from.layers | to.layers, ignore: &ignore };
            let stopped = |from: DVec3, to: DVec3, radius: f64| {
                self.casts.cast(&self.scene, from, to, radius, filter).map(|hit| hit.position)
            };
            let arc = layer.transition.arc;
            let turns = layer.turns;
            let own = |weight: f64| lens::blend(from, to, weight, arc, &mut { turns });
            layer.detour.steer(&mut state, weight, &own, &stopped);
            // A near plane is wider than the gaps that a camera fits through. One that is set far out is meant to cut.
            let near = state.optics.near;
            let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| state.point_at(corner, near));
            if state.optics.slope > 0.0
                && near <= Lens::default().near + 1e-9
                && self.scene.cut_by(corners, filter).is_some()
            {
                state.optics.near = near.min(TIGHT_NEAR);
            }
        }
        state
    }

    pub fn limit_layers(&mut self, id: ViewId) {
        let layers = &mut self.cameras.views[id.index()].layers;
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
        let view = &self.cameras.views[id.index()];
        match &view.shown {
            Some(shown) if !view.cut => shown.state.clone(),
            _ if view.layers.is_empty() => {
                let camera = self.wanted(id).and_then(|camera| self.state_at(camera, self.view_aspect(id)));
                camera.unwrap_or_else(|| overview(self.scene.visible_bounds(), self.view_aspect(id)))
            }
            _ => self.compose(id, &mut view.layers.clone()).state,
        }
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
    state.optics.slope = portable::tan(20f64.to_radians());
    let distance = 1.05 * radius / portable::sin(portable::atan(state.optics.slope * aspect.min(1.0)));
    state.rotation = rotation::from_euler(DVec3::X * -20.0);
    state.position = centre + state.rotation * DVec3::Z * distance;
    (state.optics.near, state.optics.far) = (distance / 100.0, distance * 10.0);
    state
}
