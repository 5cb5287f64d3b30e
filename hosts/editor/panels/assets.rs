//! The shapes, and the models and materials of the scene, as thumbnails.

use crate::{
    editor::{
        commands::Command,
        document::Template,
        file_names::{name_of, stem_of},
        graphics::Subject,
        state::Editor,
        theme,
    },
    messages::escape_controls,
};
use egui::{Align2, Color32, FontId, Pos2, Rect, ScrollArea, Sense, Ui, pos2, text::LayoutJob, vec2};
use farview::PrimitiveShape;

const SIDE: f32 = 60.0;
const TILE: egui::Vec2 = vec2(SIDE + 8.0, SIDE + 18.0);
const SHAPES: [(PrimitiveShape, Template); 3] = [
    (PrimitiveShape::Cube, Template::Cube),
    (PrimitiveShape::Sphere, Template::Sphere),
    (PrimitiveShape::Plane, Template::Plane),
];

impl Editor {
    pub(super) fn show_assets(&mut self, ui: &mut Ui) {
        let catalog = self.document.catalog();
        let groups =
            [("Shapes", SHAPES.len()), ("Models", catalog.models.len()), ("Materials", catalog.materials.len())];
        let columns = ((ui.available_width() - 12.0) / TILE.x).max(1.0) as usize;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let mut first = 0;
            for (title, count) in groups.into_iter().filter(|group| group.1 > 0) {
                ui.label(title);
                let area = ui.allocate_space(vec2(ui.available_width(), count.div_ceil(columns) as f32 * TILE.y)).1;
                // Only the visible rows are laid out, because there may be thousands.
                let row_at = |y: f32| ((y - area.top()) / TILE.y).max(0.0);
                let rows = row_at(ui.clip_rect().top()) as usize..row_at(ui.clip_rect().bottom()).ceil() as usize;
                for index in rows.start * columns..(rows.end * columns).min(count) {
                    let corner = area.min + vec2((index % columns) as f32, (index / columns) as f32) * TILE;
                    self.show_tile(ui, Rect::from_min_size(corner, TILE), first + index);
                }
                first += count;
            }
        });
    }

    /// Its label, what a click does, and the asset unless its file is missing.
    fn asset(&self, index: usize) -> Option<(String, &'static str, Option<Subject>)> {
        let catalog = self.document.catalog();
        let Some(index) = index.checked_sub(SHAPES.len()) else {
            return Some((format!("{:?}", SHAPES[index].0), "Click to add one", Some(Subject::Shape(SHAPES[index].0))));
        };
        if let Some((instance, model)) = catalog.models.get(index) {
            let subject = model.clone().map(|model| Subject::Model(instance.clone(), model.into()));
            let hint = if subject.is_some() { "Click to add a copy" } else { "It could not be loaded" };
            let label = match &instance.scene {
                Some(farview::Choice::Name(scene)) => escape_controls(scene),
                _ => name_of(&instance.path),
            };
            return Some((label, hint, subject));
        }
        let (material, user) = catalog.materials.get(index - catalog.models.len())?;
        let label = self.document.material_label(material, *user);
        Some((label, "A material: click to give it to the selection", Some(Subject::Material(material.clone()))))
    }

    fn show_tile(&mut self, ui: &mut Ui, place: Rect, index: usize) {
        let Some((label, hint, subject)) = self.asset(index) else { return };
        let response = ui.interact(place, ui.id().with(index), Sense::CLICK);
        let scale = ui.pixels_per_point();
        let painter = ui.painter();
        let side = (SIDE * scale).round();
        let corner = ((place.min + vec2(4.0, 0.0)) * scale).round();
        let picture = Rect::from_min_size(corner, vec2(side, side)) / scale;
        painter.rect_filled(picture, 4.0, if response.hovered() { theme::ACCENT } else { theme::BACKDROP });
        match (&subject, &mut self.graphics.gpu) {
            (Some(subject), Some(gpu)) => {
                let texture = gpu.thumbnails.request(subject, side as u32);
                painter.image(texture, picture, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
            }
            _ => _ = painter.text(picture.center(), Align2::CENTER_CENTER, "⚠", FontId::default(), theme::WARNING),
        }
        let color = ui.visuals().text_color();
        let mut caption = LayoutJob::simple_singleline(format!("{label:.200}"), FontId::proportional(11.0), color);
        caption.wrap = egui::text::TextWrapping::truncate_at_width(TILE.x - 4.0);
        let caption = painter.layout_job(caption);
        painter.galley(pos2(place.center().x - caption.size().x / 2.0, picture.bottom() + 2.0), caption, color);

        match subject.filter(|_| response.on_hover_text(format!("{label:.200}\n{hint}")).clicked()) {
            Some(Subject::Shape(_)) => self.commands.push(Command::Add(SHAPES[index].1)),
            Some(Subject::Model(instance, model)) => {
                self.notices.note(self.document.add_model(&model, &stem_of(&instance.path), self.ground()));
            }
            Some(Subject::Material(material)) => {
                self.notices.note(self.document.assign_material(&material, &self.document.selection.clone()));
            }
            None => {}
        }
    }
}
