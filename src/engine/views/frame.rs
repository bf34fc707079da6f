//! The frame that the views make together, at any moment between the last tick and this one.
//!
//! In a tick that has a cut, what moves steadily is interpolated as in any other. What the script has put on its mark
//! is there already, and the new camera has no earlier picture to come from.

use super::picture::ViewPicture;
use super::{ViewInputs, Views};
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, lerp};
use crate::engine::screen::{Frame, FrameOverlays, FrameView, Screen};
use crate::engine::value::{Color, NodeId, ViewId};

impl Views {
    /// Whether the main view has cut or jumped in this tick.
    pub fn main_has_jumped(&self) -> bool {
        self[ViewId::MAIN].enabled && self[ViewId::MAIN].has_jumped()
    }

    /// The frame of the moment that is `early` before the present tick, by less than a tick.
    ///
    /// The main view is seen `through` an off-air camera, if that one is filming.
    pub fn frame<'a>(&self, inputs: ViewInputs<'a>, early: Time, through: Option<NodeId>) -> Frame<'a> {
        let ViewInputs { scene, clock, actions, screen, .. } = inputs;
        let moment = clock.now() - early;
        // What comes after a sequence never shows in the sequence's own last frame.
        let ending_sequence = match actions.sequence.just_ended(clock) {
            Some(ended) if moment < ended.moment && clock.tick > 0 => Some(&ended.name),
            _ => None,
        };
        let share = if ending_sequence.is_some() { 0.0 } else { 1.0 - early.share_of(clock.now() - clock.before()) };
        let views = self.drawing_order(scene).into_iter().filter_map(|id| {
            let ViewPicture { camera, blend, state, dissolve, shot, sensor_height } =
                self.picture_at(inputs, id, share, through)?;
            let name = self[id].name.clone();
            let canvas = self[id].canvas.clone();
            let dissolve = dissolve.map(|boxed| *boxed);
            Some(FrameView { id, name, camera, blend, state, dissolve, shot, sensor_height, canvas })
        });
        Frame {
            scene,
            share,
            size: screen.size,
            views: views.collect(),
            textures: screen.textures(),
            overlays: self.overlays_at(screen, share),
            widgets: &screen.gui.widgets,
            fonts: screen.fonts(),
            sequence: ending_sequence.or(actions.playing()).cloned(),
        }
    }

    /// A view's picture, a `share` of the way from the last tick to this one.
    fn picture_at(&self, inputs: ViewInputs, id: ViewId, share: f64, through: Option<NodeId>) -> Option<ViewPicture> {
        let off_air = self.off_air.with_picture(through).filter(|_| id == ViewId::MAIN);
        let (last, present) = match off_air {
            Some(camera) => (&camera.last_picture, camera.picture.as_ref()?),
            None => (&self[id].last_picture, self[id].picture.as_ref()?),
        };
        let follows_on = !self.picture_has_jumped(id, through) && (off_air.is_some() || !self.main_has_jumped());
        match last {
            Some(last) if share == 0.0 => return Some(last.clone()),
            Some(last) if share < 1.0 && follows_on => return Some(last.between(present, share)),
            _ => {}
        }
        let mut picture = present.clone();
        let is_one_camera = present.blend.is_none() || present.dissolve.is_some();
        if share < 1.0 && self.main_has_jumped() && is_one_camera {
            let live = self.live_camera(inputs.scene, inputs.actions, id);
            if let Some(camera) = off_air.map(|it| it.camera).or(live) {
                rewind(inputs, &mut picture.state, camera, share);
            }
        }
        Some(picture)
    }

    fn overlays_at(&self, screen: &Screen, share: f64) -> FrameOverlays {
        let last = &screen.overlays.before;
        if share == 0.0 {
            return last.clone();
        }
        let mut overlays = screen.frame_overlays();
        if share < 1.0 && !self.main_has_jumped() {
            let opacity = lerp(last.fade.0.w, overlays.fade.0.w, share);
            overlays.fade = Color(overlays.fade.0.with_w(opacity));
            overlays.safe = last.safe.lerp(overlays.safe, share);
        }
        overlays
    }
}

/// Takes a camera's present state back to a `share` of the tick, by as much as the camera's node moves.
fn rewind(ViewInputs { scene, cameras, .. }: ViewInputs, state: &mut CameraState, id: NodeId, share: f64) {
    let Some(camera) = scene.camera(id) else { return };
    let way_back =
        |node: NodeId| scene.world_matrix_between(node, share).translation - scene.world_matrix(node).translation;
    let subject = cameras.subject_of(scene, id).and_then(|(target, _)| target.node());
    let subjects_way_back = subject.map(way_back).unwrap_or_default();
    state.subject = state.subject.map(|point| point + subjects_way_back);
    // A rig that has only now begun has no motion of its own, so it goes along with its subject.
    if subject.is_some() && camera.stages().next().is_some() && scene.was_placed_at_once(id) {
        state.position += subjects_way_back;
        return;
    }
    state.position += way_back(id);
    let earlier_rotation = scene.rotation_between(id, share);
    if earlier_rotation != scene.rotation(id) {
        state.rotation = (earlier_rotation * scene.rotation(id).inverse() * state.rotation).normalize();
    }
}
