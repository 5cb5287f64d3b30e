//! The inspector: it edits copies of the components that the selected entities share, and commits what differs.

use super::{
    component_fields as of,
    each::{Each, field},
    fields,
    number::Number,
    shader_fields,
};
use crate::editor::{
    document::{Components, Spawned, Template},
    file_names::name_of,
    files::{Job, Purpose},
    state::Editor,
    theme,
};
use egui::Ui;
use farview::{
    Entity, Environment, Lighting, ModelInstance, Name, RaytracingExcluded, Transform, Visibility,
    glam::{DQuat, DVec3, EulerRot},
};

impl Editor {
    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        let entities = self.document.selection.clone();
        self.show_remarks(ui, &entities);
        let before = Vec::from_iter(entities.iter().map(|&entity| self.document.components(entity)));
        let mut after = before.clone();
        let Some(components) = Each::of(&mut after) else {
            ui.weak("Click something in a viewport or in the hierarchy. Shift+A or the Add menu makes something new.");
            return;
        };
        let is_editable = !self.document.is_playing();
        ui.push_id(&entities, |ui| {
            ui.add_enabled_ui(is_editable, |ui| self.show_components(ui, &entities, components))
        });
        if after != before {
            self.notices.note(self.document.edit("Edit", entities.iter().copied().zip(after)));
        }
        if let [entity] = entities[..] {
            ui.push_id("joints", |ui| ui.add_enabled_ui(is_editable, |ui| self.show_joints(ui, entity)));
        }
    }

    fn show_remarks(&mut self, ui: &mut Ui, entities: &[Entity]) {
        let parts = Vec::from_iter(entities.iter().copied().filter(|&entity| self.document.is_part(entity)));
        if entities.len() > 1 {
            ui.weak(format!("{} entities. A change goes to all of them.", entities.len()));
        }
        if self.document.is_playing() && !entities.is_empty() {
            ui.colored_label(theme::WARNING, "The scene is playing. F5 stops it for editing.");
        } else if !parts.is_empty() {
            let subject = if entities.len() == 1 { "This is" } else { "The selection has" };
            ui.weak(format!(
                "{subject} part of a model. The scene stores your changes to it, and the model's file stays as it is."
            ));
            if ui.button("Revert to the model").clicked() {
                self.notices.note(self.document.revert_parts(&parts));
            }
        }
    }

    fn show_components(&mut self, ui: &mut Ui, entities: &[Entity], mut all: Each<Components>) {
        show_name_and_flags(ui, &mut all);
        fields::section(ui, "Transform", false);
        self.show_transform(ui, field!(all.transform));

        if let Some(instances) = field!(all.model).inner() {
            self.show_model(ui, entities, &instances);
        }
        component(ui, "Mesh", field!(all.mesh), of::mesh);
        if let Some(mut meshes) = field!(all.mesh).inner() {
            ui.push_id("material", |ui| self.show_material(ui, entities, field!(meshes.material)));
        }
        shader_fields::object_value(ui, &mut all);
        component(ui, "Camera", field!(all.camera), of::camera);
        component(ui, "Sun", field!(all.sun), of::sun);
        component(ui, "Point light", field!(all.point_light), of::point_light);
        component(ui, "Spot light", field!(all.spot_light), of::spot_light);
        component(ui, "Ambient light", field!(all.lighting), |ui, lighting| self.show_lighting(ui, entities, lighting));
        component(ui, "Atmosphere", field!(all.atmosphere), of::atmosphere);
        component(ui, "Fog", field!(all.fog), of::fog);
        let project = *self.document.world().project_settings();
        component(ui, "Volume", field!(all.volume), |ui, volume| of::volume(ui, volume, &project));

        if entities.iter().any(|&entity| self.document.is_part(entity)) {
            return;
        }
        ui.add_space(6.0);
        ui.menu_button("Add a component", |ui| {
            for template in Template::ALL.concat() {
                // Each entity gets a sample of its own, and so a material of its own.
                let sample = || template.components(DVec3::ZERO, &project);
                if all.iter().any(|it| it.or(&sample()) != *it) && ui.button(sample().label()).clicked() {
                    all.change(|it| *it = it.or(&sample()));
                }
            }
        });
    }

    fn show_transform(&mut self, ui: &mut Ui, mut transform: Each<Transform>) {
        // A row each, since a position can have seventeen digits.
        for (axis, label) in ["Position X", "Position Y", "Position Z"].into_iter().enumerate() {
            let number = Number::new(0.01).within(f64::MIN..=f64::MAX).unit(" m").with_all_digits();
            fields::row(ui, label, |ui| number.show_for_axis(ui, axis, field!(transform.translation[axis])));
        }
        let edit = |degrees: Each<DVec3>| Number::new(0.5).unit("°").vector_row(ui, "Rotation", 3, degrees);
        field!(transform.rotation).edit_as_typed(&mut self.panels.euler, to_degrees, edit, from_degrees);
        Number::new(0.01).vector_row(ui, "Scale", 3, field!(transform.scale));
    }

    fn show_model(&self, ui: &mut Ui, entities: &[Entity], instances: &Each<ModelInstance>) {
        fields::section(ui, "Model", false);
        let Some(instance) = instances.common(ModelInstance::clone) else {
            return fields::fact(ui, "File", fields::MIXED);
        };
        fields::fact(ui, "File", name_of(&instance.path));
        match entities.iter().find_map(|&entity| self.document.world().get::<Spawned>(entity)) {
            Some(spawned) => {
                fields::fact(ui, "Triangles", spawned.0.summary().triangles);
                fields::fact(ui, "Animations", spawned.0.animations().len());
            }
            None => _ = ui.colored_label(theme::WARNING, "It could not be loaded. A save keeps its path."),
        }
    }

    fn show_lighting(&mut self, ui: &mut Ui, entities: &[Entity], mut lighting: Each<Lighting>) {
        fields::color(ui, "Colour", field!(lighting.color));
        let has_panorama = lighting.common(|it| it.environment.is_some());
        let unit = has_panorama.map_or("", |has_panorama| if has_panorama { "×" } else { " nits" });
        Number::amount(unit).row(ui, "Intensity", field!(lighting.intensity));
        if fields::file(ui, "Panorama", &mut field!(lighting.environment), |it| it, Environment::STUDIO) {
            self.choose_file(Purpose::Load(Job::Environment(entities.into())));
        }
        if has_panorama != Some(true) && fields::row(ui, "", |ui| ui.button("Use the studio").clicked()) {
            field!(lighting.environment).set(Some(Environment::studio()));
        }
        fields::layers(ui, field!(lighting.layers));
    }
}

fn show_name_and_flags(ui: &mut Ui, all: &mut Each<Components>) {
    let name = all.common(|it| it.name.clone().unwrap_or_default().0);
    let kind = all.active().kind().1;
    if let Some(name) =
        fields::row(ui, "Name", |ui| fields::common_text(ui, ui.id().with("name"), name.as_deref(), kind))
    {
        field!(all.name).set((!name.is_empty()).then_some(Name(name)));
    }
    fields::row(ui, "", |ui| {
        let is_visible = all.common(|it| it.visibility != Some(Visibility::Hidden));
        if let Some(is_visible) = fields::check_box(ui, "Visible", is_visible) {
            field!(all.visibility).set((!is_visible).then_some(Visibility::Hidden));
        }
        let traced = ui.scope(|ui| fields::check_box(ui, "Traced", all.common(|it| it.raytracing_excluded.is_none())));
        traced.response.on_hover_text("Whether rays can hit it and its descendants");
        if let Some(is_traced) = traced.inner {
            field!(all.raytracing_excluded).set((!is_traced).then_some(RaytracingExcluded));
        }
    });
}

/// Shows a component if all the entities have it.
fn component<T>(ui: &mut Ui, title: &str, mut components: Each<Option<T>>, show: impl FnOnce(&mut Ui, Each<T>)) {
    let Some(values) = components.inner() else { return };
    let is_removed = fields::section(ui, title, true);
    ui.push_id(title, |ui| show(ui, values));
    if is_removed {
        components.change(|component| *component = None);
    }
}

/// In the order of scene files: about Z, then X, then Y.
fn to_degrees(rotation: DQuat) -> DVec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    DVec3::new(x, y, z).map(|radians| (radians.to_degrees() * 1e5).round() / 1e5 + 0.0)
}

fn from_degrees(degrees: DVec3) -> DQuat {
    let radians = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}
