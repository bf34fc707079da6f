//! Fades, the letterbox, subtitles and titles.

use glam::DVec2;

use super::{Screen, Subtitle};
use crate::engine::actions::Work;
use crate::engine::error::Result;
use crate::engine::math::{Time, smoothstep};
use crate::engine::screen::FrameOverlays;
use crate::engine::value::{ActionId, Color, Text};
use crate::engine::world::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptionKind {
    Subtitle,
    Title,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Overlay {
    Fade { from: Color, to: Color },
    Letterbox(Bars),
    Caption(CaptionKind, Text),
}

/// A letterbox on its way to an aspect ratio.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bars {
    /// The share of the picture that was left when it set out.
    from: DVec2,
    pub to: Option<f64>,
    weight: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Overlays {
    pub fade: Color,
    pub bars: Bars,
    pub captions: [Option<(Text, f64)>; 2],
    /// The lines that are being said, oldest first. They show in place of the plain subtitle.
    pub lines: Vec<Subtitle>,
    /// As the last tick left them.
    pub before: FrameOverlays,
}

impl Default for Overlays {
    fn default() -> Overlays {
        let fade = Color(glam::DVec4::ZERO);
        let before = FrameOverlays { fade, safe: DVec2::ONE, subtitle: None, title: None };
        Overlays {
            fade,
            bars: Bars { from: DVec2::ONE, to: None, weight: 1.0 },
            captions: [None, None],
            lines: Vec::new(),
            before,
        }
    }
}

impl Overlays {
    pub fn merge(&mut self, old: &Overlays, running: &Overlays) {
        // A caption shows for as long as its action, so it is carried with that.
        let Overlays { fade, bars, captions: _, lines, before } = running;
        self.lines.clone_from(lines);
        self.before.clone_from(before);
        if old.fade == self.fade {
            self.fade = *fade;
        }
        if old.bars.to == self.bars.to {
            self.bars = *bars;
        }
    }
}

impl Overlay {
    pub fn name(&self) -> &'static str {
        match self {
            Overlay::Fade { .. } => "fade",
            Overlay::Letterbox(_) => "letterbox",
            Overlay::Caption(CaptionKind::Subtitle, _) => "subtitle",
            Overlay::Caption(CaptionKind::Title, _) => "title",
        }
    }

    pub fn apply(&self, overlays: &mut Overlays, elapsed: Time, length: Time) {
        let weight = smoothstep(elapsed.share_of(length));
        match self {
            Overlay::Fade { from, to } => overlays.fade = Color(from.0.lerp(to.0, weight)),
            Overlay::Letterbox(bars) => overlays.bars = Bars { weight, ..*bars },
            Overlay::Caption(kind, text) => {
                let edge = elapsed.min(length - elapsed).seconds() / (length.seconds() / 5.0).min(0.5);
                let opacity = if *kind == CaptionKind::Title { smoothstep(edge) } else { 1.0 };
                overlays.captions[*kind as usize] = (elapsed < length).then(|| (text.clone(), opacity));
            }
        }
    }

    pub fn cancel(&self, overlays: &mut Overlays) {
        if let Overlay::Caption(kind, _) = self {
            overlays.captions[*kind as usize] = None;
        }
    }
}

impl World {
    /// With no colour it keeps the one that shows, or else is black.
    pub fn fade(&mut self, opacity: f64, length: Time, color: Option<Color>) -> Result<ActionId> {
        let now = self.screen.overlays.fade.0;
        let showing = self.screen.overlays.fade.0.w > 0.0;
        let to = color.map_or(if showing { now } else { Color::BLACK.0 }, |color| color.0).with_w(opacity);
        let from = if showing { now } else { to.with_w(0.0) };
        self.start(Work::Overlay(Overlay::Fade { from: Color(from), to: Color(to) }), Some(length))
    }

    pub fn letterbox(&mut self, aspect: Option<f64>, length: Time) -> Result<ActionId> {
        self.start(
            Work::Overlay(Overlay::Letterbox(Bars { from: self.screen.safe(), to: aspect, weight: 0.0 })),
            Some(length),
        )
    }

    pub fn caption(&mut self, kind: CaptionKind, text: Text, length: Time) -> Result<ActionId> {
        self.start(Work::Overlay(Overlay::Caption(kind, text)), Some(length))
    }
}

impl Screen {
    /// The share of the picture's width and height that the letterbox leaves.
    pub fn safe(&self) -> DVec2 {
        let (Bars { from, to, weight }, own) = (self.overlays.bars, f64::from(self.size.x) / f64::from(self.size.y));
        let to = to.map_or(DVec2::ONE, |aspect| DVec2::new(aspect / own, own / aspect).min(DVec2::ONE));
        if weight == 1.0 { to } else { from.lerp(to, weight) }
    }

    pub fn frame_overlays(&self) -> FrameOverlays {
        let [subtitle, title] = self.overlays.captions.clone();
        let subtitle = Subtitle::joined(&self.overlays.lines).map(|text| (text, 1.0)).or(subtitle);
        FrameOverlays { fade: self.overlays.fade, safe: self.safe(), subtitle, title }
    }
}
