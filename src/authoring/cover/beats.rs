//! The moments at which a cut may come, and what the stretch after each calls for.

use std::ops::Range;

use super::candidates::Shoot;
use super::performance::Performance;
use crate::engine::coverage::{ShotNeeds, Talk};
use crate::engine::edit::CutKey;
use crate::engine::math::{Random, Time};
use crate::engine::playback::key_for;

/// Seconds: before a line's end at which a cut may go to the listener; between two cuts that no cue calls for;
/// within which two cuts are the same; and for which everyone is shown at the start, or after a move.
const EARLY: f64 = 0.5;
const STEP: f64 = 1.0;
const SAME: f64 = 0.3;
const ESTABLISH: f64 = 1.5;

pub struct Beat {
    pub span: Range<Time>,
    pub key: CutKey,
    /// The cost of a cut at its start.
    pub awkwardness: f64,
    /// The locked entry that begins it, by its place in the performance's.
    pub lock: Option<usize>,
    pub want: ShotNeeds,
    /// Whether its speaker is speaking, and not about to or done.
    pub is_spoken: bool,
}

/// Each moment with its awkwardness and its lock, in order.
fn moments(performance: &Performance) -> Vec<(Time, f64, Option<usize>)> {
    let seconds = Time::from_seconds;
    let mut all: Vec<(Time, f64, _)> =
        performance.locks.iter().zip(0..).map(|(lock, at)| (lock.time, -2.0, Some(at))).collect();
    all.push((Time::ZERO, -1.0, None));
    all.extend(performance.lines.iter().map(|line| (line.span.start, 0.0, None)));
    all.extend(performance.cues.iter().map(|(time, key)| (*time, if key.is_from_end { 0.15 } else { 0.1 }, None)));
    for Range { start, end } in performance.lines.iter().map(|line| line.span.clone()) {
        all.extend((end - start > seconds(3.0 * EARLY)).then_some((end - seconds(EARLY), 0.05, None)));
    }
    let ends = performance.cues.iter().skip(1).map(|(time, _)| *time).chain([performance.end]);
    for ((cue, _), end) in performance.cues.iter().zip(ends) {
        let steps = (1..).map(|step| *cue + seconds(STEP * f64::from(step)));
        all.extend(steps.take_while(|time| *time + seconds(0.9 * STEP) < end).map(|time| (time, 0.3, None)));
    }
    all.retain(|(time, awkwardness, _)| *time + seconds(2.0 * SAME) < performance.end || *awkwardness < 0.0);
    all.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    all.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0 || (later.0 - kept.0 < seconds(SAME) && later.1.max(kept.1) >= 0.0);
        if is_same && later.1 < kept.1 {
            *kept = *later;
        }
        is_same
    });
    all
}

pub fn beats(performance: &Performance, shoot: &Shoot, pace: f64, random: &mut Random) -> Vec<Beat> {
    let lines = &performance.lines;
    let moments = moments(performance);
    // For each line, the cost of the listener in its second half and in its last moment. A gain brings a cut there.
    let leanings: Vec<[f64; 2]> =
        lines.iter().map(|_| [random.between(-0.3, 0.35), random.between(-0.35, 0.7)]).collect();
    let ends = moments.iter().skip(1).map(|it| it.0).chain([performance.end]);
    let beat = |((from, awkwardness, lock), to): (&(Time, f64, Option<usize>), Time)| {
        let middle = *from + (to - *from).scaled(0.5);
        let index = performance.line_at(middle);
        let at = shoot.take_at(middle);
        let Range { start, end } = lines[index].span.clone();
        let take = &shoot.takes[at];
        let speaker = performance.speaker_of(index);
        let is_spoken = (start..end).contains(&middle);
        let gap = (start - middle).max(middle - end).seconds().max(0.0);
        let answerer = lines.get(index + 1).filter(|next| (next.span.start - end).seconds() < 1.0);
        let answerer = answerer.map(|_| performance.speaker_of(index + 1)).filter(|who| *who != speaker);
        let is_ending = middle >= start && (end - middle).seconds() < EARLY && answerer.is_some();
        let spoken_to = [take.talk.listener, Some(take.talk.speaker)].into_iter().flatten().find(|who| *who != speaker);
        let talk = Talk { speaker, listener: answerer.filter(|_| is_ending).or(spoken_to) };
        let is_long = (end - start).seconds() > (1.1 * pace).max(3.0);
        let reaction = match (middle - start).share_of(end - start) {
            _ if !is_spoken => 0.3,
            _ if is_ending => leanings[index][1],
            share if is_long && (0.45..0.85).contains(&share) => leanings[index][0],
            share => 1.0 - 0.5 * share,
        };
        let recent = shoot.takes[..=at].iter().rev().take_while(|it| (middle - it.from).seconds() < ESTABLISH + 0.5);
        let establishing = match recent.filter(|it| it.has_moved).map(|it| (middle - it.from).seconds()).next() {
            _ if from.seconds() < ESTABLISH.min(pace) => 30.0,
            Some(since) if since < 0.6 => 0.9,
            Some(_) => 1.3,
            None => 0.0,
        };
        let built = 0.4 + 0.65 * middle.share_of(performance.end);
        let closeness = if gap > 1.0 || establishing > 0.0 { 0.1 } else { built.min(1.0) };
        let speech = if is_spoken { 1.0 } else { (0.5 - gap / 3.0).max(0.0) };
        let want = ShotNeeds { talk, company: take.company.clone(), speech, reaction, establishing, closeness };
        let key = key_for(&performance.cues, *from);
        Beat { span: *from..to, key, awkwardness: awkwardness.max(0.0), lock: *lock, want, is_spoken }
    };
    moments.iter().zip(ends).map(beat).collect()
}
