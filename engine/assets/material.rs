use super::{Color, Sampler, TextureHandle};
use serde::{Deserialize, Serialize};

/// glTF's metallic-roughness material. Each texture multiplies the factor of the same name.
///
/// Start from [`Material::diffuse`], [`Material::metal`] or the default, and set fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// The diffuse colour of a dielectric, or the reflectance of a metal.
    pub albedo: Color,
    /// Usually sRGB.
    pub albedo_texture: Option<MaterialTexture>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 (a mirror) to 1.
    pub roughness: f32,
    /// Roughness in green and metallic in blue; linear.
    pub metallic_roughness_texture: Option<MaterialTexture>,
    /// Tangent-space normals, with green pointing up the image; linear.
    pub normal_texture: Option<MaterialTexture>,
    /// Scales the normal texture's tilt.
    pub normal_scale: f32,
    /// The share of ambient light that arrives, in red; linear.
    pub occlusion_texture: Option<MaterialTexture>,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The colour of emitted light.
    pub emissive: Color,
    /// Nits emitted where the emissive colour is 1.
    pub emissive_intensity: f32,
    /// Usually sRGB.
    pub emissive_texture: Option<MaterialTexture>,
    /// Whether back faces are drawn, with their normals flipped.
    pub double_sided: bool,
}

impl Material {
    pub(crate) const TEXTURE_COUNT: usize = 5;

    /// A matt dielectric.
    pub fn diffuse(albedo: Color) -> Self {
        Self { albedo, ..Self::default() }
    }

    /// A metal.
    pub fn metal(albedo: Color, roughness: f32) -> Self {
        Self { albedo, metallic: 1.0, roughness, ..Self::default() }
    }

    /// In the order of the shaders' `TEXTURE_*` constants.
    pub(crate) fn textures(&self) -> [Option<&MaterialTexture>; Self::TEXTURE_COUNT] {
        [
            &self.albedo_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ]
        .map(Option::as_ref)
    }
}

impl Default for Material {
    /// Matt white.
    fn default() -> Self {
        Self {
            albedo: Color::WHITE,
            albedo_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Color::BLACK,
            emissive_intensity: 1.0,
            emissive_texture: None,
            double_sided: false,
        }
    }
}

/// A texture as a material uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaterialTexture {
    /// The picture.
    pub texture: TextureHandle,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
}

impl MaterialTexture {
    /// The texture, repeated and filtered trilinearly.
    pub fn new(texture: impl Into<TextureHandle>) -> Self {
        Self { texture: texture.into(), sampler: Sampler::default() }
    }
}
