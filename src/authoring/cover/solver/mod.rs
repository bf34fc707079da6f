//! The cheapest whole edit for a table of costs, by dynamic programming over shots and their lengths (after Galvane
//! and others, 2015). It knows cameras and beats only as indices.

use std::collections::{BTreeMap, VecDeque};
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
/// A cut to a set-up is weighed only from this many cameras, those with the cheapest edits so far.
const MAX_CUTS_WEIGHED: usize = 32;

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
/// What a set-up saves is worked out for each run of this many beats by itself, and only for the runs that use it.
const SECTION_BEATS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct PlannedShot {
    pub camera: usize,
    pub beats: Range<usize>,
}

pub struct BeatCosts {
    pub span: Range<Time>,
    /// The camera that a shot must begin with at this beat.
    pub locked_camera: Option<usize>,
    /// The cost of a cut at its start, whatever the cameras.
    pub cut_cost: f64,
    /// The cost of showing the beat with each set-up that has a clear view of it, in order of set-up.
    pub by_set_up: Vec<(usize, f64)>,
    pub of_other_set_ups: f64,
    pub of_locked_camera: f64,
}

impl BeatCosts {
    fn of_set_up(&self, camera: usize) -> f64 {
        let found = self.by_set_up.binary_search_by_key(&camera, |(set_up, _)| *set_up);
        found.map_or(self.of_other_set_ups, |index| self.by_set_up[index].1)
    }

    /// The cameras that a shot may begin with, given the sorted set-ups that the edit may use, and the open shots.
    fn first_cameras(&self, set_ups: &[usize], open: &BTreeMap<usize, OpenShots>) -> Vec<usize> {
        if let Some(camera) = self.locked_camera {
            return vec![camera];
        }
        let is_set_up = |camera: &usize| set_ups.binary_search(camera).is_ok();
        let mut cameras: Vec<usize> = self.by_set_up.iter().map(|(camera, _)| *camera).filter(is_set_up).collect();
        // Where none is clear, those that were clear last will do.
        if cameras.is_empty() {
            cameras.extend(open.keys().copied().filter(is_set_up));
        }
        if cameras.is_empty() { set_ups.to_vec() } else { cameras }
    }
}

pub struct Solver<'a> {
    pub beats: Vec<BeatCosts>,
    /// Given a beat and two cameras, what they add to the cost of a cut from the first to the second at its start. It is
    /// never negative.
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

/// The cheapest edit up to some beat that begins a shot there, and that shot so far.
#[derive(Clone, Copy)]
struct OpenShot {
    first_beat: usize,
    /// An index into the ends just before that beat. None for the first shot.
    previous: Option<usize>,
    /// All but the cost of the shot's length.
    cost: f64,
}

/// The shots that one camera may be in the middle of, the earliest first.
struct OpenShots {
    is_locked: bool,
    shots: VecDeque<OpenShot>,
}

/// The cheapest edit up to some beat whose last shot has this camera, and ends there.
#[derive(Clone, Copy)]
struct ShotEnd {
    camera: usize,
    cost: f64,
    shot: OpenShot,
}

impl Solver<'_> {
    /// The cheapest edit that keeps to the pace and uses few set-ups. It may choose among the sorted `set_ups`.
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
            let solution = self.solve(set_ups, bias, 0..self.beats.len());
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
        let mut uses = BTreeMap::<usize, usize>::new();
        for shot in edit.shots.iter().filter(|shot| set_ups.binary_search(&shot.camera).is_ok()) {
            *uses.entry(shot.camera).or_default() += 1;
        }
        let mut kept: Vec<usize> = uses.keys().copied().collect();
        let mut least_used_first = kept.clone();
        least_used_first.sort_by_key(|camera| uses[camera]);
        let set_up_cost = (SET_UP_COST + SET_UP_COST_PER_SECOND * self.scene_seconds()).min(MAX_SET_UP_COST);
        let solve_section = |set_ups: &[usize], section: usize| {
            let first = section * SECTION_BEATS;
            self.solve(set_ups, edit.bias, first..self.beats.len().min(first + SECTION_BEATS))
        };
        let section_count = self.beats.len().div_ceil(SECTION_BEATS);
        let mut sections: Vec<Solution> = (0..section_count).map(|section| solve_section(&kept, section)).collect();
        'set_ups: for dropped in least_used_first {
            if kept.len() <= MIN_SET_UPS {
                break;
            }
            let others: Vec<usize> = kept.iter().copied().filter(|camera| *camera != dropped).collect();
            let mut saving = 0.0;
            let mut changed_sections = Vec::new();
            for (index, section) in sections.iter().enumerate() {
                if section.shots.iter().any(|shot| shot.camera == dropped) {
                    let without = solve_section(&others, index);
                    saving += without.cost - section.cost;
                    if saving >= set_up_cost {
                        continue 'set_ups;
                    }
                    changed_sections.push((index, without));
                }
            }
            kept = others;
            for (index, without) in changed_sections {
                sections[index] = without;
            }
        }
        kept
    }

    /// The cheapest edit of some beats with these sorted set-ups and the locked cameras, if each cut costs `bias` more.
    fn solve(&self, set_ups: &[usize], bias: f64, beats: Range<usize>) -> Solution {
        let mut open = BTreeMap::<usize, OpenShots>::new();
        // For the boundary before each of the beats, and then for their end. Each list has the cheapest first.
        let mut ends: Vec<Vec<ShotEnd>> = vec![Vec::new()];
        for index in beats.clone() {
            let beat = &self.beats[index];
            let is_locked = beat.locked_camera.is_some();
            // No shot runs through a locked cut.
            if is_locked {
                open.clear();
            }
            for camera in beat.first_cameras(set_ups, &open) {
                let shot = if index == beats.start {
                    OpenShot { first_beat: index, previous: None, cost: 0.0 }
                } else {
                    self.cheapest_start(index, camera, &ends[index - beats.start], bias)
                };
                open.entry(camera).or_insert(OpenShots { is_locked, shots: VecDeque::new() }).shots.push_back(shot);
            }
            ends.push(self.cheapest_ends(index, &mut open));
        }
        match ends[beats.len()].first() {
            Some(last) => Solution { shots: trace_back(&ends, beats), cost: last.cost, bias },
            None => Solution { bias, ..Solution::NONE },
        }
    }

    /// `ends` are those just before the beat, cheapest first.
    fn cheapest_start(&self, beat: usize, camera: usize, ends: &[ShotEnd], bias: f64) -> OpenShot {
        let least_cut = bias + self.beats[beat].cut_cost;
        let mut best = OpenShot { first_beat: beat, previous: None, cost: f64::INFINITY };
        let max_cuts = if self.beats[beat].locked_camera.is_some() { ends.len() } else { MAX_CUTS_WEIGHED };
        for (index, end) in ends.iter().enumerate().take(max_cuts) {
            // Neither this end nor a dearer one can do better.
            if end.cost + least_cut.min(OVERLONG_COST) >= best.cost {
                break;
            }
            let cut = if end.camera == camera {
                OVERLONG_COST
            } else {
                least_cut + (self.cut_cost)(beat, end.camera, camera)
            };
            if end.cost + cut < best.cost {
                best = OpenShot { first_beat: beat, previous: Some(index), cost: end.cost + cut };
            }
        }
        best
    }

    /// Takes the open shots through the beat `last`. Returns the cheapest way for each camera to end one there, sorted.
    fn cheapest_ends(&self, last: usize, open: &mut BTreeMap<usize, OpenShots>) -> Vec<ShotEnd> {
        let beat = &self.beats[last];
        let max_seconds = (MAX_SHOT_PACES * self.pace).max(MAX_SHOT_SECONDS);
        // For a shot of one beat, of two, and so on up to the first that is over the limit.
        let mut length_costs = Vec::new();
        for first in self.beats[..=last].iter().rev() {
            let seconds = (beat.span.end - first.span.start).seconds();
            length_costs.push(self.length_cost(seconds));
            if seconds > max_seconds {
                break;
            }
        }

        let mut ends = Vec::new();
        open.retain(|&camera, OpenShots { is_locked, shots }| {
            let picture_cost = if *is_locked { beat.of_locked_camera } else { beat.of_set_up(camera) };
            while shots.front().is_some_and(|shot| last - shot.first_beat >= length_costs.len()) {
                shots.pop_front();
            }
            let mut best: Option<ShotEnd> = None;
            for shot in shots.iter_mut().rev() {
                shot.cost += picture_cost;
                let cost = shot.cost + length_costs[last - shot.first_beat];
                if cost < best.map_or(f64::INFINITY, |best| best.cost) {
                    best = Some(ShotEnd { camera, cost, shot: *shot });
                }
            }
            ends.extend(best);
            !shots.is_empty()
        });
        ends.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        ends
    }

    fn length_cost(&self, seconds: f64) -> f64 {
        let off_pace = LENGTH_WEIGHT * portable::ln((seconds / self.pace).max(MIN_LENGTH_RATIO)).powi(2);
        if seconds < MIN_SHOT_SECONDS { off_pace + TOO_SHORT_COST } else { off_pace }
    }
}

/// Reads the cheapest edit of some beats out of the table of their ends, backward from its last shot.
fn trace_back(ends: &[Vec<ShotEnd>], beats: Range<usize>) -> Vec<PlannedShot> {
    let mut shots = Vec::<PlannedShot>::new();
    let mut boundary = beats.end;
    let mut next = Some(0);
    while let Some(index) = next {
        let ShotEnd { camera, shot, .. } = ends[boundary - beats.start][index];
        match shots.last_mut() {
            // An overlong shot is in the table as several.
            Some(later) if later.camera == camera => later.beats.start = shot.first_beat,
            _ => shots.push(PlannedShot { camera, beats: shot.first_beat..boundary }),
        }
        boundary = shot.first_beat;
        next = shot.previous;
    }
    shots.reverse();
    shots
}

#[cfg(test)]
mod tests;
