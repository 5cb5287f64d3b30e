//! The buffers that one renderer shares with CUDA. Making one takes milliseconds, so they are reused.

use crate::{
    cuda::{self, Context, Mapping},
    errors::{DeviceError, Result},
    timeline::Timeline,
};
use farview::{Renderer, SharedBuffer};
use std::sync::Arc;

/// A buffer that nobody has held for this many steps is freed.
const MAX_IDLE_STEPS: u32 = 8;

pub struct Shared {
    /// It comes first, so that CUDA lets go of the memory before Vulkan does.
    pub mapping: Mapping,
    pub buffer: SharedBuffer,
}

/// It holds every buffer, so none is freed by a tensor's deleter, which may run where CUDA may not be called.
#[derive(Default)]
pub struct SharedMemory {
    context: Option<Context>,
    timeline: Option<Arc<Timeline>>,
    /// Each with the steps for which it has been unused.
    buffers: Vec<(Arc<Shared>, u32)>,
}

impl SharedMemory {
    /// Fails unless CUDA's device with this index is the renderer's.
    pub fn context(&mut self, renderer: &Renderer, device: i32) -> Result<Context> {
        if let Some(context) = self.context.filter(|context| context.device == device) {
            return Ok(context);
        }
        let driver = cuda::driver()?;
        if driver.uuid(device)? != renderer.device().uuid {
            let name = &renderer.device().name;
            Err(DeviceError(format!(
                "poses are on cuda:{device}, and the batch draws on another device, {name}; make it with device=\"cuda:{device}\""
            )))?;
        }
        Ok(*self.context.insert(driver.context(device)?))
    }

    pub fn timeline(&mut self, renderer: &Renderer, context: Context) -> Result<Arc<Timeline>> {
        let timeline = self.timeline.take().map_or_else(|| Timeline::new(renderer, context).map(Arc::new), Ok)?;
        Ok(self.timeline.insert(timeline).clone())
    }

    /// One that no tensor holds. Work that CUDA has queued may still read it.
    pub fn acquire(&mut self, renderer: &Renderer, context: Context, bytes: u64) -> Result<Arc<Shared>> {
        let fits = |shared: &Arc<Shared>| {
            Arc::strong_count(shared) == 1 && (bytes..=bytes * 2).contains(&shared.buffer.size())
        };
        if let Some((shared, _)) = self.buffers.iter().find(|(shared, _)| fits(shared)) {
            return Ok(shared.clone());
        }
        let buffer = SharedBuffer::new(renderer, bytes)?;
        let shared = Arc::new(Shared { mapping: context.import(&buffer)?, buffer });
        self.buffers.push((shared.clone(), 0));
        Ok(shared)
    }

    pub fn end_step(&mut self) {
        self.buffers.retain_mut(|(shared, idle)| {
            *idle = if Arc::strong_count(shared) == 1 { *idle + 1 } else { 0 };
            *idle <= MAX_IDLE_STEPS
        });
    }

    pub fn free_unused(&mut self) {
        self.buffers.retain(|(shared, _)| Arc::strong_count(shared) > 1);
    }
}

impl Drop for SharedMemory {
    /// The process is ending. What tensors still hold is left to it, since CUDA may be gone by the time they are dropped.
    fn drop(&mut self) {
        self.free_unused();
        self.buffers.drain(..).for_each(std::mem::forget);
    }
}
