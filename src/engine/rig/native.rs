//! What a stage that is written in Rust must say about itself.

use std::fmt::Debug;

use glam::DVec3;

use super::StageContext;
use crate::engine::error::Result;
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Target, Value};

/// The implementing type holds the stage's options, and nothing else.
pub trait Native: Clone + Debug + PartialEq + 'static {
    /// What it carries from one tick to the next. A save copies this whole, so it must hold no ids.
    type Memory: Copy + Debug + Default + PartialEq + 'static;

    fn name(&self) -> &'static str;

    /// Its options. Constructors, Lua, tweens, saves and the inspector all work from these.
    fn settings(&self) -> &'static [Setting<Self>];

    /// Moves the camera by one tick. A stage whose target has been destroyed leaves it where it is.
    fn run(&self, rig: &mut StageContext, memory: &mut Self::Memory) -> Result<()>;

    fn about(&self) -> About<'_> {
        About::default()
    }

    /// A stage that remembers nothing can serve several cameras.
    fn has_memory(&self) -> bool {
        size_of::<Self::Memory>() > 0
    }

    /// Where its actors were when it last ran, if it frames any.
    fn framed(&self, _: &Self::Memory) -> Option<Framed> {
        None
    }

    /// What must hold among the options that it was made with.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// What a stage depends on, and what it means the picture to be of.
#[derive(Debug, Clone, Copy, Default)]
pub struct About<'a> {
    pub target: Option<Target>,
    /// The way from the target to the subject, in the target's own axes.
    pub offset: DVec3,
    /// The nodes that it frames. The first `shown` of them are meant to be seen.
    pub actors: &'a [NodeId],
    pub shown: usize,
    /// Whether it is a shot of their faces rather than of their bodies.
    pub is_close: bool,
    /// Whether it is a shot that looks for a clear framing as it goes live.
    pub avoids: bool,
    /// For a shot of a pair, the actor on the left of the picture and the one on the right.
    pub left_to_right: Option<[NodeId; 2]>,
    /// Whether it would as soon show that pair the other way round.
    pub may_swap: bool,
    /// The cameras that it reads. They run before it, and it gets their states as [`Rig::sources`].
    pub cameras: &'a [NodeId],
    /// Whether it only keeps the camera's subject in sight, and so has no say in what that is.
    pub guards: bool,
    /// Whether it turns the camera to its target, which leaves no room for an `aim`.
    pub aims: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Framed {
    pub centre: DVec3,
    /// In a shot that gives each of two actors a place on screen, the left one's eyes.
    pub left: Option<DVec3>,
}

/// One option of the stage `S`. `set` gets a value that is already of the right kind.
pub struct Setting<S> {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether a constructor must be given it.
    pub is_needed: bool,
    pub get: fn(&S, &Scene) -> Value,
    pub set: fn(&mut S, &Scene, &Value) -> Result<()>,
}

pub const fn needed<S>(setting: Setting<S>) -> Setting<S> {
    Setting { is_needed: true, ..setting }
}

/// A setting that is the field of the same name. The last argument, if given, makes the field's value from a script's.
macro_rules! setting {
    ($field:ident, $kind:expr) => {
        setting!($field, $kind, |_, value| value.to())
    };
    ($field:ident, $kind:expr, |$scene:pat_param, $value:ident| $parse:expr) => {
        $crate::engine::rig::Setting {
            name: stringify!($field),
            kind: $kind,
            is_needed: false,
            get: |stage, _| $crate::engine::value::Plain::value(&stage.$field),
            set: |stage, $scene, $value| {
                stage.$field = $parse?;
                Ok(())
            },
        }
    };
}

pub(super) use setting;
