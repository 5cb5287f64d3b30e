//! The editor's colours and spacing.

use egui::{Color32, Context, CornerRadius, Margin, Stroke, SurrenderFocusOn, Theme, vec2};

pub const BACKDROP: Color32 = Color32::from_rgb(22, 23, 26);
pub const PANEL: Color32 = Color32::from_rgb(37, 39, 44);
pub const ACCENT: Color32 = Color32::from_rgb(54, 96, 160);
pub const SELECTED: Color32 = Color32::from_rgb(255, 160, 40);
pub const WARNING: Color32 = Color32::from_rgb(255, 196, 92);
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
        (style.animation_time, style.visuals.text_cursor.blink) = (0.0, false);
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BACKDROP);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        (visuals.warn_fg_color, visuals.indent_has_left_vline) = (WARNING, false);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        widgets.inactive.weak_bg_fill = Color32::from_rgb(56, 59, 66);
        widgets.inactive.bg_fill = widgets.inactive.weak_bg_fill;
        widgets.hovered.weak_bg_fill = Color32::from_rgb(72, 76, 85);
        (widgets.hovered.expansion, widgets.active.expansion) = (0.0, 0.0);
    });
}

pub fn dock(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    (dock.separator.width, dock.separator.extra, dock.separator.color_idle) = (2.0, 60.0, BACKDROP);
    (dock.separator.color_hovered, dock.separator.color_dragged) = (ACCENT, ACCENT);
    dock.tab_bar.corner_radius = CornerRadius::ZERO;
    let body = &mut dock.tab.tab_body;
    (body.stroke, body.corner_radius, body.inner_margin) = (Stroke::NONE, CornerRadius::ZERO, Margin::same(6));
    dock
}

/// The same colour for an overlay.
pub fn linear(color: Color32) -> farview::Color {
    let [r, g, b, _] = color.to_normalized_gamma_f32();
    farview::Color::srgb(r, g, b)
}
