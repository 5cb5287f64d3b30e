//! The timeline semaphore by which CUDA's streams and a renderer take turns.

use crate::{
    cuda::{Context, Handle, SemaphoreValue},
    errors::Result,
};
use farview::{Renderer, SharedSemaphore};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// `CU_STREAM_LEGACY`, which DLPack also numbers 1.
const DEFAULT_STREAM: usize = 1;

/// CUDA's half is never destroyed: there is one for each device, and it lasts as long as the process.
pub struct Timeline {
    pub semaphore: SharedSemaphore,
    context: Context,
    imported: usize,
    steps: AtomicU64,
}

impl Timeline {
    pub fn new(renderer: &Renderer, context: Context) -> Result<Self> {
        let semaphore = SharedSemaphore::new(renderer)?;
        Ok(Self { imported: import(context, &semaphore)?, semaphore, context, steps: AtomicU64::new(0) })
    }

    /// Has the default stream signal a new value after its queued work, and returns that. The last step must be complete.
    pub fn begin_step(&self) -> Result<u64> {
        // The value after it is the step's to signal.
        let value = self.steps.fetch_add(1, Relaxed) * 2 + 1;
        let parameters = SemaphoreValue { value, ..SemaphoreValue::default() };
        // SAFETY: the semaphore was imported in this context, and the value is above all earlier ones.
        self.context.call("signalling a semaphore", |driver| unsafe {
            (driver.signal_semaphores)(&(self.imported as Handle), &parameters, 1, DEFAULT_STREAM as Handle)
        })?;
        Ok(value)
    }

    /// Makes a stream's later work wait for the step that began with this value.
    ///
    /// # Safety
    ///
    /// `stream` must be one of this device's.
    pub unsafe fn hold_stream(&self, stream: usize, step: u64) -> Result<()> {
        let parameters = SemaphoreValue { value: step + 1, ..SemaphoreValue::default() };
        // SAFETY: the semaphore was imported in this context, and the caller vouches for the stream.
        self.context.call("waiting for a semaphore", |driver| unsafe {
            (driver.wait_for_semaphores)(&(self.imported as Handle), &parameters, 1, stream as Handle)
        })?;
        Ok(())
    }
}

#[cfg(unix)]
fn import(context: Context, semaphore: &SharedSemaphore) -> Result<usize> {
    use crate::cuda::SemaphoreDesc;
    use std::os::fd::{AsRawFd, IntoRawFd};
    const TIMELINE_SEMAPHORE_FD: u32 = 9;
    let descriptor = semaphore.export()?;
    let handle = [descriptor.as_raw_fd() as u64, 0];
    let desc = SemaphoreDesc { kind: TIMELINE_SEMAPHORE_FD, handle, ..SemaphoreDesc::default() };
    let mut imported = std::ptr::null_mut();
    // SAFETY: the descriptor is that of a timeline semaphore on this device.
    context.call("importing a semaphore", |driver| unsafe { (driver.import_semaphore)(&mut imported, &desc) })?;
    // It now belongs to CUDA.
    let _ = descriptor.into_raw_fd();
    Ok(imported as usize)
}

#[cfg(not(unix))]
fn import(_: Context, _: &SharedSemaphore) -> Result<usize> {
    Err(crate::errors::DeviceError("sharing a semaphore with CUDA needs Linux".into()).into())
}
