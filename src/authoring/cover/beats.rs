//! Beats: the spans between the moments at which a cut may come, and what each needs the picture to show.

use std::ops::Range;

use super::candidates::Candidates;
use super::cut_points::{CutPoint, EARLY_CUT_SECONDS, cut_points};
use super::performance::Performance;
use crate::authoring::timeline::cut_key_at;
use crate::engine::coverage::{ShotNeeds, Talk};
use crate::engine::edit::CutKey;
use crate::engine::math::{Random, Time};

/// The next line is an answer if another actor begins it within this long.
const ANSWER_SECONDS: f64 = 1.0;

// The cost of showing the listener in place of the speaker. A negative one is a gain, and so brings a cut.
/// While nobody speaks.
const SILENT_REACTION_COST: f64 = 0.3;
/// During a line it starts at 1, and falls by this much by the line's end.
const REACTION_COST_FALL: f64 = 0.5;
/// Each line draws its own cost from these ranges, so that only some lines get a reaction shot.
const MID_LINE_REACTION_COSTS: Range<f64> = -0.3..0.35;
const BEFORE_ANSWER_REACTION_COSTS: Range<f64> = -0.35..0.7;
/// The part of a long line in which a reaction may come.
const MID_LINE: Range<f64> = 0.45..0.85;
/// A line is long if it lasts over this many times the pace, and over this many seconds.
const LONG_LINE_PACES: f64 = 1.1;
const LONG_LINE_SECONDS: f64 = 3.0;

// How much it matters to show where everyone is.
/// At the start, for this long or for one shot at the pace. The weight is so high that the opening always does it.
const OPENING_SECONDS: f64 = 1.5;
const OPENING_WEIGHT: f64 = 30.0;
/// While someone is moving, which is for this long after a move has been seen.
const DURING_MOVE_SECONDS: f64 = 0.6;
const DURING_MOVE_WEIGHT: f64 = 0.9;
/// From then until this long after it, to show where they have ended up.
const AFTER_MOVE_SECONDS: f64 = 2.0;
const AFTER_MOVE_WEIGHT: f64 = 1.3;

// The size of shot to aim at, from 0 for wide to 1 for a close-up.
/// It builds from a medium shot at the start, and reaches a close-up just before the end.
const OPENING_CLOSENESS: f64 = 0.4;
const CLOSENESS_RISE: f64 = 0.65;
/// To show where everyone is, and further than `PAUSE_SECONDS` from any line.
const WIDE_CLOSENESS: f64 = 0.1;
const PAUSE_SECONDS: f64 = 1.0;

/// Next to a line, its speaker's face matters this much. That falls by 1 for each `SPEECH_FADE_SECONDS` from the line.
const NEAR_SPEECH_WEIGHT: f64 = 0.5;
const SPEECH_FADE_SECONDS: f64 = 3.0;

pub struct Beat {
    pub span: Range<Time>,
    /// How an entry of the edit names its start.
    pub key: CutKey,
    /// The cost of a cut at its start, whatever the cameras.
    pub cut_cost: f64,
    /// The index of the locked cut that begins it.
    pub locked_cut: Option<usize>,
    pub needs: ShotNeeds,
    /// Whether it lies within a line, rather than before or after the nearest one.
    pub is_spoken: bool,
}

/// The beats of a whole scene, in order. `pace` is the mean length of a shot, in seconds.
pub fn beats(performance: &Performance, candidates: &Candidates, pace: f64, random: &mut Random) -> Vec<Beat> {
    let reaction_costs = performance.lines.iter().map(|_| ReactionCosts::draw(random)).collect();
    let scene = Dialogue { performance, candidates, pace, reaction_costs };
    let points = cut_points(performance);
    let mut beats = Vec::new();
    for (index, point) in points.iter().enumerate() {
        let end = points.get(index + 1).map_or(performance.end, |next| next.time);
        beats.push(scene.beat(point, end));
    }
    beats
}

/// One line's costs of showing the listener.
struct ReactionCosts {
    mid_line: f64,
    before_answer: f64,
}

impl ReactionCosts {
    fn draw(random: &mut Random) -> ReactionCosts {
        let mid_line = random.between(MID_LINE_REACTION_COSTS.start, MID_LINE_REACTION_COSTS.end);
        let before_answer = random.between(BEFORE_ANSWER_REACTION_COSTS.start, BEFORE_ANSWER_REACTION_COSTS.end);
        ReactionCosts { mid_line, before_answer }
    }
}

/// All that a beat's needs depend on.
struct Dialogue<'a> {
    performance: &'a Performance,
    candidates: &'a Candidates,
    pace: f64,
    /// For each line.
    reaction_costs: Vec<ReactionCosts>,
}

impl Dialogue<'_> {
    /// A beat is judged by its middle, and by the line that is nearest to that.
    fn beat(&self, start: &CutPoint, end: Time) -> Beat {
        let middle = start.time + (end - start.time).scaled(0.5);
        let line = self.performance.line_at(middle);
        let line_span = &self.performance.lines[line].span;
        let is_spoken = line_span.contains(&middle);
        let seconds_from_line = (line_span.start - middle).max(middle - line_span.end).seconds().max(0.0);

        let staging = &self.candidates.stagings[self.candidates.staging_at(middle)];
        let speaker = self.performance.speaker_of(line);
        let answerer = self.about_to_answer(line, middle);
        let listener = answerer.or(partner_of(speaker, staging.talk));

        let speech =
            if is_spoken { 1.0 } else { (NEAR_SPEECH_WEIGHT - seconds_from_line / SPEECH_FADE_SECONDS).max(0.0) };
        let reaction = if !is_spoken {
            SILENT_REACTION_COST
        } else if answerer.is_some() {
            self.reaction_costs[line].before_answer
        } else {
            self.reaction_cost_within(line, middle)
        };
        let establishing = self.establishing_weight(start.time, middle);
        let closeness = if seconds_from_line > PAUSE_SECONDS || establishing > 0.0 {
            WIDE_CLOSENESS
        } else {
            (OPENING_CLOSENESS + CLOSENESS_RISE * middle.share_of(self.performance.end)).min(1.0)
        };

        let talk = Talk { speaker, listener };
        Beat {
            span: start.time..end,
            key: cut_key_at(&self.performance.cues, start.time),
            cut_cost: start.cost(),
            locked_cut: start.locked_cut,
            needs: ShotNeeds { talk, company: staging.company.clone(), speech, reaction, establishing, closeness },
            is_spoken,
        }
    }

    /// If a line is ending or over at `time`, and another actor answers it: that actor.
    fn about_to_answer(&self, line: usize, time: Time) -> Option<usize> {
        let span = &self.performance.lines[line].span;
        let next = self.performance.lines.get(line + 1)?;
        let next_speaker = self.performance.speaker_of(line + 1);
        let is_ending = time >= span.start && (span.end - time).seconds() < EARLY_CUT_SECONDS;
        let is_answer = (next.span.start - span.end).seconds() < ANSWER_SECONDS
            && next_speaker != self.performance.speaker_of(line);
        (is_ending && is_answer).then_some(next_speaker)
    }

    fn reaction_cost_within(&self, line: usize, time: Time) -> f64 {
        let span = &self.performance.lines[line].span;
        let length = span.end - span.start;
        let progress = (time - span.start).share_of(length);
        let is_long = length.seconds() > (LONG_LINE_PACES * self.pace).max(LONG_LINE_SECONDS);
        if is_long && MID_LINE.contains(&progress) {
            self.reaction_costs[line].mid_line
        } else {
            1.0 - REACTION_COST_FALL * progress
        }
    }

    fn establishing_weight(&self, start: Time, middle: Time) -> f64 {
        if start.seconds() < OPENING_SECONDS.min(self.pace) {
            return OPENING_WEIGHT;
        }
        let so_far = &self.candidates.stagings[..=self.candidates.staging_at(middle)];
        let mut recent = so_far.iter().rev().take_while(|it| (middle - it.from).seconds() < AFTER_MOVE_SECONDS);
        match recent.find(|staging| staging.has_moved) {
            Some(last_move) if (middle - last_move.from).seconds() < DURING_MOVE_SECONDS => DURING_MOVE_WEIGHT,
            Some(_) => AFTER_MOVE_WEIGHT,
            None => 0.0,
        }
    }
}

/// Whom an actor is talking with, given a talk that it may be on either side of, or no part of.
fn partner_of(actor: usize, talk: Talk) -> Option<usize> {
    match talk.listener {
        Some(listener) if listener != actor => Some(listener),
        _ if talk.speaker != actor => Some(talk.speaker),
        _ => None,
    }
}
