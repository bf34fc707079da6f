//! What a sequence has sent, so that a game hears of each thing once however a save has moved it.

use std::collections::BTreeMap;

use crate::engine::mail::{Message, Sent};
use crate::engine::value::Text;

#[derive(Debug, Clone, Default)]
pub struct Story {
    /// The sequence that has begun and not ended.
    open: Option<Text>,
    /// For each kind of message and each name: when it first came, how often, and its latest message.
    told: BTreeMap<(u8, Text), (usize, u64, Sent)>,
}

/// Messages of different kinds may have the same name.
fn key(sent: &Sent) -> (u8, Text) {
    let kind = match sent.message {
        Message::Emit(_) | Message::Begin | Message::End => 0,
        Message::Marker { .. } => 1,
        Message::Sound { .. } => 2,
        Message::Say { .. } => 3,
    };
    (kind, sent.name.clone())
}

impl Story {
    pub fn add(&mut self, sent: &Sent) {
        match sent.message {
            Message::Begin => *self = Story { open: Some(sent.name.clone()), told: BTreeMap::new() },
            Message::End => self.open = None,
            _ if sent.in_sequence => {
                let order = self.told.len();
                let (order, count) = self.told.get(&key(sent)).map_or((order, 0), |(order, count, _)| (*order, *count));
                self.told.insert(key(sent), (order, count + 1, sent.clone()));
            }
            _ => {}
        }
    }

    fn count(&self, sent: &Sent) -> u64 {
        self.told.get(&key(sent)).map_or(0, |(_, count, _)| *count)
    }
}

/// What a game has been told, beside what the live run has sent. After a save, the two can differ.
#[derive(Debug, Default)]
pub struct Teller {
    told: Story,
    sent: Story,
}

impl Teller {
    /// Whether the game has yet to hear of this. It has heard already if a save has moved it to later.
    pub fn is_news(&mut self, sent: &Sent) -> bool {
        self.sent.add(sent);
        let is_bound = matches!(sent.message, Message::Begin | Message::End);
        let is_news = is_bound || !sent.in_sequence || self.sent.count(sent) > self.told.count(sent);
        if is_news {
            self.told.add(sent);
        }
        is_news
    }

    /// Takes up the story of the run that a save has put in place. Returns what the save has moved into the past.
    pub fn catch_up(&mut self, story: &Story, playing: Option<&Text>) -> Vec<Sent> {
        let bound = |name: &Text, message| Sent { name: name.clone(), message, in_sequence: true };
        let mut missed = Vec::new();
        let is_same = self.told.open.as_ref() == playing;
        if let Some(name) = playing.filter(|_| !is_same) {
            missed.extend(
                self.told.open.iter().map(|open| bound(open, Message::End)).chain([bound(name, Message::Begin)]),
            );
            missed.iter().for_each(|sent| self.told.add(sent));
        }
        let mut passed: Vec<_> =
            story.told.values().filter(|(_, count, sent)| *count > self.told.count(sent)).collect();
        passed.sort_by_key(|(order, ..)| *order);
        for entry @ (_, _, sent) in passed.into_iter().filter(|_| self.told.open.is_some()) {
            self.told.told.insert(key(sent), entry.clone());
            let mut sent = sent.clone();
            if let Message::Sound { skipped, .. } | Message::Say { skipped, .. } = &mut sent.message {
                *skipped = true;
            }
            missed.push(sent);
        }
        if playing.is_none() {
            missed.extend(self.told.open.take().map(|open| bound(&open, Message::End)));
        }
        self.sent = story.clone();
        missed
    }
}
