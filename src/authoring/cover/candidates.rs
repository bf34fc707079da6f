//! The rushes: every set-up that the scene calls for, and what each shows in each staging.

use glam::DVec3;

use super::performance::{Performance, Staging};
use crate::authoring::preview::preview;
use crate::engine::coverage::{CastMeasure, Offer, SetUp, ShotNeeds, Talk, propose, try_out};
use crate::engine::math::{Time, rotation};

/// Seconds before the staging that called for it, in which a set-up is measured too.
const REACH: f64 = 60.0;

/// What is left of a staging once it has been measured.
pub struct MeasuredStaging {
    pub from: Time,
    pub talk: Talk,
    pub company: Vec<usize>,
    /// Whether anyone has come, gone, or moved among the others since the last.
    pub has_moved: bool,
    /// For each set-up, and then for each locked entry.
    pub seen: Vec<Option<CastMeasure>>,
}

pub struct Shoot {
    pub set_ups: Vec<SetUp>,
    pub takes: Vec<MeasuredStaging>,
}

impl Shoot {
    pub fn of(performance: &Performance, stagings: Vec<Staging>) -> Shoot {
        let cast = &performance.cast[..];
        let mut offers = Vec::<Offer>::new();
        let mut rushes = Vec::new();
        let mut proposed = None;
        let mut places = Vec::<(usize, DVec3)>::new();
        for Staging { from, mut world } in stagings {
            let line = performance.line_at(from);
            let talk = performance.talk(&world.scene, line);
            let company = talk.company(&world.scene, cast);
            offers.iter_mut().for_each(|Offer { set_up, measure }| *measure = try_out(&mut world, set_up, cast));
            // New set-ups are for each line, and now and then within a move.
            if proposed.is_none_or(|(last, time): (usize, Time)| last != line || (from - time).seconds() > 2.0) {
                let company = company.clone();
                let want = ShotNeeds { talk, company, speech: 1.0, reaction: 1.0, establishing: 0.0, closeness: 0.5 };
                propose(&mut world, cast, &want, &mut offers);
                proposed = Some((line, from));
            }
            let now: Vec<_> = company.iter().map(|who| (*who, world.scene.eye_points(cast[*who]).1)).collect();
            let has_moved = !rushes.is_empty() && has_moved(&places, &now, performance.top.height(cast[0]));
            let seen = offers.iter_mut().map(|offer| offer.measure.take()).collect();
            rushes.push((MeasuredStaging { from, talk, company, has_moved, seen }, world));
            places = now;
        }
        let set_ups: Vec<SetUp> = offers.into_iter().map(|offer| offer.set_up).collect();
        // A set-up that came up later may serve an earlier moment too.
        let born = |index: usize| rushes.iter().find(|(take, _)| take.seen.len() > index).map(|(take, _)| take.from);
        let births: Vec<Option<Time>> = (0..set_ups.len()).map(born).collect();
        let complete = |(mut take, mut world): (MeasuredStaging, crate::engine::world::World)| {
            for (set_up, birth) in set_ups.iter().zip(&births).skip(take.seen.len()) {
                let is_near = birth.is_some_and(|birth| (birth - take.from).seconds() < REACH);
                take.seen.push(is_near.then(|| try_out(&mut world, set_up, cast)).flatten());
            }
            take.seen.extend(performance.locks.iter().map(|lock| {
                let is_near = (lock.time - take.from).seconds().abs() < REACH && world.scene.get(lock.camera).is_some();
                let through = is_near.then(|| preview(&world, &[], Some(lock.camera)))?;
                Some(CastMeasure::as_it_is(&through, through.measure_main_view(), cast))
            }));
            take
        };
        Shoot { takes: rushes.into_iter().map(complete).collect(), set_ups }
    }

    pub fn take_at(&self, time: Time) -> usize {
        self.takes.partition_point(|take| take.from <= time).saturating_sub(1)
    }

    /// The cost of the way that a set-up follows its actors into a take. One that swings round with them costs most.
    pub fn unrest(&self, take: usize, set_up: usize) -> f64 {
        let state = |take: usize| self.takes[take].seen[set_up].as_ref().map(|it| &it.look.viewpoint.state);
        let Some((was, is)) = take.checked_sub(1).and_then(state).zip(state(take)) else { return 0.0 };
        let depth = is.subject.map_or(5.0, |subject| subject.distance(is.position)).max(1e-6);
        let moved =
            rotation::degrees_between(was.rotation, is.rotation) / 20.0 + was.position.distance(is.position) / depth;
        (moved - 0.1).max(0.0)
    }
}

/// Those who walk along together have not moved among each other.
fn has_moved(before: &[(usize, DVec3)], now: &[(usize, DVec3)], height: f64) -> bool {
    let steps = || before.iter().zip(now).map(|(was, is)| is.1 - was.1);
    let first = steps().next().unwrap_or_default();
    !before.iter().map(|it| it.0).eq(now.iter().map(|it| it.0))
        || steps().any(|step| step.distance(first) > 0.08 * height)
}
