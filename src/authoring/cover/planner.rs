//! [`Planner`]: gives each camera a cost in each beat, and has the solver choose an edit by those.
//!
//! Costs are on the scale of `engine::coverage`, where a plain fault costs about 1 for each second.

use std::collections::BTreeSet;
use std::ops::Range;

use super::beats::{Beat, beats};
use super::candidates::Candidates;
use super::performance::Performance;
use super::solver::{BeatCosts, PlannedShot, Solver};
use crate::authoring::check::Finding;
use crate::engine::coverage::{ShotNeeds, UNUSABLE};
use crate::engine::math::{Random, Time};

/// The share of the speech for which the speaker's face should be shown: 70%, and a margin.
const TARGET_FACE_SHARE: f64 = 0.74;
/// The speaker's face gets each of these weights in turn, until an edit reaches that share.
const FACE_WEIGHTS: [f64; 4] = [1.0, 1.6, 3.0, 8.0];
/// A higher weight makes a duller edit, so that edit must raise the share by this much to be taken.
const MIN_FACE_GAIN: f64 = 0.02;
/// The seed adds up to this cost a second to each camera, which decides between edits that are about as good.
const MAX_RANDOM_COST: f64 = 0.1;
/// The cost a second of a locked camera. It is that of a good shot, since a person has chosen it.
const LOCKED_COST: f64 = 0.3;
/// The cost of a cut when one of its pictures is not clear, so that the two cannot be compared.
const UNMEASURED_CUT_COST: f64 = 1.0;

pub struct Planner<'a> {
    pub beats: Vec<Beat>,
    candidates: &'a Candidates,
    /// The mean length of a shot to aim at, in seconds.
    pace: f64,
    /// For each set-up, the cost a second that the seed has added.
    random_costs: Vec<f64>,
    /// Where `check` has found a fault.
    ruled_out: BTreeSet<CameraInBeat>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CameraInBeat {
    beat: usize,
    camera: usize,
}

/// The part of a beat that lies in one staging.
struct BeatPart {
    staging: usize,
    seconds: f64,
}

impl<'a> Planner<'a> {
    pub fn new(performance: &Performance, candidates: &'a Candidates, pace: f64, seed: u64) -> Planner<'a> {
        let mut random = Random::new(seed);
        let beats = beats(performance, candidates, pace, &mut random);
        let random_costs = candidates.set_ups.iter().map(|_| random.between(0.0, MAX_RANDOM_COST)).collect();
        Planner { beats, candidates, pace, random_costs, ruled_out: BTreeSet::new() }
    }

    pub fn best_edit(&self) -> Vec<PlannedShot> {
        let set_ups: Vec<usize> = (0..self.candidates.set_ups.len()).collect();
        let cut_cost = |beat, from, to| self.cut_cost(beat, from, to);
        let mut best = Vec::new();
        let mut best_share = f64::NEG_INFINITY;
        for face_weight in FACE_WEIGHTS {
            let beats = (0..self.beats.len()).map(|beat| self.beat_costs(beat, face_weight)).collect();
            let shots = Solver { beats, cut_cost: &cut_cost, pace: self.pace }.best_edit(&set_ups);
            let share = self.face_share(&shots);
            if share > best_share + MIN_FACE_GAIN {
                best = shots;
                best_share = share;
            }
            if share >= TARGET_FACE_SHARE {
                break;
            }
        }
        best
    }

    fn beat_costs(&self, index: usize, face_weight: f64) -> BeatCosts {
        let beat = &self.beats[index];
        let needs = with_face_weight(&beat.needs, face_weight);
        let parts: Vec<BeatPart> = self.parts_of(beat).collect();
        let measured = parts.iter().flat_map(|part| self.candidates.stagings[part.staging].measures.keys().copied());
        let mut by_set_up = Vec::new();
        for camera in measured.filter(|camera| !self.candidates.is_locked(*camera)).collect::<BTreeSet<usize>>() {
            let mut cost: f64 = parts.iter().map(|part| self.part_cost(beat, part, &needs, camera)).sum();
            if self.ruled_out.contains(&CameraInBeat { beat: index, camera }) {
                cost += UNUSABLE;
            }
            by_set_up.push((camera, cost));
        }
        let seconds: f64 = parts.iter().map(|part| part.seconds).sum();
        BeatCosts {
            span: beat.span.clone(),
            locked_camera: beat.locked_cut.map(|cut| self.candidates.locked_camera(cut)),
            cut_cost: beat.cut_cost,
            by_set_up,
            of_other_set_ups: UNUSABLE * seconds,
            of_locked_camera: LOCKED_COST * seconds,
        }
    }

    fn parts_of(&self, beat: &Beat) -> impl Iterator<Item = BeatPart> {
        let stagings = &self.candidates.stagings;
        let Range { start, end } = beat.span;
        let first = self.candidates.staging_at(start);
        let last = self.candidates.staging_at(end - Time::INSTANT);
        (first..=last).map(move |staging| {
            let from = stagings[staging].from.max(start);
            let to = stagings.get(staging + 1).map_or(end, |next| next.from.min(end));
            BeatPart { staging, seconds: (to - from).seconds().max(0.0) }
        })
    }

    fn part_cost(&self, beat: &Beat, part: &BeatPart, needs: &ShotNeeds, camera: usize) -> f64 {
        let Some(measure) = self.candidates.measure(part.staging, camera) else { return UNUSABLE * part.seconds };
        let cost = (needs.cost(measure) + self.random_costs[camera]) * part.seconds;
        // A camera's move into a staging is paid for once, by the beat in which that staging begins.
        let begins_in_beat = self.candidates.stagings[part.staging].from >= beat.span.start;
        if begins_in_beat { cost + self.candidates.following_cost(part.staging, camera) } else { cost }
    }

    /// What two cameras add to the cost of a cut at the start of a beat.
    fn cut_cost(&self, index: usize, from: usize, to: usize) -> f64 {
        let beat = &self.beats[index];
        let staging = self.candidates.staging_at(beat.span.start);
        let talks = [beat.needs.talk, self.beats[index - 1].needs.talk];
        match (self.candidates.measure(staging, from), self.candidates.measure(staging, to)) {
            (Some(from), Some(to)) => from.cut_cost(to, &talks),
            _ => UNMEASURED_CUT_COST,
        }
    }

    /// The share of the speech for which an edit shows the speaker's face.
    pub fn face_share(&self, shots: &[PlannedShot]) -> f64 {
        let mut spoken_seconds = 0.0;
        let mut face_seconds = 0.0;
        for shot in shots {
            for beat in self.beats[shot.beats.clone()].iter().filter(|beat| beat.is_spoken) {
                for part in self.parts_of(beat) {
                    spoken_seconds += part.seconds;
                    let measure = self.candidates.measure(part.staging, shot.camera);
                    if measure.is_some_and(|measure| measure.shows_face(beat.needs.talk.speaker)) {
                        face_seconds += part.seconds;
                    }
                }
            }
        }
        if spoken_seconds > 0.0 {
            face_seconds / spoken_seconds
        } else if shots.is_empty() {
            0.0
        } else {
            1.0
        }
    }

    /// Keeps a shot's camera out of the beats in which `check` has found a fault. Returns whether that is news.
    pub fn rule_out(&mut self, shots: &[PlannedShot], finding: &Finding) -> bool {
        let first = self.beat_at(finding.from);
        let last = self.beat_at((finding.to - Time::TICK - Time::TICK).max(finding.from));
        let Some(index) = shots.iter().position(|shot| shot.beats.contains(&first)) else { return false };
        if !self.candidates.is_locked(shots[index].camera) {
            return self.rule_out_camera(shots[index].camera, first..last + 1);
        }
        // A locked shot stays, so a bad cut to it is the fault of the shot before.
        let is_about_cut = finding.from == finding.to;
        match shots[..index].last() {
            Some(before) if is_about_cut && !self.candidates.is_locked(before.camera) => {
                self.rule_out_camera(before.camera, before.beats.end - 1..before.beats.end)
            }
            _ => false,
        }
    }

    fn rule_out_camera(&mut self, camera: usize, beats: Range<usize>) -> bool {
        let count_before = self.ruled_out.len();
        self.ruled_out.extend(beats.map(|beat| CameraInBeat { beat, camera }));
        self.ruled_out.len() > count_before
    }

    /// The beat at a moment of the replay. A cut's time is rounded in the module, so a tick is allowed for that.
    fn beat_at(&self, time: Time) -> usize {
        self.beats.partition_point(|beat| beat.span.start <= time + Time::TICK).saturating_sub(1)
    }
}

/// A weight over 1 makes the speaker's face matter more, and makes reaction shots dearer.
fn with_face_weight(needs: &ShotNeeds, weight: f64) -> ShotNeeds {
    let reaction = if weight > 1.0 { needs.reaction.max(1.0 - 1.0 / weight) } else { needs.reaction };
    ShotNeeds { speech: needs.speech * weight, reaction, ..needs.clone() }
}
