//! The fields of each plain component, within the ranges that a scene file allows.

use super::{
    fields::{self, Number, color, flag, layers, row},
    settings,
};
use egui::Ui;
use farview::{
    Atmosphere, Camera, DirectionalLight, Fog, Geometry, MeshRenderer, PlanetAnchor, PointLight, PostProcessVolume,
    PrimitiveShape, RenderSettings, ShadowCasting, SpotLight, VolumeShape, glam::DVec3,
};

pub fn mesh(ui: &mut Ui, mesh: &mut MeshRenderer) {
    use PrimitiveShape::{Cube, Plane, Sphere};
    let mut shape = if let Geometry::Shape(shape) = mesh.geometry { Some(shape) } else { None };
    let shapes = [(Some(Cube), "Cube"), (Some(Sphere), "Sphere"), (Some(Plane), "Plane")];
    row(ui, "Shape", |ui| fields::choice(ui, &mut shape, &shapes));
    mesh.geometry = shape.map_or(mesh.geometry.clone(), Geometry::Shape);
    let casting = [(ShadowCasting::On, "On"), (ShadowCasting::Off, "Off"), (ShadowCasting::Only, "Shadow only")];
    row(ui, "Shadows", |ui| fields::choice(ui, &mut mesh.shadows, &casting));
    layers(ui, &mut mesh.layers);
}

pub fn camera(ui: &mut Ui, camera: &mut Camera) {
    let kinds = [
        (Camera::default(), "Perspective"),
        (Camera::Orthographic(Default::default()), "Orthographic"),
        (Camera::Pinhole(Default::default()), "Pinhole"),
    ];
    row(ui, "Projection", |ui| fields::kind(ui, camera, &kinds));
    let depths = |ui: &mut Ui, near: &mut f64, far: &mut Option<f64>| {
        Number::length().within(1e-9..=far.unwrap_or(1e30) * 0.999).row(ui, "Near", near);
        Number::length().within(*near * 1.001..=1e30).optional_row(ui, "Far", far, (*near * 2.0).max(1000.0));
    };
    let aspect_ratio = |ui: &mut Ui, ratio: &mut Option<f64>| {
        Number::new(0.01).within(1e-3..=1e3).optional_row(ui, "Aspect ratio", ratio, 16.0 / 9.0);
    };
    match camera {
        Camera::Perspective(lens) => {
            Number::new(0.2).within(0.01..=179.0).unit("°").row(ui, "Field of view", &mut lens.fov_y_degrees);
            aspect_ratio(ui, &mut lens.aspect_ratio);
            depths(ui, &mut lens.z_near, &mut lens.z_far);
        }
        Camera::Orthographic(lens) => {
            Number::length().row(ui, "Height", &mut lens.height);
            aspect_ratio(ui, &mut lens.aspect_ratio);
            Number::new(0.1).within(-1e30..=lens.z_far - 1e-3).unit(" m").row(ui, "Near", &mut lens.z_near);
            Number::new(0.1).within(lens.z_near + 1e-3..=1e30).unit(" m").row(ui, "Far", &mut lens.z_far);
        }
        Camera::Pinhole(lens) => {
            let pixels = Number::new(0.5).unit(" px").with_all_digits();
            pixels.clone().within(1e-3..=1e9).row(ui, "fx", &mut lens.fx);
            pixels.clone().within(1e-3..=1e9).row(ui, "fy", &mut lens.fy);
            pixels.row(ui, "cx", &mut lens.cx);
            pixels.row(ui, "cy", &mut lens.cy);
            pixels.clone().within(0.0..=1e6).row(ui, "Width", &mut lens.size[0]);
            pixels.within(0.0..=1e6).row(ui, "Height", &mut lens.size[1]);
            depths(ui, &mut lens.z_near, &mut lens.z_far);
        }
        _ => {}
    }
}

pub fn sun(ui: &mut Ui, light: &mut DirectionalLight) {
    color(ui, "Colour", &mut light.color);
    Number::amount(" lux").row(ui, "Illuminance", &mut light.illuminance);
    flag(ui, "Shadows", &mut light.casts_shadows);
    layers(ui, &mut light.layers);
}

macro_rules! local_light {
    ($ui:expr, $light:expr) => {
        color($ui, "Colour", &mut $light.color);
        Number::amount(" cd").row($ui, "Intensity", &mut $light.intensity);
        Number::length().optional_row($ui, "Range", &mut $light.range, 10.0);
        Number::new(0.002).within(0.0..=1e30).unit(" m").row($ui, "Radius", &mut $light.radius);
        flag($ui, "Shadows", &mut $light.casts_shadows);
        layers($ui, &mut $light.layers);
    };
}

pub fn point_light(ui: &mut Ui, light: &mut PointLight) {
    local_light!(ui, light);
}

pub fn spot_light(ui: &mut Ui, light: &mut SpotLight) {
    Number::new(0.2).within(0.0..=90.0).unit("°").row(ui, "Outer angle", &mut light.outer_degrees);
    Number::new(0.2).within(0.0..=90.0).unit("°").row(ui, "Inner angle", &mut light.inner_degrees);
    light.inner_degrees = light.inner_degrees.min(light.outer_degrees);
    local_light!(ui, light);
}

pub fn atmosphere(ui: &mut Ui, air: &mut Atmosphere) {
    let anchors = [(PlanetAnchor::Surface, "On the surface"), (PlanetAnchor::Center, "At the centre")];
    row(ui, "Frame", |ui| fields::choice(ui, &mut air.anchor, &anchors));
    Number::length().within(1e-3..=1e15).row(ui, "Planet radius", &mut air.planet_radius);
    let least = air.planet_radius * 1e-5;
    let most = air.planet_radius * 10.0;
    air.height = air.height.clamp(least, most);
    Number::length().within(least..=most).row(ui, "Height", &mut air.height);
    color(ui, "Ground", &mut air.ground_albedo);
    Number::amount(" /m").row(ui, "Haze", &mut air.mie_scattering);
    layers(ui, &mut air.layers);
    ui.weak("The sky shows when the background, in Settings, is Sky.");
}

pub fn fog(ui: &mut Ui, fog: &mut Fog) {
    Number::amount(" /m").row(ui, "Extinction", &mut fog.extinction);
    Number::length().optional_row(ui, "Thins over", &mut fog.scale_height, 10.0);
    color(ui, "Albedo", &mut fog.albedo);
    Number::new(0.005).within(-0.99..=0.99).row(ui, "Anisotropy", &mut fog.anisotropy);
    layers(ui, &mut fog.layers);
}

pub fn volume(ui: &mut Ui, volume: &mut PostProcessVolume, project: &RenderSettings) {
    let shapes = [(VolumeShape::Box(DVec3::splat(3.0)), "Box"), (VolumeShape::Sphere(1.5), "Sphere")];
    row(ui, "Shape", |ui| fields::kind(ui, &mut volume.shape, &shapes));
    match &mut volume.shape {
        VolumeShape::Box(size) => Number::amount("").vector_row(ui, "Size", size),
        VolumeShape::Sphere(radius) => Number::length().row(ui, "Radius", radius),
        _ => {}
    }
    Number::new(0.1).row(ui, "Priority", &mut volume.priority);
    Number::new(0.02).within(0.0..=1e30).unit(" m").row(ui, "Blend distance", &mut volume.blend_distance);
    layers(ui, &mut volume.layers);
    fields::section(ui, "Changes for a camera inside", false);
    settings::overrides(ui, &mut volume.settings, project);
}
