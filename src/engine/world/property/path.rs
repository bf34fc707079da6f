//! A path's properties.

use super::table::{Holder, Table, derived, field, hidden, holder, node_id, read_only, set_at_creation, stored};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::path::CurveKind;
use crate::engine::scene::{PathBody, PathSource, Waypoint};
use crate::engine::value::{Kind, Object, Plain, Value};
use crate::engine::world::World;

holder!(
    PathBody,
    |world, object| world.scene[node_id(object)].path(),
    world.scene.node_mut(node_id(object)).path_mut()
);

pub static PATH: Table = &[
    derived("points", Kind::Other, points_in_world, set_points).writing("own_points"),
    hidden("own_points", points_as_given, set_points),
    stored("root", Kind::Optional(&Kind::Node), root, set_root),
    set_at_creation("file", |world, object| match &PathBody::of(world, object).source {
        PathSource::File { file, .. } => file.value(),
        _ => Value::Nil,
    }),
    set_at_creation("object", |world, object| match &PathBody::of(world, object).source {
        PathSource::File { object: name, .. } => name.value(),
        _ => Value::Nil,
    }),
    field!(PathBody, "curve", Kind::Choice(CurveKind::NAMES), curve),
    stored(
        "closed",
        Kind::Optional(&Kind::Bool),
        |world, object| PathBody::of(world, object).is_closed().value(),
        |world, object, value| {
            PathBody::of_mut(world, object).closed = value.to()?;
            Ok(())
        },
    ),
    field!(PathBody, "show", Kind::Bool, show),
    field!(PathBody, "hide_waypoints", Kind::Bool, hide_waypoints),
    read_only("length", |world, object| world.scene.curve(node_id(object)).map(|curve| curve.length()).value()),
];

fn points_in_world(world: &World, object: Object) -> Value {
    let Some(curve) = world.scene.curve(node_id(object)) else { return Value::List(Vec::new()) };
    Value::List(curve.knots.iter().map(|knot| knot.position.value()).collect())
}

fn points_as_given(world: &World, object: Object) -> Value {
    match &PathBody::of(world, object).source {
        PathSource::Points(points) => points.to_vec().value(),
        _ => Value::Nil,
    }
}

/// Nil leaves the path's source as it is.
fn set_points(world: &mut World, object: Object, value: &Value) -> Result<()> {
    if value.is_nil() {
        return Ok(());
    }
    ensure!(value.items()?.len() <= limits::PATH_POINTS, "over the limit of {} points", limits::PATH_POINTS);
    let points: Vec<Waypoint> = value.to()?;
    ensure!(points.iter().any(|point| point.at != points[0].at), "a path needs two different points");
    PathBody::of_mut(world, object).source = PathSource::Points(points.into());
    Ok(())
}

fn root(world: &World, object: Object) -> Value {
    match PathBody::of(world, object).source {
        PathSource::Root(root) => root.value(),
        _ => Value::Nil,
    }
}

/// Nil leaves the path's source as it is.
fn set_root(world: &mut World, object: Object, value: &Value) -> Result<()> {
    if let Some(root) = value.to()? {
        PathBody::of_mut(world, object).source = PathSource::Root(root);
    }
    Ok(())
}

/// Checks that a new path's options have given it a source. Any other object passes.
pub fn check(world: &World, object: Object) -> Result<()> {
    let Object::Node(id) = object else { return Ok(()) };
    let Some(path) = world.scene[id].path() else { return Ok(()) };
    let has_no_source = matches!(&path.source, PathSource::Points(points) if points.is_empty());
    ensure!(!has_no_source, "a path takes one of points, root and file");
    Ok(())
}
