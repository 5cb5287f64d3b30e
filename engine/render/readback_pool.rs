//! The host memory that pictures are read back into. A frame's small pictures share buffers, and later frames use
//! those again, so that thousands of tickets a frame allocate nothing.

use super::readback::{Readback, Request};
use crate::{
    Result,
    vulkan::{Buffer, Device, Memory},
};
use glam::UVec2;
use std::sync::Arc;

/// A ticket that is kept holds on to no more than this besides its own picture.
const SHARED_BYTES: u64 = 8 << 20;
/// A buffer that no ticket has held for this many frames is freed.
const IDLE_FRAMES: u32 = 2;

#[derive(Default)]
pub(super) struct ReadbackPool {
    /// Each with the frames for which it has been idle.
    buffers: Vec<(Arc<Buffer>, u32)>,
}

impl ReadbackPool {
    /// Finds room for requests of these sizes, and keeps their order. Those that find none are dropped, and the
    /// first such error is left in `outcome`.
    pub fn place(
        &mut self,
        device: &Arc<Device>,
        requests: Vec<(Request, UVec2)>,
        outcome: &mut Result<()>,
    ) -> Vec<Option<Readback>> {
        let bytes_of =
            |(request, size): &(Request, UVec2)| size.as_u64vec2().element_product() * request.output.pixel_bytes();
        let mut places = vec![None; requests.len()];
        // What one pass writes lies together, so that it takes few copies.
        for is_geometry in [true, false] {
            let mut waiting =
                (0..requests.len()).filter(|&index| requests[index].0.output.is_geometry() == is_geometry).peekable();
            while let Some(first) = waiting.next() {
                let mut run = vec![(first, 0)];
                let mut end = bytes_of(&requests[first]);
                while let Some(next) = waiting.next_if(|&next| end + bytes_of(&requests[next]) <= SHARED_BYTES) {
                    run.push((next, end));
                    end += bytes_of(&requests[next]);
                }
                match self.take(device, end) {
                    Ok(buffer) => {
                        run.into_iter().for_each(|(index, offset)| places[index] = Some((buffer.clone(), offset)))
                    }
                    Err(error) if outcome.is_ok() => *outcome = Err(error),
                    Err(_) => {}
                }
            }
        }
        let placed = requests.into_iter().zip(places);
        placed
            .map(|((request, size), place)| place.map(|(buffer, offset)| request.begin(buffer, offset, size)))
            .collect()
    }

    /// The GPU may still be writing a buffer whose tickets were dropped, but it does so before it writes it again.
    fn take(&mut self, device: &Arc<Device>, bytes: u64) -> Result<Arc<Buffer>> {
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
            *idle <= IDLE_FRAMES
        });
    }
}
