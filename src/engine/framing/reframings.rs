//! The changes of angle and lens that are worth trying, when a shot's own framing is blocked.

use super::ShotMeasure;
use crate::engine::scene::Reframing;
use crate::engine::shots::WIDEST_SLOPE;

/// Degrees round the subject, each to both sides.
const TURNS: [f64; 8] = [8.0, 16.0, 25.0, 35.0, 45.0, 60.0, 75.0, 90.0];
/// Degrees up and down, and the turns at which those are tried.
const TILTS: [f64; 4] = [12.0, -12.0, 25.0, -25.0];
const TURNS_WITH_TILT: [f64; 5] = [0.0, 25.0, -25.0, 45.0, -45.0];
/// A degree of tilt changes a shot as much as this many degrees of turn.
const TILT_WEIGHT: f64 = 2.0;
/// The factors by which the lens gets shorter. The camera moves in, so that the subject keeps its size.
const WIDENINGS: [f64; 8] = [1.0, 1.2, 1.45, 1.75, 2.1, 2.6, 3.3, 4.2];

impl ShotMeasure {
    /// The smallest change of angle comes first, and at each angle, ever shorter lenses. The very first is no change.
    pub fn reframings(&self) -> Vec<Reframing> {
        let widenings = self.widenings();
        let mut all = Vec::new();
        for angle in angles() {
            all.extend(widenings.iter().map(|&widening| Reframing { widening, ..angle }));
        }
        all
    }

    /// Those of the [`WIDENINGS`] that keep within the widest lens, and then that lens itself.
    fn widenings(&self) -> Vec<f64> {
        let optics = &self.viewpoint.state.optics;
        let is_perspective = optics.slope > 0.0;
        let most = if is_perspective { (WIDEST_SLOPE / (optics.slope * optics.aspect.max(1.0))).max(1.0) } else { 1.0 };
        let mut widenings: Vec<f64> = WIDENINGS.into_iter().filter(|widening| *widening <= most).collect();
        if most > 1.0 && most < WIDENINGS[WIDENINGS.len() - 1] {
            widenings.push(most);
        }
        widenings
    }
}

fn angles() -> Vec<Reframing> {
    let angle = |azimuth: f64, elevation: f64| Reframing { azimuth, elevation, ..Reframing::default() };
    let mut angles = vec![angle(0.0, 0.0)];
    for turn in TURNS {
        angles.extend([angle(turn, 0.0), angle(-turn, 0.0)]);
    }
    for turn in TURNS_WITH_TILT {
        angles.extend(TILTS.map(|tilt| angle(turn, tilt)));
    }
    let size = |angle: &Reframing| angle.azimuth.abs() + TILT_WEIGHT * angle.elevation.abs();
    angles.sort_by(|a, b| size(a).total_cmp(&size(b)));
    angles
}
