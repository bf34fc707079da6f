//! What the world has to tell the script, since no Lua runs while the world is borrowed, and what it sends to a game.

use crate::engine::actions::Sounding;
use crate::engine::error::Error;
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::value::{ActionId, NodeId, StageId, Text, Value, ViewId};
use crate::engine::world::Merge;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mail {
    /// Taken as soon as the world is let go.
    pub news: Vec<News>,
    /// Given to the script's handlers, at the next of the tick's two moments for that.
    pub announcements: Vec<Announcement>,
    /// For the game, and for trace lines. Taken after each step.
    pub outbox: Vec<Sent>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum News {
    /// A tween's new value for a key of its plain table.
    Write(ActionId, Value, Value),
    /// A Lua stage's options have changed.
    Options(StageId),
    /// A Lua stage's state must go back to how it began.
    Reset(StageId),
    /// Something for the user to read that is no error.
    Note(String),
    /// A file is absent, such as a take that has yet to be recorded. Play goes on with a note, but no output is made.
    MissingFile(Error),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Announcement {
    Cut(NodeId, ViewId),
    Marker(Text),
    Line(ActionId),
    End(Text),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
    pub name: Text,
    pub message: Message,
    /// Whether it is part of the playing sequence, so that a replay of that would send it again.
    pub in_sequence: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    Emit(serde_json::Value),
    Marker {
        skipped: bool,
    },
    /// It is sent under its file's name, and a line under its id.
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
    Begin,
    End,
}

impl Mail {
    /// Returns whether there was room for it.
    pub fn send(&mut self, name: Text, message: Message, in_sequence: bool) -> bool {
        let has_room = self.outbox.len() < limits::SENT_PER_STEP || matches!(message, Message::Begin | Message::End);
        self.outbox.extend(has_room.then_some(Sent { name, message, in_sequence }));
        has_room
    }

    pub fn note(&mut self, note: String) {
        self.news.push(News::Note(note));
    }

    pub fn miss_file(&mut self, error: Error) {
        self.news.push(News::MissingFile(error));
    }

    pub fn miss_take(&mut self, error: Error) {
        self.miss_file(Error::Invalid(format!("{error} (a take is empty until it is recorded)")));
    }
}

impl Merge<'_> {
    /// The new script hears what the old one had yet to hear. News is about the old Lua state, and so is dropped.
    pub fn merge_mail(&mut self) {
        let Mail { news: _, announcements, outbox } = &self.running.mail;
        let carried = announcements.iter().filter_map(|announcement| match announcement {
            Announcement::Cut(camera, view) => Some(Announcement::Cut(self.id(*camera)?, self.id(*view)?)),
            Announcement::Line(line) => self.id(*line).map(Announcement::Line),
            Announcement::Marker(_) | Announcement::End(_) => Some(announcement.clone()),
        });
        (self.result.mail.announcements, self.result.mail.outbox) = (carried.collect(), outbox.clone());
    }
}
