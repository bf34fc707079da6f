//! Begins the actions that change what lies over the picture, and says which subtitles show.

use super::World;
use crate::engine::actions::ActionKind;
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::screen::{CaptionKind, Overlay, Subtitle};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, Color, Text};

impl World {
    /// With no `color`, it keeps the one that shows, or else is black.
    pub fn fade(&mut self, opacity: f64, length: Time, color: Option<Color>) -> Result<ActionId> {
        self.start_overlay(Overlay::fade(self.screen.overlays.fade, opacity, color), length)
    }

    /// With no `aspect`, the bars slide out.
    pub fn letterbox(&mut self, aspect: Option<f64>, length: Time) -> Result<ActionId> {
        self.start_overlay(Overlay::letterbox(self.screen.safe(), aspect), length)
    }

    pub fn caption(&mut self, kind: CaptionKind, text: Text, length: Time) -> Result<ActionId> {
        self.start_overlay(Overlay::Caption(kind, text), length)
    }

    fn start_overlay(&mut self, overlay: Overlay, length: Time) -> Result<ActionId> {
        self.start(ActionKind::Overlay(overlay), Some(length))
    }

    /// The subtitles on screen, from the top down.
    pub fn subtitles(&self) -> impl Iterator<Item = Subtitle> {
        self.screen.overlays.subtitles()
    }

    /// Where the script began one of those.
    pub fn source_of_subtitle(&self, subtitle: &Subtitle) -> SourceLine {
        self.actions.source_of_subtitle(subtitle)
    }
}
