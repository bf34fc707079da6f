//! Edits. An edit is a list of cuts, each at a cue of a sequence: a line of dialogue, a marker or a time.
//!
//! While a sequence has one, the edit chooses the main view's camera, and the sequence's own cuts are not shown.

mod list;
mod player;

use std::collections::BTreeMap;
use std::rc::Rc;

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
