//! The inspector: it edits a copy of the active entity's components, and commits what differs.

use super::{
    component_fields as of,
    fields::{self, FileAction, Number},
};
use crate::editor::{
    document::{Components, Spawned, Template},
    file_names::name_of,
    files::{Job, Purpose},
    panel_state::Euler,
    state::Editor,
    theme,
};
use egui::Ui;
use farview::{
    Entity, Environment, Lighting, Name, RaytracingExcluded, Transform, Visibility,
    glam::{DQuat, DVec3, EulerRot},
};

impl Euler {
    /// In the order of scene files: about Z, then X, then Y.
    fn row(&mut self, ui: &mut Ui, rotation: &mut DQuat) {
        let before = self.0.filter(|(known, _)| known == rotation).map(|(_, degrees)| degrees).unwrap_or_else(|| {
            let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
            DVec3::new(x, y, z).map(|radians| (radians.to_degrees() * 1e5).round() / 1e5 + 0.0)
        });
        let mut degrees = before;
        Number::new(0.5).unit("°").vector_row(ui, "Rotation", &mut degrees);
        if degrees != before {
            let radians = degrees.map(f64::to_radians);
            *rotation = DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z);
        }
        self.0 = Some((*rotation, degrees));
    }
}

impl Editor {
    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        let Some(entity) = self.document.active() else {
            ui.weak("Click something in a viewport or in the hierarchy. Shift+A or the Add menu makes something new.");
            return;
        };
        if self.document.is_playing() {
            ui.colored_label(theme::WARNING, "The scene is playing. F5 stops it for editing.");
        } else if self.document.is_part(entity) {
            ui.weak(
                "This is part of a model. The scene stores your changes to it, and the model's file stays as it is.",
            );
            if ui.button("Revert to the model").clicked() {
                self.notices.note(self.document.revert_part(entity));
            }
        } else if let others @ 1.. = self.document.selection.len() - 1 {
            ui.weak(format!("With {others} more, which the gizmo moves too."));
        }
        let is_editable = !self.document.is_playing();
        let before = self.document.components(entity);
        let mut after = before.clone();
        ui.push_id(entity, |ui| ui.add_enabled_ui(is_editable, |ui| self.show_components(ui, entity, &mut after)));
        if after != before {
            self.notices.note(self.document.edit("Edit", [(entity, after)]));
        }
        ui.push_id("joints", |ui| ui.add_enabled_ui(is_editable, |ui| self.show_joints(ui, entity)));
    }

    fn show_components(&mut self, ui: &mut Ui, entity: Entity, it: &mut Components) {
        let name = it.name.as_ref().map_or("", |name| &name.0);
        if let Some(name) = fields::row(ui, "Name", |ui| fields::text(ui, ui.id().with("name"), name, it.kind().1)) {
            it.name = (!name.is_empty()).then_some(Name(name));
        }
        fields::row(ui, "", |ui| {
            let mut is_visible = !self.document.hides(entity);
            let mut is_traced = it.raytracing_excluded.is_none();
            if ui.checkbox(&mut is_visible, "Visible").changed() {
                it.visibility = (!is_visible).then_some(Visibility::Hidden);
            }
            ui.checkbox(&mut is_traced, "Traced").on_hover_text("Whether rays can hit it and its descendants");
            it.raytracing_excluded = (!is_traced).then_some(RaytracingExcluded);
        });
        fields::section(ui, "Transform", false);
        self.show_transform(ui, &mut it.transform);

        if let Some(instance) = &it.model {
            fields::section(ui, "Model", false);
            fields::fact(ui, "File", name_of(&instance.path));
            match self.document.world().get::<Spawned>(entity) {
                Some(spawned) => {
                    fields::fact(ui, "Triangles", spawned.0.summary().triangles);
                    fields::fact(ui, "Animations", spawned.0.animations().len());
                }
                None => _ = ui.colored_label(theme::WARNING, "It could not be loaded. A save keeps its path."),
            }
        }
        component(ui, "Mesh", &mut it.mesh, of::mesh);
        if let Some(mesh) = &mut it.mesh {
            ui.push_id("material", |ui| self.show_material(ui, entity, &mut mesh.material));
        }
        component(ui, "Camera", &mut it.camera, of::camera);
        component(ui, "Sun", &mut it.sun, of::sun);
        component(ui, "Point light", &mut it.point_light, of::point_light);
        component(ui, "Spot light", &mut it.spot_light, of::spot_light);
        component(ui, "Ambient light", &mut it.lighting, |ui, lighting| self.show_lighting(ui, entity, lighting));
        component(ui, "Atmosphere", &mut it.atmosphere, of::atmosphere);
        component(ui, "Fog", &mut it.fog, of::fog);
        let project = *self.document.world().project_settings();
        component(ui, "Volume", &mut it.volume, |ui, volume| of::volume(ui, volume, &project));

        if self.document.is_part(entity) {
            return;
        }
        ui.add_space(6.0);
        ui.menu_button("Add a component", |ui| {
            for template in Template::ALL.concat() {
                let sample = template.components(DVec3::ZERO, &project);
                let merged = it.or(&sample);
                if merged != *it && ui.button(sample.label()).clicked() {
                    *it = merged;
                }
            }
        });
    }

    fn show_transform(&mut self, ui: &mut Ui, transform: &mut Transform) {
        // A row each, since a position can have seventeen digits.
        for (axis, label) in ["Position X", "Position Y", "Position Z"].into_iter().enumerate() {
            let field = Number::new(0.01).within(f64::MIN..=f64::MAX).unit(" m").with_all_digits();
            fields::row(ui, label, |ui| field.show_for_axis(ui, axis, &mut transform.translation[axis]));
        }
        self.panels.euler.row(ui, &mut transform.rotation);
        Number::new(0.01).vector_row(ui, "Scale", &mut transform.scale);
    }

    fn show_lighting(&mut self, ui: &mut Ui, entity: Entity, lighting: &mut Lighting) {
        fields::color(ui, "Colour", &mut lighting.color);
        let unit = if lighting.environment.is_some() { "×" } else { " nits" };
        Number::amount(unit).row(ui, "Intensity", &mut lighting.intensity);
        let name = lighting.environment.as_ref().map(|it| it.path().map_or(Environment::STUDIO.into(), name_of));
        match fields::file(ui, "Panorama", name) {
            Some(FileAction::Choose) => self.choose_file(Purpose::Load(Job::Environment(entity))),
            Some(FileAction::Clear) => lighting.environment = None,
            None => {}
        }
        if lighting.environment.is_none() && fields::row(ui, "", |ui| ui.button("Use the studio").clicked()) {
            lighting.environment = Some(Environment::studio());
        }
        fields::layers(ui, &mut lighting.layers);
    }
}

fn component<T>(ui: &mut Ui, title: &str, component: &mut Option<T>, show: impl FnOnce(&mut Ui, &mut T)) {
    let Some(value) = component else { return };
    let is_removed = fields::section(ui, title, true);
    ui.push_id(title, |ui| show(ui, value));
    component.take_if(|_| is_removed);
}
