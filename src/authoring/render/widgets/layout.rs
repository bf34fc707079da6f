//! Where each panel and each control goes. Lengths are in egui's points.

use std::collections::HashMap;

use egui::{Align, Align2, Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::controls;
use crate::engine::screen::{Anchor, Control, Widget};

/// Inside a panel's edge, and between a panel and the picture's.
pub const MARGIN: f32 = 12.0;
pub const GAP: f32 = 6.0;
const TITLE_HEIGHT: f32 = 32.0;
/// The widths between which a panel with no size fits itself to its widgets. Only a row may make it wider.
const WIDTHS: (f32, f32) = (96.0, 360.0);
/// Lengths from a script are held within this, far off any screen, so that sums of them stay exact.
const FARTHEST: f64 = 1e5;

/// A panel, or a widget that is in none.
pub struct Sheet<'a> {
    pub widget: &'a Widget,
    pub rect: Rect,
    /// The part below the title.
    pub body: Rect,
    /// How much taller its widgets are than its body.
    pub overflow: f32,
    pub controls: Vec<(&'a Widget, Rect)>,
}

fn length(pixels: f64) -> f32 {
    pixels.clamp(-FARTHEST, FARTHEST).round() as f32
}

fn own_rect(widget: &Widget, origin: Pos2) -> Option<Rect> {
    let [x, y, width, height] = widget.rect?.map(length);
    Some(Rect::from_min_size(origin + vec2(x, y), vec2(width, height).max(Vec2::ZERO)))
}

pub fn sheets<'a>(painter: &Painter, picture: Rect, widgets: &'a [Widget]) -> Vec<Sheet<'a>> {
    let mut sheets: Vec<_> = widgets.iter().map(|widget| sheet(painter, picture, widget)).collect();
    let stacked = |widget: &Widget| match widget.control {
        _ if widget.rect.is_some() => None,
        Control::Panel { anchor, at, .. } => at.is_none().then_some(anchor),
        _ => Some(Anchor::TopLeft),
    };
    // For each anchor, the height of its whole stack, and of the part placed so far.
    let mut stacks: HashMap<Anchor, (f32, f32)> = HashMap::new();
    for sheet in &sheets {
        if let Some(anchor) = stacked(sheet.widget) {
            stacks.entry(anchor).or_insert((-GAP, 0.0)).0 += sheet.rect.height() + GAP;
        }
    }
    for sheet in &mut sheets {
        let size = sheet.rect.size();
        let corner = match (stacked(sheet.widget), &sheet.widget.control, own_rect(sheet.widget, picture.min)) {
            (_, _, Some(rect)) => rect.min,
            (Some(anchor), ..) => {
                let (whole, placed) = stacks.entry(anchor).or_default();
                let stack = align(anchor).align_size_within_rect(vec2(size.x, *whole), picture.shrink(MARGIN));
                let upward = align(anchor).y() == Align::Max;
                let top = if upward { stack.bottom() - *placed - size.y } else { stack.top() + *placed };
                *placed += size.y + GAP;
                pos2(stack.left(), top)
            }
            (None, Control::Panel { anchor, at: Some(at), .. }, _) => {
                let inward =
                    |side: Align, pixels: f64| if side == Align::Max { -length(pixels) } else { length(pixels) };
                let side = align(*anchor);
                side.align_size_within_rect(size, picture).min + vec2(inward(side.x(), at.x), inward(side.y(), at.y))
            }
            _ => picture.min,
        };
        let shift = corner.round().to_vec2();
        let rects = sheet.controls.iter_mut().map(|(_, rect)| rect).chain([&mut sheet.rect, &mut sheet.body]);
        rects.for_each(|rect| *rect = rect.translate(shift));
    }
    sheets
}

fn align(anchor: Anchor) -> Align2 {
    let sides = [Align::Min, Align::Center, Align::Max];
    // The anchors are declared in reading order.
    Align2([sides[anchor as usize % 3], sides[anchor as usize / 3]])
}

/// Laid out with its top left at the origin.
fn sheet<'a>(painter: &Painter, picture: Rect, widget: &'a Widget) -> Sheet<'a> {
    let mut flow = Flow { painter, controls: Vec::new() };
    let given = own_rect(widget, Pos2::ZERO).map(|rect| rect.size());
    let Control::Panel { size, .. } = widget.control else {
        let width = given.map_or_else(|| flow.width(widget).min(picture.width() - 2.0 * MARGIN), |size| size.x);
        let height = flow.place(widget, Pos2::ZERO, width.max(0.0), given.map(|size| size.y));
        let own = Rect::from_min_size(Pos2::ZERO, vec2(width.max(0.0), height));
        let rect = flow.controls.iter().fold(own, |all, (_, rect)| all.union(*rect));
        return Sheet { widget, rect, body: rect, overflow: 0.0, controls: flow.controls };
    };
    let size = given.or(size.map(|size| vec2(length(size.x), length(size.y)))).unwrap_or_default();
    let head = if widget.label.is_empty() { 0.0 } else { TITLE_HEIGHT };
    let needs = widget.children.iter().map(|child| match own_rect(child, Pos2::ZERO) {
        Some(rect) => rect.right() - MARGIN,
        None => flow.width(child),
    });
    let natural = needs.fold(controls::text_width(painter, &widget.label).clamp(WIDTHS.0, WIDTHS.1), f32::max);
    let width = if size.x > 0.0 { size.x } else { (natural + 2.0 * MARGIN).min(picture.width() - 2.0 * MARGIN) };

    let mut next = head + MARGIN - 2.0;
    let mut bottom = head;
    for child in &widget.children {
        if let Some(rect) = own_rect(child, Pos2::ZERO) {
            flow.place(child, rect.min, rect.width(), Some(rect.height()));
            next = rect.bottom() + GAP;
        } else {
            next += flow.place(child, pos2(MARGIN, next), (width - 2.0 * MARGIN).max(0.0), None) + GAP;
        }
        bottom = bottom.max(next - GAP);
    }
    let needed = if widget.children.is_empty() { head } else { bottom + MARGIN - 2.0 };
    let height = [Some(size.y), widget.height.map(length)].into_iter().flatten().find(|height| *height > 0.0);
    let height = height.unwrap_or(needed.min(picture.height() - 2.0 * MARGIN)).max(head);
    let rect = Rect::from_min_size(Pos2::ZERO, vec2(width.max(0.0), height));
    // A panel of a given size may hold its widgets closer to its edge than the margin.
    let overflow = if bottom > height { needed - height } else { 0.0 };
    Sheet { widget, rect, body: rect.with_min_y(head), overflow, controls: flow.controls }
}

struct Flow<'a, 'p> {
    painter: &'p Painter,
    controls: Vec<(&'a Widget, Rect)>,
}

impl<'a> Flow<'a, '_> {
    /// The width that it would like.
    fn width(&self, widget: &Widget) -> f32 {
        if widget.control != Control::Row {
            return controls::width(self.painter, widget).min(WIDTHS.1).ceil();
        }
        let flowing = widget.children.iter().filter(|child| child.rect.is_none());
        (flowing.map(|child| self.width(child) + GAP).sum::<f32>() - GAP).max(0.0)
    }

    /// Places the widget, and returns the height that it takes.
    fn place(&mut self, widget: &'a Widget, corner: Pos2, width: f32, height: Option<f32>) -> f32 {
        let height = height.or(widget.height.map(|height| length(height).max(0.0)));
        if widget.control != Control::Row {
            let height = height.unwrap_or_else(|| controls::height(self.painter, widget, width));
            self.controls.push((widget, Rect::from_min_size(corner, vec2(width, height))));
            return height;
        }
        // The widgets of a row share its width in proportion to what they would like.
        let (flowing, fixed): (Vec<_>, Vec<_>) = widget.children.iter().partition(|child| child.rect.is_none());
        let wishes: Vec<_> = flowing.iter().map(|child| self.width(child).max(1.0)).collect();
        let stretch = (width - GAP * (wishes.len() as f32 - 1.0)).max(0.0) / wishes.iter().sum::<f32>();
        let mut left = corner.x;
        let mut placed = Vec::new();
        for (child, wish) in flowing.into_iter().zip(wishes) {
            let first = self.controls.len();
            let right = left + wish * stretch;
            let own = height.filter(|_| child.height.is_none());
            let taken = self.place(child, pos2(left.round(), corner.y), right.round() - left.round(), own);
            placed.push((first..self.controls.len(), taken));
            left = right + GAP;
        }
        let height = height.unwrap_or(placed.iter().map(|(_, taken)| *taken).fold(0.0, f32::max));
        for (range, taken) in placed {
            let down = vec2(0.0, ((height - taken) / 2.0).round());
            self.controls[range].iter_mut().for_each(|(_, rect)| *rect = rect.translate(down));
        }
        for (child, rect) in fixed.into_iter().filter_map(|child| Some((child, own_rect(child, Pos2::ZERO)?))) {
            self.place(child, rect.min, rect.width(), Some(rect.height()));
        }
        height
    }
}
