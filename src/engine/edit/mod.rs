//! Edits. An edit is a list of cuts, each at a cue of a sequence: a line of dialogue, a marker or a time.
//!
//! While a sequence has one, the edit chooses the main view's camera, and the sequence's own cuts are not shown.

mod list;
mod player;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::source_line::{MovedLines, SourceLine};
use crate::engine::value::Text;
pub use list::{CutKey, Edit};
pub use player::{EditPlayer, FiredCut, MissedCue};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edits {
    pub by_sequence: BTreeMap<Text, Rc<Edit>>,
    /// The playing sequence's edit.
    pub player: Option<EditPlayer>,
    /// The cues that a sequence has ended without, in this tick.
    pub missed: Vec<MissedCue>,
}

impl Edits {
    pub fn begin_tick(&mut self) {
        if let Some(player) = &mut self.player {
            player.fired = None;
        }
        self.missed.clear();
    }

    /// The entry that has come in this tick.
    pub fn fired(&self) -> Option<&FiredCut> {
        self.player.as_ref()?.fired.as_ref()
    }

    /// Whether an entry of the playing edit has had its cue, and has yet to come.
    pub fn is_due(&self, index: usize) -> bool {
        self.player.as_ref().is_some_and(|player| player.is_due(index))
    }

    /// The indices of the entries in which another playing edit differs.
    ///
    /// None if it waits for other cues, or has another time for an entry that is due.
    pub fn differing_entries(&self, other: &Edits) -> Option<Vec<usize>> {
        let (Some(player), Some(other_player)) = (&self.player, &other.player) else { return Some(Vec::new()) };
        let Edit { entries, cued, source, is_top_level: _ } = &*player.edit;
        let other_edit = &other_player.edit;
        if entries.len() != other_edit.entries.len() || *cued != other_edit.cued || *source != other_edit.source {
            return None;
        }
        let mut indices = Vec::new();
        for (index, (entry, other_entry)) in entries.iter().zip(&other_edit.entries).enumerate() {
            if entry.key != other_entry.key && player.is_due(index) {
                return None;
            }
            if entry != other_entry {
                indices.push(index);
            }
        }
        Some(indices)
    }

    /// Takes another's lists of cuts, and keeps its own place in the one that plays.
    pub fn take_lists(&mut self, other: &Edits) {
        self.by_sequence.clone_from(&other.by_sequence);
        if let (Some(player), Some(other_player)) = (&mut self.player, &other.player) {
            player.edit = other_player.edit.clone();
        }
    }

    /// About how many bytes it takes beyond what it shares with an earlier copy.
    pub fn bytes_beyond(&self, earlier: &Edits) -> usize {
        self.player.as_ref().map_or(0, |player| player.bytes_beyond(earlier.player.as_ref()))
    }

    pub fn source_lines(&self) -> impl Iterator<Item = &SourceLine> {
        let playing = self.player.as_ref().map(|player| &player.edit);
        self.by_sequence.values().chain(playing).map(|edit| &edit.source)
    }

    pub fn move_lines(&mut self, moved: &MovedLines) {
        for edit in self.by_sequence.values_mut() {
            moved.apply(&mut Rc::make_mut(edit).source);
        }
        for missed in &mut self.missed {
            moved.apply(&mut missed.source);
        }
        if let Some(player) = &mut self.player {
            moved.apply(&mut Rc::make_mut(&mut player.edit).source);
            if let Some(fired) = &mut player.fired {
                moved.apply(&mut fired.source);
            }
        }
    }

    /// Takes the top level's edits from another run of the same code, in which comments may have moved their lines.
    pub fn take_sources(&mut self, top: &Edits) {
        for (name, edit) in &mut self.by_sequence {
            if edit.is_top_level
                && let Some(same) = top.by_sequence.get(name)
            {
                *edit = same.clone();
            }
        }
    }
}
