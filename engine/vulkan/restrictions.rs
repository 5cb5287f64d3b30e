//! Makes a device pass for a lesser one. Only tests restrict anything.

use super::{
    adapter::{Adapter, SimulatedMemory},
    work::Work,
};

/// A `false` turns a feature off, and a number lowers a limit.
#[derive(Clone, Copy)]
pub(crate) struct Restrictions {
    pub atomics_64: bool,
    pub mesh_shaders: bool,
    pub block_compression: bool,
    pub unorm16_textures: bool,
    pub ray_tracing: bool,
    pub presentation: bool,
    pub robust_access: bool,
    pub addresses: bool,
    pub textures_in_place: bool,
    pub max_image_size: u32,
    pub max_buffer_bytes: u64,
    pub max_layers: u32,
    pub max_table_size: u32,
    pub max_submission: Work,
    pub is_instrumented: bool,
    pub memory: SimulatedMemory,
}

impl Restrictions {
    pub(super) fn apply(&self, adapter: &mut Adapter) {
        let capabilities = &mut adapter.info.capabilities;
        capabilities.atomics_64 &= self.atomics_64;
        capabilities.mesh_shaders &= self.mesh_shaders;
        capabilities.block_compression &= self.block_compression;
        capabilities.unorm16_textures &= self.unorm16_textures;
        capabilities.ray_tracing &= self.ray_tracing;
        capabilities.presentation &= self.presentation;
        capabilities.max_image_size = capabilities.max_image_size.min(self.max_image_size);
        capabilities.max_buffer_bytes = capabilities.max_buffer_bytes.min(self.max_buffer_bytes);
        adapter.is_instrumented = self.is_instrumented;
        adapter.has_robust_access &= self.robust_access;
        adapter.uses_addresses &= self.addresses;
        adapter.writes_textures_in_place &= self.textures_in_place;
        adapter.max_layers = adapter.max_layers.min(self.max_layers);
        adapter.max_table_size = adapter.max_table_size.min(self.max_table_size);
        adapter.max_submission = adapter.max_submission.min(self.max_submission);
        adapter.simulated_memory = self.memory;
    }
}
