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
    type Memory: Clone + Debug + Default + PartialEq + 'static;

    /// Scripts make it as `rigs.NAME` or `shots.NAME`.
    fn name(&self) -> &'static str;

    /// Its options. Constructors, Lua, tweens, saves and the inspector all work from these.
    fn settings(&self) -> &'static [Setting<Self>];

    /// Moves the camera by one tick. A stage whose target has been destroyed leaves it where it is.
    fn run(&self, context: &mut StageContext, memory: &mut Self::Memory) -> Result<()>;

    fn info(&self) -> StageInfo<'_> {
        StageInfo::default()
    }

    /// A stage that remembers nothing can serve several cameras.
    fn has_memory(&self) -> bool {
        size_of::<Self::Memory>() > 0
    }

    /// Whether it may be left out while nothing shows or reads its camera, and begin again with no damping.
    fn can_sleep(&self) -> bool {
        false
    }

    /// Where its actors were when it last ran, if it frames any.
    fn framed(&self, _: &Self::Memory) -> Option<FramedPoints> {
        None
    }

    /// Refuses a combination of options that makes no sense. It is called once, when the stage is made.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// What the rest of the engine needs to know of a stage: what it depends on, and what it means the picture to be of.
#[derive(Debug, Clone, Copy, Default)]
pub struct StageInfo<'a> {
    pub target: Option<Target>,
    /// From the target to the subject, in the target's own axes.
    pub offset: DVec3,
    /// The nodes that it frames.
    pub actors: &'a [NodeId],
    /// How many of those, from the first, are meant to be seen. The actor whose shoulder is looked over is not.
    pub shown_count: usize,
    /// Whether it is a shot of their faces rather than of their bodies.
    pub is_close: bool,
    /// Whether it is a shot that looks for a clear framing as it goes live.
    pub avoids: bool,
    /// For a shot of a pair, the actor on the left of the picture and the one on the right.
    pub left_to_right: Option<[NodeId; 2]>,
    /// Whether it is free to show that pair the other way round.
    pub may_swap: bool,
    /// The cameras that it reads. They run before it, and it gets their states as [`StageContext::sources`].
    pub cameras: &'a [NodeId],
    /// Whether it only keeps the camera's subject in sight, and so has no say in what that subject is.
    pub follows_subject: bool,
    /// Whether it turns the camera to its target, so that the camera cannot also have an `aim`.
    pub aims: bool,
}

/// Where the actors that a stage frames were, when it last ran.
#[derive(Debug, Clone, Copy)]
pub struct FramedPoints {
    /// The point that the picture is of.
    pub centre: DVec3,
    /// In a shot that gives each of two actors a place on screen, the left one's eyes.
    pub left: Option<DVec3>,
}

/// One option of the stage `S`.
pub struct Setting<S> {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether a constructor must be given it.
    pub is_required: bool,
    pub get: fn(&S, &Scene) -> Value,
    /// It gets a value that is already of the right kind.
    pub set: fn(&mut S, &Scene, &Value) -> Result<()>,
}

impl<S> Setting<S> {
    /// Sets the option from a script's value.
    pub fn apply(&self, stage: &mut S, scene: &Scene, value: &Value) -> Result<()> {
        (self.set)(stage, scene, &self.kind.coerce(value)?)
    }
}

pub const fn required<S>(setting: Setting<S>) -> Setting<S> {
    Setting { is_required: true, ..setting }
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
            is_required: false,
            get: |stage, _| $crate::engine::value::Plain::value(&stage.$field),
            set: |stage, $scene, $value| {
                stage.$field = $parse?;
                Ok(())
            },
        }
    };
}

pub(crate) use setting;
