//! The queues of what the world has to tell the script and a game.
//!
//! No Lua runs while the world is borrowed, so the world cannot call the script itself.

use crate::engine::actions::SoundState;
use crate::engine::counterparts::Counterparts;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, NodeId, StageId, Text, Value, ViewId};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Messages {
    /// The script's host takes these as soon as the world is no longer borrowed.
    pub for_host: Vec<HostMessage>,
    /// The script's handlers are called with these, at two points in each tick.
    pub for_handlers: Vec<HandlerEvent>,
    /// These are taken after each step, for a game and for trace lines.
    pub for_game: Vec<GameMessage>,
}

/// Something that the script's host must do, because the world cannot.
#[derive(Debug, Clone, PartialEq)]
pub enum HostMessage {
    /// Write a tween's plain table: the tween, the key and the new value.
    Write(ActionId, Value, Value),
    /// Copy a Lua stage's options into Lua, as they have changed.
    Options(StageId),
    /// Put a Lua stage's state back to how it began.
    Reset(StageId),
    /// Show the user something that is no error.
    Note(String),
    /// Report an absent file, such as a take that has yet to be recorded. Play goes on, but no output is made.
    MissingFile(Error),
}

/// An event that a script can handle with `director.on`.
#[derive(Debug, Clone, PartialEq)]
pub enum HandlerEvent {
    /// A view has gone to a camera.
    Cut(NodeId, ViewId),
    Marker(Text),
    /// A line of dialogue has begun.
    Line(ActionId),
    /// The sequence of this name has ended.
    End(Text),
}

#[derive(Debug, Clone, PartialEq)]
pub struct GameMessage {
    /// The name of the event, the marker or the sequence; the sound's file; or the line's id.
    pub name: Text,
    pub message: Message,
    /// Whether it is part of the playing sequence, so that a replay of that would send it again.
    pub in_sequence: bool,
}

/// What a game is told. `skipped` is set for what happens while a sequence is being skipped.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    /// The value given to `game.emit`.
    Emit(serde_json::Value),
    Marker {
        skipped: bool,
    },
    Sound {
        sounding: SoundState,
        skipped: bool,
    },
    Say {
        actor: Text,
        text: Text,
        voice: Option<Text>,
        length: Time,
        skipped: bool,
    },
    /// A sequence has begun, or ended.
    Begin,
    End,
}

impl Messages {
    /// Queues a message for the game. Returns whether there was room for it.
    pub fn send(&mut self, name: Text, message: Message, in_sequence: bool) -> bool {
        let has_room = self.for_game.len() < limits::SENT_PER_STEP || matches!(message, Message::Begin | Message::End);
        if has_room {
            self.for_game.push(GameMessage { name, message, in_sequence });
        }
        has_room
    }

    pub fn note(&mut self, note: String) {
        self.for_host.push(HostMessage::Note(note));
    }

    pub fn report_missing_file(&mut self, error: Error) {
        self.for_host.push(HostMessage::MissingFile(error));
    }

    /// The new script's handlers get the events that the old one's had yet to get.
    pub fn merge(&mut self, running: &Messages, counterparts: &Counterparts) {
        // The host's messages are about the old Lua state, and so are dropped.
        let Messages { for_host: _, for_handlers: events, for_game: messages } = running;
        self.for_handlers = events.iter().filter_map(|event| event.carried(counterparts)).collect();
        self.for_game = messages.clone();
    }
}

impl HandlerEvent {
    /// The same event after a save. None if what it is about is gone.
    fn carried(&self, counterparts: &Counterparts) -> Option<HandlerEvent> {
        Some(match self {
            HandlerEvent::Cut(camera, view) => HandlerEvent::Cut(counterparts.id(*camera)?, counterparts.id(*view)?),
            HandlerEvent::Line(line) => HandlerEvent::Line(counterparts.id(*line)?),
            HandlerEvent::Marker(_) | HandlerEvent::End(_) => self.clone(),
        })
    }
}
