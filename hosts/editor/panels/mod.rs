//! The bars, and the panels of the dock.

mod assets;
mod bars;
mod component_fields;
mod diagnostics;
mod dialog;
pub(super) mod each;
mod fields;
mod file_dialogs;
mod hierarchy;
mod inspector;
mod joints;
mod material;
mod material_rows;
mod menus;
mod number;
pub(super) mod rows;
mod settings;
mod shader_fields;
mod texture_fields;
mod viewport;

use super::{layout::Tab, state::Editor, theme};
use egui::{CentralPanel, Context, Frame, Id, Margin, TopBottomPanel, Ui, WidgetText};
use egui_dock::{DockArea, DockState, TabStyle, TabViewer};

impl Editor {
    pub fn show_panels(&mut self, ctx: &Context) {
        let bar = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(8, 4));
        TopBottomPanel::top("menus").frame(bar).show(ctx, |ui| self.show_top_bar(ui));
        TopBottomPanel::bottom("status").frame(bar).show(ctx, |ui| self.show_status_bar(ui));
        // This has no background. The target is already cleared to the backdrop, and overdraw is slow on a software
        // device.
        CentralPanel::default().frame(Frame::NONE).show(ctx, |ui| self.show_dock(ui));
        if let Some(tab) = self.panels.to_reveal.take() {
            self.layout.reveal(tab);
            ctx.request_repaint();
        }
        fields::take_complaint(ctx).inspect(|complaint| self.notices.warn(complaint));
        self.show_add_popup(ctx);
        self.show_help(ctx);
        if self.notices.alerts.is_empty() {
            self.show_file_dialogs(ctx);
        } else if dialog::ask(ctx, "That did not work", &self.notices.alerts[0], &["OK"]).is_some() {
            self.notices.alerts.pop_front();
        }
        self.panels.was_typing = ctx.wants_keyboard_input();
    }

    fn show_dock(&mut self, ui: &mut Ui) {
        let fractions = Vec::from_iter(self.layout.fractions().map(|fraction| *fraction));
        let mut dock = std::mem::replace(&mut self.layout.dock, DockState::new(Vec::new()));
        DockArea::new(&mut dock)
            .style(theme::dock(ui.style()))
            .show_leaf_close_all_buttons(false)
            .show_close_buttons(false)
            .show_secondary_button_hint(false)
            .show_inside(ui, self);
        self.layout.dock = dock;
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released() || !input.keys_down.is_empty()) {
            self.layout.fractions().zip(fractions).for_each(|(fraction, before)| *fraction = before);
        }
    }

    fn tab_name(&self, tab: Tab) -> String {
        match tab {
            Tab::Viewport(index) if self.possessed == Some(index) => "Scene camera".into(),
            Tab::Viewport(index) => format!("{:?}", self.viewports[index].facing),
            tab => format!("{tab:?}"),
        }
    }
}

impl TabViewer for Editor {
    type Tab = Tab;

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        self.tab_name(*tab).into()
    }

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::new(*tab)
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        match *tab {
            Tab::Viewport(index) => self.show_viewport(ui, index),
            Tab::Hierarchy => self.show_hierarchy(ui),
            Tab::Inspector => self.show_inspector(ui),
            Tab::Assets => self.show_assets(ui),
            Tab::Settings => self.show_settings(ui),
            Tab::Diagnostics => self.show_diagnostics(ui),
        }
    }

    fn clear_background(&self, tab: &Tab) -> bool {
        !matches!(tab, Tab::Viewport(_))
    }

    fn allowed_in_windows(&self, _: &mut Tab) -> bool {
        false
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, matches!(tab, Tab::Inspector | Tab::Diagnostics)]
    }

    fn tab_style_override(&self, tab: &Tab, style: &TabStyle) -> Option<TabStyle> {
        let mut style = matches!(tab, Tab::Viewport(_)).then(|| style.clone())?;
        style.tab_body.inner_margin = Margin::ZERO;
        Some(style)
    }
}
