//! What a sequence holds, drawn along the ruler: shots and their blends, subtitles, sounds, markers and findings.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, RichText, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::ruler::Scale;
use super::sounds;
use crate::authoring::render::theme;
use crate::authoring::window::panels::BAD;
use crate::authoring::window::player::{Ending, Outline};
use crate::engine::math::Time;
use crate::engine::playback::{Subtitle, TimelineShot};

/// The height with no sounds, and what each lane of them adds.
const HEIGHT: f32 = 62.0;
const LANE: f32 = 22.0;
/// Each track's top and bottom, in points below the ruler.
pub const SHOTS: [f32; 2] = [0.0, 30.0];
const FINDINGS: [f32; 2] = [31.0, 37.0];
pub const SUBTITLES: [f32; 2] = [39.0, 61.0];

pub const FINDING: Color32 = Color32::from_rgb(255, 138, 92);
const MARKER: Color32 = Color32::from_rgb(127, 212, 255);
const VOICE: Color32 = Color32::from_rgb(72, 104, 150);
const SOUND: [Color32; 2] = [Color32::from_rgb(30, 54, 52), Color32::from_rgb(48, 112, 98)];
/// For cameras, in the order that they are first used.
const TINTS: [Color32; 7] = [
    Color32::from_rgb(58, 104, 166),
    Color32::from_rgb(46, 128, 112),
    Color32::from_rgb(126, 88, 164),
    Color32::from_rgb(160, 106, 48),
    Color32::from_rgb(160, 76, 108),
    Color32::from_rgb(98, 124, 54),
    Color32::from_rgb(50, 122, 148),
];

/// What the pointer is over: a heading in a colour, and the lines below it.
pub struct Told(String, Color32, String);

struct Tracks<'a> {
    painter: Painter,
    body: Rect,
    scale: &'a Scale,
    pointer: Option<Pos2>,
    told: Vec<Told>,
}

pub fn height(outline: &Outline) -> f32 {
    HEIGHT + LANE * sounds::in_lanes(&outline.timeline.score.cues).map(|(lane, _)| lane + 1).max().unwrap_or(0) as f32
}

/// Where a shot of an edit has its button for another camera, if it has room for one.
pub fn chip(shot: &TimelineShot, scale: &Scale, body: Rect) -> Option<Rect> {
    let right = scale.x(shot.to).min(scale.across.max) - 6.0;
    let chip = Rect::from_x_y_ranges(right - 14.0..=right, body.top() + SHOTS[0]..=body.top() + SHOTS[1]);
    Some(chip).filter(|chip| shot.entry.is_some() && chip.left() > scale.x(shot.from).max(scale.across.min) + 6.0)
}

/// `head` is the ruler's own strip, and `reach` the latest moment shown.
pub fn paint(
    painter: &Painter,
    (head, body): (Rect, Rect),
    scale: &Scale,
    (outline, reach): (&Outline, Time),
    pointer: Option<Pos2>,
) -> Vec<Told> {
    let within = Rect::from_x_y_ranges(scale.across, head.top()..=body.bottom());
    painter.rect_filled(within.with_min_y(body.top()), 3, theme::WELL);
    let inside = pointer.filter(|at| within.contains(*at));
    let mut tracks = Tracks { painter: painter.with_clip_rect(within), body, scale, pointer: inside, told: Vec::new() };
    let clock = |time: Time| (time - outline.start).clock();
    tracks.shots(outline, reach);
    tracks.lines(outline);
    tracks.sounds(outline);
    for finding in &outline.findings {
        let Some(bar) = tracks.bar(finding.from, finding.to, FINDINGS) else { continue };
        let bar = bar.expand2(vec2((8.0 - bar.width()).max(0.0) / 2.0, 0.0));
        tracks.painter.rect_filled(bar, 3, FINDING);
        let heading = || format!("{} at {}", finding.rule.name(), clock(finding.from));
        tracks.hover(bar.expand(3.0), || Told(heading(), FINDING, format!("{}\n{}", finding.message, finding.source)));
    }
    let mut last = f32::MIN;
    for (time, name) in &outline.timeline.markers {
        let at = pos2(scale.x(*time), head.bottom() - 6.0);
        if scale.across.contains(at.x) && at.x - last >= 1.0 {
            let corners = [vec2(0.0, -5.0), vec2(5.0, 0.0), vec2(0.0, 5.0), vec2(-5.0, 0.0)].map(|way| at + way);
            painter.add(Shape::convex_polygon(corners.into(), MARKER, Stroke::NONE));
            last = at.x;
        }
        let told = || Told(name.to_string(), MARKER, format!("Marker at {}", clock(*time)));
        tracks.hover(Rect::from_center_size(at, vec2(14.0, 14.0)), told);
    }

    let (words, color, more) = match &outline.ending {
        Ending::Ends => return tracks.told,
        Ending::Unknown => ("running ahead…", theme::DIM_TEXT, "Its end has not been found yet.".into()),
        Ending::AwaitsInput => ("waits for input", theme::DIM_TEXT, "What follows depends on what you do.".into()),
        Ending::TooLong => ("goes on", theme::DIM_TEXT, "It does not end within 30 minutes.".into()),
        Ending::Fails(fault) => ("error", BAD, fault.report()),
    };
    let tail = body.with_min_x(scale.across.max + 4.0);
    painter.rect_filled(tail, 3, color.gamma_multiply(0.12));
    painter.text(tail.center(), Align2::CENTER_CENTER, words, FontId::proportional(12.0), color);
    tracks.pointer = pointer;
    tracks.hover(tail, || Told(format!("At {}", clock(outline.end)), color, more));
    tracks.told
}

impl Tracks<'_> {
    fn shots(&mut self, outline: &Outline, reach: Time) {
        let shots = &outline.timeline.shots;
        let mut cameras = Vec::new();
        let mut before = theme::WELL;
        for (number, shot) in (1..).zip(shots) {
            let known = cameras.iter().position(|camera| *camera == &shot.camera);
            let tint = TINTS[known.unwrap_or(cameras.len()) % TINTS.len()];
            cameras.extend(known.is_none().then_some(&shot.camera));
            let before = std::mem::replace(&mut before, tint);
            let to = if number == shots.len() { reach } else { shot.to };
            let Some(bar) = self.bar(shot.from, to, SHOTS) else { continue };
            self.painter.rect_filled(bar, 3, tint);
            // A blend is a wedge of the shot before, which thins as this one takes over.
            let arrival = self.scale.x(shot.from + shot.entrance.length).min(bar.right());
            if arrival > bar.left() + 2.0 {
                let wedge = vec![bar.left_top(), pos2(arrival, bar.top()), bar.left_bottom()];
                self.painter.add(Shape::convex_polygon(wedge, before.lerp_to_gamma(theme::WELL, 0.25), Stroke::NONE));
            }
            let name = shot.camera.as_deref().unwrap_or("no camera");
            let title = format!("{}  {name}", shot.id.as_deref().map_or(number.to_string(), str::to_owned));
            let chip = chip(shot, self.scale, self.body);
            self.letter(bar.with_max_x(chip.map_or(bar.right(), |it| it.left() + 7.0)), &title, 13.0);
            self.entry(shot, bar, chip);
            let told = || {
                let entrance = match (shot.entrance.length.seconds(), shot.entrance.dissolve) {
                    (0.0, _) => "a cut".into(),
                    (seconds, true) => format!("a dissolve of {seconds:.2} s"),
                    (seconds, false) => format!("a blend of {seconds:.2} s"),
                };
                let from = (shot.from - outline.start).clock();
                let seconds = (to - shot.from).seconds();
                let lines = format!("{}\n{seconds:.2} s from {from}, by {entrance}", shot.entrance.source);
                let entry =
                    shot.entry.as_ref().map(|it| format!("\n{}{}", it.key, if it.is_locked { ", locked" } else { "" }));
                Told(title.clone(), theme::ACCENT, lines.trim_start().to_owned() + &entry.unwrap_or_default())
            };
            if self.hover(bar, told) {
                self.painter.rect_stroke(bar, 3, Stroke::new(1.0, Color32::from_white_alpha(150)), StrokeKind::Inside);
            }
        }
    }

    /// For a shot of an edit: the tie from its cut to its cue, its lock, and the button for another camera.
    fn entry(&self, shot: &TimelineShot, bar: Rect, chip: Option<Rect>) {
        let Some(entry) = &shot.entry else { return };
        if entry.key.cue.is_some() {
            let cue = self.scale.x(shot.from - entry.key.offset);
            let y = self.body.top() + SUBTITLES[0] - 4.0;
            self.painter.line(vec![bar.left_bottom(), pos2(bar.left(), y), pos2(cue, y)], Stroke::new(1.0, MARKER));
            self.painter.circle_filled(pos2(cue, y), 2.5, MARKER);
        }
        if entry.is_locked {
            self.painter.rect_stroke(bar, 3, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
        }
        if let Some(chip) = chip {
            let is_lit = self.pointer.is_some_and(|at| chip.contains(at));
            let corners = [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)].map(|way| chip.center() + way);
            let color = if is_lit { theme::ACCENT } else { Color32::from_white_alpha(170) };
            self.painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        }
    }

    /// Subtitles and lines, with their voices behind the words.
    fn lines(&mut self, outline: &Outline) {
        let stretches = Subtitle::stacked(&outline.timeline.subtitles);
        let bars: Vec<_> = stretches
            .iter()
            .filter_map(|(span, text)| Some((self.bar(span.start, span.end, SUBTITLES)?, text)))
            .collect();
        bars.iter().for_each(|(bar, _)| _ = self.painter.rect_filled(*bar, 3, theme::CONTROL));
        for cue in outline.timeline.score.cues.iter().filter(|cue| cue.is_voice) {
            let Some(bar) = self.bar(cue.from, cue.to, SUBTITLES) else { continue };
            sounds::waveform(&self.painter, bar, self.scale, cue, VOICE);
            self.hover(bar, || Told("Voice".into(), theme::DIM_TEXT, cue.sound.name.clone()));
        }
        for (bar, text) in bars {
            self.letter(bar, text, 11.0);
            self.hover(bar, || Told("Subtitle".into(), theme::DIM_TEXT, text.to_string()));
        }
    }

    fn sounds(&mut self, outline: &Outline) {
        for (lane, cue) in sounds::in_lanes(&outline.timeline.score.cues) {
            let top = HEIGHT + LANE * lane as f32 + 1.0;
            let Some(bar) = self.bar(cue.from, cue.end(), [top, top + LANE - 2.0]) else { continue };
            self.painter.rect_filled(bar, 3, SOUND[0]);
            sounds::waveform(&self.painter, bar, self.scale, cue, SOUND[1]);
            self.letter(bar, cue.sound.name.rsplit(['/', '\\']).next().unwrap_or_default(), 11.0);
            let from = (cue.from - outline.start).max(Time::ZERO).clock();
            let seconds = (cue.to - cue.from).seconds();
            self.hover(bar, || {
                Told("Sound".into(), theme::DIM_TEXT, format!("{}\n{seconds:.2} s from {from}", cue.sound.name))
            });
        }
    }

    /// A stretch's place on a track, unless it is out of sight.
    fn bar(&self, from: Time, to: Time, [top, bottom]: [f32; 2]) -> Option<Rect> {
        let left = self.scale.x(from);
        let right = self.scale.x(to);
        let across = Rangef::new(left, (right - 1.0).max(left + 1.0));
        let bar = Rect::from_x_y_ranges(across, self.body.top() + top..=self.body.top() + bottom);
        across.intersects(self.scale.across).then_some(bar)
    }

    fn letter(&self, bar: Rect, text: &str, size: f32) {
        let room = bar.intersect(self.painter.clip_rect()).shrink2(vec2(7.0, 0.0));
        if room.width() > 14.0 {
            let mut job =
                LayoutJob::simple_singleline(text.replace('\n', " "), FontId::proportional(size), theme::TEXT);
            job.wrap = TextWrapping::truncate_at_width(room.width());
            let letters = self.painter.layout_job(job);
            self.painter.galley(
                Align2::LEFT_CENTER.align_size_within_rect(letters.size(), room).min,
                letters,
                theme::TEXT,
            );
        }
    }

    fn hover(&mut self, place: Rect, told: impl FnOnce() -> Told) -> bool {
        let is_over = self.told.len() < 5 && self.pointer.is_some_and(|at| place.contains(at));
        self.told.extend(is_over.then(told));
        is_over
    }
}

pub fn tell(ui: &mut Ui, told: &[Told]) {
    ui.set_max_width(420.0);
    for Told(heading, color, lines) in told {
        ui.label(RichText::new(heading).size(14.0).color(*color));
        ui.label(lines);
    }
}
