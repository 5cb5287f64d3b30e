//! Textures on the GPU: RGBA8 and RGBA16 images with generated mipmaps, BC7 images, and references to render targets.

use super::{
    host_mipmaps::halve_rows,
    premultiplied::Premultiplied,
    residency::{Upload, stage_levels},
};
use crate::{
    Error, Result,
    assets::{ColorSpace, Texture, TextureSource},
    render::gpu,
    vulkan::{Buffer, Device, Format, HostImage, Image, ImageInfo, ImageUse, Recorder},
};
use glam::UVec2;
use half::f16;
use std::{collections::HashMap, sync::Arc};

/// Maps the key of each sampled render target to its index in the bindless texture table.
pub(in crate::render) type TargetTextures = HashMap<u64, u32>;

pub(super) enum GpuTexture {
    Image {
        image: Image,
        premultiplied: Option<Box<Image>>,
    },
    /// The key of the target that holds the image.
    Target(u64),
}

pub(super) struct StagedTexture {
    image: StagedImage,
    premultiplied: Option<StagedImage>,
}

enum StagedImage {
    InPlace(Box<HostImage>),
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
            Self::Image { image, .. } => image.texture_index(),
            Self::Target(key) => target_textures.get(key).copied().unwrap_or(gpu::NONE),
        }
    }

    pub fn slot(&self, target_textures: &TargetTextures) -> gpu::TextureSlot {
        let premultiplied = if let Self::Image { premultiplied, .. } = self { premultiplied.as_ref() } else { None };
        let premultiplied = premultiplied.map_or(gpu::NONE, |image| image.texture_index());
        gpu::TextureSlot { image: self.index(target_textures), premultiplied }
    }

    pub fn is_srgb(&self) -> bool {
        if let Self::Image { image, .. } = self { image.format.is_srgb() } else { true }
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
        let premultiplied = Premultiplied::of(texture);
        let premultiplied = premultiplied.map(|half| stage_pixels(device, half.size, &half.pixels, ColorSpace::Srgb));
        Ok(StagedTexture { image: stage_image(device, texture)?, premultiplied: premultiplied.transpose()? })
    }

    fn commit(recorder: &mut Recorder, staged: StagedTexture) -> Result<Self> {
        if let StagedImage::Target(key) = staged.image {
            return Ok(Self::Target(key));
        }
        let premultiplied =
            staged.premultiplied.map(|staged| commit_image(recorder, staged).map(Box::new)).transpose()?;
        Ok(Self::Image { image: commit_image(recorder, staged.image)?, premultiplied })
    }
}

fn commit_image(recorder: &mut Recorder, staged: StagedImage) -> Result<Image> {
    match staged {
        StagedImage::Target(_) => unreachable!("a target has its own image"),
        StagedImage::InPlace(image) => Ok(recorder.adopt_image(*image)),
        StagedImage::Pixels { staging, size, format } => {
            let image = recorder.create_image("a texture", ImageInfo { size, format, usage: ImageUse::Texture })?;
            recorder.copy_to_image(&staging, &image);
            recorder.make_mipmaps(&image);
            Ok(image)
        }
        StagedImage::Blocks { staging, size, format, levels } => {
            let info = ImageInfo { size, format, usage: ImageUse::Blocks { levels } };
            let image = recorder.create_image("a compressed texture", info)?;
            recorder.copy_blocks_to_image(&staging, &image);
            Ok(image)
        }
    }
}

fn stage_image(device: &Arc<Device>, texture: &Texture) -> Result<StagedImage> {
    match &texture.0 {
        TextureSource::Target(key) => Ok(StagedImage::Target(*key)),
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
            Ok(StagedImage::Blocks { staging, size, format, levels: image.levels.len() as u32 })
        }
    }
}

fn stage_pixels(device: &Arc<Device>, size: UVec2, pixels: &[u8], color_space: ColorSpace) -> Result<StagedImage> {
    let format = match color_space {
        ColorSpace::Srgb => Format::RGBA8_SRGB,
        ColorSpace::Linear => Format::RGBA8_UNORM,
    };
    let mut staged = stage_first_level(device, size, format, pixels)?;
    if let StagedImage::InPlace(image) = &mut staged {
        image.add_levels(|rows, halved| halve_rows(color_space, rows, halved));
    }
    Ok(staged)
}

fn stage_first_level(device: &Arc<Device>, size: UVec2, format: Format, bytes: &[u8]) -> Result<StagedImage> {
    Ok(match HostImage::new(device, "a texture", size, format, bytes)? {
        Some(image) => StagedImage::InPlace(Box::new(image)),
        None => StagedImage::Pixels { staging: stage_levels(device, &[bytes])?, size, format },
    })
}

/// A device that cannot filter 16-bit UNORM gets half floats, which every device can and which keep at least 11 bits.
fn stage_deep_pixels(device: &Arc<Device>, size: UVec2, pixels: &[u16]) -> Result<StagedImage> {
    let stage = |bytes: &[u8], format| stage_first_level(device, size, format, bytes);
    if device.info().capabilities.unorm16_textures {
        return stage(bytemuck::cast_slice(pixels), Format::RGBA16_UNORM);
    }
    let halves = Vec::from_iter(pixels.iter().map(|&value| f16::from_f32(f32::from(value) / f32::from(u16::MAX))));
    stage(bytemuck::cast_slice(&halves), Format::RGBA16_FLOAT)
}
