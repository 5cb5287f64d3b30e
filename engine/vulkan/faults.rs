//! Failures of the device that the tests bring about. Only the `test-hooks` feature builds this.

use parking_lot::Mutex;
use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

/// A failure of the window system that a test can bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SurfaceFault {
    /// The next acquire reports that the swapchain is out of date.
    AcquireOutOfDate,
    /// The next present reports that the swapchain is out of date.
    PresentOutOfDate,
    /// The next acquire reports that the surface is lost.
    Lost,
}

#[derive(Default)]
pub(crate) struct DeviceFaults {
    is_lost: AtomicBool,
    /// The allocations that are made to fail, counted from the next.
    failing_allocations: Mutex<Range<u64>>,
}

impl DeviceFaults {
    pub fn lose_device(&self) {
        self.is_lost.store(true, Relaxed);
    }

    pub fn fail_allocations(&self, allocations: Range<u64>) {
        *self.failing_allocations.lock() = allocations;
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    /// Counts one allocation, and says whether it is to fail.
    pub(super) fn fails_next_allocation(&self) -> bool {
        let mut failing = self.failing_allocations.lock();
        let later = failing.start.saturating_sub(1)..failing.end.saturating_sub(1);
        std::mem::replace(&mut *failing, later).contains(&0)
    }
}
