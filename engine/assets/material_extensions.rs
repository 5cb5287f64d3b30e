//! The optional parts of a material, as glTF's `KHR_materials_*` extensions define them. Each one's default has the
//! effect at full strength.

use super::{Color, MaterialTexture};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// Weakens and tints a dielectric's reflection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Specular {
    /// From 0 to 1, at every angle.
    pub strength: f32,
    /// Strength in alpha.
    pub texture: Option<MaterialTexture>,
    /// Multiplies the reflectance head on; it may exceed 1.
    pub color: Color,
    /// Usually sRGB.
    pub color_texture: Option<MaterialTexture>,
    /// Whether the colour texture's alpha is glossiness, which multiplies one minus the roughness.
    pub color_alpha_is_glossiness: bool,
}

impl Default for Specular {
    fn default() -> Self {
        Self {
            strength: 1.0,
            texture: None,
            color: Color::WHITE,
            color_texture: None,
            color_alpha_is_glossiness: false,
        }
    }
}

/// A clear varnish with an index of refraction of 1.5.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Clearcoat {
    /// From 0 to 1.
    pub strength: f32,
    /// Strength in red; linear.
    pub texture: Option<MaterialTexture>,
    /// The roughness of the varnish, apart from that of the base.
    pub roughness: f32,
    /// Roughness in green; linear.
    pub roughness_texture: Option<MaterialTexture>,
    /// The varnish's own normals. Without them it is smooth over the base's bumps.
    pub normal_texture: Option<MaterialTexture>,
    /// Scales the normal texture's tilt.
    pub normal_scale: f32,
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            strength: 1.0,
            texture: None,
            roughness: 0.0,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
        }
    }
}

/// Fibres that scatter light back at grazing angles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Sheen {
    /// Black turns it off.
    pub color: Color,
    /// Usually sRGB.
    pub color_texture: Option<MaterialTexture>,
    /// From 0, a thin rim, to 1, a broad bloom.
    pub roughness: f32,
    /// Roughness in alpha.
    pub roughness_texture: Option<MaterialTexture>,
}

impl Default for Sheen {
    fn default() -> Self {
        Self { color: Color::WHITE, color_texture: None, roughness: 0.5, roughness_texture: None }
    }
}

/// Light that passes through a dielectric, tinted by its albedo and blurred by its roughness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Transmission {
    /// The share of the diffuse light that passes instead, from 0 to 1.
    pub strength: f32,
    /// Strength in red; linear.
    pub texture: Option<MaterialTexture>,
    /// How far light travels inside, in the mesh's own units. 0 is a thin wall, which does not refract.
    pub thickness: f32,
    /// Thickness in green; linear.
    pub thickness_texture: Option<MaterialTexture>,
    /// What white light becomes over the attenuation distance.
    pub attenuation_color: Color,
    /// In metres; `None` absorbs nothing.
    pub attenuation_distance: Option<f32>,
    /// How much colours are split: 20 over the Abbe number.
    pub dispersion: f32,
}

impl Default for Transmission {
    fn default() -> Self {
        Self {
            strength: 1.0,
            texture: None,
            thickness: 0.0,
            thickness_texture: None,
            attenuation_color: Color::WHITE,
            attenuation_distance: None,
            dispersion: 0.0,
        }
    }
}

/// A thin film over the base, whose colour changes with its thickness and the angle of view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Iridescence {
    /// From 0 to 1.
    pub strength: f32,
    /// Strength in red; linear.
    pub texture: Option<MaterialTexture>,
    /// The film's index of refraction.
    pub ior: f32,
    /// In nanometres, where the thickness texture is 0 and where it is 1 or absent.
    pub thickness_range: [f32; 2],
    /// The place in that range, in green; linear.
    pub thickness_texture: Option<MaterialTexture>,
}

impl Default for Iridescence {
    fn default() -> Self {
        Self { strength: 1.0, texture: None, ior: 1.3, thickness_range: [100.0, 400.0], thickness_texture: None }
    }
}

/// More roughness along one direction of the surface than across it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Anisotropy {
    /// From 0 to 1, at which the surface is fully rough along the direction.
    pub strength: f32,
    /// Radians counter-clockwise from the tangent.
    pub rotation: f32,
    /// A direction in red and green, as in a normal map, and strength in blue; linear.
    pub texture: Option<MaterialTexture>,
}

impl Default for Anisotropy {
    fn default() -> Self {
        Self { strength: 1.0, rotation: 0.0, texture: None }
    }
}
