//! Choosing another camera for a shot of an edit, from pictures of that very moment.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, ScrollArea, Sense, Stroke, StrokeKind, TextureId, pos2, vec2};
use glam::UVec2;

use crate::authoring::render::theme;
use crate::authoring::window::desk::Desk;
use crate::authoring::window::panels::card;
use crate::authoring::window::player::Player;
use crate::engine::edit::FiredCut;
use crate::engine::value::Text;

/// The most cameras that are offered, and the square points that each picture takes.
const MOST: usize = 48;
const AREA: f32 = 176.0 * 99.0;
const LABEL: f32 = 20.0;

pub struct Choices {
    entry: FiredCut,
    shot: Text,
    present: Option<Text>,
    /// Each camera, once the moment has been reached, and how many have their pictures.
    pub cameras: Vec<Text>,
    pub drawn: usize,
    /// The player's revision that those are of, and the version of the script that the entry is of.
    revision: Option<u64>,
    reloads: u64,
    is_new: bool,
}

impl Choices {
    /// Stops the clock within the shot.
    pub fn open(player: &mut Player, shot: &crate::engine::playback::TimelineShot) -> Option<Choices> {
        let entry = shot.entry.clone()?;
        let id = shot.id.clone()?;
        let reloads = player.playback.reloads;
        player.pause();
        if !(shot.from..shot.to).contains(&player.time()) {
            player.seek(shot.from + (shot.to - shot.from).scaled(0.5));
        }
        let present = shot.camera.clone();
        Some(Choices { entry, shot: id, present, cameras: Vec::new(), drawn: 0, revision: None, reloads, is_new: true })
    }

    pub fn texture(place: usize) -> TextureId {
        TextureId::User(1 + place as u64)
    }

    /// In points.
    pub fn picture_size(player: &Player) -> egui::Vec2 {
        let UVec2 { x, y } = player.playback.world().screen.size;
        let aspect = (x as f32 / y as f32).clamp(0.3, 3.0);
        vec2((AREA * aspect).sqrt(), (AREA / aspect).sqrt()).round()
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, egui: &egui::Context, stage: Rect, player: &mut Player, desk: &mut Desk) -> bool {
        if self.revision != Some(player.revision) && !player.is_between() {
            let scene = &player.playback.world().scene;
            self.cameras = scene.cameras().iter().take(MOST).map(|id| scene[*id].name().clone()).collect();
            self.drawn = 0;
            self.revision = Some(player.revision);
        }
        if self.cameras.is_empty() {
            return self.revision.is_none();
        }
        let picture = Choices::picture_size(player);
        let (area, frame) = card("choices");
        let mut chosen = None;
        let pitch = picture + vec2(8.0, LABEL + 6.0);
        let columns = ((stage.width() - 60.0) / pitch.x).max(1.0) as usize;
        let columns = self.cameras.len().div_ceil(self.cameras.len().div_ceil(columns).max(1)).max(1);
        let shown =
            area.pivot(Align2::CENTER_BOTTOM).fixed_pos(stage.center_bottom() - vec2(0.0, 8.0)).show(egui, |ui| {
                frame.inner_margin(10).show(ui, |ui| {
                    ui.label(
                        egui::RichText::new(format!("Camera for shot {}", self.shot)).size(14.0).color(theme::ACCENT),
                    );
                    let whole = pitch * vec2(columns as f32, self.cameras.len().div_ceil(columns) as f32);
                    let height = whole.y.min(stage.height() - 70.0).max(LABEL);
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                        let (all, _) = ui.allocate_exact_size(whole - vec2(8.0, 6.0), Sense::hover());
                        for (place, name) in self.cameras.iter().enumerate() {
                            let corner = all.min + pitch * vec2((place % columns) as f32, (place / columns) as f32);
                            if self.choice(ui, Rect::from_min_size(corner, picture), place) {
                                chosen = Some(name.clone());
                            }
                        }
                    });
                });
            });
        if self.drawn < self.cameras.len() {
            egui.request_repaint();
        }
        let is_left = !std::mem::take(&mut self.is_new) && shown.response.clicked_elsewhere();
        chosen
            .iter()
            .filter(|it| Some(*it) != self.present.as_ref())
            .for_each(|name| desk.recast(player, &self.entry, name));
        chosen.is_none() && !is_left && player.is_paused() && player.playback.reloads == self.reloads
    }

    /// Returns whether it was clicked.
    fn choice(&self, ui: &mut egui::Ui, rect: Rect, place: usize) -> bool {
        let name = &self.cameras[place];
        let whole = rect.with_max_y(rect.bottom() + LABEL);
        let response = ui.interact(whole, ui.id().with(place), Sense::CLICK).on_hover_cursor(CursorIcon::PointingHand);
        let painter = ui.painter_at(whole.expand(3.0));
        let all = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.rect_filled(rect, 0, theme::WELL);
        if place < self.drawn {
            painter.image(Choices::texture(place), rect, all, Color32::WHITE);
        }
        let lit = if self.present.as_ref() == Some(name) {
            Some(theme::ACCENT)
        } else {
            response.hovered().then_some(theme::TEXT)
        };
        painter.rect_stroke(rect, 0, Stroke::new(2.0, lit.unwrap_or(theme::EDGE)), StrokeKind::Inside);
        let below = rect.left_bottom() + vec2(0.0, 3.0);
        painter.text(below, Align2::LEFT_TOP, name, FontId::proportional(12.5), lit.unwrap_or(theme::DIM_TEXT));
        response.clicked()
    }
}
