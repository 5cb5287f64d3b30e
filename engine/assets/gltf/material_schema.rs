//! The JSON of materials, their extensions and their textures, under the specifications' names.

use super::list::Uint;
use serde::{Deserialize, de::IgnoredAny};

/// Declares objects whose every property is optional.
macro_rules! objects {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {
        $(#[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$note])* pub $field: $kind,)* })*
    };
}

/// Boxed, because most of a material's many slots are empty.
pub type Slot = Option<Box<TextureInfo>>;

objects! {
    Material {
        name: Option<String>,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Slot,
        occlusion_texture: Slot,
        emissive_texture: Slot,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Slot,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Slot,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_anisotropy")]
        anisotropy: Anisotropy,
        #[serde(rename = "KHR_materials_clearcoat")]
        clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_dispersion")]
        dispersion: Dispersion,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive_strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_ior")]
        ior: Ior,
        #[serde(rename = "KHR_materials_iridescence")]
        iridescence: Iridescence,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_sheen")]
        sheen: Sheen,
        #[serde(rename = "KHR_materials_specular")]
        specular: Specular,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_volume")]
        volume: Volume,
    }
    Anisotropy {
        anisotropy_strength: f32,
        anisotropy_rotation: f32,
        anisotropy_texture: Slot,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Slot,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Slot,
        clearcoat_normal_texture: Slot,
    }
    Dispersion {
        dispersion: f32,
    }
    EmissiveStrength {
        emissive_strength: Option<f32>,
    }
    Ior {
        ior: Option<f32>,
    }
    Iridescence {
        iridescence_factor: f32,
        iridescence_texture: Slot,
        iridescence_ior: Option<f32>,
        iridescence_thickness_minimum: Option<f32>,
        iridescence_thickness_maximum: Option<f32>,
        iridescence_thickness_texture: Slot,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Slot,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Slot,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Slot,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Slot,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Slot,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Slot,
    }
    Transmission {
        transmission_factor: f32,
        transmission_texture: Slot,
    }
    Volume {
        thickness_factor: f32,
        thickness_texture: Slot,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Uint>,
    }
    Texture {
        sampler: Option<Uint>,
        source: Option<Uint>,
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")]
        basis: TextureImage,
        #[serde(rename = "EXT_texture_webp")]
        webp: TextureImage,
    }
    TextureImage {
        source: Option<Uint>,
    }
    Sampler {
        mag_filter: Option<Uint>,
        min_filter: Option<Uint>,
        wrap_s: Option<Uint>,
        wrap_t: Option<Uint>,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureInfo {
    pub index: Uint,
    #[serde(default)]
    pub tex_coord: Uint,
    /// Of a normal texture.
    pub scale: Option<f32>,
    /// Of an occlusion texture.
    pub strength: Option<f32>,
    #[serde(default)]
    pub extensions: TextureInfoExtensions,
}
