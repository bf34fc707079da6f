//! The level camera that sees two points at two given places on screen.
//!
//! Once the camera's pitch is chosen, both sight lines are known but for one turn about Y. The points lie at some
//! distances s and t along them, and two facts fix those: the points' difference in height, which is linear in s and
//! t, and their distance apart, which is quadratic. That leaves a one-parameter family of viewpoints, a curve on Lino
//! and Christie's toric surface, and here it is followed by azimuth: the angle fixes the ratio s : t, and the height
//! then fixes the pitch, each in closed form.

use glam::{DQuat, DVec3};

use crate::engine::math::{portable, rotation};

/// The steepest that a two-shot may look up or down before its azimuth gives way.
const STEEPEST: f64 = 25.0;

/// `seen` holds the two sight lines in the camera's space. `azimuth` is in degrees from square on, toward `right`.
///
/// `last` is the azimuth that was taken in the last tick, and gets this one's.
pub fn solve(
    left: DVec3,
    right: DVec3,
    seen: [DVec3; 2],
    azimuth: f64,
    last: &mut Option<f64>,
) -> Option<(DVec3, DQuat)> {
    let span = right - left;
    let [a, b] = seen.map(DVec3::normalize);
    let apart = a.angle_between(b);
    // Past this angle one actor would be behind the camera.
    let widest = 90.0 - apart.to_degrees() / 2.0 - 1.0;
    if apart < 1e-6 || widest <= 0.0 || span.with_y(0.0).length_squared() < 1e-12 {
        return None;
    }
    let at = |azimuth: f64| {
        // The line from left to right, in the camera's space, lies in the plane of the sight lines.
        let middle = (a + b).normalize();
        let across = (b - a).normalize();
        let (sin, cos) = portable::sin_cos(azimuth.to_radians());
        let line = across * cos - middle * sin;
        // The law of sines gives the distance to the left point.
        let distance = span.length() * line.cross(b).length() / portable::sin(apart);
        // Pitch must lift the line to its true slope. Of the two pitches that do, take the more level.
        let lift = span.y / span.length() / (line.y * line.y + line.z * line.z).sqrt();
        let own = portable::atan2(line.y, -line.z);
        let pitches = [portable::asin(lift) - own, std::f64::consts::PI - portable::asin(lift) - own]
            .map(|p| crate::engine::math::wrap_angle(p.to_degrees()));
        let pitch = match () {
            // A level line, level on screen and seen square on, suits any pitch.
            () if span.y.abs() + line.y.abs() + line.z.abs() < 1e-9 => 0.0,
            () if pitches[0].abs() <= pitches[1].abs() => pitches[0],
            () => pitches[1],
        };
        let tilt = DQuat::from_rotation_x(pitch.to_radians());
        let from = (tilt * line).with_y(0.0);
        let to = span.with_y(0.0);
        let turn = DQuat::from_rotation_y(portable::atan2(from.cross(to).y, from.dot(to))) * tilt;
        pitch.is_finite().then(|| (pitch, left - turn * a * distance, turn))
    };
    let is_gentle = |azimuth: f64| at(azimuth).is_some_and(|found| found.0.abs() <= STEEPEST);
    let mut wanted = azimuth.clamp(-widest, widest);
    // It never leaps over azimuths that cannot be had, but waits at their edge.
    if let Some(from) = last.filter(|from| *from != wanted).map(|from| from.clamp(-widest, widest)) {
        let steps = ((wanted - from).abs() * 2.0).ceil().max(1.0);
        let mut way = (1..=steps as u32).map(|step| crate::engine::math::lerp(from, wanted, f64::from(step) / steps));
        wanted = way.find(|azimuth| !is_gentle(*azimuth)).map_or(wanted, |_| from);
    }
    let edge = || nearest_with_pitch(span, [a, b], wanted, widest);
    let taken = if wanted == azimuth.clamp(-widest, widest) && is_gentle(wanted) { wanted } else { edge()? };
    let (_, position, turn) = at(taken)?;
    *last = Some(taken);
    let level = (turn * DVec3::X).y.abs() < 1e-6;
    level.then(|| (position, rotation::from_euler(rotation::to_euler(turn).with_z(0.0))))
}

/// The azimuth nearest to `wanted` at which the pitch is as gentle as the two points allow.
fn nearest_with_pitch(span: DVec3, [a, b]: [DVec3; 2], wanted: f64, widest: f64) -> Option<f64> {
    let middle = (a + b).normalize();
    let across = (b - a).normalize();
    let azimuths = |pitch: f64| {
        // The line's height once pitched is p cos(azimuth) - q sin(azimuth), and must equal its true slope.
        let tilt = DQuat::from_rotation_x(pitch.to_radians());
        let p = (tilt * across).y;
        let q = (tilt * middle).y;
        let spread = portable::acos(span.y / span.length() / portable::hypot(p, q));
        let own = portable::atan2(-q, p);
        [own + spread, own - spread].map(|angle| crate::engine::math::wrap_angle(angle.to_degrees()))
    };
    [STEEPEST, 40.0, 55.0, 70.0].into_iter().find_map(|steepest| {
        let found = [steepest, -steepest].into_iter().flat_map(azimuths).filter(|angle| angle.abs() <= widest);
        found.min_by(|x, y| (x - wanted).abs().total_cmp(&(y - wanted).abs()))
    })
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
            let (position, found) =
                solve(points[0], points[1], seen, any(-60.0, 60.0), &mut None).unwrap_or_else(|| panic!("case {case}"));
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
