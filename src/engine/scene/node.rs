//! A node, and the bodies that it can have.

use glam::{DQuat, DVec3};

use super::motion::Motion;
use super::{Camera, ModelBody, Part, PathBody, Shape};
use crate::engine::assets::Lamp;
use crate::engine::math::Pose;
use crate::engine::value::{NodeId, Target, Text};

/// A shape that is less opaque than this does not hide what is behind it.
const SEE_THROUGH_OPACITY: f64 = 0.6;

/// The fields that are private here are changed through `Scene`, which keeps its lists and indices in step with them.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub(super) name: Text,
    pub tag: Option<Text>,
    pub(super) parent: Option<NodeId>,
    /// In order of creation.
    pub(super) children: Vec<NodeId>,
    pub visible: bool,
    /// None for its parent's.
    pub layer: Option<u8>,
    /// Its pose relative to its parent. A part's lacks what its model's posture adds, so read it by [`super::Scene::local`].
    pub(super) local: Pose,
    pub(super) motion: Motion,
    pub aim: Aim,
    pub body: Body,
    /// Present if it came from a model's file.
    pub part: Option<Part>,
    /// Whether `Scene::eyes` made it, as a stand-in for the eyes of an actor that has no node for them.
    pub stands_for_eyes: bool,
    /// Whether a game spawned it, to stand for one of the game's own actors.
    pub is_spawned: bool,
}

impl Node {
    pub fn new(name: Text, body: Body) -> Node {
        Node {
            name,
            tag: None,
            parent: None,
            children: Vec::new(),
            visible: true,
            layer: None,
            local: Pose::default(),
            motion: Motion::default(),
            aim: Aim::default(),
            body,
            part: None,
            stands_for_eyes: false,
            is_spawned: false,
        }
    }

    pub fn name(&self) -> &Text {
        &self.name
    }

    pub fn parent(&self) -> Option<NodeId> {
        self.parent
    }

    pub fn children(&self) -> &[NodeId] {
        &self.children
    }

    /// The word for its body, as in `scene.box`.
    pub fn kind(&self) -> &'static str {
        match &self.body {
            Body::Empty => "empty",
            Body::Shape(shape) => shape.kind.name(),
            Body::Model(_) => "model",
            Body::Light(_) => "light",
            Body::Camera(_) => "camera",
            Body::Path(_) => "path",
        }
    }

    /// For a model, the rotation that turns -Z onto the axis that it faces along. Other nodes face along -Z.
    pub fn facing(&self) -> Option<DQuat> {
        self.model().map(|model| model.front.rotation())
    }

    /// The axis of its own that its height lies along.
    pub fn up(&self) -> DVec3 {
        self.model().map_or(DVec3::Y, |model| model.front.up())
    }

    /// Whether its stored pose is its pose in the world, as is so of most actors and cameras.
    #[inline]
    pub(super) fn is_plain_root(&self) -> bool {
        self.parent.is_none() && self.part.is_none()
    }

    /// Whether it is a camera or a light, whose direction a parent's scale does not distort.
    pub(super) fn is_rigid(&self) -> bool {
        matches!(self.body, Body::Camera(_) | Body::Light(_))
    }

    pub fn is_see_through(&self) -> bool {
        self.shape().is_some_and(|shape| shape.opacity * shape.color().0.w < SEE_THROUGH_OPACITY)
    }

    /// Whether it has a surface, or is a model.
    pub(super) fn has_geometry(&self) -> bool {
        self.has_surface() || self.model().is_some()
    }

    /// Whether it has triangles of its own: it is a shape, or a part with a mesh.
    pub fn has_surface(&self) -> bool {
        self.shape().is_some() || self.part.as_ref().is_some_and(|part| !part.source().mesh.is_empty())
    }
}

/// What kind of thing a node is, with the data of that kind.
#[derive(Debug, Clone, PartialEq)]
pub enum Body {
    Empty,
    Shape(Box<Shape>),
    Model(Box<ModelBody>),
    Light(Box<Lamp>),
    Camera(Box<Camera>),
    Path(Box<PathBody>),
}

/// Defines the two accessors for each kind of body. They return None for a node of another kind.
macro_rules! body_accessors {
    ($($get:ident, $get_mut:ident => $variant:ident($type:ty);)*) => {
        impl Node {$(
            pub fn $get(&self) -> Option<&$type> {
                if let Body::$variant(body) = &self.body { Some(body) } else { None }
            }

            pub fn $get_mut(&mut self) -> Option<&mut $type> {
                if let Body::$variant(body) = &mut self.body { Some(body) } else { None }
            }
        )*}
    };
}

body_accessors! {
    shape, shape_mut => Shape(Shape);
    model, model_mut => Model(ModelBody);
    light, light_mut => Light(Lamp);
    camera, camera_mut => Camera(Camera);
    path, path_mut => Path(PathBody);
}

/// What a node keeps facing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Aim {
    /// Set through [`super::Scene::set_aim`], which keeps the list of aiming nodes.
    pub(super) target: Option<Target>,
    /// From the target to the point that is faced, in the target's own axes.
    pub offset: DVec3,
    pub damping: f64,
    /// Whether the node turns only about Y.
    pub level: bool,
    pub trail: Option<AimTrail>,
}

impl Aim {
    pub fn target(&self) -> Option<Target> {
        self.target
    }
}

/// A damped aim's memory of the last tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AimTrail {
    pub epoch: u64,
    /// The count of teleports, of the node and of its target, that it had seen by then.
    pub teleports: u32,
    /// The pitch and yaw that faced the target, in degrees. None while the aim has no damping.
    pub goal: Option<DVec3>,
    /// How far behind those angles the node stayed.
    pub lag: DVec3,
}
