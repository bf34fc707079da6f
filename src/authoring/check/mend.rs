//! `check --fix`: for each finding, the smallest change of a camera's options that a replay shows to be rid of it.

use glam::{DQuat, DVec3};

use crate::authoring::check::{Ending, Extent, Finding, Play, Review, Watched};
use crate::authoring::preview::preview;
use crate::authoring::writeback::{Change, Literal, Patch, PatchCheck, Writer};
use crate::engine::framing::ShotMeasure;
use crate::engine::input::Owner;
use crate::engine::math::{Time, portable, rotation, wrap_angle};
use crate::engine::playback::Playback;
use crate::engine::scene::Reframing;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{NodeId, Object, Plain, Text, Value};
use crate::engine::views::Rule;
use crate::engine::world::World;

/// How many changes of one camera get a replay, of those that look right at a few moments.
const REPLAYS: usize = 6;
/// The clutter of a picture that has nothing much in its way.
const TIDY: f64 = 0.3;
/// Seconds by which a finding's ends may move, and it still be no worse. Some rules look only 30 times a second.
const SLACK: f64 = 0.1;

type Writes = Vec<(&'static str, Value)>;

pub struct Mender {
    /// Every play that a change must make no worse, with what it shows now.
    plays: Vec<(Play, Watched)>,
    /// How many of those, from the first, have findings that are to be mended.
    asked: usize,
}

/// A change that has passed its replays.
struct Mending {
    edit: Patch,
    /// What it does, for the user.
    words: String,
    /// What each play shows with it.
    watched: Vec<Watched>,
}

/// A shot's first and last moments and one between, and what is seen just before and after it.
struct Stills {
    worlds: Vec<World>,
    before: Option<Neighbour>,
    after: Option<Neighbour>,
}

/// The picture on the other side of a cut, and the rules which a change must keep that cut to.
struct Neighbour {
    look: ShotMeasure,
    rules: Vec<Rule>,
}

/// Whether two findings of one play are the same fault. Those of two shots in a row only touch.
fn is_same(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && (a.from == b.from || (a.from < b.to && b.from < a.to))
}

/// Whether a play has no fault that it did not have before, and none that lasts longer.
fn is_no_worse(now: &Watched, before: &Watched) -> bool {
    let slack = Time::from_seconds(SLACK);
    let is_within = |new: &Finding, old: &Finding| old.from <= new.from + slack && new.to <= old.to + slack;
    let is_known = |new: &Finding| before.findings.iter().any(|old| is_same(old, new) && is_within(new, old));
    let has_same_ending = match (&now.ending, &before.ending) {
        (Ending::Fails(new, _), Ending::Fails(old, _)) => new.cause() == old.cause(),
        (new, old) => std::mem::discriminant(new) == std::mem::discriminant(old),
    };
    has_same_ending && now.findings.iter().all(is_known)
}

/// The total length of a play's findings, each counted as at least a tick. Every mending lowers it.
fn badness(watched: &Watched) -> Time {
    watched.findings.iter().fold(Time::ZERO, |sum, finding| sum + (finding.to - finding.from).max(Time::TICK))
}

impl Mender {
    /// It mends a review's findings. If that was of a part of the script, it guards all of every sequence too.
    pub fn of(review: Review) -> Result<Mender, Fault> {
        let asked = review.checked.len();
        let mut plays = review.checked;
        plays.extend(review.passed_over);
        plays[0].0.launch = plays[0].0.launch.silent();
        let first = &plays[0].0;
        if first.extent != Extent::Chain || first.from > Time::ZERO {
            let launch = Launch { sequence: None, ..first.launch.clone() };
            let whole = Play { launch, input: Default::default(), from: Time::ZERO, extent: Extent::ChainUpToInput };
            let playback = whole.start()?;
            let everything = Review::of(whole, playback, true)?;
            plays.extend(everything.checked.into_iter().chain(everything.passed_over));
        }
        Ok(Mender { plays, asked })
    }

    /// Writes each change that helps, and tells of it.
    pub fn mend(mut self, mut tell: impl FnMut(String)) -> Result<(), Fault> {
        // The findings that no change has mended, each with its play and its shot.
        let mut left: Vec<(usize, usize, Finding)> = Vec::new();
        while let Some((play, finding)) = self.next_finding(&left) {
            let shots = &self.plays[play].1.shots;
            let own = shots.partition_point(|shot| shot.from <= finding.from).saturating_sub(1);
            let suspects = match finding.rule {
                Rule::JumpCut | Rule::CrossedLine => vec![own, own.saturating_sub(1)],
                Rule::SubjectHidden | Rule::SubjectOffScreen | Rule::InsideGeometry | Rule::CroppedHead => vec![own],
                _ => Vec::new(),
            };
            let mut tried = suspects.into_iter().filter_map(|shot| self.try_shot(play, shot, &finding).transpose());
            let Some(Mending { edit, words, watched }) = tried.next().transpose()? else {
                left.push((play, own, finding));
                continue;
            };
            edit.write()?;
            tell(format!("{}:{}: {words}, for {}", edit.file, edit.line, finding.rule.name()));
            let assets = self.plays[0].0.launch.assets.with_text(&edit.file, &edit.after);
            for ((play, old), new) in self.plays.iter_mut().zip(watched) {
                play.launch.assets = assets.clone();
                *old = new;
            }
            // A shot next to this one may have had no way out only because of it.
            left.retain(|(other_play, shot, _)| *other_play != play || shot.abs_diff(own) > 1);
        }
        if self.plays[..self.asked].iter().any(|(_, watched)| !watched.findings.is_empty()) {
            tell("no change of a camera's options mends what is left:".into());
        }
        Ok(())
    }

    fn next_finding(&self, left: &[(usize, usize, Finding)]) -> Option<(usize, Finding)> {
        (0..self.asked).find_map(|play| {
            let is_left =
                |finding: &Finding| left.iter().any(|(own, _, other)| *own == play && is_same(other, finding));
            self.plays[play].1.findings.iter().find(|finding| !is_left(finding)).map(|it| (play, it.clone()))
        })
    }

    /// What every play shows with an edit, if that mends the finding and makes none of them worse.
    fn replay(&self, edit: &Patch, own: usize, finding: &Finding) -> Option<Vec<Watched>> {
        let assets = self.plays[own].0.launch.assets.with_text(&edit.file, &edit.after);
        let watch = |(play, before): &(Play, Watched)| {
            let edited = Play { launch: Launch { assets: assets.clone(), ..play.launch.clone() }, ..play.clone() };
            edited.watch().ok().filter(|now| is_no_worse(now, before))
        };
        // The finding's own play is the likeliest to refuse the edit, so it comes first.
        let now = watch(&self.plays[own])?;
        if now.findings.iter().any(|other| is_same(other, finding)) || badness(&now) >= badness(&self.plays[own].1) {
            return None;
        }
        let others = self.plays[..own].iter().chain(&self.plays[own + 1..]);
        let mut watched = others.map(watch).collect::<Option<Vec<_>>>()?;
        watched.insert(own, now);
        Some(watched)
    }

    /// Looks for a change of one shot's camera that mends a finding.
    fn try_shot(&self, own: usize, index: usize, finding: &Finding) -> Result<Option<Mending>, Fault> {
        let (play, watched) = &self.plays[own];
        let mut playback = Playback::start(Launch { keeps_ledger: true, ..play.launch.silent() }, play.input.clone())?;
        let stills = Stills::of(&mut playback, watched, index, finding)?;
        let Some(ledger) = &playback.run().ledger() else { return Ok(None) };
        let camera = watched.shots[index].camera.clone();
        let Some(made) = camera.and_then(|name| ledger.find(&Owner::Node(name))) else { return Ok(None) };
        let Object::Node(id) = made.object else { return Ok(None) };
        if stills.worlds.iter().any(|world| world.scene.camera(id).is_none()) {
            return Ok(None);
        }

        let mut writer = Writer::new(&play.launch.assets);
        let mut trial = None;
        // A picture with something else in it is still better than one with the fault.
        let changes = changes(&stills.worlds[0], id, &made.options, finding.rule);
        let tried = [0.0..TIDY, TIDY..f64::INFINITY]
            .into_iter()
            .flat_map(|band| changes.iter().map(move |it| (band.clone(), it)));
        let planned = tried.filter_map(|(clutter, writes)| {
            let change = |(name, value): &(&str, Value)| {
                Some((name.to_string(), Change::Adjust(Literal::parse(&value.to_string()).ok()?)))
            };
            let edit = writer.plan(ledger, made, &writes.iter().map(change).collect::<Option<Vec<_>>>()?).ok()?;
            (!edit.is_empty() && stills.clutter_with(id, writes).is_some_and(|it| clutter.contains(&it)))
                .then_some((edit, writes))
        });
        for (edit, writes) in planned.take(REPLAYS) {
            let Some(watched) = self.replay(&edit, own, finding) else { continue };
            let trial = match &mut trial {
                Some(trial) => trial,
                none => none.insert(PatchCheck::of(&play.launch, None)?),
            };
            if trial.judge(&edit.file, &edit.after, Some(made)) == Ok(true) {
                let said: Vec<String> = writes.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                let words = format!("gave '{}' {}", made.name, said.join(", "));
                return Ok(Some(Mending { edit, words, watched }));
            }
        }
        Ok(None)
    }
}

impl Neighbour {
    fn breaks_a_rule(&self, earlier: &ShotMeasure, later: &ShotMeasure) -> bool {
        (self.rules.contains(&Rule::JumpCut) && earlier.jump_cut_to(later).is_some())
            || (self.rules.contains(&Rule::CrossedLine) && earlier.crosses_line_to(later))
    }
}

impl Stills {
    /// Of the shot at `index`, from a playback that has not advanced. The first of them is in the middle of the finding.
    fn of(playback: &mut Playback, watched: &Watched, index: usize, finding: &Finding) -> Result<Stills, Fault> {
        let shot = &watched.shots[index];
        let mut world_at = |time: Time| playback.reach(time).map(|_| playback.world().clone());
        // The rules that the cut to a shot keeps, or that it is to be mended for. None if no cut leads to that shot.
        let rules_of_cut_to = |index: usize| {
            let later = watched.shots.get(index).filter(|it| it.entrance.length == Time::ZERO)?;
            let begins_sequence = index == 0 || watched.shots[index - 1].to != later.from;
            let is_broken_already = |rule: Rule| {
                let mut others = watched.findings.iter().filter(|other| !is_same(other, finding));
                others.any(|other| other.rule == rule && other.from == later.from)
            };
            let mut rules = vec![Rule::JumpCut, Rule::CrossedLine];
            rules.retain(|rule| !later.entrance.allowed.contains(rule) && !is_broken_already(*rule));
            (!begins_sequence).then_some(rules)
        };
        let before = match rules_of_cut_to(index) {
            Some(rules) => Some(Neighbour { look: world_at(shot.from - Time::TICK)?.measure_main_view(), rules }),
            None => None,
        };
        let last = (shot.to - Time::TICK).max(shot.from);
        let middle = (finding.from + (finding.to - finding.from).scaled(0.5)).clamp(shot.from, last);
        let mut worlds = [shot.from, middle, last].into_iter().map(&mut world_at).collect::<Result<Vec<_>, _>>()?;
        worlds.swap(0, 1);
        let after = match rules_of_cut_to(index + 1) {
            Some(rules) => Some(Neighbour { look: world_at(shot.to)?.measure_main_view(), rules }),
            None => None,
        };
        Ok(Stills { worlds, before, after })
    }

    /// The most in any of them. None if one breaks a rule.
    fn clutter_with(&self, id: NodeId, writes: &Writes) -> Option<f64> {
        let writes: Vec<(Object, Text, Value)> =
            writes.iter().map(|(name, it)| (Object::Node(id), (*name).into(), it.clone())).collect();
        self.worlds.iter().enumerate().try_fold(0.0, |most, (moment, world)| {
            let world = preview(world, &writes, Some(id));
            let look = world.measure_main_view();
            let is_shot = world.scene.camera(id).is_some_and(|it| it.shot.is_some());
            let is_sound = look.shows_subjects(world.surroundings())
                && look.cropped_actor(&world.scene).is_none()
                && !(moment == 1 && self.before.as_ref().is_some_and(|it| it.breaks_a_rule(&it.look, &look)))
                && !(moment == 2 && self.after.as_ref().is_some_and(|it| it.breaks_a_rule(&look, &it.look)));
            is_sound
                .then(|| if is_shot { look.clutter(world.surroundings()) } else { Some(0.0) })?
                .map(|it| it.max(most))
        })
    }
}

fn to(step: f64, number: f64) -> f64 {
    (number / step).round() * step + 0.0
}

fn point(at: DVec3) -> Value {
    at.to_array().map(|it| to(0.01, it)).value()
}

/// The changes that may mend a camera, the smallest first. `options` are those that it was made with.
fn changes(world: &World, id: NodeId, options: &Value, rule: Rule) -> Vec<Writes> {
    let (Some(camera), Some(look)) = (world.scene.camera(id), world.measure_camera(id)) else { return Vec::new() };
    let get = |name: &str| world.get(Object::Node(id), name).unwrap_or_default();
    let state = &look.viewpoint.state;
    let number = |name: &str| get(name).as_number();
    let lens = |widening: f64| {
        let wider = |fov: f64| 2.0 * portable::atan(portable::tan(fov.to_radians() / 2.0) * widening).to_degrees();
        match camera.shot.is_none() && options.field("focal_length").is_nil() || !options.field("fov").is_nil() {
            _ if widening == 1.0 => None,
            true => Some(("fov", to(1.0, wider(number("fov")?)).value())),
            false => Some(("focal_length", to(1.0, number("focal_length")? / widening).value())),
        }
    };
    let is_cut = matches!(rule, Rule::JumpCut | Rule::CrossedLine);
    let wide_turns = [110.0, 135.0, 160.0, 180.0].into_iter().flat_map(|it| [it, -it]);
    let leeways = look
        .reframings()
        .into_iter()
        .skip(1)
        .chain(wide_turns.map(|azimuth| Reframing { azimuth, ..Reframing::default() }));
    let leeways = leeways.filter(|it| !is_cut || it.azimuth != 0.0);
    if camera.shot.is_some() {
        let angles = |it: Reframing| {
            let turned =
                |name: &'static str, by: f64| number(name).map(|now| (name, wrap_angle(to(1.0, now + by)).value()));
            let wanted =
                [("azimuth", it.azimuth), ("elevation", it.elevation)].into_iter().filter(|(_, by)| *by != 0.0);
            wanted.map(|(name, by)| turned(name, by)).chain(lens(it.widening).map(Some)).collect::<Option<Writes>>()
        };
        let mut first: Vec<Writes> = Vec::new();
        if rule == Rule::CrossedLine {
            first.extend(number("azimuth").map(|it| vec![("azimuth", (0.0 - it).value())]));
            first.extend(["left", "right"].map(|side| vec![("side", Value::Text(side.into()))]));
        }
        if let (Rule::CroppedHead | Rule::SubjectOffScreen, Ok([x, _])) = (rule, get("screen").to::<[f64; 2]>()) {
            first.extend([0.75, 0.66, 0.55].map(|y| vec![("screen", [to(0.01, x.clamp(0.2, 0.8)), y].value())]));
        }
        first.retain(|writes| world.has_property(Object::Node(id), writes[0].0));
        let sizes =
            [1.0 / 1.6, 1.6].into_iter().filter_map(|by| Some(vec![("size", to(0.05, number("size")? * by).value())]));
        // A face is worth more than a small change.
        let keeps_face = |it: &Reframing| {
            options.field("on").to::<NodeId>().is_err()
                || number("azimuth").is_none_or(|now| wrap_angle(now + it.azimuth).abs() <= now.abs().max(80.0))
        };
        return first.into_iter().chain(leeways.filter(keeps_face).filter_map(angles)).chain(sizes).collect();
    }
    if !camera.rig.is_empty() || camera.player.is_some() {
        return Vec::new();
    }
    let parent = world.scene[id].parent().map_or(Default::default(), |it| world.scene.place(it));
    let placed = |at: DVec3| ("position", point(parent.inverse().transform_point3(at)));
    let Some(subject) = state.subject else {
        let ways = [DVec3::NEG_Z, DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::Z];
        let steps = [0.25, 0.5, 1.0, 2.0].into_iter().flat_map(|metres| ways.map(|way| state.rotation * way * metres));
        return steps.map(|step| vec![placed(state.position + step)]).collect();
    };
    let is_aimed = world.scene[id].aim.target().is_some();
    let turned = |at: DVec3| {
        let turn = rotation::look(subject - at, DVec3::Y, state.rotation);
        let above = world.scene[id].parent().map_or(DQuat::IDENTITY, |it| world.scene.rotation(it));
        (!is_aimed)
            .then(|| ("rotation", rotation::to_euler(above.inverse() * turn).to_array().map(|it| to(0.5, it)).value()))
    };
    let moved = |it: Reframing| {
        let tilt = DQuat::from_axis_angle(state.rotation * DVec3::NEG_X, it.elevation.to_radians());
        let at =
            subject + DQuat::from_rotation_y(it.azimuth.to_radians()) * tilt * (state.position - subject) / it.widening;
        [Some(placed(at)), turned(at), lens(it.widening)].into_iter().flatten().collect()
    };
    let in_place = [turned(state.position), lens(1.2), lens(1.45)].into_iter().flatten().map(|write| vec![write]);
    in_place.filter(|_| matches!(rule, Rule::SubjectOffScreen | Rule::CroppedHead)).chain(leeways.map(moved)).collect()
}
