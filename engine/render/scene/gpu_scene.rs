use super::{
    Grid, Shared,
    asset_slots::AssetSlots,
    gpu_environment::GpuEnvironment,
    gpu_mesh::{GpuMesh, MeshExtent},
    gpu_texture::GpuTexture,
    instances::Instances,
    lamps::Lamps,
    materials::{Materials, Need},
    posed_mesh::PosedMesh,
    table::Table,
};
use crate::{
    Error, Result,
    assets::{Bounds, unique_id},
    render::gpu,
    snapshot::{AssetTables, Snapshot},
    vulkan::{Buffer, Recorder},
};
use bytemuck::Zeroable;
use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// Each deformed object has a copy of its mesh, so a small file could otherwise ask for any amount of memory.
const MOST_POSED_BYTES: u64 = 8 << 30;

/// One snapshot on the GPU. Its tables have the snapshot's own slots, so what it draws does not depend on
/// the snapshots that it held before.
pub(in crate::render) struct GpuScene {
    snapshot: Snapshot,
    /// Changes whenever anything that casts a shadow may have.
    state: u64,
    instances: Instances,
    lamps: Lamps,
    environments: AssetSlots<GpuEnvironment>,
    meshes: AssetSlots<GpuMesh>,
    /// By mesh slot.
    posed: HashMap<usize, PosedMesh>,
    /// The mesh slots that the last update changed, and whether it gave any another mesh.
    pub(super) changed_meshes: (Vec<usize>, bool),
    /// The slots of those that were deformed in this frame.
    just_posed: Vec<usize>,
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
    has_warned_of_transforms: bool,
}

impl GpuScene {
    pub(super) fn new() -> Self {
        Self {
            snapshot: Snapshot::default(),
            state: unique_id(),
            instances: Instances::new(),
            lamps: Lamps::new(),
            environments: AssetSlots::new(),
            just_posed: Vec::new(),
            meshes: AssetSlots::new(),
            posed: HashMap::new(),
            changed_meshes: Default::default(),
            mesh_extents: Vec::new(),
            mesh_table: Table::new("the scene's meshes"),
            faceless_meshes: 0,
            materials: Materials::new(),
            textures: AssetSlots::new(),
            texture_table: Table::new("the scene's textures"),
            target_slots: BTreeSet::new(),
            has_warned_of_transforms: false,
        }
    }

    /// Makes what it holds now the past that motion is measured from.
    pub(super) fn start_frame(&mut self, recorder: &mut Recorder) -> Result<()> {
        for slot in self.just_posed.drain(..) {
            let header = self.mesh_table.get(slot);
            self.mesh_table.set(slot, gpu::Mesh { previous_positions: header.positions, ..header });
        }
        self.instances.start_frame(recorder)
    }

    pub(super) fn want_motion(&mut self) {
        self.instances.wants_motion = true;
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
        let (chunks, chunk_count) = ((&previous.0.chunks, &snapshot.0.chunks), self.chunk_count());
        let uploaded = self.instances.update(recorder, chunks, &self.mesh_extents, &reshaped)?;
        shared.object_upload_bytes += uploaded;
        self.warn_of_transforms();
        let is_restyled =
            assets.1.materials.differences(&assets.0.materials, |a, b| a.version.id == b.version.id).next();
        if uploaded > 0 || is_restyled.is_some() || self.chunk_count() != chunk_count {
            self.state = unique_id();
        }

        self.lamps.update(recorder, (&previous.0.lamps.slots, &snapshot.0.lamps.slots), self.instances.grid)?;
        let (before, now) = (&previous.0.surroundings.environments, &snapshot.0.surroundings.environments);
        let changed = self.environments.update(recorder, &mut shared.environments, before, now)?;
        let mut arrived = changed.into_iter().filter_map(|slot| self.environments.get(slot));
        arrived
            .try_for_each(|map| if map.is_blurred.load(Relaxed) { Ok(()) } else { shared.prefilter.run(recorder, map) })
    }

    /// Only once, since animations hide things by scaling them to nothing.
    fn warn_of_transforms(&mut self) {
        if self.degenerate_objects() > 0
            && !std::mem::replace(&mut self.has_warned_of_transforms, true)
            && let Some(object) = self.snapshot.objects().find(|object| object.is_degenerate())
        {
            let flaw = if object.is_finite() { "has a scale of zero" } else { "is not finite" };
            tracing::warn!("{:?} is not drawn: its transform {flaw}", object.source);
        }
    }

    pub fn degenerate_objects(&self) -> u64 {
        self.instances.degenerate_count()
    }

    /// Returns the slots whose extents have changed.
    fn update_meshes(
        &mut self,
        recorder: &mut Recorder,
        (before, now): (&AssetTables, &AssetTables),
        shared: &mut Shared,
    ) -> Result<Vec<usize>> {
        let mut changed = self.meshes.update(recorder, &mut shared.meshes, &before.meshes, &now.meshes)?;
        let has_new_meshes = !changed.is_empty();
        changed.extend(now.poses.differences(&before.poses, Arc::ptr_eq));
        changed.sort_unstable();
        changed.dedup();
        if !changed.is_empty() {
            self.state = unique_id();
        }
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
        for &slot in &changed {
            let old = self.posed.remove(&slot);
            let (header, extent) = match (self.meshes.get(slot), now.poses.get(slot)) {
                (Some(mesh), Some(pose)) if mesh.extent.triangles > 0 && pose.deforms() => {
                    let (posed, job, drawn) = PosedMesh::update(old, recorder, mesh, pose)?;
                    self.posed.insert(slot, posed);
                    self.just_posed.push(slot);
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
        self.changed_meshes = (changed, has_new_meshes);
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
        if !self.target_slots.is_empty() && self.materials.need(Need::CutOut) {
            self.state = unique_id();
        }
        self.target_slots.retain(|&slot| {
            let texture = self.textures.get(slot);
            self.texture_table.set(slot, texture.map_or(gpu::NONE, |texture| texture.index(target_textures)));
            matches!(texture, Some(GpuTexture::Target(_)))
        });
        self.texture_table.flush(recorder)
    }

    /// A slot's mesh, and its deformed copy if it has one.
    pub(super) fn mesh_in(&self, slot: usize) -> Option<(&GpuMesh, Option<&Buffer>)> {
        Some((self.meshes.get(slot)?, self.posed.get(&slot).map(|posed| &posed.vertices)))
    }

    /// Whether a slot's mesh is the snapshot's own, and not one that stands in for it.
    pub(super) fn shows_mesh(&self, slot: usize) -> bool {
        self.meshes.is_current(slot)
    }

    pub(super) fn mesh_slots(&self) -> usize {
        self.mesh_extents.len()
    }

    pub(super) fn evict_mesh(&mut self, version: u64) {
        self.meshes.evict(version);
    }

    pub fn pending_assets(&self) -> u64 {
        (self.meshes.waiting_count() + self.textures.waiting_count() + self.environments.waiting_count()) as u64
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

    /// With every instance and level of detail.
    pub fn triangle_count(&self) -> u64 {
        self.instances.triangle_count()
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

    pub fn state(&self) -> u64 {
        self.state
    }

    /// The slots of its lamps, the empty ones among them too.
    pub fn lamp_count(&self) -> u32 {
        self.lamps.count
    }

    pub fn environment(&self, slot: usize) -> Option<&GpuEnvironment> {
        self.environments.get(slot)
    }

    pub fn bindings(&self) -> [(u32, &Buffer); 8] {
        [
            (gpu::BIND_CHUNKS, self.instances.buffer()),
            (gpu::BIND_PREVIOUS_CHUNKS, self.instances.previous_buffer()),
            (gpu::BIND_LAMPS, self.lamps.table.buffer()),
            (gpu::BIND_CHUNK_STARTS, self.instances.starts.buffer()),
            (gpu::BIND_MESHES, self.mesh_table.buffer()),
            (gpu::BIND_MATERIALS, self.materials.table.buffer()),
            (gpu::BIND_MATERIAL_DETAILS, self.materials.details.buffer()),
            (gpu::BIND_TEXTURE_SLOTS, self.texture_table.buffer()),
        ]
    }
}
