//! The settings with which tests make one device stand in for others.

use crate::vulkan::{DeviceSelector, Restrictions, SimulatedMemory, Work};

/// Simulates a less capable device. It is for farview's own tests, and is not a stable API.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TestLimits {
    /// Set to false to simulate a device without 64-bit atomics.
    pub atomics_64: bool,
    /// Set to false to simulate a device without mesh shaders.
    pub mesh_shaders: bool,
    /// Overrides the pixels for each triangle from which `Auto` gives a meshlet to the hardware, in complete frames too.
    pub hardware_area: Option<f32>,
    /// Set to false to simulate a device without BC texture formats.
    pub block_compression: bool,
    /// Set to false to simulate a device that cannot filter 16-bit UNORM textures.
    pub unorm16_textures: bool,
    /// Set to false to simulate a device without ray tracing.
    pub ray_tracing: bool,
    /// Set to false to simulate a device that cannot combine robust buffer access with its bindless tables.
    pub robust_access: bool,
    /// Set to false to have a software driver reach buffers through their descriptors, as a GPU does.
    pub addresses: bool,
    /// Set to false to simulate a machine on which the default device cannot present, and one chosen by index can.
    pub default_device_presents: bool,
    /// Lowers the greatest side of an image.
    pub image_size: u32,
    /// Lowers the greatest size of a storage buffer.
    pub buffer_bytes: u64,
    /// Lowers the most layers of an attachment.
    pub layers: u32,
    /// Lowers the most descriptors in a bindless table.
    pub table_size: u32,
    /// The size of the device's memory, beyond which allocations fail.
    pub memory_bytes: Option<u64>,
    /// The size of the part of it that the host can map.
    pub mappable_bytes: Option<u64>,
    /// On a software driver, fills new buffers and images with garbage.
    pub fills_with_garbage: bool,
    /// Has a software driver run the shader branches and the dispatches that a GPU would.
    pub takes_gpu_branches: bool,
    /// Set to false to shade only with the variants that have every feature, which leaves fewer to compile.
    pub lean_shading: bool,
    /// Has a software driver trace with the pipeline for each kind of bounce, as a GPU does.
    pub scatter_modes: bool,
    /// Lowers the most work in one submission, in nanoseconds on an H100.
    pub submission_nanoseconds: u64,
    /// Works around GPU-assisted validation, which loses track of a bindless table that changes while it is bound.
    pub is_instrumented: bool,
    /// Overrides whether the device's speeds are measured.
    pub calibrates: Option<bool>,
    /// Overrides whether the device counts as a software one when `Auto` chooses the GI method.
    pub chooses_like_software: Option<bool>,
    /// The maximum number of meshlet groups that are culled in one round.
    pub groups: u32,
    /// The maximum length of a triangle list, and of the draw list's cache.
    pub triangles: u32,
    /// The maximum size of the pool of translucent fragments, which still has one for each pixel.
    pub fragments: u32,
    /// The maximum size of the visibility buffers and shadow maps of one batch.
    pub batch_bytes: u64,
    /// The maximum number of a view's pixels that are drawn at once.
    pub band_pixels: u32,
    /// Overrides the number of triangles per pixel from which a view has occlusion culling.
    pub occlusion_culling_from: Option<u64>,
}

impl Default for TestLimits {
    fn default() -> Self {
        Self {
            atomics_64: true,
            mesh_shaders: true,
            hardware_area: None,
            block_compression: true,
            unorm16_textures: true,
            ray_tracing: true,
            robust_access: true,
            addresses: true,
            default_device_presents: true,
            image_size: u32::MAX,
            buffer_bytes: u64::MAX,
            layers: u32::MAX,
            table_size: u32::MAX,
            memory_bytes: None,
            mappable_bytes: None,
            fills_with_garbage: false,
            takes_gpu_branches: false,
            lean_shading: true,
            scatter_modes: false,
            submission_nanoseconds: u64::MAX,
            is_instrumented: false,
            calibrates: None,
            chooses_like_software: None,
            groups: u32::MAX,
            triangles: u32::MAX,
            fragments: u32::MAX,
            batch_bytes: u64::MAX,
            band_pixels: u32::MAX,
            occlusion_culling_from: None,
        }
    }
}

impl TestLimits {
    pub(super) fn restrictions(&self, selector: &DeviceSelector) -> Restrictions {
        Restrictions {
            atomics_64: self.atomics_64,
            mesh_shaders: self.mesh_shaders,
            block_compression: self.block_compression,
            unorm16_textures: self.unorm16_textures,
            ray_tracing: self.ray_tracing,
            presentation: self.default_device_presents || *selector != DeviceSelector::Best,
            robust_access: self.robust_access,
            // GPU-assisted validation knows the bounds of each access only through its descriptor.
            addresses: self.addresses && !self.is_instrumented,
            textures_in_place: !self.takes_gpu_branches,
            max_image_size: self.image_size,
            max_buffer_bytes: self.buffer_bytes,
            max_layers: self.layers,
            max_table_size: self.table_size,
            max_submission: Work::from_nanoseconds(self.submission_nanoseconds),
            is_instrumented: self.is_instrumented,
            memory: SimulatedMemory {
                device_bytes: self.memory_bytes,
                mappable_bytes: self.mappable_bytes,
                fills_with_garbage: self.fills_with_garbage,
            },
        }
    }
}
