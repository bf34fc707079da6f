//! [`Finding`]: one broken rule, with its time and its place in the source.

use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;
use crate::engine::views::Rule;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    /// For a rule about a cut, these two are equal.
    pub from: Time,
    pub to: Time,
    pub camera: Option<Text>,
    /// The sequence that was playing at `from`.
    pub sequence: Option<Text>,
    /// The shot's id in that sequence.
    pub shot: Option<Text>,
    /// The line that began the shot, or else that of the subtitle or the edit which is at fault.
    pub source: SourceLine,
    /// What is wrong, and what to try.
    pub message: String,
}

impl Finding {
    /// Whether it is about what a camera shows, and not about how long something lasts or when it comes.
    pub fn is_about_picture(&self) -> bool {
        !matches!(self.rule, Rule::ShortShot | Rule::SubtitleTooFast | Rule::MissingCue)
    }

    /// Whether two findings of one play are the same fault. Those of two shots in a row only touch, and so are not.
    pub fn is_same_fault(&self, other: &Finding) -> bool {
        self.rule == other.rule && (self.from == other.from || (self.from < other.to && other.from < self.to))
    }
}
