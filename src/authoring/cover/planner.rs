//! The cheapest whole edit, by dynamic programming over shots and their lengths (after Galvane and others, 2015).

use std::ops::Range;

use super::Brief;
use super::beats::{Beat, beats};
use super::candidates::Shoot;
use super::performance::Performance;
use crate::authoring::check::Finding;
use crate::engine::coverage::{CastMeasure, ShotNeeds, UNUSABLE};
use crate::engine::math::{Random, Time, portable};

/// The least share of the speech for which the speaker's face is to be shown, with a margin.
const FACED: f64 = 0.74;
/// What one more set-up must gain, in a short scene and for each second beyond that.
const HIRE: [f64; 2] = [0.4, 0.008];
/// The cost of going on with a shot that has had its longest length.
const OVERLONG: f64 = 6.0;

#[derive(Debug, Clone, PartialEq)]
pub struct PlannedShot {
    /// A place among the shoot's set-ups, or past them among the locked entries.
    pub set_up: usize,
    pub beats: Range<usize>,
}

pub struct Search<'a> {
    pub beats: Vec<Beat>,
    shoot: &'a Shoot,
    pace: f64,
    /// The seed's liking for each set-up.
    tastes: Vec<f64>,
    /// For each beat and set-up, its cost; and those that a replay has ruled out.
    costs: Vec<Vec<f64>>,
    ruled_out: Vec<(usize, usize)>,
}

impl<'a> Search<'a> {
    pub fn new(performance: &Performance, shoot: &'a Shoot, brief: &Brief) -> Search<'a> {
        let mut random = Random::new(brief.seed);
        let beats = beats(performance, shoot, brief.pace, &mut random);
        let tastes = (0..shoot.set_ups.len() + performance.locks.len()).map(|_| random.between(0.0, 0.1)).collect();
        Search { beats, shoot, pace: brief.pace, tastes, costs: Vec::new(), ruled_out: Vec::new() }
    }

    /// The takes that a beat lies in, each with its seconds of that.
    fn takes_of(&self, beat: &Beat) -> impl Iterator<Item = (usize, f64)> {
        let takes = &self.shoot.takes;
        let Range { start, end } = beat.span.clone();
        (self.shoot.take_at(start)..=self.shoot.take_at(end - Time::INSTANT)).map(move |take| {
            let until = takes.get(take + 1).map_or(end, |next| next.from.min(end));
            (take, (until - takes[take].from.max(start)).seconds().max(0.0))
        })
    }

    /// `stress` weighs the speaker's face more.
    fn weigh(&mut self, stress: f64) {
        let of_beat = |beat: &Beat| {
            let reaction = if stress > 1.0 { beat.want.reaction.max(1.0 - 1.0 / stress) } else { beat.want.reaction };
            let want = ShotNeeds { speech: beat.want.speech * stress, reaction, ..beat.want.clone() };
            let cost = |(set_up, taste): (usize, &f64)| {
                let each = self.takes_of(beat).map(|(take, seconds)| match &self.shoot.takes[take].seen[set_up] {
                    // A locked shot has been judged by a person.
                    _ if set_up >= self.shoot.set_ups.len() => 0.3 * seconds,
                    Some(seen) if self.shoot.takes[take].from < beat.span.start => (want.cost(seen) + taste) * seconds,
                    Some(seen) => (want.cost(seen) + taste) * seconds + self.shoot.unrest(take, set_up),
                    None => UNUSABLE * seconds,
                });
                each.sum()
            };
            self.tastes.iter().enumerate().map(cost).collect()
        };
        self.costs = self.beats.iter().map(of_beat).collect();
        self.ruled_out.iter().for_each(|(beat, set_up)| self.costs[*beat][*set_up] += UNUSABLE);
    }

    fn cut_cost(&self, beat: usize, from: usize, to: usize) -> f64 {
        let seen = &self.shoot.takes[self.shoot.take_at(self.beats[beat].span.start)].seen;
        let talks = [self.beats[beat].want.talk, self.beats[beat - 1].want.talk];
        let pictures: Option<(&CastMeasure, &CastMeasure)> = seen[from].as_ref().zip(seen[to].as_ref());
        self.beats[beat].awkwardness + pictures.map_or(1.0, |(from, to)| from.cut_cost(to, &talks))
    }

    /// The cheapest edit with these set-ups, and its cost. Each cut costs `bias` more, which sets the pace.
    fn solve(&self, set_ups: &[usize], bias: f64) -> (Vec<PlannedShot>, f64) {
        let count = self.beats.len();
        let first_lock = self.shoot.set_ups.len();
        let longest = (3.0 * self.pace).max(8.0);
        // For each beat: the cheapest edits that end just before it, in each set-up, as their cost and their last
        // shot's first beat; and those that cut to each set-up at it, as their cost and the set-up before.
        let mut ending = vec![Vec::<(usize, f64, usize)>::new(); count + 1];
        let mut entering = Vec::<Vec<(usize, f64, usize)>>::new();
        for (at, beat) in self.beats.iter().enumerate() {
            ending[at].sort_by(|a, b| a.1.total_cmp(&b.1));
            let enter = |to: usize| {
                let mut best = (to, if at == 0 { 0.0 } else { f64::INFINITY }, to);
                for (from, cost, _) in &ending[at] {
                    // No cut is free of the bias, so no dearer edit can do better.
                    if cost + bias.min(0.0) >= best.1 {
                        break;
                    }
                    let total = cost + if *from == to { OVERLONG } else { bias + self.cut_cost(at, *from, to) };
                    best = if total < best.1 { (to, total, *from) } else { best };
                }
                best
            };
            let locked = beat.lock.map(|lock| [first_lock + lock]);
            entering.push(locked.as_ref().map_or(set_ups, |it| it).iter().copied().map(enter).collect());

            let mut best = vec![(f64::INFINITY, 0); self.tastes.len()];
            let mut sums = vec![0.0; self.tastes.len()];
            for first in (0..=at).rev() {
                let seconds = (beat.span.end - self.beats[first].span.start).seconds();
                let length = 0.7 * portable::ln((seconds / self.pace).max(1e-9)).powi(2)
                    + if seconds < 0.9 { 50.0 } else { 0.0 };
                sums.iter_mut().zip(&self.costs[first]).for_each(|(sum, cost)| *sum += cost);
                for (set_up, cost, _) in &entering[first] {
                    let total = cost + sums[*set_up] + length;
                    best[*set_up] = if total < best[*set_up].0 { (total, first) } else { best[*set_up] };
                }
                if seconds > longest || self.beats[first].lock.is_some() {
                    break;
                }
            }
            let reached = best.into_iter().enumerate().filter(|(_, it)| it.0.is_finite());
            ending[at + 1] = reached.map(|(set_up, (cost, first))| (set_up, cost, first)).collect();
        }
        let Some(&(mut set_up, cost, _)) = ending[count].iter().min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return (Vec::new(), f64::INFINITY);
        };
        let mut shots = Vec::<PlannedShot>::new();
        let mut end = count;
        while let Some(&(_, _, first)) = ending[end].iter().find(|it| it.0 == set_up) {
            match shots.last_mut().filter(|later| later.set_up == set_up) {
                Some(later) => later.beats.start = first,
                None => shots.push(PlannedShot { set_up, beats: first..end }),
            }
            set_up = entering[first].iter().find(|it| it.0 == set_up).map_or(set_up, |it| it.2);
            end = first;
        }
        shots.reverse();
        (shots, cost)
    }

    /// The edit whose mean shot comes nearest to the pace, with the bias that gave it.
    fn paced(&self, set_ups: &[usize]) -> (Vec<PlannedShot>, f64) {
        let wanted = self.beats.last().map_or(0.0, |it| it.span.end.seconds()) / self.pace;
        let mut bounds = [-4.0, 4.0 * self.pace];
        let mut bias = 0.0;
        let mut best = (Vec::new(), 0.0, f64::INFINITY);
        for _ in 0..9 {
            let (shots, _) = self.solve(set_ups, bias);
            let excess = portable::ln(shots.len().max(1) as f64 / wanted);
            best = if excess.abs() < best.2 { (shots, bias, excess.abs()) } else { best };
            if best.2 < 0.15 {
                break;
            }
            bounds[usize::from(excess < 0.0)] = bias;
            bias =
                if bias == 0.0 { excess.signum() * 0.8 } else { (bounds[0] + bounds[1].min(4.0 * bias.abs())) / 2.0 };
        }
        (best.0, best.1)
    }

    /// Drops each set-up that the edit does nearly as well without, the least used first.
    fn drop_marginal_setups(&self, shots: Vec<PlannedShot>, bias: f64) -> Vec<usize> {
        let uses = |set_up: &usize| shots.iter().filter(|it| it.set_up == *set_up).count();
        let mut kept: Vec<usize> = (0..self.shoot.set_ups.len()).filter(|it| uses(it) > 0).collect();
        kept.sort_by_key(uses);
        let hire = HIRE[0] + HIRE[1] * self.beats.last().map_or(0.0, |it| it.span.end.seconds());
        let mut cost = self.solve(&kept, bias).1;
        for set_up in kept.clone() {
            let fewer: Vec<usize> = kept.iter().copied().filter(|it| *it != set_up).collect();
            let without = if fewer.len() < 3 { f64::INFINITY } else { self.solve(&fewer, bias).1 };
            if without < cost + hire.min(10.0) {
                kept = fewer;
                cost = without;
            }
        }
        kept
    }

    pub fn best(&mut self) -> Vec<PlannedShot> {
        let (all, mut best): (Vec<usize>, _) = ((0..self.shoot.set_ups.len()).collect(), (Vec::new(), -1.0));
        for stress in [1.0, 1.6, 3.0, 8.0] {
            self.weigh(stress);
            let (shots, bias) = self.paced(&all);
            let (shots, _) = self.paced(&self.drop_marginal_setups(shots, bias));
            let faced = self.faced(&shots);
            best = if faced > best.1 + 0.02 { (shots, faced) } else { best };
            if faced >= FACED {
                break;
            }
        }
        best.0
    }

    /// Each stretch of an edit: its beat, its seconds, and what is seen if that is clear.
    fn pictures(&self, shots: &[PlannedShot]) -> impl Iterator<Item = (&Beat, f64, Option<&CastMeasure>)> {
        let beats = shots.iter().flat_map(|shot| self.beats[shot.beats.clone()].iter().map(|beat| (beat, shot.set_up)));
        beats.flat_map(move |(beat, set_up)| {
            self.takes_of(beat)
                .map(move |(take, seconds)| (beat, seconds, self.shoot.takes[take].seen[set_up].as_ref()))
        })
    }

    /// The share of the speech for which the speaker's face is shown.
    pub fn faced(&self, shots: &[PlannedShot]) -> f64 {
        let spoken = self.pictures(shots).filter(|(beat, ..)| beat.is_spoken);
        let (faced, all) = spoken.fold((0.0, 0.0), |(faced, all), (beat, seconds, seen)| {
            (faced + seconds * f64::from(seen.is_some_and(|it| it.shows_face(beat.want.talk.speaker))), all + seconds)
        });
        if all > 0.0 { faced / all } else { f64::from(!shots.is_empty()) }
    }

    /// Keeps a shot from the stretch that `check` has faulted. Returns whether there was anything to rule out.
    pub fn rule_out(&mut self, shots: &[PlannedShot], finding: &Finding) -> bool {
        let beat_at =
            |time: Time| self.beats.partition_point(|it| it.span.start <= time + Time::TICK).saturating_sub(1);
        let first = beat_at(finding.from);
        let last = beat_at((finding.to - Time::TICK - Time::TICK).max(finding.from));
        let Some(at) = shots.iter().position(|shot| shot.beats.contains(&first)) else { return false };
        let is_free = |shot: &&PlannedShot| shot.set_up < self.shoot.set_ups.len();
        let own = Some(&shots[at]).filter(is_free).map(|shot| (first..last + 1, shot.set_up));
        // A bad cut to a locked shot is the fault of the shot before.
        let before = at.checked_sub(1).map(|at| &shots[at]).filter(is_free).filter(|_| finding.from == finding.to);
        let Some((beats, set_up)) = own.or(before.map(|shot| (shot.beats.end - 1..shot.beats.end, shot.set_up))) else {
            return false;
        };
        let new: Vec<_> = beats.map(|beat| (beat, set_up)).filter(|it| !self.ruled_out.contains(it)).collect();
        self.ruled_out.extend(&new);
        !new.is_empty()
    }
}
