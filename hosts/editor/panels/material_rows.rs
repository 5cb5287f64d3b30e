//! The rows of a material and of its extensions. To show a new field, give it a line in the table of its struct. A test
//! fails while a field has none.

use super::{
    each::{Each, field, variant},
    fields::{self, color, flag, row},
    number::Number,
    rows::{Rows, rows},
    shader_fields::shader,
    texture_fields::{slot, texture},
};
use crate::editor::theme;
use egui::Ui;
use farview::{AlphaMode, Anisotropy, Clearcoat, Color, Iridescence, Material, Sheen, Specular, Transmission};

rows!(Material, |ui, it| {
    albedo => albedo(ui, it),
    albedo_texture => texture(ui, "Albedo map", it, slot!(Srgb, albedo_texture)),
    alpha_mode => alpha_mode(ui, it),
    metallic => Number::share().row(ui, "Metallic", it),
    roughness => Number::share().row(ui, "Roughness", it),
    metallic_roughness_texture => texture(ui, "Metal/rough", it, slot!(Linear, metallic_roughness_texture)),
    ior => Number::new(0.005).within(0.0..=100.0).row(ui, "IOR", it),
    normal_texture => texture(ui, "Normal map", it, slot!(Linear, normal_texture)),
    normal_scale => Number::new(0.01).row(ui, "Normal scale", it),
    occlusion_texture => texture(ui, "Occlusion map", it, slot!(Linear, occlusion_texture)),
    occlusion_strength => Number::share().row(ui, "Occlusion", it),
    emissive => color(ui, "Emissive", it),
    emissive_intensity => Number::amount(" nits").row(ui, "Intensity", it),
    emissive_texture => texture(ui, "Emissive map", it, slot!(Srgb, emissive_texture)),
    double_sided => flag(ui, "Double sided", it),
    unlit => flag(ui, "Unlit", it),
    shadow_catcher => flag(ui, "Shadow catcher", it),
    shader => shader(ui, it),
    specular => extension(ui, "Specular", it),
    clearcoat => extension(ui, "Clearcoat", it),
    sheen => extension(ui, "Sheen", it),
    transmission => extension(ui, "Transmission", it),
    iridescence => extension(ui, "Iridescence", it),
    anisotropy => extension(ui, "Anisotropy", it),
});

rows!(Specular, |ui, it| {
    strength => Number::share().row(ui, "Strength", it),
    texture => texture(ui, "Strength map", it, slot!(Linear, specular.texture)),
    color => color(ui, "Tint", it),
    color_texture => texture(ui, "Tint map", it, slot!(Srgb, specular.color_texture)),
    color_alpha_is_glossiness => flag(ui, "Gloss in alpha", it),
});

rows!(Clearcoat, |ui, it| {
    strength => Number::share().row(ui, "Strength", it),
    texture => texture(ui, "Strength map", it, slot!(Linear, clearcoat.texture)),
    roughness => Number::share().row(ui, "Roughness", it),
    roughness_texture => texture(ui, "Roughness map", it, slot!(Linear, clearcoat.roughness_texture)),
    normal_texture => texture(ui, "Normal map", it, slot!(Linear, clearcoat.normal_texture)),
    normal_scale => Number::new(0.01).row(ui, "Normal scale", it),
});

rows!(Sheen, |ui, it| {
    color => color(ui, "Colour", it),
    color_texture => texture(ui, "Colour map", it, slot!(Srgb, sheen.color_texture)),
    roughness => Number::share().row(ui, "Roughness", it),
    roughness_texture => texture(ui, "Roughness map", it, slot!(Linear, sheen.roughness_texture)),
});

rows!(Transmission, |ui, it| {
    strength => Number::share().row(ui, "Strength", it),
    texture => texture(ui, "Strength map", it, slot!(Linear, transmission.texture)),
    thickness => Number::new(0.002).within(0.0..=1e30).row(ui, "Thickness", it),
    thickness_texture => texture(ui, "Thickness map", it, slot!(Linear, transmission.thickness_texture)),
    attenuation_color => color(ui, "Fades to", it),
    attenuation_distance => Number::length().optional_row(ui, "Fades over", it, 1.0),
    dispersion => Number::new(0.005).within(0.0..=1e3).row(ui, "Dispersion", it),
});

rows!(Iridescence, |ui, it| {
    strength => Number::share().row(ui, "Strength", it),
    texture => texture(ui, "Strength map", it, slot!(Linear, iridescence.texture)),
    ior => Number::new(0.005).within(1.0..=100.0).row(ui, "IOR", it),
    thickness_range => film_thickness(ui, it),
    thickness_texture => texture(ui, "Thickness map", it, slot!(Linear, iridescence.thickness_texture)),
});

rows!(Anisotropy, |ui, it| {
    strength => Number::share().row(ui, "Strength", it),
    rotation => direction(ui, it),
    texture => texture(ui, "Direction map", it, slot!(Linear, anisotropy.texture)),
});

/// A heading with a check box that adds or removes the extension, and its rows if all the materials have it.
fn extension<T: Rows + Clone + Default>(ui: &mut Ui, title: &str, mut extensions: Each<Option<T>>) {
    fields::section_with(ui, title, |ui| {
        // The usual fill is too close to the heading's.
        ui.visuals_mut().widgets.inactive.bg_fill = theme::BACKDROP;
        fields::toggle(ui, "", &mut extensions, T::default());
    });
    if let Some(extensions) = extensions.inner() {
        T::show(ui, extensions);
    }
}

fn albedo(ui: &mut Ui, mut albedo: Each<Color>) {
    color(ui, "Albedo", albedo.reborrow());
    Number::share().row(ui, "Opacity", field!(albedo.a));
}

fn alpha_mode(ui: &mut Ui, mut mode: Each<AlphaMode>) {
    let modes = [(AlphaMode::Opaque, "Opaque"), (AlphaMode::Mask(0.5), "Mask"), (AlphaMode::Blend, "Blend")];
    row(ui, "Alpha", |ui| fields::kind(ui, &mut mode, &modes));
    if let Some(cutoff) = variant!(mode, AlphaMode::Mask(it) => it) {
        Number::share().row(ui, "Cutoff", cutoff);
    }
}

fn film_thickness(ui: &mut Ui, mut range: Each<[f32; 2]>) {
    let nanometres = Number::new(2.0).within(0.0..=1e6).unit(" nm");
    nanometres.row(ui, "Thinnest", field!(range[0]));
    nanometres.row(ui, "Thickest", field!(range[1]));
}

fn direction(ui: &mut Ui, mut radians: Each<f32>) {
    let edit = |degrees: Each<f32>| Number::new(0.5).unit("°").row(ui, "Direction", degrees);
    radians.edit_as(|it| it.to_degrees(), edit, |it, degrees| *it = degrees.to_radians());
}
