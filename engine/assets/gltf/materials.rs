//! Converts materials and samplers, each when it is first used.

use super::{
    Outcome, Source, Warnings,
    images::Images,
    list::Uint,
    material_factors::{albedo, fraction, intensity, light_color, normal_scale},
    material_schema as schema,
    material_textures::Converter,
    quoted,
    uv_sets::{self, UvSets},
};
use crate::assets::{AlphaMode, ColorSpace, Material, MaterialHandle, Origin};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Materials {
    /// The materials converted so far. The key `None` is glTF's default material.
    by_index: BTreeMap<Option<Uint>, (MaterialHandle, UvSets)>,
    images: Images,
}

impl Materials {
    /// Converts a material, or returns the earlier conversion. Its textures are blank until [`finish`](Self::finish).
    /// Also returns the UV sets that its meshes must have.
    pub fn get(
        &mut self,
        source: &Source,
        index: Option<Uint>,
        warnings: &mut Warnings,
    ) -> Outcome<(MaterialHandle, UvSets)> {
        if let Some(known) = self.by_index.get(&index) {
            return Ok(known.clone());
        }
        let mut converter = Converter { source, images: &mut self.images, warnings };
        let mut material = match index {
            Some(index) => {
                let material = converter.material(source.document.materials.get(index)?);
                material.map_err(|reason| format!("material {index}: {reason}"))?
            }
            None => converter.material(&schema::Material::default())?,
        };
        let uv_sets = uv_sets::assign(&mut material, warnings);
        let name = index.map_or("default-material".into(), |index| format!("material{index}"));
        let own_name = index.and_then(|index| source.document.materials.get(index).ok()?.name.clone());
        let origin = Origin::Model(own_name.unwrap_or_default());
        let handle = MaterialHandle::build(Some(format!("{}#{name}", source.name)), origin, material);
        Ok(self.by_index.entry(index).or_insert((handle, uv_sets)).clone())
    }

    pub fn count(&self) -> usize {
        self.by_index.len()
    }

    /// Decodes the textures, takes those that failed off their materials, and counts the rest.
    pub fn finish(self, source: &Source, warnings: &mut Warnings) -> Outcome<usize> {
        let decoded = self.images.decode(source, warnings)?;
        for (handle, _) in self.by_index.values() {
            let mut material = Material::clone(&handle.get());
            for slot in material.texture_slots_mut() {
                slot.take_if(|slot| !decoded.contains(&slot.texture.id()));
            }
            material.texture_handles().for_each(|texture| texture.mark_loaded());
            handle.replace(material);
            handle.keep_original();
        }
        Ok(decoded.len())
    }
}

impl Converter<'_> {
    fn material(&mut self, material: &schema::Material) -> Outcome<Material> {
        let pbr = &material.pbr_metallic_roughness;
        let extensions = &material.extensions;
        let base = Material {
            alpha_mode: self.alpha_mode(material),
            double_sided: material.double_sided,
            ..Material::default()
        };
        if extensions.unlit.is_some() {
            return Ok(Material { unlit: true, ..self.base_color(base, pbr)? });
        }
        let base = Material {
            normal_texture: self.texture(&material.normal_texture, ColorSpace::Linear)?,
            normal_scale: normal_scale(&material.normal_texture),
            occlusion_texture: self.texture(&material.occlusion_texture, ColorSpace::Linear)?,
            occlusion_strength: fraction(material.occlusion_texture.as_ref().and_then(|texture| texture.strength)),
            emissive: light_color(material.emissive_factor),
            emissive_intensity: intensity(extensions.emissive_strength.emissive_strength),
            emissive_texture: self.texture(&material.emissive_texture, ColorSpace::Srgb)?,
            ..base
        };
        if let Some(model) = &extensions.specular_glossiness {
            return self.specular_glossiness(base, model);
        }
        let base = Material {
            metallic: fraction(pbr.metallic_factor),
            roughness: fraction(pbr.roughness_factor),
            metallic_roughness_texture: self.texture(&pbr.metallic_roughness_texture, ColorSpace::Linear)?,
            ..self.base_color(base, pbr)?
        };
        self.add_extensions(base, extensions)
    }

    fn base_color(&mut self, base: Material, pbr: &schema::MetallicRoughness) -> Outcome<Material> {
        let albedo_texture = self.texture(&pbr.base_color_texture, ColorSpace::Srgb)?;
        Ok(Material { albedo: albedo(pbr.base_color_factor), albedo_texture, ..base })
    }

    fn alpha_mode(&mut self, material: &schema::Material) -> AlphaMode {
        match material.alpha_mode.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(intensity(material.alpha_cutoff.or(Some(0.5)))),
            Some("BLEND") => AlphaMode::Blend,
            Some(mode) => {
                self.warnings.add(&format!("the alpha mode {} is unknown, and is drawn opaque", quoted(mode)));
                AlphaMode::Opaque
            }
        }
    }
}
