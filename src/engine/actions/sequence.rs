//! The state of the sequence: which one plays, what a stop must put back, and when it is over.
//!
//! Its function is a task, which `script/` runs.

use super::Actions;
use super::action::{Action, ActionKind};
use super::line::BegunLine;
use crate::engine::clock::Clock;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::screen::{Bars, Overlays};
use crate::engine::value::{ActionId, Color, Text};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sequence {
    pub playing: Option<Playing>,
    /// What has been asked for. It is done when sequences next run.
    pub request: Option<Request>,
    pub wants_skip: bool,
    /// The last sequence to end.
    ended: Option<Ended>,
    /// The markers passed in this tick.
    pub markers: Vec<Text>,
    /// The lines of dialogue begun in this tick.
    pub begun_lines: Vec<BegunLine>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    /// Play the sequence of this name.
    Play(Text),
    Stop,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Playing {
    pub name: Text,
    pub began: Time,
    /// When its function returned, or if later, when the last of its actions ended.
    pub returned: Option<Time>,
    pub skipping: bool,
    /// These three are as the sequence found them.
    fade: Color,
    bars: Bars,
    time_scale: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ended {
    pub name: Text,
    pub moment: Time,
}

impl Sequence {
    /// The sequence that has ended in the present tick, if any.
    pub fn just_ended(&self, clock: &Clock) -> Option<&Ended> {
        self.ended.as_ref().filter(|ended| clock.has_just_passed(ended.moment))
    }
}

impl Playing {
    /// Puts back the fade, the letterbox and `time.scale`, for a sequence that is stopped.
    pub fn restore(&self, overlays: &mut Overlays, clock: &mut Clock) {
        overlays.fade = self.fade;
        overlays.bars = self.bars;
        clock.scale = self.time_scale;
    }
}

impl Actions {
    /// The name of the sequence that is playing.
    pub fn playing(&self) -> Option<&Text> {
        self.sequence.playing.as_ref().map(|playing| &playing.name)
    }

    pub fn is_skipping(&self) -> bool {
        self.sequence.playing.as_ref().is_some_and(|playing| playing.skipping)
    }

    /// Begins to skip the playing sequence, if that has been asked for.
    pub fn begin_wanted_skip(&mut self) {
        if std::mem::take(&mut self.sequence.wants_skip)
            && let Some(playing) = &mut self.sequence.playing
        {
            playing.skipping = true;
        }
    }

    pub fn begin_sequence(&mut self, clock: &Clock, overlays: &Overlays, name: Text) {
        self.sequence.playing = Some(Playing {
            name,
            began: clock.now(),
            returned: None,
            skipping: false,
            fade: overlays.fade,
            bars: overlays.bars,
            time_scale: clock.scale,
        });
    }

    /// When the playing sequence is due to end: once its function has returned and its finite actions are done.
    ///
    /// None while the function runs.
    pub fn sequence_end(&self, scene: &Scene, clock: &Clock) -> Option<Time> {
        let returned = self.sequence.playing.as_ref()?.returned?;
        let ends = self.in_sequence().filter_map(|(_, action)| action.end(scene, clock));
        Some(ends.fold(returned, Time::max))
    }

    /// The actions that the playing sequence began.
    pub fn ids_in_sequence(&self) -> Vec<ActionId> {
        self.in_sequence().map(|(id, _)| id).collect()
    }

    /// Those of them that a stop cancels. A blend goes on, so that the view can blend back from it.
    pub fn ids_cancelled_by_stop(&self) -> Vec<ActionId> {
        let is_blend = |action: &Action| matches!(action.kind, ActionKind::Transition(_));
        self.in_sequence().filter(|(_, action)| !is_blend(action)).map(|(id, _)| id).collect()
    }

    fn in_sequence(&self) -> impl Iterator<Item = (ActionId, &Action)> {
        self.iter().filter(|(_, action)| action.in_sequence)
    }

    /// Returns the name of the sequence that was playing. Its endless actions go on by themselves.
    pub fn end_sequence(&mut self, moment: Time) -> Option<Text> {
        let name = self.sequence.playing.take()?.name;
        for action in self.all.values_mut() {
            action.in_sequence = false;
        }
        self.sequence.ended = Some(Ended { name: name.clone(), moment });
        Some(name)
    }
}
