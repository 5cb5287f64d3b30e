//! Converts the `KHR_materials_*` extensions. One that has no effect becomes `None`, and its textures are not decoded.

use super::{
    Outcome,
    material_factors::{albedo, finite, fraction, intensity, light_color, normal_scale},
    material_schema as schema,
    material_textures::Converter,
};
use crate::assets::{
    Anisotropy, Clearcoat, Color,
    ColorSpace::{Linear, Srgb},
    Iridescence, Material, Sheen, Specular, Transmission,
};

impl Converter<'_> {
    pub fn add_extensions(&mut self, base: Material, extensions: &schema::MaterialExtensions) -> Outcome<Material> {
        let ior = extensions.ior.ior.unwrap_or(Material::DEFAULT_IOR);
        Ok(Material {
            ior: if ior == 0.0 { 0.0 } else { finite(ior).max(1.0) },
            specular: self.specular(&extensions.specular)?,
            clearcoat: self.clearcoat(&extensions.clearcoat)?,
            sheen: self.sheen(&extensions.sheen)?,
            transmission: self.transmission(extensions)?,
            iridescence: self.iridescence(&extensions.iridescence)?,
            anisotropy: self.anisotropy(&extensions.anisotropy)?,
            ..base
        })
    }

    /// Converts `KHR_materials_pbrSpecularGlossiness`. An index of refraction of 0 makes a perfect reflector, so the
    /// specular colour becomes the reflectance at normal incidence (F0).
    pub fn specular_glossiness(&mut self, base: Material, model: &schema::SpecularGlossiness) -> Outcome<Material> {
        let specular = Specular {
            color: reflectance(model.specular_factor.unwrap_or([1.0; 3])),
            color_texture: self.texture(&model.specular_glossiness_texture, Srgb)?,
            color_alpha_is_glossiness: true,
            ..Specular::default()
        };
        Ok(Material {
            albedo: albedo(model.diffuse_factor),
            albedo_texture: self.texture(&model.diffuse_texture, Srgb)?,
            metallic: 0.0,
            roughness: 1.0 - fraction(model.glossiness_factor),
            ior: 0.0,
            specular: Some(specular),
            ..base
        })
    }

    fn specular(&mut self, extension: &schema::Specular) -> Outcome<Option<Specular>> {
        let specular = Specular {
            strength: fraction(extension.specular_factor),
            texture: self.texture(&extension.specular_texture, Linear)?,
            color: light_color(extension.specular_color_factor.unwrap_or([1.0; 3])),
            color_texture: self.texture(&extension.specular_color_texture, Srgb)?,
            color_alpha_is_glossiness: false,
        };
        Ok((specular != Specular::default()).then_some(specular))
    }

    fn clearcoat(&mut self, extension: &schema::Clearcoat) -> Outcome<Option<Clearcoat>> {
        let Some(strength) = strength(extension.clearcoat_factor) else { return Ok(None) };
        Ok(Some(Clearcoat {
            strength,
            texture: self.texture(&extension.clearcoat_texture, Linear)?,
            roughness: extension.clearcoat_roughness_factor.clamp(0.0, 1.0),
            roughness_texture: self.texture(&extension.clearcoat_roughness_texture, Linear)?,
            normal_texture: self.texture(&extension.clearcoat_normal_texture, Linear)?,
            normal_scale: normal_scale(&extension.clearcoat_normal_texture),
        }))
    }

    fn sheen(&mut self, extension: &schema::Sheen) -> Outcome<Option<Sheen>> {
        let color = reflectance(extension.sheen_color_factor);
        if color == Color::BLACK {
            return Ok(None);
        }
        Ok(Some(Sheen {
            color,
            color_texture: self.texture(&extension.sheen_color_texture, Srgb)?,
            roughness: extension.sheen_roughness_factor.clamp(0.0, 1.0),
            roughness_texture: self.texture(&extension.sheen_roughness_texture, Linear)?,
        }))
    }

    /// A volume and its dispersion show only in light that is transmitted.
    fn transmission(&mut self, extensions: &schema::MaterialExtensions) -> Outcome<Option<Transmission>> {
        let schema::MaterialExtensions { transmission, volume, dispersion, .. } = extensions;
        let Some(strength) = strength(transmission.transmission_factor) else { return Ok(None) };
        Ok(Some(Transmission {
            strength,
            texture: self.texture(&transmission.transmission_texture, Linear)?,
            thickness: intensity(Some(volume.thickness_factor)),
            thickness_texture: self.texture(&volume.thickness_texture, Linear)?,
            attenuation_color: reflectance(volume.attenuation_color.unwrap_or([1.0; 3])),
            attenuation_distance: volume.attenuation_distance.filter(|&metres| metres > 0.0 && metres.is_finite()),
            dispersion: intensity(Some(dispersion.dispersion)),
        }))
    }

    fn iridescence(&mut self, extension: &schema::Iridescence) -> Outcome<Option<Iridescence>> {
        let Some(strength) = strength(extension.iridescence_factor) else { return Ok(None) };
        let Iridescence { ior, thickness_range: [least, most], .. } = Iridescence::default();
        let range = [
            extension.iridescence_thickness_minimum.or(Some(least)),
            extension.iridescence_thickness_maximum.or(Some(most)),
        ];
        Ok(Some(Iridescence {
            strength,
            texture: self.texture(&extension.iridescence_texture, Linear)?,
            ior: finite(extension.iridescence_ior.unwrap_or(ior)).max(1.0),
            thickness_range: range.map(intensity),
            thickness_texture: self.texture(&extension.iridescence_thickness_texture, Linear)?,
        }))
    }

    fn anisotropy(&mut self, extension: &schema::Anisotropy) -> Outcome<Option<Anisotropy>> {
        let Some(strength) = strength(extension.anisotropy_strength) else { return Ok(None) };
        let texture = self.texture(&extension.anisotropy_texture, Linear)?;
        Ok(Some(Anisotropy { strength, rotation: finite(extension.anisotropy_rotation), texture }))
    }
}

fn strength(factor: f32) -> Option<f32> {
    (factor > 0.0).then_some(factor.min(1.0))
}

fn reflectance(channels: [f32; 3]) -> Color {
    let [r, g, b] = channels.map(|channel| channel.clamp(0.0, 1.0));
    Color::rgb(r, g, b)
}
