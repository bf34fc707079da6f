//! An actor's size, and where its middle and its eyes are. Only the parts that are drawn count.

use glam::DVec3;

use super::eyes::EyePlace;
use super::measure_cache::LayerChoice;
use super::{Body, Scene};
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;

/// The share of an actor's height at which its eyes are taken to be, when nothing tells more.
const EYE_HEIGHT: f64 = 0.93;
/// The least distance of a camera from a prop that someone holds, as a share of that person's stature.
const HELD_PROP_DISTANCE: f64 = 0.7;

/// Measures actors as one camera draws them. An actor of which the camera draws nothing is measured whole.
#[derive(Clone, Copy)]
pub struct ActorMeasure<'a> {
    scene: &'a Scene,
    /// The camera's layers. With no camera, the actor's own layer counts, and so do all parts of its model.
    layers: Option<u32>,
}

/// The build of a model that has a head, as shares of the model's whole height.
#[derive(Debug, Clone, Copy)]
pub struct Proportions {
    /// The height of its skull.
    pub skull: f64,
    /// Its height from its feet to the top of its skull, which leaves out a hat or a staff.
    pub body: f64,
}

/// The top of an actor's head. A hat or a staff does not count.
#[derive(Debug, Clone, Copy)]
pub struct HeadTop {
    pub position: DVec3,
    /// The metres from the actor's feet up to there.
    pub stature: f64,
}

/// Where an actor's eyes are in the world.
#[derive(Debug, Clone, Copy)]
pub struct EyePositions {
    /// As its bones are posed.
    pub posed: DVec3,
    /// Where they would be if its clip did not nod, bob or crouch, and only moved the whole body.
    pub steady: DVec3,
}

/// What is drawn of an actor.
#[derive(Clone, Copy)]
pub(super) struct DrawnBody {
    rest_bounds: Bounds,
    surface_count: usize,
}

impl Scene {
    /// Measures for a camera that draws these layers.
    pub fn measure_for(&self, layers: u32) -> ActorMeasure<'_> {
        ActorMeasure { scene: self, layers: Some(layers) }
    }

    /// Measures for no camera in particular, as the methods below do.
    pub fn measure(&self) -> ActorMeasure<'_> {
        ActorMeasure { scene: self, layers: None }
    }

    pub fn height(&self, id: NodeId) -> f64 {
        self.measure().height(id)
    }

    pub fn eye_point(&self, id: NodeId) -> DVec3 {
        self.measure().eye_point(id)
    }

    /// The box round the node and all below it, on every layer.
    pub fn bounds(&self, id: NodeId) -> Bounds {
        self.measure_for(u32::MAX).bounds(id)
    }
}

impl ActorMeasure<'_> {
    /// Whether a node is drawn as a piece of an actor. The actor itself may be invisible, as a game's stand-in is.
    fn is_drawn(self, actor: NodeId, id: NodeId) -> bool {
        let scene = self.scene;
        let mut ancestor = id;
        while ancestor != actor {
            let visible = scene.get(ancestor).filter(|node| node.visible);
            let Some(parent) = visible.and_then(|node| node.parent) else { return false };
            ancestor = parent;
        }
        match self.layers {
            Some(layers) => layers == u32::MAX || layers & 1 << scene.layer(id) != 0,
            None if scene[id].part.as_ref().is_some_and(|part| part.model == actor) => true,
            None => id == actor || scene.layer(id) == scene.layer(actor),
        }
    }

    /// How many of an actor's surfaces are drawn.
    pub fn drawn_surfaces(self, actor: NodeId) -> usize {
        self.drawn_body(actor).surface_count
    }

    #[inline]
    fn drawn_body(self, actor: NodeId) -> DrawnBody {
        let choice = LayerChoice { camera_layers: self.layers, actor_layer: self.scene.layer(actor) };
        self.scene.cached_body(actor, choice, || self.measure_body(actor))
    }

    fn measure_body(self, actor: NodeId) -> DrawnBody {
        let drawn = self.rest_bounds_of(actor, &|id| self.is_drawn(actor, id));
        let surfaces =
            self.scene.subtree(actor).filter(|id| self.scene[*id].has_surface() && self.is_drawn(actor, *id));
        DrawnBody {
            rest_bounds: if drawn.is_empty() { self.rest_bounds_of(actor, &|_| true) } else { drawn },
            surface_count: surfaces.count(),
        }
    }

    /// The box round the node and all below it, as posed in the world. With no surface, that is its position.
    pub fn bounds(self, actor: NodeId) -> Bounds {
        let drawn = self.posed_bounds_of(actor, &|id| self.is_drawn(actor, id));
        if !drawn.is_empty() {
            return drawn;
        }
        let whole = self.posed_bounds_of(actor, &|_| true);
        if whole.is_empty() { Bounds::around([self.scene.position(actor)]) } else { whole }
    }

    fn posed_bounds_of(self, actor: NodeId, counts: &dyn Fn(NodeId) -> bool) -> Bounds {
        let scene = self.scene;
        let surfaces = scene.subtree(actor).filter(|id| scene[*id].has_surface() && counts(*id));
        surfaces.map(|id| scene.tight_surface_bounds(id)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The box round the node and all below it, in its own space and with no clip playing.
    pub fn rest_bounds(self, actor: NodeId) -> Bounds {
        self.drawn_body(actor).rest_bounds
    }

    fn rest_bounds_of(self, id: NodeId, counts: &dyn Fn(NodeId) -> bool) -> Bounds {
        let node = &self.scene[id];
        let mut bounds = match (&node.body, &node.part) {
            (Body::Model(model), _) => {
                let boxes = model.asset.mesh_bounds().iter().filter(|mesh| counts(model.parts[mesh.node]));
                boxes.map(|mesh| mesh.bounds).fold(Bounds::EMPTY, Bounds::union)
            }
            _ if !node.has_surface() || !counts(id) => Bounds::EMPTY,
            (Body::Shape(shape), _) => shape.bounds(),
            (_, Some(part)) => part.source().mesh.iter().map(|mesh| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union),
            _ => Bounds::EMPTY,
        };
        for child_id in &node.children {
            let child = &self.scene[*child_id];
            let rest_pose = match &child.part {
                // A model's own boxes already hold its parts.
                Some(_) if node.model().is_some() => continue,
                Some(part) => part.source().pose,
                None if child.stands_for_eyes => continue,
                None => child.local,
            };
            bounds = bounds.union(self.rest_bounds_of(*child_id, counts).transformed(&rest_pose.affine()));
        }
        bounds
    }

    /// In metres, along the actor's own up.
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
        match self.scene.holder_of(id) {
            Some(holder) => length.max(HELD_PROP_DISTANCE * self.head_top(holder).stature),
            None => length,
        }
    }

    /// The metres from the actor's origin up to a share of its height. None if it has no height.
    pub fn rise_to(self, id: NodeId, share: f64) -> Option<f64> {
        let bounds = self.rest_bounds(id);
        let up = self.scene[id].up();
        let unit = self.scene.unit_height(id);
        let has_height = bounds.size().dot(up) * unit > 1e-9;
        has_height.then(|| bounds.point_at_height(up, share).dot(up) * unit)
    }

    /// The middle of the actor's body, in the world.
    pub fn centre(self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        let local = if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() };
        self.scene.body_matrix(id).transform_point3(local)
    }

    /// Where the eyes are in the actor's own space, going by its height alone.
    pub(super) fn eyes_by_height(self, id: NodeId) -> DVec3 {
        let bounds = self.rest_bounds(id);
        if bounds.is_empty() { DVec3::ZERO } else { bounds.point_at_height(self.scene[id].up(), EYE_HEIGHT) }
    }

    /// None unless the actor is a model that has a head.
    pub fn body_proportions(self, id: NodeId) -> Option<Proportions> {
        self.scene.head(id)?;
        let up = self.scene[id].up();
        let asset = &self.scene[id].model()?.asset;
        let skull = asset.skull(up)?;
        let bounds = self.rest_bounds(id);
        let whole = bounds.size().dot(up);
        // What is attached below the model's feet is no part of its body.
        let feet = asset.rest_bounds().min.dot(up).max(bounds.min.dot(up));
        let body = skull.max.dot(up) - feet;
        (whole > 0.0 && body > 0.0).then(|| Proportions { skull: skull.size().dot(up) / whole, body: body / whole })
    }

    /// The proportions that a shot's named size adapts to. None for a model that has its own node for its eyes.
    pub fn proportions_for_shots(self, id: NodeId) -> Option<Proportions> {
        self.scene.eyes_in_skull(id)?;
        self.body_proportions(id)
    }

    pub fn head_top(self, id: NodeId) -> HeadTop {
        let eyes = self.eye_positions(id);
        let bounds = self.rest_bounds(id);
        if bounds.is_empty() {
            return HeadTop { position: eyes.posed, stature: 0.0 };
        }
        let share = self.body_proportions(id).map_or(1.0, |proportions| proportions.body);
        let steady_top =
            self.scene.body_matrix(id).transform_point3(bounds.point_at_height(self.scene[id].up(), share));
        // The top stays as far above the eyes as it is at rest, so it follows a crouch.
        let above_eyes = (steady_top.y - eyes.steady.y).max(0.0);
        HeadTop { position: eyes.posed + DVec3::Y * above_eyes, stature: share * self.height(id) }
    }

    /// Where the actor's eyes are, as it is posed. This is cheaper than [`Self::eye_positions`].
    pub fn eye_point(self, id: NodeId) -> DVec3 {
        let id = self.scene.owner_of_eyes(id);
        let place = self.scene.eyes_of(id).place;
        self.posed_eyes(place).unwrap_or_else(|| self.rest_eyes(id, place) + self.scene.root_motion(id))
    }

    pub fn eye_positions(self, id: NodeId) -> EyePositions {
        let id = self.scene.owner_of_eyes(id);
        let place = self.scene.eyes_of(id).place;
        let steady = self.rest_eyes(id, place) + self.scene.root_motion(id);
        EyePositions { posed: self.posed_eyes(place).unwrap_or(steady), steady }
    }

    /// Where the actor's eyes would be in the world with no clip playing. None of its bones is posed for this.
    pub fn eyes_at_rest(self, id: NodeId) -> DVec3 {
        let id = self.scene.owner_of_eyes(id);
        self.rest_eyes(id, self.scene.eyes_of(id).place)
    }

    /// None if no bone moves them.
    #[inline]
    fn posed_eyes(self, place: EyePlace) -> Option<DVec3> {
        match place {
            EyePlace::AtNode { node, .. } => Some(self.scene.position(node)),
            EyePlace::InSkull(eyes) => Some(self.scene.point_in_world(Some(eyes.head), eyes.in_head)),
            EyePlace::ByHeight => None,
        }
    }

    #[inline]
    fn rest_eyes(self, id: NodeId, place: EyePlace) -> DVec3 {
        let in_actor = match place {
            EyePlace::AtNode { at_rest, .. } => return self.scene.point_in_world(Some(id), at_rest),
            EyePlace::InSkull(eyes) => eyes.in_model,
            // A stand-in is at this height too, but only as the actor was when a script last asked for its eyes.
            EyePlace::ByHeight => self.eyes_by_height(id),
        };
        self.scene.world_matrix(id).transform_point3(in_actor)
    }
}
