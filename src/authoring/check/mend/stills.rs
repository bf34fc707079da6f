//! Some moments of a shot, at which a change of its camera can be judged with no replay.

use std::collections::{BTreeSet, VecDeque};

use super::changes::NewOptions;
use super::trials::Attempt;
use crate::authoring::check::{Finding, PlayReport};
use crate::authoring::timeline::TimelineShot;
use crate::engine::cameras::aim_at_once;
use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::scene::Reframing;
use crate::engine::script::Fault;
use crate::engine::value::{NodeId, Object};
use crate::engine::views::Rule;
use crate::engine::world::World;

/// The seconds between the stills of a shot. A long shot has no more than about this many, further apart.
const STILL_SECONDS: f64 = 0.25;
const MAX_STILLS: usize = 16;
/// The clutter of a picture that has nothing much in its way.
const TIDY: f64 = 0.3;
/// The most changes for one finding that are looked at in all the stills.
const MAX_CLOSE_LOOKS: usize = 60;

/// Goes through a play once, and takes the stills of its shots in order.
pub struct StillTaker<'a> {
    report: &'a PlayReport,
    playback: &'a mut Playback,
    /// The last two worlds that were taken. A cut's two sides are needed for both of its shots.
    recent: Vec<(Time, World)>,
}

pub struct ShotStills<'a> {
    pub camera: NodeId,
    report: &'a PlayReport,
    /// The shot's index in that.
    shot: usize,
    /// In order of time, from the shot's first tick to its last.
    stills: Vec<Still>,
    /// What is seen just before the cut to the shot, and just after the cut from it. None where there is no cut.
    before: Option<ShotMeasure>,
    after: Option<ShotMeasure>,
}

struct Still {
    time: Time,
    world: World,
    /// Whether the picture breaks a rule as it is.
    is_faulty: bool,
}

/// How a change looks in all the stills.
enum Prospect {
    Good,
    /// It breaks a rule at a still, but not at the next. That may be too brief to count.
    Doubtful,
    Bad,
}

impl<'a> StillTaker<'a> {
    /// The playback must be of the play that has the report, and must not have advanced.
    pub fn new(report: &'a PlayReport, playback: &'a mut Playback) -> StillTaker<'a> {
        StillTaker { report, playback, recent: Vec::new() }
    }

    /// The stills for the attempts of one shot. None unless its camera lasts through it.
    pub fn take(&mut self, attempts: &[Attempt]) -> Result<Option<ShotStills<'a>>, Fault> {
        let report = self.report;
        let index = attempts[0].shot;
        let shot = &report.shots[index];
        let Some(camera) = report.shot_cameras[index] else { return Ok(None) };

        let before = self.picture_if(report.is_cut_to(index), shot.from - Time::TICK)?;
        let mut stills = Vec::new();
        for time in still_times(shot, attempts) {
            let world = self.world_at(time)?;
            let Some(picture) = world.measure_camera(camera) else { return Ok(None) };
            stills.push(Still { time, is_faulty: !keeps_rules(&picture, &world), world });
        }
        let after = self.picture_if(report.is_cut_to(index + 1), shot.to)?;
        Ok(Some(ShotStills { camera, report, shot: index, stills, before, after }))
    }

    fn picture_if(&mut self, is_wanted: bool, time: Time) -> Result<Option<ShotMeasure>, Fault> {
        Ok(if is_wanted { Some(self.world_at(time)?.measure_main_view()) } else { None })
    }

    fn world_at(&mut self, time: Time) -> Result<World, Fault> {
        let playback = &mut *self.playback;
        let mut world = match self.recent.iter().find(|(taken_at, _)| *taken_at == time) {
            Some((_, world)) => world.clone(),
            None => {
                playback.advance_to_time(time)?;
                self.recent.truncate(1);
                self.recent.insert(0, (time, playback.world().clone()));
                playback.world().clone()
            }
        };
        world.scene.copy_index(&playback.world().scene);
        Ok(world)
    }
}

/// A shot's first tick and its last, the middle of each finding, and moments at even intervals.
fn still_times(shot: &TimelineShot, attempts: &[Attempt]) -> BTreeSet<Time> {
    let length = last_tick(shot) - shot.from;
    let count = ((length.seconds() / STILL_SECONDS) as usize).clamp(1, MAX_STILLS);
    let mut times: BTreeSet<Time> = (0..count).map(|at| shot.from + length.scaled(at as f64 / count as f64)).collect();
    times.insert(last_tick(shot));
    times.extend(attempts.iter().map(|attempt| middle_of(&attempt.finding, shot)));
    times
}

fn last_tick(shot: &TimelineShot) -> Time {
    (shot.to - Time::TICK).max(shot.from)
}

/// The moment of a shot that is nearest to the middle of a finding.
fn middle_of(finding: &Finding, shot: &TimelineShot) -> Time {
    (finding.from + (finding.to - finding.from).scaled(0.5)).clamp(shot.from, last_tick(shot))
}

impl ShotStills<'_> {
    pub fn world_at_finding(&self, finding: &Finding) -> &World {
        &self.stills[self.still_at_finding(finding)].world
    }

    fn still_at_finding(&self, finding: &Finding) -> usize {
        let middle = middle_of(finding, &self.report.shots[self.shot]);
        self.stills.partition_point(|still| still.time < middle)
    }

    /// Up to `count` of the changes that look as if they mend a finding, the best first, as `prepare` returns them.
    ///
    /// Tidy pictures come first. One with something else in it is still better than one with the fault.
    pub fn best_changes<T>(
        &mut self,
        finding: &Finding,
        changes: Vec<NewOptions>,
        count: usize,
        mut prepare: impl FnMut(&NewOptions) -> Option<T>,
    ) -> Vec<T> {
        let mut good = Vec::new();
        let mut doubtful = Vec::new();
        let mut changes = changes.iter();
        let mut cluttered = VecDeque::new();
        let mut close_looks = 0;
        while good.len() < count && close_looks < MAX_CLOSE_LOOKS {
            let next_tidy = changes.find(|options| {
                let clutter = self.clutter_with(finding, options);
                if clutter.is_some_and(|clutter| clutter >= TIDY) {
                    cluttered.push_back(*options);
                }
                clutter.is_some_and(|clutter| clutter < TIDY)
            });
            let Some(options) = next_tidy.or_else(|| cluttered.pop_front()) else { break };
            let Some(prepared) = prepare(options) else { continue };
            close_looks += 1;
            match self.prospect_with(finding, options) {
                Prospect::Good => good.push(prepared),
                Prospect::Doubtful => doubtful.push(prepared),
                Prospect::Bad => {}
            }
        }
        good.into_iter().chain(doubtful).take(count).collect()
    }

    /// The most clutter with a change, at the finding and at the shot's two ends. None if it breaks a rule there.
    fn clutter_with(&mut self, finding: &Finding, options: &NewOptions) -> Option<f64> {
        let mut most = 0.0_f64;
        // The finding's own moment is the likeliest to refuse the change, so it comes first.
        for index in [self.still_at_finding(finding), 0, self.stills.len() - 1] {
            let (picture, clutter) = self.stills[index].try_change(self.camera, options, None, |picture, world| {
                // A camera that the script has placed by hand has only to keep the rules.
                let is_shot = world.cameras.shot_stage_of(&world.scene, picture.viewpoint.camera?).is_some();
                let clutter = if is_shot { picture.clutter(world.surroundings())? } else { 0.0 };
                Some((picture, clutter))
            })?;
            if !self.keeps_cuts(finding, index, &picture) {
                return None;
            }
            most = most.max(clutter);
        }
        Some(most)
    }

    /// A shot with `avoid` chooses its framing afresh for this, as it will in a replay.
    fn prospect_with(&mut self, finding: &Finding, options: &NewOptions) -> Prospect {
        let camera = self.camera;
        let reframing = self.stills[0].with_change(camera, options, |world| {
            world.choose_framing(camera, None);
            Some(world.scene.camera(camera)?.reframing)
        });
        let mut prospect = Prospect::Good;
        let mut has_last_failed = false;
        for index in 0..self.stills.len() {
            let still = &mut self.stills[index];
            // A fault that is there already, and is not this finding, may stay.
            if still.is_faulty && !(finding.from..=finding.to).contains(&still.time) {
                has_last_failed = false;
                continue;
            }
            let picture = still.try_change(camera, options, reframing, |picture, _| Some(picture));
            match &picture {
                Some(picture) if !self.keeps_cuts(finding, index, picture) => return Prospect::Bad,
                Some(_) => {}
                None if has_last_failed => return Prospect::Bad,
                None => prospect = Prospect::Doubtful,
            }
            has_last_failed = picture.is_none();
        }
        prospect
    }

    /// Whether a new picture at a still keeps the rules of the cut next to that still, if there is one.
    fn keeps_cuts(&self, finding: &Finding, index: usize, picture: &ShotMeasure) -> bool {
        let before = self.before.as_ref().filter(|_| index == 0);
        let after = self.after.as_ref().filter(|_| index == self.stills.len() - 1);
        before.is_none_or(|before| self.is_good_cut(finding, self.shot, before, picture))
            && after.is_none_or(|after| self.is_good_cut(finding, self.shot + 1, picture, after))
    }

    /// Whether the cut to the shot at `index` keeps the rules that it keeps now, or that it is being mended for.
    fn is_good_cut(&self, finding: &Finding, index: usize, from: &ShotMeasure, to: &ShotMeasure) -> bool {
        let shot = &self.report.shots[index];
        let may_break = |rule: Rule| {
            let at_cut = Finding { rule, from: shot.from, to: shot.from, ..finding.clone() };
            let is_broken_already = self.report.same_faults(&at_cut).next().is_some();
            shot.entrance.allowed.contains(&rule) || (is_broken_already && !at_cut.is_same_fault(finding))
        };
        (from.jump_cut_to(to).is_none() || may_break(Rule::JumpCut))
            && (!from.crosses_line_to(to) || may_break(Rule::CrossedLine))
    }
}

impl Still {
    /// Has `look` judge the camera's picture with new options, and with a new `reframing` if that is given.
    ///
    /// None if the picture breaks a rule.
    fn try_change<T>(
        &mut self,
        camera: NodeId,
        options: &NewOptions,
        reframing: Option<Reframing>,
        look: impl FnOnce(ShotMeasure, &World) -> Option<T>,
    ) -> Option<T> {
        self.with_change(camera, options, |world| {
            world.clear_correction(camera);
            let body = world.scene.camera_mut(camera)?;
            body.reframing = reframing.unwrap_or(body.reframing);
            if let Some(shot) = body.shot {
                world.run_stage(shot, camera, true).ok()?;
            }
            aim_at_once(&mut world.scene, camera);
            look(world.measure_camera(camera).filter(|picture| keeps_rules(picture, world))?, world)
        })
    }

    /// Runs a job while the camera has new options. The world is not copied, so it keeps what its casts have posed.
    fn with_change<T>(
        &mut self,
        camera: NodeId,
        options: &NewOptions,
        job: impl FnOnce(&mut World) -> Option<T>,
    ) -> Option<T> {
        let world = &mut self.world;
        let node = world.scene[camera].clone();
        let stages = world.cameras.stages.clone();
        let is_written = options.iter().all(|(name, value)| world.set(Object::Node(camera), name, value).is_ok());
        let result = if is_written { job(world) } else { None };
        *world.scene.node_mut(camera) = node;
        world.cameras.stages = stages;
        result
    }
}

/// Whether a picture keeps the rules that need only one moment.
fn keeps_rules(picture: &ShotMeasure, world: &World) -> bool {
    picture.cropped_actor(&world.scene).is_none() && picture.shows_subjects(world.surroundings())
}
