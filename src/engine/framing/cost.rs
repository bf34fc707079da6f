//! How poor one moment of a shot is, for choosing among the framings that it could take.

use glam::{DVec2, DVec3};

use super::ShotMeasure;
use crate::engine::scene::Filter;
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// What a moment costs in which the shot is spoilt. Clutter costs from 0 to about 1.
pub const SPOILT: f64 = 2.0;
/// What it costs if the subjects have their backs to the camera, if their crowns are cut off, and if the picture is
/// full of foreground.
const TURNED_AWAY: f64 = 0.4;
const CROPPED: f64 = 0.4;
const FOREGROUND: f64 = 1.0;
/// What it costs to be too near to a prop, or to whoever holds it.
const TOO_NEAR: f64 = 1.0;
/// The foreground is what lies within this share of the subject's distance.
const NEAR: f64 = 0.55;
/// A wall is higher than an actor by at least this share of its stature.
const WALL_OVER_CROWN: f64 = 0.2;
const COLUMNS: [f64; 6] = [0.08, 0.25, 0.42, 0.58, 0.75, 0.92];
const ROWS: [f64; 4] = [0.12, 0.35, 0.6, 0.85];

pub fn cost_of(look: &ShotMeasure, world: &World) -> f64 {
    let scene = &world.scene;
    let eye = look.viewpoint.state.position;
    let count = look.subjects.len().max(1) as f64;
    let Some(clutter) = look.clutter(world) else {
        // Of two spoilt framings, the better has more room for the camera to move in to.
        let blocked = look.subjects.iter().map(|subject| {
            let filter = Filter { layers: look.viewpoint.state.layers, ignore: subject.actor.as_slice() };
            let hit = world.casts.cast(scene, subject.point, eye, 0.0, filter);
            hit.map_or(0.0, |hit| 1.0 - hit.distance / eye.distance(subject.point).max(1e-9))
        });
        return SPOILT * (1.0 + blocked.sum::<f64>() / count);
    };
    if look.subjects.iter().filter_map(|subject| subject.actor).any(|actor| is_over_wall(look, world, actor)) {
        return 2.0 * SPOILT;
    }
    let measure = look.viewpoint.measure(scene);
    let of_actor = |actor: NodeId| match scene.head(actor) {
        Some(_) => {
            let toward = (eye - scene.position(actor)).with_y(0.0).normalize_or_zero();
            TURNED_AWAY * f64::from((scene.heading(actor) * DVec3::NEG_Z).dot(toward) < -0.25)
        }
        None => TOO_NEAR * f64::from(eye.distance(measure.centre(actor)) < measure.prop_distance(actor)),
    };
    let actors = look.subjects.iter().filter_map(|subject| subject.actor).map(of_actor).sum::<f64>() / count;
    let cropped = CROPPED * f64::from(look.cropped(scene).is_some());
    (clutter + actors + cropped + FOREGROUND * foreground(look, world, true)).min(0.9 * SPOILT)
}

/// Whether the camera looks in at an actor over a wall, as from outside a room that has no roof.
fn is_over_wall(look: &ShotMeasure, world: &World, actor: NodeId) -> bool {
    let eye = look.viewpoint.state.position;
    let (crown, stature) = look.viewpoint.measure(&world.scene).crown(actor);
    let filter = Filter { layers: look.viewpoint.state.layers, ignore: &[actor] };
    let is_blocked = |rise: f64| {
        let from = crown + DVec3::Y * rise * stature;
        from.y < eye.y && world.casts.cast(&world.scene, from, eye.with_y(from.y), 0.0, filter).is_some()
    };
    is_blocked(0.0) && is_blocked(WALL_OVER_CROWN)
}

/// The share of the picture that is taken by things near the camera. Floors, ceilings, and walls that run away from
/// it are not counted, and the shot's own actors only if `counts_actors`.
pub fn foreground(look: &ShotMeasure, world: &World, counts_actors: bool) -> f64 {
    let scene = &world.scene;
    let state = &look.viewpoint.state;
    let Some(camera) = look.viewpoint.camera.and_then(|id| scene.camera(id)) else { return 0.0 };
    let actors: Vec<NodeId> = world.cameras.stages_of(camera).flat_map(|it| it.about().actors).copied().collect();
    let filter = Filter { layers: state.layers, ignore: if counts_actors { &[] } else { &actors } };
    let depth = look.subjects.iter().map(|it| -state.see(it.point).z).fold(0.0, f64::max);
    let measure = look.viewpoint.measure(scene);
    let knee = |actor: NodeId| scene.position(actor).y + measure.rise_to(actor, 0.15).unwrap_or_default();
    let knees = look.subjects.iter().filter_map(|it| it.actor).map(knee).fold(f64::INFINITY, f64::min);
    let is_taken = |spot: &DVec2| {
        let spot = (spot - 0.5) * look.viewpoint.room + 0.5;
        let [from, to] = [state.optics.near, NEAR * depth].map(|depth| state.point_at(spot, depth));
        world.casts.cast(scene, from, to, 0.0, filter).is_some_and(|hit| {
            let is_side_wall = hit.normal.y.abs() < 0.1 && hit.normal.dot(state.forward()).abs() < 0.5;
            hit.position.y > knees && hit.normal.y > -0.95 && !is_side_wall
        })
    };
    let spots = COLUMNS.into_iter().flat_map(|x| ROWS.map(|y| DVec2::new(x, y)));
    spots.filter(is_taken).count() as f64 / (COLUMNS.len() * ROWS.len()) as f64
}
