//! Whatever takes time. Each action counts from the exact moment that began it, so waits never drift.

use glam::DVec3;

use super::clips::ClipPlay;
use super::follower::Follower;
use super::tween::Tween;
use super::{Line, Reach, SoundPlay, Walk};
use crate::engine::clock::Clock;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::screen::Overlay;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Object, Text, ViewId};

#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub work: Work,
    /// None for one with no end, or whose work decides it.
    pub length: Option<Time>,
    pub elapsed: Time,
    /// The moment up to which `elapsed` is counted.
    pub counted: Time,
    pub paused: bool,
    pub ended: Option<Time>,
    /// Whether it was stopped for good. A follower that has merely arrived can be sent back.
    pub cancelled: bool,
    /// Whether an error has turned it off, in a game. Only a handler is ever left so.
    pub has_failed: bool,
    pub in_sequence: bool,
    /// The `file:line` that began it, for those that can fail later.
    pub source: SourceLine,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Work {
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

/// A shake that fades with time, and with distance if it has a place.
#[derive(Debug, Clone, PartialEq)]
pub struct Impulse {
    pub position: Option<DVec3>,
    pub strength: f64,
    /// Metres at which it is half as strong.
    pub radius: f64,
}

/// The place that only one action can have at a time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Property(Object, Text),
    /// A walk has this place too.
    Follow(NodeId),
    Clip(NodeId),
    /// These two are on a model, at the bone of that name.
    Mask(NodeId, Text),
    Reach(NodeId, Text),
    Overlay(&'static str),
}

impl Slot {
    /// The node that its action moves.
    pub fn node(&self) -> Option<NodeId> {
        match self {
            Slot::Property(Object::Node(id) | Object::Morphs(id), _) => Some(*id),
            Slot::Follow(id) | Slot::Clip(id) | Slot::Mask(id, _) | Slot::Reach(id, _) => Some(*id),
            Slot::Property(..) | Slot::Overlay(_) => None,
        }
    }
}

impl Work {
    /// Whether it keeps the world's time, and not the screen's.
    fn is_worldly(&self, scene: &Scene) -> bool {
        let node = match self {
            Work::Clip(_) | Work::Reach(_) | Work::Tween(Tween { object: Some(Object::Morphs(_)), .. }) => return true,
            Work::Tween(Tween { object: Some(Object::Node(node)), .. }) => *node,
            Work::Follow(follower) => follower.node,
            Work::Walk(walk) => walk.node,
            _ => return false,
        };
        scene.camera(node).is_none()
    }

    /// Its own seconds for each of the screen's, in the present tick.
    pub fn pace(&self, scene: &Scene, clock: &Clock) -> f64 {
        if clock.pace() != 1.0 && self.is_worldly(scene) { clock.pace() } else { 1.0 }
    }

    /// A sound, or a line's voice.
    pub fn sound(&self) -> Option<&SoundPlay> {
        match self {
            Work::Sound(play) => Some(play),
            Work::Line(line) => line.voice.as_ref(),
            _ => None,
        }
    }

    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Work::Tween(tween) => tween.slots(),
            Work::Follow(follower) => vec![Slot::Follow(follower.node)],
            Work::Clip(ClipPlay { model, mask: Some(bone), .. }) => vec![Slot::Mask(*model, bone.clone())],
            Work::Clip(playback) => vec![Slot::Clip(playback.model)],
            Work::Walk(walk) => {
                let pose = ["position", "rotation"].map(|name| Slot::Property(Object::Node(walk.node), name.into()));
                [Slot::Follow(walk.node)].into_iter().chain(pose).collect()
            }
            Work::Reach(reach) => vec![Slot::Reach(reach.model, reach.bone.clone())],
            Work::Overlay(overlay) => vec![Slot::Overlay(overlay.name())],
            _ => Vec::new(),
        }
    }
}

impl Action {
    pub fn share(&self) -> f64 {
        self.length.map_or(0.0, |length| self.elapsed.share_of(length))
    }

    /// The time that it has left if nothing changes, or None if it would never end.
    fn remaining(&self, scene: &Scene) -> Option<Time> {
        let seconds = match &self.work {
            Work::Follow(follower) => follower.remaining(scene)?,
            Work::Clip(playback) => playback.remaining()?,
            _ => return Some(self.length? - self.elapsed),
        };
        // These add up fractions, whose rounding must not push an end past the tick that it is meant for.
        let end = self.counted + Time::from_seconds(seconds);
        let tick = Time::of_tick((end - Time::from_seconds(1e-7)).tick());
        Some(if (tick - end).seconds().abs() < 1e-7 { tick.max(self.counted) } else { end } - self.counted)
    }

    /// The moment at which it ended or is due to. While the world is frozen, what keeps its time is never due.
    pub fn end(&self, scene: &Scene, clock: &Clock) -> Option<Time> {
        self.ended.or_else(|| {
            let left = self.remaining(scene).filter(|_| !self.paused)?;
            let pace = self.work.pace(scene, clock);
            let left = if left == Time::ZERO { left } else { (pace > 0.0).then(|| left.scaled(1.0 / pace))? };
            Some(self.counted + left)
        })
    }
}
