//! Who is speaking, and which of the lines are subtitled.

use super::Actions;
use super::action::{Action, ActionKind};
use super::line::Line;
use super::slot::Slot;
use crate::engine::screen::{CaptionKind, Subtitle};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId};

/// A line that has begun and not ended. It may be paused.
pub struct LineUnderWay<'a> {
    pub id: ActionId,
    pub action: &'a Action,
    pub line: &'a Line,
}

impl Actions {
    /// Newest first.
    fn lines_under_way(&self) -> impl Iterator<Item = LineUnderWay<'_>> {
        let lines = self.lines.iter().rev().filter_map(|id| Some((*id, self.action(*id)?)));
        lines.filter_map(|(id, action)| match &action.kind {
            ActionKind::Line(line) if action.ended.is_none() => Some(LineUnderWay { id, action, line }),
            _ => None,
        })
    }

    /// The newest of the lines that an actor is saying.
    pub fn line_of(&self, actor: NodeId) -> Option<LineUnderWay<'_>> {
        self.lines_under_way().find(|saying| saying.line.actor == Some(actor))
    }

    pub fn is_speaking(&self, actor: NodeId) -> bool {
        self.line_of(actor).is_some()
    }

    /// The action that shows a plain subtitle or a title.
    pub fn caption_action(&self, kind: CaptionKind) -> Option<ActionId> {
        self.holder_of(&Slot::Overlay(kind.name()))
    }

    /// The lines that are being said, newest first. A plain subtitle hides those that began before it.
    pub fn subtitled_lines(&self) -> impl Iterator<Item = Subtitle> {
        let plain = self.caption_action(CaptionKind::Subtitle).filter(|id| self.active.binary_search(id).is_ok());
        let newer = self.lines_under_way().take_while(move |saying| plain.is_none_or(|plain| saying.id > plain));
        newer.map(|saying| Subtitle { text: saying.line.text.clone(), speaker: Some(saying.line.speaker.clone()) })
    }

    /// Where the script began a subtitle that is on screen.
    pub fn source_of_subtitle(&self, subtitle: &Subtitle) -> SourceLine {
        let id = match &subtitle.speaker {
            None => self.caption_action(CaptionKind::Subtitle),
            Some(speaker) => self.active().rev().find_map(|(id, action)| match &action.kind {
                ActionKind::Line(line) if line.text == subtitle.text && line.speaker == *speaker => Some(id),
                _ => None,
            }),
        };
        id.map(|id| self.source_of(id)).unwrap_or_default()
    }
}
