//! What an editor would hold against a shot for each second of it, and against a cut. About 1 is a plain fault.

use super::cast_measure::CastMeasure;
use crate::engine::math::{portable, smoothstep};
use crate::engine::scene::{Filter, Scene};
use crate::engine::value::NodeId;

/// The cost of what must not be used while there is any other choice.
pub const UNUSABLE: f64 = 1000.0;
/// How near to a speaker an actor is still part of the scene, in its heights.
const COMPANY: f64 = 6.0;
/// The degrees from its front within which a face counts as shown.
const PROFILE: f64 = 87.0;

/// Who speaks to whom, by their places in the cast.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Talk {
    pub speaker: usize,
    pub listener: Option<usize>,
}

/// What a moment calls for.
#[derive(Debug, Clone)]
pub struct ShotNeeds {
    pub talk: Talk,
    /// Those who are in the scene.
    pub company: Vec<usize>,
    /// How much it matters to see the speaker's face, and the cost of showing the listener's instead.
    pub speech: f64,
    pub reaction: f64,
    /// How much it matters to see where everyone is.
    pub establishing: f64,
    pub closeness: f64,
}

impl Talk {
    /// With no listener, it is the nearest of those whom the speaker faces.
    pub fn new(scene: &Scene, cast: &[NodeId], speaker: usize, listener: Option<usize>) -> Talk {
        let is_there = |who: &usize| scene.get(cast[*who]).is_some() && scene.is_visible(cast[*who]);
        let distance = |who: &usize| {
            let way = scene.position(cast[*who]) - scene.position(cast[speaker]);
            2.0 * way.length() - way.dot(super::cast_measure::front_of(scene, cast[speaker]))
        };
        let others = (0..cast.len()).filter(|who| *who != speaker && scene.get(cast[speaker]).is_some());
        let nearest = || others.filter(is_there).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Talk { speaker, listener: listener.filter(|who| *who != speaker && is_there(who)).or_else(nearest) }
    }

    /// These two, and whoever they can see near them.
    pub fn company(&self, scene: &Scene, cast: &[NodeId]) -> Vec<usize> {
        let is_there = |who: &usize| scene.get(cast[*who]).is_some() && scene.is_visible(cast[*who]);
        let own: Vec<usize> = [self.speaker].into_iter().chain(self.listener).filter(is_there).collect();
        let is_near = |who: &usize| {
            let place = scene.position(cast[*who]);
            let reach = COMPANY * scene.height(cast[*who]);
            let is_in_sight = |other: &usize| {
                let [from, to] = [*who, *other].map(|it| scene.eye_point(cast[it]));
                // Side by side, so that a pillar parts nobody.
                let aside = (to - from).cross(glam::DVec3::Y).normalize_or_zero() * 0.3 * scene.height(cast[*who]);
                let filter = Filter { layers: u32::MAX, ignore: cast };
                [0.0, 1.0, -1.0]
                    .into_iter()
                    .any(|side| scene.cast(from + aside * side, to + aside * side, 0.0, filter).is_none())
            };
            own.contains(who)
                || own.iter().any(|other| scene.position(cast[*other]).distance(place) <= reach && is_in_sight(other))
        };
        (0..cast.len()).filter(is_there).filter(is_near).collect()
    }
}

impl CastMeasure {
    pub fn shows_face(&self, who: usize) -> bool {
        self.faces[who].turned.is_some_and(|degrees| degrees < PROFILE)
    }

    /// 0 for a face that is seen from near its front, and 1 for one that is not seen.
    fn miss(&self, who: usize) -> f64 {
        self.faces[who].turned.filter(|it| *it < PROFILE).map_or(1.0, |it| 0.5 * smoothstep((it - 45.0) / 45.0))
    }

    /// The share of a company whose eyes are not seen. A shot of one actor places nobody.
    pub fn left_out(&self, company: &[usize]) -> f64 {
        let is_placed =
            |who: &&usize| self.faces[**who].turned.is_some() && (self.main.is_none() || self.closeness < 0.3);
        1.0 - company.iter().filter(is_placed).count() as f64 / company.len().max(1) as f64
    }

    /// The faults of the picture itself.
    pub fn flaws(&self) -> f64 {
        let is_across = self.look.line.is_some_and(|line| self.look.side(line) < 0.0);
        let optics = &self.look.viewpoint.state.optics;
        // A wide lens distorts a face that is close.
        let distortion = (optics.slope * optics.aspect.max(1.0) - 0.37).max(0.0) * (0.1 + self.closeness);
        1.5 * self.clutter + 0.5 * distortion + if is_across { 5.0 } else { 0.0 }
    }

    /// For a shot of one actor, the faults in how it looks at another.
    fn eyeline(&self, who: usize, other: usize) -> f64 {
        let state = &self.look.viewpoint.state;
        let face = self.faces[who];
        let right = state.rotation * glam::DVec3::X;
        let way = (self.faces[other].eyes - face.eyes).with_y(0.0);
        let looks = face.front.dot(right);
        let off_axis = way.angle_between((state.position - face.eyes).with_y(0.0)).to_degrees();
        let looks_away = looks.abs() > 0.15 && looks * way.dot(right) < 0.0;
        let lacks_room = looks.abs() > 0.15 && looks * (state.to_screen(face.eyes).x - 0.5) > 0.01;
        0.3 * f64::from(looks_away) + 0.7 * f64::from(lacks_room) + 0.4 * smoothstep((off_axis - 40.0).max(0.0) / 50.0)
    }

    /// The cost of a cut to another shot. `talks` are those that it ends and begins.
    pub fn cut_cost(&self, to: &CastMeasure, talks: &[Talk]) -> f64 {
        let before = &self.look;
        let after = &to.look;
        if before.jump_cut_to(after).is_some() || before.crosses_line_to(after) {
            return UNUSABLE;
        }
        let crosses = |a: usize, b: usize| {
            let ends = [to.faces[a].eyes, to.faces[b].eyes];
            before.side(ends) * after.side(ends) < 0.0
        };
        let talks = talks.iter().filter_map(|talk| Some((talk.speaker, talk.listener?)));
        let mut cost = talks.zip([4.0, 0.7]).filter(|((a, b), _)| crosses(*a, *b)).map(|(_, cost)| cost).sum();
        match (self.main, to.main) {
            (Some(a), Some(b)) if a != b => {
                // A shot and its reverse.
                let lenses =
                    portable::ln(before.viewpoint.state.optics.slope / after.viewpoint.state.optics.slope).abs();
                cost += 5.0 * f64::from(crosses(a, b)) + 1.2 * (self.closeness - to.closeness).abs();
                cost += 0.6 * lenses.min(1.0) + 0.3 * f64::from(self.is_over_shoulder != to.is_over_shoulder);
            }
            // Two shots that have an actor in common must differ well, and not only by the letter of the rule.
            (main, other) => {
                let shared =
                    main.or(other).map(|who| to.faces[who].eyes).or(before.subjects.first().map(|it| it.point));
                let is_alike = shared.is_some_and(|point| before.jump_cut_round(point, after, point, 1.2).is_some());
                cost += if is_alike { 6.0 } else { 0.4 };
            }
        }
        cost
    }
}

impl ShotNeeds {
    pub fn cost(&self, seen: &CastMeasure) -> f64 {
        let Talk { speaker, listener } = self.talk;
        let reaction = listener.filter(|who| seen.main == Some(*who)).map(|who| self.reaction + seen.miss(who));
        let face = seen.miss(speaker).min(reaction.unwrap_or(1.0));
        let eyeline = match (seen.main, listener) {
            (Some(who), Some(listener)) if who == speaker => seen.eyeline(who, listener),
            (Some(who), _) if who != speaker => seen.eyeline(who, speaker) + 0.2 * f64::from(Some(who) != listener),
            _ => 0.0,
        };
        let left_out = seen.left_out(&self.company);
        let is_by_chance = self.company.iter().any(|who| !seen.faces[*who].is_meant);
        let unplaced = if left_out > 0.0 { 0.6 + 0.4 * left_out } else { 0.05 * f64::from(is_by_chance) };
        let has_stranger = seen.faces.iter().enumerate().any(|(who, it)| it.is_meant && !self.company.contains(&who));
        seen.flaws()
            + eyeline
            + 1.3 * self.speech * face
            + self.establishing * unplaced
            + 0.6 * f64::from(has_stranger)
            + (seen.closeness - self.closeness).abs()
    }
}
