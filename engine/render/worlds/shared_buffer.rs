//! Memory on the GPU that a batch shares with another API.

use crate::{Result, render::renderer::Renderer, vulkan::ExternalBuffer};

/// Memory on a renderer's GPU that CUDA can import, so that poses and pictures never visit the host. It needs Linux.
///
/// The other API must have finished with it before a [`Step`](crate::Step) that names it begins, and may use it again once
/// the step is complete. A [`SharedSemaphore`](crate::SharedSemaphore) orders both on the GPU.
pub struct SharedBuffer(pub(super) ExternalBuffer);

impl SharedBuffer {
    /// A buffer of this many bytes, whose contents are undefined.
    pub fn new(renderer: &Renderer, bytes: u64) -> Result<Self> {
        ExternalBuffer::new(&renderer.device, bytes).map(Self)
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// The size of the dedicated allocation that it lies at the start of, which importing needs.
    pub fn allocation_size(&self) -> u64 {
        self.0.allocation_size
    }

    /// A new opaque file descriptor for that allocation.
    #[cfg(unix)]
    pub fn export(&self) -> Result<std::os::fd::OwnedFd> {
        self.0.export()
    }
}

impl std::fmt::Debug for SharedBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SharedBuffer").field("size", &self.size()).finish()
    }
}
