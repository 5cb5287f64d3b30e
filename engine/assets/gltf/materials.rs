//! Converts materials and samplers, each when it is first used.

use super::{Outcome, Source, images::Images, list::Uint, material_schema as schema, quoted, warnings::Warnings};
use crate::assets::{AlphaMode, Color, ColorSpace, Filter, Material, MaterialHandle, MaterialTexture, Sampler, Wrap};
use glam::{Affine2, Vec2};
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

pub struct Converter<'a> {
    source: &'a Source<'a>,
    images: &'a mut Images,
    warnings: &'a mut Warnings,
}

impl Converter<'_> {
    fn material(&mut self, material: &schema::Material) -> Outcome<Material> {
        let (pbr, extensions) = (&material.pbr_metallic_roughness, &material.extensions);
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
        self.add_layers(base, extensions)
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

    pub fn texture(&mut self, info: &schema::Slot, space: ColorSpace) -> Outcome<Option<MaterialTexture>> {
        let Some(info) = info else { return Ok(None) };
        let document = self.source.document;
        let (texture, transform) = (document.textures.get(info.index)?, &info.extensions.transform);
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord).0 as u32;
        if uv_set > 1 {
            self.warnings.add("only two UV sets are supported, so textures that use another are left out");
            return Ok(None);
        }
        let Some(image) = texture.extensions.basis.source.or(texture.extensions.webp.source).or(texture.source) else {
            self.warnings.add("textures without a PNG, JPEG, WebP or KTX2 image are left out");
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| document.samplers.get(index)).transpose()?;
        Ok(Some(MaterialTexture {
            texture: self.images.request(self.source, image, space),
            sampler: sampler.map_or_else(Sampler::default, convert_sampler),
            uv_set,
            transform: convert_transform(transform),
        }))
    }
}

fn convert_transform(transform: &schema::TextureTransform) -> Affine2 {
    let [scale, offset] = [transform.scale.unwrap_or([1.0; 2]), transform.offset].map(|v| Vec2::from(v.map(finite)));
    // Counter-clockwise as the picture is seen, with v pointing down, is a negative angle.
    Affine2::from_scale_angle_translation(scale, -finite(transform.rotation), offset)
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

/// From 0 to 1; 1 by default.
pub fn fraction(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// JSON's numbers can be too large for an f32.
pub fn finite(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

pub fn albedo(factor: Option<[f32; 4]>) -> Color {
    let [r, g, b, a] = factor.unwrap_or([1.0; 4]).map(|channel| channel.clamp(0.0, 1.0));
    Color::rgba(r, g, b, a)
}

pub fn normal_scale(slot: &schema::Slot) -> f32 {
    finite(slot.as_ref().and_then(|texture| texture.scale).unwrap_or(1.0))
}
