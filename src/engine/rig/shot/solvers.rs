//! Where the camera stands for each framing.

use glam::{DQuat, DVec2, DVec3};

use super::{Memory, ShotStage, Side, two_shot};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::lens::Correction;
use crate::engine::math::damping::remaining;
use crate::engine::math::{Bounds, portable, rotation, wrap_angle};
use crate::engine::rig::StageContext;
use crate::engine::rig::group::Fit;
use crate::engine::value::NodeId;

/// Eyes that follow an actor's travel exactly, and a clip's nodding and bobbing hardly at all.
fn steady_eyes(rig: &StageContext, actor: NodeId, settled: &mut DVec3) -> DVec3 {
    let (now, rest) = rig.measure().eye_points(actor);
    if now.abs_diff_eq(rest, 1e-9) && *settled == DVec3::ZERO {
        return rest;
    }
    // A crouch or a lean is followed once it is clearly more than a bob.
    let heading = rig.scene.heading(actor);
    let slack = 0.04 * rig.measure().height(actor);
    let offset = heading.inverse() * (now - rest);
    let from = if rig.snap { DVec3::ZERO } else { *settled };
    let goal = offset - (offset - from).clamp_length_max(slack);
    *settled = if rig.snap { goal } else { goal.lerp(from, remaining(1.5, rig.dt)) };
    rest + heading * *settled
}

/// The way that an actor faces, about Y. A shot that is on screen goes round with a quick turn only at its own pace.
fn steady_front(rig: &StageContext, actor: NodeId, memory: &mut Memory) -> DQuat {
    /// The most degrees a second, and how many of those it loses in a second as it comes to rest.
    const FASTEST: f64 = 60.0;
    const BRAKING: f64 = 180.0;
    let front = memory.front.follow(rig.scene.heading(actor), rig.damped_dt().filter(|_| rig.is_watched));
    let yaw = rotation::to_euler(front).y;
    let moved = wrap_angle(yaw - std::mem::replace(&mut memory.yaw, yaw));
    let gap = wrap_angle(memory.lag + moved);
    let most = (moved.abs() + (2.0 * BRAKING * memory.lag.abs()).sqrt() * rig.dt).min(FASTEST * rig.dt);
    memory.lag = if rig.is_watched && !rig.snap { gap - gap.clamp(-most, most) } else { 0.0 };
    if memory.lag == 0.0 { front } else { DQuat::from_rotation_y((yaw - memory.lag).to_radians()) }
}

impl ShotStage {
    /// The depth at which the picture is this shot's size, zooming instead if the lens is orthographic.
    fn depth(&self, rig: &mut StageContext, actor: NodeId) -> Result<f64> {
        let height = rig.measure().height(actor);
        let name = rig.scene[actor].name();
        ensure!(height > 1e-9, "'{name}' has no height to size a shot by; give it a shape or a model");
        let half = self.size_for(rig.measure()).0 / self.tightening * height / 2.0 / rig.safe.y;
        let slope = rig.optics().slope;
        if slope > 0.0 {
            return Ok(half / slope);
        }
        rig.show_height(half, 1.0);
        Ok(3.0 * height)
    }

    pub(super) fn single(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<(DVec3, DQuat)> {
        let actor = self.actors[0];
        let depth = self.depth(rig, actor)?;
        let centring = self.size.centring();
        let eyes = steady_eyes(rig, actor, &mut memory.settled[0]);
        let toward = steady_front(rig, actor, memory) * self.bearing();
        let body = if centring > 0.0 { eyes.lerp(rig.measure().centre(actor), centring) } else { eyes };
        // A frame too narrow for a long body gives up the tail, not the face.
        let right = toward * DVec3::X;
        let room = 0.4 * rig.optics().half_height(depth) * rig.aspect * rig.safe.x;
        let reach = (eyes - body).dot(right);
        let point = body + right * reach.signum() * (reach.abs() - room).max(0.0);
        let usual = DVec2::new(0.5, crate::engine::math::lerp(2.0 / 3.0, 0.5, centring));
        let seen =
            rig.tilt() * rig.optics().unproject(rig.on_screen(self.screen.first().copied().unwrap_or(usual)), depth);
        memory.centre = point;
        memory.other = point;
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

    fn pair(&self, rig: &StageContext, memory: &mut Memory) -> [DVec3; 2] {
        [
            steady_eyes(rig, self.actors[0], &mut memory.settled[0]),
            steady_eyes(rig, self.actors[1], &mut memory.settled[1]),
        ]
    }

    pub(super) fn two(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<Option<(DVec3, DQuat)>> {
        let [left, right] = self.pair(rig, memory);
        let optics = rig.optics();
        ensure!(optics.slope > 0.0, "a two-shot needs a perspective lens");
        memory.centre = (left + right) / 2.0;
        memory.other = left;
        let found = match self.screen[..] {
            [a, b] => {
                let seen = [a, b].map(|spot| rig.tilt() * optics.unproject(rig.on_screen(spot), 1.0));
                let mut last = Some(memory.azimuth).filter(|_| !rig.snap);
                two_shot::solve(left, right, seen, self.azimuth, &mut last)
                    .inspect(|_| memory.azimuth = last.unwrap_or_default())
            }
            _ => self.at_eye_level(rig, left, right),
        };
        match found {
            Some(found) => Ok(Some(found)),
            // Actors who pass through each other leave the camera where it was for that moment.
            None if !rig.snap => Ok(None),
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
    fn at_eye_level(&self, rig: &StageContext, left: DVec3, right: DVec3) -> Option<(DVec3, DQuat)> {
        let span = right - left;
        let shape = rig.aspect * rig.safe.x / rig.safe.y;
        let tallest = rig.measure().height(self.actors[0]).max(rig.measure().height(self.actors[1]));
        let azimuth = self.azimuth.clamp(-75.0, 75.0).to_radians();
        let (across, apart) = span.with_y(0.0).normalize_and_length();
        if apart < 1e-6 {
            return None;
        }
        let share = self.tightening * if shape < 1.0 { 0.5 } else { 0.4 };
        let shown = (apart * portable::cos(azimuth) / (share * shape)).max(0.7 * tallest + 1.5 * span.y.abs());
        let depth = (shown / 2.0 / rig.safe.y / rig.optics().slope).max(apart);
        // The higher eyes go a quarter of the way down, or lower in a shot wide enough to hold whole bodies.
        let lift = (shown / 4.0).min(tallest * 0.45) - span.y.abs() / 2.0;
        let pan = rotation::from_axes(across, across.cross(DVec3::Y)) * DQuat::from_rotation_y(azimuth);
        Some((
            left.midpoint(right) + pan * DVec3::Z * depth,
            pan * DQuat::from_rotation_x(-portable::atan(lift / depth)),
        ))
    }

    pub(super) fn over_shoulder(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<Option<(DVec3, DQuat)>> {
        let [far, near] = self.pair(rig, memory);
        let Some(ahead) = (far - near).with_y(0.0).try_normalize() else {
            ensure!(!rig.snap, "an over-the-shoulder shot needs its two actors to stand apart");
            return Ok(None);
        };
        let to_right = ahead.cross(DVec3::Y);
        // Seen from the cameras' side, the line's first end is on the left.
        let cameras_side = rig.line.map(|[a, b]| (rig.scene.locate(b) - rig.scene.locate(a)).cross(DVec3::Y));
        let sign = match (self.side, cameras_side) {
            (Some(Side::Left), _) => -1.0,
            (None, Some(side)) => side.dot(to_right).signum(),
            (None, None) if rig.body().reframing.is_left => -1.0,
            _ => 1.0,
        };
        // A crouching animal takes up more room than its height says.
        let height = rig.measure().height(self.actors[1]);
        let bounds = rig.measure().rest_bounds(self.actors[1]);
        let bulk = if bounds.is_empty() {
            1.0
        } else {
            (bounds.size().max_element() / bounds.size().dot(rig.scene[self.actors[1]].up())).min(1.5)
        };
        let build = height * bulk;
        let gap = far.distance(near);
        // Far enough back to clear the near actor; the lens then lengthens to keep the size.
        let natural = self.depth(rig, self.actors[0])?;
        let least = gap + 0.7 * build * bulk;
        let depth = natural.max(least);
        let half = rig.optics().half_height(natural);
        let mut optics = rig.optics();
        if depth > natural && optics.slope > 0.0 {
            let fov = 2.0 * (portable::atan(half / depth) - portable::atan(optics.slope)).to_degrees();
            optics.slope = half / depth;
            rig.correct(Correction { fov, ..Correction::NONE });
        }
        // The near head sits well to one side, but never so close to the sight line that it hides the far face.
        let width = 2.0 * optics.half_height(depth - gap) * rig.aspect * rig.safe.x;
        let aside = (0.48 * width).max(0.13 * build);
        // Only `avoid` gives it an azimuth, which swings it further out.
        let swing = DQuat::from_rotation_y(
            sign * (portable::asin((aside / gap).min(0.7)) + self.azimuth.max(0.0).to_radians()),
        );
        // It looks along the eyeline, flattened as an operator's shoulder would have it, and more so from below.
        let rise = near.y - far.y;
        let back = swing * (near - far).with_y(rise * if rise < 0.0 { 0.55 } else { 0.75 }).normalize();
        let lift =
            DQuat::from_axis_angle(back.cross(DVec3::Y).normalize(), self.elevation.clamp(-80.0, 80.0).to_radians());
        let back = if self.elevation == 0.0 { back } else { lift * back };
        let usual = DVec2::new(0.5 + sign * 0.14, crate::engine::math::lerp(2.0 / 3.0, 0.6, self.size.centring()));
        let seen = rig.tilt() * optics.unproject(rig.on_screen(self.screen.first().copied().unwrap_or(usual)), depth);
        let turn = rotation::level_onto(-back, seen.normalize(), rig.rotation());
        memory.centre = far;
        memory.other = near;
        Ok(Some((far - turn * seen, turn)))
    }

    pub(super) fn group(&self, rig: &mut StageContext, memory: &mut Memory) -> (DVec3, DQuat) {
        let scene = &*rig.scene;
        let corners: Vec<DVec3> = (self.actors.iter())
            .flat_map(|actor| {
                let rest = rig.measure().rest_bounds(*actor);
                let place = scene.body_place(*actor);
                if rest.is_empty() { [place.translation; 8] } else { rest.corners().map(|c| place.transform_point3(c)) }
            })
            .collect();
        let bounds = Bounds::around(corners.iter().copied());
        let centre = bounds.centre();
        let span = bounds.size().length();
        let own_near = if rig.body().picks_near { 0.0 } else { rig.body().lens.near };
        let clearance = if span > 0.0 { (span / 4.0).min(0.5) } else { 0.5 }.max(own_near);
        // Azimuth 0 is the cameras' side of the line of action, or else the +Z side.
        let across = rig.line.and_then(|[a, b]| (scene.locate(b) - scene.locate(a)).with_y(0.0).try_normalize());
        let base = across.map_or(DQuat::IDENTITY, |right| rotation::from_axes(right, right.cross(DVec3::Y)));
        let turn = base * rotation::from_euler(DVec3::new(-self.elevation, self.azimuth, 0.0));
        let fit = Fit::new(&corners, centre, turn, rig.aspect, rig.safe * self.fill * self.tightening);
        let slope = rig.optics().slope;
        if slope == 0.0 {
            rig.show_height(fit.half_height(), 1.0);
        }
        memory.centre = centre;
        memory.other = centre;
        (centre + turn * DVec3::Z * fit.distance(if slope > 0.0 { slope } else { 0.3 }, clearance), turn)
    }
}
