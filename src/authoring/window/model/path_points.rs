//! A path's points, by hand: where they are, and the edits that move, add and remove one.

use egui::Pos2;
use glam::DVec3;

use crate::authoring::window::desk::{Desk, rounded};
use crate::authoring::window::lua;
use crate::authoring::window::player::Player;
use crate::authoring::window::pointer::Pane;
use crate::authoring::writeback::{Change, Literal};
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::scene::{PathSource, Waypoint};
use crate::engine::value::{Kind, NodeId, Plain, Target, Value};
use crate::engine::world::World;

/// A path's points as they were given, in its own space.
pub const PROPERTY: &str = "own_points";
/// The pieces that a path is drawn in, and the most points that get a handle.
const PIECES: u32 = 240;
const MOST: usize = 1000;

fn given(world: &World, id: NodeId) -> &[Waypoint] {
    match world.scene.get(id).and_then(|node| node.path()).map(|path| &path.source) {
        Some(PathSource::Points(points)) if points.len() <= MOST => points,
        _ => &[],
    }
}

/// In the world. A path from a file or from nodes under a root has none.
pub fn all(world: &World, id: NodeId) -> Vec<DVec3> {
    let place = |point: &Waypoint| match world.scene.living(Some(point.at)) {
        Some(Target::Point(at)) => world.scene.place(id).transform_point3(at),
        other => other.map_or(DVec3::NAN, |node| world.scene.locate(node)),
    };
    given(world, id).iter().map(place).collect()
}

/// Each point that it is drawn through, with its place along the curve, which counts the path's points.
fn samples(world: &World, id: NodeId) -> Option<Vec<(f64, DVec3)>> {
    let curve = world.scene.usable_curve(id).ok()?;
    let places = (0..=PIECES).map(|piece| curve.segments() * f64::from(piece) / f64::from(PIECES));
    Some(places.map(|place| (place, curve.position(place))).collect())
}

pub fn line(world: &World, pane: &Pane, id: NodeId) -> Option<Vec<Pos2>> {
    Some(samples(world, id)?.into_iter().filter_map(|(_, at)| pane.show(at)).collect())
}

/// The dotted path to a point's place in the constructor's options.
pub fn path_to(player: &Player, owner: &Owner, point: usize) -> String {
    let has_more = Desk::made(player, owner).is_some_and(|made| {
        made.options
            .field("points")
            .items()
            .is_ok_and(|all| all.get(point).is_some_and(|it| !it.field("position").is_nil()))
    });
    format!("points.{}{}", point + 1, if has_more { ".position" } else { "" })
}

fn local(world: &World, id: NodeId, at: DVec3) -> Value {
    rounded("position", &world.scene.place(id).inverse().transform_point3(at).value())
}

/// The path's points, with one of them elsewhere.
pub fn moved(world: &World, id: NodeId, point: usize, to: DVec3) -> Result<Value> {
    let mut points = given(world, id).to_vec();
    let to = local(world, id, to).to()?;
    points.get_mut(point).into_iter().for_each(|point| point.at = to);
    Ok(points.value())
}

/// The owner, and a place in the world as a literal in the path's space.
fn literal(world: &World, id: NodeId, at: DVec3) -> Option<(Owner, Literal)> {
    let literal = Literal::parse(&lua::value(world, Kind::Vec3, &local(world, id, at))).ok()?;
    Some((Owner::Node(world.scene[id].name().clone()), literal))
}

/// Writes where the draft has a point.
pub fn write(id: NodeId, point: usize, player: &mut Player, desk: &mut Desk) {
    desk.refresh(player);
    match desk.preview().and_then(|world| literal(world, id, *all(world, id).get(point)?)) {
        Some((owner, at)) => desk.change(player, &owner, &[(path_to(player, &owner, point), Change::Adjust(at))]),
        None => desk.drop_draft(),
    }
}

/// Adds a point where the pointer is on the path, and returns its place.
pub fn add(pane: &Pane, at: Pos2, id: NodeId, player: &mut Player, desk: &mut Desk) -> Option<usize> {
    let world = player.playback.world();
    let gap = |sample: &(f64, DVec3)| pane.show(sample.1).map_or(f32::MAX, |it| it.distance(at));
    let (place, nearest) = samples(&world, id)?.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    let before = (place as usize).min(given(&world, id).len().checked_sub(1)?);
    let (owner, new) = literal(&world, id, nearest)?;
    drop(world);
    desk.change(player, &owner, &[(format!("points.{}", before + 1), Change::Follow(new))]);
    Some(before + 1)
}

pub fn remove(owner: &Owner, point: usize, player: &mut Player, desk: &mut Desk) {
    desk.change(player, owner, &[(format!("points.{}", point + 1), Change::Remove)]);
}
