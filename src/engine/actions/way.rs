//! The way that a walk takes: round solids, and over the ground. It is chosen as the walk begins.

use std::cell::RefCell;

use glam::DVec3;

use super::Slot;
use crate::engine::math::{lerp, rotation, smoothstep};
use crate::engine::path::route::{self, Mover};
use crate::engine::scene::Filter;
use crate::engine::value::{NodeId, Object};
use crate::engine::world::World;

/// The metres from the feet to the top of the head of a node that has no height.
const USUAL_STATURE: f64 = 1.7;
/// These are shares of a walker's stature: half the width of a person, the highest step that it climbs, the deepest
/// that it steps down, the distance between two looks at the ground, and the distance over which it turns a corner.
const GIRTH: f64 = 0.15;
const STEP: f64 = 0.2;
const DROP: f64 = 0.4;
const STRIDE: f64 = 0.16;
const CORNER: f64 = 0.6;
/// The most looks at the ground along one straight line.
const LOOKS: f64 = 500.0;
/// Metres below its feet within which a walker finds ground.
const DEEPEST: f64 = 1000.0;
/// In radii: the room that a way round leaves if it can, and the room that it squeezes through otherwise.
const ROOMY: f64 = 1.3;
const TIGHT: f64 = 0.6;
/// The radii before its mark in which a walker may touch things, as the chair that it is going to sit on.
const ARRIVAL: f64 = 1.5;

#[derive(Debug, Clone, PartialEq)]
pub struct Way {
    /// Its start, its turns and its end, all at y = 0.
    points: Vec<DVec3>,
    /// Metres that it keeps from the corners that it rounds.
    margin: f64,
    /// The metres over which the walker turns at each corner.
    corner: f64,
    /// The y of the walker's origin, at even distances from the start to the end.
    heights: Vec<f64>,
}

impl Way {
    /// On the level.
    pub fn length(&self) -> f64 {
        route::length(&self.points)
    }

    /// The point that it sets out toward.
    pub fn first_goal(&self) -> DVec3 {
        self.points[1]
    }

    /// Where the walker is at a share of the way.
    pub fn at(&self, share: f64) -> DVec3 {
        let last = self.heights.len() - 1;
        if share >= 1.0 {
            return self.points[self.points.len() - 1].with_y(self.heights[last]);
        }
        let place = share * last as f64;
        let height = lerp(self.heights[place as usize], self.heights[last.min(place as usize + 1)], place.fract());
        route::along(&self.points, self.margin, share).with_y(height)
    }

    /// The degrees about Y that its corners have turned the walker by, at a share of the way.
    pub fn turned(&self, share: f64) -> f64 {
        let whole = self.length();
        let mut distance = 0.0;
        let mut degrees = 0.0;
        for corner in self.points.windows(3) {
            distance += corner[0].distance(corner[1]);
            let start = (distance - self.corner / 2.0).max(0.0);
            let end = (distance + self.corner / 2.0).min(whole);
            let done = smoothstep((share * whole - start) / (end - start).max(1e-9));
            degrees += done * rotation::yaw_between(corner[1] - corner[0], corner[2] - corner[1]);
        }
        degrees
    }
}

/// A body on its way to a mark. The points that it deals in are those of its feet.
#[derive(Clone, Copy)]
struct Walker<'a> {
    world: &'a World,
    node: NodeId,
    mark: DVec3,
    stature: f64,
    radius: f64,
    /// The metres that it keeps its feet above the ground. None if it began with no ground below.
    hover: Option<f64>,
    /// The metres that it can step up.
    climb: f64,
    /// Whether a pit or a ledge stops it.
    fears_drops: bool,
    /// What it passes through. Things that turn out to be on the move are added as they are met.
    ignore: &'a RefCell<Vec<NodeId>>,
}

impl Walker<'_> {
    /// The y of the ground below a point.
    fn ground_below(&self, point: DVec3) -> Option<f64> {
        let filter = Filter { layers: u32::MAX, ignore: &[self.node] };
        let hit = self.world.casts.cast(&self.world.scene, point, point - DVec3::Y * DEEPEST, 0.0, filter)?;
        Some(hit.position.y).filter(|_| hit.distance > 1e-6)
    }

    /// Where its feet come down after one stride to the x and z of `to`, and whether there is a drop there.
    fn step(&self, from: DVec3, to: DVec3) -> (DVec3, bool) {
        let level = to.with_y(from.y);
        let rise = self.climb.max(level.distance(from));
        let Some(ground) = self.ground_below(level + DVec3::Y * rise) else { return (level, self.hover.is_some()) };
        let Some(hover) = self.hover else { return (level.with_y(ground.max(from.y)), false) };
        // One that hovers passes over whatever is too high to step onto.
        let height = Some(ground + hover).filter(|height| *height <= from.y + rise).unwrap_or(from.y);
        (level.with_y(height), hover < self.stature && height < from.y - rise.max(DROP * self.stature))
    }

    fn strides(&self, distance: f64) -> u32 {
        (distance / (STRIDE * self.stature)).ceil().clamp(1.0, LOOKS) as u32
    }

    /// Whether a sphere is stopped by something that is going to stay where it is.
    fn is_stopped(&self, from: DVec3, to: DVec3, radius: f64) -> bool {
        let World { scene, casts, .. } = self.world;
        loop {
            let hit = casts.cast(scene, from, to, radius, Filter { layers: u32::MAX, ignore: &self.ignore.borrow() });
            let Some(hit) = hit else { return false };
            let mut lineage = std::iter::successors(hit.node, |id| scene[*id].parent());
            // A walker moves along with what carries it, so the walls of a ship count.
            let moving = lineage.find(|id| !scene.is_within(self.node, *id) && self.world.is_being_moved(*id));
            let Some(moving) = moving else { return true };
            self.ignore.borrow_mut().push(moving);
        }
    }

    /// The same for its body, as a stack of spheres above the height of a step.
    fn is_blocked(&self, from: DVec3, to: DVec3) -> bool {
        let lowest = STEP * self.stature + self.radius;
        let rise = (self.stature - self.radius - lowest).max(0.0);
        let gaps = (rise / (2.0 * self.radius)).ceil().min(3.0);
        (0..=gaps as u32).any(|index| {
            let up = DVec3::Y * (lowest + rise * f64::from(index) / gaps.max(1.0));
            self.is_stopped(from + up, to + up, self.radius)
        })
    }

    /// The start and the turns of a way to its mark.
    fn find_way(self, feet: DVec3) -> Option<Vec<DVec3>> {
        if self.can_finish(feet) {
            return Some(vec![feet]);
        }
        let cell = self.radius.max(0.1 * self.stature);
        let roomy = route::search(feet, self.mark, cell, &Walker { radius: ROOMY * self.radius, ..self });
        if roomy.is_whole {
            return Some(roomy.points);
        }
        let tight = Walker { radius: TIGHT * self.radius, fears_drops: false, ..self };
        let found = route::search(feet, self.mark, cell, &tight);
        // A mark that lies within a solid is still reached from the nearest place outside it.
        let is_beside_mark = |last: &DVec3| {
            let low = self.mark.with_y(last.y + STEP * self.stature + tight.radius);
            let high = self.mark.with_y(last.y + self.stature);
            let is_taken = self.is_stopped(high, low, tight.radius) || self.is_stopped(low, high, tight.radius);
            let holder = self.world.scene.holding(low, Filter { layers: u32::MAX, ignore: &[self.node] });
            (is_taken || holder.is_some()) && (*last - self.mark).with_y(0.0).length() < self.stature
        };
        (found.is_whole || found.points.last().is_some_and(is_beside_mark)).then_some(found.points)
    }
}

impl Mover for Walker<'_> {
    fn travel(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let strides = self.strides((to - from).with_y(0.0).length());
        // One cast of the body serves for a whole stretch of level ground.
        let mut stretch = from;
        let mut feet = from;
        for stride in 1..=strides {
            let (next, has_drop) = self.step(feet, from.lerp(to, f64::from(stride) / f64::from(strides)));
            if has_drop && self.fears_drops {
                return None;
            }
            if (next.y - stretch.y).abs() > 0.1 * STEP * self.stature {
                if (stretch != feet && self.is_blocked(stretch, feet)) || self.is_blocked(feet, next) {
                    return None;
                }
                stretch = next;
            }
            feet = next;
        }
        (stretch == feet || !self.is_blocked(stretch, feet)).then_some(feet)
    }

    fn can_finish(&self, from: DVec3) -> bool {
        let short = self.mark.with_y(from.y).move_towards(from, ARRIVAL * self.radius);
        let feet = if short.distance(from) < 1e-6 { Some(from) } else { self.travel(from, short) };
        let head = feet.map(|feet| feet + DVec3::Y * 0.8 * self.stature);
        head.is_some_and(|head| {
            let end = self.mark.with_y(head.y);
            head.distance(end) < 1e-6 || !self.is_stopped(head, end, 0.0)
        })
    }
}

impl World {
    /// Whether a walk, a follower or a tween is changing a node's own pose.
    fn is_being_moved(&self, id: NodeId) -> bool {
        let pose = ["position", "rotation"].map(|name| Slot::Property(Object::Node(id), name.into()));
        let mut holders = pose.into_iter().chain([Slot::Follow(id)]).filter_map(|slot| self.actions.holder_of(&slot));
        holders.any(|action| self.actions.is_running(action))
    }

    /// The metres from a node's feet to the top of its head, and half the width of its body.
    fn stature_and_radius(&self, node: NodeId) -> (f64, f64) {
        let measure = self.scene.measure();
        let (_, stature) = measure.crown(node);
        if stature < 1e-6 {
            return (USUAL_STATURE, GIRTH * USUAL_STATURE);
        }
        let place = self.scene.place(node);
        let size = measure.rest_bounds(node).size();
        let across = (0..3).filter(|axis| self.scene[node].up()[*axis] == 0.0);
        let narrowest = across.map(|axis| size[axis] * place.matrix3.col(axis).length()).fold(f64::MAX, f64::min);
        // The box round a person at rest holds a brim, a cloak or outstretched arms, or else is only as deep as the chest.
        let radius = if self.scene.head(node).is_some() { GIRTH * stature } else { narrowest / 2.0 };
        (stature, radius.max(0.05 * stature))
    }

    /// A node's way to the x and z of a mark. `goal` is the node at that mark, which is not in the way.
    pub fn plan_way(&self, node: NodeId, mark: DVec3, goal: Option<NodeId>, avoids: bool) -> Way {
        let (stature, radius) = self.stature_and_radius(node);
        let origin = self.scene.position(node);
        let ignore = RefCell::new([node].into_iter().chain(goal).collect());
        let mut walker = Walker {
            world: self,
            node,
            mark,
            stature,
            radius,
            hover: None,
            climb: STEP * stature,
            fears_drops: false,
            ignore: &ignore,
        };

        // A shape may stand half sunk in the floor. Its feet are then taken to be on that floor.
        let sole = origin.y + self.scene.measure().rise_to(node, 0.0).unwrap_or_default();
        let ground = walker.ground_below(origin.with_y(sole + 0.55 * stature));
        let feet = origin.with_y(ground.map_or(sole, |ground| ground.max(sole)));
        walker.hover = ground.map(|ground| feet.y - ground);
        walker.fears_drops = walker.ground_below(mark.with_y(mark.y.max(feet.y) + stature)).is_some();

        let found = if avoids { walker.find_way(feet) } else { None };
        let is_found = found.is_some();
        let turns = found.unwrap_or_else(|| vec![feet]);
        let mut points: Vec<DVec3> = turns.into_iter().chain([mark]).map(|point| point.with_y(0.0)).collect();
        if points.len() > 2 && points[points.len() - 2].distance(mark.with_y(0.0)) < 1e-3 {
            points.swap_remove(points.len() - 2);
        }
        let mut way = Way { points, margin: radius, corner: CORNER * stature, heights: vec![origin.y] };
        let strides = walker.strides(way.length());
        let mut last = feet;
        for stride in 1..=strides {
            let next = route::along(&way.points, way.margin, f64::from(stride) / f64::from(strides));
            // A way with rounded corners may meet a stair one step higher up than the search did.
            let is_on_way = is_found && (next - mark).with_y(0.0).length() > ARRIVAL * radius;
            let climb = if is_on_way { 2.0 * walker.climb } else { walker.climb };
            (last, _) = Walker { climb, ..walker }.step(last, next);
            way.heights.push(origin.y + ((last.y - feet.y) * 1e6).round() / 1e6);
        }
        // A search is bounded, and a heavy set must not be taken for a script that never ends.
        self.scene.work.clear();
        way
    }
}
