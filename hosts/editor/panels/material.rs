//! The inspector's part for materials, which entities can share.

use super::{each::Each, fields, rows::Rows, shader_fields::take_shader_request, texture_fields::take_wanted_slot};
use crate::editor::{
    files::{Job, Purpose},
    state::Editor,
};
use egui::Ui;
use farview::{Color, Entity, Exposure, Material, MaterialHandle};
use std::collections::HashMap;

impl Editor {
    /// `handles` has the material of each of the entities.
    pub(super) fn show_material(&mut self, ui: &mut Ui, entities: &[Entity], mut handles: Each<MaterialHandle>) {
        fields::section(ui, "Material", false);
        let before = Vec::from_iter(handles.iter().map(|handle| Material::clone(&handle.get())));
        let mut after = before.clone();
        self.show_sharing(ui, &mut handles);
        if let Some(materials) = Each::of(&mut after) {
            Material::show(ui, materials);
        }
        if let Some(slot) = take_wanted_slot(ui.ctx()) {
            self.choose_file(Purpose::Load(Job::Texture(entities.into(), slot)));
        }
        if take_shader_request(ui.ctx()) {
            self.choose_file(Purpose::Load(Job::Shader(entities.into())));
        }
        if after != before {
            before.iter().zip(&mut after).for_each(|(before, after)| self.brighten_new_emission(before, after));
            self.notices.note(self.document.edit_materials_of(entities.iter().copied().zip(after)));
        }
    }

    /// When emission is first turned on, its intensity is set to suit the exposure, because the default of one nit would
    /// not show.
    fn brighten_new_emission(&self, before: &Material, after: &mut Material) {
        if let Exposure::Ev100(ev100) = self.document.world().project_settings().exposure
            && (before.emissive, before.emissive_intensity) == (Color::BLACK, 1.0)
            && after.emissive != Color::BLACK
        {
            after.emissive_intensity = ev100.round().exp2();
        }
    }

    /// Offers copies of the materials that entities outside the selection use too.
    #[allow(clippy::mutable_key_type, reason = "a handle hashes by its id")]
    fn show_sharing(&self, ui: &mut Ui, handles: &mut Each<MaterialHandle>) {
        let mut selected_uses = HashMap::<MaterialHandle, usize>::new();
        handles.iter().for_each(|handle| *selected_uses.entry(handle.clone()).or_default() += 1);
        let catalog = self.document.catalog();
        selected_uses.retain(|handle, selected| catalog.uses(handle) > *selected);
        let users: usize = selected_uses.keys().map(|handle| catalog.uses(handle)).sum();
        let offer = if handles.iter().count() == 1 { "Make a copy for this one" } else { "Make copies for these" };
        if users > 0 && fields::row(ui, &format!("Shared by {users}"), |ui| ui.button(offer).clicked()) {
            let copies = HashMap::<_, _>::from_iter(
                selected_uses.into_keys().map(|handle| (handle.clone(), handle.duplicate())),
            );
            handles.change(|handle| *handle = copies.get(handle).unwrap_or(handle).clone());
        }
    }
}
