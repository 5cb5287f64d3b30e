//! The caller's pointers. Those to one value arrive as `Option`s of references, which C passes alike.

use crate::status::{Failure, FarviewStatus, Result, invalid};
use std::ffi::{CStr, c_char};

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure(FarviewStatus::NullPointer, format!("`{name}` is null")))
}

/// Text must end with a zero, and last for `'a`.
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    given((!pointer.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller promises the rest.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}
