//! The level camera that sees two points at two given places on screen.
//!
//! Once the camera's pitch is chosen, both sight lines are known but for one turn about Y. The points lie at some
//! distances s and t along them, and two facts fix those: the points' difference in height, which is linear in s and
//! t, and their distance apart, which is quadratic. That leaves a one-parameter family of viewpoints, a curve on Lino
//! and Christie's toric surface, and here it is followed by azimuth: the angle fixes the ratio s : t, and the height
//! then fixes the pitch, each in closed form.

use glam::{DQuat, DVec3};

use super::CameraPose;
use crate::engine::math::{lerp, portable, rotation, wrap_angle};

/// The steepest that a two-shot looks up or down, in degrees. Rather than go further, it takes another azimuth.
const MAX_PITCH: f64 = 25.0;
/// The pitches that it makes do with, in order, if no azimuth has a gentler one.
const PITCH_LIMITS: [f64; 4] = [MAX_PITCH, 40.0, 55.0, 70.0];
/// The degrees that it keeps from the azimuth at which one actor would be behind the camera.
const AZIMUTH_MARGIN: f64 = 1.0;
/// How finely the azimuths between the last tick's and the wanted one are tested.
const TESTS_PER_DEGREE: f64 = 2.0;

pub struct Solution {
    pub pose: CameraPose,
    /// The azimuth that was taken, which may not be the one asked for.
    pub azimuth: f64,
}

/// Finds the camera that sees `left` and `right` along two `sight_lines`, which are in the camera's space.
///
/// `azimuth` is in degrees from square on, toward `right`. `last_azimuth` is the one that the last tick took.
pub fn solve(
    left: DVec3,
    right: DVec3,
    sight_lines: [DVec3; 2],
    azimuth: f64,
    last_azimuth: Option<f64>,
) -> Option<Solution> {
    let problem = Problem::new(left, right, sight_lines)?;
    let asked = problem.clamp(azimuth);
    let mut wanted = asked;
    // The camera never leaps over azimuths that are too steep. It waits at their edge.
    if let Some(last) = last_azimuth
        && last != asked
        && !problem.is_gentle_between(problem.clamp(last), asked)
    {
        wanted = problem.clamp(last);
    }
    let taken =
        if wanted == asked && problem.is_gentle(asked) { asked } else { problem.nearest_gentle_azimuth(wanted)? };

    let CameraPose { position, rotation } = problem.view_from(taken)?.pose;
    let is_level = (rotation * DVec3::X).y.abs() < 1e-6;
    if !is_level {
        return None;
    }
    let rotation = rotation::from_euler(rotation::to_euler(rotation).with_z(0.0));
    Some(Solution { pose: CameraPose { position, rotation }, azimuth: taken })
}

struct Problem {
    /// The left point, in the world.
    left: DVec3,
    /// From there to the right point.
    span: DVec3,
    /// The sight lines. These and the next two are in the camera's space, and of length 1.
    to_left: DVec3,
    to_right: DVec3,
    /// Halfway between the sight lines.
    middle: DVec3,
    /// Square to that, from the left sight line to the right one.
    across: DVec3,
    /// The radians between the sight lines.
    angle: f64,
    /// In degrees.
    max_azimuth: f64,
}

/// The camera at one azimuth.
struct View {
    pose: CameraPose,
    /// In degrees.
    pitch: f64,
}

impl Problem {
    /// None if the sight lines are the same, or one point is straight above the other.
    fn new(left: DVec3, right: DVec3, sight_lines: [DVec3; 2]) -> Option<Problem> {
        let span = right - left;
        let to_left = sight_lines[0].normalize();
        let to_right = sight_lines[1].normalize();
        let angle = to_left.angle_between(to_right);
        let max_azimuth = 90.0 - angle.to_degrees() / 2.0 - AZIMUTH_MARGIN;
        if angle < 1e-6 || max_azimuth <= 0.0 || span.with_y(0.0).length_squared() < 1e-12 {
            return None;
        }
        let middle = (to_left + to_right).normalize();
        let across = (to_right - to_left).normalize();
        Some(Problem { left, span, to_left, to_right, middle, across, angle, max_azimuth })
    }

    fn clamp(&self, azimuth: f64) -> f64 {
        azimuth.clamp(-self.max_azimuth, self.max_azimuth)
    }

    /// None if no pitch gives the two points their true difference in height.
    fn view_from(&self, azimuth: f64) -> Option<View> {
        // The direction from the left point to the right, in the camera's space, lies in the plane of the sight lines.
        let (sin, cos) = portable::sin_cos(azimuth.to_radians());
        let line = self.across * cos - self.middle * sin;
        // The law of sines gives the distance to the left point.
        let distance = self.span.length() * line.cross(self.to_right).length() / portable::sin(self.angle);
        let pitch = self.pitch_for(line);
        if !pitch.is_finite() {
            return None;
        }
        let tilt = DQuat::from_rotation_x(pitch.to_radians());
        let pan = DQuat::from_rotation_y(rotation::radians_about_y(tilt * line, self.span));
        let rotation = pan * tilt;
        Some(View { pose: CameraPose { position: self.left - rotation * self.to_left * distance, rotation }, pitch })
    }

    /// The degrees of pitch that give `line` the true slope of the span. Of the two that do, this is the more level.
    fn pitch_for(&self, line: DVec3) -> f64 {
        // A level span, level on screen and seen square on, suits any pitch.
        if self.span.y.abs() + line.y.abs() + line.z.abs() < 1e-9 {
            return 0.0;
        }
        // These angles are about the camera's X axis, up from straight ahead.
        let needed = portable::asin(self.span.y / self.span.length() / (line.y * line.y + line.z * line.z).sqrt());
        let unpitched = portable::atan2(line.y, -line.z);
        let first = wrap_angle((needed - unpitched).to_degrees());
        let second = wrap_angle((std::f64::consts::PI - needed - unpitched).to_degrees());
        if first.abs() <= second.abs() { first } else { second }
    }

    fn is_gentle(&self, azimuth: f64) -> bool {
        self.view_from(azimuth).is_some_and(|view| view.pitch.abs() <= MAX_PITCH)
    }

    /// Whether every azimuth after `from`, up to `to`, is gentle.
    fn is_gentle_between(&self, from: f64, to: f64) -> bool {
        let steps = ((to - from).abs() * TESTS_PER_DEGREE).ceil().max(1.0);
        (1..=steps as u32).all(|step| self.is_gentle(lerp(from, to, f64::from(step) / steps)))
    }

    /// The azimuth nearest to `wanted` at which the pitch is as gentle as the two points allow.
    fn nearest_gentle_azimuth(&self, wanted: f64) -> Option<f64> {
        PITCH_LIMITS.into_iter().find_map(|limit| {
            let at_limit = [limit, -limit].into_iter().flat_map(|pitch| self.azimuths_with_pitch(pitch));
            let allowed = at_limit.filter(|azimuth| azimuth.abs() <= self.max_azimuth);
            allowed.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()))
        })
    }

    /// The two azimuths at which the camera has this pitch. They are NaN if there are none.
    fn azimuths_with_pitch(&self, pitch: f64) -> [f64; 2] {
        // The line's height once pitched is p cos(azimuth) - q sin(azimuth), and must equal the span's true slope.
        let tilt = DQuat::from_rotation_x(pitch.to_radians());
        let p = (tilt * self.across).y;
        let q = (tilt * self.middle).y;
        let spread = portable::acos(self.span.y / self.span.length() / portable::hypot(p, q));
        let centre = portable::atan2(-q, p);
        [wrap_angle((centre + spread).to_degrees()), wrap_angle((centre - spread).to_degrees())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    #[test]
    fn whatever_a_level_camera_sees_can_be_solved_exactly() {
        let mut random = Random::new(10);
        for case in 0..2000 {
            let mut any = |low, high| random.between(low, high);
            let turn = rotation::from_euler(DVec3::new(any(-20.0, 20.0), any(-180.0, 180.0), 0.0));
            let seen =
                [DVec3::new(any(-0.3, -0.05), any(-0.1, 0.1), -1.0), DVec3::new(any(0.05, 0.3), any(-0.1, 0.1), -1.0)];
            let points = [turn * seen[0] * any(4.0, 6.0), turn * seen[1] * any(4.0, 6.0)];
            let solution =
                solve(points[0], points[1], seen, any(-60.0, 60.0), None).unwrap_or_else(|| panic!("case {case}"));
            let CameraPose { position, rotation: found } = solution.pose;
            for (point, line) in points.into_iter().zip(seen) {
                assert!(
                    (found.inverse() * (point - position)).normalize().abs_diff_eq(line.normalize(), 1e-6),
                    "case {case}"
                );
            }
            assert!((found * DVec3::X).y.abs() < 1e-9);
        }
    }
}
