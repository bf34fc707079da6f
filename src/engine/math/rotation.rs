//! Rotations in film terms: pitch, yaw and roll in degrees, with R = Ry(yaw) Rx(pitch) Rz(roll).

use glam::{DMat3, DQuat, DVec2, DVec3, EulerRot};

use super::angle::{Angle, panned, panned_and_tilted};
use super::{lerp, portable, smoothstep, unwrap_angle};

/// From pitch, yaw and roll.
pub fn from_euler(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, angles.y.to_radians(), angles.x.to_radians(), angles.z.to_radians())
}

/// The last result of [`from_euler`], for a stage whose angles seldom change from one tick to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LastEuler {
    angles: DVec3,
    rotation: DQuat,
}

impl LastEuler {
    /// The same as [`from_euler`].
    #[inline]
    pub fn rotation(&mut self, angles: DVec3) -> DQuat {
        if angles != self.angles {
            *self = LastEuler { angles, rotation: from_euler(angles) };
        }
        self.rotation
    }
}

/// Pitch, yaw and roll. Straight up or down, where yaw and roll are one turn, all of it is yaw.
pub fn to_euler(rotation: DQuat) -> DVec3 {
    let DMat3 { x_axis: right, y_axis: up, z_axis: back } = DMat3::from_quat(rotation);
    let level_length = (back.x * back.x + back.z * back.z).sqrt();
    let pitch = portable::atan2(-back.y, level_length);
    let radians = if level_length < 1e-8 {
        DVec3::new(pitch, portable::atan2(-right.z, right.x), 0.0)
    } else {
        DVec3::new(pitch, portable::atan2(back.x, back.z), portable::atan2(right.y, up.y))
    };
    // Adding zero turns -0 into 0, which reads better when printed.
    radians.map(f64::to_degrees) + 0.0
}

/// The pitch and the yaw that turn -Z onto a direction, in degrees.
pub fn angles_of(direction: DVec3) -> DVec2 {
    let pitch = portable::atan2(direction.y, direction.with_y(0.0).length());
    let yaw = portable::atan2(-direction.x, -direction.z);
    DVec2::new(pitch.to_degrees(), yaw.to_degrees())
}

/// The turn about Y alone.
pub fn yaw_of(rotation: DQuat) -> DQuat {
    let back = rotation * DVec3::Z;
    if back.y.abs() < 1.0 - 1e-12 {
        return panned(Angle::of(back.x, back.z));
    }
    // It faces straight up or down.
    DQuat::from_rotation_y(to_euler(rotation).y.to_radians())
}

/// The rotation with no roll that faces -Z along a direction, which may have any length but must not be vertical.
#[inline]
pub fn level_along(direction: DVec3) -> DQuat {
    let pan = Angle::of(-direction.x, -direction.z);
    if direction.y == 0.0 { panned(pan) } else { panned_and_tilted(pan, elevation_of(direction), DVec3::X) }
}

/// The angle of a direction above the horizontal.
#[inline]
fn elevation_of(direction: DVec3) -> Angle {
    Angle::of(direction.y, (direction.x * direction.x + direction.z * direction.z).sqrt())
}

/// From a right axis and a back axis that have length 1 and are square to each other.
pub fn from_axes(right: DVec3, back: DVec3) -> DQuat {
    let rotation = DQuat::from_rotation_axes(right, back.cross(right), back);
    // Of the two quaternions for this rotation, it is the one whose w is positive.
    rotation * rotation.length_recip().copysign(rotation.w)
}

/// Faces -Z along `direction`, with its top toward `up`.
///
/// What the two leave open comes from `last`: all of it if there is no direction, and the heading if they are parallel.
pub fn look(direction: DVec3, up: DVec3, last: DQuat) -> DQuat {
    let back = -direction.normalize();
    let has_direction = direction.length_squared() > 1e-20 && back.is_finite();
    if !has_direction {
        return last;
    }
    let unit = |axis: DVec3| (axis.length_squared() > 1e-16).then(|| axis.normalize());
    let right = unit(up.normalize_or_zero().cross(back))
        .or_else(|| unit((last * DVec3::X).reject_from_normalized(back)))
        .unwrap_or_else(|| back.any_orthonormal_vector());
    from_axes(right, back)
}

/// The pan and the tilt that take one direction to another, so that a level camera stays level.
///
/// If `from` is vertical, the tilt is about `right`.
pub fn pan_and_tilt_between(from: DVec3, to: DVec3, right: DVec3) -> DQuat {
    /// The pan fades out as `to` nears the vertical, where it would spin. This is how strongly.
    const PAN_FADE: f64 = 0.5;
    let Some(from) = from.try_normalize() else { return DQuat::IDENTITY };
    let Some(to) = to.try_normalize() else { return DQuat::IDENTITY };
    let side = DVec3::Y.cross(from).try_normalize().or(right.with_y(0.0).try_normalize()).unwrap_or(DVec3::X);
    let along = to.dot(side.cross(DVec3::Y));
    let across = to.dot(side);
    let pan = Angle::of(across, along.max(PAN_FADE * to.y.abs()));
    panned_and_tilted(pan, elevation_of(from) - elevation_of(to), side)
}

/// The rotation with no roll that turns `seen`, in a camera's space, onto `direction` in the world. Both have length 1.
///
/// Near the poles there may be none, and the nearest is given. Straight up or down, the yaw is that of `last`.
pub fn level_onto(direction: DVec3, seen: DVec3, last: DQuat) -> DQuat {
    // Pitch alone decides how high `seen` points. Yaw then swings it round.
    let to = direction.with_y(0.0);
    // Once pitched, `seen` has the height of `direction`, and so its level part is as long as `to`.
    let ahead = (to.length_squared() - seen.x * seen.x).max(0.0).sqrt();
    let from = DVec3::new(seen.x, 0.0, -ahead);
    let tilt = Angle::of(direction.y, ahead) - Angle::of(seen.y, -seen.z);
    let pan = if to.length_squared() < 1e-16 {
        let back = yaw_of(last) * DVec3::Z;
        Angle::of(back.x, back.z)
    } else {
        Angle::of(from.cross(to).y, from.dot(to))
    };
    panned_and_tilted(pan, tilt, DVec3::X)
}

/// A level rotation, held back from spinning while it looks nearly straight up or down.
///
/// There the smallest move of a target swings "level" right round. So the result sees `direction` just where `level`
/// does, but twists away from `last` at a limited rate: not at all close to the vertical, and faster further out.
pub fn without_spin(level: DQuat, direction: DVec3, last: DQuat, dt: f64) -> DQuat {
    /// Within this many degrees of the vertical, it never twists.
    const NO_TWIST_DEGREES: f64 = 5.0;
    /// The degrees a second that it may twist at twice that angle. The rate grows as a square.
    const TWIST_RATE: f64 = 90.0;
    /// The sine of the pitch below which it is simply level: 30 degrees from the vertical.
    const STEEP_SINE: f64 = 0.866;
    /// The cosine of 10 degrees. A direction that turns further in one tick has jumped, and is not being followed.
    const JUMP_COSINE: f64 = 0.985;

    let pitch_sine = (level * DVec3::Z).y.abs();
    let is_steep = pitch_sine > STEEP_SINE;
    if !is_steep {
        return level;
    }
    let Some(direction) = direction.try_normalize() else { return level };
    // The direction that the last rotation saw at the same place on screen.
    let last_direction = (last * (level.inverse() * direction)).normalize();
    if last_direction.dot(direction) < JUMP_COSINE {
        return level;
    }
    // glam's shortest arc takes vectors under a millionth of a radian apart as equal, and this one does not.
    let arc = DQuat::from_vec4(last_direction.cross(direction).extend(1.0 + last_direction.dot(direction)));
    let untwisted = (arc * last).normalize();

    let degrees_from_vertical = portable::acos(pitch_sine.min(1.0)).to_degrees();
    let allowed_twist = (degrees_from_vertical / NO_TWIST_DEGREES - 1.0).max(0.0).powi(2) * TWIST_RATE * dt;
    let twist = degrees_between(untwisted, level);
    if twist <= allowed_twist + 1e-6 { level } else { slerp(untwisted, level, allowed_twist / twist) }
}

/// Turns the short way round. The result has length 1, and is exact at both ends.
pub fn slerp(from: DQuat, to: DQuat, u: f64) -> DQuat {
    /// The series is used while the cosine between the quaternions is within this of 1.
    const SERIES_RANGE: f64 = 0.01;
    if u == 0.0 || from == to {
        return from;
    }
    if u == 1.0 {
        return to;
    }
    let cosine = from.dot(to);
    let to = to * cosine.signum();
    let cosine_less_one = cosine.abs() - 1.0;
    if cosine_less_one < -SERIES_RANGE {
        return from.slerp(to, u).normalize();
    }
    (from * slerp_weight(1.0 - u, cosine_less_one) + to * slerp_weight(u, cosine_less_one)).normalize()
}

/// sin(u θ) / sin θ, as a series in cos θ - 1 (Eberly, 2011).
///
/// Most turns, such as those between a clip's keys, are small. There six terms leave nothing out, and need no sine.
#[inline]
fn slerp_weight(u: f64, cosine_less_one: f64) -> f64 {
    let mut sum = 1.0;
    for n in [6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        sum = 1.0 + (u * u - n * n) * (cosine_less_one * (1.0 / (n * (2.0 * n + 1.0)))) * sum;
    }
    u * sum
}

/// Turns one vector toward another at an even rate, and changes its length at an even rate too.
pub fn slerp_vector(a: DVec3, b: DVec3, u: f64) -> DVec3 {
    let (Some(from), Some(to)) = (a.try_normalize(), b.try_normalize()) else { return a.lerp(b, u) };
    let axis = from.cross(to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    let angle = portable::atan2(from.cross(to).length(), from.dot(to));
    DQuat::from_axis_angle(axis, angle * u) * from * lerp(a.length(), b.length(), u)
}

/// The radians about Y from one direction round to another, from -π to π.
pub fn radians_about_y(from: DVec3, to: DVec3) -> f64 {
    let from = from.with_y(0.0);
    let to = to.with_y(0.0);
    portable::atan2(from.cross(to).y, from.dot(to))
}

/// The same in degrees.
pub fn yaw_between(from: DVec3, to: DVec3) -> f64 {
    radians_about_y(from, to).to_degrees()
}

/// A point on the way from `a` to `b`, for a camera at the origin that keeps looking at it.
///
/// The way is straight, unless it would pass so near the camera that the camera had to flip round. Then it arcs about
/// Y. `first_turn` is the degrees from `a` to `b` when the move began, and keeps the arc on one side.
pub fn pan(a: DVec3, b: DVec3, first_turn: f64, u: f64) -> DVec3 {
    /// The way begins to arc at a turn of this many degrees, and is a full arc at this many more.
    const ARC_START: f64 = 120.0;
    const ARC_FADE: f64 = 30.0;
    /// An end that is nearly straight up or down has no side to arc from. The arc fades out below this cosine of its
    /// pitch.
    const MIN_LEVEL_SHARE: f64 = 0.1;

    let straight = a.lerp(b, u);
    let turn = unwrap_angle(yaw_between(a, b), first_turn);
    let radius_a = a.with_y(0.0).length();
    let radius_b = b.with_y(0.0).length();
    let level_share = (radius_a / a.length()).min(radius_b / b.length());
    let arc_share = smoothstep((turn.abs() - ARC_START) / ARC_FADE) * smoothstep(level_share / MIN_LEVEL_SHARE);
    if radius_a * radius_b == 0.0 || arc_share == 0.0 {
        return straight;
    }
    let direction = DQuat::from_rotation_y((turn * u).to_radians()) * a.with_y(0.0) / radius_a;
    let on_arc = (direction * lerp(radius_a, radius_b, u)).with_y(straight.y);
    straight.lerp(on_arc, arc_share)
}

/// Degrees from one rotation to another, precise for small angles too.
pub fn degrees_between(a: DQuat, b: DQuat) -> f64 {
    let turn = a.inverse() * b;
    2.0 * portable::atan2(turn.xyz().length(), turn.w.abs()).to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    fn angles(random: &mut Random, pitch: f64) -> DVec3 {
        DVec3::new(random.between(-pitch, pitch), random.between(-180.0, 180.0), random.between(-180.0, 180.0))
    }

    #[test]
    fn a_small_slerp_turns_at_an_even_rate() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let from = from_euler(DVec3::new(random.f64(), random.f64(), random.f64()) * 360.0);
            let angle = random.f64() * 0.4;
            let u = random.f64();
            let to = from * DQuat::from_rotation_x(angle);
            let wanted = from * DQuat::from_rotation_x(angle * u);
            assert!(slerp(from, if random.bool() { to } else { -to }, u).abs_diff_eq(wanted, 1e-13), "{angle} {u}");
        }
    }

    #[test]
    fn euler_angles_survive_a_round_trip_even_at_the_poles() {
        let mut random = Random::new(2);
        for _ in 0..2000 {
            let ordinary = angles(&mut random, 89.0);
            assert!(to_euler(from_euler(ordinary)).abs_diff_eq(ordinary, 1e-8));
            let polar = from_euler(ordinary.with_x(90f64.copysign(ordinary.x)));
            assert!(degrees_between(from_euler(to_euler(polar)), polar) < 1e-6);
        }
    }

    #[test]
    fn positive_pitch_looks_up_and_positive_yaw_turns_left() {
        assert!((from_euler(DVec3::X * 90.0) * DVec3::NEG_Z).abs_diff_eq(DVec3::Y, 1e-12));
        assert!((from_euler(DVec3::Y * 90.0) * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_X, 1e-12));
    }

    #[test]
    fn looking_straight_down_keeps_the_heading() {
        let down = look(DVec3::NEG_Y, DVec3::Y, from_euler(DVec3::new(-80.0, 40.0, 0.0)));
        assert!(to_euler(down).abs_diff_eq(DVec3::new(-90.0, 40.0, 0.0), 1e-6));
    }

    #[test]
    fn level_rotations_equal_those_of_their_angles() {
        let mut random = Random::new(4);
        let mut last = LastEuler::default();
        for _ in 0..2000 {
            let rolled = angles(&mut random, 89.0);
            let level = from_euler(rolled.with_z(0.0));
            let forward = level * DVec3::NEG_Z;
            assert!(level_along(forward * random.between(0.01, 100.0)).abs_diff_eq(level, 1e-12));
            assert!(yaw_of(from_euler(rolled)).abs_diff_eq(from_euler(DVec3::Y * rolled.y), 1e-12));
            assert_eq!([last.rotation(rolled), last.rotation(rolled)], [from_euler(rolled); 2]);

            let start = DVec3::new(random.between(-60.0, 60.0), rolled.y + random.between(-20.0, 20.0), 0.0);
            let end = from_euler(rolled.with_x(rolled.x / 2.0).with_z(0.0));
            let turn = pan_and_tilt_between(from_euler(start) * DVec3::Z, end * DVec3::Z, DVec3::X);
            assert!(degrees_between(turn * from_euler(start), end) < 1e-10);
        }
    }

    #[test]
    fn a_level_rotation_is_found_again_from_one_thing_that_it_sees() {
        let mut random = Random::new(3);
        for _ in 0..2000 {
            let level = from_euler(angles(&mut random, 50.0).with_z(0.0));
            let seen = DVec3::new(random.between(-1.0, 1.0), random.between(-0.6, 0.6), -1.0).normalize();
            assert!(degrees_between(level_onto(level * seen, seen, DQuat::IDENTITY), level) < 1e-6);
        }
    }
}
