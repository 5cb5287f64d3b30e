//! Textures whose pixels the host writes in place. On a software driver, a staging buffer would only be a second copy in the
//! same memory, which one thread would then copy again.

use super::{
    device::Device,
    image::{Format, Image, ImageInfo, ImageUse, TRANSFER_USAGE},
    recorder::Recorder,
};
use crate::Result;
use ash::vk;
use glam::{USizeVec2, UVec2};
use std::sync::Arc;

/// An image that holds its first mip levels, and that no command has used yet.
pub(crate) struct HostImage {
    image: Image,
    /// Of the levels that it holds.
    layouts: Vec<vk::SubresourceLayout>,
}

impl HostImage {
    /// Any thread may call it. Returns `None` where a staging buffer has to be used.
    pub fn new(device: &Arc<Device>, name: &str, size: UVec2, format: Format, pixels: &[u8]) -> Result<Option<Self>> {
        if !device.adapter.writes_textures_in_place || !supports_linear_tiling(device, size, format) {
            return Ok(None);
        }
        let mut image = Image::new(device, name, ImageInfo { size, format, usage: ImageUse::LinearTexture })?;
        let layout = layout_of(&image, 0);
        let Some(memory) = image.coherent_memory() else { return Ok(None) };
        let rows = memory[layout.offset as usize..].chunks_mut(layout.row_pitch as usize);
        for (to, from) in rows.zip(pixels.chunks(pixels.len() / size.y as usize)) {
            to[..from.len()].copy_from_slice(from);
        }
        Ok(Some(Self { image, layouts: vec![layout] }))
    }

    /// Writes further levels of an image with four bytes a texel, for as long as its sides are even. `halve` makes one row from two.
    pub fn add_levels(&mut self, halve: impl Fn([&[u8]; 2], &mut [u8])) {
        let size = self.image.size();
        for level in self.layouts.len() as u32..=size.x.trailing_zeros().min(size.y.trailing_zeros()) {
            let layouts = [self.layouts[level as usize - 1], layout_of(&self.image, level)];
            let level_size = (size >> level).as_usizevec2();
            // A layout's `size` is not used, because lavapipe gives that of the whole image.
            let range_of = |layout: vk::SubresourceLayout, size: USizeVec2| {
                let start = layout.offset as usize;
                start..start + layout.row_pitch as usize * (size.y - 1) + size.x * 4
            };
            let ranges = [range_of(layouts[0], level_size * 2), range_of(layouts[1], level_size)];
            let Some(Ok([from, to])) = self.image.coherent_memory().map(|memory| memory.get_disjoint_mut(ranges))
            else {
                return;
            };
            let [from_pitch, to_pitch] = layouts.map(|layout| layout.row_pitch as usize);
            for (y, row) in to.chunks_mut(to_pitch).enumerate() {
                let rows = [2 * y, 2 * y + 1].map(|y| &from[y * from_pitch..][..level_size.x * 8]);
                halve(rows, &mut row[..level_size.x * 4]);
            }
            self.layouts.push(layouts[1]);
        }
    }
}

/// The image must have linear tiling.
fn layout_of(image: &Image, level: u32) -> vk::SubresourceLayout {
    assert!(level < image.levels);
    let subresource = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level);
    // SAFETY: this file makes only images with linear tiling, and the level exists.
    unsafe { image.device.raw.get_image_subresource_layout(image.raw, subresource) }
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
    /// Puts it in the general layout, and blits the levels that it lacks. Submitting makes the host's writes visible.
    pub fn adopt_image(&mut self, HostImage { image, layouts }: HostImage) -> Image {
        self.change_layout(image.raw, image.format.aspect(), vk::ImageLayout::PREINITIALIZED, vk::ImageLayout::GENERAL);
        self.blit_levels(&image, layouts.len() as u32);
        image
    }
}
