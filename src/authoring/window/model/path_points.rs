//! A path's points: where they are, and the changes of the source that move, add and remove one.
//!
//! An `index` counts from 0. In an option's path, such as `points.1`, the same point counts from 1.

use glam::DVec3;

use super::draft::rounded;
use super::source::OptionChange;
use crate::authoring::window::lua;
use crate::authoring::window::player::Player;
use crate::authoring::writeback::{Change, Literal};
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::scene::{PathSource, Waypoint};
use crate::engine::value::{Kind, NodeId, Plain, Target, Value};
use crate::engine::world::World;

/// The property that holds a path's points as they were given, in the path's own space.
pub const PROPERTY: &str = "own_points";
/// A path is drawn as this many straight pieces.
const PIECES: u32 = 240;
/// A path with more points than this has none that can be dragged.
const MAX_POINTS: usize = 1000;

/// A point that a path is drawn through.
pub struct Sample {
    /// How far along the curve it is: 0 at the path's first point, 1 at its second, and so on.
    pub parameter: f64,
    pub position: DVec3,
}

/// The points that can be dragged. A path from a file, or from the nodes under a root, has none.
fn waypoints(world: &World, path: NodeId) -> &[Waypoint] {
    let Some(path) = world.scene.get(path).and_then(|node| node.path()) else { return &[] };
    match &path.source {
        PathSource::Points(points) if points.len() <= MAX_POINTS => points,
        _ => &[],
    }
}

/// Where those points are in the world. It is empty for a node that is no path.
pub fn positions(world: &World, path: NodeId) -> Vec<DVec3> {
    let position = |waypoint: &Waypoint| match world.scene.living(Some(waypoint.at)) {
        Some(Target::Point(point)) => world.scene.world_matrix(path).transform_point3(point),
        Some(node) => world.scene.locate(node),
        None => DVec3::NAN,
    };
    waypoints(world, path).iter().map(position).collect()
}

/// Returns None for a node that has no curve.
pub fn samples(world: &World, path: NodeId) -> Option<Vec<Sample>> {
    let curve = world.scene.usable_curve(path).ok()?;
    let sample = |piece: u32| {
        let parameter = curve.segments() * f64::from(piece) / f64::from(PIECES);
        Sample { parameter, position: curve.position(parameter) }
    };
    Some((0..=PIECES).map(sample).collect())
}

/// The value of [`PROPERTY`] with one point at another position in the world.
pub fn with_point_at(world: &World, path: NodeId, index: usize, position: DVec3) -> Result<Value> {
    let mut points = waypoints(world, path).to_vec();
    let target = to_path_space(world, path, position).to()?;
    if let Some(point) = points.get_mut(index) {
        point.at = target;
    }
    Ok(points.value())
}

/// Where a point's position is among the constructor's options. A point is a bare position, or a table that has one.
pub fn position_option(player: &Player, owner: &Owner, index: usize) -> String {
    if let Some(constructor) = player.constructor_of(owner)
        && let Ok(points) = constructor.options.field("points").items()
        && let Some(point) = points.get(index)
        && !point.field("position").is_nil()
    {
        return format!("{}.position", point_option(index));
    }
    point_option(index)
}

/// The change that puts a point where `preview` has it.
pub fn move_change(player: &Player, preview: &World, path: NodeId, index: usize) -> Option<OptionChange> {
    let position = *positions(preview, path).get(index)?;
    let change = Change::Adjust(position_literal(preview, path, position)?);
    let owner = Owner::Node(preview.scene[path].name().clone());
    Some(OptionChange { path: position_option(player, &owner, index), owner, change })
}

/// The index of the last point at or before a sample.
pub fn index_before(world: &World, path: NodeId, sample: &Sample) -> Option<usize> {
    let last_index = waypoints(world, path).len().checked_sub(1)?;
    Some((sample.parameter as usize).min(last_index))
}

/// The change that adds a point after the one at `index`.
pub fn insert_change(world: &World, path: NodeId, index: usize, position: DVec3) -> Option<OptionChange> {
    let change = Change::InsertAfter(position_literal(world, path, position)?);
    let owner = Owner::Node(world.scene[path].name().clone());
    Some(OptionChange { owner, path: point_option(index), change })
}

pub fn remove_change(owner: Owner, index: usize) -> OptionChange {
    OptionChange { owner, path: point_option(index), change: Change::Remove }
}

fn point_option(index: usize) -> String {
    format!("points.{}", index + 1)
}

/// A position in the world, in the path's own space and rounded.
fn to_path_space(world: &World, path: NodeId, position: DVec3) -> Value {
    let local = world.scene.world_matrix(path).inverse().transform_point3(position);
    rounded("position", &local.value())
}

fn position_literal(world: &World, path: NodeId, position: DVec3) -> Option<Literal> {
    Literal::parse(&lua::expression(world, Kind::Vec3, &to_path_space(world, path, position))).ok()
}
