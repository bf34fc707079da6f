//! A node, and the bodies that it can have.

use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::motion::Motion;
use super::{PathBody, Shape};
use crate::engine::assets::{Chan, Lamp, Model, ModelNode, RotationOrder};
use crate::engine::lens::{Correction, Exposure, Lens};
use crate::engine::math::Pose;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, StageId, Target, Text, choice};

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub(super) name: Text,
    pub tag: Option<Text>,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    pub visible: bool,
    /// None for its parent's.
    pub layer: Option<u8>,
    pub(super) local: Pose,
    pub(super) motion: Motion,
    pub aim: Aim,
    pub body: Body,
    pub part: Option<Part>,
    /// Whether it is the stand-in that `eyes` made.
    pub stands_for_eyes: bool,
    /// Whether a game spawned it, to stand for one of its own actors.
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

    /// The axis of its own that its height lies along.
    pub fn up(&self) -> DVec3 {
        self.model().map_or(DVec3::Y, |model| model.front.up())
    }

    /// Whether it is a camera or a light, which no parent's scale bends.
    pub(super) fn is_rigid(&self) -> bool {
        matches!(self.body, Body::Camera(_) | Body::Light(_))
    }

    pub fn is_see_through(&self) -> bool {
        self.shape().is_some_and(|shape| shape.opacity * shape.color().0.w < 0.6)
    }

    pub fn has_surface(&self) -> bool {
        self.shape().is_some() || self.part.as_ref().is_some_and(|part| !part.source().mesh.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq)]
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
#[derive(Debug, Clone, Default, PartialEq)]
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
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AimTrail {
    pub epoch: u64,
    /// The count of teleports, of the node and of its target, that it had seen by then.
    pub teleports: u32,
    /// The pitch and yaw that faced the target, and how far behind them it stayed.
    pub goal: DVec3,
    pub lag: DVec3,
}

choice!(Front { PlusZ = "+z", MinusZ = "-z", PlusX = "+x", MinusX = "-x", PlusY = "+y", MinusY = "-y" });

impl Front {
    pub(super) fn rotation(self) -> DQuat {
        let half = std::f64::consts::FRAC_1_SQRT_2;
        DQuat::from_array(match self {
            Front::PlusZ => [0.0, 1.0, 0.0, 0.0],
            Front::MinusZ => [0.0, 0.0, 0.0, 1.0],
            Front::PlusX => [0.0, -half, 0.0, half],
            Front::MinusX => [0.0, half, 0.0, half],
            Front::PlusY => [half, 0.0, 0.0, half],
            Front::MinusY => [0.0, half, half, 0.0],
        })
    }

    /// A model that faces along Y has Z for its up.
    pub fn up(self) -> DVec3 {
        if matches!(self, Front::PlusY | Front::MinusY) { DVec3::Z } else { DVec3::Y }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelBody {
    pub recipe: Recipe,
    pub asset: Rc<Model>,
    pub solid: bool,
    pub front: Front,
    pub gaze: Option<Target>,
    /// In degrees.
    pub gaze_limit: f64,
    /// The scene's node for each of the asset's.
    pub parts: Rc<[NodeId]>,
}

impl ModelBody {
    pub fn light_scale(&self) -> f64 {
        self.recipe.light_scale.or(self.asset.light_scale).unwrap_or(1.0)
    }
}

/// What a model is made from.
#[derive(Debug, Clone, PartialEq)]
pub struct Recipe {
    pub file: Text,
    /// Each further clip's name and file.
    pub clip_files: Vec<(Text, Text)>,
    /// None for the file's own.
    pub light_scale: Option<f64>,
}

/// What ties a node to the model file that it came from.
#[derive(Debug, Clone, PartialEq)]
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
#[derive(Debug, Clone, PartialEq)]
pub struct ChanPlayer {
    pub file: Text,
    pub chan: Rc<Chan>,
    pub order: RotationOrder,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    pub lens: Lens,
    pub exposure: Exposure,
    pub depth_of_field: bool,
    pub motion_blur: bool,
    pub focus: Option<Focus>,
    pub layers: u32,
    pub enabled: bool,
    /// Rises each time that any camera is turned on; 0 if this one never was.
    pub turned_on: i64,
    pub priority: f64,
    /// The framing that `shots` gave it, which runs before its rig.
    pub shot: Option<StageId>,
    pub reframing: Reframing,
    /// Whether each clip plane is still its shot's to choose.
    pub picks_near: bool,
    pub picks_far: bool,
    pub rig: Vec<StageId>,
    pub roll: f64,
    pub subject: Option<Target>,
    /// The epoch that it is for, and the offset.
    pub correction: (u64, Correction),
    /// The last epoch in which its rig ran, and the count of teleports that it had seen by then.
    pub rigged: Option<(u64, u32)>,
    /// The last epoch in which `avoid` moved it at once.
    pub dodged: u64,
    /// The last epoch in which `avoid` was letting something go by.
    pub waited: u64,
    /// The last epoch in which `avoid` ran, and how far it had the camera moved.
    pub pulled: (u64, Correction),
    /// The last epoch in which it stood still because one of its stages has failed.
    pub held: u64,
    pub player: Option<ChanPlayer>,
    pub fps: f64,
    /// The `file:line` that made it.
    pub source: SourceLine,
}

/// What a shot chose as it went live: how far it left its own framing to keep clear of the set, and its side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reframing {
    /// The factor by which its lens is shorter.
    pub widening: f64,
    /// The factor by which it shows less, in a room that is too small for it at any lens.
    pub tightening: f64,
    /// Degrees.
    pub azimuth: f64,
    pub elevation: f64,
    /// Whether it looks over the left shoulder, where neither its `side` nor a line of action says.
    pub is_left: bool,
}

impl Default for Reframing {
    fn default() -> Reframing {
        Reframing { widening: 1.0, tightening: 1.0, azimuth: 0.0, elevation: 0.0, is_left: false }
    }
}

impl Reframing {
    pub fn is_own_framing(self) -> bool {
        self == Reframing { is_left: self.is_left, ..Reframing::default() }
    }
}

impl Camera {
    /// What has been added to its picture in this epoch's tick, if anything.
    pub fn correction_in(&self, epoch: u64) -> Option<Correction> {
        let (made, correction) = self.correction;
        (made == epoch).then_some(correction)
    }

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
            motion_blur: false,
            focus: None,
            layers: u32::MAX,
            enabled: true,
            turned_on: 0,
            priority: 0.0,
            shot: None,
            reframing: Reframing::default(),
            picks_near: false,
            picks_far: false,
            rig: Vec::new(),
            roll: 0.0,
            subject: None,
            correction: (0, Correction::NONE),
            rigged: None,
            dodged: 0,
            waited: 0,
            pulled: (0, Correction::NONE),
            held: 0,
            player: None,
            fps: 24.0,
            source: SourceLine::default(),
        }
    }
}
