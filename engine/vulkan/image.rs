//! 2D images. Each owns its allocation, one image view, and its slots in the bindless tables.

use super::{
    descriptors::Descriptor,
    device::Device,
    error::During,
    memory::Allocation,
    retire::{Garbage, Retired, Slot},
};
use crate::{Error, Result};
use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use std::sync::{Arc, atomic::Ordering::Relaxed};

pub(super) const TRANSFER_USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_SRC.as_raw() | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Format(pub(super) vk::Format);

impl Format {
    pub const RGBA8_UNORM: Self = Self(vk::Format::R8G8B8A8_UNORM);
    pub const RGBA8_SRGB: Self = Self(vk::Format::R8G8B8A8_SRGB);
    pub const BC7_UNORM: Self = Self(vk::Format::BC7_UNORM_BLOCK);
    pub const BC7_SRGB: Self = Self(vk::Format::BC7_SRGB_BLOCK);
    /// Only for a device with `unorm16_textures`.
    pub const RGBA16_UNORM: Self = Self(vk::Format::R16G16B16A16_UNORM);
    pub const RGBA16_FLOAT: Self = Self(vk::Format::R16G16B16A16_SFLOAT);
    pub const RGBA32_FLOAT: Self = Self(vk::Format::R32G32B32A32_SFLOAT);
    pub const RGBA32_UINT: Self = Self(vk::Format::R32G32B32A32_UINT);
    pub const R32_UINT: Self = Self(vk::Format::R32_UINT);
    pub const DEPTH32_FLOAT: Self = Self(vk::Format::D32_SFLOAT);

    /// Whether the hardware encodes sRGB on writes and decodes it on sampling.
    pub fn is_srgb(self) -> bool {
        matches!(self.0, vk::Format::R8G8B8A8_SRGB | vk::Format::B8G8R8A8_SRGB | vk::Format::BC7_SRGB_BLOCK)
    }

    pub(super) fn aspect(self) -> vk::ImageAspectFlags {
        if self == Self::DEPTH32_FLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ImageUse {
    /// A sampled texture with a full mip chain.
    Texture,
    /// The same with linear tiling, which starts in the preinitialized layout; see `host_image.rs`.
    LinearTexture,
    /// A block-compressed texture. Its mip levels are uploaded, not generated.
    Blocks { levels: u32 },
    /// Written by compute passes, drawn into and sampled.
    Color,
    /// A depth or colour attachment that is also sampled. Its view is an array, even of one layer.
    Attachment { layers: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ImageInfo {
    pub size: UVec2,
    pub format: Format,
    pub usage: ImageUse,
}

pub(crate) struct Image {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::Image,
    pub(super) view: vk::ImageView,
    pub(super) levels: u32,
    pub(super) layers: u32,
    allocation: Option<Allocation>,
    sampled: Option<Slot>,
    storage: Option<Slot>,
    size: UVec2,
    pub format: Format,
}

impl Image {
    /// Creates an image in the undefined layout. [`Recorder::create_image`](super::Recorder::create_image) also
    /// transitions it.
    pub(super) fn new(device: &Arc<Device>, name: &str, info: ImageInfo) -> Result<Self> {
        type Usage = vk::ImageUsageFlags;
        let ImageInfo { size, format, usage: purpose } = info;
        let max_size = device.info().capabilities.max_image_size;
        Error::check_limit(name, size.max_element().into(), "pixels along a side on this device", max_size.into())?;
        let size = size.max(UVec2::ONE);
        let (usage, levels) = match purpose {
            ImageUse::Texture | ImageUse::LinearTexture => (TRANSFER_USAGE, size.max_element().ilog2() + 1),
            ImageUse::Blocks { levels } => {
                assert!((1..=size.max_element().ilog2() + 1).contains(&levels), "an image's levels must fit its size");
                (Usage::TRANSFER_DST, levels)
            }
            ImageUse::Color => (TRANSFER_USAGE | Usage::STORAGE | Usage::COLOR_ATTACHMENT, 1),
            ImageUse::Attachment { .. } if format == Format::DEPTH32_FLOAT => (Usage::DEPTH_STENCIL_ATTACHMENT, 1),
            ImageUse::Attachment { .. } => (Usage::COLOR_ATTACHMENT, 1),
        };
        let (view_type, layers) = match purpose {
            ImageUse::Attachment { layers } => (vk::ImageViewType::TYPE_2D_ARRAY, layers),
            _ => (vk::ImageViewType::TYPE_2D, 1),
        };
        assert!((1..=device.max_layers()).contains(&layers), "an image's layers must fit the device");
        let is_linear = purpose == ImageUse::LinearTexture;
        let info = vk::ImageCreateInfo::default()
            .tiling(if is_linear { vk::ImageTiling::LINEAR } else { vk::ImageTiling::OPTIMAL })
            .initial_layout(if is_linear { vk::ImageLayout::PREINITIALIZED } else { vk::ImageLayout::UNDEFINED })
            .image_type(vk::ImageType::TYPE_2D)
            .format(format.0)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED);
        // SAFETY: the size is within the device's limit, and our formats support the uses that we give them.
        let raw = unsafe { device.raw.create_image(&info, None) }.during(name)?;
        device.raw.name(raw, name);
        let mut image = Self {
            device: device.clone(),
            raw,
            view: vk::ImageView::null(),
            levels,
            layers,
            allocation: None,
            sampled: None,
            storage: None,
            size,
            format,
        };
        device.counters.live_resources.fetch_add(1, Relaxed);

        // SAFETY: the image was just made on this device.
        let requirements = unsafe { device.raw.get_image_memory_requirements(raw) };
        let allocation =
            image.allocation.insert(device.allocate(name, requirements, MemoryLocation::GpuOnly, is_linear)?);
        device.counters.live_bytes.fetch_add(allocation.size(), Relaxed);
        // SAFETY: the allocation meets the image's requirements, is not shared, and is freed only with the image.
        unsafe { device.raw.bind_image_memory(raw, allocation.memory(), allocation.offset()) }.during(name)?;

        image.view = create_view(device, name, raw, format, view_type)?;
        image.sampled = Some(device.add_descriptor(Descriptor::Texture(image.view))?);
        if purpose == ImageUse::Color {
            image.storage = Some(device.add_descriptor(Descriptor::StorageImage(image.view))?);
        }
        Ok(image)
    }

    /// Its memory, if the host can write that without flushing it.
    pub(super) fn coherent_memory(&mut self) -> Option<&mut [u8]> {
        let allocation = self.allocation.as_mut()?;
        let is_coherent = allocation.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT);
        allocation.mapped_slice_mut().filter(|_| is_coherent)
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn bytes(&self) -> u64 {
        self.allocation.as_ref().map_or(0, |allocation| allocation.size())
    }

    /// Its index in the table of textures.
    pub fn texture_index(&self) -> u32 {
        self.sampled.expect("every finished image is in the table").index
    }

    /// Its index in the table of storage images, which only an [`ImageUse::Color`] image has.
    pub fn storage_index(&self) -> Option<u32> {
        self.storage.map(|slot| slot.index)
    }
}

pub(super) fn whole_image(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

pub(super) fn create_view(
    device: &Device,
    name: &str,
    image: vk::Image,
    format: Format,
    view_type: vk::ImageViewType,
) -> Result<vk::ImageView> {
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(view_type).format(format.0);
    // SAFETY: callers pass a living 2D image with memory, and its own format.
    let view = unsafe { device.raw.create_image_view(&info.subresource_range(whole_image(format.aspect())), None) }
        .during(name)?;
    device.raw.name(view, name);
    Ok(view)
}

impl Drop for Image {
    fn drop(&mut self) {
        let counters = &self.device.counters;
        counters.live_resources.fetch_sub(1, Relaxed);
        counters.live_bytes.fetch_sub(self.bytes(), Relaxed);
        self.device.retire(Garbage::ImageView(self.view));
        let slots = [self.sampled, self.storage];
        self.device.retire(Retired { object: Garbage::Image(self.raw), memory: self.allocation.take(), slots });
    }
}
