//! Poses, materials and small scenes.

use farview::{
    ColorSpace, Geometry, MaterialHandle, MaterialTexture, RenderViewSettings, Texture, ViewCamera, glam::DVec2,
    prelude::*,
};

pub const GREY: Color = Color::rgb(0.5, 0.5, 0.5);

/// At a point, looking at the origin.
pub fn from(x: f64, y: f64, z: f64) -> Transform {
    Transform::from_xyz(x, y, z).looking_at(DVec3::ZERO, DVec3::Y)
}

/// A unit vector `elevation` degrees above the floor, and `azimuth` degrees round from +X towards +Z.
pub fn direction(elevation: f64, azimuth: f64) -> DVec3 {
    let rise = DVec2::from_angle(elevation.to_radians());
    let around = DVec2::from_angle(azimuth.to_radians());
    DVec3::new(around.x * rise.x, rise.y, around.y * rise.x)
}

/// Parallel rays straight down on `metres` of floor, with +X to the right and +Z down the picture.
pub fn overhead(metres: f64) -> ViewCamera {
    let pose = Transform::from_xyz(0.0, 5.0, 0.0).looking_at(DVec3::ZERO, DVec3::NEG_Z);
    ViewCamera::Fixed(Camera::orthographic(metres), pose)
}

/// Stands a plane up to face +Z, at a point.
pub fn upright(x: f64, y: f64, z: f64) -> Transform {
    Transform::from_xyz(x, y, z).with_rotation(DQuat::from_rotation_x(90_f64.to_radians()))
}

pub type Change<T> = fn(&mut T);

/// Changes a value in an expression, since most of farview's structs cannot be written as literals.
pub fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

/// A Lambert surface, with no gloss at all.
pub fn matte(albedo: Color) -> Material {
    let none = changed(farview::Specular::default(), |specular| specular.strength = 0.0);
    changed(Material::diffuse(albedo), |material| material.specular = Some(none))
}

/// Black, and emitting so many nits.
pub fn glowing(color: Color, nits: f32) -> Material {
    changed(Material::metal(Color::BLACK, 1.0), |material| {
        material.emissive = color;
        material.emissive_intensity = nits;
    })
}

/// Emits a texture, so that [`unexposed`] settings show its own bytes.
pub fn screen(texture: MaterialTexture) -> Material {
    changed(glowing(Color::WHITE, 1.2), |material| material.emissive_texture = Some(texture))
}

/// Makes 1.2 nits white, with no tone curve.
pub fn unexposed(settings: &mut RenderViewSettings) {
    settings.exposure = Some(farview::Exposure::Ev100(0.0));
    settings.tone_map = Some(farview::ToneMap::None);
}

pub fn texture(size: u32, color_space: ColorSpace, texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    let pixels = (0..size * size).flat_map(|index| texel(index % size, index / size)).collect();
    Texture::from_rgba8(size, size, pixels, color_space).unwrap()
}

pub fn plain_texture(texel: [u8; 4], color_space: ColorSpace) -> Option<MaterialTexture> {
    Some(MaterialTexture::new(texture(2, color_space, |_, _| texel)))
}

/// Smooth ramps of colour, so that any slip of a texture's coordinates shows.
pub fn patterned() -> Material {
    let ramps = texture(16, ColorSpace::Srgb, |x, y| [(x * 16) as u8, (y * 16) as u8, ((x ^ y) * 8) as u8, 255]);
    changed(Material::default(), |material| material.albedo_texture = Some(MaterialTexture::new(ramps)))
}

pub trait Staging {
    fn add(&mut self, at: Transform, geometry: impl Into<Geometry>, material: impl Into<MaterialHandle>) -> Entity;
    /// The default sun, in this direction from the origin.
    fn add_sun(&mut self, towards: DVec3) -> Entity;
    /// A textured cube and a glossy ball on a floor under `root`, with a sun and ambient light.
    fn add_yard(&mut self, root: Transform) -> Yard;
}

impl Staging for World {
    fn add(&mut self, at: Transform, geometry: impl Into<Geometry>, material: impl Into<MaterialHandle>) -> Entity {
        self.spawn((at, MeshRenderer::with_material(geometry, material)))
    }

    fn add_sun(&mut self, towards: DVec3) -> Entity {
        self.spawn((from(towards.x, towards.y, towards.z), DirectionalLight::default()))
    }

    fn add_yard(&mut self, root: Transform) -> Yard {
        let root = self.spawn((root,));
        let parts = [
            self.add(Transform::IDENTITY, Mesh::plane(8.0), Material::diffuse(GREY)),
            self.add(Transform::from_xyz(-0.4, 0.5, 0.1), PrimitiveShape::Cube, patterned()),
            self.add(Transform::from_xyz(0.9, 0.4, 0.6), Mesh::uv_sphere(0.4, 16, 8), Material::metal(GREY, 0.5)),
            self.spawn((from(-2.0, 3.0, 1.3), DirectionalLight::default(), Lighting::default())),
            self.spawn((yard_pose(), Camera::default())),
        ];
        parts.iter().for_each(|&part| self.set_parent(part, Some(root)).unwrap());
        let [_, cube, _, lights, camera] = parts;
        Yard { root, cube, lights, camera }
    }
}

#[derive(Clone, Copy)]
pub struct Yard {
    pub root: Entity,
    pub cube: Entity,
    pub lights: Entity,
    pub camera: Entity,
}

/// Where a yard's camera is.
pub fn yard_pose() -> Transform {
    from(1.7, 2.1, 2.9)
}
