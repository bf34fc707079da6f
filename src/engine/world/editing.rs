//! Has the playing sequence's edit make its cuts on the main view.

use std::rc::Rc;

use super::World;
use crate::engine::actions::ActionKind;
use crate::engine::clock::Caller;
use crate::engine::edit::{Edit, EditPlayer};
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, Text, Value, ViewId};

impl World {
    /// Gives a sequence its edit, in place of any that it had.
    pub fn set_edit(&mut self, sequence: Text, entries: &Value) -> Result<()> {
        let edit = Edit::parse(&self.scene, entries, self.clock.caller.source.clone())?;
        self.edits.by_sequence.insert(sequence.clone(), Rc::new(edit));
        if self.actions.playing() == Some(&sequence) {
            self.start_edit();
        }
        Ok(())
    }

    /// Starts the playing sequence's edit, if it has one.
    pub fn start_edit(&mut self) {
        let Some(playing) = &self.actions.sequence.playing else { return };
        let Some(edit) = self.edits.by_sequence.get(&playing.name).cloned() else { return };
        for id in edit.entries.iter().filter_map(|entry| entry.transition.id.as_ref()) {
            self.views[ViewId::MAIN].shot_ids.reserve(id);
        }
        self.edits.player = Some(EditPlayer::new(edit, playing.began));
    }

    /// For a sequence that has come to its own end: tells of the cues that never came.
    pub fn report_missed_cues(&mut self) {
        let Some(player) = &self.edits.player else { return };
        for missed in player.missed_cues() {
            self.messages.note(missed.to_string());
            self.edits.missed.push(missed);
        }
    }

    /// If an edit overrules the caller's change of camera, returns an action that takes as long and shows nothing.
    pub(super) fn overrule_by_edit(&mut self, view: ViewId, length: Time) -> Result<Option<ActionId>> {
        if view != ViewId::MAIN || !self.clock.caller.in_sequence {
            return Ok(None);
        }
        let Some(player) = &mut self.edits.player else { return Ok(None) };
        // As on screen, a blend that has finished covers those before it, and a cut cancels them all.
        let mut blends = std::mem::take(&mut player.hidden_blends);
        if let Some(finished) = blends.iter().rposition(|id| self.actions.is_done(*id)) {
            blends.drain(..=finished);
        }
        if length == Time::ZERO {
            for blend in blends {
                self.cancel(blend);
            }
            return Ok(Some(self.actions.fresh_id()));
        }
        let action = self.start(ActionKind::Transition(view), Some(length))?;
        blends.push(action);
        if let Some(player) = &mut self.edits.player {
            player.hidden_blends = blends;
        }
        Ok(Some(action))
    }

    /// Makes the cuts that are due.
    pub(super) fn run_edit(&mut self) -> Result<()> {
        let Some(player) = &mut self.edits.player else { return Ok(()) };
        player.follow_lines(&self.actions, &self.scene, &self.clock);
        let now = self.clock.now();
        while let Some(cut) = self.edits.player.as_mut().and_then(|player| player.take_due_cut(&self.scene, now)) {
            // The edit's blend is not the sequence's own, and so cannot lengthen it.
            let editor = Caller { moment: cut.moment.max(self.clock.before()), in_sequence: false, source: cut.source };
            let caller = std::mem::replace(&mut self.clock.caller, editor);
            let blend = self.hold_and_go_to(ViewId::MAIN, cut.camera, cut.transition, true);
            self.clock.caller = caller;
            self.advance(blend?, now)?;
        }
        Ok(())
    }
}
