//! All the plays that check a script: the one that was asked for, and then each sequence that has not come up in it.

use std::collections::BTreeSet;

use super::play::{Ending, Extent, Play, Watched};
use crate::engine::input::{Event, Timed};
use crate::engine::math::Time;
use crate::engine::playback::Playback;
use crate::engine::script::{Fault, Launch};
use crate::engine::value::{Text, Value};

#[derive(Default)]
pub struct Review {
    /// Those whose findings count.
    pub checked: Vec<(Play, Watched)>,
    /// Those of sequences that have failed for want of arguments.
    pub passed_over: Vec<(Play, Watched)>,
    /// A line for each sequence that has not been checked to its end, with the reason.
    pub gaps: Vec<String>,
    /// The script's errors.
    pub faults: Vec<Fault>,
}

impl Review {
    /// With `has_others`, every sequence that `first` does not play is played too, from time 0 and with no input.
    ///
    /// `playback` is the start of `first`. It lives to the end, so that the other plays share its models.
    pub fn of(first: Play, mut playback: Playback, has_others: bool) -> Result<Review, Fault> {
        let top_level = playback.run().sequences();
        let watched = first.watch_started(&mut playback);
        let mut review = Review::default();
        match &watched.ending {
            Ending::Fails(fault, _) => review.faults.push(fault.clone()),
            Ending::Endless(fault) if watched.begun.len() == 1 => review.faults.push(fault.clone()),
            _ => review.gaps.extend(unchecked_end(&watched)),
        }
        let launch = first.launch.silent();
        review.checked.push((first, watched));
        if has_others {
            review.play_others(&launch, &top_level)?;
        }
        Ok(review)
    }

    fn play_others(&mut self, launch: &Launch, names: &[Text]) -> Result<(), Fault> {
        let mut begun: BTreeSet<Text> = self.checked[0].1.begun.iter().map(|(name, _)| name.clone()).collect();
        let mut others: Vec<(&Text, Play, Watched)> = Vec::new();
        for name in names {
            if begun.contains(name) {
                continue;
            }
            let launch = Launch { sequence: Some(name.to_string()), shields_sequence: true, ..launch.clone() };
            let play = Play { launch, input: Default::default(), from: Time::ZERO, extent: Extent::ChainUpToInput };
            let watched = play.watch()?;
            // A sequence is better judged after the one that leads to it, which may give it arguments or build its set.
            others.retain(|(earlier, ..)| !watched.has_begun(earlier));
            begun.extend(watched.begun.iter().map(|(name, _)| name.clone()));
            others.push((name, play, watched));
        }
        for (name, play, watched) in others {
            self.add_other(name, play, watched)?;
        }
        let defined: BTreeSet<&Text> = self.checked.iter().flat_map(|(_, watched)| &watched.defined).collect();
        for name in defined.into_iter().filter(|name| !begun.contains(*name)) {
            let reason = match names.contains(name) {
                true => "the script plays another in its place",
                false => "the top level does not define it",
            };
            self.gaps.push(format!("sequence '{name}' is passed over, since {reason}"));
        }
        Ok(())
    }

    fn add_other(&mut self, name: &Text, play: Play, watched: Watched) -> Result<(), Fault> {
        match &watched.ending {
            Ending::Complete | Ending::AwaitsInput(_) | Ending::Endless(_) => self.gaps.extend(unchecked_end(&watched)),
            Ending::Fails(fault, step) if needs_arguments(&play, name, fault, *step)? => {
                self.gaps.push(format!("sequence '{name}' is passed over, since it needs arguments: {fault}"));
                self.passed_over.push((play, watched));
                return Ok(());
            }
            // A handler's error comes in every play.
            Ending::Fails(fault, _) if self.faults.contains(fault) => {}
            Ending::Fails(fault, _) => {
                self.gaps.push(format!("sequence '{name}' fails when it is played by itself, from time 0"));
                self.faults.push(fault.clone());
            }
        }
        self.checked.push((play, watched));
        Ok(())
    }
}

/// Why a play's last sequence has not been watched to its end, if it has not.
fn unchecked_end(watched: &Watched) -> Option<String> {
    let (name, start) = watched.begun.last()?;
    match &watched.ending {
        Ending::AwaitsInput(since) => Some(format!(
            "sequence '{name}' waits on a function from {:.2} s; to check the rest, give --sequence and --input",
            (*since - *start).seconds()
        )),
        Ending::Endless(fault) => Some(fault.to_string()),
        Ending::Complete | Ending::Fails(..) => None,
    }
}

/// Whether a sequence's error comes from its having no arguments.
///
/// It is played again with a table that has a number under every name in the source. An error that is still there has
/// another cause. So has one that the table forestalls by failing sooner, since the sequence got past that with none.
fn needs_arguments(play: &Play, name: &Text, fault: &Fault, step: u64) -> Result<bool, Fault> {
    let mut fields = BTreeSet::new();
    for file in [play.launch.main.as_str()].into_iter().chain(fault.place().map(|(file, _)| file)) {
        let text = play.launch.assets.text_if_present(file).ok().flatten().unwrap_or_default();
        fields.extend(text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').map(Text::from));
    }
    let arguments = Value::Record(fields.into_iter().map(|field| (field, Value::Integer(1))).collect());
    let input = vec![Timed { time: Time::ZERO, event: Event::Play(name.clone(), arguments) }];
    let mut playback = Play { input: input.into(), ..play.clone() }.start()?;
    let Err(other) = playback.advance(step) else { return Ok(true) };
    let is_sooner = (playback.run().present(), outermost_line(&other)) < (step, outermost_line(fault));
    Ok(other.to_string() != fault.to_string() && !is_sooner)
}

/// The line that the failed task's own function had come to.
fn outermost_line(fault: &Fault) -> Option<usize> {
    let call = fault.traceback().iter().rfind(|call| !call.starts_with('['))?;
    call.split_once(".lua:")?.1.split(' ').next()?.parse().ok()
}
