//! The dark theme that the script's widgets and the window's own panels share.

use egui::style::WidgetVisuals;
use egui::{Color32, CornerRadius, Shadow, Stroke, Theme, Visuals, vec2};

/// It is slightly see-through.
pub const PANEL: Color32 = Color32::from_rgba_premultiplied(20, 22, 28, 238);
/// The outline of a panel, and the lines within it.
pub const EDGE: Color32 = Color32::from_rgb(58, 63, 76);
/// The background of a text field, a list or a track of the timeline.
pub const FIELD_BACKGROUND: Color32 = Color32::from_rgb(13, 14, 18);
pub const CONTROL: Color32 = Color32::from_rgb(49, 54, 67);
pub const HOVERED: Color32 = Color32::from_rgb(68, 75, 92);
pub const ACCENT: Color32 = Color32::from_rgb(245, 176, 65);
/// The colour of text and marks that are drawn over the accent colour.
pub const ON_ACCENT: Color32 = Color32::from_rgb(24, 18, 8);
pub const TEXT: Color32 = Color32::from_rgb(236, 238, 243);
pub const DIM_TEXT: Color32 = Color32::from_rgb(165, 172, 186);
pub const SHADOW: Shadow = Shadow { offset: [0, 3], blur: 12, spread: 0, color: Color32::from_black_alpha(70) };
/// The radii of rounded corners, in points.
pub const PANEL_RADIUS: u8 = 8;
pub const CONTROL_RADIUS: u8 = 5;

pub fn apply(egui: &egui::Context) {
    egui.set_theme(Theme::Dark);
    egui.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        set_visuals(&mut style.visuals);
    });
}

fn set_visuals(visuals: &mut Visuals) {
    visuals.window_fill = PANEL;
    visuals.panel_fill = PANEL;
    visuals.extreme_bg_color = FIELD_BACKGROUND;
    visuals.window_stroke = Stroke::new(1.0, EDGE);
    visuals.window_shadow = SHADOW;
    visuals.popup_shadow = SHADOW;
    visuals.window_corner_radius = CornerRadius::same(PANEL_RADIUS);
    visuals.selection.bg_fill = ACCENT.gamma_multiply(0.35);
    visuals.selection.stroke = Stroke::new(1.0, TEXT);
    visuals.hyperlink_color = ACCENT;
    visuals.weak_text_color = Some(DIM_TEXT);

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
    set_widget_state(&mut widgets.noninteractive, PANEL);
    set_widget_state(&mut widgets.inactive, CONTROL);
    set_widget_state(&mut widgets.hovered, HOVERED);
    set_widget_state(&mut widgets.active, HOVERED);
    set_widget_state(&mut widgets.open, CONTROL);
}

fn set_widget_state(state: &mut WidgetVisuals, fill: Color32) {
    state.bg_fill = fill;
    state.weak_bg_fill = fill;
    state.fg_stroke.color = TEXT;
    state.corner_radius = CornerRadius::same(CONTROL_RADIUS);
}
