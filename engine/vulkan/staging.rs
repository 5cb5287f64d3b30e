//! The host memory that one submission's uploads are copied from, and that its feedback is copied to.

use super::{
    buffer::{Buffer, Memory},
    device::Device,
};
use crate::Result;
use std::{ops::Range, sync::Arc};

/// Staging buffers come in multiples of this, so that the frames in flight hold the same amount each.
const STEP: u64 = 256 << 10;

/// A part of a submission's staging memory. The host may write it until the submission is made.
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
        let mut start = self.used.next_multiple_of(16);
        if self.pages.last().is_none_or(|page| start + bytes > page.size()) {
            // It is large enough for what the full page holds too, so that one page serves the next such submission.
            let size = (start + bytes + STEP / 4).next_multiple_of(STEP);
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

    /// Call once the submission has completed.
    pub fn reset(&mut self) {
        // A scene's first upload must not stay reserved for ever.
        let kept = self.pages.pop().filter(|page| page.size() <= (self.used * 4).max(1 << 20));
        self.pages.clear();
        self.pages.extend(kept);
        self.used = 0;
    }
}
