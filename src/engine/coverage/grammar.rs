//! What an editor would hold against a shot for each second of it, and against a cut. About 1 is a plain fault.

use glam::DVec3;

use super::{CastMeasure, Talk};
use crate::engine::math::{portable, smoothstep};

/// The cost of what must not be used while there is any other choice.
pub const UNUSABLE: f64 = 1000.0;

/// The degrees from its front within which a face counts as shown, and within which it is shown fully.
const PROFILE: f64 = 87.0;
const THREE_QUARTER: f64 = 45.0;
/// A shot of one actor that is less close than this still shows where people stand.
const PLACING_CLOSENESS: f64 = 0.3;

// The picture itself.
const CLUTTER_COST: f64 = 1.5;
const WRONG_SIDE_COST: f64 = 5.0;
/// A lens distorts a close face by as much as the tangent of half its wider angle passes this, about that of 50 mm.
const UNDISTORTED_SLOPE: f64 = 0.37;
const DISTORTION_COST: f64 = 0.5;
/// Even a wide shot is distorted as much as one of this closeness would be.
const MIN_DISTORTION: f64 = 0.1;

// The eyeline in a shot of one actor.
/// An actor looks to one side if its face points across the picture by more than this sine.
const SIDEWAYS_LOOK: f64 = 0.15;
const LOOKS_AWAY_COST: f64 = 0.3;
const NO_LOOK_ROOM_COST: f64 = 0.7;
/// The camera should be within some degrees of the line to the other actor. The cost is full that many further out.
const OFF_AXIS_FROM: f64 = 40.0;
const OFF_AXIS_RANGE: f64 = 50.0;
const OFF_AXIS_COST: f64 = 0.4;

// Who is shown.
const UNSEEN_SPEAKER_COST: f64 = 1.3;
/// For a shot of someone who neither speaks nor listens, and for one that is of someone who is not in the scene.
const BYSTANDER_COST: f64 = 0.2;
const OUTSIDER_COST: f64 = 0.6;
/// In an establishing shot: for leaving anyone out, for the share that is left out, and for showing one only by chance.
const ANYONE_LEFT_OUT_COST: f64 = 0.6;
const SHARE_LEFT_OUT_COST: f64 = 0.4;
const BY_CHANCE_COST: f64 = 0.05;

// A cut.
/// For crossing the line between a speaker and a listener: in the first of the talks that are given, and in the second.
const CROSSED_TALK_COSTS: [f64; 2] = [4.0, 0.7];
/// From a shot to its reverse: for crossing their line, and for each way in which the two do not match.
const CROSSED_REVERSE_COST: f64 = 5.0;
const UNMATCHED_SIZE_COST: f64 = 1.2;
const UNMATCHED_LENS_COST: f64 = 0.6;
const UNMATCHED_SHOULDER_COST: f64 = 0.3;
/// Any other cut costs a little, and much more if it passes the rule about jump cuts by less than this factor.
const OTHER_CUT_COST: f64 = 0.4;
const NEAR_JUMP_CUT_COST: f64 = 6.0;
const NEAR_JUMP_CUT: f64 = 1.2;

/// What a moment calls for.
#[derive(Debug, Clone)]
pub struct ShotNeeds {
    pub talk: Talk,
    /// Those who are in the scene.
    pub company: Vec<usize>,
    /// How much it matters to see the speaker's face.
    pub speech: f64,
    /// The cost of showing the listener's face instead.
    pub reaction: f64,
    /// How much it matters to see where everyone is.
    pub establishing: f64,
    /// From 0 for a wide shot to 1 for a close-up.
    pub closeness: f64,
}

impl ShotNeeds {
    /// What each second of a shot costs, at a moment with these needs.
    pub fn cost(&self, shot: &CastMeasure) -> f64 {
        let is_outsider = |who: usize| shot.faces[who].is_subject && !self.company.contains(&who);
        shot.flaws()
            + self.eyeline_cost(shot)
            + UNSEEN_SPEAKER_COST * self.speech * self.face_cost(shot)
            + self.establishing * self.left_out_cost(shot)
            + OUTSIDER_COST * f64::from((0..shot.faces.len()).any(is_outsider))
            + (shot.closeness - self.closeness).abs()
    }

    /// How poorly the shot shows the speaker, or the listener if it is a reaction shot and that costs less.
    fn face_cost(&self, shot: &CastMeasure) -> f64 {
        let as_reaction = match self.talk.listener {
            Some(listener) if shot.single_on == Some(listener) => self.reaction + shot.face_hidden(listener),
            _ => 1.0,
        };
        shot.face_hidden(self.talk.speaker).min(as_reaction)
    }

    fn eyeline_cost(&self, shot: &CastMeasure) -> f64 {
        let Talk { speaker, listener } = self.talk;
        let Some(shown) = shot.single_on else { return 0.0 };
        if shown == speaker {
            listener.map_or(0.0, |listener| shot.eyeline_faults(speaker, listener))
        } else {
            shot.eyeline_faults(shown, speaker) + BYSTANDER_COST * f64::from(Some(shown) != listener)
        }
    }

    fn left_out_cost(&self, shot: &CastMeasure) -> f64 {
        let left_out = shot.left_out(&self.company);
        if left_out > 0.0 {
            return ANYONE_LEFT_OUT_COST + SHARE_LEFT_OUT_COST * left_out;
        }
        BY_CHANCE_COST * f64::from(self.company.iter().any(|who| !shot.faces[*who].is_subject))
    }
}

impl CastMeasure {
    pub fn shows_face(&self, who: usize) -> bool {
        self.faces[who].turned.is_some_and(|degrees| degrees < PROFILE)
    }

    /// 0 for a face that is seen from near its front, about a half in profile, and 1 for one that is not seen.
    fn face_hidden(&self, who: usize) -> f64 {
        match self.faces[who].turned {
            Some(degrees) if degrees < PROFILE => 0.5 * smoothstep((degrees - THREE_QUARTER) / THREE_QUARTER),
            _ => 1.0,
        }
    }

    /// The share of a company whose place in the scene is not shown.
    pub fn left_out(&self, company: &[usize]) -> f64 {
        let shows_places = self.single_on.is_none() || self.closeness < PLACING_CLOSENESS;
        let placed = company.iter().filter(|who| shows_places && self.faces[**who].turned.is_some()).count();
        1.0 - placed as f64 / company.len().max(1) as f64
    }

    /// The faults of the picture itself, whatever the moment calls for.
    pub fn flaws(&self) -> f64 {
        let is_on_wrong_side = self.shot.line.is_some_and(|line| self.shot.side(line) < 0.0);
        let optics = &self.shot.viewpoint.state.optics;
        let excess_width = (optics.slope * optics.aspect.max(1.0) - UNDISTORTED_SLOPE).max(0.0);
        let distortion = excess_width * (MIN_DISTORTION + self.closeness);
        CLUTTER_COST * self.clutter + DISTORTION_COST * distortion + WRONG_SIDE_COST * f64::from(is_on_wrong_side)
    }

    /// For a shot of one actor, the faults in how it looks at another.
    fn eyeline_faults(&self, who: usize, other: usize) -> f64 {
        let state = &self.shot.viewpoint.state;
        let face = self.faces[who];
        let screen_right = state.rotation * DVec3::X;
        let toward_other = (self.faces[other].eyes - face.eyes).with_y(0.0);
        let looks_right = face.front.dot(screen_right);
        let looks_sideways = looks_right.abs() > SIDEWAYS_LOOK;
        let looks_away = looks_sideways && looks_right * toward_other.dot(screen_right) < 0.0;
        // An actor should stand on the side of the picture that it is not looking toward.
        let lacks_look_room = looks_sideways && looks_right * (state.to_screen(face.eyes).x - 0.5) > 0.01;
        let off_axis = toward_other.angle_between((state.position - face.eyes).with_y(0.0)).to_degrees();
        LOOKS_AWAY_COST * f64::from(looks_away)
            + NO_LOOK_ROOM_COST * f64::from(lacks_look_room)
            + OFF_AXIS_COST * smoothstep((off_axis - OFF_AXIS_FROM).max(0.0) / OFF_AXIS_RANGE)
    }

    /// The cost of a cut to the next shot. `talks` are the one or two that the cut lies in, the weightier first.
    pub fn cut_cost(&self, next: &CastMeasure, talks: &[Talk]) -> f64 {
        if self.shot.jump_cut_to(&next.shot).is_some() || self.shot.crosses_line_to(&next.shot) {
            return UNUSABLE;
        }
        let crosses_between = |a: usize, b: usize| {
            let line = [next.faces[a].eyes, next.faces[b].eyes];
            self.shot.side(line) * next.shot.side(line) < 0.0
        };
        let mut cost = 0.0;
        let pairs = talks.iter().filter_map(|talk| Some((talk.speaker, talk.listener?)));
        for ((speaker, listener), crossing_cost) in pairs.zip(CROSSED_TALK_COSTS) {
            if crosses_between(speaker, listener) {
                cost += crossing_cost;
            }
        }
        match (self.single_on, next.single_on) {
            // A shot and its reverse.
            (Some(first), Some(second)) if first != second => {
                let size_change = (self.closeness - next.closeness).abs();
                let lens_ratio = self.shot.viewpoint.state.optics.slope / next.shot.viewpoint.state.optics.slope;
                let lens_change = portable::ln(lens_ratio).abs().min(1.0);
                let shoulder_change = f64::from(self.is_over_shoulder != next.is_over_shoulder);
                cost += CROSSED_REVERSE_COST * f64::from(crosses_between(first, second))
                    + UNMATCHED_SIZE_COST * size_change;
                cost += UNMATCHED_LENS_COST * lens_change + UNMATCHED_SHOULDER_COST * shoulder_change;
            }
            // Two shots that have an actor in common must differ well, and not only by the letter of the rule.
            (first, second) => {
                let first_subject = self.shot.subjects.first().map(|subject| subject.point);
                let in_common = first.or(second).map(|who| next.faces[who].eyes).or(first_subject);
                let is_near_jump_cut = in_common
                    .is_some_and(|point| self.shot.jump_cut_round(point, &next.shot, point, NEAR_JUMP_CUT).is_some());
                cost += if is_near_jump_cut { NEAR_JUMP_CUT_COST } else { OTHER_CUT_COST };
            }
        }
        cost
    }
}
