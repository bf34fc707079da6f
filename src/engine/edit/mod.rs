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
