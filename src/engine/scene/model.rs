//! A model in the scene: one node for the model itself, and below it a *part* for each node of the model's file.

use std::f64::consts::FRAC_1_SQRT_2;
use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::posture::Postures;
use super::{Body, Camera, Node, Scene};
use crate::engine::assets::{Assets, Lamp, Model, ModelNode};
use crate::engine::error::{Result, invalid};
use crate::engine::limits;
use crate::engine::value::{NodeId, Target, Text, choice};

/// Degrees.
const DEFAULT_GAZE_LIMIT: f64 = 70.0;

choice!(
    /// The axis of its own that a model faces along.
    Front { PlusZ = "+z", MinusZ = "-z", PlusX = "+x", MinusX = "-x", PlusY = "+y", MinusY = "-y" }
);

impl Front {
    /// The rotation that turns -Z onto this axis.
    pub(super) fn rotation(self) -> DQuat {
        DQuat::from_array(match self {
            Front::PlusZ => [0.0, 1.0, 0.0, 0.0],
            Front::MinusZ => [0.0, 0.0, 0.0, 1.0],
            Front::PlusX => [0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2],
            Front::MinusX => [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2],
            Front::PlusY => [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2],
            Front::MinusY => [0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0],
        })
    }

    /// A model that faces along Y has Z for its up.
    pub fn up(self) -> DVec3 {
        if matches!(self, Front::PlusY | Front::MinusY) { DVec3::Z } else { DVec3::Y }
    }
}

/// The body of a model's own node.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelBody {
    pub source: ModelSource,
    pub asset: Rc<Model>,
    /// Whether casts hit it.
    pub solid: bool,
    pub front: Front,
    /// What its head turns toward.
    pub gaze: Option<Target>,
    /// The furthest that its head turns, in degrees.
    pub gaze_limit: f64,
    /// The scene's node for each of the asset's.
    pub parts: Rc<[NodeId]>,
    pub(super) postures: Postures,
}

impl ModelBody {
    /// The factor on the intensity of the lights in the model's file.
    pub fn light_scale(&self) -> f64 {
        self.source.light_scale.or(self.asset.light_scale).unwrap_or(1.0)
    }

    /// The parent that the file gives one of its nodes. `model` is the id of the model's own node.
    pub(super) fn parent_in_file(&self, model: NodeId, source: &ModelNode) -> NodeId {
        source.parent.map_or(model, |index| self.parts[index])
    }
}

/// The options that a model was loaded with.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelSource {
    pub file: Text,
    /// The name and the file of each clip that is loaded from another file.
    pub clip_files: Vec<(Text, Text)>,
    /// None for the file's own.
    pub light_scale: Option<f64>,
}

/// What ties a node to the model file that it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// The model's own node.
    pub model: NodeId,
    pub asset: Rc<Model>,
    /// Its place among the asset's nodes.
    pub index: usize,
    /// The weights of its mesh's morphs.
    pub weights: Vec<f64>,
}

impl Part {
    /// The node as the file has it.
    pub fn source(&self) -> &ModelNode {
        &self.asset.nodes[self.index]
    }
}

/// A camera in a model's file starts disabled, so that it does not take over the view.
fn body_of_part(source: &ModelNode, light_scale: f64) -> Body {
    if let Some(lens) = &source.lens {
        Body::Camera(Box::new(Camera { lens: lens.clone(), enabled: false, ..Camera::default() }))
    } else if let Some(lamp) = &source.lamp {
        let intensity = (lamp.intensity * light_scale).min(limits::MAGNITUDE);
        Body::Light(Box::new(Lamp { intensity, ..lamp.clone() }))
    } else {
        Body::Empty
    }
}

impl Scene {
    /// Adds a model's node, with a part under it for each node of its file.
    pub fn add_model(&mut self, name: Text, source: ModelSource, assets: &Assets) -> Result<NodeId> {
        let asset = assets.model_with_clip_files(&source.file, &source.clip_files)?;
        self.require_room_for(1 + asset.nodes.len())?;
        let body = ModelBody {
            source,
            asset: asset.clone(),
            solid: true,
            front: if asset.faces_back { Front::MinusZ } else { Front::PlusZ },
            gaze: None,
            gaze_limit: DEFAULT_GAZE_LIMIT,
            parts: Rc::default(),
            postures: Postures::default(),
        };
        let light_scale = body.light_scale();
        let model = self.add(Node::new(name, Body::Model(Box::new(body))))?;

        let mut parts = Vec::new();
        for (index, in_file) in asset.nodes.iter().enumerate() {
            let id = self.add(Node {
                local: in_file.pose,
                part: Some(Part { model, asset: asset.clone(), index, weights: in_file.weights.clone() }),
                visible: !in_file.is_hidden,
                ..Node::new(in_file.name.clone(), body_of_part(in_file, light_scale))
            })?;
            // A file's nodes come after their parents.
            let parent = in_file.parent.map_or(model, |parent| parts[parent]);
            self.link(id, Some(parent));
            parts.push(id);
        }
        if let Some(body) = self.node_mut(model).model_mut() {
            body.parts = parts.into();
        }
        Ok(model)
    }

    /// The node's model, or an error that ends "only a model has `feature`".
    pub fn require_model(&self, id: NodeId, feature: &str) -> Result<&ModelBody> {
        let node = &self[id];
        node.model().ok_or_else(|| invalid!("'{}' is a {}, and only a model has {feature}", node.name(), node.kind()))
    }

    /// The scene's node for one of the nodes in a model's file, unless it has been destroyed.
    pub fn part(&self, model: NodeId, index: usize) -> Option<NodeId> {
        let part = *self.get(model)?.model()?.parts.get(index)?;
        self.get(part).is_some().then_some(part)
    }

    /// The model that a part came with, unless that has been destroyed.
    pub(super) fn model_of(&self, part: &Part) -> Option<&ModelBody> {
        self.get(part.model)?.model()
    }
}
