//! Nuke's .chan camera files: a line for each frame, of `frame tx ty tz rx ry rz` and perhaps a vertical fov.

use glam::{DQuat, DVec3, EulerRot};

use super::text::{numbered_lines, parse_numbers};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::math::{lerp, rotation, unwrap_angle};
use crate::engine::value::{Range, choice};

/// A step from one frame to the next is a cut if it is over `CUT_RATIO` times the larger step beside it, plus
/// `CUT_MARGIN`. The margin is in the units of [`Chan::speeds`], and keeps a start from rest from counting.
const CUT_RATIO: f64 = 4.0;
const CUT_MARGIN: DVec3 = DVec3::new(0.25, 5.0, 2.0);
/// Frames. A time that rounding has left this little short of a line counts as that line's.
const FRAME_TOLERANCE: f64 = 1e-9;

choice!(
    /// The fixed axes about which a .chan file's angles turn, first to last.
    RotationOrder { Zxy = "zxy", Xyz = "xyz" }
);

impl RotationOrder {
    /// The rotation for angles in degrees about x, y and z.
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
        let usual = match self {
            RotationOrder::Zxy => rotation::to_euler(turn),
            RotationOrder::Xyz => {
                let (z, y, x) = turn.to_euler(EulerRot::ZYX);
                DVec3::new(x, y, z).map(f64::to_degrees)
            }
        };
        // Every rotation has a second set of angles, with the middle one mirrored and the others half a turn on.
        let middle_axis = match self {
            RotationOrder::Zxy => 0,
            RotationOrder::Xyz => 1,
        };
        let mut flipped = usual + 180.0;
        flipped[middle_axis] = 180.0 - usual[middle_axis];

        let usual = unwrap_angles(usual, near);
        let flipped = unwrap_angles(flipped, near);
        // Rounding must not break a tie.
        if usual.distance(near) <= flipped.distance(near) + 1e-6 { usual } else { flipped }
    }
}

fn unwrap_angles(angles: DVec3, near: DVec3) -> DVec3 {
    DVec3::new(unwrap_angle(angles.x, near.x), unwrap_angle(angles.y, near.y), unwrap_angle(angles.z, near.z))
}

/// One line of the file.
#[derive(Debug)]
struct Key {
    frame: f64,
    position: DVec3,
    angles: DVec3,
    fov: Option<f64>,
}

impl Key {
    fn parse(words: &[&str], previous: Option<&Key>) -> Result<Key> {
        let numbers = parse_numbers(words)?;
        let count = numbers.len();
        ensure!(matches!(count, 7 | 8), "expected frame, tx, ty, tz, rx, ry, rz and perhaps fov, got {count} numbers");
        let frame = numbers[0];
        let fov = match numbers.get(7) {
            Some(fov) => Some(Range::FOV.check(*fov).map_err(|error| error.within("fov"))?),
            None => None,
        };
        if let Some(previous) = previous {
            ensure!(frame > previous.frame, "frame {frame} comes after frame {}", previous.frame);
            ensure!(fov.is_some() == previous.fov.is_some(), "some lines have a fov and some have none");
        }
        Ok(Key { frame, position: DVec3::from_slice(&numbers[1..]), angles: DVec3::from_slice(&numbers[4..]), fov })
    }
}

/// The camera at one moment.
pub struct ChanSample {
    pub position: DVec3,
    pub rotation: DQuat,
    pub fov: Option<f64>,
}

/// A camera's move. Its times are in frames after the first line's.
#[derive(Debug)]
pub struct Chan {
    /// Never empty. Their frames rise.
    keys: Vec<Key>,
}

impl Chan {
    pub fn parse(name: &str, text: &str) -> Result<Chan> {
        let mut keys = Vec::new();
        for (number, line) in numbered_lines(text) {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            if !words.is_empty() {
                keys.push(Key::parse(&words, keys.last()).map_err(|cause| Error::line(name, number, cause))?);
            }
        }
        if keys.is_empty() {
            return Err(Error::file(name, "the file has no frames"));
        }
        Ok(Chan { keys })
    }

    pub fn sample(&self, time: f64, order: RotationOrder) -> ChanSample {
        let index = self.index_at(time);
        let mut from = &self.keys[index];
        let mut to = self.keys.get(index + 1).unwrap_or(from);
        if self.cuts_after(index) {
            // Up to a cut, the camera goes on as it was going. In a shot of one frame, it stands still.
            to = from;
            if index > 0 && !self.cuts_after(index - 1) {
                from = &self.keys[index - 1];
            }
        }

        let elapsed = self.keys[0].frame + time - from.frame;
        let share = if to.frame > from.frame { (elapsed / (to.frame - from.frame)).max(0.0) } else { 0.0 };
        ChanSample {
            position: from.position.lerp(to.position, share),
            rotation: rotation::slerp(order.rotation(from.angles), order.rotation(to.angles), share),
            fov: from.fov.zip(to.fov).map(|(from, to)| Range::FOV.clamp(lerp(from, to, share))),
        }
    }

    /// Whether there is a cut between two times.
    pub fn cuts_between(&self, from: f64, to: f64) -> bool {
        (self.index_at(from)..self.index_at(to)).any(|index| self.cuts_after(index))
    }

    /// The last key at or before a time.
    fn index_at(&self, time: f64) -> usize {
        let frame = self.keys[0].frame + time + FRAME_TOLERANCE;
        self.keys.partition_point(|key| key.frame <= frame).saturating_sub(1)
    }

    /// How fast the camera moves, turns and zooms from a key to the next: in metres, degrees and degrees a frame.
    fn speeds(&self, index: usize) -> Option<DVec3> {
        let from = self.keys.get(index)?;
        let to = self.keys.get(index + 1)?;
        let moved = from.position.distance(to.position);
        // The order of the angles hardly matters to the size of a turn.
        let turned = rotation::degrees_between(rotation::from_euler(from.angles), rotation::from_euler(to.angles));
        let zoomed = from.fov.zip(to.fov).map_or(0.0, |(from, to)| (from - to).abs());
        Some(DVec3::new(moved, turned, zoomed) / (to.frame - from.frame))
    }

    /// Whether a cut follows a key. The format cannot say so, but a cut shows as one frame's step that is far larger
    /// than those on both sides of it.
    fn cuts_after(&self, index: usize) -> bool {
        let Some(speeds) = self.speeds(index) else { return false };
        let before = if index > 0 { self.speeds(index - 1) } else { None };
        let after = self.speeds(index + 1);
        let Some(beside) = before.into_iter().chain(after).reduce(DVec3::max) else { return false };
        let is_one_frame = self.keys[index + 1].frame - self.keys[index].frame <= 1.0;
        is_one_frame && speeds.cmpgt(beside * CUT_RATIO + CUT_MARGIN).any()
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
