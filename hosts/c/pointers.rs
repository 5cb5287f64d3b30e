//! Checks the caller's pointers. A pointer to one value arrives as an `Option` of a reference, which has the same ABI.

use crate::status::{Failure, FarviewStatus, Result, invalid};
use std::ffi::{CStr, c_char};

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure(FarviewStatus::NullPointer, format!("`{name}` is null")))
}

/// Reads a C string. The caller must ensure that it ends with a zero and lives for `'a`.
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    given((!pointer.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller promises the rest.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}
