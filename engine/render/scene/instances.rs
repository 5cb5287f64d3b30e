//! The instance buffer. It mirrors the snapshot's chunks of objects, so only the chunks that change are uploaded.

use super::{
    encoding::{DrawLoad, Summary, encode_chunk},
    gpu_mesh::MeshExtent,
    grid::Grid,
    ground::Silhouette,
    invalidation::{ChangedMesh, changed_regions},
    resident_table::{ResidentTable, with_headroom},
};
use crate::{
    Error, Result,
    assets::Bounds,
    parallel,
    render::gpu,
    snapshot::{CHUNK, Chunk, Object, PAGE, SharedVec},
    vulkan::{Buffer, Memory, Recorder},
};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// Totals are cached for each page of this many chunks, so that one change does not sum the whole scene again.
pub(in crate::render) const CHUNKS_PER_PAGE: usize = PAGE;
/// The minimum number of chunks that is worth waking another thread for.
const CHUNKS_PER_THREAD: usize = 8;
/// If this many evenly spread chunks of those that were written have all changed, the others are taken to have.
const COMPARED_CHUNKS: usize = 32;

type Chunks = SharedVec<Arc<Chunk>>;

/// What one update did.
pub(super) struct InstanceUpdate {
    pub uploaded_bytes: u64,
    /// See [`changed_regions`].
    pub regions: Option<Vec<Bounds>>,
}

pub(super) struct Instances {
    pub grid: Grid,
    chunks: Vec<Summary>,
    pages: Vec<Summary>,
    total: Summary,
    buffer: Option<Buffer>,
    /// The previous frame's copy of `buffer`. It exists only while some view needs motion vectors.
    previous: Option<Buffer>,
    pub wants_motion: bool,
    /// The chunks in which `buffer` and `previous` differ.
    moved: Vec<usize>,
    /// The id of each chunk's first triangle.
    pub starts: ResidentTable<u32>,
    /// Whether those are out of date.
    have_ids_moved: bool,
}

impl Instances {
    pub fn new() -> Self {
        Self {
            grid: Grid::default(),
            chunks: Vec::new(),
            pages: Vec::new(),
            total: Summary::default(),
            buffer: None,
            previous: None,
            wants_motion: false,
            moved: Vec::new(),
            starts: ResidentTable::new("triangle ids"),
            have_ids_moved: false,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.total.bounds
    }

    pub fn triangle_count(&self) -> u64 {
        self.total.triangles
    }

    pub fn degenerate_count(&self) -> u64 {
        self.total.degenerate
    }

    pub fn widest(&self) -> Option<Silhouette> {
        Some(self.total.widest).filter(|widest| widest.area > 0.0)
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    pub fn load_by_page(&self) -> impl Iterator<Item = DrawLoad> {
        self.pages.iter().map(|page| page.load)
    }

    pub fn chunk_load(&self, chunk: u32) -> DrawLoad {
        self.chunks[chunk as usize].load
    }

    pub fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("a scene is updated before it is drawn")
    }

    pub fn previous_buffer(&self) -> &Buffer {
        self.previous.as_ref().unwrap_or(self.buffer())
    }

    /// Notes that a shader has written to these chunks.
    pub fn note_moved(&mut self, chunks: impl Iterator<Item = usize>) {
        if self.previous.is_some() {
            self.moved.extend(chunks);
        }
    }

    /// Copies the current instances to `previous` if a view needs motion vectors, and otherwise frees it.
    pub fn start_frame(&mut self, recorder: &mut Recorder) -> Result<()> {
        let mut moved = std::mem::take(&mut self.moved);
        let previous = self.previous.take();
        let wants_motion = std::mem::take(&mut self.wants_motion);
        let Some(buffer) = self.buffer.as_ref().filter(|_| wants_motion) else { return Ok(()) };
        if let Some(previous) = previous {
            moved.sort_unstable();
            moved.dedup();
            recorder.copy_at::<gpu::Chunk>(buffer, self.previous.insert(previous), &moved);
        } else {
            let previous = Buffer::new(recorder.device(), "the scene's objects before", buffer.size(), Memory::Device)?;
            recorder.copy_buffer(buffer, 0..buffer.size(), self.previous.insert(previous), 0);
        }
        Ok(())
    }

    /// Uploads the chunks that have changed, or that use one of `changed_meshes`.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        before: &Chunks,
        now: &Chunks,
        meshes: &[MeshExtent],
        changed_meshes: &[ChangedMesh],
    ) -> Result<InstanceUpdate> {
        if now.is_same(before) && changed_meshes.is_empty() && self.buffer.is_some() {
            return Ok(InstanceUpdate { uploaded_bytes: 0, regions: Some(Vec::new()) });
        }
        let mut changed = self.changed_chunks(before, now, changed_meshes);
        let regions = changed_regions([before, now], &changed, meshes, changed_meshes);
        let count = now.end();
        changed.retain(|&index| index < count.min(self.chunks.len()));
        changed.extend(self.chunks.len()..count);
        if changed.is_empty() && count == self.chunks.len() && self.buffer.is_some() {
            return Ok(InstanceUpdate { uploaded_bytes: 0, regions });
        }

        let bytes = (count * size_of::<gpu::Chunk>()) as u64;
        let capacity = with_headroom(recorder, bytes);
        let kept = self.buffer.take().filter(|buffer| (bytes..=capacity * 4).contains(&buffer.size()));
        if kept.is_none() {
            changed = (0..count).collect();
            self.previous = None;
        }
        let buffer =
            kept.map_or_else(|| Buffer::new(recorder.device(), "the scene's objects", capacity, Memory::Bindless), Ok)?;

        // Encoding needs the grid, which depends on the bounds that encoding finds. The grid seldom changes, so encode
        // with the old one, and encode again only if it did.
        let old_grid = self.grid;
        self.have_ids_moved |= count != self.chunks.len();
        self.chunks.resize(count, Summary::default());
        if changed.is_empty() {
            self.summarize(&[]);
        }
        recorder.upload_at(&buffer, &changed, |staged| {
            self.encode(staged, now, &changed, meshes);
            self.summarize(&changed);
            if self.grid != old_grid {
                self.encode(staged, now, &changed, meshes);
            }
        })?;
        let mut uploaded = changed.len();
        if self.grid != old_grid {
            let rest: Vec<usize> = (0..count).filter(|index| changed.binary_search(index).is_err()).collect();
            recorder.upload_at(&buffer, &rest, |staged| self.encode(staged, now, &rest, meshes))?;
            // Positions on the old grid cannot be used for motion vectors.
            uploaded = count;
            self.previous = None;
        }
        self.moved.extend(self.previous.as_ref().map_or(&[][..], |_| &changed));
        self.buffer = Some(buffer);

        Error::check_limit(
            "the scene",
            self.total.triangles,
            "triangles, with every instance and level of detail",
            u32::MAX.into(),
        )?;
        self.starts.flush(recorder)?;
        Ok(InstanceUpdate { uploaded_bytes: (uploaded * size_of::<gpu::Chunk>()) as u64, regions })
    }

    fn changed_chunks(&self, before: &Chunks, now: &Chunks, changed_meshes: &[ChangedMesh]) -> Vec<usize> {
        // Different pointers can hold equal chunks, so compare the contents too. Snapshots made from a list share no
        // chunks, and a mutably borrowed transform may not have been modified.
        let mut changed = Vec::from_iter(now.differences(before, Arc::ptr_eq));
        let is_unchanged = |&index: &usize| now.get(index) == before.get(index);
        // Where everything moves, comparing every chunk would cost more than uploading a few in vain.
        if changed.iter().step_by(changed.len().div_ceil(COMPARED_CHUNKS).max(1)).any(is_unchanged) {
            let mut written = Vec::from_iter(changed.into_iter().map(Some));
            parallel::for_each(&mut written, CHUNKS_PER_THREAD, |written| {
                written.take_if(|index| is_unchanged(index));
            });
            changed = written.into_iter().flatten().collect();
        }
        let filter = changed_meshes.iter().fold(0, |bits, mesh| bits | 1 << (mesh.slot % 64));
        if filter & self.total.meshes != 0 {
            let has_changed_mesh = |object: &Object| ChangedMesh::find(changed_meshes, object.mesh).is_some();
            changed.extend((0..self.chunks.len()).filter(|&index| {
                self.chunks[index].meshes & filter != 0
                    && now.get(index).is_some_and(|chunk| chunk.iter().flatten().any(has_changed_mesh))
            }));
            changed.sort_unstable();
            changed.dedup();
        }
        changed
    }

    /// Writes the chunks at the ascending `indices` to `staged`, and updates their summaries.
    fn encode(&mut self, staged: &mut [gpu::Chunk], chunks: &Chunks, indices: &[usize], meshes: &[MeshExtent]) {
        let mut summaries = self.chunks.iter_mut();
        let mut passed = 0;
        let mut jobs = Vec::with_capacity(indices.len());
        for (out, &index) in staged.iter_mut().zip(indices) {
            jobs.push((out, index, summaries.nth(index - passed).expect("each chunk has a summary")));
            passed = index + 1;
        }
        let have_ids_moved = AtomicBool::new(self.have_ids_moved);
        parallel::for_each(&mut jobs, CHUNKS_PER_THREAD, |(out, index, summary)| {
            let triangles_before = summary.triangles;
            **summary = encode_chunk(out, chunks.get(*index).map_or(&[None; CHUNK], Arc::as_ref), meshes, self.grid);
            summary.widest.slot += (*index * CHUNK) as u32;
            if summary.triangles != triangles_before {
                have_ids_moved.store(true, Relaxed);
            }
        });
        self.have_ids_moved = have_ids_moved.into_inner();
    }

    /// Updates the page totals, the grid and the first triangle ids from the summaries of the `changed` chunks.
    fn summarize(&mut self, changed: &[usize]) {
        let count = self.chunks.len();
        let sum = |parts: &[Summary]| parts.iter().copied().fold(Summary::default(), Summary::merge);
        self.pages.resize(count.div_ceil(CHUNKS_PER_PAGE), Summary::default());
        let mut pages: Vec<usize> =
            changed.iter().chain(&count.checked_sub(1)).map(|index| index / CHUNKS_PER_PAGE).collect();
        pages.dedup();
        for page in pages {
            self.pages[page] = sum(&self.chunks[page * CHUNKS_PER_PAGE..count.min((page + 1) * CHUNKS_PER_PAGE)]);
        }
        self.total = sum(&self.pages);
        self.grid = self.grid.fitted_to(self.total.bounds);

        if std::mem::take(&mut self.have_ids_moved) {
            let mut start = 0_u64;
            for (index, chunk) in self.chunks.iter().enumerate() {
                self.starts.set(index, start as u32);
                start += chunk.triangles;
            }
        }
    }
}
