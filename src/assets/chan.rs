//! Nuke's .chan camera files: a line for each frame, of `frame tx ty tz rx ry rz` and perhaps a vertical fov.

use glam::{DQuat, DVec3, EulerRot};

use crate::error::{Error, Result, ensure};
use crate::math::{lerp, rotation, unwrap_angle};
use crate::value::{Range, choice};

choice!(
    /// The fixed axes about which a .chan file's angles turn, first to last.
    RotationOrder { Zxy = "zxy", Xyz = "xyz" }
);

impl RotationOrder {
    /// From degrees about x, y and z.
    pub fn rotation(self, angles: DVec3) -> DQuat {
        match self {
            RotationOrder::Zxy => rotation::from_euler(angles),
            RotationOrder::Xyz => {
                DQuat::from_euler(EulerRot::ZYX, angles.z.to_radians(), angles.y.to_radians(), angles.x.to_radians())
            }
        }
    }

    /// Of all the angles that give this rotation, those closest to `near`.
    pub fn angles(self, turn: DQuat, near: DVec3) -> DVec3 {
        let (first, middle_axis) = match self {
            RotationOrder::Zxy => (rotation::to_euler(turn), 0),
            RotationOrder::Xyz => {
                let (z, y, x) = turn.to_euler(EulerRot::ZYX);
                (DVec3::new(x, y, z).map(f64::to_degrees), 1)
            }
        };
        let mut second = first + 180.0;
        second[middle_axis] = 180.0 - first[middle_axis];
        let [first, second] =
            [first, second].map(|angles| DVec3::from_array([0, 1, 2].map(|n| unwrap_angle(angles[n], near[n]))));
        if first.distance(near) <= second.distance(near) + 1e-6 { first } else { second }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChanFrame {
    pub number: f64,
    pub position: DVec3,
    pub angles: DVec3,
    pub fov: Option<f64>,
}

/// Never empty; frame numbers rise.
#[derive(Debug)]
pub struct Chan(Vec<ChanFrame>);

impl Chan {
    pub fn parse(name: &str, text: &str) -> Result<Chan> {
        let mut frames: Vec<ChanFrame> = Vec::new();
        for (line, words) in super::worded_lines(text) {
            let frame = Self::frame(&words, frames.last()).map_err(|cause| Error::line(name, line, cause))?;
            frames.push(frame);
        }
        if frames.is_empty() { Err(Error::file(name, "the file has no frames")) } else { Ok(Chan(frames)) }
    }

    fn frame(words: &[&str], last: Option<&ChanFrame>) -> Result<ChanFrame> {
        let n = super::numbers(words)?;
        ensure!(
            matches!(n.len(), 7 | 8),
            "expected frame, tx, ty, tz, rx, ry, rz and perhaps fov, got {} numbers",
            n.len()
        );
        let fov = n.get(7).map(|fov| Range::FOV.check(*fov).map_err(|error| error.within("fov"))).transpose()?;
        if let Some(last) = last {
            ensure!(n[0] > last.number, "frame {} comes after frame {}", n[0], last.number);
            ensure!(fov.is_some() == last.fov.is_some(), "some lines have a fov and some have none");
        }
        Ok(ChanFrame { number: n[0], position: DVec3::from_slice(&n[1..]), angles: DVec3::from_slice(&n[4..]), fov })
    }

    /// The position, rotation and fov at so many frames after the first line's.
    pub fn at(&self, frames: f64, order: RotationOrder) -> (DVec3, DQuat, Option<f64>) {
        let number = self.0[0].number + frames;
        let index = self.0.partition_point(|frame| frame.number <= number + 1e-9).saturating_sub(1);
        let (a, b) = (&self.0[index], self.0.get(index + 1).unwrap_or(&self.0[index]));
        let u = if b.number > a.number { ((number - a.number) / (b.number - a.number)).max(0.0) } else { 0.0 };
        let turn = rotation::slerp(order.rotation(a.angles), order.rotation(b.angles), u);
        (a.position.lerp(b.position, u), turn, a.fov.zip(b.fov).map(|(a, b)| lerp(a, b, u)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn angles_give_their_rotation_back_and_stay_continuous() {
        let mut random = Random::new(6);
        for order in [RotationOrder::Zxy, RotationOrder::Xyz] {
            for _ in 0..1000 {
                let angles = DVec3::from_array([0; 3].map(|_| random.between(-700.0, 700.0)));
                let found = order.angles(order.rotation(angles), angles + 3.0);
                assert!(found.abs_diff_eq(angles, 1e-5), "{order:?}: {angles} came back as {found}");
            }
        }
    }
}
