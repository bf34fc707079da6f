//! `check --fix`: for each finding, the smallest change of a camera's options that a replay shows to be rid of it.
//!
//! `changes.rs` lists the changes to try, and `stills.rs` rules most of them out at three moments of the shot. The few
//! that are left get a replay of every sequence, since a replay is slow.

mod changes;
mod stills;

use crate::authoring::check::{CheckedPlay, Extent, Finding, PlayEnding, PlayPlan, PlayReport, ScriptReview};
use crate::authoring::writeback::{Change, Literal, Patch, PatchCheck, Writer};
use crate::engine::framing::{Verdict, search};
use crate::engine::input::Owner;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::Object;
use crate::engine::views::Rule;
use changes::{NewOptions, changes_to_try};
use stills::ShotStills;

/// How many changes of one camera get a replay, of those that look right in the stills.
const MAX_REPLAYS: usize = 6;
/// The clutter of a picture that has nothing much in its way.
const TIDY: f64 = 0.3;
/// Seconds by which a finding's ends may move, and it still be no worse. Some rules look only 30 times a second.
const SLACK: f64 = 0.1;

pub struct Mender {
    /// Every play that a change must make no worse, with what it shows now.
    plays: Vec<CheckedPlay>,
    /// How many of those, from the first, have findings that are to be mended.
    asked_count: usize,
}

/// A finding, with the indices of its play and of its shot in that.
struct Located {
    play: usize,
    shot: usize,
    finding: Finding,
}

/// A change that has passed its replays.
struct Fix {
    patch: Patch,
    /// What it does, for the user.
    description: String,
    /// What each play shows with it.
    watched: Vec<PlayReport>,
}

impl Mender {
    /// It mends a review's findings. If that was of a part of the script, it guards all of every sequence too.
    pub fn of(review: ScriptReview) -> Result<Mender, Fault> {
        let asked_count = review.checked.len();
        let mut plays = review.checked;
        plays.extend(review.passed_over);
        let first = &mut plays[0].plan;
        first.launch = first.launch.silent();
        if first.extent != Extent::Chain || first.from > Time::ZERO {
            let launch = Launch { sequence: None, ..first.launch.clone() };
            let whole = PlayPlan::without_input(launch);
            let playback = whole.start()?;
            let everything = ScriptReview::of(whole, playback, true)?;
            plays.extend(everything.checked);
            plays.extend(everything.passed_over);
        }
        Ok(Mender { plays, asked_count })
    }

    /// Writes each change that helps, and tells of it.
    pub fn mend(mut self, mut tell: impl FnMut(String)) -> Result<(), Fault> {
        let mut unmended: Vec<Located> = Vec::new();
        while let Some(next) = self.next_finding(&unmended) {
            let Some(fix) = self.find_fix(&next)? else {
                unmended.push(next);
                continue;
            };
            let patch = &fix.patch;
            patch.write()?;
            tell(format!("{}:{}: {}, for {}", patch.file, patch.line, fix.description, next.finding.rule.name()));
            self.adopt(fix);
            // A shot next to this one may have had no way out only because of it, so it is tried again.
            unmended.retain(|other| other.play != next.play || other.shot.abs_diff(next.shot) > 1);
        }
        if self.plays[..self.asked_count].iter().any(|play| !play.report.findings.is_empty()) {
            tell("no change of a camera's options mends what is left:".into());
        }
        Ok(())
    }

    /// The first finding that has not been given up on.
    fn next_finding(&self, unmended: &[Located]) -> Option<Located> {
        self.plays[..self.asked_count].iter().enumerate().find_map(|(play, CheckedPlay { report: watched, .. })| {
            let is_given_up = |it| unmended.iter().any(|other| other.play == play && is_same_fault(&other.finding, it));
            let finding = watched.findings.iter().find(|finding| !is_given_up(finding))?;
            let shot = watched.shots.partition_point(|shot| shot.from <= finding.from).saturating_sub(1);
            Some(Located { play, shot, finding: finding.clone() })
        })
    }

    /// Goes on with the patched script.
    fn adopt(&mut self, fix: Fix) {
        let first = &self.plays[0].plan;
        let assets = first.launch.assets.with_text(&fix.patch.file, &fix.patch.after);
        for (play, now) in self.plays.iter_mut().zip(fix.watched) {
            play.plan.launch.assets = assets.clone();
            play.report = now;
        }
    }

    fn find_fix(&self, located: &Located) -> Result<Option<Fix>, Fault> {
        let shots = match located.finding.rule {
            // A bad cut can be mended from either side.
            Rule::JumpCut | Rule::CrossedLine => vec![located.shot, located.shot.saturating_sub(1)],
            Rule::SubjectHidden | Rule::SubjectOffScreen | Rule::InsideGeometry | Rule::CroppedHead => {
                vec![located.shot]
            }
            _ => Vec::new(),
        };
        for shot in shots {
            if let Some(fix) = self.find_fix_in_shot(located, shot)? {
                return Ok(Some(fix));
            }
        }
        Ok(None)
    }

    /// Looks for a change of one shot's camera that mends a finding.
    fn find_fix_in_shot(&self, located: &Located, shot: usize) -> Result<Option<Fix>, Fault> {
        let CheckedPlay { plan: play, report: watched } = &self.plays[located.play];
        let mut playback =
            Playback::start(Launch { keeps_source_map: true, ..play.launch.silent() }, play.input.clone())?;
        let stills = ShotStills::of(&mut playback, watched, shot, &located.finding)?;
        let Some(source_map) = &playback.run().source_map() else { return Ok(None) };
        let camera_name = watched.shots[shot].camera.clone();
        let Some(made) = camera_name.and_then(|name| source_map.find(&Owner::Node(name))) else { return Ok(None) };
        let Object::Node(camera) = made.object else { return Ok(None) };
        if !stills.all_have(camera) {
            return Ok(None);
        }

        let changes = changes_to_try(stills.at_finding(), camera, &made.options, located.finding.rule);
        // Tidy pictures are tried first. One with something else in it is still better than one with the fault.
        let tidy = changes.iter().map(|options| (options, 0.0..TIDY));
        let cluttered = changes.iter().map(|options| (options, TIDY..f64::INFINITY));
        let mut writer = Writer::new(&play.launch.assets);
        // It plays the script, so it is made only when a change gets that far.
        let mut patch_check = None;
        let mut replays = 0;
        let found = search(tidy.chain(cluttered), f64::INFINITY, |(options, allowed_clutter), _| {
            if replays == MAX_REPLAYS {
                return Verdict::Stop;
            }
            let patch = as_changes(options).and_then(|changes| writer.plan(source_map, made, &changes).ok());
            let Some(patch) = patch.filter(|patch| !patch.is_empty()) else { return Verdict::Rejected };
            if !stills.clutter_with(camera, options).is_some_and(|clutter| allowed_clutter.contains(&clutter)) {
                return Verdict::Rejected;
            }
            replays += 1;
            let Some(watched) = self.replay(&patch, located) else { return Verdict::Rejected };
            match patch_check.get_or_insert_with(|| PatchCheck::of(&play.launch, None)) {
                Err(fault) => Verdict::GoodEnough(Err(fault.clone())),
                Ok(check) if check.check_text(&patch.file, &patch.after, Some(made)) == Ok(true) => {
                    let said: Vec<String> = options.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                    let description = format!("gave '{}' {}", made.name, said.join(", "));
                    Verdict::GoodEnough(Ok(Fix { patch, description, watched }))
                }
                Ok(_) => Verdict::Rejected,
            }
        });
        found.transpose()
    }

    /// What every play shows with a patch, if that mends the finding and makes none of them worse.
    fn replay(&self, patch: &Patch, located: &Located) -> Option<Vec<PlayReport>> {
        let CheckedPlay { plan: own_play, report: own_before } = &self.plays[located.play];
        let assets = own_play.launch.assets.with_text(&patch.file, &patch.after);
        let watch_patched = |play: &PlayPlan, before: &PlayReport| {
            let patched = PlayPlan { launch: Launch { assets: assets.clone(), ..play.launch.clone() }, ..play.clone() };
            patched.check().ok().filter(|now| is_no_worse(now, before))
        };
        // The finding's own play is the likeliest to refuse the patch, so it comes first.
        let own_now = watch_patched(own_play, own_before)?;
        let is_still_there = own_now.findings.iter().any(|other| is_same_fault(other, &located.finding));
        if is_still_there || faulty_time(&own_now) >= faulty_time(own_before) {
            return None;
        }
        let mut all = Vec::new();
        for (index, play) in self.plays.iter().enumerate() {
            if index != located.play {
                all.push(watch_patched(&play.plan, &play.report)?);
            }
        }
        all.insert(located.play, own_now);
        Some(all)
    }
}

/// New options as changes of the source.
fn as_changes(options: &NewOptions) -> Option<Vec<(String, Change)>> {
    let mut changes = Vec::new();
    for (name, value) in options {
        changes.push((name.to_string(), Change::Adjust(Literal::parse(&value.to_string()).ok()?)));
    }
    Some(changes)
}

/// Whether two findings of one play are the same fault. Those of two shots in a row only touch, and so are not.
fn is_same_fault(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && (a.from == b.from || (a.from < b.to && b.from < a.to))
}

/// Whether a play has no fault that it did not have before, and none that lasts longer.
fn is_no_worse(now: &PlayReport, before: &PlayReport) -> bool {
    let slack = Time::from_seconds(SLACK);
    let is_within = |new: &Finding, old: &Finding| old.from <= new.from + slack && new.to <= old.to + slack;
    let is_known = |new: &Finding| before.findings.iter().any(|old| is_same_fault(old, new) && is_within(new, old));
    let has_same_ending = match (&now.ending, &before.ending) {
        (PlayEnding::Fails(new, _), PlayEnding::Fails(old, _)) => new.cause() == old.cause(),
        (new, old) => std::mem::discriminant(new) == std::mem::discriminant(old),
    };
    has_same_ending && now.findings.iter().all(is_known)
}

/// The total length of a play's findings, each counted as at least a tick. Every fix lowers it, so the mending ends.
fn faulty_time(watched: &PlayReport) -> Time {
    watched.findings.iter().fold(Time::ZERO, |sum, finding| sum + (finding.to - finding.from).max(Time::TICK))
}
