//! The playing sequence's edit at work: it hears the cues, makes its cuts, and passes over those of the body.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::{CutKey, Edit};
use crate::engine::actions::Work;
use crate::engine::clock::Caller;
use crate::engine::error::{Error, Result};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Text, Value, ViewId};
use crate::engine::world::World;

/// How many other cues are remembered, to offer one in place of a misspelt one.
const OFFERS: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct Cutting {
    edit: Rc<Edit>,
    awaited: BTreeSet<Text>,
    others: Vec<Text>,
    /// The entries whose cues have come, by their moments.
    due: BTreeSet<(Time, usize)>,
    /// The lines that are being said, whose ends may yet move.
    lines: BTreeMap<ActionId, (Text, Range<Time>)>,
    /// The body's blends, which are not shown but still take their time.
    passed: Vec<ActionId>,
    pub fired: Option<Fired>,
}

/// The entry that has come in this tick.
#[derive(Debug, Clone, PartialEq)]
pub struct Fired {
    /// Its place in the edit, from 0, and the edit's `file:line`.
    pub index: usize,
    pub source: SourceLine,
    pub key: CutKey,
    pub is_locked: bool,
}

/// A cue that an edit waited for in vain.
#[derive(Debug, Clone, PartialEq)]
pub struct Missed {
    pub source: SourceLine,
    pub message: String,
}

impl std::fmt::Display for Missed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.source, self.message)
    }
}

/// When an entry is due, given its cue's span. It cannot come before that has begun.
fn moment(key: &CutKey, cue: &Range<Time>) -> Time {
    (if key.is_from_end { cue.end } else { cue.start } + key.offset).max(cue.start)
}

impl Cutting {
    pub fn next_cut(&self) -> Option<Time> {
        self.due.first().map(|(time, _)| *time)
    }

    /// Takes in a marker, or a line. Only the first of each name counts.
    pub fn hear(&mut self, name: &Text, span: Range<Time>, line: Option<ActionId>) {
        if !self.awaited.remove(name) {
            return self.others.extend((self.others.len() < OFFERS).then(|| name.clone()));
        }
        self.due.extend(self.edit.cued[name].iter().map(|at| (moment(&self.edit.entries[*at].key, &span), *at)));
        self.lines.extend(line.map(|id| (id, (name.clone(), span))));
    }
}

impl World {
    /// Gives a sequence its edit, in place of any that it had.
    pub fn set_edit(&mut self, sequence: Text, entries: &Value) -> Result<()> {
        let edit = Edit::parse(&self.scene, entries, self.clock.caller.source.clone())?;
        self.cameras.edits.insert(sequence.clone(), Rc::new(edit));
        if self.actions.playing() == Some(&sequence) {
            self.begin_cutting();
        }
        Ok(())
    }

    pub fn begin_cutting(&mut self) {
        let Some(playing) = &self.actions.sequence.playing else { return };
        let Some(edit) = self.cameras.edits.get(&playing.name).cloned() else { return };
        let timed = edit.entries.iter().zip(0..).filter(|(entry, _)| entry.key.cue.is_none());
        let due = timed.map(|(entry, index)| (playing.began + entry.key.offset, index)).collect();
        edit.entries.iter().flat_map(|it| &it.transition.id).for_each(|id| self.cameras.views[0].slates.reserve(id));
        let awaited = edit.cued.keys().cloned().collect();
        let (others, lines, passed, fired) = Default::default();
        self.cameras.cutting = Some(Cutting { edit, awaited, others, due, lines, passed, fired });
    }

    /// For a sequence that has come to its own end: tells of the cues that never came.
    pub fn miss_cues(&mut self) {
        let Some(Cutting { edit, awaited, others, .. }) = &self.cameras.cutting else { return };
        for cue in awaited {
            let offer = match Error::unknown("cue", cue, others) {
                Error::Unknown { nearest: Some(nearest), .. } => format!("; did you mean '{nearest}'?"),
                _ => String::new(),
            };
            let message = format!("the cue '{cue}' never came, so the shot before it stayed on{offer}");
            let missed = Missed { source: edit.source.clone(), message };
            self.mail.note(missed.to_string());
            self.cameras.missed.push(missed);
        }
    }

    /// If the caller's change of camera is not to be shown, an action that takes the time which it would have.
    pub fn pass_over(&mut self, view: ViewId, length: Time) -> Result<Option<ActionId>> {
        let is_body = view == ViewId::MAIN && self.clock.caller.in_sequence;
        let Some(cutting) = self.cameras.cutting.as_mut().filter(|_| is_body) else { return Ok(None) };
        let mut passed = std::mem::take(&mut cutting.passed);
        passed.drain(..passed.iter().rposition(|id| self.actions.is_done(*id)).map_or(0, |last| last + 1));
        if length == Time::ZERO {
            passed.into_iter().for_each(|id| self.cancel(id));
            return Ok(Some(self.actions.fresh_id()));
        }
        let action = self.start(Work::Transition(view), Some(length))?;
        passed.push(action);
        self.cameras.cutting.as_mut().into_iter().for_each(|it| it.passed = std::mem::take(&mut passed));
        Ok(Some(action))
    }

    /// Moves the entries at the ends of lines that have been paused, or cut short.
    fn follow_lines(&mut self) {
        let Some(Cutting { edit, due, lines, .. }) = &mut self.cameras.cutting else { return };
        lines.retain(|id, (name, span)| {
            let Some(line) = self.actions.recall(*id) else { return false };
            let end = line.end(&self.scene, &self.clock).unwrap_or(span.start + Time::from_seconds(limits::SECONDS));
            let was = std::mem::replace(span, span.start..end);
            for (index, key) in edit.cued[name].iter().map(|at| (*at, &edit.entries[*at].key)) {
                if was.end != end && due.remove(&(moment(key, &was), index)) {
                    due.insert((moment(key, span), index));
                }
            }
            line.ended.is_none()
        });
    }

    /// Makes the cuts that are due.
    pub fn run_edit(&mut self) -> Result<()> {
        self.follow_lines();
        let now = self.clock.now();
        while let Some(cutting) = &mut self.cameras.cutting
            && let Some((due, index)) = cutting.due.first().copied().filter(|(due, _)| *due <= now)
        {
            cutting.due.pop_first();
            let entry = cutting.edit.entries[index].clone();
            let source = cutting.edit.source.clone();
            let Some(camera) = entry.camera.filter(|id| self.scene.get(*id).is_some()) else { continue };
            cutting.fired = Some(Fired { index, source: source.clone(), key: entry.key, is_locked: entry.is_locked });
            // Its blend is not the sequence's own, and so cannot lengthen it.
            let own = Caller { clock: due.max(self.clock.before()), in_sequence: false, source };
            let caller = std::mem::replace(&mut self.clock.caller, own);
            let shown = self.borrow(camera, entry.transition);
            self.clock.caller = caller;
            self.advance(shown?, now)?;
        }
        Ok(())
    }
}
