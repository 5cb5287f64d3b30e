//! Guards for decoding untrusted bytes: panics and failed allocations become errors, and quoted text is made safe.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// A large allocation must leave this much memory free, because the small ones that follow it abort the process when
/// they fail.
const HEADROOM: usize = 64 << 20;
const LARGE: usize = 64 << 10;

/// Turns a decoder's panic into an error. `decode` must leave nothing half-changed that outlives it.
pub(super) fn catch_panics<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("its data is damaged".into()))
}

/// An empty list with room for `count` values, or an error where growing one would abort.
pub(super) fn reserve<T>(count: usize) -> Result<Vec<T>, String> {
    let mut values = Vec::new();
    let bytes = count.saturating_mul(size_of::<T>());
    let has_headroom = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(HEADROOM).is_ok();
    if values.try_reserve_exact(count).is_err() || (bytes >= LARGE && !has_headroom()) {
        return Err(format!("out of memory for {bytes} bytes"));
    }
    Ok(values)
}

/// Like `collect`, with an error where it would abort.
pub(super) fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, String> {
    let mut all = reserve(values.len())?;
    all.extend(values);
    Ok(all)
}

/// Tries an allocation of this size. Call it before a library that aborts the process when its own allocation fails.
pub(super) fn check_allocatable(bytes: usize) -> Result<(), String> {
    reserve::<u8>(bytes).map(|trial| drop(std::hint::black_box(trial)))
}

/// Text from the file, made short and safe for a one-line message.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", format!("{text:.200}"))
}
