//! A snapshot's objects on the GPU, chunk for chunk.

use super::{
    gpu_mesh::MeshExtent,
    grid::Grid,
    table::{Table, with_headroom},
};
use crate::{
    Error, Result,
    assets::Bounds,
    render::gpu,
    snapshot::{CHUNK, Chunk, Object, PAGE, ShadowCasting, SharedVec},
    vulkan::{Buffer, Memory, Recorder},
};
use bytemuck::Zeroable;
use rayon::prelude::*;
use std::sync::Arc;

/// Totals are kept for pages of this many chunks, so that one change does not add up the whole scene again.
pub(in crate::render) const CHUNKS_PER_PAGE: usize = PAGE;
/// Fewer chunks than this are not worth another thread's waking.
const CHUNKS_PER_TASK: usize = 32;
const _: () = assert!(CHUNK == gpu::CHUNK_SIZE as usize);

type Chunks = SharedVec<Arc<Chunk>>;

/// What is drawn in a chunk or a page.
#[derive(Clone, Copy, Default)]
struct Summary {
    bounds: Bounds,
    triangles: u64,
    groups: u64,
    /// A bit for each mesh slot in use, modulo 64.
    meshes: u64,
}

impl Summary {
    fn and(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            triangles: self.triangles + other.triangles,
            groups: self.groups + other.groups,
            meshes: self.meshes | other.meshes,
        }
    }
}

pub(super) struct Instances {
    pub grid: Grid,
    chunks: Vec<Summary>,
    pages: Vec<Summary>,
    total: Summary,
    buffer: Option<Buffer>,
    /// The same as it was a frame ago, while a view wants to know.
    previous: Option<Buffer>,
    pub wants_motion: bool,
    /// The chunks in which the two differ.
    moved: Vec<usize>,
    /// The id of each chunk's first triangle.
    pub starts: Table<u32>,
}

impl Instances {
    pub fn new() -> Self {
        let (chunks, pages, starts) = (Vec::new(), Vec::new(), Table::new("triangle ids"));
        Self {
            grid: Grid::default(),
            chunks,
            pages,
            total: Summary::default(),
            buffer: None,
            previous: None,
            wants_motion: false,
            moved: Vec::new(),
            starts,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.total.bounds
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    pub fn groups_by_page(&self) -> impl Iterator<Item = u64> {
        self.pages.iter().map(|page| page.groups)
    }

    pub fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("a scene is updated before it is drawn")
    }

    pub fn previous_buffer(&self) -> &Buffer {
        self.previous.as_ref().unwrap_or(self.buffer())
    }

    pub fn start_frame(&mut self, recorder: &mut Recorder) -> Result<()> {
        let (mut moved, previous) = (std::mem::take(&mut self.moved), self.previous.take());
        let (Some(buffer), true) = (&self.buffer, std::mem::take(&mut self.wants_motion)) else { return Ok(()) };
        if let Some(previous) = previous {
            moved.sort_unstable();
            moved.dedup();
            recorder.copy_at::<gpu::Chunk>(buffer, self.previous.insert(previous), &moved);
        } else {
            let previous = Buffer::new(recorder.device(), "the scene's objects before", buffer.size(), Memory::Device)?;
            recorder.copy_buffer(buffer, 0..buffer.size(), self.previous.insert(previous), 0);
        }
        recorder.barrier();
        Ok(())
    }

    /// `reshaped` are the mesh slots, in ascending order, whose extents have changed. Returns the bytes uploaded.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        (before, now): (&Chunks, &Chunks),
        meshes: &[MeshExtent],
        reshaped: &[usize],
    ) -> Result<u64> {
        let count = (0..now.capacity()).rfind(|&index| now.get(index).is_some()).map_or(0, |last| last + 1);
        let mut changed = self.changed_chunks(before, now, reshaped);
        changed.retain(|&index| index < count.min(self.chunks.len()));
        changed.extend(self.chunks.len()..count);
        if changed.is_empty() && count == self.chunks.len() && self.buffer.is_some() {
            return Ok(0);
        }
        self.summarize(now, count, &changed, meshes)?;
        self.starts.flush(recorder)?;

        let bytes = (count * size_of::<gpu::Chunk>()) as u64;
        let (grid, roomy) = (self.grid.fitted_to(self.total.bounds), with_headroom(recorder, bytes));
        let kept = self.buffer.take().filter(|buffer| (bytes..=roomy * 4).contains(&buffer.size()));
        if std::mem::replace(&mut self.grid, grid) != grid || kept.is_none() {
            // Old positions on another grid say nothing of motion.
            (changed, self.previous) = ((0..count).collect(), None);
        }
        self.moved.extend(self.previous.as_ref().map_or(&[][..], |_| &changed));
        let buffer =
            kept.map_or_else(|| Buffer::new(recorder.device(), "the scene's objects", roomy, Memory::Device), Ok)?;
        recorder.upload_at(self.buffer.insert(buffer), &changed, |staged: &mut [gpu::Chunk]| {
            staged.par_iter_mut().zip(&changed).with_min_len(CHUNKS_PER_TASK).for_each(|(staged, &index)| {
                encode_chunk(staged, now.get(index).map(Arc::as_ref), self.chunks[index].bounds, meshes, &grid);
            });
        })?;
        Ok((changed.len() * size_of::<gpu::Chunk>()) as u64)
    }

    fn changed_chunks(&self, before: &Chunks, now: &Chunks, reshaped: &[usize]) -> Vec<usize> {
        // A list's snapshots share no chunks, and a borrowed transform may not have been written.
        let mut changed: Vec<usize> = now.differences(before, |a, b| Arc::ptr_eq(a, b) || a == b).collect();
        let filter = reshaped.iter().fold(0, |bits, slot| bits | 1 << (slot % 64));
        if filter & self.total.meshes != 0 {
            let is_reshaped = |object: &Object| reshaped.binary_search(&(object.mesh as usize)).is_ok();
            changed.extend((0..self.chunks.len()).filter(|&index| {
                self.chunks[index].meshes & filter != 0
                    && now.get(index).is_some_and(|chunk| chunk.iter().flatten().any(is_reshaped))
            }));
            changed.sort_unstable();
            changed.dedup();
        }
        changed
    }

    fn summarize(&mut self, now: &Chunks, count: usize, changed: &[usize], meshes: &[MeshExtent]) -> Result<()> {
        let summaries: Vec<Summary> = (changed.par_iter().with_min_len(CHUNKS_PER_TASK))
            .map(|&index| now.get(index).map(|chunk| summarize_chunk(chunk, meshes)).unwrap_or_default())
            .collect();
        let mut ids_moved = count != self.chunks.len();
        self.chunks.resize(count, Summary::default());
        for (&index, summary) in changed.iter().zip(summaries) {
            ids_moved |= std::mem::replace(&mut self.chunks[index], summary).triangles != summary.triangles;
        }

        let sum = |parts: &[Summary]| parts.iter().copied().fold(Summary::default(), Summary::and);
        self.pages.resize(count.div_ceil(CHUNKS_PER_PAGE), Summary::default());
        let mut pages: Vec<usize> =
            changed.iter().chain(&count.checked_sub(1)).map(|index| index / CHUNKS_PER_PAGE).collect();
        pages.dedup();
        for page in pages {
            self.pages[page] = sum(&self.chunks[page * CHUNKS_PER_PAGE..count.min((page + 1) * CHUNKS_PER_PAGE)]);
        }
        self.total = sum(&self.pages);

        Error::check_limit("the scene", self.total.triangles, "triangles, every instance counted", u32::MAX.into())?;
        if ids_moved {
            let mut start = 0;
            for (index, chunk) in self.chunks.iter().enumerate() {
                self.starts.set(index, start);
                start += chunk.triangles as u32;
            }
        }
        Ok(())
    }
}

/// The extent of its mesh, if it has something to draw and somewhere to be.
fn drawable<'a>(object: &Object, meshes: &'a [MeshExtent]) -> Option<&'a MeshExtent> {
    meshes.get(object.mesh as usize).filter(|mesh| mesh.triangles > 0 && object.is_finite())
}

fn summarize_chunk(chunk: &Chunk, meshes: &[MeshExtent]) -> Summary {
    chunk.iter().flatten().fold(Summary::default(), |mut summary, object| {
        summary.meshes |= 1 << (object.mesh % 64);
        let Some(mesh) = drawable(object, meshes) else { return summary };
        let bounds = mesh.bounds.transformed(&object.transform());
        summary.and(Summary { bounds, triangles: mesh.triangles.into(), groups: mesh.groups.into(), meshes: 0 })
    })
}

fn encode_chunk(out: &mut gpu::Chunk, chunk: Option<&Chunk>, bounds: Bounds, meshes: &[MeshExtent], grid: &Grid) {
    let (mut layers, mut triangles) = (0, 0);
    for slot in 0..CHUNK {
        out.first_triangles[slot] = triangles;
        let object = chunk.and_then(|chunk| chunk[slot].as_ref());
        let Some((object, mesh)) = object.and_then(|object| Some((object, drawable(object, meshes)?))) else {
            out.instances[slot] = Zeroable::zeroed();
            continue;
        };
        out.instances[slot] = encode_instance(object, grid);
        layers |= object.layers.0;
        triangles += mesh.triangles;
    }
    (out.cell, out.offset) = grid.locate(bounds.center());
    (out.layers, out.half_size) = (layers, (bounds.size() / 2.0).as_vec3() + grid.cell_size() * 1e-6);
}

fn encode_instance(object: &Object, grid: &Grid) -> gpu::Instance {
    let Object { linear, mesh, material, .. } = *object;
    let (cell, offset) = grid.locate(object.translation);
    let role = match object.shadows {
        ShadowCasting::On => gpu::INSTANCE_SEEN | gpu::INSTANCE_CASTS,
        ShadowCasting::Off => gpu::INSTANCE_SEEN,
        ShadowCasting::Only => gpu::INSTANCE_CASTS,
    };
    let flags = role | if linear.as_dmat3().determinant() < 0.0 { gpu::INSTANCE_MIRRORED } else { 0 };
    let (x_axis, y_axis, z_axis, layers) = (linear.x_axis, linear.y_axis, linear.z_axis, object.layers.0);
    gpu::Instance { x_axis, mesh, y_axis, material, z_axis, flags, offset, layers, cell, id: object.id() }
}
