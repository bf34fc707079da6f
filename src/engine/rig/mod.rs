//! The native rig stages and the shot solvers. Each moves one camera by one tick.
//!
//! A stage is one file with a type that implements [`Native`], a line in [`NATIVE`], and its entry in `scripts/types`.

mod arm;
mod avoid;
mod compose;
mod confine;
mod context;
mod dolly_zoom;
mod follow;
mod frame;
mod group;
mod handheld;
mod lock_on;
mod lookahead;
mod mix;
mod native;
mod scripted;
mod shot;
mod stage;
mod track;
mod zones;

pub use context::{StageContext, correct};
pub use native::{About, Framed};
use native::{Native, Setting, needed, setting};
pub use scripted::Scripted;
pub use shot::{Framing, ShotSize, ShotStage, WIDEST};
pub use stage::Stage;

/// Each makes a stage with its default options. Scripts get it as `rigs.NAME`.
pub const NATIVE: &[fn() -> Stage] = &[
    Stage::blank::<arm::Arm>,
    Stage::blank::<avoid::Avoid>,
    Stage::blank::<compose::Compose>,
    Stage::blank::<confine::Confine>,
    Stage::blank::<dolly_zoom::DollyZoom>,
    Stage::blank::<follow::Follow>,
    Stage::blank::<frame::Frame>,
    Stage::blank::<group::Group>,
    Stage::blank::<handheld::Handheld>,
    Stage::blank::<lock_on::LockOn>,
    Stage::blank::<mix::Mix>,
    Stage::blank::<track::Track>,
];
