//! The cheapest whole edit for a table of costs, by dynamic programming over shots and their lengths (after Galvane
//! and others, 2015). It knows cameras and beats only as indices.

use std::ops::Range;

use crate::engine::math::{Time, portable};

/// A shot costs this times the square of the logarithm of its length over the pace.
const LENGTH_WEIGHT: f64 = 0.7;
/// It keeps that logarithm finite for a shot of no length.
const MIN_LENGTH_RATIO: f64 = 1e-9;
/// A shot under this many seconds is too short to take in, and costs this much more.
const MIN_SHOT_SECONDS: f64 = 0.9;
const TOO_SHORT_COST: f64 = 50.0;
/// Shots are tried up to this many times the pace, or this many seconds if that is more.
/// The bound keeps the search quick.
const MAX_SHOT_PACES: f64 = 3.0;
const MAX_SHOT_SECONDS: f64 = 8.0;
/// A camera may stay on beyond that, as a new shot that costs this in place of a cut.
const OVERLONG_COST: f64 = 6.0;

// The bias is a cost that is added to every cut. It is searched for, so that the mean shot has the length of the pace.
const MAX_BIAS_TRIES: usize = 9;
/// The search stops once the number of shots is within about this share of what the pace calls for.
const PACE_TOLERANCE: f64 = 0.15;
const MIN_BIAS: f64 = -4.0;
const MAX_BIAS_PER_PACE_SECOND: f64 = 4.0;
/// The size of the first bias after 0.
const FIRST_BIAS: f64 = 0.8;
/// The search's upper end is at most this many times the last bias, because the right one is usually small.
const MAX_BIAS_GROWTH: f64 = 4.0;

// What a set-up must save to stay in the edit: a fixed cost, and more for each second of the scene, up to a limit.
const SET_UP_COST: f64 = 0.4;
const SET_UP_COST_PER_SECOND: f64 = 0.008;
const MAX_SET_UP_COST: f64 = 10.0;
/// No set-up is dropped from an edit that has only this many, which is a master and a shot each way.
const MIN_SET_UPS: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct PlannedShot {
    pub camera: usize,
    pub beats: Range<usize>,
}

pub struct BeatCosts {
    pub span: Range<Time>,
    /// The camera that a shot must begin with at this beat.
    pub locked_camera: Option<usize>,
    /// The cost of showing the beat with each camera.
    pub by_camera: Vec<f64>,
}

pub struct Solver<'a> {
    pub beats: Vec<BeatCosts>,
    /// Given a beat and two cameras, the cost of a cut from the first to the second at its start. It is never negative.
    pub cut_cost: &'a dyn Fn(usize, usize, usize) -> f64,
    /// The mean length of a shot to aim at, in seconds.
    pub pace: f64,
}

struct Solution {
    shots: Vec<PlannedShot>,
    cost: f64,
    bias: f64,
}

impl Solution {
    /// There is no edit, as when there are no cameras.
    const NONE: Solution = Solution { shots: Vec::new(), cost: f64::INFINITY, bias: 0.0 };
}

/// The cheapest edit up to some beat that begins a shot with this camera there.
#[derive(Clone, Copy)]
struct ShotStart {
    camera: usize,
    cost: f64,
    previous_camera: usize,
}

/// The cheapest edit up to some beat whose last shot has this camera, and ends there.
#[derive(Clone, Copy)]
struct ShotEnd {
    camera: usize,
    cost: f64,
    first_beat: usize,
}

impl Solver<'_> {
    /// The cheapest edit that keeps to the pace and uses few set-ups. `set_ups` are the cameras that it may choose.
    pub fn best_edit(&self, set_ups: &[usize]) -> Vec<PlannedShot> {
        let with_all = self.solve_at_pace(set_ups);
        let fewer = self.drop_marginal_set_ups(set_ups, &with_all);
        self.solve_at_pace(&fewer).shots
    }

    fn scene_seconds(&self) -> f64 {
        self.beats.last().map_or(0.0, |beat| beat.span.end.seconds())
    }

    /// Searches by bisection for the bias whose edit comes nearest to the pace.
    fn solve_at_pace(&self, set_ups: &[usize]) -> Solution {
        let wanted_shots = self.scene_seconds() / self.pace;
        let mut low = MIN_BIAS;
        let mut high = MAX_BIAS_PER_PACE_SECOND * self.pace;
        let mut bias = 0.0;
        let mut best = Solution::NONE;
        let mut best_error = f64::INFINITY;
        for _ in 0..MAX_BIAS_TRIES {
            let solution = self.solve(set_ups, bias);
            // Positive if there are too many shots.
            let excess = portable::ln(solution.shots.len().max(1) as f64 / wanted_shots);
            if excess.abs() < best_error {
                best = solution;
                best_error = excess.abs();
            }
            if best_error < PACE_TOLERANCE {
                break;
            }
            if excess < 0.0 {
                high = bias;
            } else {
                low = bias;
            }
            bias = if bias == 0.0 {
                excess.signum() * FIRST_BIAS
            } else {
                (low + high.min(MAX_BIAS_GROWTH * bias.abs())) / 2.0
            };
        }
        best
    }

    /// The set-ups of an edit, less each that it does nearly as well without. The least used are tried first.
    fn drop_marginal_set_ups(&self, set_ups: &[usize], edit: &Solution) -> Vec<usize> {
        let uses = |camera: &usize| edit.shots.iter().filter(|shot| shot.camera == *camera).count();
        let mut kept: Vec<usize> = set_ups.iter().copied().filter(|camera| uses(camera) > 0).collect();
        kept.sort_by_key(uses);
        let set_up_cost = (SET_UP_COST + SET_UP_COST_PER_SECOND * self.scene_seconds()).min(MAX_SET_UP_COST);
        let mut cost = self.solve(&kept, edit.bias).cost;
        for dropped in kept.clone() {
            if kept.len() <= MIN_SET_UPS {
                break;
            }
            let others: Vec<usize> = kept.iter().copied().filter(|camera| *camera != dropped).collect();
            let cost_without = self.solve(&others, edit.bias).cost;
            if cost_without < cost + set_up_cost {
                kept = others;
                cost = cost_without;
            }
        }
        kept
    }

    /// The cheapest edit with these set-ups and the locked cameras, if each cut costs `bias` more.
    fn solve(&self, set_ups: &[usize], bias: f64) -> Solution {
        // Both are indexed by the boundary before a beat, so `ends` has one more, for the end of the scene.
        let mut starts: Vec<Vec<ShotStart>> = Vec::new();
        let mut ends: Vec<Vec<ShotEnd>> = vec![Vec::new()];
        for (index, beat) in self.beats.iter().enumerate() {
            ends[index].sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let cameras = if beat.locked_camera.is_some() { beat.locked_camera.as_slice() } else { set_ups };
            starts.push(cameras.iter().map(|camera| self.cheapest_start(index, *camera, &ends[index], bias)).collect());
            ends.push(self.cheapest_ends(index, &starts));
        }
        match ends[self.beats.len()].iter().min_by(|a, b| a.cost.total_cmp(&b.cost)) {
            Some(last) => Solution { shots: trace_back(last.camera, &starts, &ends), cost: last.cost, bias },
            None => Solution { bias, ..Solution::NONE },
        }
    }

    /// `ends` are those just before the beat, cheapest first.
    fn cheapest_start(&self, beat: usize, camera: usize, ends: &[ShotEnd], bias: f64) -> ShotStart {
        let cost = if beat == 0 { 0.0 } else { f64::INFINITY };
        let mut best = ShotStart { camera, cost, previous_camera: camera };
        for end in ends {
            // Only a negative bias can make a cut a gain, so neither this end nor a dearer one can do better.
            if end.cost + bias.min(0.0) >= best.cost {
                break;
            }
            let cut =
                if end.camera == camera { OVERLONG_COST } else { bias + (self.cut_cost)(beat, end.camera, camera) };
            let cost = end.cost + cut;
            if cost < best.cost {
                best = ShotStart { camera, cost, previous_camera: end.camera };
            }
        }
        best
    }

    /// For each camera that can, the cheapest way to end a shot with the beat `last`.
    fn cheapest_ends(&self, last: usize, starts: &[Vec<ShotStart>]) -> Vec<ShotEnd> {
        let camera_count = self.beats[last].by_camera.len();
        let max_seconds = (MAX_SHOT_PACES * self.pace).max(MAX_SHOT_SECONDS);
        let unreached = |camera| ShotEnd { camera, cost: f64::INFINITY, first_beat: 0 };
        let mut best: Vec<ShotEnd> = (0..camera_count).map(unreached).collect();
        // For each camera, its cost over the beats from `first` to `last`.
        let mut picture_costs = vec![0.0; camera_count];
        for first in (0..=last).rev() {
            let beat = &self.beats[first];
            for (sum, cost) in picture_costs.iter_mut().zip(&beat.by_camera) {
                *sum += cost;
            }
            let seconds = (self.beats[last].span.end - beat.span.start).seconds();
            let length_cost = self.length_cost(seconds);
            for start in &starts[first] {
                let cost = start.cost + picture_costs[start.camera] + length_cost;
                if cost < best[start.camera].cost {
                    best[start.camera] = ShotEnd { camera: start.camera, cost, first_beat: first };
                }
            }
            // No shot runs through a locked cut.
            if seconds > max_seconds || beat.locked_camera.is_some() {
                break;
            }
        }
        best.retain(|end| end.cost.is_finite());
        best
    }

    fn length_cost(&self, seconds: f64) -> f64 {
        let off_pace = LENGTH_WEIGHT * portable::ln((seconds / self.pace).max(MIN_LENGTH_RATIO)).powi(2);
        if seconds < MIN_SHOT_SECONDS { off_pace + TOO_SHORT_COST } else { off_pace }
    }
}

/// Reads an edit out of the tables, backward from its last shot's camera.
fn trace_back(mut camera: usize, starts: &[Vec<ShotStart>], ends: &[Vec<ShotEnd>]) -> Vec<PlannedShot> {
    let mut shots = Vec::<PlannedShot>::new();
    let mut boundary = starts.len();
    while let Some(end) = ends[boundary].iter().find(|end| end.camera == camera) {
        match shots.last_mut() {
            // An overlong shot is in the tables as several.
            Some(later) if later.camera == camera => later.beats.start = end.first_beat,
            _ => shots.push(PlannedShot { camera, beats: end.first_beat..boundary }),
        }
        boundary = end.first_beat;
        if let Some(start) = starts[boundary].iter().find(|start| start.camera == camera) {
            camera = start.previous_camera;
        }
    }
    shots.reverse();
    shots
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::engine::coverage::UNUSABLE;

    const SET_UPS: [usize; 3] = [0, 1, 2];
    const LOCKED: usize = 3;

    /// Beats of 0.5 to 1.3 s, in which each of four cameras costs from 0 to 1 a second.
    fn random_beats(count: usize, random: &mut Rng) -> Vec<BeatCosts> {
        let mut start = Time::ZERO;
        let mut beats = Vec::new();
        for _ in 0..count {
            let seconds = 0.5 + 0.8 * random.f64();
            let end = start + Time::from_seconds(seconds);
            let by_camera = (0..4).map(|_| random.f64() * seconds).collect();
            beats.push(BeatCosts { span: start..end, locked_camera: None, by_camera });
            start = end;
        }
        beats
    }

    /// From 0 to 0.6, and different for each beat and each pair of cameras.
    fn uneven_cut_cost(beat: usize, from: usize, to: usize) -> f64 {
        ((5 * beat + 3 * from + to) % 7) as f64 / 10.0
    }

    fn solver(beats: Vec<BeatCosts>, pace: f64) -> Solver<'static> {
        Solver { beats, cut_cost: &uneven_cut_cost, pace }
    }

    /// Every edit of the beats from `first` on that follows a shot of `previous`, and keeps to the locked cuts.
    fn all_edits(beats: &[BeatCosts], first: usize, previous: Option<usize>) -> Vec<Vec<PlannedShot>> {
        let Some(beat) = beats.get(first) else { return vec![Vec::new()] };
        let cameras = beat.locked_camera.map_or(SET_UPS.to_vec(), |camera| vec![camera]);
        let limit = (first + 1..beats.len()).find(|next| beats[*next].locked_camera.is_some()).unwrap_or(beats.len());
        let mut edits = Vec::new();
        for camera in cameras.into_iter().filter(|camera| Some(*camera) != previous) {
            for end in first + 1..=limit {
                for mut edit in all_edits(beats, end, Some(camera)) {
                    edit.insert(0, PlannedShot { camera, beats: first..end });
                    edits.push(edit);
                }
            }
        }
        edits
    }

    fn cost_of(solver: &Solver, shots: &[PlannedShot], bias: f64) -> f64 {
        let mut cost = 0.0;
        for shot in shots {
            let beats = &solver.beats[shot.beats.clone()];
            cost += beats.iter().map(|beat| beat.by_camera[shot.camera]).sum::<f64>();
            cost += solver.length_cost((beats[beats.len() - 1].span.end - beats[0].span.start).seconds());
        }
        for pair in shots.windows(2) {
            cost += bias + uneven_cut_cost(pair[1].beats.start, pair[0].camera, pair[1].camera);
        }
        cost
    }

    #[test]
    fn it_finds_the_edit_that_brute_force_does() {
        for seed in 0..60 {
            let mut random = Rng::with_seed(seed);
            let mut beats = random_beats(6, &mut random);
            if seed % 2 == 0 {
                beats[random.usize(..6)].locked_camera = Some(LOCKED);
            }
            let solver = solver(beats, 1.0 + 2.0 * random.f64());
            let bias = 2.0 * random.f64() - 1.0;
            let edits = all_edits(&solver.beats, 0, None);
            let cost = |edit: &[PlannedShot]| cost_of(&solver, edit, bias);
            let cheapest = edits.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap();
            let solution = solver.solve(&SET_UPS, bias);
            assert_eq!(solution.shots, *cheapest, "seed {seed}");
            assert!((solution.cost - cost(cheapest)).abs() < 1e-9, "seed {seed}");
        }
    }

    #[test]
    fn a_locked_cut_stays_whatever_it_costs() {
        let mut beats = random_beats(30, &mut Rng::with_seed(1));
        beats[11].locked_camera = Some(LOCKED);
        beats[11].by_camera[LOCKED] = UNUSABLE;
        let shots = solver(beats, 3.0).best_edit(&SET_UPS);
        let locked: Vec<usize> = shots.iter().filter(|it| it.camera == LOCKED).map(|it| it.beats.start).collect();
        assert_eq!(locked, [11]);
    }

    #[test]
    fn no_camera_is_used_where_it_is_unusable() {
        for seed in 0..20 {
            let mut random = Rng::with_seed(seed);
            let mut beats = random_beats(40, &mut random);
            for group in beats.chunks_mut(4) {
                let camera = random.usize(..SET_UPS.len());
                for beat in group {
                    beat.by_camera[camera] = UNUSABLE;
                }
            }
            let solver = solver(beats, 3.0);
            let shots = solver.best_edit(&SET_UPS);
            let shown: Vec<usize> = shots.iter().flat_map(|shot| shot.beats.clone()).collect();
            assert_eq!(shown, Vec::from_iter(0..40), "seed {seed}");
            for shot in shots {
                let is_usable = |beat: &BeatCosts| beat.by_camera[shot.camera] < UNUSABLE;
                assert!(solver.beats[shot.beats.clone()].iter().all(is_usable), "seed {seed}");
            }
        }
    }

    #[test]
    fn the_mean_shot_has_the_length_of_the_pace() {
        for pace in [1.5, 2.5, 3.5, 6.0, 12.0] {
            let solver = solver(random_beats(150, &mut Rng::with_seed(2)), pace);
            let mean = solver.scene_seconds() / solver.best_edit(&SET_UPS).len() as f64;
            assert!(portable::ln(mean / pace).abs() < PACE_TOLERANCE, "a mean of {mean} s for a pace of {pace}");
        }
    }

    #[test]
    fn a_set_up_stays_only_if_it_saves_enough() {
        let cameras_used = |saving: f64| {
            // Each camera suits one beat of 3 s, but camera 1 is nearly as good for the last.
            let costs = [[0.0, 9.0, 9.0, 9.0], [9.0, 0.0, 9.0, 9.0], [9.0, 9.0, 0.0, 9.0], [9.0, saving, 9.0, 0.0]];
            let time = |beat: usize| Time::from_seconds(3.0 * beat as f64);
            let beat = |at: usize| BeatCosts {
                span: time(at)..time(at + 1),
                locked_camera: None,
                by_camera: costs[at].into(),
            };
            let solver = Solver { beats: (0..4).map(beat).collect(), cut_cost: &|_, _, _| 0.0, pace: 3.0 };
            solver.best_edit(&[0, 1, 2, 3]).iter().map(|shot| shot.camera).collect::<Vec<_>>()
        };
        assert_eq!(cameras_used(0.4), [0, 1, 2, 1]);
        assert_eq!(cameras_used(0.6), [0, 1, 2, 3]);
    }

    #[test]
    fn one_camera_holds_a_scene_of_any_length() {
        let solver = solver(random_beats(60, &mut Rng::with_seed(3)), 2.0);
        assert_eq!(solver.best_edit(&[1]), [PlannedShot { camera: 1, beats: 0..60 }]);
    }
}
