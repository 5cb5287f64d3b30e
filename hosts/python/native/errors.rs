//! Turns farview's errors into Python's exceptions.

use pyo3::{
    PyErr, create_exception,
    exceptions::{PyMemoryError, PyRuntimeError, PyValueError},
};
use std::cell::Cell;

create_exception!(farview, Error, PyRuntimeError, "The device or its driver is missing, or has failed.");

thread_local! {
    /// What a signal handler raised while this thread was drawing.
    pub static INTERRUPTION: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Any failure, until it reaches Python.
pub struct Failure(anyhow::Error);

pub type Result<T> = std::result::Result<T, Failure>;

/// A failure of CUDA, or of the process.
#[derive(Debug)]
pub struct DeviceError(pub String);

impl std::fmt::Display for DeviceError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DeviceError {}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        use farview::Error::*;
        let message = format!("{error:#}");
        match error.downcast_ref::<farview::Error>() {
            Some(Cancelled) => INTERRUPTION.take().unwrap_or_else(|| Error::new_err(message)),
            Some(Read { cause, .. }) => std::io::Error::new(cause.kind(), message).into(),
            Some(OutOfMemory(_)) => PyMemoryError::new_err(message),
            Some(NoDriver(_) | NoSuitableDevice(_) | NoValidationLayer | DeviceLost | Driver(_)) => {
                Error::new_err(message)
            }
            None if error.is::<DeviceError>() => Error::new_err(message),
            _ => error.downcast().unwrap_or_else(|_| PyValueError::new_err(message)),
        }
    }
}
