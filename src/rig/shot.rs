//! Framings in film terms: a single, a two-shot, over the shoulder, and a group.

use glam::{DQuat, DVec2, DVec3};

use super::group::Fit;
use super::{Memory, Rig, two_shot};
use crate::camera::{Correction, Lens};
use crate::error::{Error, Result, ensure, invalid};
use crate::math::damping::remaining;
use crate::math::{Bounds, rotation};
use crate::scene::Scene;
use crate::value::{Kind, NodeId, Plain, Target, Value, choice};

choice!(Framing { Single = "single", Two = "two", OverShoulder = "over_shoulder", Group = "group" });
choice!(Side { Left = "left", Right = "right" });

/// The height shown at the actor, in actor heights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShotSize(pub f64);

impl ShotSize {
    const NAMED: [(&str, f64); 6] = [
        ("extreme_wide", 8.0),
        ("wide", 3.0),
        ("full", 1.2),
        ("medium", 0.55),
        ("close_up", 0.25),
        ("extreme_close_up", 0.12),
    ];
    pub const MEDIUM: ShotSize = ShotSize(0.55);

    pub fn focal_length(self) -> f64 {
        if self.0 <= 0.3 { 85.0 } else { 50.0 }
    }

    /// 1 where the body is centred, 0 where the eyes are on the upper third, and between for a tween from one to the other.
    fn centring(self) -> f64 {
        crate::math::smoothstep((self.0 - 0.8) / 0.4)
    }
}

impl Plain for ShotSize {
    fn value(&self) -> Value {
        self.0.value()
    }

    fn parse(value: &Value) -> Result<ShotSize> {
        let Value::Text(name) = value else { return Kind::POSITIVE.coerce(value)?.to().map(ShotSize) };
        let found = Self::NAMED.iter().find(|(known, _)| *known == &**name).map(|(_, size)| ShotSize(*size));
        found.ok_or_else(|| Error::unknown("size", name, Self::NAMED.map(|named| named.0)))
    }
}

#[derive(Debug, Clone)]
pub struct Shot {
    pub framing: Framing,
    /// `on` first and then `from`; `left` and then `right`; or the whole group.
    pub actors: Vec<NodeId>,
    pub size: ShotSize,
    pub azimuth: f64,
    pub elevation: f64,
    /// One point, or two for a two-shot. Empty for the usual.
    pub screen: Vec<DVec2>,
    pub side: Option<Side>,
    pub fill: f64,
}

/// Eyes that follow an actor's travel exactly, and a clip's nodding and bobbing hardly at all.
fn steady_eyes(rig: &Rig, actor: NodeId, settled: &mut DVec3) -> DVec3 {
    let (now, rest) = rig.scene.eye_points(actor);
    if now.abs_diff_eq(rest, 1e-9) && *settled == DVec3::ZERO {
        return rest;
    }
    // A crouch or a lean is followed once it is clearly more than a bob.
    let (heading, slack) = (rig.scene.heading(actor), 0.04 * rig.scene.height(actor));
    let offset = heading.inverse() * (now - rest);
    let from = if rig.snap { DVec3::ZERO } else { *settled };
    let goal = offset - (offset - from).clamp_length_max(slack);
    *settled = if rig.snap { goal } else { goal.lerp(from, remaining(1.5, rig.dt)) };
    rest + heading * *settled
}

impl Shot {
    pub fn new(framing: Framing) -> Shot {
        let (size, elevation) = (ShotSize::MEDIUM, if framing == Framing::Group { 8.0 } else { 0.0 });
        let (actors, screen) = Default::default();
        Shot { framing, actors, size, azimuth: 0.0, elevation, screen, side: None, fill: 0.8 }
    }

    /// The point that the shot is of.
    pub fn subject(&self, scene: &Scene, memory: &Memory) -> Option<DVec3> {
        (memory.warm && self.actors.iter().all(|actor| scene.get(*actor).is_some())).then_some(memory.goal)
    }

    pub(super) fn run(&self, rig: &mut Rig, memory: &mut Memory) -> Result<()> {
        if self.actors.is_empty() || self.actors.iter().any(|actor| rig.scene.get(*actor).is_none()) {
            return Ok(());
        }
        let (position, turn) = match self.framing {
            Framing::Single => self.single(rig, memory),
            Framing::Two => self.two(rig, memory),
            Framing::OverShoulder => self.over_shoulder(rig, memory),
            Framing::Group => Ok(self.group(rig, memory)),
        }?;
        rig.place(position, turn);
        if rig.body().picks_near {
            let eyes = [memory.goal, memory.seen].map(|eyes| position.distance(eyes));
            rig.body_mut().lens.near = (0.2 * eyes[0].min(eyes[1])).clamp(1e-4, 0.3);
        }
        if rig.body().picks_far {
            rig.body_mut().lens.far = Lens::default().far.max(4.0 * position.distance(memory.goal));
        }
        Ok(())
    }

    /// The depth at which the picture is this shot's size, zooming instead if the lens is orthographic.
    fn depth(&self, rig: &mut Rig, actor: NodeId) -> Result<f64> {
        let height = rig.scene.height(actor);
        let name = rig.scene[actor].name();
        ensure!(height > 1e-9, "'{name}' has no height to size a shot by; give it a shape or a model");
        let (half, slope) = (self.size.0 * height / 2.0 / rig.safe.y, rig.optics().slope);
        if slope > 0.0 {
            return Ok(half / slope);
        }
        rig.show_height(half, 1.0);
        Ok(3.0 * height)
    }

    fn single(&self, rig: &mut Rig, memory: &mut Memory) -> Result<(DVec3, DQuat)> {
        let actor = self.actors[0];
        let (depth, centring) = (self.depth(rig, actor)?, self.size.centring());
        let eyes = steady_eyes(rig, actor, &mut memory.lag);
        let toward = rotation::yaw_of(rig.scene.heading(actor)) * self.bearing();
        let body = if centring > 0.0 { eyes.lerp(rig.scene.rest_centre(actor), centring) } else { eyes };
        // A frame too narrow for a long body gives up the tail, not the face.
        let (right, room) = (toward * DVec3::X, 0.4 * rig.optics().half_height(depth) * rig.aspect * rig.safe.x);
        let reach = (eyes - body).dot(right);
        let point = body + right * reach.signum() * (reach.abs() - room).max(0.0);
        let usual = DVec2::new(0.5, crate::math::lerp(2.0 / 3.0, 0.5, centring));
        let seen =
            rig.tilt() * rig.optics().unproject(rig.on_screen(self.screen.first().copied().unwrap_or(usual)), depth);
        (memory.goal, memory.seen) = (point, point);
        // The angles place the camera; it then tilts and pans to put the point where it belongs.
        let turn = match rig.optics().slope > 0.0 {
            true => rotation::level_onto(toward * DVec3::NEG_Z, seen.normalize(), toward),
            false => toward,
        };
        Ok((point - turn * seen, turn))
    }

    /// The way that the camera faces, in the axes of an actor who faces it at azimuth 0.
    fn bearing(&self) -> DQuat {
        rotation::from_euler(DVec3::new(-self.elevation, 180.0 + self.azimuth, 0.0))
    }

    fn pair(&self, rig: &Rig, memory: &mut Memory) -> [DVec3; 2] {
        [steady_eyes(rig, self.actors[0], &mut memory.lag), steady_eyes(rig, self.actors[1], &mut memory.drift)]
    }

    fn two(&self, rig: &mut Rig, memory: &mut Memory) -> Result<(DVec3, DQuat)> {
        let [left, right] = self.pair(rig, memory);
        let optics = rig.optics();
        ensure!(optics.slope > 0.0, "a two-shot needs a perspective lens");
        (memory.goal, memory.seen) = ((left + right) / 2.0, left);
        let found = match self.screen[..] {
            [a, b] => {
                let seen = [a, b].map(|spot| rig.tilt() * optics.unproject(rig.on_screen(spot), 1.0));
                let mut last = Some(memory.amount).filter(|_| !rig.snap);
                two_shot::solve(left, right, seen, self.azimuth, &mut last)
                    .inspect(|_| memory.amount = last.unwrap_or_default())
            }
            _ => self.at_eye_level(rig, left, right),
        };
        match found {
            Some(found) => Ok(found),
            // Actors who pass through each other leave the camera where it was for that moment.
            None if !rig.snap => Ok((rig.position(), rig.rotation())),
            None => Err(invalid!(
                "no level camera sees the eyes of '{}' and '{}' at those screen points: {}",
                rig.scene[self.actors[0]].name(),
                rig.scene[self.actors[1]].name(),
                match () {
                    () if (left - right).with_y(0.0).length() < 1e-6 => "they stand in the same place",
                    () if self.screen.first() == self.screen.last() => "the two points are the same",
                    () => "their heights differ too much for that; move the points up or down to match",
                }
            )),
        }
    }

    /// A camera at eye level that sees the two on the thirds, or closer in if that would crop their bodies.
    fn at_eye_level(&self, rig: &Rig, left: DVec3, right: DVec3) -> Option<(DVec3, DQuat)> {
        let (span, shape) = (right - left, rig.aspect * rig.safe.x / rig.safe.y);
        let tallest = rig.scene.height(self.actors[0]).max(rig.scene.height(self.actors[1]));
        let azimuth = self.azimuth.clamp(-75.0, 75.0).to_radians();
        let (across, apart) = span.with_y(0.0).normalize_and_length();
        if apart < 1e-6 {
            return None;
        }
        let share = if shape < 1.0 { 0.5 } else { 0.4 };
        let shown = (apart * azimuth.cos() / (share * shape)).max(0.7 * tallest + 1.5 * span.y.abs());
        let depth = (shown / 2.0 / rig.safe.y / rig.optics().slope).max(apart);
        // The higher eyes go a quarter of the way down, or lower in a shot wide enough to hold whole bodies.
        let lift = (shown / 4.0).min(tallest * 0.45) - span.y.abs() / 2.0;
        let pan = rotation::from_axes(across, across.cross(DVec3::Y)) * DQuat::from_rotation_y(azimuth);
        Some((left.midpoint(right) + pan * DVec3::Z * depth, pan * DQuat::from_rotation_x(-(lift / depth).atan())))
    }

    fn over_shoulder(&self, rig: &mut Rig, memory: &mut Memory) -> Result<(DVec3, DQuat)> {
        let [far, near] = self.pair(rig, memory);
        let Some(ahead) = (far - near).with_y(0.0).try_normalize() else {
            ensure!(!rig.snap, "an over-the-shoulder shot needs its two actors to stand apart");
            return Ok((rig.position(), rig.rotation()));
        };
        let to_right = ahead.cross(DVec3::Y);
        // Seen from the cameras' side, the line's first end is on the left.
        let cameras_side = rig.line.map(|[a, b]| (rig.scene.locate(b) - rig.scene.locate(a)).cross(DVec3::Y));
        let sign = match (self.side, cameras_side) {
            (Some(Side::Left), _) => -1.0,
            (None, Some(side)) => side.dot(to_right).signum(),
            _ => 1.0,
        };
        // A crouching animal takes up more room than its height says.
        let (height, bounds) = (rig.scene.height(self.actors[1]), rig.scene.rest_bounds(self.actors[1]));
        let bulk = if bounds.is_empty() { 1.0 } else { (bounds.size().max_element() / bounds.size().y).min(1.5) };
        let (build, gap) = (height * bulk, far.distance(near));
        // Far enough back to clear the near actor; the lens then lengthens to keep the size.
        let (natural, least) = (self.depth(rig, self.actors[0])?, gap + 0.7 * build * bulk);
        let depth = natural.max(least);
        let half = rig.optics().half_height(natural);
        if depth > natural && rig.optics().slope > 0.0 {
            memory.amount = half / depth;
        } else {
            memory.amount = 0.0;
        }
        let mut optics = rig.optics();
        if memory.amount > 0.0 {
            let fov = 2.0 * (memory.amount.atan() - optics.slope.atan()).to_degrees();
            optics.slope = memory.amount;
            rig.correct(Correction { fov, ..Correction::NONE });
        }
        // The near head sits well to one side, but never so close to the sight line that it hides the far face.
        let width = 2.0 * optics.half_height(depth - gap) * rig.aspect * rig.safe.x;
        let aside = (0.48 * width).max(0.13 * build);
        let swing = DQuat::from_rotation_y(sign * (aside / gap).min(0.7).asin());
        // It looks along the eyeline, flattened as an operator's shoulder would have it, and more so from below.
        let rise = near.y - far.y;
        let back = swing * (near - far).with_y(rise * if rise < 0.0 { 0.55 } else { 0.75 }).normalize();
        let usual = DVec2::new(0.5 + sign * 0.14, crate::math::lerp(2.0 / 3.0, 0.6, self.size.centring()));
        let seen = rig.tilt() * optics.unproject(rig.on_screen(self.screen.first().copied().unwrap_or(usual)), depth);
        let turn = rotation::level_onto(-back, seen.normalize(), rig.rotation());
        (memory.goal, memory.seen) = (far, near);
        Ok((far - turn * seen, turn))
    }

    fn group(&self, rig: &mut Rig, memory: &mut Memory) -> (DVec3, DQuat) {
        let scene = &*rig.scene;
        let corners: Vec<DVec3> = (self.actors.iter())
            .flat_map(|actor| {
                let (rest, place) = (scene.rest_bounds(*actor), scene.place(*actor));
                if rest.is_empty() { [place.translation; 8] } else { rest.corners().map(|c| place.transform_point3(c)) }
            })
            .collect();
        let bounds = Bounds::around(corners.iter().copied());
        let (centre, span) = (bounds.centre(), bounds.size().length());
        let own_near = if rig.body().picks_near { 0.0 } else { rig.body().lens.near };
        let clearance = if span > 0.0 { (span / 4.0).min(0.5) } else { 0.5 }.max(own_near);
        // Azimuth 0 is the cameras' side of the line of action, or else the +Z side.
        let across = rig.line.and_then(|[a, b]| (scene.locate(b) - scene.locate(a)).with_y(0.0).try_normalize());
        let base = across.map_or(DQuat::IDENTITY, |right| rotation::from_axes(right, right.cross(DVec3::Y)));
        let turn = base * rotation::from_euler(DVec3::new(-self.elevation, self.azimuth, 0.0));
        let (fit, slope) = (Fit::new(&corners, centre, turn, rig.aspect, rig.safe * self.fill), rig.optics().slope);
        if slope == 0.0 {
            rig.show_height(fit.half_height(), 1.0);
        }
        (memory.goal, memory.seen) = (centre, centre);
        (centre + turn * DVec3::Z * fit.distance(if slope > 0.0 { slope } else { 0.3 }, clearance), turn)
    }

    /// Whether it is a shot of faces rather than of whole bodies.
    pub fn is_close(&self) -> bool {
        self.framing != Framing::Group && self.size.centring() == 0.0
    }

    /// The nodes that `check` expects to see.
    pub fn subjects(&self) -> impl Iterator<Item = Target> {
        let count = if self.framing == Framing::OverShoulder { 1 } else { self.actors.len() };
        self.actors.iter().take(count).map(|actor| Target::Node(*actor))
    }
}
