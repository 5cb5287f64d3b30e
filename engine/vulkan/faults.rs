//! Fault injection for tests: device loss, failed allocations and surface errors. It needs the `test-hooks` feature.

use parking_lot::Mutex;
use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

/// A window-system failure that a test can inject.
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
    /// The range of allocations that will fail, where 0 is the next allocation.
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
