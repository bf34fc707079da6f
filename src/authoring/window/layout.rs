//! Lays out the window: the inspector and the timeline at its edges, the picture in what is left, and all over that.

mod error;
mod help;
mod tools;

use egui::{Align2, Area, Color32, FontId, Id, Order, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::commands::Command;
use super::desk::Desk;
use super::handles::{Asked, Handles};
use super::inspector::Inspector;
use super::outside::Outside;
use super::picture::{INSET, INSET_SHARE};
use super::pilot::Pilot;
use super::player::Player;
use super::pointer::Pane;
use super::timeline::Timeline;
use crate::authoring::render::{theme, widgets};
use crate::engine::input::{Event, Owner};
use crate::engine::screen::{Control, Widget};
use crate::engine::value::ViewId;

pub const GOOD: Color32 = Color32::from_rgb(110, 207, 134);
pub const BAD: Color32 = Color32::from_rgb(255, 112, 102);
/// The ground of what is docked at an edge.
pub const DOCK: Color32 = Color32::from_rgb(24, 26, 33);

pub struct Panels {
    pub help: bool,
    pub inspector: Inspector,
    pub timeline: Timeline,
    pub desk: Desk,
    pub pilot: Option<Pilot>,
    pub handles: Handles,
    /// The area that the docked panels leave free, and the picture's place in it. Both are in points.
    pub stage: Rect,
    pub picture: Rect,
}

impl Default for Panels {
    fn default() -> Panels {
        let (help, inspector, timeline, desk, pilot, handles) = Default::default();
        Panels { help, inspector, timeline, desk, pilot, handles, stage: Rect::ZERO, picture: Rect::ZERO }
    }
}

impl Panels {
    /// Returns what the user has asked of the window.
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, outside: Option<&Outside>) -> Option<Command> {
        self.desk.refresh(player);
        self.inspector.show(ui, player, &mut self.desk);
        self.timeline.show(ui, player, &mut self.desk);
        let egui = ui.ctx().clone();
        let world = player.playback.world();
        // The picture's size is an input to the script, so a dock scales it and never reshapes it.
        let stage = ui.available_rect_before_wrap();
        let size = egui::Vec2::from(world.screen.size.as_vec2().to_array());
        let scale = (stage.size() / size).min_elem().max(0.0);
        let picture = Rect::from_center_size(stage.center(), size * scale);
        self.stage = stage;
        self.picture = picture;
        for margin in [
            stage.with_max_x(picture.left()),
            stage.with_min_x(picture.right()),
            stage.with_max_y(picture.top()),
            stage.with_min_y(picture.bottom()),
        ] {
            if margin.size().min_elem() >= 1.0 {
                ui.painter().rect_filled(margin, 0, theme::WELL);
            }
        }
        let camera = world.live_camera(ViewId::MAIN).map(|id| world.scene[id].name().clone());
        // The script's own GUI would lie in a pilot's way.
        let widgets = world.screen.gui.widgets.iter().filter(|_| self.pilot.is_none());
        let scaled: Vec<_> = widgets.map(|widget| scaled(widget, scale.into())).collect();
        drop(world);
        if let Some(outside) = outside.filter(|_| picture.area() > 0.0) {
            self.show_handles(ui, &Pane { state: outside.state(picture.aspect_ratio().into()), rect: picture }, player);
            inset(ui, picture, camera.as_deref().unwrap_or("no camera"));
        }
        let asked = self.pilot.as_mut().and_then(|pilot| {
            pilot.read_mouse(ui, picture, player, &mut self.desk);
            tools::pilot_bar(&egui, stage, &pilot.camera)
        });
        for (key, value) in widgets::show(&egui, picture, &scaled) {
            player.act(Event::Ui(key, value));
        }
        if player.is_paused() && player.outline().is_none() && outside.is_none() {
            let corner = picture.center_bottom() - vec2(0.0, 16.0);
            tag(ui, corner, Align2::CENTER_BOTTOM, &format!("Paused at {}  ·  F6 plays", player.time().clock()));
        }
        self.timeline.choices().take_if(|choices| !choices.show(&egui, stage, player, &mut self.desk));
        error::show(&egui, stage, player);
        if self.help {
            self.help = help::show(&egui);
        }
        player.notices.paint(&egui, stage);
        self.desk.refresh(player);
        asked.or_else(|| egui.input(|it| it.pointer.has_pointer()).then(|| tools::menu(&egui, stage))?)
    }

    fn show_handles(&mut self, ui: &Ui, pane: &Pane, player: &mut Player) {
        let chosen = self.inspector.chosen(&player.playback.world());
        match self.handles.show(ui, pane, chosen, player, &mut self.desk) {
            Some(Asked::Choose(id)) => self.inspector.choose(&player.playback.world(), id),
            Some(Asked::Open(id)) => {
                let owner = player.playback.world().scene.get(id).map(|node| Owner::Node(node.name().clone()));
                let made = owner.and_then(|owner| Desk::made(player, &owner));
                made.into_iter().for_each(|made| super::editor::open(player, &made.place));
            }
            None => {}
        }
    }
}

/// A widget that the script placed keeps its place on the picture. Letters keep their size, to stay legible.
fn scaled(widget: &Widget, scale: f64) -> Widget {
    let mut widget = widget.clone();
    match &mut widget.control {
        Control::Panel { at, .. } => {
            *at = at.map(|at| at * scale);
            widget.rect = widget.rect.map(|[x, y, width, height]| [x * scale, y * scale, width, height]);
        }
        _ => widget.rect = widget.rect.map(|rect| rect.map(|length| length * scale)),
    }
    widget
}

fn inset(ui: &Ui, picture: Rect, camera: &str) {
    let place = Align2::RIGHT_TOP.align_size_within_rect(picture.size() * INSET_SHARE, picture.shrink(12.0));
    ui.painter().add(theme::SHADOW.as_shape(place, 0));
    ui.painter().image(INSET, place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    ui.painter().rect_stroke(place, 2, Stroke::new(2.0, theme::ACCENT), StrokeKind::Outside);
    tag(ui, place.left_top() + vec2(5.0, 5.0), Align2::LEFT_TOP, camera);
    let hint = "Outside view  ·  click chooses, right drag turns  ·  F4 returns";
    tag(ui, picture.left_bottom() + vec2(12.0, -12.0), Align2::LEFT_BOTTOM, hint);
}

/// A few words on a dark plate.
fn tag(ui: &Ui, at: egui::Pos2, anchor: Align2, text: &str) {
    let letters = ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(12.5), theme::TEXT);
    let plate = anchor.anchor_size(at, letters.size() + vec2(14.0, 6.0));
    ui.painter().rect_filled(plate, theme::CONTROL_RADIUS, Color32::from_black_alpha(170));
    ui.painter().galley(plate.min + vec2(7.0, 3.0), letters, theme::TEXT);
}

/// One of the host's own floating panels, which lie over the script's.
pub fn card(name: &str) -> (Area, egui::Frame) {
    let area = Area::new(Id::new(name)).order(Order::Foreground).sense(Sense::CLICK).fade_in(false);
    let frame = egui::Frame::new().fill(DOCK).stroke(Stroke::new(1.0, theme::EDGE)).shadow(theme::SHADOW);
    (area, frame.corner_radius(theme::PANEL_RADIUS).inner_margin(16))
}
