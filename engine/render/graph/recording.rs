//! The graph of one target's frame, while it is being recorded.

use super::{
    pool::Pool,
    state::{GraphState, RenderConfig},
};
use crate::{
    Error, Result,
    render::pipelines::Pipelines,
    render::{allowances::Allowances, options::Frame},
    vulkan::{Access, Buffer, Memory, Queue, Recorder, Recording, ResourceName, Staged},
};
use std::{any::Any, sync::Arc};

/// All that stays on the GPU for the scenes: their objects, meshes, textures and acceleration structures. Shaders reach
/// any of it through the bindless tables, so it counts as one resource.
pub(in crate::render) const RESIDENT: ResourceName = "resident scenes";

/// The buffers that hold tables.
pub(super) const TABLES: ResourceName = "tables";
const TABLE_BLOCK_BYTES: u64 = 64 << 10;

/// What the application has asked to be told or asked during long work.
#[derive(Default)]
pub(in crate::render) struct Callbacks {
    /// Is told how many subframes are done, and how many there are.
    pub progress: Option<Box<dyn FnMut(u32, u32) + Send + Sync>>,
    pub is_cancelled: Option<Box<dyn FnMut() -> bool + Send + Sync>>,
}

impl Callbacks {
    pub fn check_cancelled(&mut self) -> Result<()> {
        let is_cancelled = self.is_cancelled.as_mut().is_some_and(|is_cancelled| is_cancelled());
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }
}

pub(in crate::render) struct Graph<'a> {
    pub frame: Frame,
    pub(super) state: &'a mut GraphState,
    pub(super) recorder: Recorder,
    queue: &'a mut Queue,
    callbacks: &'a mut Callbacks,
    table_block: Option<TableBlock>,
}

/// A buffer whose upload has been recorded, and whose staging memory is still being filled with small tables. So
/// however many tables a frame has, they cost it about one copy and one barrier.
struct TableBlock {
    buffer: Arc<Buffer>,
    staged: Staged,
    used: u64,
}

/// The tables of a reusable recording are uploaded only once, so their buffers must not return to the pool.
#[derive(Default)]
struct KeptTables(Vec<Arc<Buffer>>);

impl<'a> Graph<'a> {
    /// It must be [submitted](Self::submit) even after an error, because the resident scenes count on its uploads.
    pub fn begin(
        state: &'a mut GraphState,
        queue: &'a mut Queue,
        frame: Frame,
        callbacks: &'a mut Callbacks,
    ) -> Result<Self> {
        Ok(Self { frame, state, recorder: queue.record()?, queue, callbacks, table_block: None })
    }

    /// Records a complete frame that can be replayed any number of times. `state` must be new, and kept as long as the
    /// recording. `record` may neither upload to the resident scenes nor submit. What a pass writes to a table lasts
    /// into the next replay.
    pub fn record_reusable(
        state: &mut GraphState,
        queue: &mut Queue,
        frame: Frame,
        record: impl FnOnce(&mut Graph) -> Result<()>,
    ) -> Result<Recording> {
        let callbacks = &mut Callbacks::default();
        let mut graph = Graph { frame, state, recorder: queue.record_reusable()?, queue, callbacks, table_block: None };
        let outcome = record(&mut graph);
        let recording = graph.queue.finish_reusable(graph.recorder);
        outcome.and(recording)
    }

    pub fn submit(self) -> Result<()> {
        self.queue.submit(self.recorder)
    }

    /// Submits what has been recorded so far, waits for the part before it, and reports the progress.
    pub fn submit_part(&mut self, subframes_recorded: u32, subframe_count: u32) -> Result<()> {
        self.submit_and_wait(1)?;
        self.callbacks.check_cancelled()?;
        if let Some(report) = &mut self.callbacks.progress {
            report(subframes_recorded - 1, subframe_count);
        }
        Ok(())
    }

    /// Empties the pool, finishes what has been recorded, and frees all that has been dropped. The passes that follow
    /// get the least allowances.
    pub fn reclaim_memory(&mut self) -> Result<()> {
        self.state.pool = Pool::default();
        self.state.config.allowances = Allowances::of(0);
        self.submit_and_wait(0)?;
        // What was dropped while that submission was being recorded goes with it.
        self.state.config.device.collect_garbage()
    }

    /// Waits until at most `in_flight` submissions are unfinished.
    fn submit_and_wait(&mut self, in_flight: u64) -> Result<()> {
        self.table_block = None;
        self.queue.submit_part(&mut self.recorder)?;
        let device = &self.state.config.device;
        device.wait_for(self.queue.submitted() - in_flight, &device.counters.pacing_waits)
    }

    pub fn config(&self) -> &RenderConfig {
        &self.state.config
    }

    pub fn pipelines(&self) -> &Arc<Pipelines> {
        &self.state.pipelines
    }

    /// See [`GraphState::pass_state`].
    pub fn pass_state<T: Any + Send + Default>(&mut self) -> &mut T {
        self.state.pass_state()
    }

    /// For making images and for acquiring a swapchain image. Commands belong in a pass.
    pub fn recorder(&mut self) -> &mut Recorder {
        &mut self.recorder
    }

    /// Starts a pass of copies that write the resident scenes. They may overlap each other.
    pub fn upload_pass(&mut self) -> &mut Recorder {
        self.recorder.begin_pass("upload", &[(RESIDENT, Access::Write)]);
        &mut self.recorder
    }

    /// Uploads a table's bytes. Returns its buffer, and its offset there, which is a multiple of `alignment`.
    pub(super) fn upload_bytes(&mut self, bytes: &[u8], alignment: u64) -> Result<(Arc<Buffer>, u64)> {
        // A buffer cannot be bound at its very end, so even an empty table takes room.
        let size = (bytes.len() as u64).max(4);
        if size > TABLE_BLOCK_BYTES / 4 {
            let TableBlock { buffer, staged, .. } = self.begin_table_block("a large table", size)?;
            self.recorder.staged_bytes(&staged).copy_from_slice(bytes);
            return Ok((buffer, 0));
        }
        let has_room = |block: &TableBlock| block.used.next_multiple_of(alignment) + size <= TABLE_BLOCK_BYTES;
        let block = match self.table_block.take().filter(has_room) {
            Some(block) => block,
            None => self.begin_table_block(TABLES, TABLE_BLOCK_BYTES)?,
        };
        let block = self.table_block.insert(block);
        let offset = block.used.next_multiple_of(alignment);
        self.recorder.staged_bytes(&block.staged)[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        block.used = offset + size;
        Ok((block.buffer.clone(), offset))
    }

    fn begin_table_block(&mut self, name: ResourceName, size: u64) -> Result<TableBlock> {
        let buffer = self.state.pool.buffer(&self.state.config.device, name, Memory::Bindless, size)?;
        if self.recorder.is_reusable() {
            self.pass_state::<KeptTables>().0.push(buffer.clone());
        }
        self.recorder.begin_pass("upload", &[(TABLES, Access::Write)]);
        let staged = self.recorder.upload_table(&buffer, size)?;
        Ok(TableBlock { buffer, staged, used: 0 })
    }
}
