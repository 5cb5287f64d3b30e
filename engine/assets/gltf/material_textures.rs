//! Converts a material's texture slots, with their samplers and `KHR_texture_transform`.

use super::{
    Outcome, Source, Warnings, images::Images, list::Uint, material_factors::finite, material_schema as schema,
};
use crate::assets::{ColorSpace, Filter, MaterialTexture, Sampler, Wrap};
use glam::{Affine2, Vec2};

/// Converts one material. It requests the images of the textures that it meets.
pub struct Converter<'a> {
    pub source: &'a Source<'a>,
    pub images: &'a mut Images,
    pub warnings: &'a mut Warnings,
}

impl Converter<'_> {
    pub fn texture(&mut self, info: &schema::Slot, space: ColorSpace) -> Outcome<Option<MaterialTexture>> {
        let Some(info) = info else { return Ok(None) };
        let document = self.source.document;
        let texture = document.textures.get(info.index)?;
        let transform = &info.extensions.transform;
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord).0 as u32;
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
