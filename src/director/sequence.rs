//! The world's side of a sequence: which one plays, what it has borrowed, and when it is over.

use super::action::{Action, Work};
use super::overlays::Bars;
use super::{News, World};
use crate::error::{Result, ensure};
use crate::limits::DRAWN_PER_TICK;
use crate::math::Time;
use crate::value::{ActionId, Color, Text, choice};

choice!(
    /// What `check` looks for.
    Rule {
        SubjectOffScreen = "subject_off_screen",
        SubjectHidden = "subject_hidden",
        InsideGeometry = "inside_geometry",
        Pop = "pop",
        JumpCut = "jump_cut",
        CrossedLine = "crossed_line",
        ShortShot = "short_shot",
    }
);

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Play(Text),
    Stop,
}

#[derive(Debug, Clone, Default)]
pub struct Sequence {
    pub playing: Option<Playing>,
    /// For the next sequences phase.
    pub request: Option<Request>,
    pub wants_skip: bool,
    /// The last one to end, and the exact moment.
    pub ended: Option<(Text, Time)>,
    /// Those passed in this tick.
    pub markers: Vec<Text>,
}

#[derive(Debug, Clone)]
pub struct Playing {
    pub name: Text,
    /// When its function returned, or if later, when the last of its actions ended.
    pub returned: Option<Time>,
    pub skipping: bool,
    /// What `stop` puts back.
    overlays: (Color, Bars),
}

impl World {
    pub fn playing(&self) -> Option<&Text> {
        self.sequence.playing.as_ref().map(|playing| &playing.name)
    }

    pub fn mark(&mut self, name: Text) -> Result<()> {
        ensure!(self.sequence.markers.len() < DRAWN_PER_TICK, "over the limit of {DRAWN_PER_TICK} markers in a tick");
        self.sequence.markers.push(name.clone());
        self.news.push(News::Marker(name));
        Ok(())
    }

    pub fn begin_sequence(&mut self, name: Text) {
        let overlays = (self.overlays.fade, self.overlays.bars);
        self.sequence.playing = Some(Playing { name, returned: None, skipping: false, overlays });
    }

    fn sequence_actions(&self) -> impl Iterator<Item = (ActionId, &Action)> {
        self.actions.all.iter().filter(|(_, action)| action.in_sequence).map(|(id, action)| (*id, action))
    }

    /// Ends the sequence if its function has returned and the finite actions that it began are done.
    pub fn conclude_sequence(&mut self) -> Result<()> {
        let Some(returned) = self.sequence.playing.as_ref().and_then(|playing| playing.returned) else { return Ok(()) };
        let ends = self.sequence_actions().filter_map(|(_, action)| self.end_of(action));
        let end = ends.fold(returned, Time::max);
        if end <= self.now() {
            for id in self.sequence_actions().map(|(id, _)| id).collect::<Vec<_>>() {
                self.advance(id, end)?;
            }
            self.close_sequence(end);
        }
        Ok(())
    }

    pub fn take_skip(&mut self) {
        if std::mem::take(&mut self.sequence.wants_skip) {
            self.sequence.playing.iter_mut().for_each(|playing| playing.skipping = true);
        }
    }

    pub fn stop_sequence(&mut self) {
        let Some(playing) = &self.sequence.playing else { return };
        (self.overlays.fade, self.overlays.bars) = playing.overlays;
        // A blend under way goes on, as the source of the way back.
        let own = self.sequence_actions().filter(|(_, action)| !matches!(action.work, Work::Transition(_)));
        own.map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.cancel(id));
        self.close_sequence(self.now());
    }

    fn close_sequence(&mut self, end: Time) {
        let Some(playing) = self.sequence.playing.take() else { return };
        self.actions.all.values_mut().for_each(|action| action.in_sequence = false);
        self.views.iter_mut().for_each(|view| view.borrowed = None);
        self.news.push(News::End(playing.name.clone()));
        self.sequence.ended = Some((playing.name, end));
    }
}
