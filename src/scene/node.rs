//! A node, and the bodies that it can have.

use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::{PathBody, Shape};
use crate::assets::{Chan, Lamp, Model, ModelNode, RotationOrder};
use crate::camera::{Correction, Exposure, Lens};
use crate::math::{Pose, Time};
use crate::value::{NodeId, StageId, Target, Text, choice};

#[derive(Debug, Clone)]
pub struct Node {
    pub(super) name: Text,
    pub tag: Option<Text>,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    pub visible: bool,
    /// None for its parent's.
    pub layer: Option<u8>,
    pub(super) local: Pose,
    /// The tick in which it last moved, and its pose before that tick.
    pub(super) moved: (u64, Pose),
    /// Counts its teleports, so that whatever trails it can tell that there has been one.
    pub(super) jumps: u32,
    pub aim: Aim,
    pub body: Body,
    pub part: Option<Part>,
    /// Whether it is the stand-in that `eyes` made.
    pub stands_for_eyes: bool,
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
            moved: (0, Pose::default()),
            jumps: 0,
            aim: Aim::default(),
            body,
            part: None,
            stands_for_eyes: false,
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

    pub fn local(&self) -> &Pose {
        &self.local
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

    /// Turns -Z onto the axis that it faces along, if that is another.
    pub fn facing(&self) -> Option<DQuat> {
        self.model().map(|model| model.front.rotation())
    }

    pub fn has_surface(&self) -> bool {
        self.shape().is_some() || self.part.as_ref().is_some_and(|part| !part.source().mesh.is_empty())
    }
}

#[derive(Debug, Clone)]
pub enum Body {
    Empty,
    Shape(Box<Shape>),
    Model(Box<ModelBody>),
    Light(Box<Lamp>),
    Camera(Box<Camera>),
    Path(Box<PathBody>),
}

macro_rules! bodies {
    ($($get:ident $get_mut:ident $variant:ident $type:ty),*) => {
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

bodies! {
    shape shape_mut Shape Shape, model model_mut Model ModelBody, light light_mut Light Lamp,
    camera camera_mut Camera Camera, path path_mut Path PathBody
}

/// What a node keeps facing.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    /// Set through [`super::Scene::set_aim`], which keeps the list of aiming nodes.
    pub(super) target: Option<Target>,
    /// In the target's own axes.
    pub offset: DVec3,
    pub damping: f64,
    pub level: bool,
    pub trail: Option<AimTrail>,
}

impl Aim {
    pub fn target(&self) -> Option<Target> {
        self.target
    }
}

/// A damped aim's memory of the last tick.
#[derive(Debug, Clone, Copy)]
pub struct AimTrail {
    pub tick: u64,
    pub jumps: u32,
    /// The pitch and yaw that faced the target, and how far behind them it stayed.
    pub goal: DVec3,
    pub lag: DVec3,
}

choice!(Front { PlusZ = "+z", MinusZ = "-z", PlusX = "+x", MinusX = "-x", PlusY = "+y", MinusY = "-y" });

impl Front {
    fn rotation(self) -> DQuat {
        let half = std::f64::consts::FRAC_1_SQRT_2;
        DQuat::from_array(match self {
            Front::PlusZ => [0.0, 1.0, 0.0, 0.0],
            Front::MinusZ => [0.0, 0.0, 0.0, 1.0],
            Front::PlusX => [0.0, -half, 0.0, half],
            Front::MinusX => [0.0, half, 0.0, half],
            Front::PlusY => [half, 0.0, 0.0, half],
            Front::MinusY => [-half, 0.0, 0.0, half],
        })
    }
}

#[derive(Debug, Clone)]
pub struct ModelBody {
    pub file: Text,
    pub asset: Rc<Model>,
    pub solid: bool,
    pub front: Front,
    /// The scene's node for each of the asset's.
    pub parts: Rc<[NodeId]>,
}

/// What ties a node to the model file that it came from.
#[derive(Debug, Clone)]
pub struct Part {
    pub model: NodeId,
    pub asset: Rc<Model>,
    pub index: usize,
    pub weights: Vec<f64>,
}

impl Part {
    pub fn source(&self) -> &ModelNode {
        &self.asset.nodes[self.index]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Focus {
    Distance(f64),
    On(Target),
}

/// A .chan file that drives a camera.
#[derive(Debug, Clone)]
pub struct ChanPlayer {
    pub file: Text,
    pub chan: Rc<Chan>,
    pub order: RotationOrder,
}

#[derive(Debug, Clone)]
pub struct Camera {
    pub lens: Lens,
    pub exposure: Exposure,
    pub depth_of_field: bool,
    pub focus: Option<Focus>,
    pub layers: u32,
    pub enabled: bool,
    /// Rises each time that any camera is turned on; 0 if this one never was.
    pub turned_on: i64,
    pub priority: f64,
    /// The framing that `shots` gave it, which runs before its rig.
    pub shot: Option<StageId>,
    /// Whether each clip plane is still its shot's to choose.
    pub picks_near: bool,
    pub picks_far: bool,
    pub rig: Vec<StageId>,
    pub roll: f64,
    pub subject: Option<Target>,
    /// The tick that it is for, and the offset.
    pub correction: (u64, Correction),
    /// The last time that its rig ran, and the count of teleports that it had seen by then.
    pub rigged: Option<(Time, u32)>,
    /// The last epoch in which `avoid` pulled it in.
    pub dodged: u64,
    pub player: Option<ChanPlayer>,
    pub fps: f64,
    /// The `file:line` that made it.
    pub source: Text,
}

impl Camera {
    /// In the order that they run.
    pub fn stages(&self) -> impl Iterator<Item = StageId> {
        self.shot.into_iter().chain(self.rig.iter().copied())
    }
}

impl Default for Camera {
    fn default() -> Camera {
        Camera {
            lens: Lens::default(),
            exposure: Exposure::default(),
            depth_of_field: false,
            focus: None,
            layers: u32::MAX,
            enabled: true,
            turned_on: 0,
            priority: 0.0,
            shot: None,
            picks_near: false,
            picks_far: false,
            rig: Vec::new(),
            roll: 0.0,
            subject: None,
            correction: (0, Correction::NONE),
            rigged: None,
            dodged: 0,
            player: None,
            fps: 24.0,
            source: Text::default(),
        }
    }
}
