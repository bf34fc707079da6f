//! A linter for cinematography. It watches the main view tick by tick, and needs no OpenGL.

mod cuts;
mod geometry;
mod mend;
mod play;
mod pop;
mod review;
mod subject;

use std::collections::BTreeMap;

use crate::engine::edit::MissedCue;
use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;
use crate::engine::playback::{Run, Subtitle, Timeline};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{Text, ViewId};
use crate::engine::views::Rule;
pub use mend::Mender;
pub use play::{Ending, Extent, PATIENCE, Play, Watched};
pub use review::Review;

/// Ticks between two looks by the rules that cast rays.
const STRIDE: u64 = 4;
/// Seconds. A fault that comes back within this is the same fault.
const GAP: f64 = 0.25;
/// Seconds for which a subject may be out of sight, as when a post goes by.
const GLIMPSE: f64 = 0.2;
/// The most characters that can be read in a second.
const READING: f64 = 25.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub from: Time,
    pub to: Time,
    pub camera: Option<Text>,
    /// The sequence that was playing as it began, and the shot's id in that.
    pub sequence: Option<Text>,
    pub shot: Option<Text>,
    /// The `file:line` that began the shot, or else of the subtitle or the edit that is at fault.
    pub source: SourceLine,
    /// What is wrong, and what to try.
    pub message: String,
}

#[derive(Default)]
pub struct Checker {
    pub timeline: Timeline,
    /// The sequence that plays from each moment on, if any.
    sequences: Vec<(Time, Option<Text>)>,
    /// Each with the index of its shot.
    found: Vec<(usize, Finding)>,
    /// Where each rule's latest finding is in that list.
    latest: BTreeMap<Rule, usize>,
    last: Option<ShotMeasure>,
    motion: pop::Motion,
}

impl Checker {
    /// Takes in the run's present step.
    pub fn observe(&mut self, run: &Run) {
        let world = &*run.world();
        let time = run.time();
        self.miss(&world.edits.missed);
        let begins = self.timeline.observe(world, run.span());
        let playing = world.actions.playing();
        if self.sequences.last().is_none_or(|(_, last)| last.as_ref() != playing) {
            self.sequences.push((time, playing.cloned()));
        }
        // Nothing can look wrong behind a full fade.
        if world.screen.frame_overlays().fade.0.w > 0.98 {
            (self.last, self.motion) = Default::default();
            return;
        }
        let look = world.measure_main_view();
        let camera = look.viewpoint.camera;
        let is_cut = begins && world.views[ViewId::MAIN].entrance.length == Time::ZERO;
        let last = self.last.take();
        if let Some(last) = last.as_ref().filter(|_| is_cut) {
            self.report(Rule::JumpCut, time..time, cuts::jump_cut(last, &look));
            self.report(Rule::CrossedLine, time..time, cuts::crossed_line(last, &look));
        }
        let popped = self.motion.observe(world, &look);
        self.report(Rule::Pop, time - Time::TICK..time, popped);
        if let Some(last) = last.filter(|_| self.motion.is_travelling()) {
            self.report(Rule::InsideGeometry, time..time + Time::TICK, geometry::passed_through(world, &last, &look));
        }
        if camera.is_some() && (begins || run.present().is_multiple_of(STRIDE)) {
            let span = time..time + Time::of_tick(STRIDE);
            self.report(Rule::InsideGeometry, span.clone(), geometry::inside(world, &look));
            // On the way from one subject to another, neither need be in sight.
            if !world.views[ViewId::MAIN].is_blending() {
                self.report(Rule::SubjectOffScreen, span.clone(), subject::off_screen(world, &look));
                self.report(Rule::CroppedHead, span.clone(), subject::cropped_head(world, &look));
                let waited =
                    camera.and_then(|id| world.scene.camera(id)).is_some_and(|it| it.waited == world.scene.epoch());
                self.report(Rule::SubjectHidden, span, subject::hidden(world, &look).filter(|_| !waited));
            }
        }
        self.last = Some(look);
    }

    /// Takes in the cues that a sequence has just ended without.
    pub fn miss(&mut self, missed: &[MissedCue]) {
        let Some((shot, end)) = self.timeline.shots.iter().map(|it| it.to).enumerate().next_back() else { return };
        for MissedCue { source, message } in missed.iter().cloned() {
            let finding = self.finding(shot, Rule::MissingCue, end - Time::TICK..end, message);
            self.found.push((shot, Finding { source, ..finding }));
        }
    }

    /// The subtitles that go before they can be read. With `ended`, the last is not merely cut off.
    fn hasty_subtitles(&self, ended: bool) -> impl Iterator<Item = (usize, Finding)> {
        let shots = &self.timeline.shots;
        let end = self.timeline.shots.last().map(|it| it.to);
        let whole = self.timeline.subtitles.iter().filter(move |it| ended || Some(it.span.end) < end);
        whole.filter_map(|Subtitle { span, text, source, .. }| {
            let count = text.chars().count() as f64;
            let seconds = (span.end - span.start).seconds();
            let shot = shots.partition_point(|it| it.from <= span.start).checked_sub(1)?;
            let message = format!(
                "the subtitle has {count} characters in {seconds:.2} s; shorten it, or give it {:.1} s",
                (count / READING * 10.0).ceil() / 10.0
            );
            let finding = self.finding(shot, Rule::SubtitleTooFast, span.clone(), message);
            // Its ends are known only to the tick.
            let is_hasty = count > READING * (seconds + Time::TICK.seconds());
            is_hasty.then(|| (shot, Finding { source: source.clone(), ..finding }))
        })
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
        let begun = &self.sequences[..self.sequences.partition_point(|(start, _)| *start <= span.start)];
        Finding {
            rule,
            from: span.start,
            to: span.end,
            camera: shot.camera.clone(),
            sequence: begun.last().and_then(|(_, name)| name.clone()),
            shot: shot.id.clone(),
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
            .chain(self.hasty_subtitles(ended))
            .filter(|(shot, it)| !shots[*shot].entrance.allowed.contains(&it.rule));
        let clipped = all.map(|(shot, finding)| Finding { to: finding.to.min(shots[shot].to), ..finding });
        let is_glimpse = |it: &Finding| {
            matches!(it.rule, Rule::SubjectHidden | Rule::SubjectOffScreen | Rule::CroppedHead)
                && (it.to - it.from).seconds() < GLIMPSE
        };
        let mut findings: Vec<Finding> = clipped.filter(|finding| !is_glimpse(finding)).collect();
        findings.sort_by_key(|finding| (finding.from, finding.rule));
        findings
    }
}
