//! The world's side of a sequence: which one plays, what it has borrowed, and when it is over.

use super::{Action, Actions, Said, Work};
use crate::engine::error::{Result, ensure};
use crate::engine::limits::DRAWN_PER_TICK;
use crate::engine::mail::{Announcement, Message};
use crate::engine::math::Time;
use crate::engine::screen::Bars;
use crate::engine::value::{ActionId, Color, Text};
use crate::engine::world::World;

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Play(Text),
    Stop,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sequence {
    pub playing: Option<Playing>,
    /// For the next sequences phase.
    pub request: Option<Request>,
    pub wants_skip: bool,
    /// The last one to end, and the exact moment.
    pub ended: Option<(Text, Time)>,
    /// Those passed in this tick, and the lines begun in it.
    pub markers: Vec<Text>,
    pub said: Vec<Said>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Playing {
    pub name: Text,
    pub began: Time,
    /// When its function returned, or if later, when the last of its actions ended.
    pub returned: Option<Time>,
    pub skipping: bool,
    /// What `stop` puts back.
    overlays: (Color, Bars),
    scale: f64,
}

impl Actions {
    pub fn playing(&self) -> Option<&Text> {
        self.sequence.playing.as_ref().map(|playing| &playing.name)
    }

    pub fn is_skipping(&self) -> bool {
        self.sequence.playing.as_ref().is_some_and(|playing| playing.skipping)
    }

    fn sequence_actions(&self) -> impl Iterator<Item = (ActionId, &Action)> {
        self.all.iter().filter(|(_, action)| action.in_sequence).map(|(id, action)| (*id, action))
    }

    pub fn take_skip(&mut self) {
        if std::mem::take(&mut self.sequence.wants_skip) {
            self.sequence.playing.iter_mut().for_each(|playing| playing.skipping = true);
        }
    }
}

impl World {
    pub fn mark(&mut self, name: Text) -> Result<()> {
        ensure!(
            self.actions.sequence.markers.len() < DRAWN_PER_TICK,
            "over the limit of {DRAWN_PER_TICK} markers in a tick"
        );
        self.actions.sequence.markers.push(name.clone());
        let moment = self.clock.caller.clock;
        self.edits.player.iter_mut().for_each(|cutting| cutting.note_cue(&name, moment..moment, None));
        let skipped = self.actions.is_skipping();
        self.mail.send(name.clone(), Message::Marker { skipped }, self.clock.caller.in_sequence);
        self.mail.announcements.push(Announcement::Marker(name));
        Ok(())
    }

    pub fn begin_sequence(&mut self, name: Text) {
        self.mail.send(name.clone(), Message::Begin, true);
        let overlays = (self.screen.overlays.fade, self.screen.overlays.bars);
        self.actions.sequence.playing = Some(Playing {
            name,
            began: self.clock.now(),
            returned: None,
            skipping: false,
            overlays,
            scale: self.clock.scale,
        });
        self.start_edit();
    }

    /// Ends the sequence if its function has returned and the finite actions that it began are done.
    pub fn conclude_sequence(&mut self) -> Result<()> {
        let Some(returned) = self.actions.sequence.playing.as_ref().and_then(|playing| playing.returned) else {
            return Ok(());
        };
        let ends = self.actions.sequence_actions().filter_map(|(_, action)| action.end(&self.scene, &self.clock));
        let end = ends.fold(returned, Time::max);
        if end <= self.clock.now() {
            for id in self.actions.sequence_actions().map(|(id, _)| id).collect::<Vec<_>>() {
                self.advance(id, end)?;
            }
            self.report_missed_cues();
            self.close_sequence(end);
        }
        Ok(())
    }

    pub fn stop_sequence(&mut self) {
        let Some(playing) = &self.actions.sequence.playing else { return };
        (self.screen.overlays.fade, self.screen.overlays.bars) = playing.overlays;
        self.clock.scale = playing.scale;
        // A blend under way goes on, as the source of the way back.
        let own = self.actions.sequence_actions().filter(|(_, action)| !matches!(action.work, Work::Transition(_)));
        own.map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.cancel(id));
        self.close_sequence(self.clock.now());
    }

    fn close_sequence(&mut self, end: Time) {
        let Some(playing) = self.actions.sequence.playing.take() else { return };
        self.actions.all.values_mut().for_each(|action| action.in_sequence = false);
        self.views.end_sequence();
        self.edits.player = None;
        self.mail.send(playing.name.clone(), Message::End, true);
        self.mail.announcements.push(Announcement::End(playing.name.clone()));
        self.actions.sequence.ended = Some((playing.name, end));
    }
}
