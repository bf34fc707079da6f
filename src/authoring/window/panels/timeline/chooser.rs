//! The camera chooser. It offers each camera for a shot of an edit, as a thumbnail of what it sees at that moment.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextureId, Ui};
use egui::{Vec2, vec2};

use crate::authoring::render::theme;
use crate::authoring::timeline::TimelineShot;
use crate::authoring::window::model::{Command, TimelineChange};
use crate::authoring::window::panels::style::{WHOLE_TEXTURE, floating_area, floating_frame};
use crate::authoring::window::player::Player;
use crate::engine::edit::FiredCut;
use crate::engine::value::Text;

const MAX_CAMERAS: usize = 48;
/// In points. A thumbnail has the picture's shape, within these limits, and always this area.
const THUMBNAIL_AREA: f32 = 176.0 * 99.0;
const MIN_ASPECT: f32 = 0.3;
const MAX_ASPECT: f32 = 3.0;
const NAME_HEIGHT: f32 = 20.0;
const GAP: Vec2 = vec2(8.0, 6.0);

pub struct CameraChooser {
    entry: FiredCut,
    shot_id: Text,
    current_camera: Option<Text>,
    /// The cameras on offer. The list is empty until the seek into the shot has ended.
    pub cameras: Vec<Text>,
    /// How many of them have their thumbnails. Those are rendered a few in each frame.
    pub thumbnails_drawn: usize,
    /// The player's revision that the list and the thumbnails are of.
    listed_revision: Option<u64>,
    /// The count of reloads when it opened. The entry is of that version of the script.
    reloads: u64,
    /// Whether it has yet to be shown. The click that opened it must not count as a click elsewhere.
    is_new: bool,
}

impl CameraChooser {
    /// Pauses the clock within the shot. Returns None for a shot that is not of an edit.
    pub fn open(player: &Player, shot: &TimelineShot, commands: &mut Vec<Command>) -> Option<CameraChooser> {
        let chooser = CameraChooser {
            entry: shot.entry.clone()?,
            shot_id: shot.id.clone()?,
            current_camera: shot.camera.clone(),
            cameras: Vec::new(),
            thumbnails_drawn: 0,
            listed_revision: None,
            reloads: player.playback.reloads,
            is_new: true,
        };
        commands.push(Command::Pause);
        if !(shot.from..shot.to).contains(&player.time()) {
            let middle = shot.from + (shot.to - shot.from).scaled(0.5);
            commands.push(Command::Seek(middle));
        }
        Some(chooser)
    }

    /// The texture of the thumbnail with this index. Number 0 is the outside view's inset.
    pub fn texture(index: usize) -> TextureId {
        TextureId::User(1 + index as u64)
    }

    /// In points.
    pub fn thumbnail_size(player: &Player) -> Vec2 {
        let picture = player.playback.world().screen.size;
        let aspect = (picture.x as f32 / picture.y as f32).clamp(MIN_ASPECT, MAX_ASPECT);
        vec2((THUMBNAIL_AREA * aspect).sqrt(), (THUMBNAIL_AREA / aspect).sqrt()).round()
    }

    /// Returns whether it stays open. A choice, a click elsewhere, playing on and a save all close it.
    pub fn show(&mut self, egui: &egui::Context, viewport: Rect, player: &Player, commands: &mut Vec<Command>) -> bool {
        if self.listed_revision != Some(player.revision) && !player.is_in_transit() {
            self.list_cameras(player);
        }
        if self.cameras.is_empty() {
            let is_still_seeking = self.listed_revision.is_none();
            return is_still_seeking;
        }
        let mut clicked = None;
        let bottom_centre = viewport.center_bottom() - vec2(0.0, 8.0);
        let panel = floating_area("choices").pivot(Align2::CENTER_BOTTOM).fixed_pos(bottom_centre).show(egui, |ui| {
            floating_frame().inner_margin(10).show(ui, |ui| {
                ui.label(RichText::new(format!("Camera for shot {}", self.shot_id)).size(14.0).color(theme::ACCENT));
                clicked = self.show_grid(ui, viewport, CameraChooser::thumbnail_size(player));
            });
        });
        if self.thumbnails_drawn < self.cameras.len() {
            egui.request_repaint();
        }
        if let Some(camera) = clicked {
            if self.current_camera.as_ref() != Some(&camera) {
                commands
                    .push(Command::WriteTimelineChange(TimelineChange::Camera { entry: self.entry.clone(), camera }));
            }
            return false;
        }
        let is_dismissed = !self.is_new && panel.response.clicked_elsewhere();
        self.is_new = false;
        !is_dismissed && player.is_paused() && player.playback.reloads == self.reloads
    }

    fn list_cameras(&mut self, player: &Player) {
        let scene = &player.playback.world().scene;
        self.cameras = scene.cameras().iter().take(MAX_CAMERAS).map(|id| scene[*id].name().clone()).collect();
        self.thumbnails_drawn = 0;
        self.listed_revision = Some(player.revision);
    }

    /// Returns the camera that was clicked.
    fn show_grid(&self, ui: &mut Ui, viewport: Rect, thumbnail_size: Vec2) -> Option<Text> {
        let cell_size = thumbnail_size + vec2(0.0, NAME_HEIGHT) + GAP;
        // It takes as few rows as fit, and then as few columns, so that the rows are evenly filled.
        let max_columns = ((viewport.width() - 60.0) / cell_size.x).max(1.0) as usize;
        let rows = self.cameras.len().div_ceil(max_columns);
        let columns = self.cameras.len().div_ceil(rows);
        let grid_size = cell_size * vec2(columns as f32, rows as f32);
        let height = grid_size.y.min(viewport.height() - 70.0).max(NAME_HEIGHT);

        let mut clicked = None;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let (grid, _) = ui.allocate_exact_size(grid_size - GAP, Sense::hover());
            for (index, camera) in self.cameras.iter().enumerate() {
                let top_left = grid.min + cell_size * vec2((index % columns) as f32, (index / columns) as f32);
                if self.show_thumbnail(ui, Rect::from_min_size(top_left, thumbnail_size), index) {
                    clicked = Some(camera.clone());
                }
            }
        });
        clicked
    }

    /// Shows a thumbnail with its camera's name below it. Returns whether it was clicked.
    fn show_thumbnail(&self, ui: &Ui, rect: Rect, index: usize) -> bool {
        let camera = &self.cameras[index];
        let with_name = rect.with_max_y(rect.bottom() + NAME_HEIGHT);
        let response = ui.interact(with_name, ui.id().with(index), Sense::CLICK);
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        let highlight = if self.current_camera.as_ref() == Some(camera) {
            Some(theme::ACCENT)
        } else {
            response.hovered().then_some(theme::TEXT)
        };
        let painter = ui.painter_at(with_name.expand(3.0));
        painter.rect_filled(rect, 0, theme::FIELD_BACKGROUND);
        if index < self.thumbnails_drawn {
            painter.image(CameraChooser::texture(index), rect, WHOLE_TEXTURE, Color32::WHITE);
        }
        painter.rect_stroke(rect, 0, Stroke::new(2.0, highlight.unwrap_or(theme::EDGE)), StrokeKind::Inside);
        let name_color = highlight.unwrap_or(theme::DIM_TEXT);
        let below = rect.left_bottom() + vec2(0.0, 3.0);
        painter.text(below, Align2::LEFT_TOP, camera, FontId::proportional(12.5), name_color);
        response.clicked()
    }
}
