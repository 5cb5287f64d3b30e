//! Stacks the small scenes of different worlds in one set of tables for a frame, so that their views share dispatches.

use super::{encoding::DrawLoad, gpu_scene::GpuScene, scene_set::StackedTables};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, RESIDENT, folded},
        shaders,
    },
    vulkan::Access,
};
use bytemuck::{Pod, Zeroable};

/// Copying a larger scene in every frame would cost more than its own dispatches.
const MAX_SCENE_BYTES: u64 = 1 << 20;
const MAX_STACK_BYTES: u64 = 64 << 20;

/// Decides how many scenes go in one stack.
#[derive(Default)]
pub(in crate::render) struct StackPlan {
    count: u64,
    /// Every copy has as much room as the largest.
    copy_bytes: u64,
    cell_size: Option<f32>,
    is_custom: bool,
}

impl StackPlan {
    /// Adds a scene unless the stack would then be too large, of two different grids, or have users' code or section planes.
    pub fn try_add(&mut self, scene: &GpuScene) -> bool {
        let copy_bytes = self.copy_bytes.max(table_bytes(scene));
        let has_room = copy_bytes <= MAX_SCENE_BYTES && (self.count + 1) * copy_bytes <= MAX_STACK_BYTES;
        let cell_size = Some(scene.grid().cell_size());
        let is_custom = self.is_custom || scene.is_custom();
        let fits = self.count == 0 || has_room && self.cell_size == cell_size && !is_custom;
        if fits {
            *self = Self { count: self.count + 1, copy_bytes, cell_size, is_custom };
        }
        fits
    }
}

fn table_bytes(scene: &GpuScene) -> u64 {
    let bytes = scene.chunk_count() as usize * size_of::<gpu::Chunk>()
        + scene.materials.table.values().len() * size_of::<gpu::MaterialDetail>()
        + size_of_val(scene.mesh_table.values())
        + size_of_val(scene.texture_table.values())
        + size_of_val(scene.local_lights.table.values());
    bytes as u64
}

/// The members' tables that the host has, one after another.
#[derive(Default)]
struct HostTables {
    scenes: Vec<gpu::StackedScene>,
    starts: Vec<u32>,
    lights: Vec<gpu::LocalLight>,
    overlaps: Vec<gpu::Overlap>,
    meshes: Vec<gpu::Mesh>,
    materials: Vec<gpu::Material>,
    details: Vec<gpu::MaterialDetail>,
    textures: Vec<gpu::TextureSlot>,
}

impl HostTables {
    /// Each copy has room for `chunks` and `lights`.
    fn add(&mut self, scene: &GpuScene, chunks: usize, lights: usize) {
        let copy = self.scenes.len();
        let first_mesh = self.meshes.len() as u32;
        let first_material = self.materials.len();
        let first_texture = self.textures.len() as u32;
        let chunk_count = scene.chunk_count();
        self.scenes.push(gpu::StackedScene { chunk_count, first_mesh, first_material: first_material as u32 });

        // No triangle id is as great as an unused chunk's start.
        self.starts.extend(&scene.instances.starts.values()[..chunk_count as usize]);
        self.starts.resize((copy + 1) * chunks, u32::MAX);
        self.lights.extend(&scene.local_lights.table.values()[..scene.local_light_count() as usize]);
        self.lights.resize((copy + 1) * lights, Zeroable::zeroed());
        let slots = chunks * gpu::CHUNK_SIZE as usize;
        if !scene.overlaps.rows().is_empty() {
            self.overlaps.resize(copy * slots, Zeroable::zeroed());
            self.overlaps.extend(scene.overlaps.rows().iter().take(slots));
        }

        let details = scene.materials.details.values();
        if !details.is_empty() {
            self.details.resize(first_material, Zeroable::zeroed());
        }
        self.details.extend(details.iter().copied().map(|mut detail| {
            detail.textures.iter_mut().for_each(|texture| texture.bits += first_texture << gpu::USE_SLOT_SHIFT);
            detail
        }));
        self.meshes.extend(scene.mesh_table.values());
        self.materials.extend(scene.materials.table.values());
        self.textures.extend(scene.texture_table.values());
    }
}

pub(in crate::render) fn stack(graph: &mut Graph, members: &[&GpuScene]) -> Result<StackedTables> {
    let most = |count: fn(&GpuScene) -> u32| members.iter().map(|scene| count(scene)).max().unwrap_or(0);
    let chunk_count = most(GpuScene::chunk_count);
    let local_light_count = most(GpuScene::local_light_count);
    let mut host = HostTables::default();
    members.iter().for_each(|scene| host.add(scene, chunk_count as usize, local_light_count as usize));

    let mut buffers = vec![
        (gpu::BIND_CHUNK_STARTS, upload(graph, "stacked triangle ids", &host.starts)?),
        (gpu::BIND_LOCAL_LIGHTS, upload(graph, "stacked local lights", &host.lights)?),
        (gpu::BIND_OVERLAPS, upload(graph, "stacked overlaps", &host.overlaps)?),
        (gpu::BIND_MESHES, upload(graph, "stacked meshes", &host.meshes)?),
        (gpu::BIND_MATERIALS, upload(graph, "stacked materials", &host.materials)?),
        (gpu::BIND_MATERIAL_DETAILS, upload(graph, "stacked material details", &host.details)?),
        (gpu::BIND_TEXTURE_SLOTS, upload(graph, "stacked textures", &host.textures)?),
    ];
    buffers.extend(stack_chunks(graph, members, &host.scenes, chunk_count)?);

    let most_load = |chunk: u32| {
        let loads = members.iter().filter(|scene| chunk < scene.chunk_count()).map(|scene| scene.chunk_load(chunk));
        loads.fold(DrawLoad::default(), DrawLoad::max)
    };
    Ok(StackedTables {
        buffers,
        loads: (0..chunk_count).map(most_load).collect(),
        triangle_count: members.iter().map(|scene| scene.triangle_count()).max().unwrap_or(0),
        local_light_count,
        overlap_count: host.overlaps.len() as u32,
        copies: members.len() as u32,
    })
}

fn upload<T: Pod>(graph: &mut Graph, name: &'static str, rows: &[T]) -> Result<BufferHandle> {
    let buffer = graph.transient_buffer(BufferDesc::bindless(name), size_of_val(rows) as u64)?;
    graph.upload_pass().upload(&buffer, rows)?;
    Ok(buffer)
}

/// The host keeps no chunks, so these are copied on the GPU.
fn stack_chunks(
    graph: &mut Graph,
    members: &[&GpuScene],
    scenes: &[gpu::StackedScene],
    chunks_per_scene: u32,
) -> Result<[(u32, BufferHandle); 2]> {
    let bytes_of = |chunks: u32| u64::from(chunks) * size_of::<gpu::Chunk>() as u64;
    let scene_count = members.len() as u32;
    let bytes = bytes_of(chunks_per_scene * scene_count);
    let chunks = graph.transient_buffer(BufferDesc::bindless("stacked objects"), bytes)?;
    let previous = graph.transient_buffer(BufferDesc::bindless("stacked objects before"), bytes)?;
    let recorder = graph.upload_pass();
    for (copy, scene) in (0..).zip(members).filter(|(_, scene)| scene.chunk_count() > 0) {
        let own = 0..bytes_of(scene.chunk_count());
        let start = bytes_of(copy * chunks_per_scene);
        recorder.copy_buffer(scene.instances.buffer(), own.clone(), &chunks, start);
        if scene.instances.wants_motion {
            recorder.copy_buffer(scene.instances.previous_buffer(), own, &previous, start);
        }
    }

    let mut pass = graph.pass("stack scenes");
    pass.access(RESIDENT, Access::Write);
    let constants =
        gpu::StackScenesConstants { scenes: pass.table(scenes), scene_count, chunks_per_scene, chunks: chunks.index() };
    pass.dispatch(shaders::STACK_SCENES_COMP, &constants, folded(chunks_per_scene * scene_count))?;
    Ok([(gpu::BIND_CHUNKS, chunks), (gpu::BIND_PREVIOUS_CHUNKS, previous)])
}
