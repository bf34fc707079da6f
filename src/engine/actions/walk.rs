//! Blocking: a walk to a mark, and a turn on the spot.

use glam::{DQuat, DVec3};

use super::way::Way;
use super::{Slot, Work};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Ease, Time, ramped, rotation, smoothstep, unwrap_angle};
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, Kind, NodeId, Object, Plain, Target, Value};
use crate::engine::world::World;

/// Seconds to get up to speed, and to stop.
const RAMP: f64 = 0.35;
/// Seconds of the first turn that are made on the move, and the same for the last turn.
const OVERLAPS: [f64; 2] = [0.45, 0.3];
/// Seconds for the last turn, whose angle is not known in advance.
const LAST_TURN: f64 = 0.9;

#[derive(Debug, Clone, PartialEq)]
pub struct Walk {
    pub node: NodeId,
    way: Way,
    pub speed: f64,
    pub face: Option<Target>,
    /// The heading that it set out with, in the world.
    heading: DQuat,
    /// Degrees about Y: from there to the way that it sets out, and from the way that it arrives to `face` as that last stood.
    first_turn: f64,
    pub last_turn: f64,
}

fn turning_time(degrees: f64) -> f64 {
    if degrees.abs() < 1e-6 { 0.0 } else { 0.3 + degrees.abs() / 240.0 }
}

/// The degrees about Y that would have something at `from`, with that heading, face a point.
fn turn_toward(from: DVec3, heading: DQuat, point: DVec3) -> f64 {
    let way = (point - from).with_y(0.0);
    if way.length() < 1e-6 { 0.0 } else { rotation::yaw_between(rotation::yaw_of(heading) * DVec3::NEG_Z, way) }
}

impl Walk {
    /// When the feet start and stop, in seconds.
    pub fn steps(&self) -> (f64, f64) {
        let start = (turning_time(self.first_turn) - OVERLAPS[0]).max(0.0);
        let distance = self.way.length();
        let cruise = distance / self.speed;
        (start, if distance < 1e-6 { start } else { start + cruise.max(RAMP) + RAMP })
    }

    fn last_turn_begins(&self) -> f64 {
        (self.steps().1 - OVERLAPS[1]).max(turning_time(self.first_turn))
    }

    fn seconds(&self) -> f64 {
        let turned = self.face.map_or(turning_time(self.first_turn), |_| self.last_turn_begins() + LAST_TURN);
        turned.max(self.steps().1)
    }

    pub fn place(&mut self, scene: &mut Scene, seconds: f64) {
        let (start, stop) = self.steps();
        let walked = (seconds - start).max(0.0);
        let whole = stop - start;
        let covered = match walked {
            _ if walked >= whole - 1e-8 => 1.0,
            _ if walked <= whole - RAMP => ramped(walked, RAMP) / (whole - RAMP),
            _ => 1.0 - ramped(whole - walked, RAMP) / (whole - RAMP),
        };
        let heading = self.heading;
        let turned = |degrees: f64| DQuat::from_rotation_y(degrees.to_radians()) * heading;
        let last = smoothstep((seconds - self.last_turn_begins()) / LAST_TURN);
        if let Some(face) = scene.living(self.face) {
            // Once the turn has begun it keeps to its side, however the target moves.
            let arriving = turned(self.first_turn + self.way.turned(1.0));
            let wanted = turn_toward(self.way.at(1.0), arriving, scene.locate(face));
            self.last_turn = if last > 0.0 { unwrap_angle(wanted, self.last_turn) } else { wanted };
        }
        let first = smoothstep(seconds / turning_time(self.first_turn).max(1e-9));
        scene.set_position(self.node, self.way.at(covered));
        scene
            .set_heading(self.node, turned(self.first_turn * first + self.way.turned(covered) + self.last_turn * last));
    }
}

impl World {
    pub fn walk_to(&mut self, node: NodeId, target: Target, options: &Value) -> Result<ActionId> {
        self.require_movable(node)?;
        options.only(&["speed", "face", "avoid"])?;
        let speed = options.option_of("speed", Kind::POSITIVE)?.unwrap_or(1.4);
        let face = options.option("face")?;
        let avoids = options.option("avoid")?.unwrap_or(true);
        let goal = target.node().map(|goal| self.scene.actor_of(goal));
        // A mark that is a part of the set does not make the whole set passable.
        let goal = goal.filter(|actor| Some(*actor) == target.node() || self.scene.head(*actor).is_some());
        let way = self.plan_way(node, self.scene.locate(target), goal, avoids);
        let heading = self.scene.heading(node);
        let first_turn = turn_toward(self.scene.position(node), heading, way.first_goal());
        let walk = Walk { node, way, speed, face, heading, first_turn, last_turn: 0.0 };
        ensure!(walk.seconds() <= limits::SECONDS, "at that speed it would take over {} seconds", limits::SECONDS);
        let length = Time::from_seconds(walk.seconds());
        let id = self.start(Work::Walk(Box::new(walk)), Some(length))?;
        self.acting.enlist(&self.scene, node);
        self.begin_walking(node).map(|()| id)
    }

    pub fn turn_to(&mut self, node: NodeId, target: Target, length: Option<Time>) -> Result<ActionId> {
        let walk = self.actions.holder_of(&Slot::Follow(node));
        if let Some(walk) =
            walk.filter(|id| self.actions.action(*id).is_some_and(|it| matches!(it.work, Work::Walk(_))))
        {
            self.cancel(walk);
        }
        let degrees = turn_toward(self.scene.position(node), self.scene.heading(node), self.scene.locate(target));
        let goal = DQuat::from_rotation_y(degrees.to_radians()) * self.scene.rotation(node);
        let length = length.unwrap_or(Time::from_seconds(turning_time(degrees)));
        self.tween(Object::Node(node), &Value::record([("world_rotation", goal.value())]), length, Ease::default())
    }
}
