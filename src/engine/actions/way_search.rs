//! Chooses a walk's way as the walk begins: round solids and pits, and over the ground.

use std::cell::RefCell;

use glam::DVec3;

use super::way::Way;
use crate::engine::path::route::{self, Mover};
use crate::engine::scene::{Casts, Filter, Scene};
use crate::engine::value::NodeId;

/// Metres from the feet to the top of the head, for a node that has no height.
const USUAL_STATURE: f64 = 1.7;
/// Metres below its feet within which a walker finds ground.
const DEEPEST_GROUND: f64 = 1000.0;
/// The most times that the ground is sampled along one straight line.
const MAX_STRIDES: f64 = 500.0;
/// The most gaps in the stack of spheres that stands for the body.
const MAX_SPHERE_GAPS: f64 = 3.0;
/// Metres within which the last corner is taken to be the mark itself.
const SAME_AS_MARK: f64 = 1e-3;

// These are shares of the walker's stature.
/// Half the width of a person, and the least that any body is taken to have.
const PERSON_RADIUS: f64 = 0.15;
const SMALLEST_RADIUS: f64 = 0.05;
const HIGHEST_STEP: f64 = 0.2;
const DEEPEST_DROP: f64 = 0.4;
/// The distance between two samples of the ground.
const STRIDE: f64 = 0.16;
/// A rise that is less than this counts as level ground.
const LEVEL_TOLERANCE: f64 = 0.1 * HIGHEST_STEP;
/// The distance over which the walker turns a corner.
const TURNING_DISTANCE: f64 = 0.6;
/// The side of the smallest cell of the search's grid.
const SMALLEST_CELL: f64 = 0.1;
/// The height at which nothing may lie between the walker and its mark, at the end.
const HEAD_HEIGHT: f64 = 0.8;
/// How deep in the floor a shape may stand. It is over half, for a shape whose centre is on the floor.
const DEEPEST_SUNK: f64 = 0.55;

// These are multiples of the walker's radius.
/// The room that a way round leaves if it can, and the room that it squeezes through otherwise.
const ROOMY: f64 = 1.3;
const TIGHT: f64 = 0.6;
/// Within this of its mark a walker may touch things, such as the chair that it is going to sit on.
const ARRIVAL: f64 = 1.5;

/// What the search needs to know of the world.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub scene: &'a Scene,
    pub casts: &'a dyn Casts,
    /// Whether an action is moving a node. Such a node is not in the way.
    pub is_moving: &'a dyn Fn(NodeId) -> bool,
}

/// A node's way to the x and z of a mark. It goes straight unless it `avoids` things, or if there is no way round.
///
/// `passable` is a node at the mark, which is not in the way.
pub(super) fn plan_way(
    surroundings: Terrain,
    node: NodeId,
    mark: DVec3,
    passable: Option<NodeId>,
    avoids: bool,
) -> Way {
    let scene = surroundings.scene;
    let BodySize { stature, radius } = BodySize::of(scene, node);
    let origin = scene.position(node);
    let ignored = RefCell::new(std::iter::once(node).chain(passable).collect());
    let mut walker = Walker {
        surroundings,
        node,
        mark,
        stature,
        radius,
        hover: None,
        climb: HIGHEST_STEP * stature,
        avoids_drops: false,
        ignored: &ignored,
    };

    // A shape may stand half sunk in the floor. Its feet are then taken to be on that floor.
    let sole = origin.y + scene.measure().rise_to(node, 0.0).unwrap_or_default();
    let ground = walker.ground_below(origin.with_y(sole + DEEPEST_SUNK * stature));
    let feet = origin.with_y(ground.map_or(sole, |ground| ground.max(sole)));
    walker.hover = ground.map(|ground| feet.y - ground);
    // A mark that has no ground below it can be reached only over a drop.
    walker.avoids_drops = walker.ground_below(mark.with_y(mark.y.max(feet.y) + stature)).is_some();

    let corners = if avoids { walker.search(feet) } else { None };
    let is_searched = corners.is_some();
    let mut way = Way {
        points: level_points(corners.unwrap_or_else(|| vec![feet]), mark),
        margin: radius,
        turning_distance: TURNING_DISTANCE * stature,
        heights: vec![origin.y],
    };
    walker.add_heights(&mut way, feet, is_searched);
    // A search is bounded, and a heavy set must not be taken for a script that never ends.
    scene.work.clear();
    way
}

/// A way's start and corners, and then its mark, all at y = 0.
fn level_points(corners: Vec<DVec3>, mark: DVec3) -> Vec<DVec3> {
    let mark = mark.with_y(0.0);
    let mut points: Vec<DVec3> = corners.into_iter().map(|corner| corner.with_y(0.0)).collect();
    if points.len() > 1 {
        points.pop_if(|last| last.distance(mark) < SAME_AS_MARK);
    }
    points.push(mark);
    points
}

/// In metres.
struct BodySize {
    /// From the feet to the top of the head.
    stature: f64,
    /// Half the width.
    radius: f64,
}

impl BodySize {
    fn of(scene: &Scene, node: NodeId) -> BodySize {
        let measure = scene.measure();
        let stature = measure.head_top(node).stature;
        if stature < 1e-6 {
            return BodySize { stature: USUAL_STATURE, radius: PERSON_RADIUS * USUAL_STATURE };
        }
        let place = scene.world_matrix(node);
        let size = measure.rest_bounds(node).size();
        let level_axes = (0..3).filter(|axis| scene[node].up()[*axis] == 0.0);
        let narrowest = level_axes.map(|axis| size[axis] * place.matrix3.col(axis).length()).fold(f64::MAX, f64::min);
        // A person's box is no guide: it holds a brim, a cloak or outstretched arms, or is only as deep as the chest.
        let radius = if scene.head(node).is_some() { PERSON_RADIUS * stature } else { narrowest / 2.0 };
        BodySize { stature, radius: radius.max(SMALLEST_RADIUS * stature) }
    }
}

/// A body on its way to a mark. Its methods take and give the positions of its feet.
#[derive(Clone, Copy)]
struct Walker<'a> {
    surroundings: Terrain<'a>,
    node: NodeId,
    mark: DVec3,
    stature: f64,
    radius: f64,
    /// The metres that it keeps its feet above the ground. None if it began with no ground below.
    hover: Option<f64>,
    /// The metres that it can step up.
    climb: f64,
    /// Whether a pit or a ledge stops it.
    avoids_drops: bool,
    /// What it passes through. Things that turn out to be on the move are added as they are met.
    ignored: &'a RefCell<Vec<NodeId>>,
}

/// Where one stride ends.
struct Footfall {
    position: DVec3,
    /// Whether there is a pit or a ledge there.
    is_drop: bool,
}

impl Walker<'_> {
    /// The start and the corners of a way to the mark. None if there is no such way.
    fn search(self, feet: DVec3) -> Option<Vec<DVec3>> {
        if self.can_finish(feet) {
            return Some(vec![feet]);
        }
        let cell = self.radius.max(SMALLEST_CELL * self.stature);
        let roomy = route::search(feet, self.mark, cell, &Walker { radius: ROOMY * self.radius, ..self });
        if roomy.reaches_goal {
            return Some(roomy.points);
        }
        let squeezing = Walker { radius: TIGHT * self.radius, avoids_drops: false, ..self };
        let tight = route::search(feet, self.mark, cell, &squeezing);
        let arrives =
            tight.reaches_goal || tight.points.last().is_some_and(|last| squeezing.is_beside_solid_mark(*last));
        if arrives { Some(tight.points) } else { None }
    }

    /// A mark that lies within a solid is still reached, from the nearest place outside it.
    fn is_beside_solid_mark(&self, feet: DVec3) -> bool {
        let low = self.mark.with_y(feet.y + HIGHEST_STEP * self.stature + self.radius);
        let high = self.mark.with_y(feet.y + self.stature);
        let touches_solid = self.is_stopped(high, low, self.radius) || self.is_stopped(low, high, self.radius);
        let around = self.surroundings.scene.solid_containing(low, Filter { layers: u32::MAX, ignore: &[self.node] });
        (touches_solid || around.is_some()) && (feet - self.mark).with_y(0.0).length() < self.stature
    }

    /// Follows the ground along a way that has only its first height so far.
    fn add_heights(&self, way: &mut Way, start: DVec3, is_searched: bool) {
        let first_height = way.heights[0];
        let strides = self.strides_in(way.length());
        let mut feet = start;
        for stride in 1..=strides {
            let next = way.level_position_at(f64::from(stride) / f64::from(strides));
            // A way with rounded corners may meet a stair one step higher up than the search did.
            let is_known_clear = is_searched && (next - self.mark).with_y(0.0).length() > ARRIVAL * self.radius;
            let climb = if is_known_clear { 2.0 * self.climb } else { self.climb };
            feet = Walker { climb, ..*self }.stride(feet, next).position;
            // Rounded to micrometres, so that level ground leaves the height exactly as it was.
            way.heights.push(first_height + ((feet.y - start.y) * 1e6).round() / 1e6);
        }
    }

    /// The y of the ground below a point.
    fn ground_below(&self, point: DVec3) -> Option<f64> {
        let Terrain { scene, casts, .. } = self.surroundings;
        let filter = Filter { layers: u32::MAX, ignore: &[self.node] };
        let hit = casts.cast(scene, point, point - DVec3::Y * DEEPEST_GROUND, 0.0, filter)?;
        // A hit at no distance means that the point is inside something.
        if hit.distance > 1e-6 { Some(hit.position.y) } else { None }
    }

    fn strides_in(&self, distance: f64) -> u32 {
        (distance / (STRIDE * self.stature)).ceil().clamp(1.0, MAX_STRIDES) as u32
    }

    /// One stride to the x and z of `to`.
    fn stride(&self, from: DVec3, to: DVec3) -> Footfall {
        let level = to.with_y(from.y);
        // A long stride may climb a slope of 45 degrees.
        let most_rise = self.climb.max(level.distance(from));
        let Some(ground) = self.ground_below(level + DVec3::Y * most_rise) else {
            return Footfall { position: level, is_drop: self.hover.is_some() };
        };
        let Some(hover) = self.hover else {
            return Footfall { position: level.with_y(ground.max(from.y)), is_drop: false };
        };
        // A walker that hovers passes over whatever is too high to step onto.
        let height = if ground + hover <= from.y + most_rise { ground + hover } else { from.y };
        let is_near_ground = hover < self.stature;
        let is_drop = is_near_ground && height < from.y - most_rise.max(DEEPEST_DROP * self.stature);
        Footfall { position: level.with_y(height), is_drop }
    }

    /// Whether a sphere is stopped by something that is going to stay where it is.
    fn is_stopped(&self, from: DVec3, to: DVec3, radius: f64) -> bool {
        let Terrain { scene, casts, is_moving } = self.surroundings;
        loop {
            let hit = casts.cast(scene, from, to, radius, Filter { layers: u32::MAX, ignore: &self.ignored.borrow() });
            let Some(hit) = hit else { return false };
            let mut node_and_parents = std::iter::successors(hit.node, |id| scene[*id].parent());
            // A walker moves along with what carries it, so the walls of a moving ship do stop it.
            match node_and_parents.find(|id| !scene.is_within(self.node, *id) && is_moving(*id)) {
                Some(moving) => self.ignored.borrow_mut().push(moving),
                None => return true,
            }
        }
    }

    /// The same for the whole body, as a stack of spheres above the height of a step.
    fn is_blocked(&self, from: DVec3, to: DVec3) -> bool {
        let lowest = HIGHEST_STEP * self.stature + self.radius;
        let to_highest = (self.stature - self.radius - lowest).max(0.0);
        let gaps = (to_highest / (2.0 * self.radius)).ceil().min(MAX_SPHERE_GAPS);
        (0..=gaps as u32).any(|sphere| {
            let up = DVec3::Y * (lowest + to_highest * f64::from(sphere) / gaps.max(1.0));
            self.is_stopped(from + up, to + up, self.radius)
        })
    }
}

impl Mover for Walker<'_> {
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let strides = self.strides_in((to - from).with_y(0.0).length());
        // One cast of the body serves for a whole run of level ground.
        let is_level_run_blocked = |start: DVec3, end: DVec3| start != end && self.is_blocked(start, end);
        let mut level_since = from;
        let mut feet = from;
        for stride in 1..=strides {
            let next = self.stride(feet, from.lerp(to, f64::from(stride) / f64::from(strides)));
            if next.is_drop && self.avoids_drops {
                return None;
            }
            if (next.position.y - level_since.y).abs() > LEVEL_TOLERANCE * self.stature {
                if is_level_run_blocked(level_since, feet) || self.is_blocked(feet, next.position) {
                    return None;
                }
                level_since = next.position;
            }
            feet = next.position;
        }
        if is_level_run_blocked(level_since, feet) { None } else { Some(feet) }
    }

    /// The body must get to just short of the mark. From there, only the head needs a clear line.
    fn can_finish(&self, from: DVec3) -> bool {
        let short_of_mark = self.mark.with_y(from.y).move_towards(from, ARRIVAL * self.radius);
        let feet = if short_of_mark.distance(from) < 1e-6 { Some(from) } else { self.travel(from, short_of_mark) };
        let Some(feet) = feet else { return false };
        let head = feet + DVec3::Y * HEAD_HEIGHT * self.stature;
        let above_mark = self.mark.with_y(head.y);
        head.distance(above_mark) < 1e-6 || !self.is_stopped(head, above_mark, 0.0)
    }
}
