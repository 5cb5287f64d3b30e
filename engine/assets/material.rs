//! The physically based material: glTF's metallic-roughness model, with its optional extensions.

use super::{
    Anisotropy, Clearcoat, Color, Handle, Iridescence, MaterialShader, MaterialTexture, Sheen, Specular, TextureHandle,
    Transmission,
};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// A handle to a [`Material`].
pub type MaterialHandle = Handle<Material>;

/// glTF's material. Each texture multiplies the factor of the same name, and vertex colours multiply the albedo.
///
/// Start from [`Material::diffuse`], [`Material::metal`] or the default. A material costs nothing for the extensions
/// that it does not have, such as clearcoat or sheen.
///
/// ```
/// # use farview::{Clearcoat, Transmission, prelude::*};
/// let gold = Material::metal(Color::rgb(1.0, 0.77, 0.34), 0.3);
/// let car_paint = Material::diffuse(Color::RED).with_roughness(0.4).with_clearcoat(Clearcoat::default());
/// let glass = Material::default().with_roughness(0.0).with_transmission(Transmission::default().with_thickness(0.01));
/// assert!(gold.clearcoat.is_none() && car_paint.clearcoat.is_some() && glass.transmission.is_some());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Material {
    /// The diffuse colour of a dielectric, or the reflectance of a metal; and alpha.
    pub albedo: Color,
    /// Usually sRGB.
    pub albedo_texture: Option<MaterialTexture>,
    /// What the albedo's alpha means.
    pub alpha_mode: AlphaMode,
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
    /// Shows the albedo whatever the light and the exposure.
    pub unlit: bool,
    /// The dielectric's index of refraction. 0 makes it a perfect reflector, which `specular` can then tint.
    pub ior: f32,
    /// Weakens and tints the dielectric's reflection.
    pub specular: Option<Specular>,
    /// A clear varnish over all the rest.
    pub clearcoat: Option<Clearcoat>,
    /// The soft rim of cloth.
    pub sheen: Option<Sheen>,
    /// Lets light through, as glass does.
    pub transmission: Option<Transmission>,
    /// A thin film's colours.
    pub iridescence: Option<Iridescence>,
    /// The stretched highlights of brushed metal.
    pub anisotropy: Option<Anisotropy>,
    /// Your own GLSL, which changes what the other fields give.
    #[setters(into)]
    pub shader: Option<MaterialShader>,
    /// Shows the background in place of the surface, darkened by the shadows that fall on it. Where the background is
    /// transparent, a shadow is black with a partial alpha. It casts no shadow and reflects nothing. Of the other
    /// fields, only `double_sided` then counts.
    pub shadow_catcher: bool,
}

/// Every texture slot, in the order of the shaders' `TEXTURE_*` constants, and the shader, from a `&Material` or a `&mut Material`.
macro_rules! texture_slots {
    ($material:expr) => {{
        let Material {
            albedo_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            specular,
            clearcoat,
            sheen,
            transmission,
            iridescence,
            anisotropy,
            shader,
            ..
        } = $material;
        let [specular, specular_color] = extension_slots!(specular, Specular { texture, color_texture });
        let [coat, coat_roughness, coat_normal] =
            extension_slots!(clearcoat, Clearcoat { texture, roughness_texture, normal_texture });
        let [sheen, sheen_roughness] = extension_slots!(sheen, Sheen { color_texture, roughness_texture });
        let [transmission, thickness] = extension_slots!(transmission, Transmission { texture, thickness_texture });
        let [film, film_thickness] = extension_slots!(iridescence, Iridescence { texture, thickness_texture });
        let [anisotropy] = extension_slots!(anisotropy, Anisotropy { texture });
        let slots = [
            Some(albedo_texture),
            Some(metallic_roughness_texture),
            Some(normal_texture),
            Some(occlusion_texture),
            Some(emissive_texture),
            specular,
            specular_color,
            coat,
            coat_roughness,
            coat_normal,
            sheen,
            sheen_roughness,
            transmission,
            thickness,
            film,
            film_thickness,
            anisotropy,
        ];
        (slots, shader)
    }};
}

macro_rules! extension_slots {
    ($extension:expr, $kind:ident { $($slot:ident),+ }) => {
        match $extension {
            Some($kind { $($slot,)+ .. }) => [$(Some($slot)),+],
            None => Default::default(),
        }
    };
}

impl Material {
    pub(crate) const TEXTURE_COUNT: usize = 17;
    pub(crate) const DEFAULT_IOR: f32 = 1.5;

    /// A matt dielectric.
    pub fn diffuse(albedo: Color) -> Self {
        Self { albedo, ..Self::default() }
    }

    /// A floor that shows only the shadows on it; see [`shadow_catcher`](Self#structfield.shadow_catcher).
    pub fn shadow_catcher() -> Self {
        Self { shadow_catcher: true, ..Self::default() }
    }

    /// A metal.
    pub fn metal(albedo: Color, roughness: f32) -> Self {
        Self { albedo, metallic: 1.0, roughness, ..Self::default() }
    }

    /// The texture of each slot that has one, including the slots of its extensions and its shader.
    pub fn texture_handles(&self) -> impl Iterator<Item = &TextureHandle> {
        let of_shader =
            self.shader.iter().flat_map(|shader| shader.textures.values().chain(shader.linear_textures.values()));
        self.textures().into_iter().flatten().chain(of_shader).map(|used| &used.texture)
    }

    pub(crate) fn textures(&self) -> [Option<&MaterialTexture>; Self::TEXTURE_COUNT] {
        texture_slots!(self).0.map(|slot| slot?.as_ref())
    }

    pub(crate) fn texture_slots_mut(&mut self) -> impl Iterator<Item = &mut Option<MaterialTexture>> {
        texture_slots!(self).0.into_iter().flatten()
    }

    /// The name of each slot's field in a material file, in the order of [`textures`](Self::textures).
    pub(crate) fn texture_fields() -> [&'static str; Self::TEXTURE_COUNT] {
        SLOTS.map(|(field, _)| field)
    }

    /// Each texture that it has, with its field and what its texels mean.
    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = (&'static str, TextureRole, &mut TextureHandle)> {
        let (slots, shader) = texture_slots!(self);
        let slots =
            slots.into_iter().zip(SLOTS).filter_map(|(slot, (field, role))| Some((field, role, slot?.as_mut()?)));
        let of_shader = shader.iter_mut().flat_map(|MaterialShader { textures, linear_textures, .. }| {
            let colors = textures.values_mut().map(|used| ("shader.textures", TextureRole::Color, used));
            colors
                .chain(linear_textures.values_mut().map(|used| ("shader.linear_textures", TextureRole::Factors, used)))
        });
        slots.chain(of_shader).map(|(field, role, used)| (field, role, &mut used.texture))
    }
}

/// What a slot's texels mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TextureRole {
    Color,
    Factors,
    Normals,
    Directions,
}

/// The field name and the role of each slot, in the order of `texture_slots!`.
const SLOTS: [(&str, TextureRole); Material::TEXTURE_COUNT] = [
    ("albedo_texture", TextureRole::Color),
    ("metallic_roughness_texture", TextureRole::Factors),
    ("normal_texture", TextureRole::Normals),
    ("occlusion_texture", TextureRole::Factors),
    ("emissive_texture", TextureRole::Color),
    ("specular.texture", TextureRole::Factors),
    ("specular.color_texture", TextureRole::Color),
    ("clearcoat.texture", TextureRole::Factors),
    ("clearcoat.roughness_texture", TextureRole::Factors),
    ("clearcoat.normal_texture", TextureRole::Normals),
    ("sheen.color_texture", TextureRole::Color),
    ("sheen.roughness_texture", TextureRole::Factors),
    ("transmission.texture", TextureRole::Factors),
    ("transmission.thickness_texture", TextureRole::Factors),
    ("iridescence.texture", TextureRole::Factors),
    ("iridescence.thickness_texture", TextureRole::Factors),
    ("anisotropy.texture", TextureRole::Directions),
];

impl Default for Material {
    /// Matt white.
    fn default() -> Self {
        Self {
            albedo: Color::WHITE,
            albedo_texture: None,
            alpha_mode: AlphaMode::Opaque,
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
            unlit: false,
            ior: Self::DEFAULT_IOR,
            specular: None,
            clearcoat: None,
            sheen: None,
            transmission: None,
            iridescence: None,
            anisotropy: None,
            shader: None,
            shadow_catcher: false,
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface, and its shadow, is cut away where alpha is below this.
    Mask(f32),
    /// The share of each pixel that the surface covers. Its shadow is as dark as it is opaque.
    Blend,
}
