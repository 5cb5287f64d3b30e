//! Converts materials and samplers, each when it is first used.

use super::{Outcome, Source, images::Images, list::Uint, quoted, schema, warnings::Warnings};
use crate::assets::{Color, ColorSpace, Filter, Material, MaterialHandle, MaterialTexture, Sampler, Wrap};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Materials {
    /// `None` is glTF's default material.
    by_index: BTreeMap<Option<Uint>, MaterialHandle>,
    images: Images,
}

impl Materials {
    /// Its textures are blank until [`finish`](Self::finish).
    pub fn get(&mut self, source: &Source, index: Option<Uint>, warnings: &mut Warnings) -> Outcome<MaterialHandle> {
        if let Some(known) = self.by_index.get(&index) {
            return Ok(known.clone());
        }
        let mut converter = Converter { source, images: &mut self.images, warnings };
        let handle = match index {
            Some(index) => {
                let material = converter.material(source.document.materials.get(index)?);
                let material = material.map_err(|reason| format!("material {index}: {reason}"))?;
                MaterialHandle::named(format!("{}#material{index}", source.name), material)
            }
            None => {
                let material = converter.material(&schema::Material::default())?;
                MaterialHandle::named(format!("{}#default-material", source.name), material)
            }
        };
        self.by_index.insert(index, handle.clone());
        Ok(handle)
    }

    pub fn count(&self) -> usize {
        self.by_index.len()
    }

    /// Decodes the textures, takes those that failed off their materials, and counts the rest.
    pub fn finish(self, source: &Source, warnings: &mut Warnings) -> Outcome<usize> {
        let decoded = self.images.decode(source, warnings)?;
        for handle in self.by_index.values() {
            let mut material = Material::clone(&handle.get());
            for slot in material.texture_slots_mut() {
                slot.take_if(|slot| !decoded.contains(&slot.texture.id()));
            }
            handle.replace(material);
        }
        Ok(decoded.len())
    }
}

struct Converter<'a> {
    source: &'a Source<'a>,
    images: &'a mut Images,
    warnings: &'a mut Warnings,
}

impl Converter<'_> {
    fn material(&mut self, material: &schema::Material) -> Outcome<Material> {
        if let Some(mode) = material.alpha_mode.as_deref().filter(|&mode| mode != "OPAQUE") {
            self.warnings.add(&format!("the alpha mode {} is not supported, and is drawn opaque", quoted(mode)));
        }
        let fraction = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
        let pbr = &material.pbr_metallic_roughness;
        let [r, g, b, a] = pbr.base_color_factor.unwrap_or([1.0; 4]).map(|channel| channel.clamp(0.0, 1.0));
        let normal_scale = material.normal_texture.as_ref().and_then(|texture| texture.scale);
        Ok(Material {
            albedo: Color::rgba(r, g, b, a),
            albedo_texture: self.texture(&pbr.base_color_texture, ColorSpace::Srgb)?,
            metallic: fraction(pbr.metallic_factor),
            roughness: fraction(pbr.roughness_factor),
            metallic_roughness_texture: self.texture(&pbr.metallic_roughness_texture, ColorSpace::Linear)?,
            normal_texture: self.texture(&material.normal_texture, ColorSpace::Linear)?,
            normal_scale: normal_scale.unwrap_or(1.0).clamp(f32::MIN, f32::MAX),
            occlusion_texture: self.texture(&material.occlusion_texture, ColorSpace::Linear)?,
            occlusion_strength: fraction(material.occlusion_texture.as_ref().and_then(|texture| texture.strength)),
            emissive: light_color(material.emissive_factor),
            emissive_intensity: intensity(material.extensions.emissive_strength.emissive_strength),
            emissive_texture: self.texture(&material.emissive_texture, ColorSpace::Srgb)?,
            double_sided: material.double_sided,
            ..Material::default()
        })
    }

    fn texture(&mut self, info: &Option<schema::TextureInfo>, space: ColorSpace) -> Outcome<Option<MaterialTexture>> {
        let Some(info) = info else { return Ok(None) };
        let document = self.source.document;
        let texture = document.textures.get(info.index)?;
        if info.tex_coord.0 != 0 {
            self.warnings.add("only the first UV set is supported, so textures that use another are left out");
            return Ok(None);
        }
        let Some(image) = texture.source else {
            self.warnings.add("textures without a PNG or JPEG image are left out");
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| document.samplers.get(index)).transpose()?;
        let sampler = sampler.map_or_else(Sampler::default, convert_sampler);
        Ok(Some(MaterialTexture { sampler, ..MaterialTexture::new(self.images.request(self.source, image, space)) }))
    }
}

/// The numbers are OpenGL's. Unknown ones get the default.
fn convert_sampler(sampler: &schema::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = |code| match code {
        Some(Uint(33071)) => Wrap::Clamp,
        Some(Uint(33648)) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let mag_filter = if sampler.mag_filter == Some(Uint(9728)) { Nearest } else { Linear };
    let (min_filter, mipmap_filter) = match sampler.min_filter {
        Some(Uint(9728)) => (Nearest, None),
        Some(Uint(9729)) => (Linear, None),
        Some(Uint(9984)) => (Nearest, Some(Nearest)),
        Some(Uint(9985)) => (Linear, Some(Nearest)),
        Some(Uint(9986)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    Sampler { wrap_u: wrap(sampler.wrap_s), wrap_v: wrap(sampler.wrap_t), mag_filter, min_filter, mipmap_filter }
}

/// The colour of emitted light, which exporters let exceed 1.
pub fn light_color(channels: [f32; 3]) -> Color {
    let [r, g, b] = channels.map(|channel| intensity(Some(channel)));
    Color::rgb(r, g, b)
}

/// Finite and not negative; 1 by default.
pub fn intensity(value: Option<f32>) -> f32 {
    value.unwrap_or(1.0).clamp(0.0, f32::MAX)
}
