//! The inspector's list of cameras, nodes or views. Only the rows in sight are laid out, however many there are.

use std::collections::BTreeSet;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Frame, ScrollArea, Sense, Stroke, TextEdit, Ui, pos2, vec2};

use crate::authoring::render::theme;
use crate::authoring::window::lua;
use crate::engine::value::{NodeId, Object, Text};
use crate::engine::world::World;

const ROW: f32 = 21.0;
const INDENT: f32 = 14.0;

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
    /// By name, which outlasts a save.
    unfolded: BTreeSet<Text>,
}

impl List {
    /// Returns what has been clicked, and whether twice.
    pub fn show(&mut self, ui: &mut Ui, world: &World, chosen: Option<Object>) -> Option<(Object, bool)> {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (tab, title) in [(Tab::Cameras, "Cameras"), (Tab::Nodes, "Nodes"), (Tab::Views, "Views")] {
                ui.selectable_value(&mut self.tab, tab, title);
            }
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(ui.available_width()));
        });
        let rows = self.rows(world);
        let mut clicked = None;
        let height = (ui.available_height() * if self.tab == Tab::Nodes { 0.36 } else { 0.2 }).max(2.0 * ROW);
        Frame::new().fill(theme::WELL).corner_radius(theme::CONTROL_RADIUS).inner_margin(3).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt(self.tab as u8).max_height(height).auto_shrink(false);
            area.show_rows(ui, ROW, rows.len(), |ui, in_sight| {
                for (object, depth) in rows.get(in_sight).unwrap_or_default() {
                    if self.row(ui, world, *object, *depth, chosen == Some(*object)) {
                        clicked = Some((
                            *object,
                            ui.input(|it| it.pointer.button_double_clicked(egui::PointerButton::Primary)),
                        ));
                    }
                }
                if rows.is_empty() {
                    ui.weak(" None");
                }
            });
        });
        clicked
    }

    /// Each with its depth, if the rows are a tree.
    fn rows(&self, world: &World) -> Vec<(Object, Option<usize>)> {
        let sought = self.search.trim().to_lowercase();
        let all: Vec<Object> = match self.tab {
            Tab::Cameras => world.scene.cameras().iter().copied().map(Object::Node).collect(),
            Tab::Views => world.views.ids().map(Object::View).collect(),
            Tab::Nodes if sought.is_empty() => return self.tree(world),
            Tab::Nodes => world.scene.iter().map(|(id, _)| Object::Node(id)).collect(),
        };
        let found = all.into_iter().filter(|object| lua::name(world, *object).to_lowercase().contains(&sought));
        found.map(|object| (object, None)).collect()
    }

    fn tree(&self, world: &World) -> Vec<(Object, Option<usize>)> {
        let roots = world.scene.iter().filter(|(_, node)| node.parent().is_none());
        let (mut waiting, mut rows): (Vec<(NodeId, usize)>, _) = (roots.map(|(id, _)| (id, 0)).collect(), Vec::new());
        waiting.reverse();
        while let Some((id, depth)) = waiting.pop() {
            rows.push((Object::Node(id), Some(depth)));
            let node = &world.scene[id];
            if !node.children().is_empty() && self.unfolded.contains(node.name()) {
                waiting.extend(node.children().iter().rev().map(|child| (*child, depth + 1)));
            }
        }
        rows
    }

    /// Returns whether it was chosen.
    fn row(&mut self, ui: &mut Ui, world: &World, object: Object, depth: Option<usize>, is_chosen: bool) -> bool {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
        let painter = ui.painter();
        let name = lua::name(world, object);
        if is_chosen || response.hovered() {
            painter.rect_filled(rect, 3, if is_chosen { theme::HOVERED } else { theme::CONTROL });
        }
        let left = rect.left() + depth.map_or(8.0, |depth| 20.0 + INDENT * depth.min(12) as f32);
        let (kind, color, has_children) = match object {
            Object::Node(id) if world.is_live(id) => ("live", theme::ACCENT, !world.scene[id].children().is_empty()),
            Object::Node(id) => (world.scene[id].kind(), theme::DIM_TEXT, !world.scene[id].children().is_empty()),
            _ => ("view", theme::DIM_TEXT, false),
        };
        let font = FontId::proportional(11.0);
        let kind = painter.text(rect.right_center() - vec2(12.0, 0.0), Align2::RIGHT_CENTER, kind, font, color);
        let mut job = LayoutJob::simple_singleline(name.to_string(), FontId::proportional(13.0), theme::TEXT);
        job.wrap = TextWrapping::truncate_at_width((kind.left() - left - 6.0).max(10.0));
        let letters = painter.layout_job(job);
        painter.galley(pos2(left, rect.center().y - letters.size().y / 2.0), letters, theme::TEXT);
        if !has_children || depth.is_none() {
            return response.clicked();
        }
        let centre = pos2(left - 10.0, rect.center().y);
        let is_unfolded = self.unfolded.contains(&name);
        let chevron = [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)]
            .map(|it| centre + if is_unfolded { it.yx() } else { it });
        painter.line(chevron.into(), Stroke::new(1.4, theme::DIM_TEXT));
        let on_chevron = response.interact_pointer_pos().is_some_and(|at| at.x < left);
        if on_chevron && response.clicked() && !self.unfolded.remove(&name) {
            self.unfolded.insert(name);
        }
        response.clicked() && !on_chevron
    }
}
