//! The inspector's list of cameras, nodes or views. Only the rows in sight are laid out, however many there are.

use std::collections::BTreeSet;

use egui::{Align2, FontId, Frame, Painter, PointerButton, Pos2, Rect, ScrollArea, Sense, Stroke, TextEdit, Ui};
use egui::{pos2, vec2};

use crate::authoring::render::theme;
use crate::authoring::window::lua;
use crate::authoring::window::panels::style::truncated_line;
use crate::engine::value::{NodeId, Object, Text};
use crate::engine::world::World;

/// In points.
const ROW_HEIGHT: f32 = 21.0;
const INDENT: f32 = 14.0;
/// Deeper rows are indented no further, so that their names still fit.
const MAX_INDENTS: usize = 12;
/// The list's share of the inspector's height. The tree of nodes gets more than a flat list.
const LIST_HEIGHT_FRACTION: f32 = 0.2;
const TREE_HEIGHT_FRACTION: f32 = 0.36;

#[derive(Default, Clone, Copy, PartialEq)]
enum Tab {
    #[default]
    Cameras,
    Nodes,
    Views,
}

#[derive(Default)]
pub struct List {
    tab: Tab,
    search: String,
    /// The nodes whose children are shown. They are kept by name, which outlasts a save.
    unfolded: BTreeSet<Text>,
}

pub struct Click {
    pub object: Object,
    pub is_double: bool,
}

struct Row {
    object: Object,
    /// How many ancestors it has. It is None in a flat list.
    depth: Option<usize>,
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, world: &World, selected: Option<Object>) -> Option<Click> {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.selectable_value(&mut self.tab, Tab::Cameras, "Cameras");
            ui.selectable_value(&mut self.tab, Tab::Nodes, "Nodes");
            ui.selectable_value(&mut self.tab, Tab::Views, "Views");
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(ui.available_width()));
        });
        let rows = self.rows(world);
        let fraction = if self.tab == Tab::Nodes { TREE_HEIGHT_FRACTION } else { LIST_HEIGHT_FRACTION };
        let height = (ui.available_height() * fraction).max(2.0 * ROW_HEIGHT);
        let mut click = None;
        Frame::new().fill(theme::FIELD_BACKGROUND).corner_radius(theme::CONTROL_RADIUS).inner_margin(3).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let scroll_area = ScrollArea::vertical().id_salt(self.tab as u8).max_height(height).auto_shrink(false);
                scroll_area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
                    for row in rows.get(visible).unwrap_or_default() {
                        if self.show_row(ui, world, row, selected == Some(row.object)) {
                            let is_double =
                                ui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
                            click = Some(Click { object: row.object, is_double });
                        }
                    }
                    if rows.is_empty() {
                        ui.weak(" None");
                    }
                });
            },
        );
        click
    }

    /// The tab's objects that match the search. With no search, the nodes are a tree.
    fn rows(&self, world: &World) -> Vec<Row> {
        let search = self.search.trim().to_lowercase();
        let objects: Vec<Object> = match self.tab {
            Tab::Cameras => world.scene.cameras().iter().copied().map(Object::Node).collect(),
            Tab::Views => world.views.ids().map(Object::View).collect(),
            Tab::Nodes if search.is_empty() => return self.tree_rows(world),
            Tab::Nodes => world.scene.iter().map(|(id, _)| Object::Node(id)).collect(),
        };
        let matches_search = |object: &Object| lua::name_of(world, *object).to_lowercase().contains(&search);
        objects.into_iter().filter(matches_search).map(|object| Row { object, depth: None }).collect()
    }

    /// Each root, followed by its descendants as far as they are unfolded.
    fn tree_rows(&self, world: &World) -> Vec<Row> {
        let roots = world.scene.iter().filter(|(_, node)| node.parent().is_none());
        // The stack holds nodes with their depths. It is popped from the end, so they are pushed in reverse.
        let mut stack: Vec<(NodeId, usize)> = roots.map(|(id, _)| (id, 0)).collect();
        stack.reverse();
        let mut rows = Vec::new();
        while let Some((id, depth)) = stack.pop() {
            rows.push(Row { object: Object::Node(id), depth: Some(depth) });
            let node = &world.scene[id];
            if !node.children().is_empty() && self.unfolded.contains(node.name()) {
                stack.extend(node.children().iter().rev().map(|child| (*child, depth + 1)));
            }
        }
        rows
    }

    /// Returns whether the row was clicked, other than on its chevron.
    fn show_row(&mut self, ui: &mut Ui, world: &World, row: &Row, is_selected: bool) -> bool {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
        let painter = ui.painter();
        if is_selected {
            painter.rect_filled(rect, 3, theme::HOVERED);
        } else if response.hovered() {
            painter.rect_filled(rect, 3, theme::CONTROL);
        }
        let name = lua::name_of(world, row.object);
        let name_left = match row.depth {
            Some(depth) => rect.left() + 20.0 + INDENT * depth.min(MAX_INDENTS) as f32,
            None => rect.left() + 8.0,
        };
        let kind_rect = paint_kind(painter, rect, world, row.object);
        let name_width = (kind_rect.left() - name_left - 6.0).max(10.0);
        let text = truncated_line(painter, name.to_string(), 13.0, name_width);
        painter.galley(pos2(name_left, rect.center().y - text.size().y / 2.0), text, theme::TEXT);

        let has_children = matches!(row.object, Object::Node(id) if !world.scene[id].children().is_empty());
        if row.depth.is_none() || !has_children {
            return response.clicked();
        }
        let is_unfolded = self.unfolded.contains(&name);
        paint_chevron(painter, pos2(name_left - 10.0, rect.center().y), is_unfolded);
        let is_on_chevron = response.interact_pointer_pos().is_some_and(|at| at.x < name_left);
        if response.clicked() && is_on_chevron {
            if is_unfolded {
                self.unfolded.remove(&name);
            } else {
                self.unfolded.insert(name);
            }
        }
        response.clicked() && !is_on_chevron
    }
}

/// Paints what kind of thing a row is at its right end, and returns the space that took.
fn paint_kind(painter: &Painter, row: Rect, world: &World, object: Object) -> Rect {
    let (kind, color) = match object {
        Object::Node(id) if world.is_live(id) => ("live", theme::ACCENT),
        Object::Node(id) => (world.scene[id].kind(), theme::DIM_TEXT),
        _ => ("view", theme::DIM_TEXT),
    };
    painter.text(row.right_center() - vec2(12.0, 0.0), Align2::RIGHT_CENTER, kind, FontId::proportional(11.0), color)
}

/// It points down when unfolded, and otherwise to the right.
fn paint_chevron(painter: &Painter, centre: Pos2, is_unfolded: bool) {
    let corners = if is_unfolded {
        [vec2(-4.0, -2.0), vec2(0.0, 2.0), vec2(4.0, -2.0)]
    } else {
        [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)]
    };
    painter.line(corners.iter().map(|corner| centre + *corner).collect(), Stroke::new(1.4, theme::DIM_TEXT));
}
