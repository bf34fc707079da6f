//! Nuke's .chan camera files: a line for each frame, of `frame tx ty tz rx ry rz` and perhaps a vertical fov.

use glam::{DQuat, DVec3, EulerRot};

use crate::engine::error::{Error, Result, ensure};
use crate::engine::math::{lerp, rotation, unwrap_angle};
use crate::engine::value::{Range, choice};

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

    /// The last line at or before so many frames after the first line's.
    fn index_at(&self, frames: f64) -> usize {
        self.0.partition_point(|frame| frame.number <= self.0[0].number + frames + 1e-9).saturating_sub(1)
    }

    /// How fast it moves, turns and zooms from a line to the next: in metres, degrees and degrees a frame.
    fn pace(&self, index: usize) -> Option<DVec3> {
        let a = self.0.get(index)?;
        let b = self.0.get(index + 1)?;
        // The order of the angles hardly matters to the size of a turn.
        let turned = rotation::degrees_between(rotation::from_euler(a.angles), rotation::from_euler(b.angles));
        let zoomed = a.fov.zip(b.fov).map_or(0.0, |(a, b)| (a - b).abs());
        Some(DVec3::new(a.position.distance(b.position), turned, zoomed) / (b.number - a.number))
    }

    /// Whether a cut follows a line. The format cannot say so, but it shows as one frame's step that dwarfs those
    /// on both sides of it.
    fn cuts_after(&self, index: usize) -> bool {
        const RATIO: f64 = 4.0;
        const LEAST: DVec3 = DVec3::new(0.25, 5.0, 2.0);
        let beside = [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|index| self.pace(index?));
        self.pace(index).zip(beside.reduce(DVec3::max)).is_some_and(|(pace, beside)| {
            self.0[index + 1].number - self.0[index].number <= 1.0 && pace.cmpgt(beside * RATIO + LEAST).any()
        })
    }

    /// Whether there is a cut between two times, in frames after the first line's.
    pub fn cuts(&self, from: f64, to: f64) -> bool {
        (self.index_at(from)..self.index_at(to)).any(|index| self.cuts_after(index))
    }

    /// The position, rotation and fov at so many frames after the first line's.
    pub fn at(&self, frames: f64, order: RotationOrder) -> (DVec3, DQuat, Option<f64>) {
        let index = self.index_at(frames);
        // Up to a cut, the camera goes on as it was going.
        let (a, b) = match index.checked_sub(1).filter(|before| !self.cuts_after(*before)) {
            before if self.cuts_after(index) => (&self.0[before.unwrap_or(index)], &self.0[index]),
            _ => (&self.0[index], self.0.get(index + 1).unwrap_or(&self.0[index])),
        };
        let past = self.0[0].number + frames - a.number;
        let u = if b.number > a.number { (past / (b.number - a.number)).max(0.0) } else { 0.0 };
        let turn = rotation::slerp(order.rotation(a.angles), order.rotation(b.angles), u);
        (a.position.lerp(b.position, u), turn, a.fov.zip(b.fov).map(|(a, b)| Range::FOV.clamp(lerp(a, b, u))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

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
