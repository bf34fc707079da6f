//! What a sequence holds, drawn along the ruler: shots and their blends, subtitles, markers and the checker's findings.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, RichText, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::ruler::Scale;
use crate::math::Time;
use crate::render::theme;
use crate::window::panels::BAD;
use crate::window::player::{Ending, Outline};

pub const HEIGHT: f32 = 58.0;
/// Each track's top and bottom, in points below the ruler.
const SHOTS: [f32; 2] = [0.0, 30.0];
const FINDINGS: [f32; 2] = [31.0, 37.0];
const SUBTITLES: [f32; 2] = [39.0, 57.0];

pub const FINDING: Color32 = Color32::from_rgb(255, 138, 92);
const MARKER: Color32 = Color32::from_rgb(127, 212, 255);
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
    for (span, text) in &outline.timeline.subtitles {
        let Some(bar) = tracks.bar(span.start, span.end, SUBTITLES) else { continue };
        tracks.painter.rect_filled(bar, 3, theme::CONTROL);
        tracks.letter(bar, text, 11.0);
        tracks.hover(bar, || Told("Subtitle".into(), theme::DIM_TEXT, text.to_string()));
    }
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
        let (shots, mut cameras) = (&outline.timeline.shots, Vec::new());
        let mut before = theme::WELL;
        for (number, shot) in (1..).zip(shots) {
            let known = cameras.iter().position(|camera| *camera == &shot.camera);
            let tint = TINTS[known.unwrap_or(cameras.len()) % TINTS.len()];
            cameras.extend(known.is_none().then_some(&shot.camera));
            let (before, to) =
                (std::mem::replace(&mut before, tint), if number == shots.len() { reach } else { shot.to });
            let Some(bar) = self.bar(shot.from, to, SHOTS) else { continue };
            self.painter.rect_filled(bar, 3, tint);
            // A blend is a wedge of the shot before, which thins as this one takes over.
            let arrival = self.scale.x(shot.from + shot.entrance.length).min(bar.right());
            if arrival > bar.left() + 2.0 {
                let wedge = vec![bar.left_top(), pos2(arrival, bar.top()), bar.left_bottom()];
                self.painter.add(Shape::convex_polygon(wedge, before.lerp_to_gamma(theme::WELL, 0.25), Stroke::NONE));
            }
            let name = shot.camera.as_deref().unwrap_or("no camera");
            self.letter(bar, name, 13.0);
            let told = || {
                let entrance = match (shot.entrance.length.seconds(), shot.entrance.dissolve) {
                    (0.0, _) => "a cut".into(),
                    (seconds, true) => format!("a dissolve of {seconds:.2} s"),
                    (seconds, false) => format!("a blend of {seconds:.2} s"),
                };
                let (from, seconds) = ((shot.from - outline.start).clock(), (to - shot.from).seconds());
                let lines = format!("{}\n{seconds:.2} s from {from}, by {entrance}", shot.entrance.source);
                Told(format!("{number}  {name}"), theme::ACCENT, lines.trim_start().into())
            };
            if self.hover(bar, told) {
                self.painter.rect_stroke(bar, 3, Stroke::new(1.0, Color32::from_white_alpha(150)), StrokeKind::Inside);
            }
        }
    }

    /// A stretch's place on a track, unless it is out of sight.
    fn bar(&self, from: Time, to: Time, [top, bottom]: [f32; 2]) -> Option<Rect> {
        let (left, right) = (self.scale.x(from), self.scale.x(to));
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
