use super::{
    Grid, Shared,
    asset_slots::AssetSlots,
    gpu_mesh::{GpuMesh, MeshExtent},
    gpu_texture::GpuTexture,
    instances::Instances,
    materials::{Materials, Need},
    posed_mesh::PosedMesh,
    table::Table,
};
use crate::{
    Error, Result,
    assets::Bounds,
    render::gpu,
    snapshot::{AssetTables, Snapshot},
    vulkan::{Buffer, Recorder},
};
use bytemuck::Zeroable;
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

/// Each deformed object has a copy of its mesh, so a small file could otherwise ask for any amount of memory.
const MOST_POSED_BYTES: u64 = 8 << 30;

/// One snapshot on the GPU. Its tables have the snapshot's own slots, so what it draws does not depend on
/// the snapshots that it held before.
pub(in crate::render) struct GpuScene {
    snapshot: Snapshot,
    instances: Instances,
    meshes: AssetSlots<GpuMesh>,
    /// By mesh slot.
    posed: HashMap<usize, PosedMesh>,
    mesh_extents: Vec<MeshExtent>,
    mesh_table: Table<gpu::Mesh>,
    /// How many meshes are of lines or points.
    faceless_meshes: usize,
    materials: Materials,
    textures: AssetSlots<GpuTexture>,
    /// The index in the bindless table of each texture slot.
    texture_table: Table<u32>,
    /// The texture slots that show targets, whose images change when they are resized.
    target_slots: BTreeSet<usize>,
}

impl GpuScene {
    pub(super) fn new() -> Self {
        Self {
            snapshot: Snapshot::default(),
            instances: Instances::new(),
            meshes: AssetSlots::new(),
            posed: HashMap::new(),
            mesh_extents: Vec::new(),
            mesh_table: Table::new("the scene's meshes"),
            faceless_meshes: 0,
            materials: Materials::new(),
            textures: AssetSlots::new(),
            texture_table: Table::new("the scene's textures"),
            target_slots: BTreeSet::new(),
        }
    }

    /// Records the uploads that take it from the snapshot that it holds, newer or older, to this one.
    pub(super) fn update(
        &mut self,
        recorder: &mut Recorder,
        snapshot: &Snapshot,
        shared: &mut Shared,
        target_textures: &HashMap<u64, u32>,
    ) -> Result<()> {
        let previous = std::mem::replace(&mut self.snapshot, snapshot.clone());
        let assets = (&previous.0.assets, &snapshot.0.assets);
        let reshaped = self.update_meshes(recorder, assets, shared)?;
        self.materials.update(recorder, &mut shared.samplers, &assets.0.materials, &assets.1.materials)?;
        self.update_textures(recorder, assets, shared, target_textures)?;
        let chunks = (&previous.0.chunks, &snapshot.0.chunks);
        shared.object_upload_bytes += self.instances.update(recorder, chunks, &self.mesh_extents, &reshaped)?;
        Ok(())
    }

    /// Returns the slots whose extents have changed.
    fn update_meshes(
        &mut self,
        recorder: &mut Recorder,
        (before, now): (&AssetTables, &AssetTables),
        shared: &mut Shared,
    ) -> Result<Vec<usize>> {
        let mut changed = self.meshes.update(recorder, &mut shared.meshes, &before.meshes, &now.meshes)?;
        changed.extend(now.poses.differences(&before.poses, Arc::ptr_eq));
        changed.sort_unstable();
        changed.dedup();
        self.mesh_extents.resize(self.mesh_extents.len().max(now.meshes.capacity()), MeshExtent::default());

        let is_posed = |slot: usize| now.poses.get(slot).is_some_and(|pose| pose.deforms());
        if changed.iter().any(|&slot| is_posed(slot) && !self.posed.contains_key(&slot)) {
            let copies =
                now.poses.iter().filter(|&(slot, _)| is_posed(slot)).filter_map(|(slot, _)| self.meshes.get(slot));
            let bytes = copies.map(|mesh| mesh.deformation.drawn_bytes).sum();
            Error::check_limit("deforming the scene", bytes, "bytes of deformed meshes", MOST_POSED_BYTES)?;
        }

        let (mut reshaped, mut jobs) = (Vec::new(), Vec::new());
        if changed.iter().any(|&slot| is_posed(slot)) {
            // A new deformed copy is made from a mesh that may only just have been uploaded.
            recorder.barrier();
        }
        for slot in changed {
            let old = self.posed.remove(&slot);
            let (header, extent) = match (self.meshes.get(slot), now.poses.get(slot)) {
                (Some(mesh), Some(pose)) if mesh.extent.triangles > 0 && pose.deforms() => {
                    let (posed, job, drawn) = PosedMesh::update(old, recorder, mesh, pose)?;
                    self.posed.insert(slot, posed);
                    jobs.push(job);
                    drawn
                }
                (Some(mesh), _) => (mesh.header, mesh.extent),
                (None, _) => (Zeroable::zeroed(), MeshExtent::default()),
            };
            let is_faceless = |header: gpu::Mesh| usize::from(matches!(header.corners, 1 | 2));
            self.faceless_meshes += is_faceless(header);
            self.faceless_meshes -= is_faceless(self.mesh_table.set(slot, header));
            if std::mem::replace(&mut self.mesh_extents[slot], extent) != extent {
                reshaped.push(slot);
            }
        }
        self.mesh_table.flush(recorder)?;
        shared.deform.run(recorder, &jobs)?;
        Ok(reshaped)
    }

    fn update_textures(
        &mut self,
        recorder: &mut Recorder,
        (before, now): (&AssetTables, &AssetTables),
        shared: &mut Shared,
        target_textures: &HashMap<u64, u32>,
    ) -> Result<()> {
        let changed = self.textures.update(recorder, &mut shared.textures, &before.textures, &now.textures)?;
        self.target_slots.extend(changed);
        self.target_slots.retain(|&slot| {
            let texture = self.textures.get(slot);
            self.texture_table.set(slot, texture.map_or(gpu::NONE, |texture| texture.index(target_textures)));
            matches!(texture, Some(GpuTexture::Target(_)))
        });
        self.texture_table.flush(recorder)
    }

    pub(super) fn evict_mesh(&mut self, version: u64) {
        self.meshes.evict(version);
    }

    pub(super) fn pending_assets(&self) -> u64 {
        (self.meshes.waiting_count() + self.textures.waiting_count()) as u64
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn grid(&self) -> &Grid {
        &self.instances.grid
    }

    /// Around all that it draws.
    pub fn bounds(&self) -> Bounds {
        self.instances.bounds()
    }

    pub fn chunk_count(&self) -> u32 {
        self.instances.chunk_count() as u32
    }

    /// The meshlet groups in each page of chunks, if a view were to see them all.
    pub fn groups_by_page(&self) -> impl Iterator<Item = u64> {
        self.instances.groups_by_page()
    }

    pub fn needs(&self, need: Need) -> bool {
        self.materials.need(need) || matches!(need, Need::CutOut) && self.faceless_meshes > 0
    }

    pub fn backdrop_sampler(&self) -> u32 {
        self.materials.backdrop_sampler
    }

    pub fn bindings(&self) -> [(u32, &Buffer); 6] {
        [
            (gpu::BIND_CHUNKS, self.instances.buffer()),
            (gpu::BIND_CHUNK_STARTS, self.instances.starts.buffer()),
            (gpu::BIND_MESHES, self.mesh_table.buffer()),
            (gpu::BIND_MATERIALS, self.materials.table.buffer()),
            (gpu::BIND_MATERIAL_DETAILS, self.materials.details.buffer()),
            (gpu::BIND_TEXTURE_SLOTS, self.texture_table.buffer()),
        ]
    }
}
