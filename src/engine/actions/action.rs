//! One action, and when it ends. Each counts from the exact moment that began it, so waits never drift.

use super::clips::ClipPlay;
use super::follower::Follower;
use super::impulse::Impulse;
use super::line::Line;
use super::reach::Reach;
use super::slot::Slot;
use super::sound::SoundPlay;
use super::tween::Tween;
use super::walk::Walk;
use crate::engine::clock::{Caller, Clock};
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::screen::Overlay;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Object, ViewId};

/// An end that is this near to a tick is moved onto it. Followers and clips add up fractions of a second, whose
/// rounding must not push an end past the tick that it is meant for.
const SNAP_SECONDS: f64 = 1e-7;

#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub kind: ActionKind,
    /// None for an action with no end, and for a follower or a clip, whose options decide it.
    pub length: Option<Time>,
    /// How much of its own time has passed.
    pub elapsed: Time,
    /// The moment up to which `elapsed` is counted.
    pub counted_to: Time,
    pub paused: bool,
    /// The moment at which it ended.
    pub ended: Option<Time>,
    /// Whether it was stopped for good. A follower that has merely arrived can be sent back.
    pub cancelled: bool,
    /// Whether an error has turned it off, in a game. Only a handler is ever left so.
    pub has_failed: bool,
    /// Whether the playing sequence began it.
    pub in_sequence: bool,
    /// Where the script began it, for the kinds that can fail later.
    pub source: SourceLine,
}

/// What an action does.
#[derive(Debug, Clone, PartialEq)]
pub enum ActionKind {
    Tween(Tween),
    Follow(Box<Follower>),
    Clip(ClipPlay),
    Walk(Box<Walk>),
    Reach(Reach),
    Sound(SoundPlay),
    Line(Box<Line>),
    Overlay(Overlay),
    Impulse(Impulse),
    /// A blend or a dissolve, which its view carries out.
    Transition(ViewId),
    /// A task or a handler, which `script/` runs.
    Script,
}

impl Action {
    pub(super) fn new(caller: &Caller, kind: ActionKind, length: Option<Time>) -> Action {
        Action {
            kind,
            length,
            elapsed: Time::ZERO,
            counted_to: caller.moment,
            paused: false,
            ended: None,
            cancelled: false,
            has_failed: false,
            in_sequence: caller.in_sequence,
            source: SourceLine::default(),
        }
    }

    /// Whether it is a task or a handler.
    pub fn is_script(&self) -> bool {
        matches!(self.kind, ActionKind::Script)
    }

    /// The share of its length that has passed, or 0 if it has no length.
    pub fn share(&self) -> f64 {
        self.length.map_or(0.0, |length| self.elapsed.share_of(length))
    }

    /// Whether it has a last state that `finish` can take it to.
    pub fn has_end(&self) -> bool {
        match &self.kind {
            ActionKind::Follow(follower) => follower.has_end(),
            ActionKind::Clip(play) => !play.looped,
            _ => self.length.is_some(),
        }
    }

    /// The moment at which it ended or is due to. None if it would never end as things stand: it has no end, it is
    /// paused, or it keeps the world's time and the world is frozen.
    pub fn end(&self, scene: &Scene, clock: &Clock) -> Option<Time> {
        if self.ended.is_some() {
            return self.ended;
        }
        let remaining = self.remaining(scene)?;
        if self.paused {
            return None;
        }
        if remaining == Time::ZERO {
            return Some(self.counted_to);
        }
        let pace = self.kind.pace(scene, clock);
        if pace > 0.0 { Some(self.counted_to + remaining.scaled(1.0 / pace)) } else { None }
    }

    /// How much of its own time is left, or None if it would never end.
    fn remaining(&self, scene: &Scene) -> Option<Time> {
        let seconds = match &self.kind {
            ActionKind::Follow(follower) => follower.remaining_seconds(scene)?,
            ActionKind::Clip(play) => play.remaining_seconds()?,
            _ => return Some(self.length? - self.elapsed),
        };
        let mut end = self.counted_to + Time::from_seconds(seconds);
        let tick = Time::of_tick((end - Time::from_seconds(SNAP_SECONDS)).tick());
        if (tick - end).seconds().abs() < SNAP_SECONDS {
            end = tick.max(self.counted_to);
        }
        Some(end - self.counted_to)
    }
}

impl ActionKind {
    /// The action's own seconds for each of the screen's, in the present tick.
    pub(super) fn pace(&self, scene: &Scene, clock: &Clock) -> f64 {
        if clock.pace() != 1.0 && self.keeps_world_time(scene) { clock.pace() } else { 1.0 }
    }

    /// Slow motion applies to whatever moves a node that is no camera.
    fn keeps_world_time(&self, scene: &Scene) -> bool {
        let is_no_camera = |node: NodeId| scene.camera(node).is_none();
        match self {
            ActionKind::Clip(_) | ActionKind::Reach(_) => true,
            ActionKind::Tween(Tween { object: Some(Object::Morphs(_)), .. }) => true,
            ActionKind::Tween(Tween { object: Some(Object::Node(node)), .. }) => is_no_camera(*node),
            ActionKind::Follow(follower) => is_no_camera(follower.node),
            ActionKind::Walk(walk) => is_no_camera(walk.node),
            _ => false,
        }
    }

    /// Whether the scene may come to look different because of it. A clip that loops on the spot does not count.
    pub(super) fn moves_a_node(&self) -> bool {
        match self {
            ActionKind::Tween(tween) => matches!(tween.object, Some(Object::Node(_))),
            ActionKind::Clip(play) => play.root_motion || !play.looped,
            ActionKind::Follow(_) | ActionKind::Walk(_) | ActionKind::Reach(_) => true,
            _ => false,
        }
    }

    /// The node whose pose it writes as soon as it is moved on.
    pub(super) fn posed_node(&self) -> Option<NodeId> {
        match self {
            ActionKind::Follow(follower) => Some(follower.node),
            ActionKind::Walk(walk) => Some(walk.node),
            ActionKind::Tween(tween) => tween.posed_node(),
            _ => None,
        }
    }

    /// A sound, or a line's voice.
    pub(super) fn sound(&self) -> Option<&SoundPlay> {
        match self {
            ActionKind::Sound(play) => Some(play),
            ActionKind::Line(line) => line.voice.as_ref(),
            _ => None,
        }
    }

    /// The slots that it takes when it begins.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            ActionKind::Tween(tween) => tween.slots(),
            ActionKind::Follow(follower) => vec![Slot::Follow(follower.node)],
            ActionKind::Clip(play) => vec![play.slot()],
            ActionKind::Walk(walk) => Slot::pose_of(walk.node).into(),
            ActionKind::Reach(reach) => vec![Slot::Reach(reach.model, reach.bone.clone())],
            ActionKind::Overlay(overlay) => vec![Slot::Overlay(overlay.name())],
            ActionKind::Sound(_)
            | ActionKind::Line(_)
            | ActionKind::Impulse(_)
            | ActionKind::Transition(_)
            | ActionKind::Script => Vec::new(),
        }
    }
}
