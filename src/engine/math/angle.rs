//! An angle that is held as a cosine and a sine, so that a rotation can be made from directions with no trigonometry.

use std::ops::Sub;

use glam::{DQuat, DVec3};

/// The cosine and the sine may share any positive factor, so making an angle takes no square root.
#[derive(Debug, Clone, Copy)]
pub struct Angle {
    cos: f64,
    sin: f64,
}

impl Angle {
    /// The angle that `atan2(y, x)` gives.
    #[inline]
    pub fn of(y: f64, x: f64) -> Angle {
        Angle { cos: x, sin: y }
    }

    /// Half of the angle, taken as lying from -π to π.
    #[inline]
    fn halved(self) -> Angle {
        let Angle { cos, sin } = self;
        let factor = (cos * cos + sin * sin).sqrt();
        if factor == 0.0 {
            Angle { cos: 1.0, sin: 0.0 }
        } else if cos >= 0.0 {
            Angle { cos: factor + cos, sin }
        } else {
            // The form above would lose its digits near a half turn.
            Angle { cos: sin.abs(), sin: (factor - cos).copysign(sin) }
        }
    }
}

impl Sub for Angle {
    type Output = Angle;

    #[inline]
    fn sub(self, other: Angle) -> Angle {
        Angle { cos: self.cos * other.cos + self.sin * other.sin, sin: self.sin * other.cos - self.cos * other.sin }
    }
}

/// The rotation about Y.
#[inline]
pub fn panned(pan: Angle) -> DQuat {
    let half = pan.halved();
    DQuat::from_xyzw(0.0, half.sin, 0.0, half.cos).normalize()
}

/// The rotation that tilts about a level `axis` of length 1, and then pans about Y.
#[inline]
pub fn panned_and_tilted(pan: Angle, tilt: Angle, axis: DVec3) -> DQuat {
    let pan = pan.halved();
    let tilt = tilt.halved();
    // This is the product of the two quaternions, without the terms that are 0.
    let x = (pan.cos * axis.x + pan.sin * axis.z) * tilt.sin;
    let z = (pan.cos * axis.z - pan.sin * axis.x) * tilt.sin;
    DQuat::from_xyzw(x, pan.sin * tilt.cos, z, pan.cos * tilt.cos).normalize()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::engine::math::{Random, portable};

    #[test]
    fn rotations_equal_those_that_sines_give() {
        let mut random = Random::new(5);
        for round in 0..2000 {
            let pan = if round < 10 { PI - 1e-9 * f64::from(round) } else { random.between(-PI, PI) };
            let [up, down, heading] = [(); 3].map(|()| random.between(-1.5, 1.5));
            let factor = random.between(0.01, 100.0);
            let angle = |radians: f64| Angle::of(portable::sin(radians) * factor, portable::cos(radians) * factor);
            let axis = DQuat::from_rotation_y(2.0 * heading) * DVec3::X;

            assert!(panned(angle(pan)).abs_diff_eq(DQuat::from_rotation_y(pan), 1e-14));
            let plain = DQuat::from_rotation_y(pan) * DQuat::from_axis_angle(axis, up - down);
            assert!(panned_and_tilted(angle(pan), angle(up) - angle(down), axis).abs_diff_eq(plain, 1e-14));
        }
        assert_eq!(panned(Angle::of(0.0, 0.0)), DQuat::IDENTITY);
    }
}
