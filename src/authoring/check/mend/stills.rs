//! Three moments of a shot, at which a change of its camera can be judged with no replay.

use super::changes::NewOptions;
use super::is_same_fault;
use crate::authoring::check::{Finding, PlayReport};
use crate::authoring::preview::preview;
use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::Fault;
use crate::engine::value::{NodeId, Object};
use crate::engine::views::Rule;
use crate::engine::world::World;

pub struct ShotStills {
    first: World,
    /// The middle of the finding.
    middle: World,
    last: World,
    /// What is seen just before the cut to the shot, and just after the cut from it.
    before: Option<Neighbour>,
    after: Option<Neighbour>,
}

/// The picture on the other side of a cut, and the rules which that cut must keep.
struct Neighbour {
    shot: ShotMeasure,
    rules: Vec<Rule>,
}

impl ShotStills {
    /// Of the shot at `index`, from a playback that has not advanced.
    pub fn of(
        playback: &mut Playback,
        watched: &PlayReport,
        index: usize,
        finding: &Finding,
    ) -> Result<ShotStills, Fault> {
        let shot = &watched.shots[index];
        let last_tick = (shot.to - Time::TICK).max(shot.from);
        let middle_of_finding = finding.from + (finding.to - finding.from).scaled(0.5);
        // The playback only goes forward, so the order matters.
        let before = Neighbour::at(playback, shot.from - Time::TICK, rules_of_cut_to(watched, index, finding))?;
        let first = world_at(playback, shot.from)?;
        let middle = world_at(playback, middle_of_finding.clamp(shot.from, last_tick))?;
        let last = world_at(playback, last_tick)?;
        let after = Neighbour::at(playback, shot.to, rules_of_cut_to(watched, index + 1, finding))?;
        Ok(ShotStills { first, middle, last, before, after })
    }

    pub fn at_finding(&self) -> &World {
        &self.middle
    }

    /// Whether a camera exists at all three moments.
    pub fn all_have(&self, camera: NodeId) -> bool {
        [&self.first, &self.middle, &self.last].iter().all(|world| world.scene.camera(camera).is_some())
    }

    /// The most clutter at any of the moments, if the camera had these options. None if it would break a rule.
    pub fn clutter_with(&self, camera: NodeId, options: &NewOptions) -> Option<f64> {
        let writes: Vec<_> =
            options.iter().map(|(name, value)| (Object::Node(camera), (*name).into(), value.clone())).collect();
        let clutter_in = |world: &World, is_cut_good: &dyn Fn(&ShotMeasure) -> bool| {
            let world = preview(world, &writes, Some(camera));
            let shot = world.measure_main_view();
            let is_cropped = || shot.cropped_actor(&world.scene).is_some();
            if !shot.shows_subjects(world.surroundings()) || is_cropped() || !is_cut_good(&shot) {
                return None;
            }
            // A camera that the script has placed by hand has only to keep the rules.
            let is_shot = world.scene.camera(camera).is_some_and(|camera| camera.shot.is_some());
            if is_shot { shot.clutter(world.surroundings()) } else { Some(0.0) }
        };
        // The finding's own moment is the likeliest to refuse the change, so it comes first.
        let middle = clutter_in(&self.middle, &|_| true)?;
        let first = clutter_in(&self.first, &|shot| self.before.as_ref().is_none_or(|it| it.allows(&it.shot, shot)))?;
        let last = clutter_in(&self.last, &|shot| self.after.as_ref().is_none_or(|it| it.allows(shot, &it.shot)))?;
        Some(middle.max(first).max(last))
    }
}

impl Neighbour {
    /// With no `rules`, there is no cut and so no neighbour.
    fn at(playback: &mut Playback, time: Time, rules: Option<Vec<Rule>>) -> Result<Option<Neighbour>, Fault> {
        let Some(rules) = rules else { return Ok(None) };
        Ok(Some(Neighbour { shot: world_at(playback, time)?.measure_main_view(), rules }))
    }

    /// Whether a cut keeps the rules.
    fn allows(&self, from: &ShotMeasure, to: &ShotMeasure) -> bool {
        let jumps = self.rules.contains(&Rule::JumpCut) && from.jump_cut_to(to).is_some();
        let crosses = self.rules.contains(&Rule::CrossedLine) && from.crosses_line_to(to);
        !jumps && !crosses
    }
}

fn world_at(playback: &mut Playback, time: Time) -> Result<World, Fault> {
    playback.advance_to_time(time)?;
    Ok(playback.world().clone())
}

/// The rules that the cut to a shot keeps now, or that it is being mended for. None if no cut leads to that shot.
fn rules_of_cut_to(watched: &PlayReport, index: usize, finding: &Finding) -> Option<Vec<Rule>> {
    let shot = watched.shots.get(index)?;
    let begins_sequence = index == 0 || watched.shots[index - 1].to != shot.from;
    if begins_sequence || shot.entrance.length != Time::ZERO {
        return None;
    }
    let is_broken_already = |rule: Rule| {
        let mut others = watched.findings.iter().filter(|other| !is_same_fault(other, finding));
        others.any(|other| other.rule == rule && other.from == shot.from)
    };
    let mut rules = vec![Rule::JumpCut, Rule::CrossedLine];
    rules.retain(|rule| !shot.entrance.allowed.contains(rule) && !is_broken_already(*rule));
    Some(rules)
}
