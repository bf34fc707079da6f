//! Singles: medium shots and close-ups of one actor, with room on the side that it looks toward.

use glam::{DQuat, DVec2, DVec3};

use super::SetUp;
use super::proposer::Proposer;
use super::talk::face_direction;
use crate::engine::math::{rotation, wrap_angle};
use crate::engine::shots::{Framing, ShotSize};
use crate::engine::value::{Plain, Value};

/// One size of single.
pub struct SingleSize {
    /// As a shot's `size`, and as a word in the set-up's name.
    size: &'static str,
    word: &'static str,
    /// How many times as much it shows in a tall picture, where the shoulders need the width.
    tall_factor: f64,
    /// The height of the eyes in the picture.
    eye_level: f64,
    /// In millimetres, in the order that they are tried.
    lenses: [i64; 3],
}

pub const MEDIUM: SingleSize =
    SingleSize { size: "medium", word: "medium", tall_factor: 1.3, eye_level: 0.66, lenses: [50, 35, 28] };
const CLOSE_UP: SingleSize =
    SingleSize { size: "close_up", word: "close", tall_factor: 1.6, eye_level: 0.6, lenses: [85, 50, 35] };

/// A tall picture makes no size larger than this, in actor heights.
const LARGEST_TALL_SIZE: f64 = 0.8;
/// A size is written by its name, unless it must be this many times as large as the name gives.
const NAMED_SIZE_SLACK: f64 = 1.1;
/// The most degrees that a single is taken round from the front of the face.
const MAX_ROUND_HEAD: f64 = 70.0;
/// Within this many degrees of the camera, a face looks to neither side.
const STRAIGHT_ON: f64 = 10.0;
/// How far from the middle of the picture an actor stands, in a wide picture and in a tall one.
const LOOK_ROOM: f64 = 0.1;
const TALL_LOOK_ROOM: f64 = 0.04;

impl Proposer<'_> {
    /// Offers a medium shot and a close-up from one `side` of an actor's look, which is 1 or -1.
    pub fn offer_singles(&mut self, who: usize, other: Option<usize>, side: f64) {
        let face_azimuth = self.azimuth_of(who, face_direction(&self.world.scene, self.cast[who]));
        let azimuths = self.single_azimuths(who, other, face_azimuth, side);
        let look_room = if self.is_tall { TALL_LOOK_ROOM } else { LOOK_ROOM };
        for kind in [MEDIUM, CLOSE_UP] {
            let name = format!("{} {}", self.name(who), kind.word);
            let single = SetUp::new(Framing::Single, name)
                .with("on", self.cast[who])
                .with_value("size", self.size_option(who, &kind));
            let default_lens = self.size(who, &kind).to().map_or(50.0, ShotSize::focal_length);
            let variant = |azimuth: i64, lens: i64| {
                // From the actor's left, it is seen to look to the picture's left, so it stands on the right.
                let from_face = wrap_angle(azimuth as f64 - face_azimuth);
                let stands_right = if from_face.abs() < STRAIGHT_ON { side } else { from_face.signum() };
                single
                    .clone()
                    .with("azimuth", azimuth)
                    .with("screen", DVec2::new(0.5 + look_room * stands_right, kind.eye_level))
                    .with("focal_length", (lens as f64 != default_lens).then_some(lens))
            };
            self.offer_best_of(azimuths.iter().flat_map(|&azimuth| kind.lenses.map(|lens| variant(azimuth, lens))));
        }
    }

    /// The degrees of a direction from the front of an actor's body.
    fn azimuth_of(&self, who: usize, direction: DVec3) -> f64 {
        rotation::angles_of(self.body_yaw(who).inverse() * direction).y
    }

    fn body_yaw(&self, who: usize) -> DQuat {
        rotation::yaw_of(self.world.scene.heading(self.cast[who]))
    }

    /// The azimuths to try, best first, in steps of 5 degrees.
    fn single_azimuths(&self, who: usize, other: Option<usize>, face: f64, side: f64) -> Vec<i64> {
        let eyes = self.eyes(who);
        let partner = match other {
            Some(other) => face + wrap_angle(self.azimuth_of(who, self.eyes(other) - eyes) - face),
            None => face,
        };
        // The camera stands outside both the face's direction and the partner's, so that the look goes the partner's way.
        let outer = if side > 0.0 { face.max(partner) } else { face.min(partner) };
        let angles =
            [outer + side * 25.0, partner + side * 25.0, outer + side * 40.0, outer + side * 55.0, face + side * 30.0];

        let mut azimuths = Vec::new();
        for angle in angles.into_iter().filter(|angle| (angle - face).abs() <= MAX_ROUND_HEAD) {
            let azimuth = (wrap_angle(angle) / 5.0).round() as i64 * 5;
            let direction = self.body_yaw(who) * DQuat::from_rotation_y((azimuth as f64).to_radians()) * DVec3::NEG_Z;
            if !self.is_across_line(eyes + direction * self.world.scene.height(self.cast[who])) {
                azimuths.push(azimuth);
            }
        }
        azimuths.dedup();
        azimuths
    }

    /// A size by its name if that suits. A large head needs a larger number, and so does a tall picture.
    fn size(&self, who: usize, kind: &SingleSize) -> Value {
        let name = Value::Text(kind.size.into());
        let plain: ShotSize = name.to().unwrap_or(ShotSize::MEDIUM);
        let measure = self.world.scene.measure();
        let ShotSize(named) = measure.proportions_for_shots(self.cast[who]).map_or(plain, |it| plain.suited_to(it));
        let ShotSize(suited) = measure.body_proportions(self.cast[who]).map_or(plain, |it| plain.suited_to(it));
        let wanted = if self.is_tall { (suited * kind.tall_factor).min(suited.max(LARGEST_TALL_SIZE)) } else { suited };
        if wanted < NAMED_SIZE_SLACK * named { name } else { ((wanted * 20.0).round() / 20.0).value() }
    }

    /// The same as an option, which is nil for the default.
    pub fn size_option(&self, who: usize, kind: &SingleSize) -> Value {
        let size = self.size(who, kind);
        if size == Value::Text(MEDIUM.size.into()) { Value::Nil } else { size }
    }
}
