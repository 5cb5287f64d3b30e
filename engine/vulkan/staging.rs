//! A linear allocator of host-visible staging memory, for one submission's uploads and small readbacks (feedback).

use super::{
    buffer::{Buffer, Memory},
    device::Device,
};
use crate::Result;
use std::{ops::Range, sync::Arc};

/// Page sizes are rounded up to a multiple of this, so that the frames in flight settle on the same size.
const PAGE_GRANULARITY: u64 = 256 << 10;

/// A range of a submission's staging memory. The host may write to it until the submission is submitted.
#[derive(Clone)]
pub(crate) struct Staged {
    page: usize,
    pub(super) bytes: Range<u64>,
}

#[derive(Default)]
pub(super) struct Staging {
    /// All but the last are full.
    pages: Vec<Buffer>,
    /// The bytes in use in the last page.
    used: u64,
}

impl Staging {
    pub fn allocate(&mut self, device: &Arc<Device>, bytes: u64) -> Result<Staged> {
        self.allocate_aligned(device, bytes, 16)
    }

    pub fn allocate_aligned(&mut self, device: &Arc<Device>, bytes: u64, alignment: u64) -> Result<Staged> {
        let mut start = self.used.next_multiple_of(alignment);
        if self.pages.last().is_none_or(|page| start + bytes > page.size()) {
            // Add room for the contents of the full page, so that a single page is enough for the next such submission.
            let size = (start + bytes + PAGE_GRANULARITY / 4).next_multiple_of(PAGE_GRANULARITY);
            let page = Buffer::new(device, "staging", size, Memory::Host)?;
            if self.used == 0 {
                self.pages.clear();
            }
            self.pages.push(page);
            start = 0;
        }
        self.used = start + bytes;
        Ok(Staged { page: self.pages.len() - 1, bytes: start..self.used })
    }

    pub fn buffer(&self, staged: &Staged) -> &Buffer {
        &self.pages[staged.page]
    }

    pub fn bytes(&self, staged: &Staged) -> &[u8] {
        &self.pages[staged.page].bytes()[staged.bytes.start as usize..staged.bytes.end as usize]
    }

    pub fn bytes_mut(&mut self, staged: &Staged) -> &mut [u8] {
        &mut self.pages[staged.page].bytes_mut()[staged.bytes.start as usize..staged.bytes.end as usize]
    }

    /// Frees all allocations. The submission must have completed.
    pub fn reset(&mut self) {
        // Drop a page that was mostly unused, so that a scene's large first upload does not hold memory for ever.
        let kept = self.pages.pop().filter(|page| page.size() <= (self.used * 4).max(1 << 20));
        self.pages.clear();
        self.pages.extend(kept);
        self.used = 0;
    }
}
