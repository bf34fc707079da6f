//! Blends each view's cameras into its picture of the tick.

use glam::{DQuat, DVec3};

use super::detour::DirectRoute;
use super::picture::ViewPicture;
use super::{BlendLayer, Overview, ViewInputs, Views};
use crate::engine::lens::{self, CameraState, Lens};
use crate::engine::math::{Bounds, damping, portable, rotation};
use crate::engine::messages::HandlerEvent;
use crate::engine::scene::Filter;
use crate::engine::screen::{BlendProgress, Dissolve};
use crate::engine::value::{NodeId, Text, ViewId};

/// The `near` of a blend while it passes close by a solid, in metres.
const TIGHT_NEAR: f64 = 0.05;
/// The damping with which a layer that has lost its camera comes to a stop, in seconds.
const COASTING_DAMPING: f64 = 1.0;
/// A picture has jumped if it changes by this many times as much as it did in the tick before.
const SUDDEN_FACTOR: f64 = 3.0;

/// The overview's camera: half of its angle of view, its pitch, and how much more than the scene it shows.
const OVERVIEW_HALF_FOV: f64 = 20.0;
const OVERVIEW_PITCH: f64 = -20.0;
const OVERVIEW_MARGIN: f64 = 1.05;

impl Views {
    /// Makes every picture of this tick, and adds each new shot to the `events` for the script.
    ///
    /// While the player `is_steering`, a sudden change of the picture is their doing, and no jump.
    pub fn compose_all(&mut self, inputs: ViewInputs, is_steering: bool, events: &mut Vec<HandlerEvent>) {
        self.update_overview(inputs);
        for id in self.ids() {
            let picture = self.update_layers(inputs, id);
            self.accept_picture(inputs, id, picture, is_steering);
            let view = &mut self[id];
            if view.announced != view.entrance.serial {
                view.announced = view.entrance.serial;
                events.extend(view.camera().map(|camera| HandlerEvent::Cut(camera, id)));
            }
        }
        self.film_off_air(inputs);
    }

    /// What a view shows: as the last tick left it, or after a cut what the new camera sees now.
    pub fn shown(&self, inputs: ViewInputs, id: ViewId) -> CameraState {
        let view = &self[id];
        match &view.picture {
            Some(picture) if !view.has_cut => picture.state.clone(),
            _ if view.layers.is_empty() => {
                let aspect = self.aspect(inputs.screen, id);
                let wanted = self.wanted(inputs.scene, inputs.actions, id);
                let state = wanted.and_then(|camera| inputs.cameras.state(inputs.scene, camera, aspect));
                state.unwrap_or_else(|| overview_of(inputs.scene.visible_bounds(), aspect))
            }
            _ => self.compose(inputs, id, &mut view.layers.clone()).state,
        }
    }

    fn update_overview(&mut self, ViewInputs { scene, actions, .. }: ViewInputs) {
        let is_needed = self[ViewId::MAIN].camera().is_none() && self.wanted(scene, actions, ViewId::MAIN).is_none();
        if is_needed && self.overview.is_none_or(|known| known.node_count != scene.len()) {
            self.overview = Some(Overview { node_count: scene.len(), bounds: scene.visible_bounds() });
        }
    }

    /// Drops the layers that a finished blend covers, and blends the rest.
    fn update_layers(&mut self, inputs: ViewInputs, id: ViewId) -> ViewPicture {
        let view = &mut self[id];
        let has_arrived = |layer: &BlendLayer| {
            layer.stalled_at.is_none() && layer.action.is_none_or(|action| inputs.actions.is_done(action))
        };
        let covered = view.layers.iter().rposition(has_arrived).unwrap_or(0);
        if covered > 0 {
            view.layers.drain(..covered);
            view.layers[0].forget_blend();
        }
        // Nothing may read this picture. It is always the same one, so that two such replays have equal worlds.
        if view.update_unfilmed(inputs) {
            return ViewPicture::of(None, CameraState::at_origin(1.0));
        }

        let mut layers = std::mem::take(&mut view.layers);
        let mut picture = self.compose(inputs, id, &mut layers);
        let camera = layers.last().and_then(|top| inputs.scene.camera(top.camera?));
        let aspect = picture.state.optics.aspect;
        picture.sensor_height = camera.map_or(&Lens::default(), |camera| &camera.lens).sensor_height(aspect);
        self[id].layers = layers;
        picture
    }

    /// Makes a picture the view's own, and notes whether it follows from the last one.
    fn accept_picture(&mut self, inputs: ViewInputs, id: ViewId, mut picture: ViewPicture, is_steering: bool) {
        let view = &mut self[id];
        let change = view.last_picture.as_ref().map_or(0.0, |last| last.change_to(&picture));
        if let Some(entrance) = view.cut_to_same_camera.take()
            && change > 1.0
        {
            view.entrance = entrance;
            view.has_cut = true;
        }
        let node_has_jumped =
            matches!(view.layers[..], [BlendLayer { camera: Some(camera), .. }] if inputs.scene.has_jumped(camera));
        // Lua may carry a camera along with a node that jumps. That shows only as a sudden change in the same tick.
        let is_sudden = change > (SUDDEN_FACTOR * view.last_change).max(1.0);
        let was_carried = inputs.scene.has_any_jumped() && is_sudden && !is_steering;
        view.camera_has_jumped = was_carried || (node_has_jumped && change > 1e-6);
        view.last_change = change;

        if inputs.actions.playing().is_some() {
            view.shot_ids.end_tick(view.announced != view.entrance.serial, inputs.clock.now());
            picture.shot.clone_from(&view.shot_ids.present);
        }
        view.shot_ids.asked = None;
        view.picture = Some(picture);
    }

    /// Blends each layer over those below it.
    fn compose(&self, inputs: ViewInputs, id: ViewId, layers: &mut [BlendLayer]) -> ViewPicture {
        let ignore = if layers.len() > 1 { never_in_the_way(inputs, layers) } else { Vec::new() };
        let Some((bottom, above)) = layers.split_first_mut() else {
            return ViewPicture::of(None, CameraState::at_origin(1.0));
        };
        let mut picture = ViewPicture::of(camera_name(inputs, bottom), self.update_state(inputs, id, bottom).clone());
        if !above.is_empty() {
            remember_motion(bottom, &picture.state);
        }
        for layer in above {
            let own = self.update_state(inputs, id, layer).clone();
            let action = layer.action.and_then(|action| inputs.actions.action(action));
            let share = layer.stalled_at.or(action.map(|action| action.share())).unwrap_or(1.0);
            let weight = layer.transition.ease.at(share);
            if layer.transition.dissolve {
                let outgoing = std::mem::replace(&mut picture.state, own);
                picture.dissolve = Some(Box::new(Dissolve { outgoing, weight: weight.clamp(0.0, 1.0) }));
            } else {
                picture.state = blend(inputs, &picture.state, &own, weight, layer, &ignore);
            }
            let from = std::mem::replace(&mut picture.camera, camera_name(inputs, layer));
            picture.blend = Some(BlendProgress { from, weight });
            remember_motion(layer, &picture.state);
        }
        picture
    }

    /// Works out what one layer shows by itself, and keeps that in the layer.
    fn update_state<'a>(&self, inputs: ViewInputs, id: ViewId, layer: &'a mut BlendLayer) -> &'a CameraState {
        let aspect = self.aspect(inputs.screen, id);
        let state = match layer.camera.and_then(|camera| inputs.cameras.state(inputs.scene, camera, aspect)) {
            Some(state) => state,
            None => self.state_without_camera(inputs, id, layer),
        };
        layer.state.insert(state)
    }

    fn state_without_camera(&self, inputs: ViewInputs, id: ViewId, layer: &mut BlendLayer) -> CameraState {
        let aspect = self.aspect(inputs.screen, id);
        match layer.state.take() {
            // Its camera is gone. If the script destroyed it, the picture holds still.
            Some(mut last) if layer.is_coasting || layer.camera.is_some() => {
                let remaining = damping::remaining(COASTING_DAMPING, inputs.clock.dt());
                layer.moved *= remaining;
                layer.turned = rotation::slerp(DQuat::IDENTITY, layer.turned, remaining);
                if layer.is_coasting {
                    last.position += layer.moved;
                    last.rotation = (layer.turned * last.rotation).normalize();
                }
                last
            }
            _ if id == ViewId::MAIN => {
                let bounds = self.overview.map_or_else(|| inputs.scene.visible_bounds(), |known| known.bounds);
                overview_of(bounds, aspect)
            }
            _ => CameraState { layers: 0, ..CameraState::at_origin(aspect) },
        }
    }
}

/// The name of a layer's camera, which outlasts the camera.
fn camera_name(inputs: ViewInputs, layer: &BlendLayer) -> Option<Text> {
    let node = layer.camera.and_then(|id| inputs.scene.get(id));
    node.map(|node| node.name()).or(layer.name.as_ref()).cloned()
}

/// Notes how a layer's result has moved, so that it can coast on if it loses its camera.
fn remember_motion(layer: &mut BlendLayer, result: &CameraState) {
    if layer.is_coasting {
        return;
    }
    let last = layer.result.as_ref();
    layer.moved = last.map_or(DVec3::ZERO, |last| result.position - last.position);
    layer.turned = last.map_or(DQuat::IDENTITY, |last| result.rotation * last.rotation.inverse());
    layer.result = Some(result.clone());
}

/// One layer's blend over what lies below it. It goes through the nodes in `ignore`.
fn blend(
    inputs: ViewInputs,
    from: &CameraState,
    to: &CameraState,
    weight: f64,
    layer: &mut BlendLayer,
    ignore: &[NodeId],
) -> CameraState {
    let arc = layer.transition.arc;
    let mut state = lens::blend(from, to, weight, arc, &mut layer.turns);
    if !layer.transition.avoid {
        return state;
    }
    let scene = inputs.scene;
    let filter = Filter { layers: from.layers | to.layers, ignore };
    let first_hit = |from, to, radius| inputs.casts.cast(scene, from, to, radius, filter).map(|hit| hit.position);
    let turns = layer.turns;
    let position_at = |weight: f64| {
        let mut turns = turns;
        lens::blend_position(from, to, weight, arc, &mut turns)
    };
    // A blend has a subject only if both of its cameras do.
    let subjects = if state.subject.is_some() { [from.subject, to.subject] } else { [None; 2] };
    layer.detour.steer(&mut state, weight, &DirectRoute { position_at: &position_at, subjects }, &first_hit);

    // A near plane is wider than the gaps that a camera fits through. One that is set far out is meant to cut solids.
    let near = state.optics.near;
    let is_perspective = state.optics.slope > 0.0;
    let may_be_too_wide = is_perspective && TIGHT_NEAR < near && near <= Lens::default().near + 1e-9;
    if may_be_too_wide && scene.solid_cut_by(state.near_corners(), filter).is_some() {
        state.optics.near = TIGHT_NEAR;
    }
    state
}

/// What a blend does not go round. A camera may ride in its subject or in what carries it, or be right beside that.
fn never_in_the_way(inputs: ViewInputs, layers: &[BlendLayer]) -> Vec<NodeId> {
    let scene = inputs.scene;
    let cameras = || layers.iter().filter_map(|layer| layer.camera);
    let subjects = cameras().filter_map(|id| {
        let (subject, _) = inputs.cameras.subject_of(scene, id)?;
        Some(scene.actor_of(subject.node()?))
    });
    let carriers = cameras().filter_map(|id| Some(scene.actor_of(scene.get(id)?.parent()?)));
    subjects.chain(carriers.filter(|id| scene[*id].has_surface())).chain(cameras()).collect()
}

/// The whole scene, from the +Z side and a little above.
fn overview_of(bounds: Bounds, aspect: f64) -> CameraState {
    let centre = if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() };
    let radius = if bounds.is_empty() { 1.0 } else { (bounds.size().length() / 2.0).max(1e-6) };
    let mut state = CameraState::at_origin(aspect);
    state.optics.slope = portable::tan(OVERVIEW_HALF_FOV.to_radians());
    let narrowest_half_angle = portable::atan(state.optics.slope * aspect.min(1.0));
    let distance = OVERVIEW_MARGIN * radius / portable::sin(narrowest_half_angle);
    state.rotation = rotation::from_euler(DVec3::X * OVERVIEW_PITCH);
    state.position = centre + state.rotation * DVec3::Z * distance;
    state.optics.near = distance / 100.0;
    state.optics.far = distance * 10.0;
    state
}
