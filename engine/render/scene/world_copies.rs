//! The stacked tables of a group of worlds, which are all copies of one scene. Shaders fill them anew for each group.

use super::{encoding::DrawLoad, gpu_scene::GpuScene, scene_set::StackedTables};
use crate::{
    Error, Result,
    render::{
        gpu,
        graph::{BufferDesc, Graph},
    },
    snapshot::{CHUNK, Rig},
};
use bytemuck::Zeroable;
use std::collections::HashSet;

pub(in crate::render) struct WorldCopies {
    /// It has no buffers until [`Self::allocate`].
    pub tables: StackedTables,
    /// By slot. Their mounts are left empty.
    pub objects: Vec<gpu::RigObject>,
    materials_per_copy: u32,
}

impl WorldCopies {
    /// `scene` holds the rig's snapshot.
    pub fn plan(scene: &GpuScene, rig: &Rig) -> Result<Self> {
        let extent_of = |mesh: u32| scene.mesh_extents[mesh as usize];
        let choices = || rig.mesh_choices.iter().map(|&mesh| extent_of(mesh));
        let choice_load = choices().map(|mesh| DrawLoad::of_mesh(&mesh)).fold(DrawLoad::default(), DrawLoad::max);
        let choice_triangles = choices().map(|mesh| mesh.triangles).max().unwrap_or(0);

        let mut loads = vec![DrawLoad::default(); scene.chunk_count() as usize];
        let mut objects = vec![gpu::RigObject::zeroed(); loads.len() * CHUNK];
        let mut seen_bodies = HashSet::new();
        let mut triangle_count = 0;
        let mut materials_per_copy = 0;
        for (slot, row) in objects.iter_mut().enumerate() {
            row.first_triangle = triangle_count as u32;
            row.mount.body = gpu::NONE;
            let Some((object, rigged)) = rig.snapshot.0.slot(slot).zip(rig.objects.get(slot)) else { continue };
            let is_first = rigged.mount.body.is_some_and(|body| seen_bodies.insert(body));
            row.is_first_of_body = is_first.into();
            row.class_id = rigged.class;
            row.own_material = rigged.mount.body.map_or(gpu::NONE, |_| materials_per_copy);
            materials_per_copy += u32::from(rigged.mount.body.is_some());

            let mesh = extent_of(object.mesh);
            let load = DrawLoad::of_mesh(&mesh);
            triangle_count += u64::from(if is_first { mesh.triangles.max(choice_triangles) } else { mesh.triangles });
            loads[slot / CHUNK] = loads[slot / CHUNK] + if is_first { load.max(choice_load) } else { load };
        }
        Error::check_limit("a world", triangle_count, "triangles, with every level of detail", u32::MAX.into())?;
        let local_light_count = scene.local_light_count();
        let tables = StackedTables {
            buffers: Vec::new(),
            loads,
            triangle_count,
            local_light_count,
            overlap_count: 0,
            copies: 1,
        };
        Ok(Self { tables, objects, materials_per_copy })
    }

    /// About how many bytes each copy takes.
    pub fn bytes_per_copy(&self) -> u64 {
        let bytes = self.tables.loads.len() * 3 * size_of::<gpu::Chunk>()
            + self.materials_per_copy as usize * (size_of::<gpu::Material>() + size_of::<gpu::MaterialDetail>())
            + self.tables.local_light_count as usize * size_of::<gpu::LocalLight>();
        bytes as u64
    }

    /// The most copies whose slots and lights the shaders can number.
    pub fn max_copies(&self) -> u32 {
        let by_slots = (1 << 24) / self.objects.len().max(1) as u32;
        by_slots.min(gpu::MAX_LOCAL_LIGHTS / self.tables.local_light_count.max(1)).max(1)
    }

    /// Makes the buffers, and describes them in `worlds`.
    pub fn allocate(
        &mut self,
        graph: &mut Graph,
        scene: &GpuScene,
        copies: u32,
        has_flow: bool,
        worlds: &mut gpu::Worlds,
    ) -> Result<()> {
        let chunks = copies * scene.chunk_count();
        let materials = scene.materials.table.values();
        let details = scene.materials.details.values();
        let material_rows = materials.len() as u32 + copies * self.materials_per_copy;
        let detail_rows = if details.is_empty() { 0 } else { material_rows };
        self.tables.copies = copies;
        self.tables.overlap_count = if scene.overlaps.count() > 0 { chunks * gpu::CHUNK_SIZE } else { 0 };

        let buffers = &mut self.tables.buffers;
        let mut add = |binding: u32, name: &'static str, rows: u32, row_bytes: usize, start: &[u8]| -> Result<u32> {
            let buffer = graph.transient_buffer(BufferDesc::bindless(name), u64::from(rows) * row_bytes as u64)?;
            graph.upload_pass().upload(&buffer, start)?;
            Ok(buffers.push_mut((binding, buffer)).1.index())
        };
        let lights = copies * self.tables.local_light_count;
        worlds.chunks = add(gpu::BIND_CHUNKS, "worlds' objects", chunks, size_of::<gpu::Chunk>(), &[])?;
        worlds.previous_chunks = gpu::NONE;
        if has_flow {
            worlds.previous_chunks =
                add(gpu::BIND_PREVIOUS_CHUNKS, "worlds' objects before", chunks, size_of::<gpu::Chunk>(), &[])?;
        }
        worlds.chunk_starts = add(gpu::BIND_CHUNK_STARTS, "worlds' triangle ids", chunks, size_of::<u32>(), &[])?;
        worlds.overlaps =
            add(gpu::BIND_OVERLAPS, "worlds' overlaps", self.tables.overlap_count, size_of::<gpu::Overlap>(), &[])?;
        worlds.local_lights =
            add(gpu::BIND_LOCAL_LIGHTS, "worlds' local lights", lights, size_of::<gpu::LocalLight>(), &[])?;
        worlds.materials = add(
            gpu::BIND_MATERIALS,
            "worlds' materials",
            material_rows,
            size_of::<gpu::Material>(),
            bytemuck::cast_slice(materials),
        )?;
        worlds.material_details = add(
            gpu::BIND_MATERIAL_DETAILS,
            "worlds' material details",
            detail_rows,
            size_of::<gpu::MaterialDetail>(),
            bytemuck::cast_slice(details),
        )?;
        worlds.scene_materials = materials.len() as u32;
        worlds.scene_details = details.len() as u32;
        worlds.materials_per_copy = self.materials_per_copy;
        Ok(())
    }
}
