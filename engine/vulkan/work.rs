//! Estimates of how long commands keep the GPU busy, by which a frame is cut into submissions.
//!
//! Windows resets a GPU that works on one submission for 2 s (timeout detection and recovery, TDR). So the recorder
//! starts a new command buffer, which is submitted by itself, before the estimate for the current one passes
//! [`Work::MAX_SUBMISSION`]. What would be too much for one command is cut up by the pass that records it.

use std::ops::{Add, Mul};

/// Picoseconds on an H100.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Work(u64);

impl Work {
    /// 10 ms, which is half a second on a card fifty times slower. The rest of the 2 s is for a wrong estimate.
    pub const MAX_SUBMISSION: Self = Self(10_000_000_000);

    /// Any dispatch or draw, with its barrier.
    pub const COMMAND: Self = Self(3_000_000);
    /// Copying a byte.
    pub const BYTE: Self = Self(20);
    /// One pass's work on a pixel, or rasterising a pixel of a view a few times over.
    pub const PIXEL: Self = Self(100);
    /// Culling, setting up and rasterising a triangle.
    pub const TRIANGLE: Self = Self(20);
    /// One bounce of a path: its rays, and shading what they hit.
    pub const BOUNCE: Self = Self(2_000);
    /// Building a triangle or an instance into an acceleration structure.
    pub const BUILT_PRIMITIVE: Self = Self(3_000);

    pub const fn from_nanoseconds(nanoseconds: u64) -> Self {
        Self(nanoseconds.saturating_mul(1000))
    }

    /// How many times `unit` fits into it, and at least once.
    pub fn count_of(self, unit: Self) -> u64 {
        (self.0 / unit.0.max(1)).max(1)
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Mul<u64> for Work {
    type Output = Self;

    fn mul(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}
