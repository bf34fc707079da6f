//! Begins and ends a sequence, which involves the actions, the overlays, the views and the edit.

use super::World;
use crate::engine::error::{Result, ensure};
use crate::engine::limits::DRAWN_PER_TICK;
use crate::engine::math::Time;
use crate::engine::messages::{HandlerEvent, Message};
use crate::engine::value::Text;

impl World {
    pub fn begin_sequence(&mut self, name: Text) {
        self.messages.send(name.clone(), Message::Begin, true);
        self.actions.begin_sequence(&self.clock, &self.screen.overlays, name);
        self.start_edit();
    }

    /// Passes a marker at the caller's moment.
    pub fn mark(&mut self, name: Text) -> Result<()> {
        let markers = &mut self.actions.sequence.markers;
        ensure!(markers.len() < DRAWN_PER_TICK, "over the limit of {DRAWN_PER_TICK} markers in a tick");
        markers.push(name.clone());
        if let Some(player) = &mut self.edits.player {
            let moment = self.clock.caller.moment;
            player.note_cue(&name, moment..moment, None);
        }
        let message = Message::Marker { skipped: self.actions.is_skipping() };
        self.messages.send(name.clone(), message, self.clock.caller.in_sequence);
        self.messages.for_handlers.push(HandlerEvent::Marker(name));
        Ok(())
    }

    /// Ends the sequence if its function has returned and the finite actions that it began are done.
    pub fn end_sequence_if_due(&mut self) -> Result<()> {
        let Some(end) = self.actions.sequence_end(&self.scene, &self.clock) else { return Ok(()) };
        if end > self.clock.now() {
            return Ok(());
        }
        for id in self.actions.ids_in_sequence() {
            self.advance(id, end)?;
        }
        self.report_missed_cues();
        self.end_sequence(end);
        Ok(())
    }

    /// Ends the sequence at once. Its actions are cancelled, and the overlays and `time.scale` are put back.
    pub fn stop_sequence(&mut self) {
        let Some(playing) = &self.actions.sequence.playing else { return };
        playing.restore(&mut self.screen.overlays, &mut self.clock);
        for id in self.actions.ids_cancelled_by_stop() {
            self.cancel(id);
        }
        self.end_sequence(self.clock.now());
    }

    fn end_sequence(&mut self, moment: Time) {
        let Some(name) = self.actions.end_sequence(moment) else { return };
        self.views.end_sequence();
        self.edits.player = None;
        self.messages.send(name.clone(), Message::End, true);
        self.messages.for_handlers.push(HandlerEvent::End(name));
    }
}
