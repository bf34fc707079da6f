//! Rotations in film terms: pitch, yaw and roll in degrees, with R = Ry(yaw) Rx(pitch) Rz(roll).

use glam::{DMat3, DQuat, DVec2, DVec3, EulerRot};

use super::portable;

/// From pitch, yaw and roll.
pub fn from_euler(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, angles.y.to_radians(), angles.x.to_radians(), angles.z.to_radians())
}

/// Pitch, yaw and roll. Straight up or down, where yaw and roll are one turn, all of it is yaw.
pub fn to_euler(rotation: DQuat) -> DVec3 {
    let DMat3 { x_axis: right, y_axis: up, z_axis: back } = DMat3::from_quat(rotation);
    let flat = (back.x * back.x + back.z * back.z).sqrt();
    let (yaw, roll) = if flat < 1e-8 {
        (portable::atan2(-right.z, right.x), 0.0)
    } else {
        (portable::atan2(back.x, back.z), portable::atan2(right.y, up.y))
    };
    // Adding zero turns -0 into 0, which reads better when printed.
    DVec3::new(portable::atan2(-back.y, flat), yaw, roll).map(f64::to_degrees) + 0.0
}

/// The pitch and the yaw that turn -Z onto a direction, in degrees.
pub fn angles_of(way: DVec3) -> DVec2 {
    DVec2::new(portable::atan2(way.y, way.with_y(0.0).length()), portable::atan2(-way.x, -way.z)).map(f64::to_degrees)
}

/// The turn about Y alone.
pub fn yaw_of(rotation: DQuat) -> DQuat {
    let back = rotation * DVec3::Z;
    match back.with_y(0.0).try_normalize().filter(|_| back.y.abs() < 1.0 - 1e-12) {
        Some(level) => from_axes(DVec3::Y.cross(level), level),
        None => DQuat::from_rotation_y(to_euler(rotation).y.to_radians()),
    }
}

/// From a unit right and a unit back axis that are square to each other.
pub fn from_axes(right: DVec3, back: DVec3) -> DQuat {
    let turn = DQuat::from_rotation_axes(right, back.cross(right), back);
    turn * turn.length_recip().copysign(turn.w)
}

/// Faces -Z along `direction`, with its top toward `up`.
///
/// What the two leave open comes from `last`: all of it if there is no direction, the heading if they are parallel.
pub fn look(direction: DVec3, up: DVec3, last: DQuat) -> DQuat {
    let Some(back) = (direction.length_squared() > 1e-20).then(|| -direction.normalize()).filter(|b| b.is_finite())
    else {
        return last;
    };
    let square = |axis: DVec3| (axis.length_squared() > 1e-16).then(|| axis.normalize());
    let right = square(up.normalize_or_zero().cross(back))
        .or_else(|| square((last * DVec3::X).reject_from_normalized(back)))
        .unwrap_or_else(|| back.any_orthonormal_vector());
    from_axes(right, back)
}

/// The pan and the tilt that take one direction to another, so that a level camera stays level. `right` stands in for
/// the side of a `from` that is upright. The pan fades out as `to` nears the upright, where it would spin.
pub fn swung(from: DVec3, to: DVec3, right: DVec3) -> DQuat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return DQuat::IDENTITY };
    let side = DVec3::Y.cross(from).try_normalize().or(right.with_y(0.0).try_normalize()).unwrap_or(DVec3::X);
    let along = to.dot(side.cross(DVec3::Y));
    let across = to.dot(side);
    let pan = portable::atan2(across, along.max(0.5 * to.y.abs()));
    let tilt = portable::asin(to.y.clamp(-1.0, 1.0)) - portable::asin(from.y.clamp(-1.0, 1.0));
    DQuat::from_rotation_y(pan) * DQuat::from_axis_angle(side, -tilt)
}

/// The level rotation that sees the world's `direction` along its own `seen`, both of unit length.
///
/// Near the poles no level rotation may do so; the nearest is given. Straight up or down the yaw is `last`'s.
pub fn level_onto(direction: DVec3, seen: DVec3, last: DQuat) -> DQuat {
    // Pitch alone decides how high `seen` points; yaw then swings it round.
    let reach = (seen.y * seen.y + seen.z * seen.z).sqrt().max(1e-12);
    let pitch = portable::asin((direction.y / reach).clamp(-1.0, 1.0)) - portable::atan2(seen.y, -seen.z);
    let tilt = DQuat::from_rotation_x(pitch);
    let from = (tilt * seen).with_y(0.0);
    let to = direction.with_y(0.0);
    if from.length_squared().min(to.length_squared()) < 1e-16 {
        return yaw_of(last) * tilt;
    }
    DQuat::from_rotation_y(portable::atan2(from.cross(to).y, from.dot(to))) * tilt
}

/// A level rotation, held back from spinning while it looks nearly straight up or down.
///
/// There the smallest move of a target swings "level" right round. So the result sees `direction` just where `level`
/// does, but twists away from `last` at a limited rate: not at all close to the vertical, and faster further out.
pub fn steadied(level: DQuat, direction: DVec3, last: DQuat, dt: f64) -> DQuat {
    /// Degrees from the vertical within which it never twists. At twice that, it may twist 90 degrees a second.
    const STILL: f64 = 5.0;
    /// The sine of the pitch below which it is simply level: 30 degrees from the vertical.
    const STEEP: f64 = 0.866;
    /// The cosine of 10 degrees. A direction that turns further in one tick has been put there, not followed.
    const FOLLOWED: f64 = 0.985;
    let height = (level * DVec3::Z).y.abs();
    let Some(direction) = (height > STEEP).then(|| direction.try_normalize()).flatten() else { return level };
    let before = (last * (level.inverse() * direction)).normalize();
    if before.dot(direction) < FOLLOWED {
        return level;
    }
    // glam's shortest arc takes vectors under a millionth of a radian apart as equal, and this one does not.
    let arc = DQuat::from_vec4(before.cross(direction).extend(1.0 + before.dot(direction)));
    let carried = (arc * last).normalize();
    let allowed = (portable::acos(height.min(1.0)).to_degrees() / STILL - 1.0).max(0.0).powi(2) * 90.0 * dt;
    let twist = degrees_between(carried, level);
    if twist <= allowed + 1e-6 { level } else { slerp(carried, level, allowed / twist) }
}

/// The short way round, of unit length, and exact at the ends.
pub fn slerp(from: DQuat, to: DQuat, u: f64) -> DQuat {
    if u == 0.0 || from == to {
        from
    } else if u == 1.0 {
        to
    } else {
        let cosine = from.dot(to);
        let to = to * cosine.signum();
        let gap = cosine.abs() - 1.0;
        if gap < -0.01 {
            return from.slerp(to, u).normalize();
        }
        // Most turns, such as those between a clip's keys, are small. There a few terms of the series for
        // sin(u θ) / sin θ in cos θ - 1 leave nothing out, and need no sine (Eberly, 2011).
        let weight = |u: f64| {
            let term = |rest: f64, n: f64| 1.0 + (u * u - n * n) * (gap * (1.0 / (n * (2.0 * n + 1.0)))) * rest;
            u * [6.0, 5.0, 4.0, 3.0, 2.0, 1.0].into_iter().fold(1.0, term)
        };
        (from * weight(1.0 - u) + to * weight(u)).normalize()
    }
}

/// Turns one vector toward another at an even rate, and changes its length at one too.
pub fn swing(a: DVec3, b: DVec3, u: f64) -> DVec3 {
    let Some((from, to)) = a.try_normalize().zip(b.try_normalize()) else { return a.lerp(b, u) };
    let axis = from.cross(to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_axis_angle(axis, portable::atan2(from.cross(to).length(), from.dot(to)) * u)
        * from
        * super::lerp(a.length(), b.length(), u)
}

/// The degrees about Y from one direction round to another, from -180 to 180.
pub fn yaw_between(a: DVec3, b: DVec3) -> f64 {
    let a = a.with_y(0.0);
    let b = b.with_y(0.0);
    portable::atan2(a.cross(b).y, a.dot(b)).to_degrees()
}

/// A point on the way from `a` to `b`, for someone at the origin who watches it.
///
/// The way is straight, unless that would pass so near them that they had to flip round. Then it swings about Y, by
/// the side that `turn` says: the degrees between the two when it set out.
pub fn pan(a: DVec3, b: DVec3, turn: f64, u: f64) -> DVec3 {
    let straight = a.lerp(b, u);
    let turn = super::unwrap_angle(yaw_between(a, b), turn);
    let [reach_a, reach_b] = [a, b].map(|end| end.with_y(0.0).length());
    // An end that is nearly straight up or down has no side to swing round from.
    let flatness = (reach_a / a.length()).min(reach_b / b.length());
    let bend = super::smoothstep((turn.abs() - 120.0) / 30.0) * super::smoothstep(flatness / 0.1);
    if reach_a * reach_b == 0.0 || bend == 0.0 {
        return straight;
    }
    let level = DQuat::from_rotation_y((turn * u).to_radians()) * a.with_y(0.0) / reach_a;
    straight.lerp((level * super::lerp(reach_a, reach_b, u)).with_y(straight.y), bend)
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
            let [to, wanted] = [angle, angle * u].map(|angle| from * DQuat::from_rotation_x(angle));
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
    fn a_level_rotation_is_found_again_from_one_thing_that_it_sees() {
        let mut random = Random::new(3);
        for _ in 0..2000 {
            let level = from_euler(angles(&mut random, 50.0).with_z(0.0));
            let seen = DVec3::new(random.between(-1.0, 1.0), random.between(-0.6, 0.6), -1.0).normalize();
            assert!(degrees_between(level_onto(level * seen, seen, DQuat::IDENTITY), level) < 1e-6);
        }
    }
}
