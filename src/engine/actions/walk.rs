//! A walk to a mark: a turn to set out, the steps along the way, and a last turn to face something.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::way::Way;
use super::way_search::{Terrain, plan_way};
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::{Time, ramped_distance, rotation, smoothstep, unwrap_angle};
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Target, Value};

/// Metres a second: a person's usual pace.
const DEFAULT_SPEED: f64 = 1.4;
/// The time to get up to speed, and to stop.
const RAMP_SECONDS: f64 = 0.35;
/// A turn on the spot takes the first, plus its angle at the second.
const TURN_BASE_SECONDS: f64 = 0.3;
const TURN_DEGREES_PER_SECOND: f64 = 240.0;
/// How much of the first turn, and of the last, is made on the move.
const FIRST_TURN_OVERLAP_SECONDS: f64 = 0.45;
const LAST_TURN_OVERLAP_SECONDS: f64 = 0.3;
/// The last turn has a fixed length, since its angle is not known in advance.
const LAST_TURN_SECONDS: f64 = 0.9;

#[derive(Debug, Clone, PartialEq)]
pub struct Walk {
    pub node: NodeId,
    way: Way,
    /// Metres a second.
    pub speed: f64,
    /// What it turns to at the end.
    pub face: Option<Target>,
    /// The node's heading in the world when the walk began.
    first_heading: DQuat,
    /// Degrees about Y from that heading to the direction that it sets out in.
    first_turn: f64,
    /// Degrees about Y from the direction that it arrives in to `face`, as that last stood.
    pub(super) last_turn: f64,
}

impl Walk {
    /// For `node:walk_to(target, options)`.
    pub fn plan(surroundings: Terrain, node: NodeId, target: Target, options: &Value) -> Result<Walk> {
        let scene = surroundings.scene;
        options.check_option_names(&["speed", "face", "avoid"])?;
        let speed = options.option_of("speed", Kind::POSITIVE)?.unwrap_or(DEFAULT_SPEED);
        let face = options.option("face")?;
        let avoids = options.option("avoid")?.unwrap_or(true);
        let passable = target.node().and_then(|mark| passable_at_mark(scene, mark));
        let way = plan_way(surroundings, node, scene.locate(target), passable, avoids);
        let first_heading = scene.heading(node);
        let first_turn = turn_toward(scene.position(node), first_heading, way.first_goal());
        let walk = Walk { node, way, speed, face, first_heading, first_turn, last_turn: 0.0 };
        ensure!(walk.seconds() <= limits::SECONDS, "at that speed it would take over {} seconds", limits::SECONDS);
        Ok(walk)
    }

    pub fn length(&self) -> Time {
        Time::from_seconds(self.seconds())
    }

    fn seconds(&self) -> f64 {
        let turns_end = match self.face {
            Some(_) => self.last_turn_begins() + LAST_TURN_SECONDS,
            None => turning_seconds(self.first_turn),
        };
        turns_end.max(self.stepping().end)
    }

    /// The seconds of the walk in which the feet move. There are none if the node is on its mark already.
    pub fn stepping(&self) -> Range<f64> {
        let start = (turning_seconds(self.first_turn) - FIRST_TURN_OVERLAP_SECONDS).max(0.0);
        let distance = self.way.length();
        if distance < 1e-6 {
            return start..start;
        }
        start..start + (distance / self.speed).max(RAMP_SECONDS) + RAMP_SECONDS
    }

    fn last_turn_begins(&self) -> f64 {
        (self.stepping().end - LAST_TURN_OVERLAP_SECONDS).max(turning_seconds(self.first_turn))
    }

    /// The share of the way that is covered, `seconds` into the walk.
    fn covered_at(&self, seconds: f64) -> f64 {
        let stepping = self.stepping();
        let walked = (seconds - stepping.start).max(0.0);
        let whole = stepping.end - stepping.start;
        // The two ramps cover as much ground as one ramp's time at full speed.
        let at_full_speed = whole - RAMP_SECONDS;
        if walked >= whole - 1e-8 {
            1.0
        } else if walked <= at_full_speed {
            ramped_distance(walked, RAMP_SECONDS) / at_full_speed
        } else {
            1.0 - ramped_distance(whole - walked, RAMP_SECONDS) / at_full_speed
        }
    }

    /// The first heading, turned about Y.
    fn heading_after(&self, degrees: f64) -> DQuat {
        DQuat::from_rotation_y(degrees.to_radians()) * self.first_heading
    }

    /// Puts the node where it is `seconds` into the walk.
    pub fn place(&mut self, scene: &mut Scene, seconds: f64) {
        let covered = self.covered_at(seconds);
        let first_turn_done = smoothstep(seconds / turning_seconds(self.first_turn).max(1e-9));
        let last_turn_done = smoothstep((seconds - self.last_turn_begins()) / LAST_TURN_SECONDS);
        if let Some(face) = scene.living(self.face) {
            let arriving = self.heading_after(self.first_turn + self.way.turned_at(1.0));
            let wanted = turn_toward(self.way.position_at(1.0), arriving, scene.locate(face));
            // Once the turn has begun it keeps to its side, however the target moves.
            self.last_turn = if last_turn_done > 0.0 { unwrap_angle(wanted, self.last_turn) } else { wanted };
        }
        let turned = self.first_turn * first_turn_done + self.way.turned_at(covered) + self.last_turn * last_turn_done;
        scene.set_position(self.node, self.way.position_at(covered));
        scene.set_heading(self.node, self.heading_after(turned));
    }
}

/// What a walk to the node `mark` may pass through: that node, or the whole actor that it is a part of.
fn passable_at_mark(scene: &Scene, mark: NodeId) -> Option<NodeId> {
    let whole = scene.actor_of(mark);
    // A mark that is a part of the set does not make the whole set passable.
    if whole == mark || scene.head(whole).is_some() { Some(whole) } else { None }
}

/// How long a turn on the spot takes.
pub fn turning_seconds(degrees: f64) -> f64 {
    if degrees.abs() < 1e-6 { 0.0 } else { TURN_BASE_SECONDS + degrees.abs() / TURN_DEGREES_PER_SECOND }
}

/// The degrees about Y that would have something at `from`, with that heading, face a point.
pub fn turn_toward(from: DVec3, heading: DQuat, point: DVec3) -> f64 {
    let level = (point - from).with_y(0.0);
    if level.length() < 1e-6 { 0.0 } else { rotation::yaw_between(rotation::yaw_of(heading) * DVec3::NEG_Z, level) }
}
