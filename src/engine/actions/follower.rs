//! Moves a node along a path.
//!
//! A *pass* is one trip from the first point to the last. A *point* is a fractional knot number, from 0. On a closed
//! curve a pass may cross the join, and its points then go on counting past the last knot.

use std::rc::Rc;

use glam::{DQuat, DVec3};

use crate::engine::lens::Zoom;
use crate::engine::math::{lerp, portable, ramped_distance, rotation, wrap};
use crate::engine::path::{Curve, Pass, Take};
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, choice};

const DEFAULT_SECONDS: f64 = 10.0;
/// Metres a second, each second.
const GRAVITY: f64 = 9.81;
/// A turn is measured from this long before to this long after, since a spline's curvature jumps at each knot.
const TURN_WINDOW_SECONDS: f64 = 0.4;
/// On a short pass, that window is at most this share of it.
const WIDEST_TURN_WINDOW: f64 = 0.1;
/// A phase this near to a whole number is rounded, so that summed rounding errors do not delay the end of a pass.
const PHASE_SNAP: f64 = 1e-11;

choice!(
    /// A steady speed, or the same time from each knot to the next.
    Pace { Even = "even", Points = "points" }
);
choice!(
    /// What turns the node: the path's direction, the waypoints' own rotations, or nothing.
    Orient { Tangent = "tangent", Waypoints = "waypoints", None = "none" }
);
choice!(
    /// What happens at the end of a pass.
    Wrap { Once = "once", Loop = "loop", PingPong = "ping_pong" }
);

/// How fast it goes: whichever of the two options was set last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timing {
    /// Seconds for one pass.
    Duration(f64),
    /// Metres a second, on average.
    Speed(f64),
}

/// The fields up to `take` are the options of `node:follow`, which docs/paths.md describes.
#[derive(Debug, Clone, PartialEq)]
pub struct Follower {
    pub node: NodeId,
    pub path: NodeId,
    pub timing: Timing,
    pub pace: Pace,
    pub orient: Orient,
    pub wrap: Wrap,
    pub reverse: bool,
    /// The knots to run between, from 1. A negative one counts from the end.
    pub first: Option<i64>,
    pub last: Option<i64>,
    pub ease_in: f64,
    pub ease_out: f64,
    pub offset: DVec3,
    pub bank: f64,
    pub rate: f64,
    pub rotation_offset: DQuat,
    pub autostart: bool,
    pub take: Rc<Take>,
    /// The node's heading when it began. With `orient = "none"`, the take and `rotation_offset` turn it from there.
    pub first_heading: DQuat,
    /// Whether those have turned the node, which must then be turned back once they stop.
    pub(super) has_turned: bool,
    /// The share of a pass's time that has gone. It runs from 1 to 2 on the way back of a ping-pong.
    pub phase: f64,
    /// Seconds since it began. A loop eases in only once, and so goes by this.
    pub age: f64,
    /// The path as it lay when the node was last put on it.
    pub(super) placed_on: Option<Rc<Curve>>,
}

/// The points that a pass runs between.
#[derive(Clone, Copy)]
struct Ends {
    from: f64,
    to: f64,
}

impl Follower {
    /// With the default options. `heading` is the node's.
    pub fn new(node: NodeId, path: NodeId, heading: DQuat) -> Follower {
        Follower {
            node,
            path,
            timing: Timing::Duration(DEFAULT_SECONDS),
            pace: Pace::Even,
            orient: Orient::Tangent,
            wrap: Wrap::Once,
            reverse: false,
            first: None,
            last: None,
            ease_in: 0.0,
            ease_out: 0.0,
            offset: DVec3::ZERO,
            bank: 0.0,
            rate: 1.0,
            rotation_offset: DQuat::IDENTITY,
            autostart: true,
            take: Rc::default(),
            first_heading: heading,
            has_turned: false,
            phase: 0.0,
            age: 0.0,
            placed_on: None,
        }
    }

    pub(super) fn has_end(&self) -> bool {
        self.wrap == Wrap::Once
    }

    #[inline]
    fn ends(&self, curve: &Curve) -> Ends {
        let count = curve.knots.len() as i64;
        let point_of = |number: i64| {
            let index = if number < 0 { count + number } else { number - 1 };
            index.clamp(0, count - 1) as f64
        };
        let first = self.first.map_or(0.0, point_of);
        let mut last = self.last.map_or(curve.segments(), point_of);
        if curve.closed && last <= first {
            last += curve.segments();
        }
        if self.reverse { Ends { from: last, to: first } } else { Ends { from: first, to: last } }
    }

    /// Metres in one pass.
    fn length(&self, curve: &Curve) -> f64 {
        let Ends { from, to } = self.ends(curve);
        (distance_to(curve, to) - distance_to(curve, from)).abs()
    }

    /// Seconds for one pass, at a `rate` of 1. It is never zero, so that it can divide.
    pub fn duration(&self, curve: &Curve) -> f64 {
        let seconds = match self.timing {
            Timing::Duration(seconds) => seconds,
            Timing::Speed(speed) => self.length(curve) / speed,
        };
        seconds.max(1e-9)
    }

    /// Metres a second on average, at a `rate` of 1.
    pub fn speed(&self, curve: &Curve) -> f64 {
        match self.timing {
            Timing::Speed(speed) => speed,
            Timing::Duration(_) => self.length(curve) / self.duration(curve),
        }
    }

    /// None if it would never arrive.
    pub(super) fn remaining_seconds(&self, scene: &Scene) -> Option<f64> {
        if !self.has_end() || self.rate <= 0.0 {
            return None;
        }
        // A follower whose path has been destroyed ends at once.
        let Some(curve) = scene.curve(self.path) else { return Some(0.0) };
        Some((1.0 - self.phase).max(0.0) * self.duration(&curve) / self.rate)
    }

    /// The share of a pass's way that is covered at a share of its time.
    fn eased(&self, curve: &Curve, time: f64) -> f64 {
        if self.wrap == Wrap::Loop || self.ease_in + self.ease_out == 0.0 {
            return time;
        }
        let seconds = self.duration(curve).max(self.ease_in + self.ease_out);
        let ramp_up = self.ease_in / seconds;
        let ramp_down = self.ease_out / seconds;
        // Each ramp covers half the ground that full speed would.
        let whole_way = 1.0 - (ramp_up + ramp_down) / 2.0;
        if time <= 1.0 - ramp_down {
            ramped_distance(time, ramp_up) / whole_way
        } else {
            1.0 - ramped_distance(1.0 - time, ramp_down) / whole_way
        }
    }

    /// The inverse of [`Follower::eased`], by bisection.
    fn time_to_cover(&self, curve: &Curve, share: f64) -> f64 {
        if self.eased(curve, share) == share {
            return share;
        }
        let mut low = 0.0;
        let mut high = 1.0;
        // One round for each bit of a double's fraction.
        for _ in 0..52 {
            let middle = (low + high) / 2.0;
            if self.eased(curve, middle) < share {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }

    /// The point of the curve that it is at.
    pub fn point(&self, curve: &Curve) -> f64 {
        self.point_at(curve, self.phase)
    }

    fn point_at(&self, curve: &Curve, phase: f64) -> f64 {
        let share = match self.wrap {
            Wrap::Once => self.eased(curve, phase.clamp(0.0, 1.0)),
            Wrap::Loop => wrap(phase, 1.0),
            Wrap::PingPong => match wrap(phase, 2.0) {
                out if out <= 1.0 => self.eased(curve, out),
                back => 1.0 - self.eased(curve, back - 1.0),
            },
        };
        let Ends { from, to } = self.ends(curve);
        // The ends are known exactly, and going by their distances would round them.
        let is_at_end = share == 0.0 || share == 1.0;
        if self.pace == Pace::Even && !is_at_end {
            curve.point_at(lerp(distance_to(curve, from), distance_to(curve, to), share))
        } else {
            wrapped(curve, lerp(from, to, share))
        }
    }

    /// Goes to the moment of its pass at which it is nearest to `point`.
    pub fn go_to(&mut self, curve: &Curve, mut point: f64) {
        let Ends { from, to } = self.ends(curve);
        let crosses_join = from.max(to) > curve.segments();
        if crosses_join && point < from.min(to) {
            point += curve.segments();
        }
        let measure = |point: f64| if self.pace == Pace::Even { distance_to(curve, point) } else { point };
        let share = if from == to {
            0.0
        } else {
            ((measure(point) - measure(from)) / (measure(to) - measure(from))).clamp(0.0, 1.0)
        };
        let is_returning = self.wrap == Wrap::PingPong && self.phase > 1.0;
        let time = self.time_to_cover(curve, if is_returning { 1.0 - share } else { share });
        self.phase = time + f64::from(is_returning);
    }

    /// Moves on by `seconds`, and places the node. A follower that `has_ended` is put exactly at the end.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f64, has_ended: bool) {
        let Some(curve) = scene.curve(self.path) else { return };
        if scene.get(self.node).is_none() {
            return;
        }
        let ramp = if self.wrap == Wrap::Loop { self.ease_in } else { 0.0 };
        let at_full_speed = if self.age < ramp {
            ramped_distance(self.age + seconds, ramp) - ramped_distance(self.age, ramp)
        } else {
            seconds
        };
        self.age += seconds;
        let mut phase = self.phase + at_full_speed * self.rate / self.duration(&curve);
        let is_within_pass = (PHASE_SNAP..=1.0 - 2.0 * PHASE_SNAP).contains(&phase);
        if !is_within_pass && (phase - phase.round()).abs() < PHASE_SNAP {
            phase = phase.round();
        }
        self.phase = match self.wrap {
            Wrap::Once if has_ended => 1.0,
            Wrap::Once => phase.clamp(0.0, 1.0),
            Wrap::Loop => wrap(phase, 1.0),
            Wrap::PingPong => wrap(phase, 2.0),
        };
        let has_looped = self.wrap == Wrap::Loop && self.phase != phase;
        if has_looped && self.are_ends_apart(&curve) {
            scene.mark_teleport(self.node);
        }
        self.place(scene, &curve);
    }

    fn are_ends_apart(&self, curve: &Curve) -> bool {
        let Ends { from, to } = self.ends(curve);
        curve.position(wrapped(curve, from)).distance(curve.position(wrapped(curve, to))) > 1e-6
    }

    /// Places the node again if the path has changed since it was last placed. Returns whether it had.
    pub(super) fn place_if_path_moved(&mut self, scene: &mut Scene) -> bool {
        let Some(curve) = scene.curve(self.path) else { return false };
        let is_same = self.placed_on.as_ref().is_some_and(|last| Rc::ptr_eq(last, &curve) || *last == curve);
        if is_same || scene.get(self.node).is_none() {
            return false;
        }
        self.place(scene, &curve);
        true
    }

    /// Gives the node the position, the heading and the zoom that it has at the present phase.
    pub(super) fn place(&mut self, scene: &mut Scene, curve: &Rc<Curve>) {
        self.placed_on = Some(curve.clone());
        let point = self.point(curve);
        let needs_path_rotation = self.orient == Orient::Tangent || self.offset != DVec3::ZERO;
        let path_rotation = if needs_path_rotation { curve.rotation(point) } else { DQuat::IDENTITY };
        let offset = if self.offset == DVec3::ZERO { self.offset } else { path_rotation * self.offset };
        scene.set_position(self.node, curve.position(point) + offset);

        let recorded = if self.take.is_empty() { None } else { self.play_take(scene, curve, point) };
        let had_turned = self.has_turned;
        self.has_turned = recorded.is_some() || self.rotation_offset != DQuat::IDENTITY;
        // An aim overrides the follower's heading.
        if scene.living(scene[self.node].aim.target()).is_some() {
            return;
        }
        let mut heading = match self.orient {
            Orient::Tangent => path_rotation,
            Orient::Waypoints => curve.waypoint_rotation(point),
            Orient::None if self.has_turned || had_turned => self.first_heading,
            Orient::None => return,
        };
        if self.bank != 0.0 {
            heading *= self.banking(curve, heading);
        }
        if self.has_turned {
            heading = (heading * recorded.unwrap_or_default() * self.rotation_offset).normalize();
        }
        scene.set_heading(self.node, heading);
    }

    /// Gives a camera the take's zoom at a point, and returns the take's rotation there.
    fn play_take(&self, scene: &mut Scene, curve: &Curve, point: f64) -> Option<DQuat> {
        let Ends { from, to } = self.ends(curve);
        let is_nearer_end = (0.5..1.5).contains(&self.phase);
        let pass = Pass::new(curve, from, to, self.wrap == Wrap::Loop, is_nearer_end);
        if let Some(fov) = self.take.fov_at(point, &pass)
            && let Some(camera) = scene.camera_mut(self.node)
        {
            camera.lens.zoom = Zoom::Fov(fov);
        }
        self.take.rotation_at(point, &pass)
    }

    /// The roll into a turn. At a `bank` of 1, it is that of an aircraft in a balanced turn.
    fn banking(&self, curve: &Curve, heading: DQuat) -> DQuat {
        let window = (TURN_WINDOW_SECONDS * self.rate.abs() / self.duration(curve)).min(WIDEST_TURN_WINDOW);
        let distance_at = |phase_offset: f64| curve.distance_at(self.point_at(curve, self.phase + phase_offset));
        let here = distance_at(0.0);
        let metres_to = |phase_offset: f64| {
            let gap = (distance_at(phase_offset) - here).abs();
            let is_across_join = self.wrap == Wrap::Loop && gap > self.length(curve) / 2.0;
            if is_across_join { self.length(curve) - gap } else { gap }
        };
        let metres = (metres_to(window) + metres_to(-window)) / 2.0;
        let tangent_at = |offset: f64| curve.rotation(curve.point_at(here + offset)) * DVec3::NEG_Z;
        let turn_rate =
            (tangent_at(metres) - tangent_at(-metres)).dot(heading * DVec3::X) / (2.0 * TURN_WINDOW_SECONDS);
        // The rate of turn times the speed.
        let sideways_acceleration = turn_rate * metres / TURN_WINDOW_SECONDS;
        rotation::from_euler(DVec3::Z * -portable::atan(self.bank * sideways_acceleration / GRAVITY).to_degrees())
    }
}

/// A point that may lie past the join of a closed curve, as a point of the curve itself.
fn wrapped(curve: &Curve, point: f64) -> f64 {
    if point > curve.segments() { point - curve.segments() } else { point }
}

/// Metres from the curve's start to such a point.
#[inline]
fn distance_to(curve: &Curve, point: f64) -> f64 {
    let first_lap = if point > curve.segments() { curve.length() } else { 0.0 };
    curve.distance_at(wrapped(curve, point)) + first_lap
}
