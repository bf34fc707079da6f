//! A cut from one shot to the next: whether it crosses the line of action, and whether it is a jump cut.

use glam::DVec3;

use super::{ShotMeasure, Subject};

/// A cut must move this many degrees round its subject, unless the size of the shot changes by this factor.
const MIN_ANGLE: f64 = 30.0;
const MIN_SIZE_CHANGE: f64 = 1.4;
/// A camera this near a line, as a share of its distance, is on it and so on neither side.
const ON_THE_LINE: f64 = 0.04;
/// Metres within which the end of a line, and a bare point, are the same after a cut as before it.
const SAME_LINE_END: f64 = 0.5;
const SAME_POINT: f64 = 0.25;

impl ShotMeasure {
    /// 1 where the first point is on the left of the picture, -1 where it is on the right, and 0 on their line.
    pub fn side(&self, [first, second]: [DVec3; 2]) -> f64 {
        let toward_camera = (self.viewpoint.state.position - first.midpoint(second)).with_y(0.0).normalize_or_zero();
        let side = (second - first).cross(DVec3::Y).normalize_or_zero().dot(toward_camera);
        if side.abs() > ON_THE_LINE { side.signum() } else { 0.0 }
    }

    /// Whether a cut to the next shot crosses the line of action.
    pub fn crosses_line_to(&self, next: &ShotMeasure) -> bool {
        let (Some([a, b]), Some([next_a, next_b])) = (self.line, next.line) else { return false };
        let is_near = |end: DVec3, next_end: DVec3| end.distance(next_end) < SAME_LINE_END;
        // A cut that brings a new line with it has no side to keep to.
        let is_same_line = (is_near(a, next_a) && is_near(b, next_b)) || (is_near(b, next_a) && is_near(a, next_b));
        is_same_line && self.side([a, b]) * next.side([a, b]) < 0.0
    }

    /// If a cut to the next shot is a jump cut, the degrees that it moves. Only shots of the same subjects can make one.
    pub fn jump_cut_to(&self, next: &ShotMeasure) -> Option<f64> {
        let is_in_next = |subject: &Subject| next.subjects.iter().any(|other| is_same_subject(subject, other));
        let has_same_subjects = self.subjects.len() == next.subjects.len() && self.subjects.iter().all(is_in_next);
        if self.subjects.is_empty() || !has_same_subjects {
            return None;
        }
        self.jump_cut_round(self.centre_of_subjects(), next, next.centre_of_subjects(), 1.0)
    }

    /// The same about any point, which may have moved by the next shot. With a `strictness` over 1, a cut must change
    /// that many times as much to pass.
    pub fn jump_cut_round(&self, point: DVec3, next: &ShotMeasure, next_point: DVec3, strictness: f64) -> Option<f64> {
        let arm = self.viewpoint.state.position - point;
        let next_arm = next.viewpoint.state.position - next_point;
        let size = self.viewpoint.state.optics.half_height(arm.length());
        let next_size = next.viewpoint.state.optics.half_height(next_arm.length());
        let is_same_size = (size / next_size).max(next_size / size) < MIN_SIZE_CHANGE * strictness;
        if !is_same_size {
            return None;
        }
        let degrees = arm.angle_between(next_arm).to_degrees();
        (degrees < MIN_ANGLE * strictness).then_some(degrees)
    }

    fn centre_of_subjects(&self) -> DVec3 {
        self.subjects.iter().map(|subject| subject.point).sum::<DVec3>() / self.subjects.len() as f64
    }
}

fn is_same_subject(a: &Subject, b: &Subject) -> bool {
    a.actor == b.actor && (a.actor.is_some() || a.point.distance(b.point) < SAME_POINT)
}
