//! Paints what a sequence holds, below the ruler: shots and their blends, subtitles, sounds, findings and markers.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, RichText, Shape, Stroke, StrokeKind, Ui, Vec2};
use egui::{pos2, vec2};

use super::geometry::{FINDING_TRACK, Geometry, SHOT_TRACK, SOUND_LANE_HEIGHT, SOUNDS_TOP, SUBTITLE_TRACK};
use super::sounds::{self, LanedSound};
use crate::authoring::render::theme;
use crate::authoring::timeline::{TimelineShot, TimelineSubtitle};
use crate::authoring::window::panels::style::{self, fill_polygon, truncated_line};
use crate::authoring::window::player::{Ending, Outline};
use crate::engine::edit::FiredCut;
use crate::engine::math::Time;

pub const FINDING_COLOR: Color32 = Color32::from_rgb(255, 138, 92);
const MARKER_COLOR: Color32 = Color32::from_rgb(127, 212, 255);
const VOICE_COLOR: Color32 = Color32::from_rgb(72, 104, 150);
const SOUND_BAR_COLOR: Color32 = Color32::from_rgb(30, 54, 52);
const SOUND_WAVE_COLOR: Color32 = Color32::from_rgb(48, 112, 98);
/// Cameras get these in the order that they are first used.
const CAMERA_COLORS: [Color32; 7] = [
    Color32::from_rgb(58, 104, 166),
    Color32::from_rgb(46, 128, 112),
    Color32::from_rgb(126, 88, 164),
    Color32::from_rgb(160, 106, 48),
    Color32::from_rgb(160, 76, 108),
    Color32::from_rgb(98, 124, 54),
    Color32::from_rgb(50, 122, 148),
];

/// In points.
const BAR_RADIUS: u8 = 3;
const LABEL_PADDING: f32 = 7.0;
const MIN_LABEL_WIDTH: f32 = 14.0;
const MIN_FINDING_WIDTH: f32 = 8.0;
const DIAMOND: [Vec2; 4] = [vec2(0.0, -5.0), vec2(5.0, 0.0), vec2(0.0, 5.0), vec2(-5.0, 0.0)];
const DOWN_ARROW: [Vec2; 3] = [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)];
/// The most things under the pointer that are described at once.
const MAX_TOOLTIPS: usize = 5;

/// Describes one thing under the pointer.
pub struct Tooltip {
    heading: String,
    heading_color: Color32,
    text: String,
}

impl Tooltip {
    fn new(heading: impl Into<String>, heading_color: Color32, text: impl Into<String>) -> Tooltip {
        Tooltip { heading: heading.into(), heading_color, text: text.into() }
    }
}

pub fn show_tooltips(ui: &mut Ui, tooltips: &[Tooltip]) {
    ui.set_max_width(420.0);
    for tooltip in tooltips {
        ui.label(RichText::new(&tooltip.heading).size(14.0).color(tooltip.heading_color));
        ui.label(&tooltip.text);
    }
}

/// The height of all tracks together, in points.
pub fn height(outline: &Outline) -> f32 {
    let lane_count = sounds::in_lanes(outline).map(|sound| sound.lane + 1).max().unwrap_or(0);
    SOUNDS_TOP + SOUND_LANE_HEIGHT * lane_count as f32
}

/// Returns the tooltips of what is under the pointer.
pub fn paint(painter: &Painter, geometry: &Geometry, outline: &Outline, pointer: Option<Pos2>) -> Vec<Tooltip> {
    let time_area = Rect::from_x_y_ranges(geometry.x_range, geometry.ruler.top()..=geometry.tracks.bottom());
    painter.rect_filled(time_area.with_min_y(geometry.tracks.top()), BAR_RADIUS, theme::FIELD_BACKGROUND);
    let mut tracks = TrackPainter {
        painter: painter.with_clip_rect(time_area),
        geometry,
        outline,
        pointer: pointer.filter(|at| time_area.contains(*at)),
        tooltips: Vec::new(),
    };
    tracks.paint_shots();
    tracks.paint_subtitles();
    tracks.paint_sounds();
    tracks.paint_findings();

    // The rest may reach beyond that area.
    tracks.painter = painter.clone();
    tracks.paint_markers();
    tracks.pointer = pointer;
    tracks.paint_ending();
    tracks.tooltips
}

struct TrackPainter<'a> {
    painter: Painter,
    geometry: &'a Geometry,
    outline: &'a Outline,
    pointer: Option<Pos2>,
    tooltips: Vec<Tooltip>,
}

impl TrackPainter<'_> {
    fn paint_shots(&mut self) {
        let shots = &self.outline.timeline.shots;
        let mut cameras_seen = Vec::new();
        let mut previous_color = theme::FIELD_BACKGROUND;
        for (number, shot) in (1..).zip(shots) {
            let camera_index = cameras_seen.iter().position(|camera| *camera == &shot.camera).unwrap_or_else(|| {
                cameras_seen.push(&shot.camera);
                cameras_seen.len() - 1
            });
            let color = CAMERA_COLORS[camera_index % CAMERA_COLORS.len()];
            // The last shot grows with an open-ended timeline.
            let end = if number == shots.len() { self.geometry.whole.end } else { shot.to };
            if let Some(bar) = self.geometry.bar(shot.from..end, SHOT_TRACK) {
                self.painter.rect_filled(bar, BAR_RADIUS, color);
                self.paint_blend(shot, bar, previous_color);
                self.annotate_shot(shot, number, end, bar);
            }
            previous_color = color;
        }
    }

    /// A blend is a wedge in the colour of the shot before, which thins as this shot takes over.
    fn paint_blend(&self, shot: &TimelineShot, bar: Rect, previous_color: Color32) {
        let tip = self.geometry.x_of(shot.from + shot.entrance.length).min(bar.right());
        if tip > bar.left() + 2.0 {
            let wedge = vec![bar.left_top(), pos2(tip, bar.top()), bar.left_bottom()];
            let color = previous_color.lerp_to_gamma(theme::FIELD_BACKGROUND, 0.25);
            self.painter.add(Shape::convex_polygon(wedge, color, Stroke::NONE));
        }
    }

    /// Gives a shot's bar its title, its tooltip, and in an edit the marks of its entry.
    fn annotate_shot(&mut self, shot: &TimelineShot, number: usize, end: Time, bar: Rect) {
        let camera = shot.camera.as_deref().unwrap_or("no camera");
        let title = match &shot.id {
            Some(id) => format!("{id}  {camera}"),
            None => format!("{number}  {camera}"),
        };
        let button = self.geometry.camera_button(shot);
        let title_right = button.map_or(bar.right(), |button| button.left() + LABEL_PADDING);
        self.paint_label(bar.with_max_x(title_right), &title, 13.0);
        if let Some(entry) = &shot.entry {
            self.paint_entry(shot, entry, bar);
        }
        if let Some(button) = button {
            let is_hovered = self.pointer.is_some_and(|at| button.contains(at));
            let color = if is_hovered { theme::ACCENT } else { Color32::from_white_alpha(170) };
            fill_polygon(&self.painter, button.center(), &DOWN_ARROW, color);
        }
        if self.needs_tooltip(bar) {
            self.tooltips.push(Tooltip::new(title, theme::ACCENT, self.describe_shot(shot, end)));
            let highlight = Stroke::new(1.0, Color32::from_white_alpha(150));
            self.painter.rect_stroke(bar, BAR_RADIUS, highlight, StrokeKind::Inside);
        }
    }

    /// Paints the line from an entry's cut to its cue, and the bright edge of a locked entry.
    fn paint_entry(&self, shot: &TimelineShot, entry: &FiredCut, bar: Rect) {
        if entry.key.cue.is_some() {
            let y = self.geometry.y_range_of(SUBTITLE_TRACK).min - 4.0;
            let cue = pos2(self.geometry.x_of(shot.from - entry.key.offset), y);
            self.painter.line(vec![bar.left_bottom(), pos2(bar.left(), y), cue], Stroke::new(1.0, MARKER_COLOR));
            self.painter.circle_filled(cue, 2.5, MARKER_COLOR);
        }
        if entry.is_locked {
            self.painter.rect_stroke(bar, BAR_RADIUS, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
        }
    }

    fn describe_shot(&self, shot: &TimelineShot, end: Time) -> String {
        let blend_seconds = shot.entrance.length.seconds();
        let transition = if blend_seconds == 0.0 {
            "a cut".to_owned()
        } else if shot.entrance.dissolve {
            format!("a dissolve of {blend_seconds:.2} s")
        } else {
            format!("a blend of {blend_seconds:.2} s")
        };
        let seconds = (end - shot.from).seconds();
        let mut text =
            format!("{}\n{seconds:.2} s from {}, by {transition}", shot.entrance.source, self.clock(shot.from));
        if let Some(entry) = &shot.entry {
            text += &format!("\n{}", entry.key);
            if entry.is_locked {
                text += ", locked";
            }
        }
        // The first line is empty if no line of the script began the shot.
        text.trim_start().to_owned()
    }

    /// Paints the bars of subtitles and spoken lines, then their voices, and the words on top.
    fn paint_subtitles(&mut self) {
        let timeline = &self.outline.timeline;
        let mut bars = Vec::new();
        for (span, text) in TimelineSubtitle::stacked(&timeline.subtitles) {
            if let Some(bar) = self.geometry.bar(span, SUBTITLE_TRACK) {
                self.painter.rect_filled(bar, BAR_RADIUS, theme::CONTROL);
                bars.push((bar, text));
            }
        }
        for voice in timeline.soundtrack.segments.iter().filter(|segment| segment.is_voice) {
            let Some(bar) = self.geometry.bar(voice.from..voice.to, SUBTITLE_TRACK) else { continue };
            sounds::paint_waveform(&self.painter, self.geometry, bar, voice, VOICE_COLOR);
            if self.needs_tooltip(bar) {
                self.tooltips.push(Tooltip::new("Voice", theme::DIM_TEXT, &voice.sound.name));
            }
        }
        for (bar, text) in bars {
            self.paint_label(bar, &text, 11.0);
            if self.needs_tooltip(bar) {
                self.tooltips.push(Tooltip::new("Subtitle", theme::DIM_TEXT, &*text));
            }
        }
    }

    fn paint_sounds(&mut self) {
        for LanedSound { lane, segment } in sounds::in_lanes(self.outline) {
            let top = SOUNDS_TOP + SOUND_LANE_HEIGHT * lane as f32;
            let track = Rangef::new(top, top + SOUND_LANE_HEIGHT).shrink(1.0);
            let Some(bar) = self.geometry.bar(segment.from..segment.end(), track) else { continue };
            self.painter.rect_filled(bar, BAR_RADIUS, SOUND_BAR_COLOR);
            sounds::paint_waveform(&self.painter, self.geometry, bar, segment, SOUND_WAVE_COLOR);
            let path = &segment.sound.name;
            let file_name = path.rsplit(['/', '\\']).next().unwrap_or_default();
            self.paint_label(bar, file_name, 11.0);
            if self.needs_tooltip(bar) {
                // A sound may have begun before the sequence.
                let from = self.clock(segment.from.max(self.outline.start));
                let seconds = (segment.to - segment.from).seconds();
                let text = format!("{path}\n{seconds:.2} s from {from}");
                self.tooltips.push(Tooltip::new("Sound", theme::DIM_TEXT, text));
            }
        }
    }

    fn paint_findings(&mut self) {
        for finding in &self.outline.findings {
            let Some(bar) = self.geometry.bar(finding.from..finding.to, FINDING_TRACK) else { continue };
            let missing_width = (MIN_FINDING_WIDTH - bar.width()).max(0.0);
            let bar = bar.expand2(vec2(missing_width / 2.0, 0.0));
            self.painter.rect_filled(bar, BAR_RADIUS, FINDING_COLOR);
            if self.needs_tooltip(bar.expand(3.0)) {
                let heading = format!("{} at {}", finding.rule.name(), self.clock(finding.from));
                let text = format!("{}\n{}", finding.message, finding.source);
                self.tooltips.push(Tooltip::new(heading, FINDING_COLOR, text));
            }
        }
    }

    /// Markers lie on the ruler. Of those within one point of each other, only the first is painted.
    fn paint_markers(&mut self) {
        let mut last_painted_x = f32::MIN;
        for (time, name) in &self.outline.timeline.markers {
            let centre = pos2(self.geometry.x_of(*time), self.geometry.ruler.bottom() - 6.0);
            if self.geometry.x_range.contains(centre.x) && centre.x - last_painted_x >= 1.0 {
                fill_polygon(&self.painter, centre, &DIAMOND, MARKER_COLOR);
                last_painted_x = centre.x;
            }
            if self.needs_tooltip(Rect::from_center_size(centre, vec2(14.0, 14.0))) {
                self.tooltips.push(Tooltip::new(&**name, MARKER_COLOR, format!("Marker at {}", self.clock(*time))));
            }
        }
    }

    /// At the right of the tracks, says why a sequence does not simply end.
    fn paint_ending(&mut self) {
        let (label, explanation) = match &self.outline.ending {
            Ending::Ends => return,
            Ending::Unknown => ("running ahead…", "Its end has not been found yet.".to_owned()),
            Ending::AwaitsInput => ("waits for input", "What follows depends on what you do.".to_owned()),
            Ending::TooLong => ("goes on", "It does not end within 30 minutes.".to_owned()),
            Ending::Fails(fault) => ("error", fault.report()),
        };
        let color = if self.outline.is_open_ended() { theme::DIM_TEXT } else { style::ERROR };
        let rect = self.geometry.tracks.with_min_x(self.geometry.x_range.max + 4.0);
        self.painter.rect_filled(rect, BAR_RADIUS, color.gamma_multiply(0.12));
        self.painter.text(rect.center(), Align2::CENTER_CENTER, label, FontId::proportional(12.0), color);
        if self.needs_tooltip(rect) {
            self.tooltips.push(Tooltip::new(format!("At {}", self.clock(self.outline.end)), color, explanation));
        }
    }

    /// Paints one line of text in the visible part of a bar, if there is room.
    fn paint_label(&self, bar: Rect, text: &str, font_size: f32) {
        let room = bar.intersect(self.painter.clip_rect()).shrink2(vec2(LABEL_PADDING, 0.0));
        if room.width() > MIN_LABEL_WIDTH {
            let text = truncated_line(&self.painter, text.replace('\n', " "), font_size, room.width());
            let top_left = Align2::LEFT_CENTER.align_size_within_rect(text.size(), room).min;
            self.painter.galley(top_left, text, theme::TEXT);
        }
    }

    /// Whether the pointer is in `rect`, and there is room for another tooltip.
    fn needs_tooltip(&self, rect: Rect) -> bool {
        self.tooltips.len() < MAX_TOOLTIPS && self.pointer.is_some_and(|at| rect.contains(at))
    }

    /// A moment as a clock that starts with the sequence shows it.
    fn clock(&self, time: Time) -> String {
        (time - self.outline.start).clock()
    }
}
