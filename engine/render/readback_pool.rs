//! A pool of host-visible readback buffers. Small readbacks in one frame share a buffer, and later frames reuse the
//! buffers, so that thousands of tickets per frame need no allocations.

use super::readback::{Readback, Request};
use crate::{
    Result,
    vulkan::{Buffer, Device, Memory},
};
use glam::UVec2;
use std::sync::Arc;

/// The maximum size of a shared buffer. It limits how much memory one retained ticket can pin besides its own picture.
const MAX_SHARED_BYTES: u64 = 8 << 20;
/// A buffer that no ticket has held for this many frames is freed.
const MAX_IDLE_FRAMES: u32 = 2;

#[derive(Default)]
pub(super) struct ReadbackPool {
    /// Each buffer, with the number of frames for which it has been unused.
    buffers: Vec<(Arc<Buffer>, u32)>,
}

impl ReadbackPool {
    /// Allocates space for each request, and returns the readbacks in the same order. A request whose allocation fails
    /// gives `None`, and the first such error is stored in `outcome`.
    pub fn allocate(
        &mut self,
        device: &Arc<Device>,
        requests: Vec<(Request, UVec2)>,
        outcome: &mut Result<()>,
    ) -> Vec<Option<Readback>> {
        let bytes_of = |index: usize| {
            let (request, size) = &requests[index];
            size.as_u64vec2().element_product() * request.output.pixel_bytes()
        };
        let mut allocations = vec![None; requests.len()];
        // Keep the outputs of one pass adjacent, so that few copy commands are needed.
        for is_geometry in [true, false] {
            let mut waiting =
                (0..requests.len()).filter(|&index| requests[index].0.output.is_geometry() == is_geometry).peekable();
            while let Some(first) = waiting.next() {
                let mut run = vec![(first, 0)];
                let mut end = bytes_of(first);
                while let Some(next) = waiting.next_if(|&next| end + bytes_of(next) <= MAX_SHARED_BYTES) {
                    run.push((next, end));
                    end += bytes_of(next);
                }
                match self.acquire(device, end) {
                    Ok(buffer) => {
                        run.into_iter().for_each(|(index, offset)| allocations[index] = Some((buffer.clone(), offset)))
                    }
                    Err(error) if outcome.is_ok() => *outcome = Err(error),
                    Err(_) => {}
                }
            }
        }
        let allocated = requests.into_iter().zip(allocations);
        allocated
            .map(|((request, size), allocation)| allocation.map(|(buffer, offset)| request.begin(buffer, offset, size)))
            .collect()
    }

    /// Returns a buffer that no ticket holds. The GPU may still be writing to it for a dropped ticket, but that write
    /// is ordered before the next one.
    pub fn acquire(&mut self, device: &Arc<Device>, bytes: u64) -> Result<Arc<Buffer>> {
        let fits =
            |buffer: &Arc<Buffer>| (bytes..bytes * 2 + 16).contains(&buffer.size()) && Arc::strong_count(buffer) == 1;
        if let Some((buffer, _)) = self.buffers.iter().find(|(buffer, _)| fits(buffer)) {
            return Ok(buffer.clone());
        }
        let buffer = Arc::new(Buffer::new(device, "pictures to read back", bytes, Memory::Host)?);
        Ok(self.buffers.push_mut((buffer, 0)).0.clone())
    }

    pub fn end_frame(&mut self) {
        self.buffers.retain_mut(|(buffer, idle)| {
            *idle = if Arc::strong_count(buffer) == 1 { *idle + 1 } else { 0 };
            *idle <= MAX_IDLE_FRAMES
        });
    }
}
