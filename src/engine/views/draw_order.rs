//! The order in which views are drawn, so that a texture is ready before a view that can see it.

use glam::DMat4;

use super::{View, Views};
use crate::engine::math::Frustum;
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, TextureId, ViewId};

/// The shapes that show a view's texture, such as a monitor or a mirror.
struct Monitors<'a> {
    scene: &'a Scene,
    all: Vec<(NodeId, TextureId)>,
}

/// How to decide whether a view can see a monitor.
#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    /// The monitor is on one of the camera's layers. This holds however the camera moves.
    OnLayer,
    /// And it is in the picture now.
    InFrame,
}

impl Monitors<'_> {
    fn is_seen(&self, texture: TextureId, viewer: &View, visibility: Visibility) -> bool {
        let Some(picture) = &viewer.picture else { return false };
        if viewer.canvas.image.as_ref().and_then(|image| image.drawn()) == Some(texture) {
            return true;
        }
        let state = &picture.state;
        let is_in_frame = |id: NodeId| {
            let clip = state.optics.matrix() * DMat4::from_quat(state.rotation.inverse());
            Frustum::new(&clip, state.position).touches(&self.scene.bounds(id))
        };
        self.all.iter().any(|&(id, shown)| {
            shown == texture
                && state.layers & (1 << self.scene.layer(id)) != 0
                && (visibility == Visibility::OnLayer || is_in_frame(id))
        })
    }
}

impl Views {
    /// The enabled views. Those that draw into textures come first, then lower orders, and ties as they were made.
    pub(super) fn drawing_order(&self, scene: &Scene) -> Vec<ViewId> {
        let mut ids: Vec<ViewId> = self.ids().filter(|id| self[*id].enabled).collect();
        ids.sort_by(|a, b| self[*a].order.total_cmp(&self[*b].order));
        let target = |id: &ViewId| self[*id].canvas.target;
        let (mut waiting, on_screen): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| target(id).is_some());

        let mut monitors = Monitors { scene, all: Vec::new() };
        if waiting.len() > 1 {
            let shapes = scene.iter().filter_map(|(id, node)| Some((id, node.shape()?)));
            monitors.all = shapes.filter_map(|(id, shape)| Some((id, shape.texture.as_ref()?.drawn()?))).collect();
        }
        let mut order = Vec::new();
        while let Some(first) = waiting.first() {
            let needs_another = |texture: Option<TextureId>, visibility| {
                let viewers = || waiting.iter().filter(|id| target(id) == texture);
                let mut others = waiting.iter().filter_map(target).filter(|other| Some(*other) != texture);
                others.any(|other| viewers().any(|id| monitors.is_seen(other, &self[*id], visibility)))
            };
            let ready = |visibility| waiting.iter().map(target).find(|texture| !needs_another(*texture, visibility));
            // Where the layers leave a circle of textures that see each other, what is in frame decides.
            let next = ready(Visibility::OnLayer).or_else(|| ready(Visibility::InFrame)).unwrap_or(target(first));
            order.extend(waiting.extract_if(.., |id| target(id) == next));
        }
        order.extend(on_screen);
        order
    }
}
