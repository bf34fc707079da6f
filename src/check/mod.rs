//! A linter for cinematography. It watches the main view tick by tick, and needs no OpenGL.

mod cuts;
mod geometry;
mod pop;
mod subject;

use std::collections::BTreeMap;

use crate::camera::CameraState;
use crate::director::{Rule, World};
use crate::math::Time;
use crate::playback::Timeline;
use crate::value::{NodeId, Text, ViewId};

/// Ticks between two looks by the rules that cast rays.
const STRIDE: u64 = 4;
/// Seconds. A fault that comes back within this is the same fault.
const GAP: f64 = 0.25;
/// Seconds for which a subject may be out of sight, as when a post goes by.
const GLIMPSE: f64 = 0.2;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub from: Time,
    pub to: Time,
    pub camera: Option<Text>,
    /// The `file:line` that began the shot.
    pub source: Text,
    /// What is wrong, and what to try.
    pub message: String,
}

/// What the main view shows in one tick.
struct Sight {
    state: CameraState,
    camera: Option<NodeId>,
    subjects: Vec<subject::Subject>,
    line: Option<[glam::DVec3; 2]>,
}

#[derive(Default)]
pub struct Checker {
    pub timeline: Timeline,
    /// Each with the index of its shot.
    found: Vec<(usize, Finding)>,
    /// Where each rule's latest finding is in that list.
    latest: BTreeMap<Rule, usize>,
    last: Option<Sight>,
    motion: pop::Motion,
}

impl Checker {
    /// Takes in the step that begins at `time`.
    pub fn observe(&mut self, world: &World, time: Time) {
        let begins = self.timeline.observe(world, time);
        // Nothing can look wrong behind a full fade.
        if world.frame_overlays().fade.0.w > 0.98 {
            (self.last, self.motion) = Default::default();
            return;
        }
        let camera = world.live_camera(ViewId::MAIN);
        let line = world.line.and_then(|[a, b]| Some([world.scene.living(Some(a))?, world.scene.living(Some(b))?]));
        let sight = Sight {
            state: world.shown(ViewId::MAIN),
            camera,
            subjects: camera.map(|camera| subject::subjects(world, camera)).unwrap_or_default(),
            line: line.map(|ends| ends.map(|end| world.scene.locate(end))),
        };
        let is_cut = begins && world.entrance(ViewId::MAIN).length == Time::ZERO;
        let last = self.last.take();
        if let Some(last) = last.as_ref().filter(|_| is_cut) {
            self.report(Rule::JumpCut, time..time, cuts::jump_cut(last, &sight));
            self.report(Rule::CrossedLine, time..time, cuts::crossed_line(last, &sight));
        }
        let popped = self.motion.observe(world, &sight);
        self.report(Rule::Pop, time - Time::TICK..time, popped);
        if let Some(last) = last.filter(|_| self.motion.is_travelling()) {
            self.report(Rule::InsideGeometry, time..time + Time::TICK, geometry::passed_through(world, &last, &sight));
        }
        if camera.is_some() && (begins || time.tick().is_multiple_of(STRIDE)) {
            let span = time..time + Time::of_tick(STRIDE);
            self.report(Rule::InsideGeometry, span.clone(), geometry::inside(world, &sight));
            // On the way from one subject to another, neither need be in sight.
            if !world.is_blending(ViewId::MAIN) {
                self.report(Rule::SubjectOffScreen, span.clone(), subject::off_screen(world, &sight));
                self.report(Rule::SubjectHidden, span, subject::hidden(world, &sight));
            }
        }
        self.last = Some(sight);
    }

    fn report(&mut self, rule: Rule, span: std::ops::Range<Time>, message: Option<String>) {
        let (Some(message), index) = (message, self.timeline.shots.len() - 1) else { return };
        match self.latest.get(&rule).map(|at| &mut self.found[*at]) {
            Some((shot, open)) if *shot == index && (span.start - open.to).seconds() < GAP => {
                open.to = open.to.max(span.end)
            }
            _ => {
                self.latest.insert(rule, self.found.len());
                self.found.push((index, self.finding(index, rule, span, message)));
            }
        }
    }

    fn finding(&self, shot: usize, rule: Rule, span: std::ops::Range<Time>, message: String) -> Finding {
        let shot = &self.timeline.shots[shot];
        Finding {
            rule,
            from: span.start,
            to: span.end,
            camera: shot.camera.clone(),
            source: shot.entrance.source.clone(),
            message,
        }
    }

    /// The findings so far, in order of time. `ended` says whether the last shot is over, or merely cut off.
    pub fn findings(&self, ended: bool) -> Vec<Finding> {
        let shots = &self.timeline.shots;
        let short = (0..shots.len()).filter_map(|index| {
            let ends_sharply =
                shots.get(index + 1).map_or(ended && index > 0, |next| next.entrance.length == Time::ZERO);
            let message = cuts::short_shot(shots[index].to - shots[index].from).filter(|_| ends_sharply)?;
            Some((index, self.finding(index, Rule::ShortShot, shots[index].from..shots[index].to, message)))
        });
        let all = self
            .found
            .iter()
            .cloned()
            .chain(short)
            .filter(|(shot, it)| !shots[*shot].entrance.allowed.contains(&it.rule));
        let clipped = all.map(|(shot, finding)| Finding { to: finding.to.min(shots[shot].to), ..finding });
        let is_glimpse = |it: &Finding| {
            matches!(it.rule, Rule::SubjectHidden | Rule::SubjectOffScreen) && (it.to - it.from).seconds() < GLIMPSE
        };
        let mut findings: Vec<Finding> = clipped.filter(|finding| !is_glimpse(finding)).collect();
        findings.sort_by_key(|finding| (finding.from, finding.rule));
        findings
    }
}
