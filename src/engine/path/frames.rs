//! Which way is up along a curve.
//!
//! A frame is first carried along with no twist at all. What remains is one angle for each sample: how far to roll
//! that frame so that it is level, or lies on the ribbon. An angle can be unwrapped, bridged and smoothed.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::Knot;
use crate::engine::math::{lerp, portable, smoothstep, through};

pub struct Sample {
    pub tangent: DVec3,
    pub point: f64,
    pub distance: f64,
    pub height: f64,
}

/// The sine of the climb, 70 degrees, past which staying level would mean spinning.
const STEEP: f64 = 0.94;

/// The traveller's right at each sample.
pub fn rights(samples: &[Sample], knots: &[Knot], closed: bool) -> Vec<DVec3> {
    let mut rights = if knots.len() > 1 && knots.iter().all(|knot| knot.up.is_some()) {
        on_ribbon(samples, knots, closed)
    } else {
        level(samples, closed)
    };
    if knots.iter().any(|knot| knot.roll != 0.0) {
        // A closed path whose roll rises by whole turns carries on round, rather than unwinding at the seam.
        let first = knots[0].roll;
        let last = knots[knots.len() - 1].roll;
        let lap = if closed { ((last - first) / 360.0).round() * 360.0 } else { 0.0 };
        let rolls: Vec<f64> = knots.iter().map(|knot| knot.roll).chain(closed.then_some(first + lap)).collect();
        for (right, sample) in rights.iter_mut().zip(samples) {
            *right = rolled(*right, sample, -along(&rolls, sample.point, closed).to_radians());
        }
    }
    rights
}

/// A smooth curve through an angle for each knot. A closed path lists its first knot again, whole turns later.
fn along(angles: &[f64], point: f64, closed: bool) -> f64 {
    if !closed {
        return through(angles.len(), point, false, |knot| angles[knot]);
    }
    let count = angles.len() - 1;
    let drift = (angles[count] - angles[0]) / count as f64;
    through(count, point, true, |knot| angles[knot] - drift * knot as f64) + drift * point
}

fn rolled(right: DVec3, sample: &Sample, angle: f64) -> DVec3 {
    DQuat::from_axis_angle(sample.tangent, angle) * right
}

fn angle_to(wanted: DVec3, right: DVec3, sample: &Sample) -> f64 {
    portable::atan2(right.cross(wanted).dot(sample.tangent), right.dot(wanted))
}

/// `angle` plus as many `period`s as bring it closest to `near`.
fn nearest(angle: f64, near: f64, period: f64) -> f64 {
    angle + ((near - angle) / period).round() * period
}

fn untwisted(samples: &[&Sample]) -> Vec<DVec3> {
    let mut tangent = samples[0].tangent;
    let mut right = tangent.cross(DVec3::Y).normalize_or(DVec3::X);
    let each = samples.iter().map(|sample| {
        let turns_back = tangent.dot(sample.tangent) < -0.999_999;
        right = if turns_back { -right } else { DQuat::from_rotation_arc(tangent, sample.tangent) * right };
        tangent = sample.tangent;
        right = right.reject_from_normalized(tangent).normalize_or(tangent.any_orthonormal_vector());
        right
    });
    each.collect()
}

fn on_ribbon(samples: &[Sample], knots: &[Knot], closed: bool) -> Vec<DVec3> {
    let carried = untwisted(&samples.iter().collect::<Vec<_>>());
    let mut angles: Vec<f64> = Vec::new();
    for (number, knot) in knots.iter().chain(closed.then_some(&knots[0])).enumerate() {
        let index = samples.partition_point(|sample| sample.point < number as f64).min(samples.len() - 1);
        let wanted = samples[index].tangent.cross(knot.up.unwrap_or(DVec3::Y));
        let angle = angle_to(wanted, carried[index], &samples[index]);
        angles.push(angles.last().map_or(angle, |last| nearest(angle, *last, TAU)));
    }
    let each = samples.iter().zip(carried);
    each.map(|(sample, right)| rolled(right, sample, along(&angles, sample.point, closed))).collect()
}

/// Level wherever the climb is not steep. Upside down counts as level, which is what takes it over a loop.
fn level(samples: &[Sample], closed: bool) -> Vec<DVec3> {
    let is_flat = |sample: &Sample| sample.tangent.y.abs() < STEEP;
    // A closed curve is opened at its lowest flat place, where it is surely upright.
    let flats = (0..samples.len()).filter(|index| closed && is_flat(&samples[*index]));
    let start = flats.min_by(|a, b| samples[*a].height.total_cmp(&samples[*b].height)).unwrap_or(0);
    let order: Vec<&Sample> = samples[start..].iter().chain(&samples[..start]).collect();
    let length = samples[samples.len() - 1].distance;
    let travelled = |index: usize| order[index].distance + if start + index >= samples.len() { length } else { 0.0 };
    let share =
        |index: usize, from: usize, to: f64| ((travelled(index) - travelled(from)) / (to - travelled(from))).max(0.0);

    let carried = untwisted(&order);
    let mut angles = vec![0.0; order.len()];
    let mut last = None::<usize>;
    let mut inverted = false;
    let mut went_over = (0, 0);
    for index in (0..order.len()).filter(|index| is_flat(order[*index])) {
        let upright = angle_to(order[index].tangent.cross(DVec3::Y), carried[index], order[index]);
        let Some(before) = last.replace(index) else {
            angles[..=index].fill(upright);
            continue;
        };
        let mut angle = nearest(upright + if inverted { PI } else { 0.0 }, angles[before], TAU);
        // Between neighbours only a sharp corner can pass through the vertical.
        if (angle - angles[before]).abs() > if index > before + 1 { PI / 2.0 } else { PI * 0.9 } {
            angle = nearest(angle + PI, angles[before], TAU);
            inverted = !inverted;
            went_over = (before, index);
        }
        for between in before + 1..index {
            angles[between] = lerp(angles[before], angle, smoothstep(share(between, before, travelled(index))));
        }
        angles[index] = angle;
    }
    if let Some(last) = last {
        let held = angles[last];
        angles[last..].fill(held);
    }
    // Left upside down by half a loop, it rolls upright if there is room to do so gently.
    let from = travelled(went_over.0);
    let end = travelled(order.len() - 1);
    let climb = (travelled(went_over.1) - from).max(length / 40.0);
    if inverted && (closed || end - from > 5.0 * climb) {
        for (index, angle) in angles.iter_mut().enumerate().skip(went_over.0) {
            *angle += PI * smoothstep(share(index, went_over.0, end.min(from + 10.0 * climb)));
        }
    }
    let mut rights: Vec<DVec3> = (0..order.len()).map(|n| rolled(carried[n], order[n], angles[n])).collect();
    rights.rotate_right(start);
    rights
}
