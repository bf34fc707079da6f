//! A path in the scene, and its curve in the world, which is rebuilt only when something that shapes it has changed.

use std::rc::Rc;

use glam::{DAffine3, DQuat};

use super::{Cache, Node, PathSource, Scene, Waypoint};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::math::Pose;
use crate::engine::path::{Curve, CurveKind, Knot};
use crate::engine::value::{NodeId, Target};

/// What reading one waypoint's node, and building the curve for one knot, cost the script's budget, in Lua
/// instructions.
const WAYPOINT_COST: usize = 10;
const KNOT_COST: usize = 300;

/// The body of a path's node.
#[derive(Debug, Clone, PartialEq)]
pub struct PathBody {
    pub source: PathSource,
    pub curve: CurveKind,
    /// None to leave it to the file's mesh.
    pub closed: Option<bool>,
    /// Whether the curve is drawn.
    pub show: bool,
    /// Whether the children of a [`PathSource::Root`] are left out of pictures and casts.
    pub hide_waypoints: bool,
    built: Cache<BuiltCurve>,
}

/// A curve, and all that it was made from.
struct BuiltCurve {
    curve: Rc<Curve>,
    kind: CurveKind,
    is_closed: bool,
    /// The path's own pose, and its parent's world matrix. These are quicker to get than its own matrix.
    placement: (Pose, Option<DAffine3>),
    source: PathSource,
    /// The knots, kept only if some come from nodes. Those can move while the path itself stays the same.
    movable_knots: Option<Vec<Knot>>,
}

impl PathBody {
    pub fn new(source: PathSource) -> PathBody {
        PathBody {
            source,
            curve: CurveKind::default(),
            closed: None,
            show: false,
            hide_waypoints: true,
            built: Cache::default(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.unwrap_or(matches!(&self.source, PathSource::File { mesh, .. } if mesh.closed))
    }
}

impl Scene {
    /// The path's curve in the world. None if the node is no path.
    pub fn curve(&self, id: NodeId) -> Option<Rc<Curve>> {
        let path = self.get(id)?.path()?;
        let kind = path.curve;
        let is_closed = path.is_closed();
        let placement = (self.local(id), self[id].parent.map(|parent| self.world_matrix(parent)));
        let mut cache = path.built.borrow_mut();
        if let Some(built) = cache.as_ref()
            && built.kind == kind
            && built.is_closed == is_closed
            && built.placement == placement
            && built.source.is_identical(&path.source)
            && built.movable_knots.as_ref().is_none_or(|knots| *knots == self.knots(id, path))
        {
            return Some(built.curve.clone());
        }

        let knots = self.knots(id, path);
        let depends_on_nodes = path.source.nodes().next().is_some();
        let movable_knots = depends_on_nodes.then(|| knots.clone());
        self.work.charge_budget(KNOT_COST * knots.len());
        let curve = Rc::new(Curve::new(knots, kind, is_closed));
        let source = path.source.clone();
        *cache = Some(BuiltCurve { curve: curve.clone(), kind, is_closed, placement, source, movable_knots });
        Some(curve)
    }

    /// The curve of a node that a script gave as a path, or an error if nothing can travel along it.
    pub fn usable_curve(&self, id: NodeId) -> Result<Rc<Curve>> {
        let curve =
            self.curve(id).ok_or_else(|| invalid!("'{}' is a {}, not a path", self[id].name, self[id].kind()))?;
        ensure!(curve.knots.len() > 1, "a path needs two different points, and '{}' has fewer", self[id].name);
        Ok(curve)
    }

    /// The path's knots, in the world.
    fn knots(&self, id: NodeId, path: &PathBody) -> Vec<Knot> {
        let matrix = self.world_matrix(id);
        let rotation = self.rotation(id);
        match &path.source {
            PathSource::File { mesh, .. } => {
                mesh.knots.iter().map(|knot| knot.transformed(&matrix, rotation)).collect()
            }
            PathSource::Root(root) => {
                let children = self.get(*root).map_or(&[][..], Node::children);
                let is_waypoint = |child: &&NodeId| self[**child].path().is_none() && !self[**child].stands_for_eyes;
                children.iter().filter(is_waypoint).map(|child| self.knot_at_node(*child)).collect()
            }
            PathSource::Points(points) => {
                points.iter().filter_map(|point| self.knot_at_waypoint(point, &matrix, rotation)).collect()
            }
        }
    }

    fn knot_at_node(&self, id: NodeId) -> Knot {
        self.work.charge_budget(WAYPOINT_COST);
        Knot { rotation: self.heading(id), ..Knot::at(self.position(id)) }
    }

    /// None if the waypoint is a node that has been destroyed.
    fn knot_at_waypoint(&self, waypoint: &Waypoint, path_matrix: &DAffine3, path_rotation: DQuat) -> Option<Knot> {
        let mut knot = match self.living(Some(waypoint.at))? {
            Target::Node(id) => self.knot_at_node(id),
            Target::Point(point) => Knot::at(point).transformed(path_matrix, path_rotation),
        };
        if let Some(rotation) = waypoint.rotation {
            knot.rotation = path_rotation * rotation;
        }
        knot.roll = waypoint.roll;
        Some(knot)
    }

    /// Whether the node is, or lies below, a waypoint that its path hides.
    pub fn is_waypoint(&self, id: NodeId) -> bool {
        if self[id].parent().is_none() {
            return false;
        }
        self.paths.iter().any(|path| match self[*path].path() {
            Some(PathBody { source: PathSource::Root(root), hide_waypoints: true, .. }) => {
                id != *root && self.is_within(id, *root)
            }
            _ => false,
        })
    }
}
