//! The editor's colours and spacing.

use egui::{Color32, Context, CornerRadius, Margin, Stroke, SurrenderFocusOn, Theme, vec2};

pub const BACKDROP: Color32 = Color32::from_rgb(22, 23, 26);
pub const PANEL: Color32 = Color32::from_rgb(37, 39, 44);
pub const ACCENT: Color32 = Color32::from_rgb(54, 96, 160);
pub const SELECTED: Color32 = Color32::from_rgb(255, 160, 40);
pub const WARNING: Color32 = Color32::from_rgb(255, 196, 92);
/// For a field in which the selected entities differ.
pub const MIXED: Color32 = Color32::from_rgb(150, 165, 190);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 70, 84), Color32::from_rgb(130, 208, 50), Color32::from_rgb(60, 140, 250)];

pub fn apply(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.options_mut(|options| {
        // A slow frame between the press and the release must not turn a click into a drag.
        options.input_options.max_click_duration = 3600.0;
        // So that a half-typed value goes to the entity that it was typed for.
        options.input_options.surrender_focus_on = SurrenderFocusOn::Presses;
    });
    ctx.style_mut(|style| {
        // Nothing moves by itself, so an idle editor draws nothing.
        style.animation_time = 0.0;
        style.visuals.text_cursor.blink = false;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = BACKDROP;
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.warn_fg_color = WARNING;
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        widgets.inactive.weak_bg_fill = Color32::from_rgb(56, 59, 66);
        widgets.inactive.bg_fill = widgets.inactive.weak_bg_fill;
        widgets.hovered.weak_bg_fill = Color32::from_rgb(72, 76, 85);
        widgets.hovered.expansion = 0.0;
        widgets.active.expansion = 0.0;
    });
}

pub fn dock(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    dock.separator.width = 2.0;
    dock.separator.extra = 60.0;
    dock.separator.color_idle = BACKDROP;
    dock.separator.color_hovered = ACCENT;
    dock.separator.color_dragged = ACCENT;
    dock.tab_bar.corner_radius = CornerRadius::ZERO;
    let body = &mut dock.tab.tab_body;
    body.stroke = Stroke::NONE;
    body.corner_radius = CornerRadius::ZERO;
    body.inner_margin = Margin::same(6);
    dock
}

/// Converts a UI colour to a linear one, for an overlay.
pub fn linear(color: Color32) -> farview::Color {
    let [r, g, b, _] = color.to_normalized_gamma_f32();
    farview::Color::srgb(r, g, b)
}
