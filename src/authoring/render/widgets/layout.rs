//! Sizes each panel, and places it in the picture. Lengths are in egui's points.

use std::collections::HashMap;

use egui::{Align, Align2, Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::controls::{self, GAP};
use super::flow::{Flow, MAX_NATURAL_WIDTH, PlacedControl, explicit_rect, length};
use crate::engine::screen::{Anchor, Control, Widget};

/// The space between a panel and the picture's edge, and inside a panel's left and right edges.
pub const MARGIN: f32 = 12.0;
/// The space above a panel's first widget and below its last.
const VERTICAL_PADDING: f32 = 10.0;
const TITLE_HEIGHT: f32 = 32.0;
/// The least width of the contents of a panel that has no size.
const MIN_NATURAL_WIDTH: f32 = 96.0;

/// A panel, or a widget that is in none, once it has been laid out.
pub struct TopLevel<'a> {
    pub widget: &'a Widget,
    pub rect: Rect,
    /// The part below the title.
    pub body: Rect,
    /// How much taller its widgets are than its body.
    pub overflow: f32,
    pub controls: Vec<PlacedControl<'a>>,
}

impl TopLevel<'_> {
    pub fn is_panel(&self) -> bool {
        matches!(self.widget.control, Control::Panel { .. })
    }

    fn translate(&mut self, offset: Vec2) {
        self.rect = self.rect.translate(offset);
        self.body = self.body.translate(offset);
        for control in &mut self.controls {
            control.rect = control.rect.translate(offset);
        }
    }
}

/// How the place of a top-level widget is found.
enum Placement {
    /// At an offset from the picture's top left.
    Explicit(Vec2),
    /// At an offset that counts inward from an anchor.
    Inset(Anchor, Vec2),
    /// In a column with the others of the same anchor.
    Stacked(Anchor),
}

impl Placement {
    fn of(widget: &Widget) -> Placement {
        if let Some(rect) = explicit_rect(widget) {
            return Placement::Explicit(rect.min.to_vec2());
        }
        match widget.control {
            Control::Panel { anchor, at: Some(at), .. } => Placement::Inset(anchor, vec2(length(at.x), length(at.y))),
            Control::Panel { anchor, at: None, .. } => Placement::Stacked(anchor),
            _ => Placement::Stacked(Anchor::TopLeft),
        }
    }
}

/// The column of widgets at one anchor. Both heights have a gap after each widget.
#[derive(Default)]
struct Stack {
    total_height: f32,
    placed_height: f32,
}

impl Stack {
    /// The top left of the next widget. The first is the nearest to the picture's edge.
    fn place(&mut self, size: Vec2, anchor: Anchor, picture: Rect) -> Pos2 {
        let align = alignment(anchor);
        let column = align.align_size_within_rect(vec2(size.x, self.total_height - GAP), picture.shrink(MARGIN));
        let grows_upward = align.y() == Align::Max;
        let top = if grows_upward {
            column.bottom() - self.placed_height - size.y
        } else {
            column.top() + self.placed_height
        };
        self.placed_height += size.y + GAP;
        pos2(column.left(), top)
    }
}

/// `painter` only measures text.
pub fn lay_out<'a>(painter: &Painter, picture: Rect, widgets: &'a [Widget]) -> Vec<TopLevel<'a>> {
    let mut tops = Vec::new();
    let mut stacks: HashMap<Anchor, Stack> = HashMap::new();
    for widget in widgets {
        let top = match widget.control {
            Control::Panel { size, .. } => {
                let size = size.map(|size| vec2(length(size.x), length(size.y)));
                panel_at_origin(painter, picture, widget, size)
            }
            _ => lone_widget_at_origin(painter, picture, widget),
        };
        if let Placement::Stacked(anchor) = Placement::of(widget) {
            stacks.entry(anchor).or_default().total_height += top.rect.height() + GAP;
        }
        tops.push(top);
    }

    for top in &mut tops {
        let size = top.rect.size();
        let corner = match Placement::of(top.widget) {
            Placement::Explicit(offset) => picture.min + offset,
            Placement::Stacked(anchor) => stacks.entry(anchor).or_default().place(size, anchor, picture),
            Placement::Inset(anchor, inset) => {
                let align = alignment(anchor);
                let inward = |side: Align| if side == Align::Max { -1.0 } else { 1.0 };
                align.align_size_within_rect(size, picture).min + inset * vec2(inward(align.x()), inward(align.y()))
            }
        };
        top.translate(corner.round().to_vec2());
    }
    tops
}

fn alignment(anchor: Anchor) -> Align2 {
    // The nine anchors are declared in reading order.
    let sides = [Align::Min, Align::Center, Align::Max];
    let column = anchor as usize % 3;
    let row = anchor as usize / 3;
    Align2([sides[column], sides[row]])
}

fn lone_widget_at_origin<'a>(painter: &Painter, picture: Rect, widget: &'a Widget) -> TopLevel<'a> {
    let mut flow = Flow::new(painter);
    let explicit = explicit_rect(widget);
    let width = match explicit {
        Some(rect) => rect.width(),
        None => flow.natural_width(widget).min(picture.width() - 2.0 * MARGIN).max(0.0),
    };
    let height = flow.place(widget, Pos2::ZERO, width, explicit.map(|rect| rect.height()));
    // A row's children may have rectangles of their own, outside the row.
    let mut rect = Rect::from_min_size(Pos2::ZERO, vec2(width, height));
    for control in &flow.controls {
        rect = rect.union(control.rect);
    }
    TopLevel { widget, rect, body: rect, overflow: 0.0, controls: flow.controls }
}

/// On an axis where `size` is missing or not positive, the panel fits itself to its widgets.
fn panel_at_origin<'a>(painter: &Painter, picture: Rect, panel: &'a Widget, size: Option<Vec2>) -> TopLevel<'a> {
    let mut flow = Flow::new(painter);
    let size = explicit_rect(panel).map(|rect| rect.size()).or(size).unwrap_or_default();
    let title_height = if panel.label.is_empty() { 0.0 } else { TITLE_HEIGHT };
    let width = if size.x > 0.0 {
        size.x
    } else {
        (content_width(painter, &flow, panel) + 2.0 * MARGIN).min(picture.width() - 2.0 * MARGIN)
    };

    let mut next_top = title_height + VERTICAL_PADDING;
    let mut content_bottom = title_height;
    for child in &panel.children {
        if let Some(rect) = explicit_rect(child) {
            flow.place_in(child, rect);
            next_top = rect.bottom() + GAP;
        } else {
            next_top += flow.place(child, pos2(MARGIN, next_top), (width - 2.0 * MARGIN).max(0.0), None) + GAP;
        }
        content_bottom = content_bottom.max(next_top - GAP);
    }

    let needed_height = if panel.children.is_empty() { title_height } else { content_bottom + VERTICAL_PADDING };
    let height = match panel.height.map(length) {
        _ if size.y > 0.0 => size.y,
        Some(height) if height > 0.0 => height,
        _ => needed_height.min(picture.height() - 2.0 * MARGIN),
    };
    let height = height.max(title_height);
    // A panel of a given size does not scroll just because its widgets reach into the padding.
    let overflow = if content_bottom > height { needed_height - height } else { 0.0 };
    let rect = Rect::from_min_size(Pos2::ZERO, vec2(width.max(0.0), height));
    TopLevel { widget: panel, rect, body: rect.with_min_y(title_height), overflow, controls: flow.controls }
}

/// The width that a panel's title and widgets would like, without its margins.
fn content_width(painter: &Painter, flow: &Flow, panel: &Widget) -> f32 {
    let mut width = controls::text_width(painter, &panel.label).clamp(MIN_NATURAL_WIDTH, MAX_NATURAL_WIDTH);
    for child in &panel.children {
        width = width.max(match explicit_rect(child) {
            Some(rect) => rect.right() - MARGIN,
            None => flow.natural_width(child),
        });
    }
    width
}
