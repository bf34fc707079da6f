//! Plays an edit: it is told of each cue, and says when each cut is due.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::{CutKey, Edit};
use crate::engine::actions::Actions;
use crate::engine::clock::Clock;
use crate::engine::error::{did_you_mean, nearest_name, shorten};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Text};
use crate::engine::views::Transition;

/// How many other cues are remembered, to suggest one in place of a misspelt one.
const MAX_SUGGESTIONS: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct EditPlayer {
    pub edit: Rc<Edit>,
    /// The cues that the edit names, and that have not come yet. Copies share this and the next two, which are long.
    awaited: Rc<BTreeSet<Text>>,
    /// Cues that came, and that it was not waiting for.
    other_cues: Rc<Vec<Text>>,
    /// The moment and the index of each entry whose cue has come.
    due: Rc<BTreeSet<(Time, usize)>>,
    /// The cues that are lines still being said, whose ends may yet move.
    lines: BTreeMap<ActionId, CueSpan>,
    /// The sequence's own blends, which are not shown but still take their time.
    pub hidden_blends: Vec<ActionId>,
    pub fired: Option<FiredCut>,
}

#[derive(Debug, Clone, PartialEq)]
struct CueSpan {
    name: Text,
    span: Range<Time>,
}

/// The entry that has come in this tick.
#[derive(Debug, Clone, PartialEq)]
pub struct FiredCut {
    /// Its place in the edit, from 0.
    pub index: usize,
    /// The line that gave the whole edit.
    pub source: SourceLine,
    pub key: CutKey,
    pub is_locked: bool,
}

/// A cut that the main view must now make.
pub struct DueCut {
    pub moment: Time,
    pub camera: NodeId,
    pub transition: Transition,
    pub source: SourceLine,
}

/// A cue that an edit waited for in vain.
#[derive(Debug, Clone, PartialEq)]
pub struct MissedCue {
    pub source: SourceLine,
    pub message: String,
}

impl std::fmt::Display for MissedCue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.source, self.message)
    }
}

impl EditPlayer {
    /// For a sequence that began at `start`.
    pub fn new(edit: Rc<Edit>, start: Time) -> EditPlayer {
        let timed = edit.entries.iter().enumerate().filter(|(_, entry)| entry.key.cue.is_none());
        EditPlayer {
            awaited: Rc::new(edit.cued.keys().cloned().collect()),
            other_cues: Rc::default(),
            due: Rc::new(timed.map(|(index, entry)| (start + entry.key.offset, index)).collect()),
            lines: BTreeMap::new(),
            hidden_blends: Vec::new(),
            fired: None,
            edit,
        }
    }

    /// The moment of the next cut whose cue has come.
    pub fn next_cut(&self) -> Option<Time> {
        self.due.first().map(|(moment, _)| *moment)
    }

    pub fn is_due(&self, index: usize) -> bool {
        self.due.iter().any(|(_, due)| *due == index)
    }

    pub fn bytes_beyond(&self, earlier: Option<&EditPlayer>) -> usize {
        let mut unshared_items = 0;
        if earlier.is_none_or(|earlier| !Rc::ptr_eq(&self.awaited, &earlier.awaited)) {
            unshared_items += self.awaited.len();
        }
        if earlier.is_none_or(|earlier| !Rc::ptr_eq(&self.other_cues, &earlier.other_cues)) {
            unshared_items += self.other_cues.len();
        }
        if earlier.is_none_or(|earlier| !Rc::ptr_eq(&self.due, &earlier.due)) {
            unshared_items += self.due.len();
        }
        // A tree's nodes are about half full.
        2 * unshared_items * size_of::<Text>()
    }

    /// Takes in a marker, or the action of a `line` of dialogue. Only the first cue of each name counts.
    pub fn note_cue(&mut self, name: &Text, span: Range<Time>, line: Option<ActionId>) {
        if !self.awaited.contains(name) {
            if self.other_cues.len() < MAX_SUGGESTIONS {
                Rc::make_mut(&mut self.other_cues).push(name.clone());
            }
            return;
        }
        Rc::make_mut(&mut self.awaited).remove(name);
        for &index in &self.edit.cued[name] {
            Rc::make_mut(&mut self.due).insert((self.edit.entries[index].key.moment(&span), index));
        }
        if let Some(line) = line {
            self.lines.insert(line, CueSpan { name: name.clone(), span });
        }
    }

    /// Moves the cuts that wait for the end of a line which has been paused, or cut short.
    pub fn follow_lines(&mut self, actions: &Actions, scene: &Scene, clock: &Clock) {
        self.lines.retain(|id, cue| {
            let Some(line) = actions.action_or_retired(*id) else { return false };
            let never = cue.span.start + Time::from_seconds(limits::SECONDS);
            let old_span = cue.span.clone();
            cue.span.end = line.end(scene, clock).unwrap_or(never);
            if cue.span != old_span {
                for &index in &self.edit.cued[&cue.name] {
                    let key = &self.edit.entries[index].key;
                    let due = Rc::make_mut(&mut self.due);
                    if due.remove(&(key.moment(&old_span), index)) {
                        due.insert((key.moment(&cue.span), index));
                    }
                }
            }
            line.ended.is_none()
        });
    }

    /// Takes the next cut that is due by `now`. One whose camera is gone is passed over.
    pub fn take_due_cut(&mut self, scene: &Scene, now: Time) -> Option<DueCut> {
        while self.next_cut()? <= now {
            let (moment, index) = Rc::make_mut(&mut self.due).pop_first()?;
            let entry = &self.edit.entries[index];
            let Some(camera) = entry.camera.filter(|id| scene.get(*id).is_some()) else { continue };
            let source = self.edit.source.clone();
            let key = entry.key.clone();
            self.fired = Some(FiredCut { index, source: source.clone(), key, is_locked: entry.is_locked });
            return Some(DueCut { moment, camera, transition: entry.transition.clone(), source });
        }
        None
    }

    /// The cues that have not come.
    pub fn missed_cues(&self) -> impl Iterator<Item = MissedCue> {
        self.awaited.iter().map(|cue| {
            let suggestion = did_you_mean(nearest_name(&shorten(cue), self.other_cues.iter()).as_deref());
            let message = format!("the cue '{cue}' never came, so the shot before it stayed on{suggestion}");
            MissedCue { source: self.edit.source.clone(), message }
        })
    }
}
