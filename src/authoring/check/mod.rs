//! `check`: a linter for cinematography. It watches the main view tick by tick, and needs no OpenGL.
//!
//! `rules/` judges one moment or one cut. A [`Checker`] applies those rules to each step of a run, `play.rs` drives one
//! such run, and `review.rs` chooses all the runs that a script needs.

mod checker;
mod finding;
mod mend;
mod play;
mod review;
mod rules;

pub use checker::Checker;
pub use finding::Finding;
pub use mend::Mender;
pub use play::{Extent, INPUT_WAIT_SECONDS, PlayEnding, PlayPlan, PlayReport};
pub use review::{CheckedPlay, ScriptReview};
