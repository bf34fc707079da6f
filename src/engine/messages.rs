//! The queues of what the world has to tell the script and a game.
//!
//! No Lua runs while the world is borrowed, so the world cannot call the script itself.

use crate::engine::actions::Sounding;
use crate::engine::counterparts::Counterparts;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, NodeId, StageId, Text, Value, ViewId};

#[deprecated(note = "RENAME Messages")]
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mail {
    /// The script's host takes these as soon as the world is no longer borrowed.
    #[deprecated(note = "RENAME for_host")]
    pub news: Vec<News>,
    /// The script's handlers are called with these, at two points in each tick.
    #[deprecated(note = "RENAME for_handlers")]
    pub announcements: Vec<Announcement>,
    /// These are taken after each step, for a game and for trace lines.
    #[deprecated(note = "RENAME for_game")]
    pub outbox: Vec<Sent>,
}

/// Something that the script's host must do, because the world cannot.
#[deprecated(note = "RENAME HostMessage")]
#[derive(Debug, Clone, PartialEq)]
pub enum News {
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
#[deprecated(note = "RENAME HandlerEvent")]
#[derive(Debug, Clone, PartialEq)]
pub enum Announcement {
    /// A view has gone to a camera.
    Cut(NodeId, ViewId),
    Marker(Text),
    /// A line of dialogue has begun.
    Line(ActionId),
    /// The sequence of this name has ended.
    End(Text),
}

#[deprecated(note = "RENAME GameMessage")]
#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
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
        sounding: Sounding,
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

impl Mail {
    /// Queues a message for the game. Returns whether there was room for it.
    pub fn send(&mut self, name: Text, message: Message, in_sequence: bool) -> bool {
        let has_room = self.outbox.len() < limits::SENT_PER_STEP || matches!(message, Message::Begin | Message::End);
        if has_room {
            self.outbox.push(Sent { name, message, in_sequence });
        }
        has_room
    }

    pub fn note(&mut self, note: String) {
        self.news.push(News::Note(note));
    }

    pub fn report_missing_file(&mut self, error: Error) {
        self.news.push(News::MissingFile(error));
    }

    /// The new script's handlers get the events that the old one's had yet to get.
    pub fn merge(&mut self, running: &Mail, counterparts: &Counterparts) {
        // The host's messages are about the old Lua state, and so are dropped.
        let Mail { news: _, announcements: events, outbox: messages } = running;
        self.announcements = events.iter().filter_map(|event| event.carried(counterparts)).collect();
        self.outbox = messages.clone();
    }
}

impl Announcement {
    /// The same event after a save. None if what it is about is gone.
    fn carried(&self, counterparts: &Counterparts) -> Option<Announcement> {
        Some(match self {
            Announcement::Cut(camera, view) => Announcement::Cut(counterparts.id(*camera)?, counterparts.id(*view)?),
            Announcement::Line(line) => Announcement::Line(counterparts.id(*line)?),
            Announcement::Marker(_) | Announcement::End(_) => self.clone(),
        })
    }
}
