//! An actor's size, and where its middle and its eyes are. Only the parts that are drawn count.

use glam::DVec3;

use super::actor::level;
use super::{Body, Scene};
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;

/// The share of an actor's height at which its eyes are taken to be.
const EYE_LEVEL: f64 = 0.93;
/// The share of a person's stature that a camera keeps from what they hold.
const FROM_BEARER: f64 = 0.7;

/// Measures actors as one camera draws them. An actor of which it draws nothing is measured whole.
#[derive(Clone, Copy)]
pub struct Measure<'a> {
    scene: &'a Scene,
    /// The camera's layers. With no camera, an actor's own layer counts, and all parts of its model.
    layers: Option<u32>,
}

impl Scene {
    /// For a camera that draws these layers.
    pub fn measure_for(&self, layers: u32) -> Measure<'_> {
        Measure { scene: self, layers: Some(layers) }
    }

    /// For no camera in particular, as the methods below are.
    pub fn measure(&self) -> Measure<'_> {
        Measure { scene: self, layers: None }
    }

    pub fn height(&self, id: NodeId) -> f64 {
        self.measure().height(id)
    }

    pub fn eye_point(&self, id: NodeId) -> DVec3 {
        self.measure().eye_point(id)
    }

    pub fn eye_points(&self, id: NodeId) -> (DVec3, DVec3) {
        self.measure().eye_points(id)
    }

    /// On every layer.
    pub fn bounds(&self, id: NodeId) -> Bounds {
        self.measure_for(u32::MAX).bounds(id)
    }
}

impl Measure<'_> {
    /// Whether a node is drawn as a part of an actor. The actor itself may be invisible, as a game's stand-in is.
    fn is_drawn(self, actor: NodeId, id: NodeId) -> bool {
        let scene = self.scene;
        let mut above = id;
        while above != actor {
            let Some(parent) = scene.get(above).filter(|node| node.visible).and_then(|node| node.parent) else {
                return false;
            };
            above = parent;
        }
        match self.layers {
            Some(layers) => layers == u32::MAX || layers & 1 << scene.layer(id) != 0,
            None if scene[id].part.as_ref().is_some_and(|part| part.model == actor) => true,
            None => id == actor || scene.layer(id) == scene.layer(actor),
        }
    }

    /// How many of an actor's surfaces are drawn.
    pub fn drawn_surfaces(self, actor: NodeId) -> usize {
        self.scene.subtree(actor).filter(|id| self.scene[*id].has_surface() && self.is_drawn(actor, *id)).count()
    }

    /// The node and all below it, as posed in the world. With no surface, that is its position.
    pub fn bounds(self, actor: NodeId) -> Bounds {
        let scene = self.scene;
        let around = |counts: &dyn Fn(NodeId) -> bool| {
            let surfaces = scene.subtree(actor).filter(|id| scene[*id].has_surface() && counts(*id));
            let all = surfaces.map(|id| scene.surface_bounds(id, false)).fold(Bounds::EMPTY, Bounds::union);
            Some(all).filter(|all| !all.is_empty())
        };
        let drawn = around(&|id| self.is_drawn(actor, id));
        drawn.or_else(|| around(&|_| true)).unwrap_or_else(|| Bounds::around([scene.position(actor)]))
    }

    /// The node and all below it in its own space, with no clip playing.
    pub fn rest_bounds(self, actor: NodeId) -> Bounds {
        let drawn = self.rest_bounds_of(actor, &|id| self.is_drawn(actor, id));
        if drawn.is_empty() { self.rest_bounds_of(actor, &|_| true) } else { drawn }
    }

    fn rest_bounds_of(self, id: NodeId, counts: &dyn Fn(NodeId) -> bool) -> Bounds {
        let node = &self.scene[id];
        let own = match (&node.body, &node.part) {
            (Body::Model(model), _) => {
                let boxes = model.asset.rest_boxes().iter().filter(|(index, _)| counts(model.parts[*index]));
                boxes.map(|(_, bounds)| *bounds).fold(Bounds::EMPTY, Bounds::union)
            }
            _ if !node.has_surface() || !counts(id) => Bounds::EMPTY,
            (Body::Shape(shape), _) => shape.bounds(),
            (_, Some(part)) => part.source().mesh.iter().map(|mesh| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union),
            _ => Bounds::EMPTY,
        };
        let below = node.children.iter().filter_map(|id| {
            let child = &self.scene[*id];
            let pose = match &child.part {
                Some(_) if node.model().is_some() => return None,
                Some(part) => part.source().pose,
                None if child.stands_for_eyes => return None,
                None => child.local,
            };
            Some(self.rest_bounds_of(*id, counts).transformed(&pose.affine()))
        });
        below.fold(own, Bounds::union)
    }

    /// In metres, along its own up.
    pub fn height(self, id: NodeId) -> f64 {
        self.rest_bounds(id).size().dot(self.scene[id].up()) * self.scene.unit_height(id)
    }

    /// The metres that a camera should keep from a prop: its length if it is longer than it is high, and enough to
    /// stay clear of whoever holds it. 0 for a person.
    pub fn prop_distance(self, id: NodeId) -> f64 {
        if self.scene.head(id).is_some() {
            return 0.0;
        }
        let size = self.rest_bounds(id).size();
        let is_long = size.max_element() > size.dot(self.scene[id].up());
        let length = if is_long { size.max_element() * self.scene.unit_height(id) } else { 0.0 };
        self.scene.bearer(id).map_or(length, |bearer| length.max(FROM_BEARER * self.crown(bearer).1))
    }

    /// The metres from its origin up to a share of its height. None if it has no height.
    pub fn rise_to(self, id: NodeId, share: f64) -> Option<f64> {
        let bounds = self.rest_bounds(id);
        let up = self.scene[id].up();
        let unit = self.scene.unit_height(id);
        (bounds.size().dot(up) * unit > 1e-9).then(|| level(&bounds, up, share).dot(up) * unit)
    }

    /// The middle of its body.
    pub fn centre(self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        self.scene.body_place(id).transform_point3(if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() })
    }

    pub(super) fn eye_level(self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        if bounds.is_empty() { DVec3::ZERO } else { level(&bounds, self.scene[id].up(), EYE_LEVEL) }
    }

    /// [`Measure::build`], unless the model has a node for its eyes.
    pub fn proportions(self, id: NodeId) -> Option<(f64, f64)> {
        self.scene.skull(id).and_then(|_| self.build(id))
    }

    /// For a model with a head, the heights of its skull and of its body up to the skull's top, as shares of its height.
    pub fn build(self, id: NodeId) -> Option<(f64, f64)> {
        self.scene.head(id)?;
        let up = self.scene[id].up();
        let asset = &self.scene[id].model()?.asset;
        let skull = asset.skull(up)?;
        let bounds = self.rest_bounds(id);
        let whole = bounds.size().dot(up);
        // What is attached below the model's feet is no part of its body.
        let feet = asset.rest_bounds().min.dot(up).max(bounds.min.dot(up));
        let body = skull.max.dot(up) - feet;
        (whole > 0.0 && body > 0.0).then(|| (skull.size().dot(up) / whole, body / whole))
    }

    /// The top of an actor's head, and the height of its body up to there. A hat or a staff does not count.
    pub fn crown(self, id: NodeId) -> (DVec3, f64) {
        let (eyes, rest) = self.eye_points(id);
        let bounds = self.rest_bounds(id);
        if bounds.is_empty() {
            return (eyes, 0.0);
        }
        let share = self.build(id).map_or(1.0, |(_, body)| body);
        let top = self.scene.body_place(id).transform_point3(level(&bounds, self.scene[id].up(), share));
        (eyes + DVec3::Y * (top.y - rest.y).max(0.0), share * self.height(id))
    }

    /// Where the actor's eyes are now.
    pub fn eye_point(self, id: NodeId) -> DVec3 {
        let id = self.scene.owner_of_eyes(id);
        let (posed, rest) = self.own_eye_points(id);
        posed.unwrap_or_else(|| rest + self.scene.strayed(id))
    }

    /// That, and where they would be if its clip only carried its body about.
    pub fn eye_points(self, id: NodeId) -> (DVec3, DVec3) {
        let id = self.scene.owner_of_eyes(id);
        let (posed, rest) = self.own_eye_points(id);
        let carried = rest + self.scene.strayed(id);
        (posed.unwrap_or(carried), carried)
    }

    /// Where its bones have put its eyes, if any move them, and where they are with no clip playing.
    fn own_eye_points(self, id: NodeId) -> (Option<DVec3>, DVec3) {
        let scene = self.scene;
        if let Some((head, rest, local)) = scene.face_point(id) {
            return (Some(scene.place(head).transform_point3(local)), scene.place(id).transform_point3(rest));
        }
        match scene.own_eyes(id) {
            Some(eyes) if !scene[eyes].stands_for_eyes => {
                let below = scene.lineage(eyes).take_while(|node| !std::ptr::eq(*node, &scene[id]));
                let rest = below.fold(DVec3::ZERO, |point, node| match &node.part {
                    Some(part) => part.source().pose.transform(point),
                    None => node.local.transform(point),
                });
                (Some(scene.position(eyes)), scene.lineage(id).fold(rest, |point, node| node.local.transform(point)))
            }
            // A stand-in for the eyes is at this level too, but only as the actor was when a script last asked for it.
            _ => (None, scene.place(id).transform_point3(self.eye_level(id))),
        }
    }
}
