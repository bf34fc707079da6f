//! The native stages of a camera's rig. Each moves one camera by one tick.
//!
//! A stage is one file with a type that implements [`Native`], a line in [`NATIVE`], and its entry in `scripts/types`.

mod arm;
pub mod avoid;
mod compose;
mod confine;
mod context;
mod dolly_zoom;
pub mod fit;
mod follow;
mod frame;
mod group;
mod handheld;
mod lock_on;
mod lookahead;
mod mix;
mod native;
mod scripted;
mod stage;
mod track;
mod zones;

pub use avoid::AvoidLog;
pub use context::{StageContext, TargetPoint, correct};
use native::required;
pub(crate) use native::setting;
pub use native::{FramedPoints, StageInfo};
pub use native::{Native, Setting};
pub use scripted::{DeclaredOption, Scripted};
pub use stage::Stage;

/// Each makes a stage with its default options. Scripts get it as `rigs.NAME`.
pub const NATIVE: &[fn() -> Stage] = &[
    Stage::with_defaults::<arm::Arm>,
    Stage::with_defaults::<avoid::Avoid>,
    Stage::with_defaults::<compose::Compose>,
    Stage::with_defaults::<confine::Confine>,
    Stage::with_defaults::<dolly_zoom::DollyZoom>,
    Stage::with_defaults::<follow::Follow>,
    Stage::with_defaults::<frame::FrameStage>,
    Stage::with_defaults::<group::Group>,
    Stage::with_defaults::<handheld::Handheld>,
    Stage::with_defaults::<lock_on::LockOn>,
    Stage::with_defaults::<mix::Mix>,
    Stage::with_defaults::<track::Track>,
];
