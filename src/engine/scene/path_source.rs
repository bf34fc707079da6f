//! Where a path's points come from: a list in the script, the children of a node, or a mesh in a file.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::DQuat;

use crate::engine::assets::{Model, Topology};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::path::MeshPath;
use crate::engine::value::{NodeId, Plain, Target, Text, Value};

/// The most names of objects that an error lists.
const MAX_LISTED_OBJECTS: usize = 12;

/// One of a path's `points`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waypoint {
    /// A node, or a point in the path's own space.
    pub at: Target,
    pub rotation: Option<DQuat>,
    /// Degrees about the direction of travel.
    pub roll: f64,
}

impl Plain for Waypoint {
    fn value(&self) -> Value {
        Value::record([("position", self.at.value()), ("rotation", self.rotation.value()), ("roll", self.roll.value())])
    }

    fn parse(value: &Value) -> Result<Waypoint> {
        // A table with an `x` is a vector.
        let is_table_of_options = matches!(value, Value::Record(_)) && value.field("x").is_nil();
        if !is_table_of_options {
            return Ok(Waypoint { at: value.to()?, rotation: None, roll: 0.0 });
        }
        value.check_option_names(&["position", "rotation", "roll"])?;
        let at = value.option("position")?.ok_or_else(|| invalid!("a point needs a position"))?;
        Ok(Waypoint { at, rotation: value.option("rotation")?, roll: value.option("roll")?.unwrap_or(0.0) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum PathSource {
    Points(Rc<[Waypoint]>),
    /// The children of this node.
    Root(NodeId),
    File {
        file: Text,
        object: Option<Text>,
        mesh: Rc<MeshPath>,
    },
}

impl PathSource {
    /// The nodes that it depends on.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let points = if let PathSource::Points(points) = self { &points[..] } else { &[] };
        let root = if let PathSource::Root(root) = self { Some(*root) } else { None };
        points.iter().filter_map(|point| point.at.node()).chain(root)
    }

    /// Whether two sources are known to be the same, without comparing their points.
    pub(super) fn is_identical(&self, other: &PathSource) -> bool {
        match (self, other) {
            (PathSource::Points(a), PathSource::Points(b)) => Rc::ptr_eq(a, b),
            (PathSource::File { mesh: a, .. }, PathSource::File { mesh: b, .. }) => Rc::ptr_eq(a, b),
            (a, b) => a == b,
        }
    }

    /// The path in a model: the one mesh that it has, or the one named `object`.
    pub fn from_model(file: Text, model: &Model, object: Option<Text>) -> Result<PathSource> {
        let objects = Objects::of(model);
        let chosen = objects.choose(object.as_deref()).map_err(|cause| Error::file(&file, cause))?;
        let name = &model.nodes[chosen].name;
        let mut mesh =
            objects.path_of(chosen).map_err(|cause| Error::file(&file, format!("'{name}' is no path: {cause}")))?;
        let matrix = model.rest_transforms()[chosen];
        for knot in &mut mesh.knots {
            *knot = knot.transformed(&matrix, DQuat::IDENTITY);
        }
        Ok(PathSource::File { file, object, mesh: Rc::new(mesh) })
    }
}

/// A model's meshes, gathered into the objects that a modeller sees. Each is known by the index of a node.
///
/// The groups of an OBJ file belong to the object that is their parent. Those with no parent are one object together.
struct Objects<'a> {
    model: &'a Model,
    /// The nodes that have a mesh.
    meshes: Vec<usize>,
    first_parentless_group: Option<usize>,
}

impl Objects<'_> {
    fn of(model: &Model) -> Objects<'_> {
        let nodes = &model.nodes;
        let meshes: Vec<usize> = (0..nodes.len()).filter(|index| !nodes[*index].mesh.is_empty()).collect();
        let first_parentless_group =
            meshes.iter().copied().find(|index| nodes[*index].is_group && nodes[*index].parent.is_none());
        Objects { model, meshes, first_parentless_group }
    }

    fn object_of(&self, mesh: usize) -> usize {
        let node = &self.model.nodes[mesh];
        if node.is_group { node.parent.or(self.first_parentless_group).unwrap_or(mesh) } else { mesh }
    }

    /// The object or the single group of this name. With no name, the only object.
    fn choose(&self, name: Option<&str>) -> Result<usize> {
        let name_of = |index: &usize| &*self.model.nodes[*index].name;
        let mut choices: BTreeSet<usize> = self.meshes.iter().map(|mesh| self.object_of(*mesh)).collect();
        if let Some(name) = name {
            choices.extend(&self.meshes);
            let named = choices.iter().copied().find(|index| name_of(index) == name);
            return named.ok_or_else(|| Error::unknown("object", name, choices.iter().map(name_of)));
        }
        if choices.len() > 1 {
            let names: Vec<&str> = choices.iter().map(name_of).take(MAX_LISTED_OBJECTS).collect();
            return Err(invalid!("it has several objects; set `object` to one of {names:?}"));
        }
        choices
            .pop_first()
            .ok_or_else(|| invalid!("it has no mesh; in Blender, convert the curve or export its loose edges"))
    }

    /// Joins an object's meshes into one, and finds the path that it describes.
    fn path_of(&self, object: usize) -> Result<MeshPath> {
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        let mut edges = Vec::new();
        let members = self.meshes.iter().filter(|mesh| **mesh == object || self.object_of(**mesh) == object);
        for primitive in members.flat_map(|mesh| self.model.nodes[*mesh].mesh.iter()) {
            let base = positions.len() as u32;
            positions.extend(&primitive.positions);
            triangles.extend(primitive.triangles().iter().map(|corners| corners.map(|corner| base + corner)));
            if primitive.topology == Topology::Lines {
                let (lines, _) = primitive.indices.as_chunks::<2>();
                edges.extend(lines.iter().map(|ends| ends.map(|end| base + end)));
            }
        }
        MeshPath::of_mesh(&positions, &triangles, &edges)
    }
}
