//! [`Candidates`]: every camera that the edit may use, and what each shows in each staging.
//!
//! A *camera* in `cover` is an index: first come the proposed set-ups, and then one for each locked cut.

use std::collections::BTreeMap;

use glam::DVec3;

use super::performance::Performance;
use super::recorder::{LockedCut, Staging};
use crate::authoring::preview::preview;
use crate::engine::coverage::{CastMeasure, Offer, SetUp, ShotNeeds, Talk, propose, try_out};
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, rotation};
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// A set-up is also measured this long before it was proposed, and a locked camera this long either side of its cut.
/// The bound keeps a long scene quick.
const REACH_SECONDS: f64 = 60.0;
/// A set-up is measured for that long after a moment has called for it. Beyond that, only this many are, those that were
/// called for last. So a staging costs no more late in a long scene than early.
const MAX_OLD_SET_UPS: usize = 100;
/// New set-ups are proposed for each line, and this often while the actors move within one.
const PROPOSAL_SECONDS: f64 = 2.0;
/// An actor has moved among the others once it has gone this share of an actor's height, relative to them.
const MOVE_HEIGHTS: f64 = 0.08;

/// A camera that turns this many degrees between two stagings costs 1, as does one that travels as far as its subject
/// is from it.
const DEGREES_PER_COST: f64 = 20.0;
/// The cost of following that is too small to notice.
const FREE_FOLLOWING: f64 = 0.1;
/// In metres, for a camera that has no subject.
const DEFAULT_DISTANCE: f64 = 5.0;
/// In metres. It keeps a division finite.
const MIN_DISTANCE: f64 = 1e-6;

pub struct Candidates {
    pub set_ups: Vec<SetUp>,
    pub stagings: Vec<MeasuredStaging>,
}

/// What is kept of a staging once its world has been dropped.
pub struct MeasuredStaging {
    pub from: Time,
    pub talk: Talk,
    /// The indices in the cast of those who are in the scene.
    pub company: Vec<usize>,
    /// Whether anyone has come, gone, or moved among the others since the staging before.
    pub has_moved: bool,
    /// What each camera shows, but for those whose view is not clear, or was not measured.
    pub measures: BTreeMap<usize, CastMeasure>,
}

impl Candidates {
    pub fn of(performance: &Performance, mut stagings: Vec<Staging>) -> Candidates {
        let mut proposer = Proposer::new(performance);
        let mut measured = Vec::new();
        visit_in_turn(&mut stagings, |staging| measured.push(proposer.measure(staging)));
        // A set-up that was proposed later may serve an earlier moment too.
        let mut in_order = measured.iter_mut();
        visit_in_turn(&mut stagings, |Staging { world, .. }| {
            let Some(staging) = in_order.next() else { return };
            proposer.measure_later_set_ups(staging, world);
            for (camera, cut) in (proposer.set_ups.len()..).zip(&performance.locked_cuts) {
                let measure = measure_locked(cut, staging.from, world, &performance.cast);
                staging.measures.extend(measure.map(|measure| (camera, measure)));
            }
        });
        Candidates { set_ups: proposer.set_ups, stagings: measured }
    }

    /// The camera of a locked cut, given its index among those.
    pub fn locked_camera(&self, locked_cut: usize) -> usize {
        self.set_ups.len() + locked_cut
    }

    /// Whether a camera is that of a locked entry. Those are numbered after the set-ups.
    pub fn is_locked(&self, camera: usize) -> bool {
        camera >= self.set_ups.len()
    }

    /// The index of the staging that holds at a moment.
    pub fn staging_at(&self, time: Time) -> usize {
        self.stagings.partition_point(|staging| staging.from <= time).saturating_sub(1)
    }

    pub fn measure(&self, staging: usize, camera: usize) -> Option<&CastMeasure> {
        self.stagings[staging].measures.get(&camera)
    }

    /// The cost of how far a camera moves to follow its actors into a staging. One that swings round costs most.
    pub fn following_cost(&self, staging: usize, camera: usize) -> f64 {
        let Some(previous) = staging.checked_sub(1) else { return 0.0 };
        let (Some(before), Some(after)) = (self.state(previous, camera), self.state(staging, camera)) else {
            return 0.0;
        };
        let distance = after.subject.map_or(DEFAULT_DISTANCE, |subject| subject.distance(after.position));
        let turn = rotation::degrees_between(before.rotation, after.rotation) / DEGREES_PER_COST;
        let travel = before.position.distance(after.position) / distance.max(MIN_DISTANCE);
        (turn + travel - FREE_FOLLOWING).max(0.0)
    }

    fn state(&self, staging: usize, camera: usize) -> Option<&CameraState> {
        Some(&self.measure(staging, camera)?.shot.viewpoint.state)
    }
}

/// Passes one index of the solids from each staging's world to the next, which is far quicker than building one for each.
fn visit_in_turn(stagings: &mut [Staging], mut visit: impl FnMut(&mut Staging)) {
    let mut last: Option<&mut Staging> = None;
    for staging in stagings {
        if let Some(last) = last {
            staging.world.scene.take_index(&mut last.world.scene);
        }
        visit(staging);
        last = Some(staging);
    }
}

/// Goes through the stagings in order, and gathers the set-ups that they call for.
struct Proposer<'a> {
    performance: &'a Performance,
    /// All so far, and for each the start of the staging that first called for it.
    set_ups: Vec<SetUp>,
    proposed_at: Vec<Time>,
    /// The set-ups that are still being measured, and what is known of each of those.
    offers: Vec<Offer>,
    offered: Vec<Offered>,
    last_proposal: Option<Proposal>,
    /// Where the company stood in the staging before.
    last_positions: Option<Vec<ActorPosition>>,
}

struct Offered {
    /// The set-up's index among all.
    camera: usize,
    last_called_for: Time,
}

#[derive(Clone, Copy)]
struct Proposal {
    line: usize,
    time: Time,
}

struct ActorPosition {
    /// An index into the cast.
    actor: usize,
    position: DVec3,
}

impl<'a> Proposer<'a> {
    fn new(performance: &'a Performance) -> Proposer<'a> {
        Proposer {
            performance,
            set_ups: Vec::new(),
            offers: Vec::new(),
            offered: Vec::new(),
            proposed_at: Vec::new(),
            last_proposal: None,
            last_positions: None,
        }
    }

    /// Measures the set-ups so far in the next staging, and adds those that it lacks.
    fn measure(&mut self, staging: &mut Staging) -> MeasuredStaging {
        let from = staging.from;
        let world = &mut staging.world;
        let cast = &self.performance.cast[..];
        let line = self.performance.line_at(from);
        let talk = self.performance.talk(&world.scene, line);
        let company = talk.company(&world.scene, cast);
        self.withdraw_oldest_offers(from);
        for offer in &mut self.offers {
            offer.is_called_for = false;
            offer.measure = try_out(world, &offer.set_up, cast);
        }
        if self.last_proposal.is_none_or(|last| last.line != line || (from - last.time).seconds() > PROPOSAL_SECONDS) {
            propose(world, cast, &plain_dialogue(talk, &company), &mut self.offers);
            self.note_calls(from);
            self.last_proposal = Some(Proposal { line, time: from });
        }
        let has_moved = self.update_positions(world, &company);
        let offers = self.offers.iter_mut().zip(&self.offered);
        let measures = offers.filter_map(|(offer, offered)| Some((offered.camera, offer.measure.take()?))).collect();
        MeasuredStaging { from, talk, company, has_moved, measures }
    }

    /// Notes which offers a moment has called for, and numbers the new ones.
    fn note_calls(&mut self, now: Time) {
        for (offer, offered) in self.offers.iter().zip(&mut self.offered) {
            if offer.is_called_for {
                offered.last_called_for = now;
            }
        }
        for Offer { set_up, .. } in &self.offers[self.offered.len()..] {
            // One that has been withdrawn keeps its number.
            let is_withdrawn = |camera: &usize| self.offered.iter().all(|offered| offered.camera != *camera);
            let withdrawn =
                (0..self.set_ups.len()).filter(|camera| self.set_ups[*camera] == *set_up).find(is_withdrawn);
            let camera = withdrawn.unwrap_or(self.set_ups.len());
            if withdrawn.is_none() {
                self.set_ups.push(set_up.clone());
                self.proposed_at.push(now);
            }
            self.offered.push(Offered { camera, last_called_for: now });
        }
    }

    /// Keeps the offers that have not been called for of late to [`MAX_OLD_SET_UPS`].
    fn withdraw_oldest_offers(&mut self, now: Time) {
        loop {
            let is_old = |index: &usize| (now - self.offered[*index].last_called_for).seconds() > REACH_SECONDS;
            let old: Vec<usize> = (0..self.offered.len()).filter(is_old).collect();
            let oldest = old.iter().min_by_key(|index| self.offered[**index].last_called_for);
            let Some(&oldest) = oldest.filter(|_| old.len() > MAX_OLD_SET_UPS) else { return };
            self.offers.remove(oldest);
            self.offered.remove(oldest);
        }
    }

    /// Returns whether the company has changed, or has moved among each other.
    fn update_positions(&mut self, world: &World, company: &[usize]) -> bool {
        let cast = &self.performance.cast;
        let locate =
            |&actor: &usize| ActorPosition { actor, position: world.scene.measure().eye_positions(cast[actor]).steady };
        let positions: Vec<ActorPosition> = company.iter().map(locate).collect();
        let tolerance = MOVE_HEIGHTS * self.performance.top_level.height(cast[0]);
        let has_moved = self.last_positions.as_ref().is_some_and(|last| has_moved(last, &positions, tolerance));
        self.last_positions = Some(positions);
        has_moved
    }

    fn measure_later_set_ups(&self, staging: &mut MeasuredStaging, world: &mut World) {
        let first = self.proposed_at.partition_point(|time| *time <= staging.from);
        let end = self.proposed_at.partition_point(|time| (*time - staging.from).seconds() < REACH_SECONDS);
        for camera in first..end {
            let measure = try_out(world, &self.set_ups[camera], &self.performance.cast);
            staging.measures.extend(measure.map(|measure| (camera, measure)));
        }
    }
}

/// The needs that set-ups are proposed for: the speaker's face, at a medium size.
fn plain_dialogue(talk: Talk, company: &[usize]) -> ShotNeeds {
    ShotNeeds { talk, company: company.to_vec(), speech: 1.0, reaction: 1.0, establishing: 0.0, closeness: 0.5 }
}

/// A locked camera is measured whatever is in its way, since a person has chosen it.
fn measure_locked(cut: &LockedCut, time: Time, world: &World, cast: &[NodeId]) -> Option<CastMeasure> {
    let is_in_reach = (cut.time - time).seconds().abs() < REACH_SECONDS;
    if !is_in_reach || world.scene.get(cut.camera).is_none() {
        return None;
    }
    let world = preview(world, &[], Some(cut.camera));
    Some(CastMeasure::as_it_is(&world, world.measure_main_view(), cast))
}

/// Actors who walk along together have not moved among each other. `tolerance` is in metres.
fn has_moved(before: &[ActorPosition], after: &[ActorPosition], tolerance: f64) -> bool {
    if !before.iter().map(|it| it.actor).eq(after.iter().map(|it| it.actor)) {
        return true;
    }
    let mut steps = before.iter().zip(after).map(|(before, after)| after.position - before.position);
    let Some(first_step) = steps.next() else { return false };
    steps.any(|step| step.distance(first_step) > tolerance)
}
