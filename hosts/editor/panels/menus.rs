//! The menus.

use crate::editor::{
    commands::Command,
    document::Template,
    layout::Tab,
    state::Editor,
    viewport::{Facing, VIEWPORTS},
};
use egui::{Align, Button, Context, Id, LayerId, Layout, Popup, PopupKind, Ui, containers::menu::menu_style};
use farview::{DebugView, RenderSettings, glam::DVec3};

pub const DEBUG_VIEWS: [(DebugView, &str); 5] = [
    (DebugView::Off, "Lit"),
    (DebugView::Normals, "Normals"),
    (DebugView::Depth, "Depth"),
    (DebugView::Meshlets, "Meshlets"),
    (DebugView::Cascades, "Cascades"),
];

impl Editor {
    pub(super) fn show_menus(&mut self, ui: &mut Ui) {
        use Command::*;
        ui.menu_button("File", |ui| self.items(ui, &[&[New, Open, Import], &[Save, SaveAs], &[Quit]]));
        ui.menu_button("Edit", |ui| self.items(ui, &[&[Undo, Redo], &[Rename, Duplicate, Hide, Delete]]));
        ui.menu_button("Add", |ui| self.add_menu(ui));
        ui.menu_button("View", |ui| self.view_menu(ui));
        ui.menu_button("Panels", |ui| self.panels_menu(ui));
        ui.menu_button("Help", |ui| self.items(ui, &[&[Help]]));
    }

    pub(super) fn show_add_popup(&mut self, ctx: &Context) {
        Popup::new(Id::new("add"), ctx.clone(), self.panels.add_menu_at, LayerId::background())
            .open_memory(None)
            .kind(PopupKind::Menu)
            .layout(Layout::top_down_justified(Align::Min))
            .style(menu_style)
            .show(|ui| self.add_menu(ui));
    }

    /// In groups, with lines between them.
    pub(super) fn items(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|&command| self.item(ui, command));
        }
    }

    fn item(&mut self, ui: &mut Ui, command: Command) {
        let Some((name, key)) = command.name_and_key() else { return };
        let [undo, redo] = self.document.next_steps();
        let with_step = |step: Option<&str>| (format!("{name} {}", step.unwrap_or("").to_lowercase()), step.is_some());
        let (name, is_enabled) = match command {
            Command::Undo => with_step(undo),
            Command::Redo => with_step(redo),
            Command::Rename | Command::Duplicate | Command::Hide | Command::Delete => {
                (name.into(), self.document.active().is_some())
            }
            _ => (name.into(), true),
        };
        if ui.add_enabled(is_enabled, Button::new(name).shortcut_text(ui.ctx().format_shortcut(&key))).clicked() {
            self.commands.push(command);
        }
    }

    fn add_menu(&mut self, ui: &mut Ui) {
        for group in Template::ALL {
            for &template in group {
                let sample = template.components(DVec3::ZERO, &RenderSettings::default());
                if ui.button(sample.label()).clicked() {
                    self.commands.push(Command::Add(template));
                }
            }
            ui.separator();
        }
        self.item(ui, Command::Import);
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        use Command::*;
        self.items(ui, &[&[Frame, Fly], &Facing::ALL.map(Face), &[LookThroughCamera, MoveCameraHere], &[Overlays]]);
        ui.checkbox(&mut self.tools.shows_grid, "Grid");
        ui.separator();
        for (debug_view, name) in DEBUG_VIEWS {
            ui.radio_value(&mut self.viewports[self.active].debug_view, debug_view, name);
        }
    }

    fn panels_menu(&mut self, ui: &mut Ui) {
        let others = [Tab::Hierarchy, Tab::Inspector, Tab::Assets, Tab::Settings, Tab::Diagnostics];
        for tab in (0..VIEWPORTS).map(Tab::Viewport).chain(others) {
            let place = self.layout.dock.find_tab(&tab);
            let name = self.tab_name(tab) + if matches!(tab, Tab::Viewport(_)) { " viewport" } else { "" };
            if ui.checkbox(&mut place.is_some(), name).clicked() {
                match place {
                    Some(place) => _ = self.layout.dock.remove_tab(place),
                    None => self.layout.reveal(tab),
                }
            }
        }
        ui.separator();
        for (is_quad, name) in [(false, "Standard layout"), (true, "Four viewports")] {
            if ui.button(name).clicked() {
                self.layout.reset(is_quad);
                self.viewports.iter_mut().zip(Facing::ALL).for_each(|(viewport, facing)| viewport.face(facing));
                self.active = 0;
            }
        }
    }
}
