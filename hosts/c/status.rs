//! Status codes and error messages, and the guard that keeps panics from unwinding into C.

use farview::Error;
use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

/// How a call ended. Later versions may add codes, which are all failures.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum FarviewStatus {
    /// It worked.
    Ok = 0,
    /// The GPU has not finished the picture yet. It is no failure.
    Pending = 1,
    /// A pointer is null.
    NullPointer = 2,
    /// An id was never given out for this kind of thing in this session, or its thing is gone.
    StaleId = 3,
    /// An argument makes no sense, or is beyond a limit.
    Invalid = 4,
    /// A file cannot be read, or is damaged.
    File = 5,
    /// There is no suitable driver, device or validation layer.
    NoDevice = 6,
    /// The GPU or the host has no memory left. The session can go on.
    OutOfMemory = 7,
    /// See `farview_reopen_device`.
    DeviceLost = 8,
    /// The validation layer found something.
    Validation = 9,
    /// A bug in farview. The session can only be destroyed.
    Panic = 10,
    /// Any other failure.
    Failed = 11,
}

pub struct Failure(pub FarviewStatus, pub String);

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NoSuchEntity(_) | Error::NoSuchCamera(_) | Error::StaleView | Error::StaleTarget => {
                FarviewStatus::StaleId
            }
            Error::Invalid { .. } | Error::Limit { .. } | Error::NotDrawn => FarviewStatus::Invalid,
            Error::Read { .. }
            | Error::Gltf { .. }
            | Error::Model { .. }
            | Error::Mistake { .. }
            | Error::Shader { .. } => FarviewStatus::File,
            Error::NoDriver(_) | Error::NoSuitableDevice(_) | Error::NoValidationLayer => FarviewStatus::NoDevice,
            Error::OutOfMemory(_) => FarviewStatus::OutOfMemory,
            Error::DeviceLost => FarviewStatus::DeviceLost,
            _ => FarviewStatus::Failed,
        };
        Self(status, error.to_string())
    }
}

pub fn invalid(reason: impl ToString) -> Failure {
    Failure(FarviewStatus::Invalid, reason.to_string())
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub fn guarded(body: impl FnOnce() -> Result) -> FarviewStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(FarviewStatus::Panic, format!("a bug in farview: {}", cause.unwrap_or("a panic"))))
    });
    let Err(Failure(status, sentence)) = outcome else { return FarviewStatus::Ok };
    // This fails only in a thread that is ending, whose thread-local storage is gone.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(sentence.replace('\0', " ")).unwrap_or_default()));
    status
}

/// Why this thread's last failed call did. The text lasts until its next one.
#[unsafe(no_mangle)]
pub extern "C" fn farview_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
#[test]
fn a_panic_becomes_a_code_and_a_sentence() {
    assert!(matches!(guarded(|| panic!("planted")), FarviewStatus::Panic));
    assert_eq!(LAST_ERROR.take().to_str(), Ok("a bug in farview: planted"));
}
