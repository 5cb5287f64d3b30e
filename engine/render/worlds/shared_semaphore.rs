//! A semaphore by which a batch takes turns with another API.

use crate::{Error, Result, render::renderer::Renderer, vulkan::ExternalSemaphore};
use std::sync::Arc;

/// A timeline semaphore that CUDA can import. It starts at 0.
///
/// A [`Step`](crate::Step) that names it with a value waits on the GPU until the semaphore has reached that value, and
/// signals the next value once its outputs are complete.
pub struct SharedSemaphore(pub(super) ExternalSemaphore);

impl SharedSemaphore {
    /// Any device can make one, but not every device can export it.
    pub fn new(renderer: &Renderer) -> Result<Self> {
        ExternalSemaphore::new(&renderer.device).map(Self)
    }

    /// The value that it has reached.
    pub fn value(&self) -> Result<u64> {
        self.0.value()
    }

    /// A new opaque file descriptor for it.
    #[cfg(unix)]
    pub fn export(&self) -> Result<std::os::fd::OwnedFd> {
        if !self.0.is_exportable {
            let name = &self.0.device.info().name;
            let reason = format!("{name} cannot export a timeline semaphore (VK_KHR_external_semaphore_fd)");
            return Err(Error::NoSuitableDevice(reason));
        }
        self.0.export()
    }

    /// Fails unless a step may wait for `value`, and then signal the next.
    pub(super) fn check(&self, renderer: &Renderer, value: u64) -> Result<()> {
        if !Arc::ptr_eq(&self.0.device, &renderer.device) {
            return Err(Error::invalid("semaphore", "it is of another renderer"));
        }
        let reached = self.value()?;
        let allowed = reached.max(self.0.promised())..reached.saturating_add(ExternalSemaphore::MAX_LEAD);
        if !allowed.contains(&value) {
            return Err(Error::invalid("semaphore", format!("a step can wait for {allowed:?}, and not for {value}")));
        }
        Ok(())
    }
}

impl std::fmt::Debug for SharedSemaphore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SharedSemaphore").field("is_exportable", &self.0.is_exportable).finish_non_exhaustive()
    }
}
