//! Shows the script's own widgets over the picture.

use egui::Rect;

use crate::authoring::render::widgets;
use crate::authoring::window::model::{Command, Model};
use crate::engine::input::Event;
use crate::engine::screen::{Control, Widget};

/// `scale` is the picture's size in the window, over the size that the script is told of.
pub fn show(egui: &egui::Context, model: &Model, picture: Rect, scale: f32) -> Vec<Command> {
    // The widgets would lie in a pilot's way.
    if model.pilot.is_some() {
        return Vec::new();
    }
    let world = model.player.playback.world();
    let scaled: Vec<Widget> = world.screen.gui.widgets.iter().map(|widget| scaled(widget, scale.into())).collect();
    let used = widgets::show(egui, picture, &scaled);
    used.into_iter().map(|(key, value)| Command::SendToScript(Event::Ui(key, value))).collect()
}

/// A widget that the script placed keeps its place on the picture. Text keeps its size, to stay legible, and so does a
/// panel.
fn scaled(widget: &Widget, scale: f64) -> Widget {
    let mut widget = widget.clone();
    let mut size_scale = scale;
    if let Control::Panel { at, .. } = &mut widget.control {
        *at = at.map(|position| position * scale);
        size_scale = 1.0;
    }
    if let Some([x, y, width, height]) = widget.rect {
        widget.rect = Some([x * scale, y * scale, width * size_scale, height * size_scale]);
    }
    widget
}
