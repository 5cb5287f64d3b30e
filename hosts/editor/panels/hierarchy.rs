//! The tree of entities. Only the rows on show are laid out, so its cost does not grow with the scene.

use super::fields;
use crate::editor::{commands::Command, document::next_sibling, state::Editor, theme};
use egui::{
    Align2, Color32, DragAndDrop, FontId, Id, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui,
    UiBuilder, pos2, vec2,
};
use farview::Entity;

const ROW: f32 = 22.0;
const INDENT: f32 = 14.0;

/// The payload of a drag. What is dragged is the selection.
struct Rows;

impl Editor {
    pub(super) fn show_hierarchy(&mut self, ui: &mut Ui) {
        let hierarchy = &mut self.panels.hierarchy;
        if ui.add(TextEdit::singleline(&mut hierarchy.filter).hint_text("Find").desired_width(f32::INFINITY)).changed()
        {
            hierarchy.listed = None;
        }
        let wanted_row = hierarchy.refresh(&self.document);
        let count = hierarchy.rows.len();
        ui.spacing_mut().item_spacing.y = 0.0;
        // Dropping on the space below the rows moves entities to the top level.
        let below = ui.interact(ui.available_rect_before_wrap(), ui.id().with("below"), Sense::CLICK);
        let area = ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource { drag: false, ..Default::default() });
        area.show_rows(ui, ROW, count + 1, |ui, range| {
            if let Some(row) = wanted_row {
                let top = ui.cursor().top() + (row as f32 - range.start as f32) * ROW;
                ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
            }
            for index in range {
                let place = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
                if let Some(&(entity, depth)) = self.panels.hierarchy.rows.get(index) {
                    self.show_row(ui, place, entity, depth);
                }
            }
        });
        if below.clicked() {
            self.document.select(None, false);
        } else if below.dnd_release_payload::<Rows>().is_some() {
            self.notices.note(self.document.reparent(self.document.root(), None));
        }
    }

    fn show_row(&mut self, ui: &mut Ui, place: Rect, entity: Entity, depth: u32) {
        let id = Id::new(("row", entity));
        let components = self.document.components(entity);
        let response = ui.interact(place, id, Sense::CLICK | Sense::DRAG);
        let is_selected = self.document.selection.contains(&entity);
        let is_part = self.document.is_part(entity);
        if is_selected || response.contains_pointer() {
            ui.painter().rect_filled(
                place,
                3.0,
                if is_selected { theme::ACCENT } else { Color32::from_white_alpha(8) },
            );
        }
        let is_dim = is_part || self.document.is_hidden(entity);
        let color = Color32::from_gray(if is_selected { 255 } else { 215 } - if is_dim { 80 } else { 0 });
        let left = place.left() + (depth as f32 * INDENT).min(place.width() / 2.0);
        let cell = |left: f32| Rect::from_min_size(pos2(left, place.top()), vec2(18.0, ROW));
        let write = |ui: &Ui, cell: Rect, text: &str| {
            ui.painter().text(cell.center(), Align2::CENTER_CENTER, text, FontId::proportional(12.0), color);
        };

        if self.document.world().children(entity).next().is_some() {
            write(ui, cell(left), if self.panels.hierarchy.expanded.contains(&entity) { "⏷" } else { "⏵" });
            if ui.interact(cell(left), id.with("expand"), Sense::CLICK).clicked() {
                self.panels.hierarchy.toggle(entity);
                ui.ctx().request_repaint();
            }
        }
        write(ui, cell(left + 16.0), components.kind().0);
        let eye = cell(place.right() - 20.0);
        let hides = self.document.hides(entity);
        let shows_eye = hides || response.contains_pointer();
        if shows_eye {
            write(ui, eye, if hides { "🚫" } else { "👁" });
        }
        if ui.interact(eye, id.with("eye"), Sense::CLICK).on_hover_text("Hide or show (H)").clicked() {
            let toggled = self.toggle_hidden(&[entity]);
            self.notices.note(toggled);
        }

        let right = if shows_eye { eye.left() } else { place.right() };
        let label = Rect::from_x_y_ranges(left + 38.0..=right.max(left + 39.0), place.y_range());
        if self.panels.hierarchy.renaming == Some(entity) {
            let name = components.name.map(|name| name.0).unwrap_or_default();
            self.show_rename_field(&mut ui.new_child(UiBuilder::new().max_rect(label)), entity, &name);
        } else {
            let painter = ui.painter().with_clip_rect(label);
            painter.text(
                label.left_center(),
                Align2::LEFT_CENTER,
                components.label(),
                FontId::proportional(13.0),
                color,
            );
        }
        self.take_row_input(ui, &response, entity, is_selected);
    }

    fn show_rename_field(&mut self, ui: &mut Ui, entity: Entity, name: &str) {
        let id = Id::new(("rename", entity));
        let is_new = ui.data(|data| data.get_temp::<String>(id).is_none());
        if is_new {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        if let Some(name) = fields::text(ui, id, name, "Name") {
            self.notices.note(self.document.rename(entity, &name));
        }
        self.panels.hierarchy.renaming.take_if(|_| !ui.memory(|memory| memory.has_focus(id)));
    }

    fn take_row_input(&mut self, ui: &Ui, response: &Response, entity: Entity, is_selected: bool) {
        let modifiers = ui.input(|input| input.modifiers);
        if response.double_clicked() && is_selected && modifiers.is_none() {
            self.commands.push(Command::Frame);
        } else if response.clicked() || (!is_selected && (response.drag_started() || response.secondary_clicked())) {
            self.document.select(Some(entity), modifiers.shift || modifiers.command);
            ui.ctx().request_repaint();
        }
        response.dnd_set_drag_payload(Rows);
        response.context_menu(|ui| {
            self.items(
                ui,
                &[&[Command::Rename, Command::Duplicate, Command::Hide, Command::Delete], &[Command::Frame]],
            );
        });

        // The middle of a row makes children of it, and its edges make siblings.
        let is_over = response.contains_pointer() && DragAndDrop::has_payload_of_type::<Rows>(ui.ctx());
        let Some(pointer) = ui.ctx().pointer_latest_pos().filter(|_| is_over) else { return };
        let place = response.rect;
        let world = self.document.world();
        let stroke = Stroke::new(2.0, theme::SELECTED);
        let above = world.parent(entity).unwrap_or(self.document.root());
        let (parent, before) = match (pointer.y - place.top()) / ROW {
            ..0.25 => (above, Some(entity)),
            0.75.. => (above, next_sibling(world, entity)),
            _ => (entity, None),
        };
        if parent == entity {
            ui.painter().rect_stroke(place, 3.0, stroke, StrokeKind::Inside);
        } else {
            ui.painter().hline(
                place.x_range(),
                if before == Some(entity) { place.top() } else { place.bottom() },
                stroke,
            );
        }
        if response.dnd_release_payload::<Rows>().is_some() && !is_selected {
            self.notices.note(self.document.reparent(parent, before));
            self.panels.hierarchy.followed = None;
        }
    }
}
