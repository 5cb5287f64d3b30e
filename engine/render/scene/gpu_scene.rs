//! The GPU scene: one snapshot's instances, meshes, materials, textures and lights, updated incrementally.

use super::{
    asset_slots::AssetSlots,
    deform::Deformations,
    encoding::DrawLoad,
    gpu_environment::GpuEnvironment,
    gpu_mesh::{GpuMesh, MeshExtent},
    gpu_texture::{GpuTexture, TargetTextures},
    grid::Grid,
    ground::Ground,
    instances::{InstanceUpdate, Instances},
    invalidation::{ChangedMesh, Invalidation},
    local_lights::GpuLocalLights,
    materials::{Materials, Need},
    movers::Movers,
    overlaps::Overlaps,
    placed_objects::PlacedObjects,
    posed_mesh::PosedMesh,
    resident_table::ResidentTable,
    shader_state::ShaderState,
    shared_assets::SharedAssets,
};
use crate::{
    Error, Result,
    assets::{Bounds, unique_id},
    render::{
        gpu,
        graph::{Graph, Pass, RESIDENT, Resource},
    },
    snapshot::{AssetTables, CHUNK, MaterialEntry, Snapshot},
    vulkan::{Access, Buffer, Recorder},
};
use bytemuck::Zeroable;
use glam::DVec3;
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

/// Each deformed object has a copy of its mesh, so a small file could otherwise ask for any amount of memory.
const MAX_POSED_BYTES: u64 = 8 << 30;

const NO_TEXTURE: gpu::TextureSlot = gpu::TextureSlot { image: gpu::NONE, premultiplied: gpu::NONE };

/// One snapshot on the GPU. Its tables use the snapshot's slot numbers, so the picture does not depend on which
/// snapshots it held before.
pub(in crate::render) struct GpuScene {
    id: u64,
    snapshot: Snapshot,
    version: u64,
    invalidation: Invalidation,
    pub(super) instances: Instances,
    pub(super) overlaps: Overlaps,
    pub(super) local_lights: GpuLocalLights,
    environments: AssetSlots<GpuEnvironment>,
    meshes: AssetSlots<GpuMesh>,
    /// By mesh slot.
    posed: HashMap<usize, PosedMesh>,
    movers: Movers,
    placed: PlacedObjects,
    shader_state: ShaderState,
    /// Changes whenever any of its textures does.
    texture_version: u64,
    /// The mesh slots that the last update changed.
    pub(super) changed_meshes: Vec<usize>,
    /// Whether the last update replaced a mesh, as opposed to changing only poses.
    pub(super) has_new_meshes: bool,
    /// The mesh slots that were deformed in this frame.
    just_posed: Vec<usize>,
    pub(super) mesh_extents: Vec<MeshExtent>,
    pub(super) mesh_table: ResidentTable<gpu::Mesh>,
    /// The number of line and point meshes.
    line_and_point_meshes: usize,
    pub(super) materials: Materials,
    textures: AssetSlots<GpuTexture>,
    /// The indices in the bindless table for each texture slot.
    pub(super) texture_table: ResidentTable<gpu::TextureSlot>,
    /// The texture slots that sample render targets. They are refreshed on every update, because resizing replaces the
    /// image.
    target_slots: BTreeSet<usize>,
    has_warned_of_transforms: bool,
}

impl GpuScene {
    pub(super) fn new() -> Self {
        Self {
            id: unique_id(),
            snapshot: Snapshot::default(),
            version: unique_id(),
            invalidation: Invalidation::default(),
            instances: Instances::new(),
            overlaps: Overlaps::new(),
            local_lights: GpuLocalLights::new(),
            environments: AssetSlots::new(),
            just_posed: Vec::new(),
            meshes: AssetSlots::new(),
            posed: HashMap::new(),
            movers: Movers::default(),
            placed: PlacedObjects::new(),
            shader_state: ShaderState::new(),
            texture_version: 0,
            changed_meshes: Vec::new(),
            has_new_meshes: false,
            mesh_extents: Vec::new(),
            mesh_table: ResidentTable::new("the scene's meshes"),
            line_and_point_meshes: 0,
            materials: Materials::new(),
            textures: AssetSlots::new(),
            texture_table: ResidentTable::new("the scene's textures"),
            target_slots: BTreeSet::new(),
            has_warned_of_transforms: false,
        }
    }

    /// Saves the current transforms and poses as the previous frame's, for motion vectors.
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

    /// Records the uploads that turn the current snapshot into `snapshot`, which may be newer or older.
    pub(super) fn update(
        &mut self,
        graph: &mut Graph,
        snapshot: &Snapshot,
        shared: &mut SharedAssets,
        target_textures: &TargetTextures,
    ) -> Result<()> {
        let previous = std::mem::replace(&mut self.snapshot, snapshot.clone());
        let before = &previous.0;
        let now = &snapshot.0;
        shared.stage_ahead(&before.assets, &now.assets);
        let recorder = graph.upload_pass();
        let materials = [&before.assets.materials, &now.assets.materials];
        let mut changes_all_shadows =
            self.materials.update(recorder, &mut shared.samplers, materials[0], materials[1])?;
        changes_all_shadows |= self.update_textures(recorder, &before.assets, &now.assets, shared, target_textures)?;
        let shader_change = self.shader_state.update(graph, [before, now], shared)?;
        let moved = self.movers.update(graph, now, shared, target_textures, self.texture_version)?;
        // A cap lasts only until its plane moves, so one that was prepared in the background would come too late.
        let caps = Vec::from_iter(now.caps.clone().filter_map(|slot| Some(&now.assets.meshes.get(slot)?.version)));
        shared.meshes.request_at_once(graph.upload_pass(), &caps)?;
        let (changed_meshes, deformations) = self.update_meshes(graph, &before.assets, &now.assets, moved, shared)?;

        let recorder = graph.upload_pass();
        let old_chunk_count = self.chunk_count();
        let InstanceUpdate { uploaded_bytes, regions } =
            self.instances.update(recorder, &before.chunks, &now.chunks, &self.mesh_extents, &changed_meshes)?;
        shared.object_upload_bytes += uploaded_bytes;
        self.overlaps.update(recorder, snapshot, &shared.surfaces, shared.meshes.is_complete(), uploaded_bytes == 0)?;
        self.warn_of_transforms();
        let release = |slot| self.shader_state.restore_value(slot);
        let is_placed_anew =
            self.placed.update(recorder, [before, now], self.instances.grid, &self.movers.placing, release)?;
        self.shader_state.flush(recorder, now, &self.instances.grid, self.instances.bounds())?;
        changes_all_shadows |= shader_change.shadows || is_placed_anew;

        let mut changed_materials = materials[1].differences(materials[0], MaterialEntry::is_same);
        let has_moved = uploaded_bytes > 0 || self.chunk_count() != old_chunk_count || !changed_meshes.is_empty();
        if has_moved || changes_all_shadows || shader_change.looks || changed_materials.next().is_some() {
            let from_version = std::mem::replace(&mut self.version, unique_id());
            self.invalidation = Invalidation { from_version, regions: regions.filter(|_| !changes_all_shadows) };
        }

        self.local_lights.update(recorder, &before.local_lights.slots, &now.local_lights.slots, self.instances.grid)?;

        let old_maps = &before.surroundings.environments;
        let changed =
            self.environments.update(recorder, &mut shared.environments, old_maps, &now.surroundings.environments)?;
        let arrived = changed.into_iter().filter_map(|slot| self.environments.get(slot));
        arrived.filter(|map| !map.is_prefiltered()).try_for_each(|map| map.prefilter(graph))?;

        // These read the tables that have just been uploaded.
        deformations.record(graph, self)?;
        let are_overwritten = uploaded_bytes > 0 || !now.shader_inputs.is_same(&before.shader_inputs);
        if is_placed_anew || are_overwritten && self.has_placed_objects() {
            let mut pass = graph.pass("place objects");
            pass.write(self);
            self.placed.place(&mut pass, self.instances.buffer().index(), &self.movers.placing)?;
            self.instances.note_moved(self.placed.chunks.iter().copied());
        }
        Ok(())
    }

    /// Whether a simulation places any of its objects.
    pub(super) fn has_placed_objects(&self) -> bool {
        !self.placed.chunks.is_empty()
    }

    /// Whether it has users' code or section planes, which scenes that are stacked would have to share.
    pub(super) fn is_custom(&self) -> bool {
        self.shader_state.programs.iter().any(Option::is_some) || !self.snapshot.0.sections.is_empty()
    }

    /// Gives a pass what its push constants and pipelines need of this scene.
    pub(super) fn configure(&self, pass: &mut Pass, constants: gpu::SceneConstants) {
        pass.set_scene(constants);
        self.shader_state.programs.iter().flatten().for_each(|program| pass.use_pipelines(&program.pipelines));
    }

    /// Warns about a degenerate transform. It warns only once, because animations often hide objects by scaling them to
    /// zero.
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

    /// Returns the slots whose meshes or poses have changed, and the deformations that are still to be recorded.
    fn update_meshes(
        &mut self,
        graph: &mut Graph,
        before: &AssetTables,
        now: &AssetTables,
        moved: Vec<usize>,
        shared: &mut SharedAssets,
    ) -> Result<(Vec<ChangedMesh>, Deformations)> {
        let mut changed = self.meshes.update(graph.upload_pass(), &mut shared.meshes, &before.meshes, &now.meshes)?;
        self.has_new_meshes = !changed.is_empty();
        changed.extend(now.poses.differences(&before.poses, Arc::ptr_eq).chain(moved));
        changed.sort_unstable();
        changed.dedup();
        self.mesh_extents.resize(self.mesh_extents.len().max(now.meshes.capacity()), MeshExtent::default());

        let pose_of = |slot: usize| now.poses.get(slot).map(Arc::as_ref).filter(|pose| pose.deforms());
        let is_posed = |slot: usize| pose_of(slot).is_some() || self.movers.motion(slot).is_some();
        if changed.iter().any(|&slot| is_posed(slot) && !self.posed.contains_key(&slot)) {
            let copies =
                (0..now.meshes.capacity()).filter(|&slot| is_posed(slot)).filter_map(|slot| self.meshes.get(slot));
            let bytes = copies.map(|mesh| mesh.deformation.drawn_bytes).sum();
            Error::check_limit("deforming the scene", bytes, "bytes of deformed meshes", MAX_POSED_BYTES)?;
        }

        let mut changed_meshes = Vec::new();
        let mut deformations = Deformations::default();
        // Start a new pass to get a barrier, because a deformed copy is made from a mesh that may just have been
        // uploaded.
        let recorder = graph.upload_pass();
        for &slot in &changed {
            let old = self.posed.remove(&slot);
            let (header, mut extent) = match self.meshes.get(slot) {
                Some(mesh) if mesh.extent.triangles > 0 && is_posed(slot) => {
                    let bounds = now.shape_bounds(slot as u32);
                    let (posed, update) = PosedMesh::update(
                        old,
                        recorder,
                        mesh,
                        pose_of(slot),
                        self.movers.motion(slot),
                        bounds,
                        &mut deformations,
                    )?;
                    self.posed.insert(slot, posed);
                    self.just_posed.push(slot);
                    (update.header, update.extent)
                }
                Some(mesh) => (mesh.header, mesh.extent),
                None => (Zeroable::zeroed(), MeshExtent::default()),
            };
            if now.movers.get(slot).is_some() && extent.triangles > 0 {
                extent.bounds = now.bounds(slot as u32).into();
            }
            let is_lines_or_points = |header: gpu::Mesh| usize::from(matches!(header.corners, 1 | 2));
            self.line_and_point_meshes += is_lines_or_points(header);
            self.line_and_point_meshes -= is_lines_or_points(self.mesh_table.set(slot, header));
            let old_extent = std::mem::replace(&mut self.mesh_extents[slot], extent);
            changed_meshes.push(ChangedMesh { slot, old_bounds: old_extent.bounds.exact });
        }
        self.changed_meshes = changed;
        self.mesh_table.flush(recorder)?;
        Ok((changed_meshes, deformations))
    }

    /// Returns whether a texture has changed that may shape a shadow.
    fn update_textures(
        &mut self,
        recorder: &mut Recorder,
        before: &AssetTables,
        now: &AssetTables,
        shared: &mut SharedAssets,
        target_textures: &TargetTextures,
    ) -> Result<bool> {
        let changed = self.textures.update(recorder, &mut shared.textures, &before.textures, &now.textures)?;
        self.target_slots.extend(changed);
        self.texture_version += u64::from(!self.target_slots.is_empty());
        let changes_shadows =
            !self.target_slots.is_empty() && (self.needs(Need::CutOut) || self.needs(Need::Translucent));
        self.target_slots.retain(|&slot| {
            let texture = self.textures.get(slot);
            self.texture_table.set(slot, texture.map_or(NO_TEXTURE, |texture| texture.slot(target_textures)));
            matches!(texture, Some(GpuTexture::Target(_)))
        });
        self.texture_table.flush(recorder)?;
        Ok(changes_shadows)
    }

    /// A slot's mesh, and its deformed copy if it has one.
    pub(super) fn mesh_in(&self, slot: usize) -> Option<(&GpuMesh, Option<&Buffer>)> {
        Some((self.meshes.get(slot)?, self.posed.get(&slot).map(|posed| &posed.vertices)))
    }

    /// Whether a slot holds the mesh version that the snapshot names, and not an older one that is drawn while it
    /// loads.
    pub(super) fn is_mesh_current(&self, slot: usize) -> bool {
        self.meshes.is_current(slot)
    }

    pub(super) fn mesh_slots(&self) -> usize {
        self.mesh_extents.len()
    }

    pub(super) fn evict_mesh(&mut self, version: u64) {
        self.meshes.evict(version);
    }

    pub fn pending_assets(&self) -> u64 {
        let waiting = self.meshes.waiting_count() + self.textures.waiting_count() + self.environments.waiting_count();
        waiting as u64 + u64::from(self.overlaps.is_pending)
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn grid(&self) -> &Grid {
        &self.instances.grid
    }

    /// The bounding box of everything that is drawn.
    pub fn bounds(&self) -> Bounds {
        self.instances.bounds()
    }

    /// The axis that the scene's widest surface faces along.
    pub fn ground_normal(&self) -> DVec3 {
        self.instances.widest().map_or(DVec3::Y, |widest| DVec3::AXES[usize::from(widest.axis)])
    }

    pub fn ground(&self) -> Option<Ground> {
        let slot = self.instances.widest().filter(|widest| widest.axis == 1)?.slot;
        let object = self.snapshot.0.chunks.get(slot as usize / CHUNK)?[slot as usize % CHUNK].as_ref()?;
        let mesh_slot = object.mesh as usize;
        let mesh = &self.snapshot.0.assets.meshes.get(mesh_slot)?.version.value;
        let is_drawn_as_given =
            self.is_mesh_current(mesh_slot) && !self.snapshot.0.assets.is_moved(mesh_slot) && !object.is_cut;
        let is_opaque = self.materials.table.get(object.material as usize).coverage == gpu::COVERAGE_SOLID;
        Ground::of(slot, object, mesh, self.bounds()).filter(|_| is_drawn_as_given && is_opaque)
    }

    /// The number of triangles, counting every instance and every LOD.
    pub fn triangle_count(&self) -> u64 {
        self.instances.triangle_count()
    }

    pub fn chunk_count(&self) -> u32 {
        self.instances.chunk_count() as u32
    }

    /// What each page of chunks gives a view to draw.
    pub(super) fn load_by_page(&self) -> impl Iterator<Item = DrawLoad> {
        self.instances.load_by_page()
    }

    pub(super) fn chunk_load(&self, chunk: u32) -> DrawLoad {
        self.instances.chunk_load(chunk)
    }

    pub fn needs(&self, need: Need) -> bool {
        self.materials.need(need) || matches!(need, Need::CutOut) && !self.snapshot.0.sections.is_empty()
    }

    /// Whether any mesh is of lines or of points.
    pub fn has_lines(&self) -> bool {
        self.line_and_point_meshes > 0
    }

    /// Whether any object lies in the surface of another.
    pub fn has_coplanar(&self) -> bool {
        self.overlaps.has_coplanar
    }

    /// Changes whenever anything that casts a shadow may have changed.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The boxes in the world that shadow casters have left or entered since a version, or `None` if that is not known.
    pub fn regions_changed_since(&self, version: u64) -> Option<&[Bounds]> {
        if version == self.version {
            return Some(&[]);
        }
        self.invalidation.regions.as_deref().filter(|_| version == self.invalidation.from_version)
    }

    /// The number of point and spot light slots, including empty ones.
    pub fn local_light_count(&self) -> u32 {
        self.local_lights.count
    }

    /// With their bindings in descriptor set 0.
    pub(super) fn tables(&self) -> [(u32, &Buffer); 10] {
        [
            (gpu::BIND_CHUNKS, self.instances.buffer()),
            (gpu::BIND_PREVIOUS_CHUNKS, self.instances.previous_buffer()),
            (gpu::BIND_CHUNK_STARTS, self.instances.starts.buffer()),
            (gpu::BIND_LOCAL_LIGHTS, self.local_lights.table.buffer()),
            (gpu::BIND_MESHES, self.mesh_table.buffer()),
            (gpu::BIND_MATERIALS, self.materials.table.buffer()),
            (gpu::BIND_MATERIAL_DETAILS, self.materials.details.buffer()),
            (gpu::BIND_TEXTURE_SLOTS, self.texture_table.buffer()),
            (gpu::BIND_OVERLAPS, self.overlaps.buffer()),
            (gpu::BIND_SCENE_STATE, self.shader_state.state.buffer()),
        ]
    }

    pub fn environment(&self, slot: usize) -> Option<&GpuEnvironment> {
        self.environments.get(slot)
    }
}

impl Resource for GpuScene {
    /// Its tables are in descriptor set 0, and their sizes in the push constants' `scene`.
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(RESIDENT, access);
        self.tables().into_iter().for_each(|(binding, buffer)| pass.bind_buffer(binding, buffer, 0));
        self.configure(
            pass,
            gpu::SceneConstants {
                cell_size: self.grid().cell_size(),
                chunk_count: self.chunk_count(),
                local_light_count: self.local_light_count(),
                overlap_count: self.overlaps.count(),
            },
        );
    }
}
