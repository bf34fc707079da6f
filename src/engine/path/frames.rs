//! Which way is up along a curve. Each sample's frame is given by the traveller's right.
//!
//! A frame is first carried along with no twist at all. What remains is one angle for each sample: how far to roll
//! that frame so that it is level, or lies on the ribbon. Unlike a frame, an angle can be unwrapped and smoothed.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::Knot;
use crate::engine::math::{catmull_rom, lerp, portable, smoothstep};

/// The sine of 70 degrees. On a steeper climb or dive, staying level would mean spinning.
const STEEP_SINE: f64 = 0.94;
/// Two tangents whose cosine is below this point opposite ways.
const REVERSAL_COSINE: f64 = -0.999_999;
/// If staying level would take a roll of more than this across a steep stretch, the curve has gone over the vertical.
const FLIP_ACROSS_STEEP: f64 = PI / 2.0;
/// The same between neighbouring samples, where only a sharp corner can go over.
const FLIP_AT_CORNER: f64 = PI * 0.9;
/// The climb of a half loop is taken to be at least the curve's length over this.
const SHORTEST_CLIMB_DIVISOR: f64 = 40.0;
/// The least and the most distance that rolling upright after a half loop takes, in lengths of its climb.
const MIN_RIGHTING_CLIMBS: f64 = 5.0;
const MAX_RIGHTING_CLIMBS: f64 = 10.0;

/// One place on a curve.
pub struct Sample {
    /// The direction of travel.
    pub tangent: DVec3,
    /// The fractional knot number.
    pub point: f64,
    /// From the curve's start.
    pub distance: f64,
    pub height: f64,
}

impl Sample {
    /// Rolls a vector about the direction of travel.
    fn roll(&self, right: DVec3, radians: f64) -> DVec3 {
        DQuat::from_axis_angle(self.tangent, radians) * right
    }

    /// The radians to roll `right` by, so that the traveller's top is toward `up`.
    fn roll_toward(&self, up: DVec3, right: DVec3) -> f64 {
        let wanted = self.tangent.cross(up);
        portable::atan2(right.cross(wanted).dot(self.tangent), right.dot(wanted))
    }

    fn can_be_level(&self) -> bool {
        self.tangent.y.abs() < STEEP_SINE
    }
}

/// The traveller's right at each sample.
pub fn rights(samples: &[Sample], knots: &[Knot], closed: bool) -> Vec<DVec3> {
    let is_ribbon = knots.len() > 1 && knots.iter().all(|knot| knot.up.is_some());
    let mut rights = if is_ribbon { rights_on_ribbon(samples, knots, closed) } else { level_rights(samples, closed) };
    if knots.iter().all(|knot| knot.roll == 0.0) {
        return rights;
    }
    let mut rolls: Vec<f64> = knots.iter().map(|knot| knot.roll).collect();
    if closed {
        // A closed path whose roll rises by whole turns carries on round, rather than unwinding at the seam.
        rolls.push(nearest_equivalent(rolls[0], rolls[rolls.len() - 1], 360.0));
    }
    for (right, sample) in rights.iter_mut().zip(samples) {
        *right = sample.roll(*right, -angle_at(&rolls, sample.point, closed).to_radians());
    }
    rights
}

/// A smooth curve through an angle for each knot. A closed path lists its first knot again, whole turns later.
fn angle_at(angles: &[f64], point: f64, closed: bool) -> f64 {
    if !closed {
        return catmull_rom(angles.len(), point, false, |knot| angles[knot]);
    }
    // With their steady rise taken out, the angles repeat, and so can be joined into a closed curve.
    let count = angles.len() - 1;
    let rise_per_knot = (angles[count] - angles[0]) / count as f64;
    catmull_rom(count, point, true, |knot| angles[knot] - rise_per_knot * knot as f64) + rise_per_knot * point
}

/// `angle` plus as many whole turns as bring it closest to `near`.
fn nearest_equivalent(angle: f64, near: f64, turn: f64) -> f64 {
    angle + ((near - angle) / turn).round() * turn
}

/// The right at each sample, carried along from a level start with no twist: parallel transport.
fn untwisted_rights(samples: &[&Sample]) -> Vec<DVec3> {
    let mut tangent = samples[0].tangent;
    let mut right = tangent.cross(DVec3::Y).normalize_or(DVec3::X);
    let mut rights = Vec::with_capacity(samples.len());
    for sample in samples {
        let turns_back = tangent.dot(sample.tangent) < REVERSAL_COSINE;
        right = if turns_back { -right } else { DQuat::from_rotation_arc(tangent, sample.tangent) * right };
        tangent = sample.tangent;
        right = right.reject_from_normalized(tangent).normalize_or(tangent.any_orthonormal_vector());
        rights.push(right);
    }
    rights
}

fn rights_on_ribbon(samples: &[Sample], knots: &[Knot], closed: bool) -> Vec<DVec3> {
    let untwisted = untwisted_rights(&samples.iter().collect::<Vec<_>>());
    let mut angles: Vec<f64> = Vec::new();
    for number in 0..knots.len() + usize::from(closed) {
        let up = knots[number % knots.len()].up.unwrap_or(DVec3::Y);
        let index = samples.partition_point(|sample| sample.point < number as f64).min(samples.len() - 1);
        let angle = samples[index].roll_toward(up, untwisted[index]);
        angles.push(angles.last().map_or(angle, |last| nearest_equivalent(angle, *last, TAU)));
    }
    let roll = |(sample, right): (&Sample, DVec3)| sample.roll(right, angle_at(&angles, sample.point, closed));
    samples.iter().zip(untwisted).map(roll).collect()
}

/// Level wherever the curve is not steep. Upside down counts as level, which is what takes a traveller over a loop.
fn level_rights(samples: &[Sample], closed: bool) -> Vec<DVec3> {
    let lap = Lap::new(samples, closed);
    let untwisted = untwisted_rights(&lap.samples);
    let mut angles = vec![0.0; samples.len()];
    if let Some(flip) = lap.fill_level_angles(&untwisted, &mut angles) {
        lap.roll_upright(&flip, closed, &mut angles);
    }
    let mut rights: Vec<DVec3> =
        (0..samples.len()).map(|index| lap.samples[index].roll(untwisted[index], angles[index])).collect();
    rights.rotate_right(lap.first);
    rights
}

/// The samples in the order in which they are levelled.
struct Lap<'a> {
    samples: Vec<&'a Sample>,
    /// The index among the curve's own samples of the first of these.
    first: usize,
    length: f64,
}

/// The samples on each side of a place where the curve goes over the vertical.
struct Flip {
    before: usize,
    after: usize,
}

impl Lap<'_> {
    /// A closed curve is opened at its lowest place that is not steep, where the traveller is surely upright.
    fn new(samples: &[Sample], closed: bool) -> Lap<'_> {
        let mut first = 0;
        if closed {
            let candidates = (0..samples.len()).filter(|index| samples[*index].can_be_level());
            first = candidates.min_by(|a, b| samples[*a].height.total_cmp(&samples[*b].height)).unwrap_or(0);
        }
        let length = samples[samples.len() - 1].distance;
        Lap { samples: samples[first..].iter().chain(&samples[..first]).collect(), first, length }
    }

    /// A sample's distance along the curve. It counts on past the seam of a closed one.
    fn distance(&self, index: usize) -> f64 {
        let is_past_seam = self.first + index >= self.samples.len();
        self.samples[index].distance + if is_past_seam { self.length } else { 0.0 }
    }

    /// Rises smoothly from 0 to 1 as a sample's distance goes from `from` to `to`.
    fn eased_share(&self, index: usize, from: f64, to: f64) -> f64 {
        smoothstep(((self.distance(index) - from) / (to - from)).max(0.0))
    }

    /// Finds the roll that levels each sample, and eases it across the steep stretches.
    ///
    /// Returns the last flip, if that leaves the traveller upside down.
    fn fill_level_angles(&self, untwisted: &[DVec3], angles: &mut [f64]) -> Option<Flip> {
        let mut last_level: Option<usize> = None;
        let mut upside_down_since: Option<Flip> = None;
        for (index, sample) in self.samples.iter().enumerate().filter(|(_, sample)| sample.can_be_level()) {
            let upright = sample.roll_toward(DVec3::Y, untwisted[index]);
            let Some(before) = last_level.replace(index) else {
                angles[..=index].fill(upright);
                continue;
            };
            let half_turn = if upside_down_since.is_some() { PI } else { 0.0 };
            let mut angle = nearest_equivalent(upright + half_turn, angles[before], TAU);
            let flip_angle = if index > before + 1 { FLIP_ACROSS_STEEP } else { FLIP_AT_CORNER };
            if (angle - angles[before]).abs() > flip_angle {
                angle = nearest_equivalent(angle + PI, angles[before], TAU);
                upside_down_since =
                    if upside_down_since.is_some() { None } else { Some(Flip { before, after: index }) };
            }
            for steep in before + 1..index {
                let share = self.eased_share(steep, self.distance(before), self.distance(index));
                angles[steep] = lerp(angles[before], angle, share);
            }
            angles[index] = angle;
        }
        if let Some(last) = last_level {
            let last_angle = angles[last];
            angles[last..].fill(last_angle);
        }
        upside_down_since
    }

    /// Rolls a traveller upright after a half loop, if the curve is closed or has room to do so gently.
    fn roll_upright(&self, flip: &Flip, closed: bool, angles: &mut [f64]) {
        let start = self.distance(flip.before);
        let curve_end = self.distance(self.samples.len() - 1);
        let climb = (self.distance(flip.after) - start).max(self.length / SHORTEST_CLIMB_DIVISOR);
        let has_room = curve_end - start > MIN_RIGHTING_CLIMBS * climb;
        if closed || has_room {
            let end = curve_end.min(start + MAX_RIGHTING_CLIMBS * climb);
            for (index, angle) in angles.iter_mut().enumerate().skip(flip.before) {
                *angle += PI * self.eased_share(index, start, end);
            }
        }
    }
}
