//! What one step of a batch gives the host.

use super::output::BatchOutput;
use crate::{
    Error, Result,
    vulkan::{Buffer, Device},
};
use bytemuck::Pod;
use std::sync::Arc;

/// The outputs of one step. The GPU may still be drawing them. No later step overwrites them while they are held.
pub struct Pictures {
    pub(super) device: Arc<Device>,
    pub(super) submission: u64,
    pub(super) outputs: Vec<(BatchOutput, Picture)>,
}

/// One finished output of a step, in the host's memory. The batch reuses that memory once this is dropped.
pub struct Picture {
    pub(super) buffer: Arc<Buffer>,
    pub(super) bytes: usize,
}

impl Pictures {
    /// Waits for the GPU to finish the step. After that, its [`SharedBuffer`](crate::SharedBuffer)s may be used too.
    pub fn wait(&self) -> Result<()> {
        self.device.wait_eagerly(self.submission, &self.device.counters.readback_waits)
    }

    /// Waits for the step, and returns an output as elements of any type that fills it, such as `[u8; 4]` for colours.
    pub fn get<T: Pod>(&self, output: BatchOutput) -> Result<&[T]> {
        let (_, picture) = &self.outputs[self.position(output)?];
        self.wait()?;
        let mismatch =
            |_| Error::invalid("output", format!("{output:?} is not an array of {}", std::any::type_name::<T>()));
        bytemuck::try_cast_slice(picture.bytes()).map_err(mismatch)
    }

    /// Waits for the step, and takes an output out, so that it can be kept without the others.
    pub fn take(&mut self, output: BatchOutput) -> Result<Picture> {
        let position = self.position(output)?;
        self.wait()?;
        Ok(self.outputs.swap_remove(position).1)
    }

    fn position(&self, output: BatchOutput) -> Result<usize> {
        let position = self.outputs.iter().position(|(own, _)| *own == output);
        position.ok_or_else(|| {
            Error::invalid("output", format!("these pictures do not have {output:?} in the host's memory"))
        })
    }
}

impl Picture {
    /// Its elements, with no padding.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer.bytes()[..self.bytes]
    }

    /// The start of the same bytes, for lending them to another language. They stay in place until it is dropped.
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.buffer.mapped()
    }
}

impl std::fmt::Debug for Pictures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.outputs.iter().map(|(output, picture)| (output, picture))).finish()
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Picture").field("bytes", &self.bytes).finish()
    }
}
