//! Textures whose pixels the host writes in place. On a software driver, a staging buffer would only be a second copy in the
//! same memory, which one thread would then copy again.

use super::{
    device::Device,
    image::{Format, Image, ImageInfo, ImageUse, TRANSFER_USAGE},
    recorder::Recorder,
};
use crate::Result;
use ash::vk;
use glam::UVec2;
use std::sync::Arc;

/// An image that holds its first mip level, and that no command has used yet.
pub(crate) struct HostImage(Image);

impl HostImage {
    /// Any thread may call it. Returns `None` where a staging buffer has to be used.
    pub fn new(device: &Arc<Device>, name: &str, size: UVec2, format: Format, pixels: &[u8]) -> Result<Option<Self>> {
        if !device.adapter.writes_textures_in_place || !supports_linear_tiling(device, size, format) {
            return Ok(None);
        }
        let mut image = Image::new(device, name, ImageInfo { size, format, usage: ImageUse::LinearTexture })?;
        let first_level = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        // SAFETY: the image has linear tiling, and that level.
        let layout = unsafe { device.raw.get_image_subresource_layout(image.raw, first_level) };
        let Some(memory) = image.coherent_memory() else { return Ok(None) };
        let rows = memory[layout.offset as usize..].chunks_mut(layout.row_pitch as usize);
        for (to, from) in rows.zip(pixels.chunks(pixels.len() / size.y as usize)) {
            to[..from.len()].copy_from_slice(from);
        }
        Ok(Some(Self(image)))
    }
}

/// Vulkan promises neither mip levels nor filtering with it.
fn supports_linear_tiling(device: &Device, size: UVec2, format: Format) -> bool {
    type Features = vk::FormatFeatureFlags;
    let vulkan = &device.instance.raw;
    let adapter = device.adapter.raw;
    // SAFETY: the physical device is this instance's.
    let features = unsafe { vulkan.get_physical_device_format_properties(adapter, format.0) }.linear_tiling_features;
    // SAFETY: the physical device is this instance's, and the usage is not empty.
    let limits = unsafe {
        vulkan.get_physical_device_image_format_properties(
            adapter,
            format.0,
            vk::ImageType::TYPE_2D,
            vk::ImageTiling::LINEAR,
            TRANSFER_USAGE | vk::ImageUsageFlags::SAMPLED,
            vk::ImageCreateFlags::empty(),
        )
    };
    features.contains(Features::SAMPLED_IMAGE_FILTER_LINEAR | Features::BLIT_SRC | Features::BLIT_DST)
        && limits.is_ok_and(|limits| {
            let fits = size.x <= limits.max_extent.width && size.y <= limits.max_extent.height;
            fits && size.max_element().ilog2() < limits.max_mip_levels
        })
}

impl Recorder {
    /// Puts it in the general layout. Submitting makes the host's writes visible.
    pub fn adopt_image(&mut self, HostImage(image): HostImage) -> Image {
        self.change_layout(image.raw, image.format.aspect(), vk::ImageLayout::PREINITIALIZED, vk::ImageLayout::GENERAL);
        image
    }
}
