//! [`Checker`]: applies the rules to each step of a run, and joins what they report into findings.

use std::collections::BTreeMap;
use std::ops::Range;

use super::finding::Finding;
use super::rules::pop::PopDetector;
use super::rules::{cuts, geometry, subject, subtitles};
use crate::authoring::timeline::Timeline;
use crate::engine::edit::MissedCue;
use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;
use crate::engine::playback::Run;
use crate::engine::value::{NodeId, Text, ViewId};
use crate::engine::views::Rule;
use crate::engine::world::World;

/// The rules that cast rays are costly, so they run once in this many ticks, which is 30 times a second.
const SAMPLE_TICKS: u64 = 4;
/// A fault that comes back within this many seconds, in the same shot, is part of the same finding.
const MERGE_SECONDS: f64 = 0.25;
/// A subject may be out of sight for less than this many seconds, as when a post goes by.
const BRIEF_SECONDS: f64 = 0.2;
/// Nothing can look wrong behind a fade that is more opaque than this.
const FULL_FADE: f64 = 0.98;

#[derive(Default)]
pub struct Checker {
    pub timeline: Timeline,
    /// The camera of each of the timeline's shots.
    pub shot_cameras: Vec<Option<NodeId>>,
    sequence_changes: Vec<SequenceChange>,
    found: Vec<ShotFinding>,
    /// The index in `found` of each rule's latest finding.
    latest: BTreeMap<Rule, usize>,
    /// The main view in the step before, unless a fade hid it.
    previous: Option<ShotMeasure>,
    pops: PopDetector,
}

struct SequenceChange {
    time: Time,
    /// The sequence that plays from then on.
    playing: Option<Text>,
}

#[derive(Clone)]
struct ShotFinding {
    /// An index into the timeline's shots.
    shot: usize,
    finding: Finding,
}

impl Checker {
    /// Checks the run's present step. Call it after every step.
    pub fn observe(&mut self, run: &Run) {
        let world = &*run.world();
        let time = run.time();
        // A missed cue belongs to the shot that has just ended, so this comes before the timeline moves on.
        self.report_missed_cues(&world.edits.missed);
        let begins_shot = self.timeline.observe(world, run.span());
        if begins_shot {
            self.shot_cameras.push(world.live_camera(ViewId::MAIN));
        }
        self.observe_sequence(world, time);
        if world.screen.frame_overlays().fade.0.w > FULL_FADE {
            self.previous = None;
            self.pops = PopDetector::default();
            return;
        }

        let measure = world.measure_main_view();
        let previous = self.previous.take();
        let is_cut = begins_shot && world.views[ViewId::MAIN].entrance.length == Time::ZERO;
        if is_cut && let Some(previous) = &previous {
            self.report(Rule::JumpCut, time..time, cuts::jump_cut(previous, &measure));
            self.report(Rule::CrossedLine, time..time, cuts::crossed_line(previous, &measure));
        }

        let pop = self.pops.observe(world, &measure);
        self.report(Rule::Pop, time - Time::TICK..time, pop);
        if let Some(previous) = &previous
            && self.pops.is_travelling()
        {
            let message = geometry::passed_through(world, previous, &measure);
            self.report(Rule::InsideGeometry, time..time + Time::TICK, message);
        }

        let is_sampled = begins_shot || run.present().is_multiple_of(SAMPLE_TICKS);
        if is_sampled && measure.viewpoint.camera.is_some() {
            self.check_picture(world, &measure, time..time + Time::of_tick(SAMPLE_TICKS));
        }
        self.previous = Some(measure);
    }

    fn observe_sequence(&mut self, world: &World, time: Time) {
        let playing = world.actions.playing();
        if self.sequence_changes.last().is_none_or(|last| last.playing.as_ref() != playing) {
            self.sequence_changes.push(SequenceChange { time, playing: playing.cloned() });
        }
    }

    /// Applies the rules that cast rays. `span` is the time until they are next applied.
    fn check_picture(&mut self, world: &World, measure: &ShotMeasure, span: Range<Time>) {
        self.report(Rule::InsideGeometry, span.clone(), geometry::inside(world, measure));
        // On the way from one subject to another, neither need be in sight.
        if world.views[ViewId::MAIN].is_blending() {
            return;
        }
        self.report(Rule::SubjectOffScreen, span.clone(), subject::off_screen(world, measure));
        self.report(Rule::CroppedHead, span.clone(), subject::cropped_head(world, measure));
        self.report(Rule::SubjectHidden, span, subject::hidden(world, measure));
    }

    /// Reports the cues that a sequence has just ended without, on the last tick of its last shot.
    pub fn report_missed_cues(&mut self, missed: &[MissedCue]) {
        let Some(shot) = self.timeline.shots.len().checked_sub(1) else { return };
        let end = self.timeline.shots[shot].to;
        for cue in missed {
            let mut found = self.new_finding(shot, Rule::MissingCue, end - Time::TICK..end, cue.message.clone());
            found.finding.source = cue.source.clone();
            self.found.push(found);
        }
    }

    /// Adds a rule's message, if it has one, to the present shot.
    fn report(&mut self, rule: Rule, span: Range<Time>, message: Option<String>) {
        let Some(message) = message else { return };
        let shot = self.timeline.shots.len() - 1;
        if let Some(latest) = self.latest.get(&rule).map(|index| &mut self.found[*index])
            && latest.shot == shot
            && (span.start - latest.finding.to).seconds() < MERGE_SECONDS
        {
            latest.finding.to = latest.finding.to.max(span.end);
            return;
        }
        self.latest.insert(rule, self.found.len());
        self.found.push(self.new_finding(shot, rule, span, message));
    }

    fn new_finding(&self, index: usize, rule: Rule, span: Range<Time>, message: String) -> ShotFinding {
        let shot = &self.timeline.shots[index];
        let finding = Finding {
            rule,
            from: span.start,
            to: span.end,
            camera: shot.camera.clone(),
            sequence: self.sequence_at(span.start),
            shot: shot.id.clone(),
            source: shot.entrance.source.clone(),
            message,
        };
        ShotFinding { shot: index, finding }
    }

    fn sequence_at(&self, time: Time) -> Option<Text> {
        let count = self.sequence_changes.partition_point(|change| change.time <= time);
        self.sequence_changes[..count].last()?.playing.clone()
    }

    /// The findings so far, in order of time. `has_ended` says whether the last shot is over, or is merely cut off.
    pub fn findings(&self, has_ended: bool) -> Vec<Finding> {
        let mut all = self.found.clone();
        all.extend(self.short_shots(has_ended));
        all.extend(self.fast_subtitles(has_ended));

        let mut findings = Vec::new();
        for ShotFinding { shot, mut finding } in all {
            let shot = &self.timeline.shots[shot];
            finding.to = finding.to.min(shot.to);
            if !shot.entrance.allowed.contains(&finding.rule) && !is_too_brief(&finding) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| (finding.from, finding.rule));
        findings
    }

    fn short_shots(&self, has_ended: bool) -> Vec<ShotFinding> {
        let shots = &self.timeline.shots;
        let mut found = Vec::new();
        for (index, shot) in shots.iter().enumerate() {
            let ends_in_cut = match shots.get(index + 1) {
                Some(next) => next.entrance.length == Time::ZERO,
                // The only shot of a short sequence is no fault of the cutting.
                None => has_ended && index > 0,
            };
            if ends_in_cut && let Some(message) = cuts::short_shot(shot.to - shot.from) {
                found.push(self.new_finding(index, Rule::ShortShot, shot.from..shot.to, message));
            }
        }
        found
    }

    fn fast_subtitles(&self, has_ended: bool) -> Vec<ShotFinding> {
        let shots = &self.timeline.shots;
        let end = shots.last().map(|shot| shot.to);
        let mut found = Vec::new();
        for subtitle in &self.timeline.subtitles {
            let span = subtitle.span.clone();
            let is_over = has_ended || Some(span.end) < end;
            if is_over
                && let Some(message) = subtitles::too_fast(&subtitle.text, span.end - span.start)
                && let Some(shot) = shots.partition_point(|shot| shot.from <= span.start).checked_sub(1)
            {
                let mut fast = self.new_finding(shot, Rule::SubtitleTooFast, span, message);
                fast.finding.source = subtitle.source.clone();
                found.push(fast);
            }
        }
        found
    }
}

/// Whether a subject is lost for so short a time that it does not count.
fn is_too_brief(finding: &Finding) -> bool {
    let is_about_subject = matches!(finding.rule, Rule::SubjectHidden | Rule::SubjectOffScreen | Rule::CroppedHead);
    is_about_subject && (finding.to - finding.from).seconds() < BRIEF_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::check::rules::testing::start;
    use crate::engine::playback::RunAhead;

    /// Checks the first `seconds` of a sequence that opens with a second on a ball, and goes on with `body`.
    fn check(body: &str, seconds: f64) -> Checker {
        let mut playback = start(&format!(
            "local ball = scene.sphere {{ name = 'ball' }}
            local front = scene.camera {{ position = {{ 0, 0, 6 }}, aim = ball }}
            local side = scene.camera {{ position = {{ 6, 0, 0 }}, aim = ball }}
            local wall = scene.box {{ position = {{ 0, 0, 3 }}, size = {{ 3, 3, 0.1 }}, visible = false }}
            local function hide(seconds) wall.visible = true wait(seconds) wall.visible = false end
            director.sequence('s', function() director.cut(front) wait(1) {body} wait(100) end)
            director.play('s')"
        ));
        let mut checker = Checker::default();
        playback.observe_before(Time::from_seconds(seconds).tick(), |it| checker.observe(it.run())).unwrap();
        checker
    }

    fn rules_broken(body: &str) -> Vec<Rule> {
        check(body, 4.0).findings(true).iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn a_subject_may_be_hidden_briefly() {
        assert_eq!(rules_broken("hide(0.15)"), []);
        assert_eq!(rules_broken("hide(0.25)"), [Rule::SubjectHidden]);
    }

    #[test]
    fn a_fault_that_soon_comes_back_is_one_finding() {
        assert_eq!(rules_broken("hide(0.5) wait(0.2) hide(0.5)"), [Rule::SubjectHidden]);
        assert_eq!(rules_broken("hide(0.5) wait(0.3) hide(0.5)"), [Rule::SubjectHidden; 2]);
    }

    #[test]
    fn only_a_full_fade_excuses_a_fault() {
        assert_eq!(rules_broken("director.fade(0.99, 0) hide(1)"), []);
        assert_eq!(rules_broken("director.fade(0.97, 0) hide(1)"), [Rule::SubjectHidden]);
    }

    #[test]
    fn allow_excuses_only_its_rule() {
        assert_eq!(rules_broken("director.allow('subject_hidden') hide(1)"), []);
        assert_eq!(rules_broken("director.allow('pop') hide(1)"), [Rule::SubjectHidden]);
    }

    #[test]
    fn a_short_shot_counts_only_if_it_ends_in_a_cut() {
        assert_eq!(rules_broken("director.cut(side) wait(0.3) director.cut(front)"), [Rule::ShortShot]);
        assert_eq!(rules_broken("director.cut(side) wait(0.3) director.blend(front, 1)"), []);
    }

    #[test]
    fn a_shot_that_is_cut_off_is_not_short() {
        let checker = check("director.cut(side)", 1.3);
        assert_eq!(checker.findings(false), []);
        assert_eq!(checker.findings(true)[0].rule, Rule::ShortShot);
    }

    #[test]
    fn a_cue_is_missing_only_if_it_never_comes() {
        let findings = |marker: &str| {
            let mut playback = start(&format!(
                "local camera = scene.camera {{}}
                director.sequence('s', function() wait(1) director.marker('{marker}') wait(1) end)
                director.edit('s', {{ {{ at = 0, camera = camera }}, {{ at = 'go', camera = camera }} }})
                director.play('s')"
            ));
            let mut checker = Checker::default();
            playback.observe_before(Time::from_seconds(3.0).tick(), |it| checker.observe(it.run())).unwrap();
            checker.findings(true)
        };
        assert_eq!(findings("go"), []);
        let [finding] = &findings("stop")[..] else { panic!("expected one finding") };
        assert_eq!(finding.rule, Rule::MissingCue);
        assert_eq!(finding.source.to_string(), "main.lua:3");
    }
}
