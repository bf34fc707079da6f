//! The dark theme that the script's widgets and the window's own panels share.

use egui::{Color32, CornerRadius, Shadow, Stroke, Theme, vec2};

pub const PANEL: Color32 = Color32::from_rgba_premultiplied(20, 22, 28, 238);
pub const EDGE: Color32 = Color32::from_rgb(58, 63, 76);
/// The ground of a track or a field.
pub const WELL: Color32 = Color32::from_rgb(13, 14, 18);
pub const CONTROL: Color32 = Color32::from_rgb(49, 54, 67);
pub const HOVERED: Color32 = Color32::from_rgb(68, 75, 92);
pub const ACCENT: Color32 = Color32::from_rgb(245, 176, 65);
/// The colour of text and marks that are drawn over the accent colour.
pub const INK: Color32 = Color32::from_rgb(24, 18, 8);
pub const TEXT: Color32 = Color32::from_rgb(236, 238, 243);
pub const DIM_TEXT: Color32 = Color32::from_rgb(165, 172, 186);
pub const SHADOW: Shadow = Shadow { offset: [0, 3], blur: 12, spread: 0, color: Color32::from_black_alpha(70) };
pub const PANEL_RADIUS: u8 = 8;
pub const CONTROL_RADIUS: u8 = 5;

pub fn apply(egui: &egui::Context) {
    egui.set_theme(Theme::Dark);
    egui.all_styles_mut(|style| {
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(8.0, 6.0), vec2(8.0, 3.0));
        let visuals = &mut style.visuals;
        visuals.window_fill = PANEL;
        visuals.panel_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.window_stroke = Stroke::new(1.0, EDGE);
        visuals.window_shadow = SHADOW;
        visuals.popup_shadow = SHADOW;
        visuals.window_corner_radius = CornerRadius::same(PANEL_RADIUS);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT.gamma_multiply(0.35), Stroke::new(1.0, TEXT));
        visuals.hyperlink_color = ACCENT;
        visuals.weak_text_color = Some(DIM_TEXT);
        let states = &mut visuals.widgets;
        states.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
        for (state, fill) in [
            (&mut states.noninteractive, PANEL),
            (&mut states.inactive, CONTROL),
            (&mut states.hovered, HOVERED),
            (&mut states.active, HOVERED),
            (&mut states.open, CONTROL),
        ] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(CONTROL_RADIUS);
        }
    });
}
