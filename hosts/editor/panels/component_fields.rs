//! The fields of each plain component, within the ranges that a scene file allows.

use super::{
    each::{Each, field, variant},
    fields::{self, color, flag, layers, row},
    number::Number,
    settings,
};
use egui::Ui;
use farview::{
    Atmosphere, Camera, DirectionalLight, Fog, Geometry, MeshRenderer, PlanetAnchor, PointLight, PostProcessVolume,
    PrimitiveShape, RenderSettings, ShadowCasting, SpotLight, VolumeShape, glam::DVec3,
};

pub fn mesh(ui: &mut Ui, mut mesh: Each<MeshRenderer>) {
    use PrimitiveShape::{Cube, Plane, Sphere};
    let shape_of = |mesh: &MeshRenderer| if let Geometry::Shape(shape) = mesh.geometry { Some(shape) } else { None };
    let shapes = [(Some(Cube), "Cube"), (Some(Sphere), "Sphere"), (Some(Plane), "Plane")];
    if let Some(Some(shape)) = row(ui, "Shape", |ui| fields::pick(ui, mesh.common(shape_of), &shapes)) {
        field!(mesh.geometry).set(Geometry::Shape(shape));
    }
    let casting = [(ShadowCasting::On, "On"), (ShadowCasting::Off, "Off"), (ShadowCasting::Only, "Shadow only")];
    row(ui, "Shadows", |ui| fields::choice(ui, field!(mesh.shadows), &casting));
    layers(ui, field!(mesh.layers));
}

/// The ranges keep the near plane before the far one in every camera.
macro_rules! depths {
    ($ui:expr, $lens:ident) => {
        let nearest_far = $lens.iter().filter_map(|it| it.z_far).fold(1e30, f64::min);
        Number::length().within(1e-9..=nearest_far * 0.999).row($ui, "Near", field!($lens.z_near));
        let near = $lens.iter().map(|it| it.z_near).fold(0.0, f64::max);
        let far = Number::length().within(near * 1.001..=1e30);
        far.optional_row($ui, "Far", field!($lens.z_far), (near * 2.0).max(1000.0));
    };
}

pub fn camera(ui: &mut Ui, mut camera: Each<Camera>) {
    let kinds = [
        (Camera::default(), "Perspective"),
        (Camera::Orthographic(Default::default()), "Orthographic"),
        (Camera::Pinhole(Default::default()), "Pinhole"),
    ];
    row(ui, "Projection", |ui| fields::kind(ui, &mut camera, &kinds));
    if let Some(mut lens) = variant!(camera, Camera::Perspective(it) => it) {
        Number::new(0.2).within(0.01..=179.0).unit("°").row(ui, "Field of view", field!(lens.fov_y_degrees));
        aspect_ratio(ui, field!(lens.aspect_ratio));
        depths!(ui, lens);
    }
    if let Some(mut lens) = variant!(camera, Camera::Orthographic(it) => it) {
        Number::length().row(ui, "Height", field!(lens.height));
        aspect_ratio(ui, field!(lens.aspect_ratio));
        let nearest_far = lens.iter().map(|it| it.z_far).fold(1e30, f64::min);
        Number::new(0.1).within(-1e30..=nearest_far - 1e-3).unit(" m").row(ui, "Near", field!(lens.z_near));
        let farthest_near = lens.iter().map(|it| it.z_near).fold(-1e30, f64::max);
        Number::new(0.1).within(farthest_near + 1e-3..=1e30).unit(" m").row(ui, "Far", field!(lens.z_far));
    }
    if let Some(mut lens) = variant!(camera, Camera::Pinhole(it) => it) {
        let pixels = Number::new(0.5).unit(" px").with_all_digits();
        pixels.clone().within(1e-3..=1e9).row(ui, "fx", field!(lens.fx));
        pixels.clone().within(1e-3..=1e9).row(ui, "fy", field!(lens.fy));
        pixels.row(ui, "cx", field!(lens.cx));
        pixels.row(ui, "cy", field!(lens.cy));
        pixels.clone().within(0.0..=1e6).row(ui, "Width", field!(lens.size[0]));
        pixels.within(0.0..=1e6).row(ui, "Height", field!(lens.size[1]));
        depths!(ui, lens);
    }
}

fn aspect_ratio(ui: &mut Ui, ratio: Each<Option<f64>>) {
    Number::new(0.01).within(1e-3..=1e3).optional_row(ui, "Aspect ratio", ratio, 16.0 / 9.0);
}

pub fn sun(ui: &mut Ui, mut light: Each<DirectionalLight>) {
    color(ui, "Colour", field!(light.color));
    Number::amount(" lux").row(ui, "Illuminance", field!(light.illuminance));
    flag(ui, "Shadows", field!(light.casts_shadows));
    layers(ui, field!(light.layers));
}

macro_rules! local_light {
    ($ui:expr, $light:ident) => {
        color($ui, "Colour", field!($light.color));
        Number::amount(" cd").row($ui, "Intensity", field!($light.intensity));
        Number::length().optional_row($ui, "Range", field!($light.range), 10.0);
        Number::new(0.002).within(0.0..=1e30).unit(" m").row($ui, "Radius", field!($light.radius));
        flag($ui, "Shadows", field!($light.casts_shadows));
        layers($ui, field!($light.layers));
    };
}

pub fn point_light(ui: &mut Ui, mut light: Each<PointLight>) {
    local_light!(ui, light);
}

pub fn spot_light(ui: &mut Ui, mut light: Each<SpotLight>) {
    Number::new(0.2).within(0.0..=90.0).unit("°").row(ui, "Outer angle", field!(light.outer_degrees));
    Number::new(0.2).within(0.0..=90.0).unit("°").row(ui, "Inner angle", field!(light.inner_degrees));
    light.change(|it| it.inner_degrees = it.inner_degrees.min(it.outer_degrees));
    local_light!(ui, light);
}

pub fn atmosphere(ui: &mut Ui, mut air: Each<Atmosphere>) {
    let anchors = [(PlanetAnchor::Surface, "On the surface"), (PlanetAnchor::Center, "At the centre")];
    row(ui, "Frame", |ui| fields::choice(ui, field!(air.anchor), &anchors));
    Number::length().within(1e-3..=1e15).row(ui, "Planet radius", field!(air.planet_radius));
    let heights = |air: &Atmosphere| air.planet_radius * 1e-5..=air.planet_radius * 10.0;
    Number::length().within(heights(air.active())).row(ui, "Height", field!(air.height));
    air.change(|it| it.height = it.height.clamp(*heights(it).start(), *heights(it).end()));
    color(ui, "Ground", field!(air.ground_albedo));
    Number::amount(" /m").row(ui, "Haze", field!(air.mie_scattering));
    layers(ui, field!(air.layers));
    ui.weak("The sky shows when the background, in Settings, is Sky.");
}

pub fn fog(ui: &mut Ui, mut fog: Each<Fog>) {
    Number::amount(" /m").row(ui, "Extinction", field!(fog.extinction));
    Number::length().optional_row(ui, "Thins over", field!(fog.scale_height), 10.0);
    color(ui, "Albedo", field!(fog.albedo));
    Number::new(0.005).within(-0.99..=0.99).row(ui, "Anisotropy", field!(fog.anisotropy));
    layers(ui, field!(fog.layers));
}

pub fn volume(ui: &mut Ui, mut volume: Each<PostProcessVolume>, project: &RenderSettings) {
    let shapes = [(VolumeShape::Box(DVec3::splat(3.0)), "Box"), (VolumeShape::Sphere(1.5), "Sphere")];
    row(ui, "Shape", |ui| fields::kind(ui, &mut field!(volume.shape), &shapes));
    let mut shape = field!(volume.shape);
    if let Some(size) = variant!(shape, VolumeShape::Box(it) => it) {
        Number::amount("").vector_row(ui, "Size", 3, size);
    }
    if let Some(radius) = variant!(shape, VolumeShape::Sphere(it) => it) {
        Number::length().row(ui, "Radius", radius);
    }
    Number::new(0.1).row(ui, "Priority", field!(volume.priority));
    Number::new(0.02).within(0.0..=1e30).unit(" m").row(ui, "Blend distance", field!(volume.blend_distance));
    layers(ui, field!(volume.layers));
    fields::section(ui, "Changes for a camera inside", false);
    settings::overrides(ui, field!(volume.settings), project);
}
