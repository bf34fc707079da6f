//! Rotations in film terms: pitch, yaw and roll in degrees, with R = Ry(yaw) Rx(pitch) Rz(roll).

use glam::{DMat3, DQuat, DVec3, EulerRot};

/// From pitch, yaw and roll.
pub fn from_euler(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, angles.y.to_radians(), angles.x.to_radians(), angles.z.to_radians())
}

/// Pitch, yaw and roll. Straight up or down, where yaw and roll are one turn, all of it is yaw.
pub fn to_euler(rotation: DQuat) -> DVec3 {
    let DMat3 { x_axis: right, y_axis: up, z_axis: back } = DMat3::from_quat(rotation);
    let flat = (back.x * back.x + back.z * back.z).sqrt();
    let (yaw, roll) =
        if flat < 1e-8 { ((-right.z).atan2(right.x), 0.0) } else { (back.x.atan2(back.z), right.y.atan2(up.y)) };
    // Adding zero turns -0 into 0, which reads better when printed.
    DVec3::new((-back.y).atan2(flat), yaw, roll).map(f64::to_degrees) + 0.0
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

/// The level rotation that sees the world's `direction` along its own `seen`, both of unit length.
///
/// Near the poles no level rotation may do so; the nearest is given. Straight up or down the yaw is `last`'s.
pub fn level_onto(direction: DVec3, seen: DVec3, last: DQuat) -> DQuat {
    // Pitch alone decides how high `seen` points; yaw then swings it round.
    let reach = (seen.y * seen.y + seen.z * seen.z).sqrt().max(1e-12);
    let pitch = (direction.y / reach).clamp(-1.0, 1.0).asin() - seen.y.atan2(-seen.z);
    let tilt = DQuat::from_rotation_x(pitch);
    let (from, to) = ((tilt * seen).with_y(0.0), direction.with_y(0.0));
    if from.length_squared().min(to.length_squared()) < 1e-16 {
        return yaw_of(last) * tilt;
    }
    DQuat::from_rotation_y(from.cross(to).y.atan2(from.dot(to))) * tilt
}

/// The short way round, of unit length, and exact at the ends.
pub fn slerp(from: DQuat, to: DQuat, u: f64) -> DQuat {
    if u == 0.0 || from == to {
        from
    } else if u == 1.0 {
        to
    } else {
        from.slerp(to, u).normalize()
    }
}

/// Turns one vector toward another at an even rate, and changes its length at one too.
pub fn swing(a: DVec3, b: DVec3, u: f64) -> DVec3 {
    let Some((from, to)) = a.try_normalize().zip(b.try_normalize()) else { return a.lerp(b, u) };
    let axis = from.cross(to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_axis_angle(axis, from.cross(to).length().atan2(from.dot(to)) * u)
        * from
        * super::lerp(a.length(), b.length(), u)
}

/// Degrees from one rotation to another, precise for small angles too.
pub fn degrees_between(a: DQuat, b: DQuat) -> f64 {
    let turn = a.inverse() * b;
    2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    fn angles(random: &mut Random, pitch: f64) -> DVec3 {
        DVec3::new(random.between(-pitch, pitch), random.between(-180.0, 180.0), random.between(-180.0, 180.0))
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
