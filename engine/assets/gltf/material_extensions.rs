//! Converts the `KHR_materials_*` extensions. A layer without effect is `None`, and its textures are not decoded.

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
    pub fn add_layers(&mut self, base: Material, extensions: &schema::MaterialExtensions) -> Outcome<Material> {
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

    /// A perfect reflector tinted by the specular colour has just that reflectance head on.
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

    fn specular(&mut self, layer: &schema::Specular) -> Outcome<Option<Specular>> {
        let specular = Specular {
            strength: fraction(layer.specular_factor),
            texture: self.texture(&layer.specular_texture, Linear)?,
            color: light_color(layer.specular_color_factor.unwrap_or([1.0; 3])),
            color_texture: self.texture(&layer.specular_color_texture, Srgb)?,
            color_alpha_is_glossiness: false,
        };
        Ok((specular != Specular::default()).then_some(specular))
    }

    fn clearcoat(&mut self, layer: &schema::Clearcoat) -> Outcome<Option<Clearcoat>> {
        let Some(strength) = strength(layer.clearcoat_factor) else { return Ok(None) };
        Ok(Some(Clearcoat {
            strength,
            texture: self.texture(&layer.clearcoat_texture, Linear)?,
            roughness: layer.clearcoat_roughness_factor.clamp(0.0, 1.0),
            roughness_texture: self.texture(&layer.clearcoat_roughness_texture, Linear)?,
            normal_texture: self.texture(&layer.clearcoat_normal_texture, Linear)?,
            normal_scale: normal_scale(&layer.clearcoat_normal_texture),
        }))
    }

    fn sheen(&mut self, layer: &schema::Sheen) -> Outcome<Option<Sheen>> {
        let color = reflectance(layer.sheen_color_factor);
        if color == Color::BLACK {
            return Ok(None);
        }
        Ok(Some(Sheen {
            color,
            color_texture: self.texture(&layer.sheen_color_texture, Srgb)?,
            roughness: layer.sheen_roughness_factor.clamp(0.0, 1.0),
            roughness_texture: self.texture(&layer.sheen_roughness_texture, Linear)?,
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

    fn iridescence(&mut self, layer: &schema::Iridescence) -> Outcome<Option<Iridescence>> {
        let Some(strength) = strength(layer.iridescence_factor) else { return Ok(None) };
        let Iridescence { ior, thickness_range: [least, most], .. } = Iridescence::default();
        let range =
            [layer.iridescence_thickness_minimum.or(Some(least)), layer.iridescence_thickness_maximum.or(Some(most))];
        Ok(Some(Iridescence {
            strength,
            texture: self.texture(&layer.iridescence_texture, Linear)?,
            ior: finite(layer.iridescence_ior.unwrap_or(ior)).max(1.0),
            thickness_range: range.map(intensity),
            thickness_texture: self.texture(&layer.iridescence_thickness_texture, Linear)?,
        }))
    }

    fn anisotropy(&mut self, layer: &schema::Anisotropy) -> Outcome<Option<Anisotropy>> {
        let Some(strength) = strength(layer.anisotropy_strength) else { return Ok(None) };
        let texture = self.texture(&layer.anisotropy_texture, Linear)?;
        Ok(Some(Anisotropy { strength, rotation: finite(layer.anisotropy_rotation), texture }))
    }
}

fn strength(factor: f32) -> Option<f32> {
    (factor > 0.0).then_some(factor.min(1.0))
}

fn reflectance(channels: [f32; 3]) -> Color {
    let [r, g, b] = channels.map(|channel| channel.clamp(0.0, 1.0));
    Color::rgb(r, g, b)
}
