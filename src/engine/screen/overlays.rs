//! What lies over the picture: the fade, the letterbox, subtitles and titles.

use glam::{DVec2, DVec4};

use super::frame::{FrameOverlays, OverlayText};
use super::subtitles::{Dialogue, Subtitle};
use crate::engine::math::{Time, smoothstep};
use crate::engine::value::{Color, Text};

/// A title fades in over one in this many parts of its length, and fades out over another.
const TITLE_FADE_PARTS: f64 = 5.0;
const LONGEST_TITLE_FADE_SECONDS: f64 = 0.5;

/// The present state of the overlays.
#[derive(Debug, Clone, PartialEq)]
pub struct Overlays {
    /// Its alpha is the fade's opacity.
    pub fade: Color,
    pub bars: Bars,
    /// Indexed by [`CaptionKind`].
    captions: [Option<OverlayText>; 2],
    /// While it has lines, they show in place of the plain subtitle.
    pub dialogue: Dialogue,
    /// The overlays as the last tick left them.
    pub before: FrameOverlays,
}

/// The change that an action makes to the overlays, over its length.
#[derive(Debug, Clone, PartialEq)]
pub enum Overlay {
    Fade { from: Color, to: Color },
    Letterbox(Bars),
    Caption(CaptionKind, Text),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptionKind {
    Subtitle,
    Title,
}

/// The letterbox's bars, on their way to an aspect ratio.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bars {
    /// The safe area when they set out.
    from: DVec2,
    /// None takes them away.
    aspect: Option<f64>,
    /// How far they have come, from 0 to 1.
    weight: f64,
}

impl Bars {
    /// The share of the picture's width and height that the bars leave.
    pub(super) fn safe_area(&self, picture_aspect: f64) -> DVec2 {
        let to = match self.aspect {
            Some(aspect) => DVec2::new(aspect / picture_aspect, picture_aspect / aspect).min(DVec2::ONE),
            None => DVec2::ONE,
        };
        if self.weight == 1.0 { to } else { self.from.lerp(to, self.weight) }
    }
}

impl Default for Overlays {
    fn default() -> Overlays {
        let fade = Color(DVec4::ZERO);
        Overlays {
            fade,
            bars: Bars { from: DVec2::ONE, aspect: None, weight: 1.0 },
            captions: [None, None],
            dialogue: Dialogue::default(),
            before: FrameOverlays { fade, safe: DVec2::ONE, subtitle: None, title: None },
        }
    }
}

impl Overlays {
    pub(super) fn caption(&self, kind: CaptionKind) -> Option<&OverlayText> {
        self.captions[kind as usize].as_ref()
    }

    /// The text at the bottom of the picture.
    pub(super) fn shown_subtitle(&self) -> Option<OverlayText> {
        match self.dialogue.text() {
            Some(text) => Some(OverlayText { text, opacity: 1.0 }),
            None => self.caption(CaptionKind::Subtitle).cloned(),
        }
    }

    /// The same text as its separate subtitles, from the top down.
    pub fn subtitles(&self) -> impl Iterator<Item = Subtitle> {
        let lines = self.dialogue.lines();
        let plain = match self.caption(CaptionKind::Subtitle) {
            Some(OverlayText { text, .. }) if lines.is_empty() => Some(Subtitle { text: text.clone(), speaker: None }),
            _ => None,
        };
        lines.iter().cloned().chain(plain)
    }

    /// The fade and the letterbox go on as they were, unless the save has edited them.
    pub(super) fn merge(&mut self, old: &Overlays, running: &Overlays) {
        // Captions must wait until the actions have been merged.
        let Overlays { fade, bars, captions: _, dialogue, before } = running;
        self.dialogue.clone_from(dialogue);
        self.before.clone_from(before);
        if old.fade == self.fade {
            self.fade = *fade;
        }
        if old.bars.aspect == self.bars.aspect {
            self.bars = *bars;
        }
    }

    /// A caption goes on showing after a save only if its action goes on.
    pub fn merge_captions(&mut self, running: &Overlays, has_action: impl Fn(CaptionKind) -> bool) {
        for kind in [CaptionKind::Subtitle, CaptionKind::Title] {
            self.captions[kind as usize] = if has_action(kind) { running.caption(kind).cloned() } else { None };
        }
    }
}

impl CaptionKind {
    pub fn name(self) -> &'static str {
        match self {
            CaptionKind::Subtitle => "subtitle",
            CaptionKind::Title => "title",
        }
    }

    /// A title fades in and out, and a subtitle does not.
    fn opacity(self, elapsed: Time, length: Time) -> f64 {
        if self == CaptionKind::Subtitle {
            return 1.0;
        }
        let to_nearer_end = elapsed.min(length - elapsed).seconds();
        let fade_seconds = (length.seconds() / TITLE_FADE_PARTS).min(LONGEST_TITLE_FADE_SECONDS);
        smoothstep(to_nearer_end / fade_seconds)
    }
}

impl Overlay {
    /// A fade from the `present` one. With no `color`, it keeps the colour that shows, or else is black.
    pub fn fade(present: Color, opacity: f64, color: Option<Color>) -> Overlay {
        let is_showing = present.0.w > 0.0;
        let color = color.unwrap_or(if is_showing { present } else { Color::BLACK });
        let from = if is_showing { present } else { Color(color.0.with_w(0.0)) };
        Overlay::Fade { from, to: Color(color.0.with_w(opacity)) }
    }

    /// Bars that slide from the present safe area to an aspect ratio.
    pub fn letterbox(safe_area: DVec2, aspect: Option<f64>) -> Overlay {
        Overlay::Letterbox(Bars { from: safe_area, aspect, weight: 0.0 })
    }

    /// A new overlay replaces the one of the same name.
    pub fn name(&self) -> &'static str {
        match self {
            Overlay::Fade { .. } => "fade",
            Overlay::Letterbox(_) => "letterbox",
            Overlay::Caption(kind, _) => kind.name(),
        }
    }

    pub fn apply(&self, overlays: &mut Overlays, elapsed: Time, length: Time) {
        let weight = smoothstep(elapsed.share_of(length));
        match self {
            Overlay::Fade { from, to } => overlays.fade = Color(from.0.lerp(to.0, weight)),
            Overlay::Letterbox(bars) => overlays.bars = Bars { weight, ..*bars },
            Overlay::Caption(kind, text) if elapsed < length => {
                let caption = OverlayText { text: text.clone(), opacity: kind.opacity(elapsed, length) };
                overlays.captions[*kind as usize] = Some(caption);
            }
            Overlay::Caption(kind, _) => overlays.captions[*kind as usize] = None,
        }
    }

    /// A cancelled caption goes away. A fade or a letterbox stays where it is.
    pub fn cancel(&self, overlays: &mut Overlays) {
        if let Overlay::Caption(kind, _) = self {
            overlays.captions[*kind as usize] = None;
        }
    }
}
