//! The inspector's part for a material, which entities can share.

use super::fields::{self, FileAction, Number, color, flag, row};
use crate::editor::{
    file_names::name_of,
    files::{Job, Purpose, TextureSlot},
    state::Editor,
};
use egui::Ui;
use farview::{AlphaMode, Color, Entity, Exposure, Material, MaterialHandle};

impl Editor {
    pub(super) fn show_material(&mut self, ui: &mut Ui, entity: Entity, handle: &mut MaterialHandle) {
        fields::section(ui, "Material", false);
        let before = handle.get();
        let mut it = Material::clone(&before);
        color(ui, "Albedo", &mut it.albedo);
        Number::share().row(ui, "Metallic", &mut it.metallic);
        Number::share().row(ui, "Roughness", &mut it.roughness);
        color(ui, "Emissive", &mut it.emissive);
        Number::amount(" nits").row(ui, "Intensity", &mut it.emissive_intensity);
        self.texture_row(ui, "Emissive map", entity, &mut it, TextureSlot::Emissive);
        self.texture_row(ui, "Albedo map", entity, &mut it, TextureSlot::Albedo);
        self.texture_row(ui, "Normal map", entity, &mut it, TextureSlot::Normal);
        let modes = [(AlphaMode::Opaque, "Opaque"), (AlphaMode::Mask(0.5), "Mask"), (AlphaMode::Blend, "Blend")];
        row(ui, "Alpha", |ui| fields::kind(ui, &mut it.alpha_mode, &modes));
        if it.alpha_mode != AlphaMode::Opaque {
            Number::share().row(ui, "Opacity", &mut it.albedo.a);
        }
        flag(ui, "Double sided", &mut it.double_sided);

        // When emission is first turned on, its intensity is set to suit the exposure, because the default of one nit
        // would not show.
        if let Exposure::Ev100(ev100) = self.document.world().project_settings().exposure
            && (before.emissive, before.emissive_intensity) == (Color::BLACK, 1.0)
            && it.emissive != Color::BLACK
        {
            it.emissive_intensity = ev100.round().exp2();
        }
        if it != *before {
            self.notices.note(self.document.edit_material_of(entity, it));
        }
        if let uses @ 2.. = self.document.catalog().uses(handle)
            && row(ui, &format!("Shared by {uses}"), |ui| ui.button("Make a copy for this one").clicked())
        {
            *handle = handle.duplicate();
        }
    }

    fn texture_row(&mut self, ui: &mut Ui, label: &str, entity: Entity, it: &mut Material, slot: TextureSlot) {
        let slot_value = slot.of(it);
        let name = slot_value.as_ref().map(|used| used.texture.path().map_or("In the model".into(), name_of));
        match fields::file(ui, label, name) {
            Some(FileAction::Choose) => self.choose_file(Purpose::Load(Job::Texture(entity, slot))),
            Some(FileAction::Clear) => *slot_value = None,
            None => {}
        }
        if let Some(used) = slot_value {
            let before = used.transform.matrix2.x_axis.length();
            let axes = &mut used.transform.matrix2;
            let mut repeats = before;
            ui.push_id(label, |ui| Number::amount("×").within(1e-3..=1e6).row(ui, "    Repeats", &mut repeats));
            if repeats != before {
                *axes = if before.is_normal() { *axes * (repeats / before) } else { farview::glam::Mat2::IDENTITY };
            }
        }
    }
}
