//! Samplers, which shaders reach through a bindless table.

use super::{
    descriptors::Descriptor,
    device::Device,
    error::During,
    retire::{Garbage, Retired, Slot},
};
use crate::Result;
use ash::vk;
use std::{collections::HashMap, sync::Arc};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SamplerDesc {
    /// Whether the u and v coordinates wrap, instead of being clamped.
    pub repeats: [bool; 2],
    pub mirrors: [bool; 2],
    pub linear_mag: bool,
    pub linear_min: bool,
    /// Whether mip levels are interpolated. `None` disables mipmapping.
    pub linear_mipmaps: Option<bool>,
    pub is_anisotropic: bool,
}

impl SamplerDesc {
    pub fn trilinear(repeats: [bool; 2]) -> Self {
        let mirrors = [false; 2];
        let linear_mipmaps = Some(true);
        Self { repeats, mirrors, linear_mag: true, linear_min: true, linear_mipmaps, is_anisotropic: false }
    }
}

/// A sampler cache. There are few distinct samplers, so none is ever evicted.
pub(crate) struct Samplers {
    device: Arc<Device>,
    cache: HashMap<SamplerDesc, (vk::Sampler, Slot)>,
}

impl Samplers {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), cache: HashMap::new() }
    }

    /// Returns the sampler's index in the bindless table, and creates the sampler on first use.
    pub fn index(&mut self, desc: SamplerDesc) -> Result<u32> {
        if let Some((_, slot)) = self.cache.get(&desc) {
            return Ok(slot.index);
        }
        let filter = |linear| if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let address = |axis: usize| match (desc.repeats[axis], desc.mirrors[axis]) {
            (false, _) => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            (true, false) => vk::SamplerAddressMode::REPEAT,
            (true, true) => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let (mipmap_mode, max_lod) = match desc.linear_mipmaps {
            Some(true) => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
            Some(false) => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
            // `maxLod` is above 0 so that the minification filter still applies, and below 0.5 so that level 0 is
            // chosen.
            None => (vk::SamplerMipmapMode::NEAREST, 0.25),
        };
        let device = &self.device;
        // Some devices interpolate texels whenever anisotropy is enabled, which would blur a nearest-filtered texture.
        let is_trilinear = desc.linear_mag && desc.linear_min && desc.linear_mipmaps == Some(true);
        let anisotropy =
            if is_trilinear && desc.is_anisotropic { device.info().capabilities.max_anisotropy } else { 1 };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter(desc.linear_mag))
            .min_filter(filter(desc.linear_min))
            .mipmap_mode(mipmap_mode)
            .max_lod(max_lod)
            .anisotropy_enable(anisotropy > 1)
            .max_anisotropy(anisotropy as f32)
            .address_mode_u(address(0))
            .address_mode_v(address(1));
        // SAFETY: the device is alive, and anisotropy is enabled on it and within its limit wherever it is used.
        let sampler = unsafe { device.raw.create_sampler(&info, None) }.during("a sampler")?;
        device.raw.name(sampler, "material sampler");
        let slot = device.add_descriptor(Descriptor::Sampler(sampler));
        let slot = slot.inspect_err(|_| device.retire(Garbage::Sampler(sampler)))?;
        self.cache.insert(desc, (sampler, slot));
        Ok(slot.index)
    }
}

impl Drop for Samplers {
    fn drop(&mut self) {
        for &(sampler, slot) in self.cache.values() {
            self.device.retire(Retired { object: Garbage::Sampler(sampler), memory: None, slots: [Some(slot), None] });
        }
    }
}
