//! Places controls, and the controls within rows. Lengths are in egui's points.

use std::ops::Range;

use egui::{Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::controls::{self, GAP};
use crate::engine::screen::{Control, Widget};

/// The most width that a control asks for. Only a row may ask for more.
pub const MAX_NATURAL_WIDTH: f32 = 360.0;
/// Lengths from a script are held within this, far off any screen, so that sums of them stay exact.
const MAX_LENGTH: f64 = 1e5;

/// A length that a script gave, as whole points.
pub fn length(pixels: f64) -> f32 {
    pixels.clamp(-MAX_LENGTH, MAX_LENGTH).round() as f32
}

/// The rectangle that the script gave a widget, from the top left of its panel or of the picture.
pub fn explicit_rect(widget: &Widget) -> Option<Rect> {
    let [x, y, width, height] = widget.rect?.map(length);
    Some(Rect::from_min_size(pos2(x, y), vec2(width, height).max(Vec2::ZERO)))
}

pub struct PlacedControl<'a> {
    pub widget: &'a Widget,
    pub rect: Rect,
}

/// Collects the controls of one panel as they are placed.
pub struct Flow<'a, 'p> {
    /// It only measures text.
    painter: &'p Painter,
    pub controls: Vec<PlacedControl<'a>>,
}

impl<'a, 'p> Flow<'a, 'p> {
    pub fn new(painter: &'p Painter) -> Flow<'a, 'p> {
        Flow { painter, controls: Vec::new() }
    }

    /// The width that a control or a row would like.
    pub fn natural_width(&self, widget: &Widget) -> f32 {
        if widget.control != Control::Row {
            return controls::natural_width(self.painter, widget).min(MAX_NATURAL_WIDTH).ceil();
        }
        let with_gaps: f32 = flowing_children(widget).map(|child| self.natural_width(child) + GAP).sum();
        (with_gaps - GAP).max(0.0)
    }

    /// Places a control or a row, and returns the height that it takes. With no `height`, that is its own.
    pub fn place(&mut self, widget: &'a Widget, corner: Pos2, width: f32, height: Option<f32>) -> f32 {
        let height = height.or(widget.height.map(|height| length(height).max(0.0)));
        if widget.control == Control::Row {
            return self.place_row(widget, corner, width, height);
        }
        let height = height.unwrap_or_else(|| controls::natural_height(self.painter, widget, width));
        self.controls.push(PlacedControl { widget, rect: Rect::from_min_size(corner, vec2(width, height)) });
        height
    }

    pub fn place_in(&mut self, widget: &'a Widget, rect: Rect) {
        self.place(widget, rect.min, rect.width(), Some(rect.height()));
    }

    /// The children share the row's width in proportion to their natural widths, and are centred in its height.
    fn place_row(&mut self, row: &'a Widget, corner: Pos2, width: f32, height: Option<f32>) -> f32 {
        struct Cell {
            /// Its controls' places in the list.
            controls: Range<usize>,
            height: f32,
        }
        let natural_widths: Vec<f32> = flowing_children(row).map(|child| self.natural_width(child).max(1.0)).collect();
        let gaps = GAP * (natural_widths.len() as f32 - 1.0);
        let stretch = (width - gaps).max(0.0) / natural_widths.iter().sum::<f32>();

        let mut cells = Vec::new();
        let mut left = corner.x;
        for (child, natural_width) in flowing_children(row).zip(natural_widths) {
            let right = left + natural_width * stretch;
            let child_height = if child.height.is_none() { height } else { None };
            let first = self.controls.len();
            let taken = self.place(child, pos2(left.round(), corner.y), right.round() - left.round(), child_height);
            cells.push(Cell { controls: first..self.controls.len(), height: taken });
            left = right + GAP;
        }

        let height = height.unwrap_or_else(|| cells.iter().map(|cell| cell.height).fold(0.0, f32::max));
        for cell in cells {
            let down = vec2(0.0, ((height - cell.height) / 2.0).round());
            for control in &mut self.controls[cell.controls] {
                control.rect = control.rect.translate(down);
            }
        }
        for child in &row.children {
            if let Some(rect) = explicit_rect(child) {
                self.place_in(child, rect);
            }
        }
        height
    }
}

/// The children that have no rectangle of their own.
fn flowing_children(row: &Widget) -> impl Iterator<Item = &Widget> {
    row.children.iter().filter(|child| child.rect.is_none())
}
