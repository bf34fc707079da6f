//! Writing back: the smallest patch of a script's source that gives something another value.
//!
//! A run's source map gives the line that made a thing. The syntax tree gives the literal on that line, and a
//! [`Writer`] plans a [`Patch`] of it. A [`PatchCheck`] then runs the new text, to show that nothing else has changed.

mod cuts;
mod kept;
mod lengths;
mod literal;
mod options;
mod parser;
mod patch;
mod patch_check;
mod relevance;
mod source;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;
mod writer;

pub use kept::KeptCode;
pub use literal::Literal;
pub use options::{Change, OptionsEdit};
pub use patch::{Patch, changed_since_read};
pub use patch_check::PatchCheck;
pub use source::line_number;
pub use writer::Writer;
