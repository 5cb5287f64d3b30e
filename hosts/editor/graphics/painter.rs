//! Paints egui's output through a target's 2D layer.

use egui::{
    ColorImage, Context, FullOutput, ImageData, TextureId,
    epaint::{ClippedShape, ImageDelta, Primitive},
};
use farview::{ColorSpace, Layer2d, Rect, Result, Texture, TextureHandle};
use std::collections::HashMap;

#[derive(Default)]
pub struct Painter {
    /// The shapes from the last pass of the UI.
    pub shapes: Vec<ClippedShape>,
    pixels_per_point: f32,
    images: HashMap<TextureId, Image>,
}

/// egui sends patches, and a texture is replaced whole, so its pixels are kept here.
#[derive(Default)]
struct Image {
    pixels: ColorImage,
    handle: TextureHandle,
    is_stale: bool,
}

impl Painter {
    pub fn take(&mut self, output: FullOutput) {
        self.shapes = output.shapes;
        self.pixels_per_point = output.pixels_per_point;
        for (id, delta) in output.textures_delta.set {
            self.images.entry(id).or_default().patch(&delta);
        }
        self.images.retain(|id, _| !output.textures_delta.free.contains(id));
    }

    /// `own_texture` gives the texture behind a [`TextureId::User`].
    pub fn paint(
        &mut self,
        ctx: &Context,
        layer: &mut Layer2d,
        own_texture: impl Fn(u64) -> Option<TextureHandle>,
    ) -> Result<()> {
        for Image { pixels, handle, is_stale } in self.images.values_mut().filter(|image| image.is_stale) {
            let [width, height] = pixels.size.map(|side| side as u32);
            let bytes = pixels.as_raw().to_vec();
            handle.replace(Texture::from_rgba8(width, height, bytes, ColorSpace::Linear)?);
            *is_stale = false;
        }
        layer.clear();
        let scale = self.pixels_per_point;
        for clipped in ctx.tessellate(self.shapes.clone(), scale) {
            let Primitive::Mesh(mut mesh) = clipped.primitive else { continue };
            let texture = match mesh.texture_id {
                TextureId::User(number) => own_texture(number),
                managed => self.images.get(&managed).map(|image| image.handle.clone()),
            };
            let Some(texture) = texture else { continue };
            mesh.vertices.iter_mut().for_each(|vertex| vertex.pos *= scale);
            let clip = clipped.clip_rect.intersect(ctx.viewport_rect());
            let min = (clip.min * scale).round();
            let max = (clip.max * scale).round();
            let clip = Rect::new(min.x as i32, min.y as i32, (max.x - min.x) as u32, (max.y - min.y) as u32);
            layer.add(bytemuck::cast_slice(&mesh.vertices), &mesh.indices, Some(&texture), Some(clip))?;
        }
        Ok(())
    }
}

impl Image {
    fn patch(&mut self, ImageDelta { image: ImageData::Color(patch), pos, .. }: &ImageDelta) {
        self.is_stale = true;
        let Some([left, top]) = *pos else { return self.pixels.clone_from(patch) };
        let width = self.pixels.width();
        for (row, pixels) in patch.pixels.chunks(patch.width().max(1)).enumerate() {
            self.pixels.pixels[(top + row) * width + left..][..pixels.len()].copy_from_slice(pixels);
        }
    }
}
