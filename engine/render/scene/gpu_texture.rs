use super::residency::Upload;
use crate::{
    Result,
    assets::{ColorSpace, Texture, TextureSource},
    render::gpu,
    vulkan::{Buffer, Device, Format, Image, ImageUse, Memory, Recorder},
};
use glam::UVec2;
use std::{collections::HashMap, sync::Arc};

pub(super) enum GpuTexture {
    Image(Image),
    /// The key of the target that holds the image.
    Target(u64),
}

pub(super) enum StagedTexture {
    Pixels(Buffer, UVec2, Format),
    Target(u64),
}

impl GpuTexture {
    /// Its index in the table of textures. A destroyed target has none.
    pub fn index(&self, target_textures: &HashMap<u64, u32>) -> u32 {
        match self {
            Self::Image(image) => image.texture_index(),
            Self::Target(key) => target_textures.get(key).copied().unwrap_or(gpu::NONE),
        }
    }
}

impl Upload for GpuTexture {
    type Asset = Texture;
    type Staged = StagedTexture;

    fn cost(texture: &Texture) -> usize {
        match &texture.0 {
            TextureSource::Rgba8 { pixels, .. } => pixels.len(),
            TextureSource::Target(_) => 0,
        }
    }

    fn stage(device: &Arc<Device>, texture: &Texture) -> Result<StagedTexture> {
        match &texture.0 {
            TextureSource::Target(key) => Ok(StagedTexture::Target(*key)),
            TextureSource::Rgba8 { width, height, color_space, pixels } => {
                let mut staging = Buffer::new(device, "a texture's upload", pixels.len() as u64, Memory::Host)?;
                staging.bytes_mut()[..pixels.len()].copy_from_slice(pixels);
                let format = match color_space {
                    ColorSpace::Srgb => Format::RGBA8_SRGB,
                    ColorSpace::Linear => Format::RGBA8_UNORM,
                };
                Ok(StagedTexture::Pixels(staging, UVec2::new(*width, *height), format))
            }
        }
    }

    fn commit(recorder: &mut Recorder, staged: StagedTexture) -> Result<Self> {
        match staged {
            StagedTexture::Target(key) => Ok(Self::Target(key)),
            StagedTexture::Pixels(staging, size, format) => {
                let image = Image::new(recorder, "a texture", size, format, ImageUse::Texture)?;
                recorder.copy_to_image(&staging, &image);
                recorder.make_mipmaps(&image);
                Ok(Self::Image(image))
            }
        }
    }
}
