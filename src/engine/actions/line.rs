//! A line of dialogue: who says it, its words and its voice.

use std::ops::Range;

use super::sound::SoundPlay;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, NodeId, Text};

/// A line with no voice lasts for as long as it takes to notice its subtitle and to read it.
const NOTICING_SECONDS: f64 = 0.5;
const CHARACTERS_PER_SECOND: f64 = 15.0;
const SHORTEST_READING_SECONDS: f64 = 1.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// None if a save has taken the actor away.
    pub actor: Option<NodeId>,
    /// The actor's name.
    pub speaker: Text,
    /// What its voice is stored under, and what an edit knows it by.
    pub id: Text,
    pub text: Text,
    pub voice: Option<SoundPlay>,
}

/// The beginning of a line, as a timeline needs it.
#[derive(Debug, Clone, PartialEq)]
pub struct BegunLine {
    pub action: ActionId,
    pub actor: NodeId,
    pub speaker: Text,
    pub id: Text,
    pub text: Text,
    /// When it will be said, if nothing interrupts it.
    pub span: Range<Time>,
}

impl Line {
    /// How long it lasts if the script does not say.
    pub fn default_length(&self) -> Time {
        if let Some(voice) = &self.voice {
            return voice.sound.length();
        }
        let reading = NOTICING_SECONDS + self.text.chars().count() as f64 / CHARACTERS_PER_SECOND;
        Time::from_seconds(reading.max(SHORTEST_READING_SECONDS))
    }
}
