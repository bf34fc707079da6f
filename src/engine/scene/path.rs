//! A path in the scene: where its points come from, and its curve in the world.

use std::rc::Rc;

use glam::{DAffine3, DQuat};

use super::{Cache, Node, Scene};
use crate::engine::assets::{Model, Topology};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::path::{Curve, CurveKind, Knot, Outline};
use crate::engine::value::{NodeId, Plain, Target, Text, Value};

/// One of a path's `points`. A plain point is in the path's own space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waypoint {
    pub at: Target,
    pub rotation: Option<DQuat>,
    pub roll: f64,
}

impl Plain for Waypoint {
    fn value(&self) -> Value {
        Value::record([("position", self.at.value()), ("rotation", self.rotation.value()), ("roll", self.roll.value())])
    }

    fn parse(value: &Value) -> Result<Waypoint> {
        if !matches!(value, Value::Record(_)) || !value.field("x").is_nil() {
            return Ok(Waypoint { at: value.to()?, rotation: None, roll: 0.0 });
        }
        value.only(&["position", "rotation", "roll"])?;
        let at = value.option("position")?.ok_or_else(|| invalid!("a point needs a position"))?;
        Ok(Waypoint { at, rotation: value.option("rotation")?, roll: value.option("roll")?.unwrap_or(0.0) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum PathSource {
    Points(Rc<[Waypoint]>),
    Root(NodeId),
    File { file: Text, object: Option<Text>, outline: Rc<Outline> },
}

impl PathSource {
    /// The nodes that it depends on.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let points = if let PathSource::Points(points) = self { &points[..] } else { &[] };
        let root = if let PathSource::Root(root) = self { Some(*root) } else { None };
        points.iter().filter_map(|point| point.at.node()).chain(root)
    }

    /// The path in a model: the one mesh that it has, or the one named `object`.
    pub fn from_model(file: Text, model: &Model, object: Option<Text>) -> Result<PathSource> {
        // An OBJ's groups are one object with their parent. Those that have none are one object together.
        let filled = || (0..model.nodes.len()).filter(|node| !model.nodes[*node].mesh.is_empty());
        let loose = filled().find(|node| model.nodes[*node].is_group && model.nodes[*node].parent.is_none());
        let whole =
            |at: usize| if model.nodes[at].is_group { model.nodes[at].parent.or(loose).unwrap_or(at) } else { at };
        let groups = filled().filter(|_| object.is_some());
        let meshes = Vec::from_iter(filled().map(whole).chain(groups).collect::<std::collections::BTreeSet<_>>());
        let names = || meshes.iter().map(|node| &*model.nodes[*node].name);
        let chosen = match (&object, &meshes[..]) {
            (Some(name), _) => {
                names().position(|n| n == &**name).ok_or_else(|| Error::unknown("object", name, names()))
            }
            (None, [_]) => Ok(0),
            (None, []) => Err(invalid!("it has no mesh; in Blender, convert the curve or export its loose edges")),
            (None, _) => Err(invalid!(
                "it has several objects; set `object` to one of {:?}",
                names().take(12).collect::<Vec<_>>()
            )),
        };
        let index = meshes[chosen.map_err(|cause| Error::file(&file, cause))?];
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        let mut edges = Vec::new();
        let members = filled().filter(|at| *at == index || whole(*at) == index);
        for primitive in members.flat_map(|at| model.nodes[at].mesh.iter()) {
            let base = positions.len() as u32;
            positions.extend(&primitive.positions);
            triangles.extend(primitive.triangles().iter().map(|corners| corners.map(|corner| base + corner)));
            if primitive.topology == Topology::Lines {
                edges.extend(primitive.indices.as_chunks::<2>().0.iter().map(|ends| ends.map(|end| base + end)));
            }
        }
        let mut outline = Outline::of_mesh(&positions, &triangles, &edges)
            .map_err(|cause| Error::file(&file, format!("'{}' is no path: {cause}", model.nodes[index].name)))?;
        let place = model.rest_places()[index];
        outline.knots.iter_mut().for_each(|knot| *knot = knot.placed(&place, DQuat::IDENTITY));
        Ok(PathSource::File { file, object, outline: Rc::new(outline) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct PathBody {
    pub source: PathSource,
    pub curve: CurveKind,
    /// None for what the file's faces say.
    pub closed: Option<bool>,
    pub show: bool,
    pub hide_waypoints: bool,
    built: Cache<Built>,
}

/// A curve, and all that it was made from.
struct Built {
    curve: Rc<Curve>,
    shape: (CurveKind, bool, DAffine3),
    source: PathSource,
    /// Present where nodes are among the points, which can move without the path's knowing.
    moving: Option<Vec<Knot>>,
}

impl PathBody {
    pub fn new(source: PathSource) -> PathBody {
        let (curve, built) = Default::default();
        PathBody { source, curve, closed: None, show: false, hide_waypoints: true, built }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.unwrap_or(matches!(&self.source, PathSource::File { outline, .. } if outline.closed))
    }
}

impl Scene {
    fn knots(&self, id: NodeId, path: &PathBody) -> Vec<Knot> {
        let (place, turn) = self.placed_between(id, 1.0);
        let of_node = |id: NodeId| {
            self.work.charge_budget(10);
            Knot { rotation: self.heading(id), ..Knot::at(self.position(id)) }
        };
        match &path.source {
            PathSource::File { outline, .. } => outline.knots.iter().map(|knot| knot.placed(&place, turn)).collect(),
            PathSource::Root(root) => {
                let children = self.get(*root).into_iter().flat_map(Node::children).copied();
                children
                    .filter(|child| self[*child].path().is_none() && !self[*child].stands_for_eyes)
                    .map(of_node)
                    .collect()
            }
            PathSource::Points(points) => (points.iter())
                .filter_map(|point| {
                    let knot = match self.living(Some(point.at))? {
                        Target::Node(id) => of_node(id),
                        Target::Point(at) => Knot::at(at).placed(&place, turn),
                    };
                    Some(Knot {
                        rotation: point.rotation.map_or(knot.rotation, |own| turn * own),
                        roll: point.roll,
                        ..knot
                    })
                })
                .collect(),
        }
    }

    /// The path's curve in the world, made again only if something that shapes it has changed.
    pub fn curve(&self, id: NodeId) -> Option<Rc<Curve>> {
        let path = self.get(id)?.path()?;
        let shape = (path.curve, path.is_closed(), self.place(id));
        let mut built = path.built.0.borrow_mut();
        let same_source = |built: &Built| match (&built.source, &path.source) {
            (PathSource::Points(a), PathSource::Points(b)) => Rc::ptr_eq(a, b),
            (PathSource::File { outline: a, .. }, PathSource::File { outline: b, .. }) => Rc::ptr_eq(a, b),
            (a, b) => a == b,
        };
        if let Some(built) = built.as_ref().filter(|built| built.shape == shape && same_source(built))
            && built.moving.as_ref().is_none_or(|knots| *knots == self.knots(id, path))
        {
            return Some(built.curve.clone());
        }
        let knots = self.knots(id, path);
        let moves = match &path.source {
            PathSource::Points(points) => points.iter().any(|point| point.at.node().is_some()),
            other => matches!(other, PathSource::Root(_)),
        };
        let moving = moves.then(|| knots.clone());
        self.work.charge_budget(300 * knots.len());
        let curve = Rc::new(Curve::new(knots, shape.0, shape.1));
        *built = Some(Built { curve: curve.clone(), shape, source: path.source.clone(), moving });
        Some(curve)
    }

    /// The curve of a node that a script gave as a path, which must be fit to travel.
    pub fn usable_curve(&self, id: NodeId) -> Result<Rc<Curve>> {
        let curve =
            self.curve(id).ok_or_else(|| invalid!("'{}' is a {}, not a path", self[id].name, self[id].kind()))?;
        ensure!(curve.knots.len() > 1, "a path needs two different points, and '{}' has fewer", self[id].name);
        Ok(curve)
    }

    /// Whether the node is, or lies below, a waypoint that its path hides.
    pub fn is_waypoint(&self, id: NodeId) -> bool {
        let hides = |path: &NodeId| {
            let Some(PathBody { source: PathSource::Root(root), hide_waypoints: true, .. }) = self[*path].path() else {
                return false;
            };
            id != *root && self.is_within(id, *root)
        };
        self.paths.iter().any(hides)
    }
}
