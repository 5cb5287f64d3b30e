//! The GPU copies of assets, which all resident scenes share.

use super::{
    gpu_environment::GpuEnvironment, gpu_mesh::GpuMesh, gpu_texture::GpuTexture, overlaps::SharedSurfaces,
    residency::Residency, simulations::Simulations,
};
use crate::{
    assets::Version,
    render::programs::Programs,
    snapshot::{AssetEntry, AssetTables, SharedVec},
    vulkan::{Device, Samplers},
};
use std::sync::Arc;

pub(super) struct SharedAssets {
    pub meshes: Residency<GpuMesh>,
    pub textures: Residency<GpuTexture>,
    pub environments: Residency<GpuEnvironment>,
    pub surfaces: SharedSurfaces,
    pub samplers: Samplers,
    pub programs: Programs,
    pub simulations: Simulations,
    pub object_upload_bytes: u64,
}

impl SharedAssets {
    pub fn new(device: &Arc<Device>, has_levels_of_detail: bool) -> Self {
        Self {
            meshes: Residency::new(device, has_levels_of_detail),
            textures: Residency::new(device, ()),
            environments: Residency::new(device, ()),
            surfaces: SharedSurfaces::default(),
            samplers: Samplers::new(device),
            programs: Programs::default(),
            simulations: Simulations::default(),
            object_upload_bytes: 0,
        }
    }

    pub fn begin_frame(&mut self, is_complete: bool) {
        self.meshes.begin_frame(is_complete);
        self.textures.begin_frame(is_complete);
        self.environments.begin_frame(is_complete);
    }

    /// A complete frame prepares its new meshes and textures side by side, since one large mesh would leave the other cores idle.
    pub fn stage_ahead(&mut self, before: &AssetTables, now: &AssetTables) {
        if !self.meshes.is_complete() {
            return;
        }
        let meshes = new_versions(&before.meshes, &now.meshes);
        let textures = new_versions(&before.textures, &now.textures);
        if !meshes.is_empty() && !textures.is_empty() {
            rayon::join(|| self.meshes.stage_ahead(meshes), || self.textures.stage_ahead(textures));
        }
    }

    pub fn evict_unused(&mut self) {
        self.meshes.evict_unused();
        self.textures.evict_unused();
        self.environments.evict_unused();
    }

    /// Frees the GPU copies of assets that have been dropped.
    pub fn evict_dropped(&mut self) {
        self.meshes.evict_dropped();
        self.textures.evict_dropped();
        self.environments.evict_dropped();
        self.simulations.evict_dropped();
        self.programs.trim();
    }
}

fn new_versions<'a, T>(
    before: &SharedVec<AssetEntry<T>>,
    now: &'a SharedVec<AssetEntry<T>>,
) -> Vec<&'a Arc<Version<T>>> {
    let changed = now.differences(before, |a, b| a.version.id == b.version.id);
    changed.filter_map(|slot| Some(&now.get(slot)?.version)).collect()
}
