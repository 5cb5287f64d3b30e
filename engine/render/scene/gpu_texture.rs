//! Textures on the GPU: RGBA8 and RGBA16 images with generated mipmaps, BC7 images, and references to render targets.

use super::residency::{Upload, stage_levels};
use crate::{
    Error, Result,
    assets::{ColorSpace, Texture, TextureSource},
    render::gpu,
    vulkan::{Buffer, Device, Format, Image, ImageInfo, ImageUse, Recorder},
};
use glam::UVec2;
use half::f16;
use std::{collections::HashMap, sync::Arc};

/// Maps the key of each sampled render target to its index in the bindless texture table.
pub(in crate::render) type TargetTextures = HashMap<u64, u32>;

pub(super) enum GpuTexture {
    Image(Image),
    /// The key of the target that holds the image.
    Target(u64),
}

pub(super) enum StagedTexture {
    Pixels {
        staging: Buffer,
        size: UVec2,
        format: Format,
    },
    /// BC7 blocks, with the mip levels one after another.
    Blocks {
        staging: Buffer,
        size: UVec2,
        format: Format,
        levels: u32,
    },
    Target(u64),
}

impl GpuTexture {
    /// Its index in the table of textures. A destroyed target has none.
    pub fn index(&self, target_textures: &TargetTextures) -> u32 {
        match self {
            Self::Image(image) => image.texture_index(),
            Self::Target(key) => target_textures.get(key).copied().unwrap_or(gpu::NONE),
        }
    }

    pub fn is_srgb(&self) -> bool {
        if let Self::Image(image) = self { image.format.is_srgb() } else { true }
    }
}

impl Upload for GpuTexture {
    type Asset = Texture;
    type Options = ();
    type Staged = StagedTexture;

    fn cost(texture: &Texture) -> usize {
        match &texture.0 {
            TextureSource::Rgba8 { pixels, .. } => pixels.len(),
            TextureSource::Rgba16 { pixels, .. } => size_of_val(pixels.as_slice()),
            TextureSource::Blocks { image, .. } => image.levels.iter().map(Vec::len).sum(),
            TextureSource::Target(_) => 0,
        }
    }

    fn stage(device: &Arc<Device>, texture: &Texture, (): ()) -> Result<StagedTexture> {
        match &texture.0 {
            TextureSource::Target(key) => Ok(StagedTexture::Target(*key)),
            TextureSource::Rgba8 { width, height, color_space, pixels } => {
                stage_pixels(device, UVec2::new(*width, *height), pixels, *color_space)
            }
            TextureSource::Rgba16 { width, height, pixels } => {
                stage_deep_pixels(device, UVec2::new(*width, *height), pixels)
            }
            TextureSource::Blocks { image, color_space } => {
                let size = UVec2::new(image.width, image.height);
                if !device.info().capabilities.block_compression {
                    let pixels = image.pixels().map_err(|reason| Error::invalid("texture", reason))?;
                    return stage_pixels(device, size, &pixels, *color_space);
                }
                let format = match color_space {
                    ColorSpace::Srgb => Format::BC7_SRGB,
                    ColorSpace::Linear => Format::BC7_UNORM,
                };
                let staging = stage_levels(device, &image.levels)?;
                Ok(StagedTexture::Blocks { staging, size, format, levels: image.levels.len() as u32 })
            }
        }
    }

    fn commit(recorder: &mut Recorder, staged: StagedTexture) -> Result<Self> {
        match staged {
            StagedTexture::Target(key) => Ok(Self::Target(key)),
            StagedTexture::Pixels { staging, size, format } => {
                let image = recorder.create_image("a texture", ImageInfo { size, format, usage: ImageUse::Texture })?;
                recorder.copy_to_image(&staging, &image);
                recorder.make_mipmaps(&image);
                Ok(Self::Image(image))
            }
            StagedTexture::Blocks { staging, size, format, levels } => {
                let image = recorder.create_image(
                    "a compressed texture",
                    ImageInfo { size, format, usage: ImageUse::Blocks { levels } },
                )?;
                recorder.copy_blocks_to_image(&staging, &image);
                Ok(Self::Image(image))
            }
        }
    }
}

fn stage_pixels(device: &Arc<Device>, size: UVec2, pixels: &[u8], color_space: ColorSpace) -> Result<StagedTexture> {
    let format = match color_space {
        ColorSpace::Srgb => Format::RGBA8_SRGB,
        ColorSpace::Linear => Format::RGBA8_UNORM,
    };
    Ok(StagedTexture::Pixels { staging: stage_levels(device, &[pixels])?, size, format })
}

/// A device that cannot filter 16-bit UNORM gets half floats, which every device can and which keep at least 11 bits.
fn stage_deep_pixels(device: &Arc<Device>, size: UVec2, pixels: &[u16]) -> Result<StagedTexture> {
    let stage =
        |bytes: &[u8], format| Ok(StagedTexture::Pixels { staging: stage_levels(device, &[bytes])?, size, format });
    if device.info().capabilities.unorm16_textures {
        return stage(bytemuck::cast_slice(pixels), Format::RGBA16_UNORM);
    }
    let halves = Vec::from_iter(pixels.iter().map(|&value| f16::from_f32(f32::from(value) / f32::from(u16::MAX))));
    stage(bytemuck::cast_slice(&halves), Format::RGBA16_FLOAT)
}
