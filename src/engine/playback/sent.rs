//! Counts the messages that a sequence has sent, so that a game gets each one once, however a save has moved it.

use std::collections::BTreeMap;

use crate::engine::messages::{GameMessage, Message};
use crate::engine::value::Text;

/// The messages of the last sequence.
#[derive(Debug, Clone, Default)]
pub struct SequenceMessages {
    /// The sequence that has begun and not ended.
    playing: Option<Text>,
    tallies: BTreeMap<MessageKey, Tally>,
}

/// Messages of different kinds may have the same name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct MessageKey {
    kind: MessageKind,
    name: Text,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum MessageKind {
    Emit,
    Marker,
    Sound,
    Say,
}

/// The messages of one kind and name.
#[derive(Debug, Clone)]
struct Tally {
    /// How many other keys had come before the first of them.
    order: usize,
    count: u64,
    latest: GameMessage,
}

impl MessageKey {
    fn of(sent: &GameMessage) -> MessageKey {
        let kind = match sent.message {
            Message::Emit(_) | Message::Begin | Message::End => MessageKind::Emit,
            Message::Marker { .. } => MessageKind::Marker,
            Message::Sound { .. } => MessageKind::Sound,
            Message::Say { .. } => MessageKind::Say,
        };
        MessageKey { kind, name: sent.name.clone() }
    }
}

impl SequenceMessages {
    pub fn add(&mut self, sent: &GameMessage) {
        match sent.message {
            Message::Begin => *self = SequenceMessages { playing: Some(sent.name.clone()), tallies: BTreeMap::new() },
            Message::End => self.playing = None,
            _ if sent.in_sequence => {
                let key = MessageKey::of(sent);
                let earlier = self.tallies.get(&key);
                let order = earlier.map_or(self.tallies.len(), |tally| tally.order);
                let count = earlier.map_or(0, |tally| tally.count) + 1;
                self.tallies.insert(key, Tally { order, count, latest: sent.clone() });
            }
            _ => {}
        }
    }

    /// How many messages of the same kind and name have come.
    fn count(&self, sent: &GameMessage) -> u64 {
        self.tallies.get(&MessageKey::of(sent)).map_or(0, |tally| tally.count)
    }
}

/// What a game has been given, beside what the live run has sent. After a save, the two can differ.
#[derive(Debug, Default)]
pub struct DeliveredMessages {
    delivered: SequenceMessages,
    sent_by_run: SequenceMessages,
}

impl DeliveredMessages {
    /// Counts a message of the live run's, and returns whether the game is to get it.
    ///
    /// The game has had it already if a save has moved it to later.
    pub fn admit(&mut self, sent: &GameMessage) -> bool {
        self.sent_by_run.add(sent);
        let is_counted = sent.in_sequence && !matches!(sent.message, Message::Begin | Message::End);
        let is_repeat = is_counted && self.sent_by_run.count(sent) <= self.delivered.count(sent);
        if !is_repeat {
            self.delivered.add(sent);
        }
        !is_repeat
    }

    /// Reconciles the messages already delivered with those of a reloaded run, in which `playing` plays.
    ///
    /// Returns the messages that the save has moved into the past, which the game would otherwise miss.
    pub fn reconcile(&mut self, reloaded: &SequenceMessages, playing: Option<&Text>) -> Vec<GameMessage> {
        let mut missed = Vec::new();
        if let Some(name) = playing
            && self.delivered.playing.as_ref() != Some(name)
        {
            self.end_sequence(&mut missed);
            let begin = GameMessage { name: name.clone(), message: Message::Begin, in_sequence: true };
            self.delivered.add(&begin);
            missed.push(begin);
        }
        if self.delivered.playing.is_some() {
            self.deliver_passed(reloaded, &mut missed);
        }
        if playing.is_none() {
            self.end_sequence(&mut missed);
        }
        self.sent_by_run = reloaded.clone();
        missed
    }

    /// Ends the sequence that the game takes to be playing, if there is one.
    fn end_sequence(&mut self, missed: &mut Vec<GameMessage>) {
        if let Some(name) = self.delivered.playing.take() {
            missed.push(GameMessage { name, message: Message::End, in_sequence: true });
        }
    }

    /// Delivers the latest message of each key that the reloaded run has sent more often than the game has had it.
    fn deliver_passed(&mut self, reloaded: &SequenceMessages, missed: &mut Vec<GameMessage>) {
        let is_ahead = |tally: &&Tally| tally.count > self.delivered.count(&tally.latest);
        let mut passed: Vec<&Tally> = reloaded.tallies.values().filter(is_ahead).collect();
        passed.sort_by_key(|tally| tally.order);
        for tally in passed {
            self.delivered.tallies.insert(MessageKey::of(&tally.latest), tally.clone());
            let mut sent = tally.latest.clone();
            // Its start has passed, so the game must not play it from there.
            if let Message::Sound { skipped, .. } | Message::Say { skipped, .. } = &mut sent.message {
                *skipped = true;
            }
            missed.push(sent);
        }
    }
}
