//! A material as the older formats describe it: values, and a separate image file for each map.

use crate::assets::{AlphaMode, Color, Material, Sampler};
use glam::Affine2;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Surface {
    pub name: String,
    /// It has no textures.
    pub material: Material,
    pub albedo: Option<Map>,
    /// Its alpha channel, or its brightness if it has none. It is laid over the albedo's map.
    pub opacity: Option<Map>,
    pub emission: Option<Map>,
    pub specular: Option<Map>,
    /// Normals, or heights if the image is grey. Exporters use one keyword for both.
    pub bump: Option<Map>,
    pub roughness: Option<Map>,
    pub metallic: Option<Map>,
}

#[derive(Clone)]
pub struct Map {
    pub path: PathBuf,
    pub sampler: Sampler,
    pub transform: Affine2,
}

impl Map {
    pub fn new(path: PathBuf) -> Self {
        Self { path, sampler: Sampler::default(), transform: Affine2::IDENTITY }
    }
}

impl Surface {
    /// White satin. It is double-sided, since these formats promise neither closed meshes nor a winding.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            material: Material::default().with_roughness(0.6).with_double_sided(true),
            albedo: None,
            opacity: None,
            emission: None,
            specular: None,
            bump: None,
            roughness: None,
            metallic: None,
        }
    }

    pub fn set_alpha(&mut self, alpha: f64) {
        self.material.albedo.a = fraction(alpha);
        self.material.alpha_mode = if self.material.albedo.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    }
}

/// NaN counts as 1.
fn fraction(value: f64) -> f32 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) as f32 }
}

/// These formats come from programs that put a colour on the screen as it is written.
pub fn srgb_color(channels: [f64; 3]) -> Color {
    let [r, g, b] = channels.map(fraction);
    Color::srgb(r, g, b)
}

/// The roughness whose highlight is as wide as a Phong exponent's (Walter et al. 2007, "Microfacet Models for Refraction
/// through Rough Surfaces", section 5.2).
pub fn roughness_of_shininess(exponent: f64) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25) as f32
}
