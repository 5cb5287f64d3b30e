//! A texture's colours times their alphas, at half its size. Filtering these keeps the colours of transparent texels out of
//! the visible ones. The texture itself stays as it is, because an opaque material ignores its alpha.

use crate::assets::{Color, ColorSpace, Texture, TextureSource};
use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

/// Four bytes a pixel, with sRGB colours.
pub(super) struct Premultiplied {
    pub size: UVec2,
    pub pixels: Vec<u8>,
}

impl Premultiplied {
    /// `None` for a texture whose alpha is the same all over, which needs none.
    pub fn of(texture: &Texture) -> Option<Self> {
        match &texture.0 {
            TextureSource::Rgba8 { width, height, color_space, pixels } => {
                Self::of_bytes(UVec2::new(*width, *height), pixels, *color_space)
            }
            TextureSource::Rgba16 { width, height, pixels } => {
                let decode = |value: u16| f32::from(value) / f32::from(u16::MAX);
                Self::halve(UVec2::new(*width, *height), pixels.as_chunks().0, |texel| texel.map(decode).into())
            }
            TextureSource::Blocks { image, color_space } if image.has_alpha => {
                Self::of_bytes(UVec2::new(image.width, image.height), &image.pixels().ok()?, *color_space)
            }
            _ => None,
        }
    }

    fn of_bytes(size: UVec2, pixels: &[u8], color_space: ColorSpace) -> Option<Self> {
        let fraction = |byte: usize| byte as f32 / 255.0;
        let linear: [f32; 256] = std::array::from_fn(|byte| match color_space {
            ColorSpace::Srgb => Color::srgb(fraction(byte), 0.0, 0.0).r,
            ColorSpace::Linear => fraction(byte),
        });
        Self::halve(size, pixels.as_chunks().0, |[red, green, blue, alpha]| {
            Vec3::from([red, green, blue].map(|byte| linear[usize::from(byte)])).extend(fraction(alpha.into()))
        })
    }

    fn halve<T: Copy + PartialEq + Sync>(
        full_size: UVec2,
        texels: &[[T; 4]],
        decode: impl Fn([T; 4]) -> Vec4 + Sync,
    ) -> Option<Self> {
        // A loop that cannot stop early is vectorised, so it stops only between runs.
        let is_even = |run: &[[T; 4]]| run.iter().fold(true, |is_even, texel| is_even & (texel[3] == texels[0][3]));
        if texels.chunks(1024).all(is_even) {
            return None;
        }
        let size = (full_size / 2).max(UVec2::ONE);
        let [width, height] = full_size.to_array().map(|side| side as usize);
        let span =
            |index: usize, full: usize, half: u32| index * full / half as usize..(index + 1) * full / half as usize;
        let mut pixels = vec![0; size.element_product() as usize * 4];
        pixels.par_chunks_mut(size.x as usize * 4).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let rows = span(y, height, size.y);
                let columns = span(x, width, size.x);
                let count = (rows.len() * columns.len()) as f32;
                let block = rows.flat_map(|row| &texels[row * width..][columns.clone()]).map(|&texel| decode(texel));
                let mean = block.map(|texel| (texel.truncate() * texel.w).extend(texel.w)).sum::<Vec4>() / count;
                let encoded = Color::rgb(mean.x, mean.y, mean.z).to_stored().with_w(mean.w);
                *pixel = (encoded * 255.0).round().to_array().map(|value| value as u8);
            }
        });
        Some(Self { size, pixels })
    }
}
