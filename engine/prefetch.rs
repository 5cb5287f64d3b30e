//! Software prefetching for the loops that go over every moving object.
//!
//! Those loops have too much arithmetic for the processor to start its next cache miss by itself, and its own prefetcher stops at
//! the end of each page. Without help they compute and wait for memory in turns.

/// About a dozen objects, which take as long to work on as a miss takes in a virtual machine.
const DISTANCE_BYTES: usize = 1024;
const CACHE_LINE_BYTES: usize = 64;

/// Starts to load `item` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE_BYTES) {
        branches::prefetch_read_data::<T, 0>(item.wrapping_byte_add(line * CACHE_LINE_BYTES));
    }
}

/// Starts to load what lies some way after `item`, for a loop that goes through an array. It does no harm if nothing lies there.
#[inline(always)]
pub(crate) fn prefetch_beyond<T>(item: &T) {
    prefetch(std::ptr::from_ref(item).wrapping_byte_add(DISTANCE_BYTES));
}
