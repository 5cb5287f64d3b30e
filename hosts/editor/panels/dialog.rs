//! Questions that must be answered before anything else, and the list of keys.

use crate::editor::{commands::KEYS, state::Editor, theme};
use egui::{Align, Align2, Button, Context, Grid, Id, Key, Layout, Modal, Modifiers, Window};

const GESTURES: [(&str, &str); 8] = [
    ("Orbit", "Left drag"),
    ("Pan", "Right or middle drag"),
    ("Zoom", "Wheel"),
    ("Fly for a moment", "Right button and W A S D Q E"),
    ("Select", "Click"),
    ("Select more", "Shift or Ctrl and click"),
    ("Snap, or do not", "Ctrl while dragging a handle"),
    ("Call off a drag", "Escape"),
];

/// Enter gives the first answer, and Escape the last.
pub fn ask(ctx: &Context, title: &str, text: &str, answers: &[&'static str]) -> Option<&'static str> {
    let clicked = Modal::new(Id::new(title)).show(ctx, |ui| {
        ui.set_width(380_f32.min(ctx.content_rect().width() - 40.0));
        ui.heading(title);
        ui.add_space(4.0);
        ui.label(text);
        ui.add_space(10.0);
        let buttons = |ui: &mut egui::Ui| {
            let mut button = |index: usize| {
                let button = Button::new(answers[index]).min_size([76.0, 24.0].into());
                ui.add(if index == 0 { button.fill(theme::ACCENT) } else { button }).clicked().then_some(answers[index])
            };
            (0..answers.len()).rev().fold(None, |clicked, index| clicked.or(button(index)))
        };
        ui.allocate_ui_with_layout([ui.available_width(), 24.0].into(), Layout::right_to_left(Align::Center), buttons)
    });
    let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    let by_key = || answers.first().filter(|_| pressed(Key::Enter)).or(answers.last().filter(|_| pressed(Key::Escape)));
    clicked.inner.inner.or_else(|| by_key().copied()).inspect(|_| ctx.request_repaint())
}

/// Says what the editor is waiting for, and returns whether the user has cancelled the wait.
pub fn wait(ctx: &Context, text: &str) -> bool {
    let contents = |ui: &mut egui::Ui| {
        ui.label(text);
        ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape))
    };
    Modal::new(Id::new("wait")).show(ctx, contents).inner
}

impl Editor {
    pub(super) fn show_help(&mut self, ctx: &Context) {
        let window = Window::new("Keys").open(&mut self.panels.shows_help).collapsible(false).resizable(false);
        window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(ctx, |ui| {
            let keys = KEYS.iter().filter_map(|entry| entry.0.name_and_key());
            let mut rows = Vec::from_iter(GESTURES.map(|(what, how)| (what, how.to_owned())));
            rows.extend(keys.map(|(name, key)| (name.trim_end_matches('…'), ctx.format_shortcut(&key))));
            rows.dedup();
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 32.0;
                for (index, column) in rows.chunks(rows.len().div_ceil(2)).enumerate() {
                    Grid::new(index).striped(true).min_row_height(16.0).spacing([18.0, 4.0]).show(ui, |ui| {
                        for (what, how) in column {
                            ui.label(*what);
                            ui.strong(how);
                            ui.end_row();
                        }
                    });
                }
            });
        });
    }
}
