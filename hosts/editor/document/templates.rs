//! What a new scene starts with, and what can be added to one.

use super::Components;
use farview::{
    AntiAliasing, Atmosphere, Background, Camera, Color, DirectionalLight, Exposure, Fog, Lighting, Material,
    MeshRenderer, PointLight, PostProcessVolume, PrimitiveShape, RenderOverrides, RenderSettings, ShadowSettings,
    SpotLight, Transform, VolumeShape, glam::DVec3,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Template {
    Cube,
    Sphere,
    Plane,
    PointLight,
    SpotLight,
    Sun,
    AmbientLight,
    Camera,
    Volume,
    Atmosphere,
    Fog,
    Empty,
}

impl Template {
    /// In the groups of the Add menu.
    pub const ALL: [&[Self]; 3] = [
        &[Self::Cube, Self::Sphere, Self::Plane],
        &[Self::PointLight, Self::SpotLight, Self::Sun, Self::AmbientLight],
        &[Self::Camera, Self::Volume, Self::Atmosphere, Self::Fog, Self::Empty],
    ];

    /// The components of a new entity at or above `ground`. A light's strength suits the project's exposure.
    pub fn components(self, ground: DVec3, settings: &RenderSettings) -> Components {
        let white_nits = if let Exposure::Ev100(ev100) = settings.exposure { 1.2 * ev100.exp2() } else { 100.0 };
        // The strength is rounded to two digits, which read better in the inspector.
        let bright = |factor: f32| format!("{:.1e}", white_nits * factor).parse().unwrap_or(white_nits);
        let base = |name: &str, height: f64| Components {
            transform: Transform::from_translation(ground + DVec3::Y * height),
            ..Components::named(name)
        };
        let shape = |name: &str, height: f64, shape: PrimitiveShape| {
            let mut material = Material::diffuse(Color::rgb(0.6, 0.6, 0.6));
            material.roughness = 0.6;
            Components { mesh: Some(MeshRenderer::with_material(shape, material)), ..base(name, height) }
        };
        let aimed = |mut components: Components, direction: DVec3| {
            components.transform.rotation = Transform::IDENTITY.looking_at(direction, DVec3::Y).rotation;
            components
        };
        match self {
            Self::Cube => shape("Cube", 0.5, PrimitiveShape::Cube),
            Self::Sphere => shape("Sphere", 0.5, PrimitiveShape::Sphere),
            Self::Plane => {
                let mut plane = shape("Plane", 0.0, PrimitiveShape::Plane);
                plane.transform.scale = DVec3::new(4.0, 1.0, 4.0);
                plane
            }
            Self::PointLight => {
                Components { point_light: Some(PointLight::new(bright(5.0))), ..base("Point light", 2.0) }
            }
            Self::SpotLight => {
                let spot_light = Some(SpotLight::new(bright(15.0), 20.0, 35.0));
                aimed(Components { spot_light, ..base("Spot light", 2.5) }, DVec3::NEG_Y)
            }
            Self::Sun => {
                let sun = Components { sun: Some(DirectionalLight::new(bright(3.0))), ..base("Sun", 3.0) };
                aimed(sun, DVec3::new(0.35, -1.0, -0.7))
            }
            Self::AmbientLight => {
                let lighting = Some(Lighting::ambient(Color::rgb(0.85, 0.92, 1.0), bright(0.25)));
                Components { lighting, ..base("Ambient light", 0.0) }
            }
            Self::Camera => Components { camera: Some(Camera::perspective(45.0)), ..base("Camera", 1.5) },
            Self::Volume => {
                let volume = PostProcessVolume::new(VolumeShape::Box(DVec3::splat(3.0)), RenderOverrides::default());
                Components { volume: Some(volume), ..base("Volume", 1.5) }
            }
            Self::Atmosphere => Components { atmosphere: Some(Atmosphere::default()), ..base("Atmosphere", 0.0) },
            Self::Fog => Components { fog: Some(Fog::default()), ..base("Fog", 0.0) },
            Self::Empty => base("Empty", 0.0),
        }
    }
}

/// The settings of a new scene: polished, but complete in one frame, and with shadows for a scene the size of a house.
pub fn starting_settings() -> RenderSettings {
    let mut settings = RenderSettings::polished();
    settings.background = Background::Color(Color::rgb(0.045, 0.05, 0.06));
    settings.anti_aliasing = AntiAliasing::Fxaa;
    settings.shadows = ShadowSettings::new(2, 1024, 40.0);
    settings
}

pub fn starting_entities() -> [Components; 3] {
    let [mut camera, mut sun, ambient] = [Template::Camera, Template::Sun, Template::AmbientLight]
        .map(|template| template.components(DVec3::ZERO, &starting_settings()));
    camera.transform = Transform::from_xyz(4.0, 3.5, 6.0).looking_at(DVec3::Y * 0.5, DVec3::Y);
    sun.transform.translation = DVec3::new(-2.5, 2.5, 1.0);
    [camera, sun, ambient]
}
