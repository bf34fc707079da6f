//! All the plays that check a script: the one that was asked for, and then each sequence that has not come up in it.

use std::collections::BTreeSet;

use super::play::{PlayEnding, PlayPlan, PlayReport};
use crate::engine::input::{Event, TimedEvent};
use crate::engine::lexer::is_in_name;
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{Text, Value};

pub struct CheckedPlay {
    pub plan: PlayPlan,
    pub report: PlayReport,
}

#[derive(Default)]
pub struct ScriptReview {
    /// The plays whose findings count. The one that was asked for is first.
    pub checked: Vec<CheckedPlay>,
    /// The plays of sequences that have failed because they had no arguments.
    pub passed_over: Vec<CheckedPlay>,
    /// A message for each sequence that has not been checked to its end, with the reason.
    pub gaps: Vec<String>,
    /// The script's errors.
    pub faults: Vec<Fault>,
}

/// A play that starts a sequence by its name.
struct SequencePlay<'a> {
    name: &'a Text,
    play: CheckedPlay,
}

impl ScriptReview {
    /// With `checks_others`, every sequence that `first` does not play is played too, from time 0 and with no input.
    ///
    /// `playback` is the start of `first`. For as long as it lives, other plays share its models.
    pub fn of(first: PlayPlan, playback: &mut Playback, checks_others: bool) -> Result<ScriptReview, Fault> {
        let top_level_sequences = playback.run().sequences();
        let report = first.check_started(playback);
        let mut review = ScriptReview::default();
        match &report.ending {
            PlayEnding::Fails(fault, _) => review.faults.push(fault.clone()),
            // The sequence that was asked for must end. Others may be loops.
            PlayEnding::Endless(fault) if report.begun.len() == 1 => review.faults.push(fault.clone()),
            _ => review.gaps.extend(reason_for_stopping_early(&report)),
        }
        let launch = first.launch.silent();
        review.checked.push(CheckedPlay { plan: first, report });
        if checks_others {
            review.check_others(&launch, &top_level_sequences)?;
        }
        Ok(review)
    }

    fn check_others(&mut self, launch: &Launch, top_level_sequences: &[Text]) -> Result<(), Fault> {
        let mut begun: BTreeSet<Text> = names_begun(&self.checked[0].report).collect();
        let mut others: Vec<SequencePlay> = Vec::new();
        for name in top_level_sequences {
            if begun.contains(name) {
                continue;
            }
            let plan = PlayPlan::without_input(launch.playing_alone(name));
            let report = plan.check()?;
            // A sequence is better judged after the one that leads to it, which may give it arguments or build its set.
            others.retain(|earlier| !report.has_begun(earlier.name));
            begun.extend(names_begun(&report));
            others.push(SequencePlay { name, play: CheckedPlay { plan, report } });
        }
        for other in others {
            self.add_other(other)?;
        }

        let defined: BTreeSet<&Text> = self.checked.iter().flat_map(|play| &play.report.defined).collect();
        for name in defined.into_iter().filter(|name| !begun.contains(*name)) {
            let reason = if top_level_sequences.contains(name) {
                "the script plays another in its place"
            } else {
                "the top level does not define it"
            };
            self.gaps.push(format!("sequence '{name}' is passed over, since {reason}"));
        }
        Ok(())
    }

    fn add_other(&mut self, SequencePlay { name, play }: SequencePlay) -> Result<(), Fault> {
        if let PlayEnding::Fails(fault, step) = &play.report.ending {
            if needs_arguments(&play.plan, name, fault, *step)? {
                self.gaps.push(format!("sequence '{name}' is passed over, since it needs arguments: {fault}"));
                self.passed_over.push(play);
                return Ok(());
            }
            // A handler's error comes in every play, and is reported once.
            if !self.faults.contains(fault) {
                self.gaps.push(format!("sequence '{name}' fails when it is played by itself, from time 0"));
                self.faults.push(fault.clone());
            }
        }
        self.gaps.extend(reason_for_stopping_early(&play.report));
        self.checked.push(play);
        Ok(())
    }
}

fn names_begun(report: &PlayReport) -> impl Iterator<Item = Text> {
    report.begun.iter().map(|start| start.name.clone())
}

/// Why a play's last sequence has not been checked to its end. None if it has been, or if it has failed.
fn reason_for_stopping_early(report: &PlayReport) -> Option<String> {
    let last = report.begun.last()?;
    match &report.ending {
        PlayEnding::AwaitsInput(since) => Some(format!(
            "sequence '{}' waits on a function from {:.2} s; to check the rest, give --sequence and --input",
            last.name,
            (*since - last.time).seconds()
        )),
        PlayEnding::Endless(fault) => Some(fault.to_string()),
        PlayEnding::Complete | PlayEnding::Fails(..) => None,
    }
}

/// Whether a sequence's error, which came in `step`, is caused by its having no arguments.
///
/// The sequence is played again with placeholder arguments. If the same error comes, it has another cause. If another
/// error comes sooner, the placeholders are at fault, and the sequence had got past that point with no arguments.
fn needs_arguments(plan: &PlayPlan, name: &Text, fault: &Fault, step: u64) -> Result<bool, Fault> {
    let event = Event::Play(name.clone(), placeholder_arguments(&plan.launch, fault));
    let mut playback = Playback::start(plan.launch.clone(), vec![TimedEvent { time: Time::ZERO, event }])?;
    let Err(new_fault) = playback.advance(step) else { return Ok(true) };
    let is_sooner = (playback.run().present(), outermost_line(&new_fault)) < (step, outermost_line(fault));
    Ok(new_fault.to_string() != fault.to_string() && !is_sooner)
}

/// A table with the number 1 under every word in the main script, and in the file that failed.
fn placeholder_arguments(launch: &Launch, fault: &Fault) -> Value {
    let mut files = vec![launch.main.as_str()];
    if let Some((file, _)) = fault.place() {
        files.push(file);
    }
    let mut words = BTreeSet::new();
    for file in files {
        let text = launch.assets.text_if_present(file).ok().flatten().unwrap_or_default();
        words.extend(text.split(|letter| !is_in_name(letter)).map(Text::from));
    }
    Value::Record(words.into_iter().map(|word| (word, Value::Integer(1))).collect())
}

/// The line that the failed task's own function had come to, from a traceback entry such as `main.lua:12 in f`.
fn outermost_line(fault: &Fault) -> Option<usize> {
    let outermost_call = fault.traceback().iter().rfind(|call| !call.starts_with('['))?;
    let (_, after_file) = outermost_call.split_once(".lua:")?;
    after_file.split(' ').next()?.parse().ok()
}
