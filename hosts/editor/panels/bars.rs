//! The bar of menus and tools, and the status bar.

use super::number::Number;
use crate::editor::{commands::Command, file_names::name_of, layout::Tab, state::Editor, theme, viewport::Tool};
use egui::{Align, Button, Label, Layout, MenuBar, ProgressBar, RichText, Sense, Ui};

impl Editor {
    pub(super) fn show_top_bar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            self.show_menus(ui);
            ui.separator();
            let is_playing = self.document.is_playing();
            self.tool_button(ui, if is_playing { "⏹ Stop" } else { "▶ Play" }, is_playing, Command::Play);
            if is_playing {
                self.tool_button(ui, "Scene camera", self.possessed.is_some(), Command::Eject);
            }
            ui.separator();
            for tool in [Tool::Move, Tool::Rotate, Tool::Scale] {
                self.tool_button(ui, &format!("{tool:?}"), self.tools.tool == tool, Command::Use(tool));
            }
            ui.separator();
            let tools = &mut self.tools;
            ui.toggle_value(&mut tools.is_local, "Local").on_hover_text("Use the entity's axes, not the world's");
            ui.toggle_value(&mut tools.snaps, "Snap").on_hover_text("Drag in steps; Ctrl does the opposite");
            let step = Number::new(0.01).within(1e-6..=1e12).unit([" m", "°", "×"][tools.tool as usize]);
            ui.scope(|ui| {
                ui.set_width(56.0);
                step.show(ui, &mut tools.snap_steps[tools.tool as usize]);
            });
            ui.separator();
            self.tool_button(ui, "Fly", self.tools.is_flying, Command::Fly);
            self.tool_button(ui, "Overlays", self.tools.shows_overlays, Command::Overlays);
        });
    }

    fn tool_button(&mut self, ui: &mut Ui, text: &str, is_on: bool, command: Command) {
        let hint = command.name_and_key().map(|(name, key)| format!("{name} ({})", ui.ctx().format_shortcut(&key)));
        if ui.add(Button::selectable(is_on, text)).on_hover_text(hint.unwrap_or_default()).clicked() {
            self.commands.push(command);
        }
    }

    pub(super) fn show_status_bar(&mut self, ui: &mut Ui) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.files.jobs.running.retain(|job| {
                let is_cancelled = ui.button("Cancel").clicked();
                let text = format!("Loading {:.40}", name_of(&job.path));
                ui.add(ProgressBar::new(job.progress.fraction()).desired_width(200.0).corner_radius(2).text(text));
                !is_cancelled
            });
            if let Some(path) = self.files.saves.path() {
                ui.label(format!("Saving {:.40}…", name_of(path)));
            }
            if let Some(count @ 1..) = self.graphics.gpu.as_ref().map(|gpu| gpu.pending_assets) {
                ui.label(format!("Meshes and textures to prepare: {count}"));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let text = match self.notices.log.back() {
                    Some(notice) if notice.is_problem => RichText::new(&notice.text).color(theme::WARNING),
                    Some(notice) => RichText::new(&notice.text),
                    None => RichText::new(
                        "Left drag orbits, right drag pans, the wheel zooms. Shift+A adds. F1 lists the keys.",
                    ),
                };
                if ui.add(Label::new(text).truncate().sense(Sense::CLICK)).clicked() {
                    self.panels.to_reveal = Some(Tab::Diagnostics);
                }
            });
        });
    }
}
