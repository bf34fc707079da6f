//! `jump_cut`, `crossed_line` and `short_shot`: the rules about one shot against the next.

use glam::DVec3;

use super::Sight;
use crate::math::Time;

/// Degrees round the subject that a cut must move, unless the size changes by this factor.
const LEAST_ANGLE: f64 = 30.0;
const LEAST_SIZE_CHANGE: f64 = 1.4;
/// A camera this near the line, as a share of its distance, is on it and so on neither side.
const ON_THE_LINE: f64 = 0.04;
const SHORTEST: f64 = 0.5;

pub fn jump_cut(before: &Sight, after: &Sight) -> Option<String> {
    let is_among = |subject: &super::subject::Subject| {
        after.subjects.iter().any(|other| {
            subject.actor == other.actor && (subject.actor.is_some() || subject.point.distance(other.point) < 0.25)
        })
    };
    if before.subjects.is_empty()
        || before.subjects.len() != after.subjects.len()
        || !before.subjects.iter().all(is_among)
    {
        return None;
    }
    let [(from, was), (to, is)] = [before, after].map(|sight| {
        let centre = sight.subjects.iter().map(|subject| subject.point).sum::<DVec3>() / sight.subjects.len() as f64;
        let arm = sight.state.position - centre;
        (arm, sight.state.optics.half_height(arm.length()))
    });
    let angle = from.angle_between(to).to_degrees();
    (angle < LEAST_ANGLE && (was / is).max(is / was) < LEAST_SIZE_CHANGE).then(|| {
        format!("the cut moves only {angle:.0} degrees round the same subject, at much the same size; move 30 or more, or change the size")
    })
}

pub fn crossed_line(before: &Sight, after: &Sight) -> Option<String> {
    let ([a, b], now) = (before.line?, after.line?);
    // A cut that brings a new line with it has no side to keep to.
    let is_same = [[a, b], [b, a]].iter().any(|ends| ends.iter().zip(now).all(|(then, now)| then.distance(now) < 0.5));
    let side = |sight: &Sight| {
        let across = (b - a).cross(DVec3::Y).normalize_or_zero();
        Some(across.dot((sight.state.position - a.midpoint(b)).with_y(0.0).normalize_or_zero()))
            .filter(|side| side.abs() > ON_THE_LINE)
    };
    (is_same && side(before)? * side(after)? < 0.0).then(|| {
        "the cut crosses the line of action, so left and right swap; stay on one side, or move across within a shot"
            .into()
    })
}

pub fn short_shot(length: Time) -> Option<String> {
    let seconds = length.seconds();
    (seconds < SHORTEST)
        .then(|| format!("the shot lasts only {seconds:.2} s; hold it for half a second or more, or drop it"))
}
