//! The frame that the views make together, at any moment between the last tick and this one.

use glam::DMat4;

use super::compose::Shown;
use super::view::View;
use crate::engine::math::{Frustum, Time, lerp};
use crate::engine::screen::{Frame, FrameView};
use crate::engine::value::{Color, NodeId, TextureId, ViewId};
use crate::engine::world::World;

impl World {
    /// The picture at a moment `early` before the present tick, which is less than a tick.
    pub fn frame(&self, early: Time) -> Frame<'_> {
        self.frame_through(early, self.sole_camera())
    }

    /// The same with a witness in place of the main view's camera, if that one is filming.
    pub fn frame_through(&self, early: Time, through: Option<NodeId>) -> Frame<'_> {
        let moment = self.clock.now() - early;
        // What comes after a sequence never shows in the sequence's own last frame.
        let ending = self
            .actions
            .sequence
            .ended
            .as_ref()
            .filter(|(_, end)| moment < *end && self.clock.has_just_passed(*end) && self.clock.tick > 0);
        let share = match ending {
            Some(_) => 0.0,
            None => 1.0 - early.share_of(self.clock.now() - self.clock.before()),
        };
        let views = self.drawing_order().into_iter().filter_map(|id| {
            let View { name, canvas, shown, before, .. } = &self.cameras.views[id.index()];
            let witness = self.cameras.witnesses.of(through).filter(|_| id == ViewId::MAIN);
            let (shown, before) = witness.map_or((shown, before), |it| (&it.shown, &it.before));
            let follows_on = !self.picture_has_jumped(id, through) && (witness.is_some() || !self.has_cut());
            let Shown { camera, blend, state, dissolve, shot, sensor_height } = match (before, shown.as_ref()?) {
                (Some(before), _) if share == 0.0 => before.clone(),
                (Some(before), now) if share < 1.0 && follows_on => before.between(now, share),
                (_, now) => {
                    let mut shown = now.clone();
                    let is_one_camera = now.blend.is_none() || now.dissolve.is_some();
                    let camera = witness.map(|it| it.camera).or(self.live_camera(id));
                    if let Some(camera) = camera.filter(|_| share < 1.0 && self.has_cut() && is_one_camera) {
                        self.rewind(&mut shown.state, camera, share);
                    }
                    shown
                }
            };
            Some(FrameView {
                id,
                name: name.clone(),
                camera,
                blend,
                state,
                dissolve,
                shot,
                sensor_height,
                canvas: canvas.clone(),
            })
        });
        let before = &self.screen.overlays.before;
        let mut overlays = self.screen.frame_overlays();
        if share == 0.0 {
            overlays = before.clone();
        } else if share < 1.0 && !self.has_cut() {
            overlays.fade = Color(overlays.fade.0.with_w(lerp(before.fade.0.w, overlays.fade.0.w, share)));
            overlays.safe = before.safe.lerp(overlays.safe, share);
        }
        let sequence = ending.map(|(name, _)| name).or(self.actions.playing()).cloned();
        let scene = &self.scene;
        let textures = self.screen.textures();
        let widgets = &self.screen.gui.widgets;
        let fonts = self.screen.fonts();
        Frame {
            scene,
            share,
            size: self.screen.size,
            views: views.collect(),
            textures,
            overlays,
            widgets,
            fonts,
            sequence,
        }
    }

    /// Textures come first, each before those whose views can see it; then lower orders, and ties as declared.
    fn drawing_order(&self) -> Vec<ViewId> {
        let view = |id: &ViewId| &self.cameras.views[id.index()];
        let mut ids: Vec<ViewId> = self.cameras.view_ids().filter(|id| view(id).enabled).collect();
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
