//! The moments at which a cut may come, and what a cut costs at each.

use super::performance::Performance;
use crate::engine::math::Time;

/// A cut to the listener may come this long before the end of a line.
pub const EARLY_CUT_SECONDS: f64 = 0.5;
/// A shorter line has no such cut.
const MIN_LINE_FOR_EARLY_CUT_SECONDS: f64 = 3.0 * EARLY_CUT_SECONDS;
/// Between two cues, a cut may come this often, and no nearer to the second cue than the margin.
const UNCUED_STEP_SECONDS: f64 = 1.0;
const UNCUED_MARGIN_SECONDS: f64 = 0.9 * UNCUED_STEP_SECONDS;
/// Of two points that are nearer than this, only the better is kept.
const MIN_GAP_SECONDS: f64 = 0.3;
/// No optional cut comes this near to the end.
const END_MARGIN_SECONDS: f64 = 2.0 * MIN_GAP_SECONDS;

/// Why a cut may come at a moment. The better reasons come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Locked,
    SceneStart,
    LineStart,
    BeforeLineEnd,
    Marker,
    LineEnd,
    Uncued,
}

#[derive(Debug, Clone, Copy)]
pub struct CutPoint {
    pub time: Time,
    reason: Reason,
    /// The index of the locked cut that comes here.
    pub locked_cut: Option<usize>,
}

impl CutPoint {
    fn new(time: Time, reason: Reason) -> CutPoint {
        CutPoint { time, reason, locked_cut: None }
    }

    /// The cost of cutting here, whatever the cameras. A cut seems most natural where someone begins to speak.
    pub fn cost(&self) -> f64 {
        match self.reason {
            Reason::Locked | Reason::SceneStart | Reason::LineStart => 0.0,
            Reason::BeforeLineEnd => 0.05,
            Reason::Marker => 0.1,
            Reason::LineEnd => 0.15,
            Reason::Uncued => 0.3,
        }
    }

    /// Whether a shot must begin here.
    fn is_required(&self) -> bool {
        matches!(self.reason, Reason::Locked | Reason::SceneStart)
    }
}

/// In order of time.
pub fn cut_points(performance: &Performance) -> Vec<CutPoint> {
    let mut points = vec![CutPoint::new(Time::ZERO, Reason::SceneStart)];
    for (index, cut) in performance.locked_cuts.iter().enumerate() {
        points.push(CutPoint { time: cut.time, reason: Reason::Locked, locked_cut: Some(index) });
    }
    for line in &performance.lines {
        points.push(CutPoint::new(line.span.start, Reason::LineStart));
        if line.span.end - line.span.start > Time::from_seconds(MIN_LINE_FOR_EARLY_CUT_SECONDS) {
            points.push(CutPoint::new(line.span.end - Time::from_seconds(EARLY_CUT_SECONDS), Reason::BeforeLineEnd));
        }
    }
    for (index, (time, key)) in performance.cues.iter().enumerate() {
        points.push(CutPoint::new(*time, if key.is_from_end { Reason::LineEnd } else { Reason::Marker }));
        let next_cue = performance.cues.get(index + 1).map_or(performance.end, |(time, _)| *time);
        points.extend(uncued_points(*time, next_cue));
    }
    points.retain(|point| point.is_required() || point.time + Time::from_seconds(END_MARGIN_SECONDS) < performance.end);
    thin_out(points)
}

fn uncued_points(cue: Time, next_cue: Time) -> impl Iterator<Item = CutPoint> {
    let times = (1..).map(move |step| cue + Time::from_seconds(UNCUED_STEP_SECONDS * f64::from(step)));
    let times = times.take_while(move |time| *time + Time::from_seconds(UNCUED_MARGIN_SECONDS) < next_cue);
    times.map(|time| CutPoint::new(time, Reason::Uncued))
}

/// Sorts the points, and keeps the better of any two that are too near. Two required ones merge only if they coincide.
fn thin_out(mut points: Vec<CutPoint>) -> Vec<CutPoint> {
    points.sort_by_key(|point| (point.time, point.reason));
    let is_too_near = |earlier: &CutPoint, later: &CutPoint| {
        let are_both_required = earlier.is_required() && later.is_required();
        let gap = later.time - earlier.time;
        gap == Time::ZERO || (gap < Time::from_seconds(MIN_GAP_SECONDS) && !are_both_required)
    };
    let mut kept = Vec::<CutPoint>::new();
    for point in points {
        match kept.last_mut() {
            Some(last) if is_too_near(last, &point) => {
                if point.reason < last.reason {
                    *last = point;
                }
            }
            _ => kept.push(point),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thinned(points: &[(f64, Reason)]) -> Vec<Reason> {
        let points = points.iter().map(|(seconds, reason)| CutPoint::new(Time::from_seconds(*seconds), *reason));
        thin_out(points.collect()).iter().map(|point| point.reason).collect()
    }

    #[test]
    fn of_two_near_points_the_better_stays() {
        assert_eq!(thinned(&[(1.0, Reason::LineEnd), (1.29, Reason::LineStart)]), [Reason::LineStart]);
        assert_eq!(thinned(&[(1.0, Reason::LineEnd), (1.31, Reason::LineStart)]), [Reason::LineEnd, Reason::LineStart]);
    }

    #[test]
    fn locked_cuts_stay_however_near() {
        let points = [(0.0, Reason::SceneStart), (0.1, Reason::Locked), (0.15, Reason::Marker), (0.2, Reason::Locked)];
        assert_eq!(thinned(&points), [Reason::SceneStart, Reason::Locked, Reason::Locked]);
    }
}
