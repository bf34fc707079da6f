//! Moves a node along a path.

use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::{Actions, Work};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::{lerp, portable, ramped, rotation};
use crate::engine::path::{Curve, Pass, Take};
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId, Object, Text, Value, choice};
use crate::engine::world::World;

choice!(Pace { Even = "even", Points = "points" });
choice!(Orient { Tangent = "tangent", Waypoints = "waypoints", None = "none" });
choice!(Wrap { Once = "once", Loop = "loop", PingPong = "ping_pong" });

const GRAVITY: f64 = 9.81;

/// Whichever of the two was set last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timing {
    Duration(f64),
    Speed(f64),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Follower {
    pub node: NodeId,
    pub path: NodeId,
    pub timing: Timing,
    pub pace: Pace,
    pub orient: Orient,
    pub wrap: Wrap,
    pub reverse: bool,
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
    /// The heading that `orient = "none"` turns a take from.
    pub base: DQuat,
    /// Whether it has turned the node from there, and so must turn it back.
    pub turned: bool,
    /// The share of a pass's time that has gone; from 1 to 2 on the way back.
    pub phase: f64,
    /// Seconds travelled, for a loop's one easing in.
    pub age: f64,
    /// The path as it lay when the node was last put on it.
    pub placed_on: Option<Rc<Curve>>,
}

/// A point counted round a closed curve more than once, as a point of the curve itself.
fn wrapped(curve: &Curve, point: f64) -> f64 {
    if point > curve.segments() { point - curve.segments() } else { point }
}

fn distance_to(curve: &Curve, point: f64) -> f64 {
    curve.distance_at(wrapped(curve, point)) + if point > curve.segments() { curve.length() } else { 0.0 }
}

impl Follower {
    pub fn has_end(&self) -> bool {
        self.wrap == Wrap::Once
    }

    /// The points that a pass runs from and to.
    fn span(&self, curve: &Curve) -> (f64, f64) {
        let count = curve.knots.len() as i64;
        let point = |number: i64| if number < 0 { count + number } else { number - 1 }.clamp(0, count - 1) as f64;
        let first = self.first.map_or(0.0, point);
        let mut last = self.last.map_or(curve.segments(), point);
        if curve.closed && last <= first {
            last += curve.segments();
        }
        if self.reverse { (last, first) } else { (first, last) }
    }

    fn length(&self, curve: &Curve) -> f64 {
        let (from, to) = self.span(curve);
        (distance_to(curve, to) - distance_to(curve, from)).abs()
    }

    pub fn duration(&self, curve: &Curve) -> f64 {
        match self.timing {
            Timing::Duration(seconds) => seconds,
            Timing::Speed(speed) => self.length(curve) / speed,
        }
        .max(1e-9)
    }

    pub fn speed(&self, curve: &Curve) -> f64 {
        if let Timing::Speed(speed) = self.timing { speed } else { self.length(curve) / self.duration(curve) }
    }

    /// The share of a pass's way that is covered at a share of its time.
    fn eased(&self, curve: &Curve, time: f64) -> f64 {
        if self.wrap == Wrap::Loop || self.ease_in + self.ease_out == 0.0 {
            return time;
        }
        let whole = self.duration(curve).max(self.ease_in + self.ease_out);
        let rise = self.ease_in / whole;
        let fall = self.ease_out / whole;
        let total = 1.0 - (rise + fall) / 2.0;
        if time <= 1.0 - fall { ramped(time, rise) / total } else { 1.0 - ramped(1.0 - time, fall) / total }
    }

    fn point_at(&self, curve: &Curve, phase: f64) -> f64 {
        let share = match self.wrap {
            Wrap::Once => self.eased(curve, phase.clamp(0.0, 1.0)),
            Wrap::Loop => phase.rem_euclid(1.0),
            Wrap::PingPong => match phase.rem_euclid(2.0) {
                out if out <= 1.0 => self.eased(curve, out),
                back => 1.0 - self.eased(curve, back - 1.0),
            },
        };
        let (from, to) = self.span(curve);
        match self.pace {
            Pace::Even if share != 0.0 && share != 1.0 => {
                curve.point_at(lerp(distance_to(curve, from), distance_to(curve, to), share))
            }
            _ => wrapped(curve, lerp(from, to, share)),
        }
    }

    /// Where it is, as a fractional knot number from 0.
    pub fn point(&self, curve: &Curve) -> f64 {
        self.point_at(curve, self.phase)
    }

    /// Goes to the moment of its pass at which it is nearest to `point`.
    pub fn go_to(&mut self, curve: &Curve, point: f64) {
        let (from, to) = self.span(curve);
        let point =
            if point < from.min(to) && from.max(to) > curve.segments() { point + curve.segments() } else { point };
        let measure = |point: f64| if self.pace == Pace::Even { distance_to(curve, point) } else { point };
        let share = if from == to {
            0.0
        } else {
            ((measure(point) - measure(from)) / (measure(to) - measure(from))).clamp(0.0, 1.0)
        };
        let returning = self.wrap == Wrap::PingPong && self.phase > 1.0;
        let share = if returning { 1.0 - share } else { share };
        let halve = |(low, high): (f64, f64), _| match (low + high) / 2.0 {
            middle if self.eased(curve, middle) < share => (middle, high),
            middle => (low, middle),
        };
        let time = if self.eased(curve, share) == share { share } else { (0..52).fold((0.0, 1.0), halve).1 };
        self.phase = time + f64::from(returning);
    }

    /// Seconds, or None if it would never arrive.
    pub fn remaining(&self, scene: &Scene) -> Option<f64> {
        if !self.has_end() || self.rate <= 0.0 {
            return None;
        }
        Some(
            scene.curve(self.path).map_or(0.0, |curve| (1.0 - self.phase).max(0.0) * self.duration(&curve) / self.rate),
        )
    }

    pub fn travel(&mut self, scene: &mut Scene, seconds: f64, arrives: bool) {
        let Some(curve) = scene.curve(self.path).filter(|_| scene.get(self.node).is_some()) else { return };
        let ramp = if self.wrap == Wrap::Loop { self.ease_in } else { 0.0 };
        let step = if self.age < ramp { ramped(self.age + seconds, ramp) - ramped(self.age, ramp) } else { seconds };
        self.age += seconds;
        let mut phase = self.phase + step * self.rate / self.duration(&curve);
        if (phase - phase.round()).abs() < 1e-11 {
            phase = phase.round();
        }
        self.phase = match self.wrap {
            Wrap::Once if arrives => 1.0,
            Wrap::Once => phase.clamp(0.0, 1.0),
            Wrap::Loop => phase.rem_euclid(1.0),
            Wrap::PingPong => phase.rem_euclid(2.0),
        };
        if self.wrap == Wrap::Loop && self.phase != phase {
            let (from, to) = self.span(&curve);
            if curve.position(wrapped(&curve, from)).distance(curve.position(wrapped(&curve, to))) > 1e-6 {
                scene.mark_teleport(self.node);
            }
        }
        self.place(scene, &curve);
    }

    pub fn place(&mut self, scene: &mut Scene, curve: &Rc<Curve>) {
        self.placed_on = Some(curve.clone());
        let point = self.point(curve);
        let frame = curve.rotation(point);
        scene.set_position(self.node, curve.position(point) + frame * self.offset);
        let pass = Pass::over(curve, self.span(curve), self.wrap == Wrap::Loop, (0.5..1.5).contains(&self.phase));
        if let (Some(fov), Some(camera)) = (self.take.fov_at(point, &pass), scene.camera_mut(self.node)) {
            camera.lens.zoom = crate::engine::lens::Zoom::Fov(fov);
        }
        let recorded = self.take.rotation_at(point, &pass);
        let was_turned =
            std::mem::replace(&mut self.turned, recorded.is_some() || self.rotation_offset != DQuat::IDENTITY);
        let heading = match self.orient {
            _ if scene.living(scene[self.node].aim.target()).is_some() => return,
            Orient::Tangent => frame,
            Orient::Waypoints => curve.waypoint_rotation(point),
            Orient::None if !self.turned && !was_turned => return,
            Orient::None => self.base,
        };
        let heading = if self.bank == 0.0 { heading } else { heading * self.lean(curve, heading) };
        scene.set_heading(self.node, (heading * recorded.unwrap_or_default() * self.rotation_offset).normalize());
    }

    /// At a `bank` of 1, the roll of an aircraft in a balanced turn.
    fn lean(&self, curve: &Curve, heading: DQuat) -> DQuat {
        // Measured over most of a second, since a spline's curvature leaps at each point.
        const REACH: f64 = 0.4;
        let step = (REACH * self.rate.abs() / self.duration(curve)).min(0.1);
        let at = |offset: f64| curve.distance_at(self.point_at(curve, self.phase + offset));
        let gap = |offset: f64| match (at(offset) - at(0.0)).abs() {
            gap if self.wrap == Wrap::Loop && gap > self.length(curve) / 2.0 => self.length(curve) - gap,
            gap => gap,
        };
        let here = at(0.0);
        let reach = (gap(step) + gap(-step)) / 2.0;
        let tangent = |offset: f64| curve.rotation(curve.point_at(here + offset)) * DVec3::NEG_Z;
        let turning = (tangent(reach) - tangent(-reach)).dot(heading * DVec3::X) / (2.0 * REACH);
        let pull = turning * reach / REACH;
        rotation::from_euler(DVec3::Z * -portable::atan(self.bank * pull / GRAVITY).to_degrees())
    }
}

impl World {
    pub fn follow(&mut self, node: NodeId, path: NodeId, options: &Value) -> Result<ActionId> {
        self.scene.usable_curve(path)?;
        ensure!(!self.scene.is_within(path, node), "a node cannot follow a path that it carries");
        let (pace, orient, wrap, reverse, first, last, ease_in, ease_out, offset, bank, take) = Default::default();
        let follower = Follower {
            node,
            path,
            timing: Timing::Duration(10.0),
            pace,
            orient,
            wrap,
            reverse,
            first,
            last,
            ease_in,
            ease_out,
            offset,
            bank,
            rate: 1.0,
            rotation_offset: DQuat::IDENTITY,
            autostart: true,
            take,
            base: self.scene.heading(node),
            turned: false,
            phase: 0.0,
            age: 0.0,
            placed_on: None,
        };
        let from = self.scene.position(node);
        let id = self.actions.enlist(&self.clock.caller, Work::Follow(Box::new(follower)), None)?;
        // Each option places the node as it is set, when later ones, such as `orient`, still have their defaults.
        let pose = *self.scene[node].local();
        let configured = self.configure(Object::Action(id), options);
        *self.scene.pose_mut(node) = pose;
        configured.inspect_err(|_| self.actions.remove(id))?;
        self.actions.replace_follower(&mut self.scene, id);
        if self.started() && from.distance(self.scene.position(node)) > 1e-3 {
            self.scene.mark_teleport(node);
        }
        Ok(id)
    }

    /// A take from a file's name or a table, with one entry for each point of the path.
    pub fn load_take(&mut self, value: &Value, path: NodeId) -> Result<Take> {
        let take: Take = match value {
            Value::Nil => Take::default(),
            Value::Text(_) => {
                let file: Text = value.to()?;
                match self.assets.text_if_present(&file)? {
                    Some(text) => {
                        Value::parse_json(&file, 1, &text)?.to().map_err(|cause| Error::file(&file, cause))?
                    }
                    None => {
                        self.mail.miss_take(self.assets.missing(&file).within(&self.clock.caller.source));
                        Take::default()
                    }
                }
            }
            table => table.to()?,
        };
        let curve = self.scene.curve(path).ok_or_else(|| invalid!("the path has been destroyed"))?;
        let points = curve.knots.len();
        if let Some(entries) = take.misfit(points) {
            self.mail.note(format!("the take has {entries} points and its path has {points}, so it is resampled"));
        }
        Ok(take.resampled(points, curve.closed))
    }
}

impl Actions {
    /// Puts a follower's node where its options now say.
    pub fn replace_follower(&mut self, scene: &mut Scene, id: ActionId) {
        if let Some(Work::Follow(follower)) = self.all.get_mut(&id).map(|action| &mut action.work)
            && let Some(curve) = scene.curve(follower.path)
        {
            follower.place(scene, &curve);
        }
    }

    /// Puts nodes back on paths that have moved since their followers ran.
    pub fn settle_followers(&mut self, scene: &mut Scene, ids: &[ActionId]) {
        for _ in 0..limits::CHAIN {
            let mut settled = true;
            for id in ids {
                if let Some(Work::Follow(follower)) = self.all.get_mut(id).map(|action| &mut action.work)
                    && let Some(curve) = scene.curve(follower.path)
                    && follower.placed_on.as_ref().is_none_or(|last| !Rc::ptr_eq(last, &curve) && *last != curve)
                    && scene.get(follower.node).is_some()
                {
                    follower.place(scene, &curve);
                    settled = false;
                }
            }
            if settled {
                return;
            }
        }
    }
}
