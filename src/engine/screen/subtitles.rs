//! Which lines show as subtitles.

use super::CaptionKind;
use crate::engine::actions::Slot;
use crate::engine::actions::Work;
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;
use crate::engine::world::World;

/// The most lines that show at once. Of a crowd that is larger, the newest do.
const MOST_LINES: usize = 16;
const PLAIN_SUBTITLE: Slot = Slot::Overlay("subtitle");

/// A line on screen, or a plain `director.subtitle`, which has no speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct Subtitle {
    pub text: Text,
    pub speaker: Option<Text>,
}

impl Subtitle {
    /// Their texts, one under another.
    pub fn joined(all: &[Subtitle]) -> Option<Text> {
        match all {
            [] => None,
            [only] => Some(only.text.clone()),
            several => Some(several.iter().map(|it| &*it.text).collect::<Vec<_>>().join("\n").into()),
        }
    }
}

impl World {
    /// Shows each line that is being said, unless a plain subtitle has begun since it did.
    pub fn show_lines(&mut self) {
        let plain = self.actions.holder_of(&PLAIN_SUBTITLE);
        let newer = self.actions.under_way().rev().take_while(|(id, _)| Some(*id) != plain);
        let lines = newer.filter_map(|(_, action)| match &action.work {
            Work::Line(line) if action.ended.is_none() => {
                Some(Subtitle { text: line.text.clone(), speaker: Some(line.speaker.clone()) })
            }
            _ => None,
        });
        let shown = &mut self.screen.overlays.lines;
        shown.clear();
        shown.extend(lines.take(MOST_LINES));
        shown.reverse();
        // A line with no words takes no row from those that have some.
        let has_words = |line: &Subtitle| !line.text.trim().is_empty();
        if shown.iter().any(has_words) {
            shown.retain(has_words);
        } else {
            shown.truncate(1);
        }
    }

    /// All that is on screen, from the top down.
    pub fn subtitles(&self) -> impl Iterator<Item = Subtitle> {
        let overlays = &self.screen.overlays;
        let plain = overlays.captions[CaptionKind::Subtitle as usize].as_ref().filter(|_| overlays.lines.is_empty());
        overlays.lines.iter().cloned().chain(plain.map(|(text, _)| Subtitle { text: text.clone(), speaker: None }))
    }

    /// The `file:line` that showed one of those.
    pub fn source_of_subtitle(&self, subtitle: &Subtitle) -> SourceLine {
        let action = match &subtitle.speaker {
            None => self.actions.holder_of(&PLAIN_SUBTITLE),
            Some(speaker) => self.actions.under_way().rev().find_map(|(id, action)| match &action.work {
                Work::Line(line) if line.text == subtitle.text && line.speaker == *speaker => Some(id),
                _ => None,
            }),
        };
        action.map(|id| self.actions.source_of(id)).unwrap_or_default()
    }
}
